//! The entities' part of the state hash: the sum of a term for each item of each.

use abilium_core::{StableId, Time};
use abilium_effects::Rules;
use abilium_storage::{
    Interest, Kept, Parts, Place, PlaceSum, Population, Reader, Row, Threads, Window,
};
use hecs::World;

use super::digest::{Digest, Term};
use super::item::Item;
use super::walk::State;

const PARTS: [Parts; 4] = [Parts::VALUES, Parts::DETAILS, Parts::EFFECTS, Parts::ABILITIES];

#[inline(always)]
fn term_of(rules: &Rules, now: Time, row: Row<'_>, parts: Parts) -> (Term, Window) {
    let (state, digest, mut sum) =
        (State::of(rules, row, now), Digest::of(row.id()), Term::default());
    state.walk(
        parts,
        #[inline(always)]
        |item| {
            if !item.is_blank() {
                sum += item.term(digest);
            }
        },
    );
    (sum, state.window())
}

#[inline(always)]
fn of_place(id: StableId, place: Place) -> u64 {
    let (digest, [side, spot]) = (Digest::of(id), Item::of_place(place));
    side.term(digest).at(Time::ZERO).wrapping_add(spot.term(digest).at(Time::ZERO))
}

/// One entity's share.
pub fn hash_of(rules: &Rules, now: Time, row: Row<'_>, parts: Parts) -> u64 {
    term_of(rules, now, row, parts).0.at(now)
}

/// The sum, worked out afresh on this thread.
pub fn full_hash(rules: &Rules, now: Time, world: &World, population: &Population) -> u64 {
    let rows = population.rows(world).chunks(usize::from(u16::MAX));
    let sums = rows.into_iter().map(|mut chunk| {
        chunk
            .bind()
            .rows()
            .map(|row| hash_of(rules, now, row, Parts::all()))
            .fold(0, u64::wrapping_add)
    });
    sums.fold(0, u64::wrapping_add)
}

/// An entity's term for each of [`PARTS`].
#[derive(Default)]
#[repr(align(64))]
struct Terms([(Term, Window); PARTS.len()]);

impl Kept for Terms {
    #[inline(always)]
    fn window(&self) -> Window {
        self.0.iter().fold(Window::ALWAYS, |window, (_, own)| window.within(*own))
    }
}

/// The sum, kept from one call to the next. Only what has been written to, or has a timer that has
/// just run out, is hashed again.
pub struct StateHash {
    reader: Reader<Terms>,
    places: PlaceSum,
    sum: Term,
}

impl StateHash {
    /// A population can have one.
    pub fn new(population: &Population) -> Self {
        let readers = Reader::new(population, Interest::Hash).zip(PlaceSum::new(population));
        let (reader, places) = readers.expect("the population has no other");
        Self { reader, places, sum: Term::default() }
    }

    /// The population must inhabit the world.
    pub fn catch_up(
        &mut self,
        rules: &Rules,
        now: Time,
        live: (&World, &Population, &Threads),
    ) -> u64 {
        let gone = |_, terms: Terms| terms.0.iter().for_each(|(term, _)| self.sum -= *term);
        let changed = |row: Row<'_>, changed: Parts, terms: &mut Terms, difference: &mut Term| {
            for (part, kept) in PARTS.into_iter().zip(&mut terms.0) {
                if changed.contains(part) || !kept.1.holds(now) {
                    *difference -= kept.0;
                    *kept = term_of(rules, now, row, part);
                    *difference += kept.0;
                }
            }
        };
        for difference in self.reader.catch_up(live, now, gone, changed) {
            self.sum += difference;
        }
        self.sum.at(now).wrapping_add(self.places.catch_up(live, of_place))
    }
}

//! A reader that keeps something of its own for each entity, and works it out again when that changes.

use std::cell::UnsafeCell;

use abilium_core::Time;
use arrayvec::ArrayVec;
use hecs::{Entity, World};

use super::{Subscription, scan};
use crate::binding::chunk::Chunk;
use crate::binding::location::locate;
use crate::binding::row::Row;
use crate::binding::table::Table;
use crate::id_set::IdSet;
use crate::layout::changes::{HOSTS, Parts, SAVES};
use crate::machine::{below, bits, prefetch};
use crate::population::Population;
use crate::threads::{Threads, grain};

const CHUNK: usize = grain(4096);
/// Later than any clock reads, and small enough to have a time added to it.
const NO_END: i64 = Time::LONGEST.ticks() + 1;

/// The times at which something that was worked out from an entity holds, unless that is written to.
/// A cooldown runs out with no write, and after a rewind it may be running again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// The first moment at which it holds.
    pub since: Time,
    /// The first at which it no longer does.
    pub until: Time,
}

impl Window {
    pub const ALWAYS: Self = Self { since: Time::ZERO, until: Time::FOREVER };
    pub const NEVER: Self = Self { since: Time::ZERO, until: Time::ZERO };

    #[inline]
    pub fn holds(self, now: Time) -> bool {
        self.since <= now && now < self.until
    }

    /// The times that are in both.
    #[inline]
    #[must_use]
    pub fn within(self, other: Self) -> Self {
        Self { since: self.since.max(other.since), until: self.until.min(other.until) }
    }
}

impl Default for Window {
    fn default() -> Self {
        Self::ALWAYS
    }
}

/// What a [`Reader`] keeps of an entity. It starts as the default, whose window is [`Window::ALWAYS`].
pub trait Kept: Default + Send {
    fn window(&self) -> Window;

    /// Starts loading what will be read of a row that has changed.
    #[inline(always)]
    fn prefetch(&self, row: Row<'_>, parts: Parts) {
        row.prefetch_parts(parts);
    }
}

/// What a reader is for, which decides the changes that it is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interest {
    /// All but places, part by part.
    Hash,
    /// All but the beat of regeneration.
    Saves,
    /// All but that and positions.
    Host,
}

/// What a reader has by hecs id. No two rows have the same, so threads can share it.
struct ByKey<T>(Vec<UnsafeCell<T>>);

// SAFETY: shared access is only through `at`, whose callers keep to keys of their own.
unsafe impl<T: Send> Sync for ByKey<T> {}

impl<T> ByKey<T> {
    fn cover(&mut self, keys: usize, blank: impl Fn() -> T) {
        self.0.resize_with(self.0.len().max(keys), || UnsafeCell::new(blank()));
    }

    fn at(&self, key: u32) -> *mut T {
        self.0[key as usize].get()
    }

    fn all(&mut self) -> &mut [T] {
        // SAFETY: a cell is laid out as its contents, and this is borrowed uniquely.
        unsafe { &mut *(std::ptr::from_mut(self.0.as_mut_slice()) as *mut [T]) }
    }
}

/// Keeps a `T` for each entity of one population.
pub struct Reader<T> {
    subscription: Subscription,
    kept: ByKey<T>,
    entities: ByKey<Option<Entity>>,
    len: usize,
    /// The ends of each window as ticks, the first negated, in columns that are quick to search.
    ends: [ByKey<i64>; 2],
    /// When it last caught up. Before the first time, its bits mean nothing.
    now: Option<Time>,
}

impl<T: Kept> Reader<T> {
    /// How many the host can have at once.
    pub const MOST_OF_HOSTS: usize = HOSTS.count_ones() as usize;

    /// `None` if the population has as many of the kind as it can: one, unless they are the host's.
    pub fn new(population: &Population, interest: Interest) -> Option<Self> {
        let subscription = match interest {
            Interest::Hash => population.feed.subscribe([(!Parts::PLACE).bits()]),
            Interest::Saves => population.feed.subscribe([SAVES]),
            Interest::Host => population.feed.subscribe(bits(HOSTS).map(|bit| 1 << bit)),
        }?;
        let (kept, entities) = (ByKey(Vec::new()), ByKey(Vec::new()));
        let ends = [ByKey(Vec::new()), ByKey(Vec::new())];
        Some(Self { subscription, kept, entities, len: 0, ends, now: None })
    }

    pub fn is_of(&self, population: &Population) -> bool {
        population.feed.turn(&self.subscription, &population.mailbox).is_some()
    }

    /// What it keeps of an entity that was there when it last caught up.
    #[inline]
    pub fn kept(&self, entity: Entity) -> Option<&T>
    where
        T: Sync,
    {
        let key = entity.id() as usize;
        // SAFETY: they are written to only while the reader is borrowed uniquely.
        unsafe {
            (*self.entities.0.get(key)?.get() == Some(entity)).then(|| &*self.kept.0[key].get())
        }
    }

    /// The same, to change. Its window must stay as it is.
    #[inline]
    pub fn kept_mut(&mut self, entity: Entity) -> Option<&mut T> {
        let key = entity.id() as usize;
        (*self.entities.all().get(key)? == Some(entity)).then(|| &mut self.kept.all()[key])
    }

    /// All that it keeps.
    pub fn into_kept(self) -> impl Iterator<Item = (Entity, T)> {
        let entities = self.entities.0.into_iter().map(UnsafeCell::into_inner);
        entities.zip(self.kept.0).filter_map(|(entity, kept)| Some((entity?, kept.into_inner())))
    }

    /// Hands what it kept of each entity that has left to `gone`. Then shows `changed`, on any thread,
    /// each entity that has arrived, has been written to, or is outside its window. That is given the
    /// parts that may differ, and a tally to add to. Returns the tallies.
    ///
    /// An entity may be shown though nothing differs, and may be gone and arrive again.
    /// The population must be the reader's own, and inhabit the world.
    pub fn catch_up<A: Default + Send>(
        &mut self,
        (world, population, threads): (&World, &Population, &Threads),
        now: Time,
        mut gone: impl FnMut(Entity, T),
        changed: impl Fn(Row<'_>, Parts, &mut T, &mut A) + Sync,
    ) -> Vec<A> {
        let turn = population.feed.turn(&self.subscription, &population.mailbox);
        let mut turn = turn.expect("the reader is the population's");
        let mut chunks = population.tracked_rows(world).chunks(CHUNK);
        let keys = world.len() as usize + world.freelist().len();
        self.kept.cover(keys, T::default);
        self.entities.cover(keys, || None);
        self.ends.iter_mut().for_each(|ends| ends.cover(keys, || NO_END));

        self.forget(turn.vacated(), &mut gone);
        let (mut tallies, threads) = (Vec::new(), threads.for_rows(population.len()));
        let (mut is_afresh, rows) = (self.now.is_none(), chunks.iter().map(Chunk::len).sum());
        let before = self.now.replace(now).unwrap_or(now);
        let are_found = self.mark_lapsed((world, population), before, now);
        loop {
            let mut visits: Vec<_> = chunks.iter().map(|_| (0, A::default())).collect();
            threads.for_each(&mut chunks, &mut visits, |chunk, (arrivals, tally)| {
                *arrivals = self.visit(chunk, is_afresh, |row, parts, kept| {
                    changed(row, parts, kept, tally);
                });
            });
            self.len += visits.iter().map(|(arrivals, _)| arrivals).sum::<usize>();
            tallies.extend(visits.into_iter().map(|(_, tally)| tally));
            if self.len == rows && (are_found || is_afresh) {
                return tallies;
            }
            // The host has moved an entity to another hecs id, which nothing reports.
            (0..self.kept.0.len()).for_each(|key| turn.vacated().insert(key as u32));
            self.forget(turn.vacated(), &mut gone);
            (self.len, is_afresh) = (0, true);
        }
    }

    fn forget(&mut self, keys: &mut IdSet, gone: &mut impl FnMut(Entity, T)) {
        for key in keys.iter().map(|key| key as usize) {
            let Some(entity) = self.entities.all().get_mut(key).and_then(Option::take) else {
                continue;
            };
            self.ends.iter_mut().for_each(|ends| ends.all()[key] = NO_END);
            self.len -= 1;
            gone(entity, std::mem::take(&mut self.kept.all()[key]));
        }
        keys.clear();
    }

    /// Marks the entities whose windows have been left, in this reader's turn. Returns whether all
    /// of them were under their handles.
    fn mark_lapsed(
        &mut self,
        (world, population): (&World, &Population),
        before: Time,
        now: Time,
    ) -> bool {
        // Any of the reader's bits will do.
        let bit = 1 << self.subscription.bits.trailing_zeros();
        let (identity, mut tables, mut are_found) =
            (population.writers_identity(), Vec::new(), true);
        let [since, until] = &mut self.ends;
        let since = if now < before { since.all() } else { &mut [] };
        for (ends, limit) in [(since, -now.ticks()), (until.all(), now.ticks() + 1)] {
            for (block, first) in ends.chunks(64).zip((0..).step_by(64)) {
                for key in bits(below(block, limit)).map(|bit| first + bit as usize) {
                    let place = self.entities.all()[key].and_then(|entity| locate(world, entity));
                    are_found &= place.is_some();
                    let Some((archetype, index)) = place else { continue };
                    tables.resize(tables.len().max(archetype + 1), None);
                    let of = || world.archetypes().nth(archetype).map(|it| Table::of(it, identity));
                    let table =
                        tables[archetype].get_or_insert_with(|| of().unwrap_or(Table::EMPTY));
                    if let Some(row) = Row::new(table, index) {
                        // SAFETY: nothing writes to a shared world, and no other reader has its turn.
                        unsafe { *row.changes() |= bit }
                    }
                }
            }
        }
        are_found
    }

    /// Visits a chunk's marked rows, or all of them. Returns how many have arrived.
    fn visit(
        &self,
        chunk: &mut Chunk<'_, false>,
        is_afresh: bool,
        mut changed: impl FnMut(Row<'_>, Parts, &mut T),
    ) -> usize {
        const AHEAD: usize = 6;
        let (wanted, keys, chunk) = (self.subscription.bits, chunk.keys(), chunk.bind());
        let (table, rows) = chunk.table();
        let (mut marked, first) = (ArrayVec::<_, CHUNK>::new(), rows.start);
        let take = |index: usize, word: &mut u32| {
            let parts = Parts::from_bits(*word & wanted).unwrap_or(Parts::all());
            marked.push(((index - first) as u16, parts));
            *word &= !wanted;
        };
        // SAFETY: chunks do not overlap, nothing writes to a shared world, and it is the reader's turn.
        unsafe { scan(table, rows, wanted, take) };
        if is_afresh {
            marked.clear();
            marked.extend((0..keys.len() as u16).map(|offset| (offset, Parts::all())));
        }

        let mut arrivals = 0;
        let ask_for_kept = |&(offset, _): &(u16, Parts)| {
            let key = keys[usize::from(offset)];
            (0..size_of::<T>())
                .step_by(64)
                .for_each(|at| prefetch(self.kept.at(key).wrapping_byte_add(at)));
            prefetch(self.entities.at(key));
        };
        let ask_for_row = |&(offset, parts): &(u16, Parts)| {
            // SAFETY: no other row has this key.
            unsafe { &*self.kept.at(keys[usize::from(offset)]) }.prefetch(chunk.row(offset), parts);
        };
        marked.iter().take(2 * AHEAD).for_each(ask_for_kept);
        marked.iter().take(AHEAD).for_each(ask_for_row);
        for (position, &(offset, parts)) in marked.iter().enumerate() {
            marked.get(position + 2 * AHEAD).into_iter().for_each(ask_for_kept);
            marked.get(position + AHEAD).into_iter().for_each(ask_for_row);
            let (key, row) = (keys[usize::from(offset)], chunk.row(offset));
            // SAFETY: no other row has this key.
            let (entity, kept) = unsafe { (&mut *self.entities.at(key), &mut *self.kept.at(key)) };
            let (is_new, before) = (entity.is_none(), kept.window());
            // One that does not belong here leaves the count wrong.
            arrivals += usize::from(*entity != Some(row.entity()));
            if is_new {
                *entity = Some(row.entity());
            }
            changed(row, if is_new { Parts::all() } else { parts }, kept);
            let Window { since, until } = kept.window();
            if kept.window() != before {
                // SAFETY: as above.
                unsafe {
                    (*self.ends[0].at(key), *self.ends[1].at(key)) = (-since.ticks(), until.ticks())
                }
            }
        }
        arrivals
    }
}

//! A second copy of every entity, which checkpoints are differences from.
//!
//! The world differs from the mirror only in the lines that the change feed names, in the hecs ids
//! that it has as vacated, and in the places that are displaced. Every method here keeps that true.

mod delta;
mod image;
mod shard;
mod undo;

use std::marker::PhantomData;

use abilium_core::StableId;
use bytemuck::Zeroable;
pub use delta::Delta;
use delta::SLOTS;
use hecs::{Entity, World};
pub use image::Image;
use shard::{ChangedRow, Shard};
pub use undo::Undo;

use crate::binding::row::Row;
use crate::binding::store::Store;
use crate::binding::table::Table;
use crate::feed::{Subscription, Turn, scan};
use crate::id_set::IdSet;
use crate::layout::changes::{MIRROR, MOVED, NEW, PLACE_LINE, Parts, readers_of};
use crate::layout::fragments::Column;
use crate::population::Population;
use crate::scratch::Scratch;
use crate::spatial::Place;
use crate::threads::Threads;

/// Who must go and who must come back for the world to hold the mirror's entities.
#[derive(Default)]
pub struct Turnover {
    /// Attached entities of which the mirror has no image.
    pub leavers: Vec<Entity>,
    /// Images with no attached entity, with the handles that they had.
    pub returners: Vec<(StableId, Entity)>,
}

/// Every entity as it was at one checkpoint. Use it with one population and its world.
#[derive(Default)]
pub struct Mirror {
    shards: Vec<Shard>,
    /// By hecs id. A whole crowd may move on every frame, so these are apart from the images.
    places: Vec<Place>,
    /// The hecs ids whose place an exchange has changed, until their rows are marked.
    displaced: IdSet,
    subscription: Option<Subscription>,
}

/// Every table of a store with its hecs ids, for threads that keep to rows of their own.
struct Tables<'s>(Scratch<(&'s [u32], Table), 8>, PhantomData<&'s mut ()>);

// SAFETY: each row is in one shard at most, and one thread works on a shard.
unsafe impl Sync for Tables<'_> {}

impl Tables<'_> {
    fn get(&self) -> &[(&[u32], Table)] {
        &self.0
    }

    /// Visits the hecs id, the place and the word of each row that is marked as moved, and clears
    /// that mark. The shards may be at work meanwhile: they touch no word, and read a place only to
    /// record a new row. `visit` gives the place to put there instead, if any.
    #[inline(always)]
    fn take_moved(&self, mut visit: impl FnMut(u32, Place, &mut u32) -> Option<Place>) {
        for (keys, table) in self.get() {
            // SAFETY: the table is a store's, and one thread does this.
            unsafe {
                let places = table.address(Column::Place, 0).cast::<Place>();
                scan(table, 0..table.len, PLACE_LINE, |index, word| {
                    *word &= !PLACE_LINE;
                    if let Some(place) = visit(keys[index], places.add(index).read(), word) {
                        places.add(index).write(place);
                    }
                });
            }
        }
    }
}

impl Mirror {
    /// Stops following its population, so that another mirror can.
    pub fn retire(&mut self) {
        self.subscription = None;
    }

    fn turn<'p>(&mut self, population: &'p Population) -> Turn<'p> {
        let subscribe = || population.feed.subscribe([MIRROR]).expect("there is one mirror");
        let subscription = self.subscription.get_or_insert_with(subscribe);
        population.feed.turn(subscription, &population.mailbox).expect("it is the population's")
    }

    /// Makes the mirror equal to the world, and the empty `undo` the way back. Reap first.
    pub fn record(
        &mut self,
        world: &mut World,
        population: &Population,
        undo: &mut Delta,
        threads: &Threads,
    ) {
        let (mut turn, keys) =
            (self.turn(population), world.len() as usize + world.freelist().len());
        self.places.resize(self.places.len().max(keys), Place::zeroed());
        let mut store = population.store(world);
        let (tables, count) = self.take_changed(&mut store, 0);
        undo.cover(self.shards.len());
        let (places, moves) = (&mut self.places[..], &mut undo.places.entries);
        threads.for_rows(count).for_each_after(
            || {
                tables.take_moved(|key, place, _| {
                    moves.push((key, std::mem::replace(&mut places[key as usize], place)));
                    None
                })
            },
            (&mut self.shards, &mut undo.parts),
            |shard, undo| shard.record(tables.get(), undo),
        );
        drop(tables);
        for key in turn.vacated().iter().map(|key| key as usize) {
            if self.image(key).is_some_and(|image| store.get(image.entity).is_none()) {
                let (shard, slot) = (key / SLOTS, key % SLOTS);
                undo.parts[shard].keep_image(slot, self.shards[shard].slots[slot].take());
            }
        }
        turn.vacated().clear();
    }

    /// Applies a delta to the mirror, and makes it the way back. The entities stay as they are.
    pub fn exchange(
        &mut self,
        world: &mut World,
        population: &Population,
        delta: &mut Delta,
        threads: &Threads,
    ) {
        let count = delta.parts.iter().map(|part| part.changes.len()).sum();
        delta.cover(self.shards.len());
        let exchange_places = || {
            for (key, place) in &mut delta.places.entries {
                std::mem::swap(place, &mut self.places[*key as usize]);
                self.displaced.insert(*key);
            }
        };
        let pairs = (&mut self.shards[..], &mut delta.parts[..]);
        threads.for_rows(count).for_each_after(exchange_places, pairs, Shard::exchange);
        let (mut turn, mut store) = (self.turn(population), population.store(world));
        for (shard, first) in self.shards.iter_mut().zip((0..).step_by(SLOTS)) {
            for (entity, lines) in shard.touched.drain(..) {
                store.get_mut(entity).into_iter().for_each(|row| row.mark_changed(lines));
            }
            shard
                .replaced
                .drain(..)
                .for_each(|slot| turn.vacated().insert(first + u32::from(slot)));
        }
    }

    /// Compares who is in the world with who is in the mirror. There is no need to reap first.
    pub fn survey(&mut self, world: &mut World, population: &Population, turnover: &mut Turnover) {
        let (mut turn, store) = (self.turn(population), population.store(world));
        turnover.leavers.clear();
        for (_, table) in store.shared().each_table() {
            let leave = |index, _: &mut u32| {
                let leaver = Row::new(&table, index).expect("it was scanned").entity();
                turnover.leavers.push(leaver);
                turn.vacated().insert(leaver.id());
            };
            // SAFETY: the table is a store's.
            unsafe { scan(&table, 0..table.len, NEW, leave) }
        }
        let images = turn.vacated().iter().filter_map(|key| self.image(key as usize));
        turnover.returners.clear();
        turnover.returners.extend(
            images
                .filter(|image| !is_in_place(&store, image))
                .map(|image| (image.id(), image.entity)),
        );
    }

    /// Makes the entities that stayed equal to their images. The leavers must be gone, and reaped.
    pub fn restore(&mut self, world: &mut World, population: &mut Population, threads: &Threads) {
        self.turn(population).vacated().clear();
        let mut store = population.store(world);
        let (tables, count) = self.take_changed(&mut store, readers_of(!Parts::PLACE));
        let restore_places = || {
            tables.take_moved(|key, from, word| {
                let to = self.places[key as usize];
                (bytemuck::bytes_of(&from) != bytemuck::bytes_of(&to)).then(|| {
                    *word |= if from.team == to.team { MOVED } else { readers_of(Parts::PLACE) };
                    population.index.moved(key, from, to);
                    to
                })
            });
        };
        let nothing = &mut vec![(); self.shards.len()];
        // SAFETY: the tables are a store's, and each row is in one shard at most.
        let restore = |shard: &mut Shard, (): &mut ()| unsafe { shard.restore(tables.get()) };
        threads.for_rows(count).for_each_after(
            restore_places,
            (&mut self.shards, nothing),
            restore,
        );
        drop(tables);
        for entity in self.shards.iter_mut().flat_map(|shard| shard.indexed.drain(..)) {
            let row = store.get(entity).expect("it has just been restored");
            population.note_flags(row);
            population.families.follow(row);
            population.review_later(row.id());
        }
    }

    /// After [`restore`](Self::restore), gives a returner's fragments to an entity that has none.
    pub fn bring_back(
        &mut self,
        world: &mut World,
        population: &mut Population,
        returner: Entity,
        entity: Entity,
    ) {
        let key = returner.id() as usize;
        let image = self.shards[key / SLOTS].slots[key % SLOTS].as_mut().expect("it was surveyed");
        image.set_place(self.places[key]);
        image.attach(world, population, entity);
        if entity != returner {
            self.turn(population).vacated().insert(returner.id());
        }
    }

    /// Whether it has an image under this handle.
    pub fn holds(&self, entity: Entity) -> bool {
        self.image(entity.id() as usize).is_some_and(|image| image.entity == entity)
    }

    /// A copy of every image as it would be after these deltas, in the order of their stable ids.
    pub fn images_after(&self, deltas: &[&Delta]) -> Vec<Image> {
        let (mut images, mut places) = (Vec::new(), self.places.clone());
        let moves = deltas.iter().flat_map(|delta| &delta.places.entries);
        moves.for_each(|(key, place)| places[*key as usize] = *place);
        for (number, shard) in self.shards.iter().enumerate() {
            let mut slots = shard.slots.clone();
            let parts = deltas.iter().filter_map(|delta| delta.parts.get(number));
            parts.for_each(|part| part.apply(&mut slots));
            images.extend(slots.into_iter().flatten());
        }
        images.iter_mut().for_each(|image| image.set_place(places[image.entity.id() as usize]));
        images.sort_by_cached_key(Image::id);
        images
    }

    fn image(&self, key: usize) -> Option<&Image> {
        self.shards.get(key / SLOTS)?.slots.get(key % SLOTS)?.as_ref()
    }

    /// Hands each row that has done more than move to its shard, and trades its marks for those of
    /// `readers`. Also returns how many there are.
    fn take_changed<'s>(&mut self, store: &'s mut Store<'_>, readers: u32) -> (Tables<'s>, usize) {
        let (mut tables, wanted) = (Scratch::new(), MIRROR & !PLACE_LINE);
        for (keys, table) in store.shared().each_table() {
            let (number, present) = (tables.len() as u32, image::lines_of(&table) | NEW);
            let take = |index: usize, word: &mut u32| {
                let key = keys[index] as usize;
                if self.shards.len() <= key / SLOTS {
                    self.shards.resize_with(key / SLOTS + 1, Shard::default);
                }
                let (slot, lines) = ((key % SLOTS) as u16, *word & wanted & present);
                *word = *word & !wanted | readers;
                let row = ChangedRow { table: number, slot, index: index as u32, lines };
                self.shards[key / SLOTS].changed.push(row);
            };
            // SAFETY: the table is a store's.
            unsafe { scan(&table, 0..table.len, wanted, take) };
            if !self.displaced.is_empty() {
                for (index, key) in keys.iter().enumerate() {
                    let mark = if self.displaced.contains(*key) { PLACE_LINE } else { 0 };
                    // SAFETY: as above, and the row is within it.
                    unsafe { *table.changes.add(index) |= mark }
                }
            }
            tables.push((keys, table));
        }
        self.displaced.clear();
        let count = self.shards.iter().map(|shard| shard.changed.len()).sum();
        (Tables(tables, PhantomData), count)
    }
}

fn is_in_place(store: &Store<'_>, image: &Image) -> bool {
    // SAFETY: the row is within the column, which a mirror's population has.
    let changes = |row: Row<'_>| unsafe { *row.changes() };
    store.get(image.entity).is_some_and(|row| changes(row) & NEW == 0)
}

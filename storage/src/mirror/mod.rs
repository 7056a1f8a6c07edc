//! A second copy of every entity, which checkpoints are differences from.
//!
//! The world differs from the mirror only in the lines that each row's record of changes names, and
//! in the hecs ids that the population has noted as vacated. Every method here keeps that true.

mod delta;
mod image;
mod shard;

use std::marker::PhantomData;

use abilium_core::StableId;
pub use delta::Delta;
use delta::SLOTS;
use hecs::{Entity, World};
pub use image::Image;
use image::NEW;
use shard::{ChangedRow, Shard};

use crate::binding::row::Row;
use crate::binding::store::Store;
use crate::binding::table::Table;
use crate::machine::bits;
use crate::population::Population;
use crate::scratch::Scratch;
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
}

/// Every table of a store, for threads that keep to rows of their own.
struct Tables<'s>(Scratch<Table, 8>, PhantomData<&'s mut ()>);

// SAFETY: each row is in one shard at most, and one thread works on a shard.
unsafe impl Sync for Tables<'_> {}

impl Tables<'_> {
    fn get(&self) -> &[Table] {
        &self.0
    }
}

impl Mirror {
    /// Makes the mirror equal to the world, and the empty `undo` the way back. Reap first.
    pub fn record(
        &mut self,
        world: &mut World,
        population: &mut Population,
        undo: &mut Delta,
        threads: &Threads,
    ) {
        population.identity.tracks_changes = true;
        let mut store = population.store(world);
        let (tables, count) = self.take_changed(&mut store);
        undo.cover(self.shards.len());
        self.share(threads, count, &mut undo.parts, |shard, undo| shard.record(tables.get(), undo));
        for id in population.vacated.iter() {
            if self.image(id).is_some_and(|image| store.get(image.entity).is_none()) {
                let (shard, slot) = (id / SLOTS, id % SLOTS);
                undo.parts[shard].keep_image(slot, self.shards[shard].slots[slot].take());
            }
        }
        population.vacated.clear();
    }

    /// Applies a delta to the mirror, and makes it the way back. The entities stay as they are.
    pub fn exchange(
        &mut self,
        world: &mut World,
        population: &mut Population,
        delta: &mut Delta,
        threads: &Threads,
    ) {
        let count = delta.parts.iter().map(|part| part.changes.len()).sum();
        delta.cover(self.shards.len());
        self.share(threads, count, &mut delta.parts, Shard::exchange);
        let mut store = population.store(world);
        for (shard, first) in self.shards.iter_mut().zip((0..).step_by(SLOTS)) {
            for (entity, lines) in shard.touched.drain(..) {
                store.get_mut(entity).into_iter().for_each(|row| row.mark_changed(lines));
            }
            shard.replaced.drain(..).for_each(|slot| population.vacated.insert(first + slot));
        }
    }

    /// Compares who is in the world with who is in the mirror. There is no need to reap first.
    pub fn survey(&self, world: &mut World, population: &mut Population, turnover: &mut Turnover) {
        population.note_unreaped();
        let store = population.store(world);
        turnover.leavers.clear();
        for (_, table) in store.shared().each_table() {
            scan(&table, NEW, |index, _| {
                let leaver = Row::new(&table, index).expect("it was scanned").entity();
                turnover.leavers.push(leaver);
                population.vacated.insert(leaver.id() as usize);
            });
        }
        let images = population.vacated.iter().filter_map(|id| self.image(id));
        turnover.returners.clear();
        turnover.returners.extend(
            images
                .filter(|image| !is_in_place(&store, image))
                .map(|image| (image.id(), image.entity)),
        );
    }

    /// Makes the entities that stayed equal to their images. The leavers must be gone, and reaped.
    pub fn restore(&mut self, world: &mut World, population: &mut Population, threads: &Threads) {
        let mut store = population.store(world);
        let (tables, count) = self.take_changed(&mut store);
        let mut nothing = vec![(); self.shards.len()];
        // SAFETY: the tables are a store's, and each row is in one shard at most.
        self.share(threads, count, &mut nothing, |shard, ()| unsafe {
            shard.restore(tables.get())
        });
        for (entity, from, heard) in
            self.shards.iter_mut().flat_map(|shard| shard.unfiled.drain(..))
        {
            let row = store.get(entity).expect("it has just been restored");
            population.follow(row, from);
            if heard {
                population.review_later(row.id());
            }
        }
        population.vacated.clear();
    }

    /// After [`restore`](Self::restore), gives a returner's fragments to an entity that has none.
    pub fn bring_back(
        &mut self,
        world: &mut World,
        population: &mut Population,
        returner: Entity,
        entity: Entity,
    ) {
        let id = returner.id() as usize;
        let image = self.shards[id / SLOTS].slots[id % SLOTS].as_ref().expect("it was surveyed");
        image.attach(world, population, entity);
        if entity != returner {
            population.vacated.insert(id);
        }
    }

    /// Whether it has an image under this handle.
    pub fn holds(&self, entity: Entity) -> bool {
        self.image(entity.id() as usize).is_some_and(|image| image.entity == entity)
    }

    /// A copy of every image as it would be after these deltas, in the order of their stable ids.
    pub fn images_after(&self, deltas: &[&Delta]) -> Vec<Image> {
        let mut images = Vec::new();
        for (number, shard) in self.shards.iter().enumerate() {
            let mut slots = shard.slots.clone();
            let parts = deltas.iter().filter_map(|delta| delta.parts.get(number));
            parts.for_each(|part| part.apply(&mut slots));
            images.extend(slots.into_iter().flatten());
        }
        images.sort_by_cached_key(Image::id);
        images
    }

    fn image(&self, id: usize) -> Option<&Image> {
        self.shards.get(id / SLOTS)?.slots.get(id % SLOTS)?.as_ref()
    }

    /// Hands each changed row to its shard, and clears its record. Also returns how many there are.
    fn take_changed<'s>(&mut self, store: &'s mut Store<'_>) -> (Tables<'s>, usize) {
        let mut tables = Scratch::new();
        for (ids, table) in store.shared().each_table() {
            let (number, present) = (tables.len() as u32, image::lines_of(&table) | NEW);
            scan(&table, u32::MAX, |index, changes| {
                let id = ids[index] as usize;
                if self.shards.len() <= id / SLOTS {
                    self.shards.resize_with(id / SLOTS + 1, Shard::default);
                }
                let (slot, lines) = ((id % SLOTS) as u16, std::mem::take(changes) & present);
                let row = ChangedRow { table: number, slot, index: index as u32, lines };
                self.shards[id / SLOTS].changed.push(row);
            });
            tables.push(table);
        }
        let count = self.shards.iter().map(|shard| shard.changed.len()).sum();
        (Tables(tables, PhantomData), count)
    }

    fn share<B: Send>(
        &mut self,
        threads: &Threads,
        rows: usize,
        beside: &mut [B],
        work: impl Fn(&mut Shard, &mut B) + Sync,
    ) {
        threads.for_rows(rows).for_each(&mut self.shards, beside, work);
    }
}

/// Visits the record of each row of a store's table that has any of these bits.
#[inline(always)]
fn scan(table: &Table, wanted: u32, mut visit: impl FnMut(usize, &mut u32)) {
    assert!(!table.changes.is_null(), "changes are not being tracked");
    // SAFETY: the column has `len` words, and nothing else touches it during this call.
    let records = unsafe { std::slice::from_raw_parts_mut(table.changes, table.len) };
    for (block, first) in records.chunks_mut(64).zip((0..).step_by(64)) {
        if block.iter().fold(0, |any, record| any | record) & wanted == 0 {
            continue;
        }
        // Gathered without a branch for each row, which would be mispredicted.
        let hits =
            block.iter().rev().fold(0, |hits, record| hits << 1 | u64::from(record & wanted != 0));
        bits(hits).for_each(|offset| visit(first + offset as usize, &mut block[offset as usize]));
    }
}

fn is_in_place(store: &Store<'_>, image: &Image) -> bool {
    // SAFETY: the row is within the column, which `scan` has checked for.
    let changes = |row: Row<'_>| unsafe { *row.changes() };
    store.get(image.entity).is_some_and(|row| changes(row) & NEW == 0)
}

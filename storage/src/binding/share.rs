//! Writing to chosen entities from several threads at once.

use hecs::Entity;
use rustc_hash::FxHashSet;

use super::row::RowMut;
use super::store::Store;
use crate::threads::{Threads, grain};

/// Enough rows to outweigh handing them to a thread, and few enough to share out evenly.
const SHARE: usize = grain(128);

impl Store<'_> {
    /// Calls `work` for each item with its entity's row, on any thread and in any order. An item is
    /// passed over if its entity is stale, or is an earlier item's. `S` is for buffers to reuse.
    pub fn share_out<T: Send, S: Default>(
        &mut self,
        threads: &Threads,
        items: &mut [T],
        entity_of: impl Fn(&T) -> Entity,
        work: impl Fn(&mut S, &mut T, RowMut<'_>) + Sync,
    ) {
        let rows = self.shared();
        let mut seen = FxHashSet::with_capacity_and_hasher(items.len(), Default::default());
        let mut is_own = |entity: &Entity| rows.world.contains(*entity) && seen.insert(entity.id());
        let entities: Vec<_> =
            items.iter().map(|item| Some(entity_of(item)).filter(&mut is_own)).collect();
        let threads = threads.for_rows(items.len());
        let (mut shares, mut entities): (Vec<_>, Vec<_>) =
            items.chunks_mut(SHARE).zip(entities.chunks(SHARE)).unzip();
        threads.for_each(&mut shares, &mut entities, |share, entities| {
            // SAFETY: `self` is borrowed uniquely, and this store is asked only for the rows of its
            // share, which no other has.
            let (mut store, mut buffers) = (unsafe { Store::of(*rows) }, S::default());
            for (item, entity) in share.iter_mut().zip(*entities) {
                if let Some(row) = entity.and_then(|entity| store.get_mut(entity)) {
                    work(&mut buffers, item, row);
                }
            }
        });
    }
}

//! The spatial index. It has no unit of length, and does no filing until somebody searches.

mod forest;
mod place;
mod query;
mod search;
#[cfg(test)]
mod tests;
mod tree;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use abilium_core::{Position, StableId};
use hecs::Entity;

use crate::Scratch;
use forest::Forest;
pub use place::{Ground, Place};
pub use query::{Capsule, Found, Query, Teams};

#[derive(Default)]
pub(crate) struct Index(RwLock<Forest>);

impl Index {
    /// Replaces any older generation of `entity`. This is the only method that allocates.
    pub fn insert(&mut self, entity: Entity, id: StableId, place: Place) {
        self.forest_mut().insert(entity, id, place);
    }

    /// Ignores a handle that it does not hold.
    pub fn remove(&mut self, entity: Entity) {
        self.forest_mut().remove(entity);
    }

    /// Notes a change of position, team or both, by hecs id.
    #[inline(always)]
    pub fn moved(&mut self, key: u32, from: Place, to: Place) {
        self.forest_mut().moved(key, from, to);
    }

    /// Begins a pass that moves each entity at most once.
    pub fn sweep(&mut self) -> Sweep<'_> {
        let forest = self.forest_mut();
        Sweep { drift_before: forest.drift, forest }
    }

    /// Fills `found` with those that fit `query` and that `accept` takes: nearest to the start
    /// first, ties by id. A lock is held while `accept` runs, so it must not search.
    pub fn search<const N: usize>(
        &self,
        ground: &impl Ground,
        query: Query,
        found: &mut Scratch<Found, N>,
        accept: impl FnMut(Entity) -> bool,
    ) {
        found.clear();
        if query.limit == 0 {
            return;
        }
        let mut forest = self.forest();
        if forest.needs_tending() {
            drop(forest);
            self.0.write().unwrap_or_else(PoisonError::into_inner).tend(ground);
            forest = self.forest();
        }
        let waste = search::run(&forest, ground, query, found, accept);
        if waste > 0 {
            forest.waste.fetch_add(waste, Relaxed);
        }
    }

    /// Whether a search would find it there.
    pub fn holds(&self, entity: Entity, id: StableId, place: Place) -> bool {
        self.forest().holds(entity, id, place)
    }

    pub fn len(&self) -> usize {
        self.forest().population
    }

    fn forest(&self) -> RwLockReadGuard<'_, Forest> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    fn forest_mut(&mut self) -> &mut Forest {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A pass over tables. It adds only its longest step to the drift, and looks nobody up for that.
pub(crate) struct Sweep<'a> {
    forest: &'a mut Forest,
    drift_before: f64,
}

impl Sweep<'_> {
    /// Writes each finite `to` into `places`, calls `changed` with the rows that differ, and says
    /// whether all were finite.
    #[inline]
    pub fn table(
        &mut self,
        ids: &[u32],
        places: &mut [Place],
        to: impl Iterator<Item = Position>,
        mut changed: impl FnMut(usize),
    ) -> bool {
        let allowed = self.forest.allow_steps(places.len(), self.drift_before);
        // A step whose square is at most `covered` is within the drift already.
        let (mut covered, mut all_finite) = (-1.0, true);
        for (row, (place, to)) in places.iter_mut().zip(to).enumerate() {
            let from = place.position;
            let [x, y, z] = [0, 1, 2].map(|i| to.to_array()[i] - from.to_array()[i]);
            let is_covered = x * x + y * y + z * z <= covered;
            if !is_covered && to != from {
                std::hint::cold_path();
                if !to.is_finite() {
                    all_finite = false;
                    continue;
                }
                covered = self.cover(ids[row], place, to, allowed).max(covered);
            }
            if to != from {
                changed(row);
            }
            place.position = to;
        }
        self.forest.begin_round();
        all_finite
    }

    /// Accounts for a long step, and returns the square of the steps that this also accounts for.
    #[inline(never)]
    fn cover(&mut self, key: u32, from: &Place, to: Position, allowed: f64) -> f32 {
        let step = from.position.distance(to);
        if step > allowed {
            self.forest.refile(key, Place { position: to, ..*from });
            return -1.0;
        }
        self.forest.cover(self.drift_before, step)
    }
}

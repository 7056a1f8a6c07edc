//! Checkpoints of a world, each with a moment `S`: whatever else the runtime wants back.

mod allocator;
mod difference;
mod per_entity;
mod replica;
mod tree;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use abilium_storage::{Departure, Turnover, detach};
pub use difference::{Difference, Sheet};
use hecs::Entity;
pub use per_entity::HostComponents;
pub use replica::{LiveWorld, WorldCopy};
use tree::Tree;

type Shared<S> = Arc<Mutex<Tree<S>>>;

fn open<S>(tree: &Shared<S>) -> MutexGuard<'_, Tree<S>> {
    tree.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One checkpoint. It keeps its state for as long as it, or a clone, is held.
pub struct Bookmark<S> {
    tree: Shared<S>,
    node: usize,
    moment: Arc<S>,
}

impl<S> Clone for Bookmark<S> {
    fn clone(&self) -> Self {
        Self { tree: self.tree.clone(), node: self.node, moment: self.moment.clone() }
    }
}

impl<S: Default> Bookmark<S> {
    pub fn moment(&self) -> &S {
        &self.moment
    }

    pub fn copy(&self) -> WorldCopy {
        open(&self.tree).copy(self.node)
    }
}

/// All the checkpoints of one runtime.
pub struct History<S> {
    tree: Shared<S>,
    turnover: Turnover,
}

impl<S: Default> History<S> {
    pub fn new(components: &HostComponents) -> Self {
        Self { tree: Arc::new(Mutex::new(Tree::new(components))), turnover: Turnover::default() }
    }

    /// Starts afresh. The checkpoints so far are then no longer its own.
    pub fn restart(&mut self, components: &HostComponents) {
        open(&self.tree).replica.mirror.retire();
        *self = Self::new(components);
    }

    pub fn owns(&self, bookmark: &Bookmark<S>) -> bool {
        Arc::ptr_eq(&self.tree, &bookmark.tree)
    }

    /// Whether any checkpoint is held.
    pub fn is_in_use(&self) -> bool {
        Arc::strong_count(&self.tree) > 1
    }

    /// How many checkpoints have been taken.
    pub fn taken(&self) -> u64 {
        open(&self.tree).taken
    }

    /// How many checkpoints came before the oldest that is held.
    pub fn oldest_held(&self) -> Option<u64> {
        open(&self.tree).oldest_held()
    }

    /// Takes a checkpoint. `fill` overwrites a moment that may have been used before. Reap first.
    pub fn record(&mut self, live: &mut LiveWorld<'_>, fill: impl FnOnce(&mut S)) -> Bookmark<S> {
        live.world.flush();
        let (node, moment) = open(&self.tree).record(live, fill);
        Bookmark { tree: self.tree.clone(), node, moment }
    }

    /// Prepares a rewind to one of its own checkpoints, and says who would go and come back. This
    /// changes nothing that the host can see, so the rewind need not follow.
    pub fn aim(&mut self, live: &mut LiveWorld<'_>, bookmark: &Bookmark<S>) -> &Turnover {
        live.world.flush();
        let mut tree = open(&self.tree);
        tree.travel(live, bookmark.node);
        tree.replica.mirror.survey(live.world, live.population, &mut self.turnover);
        &self.turnover
    }

    /// What [`aim`](Self::aim) last found.
    pub fn turnover(&self) -> &Turnover {
        &self.turnover
    }

    /// Straight after [`aim`](Self::aim), rewinds the whole world. Appends the entities that have left
    /// the runtime since the last reaping, some of which may be back.
    pub fn rewind_world(&mut self, live: &mut LiveWorld<'_>, departures: &mut Vec<Departure>) {
        let replica = &mut open(&self.tree).replica;
        replica.restore_handles(live.world, &self.turnover);
        live.population.reap(departures);
        let homes = self.turnover.returners.iter().map(|(_, entity)| (*entity, *entity));
        replica.restore_fragments(live, homes);
        replica.restore_components(live.world);
    }

    /// As [`rewind_world`](Self::rewind_world), for our fragments alone. `homes` has a different live
    /// entity for each returner, which is either a leaver or not attached.
    pub fn rewind_fragments(
        &mut self,
        live: &mut LiveWorld<'_>,
        homes: &[Entity],
        departures: &mut Vec<Departure>,
    ) {
        self.turnover.leavers.iter().for_each(|leaver| detach(live.world, *leaver));
        live.population.reap(departures);
        let returners = self.turnover.returners.iter().map(|(_, entity)| *entity);
        open(&self.tree).replica.restore_fragments(live, returners.zip(homes.iter().copied()));
    }
}

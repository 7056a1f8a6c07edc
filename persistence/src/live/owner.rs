//! What this module needs of the runtime that owns the world.

use std::sync::Arc;

use abilium_core::{Code, Refusal, Time};
use abilium_effects::{Rules, Transaction};
use abilium_storage::{Cast, Population, Row, RowMut, Store, Threads};
use hecs::{Entity, World};

use super::{Imports, Streaming};
use crate::save::Saving;

/// The counters that decide the future, apart from those in the entities and the queues.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    pub now: Time,
    pub steps: u64,
    /// The number of the next event of this step.
    pub sequence: u32,
    /// How many stable ids have been drawn.
    pub drawn_ids: u64,
    pub seed: u64,
}

/// The fields of a runtime that saving and loading use.
pub struct Parts<'r> {
    pub rules: &'r Arc<Rules>,
    pub threads: &'r Threads,
    pub saving: &'r Saving,
    pub population: &'r mut Population,
    pub clock: &'r mut Clock,
    pub streaming: &'r mut Streaming,
    pub imports: &'r mut Imports,
}

/// A runtime. Its events, queues and tickets are reached only through these methods.
pub trait Owner {
    fn parts(&mut self) -> Parts<'_>;

    /// Catches up with the entities that have been despawned.
    fn reap(&mut self);

    /// Runs one transaction on an entity, and then its reactions.
    fn change<T, E: From<Refusal>>(
        &mut self,
        store: &mut Store<'_>,
        entity: Entity,
        change: impl for<'s> FnOnce(&mut Transaction<'s>, RowMut<'s>) -> Result<T, E>,
    ) -> Result<T, E>;

    /// Makes changes that record no event.
    fn silently<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T;

    /// Ends the ticket of a cast that has been overwritten, perhaps with no event to do that.
    fn forget_cast(&mut self, entity: Entity, cast: Cast);

    /// Withdraws the queued commands, and drops the payloads that have not been drained.
    fn drop_pending_work(&mut self);
}

impl Parts<'_> {
    /// The time that has passed in this world, over all its sessions.
    pub(super) fn age(&self) -> Time {
        self.clock.now + self.streaming.ledger.age_offset
    }
}

pub(super) fn row_of<'s>(store: &'s Store<'_>, entity: Entity) -> Result<Row<'s>, Refusal> {
    store.get(entity).ok_or_else(|| Code::InvalidEntity.into())
}

pub(super) fn despawn_all(
    runtime: &mut impl Owner,
    world: &mut World,
    entities: impl IntoIterator<Item = Entity>,
) {
    for entity in entities {
        // An error only says that one of the host's hooks got there first.
        let _ = world.despawn(entity);
    }
    runtime.reap();
}

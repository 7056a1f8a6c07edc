//! Destroying, resetting and moving entities, as saves understand those things.

use abilium_core::{Refusal, Region, SaveMode, StableId};
use abilium_persistence::live::{self, Owner};
use abilium_storage::field::{REGION, SAVE_FLAGS};
use hecs::{Entity, World};

use crate::edit::row_of;
use crate::{Edit, EntityView, Runtime};

impl Runtime {
    /// Despawns an entity for good.
    ///
    /// A placed entity leaves a tombstone, so that spawning its id again is refused with
    /// [`Code::Destroyed`](crate::Code::Destroyed), unless it is resettable or [`respawns`](crate::Spawn::respawns). Any
    /// other leaves nothing. `World::despawn` only takes an entity away: its last record stands.
    ///
    /// # Errors
    /// If the entity is not one of this runtime's.
    pub fn destroy(&mut self, world: &mut World, entity: Entity) -> Result<(), Refusal> {
        live::destroy(self, world, entity)
    }

    /// Whether a placed entity has a tombstone.
    pub fn is_destroyed(&self, id: StableId) -> bool {
        self.streaming.ledger.is_destroyed(id)
    }

    /// Drops whatever is held under an id: a record, a tombstone, dormant typed states. An entity
    /// that is in the world stays as it is, and is saved as it is. Returns whether anything was held.
    pub fn forget(&mut self, world: &mut World, id: StableId) -> bool {
        self.reap();
        self.parts().forget(world, id)
    }

    /// Resets a region's entities of one mode, and returns how many there were.
    ///
    /// Those in the world go through [`Edit::reset`]. Placed ones that are away or destroyed are
    /// [forgotten](Self::forget), so that they come back as their templates. Spawned ones that are
    /// away stay as they are.
    ///
    /// # Errors
    /// [`Code::NotResettable`](crate::Code::NotResettable) for [`SaveMode::OneShot`], or if `world` is not this runtime's.
    pub fn reset_region(
        &mut self,
        world: &mut World,
        region: Region,
        mode: SaveMode,
    ) -> Result<usize, Refusal> {
        live::expect_resettable(mode)?;
        self.expect_own(world)?;
        let count = live::reset_region(self, world, region, mode);
        self.spawn_summons(world);
        Ok(count)
    }
}

impl Edit<'_> {
    /// Moves an entity into another region, with which it is unloaded and loaded from now on.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_region(&mut self, entity: Entity, region: Region) -> Result<(), Refusal> {
        let row = row_of(self.store.access(), entity)?;
        self.runtime.streaming.ledger.move_to(row, region);
        Ok(())
    }

    /// Returns an entity, living, dead or backlogged, to what its template makes it, typed states
    /// included. It keeps its id, position, team and region. A cast is interrupted, and the
    /// template's effects are applied again; nothing else is announced.
    ///
    /// # Errors
    /// [`Code::NotResettable`](crate::Code::NotResettable) if it is one-shot, or if one of the template's effects is refused.
    pub fn reset(&mut self, entity: Entity) -> Result<(), Refusal> {
        live::reset(self.runtime, &mut self.store, entity).map(|()| self.spawn_summons())
    }
}

impl EntityView<'_> {
    /// The region with which it is unloaded and loaded.
    pub fn region(self) -> Region {
        self.read(|row| row.get(REGION))
    }

    /// Whether it is saved, and whether it can be reset.
    pub fn mode(self) -> SaveMode {
        self.read(|row| row.get(SAVE_FLAGS).mode())
    }
}

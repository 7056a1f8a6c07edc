//! Destroying, resetting and moving entities, as saves understand those things.

use abilium_abilities::{end_cast, fill_from_template};
use abilium_core::{Code, Ending, Refusal, Region, SaveMode, StableId};
use abilium_persistence::world::Held;
use abilium_storage::field::{REGION, SAVE_FLAGS};
use hecs::{Entity, World};

use crate::edit::row_of;
use crate::{Edit, EntityView, Runtime};

impl Runtime {
    /// Despawns an entity for good.
    ///
    /// A placed entity leaves a tombstone, so that spawning its id again is refused with
    /// [`Code::Destroyed`], unless it is resettable or [`respawns`](crate::Spawn::respawns). Any
    /// other leaves nothing. `World::despawn` only takes an entity away: its last record stands.
    ///
    /// # Errors
    /// If the entity is not one of this runtime's.
    pub fn destroy(&mut self, world: &mut World, entity: Entity) -> Result<(), Refusal> {
        let unit = self
            .view(world)
            .get(entity)
            .map(|it| it.read(|row| (row.id(), row.get(REGION), row.get(SAVE_FLAGS))));
        let (id, region, save_flags) = unit?;
        let held = &mut self.streaming.ledger.held;
        if id.is_placed() && save_flags.is_saved() && !save_flags.respawns() {
            held.insert(region, id, Held::Tombstone(save_flags));
        } else {
            held.remove(id);
        }
        self.despawn_all(world, [entity]);
        Ok(())
    }

    /// Whether a placed entity has a tombstone.
    pub fn is_destroyed(&self, id: StableId) -> bool {
        self.streaming.ledger.is_destroyed(id)
    }

    /// Drops whatever is held under an id: a record, a tombstone, dormant typed states. An entity
    /// that is in the world stays as it is, and is saved as it is. Returns whether anything was held.
    pub fn forget(&mut self, world: &mut World, id: StableId) -> bool {
        let mut edit = self.edit(world);
        let was_held = edit.runtime.streaming.ledger.forget(id);
        if let Some(entity) = edit.runtime.population.entity(id) {
            edit.note_states(entity);
        }
        was_held
    }

    /// Resets a region's entities of one mode, and returns how many there were.
    ///
    /// Those in the world go through [`Edit::reset`]. Placed ones that are away or destroyed are
    /// [forgotten](Self::forget), so that they come back as their templates. Spawned ones that are
    /// away stay as they are.
    ///
    /// # Errors
    /// [`Code::NotResettable`] for [`SaveMode::OneShot`], or if `world` is not this runtime's.
    pub fn reset_region(
        &mut self,
        world: &mut World,
        region: Region,
        mode: SaveMode,
    ) -> Result<usize, Refusal> {
        if mode == SaveMode::OneShot {
            return Err(Code::NotResettable.into());
        }
        self.expect_own(world)?;
        let (ledger, population) = (&mut self.streaming.ledger, &self.population);
        let is_away = |id: &StableId| id.is_placed() && population.entity(*id).is_none();
        let held = ledger.held.of(region).filter(|(_, held)| held.save_flags().mode() == mode);
        let away: Vec<StableId> = held.map(|(id, _)| id).filter(is_away).collect();
        let mut count = away.into_iter().filter(|id| ledger.forget(*id)).count();
        let members = self.members(world, region);
        let mut edit = Edit::new(self, world);
        for entity in members {
            let is_chosen = edit.get(entity).is_ok_and(|entity| entity.mode() == mode);
            count += usize::from(is_chosen && edit.reset(entity).is_ok());
        }
        Ok(count)
    }

    /// The regions that have entities in the world, apart from the global one, in order.
    pub fn loaded_regions(&self) -> Vec<Region> {
        self.streaming.ledger.members.regions()
    }

    /// A region's entities, in id order.
    pub(super) fn members(&self, world: &World, region: Region) -> Vec<Entity> {
        let mut ids: Vec<StableId> = Vec::new();
        if region == Region::GLOBAL {
            ids.extend(
                self.view(world).iter().filter(|it| it.region() == region).map(|it| it.id()),
            );
            ids.sort_unstable();
        } else {
            ids.extend(self.streaming.ledger.members.of(region).map(|(id, ())| id));
        }
        ids.into_iter().filter_map(|id| self.population.entity(id)).collect()
    }
}

impl Edit<'_> {
    /// Moves an entity into another region, with which it is unloaded and loaded from now on.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_region(&mut self, entity: Entity, region: Region) -> Result<(), Refusal> {
        let row = row_of(self.store.access(), entity)?;
        if row.get(REGION) != region {
            row.set_unlogged(REGION, region);
            row.set_unlogged(SAVE_FLAGS, row.get(SAVE_FLAGS).moved(true));
            let ledger = &mut self.runtime.streaming.ledger;
            ledger.join(row.id(), region);
            if !row.id().is_placed() {
                // Or loading the region that it has left would bring back a second past.
                ledger.held.remove(row.id());
            }
        }
        Ok(())
    }

    /// Returns an entity, living, dead or backlogged, to what its template makes it, typed states
    /// included. It keeps its id, position, team and region. A cast is interrupted, and the
    /// template's effects are applied again; nothing else is announced.
    ///
    /// # Errors
    /// [`Code::NotResettable`] if it is one-shot, or if one of the template's effects is refused.
    pub fn reset(&mut self, entity: Entity) -> Result<(), Refusal> {
        let row = row_of(self.store.access(), entity)?;
        let id = row.id();
        if row.get(SAVE_FLAGS).mode() == SaveMode::OneShot {
            return Err(Code::NotResettable.into());
        }
        self.return_to_template(entity)?;
        self.runtime.streaming.ledger.forget(id);
        Ok(())
    }

    pub(super) fn return_to_template(&mut self, entity: Entity) -> Result<(), Refusal> {
        let row = row_of(self.store.access(), entity)?;
        let (seed, id, cast) = (self.runtime.clock.seed, row.id(), row.cast());
        self.change(entity, |tx, row| {
            end_cast(tx, row, Ending::Interrupted);
            tx.empty(row);
            tx.clear_states(row);
            fill_from_template(tx, row, seed).map(|()| tx.reschedule(row))
        })?;
        self.runtime.streaming.ledger.note_restored(id, Vec::new());
        if let Some(cast) = cast {
            // In a load no event does it.
            self.runtime.queues.end_ticket(entity, cast.id(), Ending::Interrupted);
        }
        Ok(())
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

//! Destroying and resetting entities, as saves understand those things.

use abilium_abilities::{end_cast, fill_from_template};
use abilium_core::{Code, Ending, Refusal, Region, SaveMode, StableId};
use abilium_storage::Store;
use abilium_storage::field::{REGION, SAVE_FLAGS};
use hecs::{Entity, World};

use super::owner::{despawn_all, row_of};
use super::{Owner, Parts};
use crate::world::Held;

pub fn destroy(runtime: &mut impl Owner, world: &mut World, entity: Entity) -> Result<(), Refusal> {
    let parts = runtime.parts();
    let bound = parts.population.rows(world).bind(entity).ok_or(Code::InvalidEntity)?;
    let (row, held) = (bound.row(), &mut parts.streaming.ledger.held);
    let (id, save_flags) = (row.id(), row.get(SAVE_FLAGS));
    if id.is_placed() && save_flags.is_saved() && !save_flags.respawns() {
        held.insert(row.get(REGION), id, Held::Tombstone(save_flags));
    } else {
        held.remove(id);
    }
    despawn_all(runtime, world, [entity]);
    Ok(())
}

pub fn expect_resettable(mode: SaveMode) -> Result<(), Refusal> {
    if mode == SaveMode::OneShot { Err(Code::NotResettable.into()) } else { Ok(()) }
}

/// Returns how many entities were reset or forgotten.
pub fn reset_region(
    runtime: &mut impl Owner,
    world: &mut World,
    region: Region,
    mode: SaveMode,
) -> usize {
    let parts = runtime.parts();
    let (members, ledger) = (parts.members(world, region), &mut parts.streaming.ledger);
    let is_away = |id: &StableId| id.is_placed() && parts.population.entity(*id).is_none();
    let held = ledger.held.of(region).filter(|(_, held)| held.save_flags().mode() == mode);
    let away: Vec<StableId> = held.map(|(id, _)| id).filter(is_away).collect();
    let mut count = away.into_iter().filter(|id| ledger.forget(*id)).count();
    let store = &mut parts.population.store(world);
    for entity in members {
        let is_chosen = store.get(entity).is_some_and(|row| row.get(SAVE_FLAGS).mode() == mode);
        count += usize::from(is_chosen && reset(runtime, store, entity).is_ok());
    }
    count
}

pub fn reset(
    runtime: &mut impl Owner,
    store: &mut Store<'_>,
    entity: Entity,
) -> Result<(), Refusal> {
    let row = row_of(store, entity)?;
    let id = row.id();
    expect_resettable(row.get(SAVE_FLAGS).mode())?;
    return_to_template(runtime, store, entity)?;
    runtime.parts().streaming.ledger.forget(id);
    Ok(())
}

pub(super) fn return_to_template(
    runtime: &mut impl Owner,
    store: &mut Store<'_>,
    entity: Entity,
) -> Result<(), Refusal> {
    let row = row_of(store, entity)?;
    let (seed, id, cast) = (runtime.parts().clock.seed, row.id(), row.cast());
    runtime.change(store, entity, |tx, row| {
        end_cast(tx, row, Ending::Interrupted);
        tx.empty(row);
        tx.clear_states(row);
        fill_from_template(tx, row, seed).map(|()| tx.reschedule(row))
    })?;
    runtime.parts().streaming.ledger.note_restored(id, Vec::new());
    cast.into_iter().for_each(|cast| runtime.forget_cast(entity, cast));
    Ok(())
}

impl Parts<'_> {
    /// Returns whether anything was held.
    pub fn forget(self, world: &World, id: StableId) -> bool {
        let was_held = self.streaming.ledger.forget(id);
        let rows = self.population.rows(world);
        if let Some(bound) = self.population.entity(id).and_then(|entity| rows.bind(entity)) {
            self.streaming.ledger.note_states(self.rules, bound.row());
        }
        was_held
    }

    /// A region's entities, in id order.
    pub(super) fn members(&self, world: &World, region: Region) -> Vec<Entity> {
        let mut ids: Vec<StableId> = Vec::new();
        if region == Region::GLOBAL {
            let everyone = self.population.rows(world).glances();
            ids.extend(
                everyone.filter(|it| it.bind().row().get(REGION) == region).map(|it| it.id()),
            );
            ids.sort_unstable();
        } else {
            ids.extend(self.streaming.ledger.members.of(region).map(|(id, ())| id));
        }
        ids.into_iter().filter_map(|id| self.population.entity(id)).collect()
    }
}

//! Spawning, placing and finding entities.

use std::ffi::c_void;

use abilium::{Code, Region, Spawn, StableId, Team};

use crate::batch::each;
use crate::engine::{State, change, read};
use crate::failure::Fallible;
use crate::flag::Flag;
use crate::pointers::{Out, OutColumn, OutList, definition, definitions, items};
use crate::regions::{AbiliumRegion, AbiliumSaveMode, mode_of};
use crate::status::AbiliumStatus;
use crate::types::*;

/// What a new entity starts as. Only `template_id` is needed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumSpawnDef {
    /// The size of this struct.
    pub size: usize,
    /// Its template.
    pub template_id: AbiliumId,
    /// Where it stands.
    pub position: AbiliumPosition,
    /// Its team, if `has_team`.
    pub team: AbiliumTeam,
    /// Whether `team` replaces the template's.
    pub has_team: Flag,
    /// Whether it takes `id`, and not one that the runtime draws.
    pub has_id: Flag,
    /// The host's own stable id, below 2^63, if `has_id`.
    pub id: AbiliumStableId,
    /// The region with which it is unloaded and loaded.
    pub region: AbiliumRegion,
    /// Whether it is saved and can be reset.
    pub mode: AbiliumSaveMode,
    /// Has `abilium_destroy_entity` leave no tombstone, so that its id can be spawned afresh.
    pub respawns: Flag,
    /// The host's pointer for it, as by `abilium_set_user`.
    pub user: *mut c_void,
}

impl AbiliumSpawnDef {
    fn spawn_in(&self, state: &mut State) -> Fallible<AbiliumEntity> {
        let entity = state.runtime.spawn(&mut state.world, self.decode()?)?;
        if !self.user.is_null() {
            state.running.users.set(entity, self.user);
        }
        Ok(entity_bits(entity))
    }

    fn decode(&self) -> Fallible<Spawn> {
        let spawn = Spawn::of(id_of(self.template_id)?).at(self.position.into());
        let spawn = spawn.region(Region::from_bits(self.region)).mode(mode_of(self.mode)?);
        let spawn = if self.respawns.is_set() { spawn.respawns() } else { spawn };
        let spawn =
            if self.has_team.is_set() { spawn.team(Team::from_bits(self.team)) } else { spawn };
        Ok(if self.has_id.is_set() { spawn.id(StableId::from_bits(self.id)) } else { spawn })
    }
}

/// Spawns an entity. If a saved record is held under its id, it gets that. `out` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_spawn(
    runtime: AbiliumRuntime,
    def: *const AbiliumSpawnDef,
    out: *mut AbiliumEntity,
) -> AbiliumStatus {
    let out = Out::optional(out).cleared();
    change(runtime, |state| out.give(definition(def, "def")?.spawn_in(state)?))
}

/// Spawns an entity for each of `count` definitions, in order. `out` may be null; it gets each entity, or 0
/// for one that fails. This is a batch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_spawn_batch(
    runtime: AbiliumRuntime,
    defs: *const AbiliumSpawnDef,
    count: usize,
    out: *mut AbiliumEntity,
    statuses: *mut AbiliumStatus,
) -> AbiliumStatus {
    let out = OutColumn::cleared(out, count, "out");
    change(runtime, |state| {
        let out = out?;
        let outcomes = definitions(defs, count, "defs")?.enumerate().map(|(index, def)| {
            out.put(index, def?.spawn_in(state)?);
            Ok(())
        });
        each(statuses, outcomes)
    })
}

/// Makes room for so many more entities of each of `count` templates, so that spawning them copies nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_reserve(
    runtime: AbiliumRuntime,
    templates: *const AbiliumId,
    additional: *const usize,
    count: usize,
) -> AbiliumStatus {
    change(runtime, |state| {
        let pairs =
            items(templates, count, "templates")?.zip(items(additional, count, "additional")?);
        let crowd = pairs.map(|(template, additional)| Ok((id_of(template)?, additional)));
        Ok(state.runtime.reserve(&mut state.world, crowd.collect::<Fallible<Vec<_>>>()?)?)
    })
}

/// Takes an entity away, and interrupts its cast or channel. Its last saved record stands.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_despawn(runtime: AbiliumRuntime, entity: AbiliumEntity) -> AbiliumStatus {
    change(runtime, |state| {
        state.world.despawn(entity_of(entity)).map_err(|_| Code::InvalidEntity)?;
        // Opening the world notices the despawn, so that the end of a cast is announced at once.
        state.edit();
        Ok(())
    })
}

/// Moves an entity, living or dead. For many, use `abilium_set_positions`.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_set_position(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
    position: AbiliumPosition,
) -> AbiliumStatus {
    change(runtime, |state| Ok(state.edit().set_position(entity_of(entity), position.into())?))
}

/// Puts an entity on a team.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_set_team(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
    team: AbiliumTeam,
) -> AbiliumStatus {
    change(runtime, |state| Ok(state.edit().set_team(entity_of(entity), Team::from_bits(team))?))
}

/// The entity with this stable id; `ABILIUM_INVALID_ENTITY` if it is not in the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_find(
    view: AbiliumView,
    id: AbiliumStableId,
    out: *mut AbiliumEntity,
) -> AbiliumStatus {
    let out = Out::required(out, "out").map(Out::cleared);
    read(view, |view| {
        let out = out?;
        out.give(entity_bits(
            view.find(StableId::from_bits(id)).ok_or(Code::InvalidEntity)?.entity(),
        ))
    })
}

/// Every entity, in the order of their stable ids.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_entities(
    view: AbiliumView,
    out: *mut AbiliumEntity,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::new(out, capacity, count);
    read(view, |view| {
        let out = out?;
        let mut all: Vec<_> = view.iter().map(|it| (it.id(), it.entity())).collect();
        all.sort_unstable();
        out.give(all.into_iter().map(|(_, entity)| entity_bits(entity)))
    })
}

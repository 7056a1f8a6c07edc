//! Streaming regions out, and destroying and resetting entities.

use std::ffi::c_char;

use abilium::{Absence, Region, SaveMode, StableId};

use crate::engine::{State, change, share};
use crate::failure::{Fallible, call};
use crate::pointers::{Out, OutList, text};
use crate::saves::AbiliumExport;
use crate::status::AbiliumStatus;
use crate::types::*;

/// A part of the world that streams as one: any number, or 0 for the part that is never unloaded.
pub type AbiliumRegion = u64;

/// Whether an entity is saved and can be reset: one of `ABILIUM_MODE_*`.
pub type AbiliumSaveMode = u32;
/// Saved, and reset only on request: a door, a companion.
pub const ABILIUM_MODE_PERSISTENT: AbiliumSaveMode = 0;
/// Never saved, so it comes back as its template: an ordinary enemy.
pub const ABILIUM_MODE_RESETTABLE: AbiliumSaveMode = 1;
/// Saved and never reset: a boss, a unique pickup.
pub const ABILIUM_MODE_ONE_SHOT: AbiliumSaveMode = 2;

pub(crate) const MODES: &[SaveMode] =
    &[SaveMode::Persistent, SaveMode::Resettable, SaveMode::OneShot];

/// What happens to a region's timers while it is unloaded: one of `ABILIUM_ABSENCE_*`.
pub type AbiliumAbsence = u32;
/// Time stands still.
pub const ABILIUM_ABSENCE_FROZEN: AbiliumAbsence = 0;
/// The time is paid on return: poisons tick, buffs expire and cooldowns recover.
pub const ABILIUM_ABSENCE_PAID: AbiliumAbsence = 1;

const ABSENCES: &[Absence] = &[Absence::Frozen, Absence::Paid];

pub(crate) fn mode_of(mode: AbiliumSaveMode) -> Fallible<SaveMode> {
    choose(MODES, mode, "save mode")
}

/// The region of this name, regardless of ASCII case.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_region(
    name: *const c_char,
    out: *mut AbiliumRegion,
) -> AbiliumStatus {
    call(|| Out::required(out, "out")?.give(Region::named(text(name, "name")?).to_bits()))
}

/// Moves an entity into another region.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_set_region(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
    region: AbiliumRegion,
) -> AbiliumStatus {
    change(runtime, |state| {
        Ok(state.edit().set_region(entity_of(entity), Region::from_bits(region))?)
    })
}

/// Streams a region out: captures its entities, holds their records, and despawns them. `captured` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_unload_region(
    runtime: AbiliumRuntime,
    region: AbiliumRegion,
    absence: AbiliumAbsence,
    captured: *mut AbiliumExport,
    size: usize,
) -> AbiliumStatus {
    change(runtime, |state| {
        let out = Out::optional_sized(captured, size, "captured")?;
        let absence = choose(ABSENCES, absence, "kind of absence")?;
        let report =
            state.runtime.unload_region(&mut state.world, Region::from_bits(region), absence);
        out.give((&report?).into())
    })
}

/// The regions that have entities in the world, apart from 0, in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_loaded_regions(
    runtime: AbiliumRuntime,
    out: *mut AbiliumRegion,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::new(out, capacity, count);
    share(runtime, |state, _| {
        out?.give(state.runtime.loaded_regions().into_iter().map(Region::to_bits))
    })
}

/// Despawns an entity for good. A placed one leaves a tombstone, unless it is resettable or respawns,
/// so that spawning its id again returns `ABILIUM_DESTROYED`.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_destroy_entity(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
) -> AbiliumStatus {
    change(runtime, |State { runtime, world, .. }| Ok(runtime.destroy(world, entity_of(entity))?))
}

/// Whether a placed entity has a tombstone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_is_destroyed(
    runtime: AbiliumRuntime,
    id: AbiliumStableId,
    out: *mut bool,
) -> AbiliumStatus {
    share(runtime, |state, _| {
        Out::required(out, "out")?.give(state.runtime.is_destroyed(StableId::from_bits(id)))
    })
}

/// Drops the record, tombstone or dormant typed states that are held under an id. `was_held` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_forget(
    runtime: AbiliumRuntime,
    id: AbiliumStableId,
    was_held: *mut bool,
) -> AbiliumStatus {
    let out = Out::optional(was_held).cleared();
    change(runtime, |State { runtime, world, .. }| {
        out.give(runtime.forget(world, StableId::from_bits(id)))
    })
}

/// Returns an entity to what its template makes it. It keeps its id, position, team and region.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_reset(runtime: AbiliumRuntime, entity: AbiliumEntity) -> AbiliumStatus {
    change(runtime, |state| Ok(state.edit().reset(entity_of(entity))?))
}

/// Gives up the timed work that a backlogged entity owes, so that it can be changed again.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_drop_backlog(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
) -> AbiliumStatus {
    change(runtime, |state| Ok(state.edit().drop_backlog(entity_of(entity))?))
}

/// Resets a region's entities of one mode, and forgets the placed ones that are away or destroyed.
/// `count` may be null; it gets how many there were.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_reset_region(
    runtime: AbiliumRuntime,
    region: AbiliumRegion,
    mode: AbiliumSaveMode,
    count: *mut usize,
) -> AbiliumStatus {
    let out = Out::optional(count).cleared();
    change(runtime, |State { runtime, world, .. }| {
        out.give(runtime.reset_region(world, Region::from_bits(region), mode_of(mode)?)?)
    })
}

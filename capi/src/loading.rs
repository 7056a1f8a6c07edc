//! Loading a world or a region, and what became of each record.

use std::ffi::c_char;

use abilium::{ImportReport, LoadOptions, RecordOutcome, Region, SaveError, StableId};

use crate::engine::{change, share};
use crate::failure::{Failure, Fallible, call};
use crate::flag::Flag;
use crate::handles::Handles;
use crate::pointers::{Out, OutList, definition, items};
use crate::regions::AbiliumRegion;
use crate::saves::{AbiliumSave, SAVES};
use crate::status::AbiliumStatus;
use crate::strings::Strings;
use crate::types::*;

/// What a load did with each record.
pub type AbiliumImport = u64;

/// What became of a saved record or tombstone: one of `ABILIUM_RECORD_*`.
pub type AbiliumRecordOutcome = u32;
/// The entity has its saved state, or a tombstone has removed it.
pub const ABILIUM_RECORD_APPLIED: AbiliumRecordOutcome = 0;
/// It waits for its region to be loaded, or for the host to spawn its entity.
pub const ABILIUM_RECORD_DEFERRED: AbiliumRecordOutcome = 1;
/// It needed nothing: a tombstone whose entity is not there.
pub const ABILIUM_RECORD_SKIPPED: AbiliumRecordOutcome = 2;
/// The content no longer has its template, or the host's levels no longer have the entity.
pub const ABILIUM_RECORD_MISSING: AbiliumRecordOutcome = 3;
/// It is malformed, or does not fit the content.
pub const ABILIUM_RECORD_FAILED: AbiliumRecordOutcome = 4;
/// A section or the attribute schema has a version that nothing migrates.
pub const ABILIUM_RECORD_VERSION_MISMATCH: AbiliumRecordOutcome = 5;

const OUTCOMES: &[RecordOutcome] = &[
    RecordOutcome::Applied,
    RecordOutcome::Deferred,
    RecordOutcome::Skipped,
    RecordOutcome::Missing,
    RecordOutcome::Failed,
    RecordOutcome::VersionMismatch,
];

/// How a load goes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumLoadOptions {
    /// The size of this struct.
    pub size: usize,
    /// Drops or resets what no longer fits the content, where otherwise the record fails.
    pub reconciles: Flag,
    /// Tries every record first, and changes nothing if any would fail.
    pub is_all_or_nothing: Flag,
    /// Leaves alone the placed entities that have no record, where otherwise they are reset.
    pub keeps_unsaved: Flag,
    /// Every id that the game's levels place. Any other's record is then missing, not deferred.
    pub placed_ids: *const AbiliumStableId,
    /// How many there are.
    pub placed_id_count: usize,
    /// Has `placed_ids` count even when there are none, so that every placed record is missing.
    pub has_placed_ids: Flag,
    /// Any of `ABILIUM_LOAD_*`, combined with `|`.
    pub flags: u64,
}

/// Gives saved entities what a patch has changed in their templates, and their levels' new positions.
pub const ABILIUM_LOAD_ADOPTS_PATCHES: u64 = 1;

/// What became of one record. Its import owns what this points at.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumRecord {
    /// The record's entity.
    pub id: AbiliumStableId,
    /// What became of it.
    pub outcome: AbiliumRecordOutcome,
    /// Whether it could not be used. Such a record is kept as it was.
    pub is_failure: bool,
    /// Whether it was saved with another template or mode, or with a section that is not registered.
    pub configuration_differs: bool,
    /// The entities that it refers to, or that its callbacks tried to resolve, and that are not in the world.
    pub unresolved: *const AbiliumStableId,
    /// How many there are.
    pub unresolved_count: usize,
    /// Why it failed, how it differs and what reconciling changed, or null.
    pub message: *const c_char,
}

#[derive(Default)]
struct Import {
    report: ImportReport,
    strings: Strings,
}

static IMPORTS: Handles<Import> = Handles::new("import");

fn hand_over(report: ImportReport, out: &Out<AbiliumImport>) {
    if out.is_wanted() {
        out.put(IMPORTS.add(Import { report, strings: Strings::default() }));
    }
}

unsafe fn options_of(options: *const AbiliumLoadOptions) -> Fallible<LoadOptions> {
    let mut chosen = LoadOptions::new();
    if options.is_null() {
        return Ok(chosen);
    }
    let def = definition(options, "options")?;
    chosen = if def.reconciles.is_set() { chosen.reconciled() } else { chosen };
    chosen = if def.is_all_or_nothing.is_set() { chosen.all_or_nothing() } else { chosen };
    chosen = if def.keeps_unsaved.is_set() { chosen.keep_unsaved() } else { chosen };
    chosen =
        if def.flags & ABILIUM_LOAD_ADOPTS_PATCHES != 0 { chosen.adopt_patches() } else { chosen };
    let placed = items(def.placed_ids, def.placed_id_count, "placed_ids")?.map(StableId::from_bits);
    let is_listed = def.has_placed_ids.is_set() || def.placed_id_count > 0;
    Ok(if is_listed { chosen.placed_ids(placed) } else { chosen })
}

/// Makes the world what it was in a save. Entities with ids from the runtime are created, restored or
/// despawned; placed ones get their records now, or when the host spawns them.
///
/// `options` and `report` may be null. A record that fails is no error unless the load is all or
/// nothing, so read the report, and destroy it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_load(
    runtime: AbiliumRuntime,
    save: AbiliumSave,
    options: *const AbiliumLoadOptions,
    report: *mut AbiliumImport,
) -> AbiliumStatus {
    let out = Out::optional(report).cleared();
    change(runtime, |state| {
        let (held, options) = (SAVES.get(save)?, options_of(options)?);
        let loaded = state.runtime.load_with(&mut state.world, &held.save, &options);
        if let Err(SaveError::Rejected(report)) = &loaded {
            hand_over(report.clone(), &out);
        }
        hand_over(loaded?, &out);
        Ok(())
    })
}

/// Streams a region in. Spawn its placed entities first. `report` is as for `abilium_load`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_load_region(
    runtime: AbiliumRuntime,
    region: AbiliumRegion,
    report: *mut AbiliumImport,
) -> AbiliumStatus {
    let out = Out::optional(report).cleared();
    change(runtime, |state| {
        let loaded = state.runtime.load_region(&mut state.world, Region::from_bits(region))?;
        hand_over(loaded, &out);
        Ok(())
    })
}

/// Takes the reports on the records of placed entities that were spawned after their load. Destroy it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_take_import(
    runtime: AbiliumRuntime,
    report: *mut AbiliumImport,
) -> AbiliumStatus {
    change(runtime, |state| {
        let out = Out::required(report, "report")?.cleared();
        hand_over(state.runtime.take_import_report(&mut state.world)?, &out);
        Ok(())
    })
}

/// The report of the last load, or the last with records that was taken, again. Destroy it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_last_import(
    runtime: AbiliumRuntime,
    report: *mut AbiliumImport,
) -> AbiliumStatus {
    share(runtime, |state, _| {
        hand_over(state.runtime.last_import_report().clone(), &Out::required(report, "report")?);
        Ok(())
    })
}

/// The format and the game version that the save had; `ABILIUM_NOT_FOUND` unless it is a whole load's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_import_versions(
    report: AbiliumImport,
    format: *mut u32,
    game_version: *mut u32,
) -> AbiliumStatus {
    call(|| {
        let (report, none) = (&IMPORTS.get(report)?.report, || {
            Failure::not_found("it is not the report of a whole load")
        });
        Out::required(format, "format")?.put(report.format().ok_or_else(none)?);
        Out::required(game_version, "game_version")?.give(report.game_version().ok_or_else(none)?)
    })
}

/// One item for each record and tombstone, in id order. The import 0 is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_import_list(
    report: AbiliumImport,
    out: *mut AbiliumRecord,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    call(|| {
        let out = OutList::sized(out, size, capacity, count)?;
        let import = if report == 0 { Default::default() } else { IMPORTS.get(report)? };
        out.give(import.report.records().iter().map(|record| {
            let message = (!record.messages().is_empty()).then(|| record.to_string());
            let unresolved = record.unresolved();
            AbiliumRecord {
                id: record.id().to_bits(),
                outcome: number_of(OUTCOMES, record.outcome()),
                is_failure: record.outcome().is_failure(),
                configuration_differs: record.configuration_differs(),
                // A `StableId` is a transparent `u64`.
                unresolved: unresolved.as_ptr().cast(),
                unresolved_count: unresolved.len(),
                message: import.strings.keep_or_null(message.as_deref()),
            }
        }))
    })
}

/// Frees the report of a load.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_import_destroy(report: AbiliumImport) -> AbiliumStatus {
    call(|| IMPORTS.destroy(report))
}

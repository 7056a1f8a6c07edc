//! Capturing a whole world, and storing it.

use std::ffi::{c_char, c_void};
use std::sync::OnceLock;

use abilium::{Characters, Code, ExportReport, SaveError, SaveSummary, WorldSave};

use crate::engine::{State, change, share};
use crate::failure::{Failure, Fallible, call};
use crate::handles::Handles;
use crate::pointers::{Out, OutList, bytes, text};
use crate::status::*;
use crate::strings::Strings;
use crate::types::*;

/// A whole world at one moment. It does not need its runtime, so another thread can write it out.
pub type AbiliumSave = u64;

/// What a save is of. The save owns the string.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumSaveInfo {
    /// The name of the world.
    pub world_name: *const c_char,
    /// The game time that had passed in the world, over all its sessions.
    pub age: AbiliumTime,
    /// How many steps had run.
    pub steps: u64,
    /// The seed of the world's random streams.
    pub seed: u64,
    /// The game's own version.
    pub game_version: u32,
}

/// What a save or an unload captured.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumExport {
    /// Entities in the world that were captured.
    pub exported: usize,
    /// Entities in the world that were not: the resettable, and those counted in `kept`.
    pub skipped: usize,
    /// Records of entities that are away, carried over as they were.
    pub carried: usize,
    /// Placed entities that stay destroyed.
    pub tombstones: usize,
    /// Entities whose record had failed to load. That was kept in place of their present state.
    pub kept: usize,
    /// Commands that were still queued. A save does not hold them.
    pub commands_left_out: usize,
    /// About how many bytes it takes.
    pub bytes: usize,
}

pub(crate) struct HeldSave {
    pub save: WorldSave,
    encoded: OnceLock<Vec<u8>>,
    strings: Strings,
}

pub(crate) static SAVES: Handles<HeldSave> = Handles::new("save");

fn hold(save: WorldSave) -> AbiliumSave {
    SAVES.add(HeldSave { save, encoded: OnceLock::new(), strings: Strings::default() })
}

impl From<&ExportReport> for AbiliumExport {
    fn from(report: &ExportReport) -> Self {
        let ExportReport {
            exported, skipped, carried, tombstones, commands_left_out, bytes, ..
        } = *report;
        Self {
            exported,
            skipped,
            carried,
            tombstones,
            kept: report.kept.len(),
            commands_left_out,
            bytes,
        }
    }
}

impl From<SaveError> for Failure {
    fn from(error: SaveError) -> Self {
        let status = match error {
            SaveError::Refused(refusal) => return (*refusal).into(),
            SaveError::Io { .. } => ABILIUM_SYSTEM_ERROR,
            SaveError::TooOld { .. } | SaveError::TooNew { .. } => ABILIUM_WRONG_VERSION,
            SaveError::WrongWorld { .. } => Code::WrongWorld as AbiliumStatus,
            SaveError::Host { .. } => ABILIUM_CALLBACK_FAILED,
            SaveError::Rejected(_) => Code::RestoreFailed as AbiliumStatus,
            _ => ABILIUM_INVALID_DATA,
        };
        Self::new(status, error)
    }
}

/// Captures the whole world: its entities, unloaded regions, tombstones, the seed and the counters.
/// `captured` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_save_create(
    runtime: AbiliumRuntime,
    out: *mut AbiliumSave,
    captured: *mut AbiliumExport,
    size: usize,
) -> AbiliumStatus {
    let out = Out::required(out, "out").map(Out::cleared);
    change(runtime, |state| {
        let out = out?;
        let captured = Out::optional_sized(captured, size, "captured")?;
        let save = state.runtime.save(&mut state.world)?;
        captured.put(save.report().into());
        out.give(hold(save))
    })
}

/// Reads what `abilium_save_bytes` gave, in this or an earlier release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_save_from_bytes(
    data: *const c_void,
    data_size: usize,
    out: *mut AbiliumSave,
) -> AbiliumStatus {
    call(|| {
        let out = Out::required(out, "out")?.cleared();
        out.give(hold(WorldSave::from_bytes(bytes(data, data_size, "data")?)?))
    })
}

/// Reads a slot folder that `abilium_save_flush` wrote.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_save_from_folder(
    folder: *const c_char,
    out: *mut AbiliumSave,
) -> AbiliumStatus {
    call(|| {
        let out = Out::required(out, "out")?.cleared();
        out.give(hold(WorldSave::open(text(folder, "folder")?)?))
    })
}

/// The save in one piece, with a header and a checksum. The save owns the bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_save_bytes(
    save: AbiliumSave,
    data: *mut *const c_void,
    data_size: *mut usize,
) -> AbiliumStatus {
    call(|| {
        let size = Out::required(data_size, "data_size")?.cleared();
        let (data, held) = (Out::required(data, "data")?.cleared(), SAVES.get(save)?);
        let encoded = held.encoded.get_or_init(|| held.save.to_bytes());
        data.put(encoded.as_ptr().cast());
        size.give(encoded.len())
    })
}

/// Stores the save in a slot folder, and writes only what differs from what is there. Wherever this is
/// cut off, the slot opens whole, as the old save or the new one. `bytes_written` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_save_flush(
    save: AbiliumSave,
    folder: *const c_char,
    bytes_written: *mut u64,
) -> AbiliumStatus {
    call(|| {
        Out::optional(bytes_written)
            .cleared()
            .give(SAVES.get(save)?.save.flush(text(folder, "folder")?)?.bytes)
    })
}

/// What a save is of.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_save_info(
    save: AbiliumSave,
    out: *mut AbiliumSaveInfo,
    size: usize,
) -> AbiliumStatus {
    call(|| {
        let HeldSave { save, strings, .. } = &*SAVES.get(save)?;
        Out::sized(out, size, "out")?.give(AbiliumSaveInfo {
            world_name: strings.keep(save.world_name()),
            age: save.age().ticks(),
            steps: save.steps(),
            seed: save.seed(),
            game_version: save.game_version(),
        })
    })
}

/// Makes a second save that also holds up to 65,536 bytes of the host's own, such as a title and the
/// date for a menu of slots. The two share their records. Destroy both.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_save_with_host_data(
    save: AbiliumSave,
    data: *const c_void,
    data_size: usize,
    out: *mut AbiliumSave,
) -> AbiliumStatus {
    call(|| {
        let (out, mut save) = (Out::required(out, "out")?.cleared(), SAVES.get(save)?.save.clone());
        save.set_host_data(bytes(data, data_size, "data")?)?;
        out.give(hold(save))
    })
}

/// The bytes that `abilium_save_with_host_data` was given, if any.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_save_host_data(
    save: AbiliumSave,
    out: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    call(|| OutList::new(out, capacity, count)?.give_bytes(SAVES.get(save)?.save.host_data()))
}

/// As `abilium_save_host_data`, from a slot folder. It reads the manifest, and no other file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_host_data_from_folder(
    folder: *const c_char,
    out: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    call(|| {
        let out = OutList::new(out, capacity, count)?;
        out.give_bytes(SaveSummary::open(text(folder, "folder")?)?.host_data())
    })
}

/// As `abilium_save_host_data`, from the front of what `abilium_save_bytes` gave. It needs at most 128
/// bytes more than the world's name and the host's data take, but all of a save of format 1 or 2.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_host_data_from_bytes(
    data: *const c_void,
    data_size: usize,
    out: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    call(|| {
        let out = OutList::new(out, capacity, count)?;
        out.give_bytes(SaveSummary::from_bytes(bytes(data, data_size, "data")?)?.host_data())
    })
}

/// Frees a save and its bytes.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_save_destroy(save: AbiliumSave) -> AbiliumStatus {
    call(|| SAVES.destroy(save))
}

/// The typed states of the persistent characters alone, as bytes. World saves include them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_capture_characters(
    runtime: AbiliumRuntime,
    out: *mut u8,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::new(out, capacity, count);
    share(runtime, |state, _| out?.give_bytes(&state.runtime.capture_characters().to_bytes()))
}

unsafe fn characters_of(data: *const c_void, size: usize) -> Fallible<Characters> {
    Characters::from_bytes(bytes(data, size, "data")?)
        .map_err(|error| Failure::new(ABILIUM_INVALID_DATA, error))
}

/// Whether `abilium_restore_characters` would succeed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_validate_characters(
    runtime: AbiliumRuntime,
    data: *const c_void,
    data_size: usize,
) -> AbiliumStatus {
    share(runtime, |State { runtime, world, .. }, _| {
        Ok(runtime.validate_characters(world, &characters_of(data, data_size)?)?)
    })
}

/// Replaces the typed states of all persistent characters, live and dormant, silently. Those that the
/// bytes omit return to their defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_restore_characters(
    runtime: AbiliumRuntime,
    data: *const c_void,
    data_size: usize,
) -> AbiliumStatus {
    change(runtime, |State { runtime, world, .. }| {
        Ok(runtime.restore_characters(world, &characters_of(data, data_size)?)?)
    })
}

//! Saving one entity, and restoring it.

use std::ffi::{c_char, c_void};
use std::sync::OnceLock;

use abilium::{
    AttributeRestore, AttributeSnapshot, Command, DecodeError, Edit, Restore, RestoreError,
    RestoreReport, Snapshot, hecs::Entity,
};

use crate::engine::{borrow, change, read};
use crate::failure::{Failure, Fallible, call};
use crate::flag::Flag;
use crate::handles::Handles;
use crate::pointers::{Out, OutList, bytes, definition, items, text};
use crate::report::{AbiliumReport, Findings, Whose};
use crate::status::*;
use crate::strings::Strings;
use crate::types::*;

/// Everything about one entity but its stable id and position, or its bases alone. It can be restored
/// to any entity, in any runtime, and under later versions of the content.
pub type AbiliumSnapshot = u64;

/// Returns what the host's own save calls `target`, in 1 to 255 bytes, or null. The string is copied
/// as soon as this returns.
pub type AbiliumKeyFn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        view: AbiliumView,
        target: AbiliumEntity,
    ) -> *const c_char,
>;

/// A snapshot's bytes, and what is in them. The snapshot owns what this points at.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumSnapshotInfo {
    /// The bytes to store, with a header and a checksum.
    pub data: *const c_void,
    /// How many there are.
    pub data_size: usize,
    /// The name of the entity's template, to spawn a destination from, or null.
    pub template_name: *const c_char,
    /// The format in which it was taken, from 1; 0 if it holds bases alone.
    pub format: u32,
    /// The content's `schema_version` when it was taken.
    pub schema_version: u32,
}

/// The entity that one of a snapshot's keys stands for. This struct never grows.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct AbiliumBinding {
    pub key: *const c_char,
    pub target: AbiliumEntity,
}

/// A snapshot to restore, and how. Only `snapshot` is needed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumRestore {
    /// The size of this struct.
    pub size: usize,
    /// The snapshot. A queued restore keeps its own copy.
    pub snapshot: AbiliumSnapshot,
    /// Drops or resets what no longer fits the content, where otherwise all of it is refused.
    pub reconciles: Flag,
    /// An entity for each of `abilium_snapshot_keys`.
    pub bindings: *const AbiliumBinding,
    /// How many there are.
    pub binding_count: usize,
}

enum Contents {
    Whole(Snapshot),
    Bases(AttributeSnapshot),
}

struct Held {
    contents: Contents,
    encoded: OnceLock<Vec<u8>>,
    strings: Strings,
}

static SNAPSHOTS: Handles<Held> = Handles::new("snapshot");

fn hold(contents: Contents) -> AbiliumSnapshot {
    SNAPSHOTS.add(Held { contents, encoded: OnceLock::new(), strings: Strings::default() })
}

pub(crate) enum Restoring {
    Whole(Restore),
    Bases(AttributeRestore),
}

impl Restoring {
    pub unsafe fn decode(restore: *const AbiliumRestore) -> Fallible<Self> {
        let def = definition(restore, "restore")?;
        Ok(match &SNAPSHOTS.get(def.snapshot)?.contents {
            Contents::Whole(snapshot) => {
                let mut restore = Restore::from(snapshot);
                for binding in items(def.bindings, def.binding_count, "bindings")? {
                    restore = restore.bind(text(binding.key, "key")?, entity_of(binding.target));
                }
                Self::Whole(if def.reconciles.is_set() { restore.reconciled() } else { restore })
            }
            Contents::Bases(snapshot) => {
                let restore = AttributeRestore::from(snapshot);
                Self::Bases(if def.reconciles.is_set() { restore.reconciled() } else { restore })
            }
        })
    }

    pub fn run(self, edit: &mut Edit<'_>, entity: Entity) -> Result<RestoreReport, RestoreError> {
        match self {
            Self::Whole(restore) => edit.restore(entity, restore),
            Self::Bases(restore) => edit.restore_attributes(entity, restore),
        }
    }

    pub fn command(self, entity: Entity) -> Command {
        match self {
            Self::Whole(restore) => Command::restore(entity, restore),
            Self::Bases(restore) => Command::restore_attributes(entity, restore),
        }
    }
}

/// Takes a snapshot of an entity. `key_of` may be null, unless the entity has a cast or channel that
/// is aimed at another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_snapshot_create(
    view: AbiliumView,
    entity: AbiliumEntity,
    key_of: AbiliumKeyFn,
    user: *mut c_void,
    out: *mut AbiliumSnapshot,
) -> AbiliumStatus {
    let out = Out::required(out, "out").map(Out::cleared);
    borrow(view, |lent| {
        let (out, mut unreadable) = (out?, None);
        let snapshot = lent.view.snapshot_with_keys(entity_of(entity), |target| {
            let key_of = key_of?;
            let key = lent.lend(|view| key_of(user, view, entity_bits(target)));
            let key = (!key.is_null()).then(|| text(key, "key"))?;
            key.map_err(|failure| unreadable = Some(failure)).ok().map(str::to_owned)
        });
        unreadable.map_or(Ok(()), Err)?;
        out.give(hold(Contents::Whole(snapshot?)))
    })
}

/// Takes a snapshot of an entity's bases alone. Restoring it leaves effects, tags and timers as they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_snapshot_create_bases(
    view: AbiliumView,
    entity: AbiliumEntity,
    out: *mut AbiliumSnapshot,
) -> AbiliumStatus {
    let out = Out::required(out, "out").map(Out::cleared);
    read(view, |view| {
        let out = out?;
        out.give(hold(Contents::Bases(view.attribute_snapshot(entity_of(entity))?)))
    })
}

/// Reads the bytes of either kind of snapshot, from this or an earlier release.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_snapshot_from_bytes(
    data: *const c_void,
    data_size: usize,
    out: *mut AbiliumSnapshot,
) -> AbiliumStatus {
    call(|| {
        let (out, data) = (Out::required(out, "out")?.cleared(), bytes(data, data_size, "data")?);
        let contents = match Snapshot::from_bytes(data) {
            Err(DecodeError::WrongMagic) => {
                AttributeSnapshot::from_bytes(data).map(Contents::Bases)
            }
            whole => whole.map(Contents::Whole),
        };
        out.give(hold(contents.map_err(|error| Failure::new(ABILIUM_INVALID_DATA, error))?))
    })
}

/// A snapshot's bytes, and what is in them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_snapshot_info(
    snapshot: AbiliumSnapshot,
    out: *mut AbiliumSnapshotInfo,
    size: usize,
) -> AbiliumStatus {
    call(|| {
        let (out, held) = (Out::sized(out, size, "out")?, SNAPSHOTS.get(snapshot)?);
        let (encoded, template, format, schema_version) = match &held.contents {
            Contents::Whole(it) => (
                held.encoded.get_or_init(|| it.to_bytes()),
                it.template(),
                it.format(),
                it.schema_version(),
            ),
            Contents::Bases(it) => {
                (held.encoded.get_or_init(|| it.to_bytes()), None, 0, it.schema_version())
            }
        };
        let (data, data_size) = (encoded.as_ptr().cast(), encoded.len());
        let template_name = held.strings.keep_or_null(template);
        out.give(AbiliumSnapshotInfo { data, data_size, template_name, format, schema_version })
    })
}

/// The keys of the cast's targets, each of which a restore must bind. The snapshot owns the strings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_snapshot_keys(
    snapshot: AbiliumSnapshot,
    out: *mut *const c_char,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    call(|| {
        let (out, held) = (OutList::new(out, capacity, count)?, SNAPSHOTS.get(snapshot)?);
        out.give(match &held.contents {
            Contents::Whole(it) => it.target_keys().map(|key| held.strings.keep(key)).collect(),
            Contents::Bases(_) => Vec::new(),
        })
    })
}

/// Frees a snapshot, its bytes and its strings.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_snapshot_destroy(snapshot: AbiliumSnapshot) -> AbiliumStatus {
    call(|| SNAPSHOTS.destroy(snapshot))
}

/// Replaces an entity's state with a snapshot's. It keeps its stable id, position and template.
///
/// `report` may be null. Otherwise it gets why the restore was refused or what reconciling changed,
/// for the caller to destroy, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_restore(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
    restore: *const AbiliumRestore,
    report: *mut AbiliumReport,
) -> AbiliumStatus {
    let report = Out::optional(report).cleared();
    change(runtime, |state| {
        let result = Restoring::decode(restore)?.run(&mut state.edit(), entity_of(entity));
        let mut findings = Findings::default();
        findings.add(Whose { entity, ..Whose::default() }, &result);
        findings.hand_over(&report);
        Ok(result.map(drop)?)
    })
}

/// Takes the findings of the queued restores that have run, for the caller to destroy, or 0 if there
/// are none. They pile up until they are taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_drain_restores(
    runtime: AbiliumRuntime,
    report: *mut AbiliumReport,
) -> AbiliumStatus {
    let report = Out::required(report, "report").map(Out::cleared);
    change(runtime, |state| {
        let (report, mut findings) = (report?, Findings::default());
        for outcome in state.runtime.drain_restores() {
            let (request, entity) = (outcome.request.to_bits(), entity_bits(outcome.entity));
            findings.add(Whose { request, entity }, &outcome.result);
        }
        findings.hand_over(&report);
        Ok(())
    })
}

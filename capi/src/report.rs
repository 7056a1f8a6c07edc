//! Why a restore was refused, and what reconciling changed, as data.

use std::ffi::c_char;

use abilium::{Adjustment, Fault, Remedy, RestoreError, RestoreReport, SnapshotPart};

use crate::failure::{Failure, call};
use crate::handles::Handles;
use crate::pointers::{Out, OutList};
use crate::status::AbiliumStatus;
use crate::strings::Strings;
use crate::types::*;

/// The findings of a restore, a load or a patch.
pub type AbiliumReport = u64;

/// A part of a snapshot: one of `ABILIUM_SECTION_*`.
pub type AbiliumSection = u32;
/// The destination as a whole, and whether it is dead.
pub const ABILIUM_SECTION_ENTITY: AbiliumSection = 0;
/// The table of names that the other parts refer to.
pub const ABILIUM_SECTION_NAMES: AbiliumSection = 1;
/// Bases and current values, and their schema version.
pub const ABILIUM_SECTION_ATTRIBUTES: AbiliumSection = 2;
/// Loose tags.
pub const ABILIUM_SECTION_TAGS: AbiliumSection = 3;
/// Granted abilities, with their cooldowns and charges.
pub const ABILIUM_SECTION_GRANTS: AbiliumSection = 4;
/// Running cooldown groups.
pub const ABILIUM_SECTION_GROUPS: AbiliumSection = 5;
/// The time until each regeneration rule next pays.
pub const ABILIUM_SECTION_REGENERATION: AbiliumSection = 6;
/// Instances of persistent effects.
pub const ABILIUM_SECTION_EFFECTS: AbiliumSection = 7;
/// The running cast or channel.
pub const ABILIUM_SECTION_CAST: AbiliumSection = 8;
/// Typed states.
pub const ABILIUM_SECTION_STATES: AbiliumSection = 9;

const SECTIONS: &[SnapshotPart] = &[
    SnapshotPart::Entity,
    SnapshotPart::Names,
    SnapshotPart::Attributes,
    SnapshotPart::Tags,
    SnapshotPart::Grants,
    SnapshotPart::Groups,
    SnapshotPart::Regeneration,
    SnapshotPart::Effects,
    SnapshotPart::Cast,
    SnapshotPart::States,
];

/// What is wrong with it: one of `ABILIUM_FAULT_*`.
pub type AbiliumFault = u32;
/// The destination's handle is stale, or is not one of this runtime's.
pub const ABILIUM_FAULT_INVALID_ENTITY: AbiliumFault = 0;
/// A name, count or time is one that no entity could have had.
pub const ABILIUM_FAULT_INVALID: AbiliumFault = 1;
/// Something is there twice.
pub const ABILIUM_FAULT_DUPLICATE: AbiliumFault = 2;
/// A number is NaN or infinite.
pub const ABILIUM_FAULT_NOT_FINITE: AbiliumFault = 3;
/// There is more than an entity can hold.
pub const ABILIUM_FAULT_OVER_CAPACITY: AbiliumFault = 4;
/// Two parts of the snapshot contradict each other.
pub const ABILIUM_FAULT_INCONSISTENT: AbiliumFault = 5;
/// The content has no definition of this name, or of this former name.
pub const ABILIUM_FAULT_UNKNOWN: AbiliumFault = 6;
/// The snapshot lacks something that is needed.
pub const ABILIUM_FAULT_MISSING: AbiliumFault = 7;
/// The definition has changed so that what was saved no longer fits it.
pub const ABILIUM_FAULT_CHANGED: AbiliumFault = 8;
/// The destination's template leaves out a fragment that is needed.
pub const ABILIUM_FAULT_MISSING_FRAGMENT: AbiliumFault = 9;
/// The destination has effects or a cast, which this old format cannot replace.
pub const ABILIUM_FAULT_OCCUPIED: AbiliumFault = 10;
/// No chain of migrations leads from the saved schema version to the content's.
pub const ABILIUM_FAULT_SCHEMA_MISMATCH: AbiliumFault = 11;
/// A migration cannot be applied to the saved attributes.
pub const ABILIUM_FAULT_MIGRATION_FAILED: AbiliumFault = 12;
/// The cast's ability is not among the saved grants.
pub const ABILIUM_FAULT_NOT_GRANTED: AbiliumFault = 13;
/// No entity was bound to the key of one of the cast's targets.
pub const ABILIUM_FAULT_UNBOUND_TARGET: AbiliumFault = 14;
/// The entity that was bound to a key is stale.
pub const ABILIUM_FAULT_STALE_TARGET: AbiliumFault = 15;
/// The entity that was bound to a key is the destination itself.
pub const ABILIUM_FAULT_SELF_TARGET: AbiliumFault = 16;
/// The destination is dead, so its attributes cannot be written alone.
pub const ABILIUM_FAULT_DEAD: AbiliumFault = 17;

const FAULTS: &[Fault] = &[
    Fault::InvalidEntity,
    Fault::Invalid,
    Fault::Duplicate,
    Fault::NotFinite,
    Fault::OverCapacity,
    Fault::Inconsistent,
    Fault::Unknown,
    Fault::Missing,
    Fault::Changed,
    Fault::MissingFragment,
    Fault::Occupied,
    Fault::SchemaMismatch,
    Fault::MigrationFailed,
    Fault::NotGranted,
    Fault::UnboundTarget,
    Fault::StaleTarget,
    Fault::SelfTarget,
    Fault::Dead,
];

/// What was done about a fault: one of `ABILIUM_REMEDY_*`.
pub type AbiliumRemedy = u32;
/// The restore was refused.
pub const ABILIUM_REMEDY_NONE: AbiliumRemedy = 0;
/// It was left out.
pub const ABILIUM_REMEDY_DROPPED: AbiliumRemedy = 1;
/// It was given a value that fits today's content.
pub const ABILIUM_REMEDY_RESET: AbiliumRemedy = 2;

/// One thing that did not fit. Its report owns the strings.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumFinding {
    /// The queued restore that found it, or 0.
    pub request: AbiliumRequest,
    /// The entity that was being restored, or 0. For a patch, the one with the lowest stable id.
    pub entity: AbiliumEntity,
    /// Where the fault is.
    pub section: AbiliumSection,
    /// What kind of fault it is.
    pub fault: AbiliumFault,
    /// What was done about it.
    pub remedy: AbiliumRemedy,
    /// The attribute, tag, effect, ability or key at fault, or null.
    pub name: *const c_char,
    /// All of it in words, for logs.
    pub message: *const c_char,
    /// How many entities it is about. That is 1, unless a patch has adjusted many alike.
    pub entity_count: usize,
}

/// Whose restore a finding belongs to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Whose {
    pub request: AbiliumRequest,
    pub entity: AbiliumEntity,
}

#[derive(Default)]
pub(crate) struct Findings {
    found: Vec<(Whose, RestoreError, Option<Remedy>, usize)>,
    strings: Strings,
}

static REPORTS: Handles<Findings> = Handles::new("report");

impl Findings {
    pub fn add_adjustment(&mut self, whose: Whose, adjustment: &Adjustment) {
        self.add_for_many(whose, adjustment, 1);
    }

    pub fn add_for_many(&mut self, first: Whose, adjustment: &Adjustment, entities: usize) {
        self.found.push((first, adjustment.cause.clone(), Some(adjustment.remedy), entities));
    }

    pub fn add_error(&mut self, whose: Whose, error: &RestoreError) {
        self.found.push((whose, error.clone(), None, 1));
    }

    pub fn add(&mut self, whose: Whose, result: &Result<RestoreReport, RestoreError>) {
        match result {
            Ok(report) => report.adjustments().iter().for_each(|it| self.add_adjustment(whose, it)),
            Err(error) => self.add_error(whose, error),
        }
    }

    /// Makes a report, if the caller wants one and there is anything to say.
    pub fn hand_over(self, out: &Out<AbiliumReport>) {
        if out.is_wanted() && !self.found.is_empty() {
            out.put(REPORTS.add(self));
        }
    }
}

impl From<RestoreError> for Failure {
    /// With the status that the completion of a queued restore has.
    fn from(error: RestoreError) -> Self {
        Self::new(error.to_refusal().code as AbiliumStatus, error)
    }
}

/// What a report holds. The report 0 is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_report_list(
    report: AbiliumReport,
    out: *mut AbiliumFinding,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    call(|| {
        let out = OutList::sized(out, size, capacity, count)?;
        let report = if report == 0 { Default::default() } else { REPORTS.get(report)? };
        out.give(report.found.iter().map(|(whose, cause, remedy, entities)| AbiliumFinding {
            request: whose.request,
            entity: whose.entity,
            section: number_of(SECTIONS, cause.section),
            fault: number_of(FAULTS, cause.fault),
            remedy: match remedy {
                None => ABILIUM_REMEDY_NONE,
                Some(Remedy::Dropped) => ABILIUM_REMEDY_DROPPED,
                Some(_) => ABILIUM_REMEDY_RESET,
            },
            name: report.strings.keep_or_null(cause.name.as_deref()),
            message: report.strings.keep(&cause.to_string()),
            entity_count: *entities,
        }))
    })
}

/// Frees a report and its strings.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_report_destroy(report: AbiliumReport) -> AbiliumStatus {
    call(|| REPORTS.destroy(report))
}

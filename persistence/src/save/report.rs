//! What became of each record.

use std::fmt;
use std::sync::Arc;

use abilium_core::StableId;

use crate::snapshot::{Fault, RestoreError};

/// What became of one saved record or tombstone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RecordOutcome {
    /// The entity has its saved state, or a tombstone has removed it.
    Applied,
    /// It waits for its region to be loaded, or for the host to spawn its entity.
    Deferred,
    /// It needed nothing: a tombstone whose entity is not there.
    Skipped,
    /// The content no longer has its template, or the host's levels no longer have the entity.
    Missing,
    /// It is malformed, or does not fit the content.
    Failed,
    /// A host section or the attribute schema has a version that nothing migrates.
    VersionMismatch,
}

impl RecordOutcome {
    /// Every outcome.
    pub const ALL: &[Self] = &[
        Self::Applied,
        Self::Deferred,
        Self::Skipped,
        Self::Missing,
        Self::Failed,
        Self::VersionMismatch,
    ];

    /// The spelling used in reports, such as `version_mismatch`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Applied => "applied",
            Self::Deferred => "deferred",
            Self::Skipped => "skipped",
            Self::Missing => "missing",
            Self::Failed => "failed",
            Self::VersionMismatch => "version_mismatch",
        }
    }

    /// Whether the record could not be used. Such a record is kept as it was.
    pub const fn is_failure(self) -> bool {
        matches!(self, Self::Missing | Self::Failed | Self::VersionMismatch)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Remarks {
    messages: Vec<String>,
    unresolved: Vec<StableId>,
    configuration_differs: bool,
}

impl fmt::Display for RecordOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What became of one record. Its `Display` is a message for a log.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordReport {
    id: StableId,
    outcome: RecordOutcome,
    /// Most records have none.
    remarks: Option<Box<Remarks>>,
}

impl RecordReport {
    pub(crate) fn new(id: StableId, outcome: RecordOutcome) -> Self {
        Self { id, outcome, remarks: None }
    }

    pub(crate) fn because(id: StableId, outcome: RecordOutcome, why: impl fmt::Display) -> Self {
        let mut report = Self::new(id, outcome);
        report.remark(why);
        report
    }

    pub(crate) fn malformed(id: StableId) -> Self {
        Self::because(id, RecordOutcome::Failed, "the record is malformed")
    }

    pub(crate) fn without_template(id: StableId, name: &str) -> Self {
        Self::because(id, RecordOutcome::Missing, format!("the content has no template {name:?}"))
    }

    /// The same report on another record.
    pub(crate) fn about(&self, id: StableId) -> Self {
        Self { id, ..self.clone() }
    }

    pub(crate) fn refused(id: StableId, error: &RestoreError) -> Self {
        let is_of_schema = error.fault == Fault::SchemaMismatch;
        let outcome =
            if is_of_schema { RecordOutcome::VersionMismatch } else { RecordOutcome::Failed };
        Self::because(id, outcome, error)
    }

    pub(crate) fn remark(&mut self, message: impl fmt::Display) {
        self.remarks.get_or_insert_default().messages.push(message.to_string());
    }

    pub(crate) fn note_mismatch(&mut self, message: impl fmt::Display) {
        self.remark(message);
        self.remarks.get_or_insert_default().configuration_differs = true;
    }

    pub(crate) fn note_unresolved(&mut self, id: StableId) {
        let unresolved = &mut self.remarks.get_or_insert_default().unresolved;
        if let Err(place) = unresolved.binary_search(&id) {
            unresolved.insert(place, id);
        }
    }

    /// The record's entity.
    pub fn id(&self) -> StableId {
        self.id
    }

    /// What became of it.
    pub fn outcome(&self) -> RecordOutcome {
        self.outcome
    }

    /// Whether it was saved with another template or mode, with a host section that is not
    /// registered, or before a patch that changed it. It was applied all the same.
    pub fn configuration_differs(&self) -> bool {
        self.remarks.as_ref().is_some_and(|remarks| remarks.configuration_differs)
    }

    /// The entities that it refers to and that are not in the world. Each reads as unset until it is.
    pub fn unresolved(&self) -> &[StableId] {
        self.remarks.as_ref().map_or(&[], |remarks| &remarks.unresolved)
    }

    /// Why it failed, how its configuration differs, and what reconciling changed.
    pub fn messages(&self) -> &[String] {
        self.remarks.as_ref().map_or(&[], |remarks| &remarks.messages)
    }
}

impl fmt::Display for RecordReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.id, self.outcome.name())?;
        self.messages().iter().try_for_each(|message| write!(f, "; {message}"))?;
        self.unresolved().iter().try_for_each(|id| write!(f, "; refers to {id}, which is absent"))
    }
}

/// What a load did. Its `Display` gives the counts and the first failure.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ImportReport {
    records: Arc<[RecordReport]>,
    /// The save's format and game version.
    versions: Option<(u32, u32)>,
}

impl ImportReport {
    /// One for each record and tombstone, in id order.
    pub fn records(&self) -> &[RecordReport] {
        &self.records
    }

    /// The format in which the save was stored; `None` unless this is the report of a whole load.
    pub fn format(&self) -> Option<u32> {
        self.versions.map(|(format, _)| format)
    }

    /// The game version that the save had before any migration; `None` as for [`format`](Self::format).
    pub fn game_version(&self) -> Option<u32> {
        self.versions.map(|(_, game_version)| game_version)
    }

    /// The report on one entity.
    pub fn record(&self, id: StableId) -> Option<&RecordReport> {
        self.records.binary_search_by_key(&id, |record| record.id).ok().map(|at| &self.records[at])
    }

    /// How many records had this outcome.
    pub fn count(&self, outcome: RecordOutcome) -> usize {
        self.records.iter().filter(|record| record.outcome == outcome).count()
    }

    /// The records that could not be used.
    pub fn failures(&self) -> impl Iterator<Item = &RecordReport> {
        self.records.iter().filter(|record| record.outcome.is_failure())
    }

    /// How many records were applied although their configuration differs.
    pub fn configuration_mismatches(&self) -> usize {
        self.records.iter().filter(|record| record.configuration_differs()).count()
    }

    pub(crate) fn with_versions(self, versions: Option<(u32, u32)>) -> Self {
        Self { versions, ..self }
    }

    /// Puts the records in order. Of two on one entity, the earlier stands.
    pub(crate) fn of(mut records: Vec<RecordReport>) -> Self {
        records.sort_by_key(|record| record.id);
        records.dedup_by_key(|record| record.id);
        Self { records: records.into(), versions: None }
    }
}

impl fmt::Display for ImportReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = RecordOutcome::ALL.iter().map(|it| (self.count(*it), it.name()));
        let counts: Vec<String> =
            counts.filter(|(count, _)| *count > 0).map(|(n, name)| format!("{n} {name}")).collect();
        f.write_str(&if counts.is_empty() { "no records".into() } else { counts.join(", ") })?;
        self.failures().take(1).try_for_each(|first| write!(f, " ({first})"))
    }
}

/// What a save or an unload captured.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExportReport {
    /// Entities in the world that were captured.
    pub exported: usize,
    /// Entities in the world that were not: the resettable, and those in `kept`.
    pub skipped: usize,
    /// Records of entities that are away, carried over as they were.
    pub carried: usize,
    /// Placed entities that stay destroyed.
    pub tombstones: usize,
    /// Entities in the world whose record had failed to load. That record was kept, and their
    /// present state was not saved; `Runtime::forget` ends that.
    pub kept: Vec<StableId>,
    /// Commands that were still queued. A save does not hold them.
    pub commands_left_out: usize,
    /// About how many bytes it takes, in memory or stored.
    pub bytes: usize,
}

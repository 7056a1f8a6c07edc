//! How the host asks for a snapshot to be restored, and what it hears back.

use abilium_core::{Refusal, RequestId};
use hecs::Entity;

use super::{Adjustment, AttributeSnapshot, Findings, RestoreError, Snapshot};

/// A snapshot to restore, and how. A [`Snapshot`] converts into a strict one with no bindings.
#[derive(Clone, Debug)]
#[must_use]
pub struct Restore {
    pub(crate) snapshot: Snapshot,
    pub(crate) bindings: Vec<(String, Entity)>,
    pub(crate) reconciles: bool,
}

impl Restore {
    /// A strict restore: anything that does not fit today's content refuses all of it.
    pub fn of(snapshot: Snapshot) -> Self {
        Self { snapshot, bindings: Vec::new(), reconciles: false }
    }

    /// Says which entity one of the snapshot's [`target_keys`](Snapshot::target_keys) or
    /// [`source_keys`](Snapshot::source_keys) stands for. A key that it does not use is ignored.
    pub fn bind(mut self, key: impl Into<String>, target: Entity) -> Self {
        self.bindings.push((key.into(), target));
        self
    }

    /// Drops or resets what no longer fits the content, and lists each change in the report. A
    /// damaged snapshot, a missing migration or a bad binding is still refused.
    pub fn reconciled(self) -> Self {
        Self { reconciles: true, ..self }
    }
}

impl From<Snapshot> for Restore {
    fn from(snapshot: Snapshot) -> Self {
        Self::of(snapshot)
    }
}

impl From<&Snapshot> for Restore {
    fn from(snapshot: &Snapshot) -> Self {
        Self::of(snapshot.clone())
    }
}

/// Bases to restore, and how. An [`AttributeSnapshot`] converts into a strict one.
#[derive(Clone, Debug)]
#[must_use]
pub struct AttributeRestore {
    pub(crate) snapshot: AttributeSnapshot,
    pub(crate) reconciles: bool,
}

impl AttributeRestore {
    /// A strict restore: an attribute that is unknown or missing refuses all of it.
    pub fn of(snapshot: AttributeSnapshot) -> Self {
        Self { snapshot, reconciles: false }
    }

    /// Skips unknown attributes, leaves missing ones as they are, and lists both in the report.
    pub fn reconciled(self) -> Self {
        Self { reconciles: true, ..self }
    }
}

impl From<AttributeSnapshot> for AttributeRestore {
    fn from(snapshot: AttributeSnapshot) -> Self {
        Self::of(snapshot)
    }
}

impl From<&AttributeSnapshot> for AttributeRestore {
    fn from(snapshot: &AttributeSnapshot) -> Self {
        Self::of(snapshot.clone())
    }
}

/// What a restore had to change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RestoreReport {
    pub(crate) findings: Findings,
}

impl RestoreReport {
    /// What reconciling dropped or reset. After a strict restore there is nothing.
    pub fn adjustments(&self) -> &[Adjustment] {
        &self.findings.adjustments
    }

    /// What a patch has changed that refuses nothing, in words: a base that a formula has replaced,
    /// or a modifier that keeps another magnitude than the content now gives.
    pub fn notices(&self) -> &[String] {
        &self.findings.notices
    }
}

/// How a queued restore went; see `Runtime::drain_restores`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RestoreOutcome {
    /// The id given when it was queued.
    pub request: RequestId,
    /// The destination.
    pub entity: Entity,
    /// What the direct call would have returned.
    pub result: Result<RestoreReport, RestoreError>,
}

/// The handles that a queued restore holds.
pub fn bound_entities(restore: &mut Restore) -> impl Iterator<Item = &mut Entity> {
    restore.bindings.iter_mut().map(|(_, entity)| entity)
}

/// Keeps a queued restore's result for the host, and gives what its completion reports.
pub fn file_outcome(
    outcomes: &mut Vec<RestoreOutcome>,
    (request, entity): (RequestId, Entity),
    result: Result<RestoreReport, RestoreError>,
) -> Result<(), Refusal> {
    let completion = result.as_ref().map(drop).map_err(RestoreError::to_refusal);
    outcomes.push(RestoreOutcome { request, entity, result });
    completion
}

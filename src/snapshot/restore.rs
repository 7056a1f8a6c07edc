//! Restoring snapshots, directly or from a queue.

use abilium_core::{Ending, Refusal, RequestId};
use abilium_persistence::snapshot::{
    Adjustment, Dictionary, Findings, Links, RestoreError, Restorer,
};
use abilium_storage::Place;
use abilium_storage::field::PLACE;
use hecs::Entity;

use super::{AttributeSnapshot, Snapshot};
use crate::edit::row_of;
use crate::{Edit, Runtime};

/// A snapshot to restore, and how. A [`Snapshot`] converts into a strict one with no bindings.
#[derive(Clone, Debug)]
#[must_use]
pub struct Restore {
    snapshot: Snapshot,
    bindings: Vec<(String, Entity)>,
    reconciles: bool,
}

impl Restore {
    pub(crate) fn bound_mut(&mut self) -> impl Iterator<Item = &mut Entity> {
        self.bindings.iter_mut().map(|(_, entity)| entity)
    }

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
    snapshot: AttributeSnapshot,
    reconciles: bool,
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
    findings: Findings,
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

/// How a queued restore went; see [`Runtime::drain_restores`].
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

impl Runtime {
    /// Takes the outcomes of the queued restores that have run, oldest first. They pile up until
    /// they are taken. Each also had its [`Completed`](crate::Happening::Completed) event.
    pub fn drain_restores(&mut self) -> impl ExactSizeIterator<Item = RestoreOutcome> + '_ {
        self.restores.drain(..)
    }
}

impl Edit<'_> {
    /// Replaces an entity's state with a snapshot's, whether it is alive, dead or backlogged. It
    /// keeps its stable id, position and template. Its instances and cast get new ids.
    ///
    /// The only events are the net changes: attributes, tags, revoked abilities, then granted ones,
    /// each in the order of their names.
    ///
    /// # Errors
    /// If the snapshot is unsound, or does not fit the content or the entity. Then nothing changes.
    pub fn restore(
        &mut self,
        entity: Entity,
        restore: impl Into<Restore>,
    ) -> Result<RestoreReport, RestoreError> {
        self.run_restore(entity, &restore.into())
    }

    /// Writes a snapshot's bases in one transaction, and leaves effects, tags and timers alone. It
    /// is an ordinary change: bounds apply, and health at its minimum kills.
    ///
    /// # Errors
    /// If the entity is dead, or the snapshot does not fit it or the content. Then nothing changes.
    pub fn restore_attributes(
        &mut self,
        entity: Entity,
        restore: impl Into<AttributeRestore>,
    ) -> Result<RestoreReport, RestoreError> {
        self.run_attribute_restore(entity, &restore.into())
    }

    pub(crate) fn run_restore(
        &mut self,
        entity: Entity,
        restore: &Restore,
    ) -> Result<RestoreReport, RestoreError> {
        let (saved, row) = (&*restore.snapshot.0, row_of(self.store.access(), entity)?);
        let (id, replaced, place) = (row.id(), row.cast(), row.get(PLACE));
        let (findings, states) = self.change(entity, |tx, row| {
            let names = &Dictionary::new(tx.rules, &saved.names)?;
            let restorer = Restorer {
                format: saved.format,
                links: Links::Keys(&restore.bindings),
                reconciles: restore.reconciles,
                announces: true,
                ..Restorer::of_world(names)
            };
            let states = saved.record.states.iter().filter_map(|it| names.find(it.0)).collect();
            restorer.restore(tx, row, &saved.record).map(|findings| (findings, states))
        })?;
        self.runtime.streaming.ledger.note_restored(id, states);
        self.follow_restore(entity, place);
        self.note_states(entity);
        if let Some(cast) = replaced {
            self.runtime.queues.end_ticket(entity, cast.id(), Ending::Interrupted);
            if cast.due() <= self.runtime.clock.now {
                // This step's turn belonged to the cast that has been replaced.
                self.runtime.due_casts.entities.retain(|due| *due != entity);
            }
        }
        Ok(RestoreReport { findings })
    }

    /// Brings the indexes up to date with an entity that has been restored, and was at `from`.
    pub(crate) fn follow_restore(&mut self, entity: Entity, from: Place) {
        self.store
            .get(entity)
            .into_iter()
            .for_each(|row| self.runtime.population.follow(row, from));
    }

    pub(crate) fn run_attribute_restore(
        &mut self,
        entity: Entity,
        restore: &AttributeRestore,
    ) -> Result<RestoreReport, RestoreError> {
        let saved = &*restore.snapshot.0;
        self.change(entity, |tx, row| {
            let names = Dictionary::new(tx.rules, &saved.names)?;
            let restorer =
                Restorer { reconciles: restore.reconciles, ..Restorer::of_world(&names) };
            let findings = restorer.restore_attributes(tx, row, &saved.record)?;
            Ok(RestoreReport { findings })
        })
    }

    /// Keeps a queued restore's result for the host, and gives what its completion reports.
    pub(crate) fn file_restore(
        &mut self,
        (request, entity): (RequestId, Entity),
        result: Result<RestoreReport, RestoreError>,
    ) -> Result<(), Refusal> {
        let completion = result.as_ref().map(drop).map_err(RestoreError::to_refusal);
        self.runtime.restores.push(RestoreOutcome { request, entity, result });
        completion
    }
}

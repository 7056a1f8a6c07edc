//! Saving one entity, and restoring it.

use abilium_core::{Code, Refusal};
use abilium_persistence::live;
use abilium_persistence::snapshot::{take_attributes, take_snapshot};
use hecs::Entity;

use crate::{
    AttributeRestore, AttributeSnapshot, Edit, Restore, RestoreError, RestoreOutcome,
    RestoreReport, Runtime, Snapshot, View,
};

impl View<'_> {
    /// Its gameplay state, to look at; `None` if that is malformed.
    pub fn snapshot(&self, entity: Entity) -> Result<Snapshot, Refusal> {
        self.snapshot_with_keys(entity, |_| None)
    }

    /// As [`snapshot`](Self::snapshot), and asks `key_of` what to call each other entity that a
    /// running cast or channel is aimed at, or that is the source of an effect. A key is 1 to 255
    /// bytes that mean something in the host's own save. [`Restore::bind`]
    /// turns it back into an entity. A source with no key of its own is lost.
    ///
    /// # Errors
    /// If the handle is stale. [`Code::TargetRequired`] if a target gets no such key.
    pub fn snapshot_with_keys(
        &self,
        entity: Entity,
        mut key_of: impl FnMut(Entity) -> Option<String>,
    ) -> Result<Snapshot, Refusal> {
        let bound = self.rows.bind(entity).ok_or(Code::InvalidEntity)?;
        take_snapshot(self.rules, bound.row(), self.now, |id| Some(key_of(self.find(id)?.entity())))
    }

    /// Takes a snapshot of an entity's bases alone.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn attribute_snapshot(&self, entity: Entity) -> Result<AttributeSnapshot, Refusal> {
        let bound = self.rows.bind(entity).ok_or(Code::InvalidEntity)?;
        Ok(take_attributes(self.rules, bound.row()))
    }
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
        live::restore_snapshot(self.runtime, &mut self.store, entity, &restore.into())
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
        live::restore_attributes(self.runtime, &mut self.store, entity, &restore.into())
    }
}

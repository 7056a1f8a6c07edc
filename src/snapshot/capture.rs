//! Taking snapshots.

use std::sync::Arc;

use abilium_core::{Code, Refusal, limits};
use abilium_persistence::snapshot::record::Party;
use abilium_persistence::snapshot::{ATTRIBUTES, Contents, FORMAT, Namer, Record};
use hecs::Entity;
use rustc_hash::FxHashMap;

use super::{AttributeSnapshot, Snapshot};
use crate::View;

impl View<'_> {
    /// Takes a snapshot of an entity. An effect from another entity keeps all that it captured, but
    /// loses its source.
    ///
    /// # Errors
    /// If the handle is stale. [`Code::TargetRequired`] if the entity has a cast or channel aimed at
    /// another, which needs [`snapshot_with_keys`](Self::snapshot_with_keys).
    pub fn snapshot(&self, entity: Entity) -> Result<Snapshot, Refusal> {
        self.snapshot_with_keys(entity, |_| None)
    }

    /// As [`snapshot`](Self::snapshot), and asks `key_of` what to call each other entity that a
    /// running cast or channel is aimed at, or that is the source of an effect. A key is 1 to 255
    /// bytes that mean something in the host's own save. [`Restore::bind`](crate::Restore::bind)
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
        let (mut namer, mut record) = (Namer::new(self.rules), Record::default());
        namer.capture(self.rules, bound.row(), self.now, &mut record);
        let (sources, mut holders) = (record.instances.len(), FxHashMap::default());
        for (position, party) in record.parties_mut().enumerate() {
            let Party::Id(id) = *party else { continue };
            let key = self.find(id).map(|other| checked(key_of(other.entity())));
            *party = match key {
                Some(Ok(key)) => {
                    let name = namer.text(&key);
                    holders
                        .entry(name.0)
                        .and_modify(|it: &mut Option<_>| *it = it.filter(|it| *it == id))
                        .or_insert(Some(id));
                    Party::Key(name)
                }
                _ if position < sources => Party::Nobody,
                Some(Err(refusal)) => return Err(refusal),
                None => Party::Gone,
            };
        }
        // A key that several entities share does not say which was the source.
        for instance in &mut record.instances {
            if matches!(instance.source, Party::Key(key) if holders[&key.0].is_none()) {
                instance.source = Party::Nobody;
            }
        }
        Ok(Snapshot(Arc::new(Contents { format: FORMAT, names: namer.into_table(), record })))
    }

    /// Takes a snapshot of an entity's bases alone.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn attribute_snapshot(&self, entity: Entity) -> Result<AttributeSnapshot, Refusal> {
        let bound = self.rows.bind(entity).ok_or(Code::InvalidEntity)?;
        let (mut namer, mut record) = (Namer::new(self.rules), Record::default());
        namer.capture_attributes(self.rules, bound.row(), &mut record);
        let (format, names) = (ATTRIBUTES.newest, namer.into_table());
        Ok(AttributeSnapshot(Arc::new(Contents { format, names, record })))
    }
}

fn checked(key: Option<String>) -> Result<String, Refusal> {
    key.filter(|key| (1..=limits::NAME_BYTES).contains(&key.len())).ok_or_else(|| {
        Refusal::from(Code::TargetRequired)
            .because("the cast's target needs a key of 1 to 255 bytes")
    })
}

//! Snapshots as the host holds them.

use std::fmt;
use std::sync::Arc;

use super::record::Party;
use super::{Contents, FORMAT};
use crate::envelope::DecodeError;

/// It can be restored to any entity, in any world, at any time, and under later versions of the
/// content. Cloning it is cheap. With serde it is the bytes of [`to_bytes`](Self::to_bytes).
#[derive(Clone, PartialEq)]
pub struct Snapshot(pub(crate) Arc<Contents>);

impl Snapshot {
    /// The format in which snapshots are taken. Every earlier one can still be restored.
    pub const FORMAT: u32 = FORMAT;

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, in this or an earlier release.
    ///
    /// # Errors
    /// If the bytes are damaged, are something else, or are of a later format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        Contents::from_bytes(bytes).map(|contents| Self(Arc::new(contents)))
    }

    /// The snapshot with a header and a checksum, in the format that it has.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// The format in which it was taken, from 1.
    pub fn format(&self) -> u32 {
        self.0.format
    }

    /// The content's `schema_version` when it was taken.
    pub fn schema_version(&self) -> u32 {
        self.0.names.schema_version
    }

    /// The name of the entity's template, to spawn a destination from. Formats 1 to 3 have none.
    pub fn template(&self) -> Option<&str> {
        self.0.record.template.map(|name| self.0.names.text(name))
    }

    /// The keys of the cast's targets, each of which a restore must [`bind`](super::Restore::bind).
    pub fn target_keys(&self) -> impl Iterator<Item = &str> {
        self.keys(self.0.record.targets())
    }

    /// The keys of its effects' sources, each once. One that is not bound is lost.
    pub fn source_keys(&self) -> impl Iterator<Item = &str> {
        self.keys(self.0.record.instances.iter().map(|instance| instance.source))
    }

    fn keys(&self, parties: impl Iterator<Item = Party>) -> impl Iterator<Item = &str> {
        let mut seen = std::collections::HashSet::new();
        parties.filter_map(move |party| match party {
            Party::Key(key) if seen.insert(key.0) => Some(self.0.names.text(key)),
            _ => None,
        })
    }
}

/// The bases of one entity's attributes, and nothing else.
///
/// Cloning it is cheap. With serde it is the bytes of [`to_bytes`](Self::to_bytes).
#[derive(Clone, PartialEq)]
pub struct AttributeSnapshot(pub(crate) Arc<Contents>);

impl AttributeSnapshot {
    /// Reads what [`to_bytes`](Self::to_bytes) wrote, in this or an earlier release.
    ///
    /// # Errors
    /// If the bytes are damaged, are something else, or are of a later format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        Contents::attributes_from_bytes(bytes).map(|contents| Self(Arc::new(contents)))
    }

    /// The snapshot with a header and a checksum.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.attributes_to_bytes()
    }

    /// The content's `schema_version` when it was taken.
    pub fn schema_version(&self) -> u32 {
        self.0.names.schema_version
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for AttributeSnapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Contents { names, record, .. } = &*self.0;
        let bases = record.attributes.iter().map(|(name, base)| (names.text(*name), base));
        f.debug_map().entries(bases).finish()
    }
}

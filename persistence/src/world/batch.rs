//! Entity records that were captured together and share their tables of names.

use abilium_core::{Position, SaveFlags, StableId};
use serde::{Deserialize, Serialize};

use crate::envelope::{DecodeError, expect_end, put, take};
use crate::snapshot::{NameTable, Record};

/// Records in id order. A record that nothing touches is carried from save to save byte for byte.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RecordBatch {
    /// The names of templates and host sections.
    labels: Vec<String>,
    /// The table of names that the records' states refer to, and then their origins.
    #[serde(with = "serde_bytes")]
    pub(super) names: Vec<u8>,
    entries: Vec<RecordHead>,
    #[serde(with = "serde_bytes")]
    bodies: Vec<u8>,
}

/// What must be readable even if the record's body is not.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordHead {
    pub id: StableId,
    pub save_flags: SaveFlags,
    /// Where its body ends. It starts where the one before ends.
    end: u64,
}

/// One entity's record. `L` is a label, or its position in the batch's table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Body<'a, L = &'a str> {
    pub template: L,
    pub position: Position,
    #[serde(borrow)]
    pub sections: Vec<SectionBody<'a, L>>,
    #[serde(with = "serde_bytes")]
    pub state: &'a [u8],
}

/// The host's own data under one name.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SectionBody<'a, L = &'a str> {
    pub name: L,
    pub version: u32,
    /// `None` says that the entity had no such data.
    #[serde(borrow, with = "serde_bytes")]
    pub bytes: Option<&'a [u8]>,
}

fn take_whole<'a, T: Deserialize<'a>>(mut bytes: &'a [u8]) -> Result<T, DecodeError> {
    let value = take(&mut bytes)?;
    expect_end(bytes).map(|()| value)
}

impl<'a, L> Body<'a, L> {
    /// The entity's gameplay state, in snapshot format 4.
    pub fn record(&self) -> Result<Record, DecodeError> {
        take_whole(self.state)
    }

    fn relabel<M>(self, mut label: impl FnMut(L) -> Option<M>) -> Option<Body<'a, M>> {
        let template = label(self.template)?;
        let mut sections = Vec::new();
        for SectionBody { name, version, bytes } in self.sections {
            sections.push(SectionBody { name: label(name)?, version, bytes });
        }
        Some(Body { template, position: self.position, sections, state: self.state })
    }
}

impl RecordBatch {
    /// Few enough that one surviving record pins little memory, and that threads share a region out.
    pub const CAPACITY: usize = 1024;

    pub fn entries(&self) -> &[RecordHead] {
        &self.entries
    }

    pub fn name_table(&self) -> Result<NameTable, DecodeError> {
        take(&mut &self.names[..])
    }

    /// Roughly what it takes to store.
    pub fn size(&self) -> usize {
        self.names.len() + self.bodies.len() + self.entries.len() * size_of::<RecordHead>()
    }

    /// A record's body; `None` if it is malformed.
    pub fn body(&self, index: usize) -> Option<Body<'_>> {
        let body: Body<'_, u32> = take_whole(self.bytes(index)).ok()?;
        let body = body.relabel(|label| self.labels.get(label as usize).map(String::as_str))?;
        body.position.is_finite().then_some(body)
    }

    /// Each template's name, and how many of the records that `is_counted` takes have it.
    pub fn census(&self, is_counted: impl Fn(StableId) -> bool) -> Vec<(&str, usize)> {
        let mut counts: Vec<_> = self.labels.iter().map(|label| (label.as_str(), 0)).collect();
        for index in (0..self.entries.len()).filter(|index| is_counted(self.entries[*index].id)) {
            let template = take::<u32>(&mut self.bytes(index)).ok();
            if let Some((_, count)) = template.and_then(|label| counts.get_mut(label as usize)) {
                *count += 1;
            }
        }
        counts
    }

    pub fn push(&mut self, id: StableId, save_flags: SaveFlags, body: Body<'_>) {
        let body = body.relabel(|label| Some(self.label(label)));
        let body = body.expect("every label was given a place");
        put(&mut self.bodies, &body);
        self.entries.push(RecordHead { id, save_flags, end: self.bodies.len() as u64 });
    }

    /// A batch with the same tables and some of the records, unread.
    pub fn select(&self, indexes: impl IntoIterator<Item = usize>) -> Self {
        let mut part = Self { labels: self.labels.clone(), ..Self::default() };
        part.names.clone_from(&self.names);
        indexes.into_iter().for_each(|index| part.copy(self, index));
        part
    }

    /// Appends a record, unread, from the batch that this was selected from.
    pub fn copy(&mut self, source: &Self, index: usize) {
        self.bodies.extend_from_slice(source.bytes(index));
        self.entries.push(RecordHead { end: self.bodies.len() as u64, ..source.entries[index] });
    }

    /// Whether the entries divide up exactly the bodies. Everything else relies on it.
    pub(super) fn is_framed(&self) -> bool {
        self.entries.is_sorted_by_key(|entry| entry.end)
            && self.entries.last().map_or(0, |entry| entry.end) == self.bodies.len() as u64
    }

    fn bytes(&self, index: usize) -> &[u8] {
        let start = index.checked_sub(1).map_or(0, |before| self.entries[before].end);
        &self.bodies[start as usize..self.entries[index].end as usize]
    }

    fn label(&mut self, label: &str) -> u32 {
        let known = self.labels.iter().position(|known| known == label);
        known.unwrap_or_else(|| {
            self.labels.push(label.to_owned());
            self.labels.len() - 1
        }) as u32
    }
}

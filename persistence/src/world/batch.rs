//! Entity records that were captured together and share their tables of names.

use std::sync::Arc;

use abilium_core::{Position, SaveFlags, StableId, Time};
use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;

use super::ages;
use crate::envelope::{DecodeError, expect, expect_end, put, take};
use crate::snapshot::{FORMAT, NameTable, Record, Versioned};

/// Records in id order. A record that nothing touches is carried from save to save byte for byte.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordBatch {
    /// The snapshot format of the records' states.
    pub format: u32,
    pub(super) times: Times,
    /// The names of templates and host sections.
    pub(super) labels: Vec<String>,
    /// The table of names that the records' states refer to, and then their origins.
    pub(super) names: Vec<u8>,
    entries: Vec<RecordHead>,
    bodies: Arc<Vec<u8>>,
}

/// What the times in a batch's records are. The variants are part of the byte layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Times {
    /// What was left of each.
    Left,
    /// Ages of the world, to be read at the age that the save has.
    Ages,
    /// Ages of the world, to be read at this one: that of the save from which they were carried.
    AgesAt(Time),
}

/// What must be readable even if the record's body is not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

    pub fn new(format: u32, times: Times) -> Self {
        let (labels, names, entries, bodies) = Default::default();
        Self { format, times, labels, names, entries, bodies }
    }

    /// Appends it to a save of this world format.
    pub(super) fn write(&self, out: &mut Vec<u8>, world_format: u32) {
        let Self { format, times, labels, names, entries, bodies } = self;
        if world_format >= 3 {
            put(out, &(format, times));
        }
        put(out, &(labels, Bytes::new(names), entries, Bytes::new(bodies)));
    }

    pub(super) fn read(body: &mut &[u8], world_format: u32) -> Result<Self, DecodeError> {
        let (format, times) = if world_format >= 3 { take(body)? } else { (4, Times::Left) };
        if format > FORMAT {
            return Err(DecodeError::TooNew(format));
        }
        let (labels, names, entries, bodies): (_, &[u8], Vec<RecordHead>, &[u8]) = take(body)?;
        // Everything else relies on the entries dividing up exactly the bodies.
        expect(format > 0 && entries.is_sorted_by_key(|entry| entry.end))?;
        expect(entries.last().map_or(0, |entry| entry.end) == bodies.len() as u64)?;
        let (names, bodies) = (names.to_vec(), Arc::new(bodies.to_vec()));
        Ok(Self { format, times, labels, names, entries, bodies })
    }

    /// This batch of a save that is `age` old, in a form that can be read apart from that save.
    pub fn dated(self: &Arc<Self>, age: Time) -> Arc<Self> {
        match self.times {
            Times::Ages => Arc::new(Self { times: Times::AgesAt(age), ..Self::clone(self) }),
            Times::Left | Times::AgesAt(_) => self.clone(),
        }
    }

    /// Overwrites `record` with the state in one of the bodies. The batch is [`dated`](Self::dated).
    pub fn decode(&self, body: &Body<'_>, record: &mut Record) -> Result<(), DecodeError> {
        let mut state = body.state;
        record.reread(&mut state, self.format)?;
        match self.times {
            Times::Left => {}
            Times::AgesAt(age) => ages::to_times_left(record, age),
            Times::Ages => unreachable!("a batch is dated as it is taken out of its save"),
        }
        expect_end(state)
    }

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
    #[inline]
    pub fn body(&self, index: usize) -> Option<Body<'_>> {
        let body: Body<'_, u32> = take_whole(self.bytes(index)).ok()?;
        let body = body.relabel(|label| self.labels.get(label as usize).map(String::as_str))?;
        body.position.is_finite().then_some(body)
    }

    /// Whether these, if there are any, are the bytes of its records' sections in order.
    pub fn has_sections(&self, given: &[Option<Vec<u8>>]) -> bool {
        let bodies = (0..self.entries.len()).filter_map(|index| self.body(index));
        let held = bodies.flat_map(|body| body.sections).map(|section| section.bytes);
        given.is_empty() || held.eq(given.iter().map(Option::as_deref))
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
        put(Arc::make_mut(&mut self.bodies), &body);
        self.entries.push(RecordHead { id, save_flags, end: self.bodies.len() as u64 });
    }

    /// A batch with the same tables and some of the records, unread.
    pub fn select(&self, indexes: impl IntoIterator<Item = usize>) -> Self {
        let mut part = Self { labels: self.labels.clone(), ..Self::new(self.format, self.times) };
        part.names.clone_from(&self.names);
        indexes.into_iter().for_each(|index| part.copy(self, index));
        part
    }

    /// Appends a record, unread, from the batch that this was selected from.
    pub fn copy(&mut self, source: &Self, index: usize) {
        Arc::make_mut(&mut self.bodies).extend_from_slice(source.bytes(index));
        self.entries.push(RecordHead { end: self.bodies.len() as u64, ..source.entries[index] });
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

//! A world save, and its bytes. These types are the byte layout: their fields and variants may never
//! change or move.

use std::sync::Arc;

use abilium_core::{Region, SaveFlags, StableId, Time};
use serde::{Deserialize, Serialize};

use super::part::{Part, PartOfSlot};
use super::{CharacterList, Header, RecordBatch, WORLD};
use crate::envelope::{DecodeError, Envelope, HEADER_BYTES, expect, expect_end, put, take};

/// The files of a slot.
const LIST: Envelope = Envelope { magic: *b"ABLM", ..WORLD };
const SLAB: Envelope = Envelope { magic: *b"ABLS", ..WORLD };

pub(super) const MANIFEST: &str = "world.manifest";

/// How a batch's entities stood when the save was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Timing {
    /// They were in the world.
    Live,
    /// They were away, and no time passes for them.
    Frozen,
    /// They went away when the world had this age, and are owed the time since.
    OwedSince(Time),
}

/// All that is saved of one region.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Slab {
    pub region: Region,
    pub tombstones: Vec<(StableId, SaveFlags)>,
    pub batches: Vec<(Timing, Arc<RecordBatch>)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Save {
    pub header: Header,
    pub characters: PartOfSlot<CharacterList>,
    /// In the order of their regions.
    pub slabs: Vec<PartOfSlot<Slab>>,
}

pub(super) struct Manifest {
    pub header: Header,
    pub parts: Vec<Part>,
}

impl Manifest {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        LIST.seal(self.header.format, &mut bytes, |out| {
            self.header.write(out);
            put(out, &self.parts);
        });
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let (format, mut body) = LIST.open(bytes)?;
        let manifest = Self { header: Header::read(&mut body, format)?, parts: take(&mut body)? };
        expect_end(body)?;
        expect(manifest.parts.is_sorted_by(|a, b| a.region < b.region)).map(|()| manifest)
    }
}

impl Slab {
    /// Roughly what it takes to store.
    pub fn size(&self) -> usize {
        let batches: usize = self.batches.iter().map(|(_, batch)| batch.size()).sum();
        batches + size_of_val(self.tombstones.as_slice())
    }

    pub fn ids(&self) -> impl Iterator<Item = StableId> {
        let entries = self.batches.iter().flat_map(|(_, batch)| batch.entries());
        entries.map(|entry| entry.id).chain(self.tombstones.iter().map(|(id, _)| *id))
    }

    fn write(&self, out: &mut Vec<u8>, format: u32) {
        put(out, &(self.region, &self.tombstones, self.batches.len()));
        for (timing, batch) in &self.batches {
            put(out, timing);
            batch.write(out, format);
        }
    }

    fn read(body: &mut &[u8], format: u32) -> Result<Self, DecodeError> {
        let (region, tombstones, count): (_, Vec<(StableId, _)>, usize) = take(body)?;
        expect(tombstones.iter().all(|(id, _)| id.is_placed()))?;
        let batches =
            (0..count).map(|_| Ok((take(body)?, RecordBatch::read(body, format)?.into())));
        Ok(Self { region, tombstones, batches: batches.collect::<Result<_, _>>()? })
    }

    /// As a file of a slot.
    pub(super) fn to_bytes(&self, format: u32) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(HEADER_BYTES + self.size());
        SLAB.seal(format, &mut bytes, |out| self.write(out, format));
        bytes
    }
}

impl Save {
    pub fn new(header: Header) -> Self {
        Self { header, characters: PartOfSlot::default(), slabs: Vec::new() }
    }

    /// The same save with [dated](RecordBatch::dated) batches. Their records are not copied.
    pub fn dated(&self) -> Self {
        let date = |slab: &PartOfSlot<Slab>| {
            let mut slab = Slab::clone(slab);
            slab.batches.iter_mut().for_each(|(_, batch)| *batch = batch.dated(self.header.age));
            PartOfSlot::new(slab)
        };
        Self { slabs: self.slabs.iter().map(date).collect(), ..self.clone() }
    }

    /// Roughly what its slabs take to store.
    pub fn size(&self) -> usize {
        self.slabs.iter().map(|slab| slab.size()).sum()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let (mut bytes, format) =
            (Vec::with_capacity(HEADER_BYTES + self.size()), self.header.format);
        WORLD.seal(format, &mut bytes, |out| {
            self.header.write(out);
            put(out, &(&*self.characters, self.slabs.len()));
            self.slabs.iter().for_each(|slab| slab.write(out, format));
        });
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let (format, mut body) = WORLD.open(bytes)?;
        let header = Header::read(&mut body, format)?;
        let (characters, count): (CharacterList, usize) = take(&mut body)?;
        characters.check()?;
        let slabs = (0..count).map(|_| Slab::read(&mut body, format).map(PartOfSlot::new));
        let slabs = slabs.collect::<Result<_, _>>()?;
        let save = Self { header, characters: PartOfSlot::new(characters), slabs };
        expect_end(body).and_then(|()| save.check()).map(|()| save)
    }

    pub(super) fn add_part(&mut self, part: &Part, bytes: &[u8]) -> Result<(), DecodeError> {
        if let Some(region) = part.region {
            let (format, mut body) = SLAB.open(bytes)?;
            let slab = Slab::read(&mut body, format)?;
            expect(body.is_empty() && slab.region == region && format == self.header.format)?;
            self.slabs.push(PartOfSlot::new(slab));
        } else {
            self.characters = PartOfSlot::new(CharacterList::from_bytes(bytes)?);
        }
        // It may be a sound file from another save.
        let is_listed = Part::of(part.region, bytes) == *part;
        if is_listed { Ok(()) } else { Err(DecodeError::Corrupt) }
    }

    /// What must hold across the parts: above all, that no id can come to mean two entities.
    pub(super) fn check(&self) -> Result<(), DecodeError> {
        expect(self.slabs.is_sorted_by(|a, b| a.region < b.region))?;
        let mut ids: Vec<StableId> = self.slabs.iter().flat_map(|slab| slab.ids()).collect();
        ids.sort_unstable();
        expect(ids.is_sorted_by(|a, b| a < b))?;
        expect(ids.last().is_none_or(|last| *last < StableId::drawn(self.header.drawn_ids)))
    }
}

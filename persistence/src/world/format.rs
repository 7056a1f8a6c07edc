//! A world save, and its bytes. These types are the byte layout: their fields and variants may never
//! change or move.

use std::sync::Arc;

use abilium_core::{Region, SaveFlags, StableId, Time};
use serde::{Deserialize, Serialize};

use super::{CharacterList, RecordBatch};
use crate::envelope::{DecodeError, Envelope, HEADER_BYTES, expect};

/// A whole save in one piece.
pub const WORLD: Envelope = Envelope { magic: *b"ABLW", oldest: 1, newest: 2, most_bytes: 1 << 40 };
/// The files of a slot.
const LIST: Envelope = Envelope { magic: *b"ABLM", ..WORLD };
const SLAB: Envelope = Envelope { magic: *b"ABLS", ..WORLD };

pub(super) const MANIFEST: &str = "world.manifest";
const PART_SUFFIX: &str = ".slab";
/// Far enough from the end of its range that a counter never wraps.
const HIGHEST_COUNT: u64 = 1 << 62;

/// What belongs to the world as a whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// The one in which it was read or made, and so is written. The envelope stores it.
    #[serde(skip)]
    pub format: u32,
    pub world: String,
    pub game_version: u32,
    /// The time that has passed in this world, over all its sessions.
    pub age: Time,
    pub steps: u64,
    pub drawn_ids: u64,
    pub seed: u64,
}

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
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Slab {
    pub region: Region,
    pub tombstones: Vec<(StableId, SaveFlags)>,
    pub batches: Vec<(Timing, Arc<RecordBatch>)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Save {
    pub header: Header,
    pub characters: CharacterList,
    /// In the order of their regions.
    pub slabs: Vec<Slab>,
}

/// One file of a slot: a region's slab, or with `None` the characters.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Part {
    region: Option<Region>,
    /// The one in its envelope.
    checksum: [u8; 8],
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Manifest {
    pub header: Header,
    pub parts: Vec<Part>,
}

impl Part {
    fn of(region: Option<Region>, sealed: &[u8]) -> Self {
        let checksum = *sealed[..HEADER_BYTES].last_chunk().expect("a header ends with it");
        Self { region, checksum }
    }

    /// Whether some part could have a file of this name.
    pub fn is_file_name(name: &str) -> bool {
        let parts = name.strip_suffix(PART_SUFFIX).and_then(|stem| stem.rsplit_once('-'));
        parts.is_some_and(|(kind, checksum)| {
            (kind == "characters" || kind.starts_with("region-"))
                && checksum.len() == 16
                && checksum.bytes().all(|digit| digit.is_ascii_hexdigit())
        })
    }

    pub fn file_name(&self) -> String {
        let checksum = u64::from_le_bytes(self.checksum);
        match self.region {
            Some(region) => format!("region-{region}-{checksum:016x}{PART_SUFFIX}"),
            None => format!("characters-{checksum:016x}{PART_SUFFIX}"),
        }
    }
}

impl Manifest {
    pub fn to_bytes(&self) -> Vec<u8> {
        LIST.encode(self.header.format, self, 0)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let (mut manifest, format) = LIST.decode::<Self>(bytes)?;
        manifest.header.format = format;
        expect(manifest.parts.is_sorted_by(|a, b| a.region < b.region)).map(|()| manifest)
    }
}

impl Slab {
    /// Roughly what it takes to store.
    pub fn size(&self) -> usize {
        let batches: usize = self.batches.iter().map(|(_, batch)| batch.size()).sum();
        batches + size_of_val(self.tombstones.as_slice())
    }

    fn ids(&self) -> impl Iterator<Item = StableId> {
        let entries = self.batches.iter().flat_map(|(_, batch)| batch.entries());
        entries.map(|entry| entry.id).chain(self.tombstones.iter().map(|(id, _)| *id))
    }

    fn check(&self) -> Result<(), DecodeError> {
        expect(self.batches.iter().all(|(_, batch)| batch.is_framed()))?;
        expect(self.tombstones.iter().all(|(id, _)| id.is_placed()))
    }
}

impl Save {
    pub fn new(header: Header) -> Self {
        Self { header, characters: CharacterList::default(), slabs: Vec::new() }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        WORLD.encode(self.header.format, self, self.slabs.iter().map(Slab::size).sum())
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        let (mut save, format) = WORLD.decode::<Self>(bytes)?;
        save.header.format = format;
        save.characters.check()?;
        save.slabs.iter().try_for_each(Slab::check)?;
        save.check().map(|()| save)
    }

    /// The files of a slot, each encoded when its turn comes.
    pub(super) fn parts(&self) -> impl Iterator<Item = (Part, Vec<u8>)> {
        let characters = (!self.characters.is_empty()).then(|| (None, self.characters.to_bytes()));
        let slabs = self
            .slabs
            .iter()
            .map(|slab| (Some(slab.region), SLAB.encode(self.header.format, slab, slab.size())));
        characters.into_iter().chain(slabs).map(|(region, bytes)| (Part::of(region, &bytes), bytes))
    }

    pub(super) fn add_part(&mut self, part: &Part, bytes: &[u8]) -> Result<(), DecodeError> {
        if let Some(region) = part.region {
            let (slab, _) = SLAB.decode::<Slab>(bytes)?;
            slab.check().and(expect(slab.region == region))?;
            self.slabs.push(slab);
        } else {
            self.characters = CharacterList::from_bytes(bytes)?;
        }
        // It may be a sound file from another save.
        let is_listed = Part::of(part.region, bytes).checksum == part.checksum;
        if is_listed { Ok(()) } else { Err(DecodeError::Corrupt) }
    }

    /// What must hold across the parts: above all, that no id can come to mean two entities.
    pub(super) fn check(&self) -> Result<(), DecodeError> {
        let Header { age, steps, drawn_ids, .. } = self.header;
        expect(age >= Time::ZERO && steps.max(drawn_ids) <= HIGHEST_COUNT)?;
        expect(self.slabs.is_sorted_by(|a, b| a.region < b.region))?;
        let mut ids: Vec<StableId> = self.slabs.iter().flat_map(Slab::ids).collect();
        ids.sort_unstable();
        expect(ids.is_sorted_by(|a, b| a < b))?;
        expect(ids.last().is_none_or(|last| *last < StableId::drawn(drawn_ids)))
    }
}

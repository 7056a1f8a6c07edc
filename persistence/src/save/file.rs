//! A world save as a value, as bytes and as a slot.

use std::fmt;
use std::path::Path;

use abilium_core::{Code, Refusal, Region, StableId, Time};

use super::{Characters, ExportReport, SaveError, SavedEntity};
use crate::world::slot::{self, Files, FlushReport, Folder, SlotError};
use crate::world::{Kept, MOST_HOST_BYTES, Save, WORLD};

/// A placed entity that stays destroyed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tombstone {
    /// Its stable id.
    pub id: StableId,
    /// The region in which it was destroyed.
    pub region: Region,
}

/// It is independent of the runtime, so another thread can write it out while the game goes on.
#[derive(Clone)]
pub struct WorldSave {
    pub(crate) inner: Save,
    pub(crate) report: ExportReport,
}

impl WorldSave {
    /// The format in which worlds are saved.
    pub const FORMAT: u32 = WORLD.newest;

    /// The most bytes that [`set_host_data`](Self::set_host_data) takes: 64 KiB.
    pub const MOST_HOST_BYTES: usize = MOST_HOST_BYTES;

    fn read(inner: Save) -> Self {
        Self { inner, report: ExportReport::default() }
    }

    /// The save in one piece, with a header and a checksum.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.inner.to_bytes()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// If the bytes are damaged, are something else, or are of a later format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SaveError> {
        Save::from_bytes(bytes).map(Self::read).map_err(|cause| SaveError::of_decoding(cause, None))
    }

    /// Stores the save in a slot folder, which is made if need be. Only the slabs that differ from
    /// those already there are written.
    ///
    /// Wherever this is cut off, the slot opens whole, as either the old save or the new one.
    ///
    /// # Errors
    /// If a file cannot be written, or the slot cannot be locked. The error names it.
    pub fn flush(&self, folder: impl AsRef<Path>) -> Result<FlushReport, SaveError> {
        let folder = folder.as_ref();
        let mut files = Folder::for_writing(folder)
            .map_err(|cause| SaveError::Io { file: folder.to_owned(), cause })?;
        slot::flush(&mut files, &self.inner).map_err(|error| SaveError::of_slot(error, folder))
    }

    /// Reads a slot folder, all of it.
    ///
    /// # Errors
    /// If a file is missing or damaged. The error names it.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, SaveError> {
        read_slot(folder.as_ref(), slot::open).map(Self::read)
    }

    /// What was captured. It is not stored, so a save that has been read back reports zeroes.
    pub fn report(&self) -> &ExportReport {
        &self.report
    }

    /// The `RuntimeBuilder::world_name` under which it was made.
    pub fn world_name(&self) -> &str {
        &self.inner.header.world
    }

    /// The `RuntimeBuilder::game_version` under which it was made.
    pub fn game_version(&self) -> u32 {
        self.inner.header.game_version
    }

    /// The game time that had passed in the world, over all its sessions.
    pub fn age(&self) -> Time {
        self.inner.header.age
    }

    /// How many steps had run.
    pub fn steps(&self) -> u64 {
        self.inner.header.steps
    }

    /// The seed of the world's random streams.
    pub fn seed(&self) -> u64 {
        self.inner.header.seed
    }

    /// The host's own data about the whole save. It is empty unless it has been set.
    pub fn host_data(&self) -> &[u8] {
        &self.inner.header.host_data
    }

    /// Gives the save data of the host's own, such as a title and the date for a menu of slots.
    /// [`SaveSummary`](super::SaveSummary) reads it without the rest. A load ignores it, so set it on
    /// each save. A save of an earlier format takes today's.
    ///
    /// # Errors
    /// [`Code::OutOfBounds`] if it is longer than [`MOST_HOST_BYTES`](Self::MOST_HOST_BYTES).
    pub fn set_host_data(&mut self, bytes: &[u8]) -> Result<(), Refusal> {
        if bytes.len() > MOST_HOST_BYTES {
            let refusal = Refusal::from(Code::OutOfBounds).because("the host data is over 64 KiB");
            return Err(refusal.comparing(bytes.len() as f64, MOST_HOST_BYTES as f64));
        }
        (self.inner.header.format, self.inner.header.host_data) = (Self::FORMAT, bytes.to_vec());
        Ok(())
    }

    /// The saved entities, region by region. Reading them needs no content.
    pub fn entities(&self) -> impl Iterator<Item = SavedEntity> {
        self.records().map(|(region, kept)| SavedEntity::new(region, kept))
    }

    /// The placed entities that stay destroyed.
    pub fn tombstones(&self) -> impl Iterator<Item = Tombstone> {
        let slabs = self.inner.slabs.iter();
        slabs.flat_map(|slab| {
            slab.tombstones.iter().map(|&(id, _)| Tombstone { id, region: slab.region })
        })
    }

    /// The typed states of the persistent characters.
    pub fn characters(&self) -> Characters {
        Characters((*self.inner.characters).clone())
    }

    fn records(&self) -> impl Iterator<Item = (Region, Kept)> {
        self.inner.slabs.iter().flat_map(move |slab| {
            slab.batches.iter().flat_map(move |&(timing, ref batch)| {
                let (count, batch) = (batch.entries().len(), batch.dated(self.age()));
                (0..count)
                    .map(move |index| (slab.region, Kept { batch: batch.clone(), index, timing }))
            })
        })
    }
}

pub(super) fn read_slot<T>(
    folder: &Path,
    read: fn(&mut dyn Files) -> Result<T, SlotError>,
) -> Result<T, SaveError> {
    let mut files = Folder::for_reading(folder)
        .map_err(|cause| SaveError::Io { file: folder.to_owned(), cause })?;
    read(&mut files).map_err(|error| SaveError::of_slot(error, folder))
}

impl PartialEq for WorldSave {
    fn eq(&self, other: &Self) -> bool {
        self.inner == other.inner
    }
}

impl fmt::Debug for WorldSave {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("WorldSave");
        fields.field("header", &self.inner.header).field("regions", &self.inner.slabs.len());
        fields.finish_non_exhaustive()
    }
}

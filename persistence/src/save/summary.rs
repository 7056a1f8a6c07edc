//! What a menu of slots shows of a save.

use std::path::Path;

use abilium_core::Time;

use super::SaveError;
use super::file::read_slot;
use crate::world::{Header, slot};

/// What a [`WorldSave`](super::WorldSave) says of itself, read without its entities.
///
/// That it can be read does not show that the rest of the save is sound.
#[derive(Clone, Debug, PartialEq)]
pub struct SaveSummary(Header);

impl SaveSummary {
    /// Reads a slot folder's manifest, and no other file.
    ///
    /// # Errors
    /// If the manifest is missing or damaged, or is of a later format.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, SaveError> {
        read_slot(folder.as_ref(), slot::header).map(Self)
    }

    /// Reads the front of what [`WorldSave::to_bytes`](super::WorldSave::to_bytes) wrote. It needs at
    /// most 128 bytes more than the world's name and the host data take, and ignores the rest. A save
    /// of format 1 or 2 has only one checksum, so it must be given whole.
    ///
    /// # Errors
    /// If the bytes are too few or damaged, are something else, or are of a later format.
    pub fn from_bytes(front: &[u8]) -> Result<Self, SaveError> {
        Header::from_front(front).map(Self).map_err(|cause| SaveError::of_decoding(cause, None))
    }

    /// The `RuntimeBuilder::world_name` under which the save was made.
    pub fn world_name(&self) -> &str {
        &self.0.world
    }

    /// The `RuntimeBuilder::game_version` under which the save was made.
    pub fn game_version(&self) -> u32 {
        self.0.game_version
    }

    /// The game time that had passed in the world, over all its sessions.
    pub fn age(&self) -> Time {
        self.0.age
    }

    /// What was given to [`WorldSave::set_host_data`](super::WorldSave::set_host_data), or nothing.
    pub fn host_data(&self) -> &[u8] {
        &self.0.host_data
    }
}

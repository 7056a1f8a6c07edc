//! How an entity takes part in world saves.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// Whether an entity is saved, and whether it can be reset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SaveMode {
    /// Saved, and reset only on request: a door, a companion.
    #[default]
    Persistent,
    /// Never saved, so it comes back as its template: an ordinary enemy.
    Resettable,
    /// Saved and never reset: a boss, a unique pickup.
    OneShot,
}

/// How an entity takes part in world saves. It is stored in them, so the bits must never change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Pod, Zeroable)]
#[repr(transparent)]
pub struct SaveFlags(u8);

impl SaveFlags {
    const MODE: u8 = 0b11;
    const RESPAWNS: u8 = 1 << 2;
    /// The host has moved it out of the region in which it was placed.
    const MOVED: u8 = 1 << 3;

    pub fn to_bits(self) -> u8 {
        self.0
    }

    pub fn mode(self) -> SaveMode {
        match self.0 & Self::MODE {
            1 => SaveMode::Resettable,
            2 => SaveMode::OneShot,
            _ => SaveMode::Persistent,
        }
    }

    pub fn with_mode(self, mode: SaveMode) -> Self {
        let bits = match mode {
            SaveMode::Persistent => 0,
            SaveMode::Resettable => 1,
            SaveMode::OneShot => 2,
        };
        Self(self.0 & !Self::MODE | bits)
    }

    pub fn is_saved(self) -> bool {
        self.mode() != SaveMode::Resettable
    }

    pub fn respawns(self) -> bool {
        self.0 & Self::RESPAWNS != 0
    }

    pub fn respawning(self) -> Self {
        Self(self.0 | Self::RESPAWNS)
    }

    pub fn has_moved(self) -> bool {
        self.0 & Self::MOVED != 0
    }

    pub fn moved(self, has_moved: bool) -> Self {
        Self(self.0 & !Self::MOVED | if has_moved { Self::MOVED } else { 0 })
    }
}

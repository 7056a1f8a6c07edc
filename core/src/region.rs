use std::fmt;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::name_key;

/// A part of the world that is streamed in and out as one, such as a level or a cell of a grid.
///
/// Regions need no declaration: any name or number makes one.
#[derive(
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Pod,
    Zeroable,
)]
#[repr(transparent)]
pub struct Region(u64);

impl Region {
    /// Where an entity is unless it is given a region. It cannot be unloaded.
    pub const GLOBAL: Self = Self(0);

    /// The region of this name, regardless of ASCII case.
    pub fn named(name: &str) -> Self {
        Self(name_key(name).max(1))
    }

    /// The region as a number that is safe to store.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The region with this number: one that [`to_bits`](Self::to_bits) gave, or the host's own.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::GLOBAL { f.write_str("global") } else { write!(f, "{:016x}", self.0) }
    }
}

impl fmt::Debug for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "region {self}")
    }
}

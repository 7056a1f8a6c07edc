use std::fmt;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// An entity's identity across saves, streaming and rewinds.
///
/// It breaks ties, seeds the entity's random stream and identifies an effect's source. Ids that the
/// host gives and ids that the runtime draws come from separate ranges.
#[derive(
    Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Pod, Zeroable,
)]
#[repr(transparent)]
pub struct StableId(u64);

impl StableId {
    const DRAWN: u64 = 1 << 63;

    /// Stands for no entity.
    #[doc(hidden)]
    pub const NOBODY: Self = Self(u64::MAX);

    /// An id of the host's choosing, or `None` from 2^63 up, where the runtime's own ids are.
    pub const fn placed(number: u64) -> Option<Self> {
        if number < Self::DRAWN { Some(Self(number)) } else { None }
    }

    /// The id of an entity placed at an authored path, such as `"Keep/Gate/Guard2"`.
    ///
    /// Leave out the name of the region that streams it, so that it can move between regions.
    pub fn from_path(path: &str) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(path.as_bytes()) & !Self::DRAWN)
    }

    /// Whether the host gave this id.
    pub const fn is_placed(self) -> bool {
        self.0 < Self::DRAWN
    }

    /// The id as a number that is safe to store.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The id that [`to_bits`](Self::to_bits) gave.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    #[doc(hidden)]
    pub const fn drawn(count: u64) -> Self {
        Self(count | Self::DRAWN)
    }
}

impl fmt::Display for StableId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let range = if self.is_placed() { "placed" } else { "spawned" };
        write!(f, "{range}:{}", self.0 & !Self::DRAWN)
    }
}

impl fmt::Debug for StableId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u64);

        impl $name {
            /// The handle as a number, for scripts and foreign code. Saves do not keep it.
            pub const fn to_bits(self) -> u64 {
                self.0
            }

            /// The handle that [`to_bits`](Self::to_bits) gave.
            pub const fn from_bits(bits: u64) -> Self {
                Self(bits)
            }
        }
    };
}

handle! {
    /// One instance of a persistent effect, unique among those of its holder.
    InstanceId
}
handle! {
    /// One cast and the channel after it, unique among those of its caster.
    CastId
}
handle! {
    /// One queued command. Its completion carries the same id.
    RequestId
}

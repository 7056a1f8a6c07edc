use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use crate::name_key;

/// A side in a fight. Teams need no declaration: any name makes one.
#[derive(
    Clone,
    Copy,
    Debug,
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
pub struct Team(u32);

impl Team {
    /// No team. Such an entity is its own only ally.
    pub const NONE: Self = Self(0);

    /// The team of this name, regardless of ASCII case.
    pub fn named(name: &str) -> Self {
        Self((name_key(name) as u32).max(1))
    }

    /// The team as a number that is safe to store.
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// The team that [`to_bits`](Self::to_bits) gave.
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }
}

/// Whom an ability, an aura or a search may reach.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Affects {
    /// Everyone.
    #[default]
    Any,
    /// Oneself and one's own team.
    Allies,
    /// Everyone who is not an ally.
    Foes,
}

impl Affects {
    #[doc(hidden)]
    #[inline]
    pub fn admits(self, ours: Team, theirs: Team, is_self: bool) -> bool {
        let allied = is_self || (ours == theirs && ours != Team::NONE);
        match self {
            Self::Any => true,
            Self::Allies => allied,
            Self::Foes => !allied,
        }
    }
}

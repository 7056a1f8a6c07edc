//! The typed states of persistent characters, apart from the world.

use abilium_core::StableId;

use crate::envelope::DecodeError;
use crate::world::CharacterList;

/// The typed states of every persistent character, live or dormant, by name. A persistent
/// character is an entity with an id from the host that is not resettable.
///
/// The default is an empty snapshot, which returns everyone to their defaults.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Characters(pub(crate) CharacterList);

impl Characters {
    /// The snapshot with a header and a checksum.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// If the bytes are damaged, are something else, or are of a later format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        CharacterList::from_bytes(bytes).map(Self)
    }

    /// The characters, in order. One whose states have never changed need not be among them.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = StableId> {
        self.0.0.iter().map(|(id, _)| *id)
    }

    /// The name of each of a character's states, with its value as text. This needs no content.
    pub fn describe(&self, id: StableId) -> impl Iterator<Item = (&str, String)> {
        self.0.get(id).into_iter().flat_map(|character| character.describe())
    }
}

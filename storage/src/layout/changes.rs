//! The word in which every write to an entity leaves its mark.
//!
//! Each reader of the [feed](crate::feed) has bits of its own there, and clears only those. A write
//! sets all the bits that it concerns at once, so it costs the same however many readers there are.

use super::fragments::Column;

/// The checkpoints have a bit for each line; see [`Column::first_line`]. This one stands for the
/// block, and for the lines of values that have no bit of their own.
pub(crate) const REST: u32 = 1 << REST_LINE;
pub(crate) const REST_LINE: u32 = Column::Values.first_line() + TRACKED_VALUE_LINES as u32;
pub(crate) const TRACKED_VALUE_LINES: usize = 3;
pub(crate) const PLACE_LINE: u32 = 1 << Column::Place.first_line();
/// No write sets this, so it says that the checkpoints have no image of the row.
pub(crate) const NEW: u32 = REST << 1;
/// All of the checkpoints' bits.
pub(crate) const MIRROR: u32 = (NEW << 1) - 1;

const _: () = assert!(MIRROR & Parts::all().bits() == 0);

bitflags::bitflags! {
    /// The parts of an entity's state. The state hash has a bit for each.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Parts: u32 {
        /// Position and team.
        const PLACE = 1 << 18;
        /// Template, life, random stream and attributes.
        const VALUES = 1 << 19;
        /// Region, save mode, regeneration, loose tags and typed states.
        const DETAILS = 1 << 20;
        const EFFECTS = 1 << 21;
        /// Grants, groups and the cast.
        const ABILITIES = 1 << 22;
    }
}

pub(crate) const SAVES: u32 = 1 << 23;
/// One bit for each of the host's readers.
pub(crate) const HOSTS: u32 = 0xff << 24;
/// An entity's position is no news to the host, which moved it.
pub(crate) const MOVED: u32 = Parts::PLACE.bits() | SAVES;

/// The bits, other than a line's, that a change to these parts sets.
pub(crate) const fn readers_of(parts: Parts) -> u32 {
    parts.bits() | SAVES | HOSTS
}

#[repr(transparent)]
pub(crate) struct Changes(pub u32);

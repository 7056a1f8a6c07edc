//! Fragments, the journal and the indexes: the only code that knows Abilium's memory layout.
//!
//! This crate is internal and changes without notice. Depend on `abilium` instead.
//!
//! Rows behave like `Cell`s: they are `Copy`, reads copy values out, and no reference into a
//! fragment ever escapes. So a transaction can hold any number of rows, the same one twice included.
//! Writes go through a [`Writer`], which can undo them.
//!
//! The types keep readers and writers apart. A [`Row`] or a [`RowMut`] never leaves its thread.
//! [`SharedRows`] can, but none exists while a `RowMut` of the same world can be reached.

#![allow(unsafe_code, reason = "rows are raw pointers into hecs columns")]

mod audit;
mod binding;
mod directory;
mod families;
mod feed;
mod holders;
mod id_set;
mod journal;
mod layout;
mod lifecycle;
mod machine;
mod mirror;
mod movement;
mod population;
mod scratch;
mod spatial;
mod state;
mod strays;
mod threads;

pub use audit::{Flaw, ensure};
pub use binding::chunk::{BoundChunk, Chunk};
pub use binding::prefetch::Lines;
pub use binding::row::{Numbers, Row, RowMut};
pub use binding::rows::{Binding, Glance, Rows, SharedBinding, SharedRows};
pub use binding::store::{Access, Store};
pub use feed::{Interest, Kept, PlaceSum, Reader, Window};
pub use journal::{Journal, Mark, RowNotes, Writer};
pub use layout::anchor::Departure;
pub use layout::changes::Parts;
pub use layout::fragments::{Cast, Flags, FragmentSet, Marks};
pub use layout::shape::Shape;
pub use layout::{field, fragments};
pub use lifecycle::{
    MOST_RESERVED, Newcomer, attach, detach, is_attached, refit, reserve, unattached,
};
pub use machine::prefetch_whole;
pub use mirror::{Delta, Image, Mirror, Turnover, Undo};
pub use movement::{set_positions_unverified, sync_positions};
pub use population::Population;
pub use scratch::{Scratch, clear_and_trim, trim};
pub use spatial::{Capsule, Found, Place, Query, Teams};
pub use state::bond::Bond;
pub use state::census::Tally;
pub use state::deadline::Hint;
pub use state::index::{Key, Keys};
pub use state::instances::Instance;
pub use state::spill::{Segment, SpillKey};
pub use strays::{WorldMark, is_orphaned};
pub use threads::{Threads, grain};

//! Saving, loading and streaming the world of a running game.
//!
//! The runtime checks that the `World` is its own before it calls anything here.

mod arrive;
mod capture;
mod characters;
mod last_save;
mod lifecycle;
mod load;
mod owner;
mod patch;
mod recipient;
mod records;
mod register;
mod snapshots;
mod state;

pub use arrive::finish_late_restores;
pub use capture::unload_region;
pub use characters::{capture_characters, restore_characters, validate_characters};
pub use last_save::LastSave;
pub use lifecycle::{destroy, expect_resettable, reset, reset_region};
pub use load::{load, load_region};
pub use owner::{Clock, Owner, Parts};
pub use patch::{PatchError, PatchNote, PatchReport, move_to_rules};
pub use register::register;
pub use snapshots::{restore_attributes, restore_snapshot};
pub use state::{Imports, Streaming};

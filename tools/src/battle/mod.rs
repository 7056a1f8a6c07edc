//! Two armies of bots fight with a pack's templates, through the public API alone.

mod armies;
mod bot;
mod counters;
mod dice;
mod error;
mod field;
mod network;
mod orders;
mod saving;
mod scene;
mod setup;
mod sides;
mod summary;
mod summons;
mod tactics;
mod walking;

use abilium::{Catalog, Time};
pub use armies::Army;
pub use counters::Counters;
pub use error::Error;
pub use field::HERTZ;
pub use network::{NetOptions, NetSummary};
pub use scene::{Battle, Bookmark, Observer, Stage};
pub use setup::Options;
pub(crate) use setup::runtime;
pub use sides::Sides;
pub use summary::{FrameTimes, Summary, grouped};
pub(crate) use summons::summoned_templates;
pub(crate) use tactics::{Mark, Tactic};

/// The length of a frame.
pub const FRAME: Time = Time::frame(HERTZ);

/// The text of the built-in pack.
pub const BUILT_IN_PACK: &str = include_str!("../../packs/dawn-and-dusk.toml");

/// The built-in pack, compiled.
pub fn built_in_catalog() -> Catalog {
    Catalog::from_toml(BUILT_IN_PACK).expect("the tests load the built-in pack")
}

//! One web page that shows a running world, for `abilium studio` and for games.
//!
//! A request goes from the `listener`, through `http` and its `guard`, to the `desk`. That answers it
//! from a `host`: a game's world, or an `arena` with a battle and its `timeline`.

mod arena;
mod assets;
mod content;
mod desk;
mod edits;
mod game;
mod guard;
mod host;
mod http;
mod lines;
mod listener;
mod log;
mod map;
mod names;
mod protocol;
mod sheet;
mod standalone;
mod timeline;
mod trainer;
mod watch;

pub use arena::Muster;
pub use game::Studio;
pub use standalone::{Standalone, StartError};

#![doc = include_str!("../README.md")]
#![warn(missing_debug_implementations)]

mod actions;
mod content;
pub mod events;
mod links;
mod pack;
mod plugin;
mod positions;
mod publish;
mod requests;
mod simulation;
mod unit;
mod units;

pub use abilium;
pub use actions::Actions;
pub use content::{Content, ContentFailed, ContentLoaded};
pub use pack::Pack;
pub use plugin::{AbiliumApp, AbiliumPlugin, AbiliumSystems, content_is_ready};
pub use requests::{Activation, Application, Damage, Landing, Search, Signal};
pub use simulation::UnitWorld;
pub use unit::{AttachError, AttachFailed, Unit};
pub use units::{Preview, UnitView, Units};

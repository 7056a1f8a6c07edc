//! Runs the scenarios of [Abilium](abilium) content from a game's own tests: see [`Scenarios`].
//! With the `studio` feature, `Studio` serves a page that looks inside a running game.
//!
//! Only what is documented here is stable. The hidden modules are internal: they serve the `abilium`
//! program, the benchmarks and the fuzzers, and change without notice.

#![warn(missing_docs)]

#[doc(hidden)]
pub mod battle;
#[doc(hidden)]
pub mod dummy;
#[doc(hidden)]
pub mod explanation;
#[doc(hidden)]
pub mod output;
#[doc(hidden)]
pub mod pack;
#[doc(hidden)]
pub mod report;
mod scenarios;
#[doc(hidden)]
pub mod script;
#[cfg(feature = "studio")]
#[doc(hidden)]
pub mod studio;
#[doc(hidden)]
pub mod suite;

pub use scenarios::{Failure, Scenarios};
#[cfg(feature = "studio")]
#[doc(inline)]
pub use studio::Studio;

#[cfg(doctest)]
#[doc = include_str!("../../docs/scenarios.md")]
mod manual {}

#[cfg(all(doctest, feature = "studio"))]
#[doc = include_str!("../../docs/studio.md")]
mod studio_manual {}

//! The `abilium` program as a library, so that tests and fuzzers can drive it.
//!
//! The command line is the stable interface; these items may change in any release.

pub mod battle;
pub mod commands;
mod pack;
pub mod report;
pub mod script;
mod streams;

pub use streams::{Status, Streams};

//! Reads Abilium's content files (TOML, INI and CSV) into definitions, and says where in them each
//! problem is.
//!
//! This crate is internal and changes without notice. Depend on `abilium` instead.

mod document;
mod encoding;
mod fields;
mod files;
mod import;
mod literal;
mod pack;
mod places;
mod reader;
mod render;
mod report;
mod scenarios;
#[cfg(feature = "schema")]
mod schema;

pub use files::{Disk, Files, Hosted};
pub use pack::{load, load_text};
pub use render::render;
pub use scenarios::{Script, scripts, scripts_in_text};
#[cfg(feature = "schema")]
pub use schema::schema;

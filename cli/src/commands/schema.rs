//! `abilium schema`: the JSON Schema of a content file.

use abilium::Catalog;
use abilium_tools::output::Output;

use crate::streams::{Status, Streams};

/// Writes the schema to standard output.
pub fn run(streams: &mut Streams) -> Status {
    streams.result(Catalog::schema().trim_end());
    Status::Success
}

//! `abilium schema`: the JSON Schema of a content file.

use abilium::Catalog;

use crate::{Status, Streams};

/// Writes the schema to standard output.
pub fn run(streams: &mut Streams) -> Status {
    streams.result(Catalog::schema().trim_end());
    Status::Success
}

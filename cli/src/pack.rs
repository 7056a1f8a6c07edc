//! Loading content for a command, and saying what is wrong with it.

use std::path::Path;

use abilium::{Catalog, ExtensionId};

use crate::Streams;
use crate::battle::BUILT_IN_PACK;

/// Loads a pack, and writes its errors or warnings to standard error.
pub fn load(path: &Path, streams: &mut Streams) -> Option<Catalog> {
    let catalog =
        Catalog::load(path).inspect_err(|error| streams.note(format_args!("{error}\n"))).ok()?;
    catalog.warnings().iter().for_each(|warning| streams.note(format_args!("{warning}\n")));
    Some(catalog)
}

/// As [`load`], and the built-in pack if no path is given.
pub fn load_or_built_in(path: Option<&Path>, streams: &mut Streams) -> Option<Catalog> {
    match path {
        Some(path) => load(path, streams),
        None => Catalog::from_toml(BUILT_IN_PACK).inspect_err(|error| streams.note(error)).ok(),
    }
}

/// Warns if scripts will run with stand-ins for the host's extensions.
pub fn warn_of_stand_ins(path: &Path, catalog: &Catalog, streams: &mut Streams) {
    let names: Vec<&str> = catalog.ids::<ExtensionId>().filter_map(|id| catalog.name(id)).collect();
    if !names.is_empty() {
        streams.note(format_args!(
            "warning: {}: only the host has `{}`; here policies and conditions always pass, and \
             plans change nothing",
            path.display(),
            names.join("`, `"),
        ));
    }
}

//! Loading content for a tool, and saying what is wrong with it.

use std::path::Path;

use abilium::{Catalog, ExtensionId};

use crate::battle::built_in_catalog;
use crate::output::Output;

/// Loads a pack, and notes its errors or warnings.
pub(crate) fn load(path: &Path, output: &mut impl Output) -> Option<Catalog> {
    let catalog =
        Catalog::load(path).inspect_err(|error| output.note(format_args!("{error}\n"))).ok()?;
    catalog.warnings().iter().for_each(|warning| output.note(format_args!("{warning}\n")));
    Some(catalog)
}

/// A pack to run with stand-ins, or the built-in one if no path is given.
pub fn load_or_built_in(path: Option<&Path>, output: &mut impl Output) -> Option<Catalog> {
    let Some(path) = path else { return Some(built_in_catalog()) };
    load(path, output).inspect(|catalog| warn_of_stand_ins(path, catalog, output))
}

/// Warns if scripts will run with stand-ins for the host's extensions.
pub fn warn_of_stand_ins(path: &Path, catalog: &Catalog, output: &mut impl Output) {
    let names: Vec<&str> = catalog.ids::<ExtensionId>().filter_map(|id| catalog.name(id)).collect();
    if !names.is_empty() {
        output.note(format_args!(
            "warning: {}: only the host has `{}`; here policies and conditions always pass, and \
             plans change nothing",
            path.display(),
            names.join("`, `"),
        ));
    }
}

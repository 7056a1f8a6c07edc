//! What a catalog's handle stands for.

use abilium::Catalog;

use crate::strings::Strings;

/// A catalog, and the strings that have been handed out from it.
pub(crate) struct Content {
    pub catalog: Catalog,
    pub strings: Strings,
}

impl Content {
    pub fn new(catalog: Catalog) -> Self {
        Self { catalog, strings: Strings::default() }
    }
}

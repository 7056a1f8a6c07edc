//! A table of names, looked up in today's content.

use std::sync::Arc;

use abilium_core::catalog::Migration;
use abilium_core::{Catalog, Id, Kind, limits};
use rustc_hash::FxHashSet;

use super::{Fault, Name, NameTable, RestoreError, SnapshotPart, migrate};

/// The definition that each name of a table stands for.
#[derive(Clone)]
pub struct Meanings(Arc<[Option<(Kind, u16)>]>);

/// What each name of a table means in one catalog, after migrations and redirects.
#[derive(Clone)]
pub struct Dictionary<'a> {
    pub(super) table: &'a NameTable,
    /// What the table's attributes still have to go through.
    pub(super) migrations: &'a [Migration],
    found: Meanings,
    stamp: u32,
}

impl<'a> Dictionary<'a> {
    /// A name that the catalog lacks is no error until a record uses it.
    pub fn new(catalog: &'a Catalog, table: &'a NameTable) -> Result<Self, RestoreError> {
        let migrations = migrate::chain(catalog, table.schema_version)?;
        let (mut found, mut seen) = (Vec::with_capacity(table.entries.len()), FxHashSet::default());
        for entry in &table.entries {
            let (text, kind) = (entry.text.as_str(), entry.kind.definition());
            let refuse =
                |fault, name, why| Err(RestoreError::new(SnapshotPart::Names, fault, name, why));
            if text.is_empty() || text.len() > limits::NAME_BYTES {
                return refuse(Fault::Invalid, "", "a name is empty or too long");
            }
            if kind.is_some() && !seen.insert((kind, abilium_core::name_key(text))) {
                return refuse(Fault::Duplicate, text, "it is in the table twice");
            }
            found.push(kind.and_then(|kind| {
                let renames = if kind == Kind::Attribute { migrations } else { &[] };
                let today = renames.iter().try_fold(text, migrate::follow)?;
                Some((kind, catalog.names[kind as usize].find(today)?))
            }));
        }
        Ok(Self { table, migrations, found: Meanings(found.into()), stamp: catalog.stamp })
    }

    pub fn into_meanings(self) -> Meanings {
        self.found
    }

    /// The dictionary that these came from, again.
    pub fn with_meanings(
        catalog: &'a Catalog,
        table: &'a NameTable,
        found: Meanings,
    ) -> Result<Self, RestoreError> {
        let migrations = migrate::chain(catalog, table.schema_version)?;
        Ok(Self { table, migrations, found, stamp: catalog.stamp })
    }

    /// The definition that a name stands for today, if there is one of this kind.
    #[inline]
    pub fn find<I: Id>(&self, name: Name) -> Option<I> {
        let (kind, index) = (*self.found.0.get(name.0 as usize)?)?;
        (kind == I::KIND).then(|| I::from_parts(index, self.stamp))
    }

    /// The name as it was saved.
    pub fn text(&self, name: Name) -> &'a str {
        self.table.text(name)
    }
}

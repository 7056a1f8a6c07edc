//! Taking saved attributes along a chain of schema migrations.

use abilium_core::Catalog;
use abilium_core::catalog::{Conversion, Domain, Migration};
use abilium_core::formula::{Input, Scope};

use super::{Fault, RestoreError, SnapshotPart};

/// A saved attribute on its way through the chain.
#[derive(Clone, Copy)]
pub(super) struct SavedBase<'a> {
    pub name: &'a str,
    pub domain: Domain,
    pub base: f64,
}

/// The migrations from a saved schema version to the catalog's, in order.
pub(super) fn chain(catalog: &Catalog, saved: u32) -> Result<&[Migration], RestoreError> {
    let mismatch =
        |reason| RestoreError::new(SnapshotPart::Attributes, Fault::SchemaMismatch, "", reason);
    let steps = (catalog.schema_version.checked_sub(saved))
        .ok_or_else(|| mismatch("the saved schema version is newer than the content's"))?;
    let chain = &catalog.migrations[catalog.migrations.partition_point(|it| it.from < saved)..];
    if chain.len() as u64 != u64::from(steps) {
        return Err(mismatch("the content lacks a migration that the saved schema version needs"));
    }
    Ok(chain)
}

fn same(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b)
}

/// An attribute's name after one migration; `None` if that retires it.
pub(super) fn follow<'a>(name: &'a str, migration: &'a Migration) -> Option<&'a str> {
    let name = renamed(name, migration);
    (!migration.retire.iter().any(|retired| same(retired, name))).then_some(name)
}

fn renamed<'a>(name: &'a str, migration: &'a Migration) -> &'a str {
    migration.rename.iter().find(|(old, _)| same(old, name)).map_or(name, |(_, new)| new)
}

/// Applies one migration. An entity may lack a domain, so an entry about an attribute that is not
/// saved does nothing.
pub(super) fn apply<'a>(
    migration: &'a Migration,
    bases: &mut Vec<SavedBase<'a>>,
) -> Result<(), RestoreError> {
    for saved in bases.iter_mut() {
        saved.name = renamed(saved.name, migration);
        if let Some((_, domain)) = migration.move_to.iter().find(|it| same(&it.0, saved.name)) {
            saved.domain = *domain;
        }
    }
    let added = migration.add.iter();
    bases.extend(added.map(|(name, domain, base)| SavedBase {
        name,
        domain: *domain,
        base: *base,
    }));
    for (position, saved) in bases.iter().enumerate() {
        if bases[..position].iter().any(|earlier| same(earlier.name, saved.name)) {
            return Err(failure(
                saved.name,
                "it is renamed to, or added as, a name that is in use",
            ));
        }
    }
    let before = bases.clone();
    for conversion in &migration.convert {
        if let Some(saved) = bases.iter_mut().find(|it| same(it.name, &conversion.attribute)) {
            saved.base = convert(conversion, &before)?;
        }
    }
    bases.retain(|saved| !migration.retire.iter().any(|retired| same(retired, saved.name)));
    Ok(())
}

fn convert(conversion: &Conversion, bases: &[SavedBase<'_>]) -> Result<f64, RestoreError> {
    let mut scope = Saved { conversion, bases, lacking: None };
    let value = conversion.formula.evaluate(&mut scope);
    match scope.lacking {
        Some(name) => Err(failure(name, "a conversion reads it, but it is not saved")),
        None if value.is_finite() => Ok(value),
        None => Err(failure(&conversion.attribute, "its conversion gives NaN or infinity")),
    }
}

fn failure(name: &str, reason: &'static str) -> RestoreError {
    RestoreError::new(SnapshotPart::Attributes, Fault::MigrationFailed, name, reason)
}

struct Saved<'a> {
    conversion: &'a Conversion,
    bases: &'a [SavedBase<'a>],
    lacking: Option<&'a str>,
}

impl Scope for Saved<'_> {
    fn input(&mut self, _: Input) -> f64 {
        f64::NAN
    }

    fn local(&mut self, index: u8) -> f64 {
        let name = &self.conversion.reads[usize::from(index)];
        let saved = self.bases.iter().find(|saved| same(saved.name, name));
        if saved.is_none() {
            self.lacking = Some(name);
        }
        saved.map_or(f64::NAN, |saved| saved.base)
    }

    fn random(&mut self) -> f64 {
        f64::NAN
    }
}

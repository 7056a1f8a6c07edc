//! Migrations of saved attributes.

use std::collections::{BTreeMap, HashSet};

use super::Compiler;
use super::formulas::{Context, Reach};
use super::lookup::{entries, items};
use super::problem::At;
use crate::catalog::{Conversion, Domain, Migration};
use crate::definitions::{self, NewAttribute};
use crate::{AttributeId, Kind};

impl<'d> Compiler<'d> {
    pub(super) fn compile_migrations(&mut self) {
        let version =
            self.version(&self.definitions.schema_version, At::ROOT.key("schema_version"));
        let mut sorted = BTreeMap::new();
        for (it, at) in items(&self.definitions.migrations, At::ROOT.key("migrations")) {
            let from = self.required(&it.from, at.key("from"));
            let from = from.and_then(|(from, at)| self.whole(from, 1..=u32::MAX, at));
            let migration = self.migration(from.unwrap_or(0), it, at);
            let (Some(from), at) = (from, at.key("from")) else { continue };
            if from >= version {
                self.error(
                    at,
                    format!("`from` must be below `schema_version`, which is {version}"),
                );
            } else if let Some((_, first)) = sorted.insert(from, (migration, at)) {
                self.error(at, format!("there are two migrations from version {from}"))
                    .first_at(first);
            }
        }
        for (from, (_, at)) in &sorted {
            let next = from + 1;
            if next < version && !sorted.contains_key(&next) {
                let gap = format!("no migration goes on from version {next}");
                self.warn(*at, format!("{gap}, so saves up to that version cannot be restored"));
            }
        }
        self.catalog.schema_version = version;
        self.catalog.migrations = sorted.into_values().map(|(migration, _)| migration).collect();
    }

    fn migration(&mut self, from: u32, it: &'d definitions::Migration, at: At<'d>) -> Migration {
        let (mut new_names, mut retired) = (HashSet::new(), HashSet::new());
        Migration {
            from,
            rename: self.by_saved_name(&it.rename.0, at.key("rename"), |compiler, old, new, at| {
                Some((old, compiler.saved_name(new, &mut new_names, at)?))
            }),
            move_to: self.by_saved_name(&it.move_to.0, at.key("move"), |_, name, domain, _| {
                Some((name, *domain))
            }),
            add: self.by_saved_name(&it.add.0, at.key("add"), Self::new_attribute),
            convert: self.by_saved_name(
                &it.convert.0,
                at.key("convert"),
                |compiler, attribute, value, at| {
                    let (formula, reads) =
                        compiler.formula_reading(value, Context::of(Reach::Saved, false), at);
                    Some(Conversion { attribute, formula, reads })
                },
            ),
            retire: items(&it.retire, at.key("retire"))
                .filter_map(|(name, at)| self.saved_name(name, &mut retired, at))
                .collect(),
        }
    }

    fn new_attribute(
        &mut self,
        name: String,
        it: &NewAttribute,
        at: At<'d>,
    ) -> Option<(String, Domain, f64)> {
        let today = self.catalog.find::<AttributeId>(&name).map(|id| self.catalog[id].domain);
        let default = self.constant_or(&it.default, 0.0, at.key("default"));
        Some((name, it.domain.or(today).unwrap_or_default(), default))
    }

    fn by_saved_name<T, C>(
        &mut self,
        authored: &'d [(String, T)],
        at: At<'d>,
        mut compile: impl FnMut(&mut Self, String, &'d T, At<'d>) -> Option<C>,
    ) -> Vec<C> {
        let mut seen = HashSet::new();
        let entry = |(name, value, at): (&str, &'d T, At<'d>)| {
            let name = self.saved_name(name, &mut seen, at.name())?;
            compile(self, name, value, at)
        };
        entries(authored, at).filter_map(entry).collect()
    }

    fn saved_name(&mut self, name: &str, seen: &mut HashSet<u64>, at: At<'d>) -> Option<String> {
        let name = self.check_name(Kind::Attribute, name, at)?;
        self.once(seen, name, at).map(|()| name.to_owned())
    }
}

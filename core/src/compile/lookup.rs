//! Turns the names that definitions mention into ids.

use std::collections::HashSet;
use std::hash::Hash;
use std::ops::Range;

use super::problem::{At, brief};
use super::{Compiler, Use};
use crate::catalog::TagQuery;
use crate::{AttributeId, Id, Kind, ParameterId, TagId, limits, name_key};

/// The items of a list, each with its place.
pub(super) fn items<'d, T>(list: &'d [T], at: At<'d>) -> impl Iterator<Item = (&'d T, At<'d>)> {
    list.iter().enumerate().map(move |(index, item)| (item, at.item(index)))
}

/// The entries of a table of names, each with its place.
pub(super) fn entries<'d, T>(
    entries: &'d [(String, T)],
    at: At<'d>,
) -> impl Iterator<Item = (&'d str, &'d T, At<'d>)> {
    let placed = entries.iter().enumerate();
    placed.map(move |(index, (name, value))| (name.trim(), value, at.entry(index, name)))
}

/// Drops repeats and keeps the order.
pub(super) fn distinct<T: Copy + Eq + Hash>(mut list: Vec<T>) -> Vec<T> {
    let mut seen = HashSet::new();
    list.retain(|item| seen.insert(*item));
    list
}

impl<'d> Compiler<'d> {
    pub(super) fn find<I: Id>(&mut self, name: &str, at: At<'d>) -> Option<I> {
        self.find_within(name.trim(), at, None)
    }

    pub(super) fn find_within<I: Id>(
        &mut self,
        name: &str,
        at: At<'d>,
        bytes: Option<Range<usize>>,
    ) -> Option<I> {
        let names = self.catalog.names_of::<I>();
        let Some(index) = names.find(name) else {
            let declared = (0..names.len()).map(|index| names.name(index));
            let meant = self.speller.nearest(name, declared).map(str::to_owned);
            let message = format!("unknown {} `{}`", I::KIND, brief(name));
            self.error(at, message).within(bytes).suggest(meant);
            return None;
        };
        if names.key(index.into()) != name_key(name) {
            let current = names.name(index.into()).to_owned();
            let message = format!("`{name}` is a former name of {} `{current}`", I::KIND);
            self.warn(at, message).within(bytes).suggest(Some(current));
        }
        self.uses.push(Use { used: (I::KIND, index), user: self.user });
        Some(self.catalog.id(index))
    }

    pub(super) fn find_optional<I: Id>(&mut self, name: &Option<String>, at: At<'d>) -> Option<I> {
        self.find(name.as_ref()?, at)
    }

    pub(super) fn find_required<I: Id>(
        &mut self,
        name: &'d Option<String>,
        at: At<'d>,
    ) -> Option<I> {
        let (name, at) = self.required(name, at)?;
        self.find(name, at)
    }

    pub(super) fn find_all<I: Id>(&mut self, names: &'d [String], at: At<'d>) -> Vec<I> {
        items(names, at).filter_map(|(name, at)| self.find(name, at)).collect()
    }

    pub(super) fn queries(&mut self, names: &'d [String], at: At<'d>) -> Vec<TagQuery> {
        self.find_all::<TagId>(names, at).into_iter().map(|tag| self.catalog[tag]).collect()
    }

    /// Tags that are given or taken, which the death tag cannot be.
    pub(super) fn counted_tags(&mut self, names: &'d [String], at: At<'d>) -> Vec<TagId> {
        let mut tags = Vec::new();
        for (name, at) in items(names, at) {
            let tag = self.find(name, at);
            if tag.is_some() && tag == self.catalog.death.and_then(|death| death.tag) {
                self.error(
                    at,
                    format!("`{name}` is the death tag, which only death gives or takes"),
                );
            }
            tags.extend(tag);
        }
        tags
    }

    /// An attribute whose base is written, which a derived one's cannot be.
    pub(super) fn writable(&mut self, name: &str, at: At<'d>) -> Option<AttributeId> {
        let id: AttributeId = self.find(name, at)?;
        if self.catalog[id].formula.is_some() {
            let name = self.catalog.name(id);
            self.error(at, format!("`{name}` is derived from a formula, so it cannot be written"));
            return None;
        }
        Some(id)
    }

    /// Reports a name that is already among those `seen` in its list.
    pub(super) fn once(&mut self, seen: &mut HashSet<u64>, name: &str, at: At<'d>) -> Option<()> {
        if !seen.insert(name_key(name.trim())) {
            self.error(at, format!("`{}` is given twice", brief(name)));
            return None;
        }
        Some(())
    }

    /// A parameter, which is declared by being mentioned.
    pub(super) fn parameter(&mut self, name: &str, at: At<'d>) -> Option<ParameterId> {
        let name = self.check_name(Kind::Parameter, name, at)?;
        if self.catalog.find::<ParameterId>(name).is_some() {
            return self.find(name, at);
        }
        let next = self.new_parameters.len();
        let first_mention = || (next as u16, name.to_owned());
        let index =
            self.new_parameters.entry(name.to_ascii_lowercase()).or_insert_with(first_mention).0;
        if next == limits::DEFINITIONS {
            self.check_count(Kind::Parameter, self.new_parameters.len(), at)?;
        }
        Some(self.catalog.id(index))
    }
}

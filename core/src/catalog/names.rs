use std::collections::{BTreeMap, HashMap};

use crate::{Kind, Meta, name_key};

/// A name that the catalog does not declare.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown {kind} `{name}`{}", suggestion.as_ref().map_or(String::new(), |s| format!("; did you mean `{s}`?")))]
#[non_exhaustive]
pub struct UnknownName {
    /// What was looked for.
    pub kind: Kind,
    /// The name as given.
    pub name: String,
    /// The nearest declared name, if one is near.
    pub suggestion: Option<String>,
}

/// The names of one kind of definition, with their former names and the host's `meta`.
#[derive(Debug, Default)]
pub struct Names {
    declared: Vec<String>,
    keys: Vec<u64>,
    by_key: HashMap<u64, u16>,
    meta: BTreeMap<u16, Meta>,
}

impl Names {
    /// Numbers `declared` in the order given. No two may differ only in case.
    pub fn new(declared: Vec<String>) -> Self {
        let keys: Vec<u64> = declared.iter().map(|name| name_key(name)).collect();
        let by_key = keys.iter().copied().zip(0..=u16::MAX).collect();
        Self { declared, keys, by_key, meta: BTreeMap::new() }
    }

    /// Lets a former name find `index`. Returns false if that name already finds something else.
    pub fn redirect(&mut self, former: &str, index: u16) -> bool {
        *self.by_key.entry(name_key(former)).or_insert(index) == index
    }

    /// Attaches the host's data to a definition.
    pub fn set_meta(&mut self, index: u16, meta: Meta) {
        self.meta.insert(index, meta);
    }

    pub fn meta(&self, index: usize) -> Option<&Meta> {
        self.meta.get(&(index as u16))
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.declared.len()
    }

    pub fn is_empty(&self) -> bool {
        self.declared.is_empty()
    }

    pub fn name(&self, index: usize) -> &str {
        &self.declared[index]
    }

    /// The [`name_key`] of a declared name.
    pub fn key(&self, index: usize) -> u64 {
        self.keys[index]
    }

    pub fn find(&self, name: &str) -> Option<u16> {
        self.find_key(name_key(name))
    }

    pub fn find_key(&self, key: u64) -> Option<u16> {
        self.by_key.get(&key).copied()
    }

    /// The error for a name that was not found.
    pub fn unknown(&self, kind: Kind, name: &str) -> UnknownName {
        let suggestion = Self::nearest(name, self.declared.iter().map(String::as_str));
        UnknownName { kind, name: name.to_owned(), suggestion: suggestion.map(str::to_owned) }
    }

    /// The candidate that `name` is most likely a slip for.
    pub fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
        let name = name.to_ascii_lowercase();
        let allowed = (name.len() / 3).clamp(2, 8);
        candidates
            .filter(|candidate| candidate.len().abs_diff(name.len()) <= allowed)
            .map(|candidate| {
                (strsim::osa_distance(&name, &candidate.to_ascii_lowercase()), candidate)
            })
            .filter(|(distance, _)| *distance <= allowed)
            .min()
            .map(|(_, candidate)| candidate)
    }
}

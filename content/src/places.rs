//! Where in the files each part of the definitions was written.

use std::ops::Range;

use abilium_core::compile::{At, Step};

/// Some bytes of one file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span {
    pub file: usize,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(file: usize, bytes: Range<usize>) -> Self {
        Self { file, start: bytes.start, end: bytes.end }
    }

    /// Where `part`, a slice of the file's `text`, is.
    pub fn of(file: usize, text: &str, part: &str) -> Self {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        Self::new(file, start..start + part.len())
    }
}

/// A tree of the same shape as the definitions.
#[derive(Debug, Default)]
pub(crate) struct Place {
    /// The key, or the entry's name; for an item of a list, the item.
    pub name: Span,
    /// For a table or a list under a key, the key: the whole of it is too much to point at.
    pub value: Span,
    pub is_string: bool,
    /// It could not be read. That has been reported, and whatever follows from it is noise.
    pub is_broken: bool,
    pub is_imported: bool,
    pub keys: Vec<(&'static str, Place)>,
    pub items: Vec<Place>,
}

impl Place {
    pub fn at(span: Span) -> Self {
        Self { name: span, value: span, ..Self::default() }
    }

    /// The place under `key`. Lists that several files add to keep the first file's.
    pub fn key(&mut self, key: &'static str, first: Place) -> &mut Place {
        let index = self.keys.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
            self.keys.push((key, first));
            self.keys.len() - 1
        });
        &mut self.keys[index].1
    }

    /// The `like` of the definition that `at` is in, if what is at `at` was not written there.
    pub fn inheritance(&self, at: &At) -> Option<&Place> {
        let [section, name, inside @ ..] = at.steps() else { return None };
        let definition = self.inner(*section)?.inner(*name)?;
        let mut place = definition;
        for step in inside {
            match place.inner(*step) {
                Some(inner) => place = inner,
                // Only a table takes keys from a parent, and nothing in a list does.
                None if place.is_string => return None,
                None => return definition.inner(Step::Key("like")),
            }
            if matches!(step, Step::Item(_)) {
                return None;
            }
        }
        None
    }

    fn inner(&self, step: Step) -> Option<&Place> {
        match step {
            Step::Key(key) => self.keys.iter().find(|it| it.0 == key).map(|it| &it.1),
            Step::Item(index) | Step::Entry(index, _) => self.items.get(index),
        }
    }

    /// The place nearest to `at`, unless it is broken or inside something broken.
    pub fn find(&self, at: &At) -> Option<&Place> {
        let mut place = self;
        for step in at.steps() {
            match place.inner(*step) {
                Some(inner) if inner.is_broken => return None,
                Some(inner) => place = inner,
                None => break,
            }
        }
        Some(place)
    }
}

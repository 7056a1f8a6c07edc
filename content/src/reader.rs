//! Reads TOML tables into definitions, key by key.

use abilium_core::compile::brief;
use abilium_core::keys::{Entries, Fields, Items, Keyed, Visitor};

use crate::document::Node;
use crate::places::Place;
use crate::report::Report;

/// Something that one TOML value can spell.
pub(crate) trait Read: Sized {
    /// Reports what is wrong. It may still give a stand-in, with `place` marked as broken.
    fn read(node: Node, place: &mut Place, report: &mut Report) -> Option<Self>;
}

/// Fills the one field that is under `key`.
pub(crate) struct Filler<'f> {
    key: &'static str,
    node: Node<'f>,
    table: &'f mut Place,
    report: &'f mut Report,
}

impl<T: Read> Visitor<Option<T>> for Filler<'_> {
    // Inlined so that the documentation, which only the schema needs, stays out of the program.
    #[inline(always)]
    fn field(&mut self, key: &'static str, _: &'static str, field: &mut Option<T>) {
        if key == self.key {
            self.set(field);
        }
    }
}

impl<T: Read> Visitor<Items<T>> for Filler<'_> {
    #[inline(always)]
    fn field(&mut self, key: &'static str, _: &'static str, field: &mut Items<T>) {
        if key == self.key {
            field.is_given = true;
            read_list(
                &mut field.list,
                self.node,
                self.table.key(key, self.node.place()),
                self.report,
            );
        }
    }
}

impl<T: Read> Visitor<Entries<T>> for Filler<'_> {
    #[inline(always)]
    fn field(&mut self, key: &'static str, _: &'static str, field: &mut Entries<T>) {
        if key == self.key {
            self.add_entries(field);
        }
    }
}

impl Filler<'_> {
    fn set<T: Read>(&mut self, field: &mut Option<T>) {
        let place = self.table.key(self.key, self.node.place());
        if field.is_some() {
            let message = format!("`{}` is defined twice", self.key);
            return self.report.given_twice(self.node.key_span, place.name, message);
        }
        *field = T::read(self.node, place, self.report);
        place.is_broken |= field.is_none();
    }

    fn add_entries<T: Read>(&mut self, field: &mut Entries<T>) {
        let places = &mut self.table.key(self.key, self.node.place()).items;
        let entries = self.node.entries().or_else(|| self.node.mismatch("a table", self.report));
        for entry in entries.unwrap_or_default() {
            let mut place = entry.place();
            if let Some(value) = T::read(entry, &mut place, self.report) {
                field.0.push((entry.key.to_owned(), value));
                places.push(place);
            }
        }
    }
}

/// Adds the items of a list to `list`.
pub(crate) fn read_list<T: Read>(
    list: &mut Vec<T>,
    node: Node,
    place: &mut Place,
    report: &mut Report,
) {
    let items = node.items().unwrap_or_else(|| {
        // Reading on as if the brackets were there keeps this the only error.
        report.error(node.place().value, format!("`{}` must be a list; put it in `[ ]`", node.key));
        if node.value.is_str() || node.value.is_table() { vec![node] } else { Vec::new() }
    });
    for item in items {
        let mut item_place = item.place();
        if let Some(value) = T::read(item, &mut item_place, report) {
            list.push(value);
            place.items.push(item_place);
        }
    }
}

/// Reads a table. Anything else gives a blank one, so that its name is still declared.
pub(crate) fn read_table<T>(node: Node, expected: &str, place: &mut Place, report: &mut Report) -> T
where
    T: Keyed + for<'f> Fields<Filler<'f>>,
{
    let mut table = T::blank();
    // The keys of a small table show how to write it.
    let wanted = || match T::KEYS.len() {
        ..=8 if expected == "a table" => format!("a table (its keys are {})", T::KEYS.join(", ")),
        _ => expected.to_owned(),
    };
    match node.entries().or_else(|| node.mismatch(&wanted(), report)) {
        Some(entries) => fill(&mut table, &entries, &[], place, report),
        None => place.is_broken = true,
    }
    table
}

/// Adds `entries` to `table`, but for those under the keys that the caller reads `elsewhere`.
pub(crate) fn fill<T>(
    table: &mut T,
    entries: &[Node],
    elsewhere: &[&'static str],
    place: &mut Place,
    report: &mut Report,
) where
    T: Keyed + for<'f> Fields<Filler<'f>>,
{
    let keys = || T::KEYS.iter().chain(elsewhere).copied();
    let exact: Vec<_> = entries.iter().map(|node| keys().find(|key| node.is_under(key))).collect();
    let mut taken: Vec<&str> = Vec::new();
    for (&node, &key) in entries.iter().zip(&exact) {
        // A misspelt key is read as the one meant, so that it is not reported as missing too.
        let key = key.or_else(|| {
            if taken.is_empty() {
                taken = keys().filter(|key| exact.contains(&Some(key))).chain([""]).collect();
            }
            let meant = unknown_key(node, &keys().collect::<Vec<_>>(), report)?;
            (!taken.contains(&meant)).then(|| *taken.push_mut(meant))
        });
        if let Some(key) = key {
            table.visit(&mut Filler { key, node, table: place, report });
        }
    }
}

pub(crate) fn unknown_key(
    node: Node,
    keys: &[&'static str],
    report: &mut Report,
) -> Option<&'static str> {
    let meant = report.speller.nearest(node.key.trim(), keys.iter().copied());
    let mut message = format!("unknown key `{}`", brief(node.key));
    if meant.is_none() {
        message += &format!("; the keys here are {}", keys.join(", "));
        if node.value.is_table() {
            message += " (a name with dots in it needs quotes)";
        }
    }
    report.error(node.key_span, message).suggestion = meant.map(str::to_owned);
    meant
}

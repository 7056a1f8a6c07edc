//! Unreal's tag lists and curve tables.

mod curves;
mod ini;
mod numbers;
mod rows;
mod tag_table;

use std::path::Path;

use abilium_core::compile::Redirect;
use abilium_core::definitions::Curve;

use crate::encoding::{NOT_UNICODE, UNREADABLE};
use crate::files::has_extension;
use crate::pack::Pack;
use crate::places::{Place, Span};
use crate::report::Report;

/// Some text from a file, and where it is.
#[derive(Clone, Debug, Default)]
struct Cell {
    text: String,
    span: Span,
}

/// What one file adds to a pack.
#[derive(Default)]
struct Imported {
    tags: Vec<Cell>,
    /// The old and the new name.
    redirects: Vec<(Cell, Cell)>,
    curves: Vec<(Cell, Vec<(f64, f64)>)>,
}

impl Pack<'_> {
    pub fn import_tags(&mut self, path: &Path, named_at: Span) {
        if !self.is_new("tag_files", path) {
            return;
        }
        if has_extension(path, "ini") {
            self.import(path, named_at, ini::read);
        } else if has_extension(path, "csv") || has_extension(path, "tsv") {
            self.import(path, named_at, tag_table::read);
        } else {
            self.cannot_read(path, Some(named_at), "a tag file is `.ini` or `.csv`");
        }
    }

    pub fn import_curves(&mut self, path: &Path, named_at: Span) {
        if self.is_new("curve_files", path) {
            self.import(path, named_at, curves::read);
        }
    }

    fn import(
        &mut self,
        path: &Path,
        named_at: Span,
        read: fn(usize, &str, &mut Report) -> Option<Imported>,
    ) {
        let Some((file, text, _)) = self.open(path, Some(named_at)) else { return };
        let Some(imported) = read(file, &text, &mut self.report) else {
            self.is_incomplete = true;
            return;
        };
        if imported.tags.is_empty() && imported.redirects.is_empty() && imported.curves.is_empty() {
            self.report.warn(named_at, "this file has nothing in it to import");
        }
        self.add_imported(imported);
    }

    fn add_imported(&mut self, imported: Imported) {
        let mut definitions = std::mem::take(&mut self.definitions);
        for tag in imported.tags {
            self.place("tags", &tag);
            definitions = definitions.tags([tag.text]);
        }
        for (name, points) in imported.curves {
            self.place("curves", &name);
            definitions = definitions.curve(name.text, Curve::new().points(points));
        }
        for (old, new) in imported.redirects {
            self.place("redirects", &old);
            self.redirects.push(Redirect { old: old.text, new: new.text });
        }
        self.definitions = definitions;
    }

    fn place(&mut self, key: &'static str, name: &Cell) {
        if name.text.contains(UNREADABLE) {
            self.report.error(name.span, NOT_UNICODE);
        }
        let place = Place { is_imported: true, ..Place::at(name.span) };
        self.places.key(key, Place::at(name.span)).items.push(place);
    }
}

//! Unreal's tag lists and curve tables.

mod curves;
mod ini;
mod json;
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
    /// How many cells its row was written with, empty ones included.
    row_width: usize,
}

impl Cell {
    fn new(text: &str, span: Span) -> Self {
        Self { text: text.to_owned(), span, row_width: 1 }
    }
}

/// What an entry of `curve_files` says that its file cannot.
#[derive(Default)]
pub(crate) struct CurveOptions {
    pub prefix: Option<String>,
    pub is_stepped: bool,
}

/// A curve's levels, each with its value.
type Points = Vec<(f64, f64)>;

/// What one file adds to a pack.
#[derive(Default)]
struct Imported {
    tags: Vec<Cell>,
    /// The old and the new name.
    redirects: Vec<(Cell, Cell)>,
    curves: Vec<(Cell, Points)>,
}

impl Pack<'_> {
    pub fn import_tags(&mut self, path: &Path, named_at: Span) {
        if !self.is_new("tag_files", path) {
            return;
        }
        let read = match () {
            () if has_extension(path, "ini") => ini::read,
            () if has_extension(path, "json") => json::read_tags,
            () if has_extension(path, "csv") || has_extension(path, "tsv") => tag_table::read,
            () => {
                self.cannot_read(path, Some(named_at), "a tag file is `.json`, `.ini` or `.csv`");
                return;
            }
        };
        self.import(path, named_at, read, &CurveOptions::default());
    }

    pub fn import_curves(&mut self, path: &Path, named_at: Span, options: &CurveOptions) {
        // The same table may be imported under several prefixes.
        if self.is_new(&format!("curve_files {:?}", options.prefix), path) {
            let read = if has_extension(path, "json") { json::read_curves } else { curves::read };
            self.import(path, named_at, read, options);
        }
    }

    fn import(
        &mut self,
        path: &Path,
        named_at: Span,
        read: fn(usize, &str, &mut Report) -> Option<Imported>,
        options: &CurveOptions,
    ) {
        let Some((file, text, _)) = self.open(path, Some(named_at)) else { return };
        let Some(imported) = read(file, &text, &mut self.report) else {
            self.is_incomplete = true;
            return;
        };
        if imported.tags.is_empty() && imported.redirects.is_empty() && imported.curves.is_empty() {
            self.report.warn(named_at, "this file has nothing in it to import");
        }
        self.add_imported(imported, options);
    }

    fn add_imported(&mut self, imported: Imported, options: &CurveOptions) {
        let mut definitions = std::mem::take(&mut self.definitions);
        for tag in imported.tags {
            self.place("tags", &tag);
            definitions = definitions.tags([tag.text]);
        }
        for (name, points) in imported.curves {
            self.place("curves", &name);
            let name =
                options.prefix.iter().fold(name.text, |name, prefix| format!("{prefix}.{name}"));
            definitions =
                definitions.curve(name, Curve::new().points(points).step(options.is_stepped));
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

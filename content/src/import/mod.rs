//! Unreal's tag lists and curve tables.

mod curves;
mod ini;
mod json;
mod numbers;
mod rows;
mod tag_table;
mod values;

use std::path::Path;

use crate::files::has_extension;
use crate::places::Span;
use crate::report::Report;

/// Some text from a file, and where it is.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cell {
    pub text: String,
    pub span: Span,
    /// How many cells its row was written with, empty ones included.
    row_width: usize,
}

impl Cell {
    fn new(text: &str, span: Span) -> Self {
        Self { text: text.to_owned(), span, row_width: 1 }
    }
}

/// A curve's levels, each with its value.
type Points = Vec<(f64, f64)>;

/// What one file adds to a pack.
#[derive(Default)]
pub(crate) struct Imported {
    pub tags: Vec<Cell>,
    /// The old and the new name.
    pub redirects: Vec<(Cell, Cell)>,
    pub curves: Vec<(Cell, Points)>,
}

/// Reads the text of the file with this number.
pub(crate) type Reader = fn(usize, &str, &mut Report) -> Option<Imported>;

pub(crate) fn tag_reader(path: &Path) -> Option<Reader> {
    match () {
        () if has_extension(path, "ini") => Some(ini::read),
        () if has_extension(path, "json") => Some(json::read_tags),
        () if has_extension(path, "csv") || has_extension(path, "tsv") => Some(tag_table::read),
        () => None,
    }
}

pub(crate) fn curve_reader(path: &Path) -> Reader {
    if has_extension(path, "json") { json::read_curves } else { curves::read }
}

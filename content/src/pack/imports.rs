//! Adds imported tags and curves to a pack.

use std::path::Path;

use abilium_core::compile::Redirect;
use abilium_core::definitions::Curve;

use super::Pack;
use crate::encoding::{NOT_UNICODE, UNREADABLE};
use crate::import::{self, Cell, Imported, Reader};
use crate::places::{Place, Span};

/// What an entry of `curve_files` says that its file cannot.
#[derive(Default)]
pub(super) struct CurveOptions {
    pub prefix: Option<String>,
    pub is_stepped: bool,
}

impl Pack<'_> {
    pub(super) fn import_tags(&mut self, path: &Path, named_at: Span) {
        if !self.is_new("tag_files", path) {
            return;
        }
        let Some(read) = import::tag_reader(path) else {
            self.cannot_read(path, Some(named_at), "a tag file is `.json`, `.ini` or `.csv`");
            return;
        };
        self.import(path, named_at, read, &CurveOptions::default());
    }

    pub(super) fn import_curves(&mut self, path: &Path, named_at: Span, options: &CurveOptions) {
        // The same table may be imported under several prefixes.
        if self.is_new(&format!("curve_files {:?}", options.prefix), path) {
            self.import(path, named_at, import::curve_reader(path), options);
        }
    }

    fn import(&mut self, path: &Path, named_at: Span, read: Reader, options: &CurveOptions) {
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

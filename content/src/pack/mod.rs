//! Gathers the files of a pack, and compiles what they define.

mod imports;

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use abilium_core::compile::{Redirect, brief, compile};
use abilium_core::definitions::Definitions;
use abilium_core::diagnostic::{Diagnostic, Excuses, Loaded};
use abilium_core::source::Source;
use abilium_core::{Kind, limits};

use self::imports::CurveOptions;
use crate::document::{self, Node};
use crate::encoding::{self, NOT_UNICODE, UNREADABLE};
use crate::files::{FILE_BYTES, Files, Hosted, too_large};
use crate::places::{Place, Span};
use crate::reader::{self, Read};
use crate::report::Report;

/// What diagnostics call content that is given as a string.
pub(crate) const TEXT_NAME: &str = "<text>";

/// The top-level keys that are about files and tools, not definitions.
pub(crate) const FILE_KEYS: [&str; 6] =
    ["include", "tag_files", "curve_files", "scenarios", "library", "intended"];

/// Loads a TOML file, or a folder of them.
pub fn load(path: &Path, files: &mut dyn Files) -> Result<Loaded, Vec<Diagnostic>> {
    let mut pack = Pack::new(files);
    pack.add_path(path, None, 0);
    pack.finish()
}

/// Loads TOML that names no other file.
pub fn load_text(text: &str) -> Result<Loaded, Vec<Diagnostic>> {
    let mut no_files = Hosted(|_: &str| {
        Err(io::Error::other("content given as a string cannot name files; load it from a path"))
    });
    let mut pack = Pack::new(&mut no_files);
    if let Some((file, text)) = pack.open_text(text) {
        pack.add_toml(file, &text, Path::new(""), 0);
    }
    pack.finish()
}

/// Packs written on Windows must load everywhere.
fn path_in(folder: &Path, name: &str) -> PathBuf {
    folder.join(name.trim().replace('\\', "/"))
}

/// An entry of `curve_files`: a path, or a table with one.
struct CurveFile {
    path: String,
    options: CurveOptions,
}

impl Read for CurveFile {
    fn read(node: Node, place: &mut Place, report: &mut Report) -> Option<Self> {
        let (mut path, mut options) = (None, CurveOptions::default());
        let Some(entries) = node.entries() else {
            return Some(Self { path: String::read(node, place, report)?, options });
        };
        for entry in entries {
            let place = &mut entry.place();
            match () {
                () if entry.is_under("path") => path = String::read(entry, place, report),
                () if entry.is_under("prefix") => {
                    options.prefix = String::read(entry, place, report)
                        .map(|it| it.trim().trim_end_matches('.').to_owned())
                }
                () if entry.is_under("step") => {
                    options.is_stepped = bool::read(entry, place, report)?
                }
                () => _ = reader::unknown_key(entry, &["path", "prefix", "step"], report),
            }
        }
        let path = path.ok_or_else(|| _ = report.error(node.span, "a curve file needs a `path`"));
        Some(Self { path: path.ok()?, options })
    }
}

pub(crate) struct Pack<'f> {
    files: &'f mut dyn Files,
    /// Each file that has been read, with the key that it was read for.
    seen: HashSet<(String, PathBuf)>,
    definitions: Definitions,
    redirects: Vec<Redirect>,
    places: Place,
    pub report: Report,
    /// Whether a file is missing or unreadable, so that undeclared names would be no news.
    is_incomplete: bool,
    /// The files whose definitions need not all be used.
    libraries: HashSet<usize>,
    /// The names of the definitions that are as their author means them.
    intended: Vec<(String, Span)>,
}

impl<'f> Pack<'f> {
    pub fn new(files: &'f mut dyn Files) -> Self {
        Self {
            files,
            seen: HashSet::new(),
            definitions: Definitions::new(),
            redirects: Vec::new(),
            places: Place::default(),
            report: Report::default(),
            is_incomplete: false,
            libraries: HashSet::new(),
            intended: Vec::new(),
        }
    }

    fn add_path(&mut self, path: &Path, named_at: Option<Span>, depth: usize) {
        match self.files.folder(path) {
            None => self.add_file(path, named_at, depth),
            Some(Ok(paths)) if paths.is_empty() => {
                self.cannot_read(path, named_at, "it is a folder with no `.toml` file in it");
            }
            Some(Ok(paths)) => paths.iter().for_each(|path| self.add_file(path, named_at, depth)),
            Some(Err(error)) => _ = self.cannot_read(path, named_at, error),
        }
    }

    /// Whether this is the first time that `key` names the file.
    fn is_new(&mut self, key: &str, path: &Path) -> bool {
        self.seen.insert((key.to_owned(), self.files.identity(path)))
    }

    fn add_file(&mut self, path: &Path, named_at: Option<Span>, depth: usize) {
        if !self.is_new("include", path) {
            return;
        }
        if depth > limits::NESTING {
            let rule = format!("includes may nest at most {} levels deep", limits::NESTING);
            self.cannot_read(path, named_at, rule);
        } else if let Some((file, text)) = self.open_toml(path, named_at) {
            if text.trim().is_empty() {
                self.report.warn(Span::new(file, 0..0), "this file is empty");
            }
            self.add_toml(file, &text, path.parent().unwrap_or(path), depth);
        }
    }

    fn add_toml(&mut self, file: usize, text: &str, folder: &Path, depth: usize) {
        let Some(root) = document::parse(file, text, &mut self.report) else {
            self.is_incomplete = true;
            return;
        };
        let entries = Node::root(file, &root).entries().unwrap_or_default();
        for (path, span) in self.paths_under("include", &entries, folder) {
            self.add_path(&path, Some(span), depth + 1);
        }
        for (path, span) in self.paths_under("tag_files", &entries, folder) {
            self.import_tags(&path, span);
        }
        for (CurveFile { path, options }, span) in self.items_under("curve_files", &entries) {
            self.import_curves(&path_in(folder, &path), span, &options);
        }
        let intended = self.items_under("intended", &entries);
        self.intended.extend(intended);
        for &node in entries.iter().filter(|node| node.is_under("library")) {
            if bool::read(node, &mut node.place(), &mut self.report) == Some(true) {
                self.libraries.insert(file);
            }
        }
        reader::fill(
            &mut self.definitions,
            &entries,
            &FILE_KEYS,
            &mut self.places,
            &mut self.report,
        );
    }

    fn paths_under(&mut self, key: &str, entries: &[Node], folder: &Path) -> Vec<(PathBuf, Span)> {
        let names = self.items_under::<String>(key, entries);
        names.into_iter().map(|(name, span)| (path_in(folder, &name), span)).collect()
    }

    fn items_under<T: Read>(&mut self, key: &str, entries: &[Node]) -> Vec<(T, Span)> {
        let (mut items, mut place) = (Vec::new(), Place::default());
        for &node in entries.iter().filter(|node| node.is_under(key)) {
            reader::read_list(&mut items, node, &mut place, &mut self.report);
        }
        items.into_iter().zip(place.items.iter().map(|item| item.value)).collect()
    }

    pub fn open_text(&mut self, text: &str) -> Option<(usize, Arc<str>)> {
        if text.len() > FILE_BYTES {
            self.cannot_read(Path::new(TEXT_NAME), None, too_large());
            return None;
        }
        Some(self.report.add_source(TEXT_NAME, encoding::normalise(text)))
    }

    pub fn open_toml(&mut self, path: &Path, named_at: Option<Span>) -> Option<(usize, Arc<str>)> {
        let (file, text, is_damaged) = self.open(path, named_at)?;
        let is_content = |line: &&str| is_damaged && !line.trim_start().starts_with('#');
        let damaged =
            text.lines().filter(is_content).find_map(|line| line.matches(UNREADABLE).next());
        if let Some(letter) = damaged {
            self.report.error(Span::of(file, &text, letter), NOT_UNICODE);
            self.is_incomplete = true;
            return None;
        }
        Some((file, text))
    }

    /// Reads a file as text, and says whether some of its bytes were not text.
    fn open(&mut self, path: &Path, named_at: Option<Span>) -> Option<(usize, Arc<str>, bool)> {
        let decoded = self.files.read(path).and_then(|bytes| match bytes.len() {
            0..=FILE_BYTES => encoding::decode(&bytes).map_err(io::Error::other),
            _ => Err(too_large()),
        });
        match decoded {
            Ok(decoded) => {
                let (file, text) = self.report.add_source(&path.to_string_lossy(), decoded.text);
                Some((file, text, decoded.is_damaged))
            }
            Err(error) => {
                let is_missing = error.kind() == io::ErrorKind::NotFound;
                let meant = is_missing.then(|| self.nearest_file(path)).flatten();
                self.cannot_read(path, named_at, error).suggestion = meant;
                None
            }
        }
    }

    fn nearest_file(&mut self, path: &Path) -> Option<String> {
        let (name, neighbours) = (path.file_name()?.to_str()?, self.files.neighbours(path));
        let others = neighbours.iter().map(String::as_str).filter(|other| *other != name);
        self.report.speller.nearest(name, others).map(str::to_owned)
    }

    fn cannot_read(
        &mut self,
        path: &Path,
        named_at: Option<Span>,
        why: impl std::fmt::Display,
    ) -> &mut Diagnostic {
        self.is_incomplete = true;
        match named_at {
            Some(span) => {
                let name = brief(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy());
                self.report.error(span, format!("cannot read `{name}`: {why}"))
            }
            None => {
                self.report.file_error(&path.to_string_lossy(), format!("cannot be read: {why}"))
            }
        }
    }

    fn finish(self) -> Result<Loaded, Vec<Diagnostic>> {
        let Self {
            mut definitions,
            redirects,
            places,
            mut report,
            is_incomplete,
            libraries,
            intended,
            ..
        } = self;
        if is_incomplete {
            return Err(report.finish());
        }
        let compiled = compile(&mut definitions, &redirects);
        compiled.problems.into_iter().for_each(|problem| report.add_problem(problem, &places));
        let Some(catalog) = compiled.catalog.filter(|_| !report.has_errors()) else {
            return Err(report.finish());
        };
        let (defined, spans): (Vec<_>, Vec<_>) = (compiled.declared.iter())
            .filter_map(|(defined, at)| {
                Some((*defined, places.find(at).filter(|it| !it.is_imported)?))
            })
            .map(|(defined, place)| (defined, Some(place.name)))
            .unzip();
        let in_library = defined
            .iter()
            .zip(&spans)
            .filter(|(_, at)| at.is_some_and(|at| libraries.contains(&at.file)));
        let mut excuses =
            Excuses { may_be_unused: in_library.map(|it| *it.0).collect(), ..Excuses::default() };
        for (name, span) in intended {
            let named = Kind::ALL
                .iter()
                .filter_map(|kind| Some((*kind, catalog.names[*kind as usize].find(name.trim())?)));
            let named: Vec<_> = named.collect();
            if named.is_empty() {
                report.warn(span, format!("nothing is called `{}`", brief(&name)));
            }
            excuses.intended.extend(named);
        }
        let authored = defined.into_iter().zip(report.origins(&spans)).collect();
        let (uses, source) = (compiled.uses, Source { definitions, redirects });
        Ok(Loaded { catalog, warnings: report.finish(), uses, authored, excuses, source })
    }
}

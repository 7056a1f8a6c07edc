//! Reads a pack through Godot's file system, which also reaches into an exported game's archive.

use std::io;

use abilium::{Catalog, Diagnostic};
use godot::classes::FileAccess;
use godot::global::{godot_error, godot_warn};

pub struct Problem {
    pub is_error: bool,
    pub message: String,
    pub file: String,
    pub line: usize,
    pub column: usize,
}

impl Problem {
    fn of(diagnostic: &Diagnostic, file: String) -> Self {
        let hint = diagnostic.suggestion().map(|meant| format!("; did you mean `{meant}`?"));
        Self {
            is_error: diagnostic.is_error(),
            message: format!("{}{}", diagnostic.message(), hint.unwrap_or_default()),
            file,
            line: diagnostic.line().unwrap_or(0),
            column: diagnostic.column().unwrap_or(0),
        }
    }

    pub fn log(&self) {
        let Self { message, file, line, column, .. } = self;
        let place = if *line == 0 { file.clone() } else { format!("{file}:{line}:{column}") };
        if self.is_error {
            godot_error!("{place}: {message}");
        } else {
            godot_warn!("{place}: {message}");
        }
    }
}

/// What one attempt to load a pack found.
pub struct Reading {
    pub path: String,
    /// Each file that it asked for, with its bytes if it was there.
    pub files: Vec<(String, Option<Vec<u8>>)>,
    pub problems: Vec<Problem>,
}

impl Reading {
    pub fn of(path: &str) -> (Self, Option<Catalog>) {
        // The loader joins paths, and would take the `//` of `res://` for one slash.
        let (scheme, inner) = path.split_at(path.find("://").map_or(0, |at| at + 3));
        let mut files = Vec::new();
        let loaded = Catalog::load_with(inner, |name| {
            let name = format!("{scheme}{name}");
            let bytes = bytes_of(&name);
            files.push((name, bytes.clone()));
            bytes.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "there is no such file"))
        });
        let diagnostics = loaded.as_ref().map_or_else(|it| it.diagnostics(), Catalog::warnings);
        let file =
            |it: &Diagnostic| format!("{scheme}{}", it.file().unwrap_or(inner).replace('\\', "/"));
        let problems = diagnostics.iter().map(|it| Problem::of(it, file(it))).collect();
        (Self { path: path.to_owned(), files, problems }, loaded.ok())
    }

    /// Bytes are compared because Godot gives a file's time only to the second.
    pub fn is_stale(&self) -> bool {
        self.files.iter().any(|(name, bytes)| bytes_of(name) != *bytes)
    }
}

fn bytes_of(path: &str) -> Option<Vec<u8>> {
    FileAccess::file_exists(path).then(|| FileAccess::get_file_as_bytes(path).to_vec())
}

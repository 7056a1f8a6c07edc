use std::fmt;

use abilium_core::diagnostic as inner;

/// An error or a warning about content.
///
/// It displays as a compiler's message does, with the line and the fault underlined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(pub(super) inner::Diagnostic);

impl Diagnostic {
    /// Whether it stops the content from loading. Otherwise it is a warning.
    pub fn is_error(&self) -> bool {
        self.0.is_error
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The name that was probably meant.
    pub fn suggestion(&self) -> Option<&str> {
        self.0.suggestion.as_deref()
    }

    /// The file, unless the definitions were built in Rust.
    pub fn file(&self) -> Option<&str> {
        self.0.origin.as_ref().map(|origin| &*origin.file)
    }

    /// The line, from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.origin.as_ref().map(|origin| origin.line).filter(|line| *line > 0)
    }

    /// The column, in characters from 1.
    pub fn column(&self) -> Option<usize> {
        self.0.origin.as_ref().map(|origin| origin.column).filter(|column| *column > 0)
    }

    /// The keys that lead to it, such as `effects.Burning.duration`. A fault in how a file is
    /// written, such as an unknown key, has none.
    pub fn path(&self) -> Option<&str> {
        Some(self.0.path.as_str()).filter(|path| !path.is_empty())
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        #[cfg(feature = "content")]
        if let Some(text) = abilium_content::render(&self.0) {
            return f.write_str(&text);
        }
        f.write_str(if self.is_error() { "error: " } else { "warning: " })?;
        match (self.file().or(self.path()), self.line().zip(self.column())) {
            (Some(file), Some((line, column))) => write!(f, "{file}:{line}:{column}: ")?,
            (Some(place), None) => write!(f, "{place}: ")?,
            (None, _) => {}
        }
        f.write_str(self.message())?;
        self.suggestion().map_or(Ok(()), |meant| write!(f, "; did you mean `{meant}`?"))
    }
}

/// Why content did not load: every error that was found in it.
///
/// It displays them all, and so does `Debug`, so that `unwrap` and `?` in `main` are readable.
#[derive(Clone, PartialEq, Eq)]
pub struct ContentError {
    diagnostics: Vec<Diagnostic>,
}

impl ContentError {
    pub(super) fn new(diagnostics: Vec<inner::Diagnostic>) -> Self {
        Self { diagnostics: diagnostics.into_iter().map(Diagnostic).collect() }
    }

    /// The errors and any warnings, in the order of the files.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl fmt::Display for ContentError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, diagnostic) in self.diagnostics.iter().enumerate() {
            write!(f, "{}{diagnostic}", if index == 0 { "" } else { "\n\n" })?;
        }
        Ok(())
    }
}

impl fmt::Debug for ContentError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ContentError {}

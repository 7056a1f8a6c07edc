//! What loading content reports, whether it came from files or from Rust.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use crate::Catalog;
use crate::compile::{Defined, Problem, Use};
use crate::source::Source;

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub file: Arc<str>,
    /// From 1; 0 where the whole file is meant.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
}

/// An error or a warning about content.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnostic {
    pub is_error: bool,
    pub message: String,
    pub suggestion: Option<String>,
    /// The keys that lead to it, such as `effects.Burning.duration`; empty if there are none.
    pub path: String,
    pub origin: Option<Origin>,
    /// The line, or the part of a long line around the fault, and the bytes of it at fault.
    pub excerpt: Option<(String, Range<usize>)>,
}

impl From<Problem<'_>> for Diagnostic {
    fn from(problem: Problem) -> Self {
        let Problem { is_error, message, suggestion, at, .. } = problem;
        Self { is_error, message, suggestion, path: at.to_string(), origin: None, excerpt: None }
    }
}

/// A catalog, with what tools want to know about where it came from.
#[derive(Debug)]
pub struct Loaded {
    pub catalog: Catalog,
    pub warnings: Vec<Diagnostic>,
    /// Sorted and distinct.
    pub uses: Vec<Use>,
    /// The definitions that were written by hand, not implied or imported.
    pub authored: Vec<(Defined, Option<Origin>)>,
    pub excuses: Excuses,
    pub source: Source,
}

/// The definitions that the content's author does not want to be warned of.
#[derive(Debug, Default)]
pub struct Excuses {
    pub may_be_unused: BTreeSet<Defined>,
    pub intended: BTreeSet<Defined>,
}

impl Loaded {
    /// Compiles definitions that come from no file.
    pub fn new(definitions: crate::definitions::Definitions) -> Result<Self, Vec<Diagnostic>> {
        Self::from_source(Source { definitions, redirects: Vec::new() })
    }

    pub fn from_source(mut source: Source) -> Result<Self, Vec<Diagnostic>> {
        let compiled = crate::compile::compile(&mut source.definitions, &source.redirects);
        let diagnostics = compiled.problems.into_iter().map(Diagnostic::from).collect();
        let Some(catalog) = compiled.catalog else { return Err(diagnostics) };
        let authored = compiled.declared.iter().map(|(defined, _)| (*defined, None)).collect();
        Ok(Self {
            catalog,
            warnings: diagnostics,
            uses: compiled.uses,
            authored,
            excuses: Excuses::default(),
            source,
        })
    }
}

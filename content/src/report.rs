//! Collects what is wrong in the files, and works out lines and columns.

use std::ops::Range;
use std::sync::Arc;

use abilium_core::compile::{Problem, Speller};
use abilium_core::diagnostic::{Diagnostic, Origin};

use crate::literal;
use crate::places::{Place, Span};

/// How many bytes of a line are shown on each side of a fault.
const CONTEXT: usize = 120;

pub(crate) struct Source {
    pub name: Arc<str>,
    pub text: Arc<str>,
}

struct Finding {
    span: Option<Span>,
    /// Where a thing that is given twice was given first.
    first: Option<Span>,
    /// Goes at the end of the message.
    remedy: Option<&'static str>,
    diagnostic: Diagnostic,
}

#[derive(Default)]
pub(crate) struct Report {
    pub sources: Vec<Source>,
    pub speller: Speller,
    findings: Vec<Finding>,
}

impl Report {
    pub fn add_source(&mut self, name: &str, text: String) -> (usize, Arc<str>) {
        let text: Arc<str> = text.into();
        self.sources.push(Source { name: name.into(), text: text.clone() });
        (self.sources.len() - 1, text)
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.add(Some(span), None, message.into())
    }

    pub fn warn(&mut self, span: Span, message: impl Into<String>) {
        self.error(span, message).is_error = false;
    }

    pub fn given_twice(&mut self, span: Span, first: Span, message: String) {
        self.add(Some(span), Some(first), message);
    }

    /// An error about a whole file that nothing names.
    pub fn file_error(&mut self, file: &str, message: String) -> &mut Diagnostic {
        let diagnostic = self.add(None, None, message);
        diagnostic.origin = Some(Origin { file: file.into(), line: 0, column: 0 });
        diagnostic
    }

    fn add(&mut self, span: Option<Span>, first: Option<Span>, message: String) -> &mut Diagnostic {
        let diagnostic = Diagnostic { is_error: true, message, ..Diagnostic::default() };
        &mut self.findings.push_mut(Finding { span, first, remedy: None, diagnostic }).diagnostic
    }

    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(|finding| finding.diagnostic.is_error)
    }

    /// Adds a problem with the definitions, unless it only follows from one already reported.
    pub fn add_problem(&mut self, problem: Problem, places: &Place) {
        let Some(place) = places.find(&problem.at) else { return };
        let is_missing = problem.message.starts_with("missing key");
        let like = places.inheritance(&problem.at).filter(|_| !is_missing);
        let span = match problem.within.clone() {
            _ if let Some(like) = like => like.value,
            Some(bytes) if place.is_string => self.within_string(place.value, bytes),
            _ if problem.at.on_name => place.name,
            _ => place.value,
        };
        let first = problem.first.as_ref().and_then(|at| places.find(at)).map(|place| place.name);
        let remedy = (place.is_imported && first.is_some() && problem.at.last_key() == "curves")
            .then_some("; to keep both, name the table as `{ path = \"FILE\", prefix = \"NAME\" }`")
            .or(like.map(|_| " (the key is inherited through `like`)"));
        self.findings.push(Finding { span: Some(span), first, remedy, diagnostic: problem.into() });
    }

    fn within_string(&self, string: Span, bytes: Range<usize>) -> Span {
        let raw = &self.sources[string.file].text[string.start..string.end];
        let locate = |offset| {
            let found = literal::offsets(raw).find(|(decoded, _)| *decoded >= offset);
            found.map_or(string.end, |(_, spelled)| string.start + spelled)
        };
        Span::new(string.file, locate(bytes.start)..locate(bytes.end))
    }

    /// The line and column of each span, in one sweep of the files.
    pub fn origins(&self, spans: &[Option<Span>]) -> Vec<Option<Origin>> {
        let mut order: Vec<(Span, usize)> =
            spans.iter().enumerate().filter_map(|(index, span)| Some(((*span)?, index))).collect();
        order.sort_unstable();
        let mut origins = vec![None; spans.len()];
        for file in order.chunk_by(|a, b| a.0.file == b.0.file) {
            let Some(source) = self.sources.get(file[0].0.file) else { continue };
            let (mut line, mut column) = (1, 1);
            let mut letters = source.text.char_indices().peekable();
            for (span, index) in file {
                while let Some((_, letter)) = letters.next_if(|(offset, _)| *offset < span.start) {
                    (line, column) =
                        if letter == '\n' { (line + 1, 1) } else { (line, column + 1) };
                }
                origins[*index] = Some(Origin { file: source.name.clone(), line, column });
            }
        }
        origins
    }

    /// Everything found, in the order of the files.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        let mut findings = std::mem::take(&mut self.findings);
        findings.sort_by_key(|finding| finding.span);
        let origins = self.origins(&findings.iter().map(|it| it.span).collect::<Vec<_>>());
        let firsts = self.origins(&findings.iter().map(|it| it.first).collect::<Vec<_>>());
        let placed = findings.into_iter().zip(origins).zip(firsts);
        let complete = |((Finding { span, remedy, mut diagnostic, .. }, origin), first): (
            (_, Option<Origin>),
            _,
        )| {
            if let Some(Origin { file, line, .. }) = first {
                diagnostic.message += &format!(", first at {file}:{line}");
            }
            diagnostic.message += remedy.unwrap_or_default();
            diagnostic.excerpt =
                span.and_then(|it| Some(excerpt(&self.sources.get(it.file)?.text, it)));
            diagnostic.origin = origin.or(diagnostic.origin);
            diagnostic
        };
        placed.map(complete).collect()
    }
}

fn excerpt(text: &str, span: Span) -> (String, Range<usize>) {
    let start = text.floor_char_boundary(span.start);
    let before = &text[text.floor_char_boundary(start.saturating_sub(CONTEXT))..start];
    let before = before.rsplit('\n').next().unwrap_or(before);
    let after = &text[start..text.floor_char_boundary(start + CONTEXT)];
    let after = after.split('\n').next().unwrap_or(after);
    let length = after.floor_char_boundary(span.end.saturating_sub(start));
    (format!("{before}{after}"), before.len()..before.len() + length)
}

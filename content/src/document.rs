//! The TOML syntax of one file.

use std::ops::Range;

use abilium_core::compile::brief;
use abilium_core::limits;
use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;

use crate::places::{Place, Span};
use crate::report::Report;

/// A value in a file, with the key that it is under.
#[derive(Clone, Copy)]
pub(crate) struct Node<'n> {
    pub value: &'n DeValue<'n>,
    /// The key as written; empty for an item of a list.
    pub key: &'n str,
    pub key_span: Span,
    pub span: Span,
}

impl<'n> Node<'n> {
    pub fn root(file: usize, value: &'n DeValue<'n>) -> Self {
        let span = Span::new(file, 0..0);
        Self { value, key: "", key_span: span, span }
    }

    /// A table's entries, in the order in which they were written.
    pub fn entries(self) -> Option<Vec<Node<'n>>> {
        let span = |bytes| Span::new(self.span.file, bytes);
        let node = |(key, value): (&'n Spanned<_>, &'n Spanned<DeValue>)| Node {
            value: value.get_ref(),
            key: AsRef::<str>::as_ref(key.get_ref()),
            key_span: span(key.span()),
            span: span(value.span()),
        };
        let mut entries: Vec<Node> = self.value.as_table()?.iter().map(node).collect();
        entries.sort_by_key(|entry| entry.key_span);
        Some(entries)
    }

    pub fn items(self) -> Option<Vec<Node<'n>>> {
        let node = |item: &'n Spanned<DeValue>| {
            let span = Span::new(self.span.file, item.span());
            Node { value: item.get_ref(), key: "", key_span: span, span }
        };
        Some(self.value.as_array()?.iter().map(node).collect())
    }

    /// Whether it is under `key`, give or take letter case and spaces.
    pub fn is_under(self, key: &str) -> bool {
        self.key.trim().eq_ignore_ascii_case(key)
    }

    pub fn place(self) -> Place {
        let is_compound = self.value.is_table() || self.value.is_array();
        let value = if is_compound { self.key_span } else { self.span };
        Place { name: self.key_span, value, is_string: self.value.is_str(), ..Place::default() }
    }

    /// Reports that the value is not what was `expected`.
    pub fn mismatch<T>(self, expected: &str, report: &mut Report) -> Option<T> {
        let found = match self.value {
            DeValue::String(text) => format!("the text `{}`", brief(text)),
            DeValue::Integer(_) | DeValue::Float(_) => "a number".to_owned(),
            DeValue::Boolean(flag) => format!("`{flag}`"),
            DeValue::Datetime(_) => "a date".to_owned(),
            DeValue::Array(_) => "a list".to_owned(),
            DeValue::Table(_) => "a table (a name with dots in it needs quotes)".to_owned(),
        };
        report.error(self.place().value, format!("expected {expected}, found {found}"));
        None
    }
}

/// Parses a file. Gives nothing if its syntax is so wrong that what it holds is in doubt.
pub(crate) fn parse<'t>(file: usize, text: &'t str, report: &mut Report) -> Option<DeValue<'t>> {
    if let Some(bytes) = too_deep(text) {
        let rule = format!("tables and lists may nest at most {} levels deep", limits::NESTING);
        report.error(Span::new(file, bytes), rule);
        return None;
    }
    let (table, errors) = DeTable::parse_recoverable(text);
    let mut errors: Vec<_> =
        errors.iter().map(|it| (it.span().unwrap_or(0..0), it.message())).collect();
    errors.sort_by_key(|(bytes, _)| bytes.start);
    let mut is_sound = true;
    let mut line_end = None;
    for (bytes, message) in errors {
        let start = text.floor_char_boundary(bytes.start);
        if message == "duplicate key" {
            let key = brief(text.get(bytes.clone()).unwrap_or_default());
            report.error(Span::new(file, bytes), format!("`{key}` is defined twice"));
            continue;
        }
        is_sound = false;
        // One slip sets off several errors on its line.
        if line_end.is_none_or(|end| start > end) {
            let line = text[start..].split('\n').next().unwrap_or_default();
            line_end = Some(start + line.len());
            let hint = hint(&text[..start], line);
            report.error(Span::new(file, bytes), format!("not valid TOML: {message}{hint}"));
        }
    }
    is_sound.then(|| DeValue::Table(table.into_inner()))
}

/// Where the nesting passes the limit, if it does.
///
/// The parser limits brackets and dotted keys separately, and together they can overflow the stack.
fn too_deep(text: &str) -> Option<Range<usize>> {
    // The depth inside each open bracket.
    let mut open: Vec<usize> = Vec::new();
    let mut depth = 0;
    for token in toml_parser::Source::new(text).lex() {
        match token.kind() {
            TokenKind::Dot => depth += 1,
            TokenKind::LeftCurlyBracket | TokenKind::LeftSquareBracket => {
                depth += 1;
                open.push(depth);
            }
            TokenKind::RightCurlyBracket | TokenKind::RightSquareBracket => _ = open.pop(),
            TokenKind::Comma | TokenKind::Newline => depth = open.last().copied().unwrap_or(0),
            _ => {}
        }
        if depth > limits::NESTING {
            return Some(token.span().start()..token.span().end());
        }
    }
    None
}

/// Names the likely cause of a syntax error, given the text before it and the rest of its line.
fn hint(before: &str, after: &str) -> &'static str {
    let before = before.rsplit('\n').next().unwrap_or_default();
    let line = [before, after].concat();
    let is_decimal_comma = |three: &[u8]| matches!(three, [b'0'..=b'9', b',', b'0'..=b'9']);
    if line.contains(['“', '”', '‘', '’']) {
        "; replace the curly quotes with straight ones"
    } else if line.contains(|letter: char| letter.is_whitespace() && !letter.is_ascii()) {
        "; replace the non-breaking space with a plain one"
    } else if line.contains(['\u{FEFF}', '\u{200B}']) {
        "; remove the invisible character (a byte order mark or a zero-width space)"
    } else if line.trim_start().starts_with("//") || line.trim_start().starts_with(';') {
        "; a comment starts with `#`"
    } else if line.trim_start().starts_with("```") {
        "; remove the Markdown fence"
    } else if line.as_bytes().windows(3).any(is_decimal_comma) {
        "; write decimals with a point, and no thousands separator"
    } else {
        ""
    }
}

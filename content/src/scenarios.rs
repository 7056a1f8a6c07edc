//! The scripts in a file's `[scenarios]` table.

use std::path::Path;
use std::sync::Arc;

use abilium_core::diagnostic::Diagnostic;

use crate::document::{self, Node};
use crate::files::{Disk, Files};
use crate::literal;
use crate::pack::Pack;
use crate::places::Span;
use crate::report::Report;

/// A named script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Script {
    pub name: String,
    /// The line of the file on which it is named.
    pub line: usize,
    /// Each of its lines, with the line of the file on which that starts.
    pub lines: Vec<(usize, String)>,
}

/// The scripts of one file, in the order written.
pub fn scripts(path: &Path, files: &mut dyn Files) -> Result<Vec<Script>, Vec<Diagnostic>> {
    let mut pack = Pack::new(files);
    let source = pack.open_toml(path, None);
    read(source, pack.report)
}

/// The scripts in TOML text.
pub fn scripts_in_text(text: &str) -> Result<Vec<Script>, Vec<Diagnostic>> {
    let mut disk = Disk;
    let mut pack = Pack::new(&mut disk);
    let source = pack.open_text(text);
    read(source, pack.report)
}

fn read(
    source: Option<(usize, Arc<str>)>,
    mut report: Report,
) -> Result<Vec<Script>, Vec<Diagnostic>> {
    let scripts = source.and_then(|(file, text)| {
        let root = document::parse(file, &text, &mut report)?;
        let tables =
            Node::root(file, &root).entries()?.into_iter().filter(|it| it.is_under("scenarios"));
        let entries =
            tables.filter_map(|it| it.entries().or_else(|| it.mismatch("a table", &mut report)));
        let entries: Vec<Node> = entries.flatten().collect();
        let line_starts: Vec<usize> = text.match_indices('\n').map(|(end, _)| end + 1).collect();
        let line_of = |offset| line_starts.partition_point(|start| *start <= offset) + 1;
        let script = |node: Node| match node.value.as_str() {
            Some(body) => Some(script(node, body, &text, line_of)),
            None => node.mismatch("a script in quotes", &mut report),
        };
        Some(entries.into_iter().filter_map(script).collect())
    });
    scripts.filter(|_| !report.has_errors()).ok_or_else(|| report.finish())
}

fn script(node: Node, body: &str, text: &str, line_of: impl Fn(usize) -> usize) -> Script {
    let Span { start, end, .. } = node.span;
    let mut offsets = literal::offsets(&text[start..end]);
    let mut line_start = 0;
    let lines = body.split_inclusive('\n').map(|line| {
        let spelled = offsets.find(|(decoded, _)| *decoded >= line_start).map_or(0, |it| it.1);
        line_start += line.len();
        (line_of(start + spelled), line.trim_end_matches(['\n', '\r']).to_owned())
    });
    Script { name: node.key.to_owned(), lines: lines.collect(), line: line_of(node.key_span.start) }
}

//! The rows of a CSV file, whichever way a spreadsheet wrote them.

use super::Cell;
use crate::places::Span;
use crate::report::Report;

/// How many rows are looked at to tell the delimiter.
const SAMPLE_ROWS: usize = 100;

/// A row that is not blank, without the empty cells at its end.
pub(super) type Row = Vec<Cell>;

/// The rows that are neither blank nor comments, and the delimiter under which most rows `fit`.
pub(super) fn read(
    file: usize,
    text: &str,
    fits: impl Fn(&Row) -> bool,
    report: &mut Report,
) -> Option<(Vec<Row>, u8)> {
    let text = without_comments(text);
    let score =
        |delimiter: &u8| rows(file, &text, *delimiter).take(SAMPLE_ROWS).filter(&fits).count();
    // The last wins a tie.
    let delimiter = [b'|', b'\t', b';', b','].into_iter().max_by_key(score)?;
    let rows: Vec<Row> = rows(file, &text, delimiter).collect();
    if let Some(cell) = rows.last().and_then(|row| row.last())
        && cell.text.contains('\n')
        && !text.trim_end().trim_end_matches(char::from(delimiter)).ends_with('"')
    {
        report.error(cell.span, "a quote in this row is never closed");
        return None;
    }
    Some((rows, delimiter))
}

/// Overwrites comment lines with spaces, so that a quote in one opens nothing and offsets hold.
fn without_comments(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut is_in_quotes = false;
    for line in text.split_inclusive('\n') {
        if !is_in_quotes && is_comment(line) {
            kept.extend(line.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
        } else {
            is_in_quotes ^= line.matches('"').count() % 2 == 1;
            kept.push_str(line);
        }
    }
    kept
}

/// `sep=;` is how a file tells a spreadsheet its delimiter.
fn is_comment(line: &str) -> bool {
    ["//", "# ", "sep="].iter().any(|start| line.trim_start().starts_with(start))
}

fn rows(file: usize, text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.has_headers(false).flexible(true).delimiter(delimiter);
    // Text in memory, read with no fixed width, has no way to fail.
    let records = reader.from_reader(text.as_bytes()).into_records().flatten();
    records
        .map(move |record| row(file, text, &record))
        .filter(|row| row.first().is_some_and(|cell| !is_comment(&cell.text)))
}

fn row(file: usize, text: &str, record: &csv::StringRecord) -> Row {
    let mut next = record.position().map_or(0, |position| position.byte() as usize);
    next = text.len() - text[text.floor_char_boundary(next)..].trim_start_matches('\n').len();
    let cell = |raw: &str| {
        let is_quoted = text.as_bytes().get(next) == Some(&b'"');
        let inner_quotes = if is_quoted { raw.matches('"').count() } else { 0 };
        let start = next + usize::from(is_quoted) + (raw.len() - raw.trim_start().len());
        next += raw.len() + inner_quotes + 2 * usize::from(is_quoted) + 1;
        // A quote after a space is plain text to the CSV reader.
        let text = raw.trim_matches(|letter: char| letter.is_whitespace() || letter == '"');
        Cell {
            text: text.to_owned(),
            span: Span::new(file, start..start + raw.trim().len()),
            row_width: record.len(),
        }
    };
    let mut row: Row = record.iter().map(cell).collect();
    row.truncate(row.iter().rposition(|cell| !cell.text.is_empty()).map_or(0, |last| last + 1));
    row
}

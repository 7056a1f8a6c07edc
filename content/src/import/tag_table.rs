//! Tag lists in CSV files.

use super::Imported;
use super::rows::{self, Row};
use crate::places::Span;
use crate::report::Report;

fn tag_column(row: &Row) -> Option<usize> {
    row.iter().rposition(|cell| cell.text.eq_ignore_ascii_case("tag"))
}

pub(super) fn read(file: usize, text: &str, report: &mut Report) -> Option<Imported> {
    let (rows, _) = rows::read(file, text, |row| tag_column(row).is_some(), report)?;
    // Whatever is above the header is a title.
    let header = rows.iter().enumerate().find_map(|(index, row)| Some((index, tag_column(row)?)));
    let Some((header, column)) = header else {
        let span = rows.first().map_or(Span::new(file, 0..0), |row| row[0].span);
        report.error(span, "a tag table needs a header row with a column named `Tag`");
        return None;
    };
    let repeats_header = |row: &Row| {
        row.len() == rows[header].len()
            && row.iter().zip(&rows[header]).all(|(a, b)| a.text == b.text)
    };
    let body = rows[header + 1..].iter().filter(|row| !repeats_header(row));
    let tags = body.filter_map(|row| row.get(column)).filter(|cell| !cell.text.is_empty());
    Some(Imported { tags: tags.cloned().collect(), ..Imported::default() })
}

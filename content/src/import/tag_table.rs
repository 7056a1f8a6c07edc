//! Tag lists in CSV files.

use super::rows::{self, Row};
use super::values::tag_in;
use super::{Cell, Imported};
use crate::places::Span;
use crate::report::Report;

fn tag_column(row: &Row) -> Option<usize> {
    row.iter().rposition(|cell| cell.text.eq_ignore_ascii_case("tag"))
}

pub(super) fn read(file: usize, text: &str, report: &mut Report) -> Option<Imported> {
    let (rows, _) = rows::read(file, text, |row| tag_column(row).is_some(), report)?;
    // Whatever is above the header is a title.
    let header = rows.iter().enumerate().find_map(|(index, row)| Some((index, tag_column(row)?)));
    let Some((header, mut column)) = header else {
        let span = rows.first().map_or(Span::new(file, 0..0), |row| row[0].span);
        report.error(span, "a tag table needs a header row with a column named `Tag`");
        return None;
    };
    let mut tags = Vec::new();
    let is_like_header = |row: &Row| {
        let is_heading =
            |cell: &Cell| rows[header].iter().any(|it| it.text.eq_ignore_ascii_case(&cell.text));
        row[0].text == "---" || row.iter().all(is_heading)
    };
    for row in &rows[header + 1..] {
        match tag_column(row).filter(|_| is_like_header(row)) {
            // Another table on the same sheet.
            Some(moved) => column = moved,
            None => tags
                .extend(row.get(column).and_then(|it| Some(Cell::new(tag_in(&it.text)?, it.span)))),
        }
    }
    Some(Imported { tags, ..Imported::default() })
}

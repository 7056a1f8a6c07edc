//! Curve tables: a name, then a column for each level.

use abilium_core::compile::brief;

use super::numbers::{Notation, looks_numeric};
use super::rows::{self, Row};
use super::{Cell, Imported, Points};
use crate::places::Span;
use crate::report::Report;

fn has_numbers(row: &Row) -> bool {
    row[1..].iter().any(|cell| looks_numeric(&cell.text))
}

pub(super) fn read(file: usize, text: &str, report: &mut Report) -> Option<Imported> {
    let (rows, delimiter) = rows::read(file, text, has_numbers, report)?;
    let tables = from_header(&rows);
    let Some(first) = tables.first() else {
        let span = rows.first().map_or(Span::new(file, 0..0), |row| row[0].span);
        report.error(span, "a curve table needs a header row of levels, such as `Name,1,5,10`");
        return None;
    };
    let names = name_column(first, &tables[1..]);
    let cells = tables.iter().flat_map(|row| row.iter().skip(names + 1));
    let notation = Notation::of(cells.map(|cell| cell.text.as_str()), delimiter);
    let is_header = |row: &Row| {
        let (corner, first_corner) = (&row[names].text, &first[names].text);
        let repeats =
            row.len() == first.len() && row.iter().zip(first).all(|(a, b)| a.text == b.text);
        repeats
            || corner == "---"
            || !corner.is_empty() && corner.eq_ignore_ascii_case(first_corner)
    };
    let mut curves = Vec::new();
    for table in tables.chunk_by(|_, next| !is_header(next)) {
        let levels = levels(&table[0][names + 1..], notation, report)?;
        warn_of_short_rows(table, report);
        curves.extend(
            table[1..].iter().filter_map(|row| curve(&row[names..], &levels, notation, report)),
        );
    }
    Some(Imported { curves, ..Imported::default() })
}

/// Whether the row starts as headers do.
fn has_heading(row: &Row) -> bool {
    let corner =
        row.iter().take_while(|it| !looks_numeric(&it.text)).last().map_or("", |it| &it.text);
    ["", "---", "name", "level", "levels", "curve"].iter().any(|it| corner.eq_ignore_ascii_case(it))
}

/// The rows after any titles.
///
/// A row as wide as the numbers below it is a header even if it has no levels: to skip it would
/// silently make a header of the first curve.
fn from_header(rows: &[Row]) -> &[Row] {
    let Some(numeric) = rows.iter().position(|row| filled(row) > 1 && has_numbers(row)) else {
        return &[];
    };
    // A title may hold a number, such as a year.
    let is_title = |pair: &[Row]| {
        !has_heading(&pair[0]) && has_heading(&pair[1]) && filled(&pair[0]) <= filled(&pair[1])
    };
    let is_below_header = rows[..numeric].last().is_some_and(has_heading);
    if !is_below_header && rows.len() > numeric + 2 && is_title(&rows[numeric..]) {
        return &rows[numeric + 1..];
    }
    let above =
        rows[..numeric].last().filter(|row| filled(row) > 1 && row.len() >= rows[numeric].len());
    &rows[numeric - usize::from(above.is_some())..]
}

/// How many cells hold something, counting the first always: a header's may be empty.
fn filled(row: &Row) -> usize {
    1 + row[1..].iter().filter(|cell| !cell.text.is_empty()).count()
}

/// The column of names, which is not the first if the sheet has empty columns on its left.
fn name_column(header: &Row, body: &[Row]) -> usize {
    let indent = |row: &Row| {
        let empty = row.iter().take_while(|cell| cell.text.is_empty()).count();
        // A number is a value or a level, so the empty cell before it is where its name should be.
        empty.saturating_sub(looks_numeric(&row[empty].text).into())
    };
    body.iter().map(indent).fold(indent(header), usize::min)
}

/// Unreal's export leaves out the levels that a curve skips, so its other values move to the left.
fn warn_of_short_rows(table: &[Row], report: &mut Report) {
    let is_short = |row: &&Row| filled(row) > 1 && row[0].row_width < table[0].len();
    for row in table[1..].iter().filter(is_short) {
        let message = "this row is shorter than its header, so its values may be under the wrong levels; \
            give it an empty cell for each level that it skips, or export the table as JSON";
        report.warn(row[0].span, message);
    }
}

/// The level of each column, if it has one.
fn levels(cells: &[Cell], notation: Notation, report: &mut Report) -> Option<Vec<Option<f64>>> {
    let mut last = None;
    let mut level = |cell: &Cell| {
        let fault = match notation.parse(&cell.text) {
            _ if cell.text.is_empty() => return Some(None),
            Ok(level) if last.is_none_or(|last| level > last) => {
                last = Some(level);
                return Some(last);
            }
            Ok(level) => format!("they must rise, but {level} does not"),
            Err(fault) => fault,
        };
        report.error(cell.span, format!("a curve table's first row holds its levels: {fault}"));
        None
    };
    cells.iter().map(&mut level).collect()
}

fn curve(
    row: &[Cell],
    levels: &[Option<f64>],
    notation: Notation,
    report: &mut Report,
) -> Option<(Cell, Points)> {
    let (name, values) = row.split_first()?;
    if values.is_empty() {
        report.warn(
            name.span,
            format!("the row `{}` has no values, so it is skipped", brief(&name.text)),
        );
        return None;
    }
    let mut points = Vec::new();
    for (column, cell) in values.iter().enumerate().filter(|(_, cell)| !cell.text.is_empty()) {
        let Some(level) = levels.get(column).copied().flatten() else {
            let hint = "if a comma is a decimal mark, put the number in quotes";
            report.error(cell.span, format!("this value has no level above it; {hint}"));
            break;
        };
        let value = notation.parse(&cell.text).map_err(|fault| _ = report.error(cell.span, fault));
        points.push((level, value.unwrap_or(1.0)));
    }
    // After an error the curve is still declared, so that its uses are not errors too.
    if points.is_empty() {
        points.push((0.0, 1.0));
    }
    Some((name.clone(), points))
}

//! Tables as Unreal exports them to JSON: a list with an object for each row.

use abilium_core::compile::brief;
use serde_json::{Map, Value};

use super::values::tag_in;
use super::{Cell, Imported, Points};
use crate::places::Span;
use crate::report::Report;

type Row = Map<String, Value>;

/// Each row with the place where it starts.
fn rows(file: usize, text: &str, report: &mut Report) -> Option<Vec<(Row, Span)>> {
    let parsed = serde_json::from_str::<Vec<&serde_json::value::RawValue>>(text).map_err(|error| {
        let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or(text);
        let message = format!("a table in JSON is a list with an object for each row: {error}");
        report.error(Span::of(file, text, line), message);
    });
    let row = |raw: &serde_json::value::RawValue| {
        let span = Span::of(file, text, &raw.get()[..1]);
        let row = serde_json::from_str(raw.get()).map(|row| (row, span));
        row.map_err(|_| _ = report.error(span, "a row must be an object, with finite numbers")).ok()
    };
    parsed.ok()?.into_iter().map(row).collect()
}

fn is_key(key: &str, wanted: &str) -> bool {
    key.trim().eq_ignore_ascii_case(wanted)
}

fn member<'r>(row: &'r Row, wanted: &str) -> Option<&'r Value> {
    row.iter().find(|(key, _)| is_key(key, wanted)).map(|(_, value)| value)
}

pub(super) fn read_tags(file: usize, text: &str, report: &mut Report) -> Option<Imported> {
    let mut tags = Vec::new();
    for (row, span) in rows(file, text, report)? {
        let tag = member(&row, "Tag");
        let tag = tag.and_then(|it| member(it.as_object()?, "TagName")).or(tag);
        let Some(tag) = tag.and_then(Value::as_str) else {
            report.error(span, "each row of a tag table needs a `Tag` that is text");
            return None;
        };
        tags.extend(tag_in(tag).map(|tag| Cell::new(tag, span)));
    }
    Some(Imported { tags, ..Imported::default() })
}

pub(super) fn read_curves(file: usize, text: &str, report: &mut Report) -> Option<Imported> {
    let mut curves = Vec::new();
    for (row, span) in rows(file, text, report)? {
        match curve(&row) {
            Ok((name, points)) if points.is_empty() => {
                report.warn(
                    span,
                    format!("the row `{}` has no values, so it is skipped", brief(name)),
                );
            }
            Ok((name, points)) => curves.push((Cell::new(name, span), points)),
            Err(fault) => {
                report.error(span, fault);
                return None;
            }
        }
    }
    Some(Imported { curves, ..Imported::default() })
}

fn curve(row: &Row) -> Result<(&str, Points), String> {
    let name = member(row, "Name").and_then(Value::as_str);
    let name = name.ok_or("each row of a curve table needs a `Name` that is text")?.trim();
    let number = |text: &str| text.trim().parse().ok().filter(|it: &f64| it.is_finite());
    let mut points = Vec::new();
    for (key, value) in row.iter().filter(|(key, value)| !is_key(key, "Name") && !value.is_null()) {
        let (name, shown) = (brief(name), brief(key));
        let level = number(key).ok_or_else(|| format!("`{shown}` of `{name}` is not a level"))?;
        let value = value.as_f64().or_else(|| number(value.as_str()?));
        points.push((level, value.ok_or_else(|| format!("`{name}` has no number at {shown}"))?));
    }
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok((name, points))
}

//! The output of `abilium check --json`.

use std::collections::BTreeSet;

use abilium::{Diagnostic, Kind};
use serde_json::{Map, Value, json};

use super::survey::{Definition, LISTS, Survey};

/// The names in all the packs together, and the details of each.
pub fn of(surveys: &[Survey], passes: bool) -> Value {
    let mut report = json!({ "ok": passes });
    for (kind, list) in LISTS {
        let definitions = surveys.iter().flat_map(|survey| survey.of_kind(kind));
        report[list] = json!(definitions.map(|it| &it.name).collect::<BTreeSet<_>>());
    }
    report["packs"] = surveys.iter().map(pack).collect();
    report
}

fn pack(survey: &Survey) -> Value {
    let diagnostics = |are_errors| -> Value {
        survey.diagnostics.iter().filter(|it| it.is_error() == are_errors).map(diagnostic).collect()
    };
    let summaries = survey.of_kind(Kind::Ability).map(|it| (it.name.clone(), json!(it.summary)));
    let used_by = LISTS.map(|(kind, list)| {
        (list.to_owned(), survey.of_kind(kind).map(|it| (it.name.clone(), users(it))).collect())
    });
    json!({
        "path": survey.path,
        "errors": diagnostics(true),
        "warnings": diagnostics(false),
        "summaries": summaries.collect::<Map<_, _>>(),
        "used_by": Map::from_iter(used_by),
    })
}

fn users(definition: &Definition) -> Value {
    let user = |(kind, name): &(Kind, String)| json!({ "kind": kind.to_string(), "name": name });
    definition.users.iter().map(user).collect()
}

fn diagnostic(it: &Diagnostic) -> Value {
    json!({
        "message": it.message(),
        "suggestion": it.suggestion(),
        "file": it.file(),
        "line": it.line(),
        "column": it.column(),
    })
}

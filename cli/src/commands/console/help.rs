//! `help` and `list`.

use abilium::{AbilityId, AttributeId, Catalog, EffectId, Id, TagId, TemplateId};
use abilium_tools::script::{Fault, READINGS, VERBS, Words};

use super::{OWN_VERBS, command_names, first_word};

const OTHER_EXPECTATIONS: [(&str, &str); 3] = [
    ("expect E.ATTRIBUTE = V", "An attribute's current value."),
    ("expect events KIND = N", "How many such events there have been."),
    ("expect payloads = N", "How many payloads are in flight."),
];
const COMPARISONS: &str =
    "In place of `= V`: `!=`, `<`, `<=`, `>`, `>=`, `= V within D` or `between A and B`.";

pub(super) fn help(words: &mut Words<'_>) -> Result<Vec<String>, Fault> {
    let mut commands = VERBS.iter().map(|verb| (verb.usage, verb.about)).chain(OWN_VERBS);
    if words.rest().is_empty() {
        let fails = ("COMMAND fails CODE", "Checks that a command is refused and changes nothing.");
        let mut lines = table(commands.chain([fails]));
        lines.push("E is an entity's name. `help expect` lists what can be checked.".to_owned());
        return Ok(lines);
    }
    let name = words.word("a command")?;
    words.end()?;
    if name.eq_ignore_ascii_case("expect") {
        let readings = READINGS.iter().map(|reading| (reading.usage, reading.about));
        let mut lines = table(OTHER_EXPECTATIONS.into_iter().chain(readings));
        lines.push(COMPARISONS.to_owned());
        return Ok(lines);
    }
    let command = commands.find(|(usage, _)| first_word(usage).eq_ignore_ascii_case(name));
    Ok(table([command.ok_or_else(|| Fault::unknown("command", name, command_names()))?]))
}

fn table(rows: impl IntoIterator<Item = (&'static str, &'static str)>) -> Vec<String> {
    const WIDTH: usize = 32;
    let row = |(usage, about): (&str, &str)| match usage.len() {
        ..=WIDTH => format!("  {usage:WIDTH$}  {about}"),
        _ => format!("  {usage}\n  {:WIDTH$}  {about}", ""),
    };
    rows.into_iter().map(row).collect()
}

pub(super) fn list(catalog: &Catalog, words: &mut Words<'_>) -> Result<Vec<String>, Fault> {
    let mut lists = vec![
        ("templates", names::<TemplateId>(catalog)),
        ("abilities", names::<AbilityId>(catalog)),
        ("effects", names::<EffectId>(catalog)),
        ("attributes", names::<AttributeId>(catalog)),
        ("tags", names::<TagId>(catalog)),
    ];
    if let Some(chosen) = lists.iter().position(|(kind, _)| words.takes(kind)) {
        lists = vec![lists.swap_remove(chosen)];
    }
    words.end()?;
    Ok(lists.iter().map(|(kind, names)| format!("{kind}: {}", names.join(", "))).collect())
}

pub(super) fn names<I: Id>(catalog: &Catalog) -> Vec<&str> {
    catalog.ids::<I>().filter_map(|id| catalog.name(id)).collect()
}

//! The manual's tables list what the runtime has.

use abilium::{Code, EventKind, Time};
use abilium_core::limits;

const RULES: &str = include_str!("../../docs/rules.md");
const LIMITS: &str = include_str!("../../docs/limits.md");

fn cells(line: &str) -> Vec<&str> {
    line.split('|').skip(1).map(str::trim).collect()
}

/// The rows of the table whose first heading is `heading`.
fn table<'a>(page: &'a str, heading: &str) -> impl Iterator<Item = Vec<&'a str>> {
    let from_heading = page.lines().map(cells).skip_while(move |row| row.first() != Some(&heading));
    from_heading.skip(2).take_while(|row| !row.is_empty())
}

#[test]
fn every_refusal_code_is_listed_with_its_number() {
    let listed: Vec<_> = table(RULES, "Code").map(|row| format!("{} {}", row[0], row[1])).collect();
    let all: Vec<_> = Code::ALL.iter().map(|code| format!("`{code}` {}", *code as u8)).collect();
    assert_eq!(listed, all, "update the table of codes in docs/rules.md");
}

#[test]
fn every_kind_of_event_is_listed() {
    let listed: Vec<_> = table(RULES, "Event").map(|row| row[0].trim_matches('`')).collect();
    let all: Vec<_> = EventKind::ALL.iter().map(|kind| kind.name()).collect();
    assert_eq!(listed, all, "update the table of events in docs/rules.md");
}

#[test]
fn every_capacity_is_listed_with_its_value_and_its_code() {
    let capacities = [
        ("Tags", limits::TAGS),
        ("Abilities", limits::GRANTS),
        ("Running cooldown groups", limits::GROUPS),
        ("Instances", limits::INSTANCES),
        ("Modified attributes", limits::MODIFIED_ATTRIBUTES),
        ("Vital", limits::VITALS),
        ("Combat", limits::COMBAT),
        ("Support", limits::SUPPORT),
        ("Regeneration", limits::REGEN_RULES),
        ("Modifiers", limits::MODIFIERS),
        ("Triggers", limits::TRIGGERS),
        ("`let`", limits::LETS),
        ("Captures", limits::CAPTURES),
        ("Typed states", limits::STATES),
        ("Parameters", limits::PARAMETERS),
        ("Effects in a list", limits::LISTED_EFFECTS),
        ("Recipients", limits::RECIPIENTS),
        ("Results", limits::RECIPIENTS),
        ("Depth", limits::CHAIN_DEPTH.into()),
        ("Reactions", limits::CHAIN_LENGTH as usize),
        ("Instants", limits::INSTANTS as usize),
        ("Years on the clock", (Time::LONGEST.seconds() / (365.25 * 86_400.0)) as usize),
    ];
    for (name, value) in capacities {
        let row = LIMITS.lines().find(|line| line.starts_with(&format!("| {name}"))).expect(name);
        assert_eq!(cells(row)[1].replace(',', ""), value.to_string(), "{name}");
    }
    let at_limits = ["_capacity", "_limit", "_full"];
    for code in
        Code::ALL.iter().filter(|code| at_limits.iter().any(|end| code.name().ends_with(end)))
    {
        assert!(LIMITS.contains(&format!("`{code}`")), "docs/limits.md leaves out {code}");
    }
}

//! A failing case as a content pack with a scenario that `abilium test` can run.

use abilium::EventKind;

use crate::content::{Pack, names};
use crate::facts::{Fact, PHASES};
use crate::operation::{
    Case, Change, FOREVER, NAME_STRIDE, Name, Operation, Parameters, TICKS_PER_SECOND, Use,
};
use crate::trial::{Disagreement, Line, Trial};

pub fn scenario(title: &str, case: &Case, trial: &Trial<'_>, found: &Disagreement) -> String {
    let (pack, options) = (&case.pack, &case.options);
    let mut lines = Vec::new();
    lines.extend(options.instant_budget.map(|instants| format!("limit instants {instants}")));
    lines.extend(options.queue_capacity.map(|commands| format!("limit queues {commands}")));
    lines.extend(trial.lines.iter().map(|performed| line(pack, performed)));
    lines.extend(expectation(pack, found));
    // Counting events is what makes a script subscribe to them.
    lines.extend(options.subscriptions.iter().map(|kind| event_count(trial, *kind)));
    let script = lines.join("\n");
    format!("{}\n[scenarios]\n\"{title}\" = \"\"\"\n{script}\n\"\"\"\n", pack.to_toml_for(&script))
}

fn event_count(trial: &Trial<'_>, kind: EventKind) -> String {
    let count = trial.event_kinds.iter().filter(|recorded| **recorded == kind).count();
    format!("expect events {} >= {count}", kind.name())
}

fn line(pack: &Pack, (operation, verdict): &Line) -> String {
    let command = match operation {
        Operation::Spawn { name, template, at: [x, y] } => {
            let place = if [*x, *y] == [0.0; 2] { String::new() } else { format!(" at {x} {y} 0") };
            format!("spawn e{name} {}{place}", names::template(*template))
        }
        Operation::Despawn(name) => format!("despawn e{name}"),
        Operation::Move(name, [x, y]) => format!("move e{name} {x} {y} 0"),
        Operation::Direct(name, made) => change(pack, *name, made),
        Operation::Queue(name, queued) => format!("queue {}", change(pack, *name, queued)),
        Operation::Ask(name, asked) => format!("# preview e{name} {}", usage(asked)),
        Operation::Land(name, landing) => {
            let condition = if landing.respects_affects { " if affected" } else { "" };
            format!("land on e{name}{condition}{}", with(&landing.parameters))
        }
        Operation::Advance(ticks) => format!("advance {}", seconds(*ticks as f64)),
        Operation::Checkpoint(slot) => format!("checkpoint{}", label(*slot)),
        Operation::Rewind(slot) => format!("rewind{}", label(*slot)),
        Operation::Reload => "reload".to_owned(),
        // Scripts have no words for these.
        Operation::QuickSave
        | Operation::QuickLoad
        | Operation::Stream(..)
        | Operation::Relocate(_) => format!("# {operation:?}"),
    };
    // Scripts cannot name a summon.
    let names_summon = operation.names().into_iter().flatten().any(is_summon);
    let command = if names_summon { format!("# {command}") } else { command };
    command + &verdict.err().map(|code| format!(" fails {code}")).unwrap_or_default()
}

fn is_summon(name: Name) -> bool {
    !name.is_multiple_of(NAME_STRIDE)
}

fn label(slot: usize) -> String {
    if slot == 0 { String::new() } else { format!(" c{slot}") }
}

fn change(pack: &Pack, name: Name, change: &Change) -> String {
    match change {
        Change::Set(index, value) => format!("set e{name} {} {value:?}", names::attribute(*index)),
        Change::Add(index, value) => format!("add e{name} {} {value:?}", names::attribute(*index)),
        Change::Tag(tag) => format!("tag e{name} {}", names::tag(pack, *tag)),
        Change::Untag(tag) => format!("untag e{name} {}", names::tag(pack, *tag)),
        Change::Apply { effect, source, parameters } => {
            let (effect, source) = (names::effect(*effect), clause("from", *source));
            format!("apply {effect} to e{name}{source}{}", with(parameters))
        }
        Change::Remove(effect) => format!("remove {} from e{name}", names::effect(*effect)),
        Change::Damage { amount, damage_type, source } => {
            let typed = damage_type.map(|index| format!(" as {}", names::damage_type(index)));
            let source = clause("from", *source);
            format!("damage e{name} {amount:?}{}{source}", typed.unwrap_or_default())
        }
        Change::Kill(killer) => format!("kill e{name}{}", clause("by", *killer)),
        Change::Revive(health) => format!("revive e{name} {health:?}"),
        Change::Grant(ability) => format!("grant e{name} {}", names::ability(*ability)),
        Change::Revoke(ability) => format!("revoke e{name} {}", names::ability(*ability)),
        Change::Activate(used) => format!("activate e{name} {}", usage(used)),
        Change::Release(used) => format!("release e{name}{}", aim(used)),
        Change::Signal { tag, other, parameters } => format!(
            "signal e{name} {}{}{}",
            names::tag(pack, *tag),
            clause("by", *other),
            with(parameters)
        ),
        Change::Cancel => format!("cancel e{name}"),
        Change::Interrupt => format!("interrupt e{name}"),
    }
}

fn usage(usage: &Use) -> String {
    names::ability(usage.ability) + &aim(usage)
}

fn aim(usage: &Use) -> String {
    let target = if usage.is_miss { " on nobody".to_owned() } else { clause("on", usage.target) };
    target + &with(&usage.parameters)
}

fn clause(word: &str, name: Option<Name>) -> String {
    name.map(|name| format!(" {word} e{name}")).unwrap_or_default()
}

fn with(parameters: &Parameters) -> String {
    let pairs = parameters.iter().map(|(at, value)| format!(" {}={value}", names::PARAMETERS[*at]));
    if parameters.is_empty() {
        String::new()
    } else {
        format!(" with{}", pairs.collect::<String>())
    }
}

fn seconds(ticks: f64) -> f64 {
    if ticks == FOREVER as f64 { f64::INFINITY } else { ticks / TICKS_PER_SECOND as f64 }
}

/// What the runtime did, as comments, and an `expect` that it fails if scripts can read the fact.
fn expectation(pack: &Pack, found: &Disagreement) -> Vec<String> {
    match found {
        Disagreement::Verdict { expected, actual } => {
            vec![format!("# expected {expected:?}, but the runtime gave {actual:?}")]
        }
        Disagreement::Fact { name, fact, expected, actual } => {
            let remark = format!("# e{name} {fact:?}: expected {expected:?}, actual {actual:?}");
            let reading = reading(pack, *fact, *expected).map(|it| format!("expect e{name}{it}"));
            [remark].into_iter().chain(reading.filter(|_| !is_summon(*name))).collect()
        }
        Disagreement::Events { kind, expected, actual } => {
            let sides = [("expected", expected), ("actual", actual)].into_iter();
            let notes = sides
                .flat_map(|(side, notes)| notes.iter().map(move |it| format!("# {side} {it:?}")));
            [format!("# the `{}` events differ", kind.name())].into_iter().chain(notes).collect()
        }
        Disagreement::Other(text) => text.lines().map(|line| format!("# {line}")).collect(),
    }
}

fn reading(pack: &Pack, fact: Fact, value: f64) -> Option<String> {
    let time = seconds(value);
    Some(match fact {
        Fact::Phase => format!(" phase = {}", PHASES[value as usize]),
        Fact::Base(index) => format!(" base {} = {value:?}", names::attribute(index)),
        Fact::Value(index) => format!(".{} = {value:?}", names::attribute(index)),
        Fact::Tag(index) => format!(" tag {} = {value}", names::tag(pack, index)),
        Fact::Stacks(index) => format!(" stacks {} = {value}", names::effect(index)),
        Fact::Remaining(index) => format!(" remaining {} = {time}", names::effect(index)),
        Fact::Cooldown(index) => format!(" cooldown {} = {time}", names::ability(index)),
        Fact::Charges(index) => format!(" charges {} = {value}", names::ability(index)),
        Fact::Recharge(index) => format!(" recharge {} = {time}", names::ability(index)),
        Fact::Group(index) => format!(" group {} = {time}", names::group(index)),
        _ => return None,
    })
}

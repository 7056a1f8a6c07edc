//! `show`: an entity, with how each of its values comes about.

use abilium::{
    ActiveEffect, AttributeReport, Casting, Contribution, EntityView, Grant, Operation, Team, Time,
};
use abilium_tools::script::{Fault, Session, Words, phase_name};

use abilium_tools::script::wording::{Names, figure, place, span};

pub(super) fn show(session: &Session, words: &mut Words<'_>) -> Result<Vec<String>, Fault> {
    let (names, view) = (Names(session), session.runtime().view(session.world()));
    if words.rest().is_empty() {
        let handles = session.roster().names().filter_map(|name| session.roster().get(name));
        let present = handles.filter_map(|entity| view.get(entity).ok());
        let time = format!("time {}", span(view.now()));
        return Ok([time].into_iter().chain(present.map(|it| heading(names, it))).collect());
    }
    let entity = view.get(session.roster().read(words)?)?;
    words.end()?;
    let all = entity.inspect();
    let mut lines = vec![heading(names, entity)];
    let mut section = |title: &str, rows: Vec<(&str, String)>| {
        let width = rows.iter().map(|(name, _)| name.chars().count()).max();
        lines.extend(width.map(|_| format!("  {title}")));
        let width = width.unwrap_or(0);
        lines.extend(rows.iter().map(|(name, text)| format!("    {name:width$}  {text}")));
    };
    let attributes = all.attributes.iter().map(|it| (names.of(it.attribute), attribute(names, it)));
    section("attributes", attributes.collect());
    section(
        "tags",
        all.tags.iter().map(|it| (names.of(it.tag), format!("x{}", it.count))).collect(),
    );
    section(
        "effects",
        all.effects.iter().map(|it| (names.of(it.effect), effect(names, it))).collect(),
    );
    section("abilities", all.grants.iter().map(|it| (names.of(it.ability), grant(it))).collect());
    section(
        "groups",
        all.groups.iter().map(|it| (names.of(it.group), span(it.remaining) + " left")).collect(),
    );
    let states = all.states.iter().map(|it| (names.of(it.tag), session.state_text(it.value)));
    section("states", states.collect());
    Ok(lines)
}

fn heading(names: Names<'_>, entity: EntityView<'_>) -> String {
    let (name, template) = (names.entity(entity.entity()), names.of(entity.template()));
    let mut parts = vec![format!("{name}: {template} at {}", place(entity.position()))];
    if entity.team() != Team::NONE {
        parts.push(format!("team {}", names.0.team_name(entity.team())));
    }
    let phase = phase_name(entity.activity());
    parts.push(
        entity.casting().map_or(phase.to_owned(), |it| format!("{phase} {}", cast(names, it))),
    );
    parts.extend(entity.is_backlogged().then(|| "backlogged".to_owned()));
    parts.join(", ")
}

fn cast(names: Names<'_>, cast: Casting) -> String {
    let target = cast.target.map(|id| format!(" on {}", names.id(id))).unwrap_or_default();
    let pulses =
        if cast.is_channel { format!(", {} pulses so far", cast.pulses) } else { String::new() };
    format!("{}{target} ({} left{pulses})", names.of(cast.ability), span(cast.remaining))
}

/// As in `36 = (base 10 + 6 Rage) * (100% + 50% Rage) * 1.5 Rage`.
fn attribute(names: Names<'_>, report: &AttributeReport) -> String {
    let (paused, active): (Vec<&Contribution>, _) =
        report.contributions.iter().partition(|it| it.is_paused);
    let terms = |operation| -> String {
        let chosen = active.iter().filter(|it| it.operation == operation);
        chosen.map(|it| format!(" {}", term(names, it))).collect()
    };
    let (adds, percents, factors) =
        (terms(Operation::Add), terms(Operation::Percent), terms(Operation::Multiply));
    let mut sum = format!("base {}{adds}", figure(report.base));
    let is_scaled = !percents.is_empty() || !factors.is_empty();
    if is_scaled && !adds.is_empty() {
        sum = format!("({sum})");
    }
    if !percents.is_empty() {
        sum += &format!(" * (100%{percents})");
    }
    sum += &factors;
    if let Some(newest) = active.iter().rfind(|it| it.operation == Operation::Set) {
        sum = format!("{}, hiding {sum}", term(names, newest));
    }
    let bounds = [("min", report.min), ("max", report.max)];
    let bounds = bounds.iter().filter(|(_, bound)| bound.is_finite());
    let notes = (bounds.map(|(name, bound)| format!("; {name} {}", figure(*bound))))
        .chain(paused.iter().map(|it| format!("; paused: {}", term(names, it))));
    format!("{} = {sum}{}", figure(report.value), notes.collect::<String>())
}

fn term(names: Names<'_>, it: &Contribution) -> String {
    let (sign, size) = (if it.magnitude < 0.0 { '-' } else { '+' }, figure(it.magnitude.abs()));
    let effect = names.of(it.effect);
    let stacks = if it.stacks > 1 { format!(" x{}", it.stacks) } else { String::new() };
    match it.operation {
        Operation::Add => format!("{sign} {size} {effect}{stacks}"),
        Operation::Percent => format!("{sign} {size}% {effect}{stacks}"),
        Operation::Multiply => format!("* {} {effect}{stacks}", figure(it.magnitude)),
        _ => format!("set to {} by {effect}", figure(it.magnitude)),
    }
}

fn effect(names: Names<'_>, it: &ActiveEffect) -> String {
    let parts = [
        Some(format!("from {}", names.id(it.source))),
        (it.stacks > 1).then(|| format!("{} stacks", it.stacks)),
        (it.remaining != Time::FOREVER).then(|| span(it.remaining) + " left"),
        it.next_pulse.map(|time| format!("next period in {}", span(time))),
        it.shield.map(|pool| format!("absorbs {}", figure(pool))),
        it.is_paused.then(|| "paused".to_owned()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn grant(it: &Grant) -> String {
    let recharging = it.charges.filter(|charges| charges.recharge > Time::ZERO);
    let parts = [
        Some(match it.cooldown {
            Time::ZERO => "off cooldown".to_owned(),
            left => format!("cooldown {}", span(left)),
        }),
        it.charges.map(|charges| format!("{} of {} charges", charges.held, charges.max)),
        recharging.map(|charges| format!("next in {}", span(charges.recharge))),
        (!it.is_direct).then(|| "from an effect".to_owned()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

//! The selected unit, as the page shows it.

use abilium::{
    ActiveEffect, AttributeReport, Casting, Contribution, EntityView, Grant, Operation, Time,
};
use serde_json::{Value, json};

use super::map::Map;
use super::names::Names;
use crate::script::{phase_name, state_text};

pub(super) fn of(names: Names<'_>, map: &mut Map, unit: EntityView<'_>) -> Value {
    let (all, catalog, side) = (unit.inspect(), names.catalog, map.side(unit.team()));
    let health = catalog.health().and_then(|id| unit.value(id)).zip(map.full_health(catalog, unit));
    let tags = all.tags.iter().map(|it| json!({ "name": names.of(it.tag), "count": it.count }));
    let states = (all.states.iter())
        .map(|it| json!({ "name": names.of(it.tag), "value": state_text(catalog, it.value) }));
    json!({
        "id": all.id.to_bits().to_string(),
        "name": names.unit(unit),
        "side": side,
        "team": map.team_name(side, catalog),
        "owner": all.owner.map(|id| names.id(id)),
        "activity": phase_name(all.activity),
        "health": health,
        "casting": all.casting.map(|it| casting(names, it)),
        "attributes": all.attributes.iter().map(|it| attribute(names, it)).collect::<Value>(),
        "effects": all.effects.iter().map(|it| effect(names, it)).collect::<Value>(),
        "abilities": all.grants.iter().map(|it| ability(names, unit, it)).collect::<Value>(),
        "tags": tags.collect::<Value>(),
        "states": states.collect::<Value>(),
    })
}

/// What is left of a timer, unless it never ends or has ended. One on a clock counts ticks.
fn timer(remaining: Time, length: Time, clock: Option<&str>) -> Option<Value> {
    (remaining != Time::FOREVER && remaining > Time::ZERO).then(
        || json!({ "remaining": remaining.seconds(), "length": length.seconds(), "clock": clock }),
    )
}

fn casting(names: Names<'_>, it: Casting) -> Value {
    let is_timed = it.remaining != Time::FOREVER;
    json!({
        "ability": names.of(it.ability),
        "target": it.target.map(|id| names.id(id)),
        "timer": is_timed.then(|| timer(it.remaining, it.elapsed + it.remaining, None)),
    })
}

fn attribute(names: Names<'_>, it: &AttributeReport) -> Value {
    let contribution = |it: &Contribution| {
        let operation = match it.operation {
            Operation::Add => "add",
            Operation::Percent => "percent",
            Operation::Multiply => "multiply",
            _ => "set",
        };
        json!({
            "effect": names.of(it.effect),
            "operation": operation,
            "magnitude": it.magnitude,
            "stacks": it.stacks,
            "is_paused": it.is_paused,
            "is_conditional": it.is_conditional,
        })
    };
    // An infinite bound becomes null.
    json!({
        "name": names.of(it.attribute),
        "base": it.base,
        "value": it.value,
        "min": it.min,
        "max": it.max,
        "contributions": it.contributions.iter().map(contribution).collect::<Value>(),
    })
}

fn effect(names: Names<'_>, it: &ActiveEffect) -> Value {
    let clock = names.catalog.effect_info(it.effect).and_then(|info| info.clock());
    json!({
        "instance": it.instance.to_bits().to_string(),
        "name": names.of(it.effect),
        "source": names.id(it.source),
        "stacks": it.stacks,
        "timer": timer(it.remaining, it.length, clock),
        "is_paused": it.is_paused,
        "shield": it.shield,
    })
}

fn ability(names: Names<'_>, unit: EntityView<'_>, it: &Grant) -> Value {
    let info = names.catalog.ability_info(it.ability);
    let clock = info.as_ref().and_then(|info| info.clock());
    let group = info.as_ref().and_then(|info| unit.group(info.group()?));
    let recharge = it.charges.map(|it| (it.recharge, it.recovery));
    let waits = [Some((it.cooldown, it.cooldown_length)), recharge];
    let longest =
        waits.into_iter().chain([group.map(|it| (it.remaining, it.length))]).flatten().max();
    let refusal = names.view.can_use(unit.entity(), it.ability).err();
    json!({
        "name": names.of(it.ability),
        "timer": longest.and_then(|(remaining, length)| timer(remaining, length, clock)),
        "charges": it.charges.map(|it| [it.held, it.max]),
        "refusal": refusal.map(|it| json!({
            "code": it.code.to_string(),
            "text": names.catalog.describe(&it),
        })),
    })
}

//! Each likely mistake with areas, clocks, summons, ends and holds gives one error, on its own line,
//! with a remedy.

use crate::composing::check;
use crate::load;

#[test]
fn areas() {
    let cases = r#"
        angle = 0 => above 0, and at most 360 degrees
        angle = 361 => above 0, and at most 360 degrees
        angle = "source.Mana" => must be a constant
        width = -1 => 0 or more
        angle = 9, width = 1 => keep one of `angle`, `width` and `chain`
        width = 1, chain = "once" => keep one of `angle`, `width` and `chain`
        chain = true => one of "once", "revisit"
        cone = 9 => the keys here are radius, max_targets, angle
        order = "Health" => `source.Health` or `target.Health`
        when = "target.Helth > 1" => <Health>
        "#;
    check("abilities.A.area = { radius = 1, # }", cases);
    check("effects.E.then = [{ effect = 'Hit', area = { radius = 1, # } }]", cases);
    check(
        "effects.E = { duration = 1, period = 1, aura = { radius = 1, apply = 'Hit', # } }",
        "angle = 9 => the keys here are apply, radius, max_targets, affects, when, order",
    );
}

#[test]
fn holds() {
    check(
        "abilities.A = { # }",
        r#"
        hold = {}, cast = 1 => keep one of them
        hold = true => min, max
        hold = { min = 2, max = 1 } => `max` is below `min`
        hold = { max = 0 } => must be positive
        hold = { min = inf } => must be a finite number
        hold = { max = "random(1, 2)" } => cannot use `random`
        hold = {}, usable_while_busy = true => no `cast`, `hold` or `channel`
        hold = {}, cooldown = "held" => <param.held>
        "#,
    );
}

#[test]
fn clocks_pulses_ends_and_signals() {
    check(
        "effects.E = { # }",
        r#"
        clock = "Turn" => needs a `duration`
        duration = 1, tick = ["Turn"] => put it in the `pulse` or in an effect of its own
        tick = "Turn" => put it in `[ ]`
        duration = 1, partial_pulse = true => needs a `pulse`
        duration = 1, period_inputs = "live" => needs a `period`
        duration = 1, period = 1, pulse.damage = 1, period_inputs = "life" => one of "snapshot", "live"
        duration = 1, period = 1, pulse.damage = 1, period_inputs = "live", stacking.expiry = "each" => cannot go with
        on_end = "Hit" => needs a `duration`
        duration = 1, on_end = "Hitt" => <Hit>
        duration = 1, triggers = [{ on = "signals", apply = "Hit" }] => <signal>
        duration = 1, triggers = [{ on = "signal", apply = "Hit", tags = ["State.Wardde"] }] => <State.Warded>
        "#,
    );
}

#[test]
fn a_clock_that_nothing_ticks_is_a_warning_with_the_nearest_that_is() {
    let loaded = load("effects.End.tick = ['TurnEnd']\nabilities.A.clock = 'TurnEdn'").unwrap();
    let [warning] = &loaded.warnings[..] else { panic!("{:?}", loaded.warnings) };
    assert!(warning.message.contains("name it in the `tick` of an instant effect"));
    assert_eq!((crate::position(warning).1, warning.suggestion.as_deref()), (2, Some("TurnEnd")));
}

#[test]
fn summons() {
    check(
        "effects.E = { # }\ntemplates.Wolf = {}",
        r#"
        summon = "Wolf" => template, count
        summon = { count = 1 } => missing key `template`
        summon = { template = "Wulf" } => <Wolf>
        summon = { template = "Wolf", count = 65 } => from 0 to 64
        summon = { template = "Wolf", max = 0 } => from 1 to 65535
        summon = { template = "Wolf", duration = 0 } => must be positive
        summon = { template = "Wolf", at = "target" } => one of "recipient", "aim"
        duration = 1, summon.template = "Wolf" => name an effect that summons in its `then`
        duration = 1, period = 1, pulse.summon.template = "Wolf" => in the pulse's `then`
        damage = "owner.Manna" => <Mana>
        damage = "summons(source, Wulf)" => <Wolf>
        damage = "summons(Wolf)" => must be `source` or `target`
        "#,
    );
    check(
        "templates.T = { # }",
        r#"
        credit = "master" => one of "self", "owner"
        targetable = "no" => `true` or `false`
        "#,
    );
}

#[test]
fn shares() {
    check(
        "attributes.Rage = { # }",
        r#"
        keeps = "share" => needs a `max` that names an attribute
        keeps = "share", max = 5 => needs a `max` that names an attribute
        keeps = "percent", max = "Mana" => one of "value", "share"
        keeps = "share", max = "Mana", formula = "Armor" => has no base to scale
        "#,
    );
}

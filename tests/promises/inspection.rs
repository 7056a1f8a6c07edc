//! An inspection shows all of an entity, and a preview shows a change without making it.

use abilium::{Activity, Code, Happening, Operation, Time};

use crate::rig::{Rig, seconds};

const PACK: &str = r#"
templates.Unit.abilities = ["Zap", "beam", "Dash", "Gamble"]
templates.Bare.without = ["combat", "tags", "effects", "abilities"]

[effects]
Might = { duration = 10, stacking.max = 3, grant_tags = ["State.Ready"], modifiers = [{ attribute = "Power", add = 5 }] }
Rage = { duration = inf, modifiers = [{ attribute = "Power", percent = 50 }] }
Sleeper = { duration = 8, period = 3, pulse.damage = 1, paused_by = ["State.Ready"], modifiers = [{ attribute = "Power", set = 0 }] }
Hit = { damage = "3 * source.Power", blocked_by = ["State.Hidden"] }
Roll.damage = "random(10, 20)"

[abilities]
Zap = { cast = 2, cooldown = 9, costs.Mana = 20, self = ["Might"], target = ["Hit"] }
beam = { channel = { duration = 4, period = 1 }, group = { name = "Short", cooldown = 1 } }
Dash = { cooldown = 4, charges = { max = 2, recovery = 7 }, group = { name = "Long", cooldown = 5 } }
Gamble.target = ["Roll"]
"#;

#[test]
fn an_inspection_shows_how_each_value_comes_about() {
    let mut rig = Rig::new(PACK);
    let unit = rig.spawn("Unit");
    for effect in ["Rage", "Sleeper", "Might", "Might"] {
        rig.apply(unit, effect).unwrap();
    }
    for tag in ["State.Ready", "Kind.Curse"] {
        rig.add_tag(unit, tag).unwrap();
    }
    rig.advance(2.0);
    let all = rig.untouched_by(|rig| rig.read(unit, |unit| unit.inspect()));

    let attributes: Vec<_> = all.attributes.iter().map(|report| report.attribute).collect();
    assert_eq!(attributes, ["Count", "Health", "Mana", "Power"].map(|name| rig.id(name)));
    let (mana, power) = (&all.attributes[2], &all.attributes[3]);
    assert_eq!((mana.min, mana.max, power.base, power.value), (0.0, 100.0, 10.0, 30.0));
    let contributions = power
        .contributions
        .iter()
        .map(|c| (c.effect, c.operation, c.magnitude, c.stacks, c.is_paused));
    let expected = [
        (rig.id("Rage"), Operation::Percent, 50.0, 1, false),
        (rig.id("Sleeper"), Operation::Set, 0.0, 1, true),
        (rig.id("Might"), Operation::Add, 5.0, 2, false),
    ];
    assert_eq!(contributions.collect::<Vec<_>>(), expected);
    let tags: Vec<_> = all.tags.iter().map(|held| (held.tag, held.count)).collect();
    assert_eq!(tags, [(rig.id("Kind.Curse"), 1), (rig.id("State.Ready"), 2)]);
    let times: Vec<_> = all.effects.iter().map(|held| (held.remaining, held.next_pulse)).collect();
    assert_eq!(
        times,
        [(Time::FOREVER, None), (seconds(6.0), Some(seconds(1.0))), (seconds(8.0), None)]
    );
}

#[test]
fn an_inspection_shows_grants_in_name_order_running_groups_and_the_cast() {
    let mut rig = Rig::new(PACK);
    let unit = rig.spawn("Unit");
    for ability in ["Dash", "beam"] {
        rig.activate(unit, ability).unwrap();
    }
    rig.advance(3.0);
    let all = rig.read(unit, |unit| unit.inspect());

    let grants: Vec<_> = all.grants.iter().map(|grant| grant.ability).collect();
    assert_eq!(grants, ["beam", "Dash", "Gamble", "Zap"].map(|name| rig.id(name)));
    let (dash, charges) = (all.grants[1], all.grants[1].charges.unwrap());
    assert_eq!((dash.cooldown, charges.held, charges.recharge), (seconds(1.0), 1, seconds(4.0)));
    let groups: Vec<_> = all.groups.iter().map(|it| (it.group, it.remaining)).collect();
    assert_eq!(groups, [(rig.id("Long"), seconds(2.0))]);
    let casting = all.casting.unwrap();
    assert_eq!((all.activity, casting.pulses, casting.progress()), (Activity::Channeling, 3, 0.75));
}

#[test]
fn an_entity_without_fragments_reads_as_having_nothing() {
    let mut rig = Rig::new(PACK);
    let bare = rig.spawn("Bare");
    rig.read(bare, |bare| {
        let all = bare.inspect();
        assert_eq!((all.attributes.len(), all.activity, all.casting), (3, Activity::Idle, None));
        assert_eq!(all.tags.len() + all.grants.len() + all.groups.len() + all.effects.len(), 0);
        assert_eq!((bare.value(rig.id("Power")), bare.base(rig.id("Power"))), (None, None));
        assert_eq!(
            (bare.grant(rig.id("Zap")), bare.group_cooldown(rig.id("Long"))),
            (None, Time::ZERO)
        );
        assert_eq!((bare.has_tag(rig.id("State")), bare.tag_count(rig.id("State"))), (false, 0));
        assert_eq!((bare.stacks(rig.id("Rage")), bare.remaining(rig.id("Rage"))), (0, Time::ZERO));
        assert_eq!(bare.parameter(abilium::InstanceId::from_bits(1), other_parameter()), None);
    });
}

fn other_parameter() -> abilium::ParameterId {
    crate::arena::catalog("parameters = ['Other']").parameter("Other").unwrap()
}

#[test]
fn a_preview_gives_the_events_of_the_real_thing_and_leaves_no_trace() {
    let mut rig = Rig::new(&PACK.replace("cast = 2, ", ""));
    let (source, target) = rig.pair("Unit");
    rig.set(target, "Health", 30.0);
    let zap = rig.activation("Zap").on(target);
    let preview = rig.untouched_by(|rig| rig.edit().preview(source, zap)).unwrap();
    rig.aim(source, "Zap", target).unwrap();
    let real: Vec<_> = rig.picked(|event| Some((event.entity, event.what)));
    let foreseen: Vec<_> =
        preview.events().iter().map(|event| (event.entity, event.what)).collect();
    assert_eq!(foreseen, real);
    assert!(real.iter().any(|(_, what)| matches!(what, Happening::Died { .. })));
}

#[test]
fn a_preview_needs_no_subscription_skips_the_cast_and_draws_nothing() {
    let mut rig = Rig::new(PACK);
    rig.runtime.unsubscribe(abilium::EventKind::ALL);
    let (source, target) = rig.pair("Unit");
    let (zap, gamble) = (rig.activation("Zap").on(target), rig.activation("Gamble").on(target));
    let preview = rig.untouched_by(|rig| rig.edit().preview(source, zap.clone())).unwrap();
    let changes = [(source, "Mana"), (source, "Power"), (target, "Health"), (target, "Mana")];
    assert_eq!(
        changes.map(|(who, what)| preview.change(who, rig.id(what))),
        [-20.0, 5.0, -30.0, 0.0]
    );

    let preview = rig.untouched_by(|rig| rig.edit().preview(source, gamble)).unwrap();
    assert_eq!(preview.change(target, rig.id("Health")), -15.0);

    // It finds what the gates alone cannot.
    rig.add_tag(target, "State.Hidden").unwrap();
    rig.edit().view().can_activate(source, zap.clone()).unwrap();
    rig.refused(Code::Immune, |rig| rig.edit().preview(source, zap));
}

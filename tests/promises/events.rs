//! Events come after their commit, in a fixed order, numbered, and only to those who ask.

use abilium::EventKind::{self, *};
use abilium::{Code, Happening, Spawn, StableId};

use crate::rig::{Rig, seconds};

const PACK: &str = r#"
templates.Unit.abilities = ["Strike"]
abilities.Strike = { costs.Mana = 10, self = ["Guard"], target = ["Hit"] }

[effects]
Hit.damage = 60
Guard = { duration = 9, grant_tags = ["State.Ready"] }
Tally.modifiers = [{ attribute = "Count", add = 1 }]
Sense = { duration = 9, triggers = [{ on = "damaged", apply = "Tally" }] }
Burn = { duration = 2, period = 1, pulse.damage = 1 }
Flawed = { duration = 2, period = 1, pulse_inputs = "live", pulse.damage = "1 / target.Count" }
Wobble = { modifiers = [{ attribute = "Mana", add = 5 }, { attribute = "Mana", add = -5 },
    { attribute = "Count", add = 1 }, { attribute = "Count", add = 2 }] }
"#;

#[test]
fn an_activation_reports_its_steps_then_its_net_changes_then_its_reactions() {
    let mut rig = Rig::new(PACK);
    let (source, target) = rig.pair("Unit");
    rig.apply(target, "Sense").unwrap();
    rig.events();
    rig.aim(source, "Strike", target).unwrap();
    let expected = [
        (source, Activated),
        (target, Applied),
        (target, Damaged),
        (source, Applied),
        (source, AttributeChanged),
        (target, AttributeChanged),
        (source, TagChanged),
        (target, Applied),
        (target, AttributeChanged),
    ];
    assert_eq!(rig.picked(|event| Some((event.entity, event.what.kind()))), expected);
}

#[test]
fn a_death_is_one_event_that_names_the_killer() {
    let mut rig = Rig::new(PACK);
    let (source, target) = rig.pair("Unit");
    (0..2).for_each(|_| _ = rig.aim(source, "Strike", target).unwrap());
    let seen = rig.picked(|event| match event.what {
        Happening::Damaged { amount, health_lost, .. } => Some(Ok((amount, health_lost))),
        Happening::Died { killer, .. } => Some(Err((event.entity, killer))),
        _ => None,
    });
    assert_eq!(seen, [Ok((60.0, 60.0)), Ok((60.0, 40.0)), Err((target, Some(source)))]);
}

#[test]
fn an_attribute_reports_its_net_change_once() {
    let mut rig = Rig::new(PACK);
    let unit = rig.spawn("Unit");
    rig.apply(unit, "Wobble").unwrap();
    let changes = rig.picked(|event| match event.what {
        Happening::AttributeChanged { attribute, old, new, .. } => Some((attribute, old, new)),
        _ => None,
    });
    assert_eq!(changes, [(rig.id("Count"), 0.0, 3.0)]);
}

#[test]
fn timed_events_come_by_their_own_time_and_then_by_id() {
    let mut rig = Rig::new(PACK);
    let [third, first, second] = [3, 1, 2]
        .map(|id| rig.spawn_as(Spawn::of(rig.id("Unit")).id(StableId::placed(id).unwrap())));
    rig.apply(third, "Burn").unwrap();
    rig.advance(0.5);
    for unit in [second, first] {
        rig.apply(unit, "Burn").unwrap();
    }
    rig.advance(5.0);
    let pulses =
        rig.picked(|event| (event.what.kind() == Pulsed).then_some((event.time, event.entity)));
    let expected =
        [(1.0, third), (1.5, first), (1.5, second), (2.0, third), (2.5, first), (2.5, second)];
    assert_eq!(pulses, expected.map(|(time, unit)| (seconds(time), unit)));
}

#[test]
fn a_refused_pulse_is_an_event_and_the_effect_goes_on() {
    let mut rig = Rig::new(PACK);
    let unit = rig.spawn("Unit");
    rig.apply(unit, "Flawed").unwrap();
    rig.events();
    rig.advance(1.0);
    let [event] = rig.events()[..] else { panic!() };
    assert!(
        matches!(event.what, Happening::PulseRefused { refusal, .. } if refusal.code == Code::NotFinite)
    );
    rig.set(unit, "Count", 0.25);
    rig.advance(1.0);
    assert_eq!(rig.value(unit, "Health"), 96.0);
}

#[test]
fn step_and_sequence_number_each_event_once_however_it_is_drained() {
    let mut rig = Rig::new(PACK);
    rig.runtime.unsubscribe(EventKind::ALL);
    rig.runtime.subscribe(&[Damaged]);
    let unit = rig.spawn("Unit");
    rig.apply(unit, "Burn").unwrap();
    let mut seen = Vec::new();
    for drains in [true, false, true] {
        rig.edit().damage(unit, 1.0).unwrap();
        if drains {
            seen.extend(rig.events());
        }
        rig.edit().damage(unit, 1.0).unwrap();
        rig.advance(1.0);
    }
    seen.extend(rig.events());
    let numbers: Vec<_> = seen.iter().map(|event| (event.step, event.sequence)).collect();
    assert_eq!(numbers, [(0, 0), (0, 1), (1, 0), (1, 1), (1, 2), (2, 0), (2, 1), (2, 2)]);
    assert_eq!(rig.runtime.steps(), 3);
}

#[test]
fn subscriptions_are_by_kind_and_optionally_by_entity() {
    let mut rig = Rig::new(PACK);
    rig.runtime.unsubscribe(EventKind::ALL);
    let (player, other) = rig.pair("Unit");
    let round = |rig: &mut Rig| {
        for unit in [player, other] {
            rig.apply(unit, "Burn").unwrap();
        }
        rig.advance(2.0);
        rig.picked(|event| Some((event.entity, event.what.kind())))
    };
    assert_eq!(round(&mut rig), []);
    rig.runtime.subscribe_to(player, &[Applied, Pulsed, Pulsed]);
    assert_eq!(round(&mut rig), [(player, Applied), (player, Pulsed), (player, Pulsed)]);
    rig.runtime.subscribe(&[Applied]);
    rig.runtime.unsubscribe_from(player, &[Pulsed, Died]);
    assert_eq!(round(&mut rig), [(player, Applied), (other, Applied)]);
    rig.runtime.unsubscribe(&[Applied]);
    assert_eq!(round(&mut rig), [(player, Applied)]);
}

#[test]
fn a_subscription_does_not_pass_to_whoever_gets_the_handle_next() {
    let mut rig = Rig::new(PACK);
    rig.runtime.unsubscribe(EventKind::ALL);
    let old = rig.spawn("Unit");
    rig.runtime.subscribe_to(old, &[Damaged]);
    rig.world.clear();
    let new = rig.spawn("Unit");
    rig.edit().damage(new, 1.0).unwrap();
    assert_eq!((new, rig.kinds()), (old, vec![]));
}

#[test]
fn listening_changes_neither_the_game_nor_the_other_events() {
    let play = |kinds: &[EventKind]| {
        let mut rig = Rig::new(PACK);
        rig.runtime.unsubscribe(EventKind::ALL);
        rig.runtime.subscribe(kinds);
        let (source, target) = rig.pair("Unit");
        rig.set(target, "Health", 150.0);
        for effect in ["Burn", "Sense", "Flawed"] {
            for unit in [source, target] {
                rig.apply(unit, effect).unwrap();
            }
            rig.advance(1.0);
            rig.aim(source, "Strike", target).unwrap();
        }
        rig.advance(10.0);
        (rig.hash(), rig.picked(|event| Some((event.time, event.entity, event.what))))
    };
    let (hash, all) = play(EventKind::ALL);
    for &kind in EventKind::ALL {
        let wanted = all.iter().copied().filter(|(_, _, what)| what.kind() == kind);
        assert_eq!(play(&[kind]), (hash, wanted.collect()), "{kind:?}");
    }
}

#[test]
fn a_templates_own_abilities_are_not_announced_even_if_they_are_toggles() {
    let mut rig = Rig::new(
        "effects = { Stance.duration = inf, Kit = { duration = inf, grant_abilities = ['Guard', 'Lent'] } }
         abilities.Plain = {}
         abilities.Guard = { toggle = true, self = ['Stance'] }
         abilities.Lent = { toggle = true, self = ['Stance'] }
         templates.Bare.abilities = ['Plain', 'Guard']
         templates.Equipped = { abilities = ['Plain', 'Guard'], effects = ['Kit'] }",
    );
    let granted = |rig: &mut Rig| -> Vec<_> {
        let events = rig.runtime.drain_events();
        let abilities = events.filter_map(|event| match event.what {
            Happening::Granted { ability, .. } => Some(ability),
            _ => None,
        });
        abilities.collect()
    };
    for (template, expected) in [("Bare", vec![]), ("Equipped", vec![rig.id("Lent")])] {
        let unit = rig.spawn(template);
        assert_eq!(granted(&mut rig), expected);
        rig.edit().reset(unit).unwrap();
        assert_eq!(granted(&mut rig), expected);
    }
}

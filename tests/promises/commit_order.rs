//! A commit samples first, then pays, then applies instant and persistent effects in a fixed order.

use abilium::{About, Code, Happening, Position, Progress, Subject};

use crate::rig::Rig;

const PACK: &str = r#"
templates.Unit.abilities = ["Mixed", "Greedy", "Tuned", "Untuned", "Doom", "Watch"]

[effects]
Gain.modifiers = [{ attribute = "Power", add = 5 }]
Hit.damage = "source.Mana / 10 + source.Power"
Buff = { duration = 9, modifiers = [{ attribute = "Power", add = "source.Power" }] }
Mark = { duration = 9, cleanse = ["Kind.Curse"] }
Curse = { duration = 9, tags = ["Kind.Curse"] }
Burn = { duration = 9, period = 1, pulse.damage = "source.Power" }
Glare = { duration = 9, period = 1, pulse.damage = "source.Power", pulse_inputs = "live" }
Rot = { duration = 9, period = 1, pulse.damage = "param.Level" }

[abilities]
Mixed = { self = ["Buff", "Gain", "Mark"], target = ["Mark", "Hit", "Burn"] }
Greedy = { costs.Mana = 50, self = ["Gain", "Buff"], target = ["Hit", "Burn"] }
Tuned = { parameters.Level = 2, target = ["Rot"] }
Untuned.target = ["Hit", "Rot"]
Doom.target = ["Burn"]
Watch.target = ["Glare"]
"#;

#[test]
fn instant_effects_come_before_persistent_ones_and_the_source_before_the_target() {
    let mut rig = Rig::new(PACK);
    let (source, target) = rig.pair("Unit");
    for entity in [source, target, target] {
        rig.apply(entity, "Curse").unwrap();
    }
    rig.events();
    let outcome = rig.aim(source, "Mixed", target).unwrap();
    let applied = rig.picked(|event| match event.what {
        Happening::Applied { effect, instance, .. } => Some((event.entity, effect, instance)),
        _ => None,
    });
    let expected = [
        (source, "Gain"),
        (target, "Hit"),
        (source, "Buff"),
        (source, "Mark"),
        (target, "Mark"),
        (target, "Burn"),
    ];
    let order: Vec<_> = applied.iter().map(|(entity, effect, _)| (*entity, *effect)).collect();
    assert_eq!(order, expected.map(|(entity, effect)| (entity, rig.id(effect))));
    let made: Vec<_> =
        applied.iter().filter_map(|(entity, _, id)| Some((*entity, (*id)?))).collect();
    assert_eq!(outcome.instances(), made);
    assert_eq!((outcome.progress(), outcome.cleansed()), (Progress::Done, 3));
}

#[test]
fn instant_magnitudes_see_the_state_before_and_captures_see_their_own_turn() {
    let mut rig = Rig::new(PACK);
    let (source, target) = rig.pair("Unit");
    rig.aim(source, "Greedy", target).unwrap();
    assert_eq!(rig.value(target, "Health"), 100.0 - (5.0 + 10.0));
    assert_eq!(rig.value(source, "Power"), 15.0 + 15.0, "the buff sees the gain, and not itself");
    rig.advance(1.0);
    assert_eq!(rig.value(target, "Health"), 85.0 - 30.0);
}

#[test]
fn a_snapshot_keeps_its_capture_and_a_live_pulse_reads_again() {
    for (ability, health) in [("Doom", 90.0), ("Watch", 60.0)] {
        let mut rig = Rig::new(PACK);
        let (source, target) = rig.pair("Unit");
        rig.aim(source, ability, target).unwrap();
        rig.set(source, "Power", 40.0);
        rig.advance(1.0);
        assert_eq!(rig.value(target, "Health"), health);
    }
}

#[test]
fn an_instance_keeps_the_parameters_and_identity_of_its_activation() {
    let mut rig = Rig::new(PACK);
    let (source, target) = rig.pair("Unit");
    let (level, point) = (rig.id("Level"), Position::new(1.0, 2.0, 3.0));
    let overridden = rig.activation("Tuned").on(target).with(level, 7.0).at(point);
    rig.edit().activate(source, overridden).unwrap();
    rig.aim(source, "Tuned", target).unwrap();
    let source_id = rig.read(source, |source| source.id());
    rig.world.despawn(source).unwrap();
    rig.advance(1.0);
    assert_eq!(rig.value(target, "Health"), 100.0 - 7.0 - 2.0);
    let first = rig.read(target, |target| target.effects().next()).unwrap();
    assert_eq!(first.source, source_id);
    assert_eq!((first.ability, first.origin), (Some(rig.id("Tuned")), Some(point)));
}

#[test]
fn a_missing_parameter_is_named_with_its_effect() {
    let mut rig = Rig::new(PACK);
    let (source, target) = rig.pair("Unit");
    let refusal = rig.refused(Code::MissingParameter, |rig| rig.aim(source, "Untuned", target));
    assert_eq!((refusal.subject, refusal.index), (Some(Subject::Target), Some(1)));
    assert_eq!(refusal.effect, Some(rig.id("Rot")));
    assert_eq!(refusal.about, Some(About::Parameter(rig.id("Level"))));
}

//! Each timer knows its whole length, whatever has changed it and however it was brought back.

use abilium::hecs::Entity;
use abilium::{Time, WorldSave};

use crate::rig::Rig;

const PACK: &str = r#"
templates.Unit.abilities = ["Bolt", "Dash", "Fixed", "Rally"]

[abilities]
Bolt = { cooldown = "source.Power", group = { name = "Global", cooldown = "0.4 * source.Power" } }
Dash.charges = { max = 2, recovery = 5 }
Fixed.cooldown = 6
Rally = { clock = "Turn", cooldown = "0.25 * source.Power" }

[effects]
EndTurn.tick = ["Turn"]
Refund.cooldowns = [{ ability = "Bolt", add = -3 }, { ability = "Fixed", add = -3 }, { group = "Global", add = -1 }]
Delay.cooldowns = [{ ability = "Bolt", add = 5 }, { ability = "Fixed", add = 5 }, { group = "Global", add = 5 }]
Lock.cooldowns = [{ ability = "Fixed", set = 2 }]
Ward = { duration = "2 * source.Power", stacking.max = "0.3 * source.Power" }
Rot = { duration = 10, stacking.duration = "pandemic" }
Long = { duration = 10, stacking.duration = "extend" }
Kept = { duration = "source.Power", stacking.duration = "keep" }
Fresh = { duration = "source.Power", stacking.duration = "reset" }
Venom = { clock = "Turn", duration = "0.25 * source.Power" }
Stance.duration = inf
Stretch.instances = [{ effect = "Rot", add = 5 }]
Trim.instances = [{ effect = "Rot", add = -5 }]
"#;

/// What is left and the whole length, in seconds.
type Sweep = (f64, f64);

fn unit() -> (Rig, Entity) {
    let mut rig = Rig::new(PACK);
    let unit = rig.spawn("Unit");
    (rig, unit)
}

fn cooldown(rig: &Rig, unit: Entity, ability: &str) -> Sweep {
    let grant = rig.read(unit, |it| it.grant(rig.id(ability))).unwrap();
    (grant.cooldown.seconds(), grant.cooldown_length.seconds())
}

fn group(rig: &Rig, unit: Entity) -> Option<Sweep> {
    let group = rig.read(unit, |it| it.group(rig.id("Global")))?;
    Some((group.remaining.seconds(), group.length.seconds()))
}

fn effect(rig: &Rig, unit: Entity, name: &str) -> Sweep {
    let held = rig.read(unit, |it| it.effects().find(|it| it.effect == rig.id(name))).unwrap();
    (held.remaining.seconds(), held.length.seconds())
}

/// Starts every kind of timer, lets two seconds pass, and changes what their formulas read.
fn busy_unit() -> (Rig, Entity) {
    let (mut rig, unit) = unit();
    for ability in ["Bolt", "Dash", "Fixed", "Rally"] {
        rig.activate(unit, ability).unwrap();
    }
    for effect in ["Ward", "Rot", "Venom", "Stance", "EndTurn"] {
        rig.apply(unit, effect).unwrap();
    }
    rig.advance(1.0);
    rig.apply(unit, "Rot").unwrap();
    rig.advance(1.0);
    rig.set(unit, "Power", 100.0);
    (rig, unit)
}

#[track_caller]
fn expect_busy(rig: &Rig, unit: Entity) {
    let cooldowns = ["Bolt", "Fixed", "Rally"].map(|it| cooldown(rig, unit, it));
    assert_eq!(cooldowns, [(8.0, 10.0), (4.0, 6.0), (2.0, 3.0)]);
    assert_eq!(group(rig, unit), Some((2.0, 4.0)));
    let dash = rig.read(unit, |it| it.grant(rig.id("Dash"))).unwrap().charges.unwrap();
    assert_eq!((dash.held, dash.recharge.seconds(), dash.recovery.seconds()), (1, 3.0, 5.0));
    let effects = ["Ward", "Rot", "Venom", "Stance"].map(|it| effect(rig, unit, it));
    assert_eq!(effects, [(18.0, 20.0), (12.0, 13.0), (2.0, 3.0), (f64::INFINITY, f64::INFINITY)]);
    let most: Vec<_> = rig.read(unit, |it| it.effects().map(|it| it.max_stacks).collect());
    assert_eq!(most, [3, 1, 1, 1]);
}

#[test]
fn a_length_is_what_the_timer_started_with() {
    let (rig, unit) = busy_unit();
    expect_busy(&rig, unit);
}

#[test]
fn lengths_survive_a_load() {
    let (mut rig, unit) = busy_unit();
    let (id, arena) = (rig.read(unit, |it| it.id()), &mut *rig);
    let bytes = arena.runtime.save(&mut arena.world).unwrap().to_bytes();
    let mut later = Rig::new(PACK);
    let arena = &mut *later;
    arena.runtime.load(&mut arena.world, &WorldSave::from_bytes(&bytes).unwrap()).unwrap();
    let unit = later.runtime.view(&later.world).iter().find(|it| it.id() == id).unwrap().entity();
    expect_busy(&later, unit);
}

#[test]
fn lengths_survive_a_restore() {
    let (rig, original) = busy_unit();
    let snapshot = rig.runtime.view(&rig.world).snapshot(original).unwrap();
    let (mut later, unit) = unit();
    later.advance(77.0);
    later.edit().restore(unit, snapshot).unwrap();
    expect_busy(&later, unit);
}

#[test]
fn lengths_survive_a_rewind() {
    let (mut rig, unit) = busy_unit();
    let arena = &mut *rig;
    let checkpoint = arena.runtime.checkpoint(&mut arena.world).unwrap();
    rig.advance(30.0);
    rig.activate(unit, "Bolt").unwrap();
    rig.apply(unit, "Ward").unwrap();
    assert_eq!(cooldown(&rig, unit, "Bolt"), (100.0, 100.0));
    let arena = &mut *rig;
    arena.runtime.rewind(&mut arena.world, &checkpoint).unwrap();
    expect_busy(&rig, unit);
}

#[test]
fn a_timer_that_is_not_running_has_no_length() {
    let (mut rig, unit) = busy_unit();
    rig.advance(8.0);
    assert_eq!((cooldown(&rig, unit, "Bolt"), group(&rig, unit)), ((0.0, 0.0), None));
    let dash = rig.read(unit, |it| it.grant(rig.id("Dash"))).unwrap().charges.unwrap();
    assert_eq!((dash.held, dash.recharge, dash.recovery.seconds()), (2, Time::ZERO, 5.0));
    assert_eq!(cooldown(&rig, unit, "Rally"), (2.0, 3.0), "steps do not move a clock");
}

#[test]
fn a_refund_keeps_the_length_and_a_delay_stretches_it() {
    let (mut rig, unit) = busy_unit();
    let read = |rig: &Rig| {
        [cooldown(rig, unit, "Bolt"), cooldown(rig, unit, "Fixed"), group(rig, unit).unwrap()]
    };
    rig.apply(unit, "Refund").unwrap();
    assert_eq!(read(&rig), [(5.0, 10.0), (1.0, 6.0), (1.0, 4.0)]);
    rig.apply(unit, "Delay").unwrap();
    rig.apply(unit, "Delay").unwrap();
    rig.advance(1.0);
    assert_eq!(read(&rig), [(14.0, 15.0), (10.0, 11.0), (10.0, 11.0)]);
    rig.advance(10.0);
    rig.activate(unit, "Fixed").unwrap();
    assert_eq!(cooldown(&rig, unit, "Fixed"), (6.0, 6.0), "the next use starts afresh");
}

#[test]
fn a_cooldown_that_an_effect_starts_is_as_long_as_it_was_set() {
    let (mut rig, unit) = unit();
    rig.apply(unit, "Lock").unwrap();
    rig.advance(0.5);
    assert_eq!(cooldown(&rig, unit, "Fixed"), (1.5, 2.0));
}

#[test]
fn joining_an_instance_sets_its_length_by_the_stacking_rule() {
    let (mut rig, unit) = unit();
    let names = ["Rot", "Long", "Kept", "Fresh"];
    for _ in 0..2 {
        for name in names {
            rig.apply(unit, name).unwrap();
        }
        rig.advance(2.0);
        rig.set(unit, "Power", 5.0);
    }
    let sweeps = names.map(|it| effect(&rig, unit, it));
    assert_eq!(sweeps, [(11.0, 13.0), (16.0, 18.0), (6.0, 10.0), (3.0, 5.0)]);
}

#[test]
fn moving_an_instances_end_never_shortens_its_length() {
    let (mut rig, unit) = unit();
    rig.apply(unit, "Rot").unwrap();
    rig.apply(unit, "Stretch").unwrap();
    rig.advance(1.0);
    assert_eq!(effect(&rig, unit, "Rot"), (14.0, 15.0));
    rig.apply(unit, "Trim").unwrap();
    assert_eq!(effect(&rig, unit, "Rot"), (9.0, 15.0));
}

//! Work beyond a step's budget is owed and paid in order, and nothing may change the entity meanwhile.

use abilium::hecs::Entity;
use abilium::{Code, Command, Ending};

use crate::rig::Rig;

const PACK: &str = r#"
templates.Unit.abilities = ["Poke", "Beam", "Bolt"]
templates.Ticker.regen = [{ attribute = "Count", amount = 1, every = 1 }]

[effects]
Tally.modifiers = [{ attribute = "Count", add = 1 }]
Tick = { duration = 10, period = 1, pulse = "Tally" }
Double = { duration = 10, period = 2, pulse.modifiers = [{ attribute = "Count", multiply = 2 }] }

[abilities]
Poke = { usable_while_busy = true, target = ["Tally"] }
Beam.channel = { duration = 10, period = 1, self = ["Tally"] }
Bolt = { cast = 10, self = ["Tally"] }
Spare = {}
"#;

fn progress(rig: &Rig, unit: Entity) -> (f64, bool) {
    (rig.value(unit, "Count"), rig.read(unit, |unit| unit.is_backlogged()))
}

#[test]
fn a_step_works_through_4096_instants() {
    for (elapsed, is_behind) in [(4096.0, false), (4097.0, true)] {
        let mut rig = Rig::new(PACK);
        let unit = rig.spawn("Ticker");
        rig.advance(elapsed);
        assert_eq!(progress(&rig, unit), (4096.0, is_behind));
        rig.advance(0.0);
        assert_eq!(progress(&rig, unit), (elapsed, false));
    }
}

#[test]
fn backlog_is_paid_in_order_and_ends_where_one_step_would() {
    let run = |budget, steps| {
        let mut rig = Rig::with(PACK, |builder| builder.instant_budget(budget));
        let unit = rig.spawn("Ticker");
        for effect in ["Tick", "Double"] {
            rig.apply(unit, effect).unwrap();
        }
        rig.advance(12.0);
        for _ in 1..steps {
            assert!(progress(&rig, unit).1);
            rig.advance(0.0);
        }
        (progress(&rig, unit), rig.hash(), rig.picked(|event| Some((event.time, event.what))))
    };
    let whole = run(12, 1);
    assert_eq!(whole.0, (250.0, false), "all that falls at one moment is one instant");
    assert_eq!(run(5, 3), whole);
    assert_eq!(run(1, 12), whole);
}

#[test]
fn changes_are_refused_until_it_is_paid_but_a_despawn_is_not() {
    let mut rig = Rig::with(PACK, |builder| builder.instant_budget(2));
    let (unit, other) = rig.pair("Unit");
    let instance = rig.apply(unit, "Tick").unwrap().unwrap();
    rig.activate(unit, "Bolt").unwrap();
    rig.advance(9.0);
    let (count, tag, tick, poke) =
        (rig.id("Count"), rig.id("State"), rig.id("Tick"), rig.id("Poke"));
    type Change<'a> = &'a dyn Fn(&mut Rig) -> Result<(), abilium::Refusal>;
    let changes: [Change<'_>; 17] = [
        &|rig| rig.edit().set_base(unit, count, 1.0),
        &|rig| rig.edit().add_to_base(unit, count, 1.0),
        &|rig| rig.edit().add_tag(unit, tag),
        &|rig| rig.edit().remove_tag(unit, tag),
        &|rig| rig.apply(unit, "Tally").map(drop),
        &|rig| rig.apply(unit, "Tick").map(drop),
        &|rig| rig.edit().remove_effect(unit, tick).map(drop),
        &|rig| rig.edit().remove_instance(unit, instance),
        &|rig| rig.edit().damage(unit, 1.0),
        &|rig| rig.edit().kill(unit, None),
        &|rig| rig.edit().revive(unit, 1.0),
        &|rig| rig.grant(unit, "Spare"),
        &|rig| rig.edit().revoke(unit, poke),
        &|rig| rig.edit().cancel(unit),
        &|rig| rig.edit().interrupt(unit),
        &|rig| rig.aim(unit, "Poke", other).map(drop),
        &|rig| rig.aim(other, "Poke", unit).map(drop),
    ];
    for change in changes {
        rig.refused(Code::Backlogged, change);
    }
    let queued = rig.push(Command::damage(unit, 1.0));
    rig.advance(0.0);
    assert_eq!(rig.completions(), [(queued, Some(Code::Backlogged))]);
    assert_eq!(progress(&rig, unit), (4.0, true));

    rig.world.despawn(unit).unwrap();
    rig.advance(0.0);
    assert_eq!(rig.endings(), [(unit, Ending::Interrupted)]);
}

#[test]
fn a_cast_waits_for_its_casters_backlog() {
    let mut rig = Rig::with(PACK, |builder| builder.instant_budget(6));
    let unit = rig.spawn("Unit");
    rig.apply(unit, "Tick").unwrap();
    rig.activate(unit, "Bolt").unwrap();
    rig.advance(10.0);
    assert_eq!((progress(&rig, unit), rig.endings()), ((6.0, true), vec![]));
    rig.advance(0.0);
    assert_eq!(
        (progress(&rig, unit), rig.endings()),
        ((11.0, false), vec![(unit, Ending::Completed)])
    );
}

#[test]
fn channel_pulses_have_the_same_budget() {
    let mut rig = Rig::with(PACK, |builder| builder.instant_budget(5));
    let unit = rig.spawn("Unit");
    rig.activate(unit, "Beam").unwrap();
    rig.advance(60.0);
    assert_eq!(progress(&rig, unit), (5.0, true));
    rig.refused(Code::Backlogged, |rig| rig.apply(unit, "Tally"));
    rig.advance(0.0);
    assert_eq!(
        (progress(&rig, unit), rig.endings()),
        ((10.0, false), vec![(unit, Ending::Completed)])
    );
}

//! A cast costs nothing until it commits, a channel pulses for free, and each ends exactly once.

use abilium::hecs::Entity;
use abilium::{Activity, Code, Ending, EventKind, Happening, Progress};

use crate::rig::{Rig, seconds};

const PACK: &str = r#"
templates.Unit.abilities = ["Bolt", "Drain", "Beam", "Shout", "Quick"]

[effects]
Hit.damage = 10
Sip.modifiers = [{ attribute = "Count", add = 1 }]
Prick = { damage = 1, blocked_by = ["State.Hidden"] }

[abilities]
Bolt = { cast = 2, costs.Mana = 20, cooldown = 5, range = 10, target = ["Hit"], interrupted_by = ["State.Stunned"] }
Drain = { costs.Mana = 20, range = 10, target = ["Hit"], interrupted_by = ["State.Stunned"], channel = { duration = 3, period = 1, self = ["Sip"], target = ["Prick"] } }
Beam = { cast = 1, channel = { duration = 2.5, period = 1, target = ["Prick"] } }
Shout = { usable_while_busy = true, self = ["Sip"] }
Quick = {}
"#;

fn duel(ability: &str) -> (Rig, Entity, Entity) {
    let mut rig = Rig::new(PACK);
    let (source, target) = rig.pair("Unit");
    rig.aim(source, ability, target).unwrap();
    (rig, source, target)
}

fn failure(rig: &mut Rig) -> Code {
    match rig.endings()[..] {
        [(_, Ending::Failed(refusal))] => refusal.code,
        ref other => panic!("{other:?}"),
    }
}

#[test]
fn a_cast_commits_at_the_end_of_the_step_in_which_it_falls_due() {
    let (mut rig, source, target) = duel("Bolt");
    rig.advance(1.5);
    let casting = rig.read(source, |source| source.casting()).unwrap();
    assert_eq!((casting.remaining, casting.progress()), (seconds(0.5), 0.75));
    assert_eq!(rig.read(source, |source| source.activity()), Activity::Casting);
    assert_eq!((rig.value(source, "Mana"), rig.value(target, "Health")), (50.0, 100.0));

    rig.advance(3.0);
    assert_eq!((rig.value(source, "Mana"), rig.value(target, "Health")), (30.0, 90.0));
    let grant = rig.read(source, |source| source.grant(rig.id("Bolt"))).unwrap();
    assert_eq!(grant.cooldown, seconds(5.0));
    assert_eq!(rig.endings(), [(source, Ending::Completed)]);
}

#[test]
fn a_cast_passes_the_gates_again_before_it_commits() {
    type Change = fn(&mut Rig, Entity, Entity);
    let changes: [(Code, Change); 4] = [
        (Code::CannotAfford, |rig, source, _| rig.set(source, "Mana", 19.0)),
        (Code::OutOfRange, |rig, _, target| rig.move_to(target, 11.0)),
        (Code::Dead, |rig, _, target| rig.edit().kill(target, None).unwrap()),
        (Code::InvalidTarget, |rig, _, target| {
            rig.world.despawn(target).unwrap();
            assert_eq!(rig.spawn("Unit").id(), target.id(), "the slot is recycled");
        }),
    ];
    for (code, change) in changes {
        let (mut rig, source, target) = duel("Bolt");
        change(&mut rig, source, target);
        let mana = rig.value(source, "Mana");
        rig.advance(2.0);
        assert_eq!((failure(&mut rig), rig.value(source, "Mana")), (code, mana));
        assert_eq!(
            rig.read(source, |source| source.grant(rig.id("Bolt"))).unwrap().cooldown,
            seconds(0.0)
        );
    }
}

#[test]
fn each_way_of_stopping_gives_one_ending_and_no_refund() {
    type Stop = fn(&mut Rig, Entity, &str);
    let stops: [(Ending, Stop); 5] = [
        (Ending::Cancelled, |rig, source, _| rig.edit().cancel(source).unwrap()),
        (Ending::Interrupted, |rig, source, _| rig.edit().interrupt(source).unwrap()),
        (Ending::Interrupted, |rig, source, _| rig.add_tag(source, "State.Stunned.Hard").unwrap()),
        (Ending::Interrupted, |rig, source, _| rig.edit().kill(source, None).unwrap()),
        (Ending::Cancelled, |rig, source, ability| {
            let ability = rig.id(ability);
            rig.edit().revoke(source, ability).unwrap();
        }),
    ];
    for (ending, stop) in stops {
        for (ability, mana, health) in [("Bolt", 50.0, 100.0), ("Drain", 30.0, 89.0)] {
            let (mut rig, source, target) = duel(ability);
            rig.advance(1.0);
            stop(&mut rig, source, ability);
            rig.advance(9.0);
            assert_eq!(rig.endings(), [(source, ending)]);
            assert_eq!((rig.value(source, "Mana"), rig.value(target, "Health")), (mana, health));
            rig.refused(Code::NotBusy, |rig| rig.edit().cancel(source));
            rig.refused(Code::NotBusy, |rig| rig.edit().interrupt(source));
        }
    }
}

#[test]
fn one_runs_at_a_time_but_an_instant_ability_may_be_marked_to_cut_in() {
    let (mut rig, source, target) = duel("Bolt");
    rig.refused(Code::Busy, |rig| rig.aim(source, "Drain", target));
    rig.refused(Code::Busy, |rig| rig.activate(source, "Quick"));
    rig.activate(source, "Shout").unwrap();
    rig.advance(2.0);
    assert_eq!(rig.endings(), [(source, Ending::Completed)]);
}

#[test]
fn a_channel_pays_once_and_pulses_to_its_very_end() {
    let (mut rig, source, target) = duel("Drain");
    assert_eq!((rig.value(source, "Mana"), rig.value(target, "Health")), (30.0, 90.0));
    rig.advance(2.0);
    let casting = rig.read(source, |source| source.casting()).unwrap();
    assert_eq!((casting.is_channel, casting.pulses, casting.remaining), (true, 2, seconds(1.0)));
    rig.advance(1.0);
    assert_eq!((rig.value(source, "Mana"), rig.value(target, "Health")), (30.0, 87.0));
    assert_eq!(rig.endings(), [(source, Ending::Completed)]);
}

#[test]
fn a_refused_pulse_is_undone_whole_and_ends_the_channel() {
    let (mut rig, source, target) = duel("Drain");
    rig.advance(1.0);
    rig.add_tag(target, "State.Hidden").unwrap();
    rig.advance(2.0);
    assert_eq!((failure(&mut rig), rig.value(source, "Count")), (Code::Immune, 1.0));

    let (mut rig, source, target) = duel("Drain");
    rig.move_to(target, 11.0);
    rig.advance(1.0);
    assert_eq!((failure(&mut rig), rig.value(source, "Count")), (Code::OutOfRange, 0.0));
}

#[test]
fn a_cast_and_its_channel_share_one_id_and_one_ending() {
    use EventKind::*;
    let mut rig = Rig::new(PACK);
    let (source, target) = rig.pair("Unit");
    rig.events();
    let Progress::Casting(id) = rig.aim(source, "Beam", target).unwrap().progress() else {
        panic!()
    };
    for time in [1.0, 2.0, 0.5] {
        rig.advance(time);
    }
    let seen = rig.picked(|event| match event.what {
        Happening::AbilityStarted { cast, .. }
        | Happening::ChannelPulsed { cast, .. }
        | Happening::AbilityEnded { cast, .. } => Some((event.what.kind(), cast)),
        _ => None,
    });
    let expected = [AbilityStarted, ChannelPulsed, ChannelPulsed, AbilityEnded];
    assert_eq!(seen, expected.map(|kind| (kind, id)));
    assert_ne!(rig.aim(source, "Beam", target).unwrap().cast(), Some(id));
}

#[test]
fn channels_interleave_by_due_time_and_then_id() {
    let mut rig = Rig::new(PACK);
    let ((first, second), (early, target)) = (rig.pair("Unit"), rig.pair("Unit"));
    rig.aim(early, "Drain", target).unwrap();
    rig.advance(0.5);
    for source in [second, first] {
        rig.aim(source, "Drain", target).unwrap();
    }
    rig.advance(2.0);
    let pulsed =
        rig.picked(|event| (event.what.kind() == EventKind::ChannelPulsed).then_some(event.entity));
    assert_eq!(pulsed, [early, first, second, early, first, second]);
}

#[test]
fn a_step_cut_short_by_the_hosts_panic_does_not_pulse_twice() {
    let (mut rig, source, _) = duel("Drain");
    let arena = &mut *rig;
    let cut_short = std::panic::AssertUnwindSafe(|| {
        arena
            .runtime
            .step_in_phases(&mut arena.world, seconds(1.0), |_| panic!("a bug in the host"))
    });
    std::panic::catch_unwind(cut_short).unwrap_err();
    rig.advance(0.0);
    assert_eq!(rig.value(source, "Count"), 1.0);
}

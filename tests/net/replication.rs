//! A client comes to hold what the server does.

use abilium::net::{Prediction, ServerOptions};
use abilium::{Activation, Activity, EventKind, Position, Runtime, Time};

use crate::rig::{Rig, catalog};

#[test]
fn another_entity_shows_its_health_tags_effects_and_cast() {
    let (mut rig, _, dummy) = Rig::duel(ServerOptions::new(), 3);
    let rival = rig.spawn("Hero", 2.0);
    ["Burn", "Burn", "Vigor"].into_iter().for_each(|effect| rig.apply(rival, effect));
    let (mark, draw) = (
        rig.id("Mark.Plain"),
        Activation::of(rig.id("Draw")).on(rig.runtime.find(&rig.world, dummy).unwrap()),
    );
    rig.edit(rival, |edit, it| edit.add_tag(it, mark).and_then(|()| edit.activate(it, draw)));
    rig.set(rival, "Health", 61.26);
    rig.run(12);
    let (seen, real) =
        (rig.players[0].read(rival, |it| it.inspect()), rig.read(rival, |it| it.inspect()));
    assert_eq!(["Health", "MaxHealth"].map(|it| rig.players[0].value(rival, it)), [61.3, 150.0]);
    assert_eq!((seen.team, &seen.tags, seen.activity), (real.team, &real.tags, Activity::Casting));
    let outline =
        |it: &abilium::ActiveEffect| (it.effect, it.stacks, it.source, it.shield, it.length);
    assert!(seen.effects.iter().map(outline).eq(real.effects.iter().map(outline)));
    let ends = |now: Time, left: Time| (now + left).seconds();
    assert!(
        (ends(rig.players[0].runtime.now(), seen.effects[0].remaining)
            - ends(rig.runtime.now(), real.effects[0].remaining))
        .abs()
            <= 0.001
    );
    assert_eq!(seen.casting.map(|it| (it.is_held, it.target)), Some((true, Some(dummy))));
    rig.players[0].runtime.check_invariants(&rig.players[0].world).unwrap();
}

#[test]
fn its_own_entity_is_exact() {
    let (mut rig, hero, dummy) = Rig::duel(ServerOptions::new(), 0);
    rig.players[0].client.set_prediction(Prediction::Nothing);
    rig.run(4);
    for ability in ["Dash", "Dice", "Pray"] {
        rig.players[0].activate(ability, Some(dummy)).unwrap();
        rig.apply(hero, "Gamble");
        rig.apply(hero, "Burn");
        for _ in 0..20 {
            rig.run(2);
            assert_eq!(
                rig.players[0].read(hero, |it| it.inspect()),
                rig.read(hero, |it| it.inspect())
            );
        }
    }
    assert_eq!(rig.count(EventKind::Activated), 3);
}

#[test]
fn waiting_costs_nothing_and_a_changed_health_three_bytes() {
    let idle = |effect: Option<&str>, is_hurt: bool| {
        let mut rig = Rig::new(ServerOptions::new());
        let (hero, rival) = (rig.spawn("Hero", 0.0), rig.spawn("Hero", 1.0));
        rig.join(Some(hero), &[]);
        effect
            .into_iter()
            .for_each(|effect| [hero, rival].into_iter().for_each(|it| rig.apply(it, effect)));
        rig.run(40);
        if is_hurt {
            rig.set(rival, "Health", 87.5);
        }
        rig.bytes_in(40)
    };
    assert_eq!(idle(Some("Vigor"), false), idle(Some("Charm"), false));
    assert_eq!(idle(None, true), idle(None, false) + 3);
}

#[test]
fn an_entity_too_large_for_a_packet_arrives_through_heavy_loss() {
    for is_owned in [false, true] {
        let mut rig = Rig::new(ServerOptions::new().packet_size(400));
        let (hero, boss) = (rig.spawn("Hero", 0.0), rig.spawn("Boss", 1.0));
        rig.join(Some(if is_owned { boss } else { hero }), &[]);
        rig.loss = 30;
        for stacks in [500, 1000] {
            (0..500).for_each(|_| rig.apply(boss, "Charm"));
            rig.run(200);
            assert_eq!(rig.players[0].read(boss, |it| it.effects().len()), stacks);
        }
        assert!(rig.players[0].sent.iter().all(|it| it.len() <= 400));
    }
}

#[test]
fn when_not_all_fits_the_nearest_go_first_and_nothing_starves() {
    let mut rig = Rig::new(ServerOptions::new().bytes_per_send(400).sight(1000.0));
    let hero = rig.spawn("Hero", 0.0);
    let crowd: Vec<_> = (1..=600).map(|x| rig.spawn("Boss", x as f32)).collect();
    rig.join(Some(hero), &[]);
    rig.run(16);
    assert!(rig.players[0].find(crowd[0]).is_some() && rig.players[0].find(crowd[599]).is_none());
    rig.run(100);
    for round in 0..40 {
        crowd.iter().for_each(|it| rig.set(*it, "Health", f64::from(90 - round)));
        assert!(rig.bytes_in(2) <= 500);
    }
    let healths: Vec<_> = crowd.iter().map(|it| rig.players[0].value(*it, "Health")).collect();
    assert!(healths.iter().all(|it| *it < 70.0), "{healths:?}");
    assert!(healths[..50].iter().sum::<f64>() < healths[550..].iter().sum::<f64>());
}

#[test]
fn positions_are_sent_only_if_asked_for() {
    for (options, x) in [(ServerOptions::new(), 0.0), (ServerOptions::new().positions(0.25), 7.25)]
    {
        let (mut rig, _, dummy) = Rig::duel(options, 3);
        rig.place(dummy, 7.3);
        rig.run(10);
        assert_eq!(rig.players[0].read(dummy, |it| it.position()), Position::new(x, 0.0, 0.0));
    }
}

#[test]
fn clients_follow_a_rewind_a_load_and_a_new_runtime() {
    let (mut rig, hero, dummy) = Rig::duel(ServerOptions::new(), 3);
    let handles = [hero, dummy].map(|it| rig.players[0].find(it));
    let (checkpoint, save) = (
        rig.runtime.checkpoint(&mut rig.world).unwrap(),
        rig.runtime.save(&mut rig.world).unwrap(),
    );
    for way_back in 0..3 {
        rig.set(hero, "Power", 33.0);
        rig.set(dummy, "Health", 5.0);
        let newcomer = rig.spawn("Boss", 0.0);
        rig.run(300);
        assert_eq!(rig.players[0].value(dummy, "Health"), 5.0);
        if way_back == 2 {
            (rig.runtime, rig.world) = (Runtime::new(catalog()).unwrap(), Default::default());
        }
        match way_back {
            0 => rig.runtime.rewind(&mut rig.world, &checkpoint).unwrap(),
            _ => _ = rig.runtime.load(&mut rig.world, &save).unwrap(),
        }
        rig.run(30);
        rig.players[0].activate("Strike", Some(dummy)).unwrap();
        rig.run(30);
        let player = &rig.players[0];
        assert_eq!((player.value(hero, "Power"), player.value(dummy, "Health")), (10.0, 99_990.0));
        assert_eq!(
            (player.find(newcomer), [hero, dummy].map(|it| player.find(it))),
            (None, handles)
        );
        assert!(player.runtime.now() - rig.runtime.now() < Time::from_millis(200));
    }
}

#[test]
fn a_server_changes_nothing_for_its_own_game() {
    let story = |has_client: bool| {
        let mut rig = Rig::new(ServerOptions::new());
        rig.runtime.unsubscribe(&[EventKind::Pulsed, EventKind::AttributeChanged]);
        let hero = rig.spawn("Hero", 0.0);
        has_client.then(|| rig.join(Some(hero), EventKind::ALL));
        rig.run(20);
        ["Burn", "Gamble", "Renew"].into_iter().for_each(|effect| rig.apply(hero, effect));
        rig.run(200);
        (rig.runtime.state_hash(&rig.world), rig.events)
    };
    assert_eq!(story(true), story(false));
}

//! Packets that are lost or overtaken at the worst moment, and other coincidences.

use abilium::hecs::World;
use abilium::net::ServerOptions;
use abilium::{EventKind, Runtime};

use crate::rig::{FRAME, Rig};

/// The packet of the next send, which does not reach the first player. The rig sends in every second frame.
fn intercept(rig: &mut Rig) -> Vec<u8> {
    rig.loss = 100;
    rig.run(2);
    rig.players[0].sent.last().unwrap().clone()
}

fn deliver(rig: &mut Rig, packets: &[Vec<u8>]) {
    let it = &mut rig.players[0];
    packets.iter().for_each(|packet| it.client.receive(packet).unwrap());
    it.client.step(&mut it.runtime, &mut it.world, FRAME).unwrap();
    it.events.extend(it.runtime.drain_events());
}

#[test]
fn a_client_waits_for_the_word_that_it_has_lost_an_entity() {
    let (mut rig, hero, _) = Rig::duel(ServerOptions::new(), 0);
    let before = rig.runtime.now();
    rig.server.disown(rig.players[0].id, hero).unwrap();
    let [first, second] = [(); 2].map(|()| intercept(&mut rig));
    deliver(&mut rig, &[second]);
    assert_eq!(rig.players[0].client.server_time(), Some(before));
    deliver(&mut rig, &[first]);
    assert_eq!(rig.players[0].client.server_time(), Some(rig.runtime.now()));
    assert_eq!(rig.players[0].client.owned().len(), 0);
}

#[test]
fn a_round_that_overtakes_an_entering_is_not_taken_for_current() {
    let (mut rig, _, _) = Rig::duel(ServerOptions::new(), 0);
    let (before, pet) = (rig.runtime.now(), rig.spawn("Dummy", 2.0));
    rig.server.own(rig.players[0].id, pet).unwrap();
    let first = intercept(&mut rig);
    rig.set(pet, "Power", 77.0);
    let second = intercept(&mut rig);
    deliver(&mut rig, &[second, first]);
    assert_eq!(rig.players[0].client.server_time(), Some(before));
    let third = intercept(&mut rig);
    deliver(&mut rig, &[third]);
    assert_eq!(rig.players[0].value(pet, "Power"), 77.0);
}

#[test]
fn an_entity_that_catches_up_repeats_no_event() {
    let (mut rig, hero, _) = Rig::duel(ServerOptions::new(), 0);
    let brood = rig.id("Brood");
    rig.edit(hero, |edit, it| edit.grant(it, brood));
    rig.run(4);
    rig.players[0].activate("Brood", None).unwrap();
    rig.run(6);
    rig.server.disown(rig.players[0].id, hero).unwrap();
    let last = (0..35).map(|_| intercept(&mut rig)).last().unwrap();
    deliver(&mut rig, &[last]);
    rig.run(10);
    let pulses =
        rig.players[0].events.iter().filter(|it| it.what.kind() == EventKind::ChannelPulsed);
    let times: Vec<_> = pulses.map(|it| it.time).collect();
    assert!(times.len() > 2 && times.is_sorted_by(|a, b| a < b), "{times:?}");
}

#[test]
fn a_proxys_cast_may_have_started_before_the_clock() {
    let (mut rig, _, dummy) = Rig::duel(ServerOptions::new(), 0);
    let mage = rig.spawn("Hero", 2.0);
    let target = rig.runtime.find(&rig.world, dummy).unwrap();
    let aim = abilium::Activation::of(rig.id("Ignite")).on(target);
    rig.edit(mage, |edit, it| edit.activate(it, aim));
    rig.run(12);
    let save = rig.runtime.save(&mut rig.world).unwrap();
    (rig.runtime, rig.world) = (Runtime::new(rig.runtime.catalog().clone()).unwrap(), World::new());
    rig.runtime.load(&mut rig.world, &save).unwrap();
    rig.players[0].client.set_prediction(abilium::net::Prediction::Nothing);
    rig.run(6);
    let cast = rig.players[0].read(mage, |it| it.casting()).unwrap();
    assert_eq!(cast.elapsed, abilium::Time::from_millis(300));
}

#[test]
fn a_summon_that_is_predicted_to_die_is_no_longer_counted() {
    let (mut rig, _, _) = Rig::duel(ServerOptions::new(), 6);
    rig.players[0].activate("Whistle", None).unwrap();
    rig.run(30);
    let pet = rig.runtime.view(&rig.world).iter().find(|it| it.owner().is_some()).unwrap().id();
    rig.server.own(rig.players[0].id, pet).unwrap();
    rig.set(pet, "Health", 5.0);
    rig.apply(pet, "Burn");
    for _ in 0..120 {
        rig.run(1);
        rig.players[0].runtime.check_invariants(&rig.players[0].world).unwrap();
    }
    assert_eq!(rig.players[0].count(EventKind::Died), 1);
}

#[test]
fn an_event_that_comes_as_it_was_shown_is_confirmed_whatever_a_replay_made_of_it() {
    let entity = World::new().spawn(());
    let at = |it| abilium::Event::new(FRAME.times(it), entity, abilium::Happening::revived());
    let (mut shown, mut notices) = (abilium_net::Shown::default(), Vec::new());
    shown.sift(&mut vec![(at(10), (0, 0))]);
    shown.undo(|_, _| true);
    shown.sift(&mut vec![(at(100), (0, 0))]);
    let mut real = vec![at(10)];
    shown.confirm(&mut real, &mut notices);
    assert_eq!((real, notices), (vec![], vec![abilium::net::Notice::Confirmed(at(10))]));
}

#[test]
fn an_id_that_respawns_between_two_sends_keeps_its_last_events() {
    let (mut rig, _, _) = Rig::duel(ServerOptions::new(), 0);
    let id = abilium::StableId::from_bits(7);
    let spawn = || abilium::Spawn::of(rig.id("Dummy")).id(id).respawns();
    let (first, second) = (spawn(), spawn());
    let entity = rig.runtime.spawn(&mut rig.world, first).unwrap();
    rig.run(10);
    rig.edit(id, |edit, it| edit.kill(it, None));
    rig.runtime.destroy(&mut rig.world, entity).unwrap();
    rig.runtime.spawn(&mut rig.world, second).unwrap();
    rig.run(10);
    assert_eq!(rig.players[0].count(EventKind::Died), 1);
}

#[test]
fn an_event_is_not_cancelled_before_the_time_at_which_it_was_shown() {
    let entity = World::new().spawn(());
    let at = |it| abilium::Event::new(FRAME.times(it), entity, abilium::Happening::revived());
    let (mut shown, mut notices) = (abilium_net::Shown::default(), Vec::new());
    shown.sift(&mut vec![(at(100), (0, 0))]);
    shown.undo(|_, _| true);
    shown.sift(&mut vec![(at(10), (0, 0))]);
    shown.pass();
    shown.settle(|time, _| time < FRAME.times(50), false, &mut notices);
    assert_eq!(notices, []);
    shown.settle(|time, _| time < FRAME.times(101), false, &mut notices);
    assert_eq!(notices, [abilium::net::Notice::Cancelled(at(100))]);
}

#[test]
fn a_rewind_drops_the_events_that_have_not_been_sent() {
    let (mut rig, _, dummy) = Rig::duel(ServerOptions::new(), 0);
    let checkpoint = rig.runtime.checkpoint(&mut rig.world).unwrap();
    rig.edit(dummy, |edit, it| edit.kill(it, None));
    rig.runtime.rewind(&mut rig.world, &checkpoint).unwrap();
    rig.run(10);
    assert_eq!(rig.players[0].count(EventKind::Died), 0);
}

#[test]
fn a_newcomers_events_do_not_go_to_the_last_holder_of_its_handle() {
    let (mut rig, _, _) = Rig::duel(ServerOptions::new(), 0);
    let checkpoint = rig.runtime.checkpoint(&mut rig.world).unwrap();
    let first = rig.spawn("Dummy", 2.0);
    rig.run(10);
    let gone = rig.players[0].find(first).unwrap();
    rig.runtime.rewind(&mut rig.world, &checkpoint).unwrap();
    let id = abilium::StableId::from_bits(7);
    let spawn = abilium::Spawn::of(rig.id("Dummy")).id(id);
    rig.runtime.spawn(&mut rig.world, spawn).unwrap();
    rig.edit(id, |edit, it| edit.kill(it, None));
    rig.run(10);
    let deaths = rig.players[0].events.iter().filter(|it| it.what.kind() == EventKind::Died);
    assert_eq!(deaths.map(|it| it.entity == gone).collect::<Vec<_>>(), [false]);
}

#[test]
fn unlimited_sight_finds_those_who_came_while_the_player_was_away() {
    // Interest is worked out in every eighth send, so each phase is tried.
    for frames in (0..16).step_by(2) {
        let mut rig = Rig::new(ServerOptions::new().sight(f64::INFINITY));
        let id = abilium::StableId::from_bits(1);
        let spawn = abilium::Spawn::of(rig.id("Dummy")).id(id).respawns();
        let hero = rig.runtime.spawn(&mut rig.world, spawn).unwrap();
        rig.join(Some(id), &[]);
        rig.run(20 + frames);
        rig.world.despawn(hero).unwrap();
        let newcomer = rig.spawn("Dummy", 5.0);
        rig.run(2);
        rig.runtime.spawn(&mut rig.world, spawn).unwrap();
        rig.run(40);
        assert!(rig.players[0].find(newcomer).is_some(), "after {frames} frames");
    }
}

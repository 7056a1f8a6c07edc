//! Whom a client sees.

use abilium::net::{Interest, Notice, ServerOptions};
use abilium::{Activation, EventKind, Happening, Position};

use crate::rig::Rig;

#[test]
fn one_who_has_come_near_stays_in_sight_a_little_further() {
    let (mut rig, _, dummy) = Rig::duel(ServerOptions::new().sight(10.0), 1);
    for (x, is_seen) in [(10.5, true), (11.5, false), (10.5, false), (9.5, true)] {
        rig.place(dummy, x);
        rig.run(22);
        assert_eq!(rig.players[0].find(dummy).is_some(), is_seen, "at {x}");
    }
    let of_dummy = rig.players[0].notices.iter().filter_map(|it| match *it {
        Notice::Appeared { id, .. } if id == dummy => Some(true),
        Notice::Disappeared { id, .. } if id == dummy => Some(false),
        _ => None,
    });
    assert_eq!(of_dummy.collect::<Vec<_>>(), [true, false, true]);
    assert_eq!(rig.players[0].world.len(), 2);
}

#[test]
fn the_host_can_show_hide_and_look_from_elsewhere() {
    let (mut rig, _, dummy) = Rig::duel(ServerOptions::new().sight(10.0), 1);
    let (client, friend, far) =
        (rig.players[0].id, rig.spawn("Hero", 500.0), rig.spawn("Hero", 900.0));
    rig.server.set_interest(client, dummy, Interest::Never).unwrap();
    rig.server.set_interest(client, friend, Interest::Always).unwrap();
    rig.run(6);
    assert_eq!(
        [dummy, friend, far].map(|it| rig.players[0].find(it).is_some()),
        [false, true, false]
    );
    rig.server.set_interest(client, dummy, Interest::Near).unwrap();
    rig.server.set_viewpoints(client, &[(Position::new(901.0, 0.0, 0.0), 2.0)]).unwrap();
    rig.run(6);
    assert_eq!([dummy, friend, far].map(|it| rig.players[0].find(it).is_some()), [true; 3]);
}

#[test]
fn a_cast_at_someone_out_of_sight_still_shows() {
    let (mut rig, _, _) = Rig::duel(ServerOptions::new().sight(10.0), 1);
    let (rival, far) = (rig.spawn("Hero", 5.0), rig.spawn("Dummy", 50.0));
    let ignite = Activation::of(rig.id("Ignite")).on(rig.runtime.find(&rig.world, far).unwrap());
    rig.edit(rival, |edit, it| edit.activate(it, ignite));
    rig.run(6);
    assert_eq!(rig.players[0].read(rival, |it| it.casting().unwrap().target), Some(far));
    assert!(matches!(
        rig.players[0].events.last().unwrap().what,
        Happening::AbilityStarted { target: None, .. }
    ));
}

#[test]
fn a_summon_is_announced_and_the_destroyed_have_their_last_events() {
    let (mut rig, _, dummy) = Rig::duel(ServerOptions::new().sight(10.0), 3);
    rig.players[0].activate("Whistle", None).unwrap();
    assert_eq!(rig.players[0].world.len(), 2);
    let entity = rig.runtime.find(&rig.world, dummy).unwrap();
    rig.edit(dummy, |edit, it| edit.kill(it, None));
    rig.runtime.destroy(&mut rig.world, entity).unwrap();
    rig.run(20);
    let player = &rig.players[0];
    assert_eq!((player.count(EventKind::Summoned), player.count(EventKind::Died)), (1, 1));
    assert_eq!((player.find(dummy), player.world.len()), (None, 2));
}

#[test]
fn an_entity_keeps_its_handle_when_it_changes_hands() {
    let (mut rig, hero, _) = Rig::duel(ServerOptions::new(), 3);
    let (client, rival) = (rig.players[0].id, rig.spawn("Hero", 1.0));
    [hero, rival].into_iter().for_each(|it| rig.set(it, "Power", 40.0));
    rig.run(10);
    let handles = [hero, rival].map(|it| rig.players[0].find(it));
    rig.server.disown(client, hero).unwrap();
    rig.server.own(client, rival).unwrap();
    rig.run(10);
    let player = &rig.players[0];
    assert_eq!(
        ([hero, rival].map(|it| player.find(it)), player.client.owned().next()),
        (handles, handles[1])
    );
    assert_eq!([hero, rival].map(|it| player.value(it, "Power")), [10.0, 40.0]);
}

//! What a client may not see is never in its packets.

use abilium::net::{Interest, ServerOptions};
use abilium::{Application, EventKind, Runtime, StableId, TagId, Team};

use crate::rig::{Rig, catalog};

/// The client's hero, an ally, a foe, one who is hidden and one who is far off.
type Cast = [StableId; 5];

fn packets(seed: u64, meddle: impl Fn(&mut Rig, Cast)) -> Vec<Vec<u8>> {
    let mut rig = Rig::of(
        Runtime::builder(catalog()).seed(seed).build().unwrap(),
        ServerOptions::new().sight(10.0),
    );
    let cast @ [hero, ally, foe, hidden, _] =
        [0.0, 1.0, 2.0, 3.0, 99.0].map(|x| rig.spawn("Hero", x));
    rig.edit(foe, |edit, it| edit.set_team(it, Team::named("Blue")));
    let client = rig.join(Some(hero), EventKind::ALL);
    rig.server.set_interest(client, hidden, Interest::Never).unwrap();
    for _ in 0..3 {
        meddle(&mut rig, cast);
        rig.run(20);
        let jinx = Application::of(rig.id("Jinx")).by(rig.runtime.find(&rig.world, foe).unwrap());
        [hero, ally, foe]
            .into_iter()
            .for_each(|id| rig.edit(id, |edit, it| edit.apply(it, jinx.clone())));
        rig.run(20);
    }
    rig.players.remove(0).sent
}

fn tag(rig: &mut Rig, id: StableId, name: &str) {
    let tag: TagId = rig.id(name);
    rig.edit(id, |edit, it| edit.add_tag(it, tag));
}

#[test]
fn changing_only_secrets_leaves_the_packets_byte_for_byte_the_same() {
    let secrets: [fn(&mut Rig, Cast); 9] = [
        |rig, cast| cast.into_iter().for_each(|it| rig.set(it, "Luck", 77.0)),
        |rig, cast| cast.into_iter().for_each(|it| rig.apply(it, "Watched")),
        |rig, cast| cast.into_iter().for_each(|it| tag(rig, it, "Secret.Traitor")),
        |rig, [_, ally, foe, ..]| [ally, foe].into_iter().for_each(|it| rig.set(it, "Power", 3.0)),
        |rig, [_, _, foe, ..]| rig.set(foe, "Mana", 3.0),
        |rig, [_, _, foe, ..]| tag(rig, foe, "Secret.Known"),
        |rig, [_, ally, ..]| {
            let level: TagId = rig.id("Hero.Level");
            rig.edit(ally, |edit, it| edit.set_state(it, level, 9, None));
        },
        |rig, [.., hidden, far]| [hidden, far].into_iter().for_each(|it| rig.apply(it, "Gamble")),
        |rig, _| (0..50).for_each(|x| _ = rig.spawn("Dummy", 20.0 + x as f32)),
    ];
    let plain = packets(0, |_, _| {});
    assert!(packets(1, |_, _| {}) == plain, "the seed shows");
    for (number, secret) in secrets.into_iter().enumerate() {
        assert!(packets(0, secret) == plain, "secret {number} shows");
    }
}

#[test]
fn what_is_no_secret_changes_the_packets() {
    let plain = packets(0, |_, _| {});
    assert!(packets(0, |rig, [hero, ..]| rig.set(hero, "Power", 3.0)) != plain);
    assert!(packets(0, |rig, [_, ally, ..]| rig.set(ally, "Mana", 3.0)) != plain);
    assert!(packets(0, |rig, [_, ally, ..]| tag(rig, ally, "Secret.Known")) != plain);
    assert!(packets(0, |rig, [_, _, foe, ..]| tag(rig, foe, "Mark.Plain")) != plain);
}

#[test]
fn a_secret_effect_shows_only_in_what_it_does() {
    let (mut rig, hero, dummy) = Rig::duel(ServerOptions::new(), 3);
    [hero, dummy].into_iter().for_each(|it| rig.apply(it, "Curse"));
    rig.run(10);
    let player = &rig.players[0];
    for id in [hero, dummy] {
        assert_eq!(
            player.read(id, |it| (it.effects().len(), it.tag_count(rig.id("Mark.Plain")))),
            (0, 1)
        );
    }
    assert_eq!((player.value(hero, "Power"), player.count(EventKind::Applied)), (6.0, 0));
}

#[test]
fn one_who_changes_sides_takes_the_teams_secrets_away() {
    let (mut rig, ..) = Rig::duel(ServerOptions::new(), 3);
    let ally = rig.spawn("Hero", 1.0);
    rig.set(ally, "Mana", 3.0);
    rig.run(8);
    assert_eq!(rig.players[0].value(ally, "Mana"), 3.0);
    rig.edit(ally, |edit, it| edit.set_team(it, Team::named("Blue")));
    rig.set(ally, "Mana", 50.0);
    for _ in 0..8 {
        rig.run(1);
        assert!([3.0, 100.0].contains(&rig.players[0].value(ally, "Mana")));
    }
    assert_eq!(rig.players[0].value(ally, "Mana"), 100.0);
}

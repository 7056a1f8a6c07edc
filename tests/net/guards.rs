//! The server trusts nothing.

use abilium::net::{Client, ClientId, Interest, NetError, Server, ServerOptions, seal};
use abilium::{Catalog, Code, EventKind, Runtime};

use crate::rig::{FRAME, Rig, catalog};

#[test]
fn other_content_is_refused_on_both_sides_but_other_meta_is_not() {
    let pack = include_str!("pack.toml");
    let packs = [
        (pack.replace("heal = 7", "heal = 8"), Err(NetError::OtherContent)),
        (pack.replace("heal = 7", "heal = 7, meta = 'icon'"), Ok(())),
    ];
    for (pack, outcome) in packs {
        let (mut rig, id) = (Rig::new(ServerOptions::new()), ClientId::from_bits(1));
        let mut runtime = Runtime::new(Catalog::from_toml(&pack).unwrap()).unwrap();
        let mut client = Client::new(&mut runtime, id).unwrap();
        rig.server.connect(id);
        assert_eq!(rig.server.receive(id, client.packet()), outcome);
        rig.server
            .send(&mut rig.runtime, &mut rig.world, |_, it| assert_eq!(client.receive(it), outcome))
            .unwrap();
        assert_eq!(client.step(&mut runtime, &mut Default::default(), FRAME), outcome);
    }
}

#[test]
fn another_release_is_refused() {
    let (mut rig, id) = (Rig::new(ServerOptions::new()), ClientId::from_bits(1));
    let mut greeting =
        Client::new(&mut Runtime::new(catalog()).unwrap(), id).unwrap().packet().to_vec();
    assert_eq!(rig.server.receive(id, &greeting), Err(NetError::UnknownClient));
    greeting[5] ^= 1;
    seal(&mut greeting, id);
    rig.server.connect(id);
    assert_eq!(rig.server.receive(id, &greeting), Err(NetError::OtherRelease));
}

#[test]
fn a_client_acts_only_as_it_is_allowed_to() {
    let catalog = catalog();
    let (strike, edge) = (catalog.ability("Strike").unwrap(), catalog.parameter("Edge").unwrap());
    let (mut rig, hero, dummy) =
        Rig::duel(ServerOptions::new().allow_parameter(strike, edge, 1.0..=2.0), 3);
    let (client, aim) = (rig.players[0].id, rig.players[0].aim("Strike", Some(dummy)));
    let target = aim.target().unwrap();
    let forgeries = [
        aim.clone().with(edge, 99.0),
        aim.clone().with(edge, f64::NAN),
        rig.players[0].aim("Dice", Some(dummy)).with(edge, 1.0),
        aim.clone().on_each([target]),
        aim.clone().on_nobody(),
    ];
    forgeries.into_iter().for_each(|it| rig.players[0].request(it).unwrap());
    rig.run(20);
    // The client has yet to hear of each of these when it acts.
    rig.server.set_interest(client, dummy, Interest::Never).unwrap();
    rig.players[0].request(aim.clone()).unwrap();
    rig.run(20);
    rig.server.set_interest(client, dummy, Interest::Always).unwrap();
    rig.server.set_interest(client, hero, Interest::Always).unwrap();
    rig.run(20);
    rig.server.disown(client, hero).unwrap();
    rig.players[0].activate("Strike", Some(dummy)).unwrap();
    rig.run(20);
    assert_eq!(
        rig.players[0].refusals(),
        [[Code::OutOfBounds; 5].as_slice(), &[Code::InvalidTarget, Code::InvalidEntity]].concat()
    );
    assert_eq!((rig.events.len(), rig.players[0].value(dummy, "Health")), (0, 100_000.0));

    rig.server.own(client, hero).unwrap();
    rig.run(20);
    let aim = rig.players[0].aim("Strike", Some(dummy)).with(edge, 2.0);
    rig.players[0].request(aim).unwrap();
    rig.run(20);
    assert_eq!(rig.value(dummy, "Health"), 99_980.0);
}

#[test]
fn a_flood_is_cut_to_the_rate() {
    let (mut rig, ..) = Rig::duel(ServerOptions::new().actions_per_step(0.25), 1);
    for _ in 0..60 {
        let whistle = rig.players[0].aim("Whistle", None);
        while rig.players[0].request(whistle.clone()).is_ok() {}
        rig.run(1);
    }
    assert!((32..=32 + 15).contains(&rig.count(EventKind::Activated)));
    assert!(rig.players[0].refusals().len() > 1000);
}

#[test]
fn a_damaged_packet_is_an_error_that_changes_nothing() {
    let play = |is_meddled_with: bool| {
        let (mut rig, _, dummy) = Rig::duel(ServerOptions::new(), 3);
        let (id, stranger) = (rig.players[0].id, rig.join(None, &[]));
        rig.players[0].activate("Strike", Some(dummy)).unwrap();
        let (up, down) = (rig.players[0].client.packet().to_vec(), rig.players[0].sent[0].clone());
        for (packet, at) in [&up, &down]
            .into_iter()
            .flat_map(|it| (0..it.len()).map(move |at| (it, at)))
            .filter(|_| is_meddled_with)
        {
            let flipped = [&packet[..at], &[!packet[at]], &packet[at + 1..]].concat();
            for damaged in [&flipped, &packet[..at]] {
                assert_eq!(rig.server.receive(id, damaged), Err(NetError::Malformed));
                assert_eq!(rig.players[0].client.receive(damaged), Err(NetError::Malformed));
            }
            assert_eq!(rig.server.receive(stranger, packet), Err(NetError::Malformed));
        }
        rig.run(30);
        (rig.value(dummy, "Health"), rig.players.into_iter().map(|it| it.sent).collect::<Vec<_>>())
    };
    assert!(play(true) == play(false) && play(true).0 == 99_990.0);
}

#[test]
fn options_out_of_range_are_refused() {
    let (runtime, options) = (Runtime::new(catalog()).unwrap(), ServerOptions::new);
    let foreign = Catalog::from_toml("[abilities.Other]").unwrap().ability("Other").unwrap();
    for wrong in [
        options().packet_size(100),
        options().bytes_per_send(0),
        options().sight(f64::NAN),
        options().positions(0.0),
        options().actions_per_step(-1.0),
        options().allow_lists(foreign),
    ] {
        assert!(matches!(Server::new(&runtime, wrong), Err(NetError::InvalidOption(_))));
    }
}

#[test]
fn clients_stay_through_a_patch_only_if_it_changes_nothing() {
    let (mut rig, _, dummy) = Rig::duel(ServerOptions::new(), 0);
    rig.runtime.patch(&mut rig.world, catalog()).unwrap();
    rig.players[0].activate("Strike", Some(dummy)).unwrap();
    rig.run(10);
    assert_eq!(rig.value(dummy, "Health"), 99_990.0);

    let other =
        Catalog::from_toml(&include_str!("pack.toml").replace("heal = 7", "heal = 8")).unwrap();
    let mut it = rig.players.remove(0);
    assert!(it.runtime.patch(&mut it.world, other.clone()).is_err());
    rig.runtime.patch(&mut rig.world, other.clone()).unwrap();
    rig.server
        .send(&mut rig.runtime, &mut rig.world, |_, packet| _ = it.client.receive(packet))
        .unwrap();
    assert_eq!(it.client.step(&mut it.runtime, &mut it.world, FRAME), Err(NetError::OtherContent));
    it.client.leave(&mut it.runtime, &mut it.world).unwrap();
    it.runtime.patch(&mut it.world, other).unwrap();
    let mut client = Client::new(&mut it.runtime, ClientId::from_bits(2)).unwrap();
    rig.server.connect(ClientId::from_bits(2));
    rig.server.receive(ClientId::from_bits(2), client.packet()).unwrap();
}

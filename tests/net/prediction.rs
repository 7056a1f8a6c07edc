//! A client sees its own actions at once, and each event once.

use abilium::net::{Notice, Prediction, ServerOptions};
use abilium::{Activation, Code, EventKind, Happening};

use crate::rig::Rig;

#[test]
fn a_player_left_alone_is_never_corrected_and_sees_each_event_once() {
    for (delay, loss) in [(0, 0), (9, 0), (7, 10)] {
        let (mut rig, hero, _) = Rig::duel(ServerOptions::new(), delay);
        rig.loss = loss;
        rig.run(300);
        rig.events.clear();
        for frame in 0..900 {
            _ = rig.players[0].activate(["Pray", "Dash", "Rest"][frame / 7 % 3], None);
            rig.run(1);
        }
        rig.run(900);
        let player = &rig.players[0];
        assert_eq!(
            (player.client.corrections(), player.cancelled()),
            (0, vec![]),
            "{delay} {loss}"
        );
        assert!(player.client.predictions() > 15);
        for &kind in EventKind::ALL {
            assert_eq!(player.count(kind), rig.count(kind), "{kind}");
        }
        let confirmed = player.notices.iter().filter(|it| matches!(it, Notice::Confirmed(_)));
        assert_eq!(confirmed.count(), player.events.len());
        assert_eq!(player.value(hero, "Mana"), rig.value(hero, "Mana"));
    }
}

#[test]
fn delay_and_loss_do_not_lower_the_rate_of_fire() {
    let strikes = |delay, loss| {
        let (mut rig, _, dummy) = Rig::duel(ServerOptions::new(), delay);
        rig.loss = loss;
        for _ in 0..1800 {
            _ = rig.players[0].activate("Strike", Some(dummy));
            rig.run(1);
        }
        rig.run(60);
        rig.count(EventKind::Activated)
    };
    assert_eq!(strikes(0, 0), 100);
    assert!((98..=102).contains(&strikes(8, 10)));
}

#[test]
fn a_roll_is_predicted_at_its_middle_and_confirmed_with_its_real_amount() {
    let (mut rig, _, dummy) = Rig::duel(ServerOptions::new(), 6);
    rig.players[0].activate("Dice", Some(dummy)).unwrap();
    for _ in 0..10 {
        assert_eq!(rig.players[0].value(dummy, "Health"), 99_985.0);
        rig.run(1);
    }
    rig.run(30);
    let (player, lost) = (&rig.players[0], 100_000.0 - rig.value(dummy, "Health"));
    let confirmed = player.notices.iter().find_map(|it| match it {
        Notice::Confirmed(event) => {
            if let Happening::Damaged { amount, .. } = event.what {
                Some(amount)
            } else {
                None
            }
        }
        _ => None,
    });
    assert!(lost != 15.0 && (confirmed.unwrap() - lost).abs() <= 0.05);
    assert_eq!((player.count(EventKind::Damaged), player.cancelled()), (1, vec![]));
    assert_eq!(player.value(dummy, "Health"), rig.value(dummy, "Health").round());
}

#[test]
fn an_action_that_the_server_refuses_is_taken_back() {
    let (mut rig, hero, dummy) = Rig::duel(ServerOptions::new(), 6);
    rig.apply(hero, "Stun");
    rig.players[0].activate("Strike", Some(dummy)).unwrap();
    rig.run(30);
    let player = &rig.players[0];
    assert_eq!(
        (player.value(dummy, "Health"), player.refusals()),
        (100_000.0, vec![Code::BlockedByTag])
    );
    assert!(
        player.cancelled().contains(&EventKind::Activated)
            && player.cancelled().contains(&EventKind::Damaged)
    );
    assert_eq!(player.client.corrections(), 1);
}

#[test]
fn a_proxy_runs_no_rules() {
    let (mut rig, hero, dummy) = Rig::duel(ServerOptions::new(), 6);
    ["Thorns", "Burn"].into_iter().for_each(|effect| rig.apply(dummy, effect));
    rig.set(dummy, "Health", 9.0);
    rig.run(10);
    rig.players[0].activate("Strike", Some(dummy)).unwrap();
    let player = &mut rig.players[0];
    assert_eq!(
        (player.value(hero, "Health"), player.read(dummy, |it| it.is_dead())),
        (100.0, false)
    );
    rig.run(30);
    assert!(
        rig.players[0].value(hero, "Health") < 100.0
            && rig.players[0].read(dummy, |it| it.is_dead())
    );
}

#[test]
fn hits_can_be_left_to_the_server() {
    let (mut rig, _, dummy) = Rig::duel(ServerOptions::new(), 6);
    rig.players[0].client.set_prediction(Prediction::Own);
    rig.players[0].activate("Strike", Some(dummy)).unwrap();
    for _ in 0..10 {
        assert_eq!(
            (rig.players[0].value(dummy, "Health"), rig.players[0].count(EventKind::Damaged)),
            (100_000.0, 0)
        );
        rig.run(1);
    }
    rig.run(20);
    assert_eq!(
        (rig.players[0].value(dummy, "Health"), rig.players[0].count(EventKind::Damaged)),
        (99_990.0, 1)
    );
}

#[test]
fn a_hold_gives_one_payload_however_often_it_is_replayed_and_a_cast_can_be_cancelled() {
    let (mut rig, hero, dummy) = Rig::duel(ServerOptions::new(), 9);
    rig.players[0].activate("Draw", Some(dummy)).unwrap();
    rig.run(12);
    let (source, draw, it) =
        (rig.players[0].find(hero).unwrap(), Activation::of(rig.id("Draw")), &mut rig.players[0]);
    it.client.release(&mut it.runtime, &mut it.world, source, draw).unwrap();
    it.activate("Ignite", Some(dummy)).unwrap();
    rig.run(5);
    let it = &mut rig.players[0];
    it.client.cancel(&mut it.runtime, &mut it.world, source).unwrap();
    rig.run(60);
    assert_eq!(
        (rig.players[0].runtime.drain_payloads().len(), rig.runtime.drain_payloads().len()),
        (1, 1)
    );
    assert_eq!((rig.value(hero, "Mana"), rig.count(EventKind::AbilityEnded)), (100.0, 2));
    assert_eq!((rig.players[0].client.corrections(), rig.players[0].cancelled()), (0, vec![]));
}

#[test]
fn leaving_cancels_what_was_a_guess_and_empties_the_world() {
    let (mut rig, _, dummy) = Rig::duel(ServerOptions::new(), 6);
    let mut it = rig.players.remove(0);
    it.activate("Ignite", Some(dummy)).unwrap();
    let notices = it.client.leave(&mut it.runtime, &mut it.world).unwrap();
    assert!(matches!(
        notices[..],
        [Notice::Cancelled(_), Notice::Disappeared { .. }, Notice::Disappeared { .. }]
    ));
    assert!(it.world.is_empty() && abilium::net::Client::new(&mut it.runtime, it.id).is_ok());
}

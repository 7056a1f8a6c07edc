//! Pausing, speed, rewinding and restarting.

use abilium_tools::battle::{BUILT_IN_PACK, Battle, Options, built_in_catalog};
use serde_json::json;

use crate::DUEL;
use crate::client::{Bench, Client};

fn melee() -> Bench {
    Bench::of(&[("pack.toml", BUILT_IN_PACK)], "pack.toml", 32)
}

#[test]
fn watching_and_rewinding_leave_the_battle_what_it_would_have_been() {
    let options = Options { entities: 32, seed: 0, threads: Some(1) };
    let mut plain = Battle::new(built_in_catalog(), options).unwrap();
    let mut hashes = vec![plain.state_hash()];
    for _ in 0..15 * 60 {
        plain.frame().unwrap();
        hashes.push(plain.state_hash());
    }
    let mut bench = melee();
    bench.fight(5);
    bench.select("Knight");
    bench.fight(10);
    for frame in [900, 0, 61, 899, 60, 59, 777, 900] {
        bench.seek(frame);
        assert_eq!(bench.hash(), hashes[frame as usize], "{frame}");
    }
    assert_eq!(bench.studio.battle().bookmark(), plain.bookmark());
    bench.call(json!({ "call": "restart" }));
    bench.fight(1);
    assert_eq!(bench.hash(), hashes[60]);
}

#[test]
fn it_follows_real_time_at_its_speed_and_not_while_paused() {
    let mut bench = Bench::duel();
    let mut frames_in_a_second = |call| {
        bench.call(call);
        let before = bench.studio.battle().frames();
        (0..20).for_each(|_| bench.pass(50));
        bench.studio.battle().frames() - before
    };
    assert_eq!(frames_in_a_second(json!({ "call": "speed", "speed": 1 })), 0);
    assert!(
        (59..=60).contains(&frames_in_a_second(json!({ "call": "pause", "is_paused": false })))
    );
    assert!((239..=241).contains(&frames_in_a_second(json!({ "call": "speed", "speed": 4 }))));
}

#[test]
fn it_pauses_when_a_side_has_won() {
    let mut bench = Bench::of(&[("pack.toml", &DUEL.replace("100000", "30"))], "pack.toml", 2);
    bench.call(json!({ "call": "pause", "is_paused": false }));
    (0..100).for_each(|_| bench.pass(50));
    let battle = bench.state()["battle"].take();
    assert_eq!((&battle["winner"], &battle["is_paused"]), (&json!("Town"), &json!(true)));
    assert_eq!(battle["frame"], bench.studio.battle().contested_frames());
}

#[test]
fn a_change_is_made_again_when_its_frame_is_passed() {
    let mut bench = Bench::duel();
    bench.select("Knight");
    bench.fight(1);
    bench.apply("Rage");
    bench.call(json!({ "call": "step", "frames": 30 }));
    bench.apply("Rage");
    bench.fight(2);
    let end = bench.hash();
    for (frame, power) in [(59, 10.0), (60, 15.0), (89, 15.0), (90, 20.0), (0, 10.0)] {
        bench.seek(frame);
        assert_eq!(bench.attribute("Power")["value"], power, "{frame}");
    }
    bench.fight(3);
    bench.call(json!({ "call": "step", "frames": 30 }));
    assert_eq!(bench.hash(), end);
}

#[test]
fn a_change_in_the_past_replaces_the_future_unless_it_is_refused() {
    let mut bench = Bench::duel();
    bench.select("Wolf");
    bench.fight(3);
    bench.apply("Rage");
    bench.seek(70);
    assert_eq!(bench.wish(json!({ "kind": "use", "ability": "Shout" })).status, 409);
    assert_eq!(bench.state()["battle"]["timeline"]["last"], 180);
    bench.apply("Doom");
    let battle = bench.state()["battle"].take();
    assert_eq!(
        (&battle["timeline"]["last"], &battle["timeline"]["changes"]),
        (&json!(70), &json!([70]))
    );
    assert_eq!(battle["alive"], json!([1, 0]));
    bench.fight(2);
    for (frame, alive) in [(69, [1, 1]), (190, [1, 0])] {
        bench.seek(frame);
        assert_eq!(bench.studio.battle().alive(), alive);
    }
}

#[test]
fn the_oldest_seconds_are_forgotten() {
    let mut bench = Bench::duel();
    bench.select("Knight");
    bench.apply("Rage");
    bench.call(json!({ "call": "deselect" }));
    bench.fight(605);
    let timeline = bench.state()["battle"]["timeline"].take();
    assert_eq!(timeline["survivors"].as_array().unwrap().len(), 600);
    assert_eq!((&timeline["first"], &timeline["changes"]), (&json!(360), &json!([])));
    bench.seek(0);
    bench.select("Knight");
    assert_eq!(bench.studio.battle().frames(), 360);
    assert_eq!(bench.attribute("Power")["value"], 15.0);
}

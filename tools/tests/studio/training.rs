//! The training dummy behind the page.

use abilium::Catalog;
use abilium_tools::dummy::{self, Setup};
use serde_json::{Value, json};

use crate::DUEL;
use crate::client::{Bench, Client, until};

fn finished(bench: &mut Bench) -> Value {
    until(|| Some(bench.state()["training"].take()).filter(|it| it["is_running"] == false))
}

#[test]
fn the_latest_request_is_answered_as_the_command_would() {
    let mut bench = Bench::duel();
    let setup = |seconds| Setup { template: "Wolf".into(), seconds, seeds: 2, ..Setup::default() };
    for seconds in [30.0, 20.0, 10.0] {
        bench.call(json!({ "call": "train", "setup": setup(seconds) }));
    }
    let outcome = dummy::run(&Catalog::from_toml(DUEL).unwrap(), &setup(10.0)).unwrap();
    let expected: Value = serde_json::from_str(&outcome.to_json()).unwrap();
    assert_eq!(finished(&mut bench)["result"]["Ok"], expected);
}

#[test]
fn a_run_that_is_too_long_or_names_nobody_says_so() {
    let mut bench = Bench::duel();
    for (setup, why) in [
        (json!({ "template": "Wolf", "seconds": 3600, "seeds": 1000 }), "fewer seconds or seeds"),
        (json!({ "template": "Wlof" }), "did you mean `Wolf`"),
    ] {
        bench.call(json!({ "call": "train", "setup": setup }));
        assert!(finished(&mut bench)["result"]["Err"].as_str().unwrap().contains(why));
    }
}

//! `abilium dummy`, and the example in its page.

use serde_json::{Value, json};

use crate::launch::{Finished, Folder, assert_has};
use crate::manual::blocks;

const PAGE: &str = include_str!("../../../docs/dummy.md");

fn run(arguments: &str) -> Finished {
    let pack = include_str!("../../../tools/tests/library/dummy.toml");
    Folder::with(&[("pack.toml", pack)]).run(&format!("dummy pack.toml {arguments}"))
}

#[test]
fn the_manual_shows_what_is_printed() {
    let folder = Folder::with(&[("mage.toml", &blocks(PAGE)[0])]);
    let examples: Vec<&str> = PAGE.split("```text\n$ abilium ").skip(1).collect();
    assert_eq!(examples.len(), 1);
    let (arguments, rest) = examples[0].split_once('\n').unwrap();
    let finished = folder.run(arguments);
    assert_eq!((&*finished.out, &*finished.err), (rest.split("```").next().unwrap(), ""));
}

#[test]
fn the_json_has_its_keys() {
    let finished = run(
        "--template hero --priority jab,bolt:always,endless --target knight --seconds 1 --seeds 2 \
         --seed 5 --sweep power=0..100 --json",
    );
    let mut outcome: Value = serde_json::from_str(&finished.out).unwrap();
    let dps = |it: f64| json!({ "mean": it, "deviation": 0.0, "min": it, "max": it });
    let points = outcome["sweep"]["points"].take();
    assert_eq!(points[10], json!({ "value": 100.0, "dps": dps(100.0) }));
    let source = |name| json!({ "name": name, "kind": "ability", "uses": 1.0, "dps": dps(5.0) });
    let expected = json!({
        "template": "Hero", "target": "Knight", "priority": ["Jab", "Bolt", "Endless"],
        "seconds": 1.0, "seeds": 2, "seed": 5, "dps": dps(10.0), "deaths": 0,
        "sources": [source("Bolt"), source("Jab")],
        "unused": [{ "name": "Endless", "reason": "the abilities before it leave no time for it" }],
        "sweep": { "attribute": "Power", "points": null },
    });
    assert_eq!(outcome, expected);
}

#[test]
fn a_wrong_call_is_status_2_and_a_wrong_name_is_status_1() {
    for (arguments, status, message) in [
        ("", 2, "--template"),
        ("--template Hero --seconds 3601", 2, "from 1 to 3600"),
        ("--template Hero --seeds 1001", 2, "1..=1000"),
        ("--template Hero --seconds 3600 --seeds 24 --sweep Power", 2, "fewer seconds or seeds"),
        ("--template Hero --sweep Power=5..1", 2, "the lower first"),
        ("--template Hero --sweep Power=0..inf", 2, "two numbers"),
        ("--template Her", 1, "did you mean `Hero`?"),
    ] {
        let finished = run(arguments);
        assert_eq!((finished.status, &*finished.out), (status, ""), "{arguments}");
        assert_has(&finished.err, &[message]);
    }
}

#[test]
fn a_caster_that_dies_is_warned_of() {
    let finished = run("--template Wolf --target Cactus --seeds 2");
    assert_eq!(finished.status, 0);
    assert_has(&finished.err, &["warning: Wolf died in 2 of 2 fights"]);
}

//! The combat log and its explanations.

use serde_json::{Value, json};

use crate::client::{Bench, Client};

fn story(bench: &mut Bench) -> Vec<(Value, Value)> {
    let lines = bench.state()["log"]["lines"].take();
    lines.as_array().unwrap().iter().map(|it| (it["time"].clone(), it["text"].clone())).collect()
}

#[test]
fn every_number_has_its_steps_and_its_causes() {
    let mut bench = Bench::duel();
    bench.select("Knight");
    bench.fight(1);
    bench.apply("Salve");
    let hit = bench.lines("dealt").remove(0);
    assert_eq!(hit["text"], "Cut on Wolf 1");
    let steps = hit["account"]["steps"].as_array().unwrap();
    assert_eq!(steps.iter().map(|it| &it["after"]).collect::<Vec<_>>(), [30.0, 26.0]);
    assert_eq!(steps[0]["formula"]["readings"][0]["name"], "source.Power");
    assert_eq!(hit["account"]["causes"][1], "ability Slash of Knight 0");
    let graze = bench.lines("taken").remove(0);
    assert_eq!(graze["text"], "Graze from Wolf 1");
    assert_eq!(graze["account"]["steps"][0]["formula"]["readings"][0]["is_roll"], true);
    assert_eq!(bench.lines("healing")[0]["account"]["amount"], 7.0);
    let silence = bench.lines("silent").remove(0);
    assert_eq!(silence["account"]["when"]["readings"][0]["value"], graze["account"]["amount"]);
}

#[test]
fn a_use_comes_before_its_hit_and_a_death_after() {
    let mut bench = Bench::duel();
    bench.select("Wolf");
    bench.wish(json!({ "kind": "use", "ability": "Claw" }));
    bench.apply("Doom");
    let texts: Vec<_> = story(&mut bench).into_iter().map(|it| it.1).collect();
    let death = "dies at the hands of Wolf 1";
    assert_eq!(texts, ["uses Claw on Knight 0", "Graze on Knight 0", "Doom from Wolf 1", death]);
}

#[test]
fn a_unit_has_the_same_log_if_it_is_selected_later_or_rewound() {
    let (mut early, mut late) = (Bench::duel(), Bench::duel());
    early.select("Knight");
    late.select("Wolf");
    early.fight(3);
    let short = story(&mut early);
    early.fight(3);
    late.fight(6);
    late.select("Knight");
    let long = story(&mut early);
    assert_eq!((short.len(), long.len()), (12, 24));
    assert_eq!(story(&mut late), long);
    early.seek(180);
    assert_eq!(story(&mut early), short);
    early.call(json!({ "call": "restart" }));
    early.fight(6);
    assert_eq!(story(&mut early), long);
}

#[test]
fn the_page_is_sent_only_what_it_lacks_and_the_log_is_bounded() {
    let mut bench = Bench::duel();
    bench.select("Knight");
    bench.fight(120);
    let log = bench.state()["log"].take();
    assert_eq!(log["lines"].as_array().unwrap().len(), 400);
    let cursor = json!({ "edition": log["edition"], "number": log["lines"][399]["number"] });
    let lacking = |bench: &mut Bench| {
        bench.call(json!({ "call": "state", "log": cursor }))["log"]["lines"]
            .as_array()
            .unwrap()
            .len()
    };
    bench.fight(1);
    assert_eq!(lacking(&mut bench), 4);
    bench.seek(120 * 60);
    assert_eq!(lacking(&mut bench), 396);
}

//! Saving a pack's files.

use std::fs;

use serde_json::{Value, json};

use crate::DUEL;
use crate::client::{Bench, Client};

fn verdict(bench: &mut Bench) -> Value {
    bench.state()["content"]["verdict"].take()
}

fn last_hit(bench: &mut Bench) -> Value {
    bench.fight(1);
    bench.lines("dealt").pop().unwrap()["account"]["amount"].take()
}

#[test]
fn a_save_patches_the_battle_and_the_timeline_begins_there() {
    let mut bench = Bench::duel();
    bench.select("Knight");
    assert_eq!(last_hit(&mut bench), 26.0);
    bench.save("pack.toml", &DUEL.replace("Power * 3", "Power * 10"));
    assert_eq!(last_hit(&mut bench), 96.0);
    let end = bench.hash();
    bench.seek(0);
    assert_eq!(bench.studio.battle().frames(), 60);
    assert_eq!((bench.lines("dealt").len(), bench.lines("patch").len()), (1, 1));
    bench.fight(1);
    assert_eq!(bench.hash(), end);
}

#[test]
fn errors_have_their_lines_and_the_old_content_runs_on() {
    let mut bench = Bench::duel();
    bench.select("Knight");
    bench.fight(1);
    bench.save("pack.toml", &DUEL.replace("Power * 3", "Powr * 100"));
    let error = verdict(&mut bench)["errors"][0].take();
    assert!(error["file"].as_str().unwrap().ends_with("pack.toml"));
    assert_eq!(error["line"], 1 + DUEL.lines().position(|it| it.starts_with("Cut")).unwrap());
    assert_eq!(last_hit(&mut bench), 26.0);
    assert_eq!(bench.state()["battle"]["timeline"]["first"], 0);
    bench.save("pack.toml", &DUEL.replace("Power * 3", "Power * 10"));
    assert_eq!(
        (verdict(&mut bench)["errors"].take(), last_hit(&mut bench)),
        (json!([]), json!(96.0))
    );
}

#[test]
fn a_file_that_is_half_written_or_gone_for_a_moment_is_not_read() {
    let mut bench = Bench::duel();
    let path = bench.folder.path().join("pack.toml");
    fs::remove_file(&path).unwrap();
    bench.pass(100);
    fs::write(&path, &DUEL[..200]).unwrap();
    bench.pass(100);
    assert_eq!(verdict(&mut bench)["errors"], json!([]));
    bench.save("pack.toml", &format!("{DUEL}\n"));
    (0..5).for_each(|_| bench.pass(100));
    assert_eq!(bench.state()["content"]["patches"], 1);
}

#[test]
fn includes_and_imports_are_watched_even_before_they_exist() {
    let pack = format!("include = ['more.toml']\n{DUEL}");
    let mut bench = Bench::of(&[("pack.toml", &pack), ("more.toml", "tags = []")], "pack.toml", 2);
    bench.select("Knight");
    bench.save(
        "more.toml",
        "curve_files = ['luck.csv']\nattributes.Luck.formula = 'curve(Fate, 1)'",
    );
    assert!(verdict(&mut bench)["errors"][0]["message"].as_str().unwrap().contains("luck.csv"));
    for luck in [7.0, 70.0] {
        bench.save("luck.csv", &format!("Name,1,2\nFate,{luck},0\n"));
        assert_eq!(verdict(&mut bench)["errors"], json!([]));
        assert_eq!(bench.attribute("Luck")["value"], luck);
    }
}

#[test]
fn a_new_file_in_a_folder_joins_the_pack_and_the_menus() {
    let mut bench = Bench::of(&[("pack.toml", DUEL)], "", 2);
    let known = json!({ "call": "state", "names": bench.state()["names"]["digest"] });
    assert_eq!(bench.call(known.clone())["names"], Value::Null);
    bench.save("new.toml", "effects.Zap.damage = 1");
    assert!(bench.call(known)["names"]["effects"].as_array().unwrap().contains(&json!("Zap")));
}

#[test]
fn bots_learn_new_abilities_and_those_no_longer_recruited_fight_on() {
    let mut bench = Bench::duel();
    bench.select("Knight");
    let pack = DUEL.replace(r#"["Slash", "Shout"]"#, r#"["Axe"], meta = { weight = 0 }"#)
        + "Archer = { team = 'Town', abilities = ['Slash'] }\n\
           [abilities.Axe]\ntarget = ['Cut']\nrange = 5";
    bench.save("pack.toml", &pack);
    bench.fight(5);
    let hits = bench.lines("dealt");
    assert_eq!(hits.len(), 5);
    assert!(hits[0]["account"]["causes"][1].as_str().unwrap().contains("Axe"));
}

#[test]
fn content_that_does_not_fit_waits_for_a_restart() {
    for (old, new, complaint) in [("Wolf", "Hound", "`Wolf`"), ("Wilds", "Woodland", "other sides")]
    {
        let mut bench = Bench::duel();
        bench.fight(1);
        let before = bench.hash();
        bench.save("pack.toml", &DUEL.replace(old, new));
        assert!(verdict(&mut bench)["refusal"].as_str().unwrap().contains(complaint));
        assert_eq!(bench.hash(), before);
        bench.call(json!({ "call": "restart" }));
        bench.call(json!({ "call": "next", "backwards": true }));
        let state = bench.state();
        assert_eq!(state["content"]["verdict"]["refusal"], Value::Null);
        assert!(state["unit"].to_string().contains(new), "{}", state["unit"]);
    }
}

#[test]
fn a_pack_with_nobody_to_fight_is_refused_and_so_is_a_restart_with_it() {
    let mut bench = Bench::duel();
    bench.save("pack.toml", "");
    assert!(verdict(&mut bench)["refusal"].as_str().unwrap().contains("nobody can fight"));
    assert_eq!(bench.attempt(json!({ "call": "restart" })).status, 409);
    bench.select("Knight");
    assert_eq!(last_hit(&mut bench), 26.0);
}

//! The sample packs are clean, pass their scenarios, and can be fought with.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::launch::{Folder, assert_has};

fn samples() -> Folder {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../packs");
    let files = ["arena.toml", "raid.toml", "cards.toml"]
        .map(|name| (name, fs::read_to_string(folder.join(name)).unwrap()));
    Folder::with(&files.each_ref().map(|(name, text)| (*name, text.as_str())))
}

fn battle(folder: &Folder, arguments: &str) -> Value {
    let finished = folder.run(&format!("battle --json {arguments}"));
    assert_eq!(finished.status, 0, "{finished:?}");
    serde_json::from_str(&finished.out).unwrap()
}

#[test]
fn each_passes_a_strict_check_and_its_scenarios() {
    let folder = samples();
    for pack in ["arena.toml", "raid.toml", "cards.toml"] {
        for command in ["check --strict", "test"] {
            let finished = folder.run(&format!("{command} {pack}"));
            // Having no scenarios is a warning too.
            assert_eq!((finished.status, finished.err.as_str()), (0, ""), "{}", finished.out);
        }
    }
}

#[test]
fn the_raid_is_one_against_twenty() {
    let summary = battle(&samples(), "raid.toml --sides Lair=1,Raid=20 --threads 1");
    let sides = summary["sides"].as_array().unwrap();
    let count = |key: &str| sides.iter().map(|it| it[key].as_u64().unwrap()).collect::<Vec<_>>();
    assert_eq!((&sides[0]["name"], count("units")), (&"Lair".into(), vec![1, 20]));
    assert_eq!((&summary["entities"], &summary["winner"]), (&21.into(), &"Raid".into()));
    let [deaths, revivals, summons] =
        ["deaths", "revivals", "summons"].map(|key| summary[key].as_u64().unwrap());
    assert_eq!(deaths - revivals, 21 - count("alive").iter().sum::<u64>());
    assert!(summons > 20, "{summary}");
}

#[test]
fn sides_can_be_written_in_any_order() {
    let folder = samples();
    let hash = |sides| battle(&folder, &format!("raid.toml --seconds 1 --sides {sides}"));
    let plain = hash("1,20");
    for sides in ["raid=20,LAIR=1", "20,Lair=1", "Lair=1,20"] {
        assert_eq!(hash(sides)["state_hash"], plain["state_hash"], "{sides}");
    }
}

#[test]
fn sides_that_cannot_be_are_refused() {
    let folder = samples();
    for (sides, status, words) in [
        ("20", 2, "two sizes"),
        ("0,20", 2, "at least 1"),
        ("1,2,3", 2, "two sizes"),
        ("9999999,2", 2, "10,000,000 in all"),
        ("18446744073709551615,1", 2, "10,000,000 in all"),
        ("Raid=1,raid=2", 2, "one side twice"),
        ("1,20 --entities 21", 2, "cannot be used with"),
        ("Boss=1,Raid=20", 1, "no side `Boss`; its sides are `Lair` and `Raid`"),
    ] {
        let finished = folder.run(&format!("battle raid.toml --sides {sides}"));
        assert_eq!(finished.status, status, "{sides}");
        assert_has(&finished.err, &[words]);
    }
}

#[test]
fn battles_with_summons_carry_on_from_a_save_on_any_threads() {
    let folder = samples();
    for (pack, size) in [("raid.toml", "--sides 1,20"), ("arena.toml", "--entities 24")] {
        let whole = battle(&folder, &format!("{pack} {size} --seconds 40 --threads 1"));
        battle(&folder, &format!("{pack} {size} --seconds 13.3 --save {pack}.slot"));
        let rest =
            battle(&folder, &format!("{pack} --load {pack}.slot --seconds 26.7 --threads 3"));
        assert_eq!((&rest["state_hash"], &rest["sides"]), (&whole["state_hash"], &whole["sides"]));
    }
}

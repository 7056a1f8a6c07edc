//! The stable interface, used as a game's tests use it.

use abilium::{Attempt, Catalog, View};
use abilium_tools::{Failure, Scenarios};

use crate::assert_has;

fn failure(scenarios: Scenarios) -> String {
    scenarios.run().unwrap_err().to_string()
}

#[test]
fn a_sound_pack_passes() -> Result<(), Failure> {
    Scenarios::at("tests/content/mage.toml").run()
}

#[test]
fn unwrap_shows_each_failure_with_its_name_and_line() {
    let shown = format!("{:?}", Scenarios::at("tests/content/mistaken.toml").run().unwrap_err());
    let first = "
FAILED  blink is free
        tests/content/mistaken.toml:7: expect mage.Mana = 50
        expected 50, actual 30
        the last events:
          [0 s] mage uses Blink
          [0 s] mage Mana 50 -> 30
FAILED  blink never runs out
        tests/content/mistaken.toml:15: repeat 3 activate mage Blink
        refused with cannot_afford";
    assert!(shown.starts_with(first) && shown.ends_with("\n1 passed, 2 failed"), "{shown}");
}

#[test]
fn a_folder_means_each_file_in_it() {
    assert_has(&failure(Scenarios::at("tests/content")), &["2 passed, 3 failed"]);
}

#[test]
fn a_catalog_takes_the_place_of_the_files_content() {
    let free =
        "attributes.Mana.default = 50\nabilities.Blink = {}\ntemplates.Mage.abilities = ['Blink']";
    let on_free = |path| Scenarios::at(path).catalog(Catalog::from_toml(free).unwrap());
    on_free("tests/content/mistaken.toml").run().unwrap();
    assert_has(&failure(on_free("tests/content/mage.toml")), &["expected 30, actual 50"]);
}

#[test]
fn the_games_extensions_take_the_place_of_stand_ins() {
    fn in_arena(view: &View<'_>, attempt: &Attempt<'_>) -> Result<(), &'static str> {
        let [x, ..] = view.get(attempt.source).unwrap().position().to_array();
        if x < 50.0 { Ok(()) } else { Err("it is outside") }
    }
    let arena = || Scenarios::at("tests/content/arena.toml");
    arena().extensions(|builder| builder.condition("InArena", in_arena)).run().unwrap();
    assert_has(
        &failure(arena()),
        &["only the host has `InArena`", "arena.toml:10", "actual success"],
    );
    let forgotten = failure(arena().extensions(|builder| builder));
    assert_has(&forgotten, &["not registered: condition `InArena`"]);
    assert!(!forgotten.contains("only the host"), "{forgotten}");
}

#[test]
fn running_nothing_is_a_failure() {
    assert_has(&failure(Scenarios::at("tests/library/pack.toml")), &["found no scenarios"]);
    assert_has(&failure(Scenarios::at("absent.toml")), &["absent.toml: it does not load"]);
}

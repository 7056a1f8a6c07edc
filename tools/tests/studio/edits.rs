//! The selected unit's sheet, and what the designer can do to it.

use abilium_tools::Studio;
use serde_json::json;

use crate::client::{Bench, Client, Game};

#[test]
fn the_sheet_has_contributions_time_bars_and_cooldowns() {
    let mut bench = Bench::duel();
    bench.select("Knight");
    let shout = json!({ "kind": "use", "ability": "Shout" });
    assert_eq!(bench.wish(shout.clone()).text(), r#""Knight 0 uses Shout""#);
    bench.fight(2);
    let (power, unit) = (bench.attribute("Power"), bench.state()["unit"].take());
    assert_eq!((&power["base"], &power["value"]), (&json!(10.0), &json!(15.0)));
    assert_eq!(power["contributions"][0]["effect"], "Rage");
    let timer = json!({ "remaining": 498.0, "length": 500.0, "clock": null });
    assert_eq!((&unit["effects"][1]["timer"], &unit["abilities"][0]["timer"]), (&timer, &timer));
    assert_eq!(unit["effects"][0]["timer"], json!(null));
    assert!(bench.wish(shout).text().starts_with("Knight 0 cannot use Shout: on_cooldown"));
    bench.wish(json!({ "kind": "remove", "effect": "Rage" }));
    assert_eq!(bench.attribute("Power")["value"], 10.0);
}

#[test]
fn the_nearest_unit_that_can_is_chosen() {
    let mut game = Game::empty(Studio::new().allow_edits());
    for (template, x) in [("Wolf", 0.0), ("Wolf", 1.0), ("Knight", 4.0), ("Knight", 3.0)] {
        game.spawn(template, [x, 0.0, 0.0]);
    }
    game.select("Wolf");
    for (wish, done) in [
        (json!({ "kind": "receive", "ability": "Slash" }), "Knight 3 uses Slash on Wolf 0"),
        (json!({ "kind": "use", "ability": "Claw" }), "Wolf 0 uses Claw on Knight 3"),
        (json!({ "kind": "apply", "effect": "Cut", "from": "foe" }), "Cut from Knight 3"),
        (json!({ "kind": "apply", "effect": "Salve", "from": "ally" }), "Salve from Wolf 1"),
    ] {
        let reply = game.wish(wish);
        assert!(reply.status == 200 && reply.text().contains(done), "{}", reply.text());
    }
    assert_eq!(game.attribute("Health")["value"], 100_000.0 - 2.0 * 26.0 + 7.0);
}

#[test]
fn what_cannot_be_done_says_why_and_changes_nothing() {
    let mut game = Game::empty(Studio::new().allow_edits());
    let wolf = game.spawn("Wolf", [0.0; 3]);
    game.select("Wolf");
    let (unit, before) = (game.state()["unit"]["id"].take(), game.runtime.state_hash(&game.world));
    for (wish, why) in [
        (json!({ "kind": "apply", "effect": "Raeg", "from": "itself" }), "did you mean `Rage`"),
        (json!({ "kind": "apply", "effect": "Rage", "from": "foe" }), "Wolf 0 has no living foe"),
        (json!({ "kind": "receive", "ability": "Slash" }), "no living unit has Slash"),
        (json!({ "kind": "use", "ability": "Claw" }), "Wolf 0 cannot use Claw"),
    ] {
        let reply = game.wish(wish);
        assert!(reply.status == 409 && reply.text().contains(why), "{}", reply.text());
    }
    assert_eq!(game.runtime.state_hash(&game.world), before);

    game.world.despawn(wolf).unwrap();
    let wish = json!({ "kind": "use", "ability": "Claw" });
    let reply = game.attempt(json!({ "call": "edit", "unit": unit, "wish": wish }));
    assert_eq!((reply.status, reply.text()), (409, "that unit has left the world"));
    let state = game.state();
    assert_eq!((&state["unit"], &state["has_selection"]), (&json!(null), &json!(true)));
}

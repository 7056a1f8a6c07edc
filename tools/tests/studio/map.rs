//! The map's frames, and selecting on it.

use abilium::{Catalog, Runtime};
use abilium_tools::Studio;
use serde_json::{Value, json};

use crate::client::{Client, Game};

/// Its heading, and each dot's x, y, template, team and health.
fn frame(game: &mut Game, size: f32, plane: &str) -> (Value, Vec<[u16; 5]>) {
    let call = json!({ "call": "map", "from": [0, 0], "to": [size, size], "plane": plane });
    let bytes = game.attempt(call).body;
    let (length, rest) = bytes.split_first_chunk().unwrap();
    let (heading, dots) = rest.split_at(u32::from_le_bytes(*length) as usize);
    let dot = |it: &[u8]| {
        let wide = |at| u16::from_le_bytes([it[at], it[at + 1]]);
        [wide(0), wide(2), wide(4), it[6].into(), it[7].into()]
    };
    let mut dots: Vec<_> = dots.chunks(8).map(dot).collect();
    dots.sort_unstable();
    (serde_json::from_slice(heading).unwrap(), dots)
}

#[test]
fn a_frame_has_the_units_in_its_window_and_counts_them_all() {
    let mut game = Game::empty(Studio::new());
    assert_eq!(frame(&mut game, 10.0, "xy").0["bounds"], Value::Null);
    let knight = game.spawn("Knight", [2.0, 4.0, 10.0]);
    frame(&mut game, 10.0, "xy");
    let [wolf, _] = [6.0, 11.0].map(|x| game.spawn("Wolf", [x, 0.0, 0.0]));
    game.runtime.edit(&mut game.world).damage(knight, 80_000.0).unwrap();
    game.runtime.edit(&mut game.world).kill(wolf, None).unwrap();

    let (heading, dots) = frame(&mut game, 10.0, "xy");
    assert_eq!(dots, [[13_107, 26_214, 0, 0, 51], [39_321, 0, 1, 1, 0]]);
    assert_eq!(heading["bounds"], json!([[2.0, 0.0, 0.0], [11.0, 4.0, 10.0]]));
    assert_eq!(heading["teams"][1]["name"], "Wilds");
    assert_eq!(
        heading["teams"][1]["templates"],
        json!([{ "name": "Wolf", "alive": 1, "dead": 1 }])
    );
    assert_eq!(frame(&mut game, 10.0, "xz").1[0][1], u16::MAX);
}

#[test]
fn a_great_crowd_is_sampled() {
    let mut game = Game::empty(Studio::new());
    game.runtime = Runtime::new(Catalog::from_toml("[templates.Ant]").unwrap()).unwrap();
    for _ in 0..140_000 {
        game.spawn("Ant", [1.0; 3]);
    }
    let (heading, dots) = frame(&mut game, 10.0, "xy");
    assert_eq!((&heading["one_in"], &heading["is_detailed"]), (&json!(2), &json!(false)));
    assert!((69_000..71_000).contains(&dots.len()), "{}", dots.len());
    assert_eq!(heading["teams"][0]["templates"][0]["alive"], 140_000);
}

#[test]
fn a_click_takes_the_nearest_and_the_keys_go_round_the_living() {
    let mut game = Game::empty(Studio::new());
    let wolves = [0.0, 2.0, 4.0].map(|x| game.spawn("Wolf", [x, 0.0, 0.0]));
    game.runtime.edit(&mut game.world).kill(wolves[1], None).unwrap();
    let pick = |x| json!({ "call": "pick", "at": [x, 0], "within": 1 });
    let next = |backwards| json!({ "call": "next", "backwards": backwards });
    for (call, name) in [
        (pick(3.6), Some("Wolf 2")),
        (pick(9.0), None),
        (pick(2.1), Some("Wolf 1")),
        (next(false), Some("Wolf 2")),
        (next(false), Some("Wolf 0")),
        (next(true), Some("Wolf 2")),
        (next(true), Some("Wolf 0")),
    ] {
        game.call(call);
        assert_eq!(game.state()["unit"]["name"].as_str(), name);
    }
}

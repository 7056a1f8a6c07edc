//! A game that serves the page for its own world.

use std::fs;

use abilium::hecs::Entity;
use abilium::{Activation, Event, EventKind, Time};
use abilium_tools::Studio;
use serde_json::json;

use crate::DUEL;
use crate::client::{Client, Game, until};

fn duel(studio: Studio) -> (Game, [Entity; 2]) {
    let mut game = Game::empty(studio);
    game.runtime.subscribe(&[EventKind::Damaged, EventKind::Activated]);
    let pair = ["Knight", "Wolf"].map(|template| game.spawn(template, [0.0; 3]));
    (game, pair)
}

fn exchange_blows(game: &mut Game, [knight, wolf]: [Entity; 2]) {
    game.runtime.step(&mut game.world, Time::frame(60)).unwrap();
    for (source, ability, target) in [(knight, "Slash", wolf), (wolf, "Claw", knight)] {
        let activation =
            Activation::of(game.runtime.catalog().ability(ability).unwrap()).on(target);
        game.runtime.edit(&mut game.world).activate(source, activation).unwrap();
    }
}

#[test]
fn being_watched_changes_neither_its_events_nor_its_results() {
    let play = |is_watched: bool| {
        let ((mut game, pair), mut all) = (duel(Studio::new()), Vec::new());
        for _ in 0..5 {
            if is_watched {
                game.select("Knight");
                game.state();
            }
            exchange_blows(&mut game, pair);
            game.update();
            let events: Vec<Event> = game.runtime.drain_events().collect();
            events.iter().for_each(|event| game.studio.log(event));
            all.extend(events.iter().map(|it| format!("{it:?}")));
        }
        let lines = ["dealt", "taken", "event"].map(|kind| game.lines(kind).len());
        assert_eq!(lines, [if is_watched { 5 } else { 0 }; 3]);
        (all, game.runtime.state_hash(&game.world))
    };
    assert_eq!(play(true).0.len(), 20);
    assert_eq!(play(true), play(false));
}

#[test]
fn it_is_read_only_unless_it_allows_edits_and_always_keeps_its_own_time() {
    let rage = json!({ "kind": "apply", "effect": "Rage", "from": "itself" });
    for (studio, status, power) in
        [(Studio::new(), 403, 10.0), (Studio::new().allow_edits(), 200, 15.0)]
    {
        let (mut game, _) = duel(studio);
        game.select("Knight");
        assert_eq!(game.wish(rage.clone()).status, status);
        assert_eq!(game.attribute("Power")["value"], power);
        for call in ["pause", "speed", "step", "seek", "restart"] {
            let call =
                json!({ "call": call, "is_paused": true, "speed": 2, "frames": 1, "frame": 0 });
            assert_eq!(game.attempt(call).status, 403);
        }
    }
}

#[test]
fn it_leaves_what_the_game_explains_and_stops_what_it_began() {
    let (mut game, pair) = duel(Studio::new());
    game.runtime.explain(pair[0]);
    game.select("Knight");
    game.select("Wolf");
    exchange_blows(&mut game, pair);
    assert_eq!(game.lines("silent").len(), 0, "the silent trigger is the knight's");
    game.call(json!({ "call": "deselect" }));
    for (is_still_explained, more) in [(true, 3), (false, 0)] {
        if !is_still_explained {
            game.runtime.stop_explaining(pair[0]);
        }
        let before = game.runtime.explanations().len();
        exchange_blows(&mut game, pair);
        assert_eq!(game.runtime.explanations().len() - before, more);
    }
}

#[test]
fn the_log_follows_the_games_own_rewind() {
    let (mut game, pair) = duel(Studio::new());
    game.select("Knight");
    exchange_blows(&mut game, pair);
    game.update();
    let checkpoint = game.runtime.checkpoint(&mut game.world).unwrap();
    exchange_blows(&mut game, pair);
    assert_eq!(game.lines("dealt").len(), 2);
    game.runtime.rewind(&mut game.world, &checkpoint).unwrap();
    assert_eq!(game.lines("dealt").len(), 1);
}

#[test]
fn a_watched_pack_patches_the_game() {
    let folder = tempfile::tempdir().unwrap();
    let pack = folder.path().join("pack.toml");
    let (mut game, _) = duel(Studio::new().watch(&pack));
    game.select("Knight");
    let error = game.state()["content"]["verdict"]["errors"][0]["message"].take();
    assert!(error.as_str().unwrap().starts_with("cannot be read"));
    fs::write(&pack, DUEL.replace("default = 10 }", "default = 12 }")).unwrap();
    until(|| {
        game.update();
        (game.attribute("Power")["value"] == 12.0).then_some(())
    });
}

#[test]
fn a_studio_can_be_kept_with_the_games_other_resources() {
    fn is_shareable<T: Send + Sync + 'static>(studio: T) -> T {
        studio
    }
    assert_eq!(format!("{:?}", is_shareable(Studio::new())), "Studio { allows_edits: false, .. }");
}

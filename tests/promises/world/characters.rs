//! Saved states beat dormant ones, and dormant ones beat defaults.

use abilium::hecs::{Entity, World};
use abilium::{
    Absence, Characters, EventKind, Fault, LoadOptions, RecordOutcome, SaveMode, Spawn, StateName,
    StateValue,
};

use super::vale::*;
use crate::arena::Arena;

fn pay(game: &mut Arena, entity: Entity, gold: i64) {
    let tag = game.id("Gold");
    game.edit().set_state(entity, tag, gold, None).unwrap();
}

fn state(game: &mut Arena, entity: Entity, name: &str) -> StateValue {
    let tag = game.id(name);
    game.look(entity, |it| it.state(tag).unwrap().value())
}

fn gold_of_next(game: &mut Arena, number: u64) -> StateValue {
    let hero = game.place("Hero", number, KEEP);
    state(game, hero, "Gold")
}

#[test]
fn a_persistent_character_keeps_its_states_however_it_leaves() {
    let leavings: [fn(&mut Arena, Entity); 4] = [
        |game, hero| game.world.despawn(hero).unwrap(),
        |game, hero| game.runtime.detach(&mut game.world, hero).unwrap(),
        |game, hero| game.destroy(hero),
        |game, _| game.stream_out(KEEP, Absence::Frozen),
    ];
    for leave in leavings {
        let mut game = vale();
        let hero = game.make("Hero", |it| it.id(placed(1)).region(KEEP).respawns()).unwrap();
        pay(&mut game, hero, 1);
        pay(&mut game, hero, 12);
        leave(&mut game, hero);
        assert_eq!(gold_of_next(&mut game.reopened(), 1), 12.into());
        assert_eq!(gold_of_next(&mut game, 1), 12.into());
    }
}

#[test]
fn dormant_states_are_newer_than_a_record_that_stands() {
    let mut game = vale();
    let hero = game.place("Hero", 1, KEEP);
    pay(&mut game, hero, 5);
    let snapshot = game.runtime.view(&game.world).snapshot(hero).unwrap();
    pay(&mut game, hero, 6);
    game.stream_out(KEEP, Absence::Frozen);
    let hero = game.place("Hero", 1, KEEP);
    game.edit().restore(hero, snapshot).unwrap();
    game.world.despawn(hero).unwrap();
    assert_eq!(gold_of_next(&mut game, 1), 5.into());
}

#[test]
fn a_temporary_character_is_never_dormant() {
    let mut game = vale();
    let resettable = |it: Spawn| it.id(placed(1)).mode(SaveMode::Resettable);
    for hero in [game.make("Hero", resettable).unwrap(), game.roam("Hero", KEEP).0] {
        pay(&mut game, hero, 12);
        assert_eq!(game.runtime.capture_characters().ids().len(), 0);
        game.world.despawn(hero).unwrap();
    }
    assert_eq!(gold_of_next(&mut game, 1), 0.into());
}

#[test]
fn a_restore_is_silent_writes_the_immutable_and_resets_whom_it_omits() {
    let mut game = vale();
    let (hero, name) = (game.place("Hero", 1, KEEP), StateName::new("Ada").unwrap());
    let tag = game.id("Name");
    game.edit().initialize_state(hero, tag, name).unwrap();
    let saved = Characters::from_bytes(&game.runtime.capture_characters().to_bytes()).unwrap();

    let mut next = later(PACK);
    let [listed, omitted, away] =
        [(1, KEEP), (2, KEEP), (3, WOOD)].map(|(n, at)| next.place("Hero", n, at));
    let (temporary, _) = next.roam("Hero", KEEP);
    [listed, omitted, away, temporary].into_iter().for_each(|it| pay(&mut next, it, 7));
    next.stream_out(WOOD, Absence::Frozen);
    next.runtime.subscribe(EventKind::ALL);
    next.runtime.restore_characters(&mut next.world, &saved).unwrap();
    assert_eq!(next.runtime.drain_events().len(), 0);
    assert_eq!(state(&mut next, listed, "Name"), name.into());
    let gold = [listed, omitted, temporary].map(|it| state(&mut next, it, "Gold"));
    assert_eq!((gold, gold_of_next(&mut next, 3)), ([0, 0, 7].map(StateValue::from), 0.into()));

    next.runtime.restore_characters(&mut next.world, &Characters::default()).unwrap();
    assert_eq!(state(&mut next, listed, "Name"), StateName::default().into());
}

#[test]
fn a_world_save_beats_dormant_states_and_resets_an_omitted_character() {
    let mut game = vale();
    let hero = game.place("Hero", 1, KEEP);
    pay(&mut game, hero, 3);
    let save = game.save();
    let other = game.place("Hero", 2, KEEP);
    [hero, other].into_iter().for_each(|it| pay(&mut game, it, 99));
    game.world.despawn(hero).unwrap();
    game.load_with(&save, LoadOptions::new().keep_unsaved());
    assert_eq!((gold_of_next(&mut game, 1), state(&mut game, other, "Gold")), (3.into(), 0.into()));
}

#[test]
fn states_that_no_longer_fit_are_refused_and_kept() {
    let mut game = vale();
    let hero = game.place("Hero", 1, KEEP);
    pay(&mut game, hero, 50);
    let (saved, save) = (game.runtime.capture_characters(), game.save());
    let patches = [
        ("integer\", min = 0", "integer\", max = 10", Fault::Changed),
        ("integer\", min = 0", "name\"", Fault::Changed),
        ("Gold =", "Coin =", Fault::Unknown),
        (
            "[profiles.Person.states]",
            "[profiles.Person]\nversion = 2\n[profiles.Person.states]",
            Fault::Changed,
        ),
    ];
    for (old, new, fault) in patches {
        let mut next = later(&PACK.replace(old, new));
        let (hero, hash) = (next.place("Hero", 1, KEEP), next.hash());
        assert_eq!(next.runtime.validate_characters(&next.world, &saved).unwrap_err().fault, fault);
        assert!(next.runtime.restore_characters(&mut next.world, &saved).is_err());
        assert_eq!(next.hash(), hash);

        assert_eq!(outcome(&next.load(&save), placed(1)), RecordOutcome::Failed);
        let awake = next.id("Awake");
        next.edit().set_state(hero, awake, true, None).unwrap();
        assert_eq!(next.save().characters(), saved);
        let reconciled = next.load_with(&save, LoadOptions::new().reconciled());
        assert_eq!(reconciled.record(placed(1)).unwrap().messages().len(), 1);
    }
}

#[test]
fn another_hecs_world_is_named_as_the_fault() {
    let mut game = vale();
    let (hero, (wolf, _)) = (game.place("Hero", 1, KEEP), game.roam("Wolf", KEEP));
    pay(&mut game, hero, 12);
    // A despawn that the runtime has yet to hear of does not make the world another's.
    game.world.despawn(wolf).unwrap();
    let nobody = Characters::default();
    assert_eq!(game.runtime.validate_characters(&game.world, &nobody), Ok(()));

    let validated = game.runtime.validate_characters(&World::new(), &nobody);
    let restored = game.runtime.restore_characters(&mut World::new(), &nobody);
    assert_eq!([validated, restored].map(|it| it.unwrap_err().fault), [Fault::WrongWorld; 2]);
    assert_eq!(state(&mut game, hero, "Gold"), StateValue::Integer(12));
}

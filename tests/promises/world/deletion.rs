//! What destroying, despawning and resetting leave in a save.

use abilium::{Absence, Code, RecordOutcome, Region, SaveMode, Spawn};

use super::vale::*;

#[test]
fn a_destroyed_spawned_entity_leaves_nothing() {
    let mut game = vale();
    let (_, id) = game.roam("Wolf", WOOD);
    game.stream_out(WOOD, Absence::Frozen);
    game.stream_in(WOOD);
    let wolf = game.with_id(id).unwrap();
    game.destroy(wolf);
    let save = game.save();
    assert_eq!((save.entities().count(), save.tombstones().count()), (0, 0));
    assert_eq!(game.stream_in(WOOD).records(), []);
}

#[test]
fn a_destroyed_placed_entity_stays_destroyed_whichever_comes_first() {
    let mut game = vale();
    let boss = game.place("Boss", 3, KEEP);
    game.destroy(boss);
    let save = game.save();
    assert_eq!(
        save.tombstones().map(|it| (it.region, it.id)).collect::<Vec<_>>(),
        [(KEEP, placed(3))]
    );

    let mut loaded_first = later(PACK);
    assert_eq!(outcome(&loaded_first.load(&save), placed(3)), RecordOutcome::Skipped);
    assert_eq!(loaded_first.make("Boss", |it| it.id(placed(3))), Err(Code::Destroyed));
    assert!(loaded_first.world.is_empty());

    let mut built_first = later(PACK);
    built_first.place("Boss", 3, KEEP);
    assert_eq!(outcome(&built_first.load(&save), placed(3)), RecordOutcome::Applied);
    assert!(built_first.world.is_empty() && built_first.reopened().runtime.is_destroyed(placed(3)));
}

#[test]
fn one_that_respawns_or_is_resettable_comes_back_as_its_template() {
    let kinds: [fn(Spawn) -> Spawn; 2] = [Spawn::respawns, |it| it.mode(SaveMode::Resettable)];
    for kind in kinds {
        let mut game = vale();
        let place = |it: Spawn| kind(it.id(placed(5)).region(WOOD));
        let wolf = game.make("Wolf", place).unwrap();
        game.wound(wolf, 1.0);
        game.stream_out(WOOD, Absence::Frozen);
        let wolf = game.make("Wolf", place).unwrap();
        game.destroy(wolf);
        let mut next = game.reopened();
        next.make("Wolf", place).unwrap();
        assert_eq!(next.health_of(placed(5)), Some(100.0));
    }
}

#[test]
fn a_resettable_entity_is_never_saved() {
    let mut game = vale();
    let wolf = game.make("Wolf", |it| it.id(placed(5)).mode(SaveMode::Resettable)).unwrap();
    game.make("Wolf", |it| it.mode(SaveMode::Resettable)).unwrap();
    game.wound(wolf, 0.0);
    let save = game.runtime.save(&mut game.world).unwrap();
    assert_eq!((save.entities().count(), save.report().skipped), (0, 2));
    game.load(&save);
    assert_eq!((game.world.len(), game.health_of(placed(5))), (1, Some(100.0)));
}

#[test]
fn after_a_raw_despawn_the_last_captured_record_stands() {
    let mut game = vale();
    let (boss, (wolf, wolf_id)) = (game.place("Boss", 3, KEEP), game.roam("Wolf", KEEP));
    [boss, wolf].into_iter().for_each(|entity| game.wound(entity, 40.0));
    game.stream_out(KEEP, Absence::Frozen);
    let boss = game.place("Boss", 3, KEEP);
    game.stream_in(KEEP);
    for entity in [boss, game.with_id(wolf_id).unwrap()] {
        game.wound(entity, 5.0);
        game.world.despawn(entity).unwrap();
    }
    let mut next = game.reopened();
    assert!(next.world.is_empty());
    next.place("Boss", 3, KEEP);
    next.stream_in(KEEP);
    assert_eq!([placed(3), wolf_id].map(|id| next.health_of(id)), [Some(40.0); 2]);
}

#[test]
fn a_game_without_regions_never_sees_what_it_despawned_again() {
    let mut game = vale();
    let (_, id) = game.roam("Wolf", Region::GLOBAL);
    let mut next = game.reopened();
    let wolf = next.with_id(id).unwrap();
    next.world.despawn(wolf).unwrap();
    assert_eq!(next.save().entities().count(), 0);
}

#[test]
fn a_reset_gives_what_a_fresh_spawn_would_and_spares_the_one_shot() {
    let mut game = vale();
    let hero = game.place("Hero", 1, KEEP);
    let boss = game.make("Boss", |it| it.mode(SaveMode::OneShot)).unwrap();
    let (fresh, gold, shout) =
        (game.hash(), game.id("Gold"), game.id::<abilium::AbilityId>("Shout"));
    game.poison(hero, boss);
    game.edit().set_state(hero, gold, 5, None).unwrap();
    game.edit().activate(hero, shout).unwrap();
    game.advance(3.5);
    game.wound(hero, 0.0);
    game.edit().reset(hero).unwrap();
    game.runtime.check_invariants(&game.world).unwrap();
    assert_eq!(game.hash(), fresh);
    assert_eq!(game.edit().reset(boss).unwrap_err().code, Code::NotResettable);
}

#[test]
fn resetting_a_region_reaches_one_mode_whether_present_away_or_destroyed() {
    let mut game = vale();
    let [here, away, destroyed] = [1, 2, 3].map(|number| game.place("Wolf", number, WOOD));
    let boss = game.make("Boss", |it| it.id(placed(4)).region(WOOD).mode(SaveMode::OneShot));
    [here, away].into_iter().for_each(|wolf| game.wound(wolf, 7.0));
    [destroyed, boss.unwrap()].into_iter().for_each(|entity| game.destroy(entity));
    game.stream_out(WOOD, Absence::Frozen);
    game.place("Wolf", 1, WOOD);

    let mut reset = |mode| game.runtime.reset_region(&mut game.world, WOOD, mode);
    assert_eq!(reset(SaveMode::OneShot).unwrap_err().code, Code::NotResettable);
    assert_eq!((reset(SaveMode::Resettable), reset(SaveMode::Persistent)), (Ok(0), Ok(3)));
    [2, 3].into_iter().for_each(|number| _ = game.place("Wolf", number, WOOD));
    assert_eq!([1, 2, 3].map(|number| game.health_of(placed(number))), [Some(100.0); 3]);
    assert!(game.runtime.is_destroyed(placed(4)));
}

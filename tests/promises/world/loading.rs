//! A load makes the world what it was, or says why not.

use abilium::hecs::World;
use abilium::{
    Absence, Activation, Code, Command, EventKind, Position, RecordOutcome, Region, SaveError,
    Team, WorldSave,
};

use super::vale::*;
use crate::arena::Arena;

fn skirmish(wolves: usize) -> Arena {
    let mut game = vale();
    let at = Position::new(1.0, 2.0, 3.0);
    let hero = game.make("Hero", |it| it.at(at).team(Team::named("Blue"))).unwrap();
    for number in 0..wolves {
        let (wolf, _) = game.roam("Wolf", [Region::GLOBAL, WOOD][number % 2]);
        game.poison(wolf, hero);
        let beam = Activation::of(game.id("Beam")).on(wolf);
        assert_eq!(game.edit().activate(hero, beam).is_ok(), number == 0);
    }
    game.advance(1.25);
    game
}

#[test]
fn a_loaded_world_has_the_same_future_ids_and_bytes() {
    let mut game = skirmish(2100);
    let mut next = game.reopened();
    assert_eq!(next.save().to_bytes(), game.save().to_bytes());
    for it in [&mut game, &mut next] {
        it.roam("Wolf", KEEP);
        it.advance(2.0);
    }
    assert_eq!((next.hash(), next.runtime.steps()), (game.hash(), game.runtime.steps()));
}

#[test]
fn a_load_into_a_running_world_is_silent_and_keeps_the_entities_that_it_can() {
    let mut game = skirmish(4);
    let (save, hash) = (game.save(), game.hash());
    let ids: Vec<_> = save.entities().map(|saved| saved.id()).collect();
    let [hero, wolf] = [ids[0], ids[1]].map(|id| game.with_id(id).unwrap());
    game.world.insert_one(hero, "model").unwrap();
    game.destroy(wolf);
    let (newcomer, _) = game.roam("Boss", KEEP);
    game.stream_out(WOOD, Absence::Frozen);
    game.advance(0.5);

    game.runtime.subscribe(EventKind::ALL);
    assert_eq!(game.load(&save).count(RecordOutcome::Applied), 5);
    assert_eq!((game.hash(), game.save()), (hash, save));
    assert!(game.world.satisfies::<&&str>(hero) && !game.world.contains(newcomer));
    assert_eq!(game.runtime.drain_events().len(), 0);
    assert_eq!(game.runtime.loaded_regions(), [WOOD]);
}

#[test]
fn an_id_that_another_template_has_taken_is_made_anew() {
    let (mut game, mut other) = (skirmish(1), later(PACK));
    let (door, _) = other.roam("Door", Region::GLOBAL);
    other.load(&game.save());
    assert!(!other.world.contains(door));
    assert_eq!(other.hash(), game.hash());
}

#[test]
fn a_region_that_the_host_has_built_is_loaded_though_the_save_had_it_away() {
    let mut game = vale();
    let (_, id) = game.roam("Wolf", WOOD);
    game.stream_out(WOOD, Absence::Frozen);
    let (save, mut next) = (game.save(), later(PACK));
    assert_eq!(outcome(&next.load(&save), id), RecordOutcome::Deferred);
    next.place("Door", 2, WOOD);
    assert_eq!(outcome(&next.load(&save), id), RecordOutcome::Applied);
}

#[test]
fn a_game_without_levels_can_have_its_own_ids_recreated() {
    let (mut game, mut next) = (vale(), built(builder(PACK).recreate_placed()));
    let hero = game.place("Hero", 1, Region::GLOBAL);
    let gold = game.id("Gold");
    game.edit().set_state(hero, gold, 3, None).unwrap();
    next.load(&game.save());
    assert_eq!(next.hash(), game.hash());
}

#[test]
fn the_export_report_counts_what_was_left_out() {
    let mut game = skirmish(4);
    let boss = game.place("Boss", 3, KEEP);
    game.runtime.commands().push(Command::kill(boss, None)).unwrap();
    game.destroy(boss);
    game.stream_out(WOOD, Absence::Frozen);
    let save = game.runtime.save(&mut game.world).unwrap();
    let it = save.report();
    assert_eq!([it.exported, it.carried, it.tombstones, it.commands_left_out], [3, 2, 1, 1]);
    assert!(it.bytes.abs_diff(save.to_bytes().len()) < it.bytes / 2);
}

#[test]
fn a_save_of_another_world_or_version_is_refused_whole() {
    let save = built(builder(PACK).game_version(2)).save();
    let load = |builder| {
        let mut next = built(builder);
        next.roam("Wolf", WOOD);
        let error = next.runtime.load(&mut next.world, &save).unwrap_err();
        assert_eq!(next.world.len(), 1);
        error
    };
    let moor = load(builder(PACK).game_version(2).world_name("Moor"));
    assert!(matches!(moor, SaveError::WrongWorld { saved, .. } if saved == "Vale"));
    assert!(matches!(load(builder(PACK)), SaveError::TooNew { version: 2, of_game: true, .. }));
    let gap = load(builder(PACK).game_version(4).migrator(2, |_| Ok(())));
    assert!(matches!(gap, SaveError::TooOld { version: 3, of_game: true, .. }));
    assert!(matches!(WorldSave::from_bytes(b"ABLE"), Err(SaveError::Invalid { .. })));
}

#[test]
fn another_hecs_world_is_refused_rather_than_saved_empty() {
    let mut game = skirmish(1);
    assert!(matches!(game.runtime.save(&mut World::new()), Err(SaveError::Refused(_))));
    let streamed = game.runtime.load_region(&mut World::new(), WOOD);
    assert!(matches!(streamed, Err(SaveError::Refused(why)) if why.code == Code::WrongWorld));
}

#[test]
fn migrators_run_in_order_from_the_saved_version() {
    let save = skirmish(3).save();
    let chain = builder(PACK).game_version(2).migrator(1, |it| {
        if it.template() == "Boss" {
            it.set_region(KEEP);
        }
        Ok(())
    });
    let mut next = built(chain.migrator(0, |it| {
        match (it.template(), it.region()) {
            ("Wolf", WOOD) => it.set_template("Boss"),
            ("Wolf", _) => it.discard(),
            _ => it.set_position(Position::ORIGIN).unwrap(),
        }
        Ok(())
    }));
    assert_eq!(next.load(&save).count(RecordOutcome::Applied), 2);
    let again = next.save();
    let found = again.entities().map(|it| (it.template().to_owned(), it.region(), it.position()));
    let expected = [("Hero", Region::GLOBAL), ("Boss", KEEP)];
    assert!(found.eq(expected.map(|(name, region)| (name.to_owned(), region, Position::ORIGIN))));
    assert_eq!(again.game_version(), 2);

    let mut failing = built(builder(PACK).game_version(1).migrator(0, |_| Err("no".to_owned())));
    assert!(matches!(failing.runtime.load(&mut failing.world, &save), Err(SaveError::Host { .. })));
    assert!(failing.world.is_empty());
}

#[cfg(feature = "parallel")]
#[test]
fn a_load_on_many_threads_gives_what_one_thread_does() {
    let save = skirmish(5000).save();
    // The hero's record fails, among thousands that do not.
    let pack = PACK.replace("every = 2", "every = 3");
    let pool = abilium::rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    let builders = [builder(&pack).single_threaded(), builder(&pack).thread_pool(pool.into())];
    let [one, many] = builders.map(|builder| {
        let mut game = built(builder);
        let report = game.load(&save);
        let handles: Vec<_> = save.entities().map(|saved| game.with_id(saved.id())).collect();
        (report, handles, game.hash(), game.save())
    });
    assert_eq!((one.0.count(RecordOutcome::Applied), one.0.failures().count()), (5000, 1));
    assert!(one == many);
}

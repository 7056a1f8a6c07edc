//! Whatever is saved comes back, and the host hears of what does not.

use abilium::hecs::Entity;
use abilium::{
    Absence, Activation, Application, Code, Command, EventKind, Happening, RecordOutcome, Region,
    Restore, SaveMode, SavedComponent, Spawn, StateValue, Ticket, WorldSave,
};
use serde::{Deserialize, Serialize};

use super::{Game, HERO};

const PRAYING: &str = "abilities.Pray.cast = 1\ntemplates.Unit.abilities = ['Pray']";

#[test]
fn a_cast_that_fell_due_in_a_paid_absence_is_saved_and_then_resolves() {
    let (mut game, mut next, town) =
        (Game::new(PRAYING), Game::new(PRAYING), Region::named("Town"));
    let (monk, pray) = (game.spawn(|it| it.region(town)), game.catalog.ability("Pray").unwrap());
    game.edit().activate(monk, pray).unwrap();
    game.runtime.unload_region(&mut game.world, town, Absence::Paid).unwrap();
    game.step(5.0);
    game.runtime.load_region(&mut game.world, town).unwrap();

    assert_eq!(next.load(&game.save()).count(RecordOutcome::Applied), 1);
    assert_eq!(next.hash(), game.hash());
    next.runtime.subscribe(&[EventKind::Activated]);
    next.step(0.0);
    assert_eq!(next.runtime.drain_events().len(), 1);
}

#[test]
fn an_overdue_cast_that_was_stored_with_no_backlog_loads() {
    let bytes = include_bytes!("../../golden/overdue-cast-1.save");
    let mut game = Game::new(PRAYING);
    let report = game.load(&WorldSave::from_bytes(bytes).unwrap());
    assert_eq!((report.count(RecordOutcome::Applied), report.format()), (1, Some(1)));
}

#[test]
fn a_load_withdraws_the_commands_and_payloads_of_the_abandoned_timeline() {
    let mut game = Game::new(
        "effects.Hit.damage = 1\nabilities.Shoot = { deliver = 'host', target = ['Hit'] }
         templates.Unit.abilities = ['Shoot']",
    );
    let (hero, foe, shoot) =
        (game.spawn_at(0.0), game.spawn_at(1.0), game.catalog.ability("Shoot"));
    let (save, commands) = (game.save(), game.runtime.commands());
    game.runtime.subscribe(&[EventKind::Completed]);
    game.edit().activate(hero, Activation::of(shoot.unwrap()).on(foe)).unwrap();
    let request = commands.request(Command::kill(hero, None)).unwrap();
    game.load(&save);
    assert_eq!(commands.ticket(request), Some(Ticket::Cancelled));
    game.step(0.0);

    assert!(!game.read(hero, |it| it.is_dead()));
    assert_eq!(game.runtime.drain_payloads().len(), 0);
    let refusals = game.runtime.drain_events().map(|event| match event.what {
        Happening::Completed { refusal, .. } => refusal.map(|it| it.code),
        _ => None,
    });
    assert_eq!(refusals.collect::<Vec<_>>(), [Some(Code::Withdrawn)]);
}

#[test]
fn a_hook_may_despawn_an_entity_whose_record_is_still_to_come() {
    struct Pet(Entity);
    let mut game = Game::with("", |builder| {
        builder.before_restore(|world, owner, _| {
            world.remove_one(owner).into_iter().for_each(|Pet(pet)| _ = world.despawn(pet));
        })
    });
    let (hero, wolf) = (game.spawn_at(0.0), game.spawn_at(100.0));
    let save = game.save();
    game.world.insert_one(hero, Pet(wolf)).unwrap();
    assert_eq!(game.load(&save).count(RecordOutcome::Applied), 2);
    assert_eq!(game.near(100.0).len(), 1);
}

#[test]
fn a_hook_that_panics_fails_its_record_which_is_kept() {
    let mut game = Game::new("");
    (0..3).for_each(|x| _ = game.spawn_at(10.0 * x as f32));
    let mut next = Game::with("", |builder| {
        builder.before_restore(|world, _, _| assert!(world.len() != 3, "on purpose"))
    });
    let report = next.load(&game.save());
    assert_eq!((report.failures().count(), next.world.len()), (1, 2));

    let mut last = Game::new("");
    last.load(&next.save());
    last.runtime.load_region(&mut last.world, Region::GLOBAL).unwrap();
    assert_eq!(last.hash(), game.hash());
}

#[test]
fn a_component_that_would_not_load_fails_the_save() {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Door {
        Shut { key: u8 },
    }
    let mut game = Game::with("", |it| it.section("door", SavedComponent::<Door>::new(1)));
    let door = game.spawn_at(0.0);
    game.world.insert_one(door, Door::Shut { key: 1 }).unwrap();
    let error = game.runtime.save(&mut game.world).unwrap_err().to_string();
    assert!(error.contains("would not load again") && error.contains("`tag`"), "{error}");
}

#[test]
fn a_saved_state_outranks_initialisation_in_either_order_and_a_new_one_does_not() {
    let pack = "profiles.P.states.Gold.type = 'integer'\ntemplates.Unit.profile = 'P'";
    let patched = format!("{pack}\nprofiles.P.states.Fame.type = 'integer'");
    let build_level = |game: &mut Game| {
        let hero = game.spawn(|it| it.id(HERO));
        for state in ["Gold", "Fame"].map(|name| game.catalog.tag(name)).into_iter().flatten() {
            game.edit().initialize_state(hero, state, 10).unwrap();
        }
        hero
    };
    let state = |game: &Game, hero, name| {
        game.read(hero, |it| it.state(game.catalog.tag(name).unwrap()).unwrap().value())
    };
    for saved in [500, 0] {
        let [mut game, mut early, mut late] = [pack, pack, &patched].map(Game::new);
        let (hero, gold) = (build_level(&mut game), game.catalog.tag("Gold").unwrap());
        game.edit().set_state(hero, gold, saved, None).unwrap();
        let (save, hero) = (game.save(), build_level(&mut early));
        early.load(&save);
        assert_eq!(state(&early, hero, "Gold"), StateValue::Integer(saved));
        late.load(&save);
        let hero = build_level(&mut late);
        assert_eq!(state(&late, hero, "Gold"), StateValue::Integer(saved));
        assert_eq!(state(&late, hero, "Fame"), StateValue::Integer(10));
    }
}

#[test]
fn a_snapshot_keeps_a_source_that_is_bound() {
    let mut game = Game::new("effects.Hex = { duration = 9, stacking.by = 'source' }");
    let (victim, witch) = (game.spawn_at(0.0), game.spawn_at(1.0));
    let hex = Application::of(game.catalog.effect("Hex").unwrap()).by(witch);
    game.edit().apply(victim, hex.clone()).unwrap();
    let snapshot = game.edit().view().snapshot_with_keys(victim, |_| Some("witch".into())).unwrap();
    assert!(snapshot.source_keys().eq(["witch"]) && snapshot.target_keys().eq([""; 0]));
    let bound = Restore::of(snapshot.clone()).bind("witch", witch);
    for (restore, instances) in [(bound, 1), (Restore::of(snapshot), 2)] {
        game.edit().restore(victim, restore).unwrap();
        game.edit().apply(victim, hex.clone()).unwrap();
        assert_eq!(game.read(victim, |it| it.effects().count()), instances);
    }
}

#[test]
fn the_hash_and_the_first_difference_see_regions_modes_and_all_that_is_away() {
    type Story<'a> = &'a dyn Fn(&mut Game, Entity);
    let cave = Region::named("Cave");
    let pack = "profiles.P.states.Gold.type = 'integer'\ntemplates.Unit.profile = 'P'";
    let stories: [Story<'_>; 7] = [
        &|_, _| {},
        &|game, hero| game.edit().set_region(hero, Region::GLOBAL).unwrap(),
        &|game, hero| game.world.despawn(hero).unwrap(),
        &|game, hero| game.runtime.destroy(&mut game.world, hero).unwrap(),
        &|game, _| drop(game.runtime.unload_region(&mut game.world, cave, Absence::Frozen)),
        &|game, _| drop(game.runtime.unload_region(&mut game.world, cave, Absence::Paid)),
        &|game, hero| {
            let gold = game.catalog.tag("Gold").unwrap();
            game.edit().set_state(hero, gold, 5, None).unwrap();
            game.world.despawn(hero).unwrap();
        },
    ];
    let mut ends = Vec::new();
    let plain = stories.iter().map(|story| (story, SaveMode::Persistent));
    for (story, mode) in plain.chain([(&stories[0], SaveMode::OneShot)]) {
        let (mut game, mut next) = (Game::new(pack), Game::with(pack, |it| it));
        let hero = game.spawn(|it| it.id(HERO).region(cave).mode(mode));
        story(&mut game, hero);
        if game.world.is_empty() {
            next.load(&game.save());
            assert_eq!(next.hash(), game.hash());
        }
        ends.push((game.hash(), game.runtime.checkpoint(&mut game.world).unwrap()));
    }
    for (position, (hash, checkpoint)) in ends.iter().enumerate() {
        for (other_hash, other) in &ends[..position] {
            assert!(
                hash != other_hash && checkpoint.first_difference(other).is_some(),
                "{position}"
            );
        }
    }
}

#[test]
fn the_sign_of_a_zero_in_a_casts_point_is_not_hashed() {
    let [plus, minus] = [0.0, -0.0].map(|x| {
        let mut game = Game::new(PRAYING);
        let (monk, pray) = (game.spawn_at(0.0), game.catalog.ability("Pray").unwrap());
        game.edit().activate(monk, Activation::of(pray).at([x, 1.0, 0.0].into())).unwrap();
        game.hash()
    });
    assert_eq!(plus, minus);
}

#[test]
fn a_one_shot_entity_cannot_respawn() {
    let mut game = Game::new("");
    let boss = Spawn::of(game.catalog.template("Unit").unwrap()).id(HERO).respawns();
    let refusal = game.runtime.spawn(&mut game.world, boss.mode(SaveMode::OneShot)).unwrap_err();
    assert_eq!(refusal.code, Code::NotResettable);
}

#[test]
fn flushes_at_once_take_turns_and_leave_the_hosts_files_alone() {
    let folder = tempfile::tempdir().unwrap();
    let own = ["world.tmp", "terrain.slab"].map(|name| folder.path().join(name));
    own.iter().for_each(|path| std::fs::write(path, "mine").unwrap());
    let saves = [1, 2].map(|count| {
        let mut game = Game::new("");
        (0..count).for_each(|_| _ = game.spawn_at(0.0));
        game.save()
    });
    std::thread::scope(|scope| {
        for save in &saves {
            scope.spawn(|| {
                for _ in 0..10 {
                    save.flush(folder.path()).unwrap();
                    WorldSave::open(folder.path()).unwrap();
                }
            });
        }
    });
    assert_eq!(own.map(|path| std::fs::read_to_string(path).unwrap()), ["mine"; 2]);
}

#[test]
fn a_slot_that_cannot_be_locked_is_not_written() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join(".abilium-lock")).unwrap();
    assert!(Game::new("").save().flush(folder.path()).is_err());
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

//! A runtime keeps its last save. The next one has the bytes that a first save would have.

use abilium::hecs::Entity;
use abilium::{
    Absence, Activation, Application, Catalog, Checkpoint, ExportReport, Position, Region, Runtime,
    SaveMode, SavedComponent, Spawn, TagId, Team, Time, WorldSave,
};

use super::vale::*;
use crate::arena::{Arena, catalog};

/// It has one of every kind of timer.
const TIMERS: &str = include_str!("../../golden/snapshots/pack.toml");
const EFFECTS: [&str; 8] =
    ["Might", "Bulwark", "Barrier", "Boots", "Thorns", "Frenzy", "Hurry", "Sting"];
const ABILITIES: [&str; 6] = ["Dash", "Dash", "Blink", "Hex", "Prayer", "Drain"];

struct Game {
    it: Arena,
    random: u64,
    checkpoints: Vec<Checkpoint>,
}

impl Game {
    fn new(catalog: &Catalog, seed: u64, crowd: u64) -> Self {
        // A small budget leaves backlogs.
        let mut builder = Runtime::builder(catalog.clone()).instant_budget(4);
        if seed % 3 == 1 {
            builder = builder.section("Door", SavedComponent::<Door>::new(1));
        }
        let mut game = Self { it: built(builder), random: seed, checkpoints: Vec::new() };
        (0..crowd).for_each(|_| game.spawn());
        game
    }

    fn below(&mut self, end: usize) -> usize {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.random >> 33) as usize % end
    }

    fn pick<T: Copy>(&mut self, list: &[T]) -> T {
        list[self.below(list.len())]
    }

    fn region(&mut self) -> Region {
        self.pick(&[Region::GLOBAL, KEEP, WOOD])
    }

    fn spawn(&mut self) {
        let number = self.below(16);
        // The last template has no room for the record of the first, so that record fails.
        let template = self.pick(&["Hero", "Hero", "Hero", "Peasant", "Crate"]);
        let mode = self.pick(&[SaveMode::Persistent, SaveMode::Persistent, SaveMode::Resettable]);
        let spawn = Spawn::of(self.it.id(template)).region(self.region()).mode(mode);
        let spawn = if number < 6 { spawn.id(placed(number as u64)) } else { spawn };
        let _ = self.it.runtime.spawn(&mut self.it.world, spawn);
    }

    fn anyone(&mut self) -> Option<Entity> {
        let view = self.it.runtime.view(&self.it.world);
        let mut everyone: Vec<_> = view.iter().map(|it| (it.id(), it.entity())).collect();
        everyone.sort_unstable();
        (!everyone.is_empty()).then(|| self.pick(&everyone).1)
    }

    /// Does something, which may be refused.
    fn play(&mut self, earlier: &[WorldSave]) {
        let Some((one, other)) = self.anyone().zip(self.anyone()) else { return self.spawn() };
        let (verb, number, region) = (self.below(32), self.below(1000), self.region());
        let (effect, ability) = (self.pick(&EFFECTS), self.pick(&ABILITIES));
        let (effect, ability) = (self.it.id(effect), self.it.id(ability));
        let level = self.it.id::<TagId>("Hero.Level");
        let Arena { runtime, world } = &mut self.it;
        match verb {
            0..=7 => runtime.step(world, Time::from_millis(number as i64)).unwrap(),
            8 => runtime.step(world, Time::from_millis(number as i64 * 10)).unwrap(),
            9..=12 => _ = runtime.edit(world).activate(one, Activation::of(ability).on(other)),
            13..=15 => _ = runtime.edit(world).apply(one, Application::of(effect).by(other)),
            16 => _ = runtime.edit(world).damage(one, number as f64 / 8.0),
            17 => _ = runtime.edit(world).set_position(one, Position::new(number as f32, 0.0, 0.0)),
            18 => _ = runtime.edit(world).set_team(one, Team::named("Blue")),
            19 => _ = runtime.edit(world).set_region(one, region),
            20 => _ = runtime.edit(world).set_state(one, level, number as i64 % 3 + 1, None),
            21 => world.insert_one(one, Door { open: number % 2 == 0 }).unwrap(),
            22 if number < 500 => world.despawn(one).unwrap(),
            22 => runtime.destroy(world, one).unwrap(),
            23 if number < 500 => _ = runtime.unload_region(world, region, Absence::Paid),
            23 => _ = runtime.unload_region(world, region, Absence::Frozen),
            24 => _ = runtime.load_region(world, region).unwrap(),
            25 if number < 500 => _ = runtime.edit(world).reset(one),
            25 => _ = runtime.forget(world, placed(number as u64 % 6)),
            26 => self.checkpoints.push(runtime.checkpoint(world).unwrap()),
            27 => _ = self.checkpoints.last().map(|it| runtime.rewind(world, it).unwrap()),
            28 => _ = earlier.get(number % 24).map(|it| runtime.load(world, it).unwrap()),
            _ => self.spawn(),
        }
    }

    fn round(&mut self, earlier: &[WorldSave]) {
        (0..self.below(8)).for_each(|_| self.play(earlier));
        // A save would do this, and nothing else that shows.
        self.it.runtime.take_import_report(&mut self.it.world).unwrap();
    }

    fn save(&mut self) -> WorldSave {
        self.it.runtime.save(&mut self.it.world).unwrap()
    }
}

/// Saves after every round, and compares each save with the first of a game that plays the same.
fn compare(seed: u64, crowd: u64, rounds: usize) -> Vec<ExportReport> {
    let catalog = catalog(TIMERS);
    let (mut game, mut saves) = (Game::new(&catalog, seed, crowd), Vec::new());
    for round in 0..rounds {
        game.round(&saves);
        let mut twin = Game::new(&catalog, seed, crowd);
        (0..=round).for_each(|round| twin.round(&saves[..round]));
        let (kept, first) = (game.save(), twin.save());
        assert!(kept.to_bytes() == first.to_bytes(), "seed {seed}, round {round}");
        assert_eq!(kept.report(), first.report(), "seed {seed}, round {round}");
        saves.push(kept);
    }
    saves.iter().map(|save| save.report().clone()).collect()
}

#[test]
fn every_save_of_a_random_game_is_what_a_first_save_would_be() {
    let seeds = std::env::var("SEEDS").map_or(32, |it| it.parse().unwrap());
    let reports: Vec<_> = (0..seeds).flat_map(|seed| compare(seed, 6, 30)).collect();
    assert!(reports.iter().any(|it| it.carried > 0 && it.tombstones > 0 && it.skipped > 0));
}

#[test]
fn so_it_is_where_a_region_takes_several_batches() {
    let reports = compare(2, 9000, 4);
    assert!(reports.iter().any(|it| it.exported > 3 * 1024));
}

#[test]
fn running_timers_and_idle_regeneration_rewrite_no_slab() {
    let (mut game, folder) = (Arena::new(TIMERS), tempfile::tempdir().unwrap());
    let (hero, _) = game.roam("Hero", KEEP);
    let (mana, dash, thorns) = (game.id("Mana"), game.id("Dash"), game.id("Thorns"));
    game.edit().set_base(hero, mana, 100.0).unwrap();
    game.edit().apply(hero, Application::of(thorns)).unwrap();
    game.edit().activate(hero, Activation::of(dash)).unwrap();
    let mut written_after = |seconds| {
        game.advance(seconds);
        let save = game.runtime.save(&mut game.world).unwrap();
        let written = save.flush(folder.path()).unwrap().written;
        let mut later = Arena::new(TIMERS);
        later.load(&WorldSave::open(folder.path()).unwrap());
        assert_eq!(later.hash(), game.hash());
        written
    };
    // The cooldown ends at 0.5 s, the group at 1.5 s, the recharge at 4 s and the effect at 20 s.
    let waits = [0.0, 0.4, 0.2, 0.8, 0.2, 2.3, 0.2, 15.0, 1.0, 100.0];
    assert_eq!(waits.map(&mut written_after), [1, 0, 1, 0, 1, 0, 1, 0, 1, 0]);
}

#[test]
fn forgetting_a_failed_record_has_the_next_save_take_the_entity_as_it_is() {
    let (mut old, mut game) = (vale(), later(&PACK.replace("every = 2", "every = 3")));
    old.place("Hero", 1, KEEP);
    let hero = game.place("Hero", 1, KEEP);
    assert_eq!(game.load(&old.save()).failures().count(), 1);
    game.wound(hero, 5.0);
    let Arena { runtime, world } = &mut game;
    let before = runtime.save(world).unwrap();
    runtime.forget(world, placed(1));
    let after = runtime.save(world).unwrap();
    let counts = |it: &ExportReport| (it.exported, it.carried, it.kept.len());
    assert_eq!([counts(before.report()), counts(after.report())], [(0, 1, 1), (1, 0, 0)]);
    game.wound(hero, 50.0);
    game.load(&after);
    assert_eq!(game.health_of(placed(1)), Some(5.0));
}

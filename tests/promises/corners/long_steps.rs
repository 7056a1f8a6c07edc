//! A long step takes bounded memory, skips what changes nothing, and can always be got out of.

use std::sync::{Arc, Barrier};

use abilium::rayon::ThreadPoolBuilder;
use abilium::{Application, Code};

use super::Game;

const MANA: &str = "attributes.Mana = { default = 100, max = 100 }
    templates.Unit.regen = [{ attribute = 'Mana', amount = 1, every = 0.1 }]";

#[test]
fn a_pool_that_is_full_or_fills_owes_nothing_after_a_day() {
    let mut game = Game::new(MANA);
    let (full, empty, mana) =
        (game.spawn_at(0.0), game.spawn_at(0.0), game.catalog.attribute("Mana"));
    game.edit().set_base(empty, mana.unwrap(), 0.0).unwrap();
    game.step(86_400.0);
    assert_eq!([full, empty].map(|it| game.read(it, |it| it.is_backlogged())), [false; 2]);
    assert_eq!(game.value(empty, "Mana"), 100.0);
}

#[test]
fn skipping_idle_work_gives_the_bits_of_small_steps() {
    let pack = format!(
        "{MANA}\ntags = ['Frozen']\neffects.Ice = {{ duration = 4.05, grant_tags = ['Frozen'] }}
         effects.Drain = {{ duration = 9, period = 0.7, paused_by = ['Frozen'], pulse.modifiers = [{{ attribute = 'Mana', add = -2.5 }}] }}
         templates.Unit.effects = ['Ice', 'Drain']"
    );
    let [long, short] = [1, 600].map(|steps| {
        let mut game = Game::new(&pack);
        game.spawn_at(0.0);
        (0..steps).for_each(|_| game.step(10.0 / f64::from(steps)));
        game.hash()
    });
    assert_eq!(long, short);
}

#[test]
fn reactions_beyond_a_steps_bound_become_backlog_and_none_is_lost() {
    let mut game = Game::new(
        "attributes.Count = {}\neffects.Tally.modifiers = [{ attribute = 'Count', add = 1 }]
         effects.Dot = { duration = 100, period = 1, pulse.damage = 1 }
         effects.Greed = { duration = inf, triggers = [{ on = 'dealt_damage', apply = 'Tally' }] }
         templates.Prop = {}",
    );
    (0..2100).for_each(|_| _ = game.spawn_at(0.0));
    let [victim, witch, other] = [0.0; 3].map(|x| game.spawn_at(x));
    let [dot, greed] = ["Dot", "Greed"].map(|name| game.catalog.effect(name).unwrap());
    let mut edit = game.edit();
    edit.apply(witch, greed).unwrap();
    edit.apply(victim, Application::of(dot).by(witch)).unwrap();
    // One who no longer hears of its pulses sets nothing off, and so holds nobody up.
    edit.apply(other, greed).unwrap();
    edit.apply(witch, Application::of(dot).by(other)).unwrap();
    edit.remove_effect(other, greed).unwrap();
    drop(edit);
    for (seconds, count) in [(100.0, 64.0), (0.0, 100.0)] {
        game.step(seconds);
        assert_eq!(game.value(witch, "Count"), count);
        assert_eq!(game.read(victim, |it| it.is_backlogged()), count < 100.0);
    }
}

#[test]
fn the_host_can_drop_a_runaway_backlog_and_remove_its_cause() {
    let mut game = Game::new(
        "effects.Buzz = { duration = inf, period = 1e-8, pulse.damage = 0 }\neffects.Brief.duration = 0.5
         templates.Unit.effects = ['Buzz', 'Brief']",
    );
    let (unit, buzz) = (game.spawn_at(0.0), game.catalog.effect("Buzz").unwrap());
    game.step(1.0);
    assert_eq!(game.edit().remove_effect(unit, buzz).unwrap_err().code, Code::Backlogged);
    game.edit().drop_backlog(unit).unwrap();
    game.runtime.check_invariants(&game.world).unwrap();
    assert_eq!(game.edit().remove_effect(unit, buzz), Ok(1));
    assert_eq!(game.read(unit, |it| it.effects().count()), 0);
}

#[test]
fn a_step_finishes_while_every_thread_of_its_pool_is_busy() {
    let pool = Arc::new(ThreadPoolBuilder::new().num_threads(2).build().unwrap());
    let pack = "effects.Dot = { duration = 9, period = 1, pulse.damage = 1 }\ntemplates.Unit.effects = ['Dot']";
    let mut game = Game::with(pack, |it| it.thread_pool(pool.clone()));
    let units: Vec<_> = (0..5000).map(|_| game.spawn_at(0.0)).collect();
    let barrier = Arc::new(Barrier::new(3));
    for barrier in [barrier.clone(), barrier.clone()] {
        pool.spawn(move || (0..2).for_each(|_| _ = barrier.wait()));
    }
    barrier.wait();
    game.step(1.0);
    barrier.wait();
    assert!(units.iter().all(|unit| game.value(*unit, "Health") == 999.0));
}

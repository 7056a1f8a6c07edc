//! The measurements of the game on Abilium.

mod game;

use std::collections::VecDeque;
use std::hint::black_box;

use abilium::hecs::Entity;
use abilium::{Activation, Application, Catalog, Time, UnknownName};
use game::TEMPLATES;
pub use game::{Armies, Game, Part, Setup, Watcher};

use crate::measure::{FIRST_MOVE, Horde, TIMED_FRAMES, WARM_FRAMES, median, ms, resident_bytes};

const HELD_CHECKPOINTS: usize = 8;

/// Looks up all that the measurements will, so that the wrong pack is refused before they begin.
pub fn check_names(catalog: &Catalog) -> Result<(), UnknownName> {
    for template in TEMPLATES.into_iter().chain(["Dummy"]) {
        catalog.template(template)?;
    }
    catalog.ability("Attack")?;
    catalog.ability("Fireball")?;
    catalog.effect("Rot")?;
    catalog.attribute("Health").map(drop)
}

fn with_dummies(setup: Setup<'_>) -> (Game, Vec<Entity>) {
    let (mut game, dummy) = (Game::new(setup), setup.catalog.template("Dummy").unwrap());
    let units = (0..setup.crowd.units).map(|slot| game.spawn(dummy, slot)).collect();
    (game, units)
}

pub fn horde(setup: Setup<'_>) -> Horde {
    let resident = resident_bytes();
    let mut game = Game::new(setup);
    let mut armies = Armies::muster(&mut game);
    let mut play = |game: &mut Game, frame| armies.play(game, frame, frame >= FIRST_MOVE, &mut ());
    (0..WARM_FRAMES).for_each(|frame| _ = play(&mut game, frame));
    let (mut blows, end) = (0, WARM_FRAMES + TIMED_FRAMES);
    let frames_ms =
        (WARM_FRAMES..end).map(|frame| ms(|| blows += play(&mut game, frame))).collect();
    let growth = resident_bytes().zip(resident).map(|(now, before)| now.saturating_sub(before));
    let bytes_each = growth.map(|bytes| bytes / setup.crowd.units);
    // Each is set beside its own frames, since tracking changes makes those a little longer.
    let mut frames = end..;
    let mut in_frames = |game: &mut Game, work: &mut dyn FnMut(&mut Game)| {
        let mut round = |frame| [ms(|| _ = play(game, frame)), ms(|| work(game))];
        let rounds: Vec<_> = frames.by_ref().take(TIMED_FRAMES / 2).map(&mut round).collect();
        let [frame, work] = [0, 1].map(|at| median(rounds.iter().map(|it| it[at]).collect()));
        work / frame
    };
    let hash = in_frames(&mut game, &mut |it| _ = black_box(it.runtime.state_hash(&it.world)));
    let mut held = VecDeque::new();
    let checkpoint = in_frames(&mut game, &mut |it| {
        held.truncate(HELD_CHECKPOINTS - 1);
        held.push_front(it.runtime.checkpoint(&mut it.world).unwrap());
    });
    let (patch_ms, reload_ms) = patch_and_reload_ms(&mut game, setup.catalog);
    game.runtime.check_invariants(&game.world).unwrap();
    Horde { frames_ms, blows, bytes_each, hash, checkpoint, patch_ms, reload_ms }
}

/// A patch goes through every entity whatever has changed, so the same content costs as much as new numbers.
fn patch_and_reload_ms(game: &mut Game, catalog: &Catalog) -> (f64, f64) {
    let patch = |_| ms(|| _ = game.runtime.patch(&mut game.world, catalog.clone()).unwrap());
    let patch_ms = median((0..3).map(patch).collect());
    let (mut runtime, mut world) =
        (abilium::Runtime::new(catalog.clone()).unwrap(), Default::default());
    (
        patch_ms,
        ms(|| _ = runtime.load(&mut world, &game.runtime.save(&mut game.world).unwrap()).unwrap()),
    )
}

/// One attack by each unit, in the roster's order, on a random foe.
pub fn attack_ns(setup: Setup<'_>) -> f64 {
    let Setup { catalog, crowd, .. } = setup;
    let ((mut game, units), attack) = (with_dummies(setup), catalog.ability("Attack").unwrap());
    let pairs: Vec<_> = (0..crowd.units)
        .map(|slot| (units[slot], units[crowd.foe(&mut game.random, slot)]))
        .collect();
    let samples = (0..7).map(|_| {
        game.step(Time::from_seconds(1.0));
        ms(|| {
            for batch in pairs.chunks(2000) {
                let mut edit = game.runtime.edit(&mut game.world);
                batch.iter().for_each(|&(unit, foe)| {
                    _ = edit.activate(unit, Activation::of(attack).on(foe)).unwrap()
                });
                drop(edit);
                assert_eq!(game.present(&mut Vec::new(), &mut ()), batch.len());
            }
        })
    });
    median(samples.collect()) * 1e6 / crowd.units as f64
}

/// Four resisted dots on each unit, with their phases scattered.
pub fn dots_ms(setup: Setup<'_>) -> f64 {
    let Setup { catalog, crowd, .. } = setup;
    let ((mut game, units), rot) = (with_dummies(setup), catalog.effect("Rot").unwrap());
    for turn in crowd.turns(&mut game.random, 4) {
        let mut edit = game.runtime.edit(&mut game.world);
        for slot in turn {
            edit.apply(
                units[slot],
                Application::of(rot).by(units[crowd.foe(&mut game.random, slot)]),
            )
            .unwrap();
        }
        drop(edit);
        game.step(Time::frame(60));
    }
    game.present(&mut Vec::new(), &mut ());
    let mut blows = 0;
    let frame = |_| {
        ms(|| {
            game.step(Time::frame(60));
            blows += game.present(&mut Vec::new(), &mut ());
        })
    };
    let time = median((0..TIMED_FRAMES).map(frame).collect());
    assert_eq!(blows, 4 * crowd.units * TIMED_FRAMES / 60);
    time
}

/// A scope of its own for each read, as every single call from C has.
pub fn scope_ns(setup: Setup<'_>) -> f64 {
    let Setup { catalog, crowd, .. } = setup;
    let ((game, units), health) = (with_dummies(setup), catalog.attribute("Health").unwrap());
    let read = |unit: &Entity| {
        _ = black_box(game.runtime.view(&game.world).get(*unit).unwrap().value(health))
    };
    median((0..3).map(|_| ms(|| units.iter().for_each(read))).collect()) * 1e6 / crowd.units as f64
}

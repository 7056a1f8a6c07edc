//! The same game with its rules hard-coded, on one thread: no journal, saves, rewind or exact time.

mod game;
mod grid;
mod unit;

use abilium::hecs::Entity;
use game::Game;
use unit::Unit;

use crate::crowd::{Crowd, Transform};
use crate::measure::{FIRST_MOVE, Horde, TIMED_FRAMES, WARM_FRAMES, median, ms};

pub fn horde(crowd: Crowd) -> Horde {
    let mut game = Game::new(crowd, 150.0);
    let turns = crowd.turns(&mut game.random, 1);
    let mut play = |frame: usize| {
        if frame >= FIRST_MOVE {
            crowd.walk(&mut game.world);
        }
        game.grid.rebuild(&mut game.world);
        game.act(&turns[frame % 60], frame);
        game.run_timers(frame);
        game.land_areas(frame);
        game.present(frame)
    };
    (0..WARM_FRAMES).for_each(|frame| _ = play(frame));
    let mut blows = 0;
    let frames_ms = (WARM_FRAMES..WARM_FRAMES + TIMED_FRAMES)
        .map(|frame| ms(|| blows += play(frame)))
        .collect();
    Horde {
        frames_ms,
        blows,
        bytes_each: None,
        hash: 0.0,
        checkpoint: 0.0,
        patch_ms: 0.0,
        reload_ms: 0.0,
    }
}

pub fn attack_ns(crowd: Crowd) -> f64 {
    let mut game = Game::new(crowd, 1e6);
    let pairs: Vec<_> = (0..crowd.units)
        .map(|slot| (game.units[slot], game.units[crowd.foe(&mut game.random, slot)]))
        .collect();
    let samples = (0..7).map(|second| {
        ms(|| {
            for batch in pairs.chunks(2000) {
                let mut view = game.world.view_mut::<(&mut Unit, &Transform)>();
                for &(me, it) in batch {
                    let [Some((unit, from)), Some((foe, to))] = view.get_disjoint_mut([me, it])
                    else {
                        panic!("a unit is missing")
                    };
                    assert!(unit.may_attack(from, foe, to, 60 * second));
                    unit.swing(foe, (me, it), 60 * second, &mut game.random, &mut game.events);
                }
                drop(view);
                assert_eq!(game.present(0), batch.len());
            }
        })
    });
    median(samples.collect()) * 1e6 / crowd.units as f64
}

pub fn dots_ms(crowd: Crowd) -> f64 {
    struct NextPulses([usize; 4]);
    struct Dots([(Entity, f64); 4]);
    let mut game = Game::new(crowd, 1e6);
    for &unit in &game.units {
        game.world
            .insert(
                unit,
                (NextPulses([(); 4].map(|_| game.random.below(60))), Dots([(unit, 2.0); 4])),
            )
            .unwrap();
    }
    let frames = (0..TIMED_FRAMES).map(|frame| {
        ms(|| {
            for (me, next, dots, unit) in
                game.world.query_mut::<(Entity, &mut NextPulses, &Dots, &mut Unit)>()
            {
                for (next, &(source, damage)) in
                    next.0.iter_mut().zip(&dots.0).filter(|(next, _)| **next <= frame)
                {
                    *next += 60;
                    unit.hurt(
                        me,
                        Some(source),
                        damage * (1.0 - unit.resist),
                        false,
                        &mut game.events,
                    );
                }
            }
            game.present(frame);
        })
    });
    median(frames.collect())
}

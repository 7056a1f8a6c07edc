//! The horde under netcode whose every input comes late.

use std::collections::VecDeque;
use std::hint::black_box;

use abilium::hecs::Entity;
use abilium::{Catalog, Checkpoint};

use crate::crowd::Crowd;
use crate::measure::{FIRST_MOVE, TIMED_FRAMES, WARM_FRAMES, median, ms, quantile};
use crate::on_abilium::{Armies, Game, Setup, Watcher};

const ROLLED_BACK: usize = 7;

/// The start of a frame, with what the host keeps outside the world.
struct Saved {
    checkpoint: Checkpoint,
    random: u64,
    /// The slots whose unit was replaced in that frame.
    replaced: Vec<(usize, Entity)>,
}

impl Watcher for Saved {
    fn replaced(&mut self, slot: usize, dead: Entity) {
        self.replaced.push((slot, dead));
    }
}

struct Session {
    game: Game,
    armies: Armies,
    frame: usize,
    held: VecDeque<Saved>,
}

impl Session {
    fn advance(&mut self) {
        let Self { game, armies, frame, held } = self;
        let checkpoint = game.runtime.checkpoint(&mut game.world).unwrap();
        let mut saved = Saved { checkpoint, random: game.random.0, replaced: Vec::new() };
        armies.play(game, *frame, true, &mut saved);
        held.push_back(saved);
        *frame += 1;
    }

    /// Goes back as far as it can, and plays up to the present again.
    fn replay(&mut self) {
        let (game, oldest, count) = (&mut self.game, &self.held[0], self.held.len());
        game.runtime.rewind(&mut game.world, &oldest.checkpoint).unwrap();
        (game.random.0, self.frame) = (oldest.random, self.frame - count);
        for (slot, unit) in self.held.drain(..).rev().flat_map(|it| it.replaced) {
            self.armies.units[slot] = unit;
        }
        (0..count).for_each(|_| self.advance());
    }

    fn hash(&self) -> u64 {
        self.game.runtime.state_hash(&self.game.world)
    }
}

pub fn report(catalog: &Catalog, crowd: Crowd) {
    let mut game =
        Game::built(Setup { catalog, crowd, has_listener: false }, |it| crowd.rewound(it));
    let mut armies = Armies::muster(&mut game);
    (0..WARM_FRAMES)
        .for_each(|frame| _ = armies.play(&mut game, frame, frame >= FIRST_MOVE, &mut ()));
    let mut session = Session { game, armies, frame: WARM_FRAMES, held: VecDeque::new() };
    (0..ROLLED_BACK).for_each(|_| session.advance());
    let frame = |_| {
        ms(|| {
            session.replay();
            session.advance();
            session.held.pop_front();
            black_box(session.hash());
        })
    };
    let frames: Vec<f64> = (0..TIMED_FRAMES).map(frame).collect();
    let hash = session.hash();
    session.replay();
    assert_eq!(session.hash(), hash, "a replay went differently");
    println!(
        "rollback {:.2} ms for a frame that goes {ROLLED_BACK} back, replays them and hashes; {:.2} at the 99th percentile",
        median(frames.clone()),
        quantile(frames, 0.99)
    );
}

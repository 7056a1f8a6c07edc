//! Times checkpoints and rewinds against the frames of the built-in battle.
//!
//! `cargo run --release --example rollback_cost -- [ENTITIES] [THREADS]`

use std::collections::VecDeque;
use std::error::Error;
use std::time::{Duration, Instant};

use abilium::Checkpoint;
use abilium_cli::battle::{Battle, Bookmark, Options, built_in_catalog};

const HELD: usize = 8;
const WARM_UP: usize = 180;
const ROUNDS: usize = 100;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// A battle with its latest checkpoints, newest first, and how long each kind of work has taken.
struct Trial {
    battle: Battle,
    held: VecDeque<(Checkpoint, Bookmark)>,
    times: Vec<(&'static str, Duration)>,
}

impl Trial {
    fn timed<T>(&mut self, name: &'static str, work: impl FnOnce(&mut Self) -> T) -> T {
        let start = Instant::now();
        let outcome = work(self);
        self.times.push((name, start.elapsed()));
        outcome
    }

    fn frame(&mut self) -> Outcome {
        Ok(self.timed("frame", |trial| trial.battle.frame())?)
    }

    fn checkpoint(&mut self) -> Outcome {
        self.held.truncate(HELD - 1);
        let checkpoint = self.timed("checkpoint", |trial| {
            let (runtime, world) = trial.battle.parts_mut();
            runtime.checkpoint(world)
        })?;
        self.held.push_front((checkpoint, self.battle.bookmark()));
        Ok(())
    }

    /// Returns to the checkpoint with this many after it.
    fn rewind(&mut self, name: &'static str, newer: usize) -> Outcome {
        self.held.drain(..newer);
        self.timed(name, |Self { battle, held, .. }| {
            battle.return_to(&held[0].1);
            let (runtime, world) = battle.parts_mut();
            Ok(runtime.rewind(world, &held[0].0)?)
        })
    }

    fn advance(&mut self, frames: usize) -> Outcome {
        (0..frames).try_for_each(|_| self.frame().and_then(|()| self.checkpoint()))
    }

    fn hash(&self) -> u64 {
        self.battle.runtime().state_hash(self.battle.world())
    }

    fn median(&self, name: &str) -> f64 {
        let named = self.times.iter().filter(|(other, _)| *other == name);
        let mut times: Vec<Duration> = named.map(|(_, time)| *time).collect();
        times.sort_unstable();
        times[times.len() / 2].as_secs_f64() * 1000.0
    }
}

fn main() -> Outcome {
    let mut arguments = std::env::args().skip(1).map(|argument| argument.parse());
    let entities = arguments.next().transpose()?.unwrap_or(100_000);
    let options = Options { entities, threads: arguments.next().transpose()?, seed: 0 };
    let battle = Battle::new(built_in_catalog(), options)?;
    let mut trial = Trial { battle, held: VecDeque::new(), times: Vec::new() };
    trial.advance(WARM_UP)?;
    println!("first checkpoint: {:.1?}", trial.times[1].1);
    trial.times.clear();

    let rewinds = ["rewind to the last checkpoint", "rewind past one", "rewind past seven"];
    for round in 0..ROUNDS {
        trial.frame()?;
        trial.rewind(rewinds[0], 0)?;
        trial.advance(1)?;
        trial.rewind(rewinds[1], 1)?;
        trial.advance(1)?;
        if round % 10 == 9 {
            let hash = trial.hash();
            trial.rewind(rewinds[2], HELD - 1)?;
            trial.advance(HELD - 1)?;
            assert_eq!(trial.hash(), hash, "the replay came out differently");
        }
    }
    let frame = trial.median("frame");
    for name in ["frame", "checkpoint"].into_iter().chain(rewinds) {
        let median = trial.median(name);
        println!("{name}: {median:.2} ms, {:.2} frames", median / frame);
    }
    Ok(())
}

//! Checkpoints and rewinds beside the frames that they cover.

use std::collections::VecDeque;

use abilium::Checkpoint;
use abilium_tools::battle::{Battle, Bookmark};

use crate::common::battle::{is_at_strength, under_way};
use crate::common::timing::{median, time_ns};

const ROUNDS: usize = 120;
const ROLLED_BACK: usize = 7;

type Saved = (Checkpoint, Bookmark);

fn save(battle: &mut Battle) -> Saved {
    let bookmark = battle.bookmark();
    let (runtime, world) = battle.parts_mut();
    (runtime.checkpoint(world).unwrap(), bookmark)
}

fn rewind(battle: &mut Battle, (checkpoint, bookmark): &Saved) {
    battle.return_to(bookmark);
    let (runtime, world) = battle.parts_mut();
    runtime.rewind(world, checkpoint).unwrap();
}

pub fn report(entities: usize) {
    let mut battle = under_way(entities);
    let (mut saved, mut times) = (save(&mut battle), [const { Vec::new() }; 4]);
    for _ in 0..ROUNDS {
        times[0].push(time_ns(|| battle.frame().unwrap()).0);
        times[1].push(time_ns(|| rewind(&mut battle, &saved)).0);
        battle.frame().unwrap();
        let (time, next) = time_ns(|| save(&mut battle));
        times[2].push(time);
        saved = next;
        times[3].push(time_ns(|| battle.state_hash()).0);
    }
    let medians = times.map(median);
    for (name, time) in
        ["frame", "rewind of one frame", "checkpoint", "state hash"].iter().zip(medians)
    {
        println!("  {name}: {:.3} ms, {:.2} frames", time / 1e6, time / medians[0]);
    }
    let time = worst_case_frame(&mut battle);
    println!(
        "  a frame that rolls {ROLLED_BACK} back, replays them with checkpoints, and hashes: {:.2} ms",
        time / 1e6
    );
    assert!(is_at_strength(&battle));
}

/// What a netcode frame costs when every input comes late.
fn worst_case_frame(battle: &mut Battle) -> f64 {
    let mut held = VecDeque::new();
    let advance = |battle: &mut Battle, held: &mut VecDeque<Saved>| {
        held.push_back(save(battle));
        battle.frame().unwrap();
    };
    (0..ROLLED_BACK).for_each(|_| advance(battle, &mut held));
    let mut round = || {
        rewind(battle, &held[0]);
        held.clear();
        (0..=ROLLED_BACK).for_each(|_| advance(battle, &mut held));
        held.pop_front();
        battle.state_hash()
    };
    median((0..ROUNDS / 2).map(|_| time_ns(&mut round).0).collect())
}

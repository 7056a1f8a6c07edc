//! A short run, in which the runtime agrees with the model and with its twin.

use std::ops::Range;
use std::thread;

use abilium_simulator::{Tally, simulate};

/// A generator that stopped reaching one of these would make the run pass for nothing.
const EXPECTED: &str = "spawn despawn direct queue preview advance rewind reload quick_load stream relocate \
    invalid_entity dead immune \
    missing_fragment missing_parameter not_finite backlogged queue_full stack_limit effect_capacity \
    busy on_cooldown cannot_afford pulsed damaged died revived channel_pulsed reaction_refused \
    release signal miss summoned explained";

fn run(seeds: Range<u64>) -> Tally {
    let mut tally = Tally::default();
    for seed in seeds {
        if let Err(report) = simulate(seed, &mut tally) {
            panic!("seed {seed} disagrees:\n{report}");
        }
    }
    tally
}

#[test]
fn the_runtime_follows_the_rules() {
    let workers = [0..10, 10..20, 20..30, 30..40].map(|seeds| thread::spawn(|| run(seeds)));
    let tallies = workers.map(|worker| worker.join().unwrap());
    let is_missed = |name: &&str| tallies.iter().all(|tally| tally.count(name) == 0);
    let missed: Vec<_> = EXPECTED.split(' ').filter(is_missed).collect();
    assert!(missed.is_empty(), "the run never met {missed:?}\n{tallies:?}");
}

//! A few seeds of each mode.

use std::ops::Range;
use std::thread;

use abilium_net_simulator::{Simulator, Tally};

fn run(seeds: Range<u64>) -> Tally {
    let mut simulator = Simulator::default();
    for seed in seeds {
        simulator.run(seed).unwrap_or_else(|report| panic!("{report}"));
    }
    simulator.tally
}

fn checks(tally: &Tally) -> [u64; 8] {
    let Tally {
        twins, owed, confirmed, cancelled, departures, travels, forgeries, rubbish, ..
    } = *tally;
    [twins, owed, confirmed, cancelled, departures, travels, forgeries, rubbish]
}

#[test]
fn the_first_seeds_pass_and_reach_every_check() {
    let workers = [0..8, 8..16].map(|seeds| thread::spawn(|| run(seeds)));
    let [first, second] = workers.map(|worker| worker.join().unwrap());
    let mut counts = checks(&first).into_iter().zip(checks(&second));
    assert!(counts.all(|(a, b)| a + b > 0), "{first:?}\n{second:?}");
}

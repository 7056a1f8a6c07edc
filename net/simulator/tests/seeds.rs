//! A few seeds of each mode.

use abilium_net_simulator::{Simulator, Tally};

#[test]
fn the_first_seeds_pass_and_reach_every_check() {
    let mut simulator = Simulator::default();
    for seed in 0..16 {
        simulator.run(seed).unwrap_or_else(|report| panic!("{report}"));
    }
    let Tally {
        twins, owed, confirmed, cancelled, departures, travels, forgeries, rubbish, ..
    } = simulator.tally;
    let counts = [twins, owed, confirmed, cancelled, departures, travels, forgeries, rubbish];
    assert!(!counts.contains(&0), "{:?}", simulator.tally);
}

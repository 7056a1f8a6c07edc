//! A short run, in which the runtime agrees with the model and with its twin.

use abilium_simulator::{Tally, simulate};

/// A generator that stopped reaching one of these would make the run pass for nothing.
const EXPECTED: &str = "spawn despawn direct queue preview advance rewind reload quick_load stream relocate \
    invalid_entity dead immune \
    missing_fragment missing_parameter not_finite backlogged queue_full stack_limit effect_capacity \
    busy on_cooldown cannot_afford pulsed damaged died revived channel_pulsed reaction_refused \
    release signal miss summoned explained";

#[test]
fn the_runtime_follows_the_rules() {
    let mut tally = Tally::default();
    for seed in 0..40 {
        if let Err(report) = simulate(seed, &mut tally) {
            panic!("seed {seed} disagrees:\n{report}");
        }
    }
    let missed: Vec<_> = EXPECTED.split(' ').filter(|name| tally.count(name) == 0).collect();
    assert!(missed.is_empty(), "the run never met {missed:?}\n{tally}");
}

//! One fight has one outcome: on any number of threads, with or without the `parallel` feature, and
//! in every build profile. It is a binary of its own so that CI can build it in each of those ways.

mod skirmish;

use abilium::{EventKind, RuntimeBuilder};
use skirmish::{Skirmish, mix};

/// Enough for the timed phase, the hash and a checkpoint each to be shared among threads.
const UNITS: u64 = 6000;
const FRAMES: u64 = 30;

/// These change only when a rule does, or what the hash covers. Say which in the commit.
const STATE_HASH: u64 = 0x0f7332f5f4b11ded;
const STORY: u64 = 0xf15b7e92aba76986;
const DEATHS: usize = 854;

/// The hash at the end, a digest of the order of events, and how many died.
fn fight(builder: RuntimeBuilder) -> (u64, u64, usize) {
    let mut skirmish = Skirmish::new(builder, UNITS);
    let (mut story, mut deaths) = (0, 0);
    for frame in 0..FRAMES {
        if frame == FRAMES / 2 {
            mispredict(&mut skirmish);
        }
        for event in skirmish.frame(0) {
            story = mix(&[story, event.entity.id().into(), event.time.ticks() as u64]);
            deaths += usize::from(event.what.kind() == EventKind::Died);
        }
    }
    assert_eq!(skirmish.runtime.check_invariants(&skirmish.world), Ok(()));
    (skirmish.hash(), story, deaths)
}

fn mispredict(skirmish: &mut Skirmish) {
    let before = skirmish.hash();
    let start = skirmish.runtime.checkpoint(&mut skirmish.world).unwrap();
    skirmish.frame(1);
    skirmish.runtime.checkpoint(&mut skirmish.world).unwrap();
    skirmish.frame(1);
    skirmish.runtime.rewind(&mut skirmish.world, &start).unwrap();
    assert_eq!(skirmish.hash(), before);
}

#[test]
fn the_golden_hash_holds_on_one_thread() {
    assert_eq!(fight(skirmish::builder().single_threaded()), (STATE_HASH, STORY, DEATHS));
}

#[cfg(feature = "parallel")]
#[test]
fn the_golden_hash_holds_on_two_and_eight_threads() {
    for threads in [2, 8] {
        let pool = abilium::rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let outcome = fight(skirmish::builder().thread_pool(pool.into()));
        assert_eq!(outcome, (STATE_HASH, STORY, DEATHS), "on {threads} threads");
    }
}

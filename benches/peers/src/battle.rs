//! A whole frame of the built-in battle, beside the time that alchemy takes for dots alone.

use crate::common::battle::{is_at_strength, under_way};
use crate::common::side::Side;
use crate::common::timing::{median, time_ns};
use crate::common::workloads::{FRAMES_PER_SAMPLE, FRAMES_PER_SECOND, Scene};
use crate::measure::Timing;
use crate::peers::alchemy;

/// Takes turns: a second of the battle, then a sample of dots. It stops early if too many die.
pub fn measure(scene: &Scene, samples: u32) -> [Timing; 2] {
    let (mut battle, mut dots) = (under_way(scene.entities), alchemy::dots(scene));
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    dots.run();
    while theirs.len() < samples as usize && is_at_strength(&battle) {
        let (before, mut frames) = (battle.counters().activations, 0);
        while frames < FRAMES_PER_SECOND && is_at_strength(&battle) {
            ours.push(time_ns(|| battle.frame().unwrap()).0);
            frames += 1;
        }
        let each = (battle.counters().activations - before) as f64 / scene.entities as f64;
        assert!(
            frames < FRAMES_PER_SECOND || each > 0.7,
            "a unit acted only {each} times in a second"
        );
        theirs.push(time_ns(|| dots.run()).0 / f64::from(FRAMES_PER_SAMPLE));
    }
    [
        Timing { side: "Abilium, bots included", median_ns: median(ours) },
        Timing { side: "bevy_alchemy, dots alone", median_ns: median(theirs) },
    ]
}

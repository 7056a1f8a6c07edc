//! The side with no library: one thread decrements every timer of every entity on every frame.
//!
//! As in a real game, an entity may hold any number of timers and drops those that end.

use std::time::Duration;

use super::side::{Side, Tally};
use super::workloads::{
    BUFF_SPEED, DOT_DAMAGE, DOT_PERIOD, FRAME, FRAMES_PER_SAMPLE, IDLE_BUFFS, IDLE_COOLDOWNS,
    LONG_DURATION, POOL_START, Scene, pool_change, whole_frames, whole_points,
};

/// Microseconds, which keep a timer to four bytes.
type Micros = i32;

/// A population of units, stepped by a plain loop.
pub struct Countdown {
    units: Vec<Unit>,
}

struct Unit {
    health: f32,
    cooldowns: Vec<Micros>,
    buffs: Vec<Buff>,
    dots: Vec<Dot>,
}

#[derive(Clone)]
struct Buff {
    left: Micros,
    speed: f32,
}

struct Dot {
    left: Micros,
    until_pulse: Micros,
    period: Micros,
    damage: f32,
}

impl Countdown {
    /// Spawns the population of the idle workload.
    pub fn idle(scene: &Scene) -> Self {
        let buff = Buff { left: micros(LONG_DURATION), speed: BUFF_SPEED };
        let units = (0..scene.entities).map(|_| Unit {
            cooldowns: vec![micros(LONG_DURATION); IDLE_COOLDOWNS],
            buffs: vec![buff.clone(); IDLE_BUFFS],
            ..Unit::new()
        });
        Self { units: units.collect() }
    }

    /// Spawns the population of the dots workload.
    pub fn dots(scene: &Scene) -> Self {
        let units = scene.dot_ages.iter().map(|ages| Unit {
            dots: ages.iter().map(|&age| Dot::aged(FRAME * age)).collect(),
            ..Unit::new()
        });
        Self { units: units.collect() }
    }
}

impl Side for Countdown {
    fn name(&self) -> &'static str {
        "countdown loop"
    }

    fn run(&mut self) {
        for _ in 0..FRAMES_PER_SAMPLE {
            // Keeps the compiler from merging the frames into one pass.
            for unit in std::hint::black_box(&mut self.units) {
                unit.step(micros(FRAME));
            }
        }
    }

    fn tally(&self, entity: usize) -> Tally {
        let unit = &self.units[entity];
        let buffs_left = unit.buffs.iter().map(|buff| buff.left);
        let dots_left = unit.dots.iter().map(|dot| dot.left);
        Tally {
            health_change: pool_change(unit.health),
            speed_bonus: whole_points(unit.buffs.iter().map(|buff| buff.speed).sum()),
            cooldown_frames_left: unit.cooldowns.iter().copied().map(frames).sum(),
            effect_frames_left: buffs_left.chain(dots_left).map(frames).sum(),
            ..Tally::default()
        }
    }
}

impl Unit {
    fn new() -> Self {
        Self { health: POOL_START, cooldowns: Vec::new(), buffs: Vec::new(), dots: Vec::new() }
    }

    fn step(&mut self, elapsed: Micros) {
        for left in &mut self.cooldowns {
            *left = (*left - elapsed).max(0);
        }
        self.buffs.retain_mut(|buff| {
            buff.left -= elapsed;
            buff.left > 0
        });
        self.dots.retain_mut(|dot| {
            dot.until_pulse -= elapsed;
            while dot.until_pulse <= 0 {
                dot.until_pulse += dot.period;
                self.health = (self.health - dot.damage).max(0.0);
            }
            dot.left -= elapsed;
            dot.left > 0
        });
    }
}

impl Dot {
    fn aged(age: Duration) -> Self {
        Self {
            left: micros(LONG_DURATION) - micros(age),
            until_pulse: micros(DOT_PERIOD) - micros(age),
            period: micros(DOT_PERIOD),
            damage: DOT_DAMAGE,
        }
    }
}

/// Rounds up, as [`FRAME`] does, so that no pulse lands a frame late.
fn micros(time: Duration) -> Micros {
    time.as_nanos().div_ceil(1_000) as Micros
}

fn frames(left: Micros) -> u32 {
    whole_frames(Duration::from_micros(left as u64))
}

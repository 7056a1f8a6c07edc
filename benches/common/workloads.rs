//! What each workload is: its figures, its random draws and the result that it must have.

use std::time::Duration;

use super::side::Tally;

/// The frame rate of every workload.
pub const FRAMES_PER_SECOND: u32 = 60;
/// One frame, rounded up so that sixty of them complete a one-second timer.
pub const FRAME: Duration =
    Duration::from_nanos(1_000_000_000_u64.div_ceil(FRAMES_PER_SECOND as u64));
/// The frames in one sample of a per-frame workload.
pub const FRAMES_PER_SAMPLE: u32 = 10;
/// The most samples, warm-up aside, that a scene is good for. Within this many no long timer ends
/// and no pool fills or empties.
pub const MAX_SAMPLES: u32 = 1_000;

/// The health and the mana that every entity starts with.
pub const POOL_START: f32 = 500_000.0;
/// The cap on health and on mana. An `f32` holds every whole number up to it exactly.
pub const POOL_MAX: f32 = 1_000_000.0;
/// The length of the timers that must outlast a run.
pub const LONG_DURATION: Duration = Duration::from_secs(600);

/// The running cooldowns on each entity in [`Workload::Idle`].
pub const IDLE_COOLDOWNS: usize = 4;
/// The buffs on each entity in [`Workload::Idle`].
pub const IDLE_BUFFS: usize = 2;

/// The damage effects on each entity in [`Workload::Dots`].
pub const DOTS_PER_ENTITY: usize = 4;
/// The time between two pulses of a damage effect.
pub const DOT_PERIOD: Duration = Duration::from_secs(1);
/// The health that one pulse takes.
pub const DOT_DAMAGE: f32 = 3.0;

/// Health gained in [`Workload::Regen`]: one point a frame, so that rounding cannot build up.
pub const HEALTH_PER_SECOND: f32 = 60.0;
/// Mana gained in [`Workload::Regen`]: two points a frame.
pub const MANA_PER_SECOND: f32 = 120.0;

/// The cooldown of the ability in [`Workload::Activate`].
pub const ABILITY_COOLDOWN: Duration = Duration::from_secs(1);
/// The mana that one activation costs.
pub const ABILITY_COST: f32 = 5.0;
/// The health that one activation, or one hit, takes from its target.
pub const HIT_DAMAGE: f32 = 10.0;

/// The length of the buff in [`Workload::Buff`].
pub const BUFF_DURATION: Duration = Duration::from_secs(5);
/// The speed that one buff adds.
pub const BUFF_SPEED: f32 = 2.0;

const SEED: u64 = 2_718_281_828;

/// A job that every side does in its own way.
///
/// A sample of the first three is [`FRAMES_PER_SAMPLE`] frames. A sample of the others is one call
/// for each entity, during which no time passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    /// Each entity has [`IDLE_COOLDOWNS`] cooldowns and [`IDLE_BUFFS`] buffs of [`BUFF_SPEED`]. All
    /// start just before the first frame and last [`LONG_DURATION`], so nothing ever falls due.
    Idle,
    /// Each entity has [`DOTS_PER_ENTITY`] separate effects that last [`LONG_DURATION`] and take
    /// [`DOT_DAMAGE`] every [`DOT_PERIOD`], starting one period after they were applied.
    /// [`Scene::dot_ages`] scatters the pulses.
    Dots,
    /// Each entity gains [`HEALTH_PER_SECOND`] and [`MANA_PER_SECOND`], paid on every frame.
    /// Neither pool fills.
    Regen,
    /// Each entity in order uses its one ability: it checks and starts [`ABILITY_COOLDOWN`], checks
    /// and pays [`ABILITY_COST`], and deals [`HIT_DAMAGE`] to its entry in [`Scene::targets`]. None
    /// is refused, because the cooldowns run out between samples.
    Activate,
    /// Each entity in order, having no effects, gets a buff that adds [`BUFF_SPEED`] for
    /// [`BUFF_DURATION`]. The buffs expire between samples.
    Buff,
    /// Each entry of [`Scene::targets`] in order loses [`HIT_DAMAGE`] at once.
    Hit,
}

impl Workload {
    /// Every workload, in the order of the table.
    pub const ALL: [Self; 6] =
        [Self::Idle, Self::Dots, Self::Regen, Self::Activate, Self::Buff, Self::Hit];

    /// The name in the table and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Idle => "idle",
            Self::Dots => "dots",
            Self::Regen => "regen",
            Self::Activate => "activate",
            Self::Buff => "buff",
            Self::Hit => "hit",
        }
    }

    /// Whether a sample is a run of frames, as opposed to one call for each entity.
    pub fn is_per_frame(self) -> bool {
        matches!(self, Self::Idle | Self::Dots | Self::Regen)
    }
}

/// A population size and its random draws, the same for every side, sample and run.
pub struct Scene {
    /// The size of the population.
    pub entities: usize,
    /// For each entity, another one drawn evenly from the rest.
    pub targets: Vec<usize>,
    /// For each entity, how many frames before the start each of its damage effects was applied.
    /// Ages are drawn evenly and are less than one period, so no effect has pulsed yet.
    pub dot_ages: Vec<[u32; DOTS_PER_ENTITY]>,
}

impl Scene {
    /// Draws the scene for a population of at least two.
    pub fn new(entities: usize) -> Self {
        assert!(entities >= 2, "an entity needs another one to target");
        let mut random = Random(SEED);
        let targets = (0..entities)
            .map(|source| (source + 1 + random.below(entities - 1)) % entities)
            .collect();
        let period = whole_frames(DOT_PERIOD) as usize;
        let dot_ages =
            (0..entities).map(|_| std::array::from_fn(|_| random.below(period) as u32)).collect();
        Self { entities, targets, dot_ages }
    }

    /// Each entity's tally after one or more samples, worked out without simulating anything.
    pub fn expected(&self, workload: Workload, samples: u32) -> Vec<Tally> {
        let mut times_targeted = vec![0; self.entities];
        for &target in &self.targets {
            times_targeted[target] += 1;
        }
        (times_targeted.into_iter().zip(&self.dot_ages))
            .map(|(hits, ages)| expected_tally(workload, samples, hits, ages))
            .collect()
    }
}

fn expected_tally(workload: Workload, samples: u32, hits: u32, dot_ages: &[u32]) -> Tally {
    let frames = samples * FRAMES_PER_SAMPLE;
    let long_frames_left = whole_frames(LONG_DURATION) - frames;
    let times = |count: u32, amount: f32| whole_points(count as f32 * amount);
    let mut tally = Tally::default();
    match workload {
        Workload::Idle => {
            tally.speed_bonus = times(IDLE_BUFFS as u32, BUFF_SPEED);
            tally.cooldown_frames_left = IDLE_COOLDOWNS as u32 * long_frames_left;
            tally.effect_frames_left = IDLE_BUFFS as u32 * long_frames_left;
        }
        Workload::Dots => {
            for age in dot_ages {
                let pulses = (age + frames) / whole_frames(DOT_PERIOD);
                tally.health_change -= times(pulses, DOT_DAMAGE);
                tally.effect_frames_left += long_frames_left - age;
            }
        }
        Workload::Regen => {
            tally.health_change = times(frames, HEALTH_PER_SECOND / FRAMES_PER_SECOND as f32);
            tally.mana_change = times(frames, MANA_PER_SECOND / FRAMES_PER_SECOND as f32);
        }
        Workload::Activate => {
            tally.health_change = -times(samples * hits, HIT_DAMAGE);
            tally.mana_change = -times(samples, ABILITY_COST);
            tally.cooldown_frames_left = whole_frames(ABILITY_COOLDOWN);
        }
        Workload::Buff => {
            tally.speed_bonus = whole_points(BUFF_SPEED);
            tally.effect_frames_left = whole_frames(BUFF_DURATION);
        }
        Workload::Hit => tally.health_change = -times(samples * hits, HIT_DAMAGE),
    }
    tally
}

/// Rounds a time for a [`Tally`].
pub fn whole_frames(time: Duration) -> u32 {
    time.div_duration_f64(FRAME).round() as u32
}

/// Rounds an amount for a [`Tally`].
pub fn whole_points(amount: f32) -> i64 {
    amount.round() as i64
}

/// How far a pool has moved from [`POOL_START`], for a [`Tally`].
pub fn pool_change(current: f32) -> i64 {
    whole_points(current - POOL_START)
}

/// A linear congruential generator, so that no dependency's upgrade can change a scene.
struct Random(u64);

impl Random {
    const MULTIPLIER: u64 = 6_364_136_223_846_793_005;

    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(Self::MULTIPLIER).wrapping_add(1);
        // Scaling uses the high bits; the low ones repeat quickly.
        ((u128::from(self.0) * bound as u128) >> 64) as usize
    }
}

//! Samples of the whole field over time.

use abilium::{EffectId, EntityView, Id};

use crate::battle::{Battle, HERTZ};

/// Frames between samples at first. It shares no factor with a second, so that uptime is not always
/// read at the same point of a unit's turn.
const INTERVAL: u64 = 23;
/// At this many samples, every other one is dropped and the interval doubles.
const MOST_SAMPLES: usize = 400;

/// The parts of a frame, in order.
pub(super) const PARTS: [&str; 6] = [
    "Bots and movement",
    "Timed work",
    "Queued changes",
    "Casts and channels",
    "Activations",
    "Projectiles and events",
];

/// Milliseconds in each of [`PARTS`], summed over some frames.
#[derive(Clone, Copy, Default)]
pub(super) struct Spent {
    pub frames: u64,
    pub ms: [f64; PARTS.len()],
}

impl Spent {
    pub fn add(&mut self, other: &Self) {
        self.frames += other.frames;
        self.ms.iter_mut().zip(other.ms).for_each(|(sum, ms)| *sum += ms);
    }

    pub fn mean(&self, part: usize) -> f64 {
        self.ms[part] / self.frames.max(1) as f64
    }
}

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub seconds: f64,
    pub alive: [usize; 2],
    pub health: [f64; 2],
    /// Since the sample before.
    pub spent: Spent,
}

/// In frames of living units.
#[derive(Clone, Copy, Default)]
pub(super) struct Uptime {
    pub active: u64,
    pub paused: u64,
}

pub(super) struct Timeline {
    pub samples: Vec<Sample>,
    /// By effect.
    pub uptime: Vec<Uptime>,
    /// What uptime is a share of.
    pub lived: u64,
    /// Since the last sample.
    pub spent: Spent,
    interval: u64,
}

impl Timeline {
    pub fn new(battle: &Battle) -> Self {
        let uptime = vec![Uptime::default(); battle.runtime().catalog().ids::<EffectId>().len()];
        let (samples, spent) = (Vec::new(), Spent::default());
        let mut timeline = Self { samples, uptime, lived: 0, spent, interval: INTERVAL };
        timeline.sample(battle);
        timeline
    }

    pub fn is_due(&self) -> bool {
        self.spent.frames >= self.interval
    }

    pub fn sample(&mut self, battle: &Battle) {
        let (view, pool) =
            (battle.runtime().view(battle.world()), battle.runtime().catalog().health());
        let mut health = [0.0; 2];
        for unit in battle.roster().iter().filter_map(|entity| view.get(*entity).ok()) {
            if !unit.is_dead() {
                health[battle.side_of(unit.team())] +=
                    pool.and_then(|pool| unit.value(pool)).unwrap_or_default();
                self.count_effects(unit);
            }
        }
        let seconds = battle.frames() as f64 / f64::from(HERTZ);
        let spent = std::mem::take(&mut self.spent);
        self.samples.push(Sample { seconds, alive: battle.alive(), health, spent });
        if self.samples.len() > MOST_SAMPLES {
            self.thin();
        }
    }

    /// An effect counts once however many instances it has, and as paused only if all are.
    fn count_effects(&mut self, unit: EntityView<'_>) {
        let frames = self.spent.frames;
        self.lived += frames;
        for (position, held) in unit.effects().enumerate() {
            if !unit.effects().take(position).any(|other| other.effect == held.effect) {
                let uptime = &mut self.uptime[held.effect.index()];
                let is_active = !held.is_paused
                    || unit.effects().any(|other| other.effect == held.effect && !other.is_paused);
                *(if is_active { &mut uptime.active } else { &mut uptime.paused }) += frames;
            }
        }
    }

    fn thin(&mut self) {
        let merged = self.samples[1..].chunks_exact(2).map(|pair| {
            let mut later = pair[1];
            later.spent.add(&pair[0].spent);
            later
        });
        self.samples = [self.samples[0]].into_iter().chain(merged).collect();
        self.interval = self.interval * 2 + 1;
    }

    pub fn total_spent(&self) -> Spent {
        let mut total = Spent::default();
        self.samples.iter().for_each(|sample| total.add(&sample.spent));
        total
    }
}

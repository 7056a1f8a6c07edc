//! What the fights came to. The fields are the keys of the command's JSON.

use std::collections::BTreeSet;

use abilium::AbilityId;
use serde::{Deserialize, Serialize};

use super::Setup;
use super::ledger::{Obstacle, Tally};
use super::yard::Yard;
use crate::report::Credit;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub template: String,
    pub target: Option<String>,
    pub priority: Vec<String>,
    pub seconds: f64,
    pub seeds: u32,
    pub seed: u64,
    pub dps: Spread,
    /// All that was used or dealt damage, the greatest first. Their means add up to the whole.
    pub sources: Vec<Share>,
    pub unused: Vec<Unused>,
    /// In how many of the fights the caster died.
    pub deaths: u32,
    pub sweep: Option<Sweep>,
}

/// Damage per second over the seeds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub mean: f64,
    /// The standard deviation of the sample; 0 for one seed.
    pub deviation: f64,
    pub min: f64,
    pub max: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Share {
    pub name: String,
    /// `ability`, or `effect` for one that no ability applied.
    pub kind: String,
    /// The caster's commits in a fight, as a mean.
    pub uses: f64,
    pub dps: Spread,
}

/// An ability of the priority list that no fight used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unused {
    pub name: String,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sweep {
    pub attribute: String,
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// The attribute's base.
    pub value: f64,
    pub dps: Spread,
}

impl Spread {
    fn of(tallies: &[Tally], setup: &Setup, damage: impl Fn(&Tally) -> f64) -> Self {
        let rates: Vec<f64> = tallies.iter().map(|it| damage(it) / setup.seconds).collect();
        let min = rates.iter().copied().fold(f64::INFINITY, f64::min);
        let max = rates.iter().copied().fold(min, f64::max);
        let count = rates.len() as f64;
        // From the least, so that equal fights have exactly no spread.
        let mean = min + rates.iter().map(|rate| rate - min).sum::<f64>() / count;
        let squares: f64 = rates.iter().map(|rate| (rate - mean) * (rate - mean)).sum();
        Self { mean, deviation: (squares / (count - 1.0).max(1.0)).sqrt(), min, max }
    }

    pub(super) fn of_all(tallies: &[Tally], setup: &Setup) -> Self {
        Self::of(tallies, setup, |tally| tally.damage.values().fold(0.0, |sum, it| sum + it))
    }
}

impl Outcome {
    pub(super) fn new(yard: &Yard<'_>, setup: &Setup, tallies: &[Tally]) -> Self {
        let uses = |ability| tallies.iter().filter_map(|it| it.uses.get(&ability)).sum::<u32>();
        let used = yard.abilities().filter(|it| uses(*it) > 0).map(Credit::Ability);
        let credits: BTreeSet<Credit> =
            tallies.iter().flat_map(|it| it.damage.keys().copied()).chain(used).collect();
        let share = |credit: Credit| {
            let (name, kind, uses) = match credit {
                Credit::Ability(ability) => (yard.name(ability), "ability", uses(ability)),
                Credit::Effect(effect) => (yard.name(effect), "effect", 0),
            };
            let damage = |tally: &Tally| tally.damage.get(&credit).copied().unwrap_or(0.0);
            let uses = f64::from(uses) / f64::from(setup.seeds);
            Share { name, kind: kind.to_owned(), uses, dps: Spread::of(tallies, setup, damage) }
        };
        let mut sources: Vec<Share> = credits.into_iter().map(share).collect();
        sources.sort_by(|a, b| b.dps.mean.total_cmp(&a.dps.mean));
        let unused = (yard.abilities().filter(|it| uses(*it) == 0))
            .map(|it| Unused { name: yard.name(it), reason: reason(yard, tallies, it) });
        Self {
            template: yard.template.to_owned(),
            target: yard.target.map(str::to_owned),
            priority: yard.abilities().map(|it| yard.name(it)).collect(),
            seconds: setup.seconds,
            seeds: setup.seeds,
            seed: setup.seed,
            dps: Spread::of_all(tallies, setup),
            sources,
            unused: unused.collect(),
            deaths: tallies.iter().filter(|it| it.has_caster_died).count() as u32,
            sweep: None,
        }
    }

    /// JSON has no other numbers.
    pub(super) fn is_finite(&self) -> bool {
        let points = self.sweep.iter().flat_map(|it| &it.points).map(|it| it.dps);
        let mut all = self.sources.iter().map(|it| it.dps).chain(points).chain([self.dps]);
        all.all(|it| it.deviation.is_finite())
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("an outcome has only names and numbers")
    }
}

fn reason(yard: &Yard<'_>, tallies: &[Tally], ability: AbilityId) -> String {
    match tallies.iter().find_map(|it| it.obstacles.get(&ability)) {
        None => "the abilities before it leave no time for it".to_owned(),
        Some(Obstacle::Refused(it)) => format!("refused with {}", yard.catalog.describe(it)),
        Some(Obstacle::Running(it)) => format!("{} is already running", yard.name(*it)),
        Some(Obstacle::Unfinished) => "the fight ends before its cast does".to_owned(),
        Some(Obstacle::Interrupted) => "its cast is interrupted".to_owned(),
    }
}

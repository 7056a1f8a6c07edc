//! Watching a battle for its report.

use std::time::{Duration, Instant};

use abilium::{Event, Phase};

use super::timeline::{PARTS, Timeline};
use super::totals::{Credit, Totals};
use crate::battle::{Battle, Error, Observer, Stage, Summary};

/// Gathers what the report shows.
pub struct Recorder {
    totals: Totals,
    timeline: Timeline,
    lap_began: Instant,
}

impl Recorder {
    /// Subscribes the battle to more kinds of event, which slows its frames but changes no outcome.
    pub fn new(battle: &mut Battle) -> Self {
        battle.parts_mut().0.subscribe(Totals::KINDS);
        let mut totals = Totals::default();
        for ability in battle.runtime().catalog().ids() {
            totals.account(Credit::Ability(ability));
        }
        Self { totals, timeline: Timeline::new(battle), lap_began: Instant::now() }
    }

    /// Fights one frame. Returns how long it took, without the reading of every unit that follows
    /// now and then.
    pub fn frame(&mut self, battle: &mut Battle) -> Result<Duration, Error> {
        let began = Instant::now();
        self.lap_began = began;
        battle.observed_frame(self)?;
        self.lap(PARTS.len() - 1);
        self.timeline.spent.frames += 1;
        if self.timeline.is_due() {
            self.timeline.sample(battle);
        }
        Ok(self.lap_began - began)
    }

    /// The whole page. `pack` is what to call the content.
    pub fn finish(mut self, battle: &Battle, summary: &Summary, pack: &str) -> String {
        if self.timeline.spent.frames > 0 {
            self.timeline.sample(battle);
        }
        super::page::render(pack, summary, battle.runtime().catalog(), &self.totals, &self.timeline)
    }

    fn lap(&mut self, part: usize) {
        let began = std::mem::replace(&mut self.lap_began, Instant::now());
        self.timeline.spent.ms[part] += (self.lap_began - began).as_secs_f64() * 1e3;
    }
}

impl Observer for Recorder {
    fn ended(&mut self, stage: Stage) {
        self.lap(match stage {
            Stage::Bots => 0,
            Stage::Step(Phase::Timed) => 1,
            Stage::Step(Phase::Commands) => 2,
            Stage::Step(Phase::Casts) => 3,
            Stage::Step(Phase::Abilities) => 4,
            _ => 5,
        });
    }

    fn saw(&mut self, event: &Event) {
        self.totals.enter(event);
    }
}

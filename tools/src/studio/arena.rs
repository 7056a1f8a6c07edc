//! The studio's own battle, kept in step with real time.

use std::time::{Duration, Instant};

use abilium::{Catalog, PatchReport, Refusal, Time};
use serde_json::{Value, json};

use super::edits::Change;
use super::log::Log;
use super::timeline::Timeline;
use crate::battle::{Battle, Error, HERTZ, Options, Sides};

pub(super) const SPEEDS: std::ops::RangeInclusive<f64> = 0.1..=16.0;
/// How long it fights before the page has a turn. A battle that needs more runs slow.
const MOST_WORK: Duration = Duration::from_millis(12);
/// The most real time that it tries to make up for.
const MOST_ARREARS: f64 = 0.1;

/// Who is to fight.
#[derive(Clone, Debug)]
pub struct Muster {
    pub options: Options,
    /// In place of the options' `entities`.
    pub sides: Option<Sides>,
}

impl Muster {
    fn battle(&self, catalog: Catalog) -> Result<Battle, Error> {
        match &self.sides {
            Some(sides) => Battle::between(catalog, sides, self.options),
            None => Battle::new(catalog, self.options),
        }
    }
}

pub(super) struct Arena {
    pub battle: Battle,
    timeline: Timeline,
    muster: Muster,
    /// The last content that loaded. A restart uses it, even if this battle refused it.
    latest: Catalog,
    /// What the runtime's clock read at the first frame.
    start: Time,
    /// The frame of the last patch.
    patched: Option<u64>,
    pub is_paused: bool,
    pub speed: f64,
    /// The frames that are due, as of an instant.
    owed: (f64, Option<Instant>),
    /// Why it has stopped by itself.
    fault: Option<String>,
}

impl Arena {
    pub fn new(catalog: Catalog, muster: Muster) -> Result<Self, Error> {
        let mut battle = muster.battle(catalog.clone())?;
        Ok(Self {
            timeline: Timeline::of(&mut battle)?,
            start: battle.runtime().now(),
            battle,
            muster,
            latest: catalog,
            patched: None,
            is_paused: false,
            speed: 1.0,
            owed: (0.0, None),
            fault: None,
        })
    }

    pub fn start(&self) -> Time {
        self.start
    }

    pub fn restart(&mut self, log: &mut Log) -> Result<(), Error> {
        // It has stopped only because it was over.
        let is_paused = self.is_paused && !self.battle.is_over();
        let fresh = Self::new(self.latest.clone(), self.muster.clone())?;
        *self = Self { is_paused, speed: self.speed, ..fresh };
        log.move_to_new_runtime();
        log.catch_up_with(&mut self.battle, 0);
        Ok(())
    }

    /// Fights the frames that are due, and says whether more are. It pauses when a side has won.
    pub fn run(&mut self, now: Instant, log: &mut Log) -> bool {
        let rate = if self.is_paused { 0.0 } else { self.speed * f64::from(HERTZ) };
        let elapsed = self.owed.1.map_or(0.0, |then| now.duration_since(then).as_secs_f64());
        self.owed = ((self.owed.0 + elapsed * rate).min(1.0 + MOST_ARREARS * rate), Some(now));
        let began = Instant::now();
        while self.owed.0 >= 1.0 && !self.is_paused {
            if began.elapsed() > MOST_WORK {
                return true;
            }
            let was_over = self.battle.is_over();
            self.fault =
                self.timeline.advance(&mut self.battle, log).err().map(|it| it.to_string());
            self.is_paused = self.fault.is_some() || self.battle.is_over() && !was_over;
            self.owed.0 -= 1.0;
        }
        false
    }

    /// Pauses, and goes so many frames on or back; on by a second at most.
    pub fn step(&mut self, frames: i16, log: &mut Log) -> Result<(), Error> {
        self.is_paused = true;
        if frames < 0 {
            return self.seek(self.battle.frames().saturating_add_signed(frames.into()), log);
        }
        (0..frames.min(HERTZ as i16)).try_for_each(|_| self.timeline.advance(&mut self.battle, log))
    }

    pub fn seek(&mut self, frame: u64, log: &mut Log) -> Result<(), Error> {
        self.timeline.seek(&mut self.battle, log, frame)
    }

    pub fn change(&mut self, change: Change, log: &mut Log) -> Result<(), Refusal> {
        self.timeline.change(&mut self.battle, log, change)
    }

    /// Checkpoints belong to their content, so the timeline begins again.
    pub fn patch(&mut self, catalog: Catalog) -> Result<PatchReport, Error> {
        self.latest = catalog.clone();
        let report = self.battle.patch(catalog)?;
        self.timeline = Timeline::of(&mut self.battle)?;
        self.patched = Some(self.battle.frames());
        Ok(report)
    }

    pub fn report(&self) -> Value {
        let battle = &self.battle;
        json!({
            "frame": battle.frames(),
            "hertz": HERTZ,
            "is_paused": self.is_paused,
            "is_replay": battle.frames() < self.timeline.last(),
            "speed": self.speed,
            "alive": battle.alive(),
            "strength": battle.strength(),
            "is_over": battle.is_over(),
            "winner": battle.winner().map(|army| &army.name),
            "fault": self.fault,
            "patched": self.patched,
            "timeline": self.timeline.report(),
        })
    }
}

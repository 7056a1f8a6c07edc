//! A battle's recent past: a checkpoint for each second, and the designer's changes.
//!
//! The bots are deterministic, so any frame is a checkpoint, the frames after it and the changes among
//! them. A checkpoint is from before the changes of its own frame.

use std::collections::VecDeque;

use abilium::{Checkpoint, Refusal};
use serde_json::{Value, json};

use super::edits::Change;
use super::log::Log;
use crate::battle::{Battle, Bookmark, Error, HERTZ};

/// A checkpoint is at worst a copy of every unit, so their number falls as the armies grow.
const MOST_UNIT_COPIES: usize = 1_000_000;
const CHECKPOINTS: (usize, usize) = (2, 600);
const MOST_CHANGES: usize = 1000;
/// How much is fought again to fill in a unit's log: so many frames, or frames times units.
const MOST_REPLAYED: (u64, u64) = (10 * HERTZ as u64, 300_000);

struct Mark {
    frame: u64,
    alive: [usize; 2],
    checkpoint: Checkpoint,
    bookmark: Bookmark,
}

impl Mark {
    fn of(battle: &mut Battle) -> Result<Self, Refusal> {
        let (frame, alive, bookmark) = (battle.frames(), battle.alive(), battle.bookmark());
        let (runtime, world) = battle.parts_mut();
        Ok(Self { frame, alive, checkpoint: runtime.checkpoint(world)?, bookmark })
    }
}

pub(super) struct Timeline {
    /// Oldest first, and never empty.
    marks: VecDeque<Mark>,
    changes: Vec<(u64, Change)>,
    /// The latest frame that has been reached.
    last: u64,
}

impl Timeline {
    /// One that begins now.
    pub fn of(battle: &mut Battle) -> Result<Self, Refusal> {
        Ok(Self { marks: [Mark::of(battle)?].into(), changes: Vec::new(), last: battle.frames() })
    }

    pub fn last(&self) -> u64 {
        self.last
    }

    /// Fights one frame, which may have been fought before.
    pub fn advance(&mut self, battle: &mut Battle, log: &mut Log) -> Result<(), Error> {
        let beat = battle.frames();
        battle.observed_frame(log)?;
        log.catch_up_with(battle, beat);
        if battle.frames() > self.last {
            self.last = battle.frames();
            if self.last.is_multiple_of(HERTZ.into()) {
                self.mark(battle)?;
            }
        }
        self.repeat_changes(battle, log)
    }

    fn mark(&mut self, battle: &mut Battle) -> Result<(), Refusal> {
        let room = MOST_UNIT_COPIES / battle.roster().len().max(1);
        if self.marks.len() >= room.clamp(CHECKPOINTS.0, CHECKPOINTS.1) {
            self.marks.pop_front();
            self.changes.retain(|(frame, _)| *frame >= self.marks[0].frame);
        }
        self.marks.push_back(Mark::of(battle)?);
        Ok(())
    }

    fn repeat_changes(&self, battle: &mut Battle, log: &mut Log) -> Result<(), Error> {
        let now = battle.frames();
        for (_, change) in self.changes.iter().filter(|(frame, _)| *frame == now) {
            battle.edit(log, |edit| change.make(edit))?;
            log.catch_up_with(battle, now);
        }
        Ok(())
    }

    /// Makes a change now. Unless it is refused, what lay ahead will no longer happen.
    pub fn change(
        &mut self,
        battle: &mut Battle,
        log: &mut Log,
        change: Change,
    ) -> Result<(), Refusal> {
        let now = battle.frames();
        battle.edit(log, |edit| change.make(edit))?;
        log.catch_up_with(battle, now);
        self.marks.retain(|mark| mark.frame <= now);
        self.changes.retain(|(frame, _)| *frame <= now);
        self.changes.push((now, change));
        self.last = now;
        if self.changes.len() > MOST_CHANGES {
            *self = Self::of(battle)?;
            log.seal();
        }
        Ok(())
    }

    /// Goes to the nearest frame that it has. If a unit is selected it takes a run-up, for the log.
    pub fn seek(&mut self, battle: &mut Battle, log: &mut Log, frame: u64) -> Result<(), Error> {
        let frame = frame.clamp(self.marks[0].frame, self.last);
        let affordable = MOST_REPLAYED.0.min(MOST_REPLAYED.1 / battle.roster().len().max(1) as u64);
        let start = frame.saturating_sub(log.unit().map_or(0, |_| affordable));
        let mark = self.marks.iter().rfind(|mark| mark.frame <= start).unwrap_or(&self.marks[0]);
        if mark.frame > battle.frames() {
            log.clear();
        }
        log.forget_from(mark.frame);
        let (runtime, world) = battle.parts_mut();
        runtime.rewind(world, &mark.checkpoint)?;
        battle.return_to(&mark.bookmark);
        log.catch_up_with(battle, mark.frame);
        self.repeat_changes(battle, log)?;
        while battle.frames() < frame {
            self.advance(battle, log)?;
        }
        Ok(())
    }

    pub fn report(&self) -> Value {
        let survivors = self.marks.iter().map(|it| json!([it.frame, it.alive[0], it.alive[1]]));
        let mut changes: Vec<_> = self.changes.iter().map(|(frame, _)| frame).collect();
        changes.dedup();
        json!({
            "first": self.marks[0].frame,
            "last": self.last,
            "survivors": survivors.collect::<Value>(),
            "changes": changes,
        })
    }
}

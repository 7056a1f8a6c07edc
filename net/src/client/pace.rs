//! How far ahead of the server a client runs.
//!
//! An order must reach the server before the time with which it is stamped. The server says how much
//! that took for each packet, and the client keeps the worst of the last few seconds.

use std::collections::VecDeque;

use abilium_core::Time;

use crate::orders::MOST_AHEAD;

const MEMORY: Time = Time::from_millis(5000);
/// Further off than this, the clock jumps, and does not hurry or dawdle.
const JUMP: Time = Time::from_millis(500);
/// It falls back by at most one step in so many.
const DAWDLE: u32 = 8;

#[derive(Default)]
pub struct Pace {
    /// All the time that the game has let pass.
    pub clock: Time,
    /// Leads with when each was heard. They fall, since a greater one makes those before it needless.
    leads: VecDeque<(Time, Time)>,
    steps_since_pause: u32,
}

impl Pace {
    pub fn hear(&mut self, lead: Time) {
        while self.leads.pop_back_if(|it| it.1 <= lead).is_some() {}
        self.leads.push_back((self.clock, lead));
        while self.leads.pop_front_if(|it| it.0 + MEMORY < self.clock).is_some() {}
    }

    /// For when the server's clock has gone back.
    pub fn forget(&mut self) {
        self.leads.clear();
    }

    /// What the runtime's clock should read, when the server's was last known to read `heard`.
    fn target(&self, heard: Time) -> Option<Time> {
        self.leads
            .front()
            .map(|it| (self.clock + it.1).clamp(heard, (heard + MOST_AHEAD).min(Time::LONGEST)))
    }

    /// Where a replay from `heard` is to end: at `now`, unless that is far off.
    pub fn goal(&self, (heard, now): (Time, Time), step: Time) -> Time {
        let target = self.target(heard).unwrap_or(heard);
        if (heard..=heard + MOST_AHEAD).contains(&now)
            && (target - JUMP..=target + JUMP).contains(&now)
        {
            return now;
        }
        let steps = (target - heard).ticks().unsigned_abs().div_ceil(step.ticks().unsigned_abs());
        (heard + step.times(steps as i64)).min(heard + MOST_AHEAD).min(Time::LONGEST)
    }

    /// How many steps of `elapsed` the runtime is to take, now that the clock has moved on by that.
    pub fn advance(&mut self, (heard, now): (Time, Time), elapsed: Time) -> u32 {
        let (next, limit) = (now + elapsed, (heard + MOST_AHEAD).min(Time::LONGEST));
        self.steps_since_pause = self.steps_since_pause.saturating_add(1);
        match self.target(heard) {
            _ if next > limit => 0,
            Some(target) if next < target && next + elapsed <= limit => 2,
            Some(target)
                if now >= target + elapsed
                    && self.steps_since_pause >= DAWDLE
                    && elapsed > Time::ZERO =>
            {
                self.steps_since_pause = 0;
                0
            }
            _ => 1,
        }
    }
}

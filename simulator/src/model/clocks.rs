//! Clocks that count an entity's turns.

use super::Model;
use super::entity::{Entity, Instance};
use super::evaluate::{LONGEST, ceil, ticks};
use super::reactions::Work;
use crate::operation::{FOREVER, Name, TICKS_PER_SECOND, Ticks};

/// A time in seconds, or in whole turns of a clock.
pub fn span(clock: Option<usize>, time: f64) -> Ticks {
    ticks(if clock.is_some() { ceil(time) } else { time })
}

/// A time that is already in ticks, rounded up likewise.
pub fn rounded_up(clock: Option<usize>, time: Ticks) -> Ticks {
    if clock.is_none() || time == FOREVER {
        time
    } else {
        (time + (-time).rem_euclid(TICKS_PER_SECOND)).min(LONGEST)
    }
}

impl Entity<'_> {
    /// What one of its clocks reads. No clock stands for the world's, which reads `moment`.
    pub fn time(&self, clock: Option<usize>, moment: Ticks) -> Ticks {
        clock.map_or(moment, |it| self.turns[it] * TICKS_PER_SECOND)
    }

    pub fn time_of(&self, instance: &Instance<'_>, moment: Ticks) -> Ticks {
        self.time(self.effect_of(instance).clock, moment)
    }
}

impl Model<'_> {
    pub(super) fn time(&self, name: Name, clock: Option<usize>) -> Ticks {
        self.get(name).time(clock, self.moment)
    }

    /// The `tick` of an effect or of its pulse.
    pub(super) fn tick(&mut self, name: Name, effect: usize, clocks: &[usize]) {
        for &clock in clocks {
            if self.timed.is_some()
                || self.is_ticking
                || self.is_pulsing_partly
                || self.is_intercepting
            {
                let reaction = self.own_reaction(name, name, &[], Work::Tick { effect, clock });
                self.progress.set_off.push(reaction.into());
            } else {
                self.move_clock(name, clock);
            }
        }
    }

    pub(super) fn move_clock(&mut self, name: Name, clock: usize) {
        self.change(name).turns[clock] += 1;
        self.is_ticking = true;
        self.pulse_and_expire(name, Some(clock));
        self.is_ticking = false;
    }
}

//! Clocks that content moves on with `tick`.
//!
//! A time on one is a deadline like any other, with a second for each tick. But its present is
//! [`Clock::NOW`], which no step ever reaches, and a tick moves the deadlines instead.

use crate::Time;

/// What a definition's times are counted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    Seconds,
    /// Ticks of the clock at this position in `Catalog::clocks`.
    Ticks(u16),
}

impl Clock {
    /// Later than any step, and early enough for the longest span to follow.
    pub const NOW: Time = Time::LONGEST.times(2);
    pub const TICK: Time = Time::from_ticks(Time::TICKS_PER_SECOND);

    /// The present on this clock, when the runtime's reads `now`.
    #[inline(always)]
    pub fn now(self, now: Time) -> Time {
        if self == Self::Seconds { now } else { Self::NOW }
    }

    /// A span that is not negative, rounded up to what this clock can count.
    #[inline(always)]
    pub fn whole(self, span: Time) -> Time {
        if self == Self::Seconds { span } else { whole_ticks(span) }
    }

    /// A deadline one tick later. One that has come stays.
    pub fn ticked(deadline: Time) -> Time {
        (deadline - Self::TICK).max(Self::NOW)
    }
}

#[cold]
fn whole_ticks(span: Time) -> Time {
    let ticks = span.ticks().unsigned_abs().div_ceil(Time::TICKS_PER_SECOND.unsigned_abs());
    if span == Time::FOREVER { span } else { Clock::TICK.times(ticks as i64) }
}

use std::fmt;
use std::ops::{Add, AddAssign, Sub, SubAssign};
use std::time::Duration;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// A moment or a span, as a whole number of ticks of 1/705,600,000 s.
///
/// Milliseconds and frames at 24, 30, 60, 64, 120, 128 and 144 Hz are exact. Arithmetic saturates.
#[derive(
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Pod,
    Zeroable,
)]
#[repr(transparent)]
pub struct Time(i64);

impl Time {
    /// Ticks in one second.
    pub const TICKS_PER_SECOND: i64 = 705_600_000;
    /// No time at all, and the moment at which a runtime starts.
    pub const ZERO: Self = Self(0);
    /// A deadline that never comes, and what is left of an effect that never expires.
    pub const FOREVER: Self = Self(i64::MAX);
    /// The longest finite duration, and the latest that a clock can read: 100 years.
    pub const LONGEST: Self = Self(100 * 31_557_600 * Self::TICKS_PER_SECOND);

    /// Exactly this many ticks.
    pub const fn from_ticks(ticks: i64) -> Self {
        Self(ticks)
    }

    /// Exactly this many milliseconds.
    pub const fn from_millis(millis: i64) -> Self {
        Self(millis.saturating_mul(Self::TICKS_PER_SECOND / 1000))
    }

    /// The nearest tick to `seconds`. NaN gives a negative time, which a step refuses.
    #[inline]
    pub fn from_seconds(seconds: f64) -> Self {
        if seconds.is_nan() {
            return Self(i64::MIN);
        }
        // Rounds by hand, because `f64::round` is a library call on baseline x86-64.
        let exact = seconds * Self::TICKS_PER_SECOND as f64;
        let whole = exact as i64;
        let rest = exact - whole as f64;
        Self(whole.saturating_add(i64::from(rest >= 0.5) - i64::from(rest <= -0.5)))
    }

    /// One frame at `hertz` frames a second, to the nearest tick. Zero gives [`Time::FOREVER`].
    pub const fn frame(hertz: u32) -> Self {
        match hertz as i64 {
            0 => Self::FOREVER,
            hertz => Self((Self::TICKS_PER_SECOND + hertz / 2) / hertz),
        }
    }

    /// The exact number of ticks.
    pub const fn ticks(self) -> i64 {
        self.0
    }

    /// In seconds; infinite for [`Time::FOREVER`].
    pub fn seconds(self) -> f64 {
        if self == Self::FOREVER {
            f64::INFINITY
        } else {
            self.0 as f64 / Self::TICKS_PER_SECOND as f64
        }
    }

    /// The time left until a deadline, or zero.
    #[doc(hidden)]
    #[inline(always)]
    pub fn until(self, deadline: Self) -> Self {
        (deadline - self).max(Self::ZERO)
    }

    /// This span `count` times over.
    #[must_use]
    pub const fn times(self, count: i64) -> Self {
        Self(self.0.saturating_mul(count))
    }
}

impl Add for Time {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        if self == Self::FOREVER || other == Self::FOREVER {
            return Self::FOREVER;
        }
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Time {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        if self == Self::FOREVER { self } else { Self(self.0.saturating_sub(other.0)) }
    }
}

impl AddAssign for Time {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Time {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// The nearest tick, or [`Time::FOREVER`] if there are too many.
impl From<Duration> for Time {
    fn from(duration: Duration) -> Self {
        const NANOS: u128 = 1_000_000_000;
        let ticks = (duration.as_nanos() * Self::TICKS_PER_SECOND as u128 + NANOS / 2) / NANOS;
        i64::try_from(ticks).map_or(Self::FOREVER, Self)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::FOREVER {
            return f.write_str("forever");
        }
        self.seconds().fmt(f)?;
        f.write_str(" s")
    }
}

impl fmt::Debug for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_frame_rates_are_exact() {
        for hertz in [24, 30, 60, 64, 120, 128, 144, 1000] {
            assert_eq!(Time::frame(hertz).times(hertz.into()), Time::from_millis(1000));
            assert_eq!(Time::from_seconds(1.0 / f64::from(hertz)), Time::frame(hertz));
        }
    }

    #[test]
    fn seconds_round_to_the_nearest_tick() {
        let tick = 1.0 / Time::TICKS_PER_SECOND as f64;
        for (ticks, expected) in [(0.4, 0), (0.6, 1), (-0.6, -1), (2.49, 2)] {
            assert_eq!(Time::from_seconds(ticks * tick).ticks(), expected);
        }
        assert_eq!(Time::from_seconds(f64::INFINITY), Time::FOREVER);
        assert!(Time::from_seconds(f64::NAN) < Time::ZERO);
    }

    #[test]
    fn forever_stays_forever() {
        assert_eq!(Time::FOREVER - Time::LONGEST, Time::FOREVER);
        assert_eq!(Time::from_millis(-5) + Time::FOREVER, Time::FOREVER);
    }
}

//! The deadline column, and the hint that each deadline carries.
//!
//! A deadline only has to be no later than the work, so its lowest bits are free to say what will be
//! due. The timed phase can then ask for all of an entity's lines at once, without first waiting for
//! one to tell it which is next.

use abilium_core::Time;
use abilium_core::limits::INSTANCES;

use crate::field::{CAST, DEADLINE, EFFECT, FLAGS, INSTANCE, INSTANCE_DUE, NEAR_VITAL};
use crate::{Row, RowMut, Writer};

/// What a deadline is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hint(u8);

impl Hint {
    /// Regeneration, on an entity without instances.
    pub const REGEN_ALONE: Self = Self(INSTANCES as u8);
    pub const REGEN: Self = Self(INSTANCES as u8 + 1);
    pub const CAST: Self = Self(INSTANCES as u8 + 2);
    const MASK: i64 = 31;

    #[inline(always)]
    pub fn instance(slot: usize) -> Self {
        Self(slot as u8)
    }

    /// A time just before `due` that ends in this hint.
    #[inline(always)]
    pub(crate) fn before(self, due: Time) -> Time {
        Time::from_ticks((due.ticks() - Self::MASK) & !Self::MASK | i64::from(self.0))
    }
}

impl Row<'_> {
    /// Starts loading what the entity's timed work will probably touch, apart from [`REGEN_DUE`].
    /// That line has the same offset in its page as the vitals, and a processor may drop the second
    /// of two such prefetches, so it has to be asked for at another time.
    ///
    /// [`REGEN_DUE`]: crate::field::REGEN_DUE
    #[inline(always)]
    pub fn prefetch_timed_work(self) {
        let hint = Hint((self.get(DEADLINE).ticks() & Hint::MASK) as u8);
        self.prefetch(FLAGS);
        let slot = usize::from(hint.0);
        if slot < INSTANCES {
            self.prefetch(INSTANCE.at(slot));
            self.prefetch(INSTANCE_DUE.at(slot));
        } else {
            self.prefetch(NEAR_VITAL);
        }
        if hint != Hint::REGEN_ALONE {
            self.prefetch(EFFECT);
        }
        if hint == Hint::CAST {
            self.prefetch(CAST);
        }
    }
}

impl RowMut<'_> {
    /// Replaces the deadline, once timed work has found what is next.
    #[inline(always)]
    pub fn sleep_until(self, due: Time, hint: Hint) {
        self.set_for_good(DEADLINE, hint.before(due));
    }
}

impl<'s, const UNDOABLE: bool> Writer<'s, UNDOABLE> {
    /// Makes sure that the entity is looked at by `due`.
    #[inline(always)]
    pub fn wake_by(&mut self, row: RowMut<'s>, due: Time, hint: Hint) {
        if due < row.get(DEADLINE) {
            self.set(row, DEADLINE, hint.before(due));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hinted_deadline_is_never_late_and_keeps_its_hint() {
        for ticks in (0..200).chain([i64::MAX]) {
            for hint in (0..=Hint::CAST.0).map(Hint) {
                let deadline = hint.before(Time::from_ticks(ticks)).ticks();
                assert!(deadline <= ticks && deadline > ticks - 64);
                assert_eq!(deadline & Hint::MASK, hint.0.into());
            }
        }
    }
}

//! The deadline column, and the hint that each deadline carries.
//!
//! A deadline only has to be no later than the work, so its lowest bits are free to say what will be
//! due. The timed phase can then ask for all of an entity's lines at once, without first waiting for
//! one to tell it which is next.

use abilium_core::{StableId, Time};

use crate::binding::prefetch::Lines;
use crate::binding::row::{Row, RowMut};
use crate::journal::Writer;
use crate::layout::field::{BODIES, CAST, DEADLINE, HEADS, REGEN_DUE, SOURCE};
use crate::layout::fragments::INLINE_INSTANCES;

/// What a deadline is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hint(u8);

impl Hint {
    /// Regeneration, on an entity without instances.
    pub const REGEN_ALONE: Self = Self(INLINE_INSTANCES as u8 + 1);
    pub const REGEN: Self = Self(INLINE_INSTANCES as u8);
    pub const CAST: Self = Self(INLINE_INSTANCES as u8 + 2);
    const MASK: i64 = 7;

    /// An instance in the block cannot be asked for, so it counts as [`REGEN`](Self::REGEN).
    #[inline(always)]
    pub fn instance(slot: usize) -> Self {
        Self(slot.min(INLINE_INSTANCES) as u8)
    }

    /// A time just before `due` that ends in this hint.
    #[inline(always)]
    fn before(self, due: Time) -> Time {
        Time::from_ticks((due.ticks() - Self::MASK) & !Self::MASK | i64::from(self.0))
    }
}

impl Row<'_> {
    /// The source of the inline instance that is probably due. Prefetch the timed work first.
    #[inline(always)]
    pub fn hinted_source(self) -> Option<StableId> {
        let slot = (self.get(DEADLINE).ticks() & Hint::MASK) as usize;
        (slot < INLINE_INSTANCES).then(|| self.get(SOURCE.at(slot)))
    }

    /// Starts loading what the entity's timed work will probably touch, with these of its values.
    #[inline(always)]
    pub fn prefetch_timed_work(self, values: Lines) {
        let hint = Hint((self.get(DEADLINE).ticks() & Hint::MASK) as u8);
        self.prefetch_values(values);
        self.prefetch(REGEN_DUE);
        if hint != Hint::REGEN_ALONE {
            self.prefetch(HEADS.at(0));
            self.prefetch(BODIES.at(hint.0.into()));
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
        self.set_unlogged(DEADLINE, hint.before(due));
    }
}

impl<'s> Writer<'s> {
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
                assert!(deadline <= ticks && deadline > ticks - 16);
                assert_eq!(deadline & Hint::MASK, hint.0.into());
            }
        }
    }
}

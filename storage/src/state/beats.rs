//! When each regeneration rule is next due.

use std::cell::Cell;

use abilium_core::Time;
use abilium_core::limits::REGEN_RULES;

use crate::binding::row::{Row, RowMut};
use crate::layout::field::REGEN_BEAT;
use crate::layout::fragments::{Column, Regen};

impl Row<'_> {
    /// The soonest of the first so many due times. The entity must have the fragment.
    #[inline(always)]
    pub fn soonest_beat(self, count: usize) -> Time {
        assert!(self.has(Column::Regen), "the entity lacks the fragment");
        // SAFETY: it is the row's, only this thread can be writing to it, and the reference ends here.
        let Regen { due } = unsafe { &*self.address(Column::Regen).cast() };
        due.iter().take(count).fold(Time::FOREVER, |soonest, due| soonest.min(*due))
    }
}

impl<'s> RowMut<'s> {
    /// The due times, for timed work to move on by whole intervals. That is never undone, so it is not logged.
    /// The entity must have the fragment.
    #[inline(always)]
    pub fn beats(self) -> &'s [Cell<Time>; REGEN_RULES] {
        self.mark_written(REGEN_BEAT);
        // SAFETY: this thread has the row to itself for `'s`, and everything else copies its values in and out.
        unsafe { &*self.address_for_writing(Column::Regen, REGEN_BEAT.offset).cast() }
    }
}

//! A pass over the rows of a chunk that are due only to regenerate.
//!
//! When most of a crowd regenerates on every frame, the columns stream in and instructions are the
//! cost. So this walks plain slices, where a [`Row`](crate::Row) would look each field up.

use std::slice::from_raw_parts_mut;

use abilium_core::Time;
use abilium_core::limits::REGEN_RULES;

use crate::fragments::{Deadline, Fragment, NEAR_VITALS, Regen, Status, Vitals};
use crate::{Chunk, Flags, Hint};

/// A living entity whose deadline has come, with no instance, cast or backlog.
pub struct Resting<'c> {
    pub template: u16,
    pub first_vital: &'c mut f64,
    pub near_vitals: &'c mut [f64; NEAR_VITALS],
    pub regen_due: &'c mut [Time; REGEN_RULES],
}

impl Chunk<'_> {
    /// Offers each resting entity to `pay`, which returns when it is next due, or else `None` having
    /// changed nothing.
    #[inline(always)]
    pub fn for_each_resting(
        &mut self,
        now: Time,
        mut pay: impl FnMut(Resting<'_>) -> Option<Time>,
    ) {
        const WRITTEN: u64 = 1 << Status::FIRST_LINE
            | 1 << Vitals::FIRST_LINE
            | 1 << Regen::FIRST_LINE
            | 1 << Deadline::FIRST_LINE;

        let (changes, start) = (self.table.changes, self.range.start);
        if self.table.columns[Regen::COLUMN].is_null() {
            return;
        }
        // SAFETY: the entities have these four, which are apart, and the chunk stays borrowed.
        let (statuses, vitals, regen, deadlines) = unsafe {
            (
                self.column::<Status>(),
                self.column::<Vitals>(),
                self.column::<Regen>(),
                self.column::<Deadline>(),
            )
        };
        for (offset, (status, deadline)) in statuses.iter_mut().zip(deadlines).enumerate() {
            if deadline.due > now
                || status.flags.intersects(Flags::DEAD | Flags::OWES_INSTANTS | Flags::BUSY)
                || status.instance_count != 0
            {
                continue;
            }
            let entity = Resting {
                template: status.template,
                first_vital: &mut status.first_vital,
                near_vitals: &mut vitals[offset].values,
                regen_due: &mut regen[offset].due,
            };
            if let Some(next) = pay(entity) {
                deadline.due = Hint::REGEN_ALONE.before(next);
                if !changes.is_null() {
                    // SAFETY: the row is within the column, and this thread has it to itself.
                    unsafe { (*changes.add(start + offset)).0 |= WRITTEN }
                }
            }
        }
    }

    /// # Safety
    /// The entities must have the fragment, and nothing else may reach it in these rows during `'c`.
    #[inline(always)]
    unsafe fn column<'c, F: Fragment>(&self) -> &'c mut [F] {
        let column = self.table.columns[F::COLUMN].cast::<F>();
        // SAFETY: the range is within the column, and the caller has promised the rest.
        unsafe { from_raw_parts_mut(column.add(self.range.start), self.range.len()) }
    }
}

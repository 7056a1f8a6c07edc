//! A pass over the rows of a chunk that are due only to regenerate.
//!
//! When most of a crowd regenerates on every frame, the columns stream in and instructions are the
//! cost. So this walks plain slices, where a [`Row`](crate::Row) would look each field up.

use std::slice::from_raw_parts_mut;

use abilium_core::Time;
use abilium_core::limits::REGEN_RULES;

use crate::fragments::{Deadline, FIRST_VITALS, Fragment, Regen, Vitals};
use crate::{Chunk, Flags, Hint};

/// A living entity whose deadline has come, with no instance, cast or backlog.
pub struct Resting<'c> {
    pub template: u16,
    pub vitals: &'c mut [f64; FIRST_VITALS],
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
        const WRITTEN: u64 =
            1 << Vitals::FIRST_LINE | 1 << Regen::FIRST_LINE | 1 << Deadline::FIRST_LINE;

        let (table, start, len) = (self.table, self.range.start, self.range.len());
        if table.columns[Regen::COLUMN].is_null() {
            return;
        }
        let changes = table.changes;
        // SAFETY: the range is within each of these columns, which are apart, and this thread has it
        // to itself. No row of it exists while the chunk is borrowed.
        let (vitals, regen, deadlines) = unsafe {
            (
                from_raw_parts_mut(table.columns[Vitals::COLUMN].cast::<Vitals>().add(start), len),
                from_raw_parts_mut(table.columns[Regen::COLUMN].cast::<Regen>().add(start), len),
                from_raw_parts_mut(
                    table.columns[Deadline::COLUMN].cast::<Deadline>().add(start),
                    len,
                ),
            )
        };
        for offset in 0..len {
            let (vitals, deadline) = (&mut vitals[offset], &mut deadlines[offset]);
            if deadline.due > now
                || vitals.flags.intersects(Flags::DEAD | Flags::OWES_INSTANTS | Flags::BUSY)
                || vitals.instance_count != 0
            {
                continue;
            }
            let (template, regen_due) = (vitals.template, &mut regen[offset].due);
            if let Some(next) = pay(Resting { template, vitals: &mut vitals.values, regen_due }) {
                deadline.due = Hint::REGEN_ALONE.before(next);
                if !changes.is_null() {
                    // SAFETY: as above.
                    unsafe { (*changes.add(start + offset)).0 |= WRITTEN }
                }
            }
        }
    }
}

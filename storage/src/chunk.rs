//! Runs of rows for parallel work, and the scan of their deadlines.

use std::marker::PhantomData;
use std::ops::{Deref, Range};

use abilium_core::Time;

use crate::fragments::{Deadline, Fragment};
use crate::machine;
use crate::row::{Row, RowMut, Table};

pub(crate) struct ReadOnly<'s>(pub Chunk<'s>);

impl<'s> Deref for ReadOnly<'s> {
    type Target = Chunk<'s>;

    fn deref(&self) -> &Chunk<'s> {
        &self.0
    }
}

/// A run of rows that one thread has to itself.
pub struct Chunk<'s> {
    pub(crate) table: &'s Table,
    pub(crate) range: Range<usize>,
}

impl Chunk<'_> {
    /// Whether that many rows are more than half of it.
    pub fn is_mostly(&self, rows: usize) -> bool {
        2 * rows > self.range.len()
    }

    /// Writes the offsets of the rows whose deadline has come to the front of `due`, which must be as
    /// long as the chunk, and returns how many there are.
    pub fn collect_due(&self, now: Time, due: &mut [u16]) -> usize {
        let column = self.table.columns[Deadline::COLUMN].cast::<i64>();
        // SAFETY: the range is within the column, and nothing writes to it during this call.
        let deadlines =
            unsafe { std::slice::from_raw_parts(column.add(self.range.start), self.range.len()) };
        let mut count = 0;
        for (block, start) in deadlines.chunks(64).zip((0..).step_by(64)) {
            let mut bits = machine::below(block, now.ticks() + 1);
            if bits == u64::MAX {
                due[count..][..64].iter_mut().zip(0..).for_each(|(due, at)| *due = start + at);
                (count, bits) = (count + 64, 0);
            }
            while bits != 0 {
                due[count] = start + bits.trailing_zeros() as u16;
                (count, bits) = (count + 1, bits & (bits - 1));
            }
        }
        count
    }

    #[inline(always)]
    pub fn row(&self, offset: u16) -> Row<'_> {
        let index = self.range.start + usize::from(offset);
        assert!(index < self.range.end);
        Row { table: self.table, index }
    }

    /// A way to get at this chunk's rows for writing, on this thread.
    #[inline(always)]
    pub fn writable<'c>(&'c mut self) -> impl Fn(u16) -> RowMut<'c> + Copy {
        let chunk: &'c Self = self;
        move |offset| RowMut(chunk.row(offset), PhantomData)
    }
}

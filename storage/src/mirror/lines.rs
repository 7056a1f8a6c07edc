//! An entity as numbered lines, in the order of its record of changes.

use bytemuck::{Pod, Zeroable};

use crate::Row;
use crate::field::Field;
use crate::fragments::{Deadline, Fragment, LINE, SPILL_LINE, Status, for_each_fragment};
use crate::row::Table;

/// Stands for all that [`Small`] holds.
pub(super) const SMALL: u64 = 1 << Deadline::FIRST_LINE;
pub(super) const SPILL: u64 = 1 << SPILL_LINE;
/// The bits that stand for whole lines: all but the two above, which come last.
pub(super) const WHOLE: u64 = SMALL - 1;
/// No write sets this bit, so it says that the mirror has no image of the row.
pub(super) const NEW: u64 = 1 << 63;
const _: () = assert!(SPILL == SMALL << 1 && SPILL < NEW);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Line([u8; LINE]);

/// The fragments that are smaller than a line.
#[derive(Clone, Copy)]
pub(super) struct Small {
    pub status: Status,
    pub deadline: Deadline,
}

impl Small {
    #[inline(always)]
    pub fn of(row: Row<'_>) -> Self {
        Self { status: row.get(Field::WHOLE), deadline: row.get(Field::WHOLE) }
    }
}

/// Where a line lies in a table.
#[derive(Clone, Copy)]
struct Home {
    column: usize,
    stride: usize,
    offset: usize,
}

const HOMES: [Home; Deadline::FIRST_LINE as usize] = {
    let mut homes = [Home { column: 0, stride: 0, offset: 0 }; _];
    for_each_fragment!(F => {
        assert!(F::COLUMN == Status::COLUMN || F::COLUMN == Deadline::COLUMN || align_of::<F>() == LINE);
        let mut line = 0;
        while line < size_of::<F>() / LINE {
            let home = Home { column: F::COLUMN, stride: size_of::<F>(), offset: line * LINE };
            homes[F::FIRST_LINE as usize + line] = home;
            line += 1;
        }
    });
    homes
};

pub(super) const fn lines_of<F: Fragment>() -> u64 {
    ((1 << size_of::<F>().div_ceil(LINE)) - 1) << F::FIRST_LINE
}

/// The positions of the bits that are set, lowest first.
#[inline(always)]
pub(super) fn bits(mut mask: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then_some(mask.trailing_zeros());
        mask &= mask.wrapping_sub(1);
        bit
    })
}

impl Table {
    /// The lines that its entities have.
    pub(super) fn lines(&self) -> u64 {
        let mut lines = if self.spills.is_null() { 0 } else { SPILL };
        for_each_fragment!(F => {
            if !self.columns[F::COLUMN].is_null() {
                lines |= lines_of::<F>();
            }
        });
        lines
    }
}

impl Row<'_> {
    /// Where one of the entity's whole lines is.
    #[inline(always)]
    pub(super) fn line_address(self, line: u32) -> *mut Line {
        let Home { column, stride, offset } = HOMES[line as usize];
        let column = self.table.columns[column];
        assert!(!column.is_null(), "the entity lacks the fragment");
        // SAFETY: the row is within the column, and the line is within the row.
        unsafe { column.add(self.index * stride + offset).cast() }
    }

    #[inline(always)]
    pub(super) fn line(self, line: u32) -> Line {
        // SAFETY: the line is aligned and initialised, and only this thread can be writing to it.
        unsafe { self.line_address(line).read() }
    }
}

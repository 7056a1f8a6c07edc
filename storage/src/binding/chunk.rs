//! Runs of rows for parallel work, and the scan of their deadlines.

use std::marker::PhantomData;
use std::ops::Range;

use abilium_core::Time;
use hecs::Archetype;
use smallvec::SmallVec;

use super::row::{Row, RowMut};
use super::rows::SharedRows;
use super::store::Store;
use super::table::{Columns, Identity, Table};
use crate::layout::fragments::{Deadline, Stored};
use crate::machine;

/// A run of rows. If it is `WRITABLE`, one thread has them to itself.
pub struct Chunk<'s, const WRITABLE: bool> {
    archetype: &'s Archetype,
    identity: Identity,
    range: Range<usize>,
}

// SAFETY: a world is `Sync`, so its archetypes can be read from any thread. Chunks do not overlap.
unsafe impl<const WRITABLE: bool> Send for Chunk<'_, WRITABLE> {}

/// A chunk with its table looked up.
pub struct BoundChunk<'c, const WRITABLE: bool> {
    table: Table,
    range: Range<usize>,
    chunk: PhantomData<&'c mut ()>,
}

type Chunks<'s, const WRITABLE: bool> = SmallVec<[Chunk<'s, WRITABLE>; 8]>;

fn split<const WRITABLE: bool>(rows: SharedRows<'_>, size: usize) -> Chunks<'_, WRITABLE> {
    let (world, identity) = (rows.world, rows.identity);
    let mut chunks = SmallVec::new();
    chunks.reserve(world.len() as usize / size + world.archetypes().len());
    for archetype in
        world.archetypes().filter(|it| !it.is_empty() && identity.values(*it).is_some())
    {
        let len = archetype.len() as usize;
        let ranges = (0..len).step_by(size).map(|start| start..len.min(start + size));
        chunks.extend(ranges.map(|range| Chunk { archetype, identity, range }));
    }
    chunks
}

impl Store<'_> {
    /// Splits the rows into disjoint chunks of at most `size`, which threads can write side by side.
    pub fn chunks(&mut self, size: usize) -> Chunks<'_, true> {
        split(self.shared(), size)
    }
}

impl<'w> SharedRows<'w> {
    /// The same chunks as [`Store::chunks`], for work that reads other rows too.
    pub fn chunks(self, size: usize) -> Chunks<'w, false> {
        split(self, size)
    }
}

impl<'s, const WRITABLE: bool> Chunk<'s, WRITABLE> {
    pub(crate) fn len(&self) -> usize {
        self.range.len()
    }

    /// The hecs id of each row.
    pub(crate) fn keys(&self) -> &'s [u32] {
        &self.archetype.ids()[self.range.clone()]
    }

    /// Writes the offsets of the rows whose deadline has come to the front of `due`, which must be as
    /// long as the chunk, and returns how many there are.
    pub fn collect_due(&mut self, now: Time, due: &mut [u16]) -> usize {
        let column = self.archetype.column::<Stored<Deadline>>().cast::<i64>();
        // SAFETY: the range is within the column, and nothing writes to it during this call.
        let deadlines =
            unsafe { std::slice::from_raw_parts(column.add(self.range.start), self.range.len()) };
        let mut count = 0;
        for (block, start) in deadlines.chunks(64).zip((0..).step_by(64)) {
            let mut bits = machine::below(block, now.ticks() + 1);
            while bits != 0 {
                due[count] = start + bits.trailing_zeros() as u16;
                (count, bits) = (count + 1, bits & (bits - 1));
            }
        }
        count
    }

    pub fn bind(&mut self) -> BoundChunk<'_, WRITABLE> {
        let table = Table::of(self.archetype, self.identity);
        BoundChunk { table, range: self.range.clone(), chunk: PhantomData }
    }
}

impl<const WRITABLE: bool> BoundChunk<'_, WRITABLE> {
    pub(crate) fn table(&self) -> (&Table, Range<usize>) {
        (&self.table, self.range.clone())
    }

    #[inline(always)]
    pub fn row(&self, offset: u16) -> Row<'_> {
        let index = self.range.start + usize::from(offset);
        Row::new(&self.table, index).filter(|_| index < self.range.end).expect("it is in the chunk")
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        self.range.clone().filter_map(|index| Row::new(&self.table, index))
    }
}

impl BoundChunk<'_, true> {
    #[inline(always)]
    pub fn row_mut(&self, offset: u16) -> RowMut<'_> {
        RowMut(self.row(offset))
    }
}

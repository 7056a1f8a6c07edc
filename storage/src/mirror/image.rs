//! A copy of one entity's fragments, outside any world, as numbered lines.

use std::ops::Range;
use std::ptr::{from_mut, null_mut};

use abilium_core::StableId;
use hecs::{Entity, World};

use crate::binding::row::{Row, RowMut};
use crate::binding::table::Table;
use crate::layout::anchor::Extras;
use crate::layout::block::Block;
use crate::layout::changes::{MIRROR, REST, REST_LINE, TRACKED_VALUE_LINES};
use crate::layout::field::{ENTITY, FRAGMENTS, ID, PLACE, TEMPLATE};
use crate::layout::fragments::{Column, Handle, LINE};
use crate::layout::shape::{Shape, size_for};
use crate::lifecycle::{self, Newcomer};
use crate::machine::{bits, prefetch};
use crate::population::Population;
use crate::spatial::Place;

/// Each line's column, and its words there. A fragment that is smaller than a line counts as one.
const LINES: [(Column, Range<u8>); REST_LINE as usize] = {
    let (mut lines, mut column) = ([const { (Column::Place, 0..0) }; _], 0);
    while column < Column::ALL.len() {
        let (of, mut start) = (Column::ALL[column], 0);
        while start < of.bytes() && of.first_line() + ((start / LINE) as u32) < REST_LINE {
            let end = if start + LINE < of.bytes() { start + LINE } else { of.bytes() };
            lines[of.first_line() as usize + start / LINE] =
                (of, (start / 8) as u8..(end / 8) as u8);
            start = end;
        }
        column += 1;
    }
    lines
};

/// The column and the words of each of these lines, apart from [`REST`].
#[inline(always)]
pub(super) fn spans(lines: u32) -> impl Iterator<Item = (u32, Column, Range<usize>)> {
    bits(lines & (REST - 1)).map(|line| {
        let (column, words) = &LINES[line as usize];
        (line, *column, words.start.into()..words.end.into())
    })
}

/// The lines that a table's entities have.
pub(super) fn lines_of(table: &Table) -> u32 {
    let is_there =
        |(_, column, words): &(_, _, Range<usize>)| 8 * words.end <= table.bytes(*column);
    spans(u32::MAX).filter(is_there).fold(REST, |lines, (line, ..)| lines | 1 << line)
}

/// Where some words of a row's fragment are.
#[inline(always)]
fn words_in(row: Row<'_>, column: Column, words: &Range<usize>) -> *mut [u64] {
    assert!(8 * words.end <= row.table.bytes(column), "the entity lacks the line");
    let first = row.address(column).cast::<u64>().wrapping_add(words.start);
    std::ptr::slice_from_raw_parts_mut(first, words.len())
}

/// One entity as it once was.
#[derive(Clone)]
pub struct Image {
    pub(super) entity: Entity,
    /// Each fragment in turn.
    words: Box<[u64]>,
    /// Where each column starts among the words, and where the last one ends.
    starts: [u16; Column::ALL.len() + 1],
    /// What `Block::save` gave.
    block: Vec<u64>,
}

impl Image {
    pub(super) fn of(row: Row<'_>) -> Self {
        let mut starts = [0; _];
        for column in Column::ALL {
            starts[column as usize + 1] =
                starts[column as usize] + (row.table.bytes(column) / 8) as u16;
        }
        let words = vec![0; starts[Column::ALL.len()].into()].into();
        let mut image = Self { entity: row.entity(), words, starts, block: Vec::new() };
        image.copy_from(row, lines_of(row.table));
        image
    }

    pub fn entity(&self) -> Entity {
        self.entity
    }

    pub fn id(&self) -> StableId {
        StableId::from_bits(self.words[self.start(Column::Values) + ID.offset / 8])
    }

    pub(super) fn set_place(&mut self, place: Place) {
        let start = self.start(Column::Place);
        self.words[start..][..size_of::<Place>() / 8]
            .copy_from_slice(bytemuck::cast_slice(&[place]));
    }

    /// The words of its values that are part of [`REST`].
    fn rest(&self) -> Range<usize> {
        let words = self.words.len() - self.start(Column::Values);
        words.min(TRACKED_VALUE_LINES * LINE / 8)..words
    }

    /// Reads it as if it were in a world.
    pub fn read<R>(&self, read: impl FnOnce(Row<'_>) -> R) -> R {
        let words =
            |column| &self.words[self.start(column)..self.starts[column as usize + 1].into()];
        let details = bytemuck::cast_slice(words(Column::Details))[0];
        let mut extras = Extras { details, block: Block::default() };
        extras.block.load(&self.block);
        // Nothing is written through these pointers, because no `RowMut` is made of them.
        let mut columns = Column::ALL.map(|column| match words(column) {
            [] => null_mut(),
            words => words.as_ptr().cast_mut().cast(),
        });
        columns[Column::Details as usize] = from_mut(&mut extras).cast();
        let value_bytes = size_of_val(words(Column::Values));
        read(Row::new(&Table::new(columns, value_bytes, null_mut(), 1), 0).expect("it has one row"))
    }

    #[inline(always)]
    fn start(&self, column: Column) -> usize {
        self.starts[column as usize].into()
    }

    #[inline(always)]
    fn range(&self, column: Column, words: &Range<usize>) -> Range<usize> {
        self.start(column) + words.start..self.start(column) + words.end
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, lines: u32, row: Option<Row<'_>>) {
        for (_, column, words) in spans(lines) {
            prefetch(self.words.as_ptr().wrapping_add(self.range(column, &words).start));
            row.into_iter()
                .for_each(|row| prefetch(row.address(column).wrapping_add(8 * words.start)));
        }
    }

    /// The column and the words of each of these lines, apart from the block.
    #[inline(always)]
    fn spans(&self, lines: u32) -> impl Iterator<Item = (Column, Range<usize>)> + use<> {
        let rest = (lines & REST != 0).then(|| (Column::Values, self.rest()));
        spans(lines).map(|(_, column, words)| (column, words)).chain(rest)
    }

    /// Appends these lines, with [`REST`] last.
    #[inline]
    pub(super) fn save(&self, lines: u32, saved: &mut Vec<u64>) {
        for (_, column, words) in spans(lines) {
            saved.extend_from_slice(&self.words[self.range(column, &words)]);
        }
        if lines & REST != 0 {
            saved.extend_from_slice(&self.words[self.range(Column::Values, &self.rest())]);
            saved.extend_from_slice(&self.block);
        }
    }

    /// Replaces these lines with what [`save`](Self::save) gave.
    #[inline]
    pub(super) fn load(&mut self, lines: u32, mut saved: &[u64]) {
        for (_, column, words) in spans(lines) {
            let (range, line);
            (range, (line, saved)) = (self.range(column, &words), saved.split_at(words.len()));
            self.words[range].copy_from_slice(line);
        }
        if lines & REST != 0 {
            let range = self.range(Column::Values, &self.rest());
            let (values, block) = saved.split_at(range.len());
            self.words[range].copy_from_slice(values);
            block.clone_into(&mut self.block);
        }
    }

    /// Brings these lines up to date with the entity's row.
    #[inline]
    pub(super) fn copy_from(&mut self, row: Row<'_>, lines: u32) {
        for (column, words) in self.spans(lines) {
            let range = self.range(column, &words);
            // SAFETY: the words are the row's, and only this thread can be writing to them.
            self.words[range].copy_from_slice(unsafe { &*words_in(row, column, &words) });
        }
        if lines & REST != 0 {
            self.block.clear();
            row.with_block(|block| block.save(&mut self.block));
        }
    }

    /// Copies these lines back into the entity's row.
    #[inline]
    pub(super) fn write_back(&self, row: RowMut<'_>, lines: u32) {
        for (column, words) in self.spans(lines) {
            // SAFETY: the words are the row's, which this thread has to itself.
            let line = unsafe { &mut *words_in(*row, column, &words) };
            line.copy_from_slice(&self.words[self.range(column, &words)]);
        }
        if lines & REST != 0 {
            // SAFETY: as above, and no reference to the block exists.
            unsafe { (*row.block()).load(&self.block) }
        }
    }

    /// Gives these fragments to an entity that exists and has none, and adds it to the indexes.
    pub(super) fn attach(&self, world: &mut World, population: &mut Population, entity: Entity) {
        let newcomer = self.read(|row| Newcomer {
            id: row.id(),
            template: row.get(TEMPLATE),
            shape: Shape {
                fragments: row.get(FRAGMENTS),
                size: size_for(row.table.value_bytes / LINE),
            },
            place: row.get(PLACE),
        });
        lifecycle::attach(world, population, entity, &newcomer);
        let mut store = population.store(world);
        let row = store.get_mut(entity).expect("it has just been attached");
        self.write_back(row, lines_of(row.table));
        row.set_unlogged(ENTITY, Handle::of(entity));
        if entity == self.entity {
            // SAFETY: the row is within the column, which a mirror's population has.
            unsafe { *row.changes() &= !MIRROR }
        }
        population.note_flags(*row);
        population.families.follow(*row);
    }
}

//! A range of hecs ids, whose images one thread works on.
//!
//! Each pass is bound by cache misses, so it asks for an image two strides ahead, and for the lines
//! that the image points to one stride ahead.

use hecs::Entity;

use super::delta::{Content, Part, patched};
use super::image::Image;
use crate::binding::row::{Row, RowMut};
use crate::binding::table::Table;
use crate::layout::changes::NEW;
use crate::layout::fragments::Flags;
use crate::machine::prefetch;

const STRIDE: usize = 6;

/// A row that differs from the mirror.
#[derive(Clone, Copy)]
pub(super) struct ChangedRow {
    pub table: u32,
    pub slot: u16,
    pub index: u32,
    /// Those that it has and that changed, with [`NEW`].
    pub lines: u32,
}

impl ChangedRow {
    #[inline(always)]
    fn row<'t>(self, tables: &'t [(&[u32], Table)]) -> Row<'t> {
        Row::new(&tables[self.table as usize].1, self.index as usize).expect("it was scanned")
    }
}

#[derive(Default)]
pub(super) struct Shard {
    /// By hecs id, from the shard's first.
    pub slots: Vec<Option<Image>>,
    /// The rows that the current pass has to visit.
    pub changed: Vec<ChangedRow>,
    /// The entities that an index knew of before the last restore, or should after it.
    pub indexed: Vec<Entity>,
    /// The lines in which the last exchange made the mirror differ from these entities.
    pub touched: Vec<(Entity, u32)>,
    /// The slots in which the last exchange replaced an entity.
    pub replaced: Vec<u16>,
    words: Vec<u64>,
}

impl Shard {
    #[inline(always)]
    fn look_ahead(&self, tables: &[(&[u32], Table)], position: usize) {
        if let Some(later) = self.changed.get(position + 2 * STRIDE) {
            prefetch(self.slots.as_ptr().wrapping_add(later.slot.into()));
        }
        if let Some(next) = self.changed.get(position + STRIDE)
            && let Some(Some(image)) = self.slots.get(usize::from(next.slot))
        {
            image.prefetch(next.lines, Some(next.row(tables)));
        }
    }

    /// Copies the changed rows into the mirror, and what that overwrites into `undo`.
    pub fn record(&mut self, tables: &[(&[u32], Table)], undo: &mut Part) {
        for position in 0..self.changed.len() {
            self.look_ahead(tables, position);
            let changed = self.changed[position];
            let (row, slot) = (changed.row(tables), usize::from(changed.slot));
            if changed.lines & NEW == 0 {
                undo.update(changed.slot, patched(&mut self.slots[slot]), row, changed.lines);
            } else {
                self.slots.resize_with(self.slots.len().max(slot + 1), || None);
                undo.keep_image(slot, self.slots[slot].replace(Image::of(row)));
            }
        }
        self.changed.clear();
    }

    /// Copies the mirror into the changed rows, none of which is new.
    ///
    /// # Safety
    /// The tables must be writable, and no other thread may touch the rows of this shard's ids.
    pub unsafe fn restore(&mut self, tables: &[(&[u32], Table)]) {
        for position in 0..self.changed.len() {
            self.look_ahead(tables, position);
            let changed @ ChangedRow { slot, lines, .. } = self.changed[position];
            let (row, image) =
                (RowMut(changed.row(tables)), patched(&mut self.slots[usize::from(slot)]));
            let is_indexed = || row.is(Flags::HEARS_PULSES | Flags::IS_LIMITED | Flags::SUMMONED);
            let was_indexed = is_indexed();
            image.write_back(row, lines);
            if was_indexed || is_indexed() {
                self.indexed.push(image.entity);
            }
        }
        self.changed.clear();
    }

    /// Trades contents with `part`, which becomes the way back.
    pub fn exchange(&mut self, part: &mut Part) {
        for position in (0..part.changes.len()).rev() {
            let ahead = |strides| part.changes.get(position.wrapping_sub(strides * STRIDE));
            if let Some(later) = ahead(2) {
                prefetch(&self.slots[usize::from(later.slot)]);
            }
            if let Some(next) = ahead(1) {
                self.slots[usize::from(next.slot)]
                    .iter()
                    .for_each(|it| it.prefetch(next.lines, None));
            }
            let change = &mut part.changes[position];
            let slot = &mut self.slots[usize::from(change.slot)];
            self.touched.extend(slot.as_ref().map(|image| (image.entity, change.lines)));
            match &mut change.content {
                Content::Patch(words) => {
                    let (image, start) = (patched(slot), self.words.len());
                    image.save(change.lines, &mut self.words);
                    image.load(change.lines, &part.words[words.clone()]);
                    *words = start..self.words.len();
                }
                Content::Replacement(other) => {
                    *other = std::mem::replace(slot, other.take().map(|it| *it)).map(Box::new);
                    self.replaced.push(change.slot);
                }
            }
        }
        std::mem::swap(&mut part.words, &mut self.words);
        self.words.clear();
        part.changes.reverse();
    }
}

//! A range of hecs ids, whose images one thread works on.
//!
//! Each pass is bound by cache misses, so it asks for an image two strides ahead, and for the lines
//! that the image points to one stride ahead.

use std::marker::PhantomData;

use hecs::Entity;

use super::delta::{Content, Part, patched};
use super::image::Image;
use super::lines::{NEW, SPILL, WHOLE, bits};
use crate::field::{DEADLINE, FLAGS};
use crate::machine::prefetch;
use crate::row::Table;
use crate::{Row, RowMut, Rows};

/// Slots in a shard.
pub(super) const SLOTS: usize = 4096;
const STRIDE: usize = 6;

/// A row that differs from the mirror.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub table: u32,
    pub slot: u16,
    pub index: u32,
    /// Those that it has and that changed, with [`NEW`].
    pub lines: u64,
}

impl Site {
    #[inline(always)]
    fn row(self, tables: &[Table]) -> Row<'_> {
        let (table, index) = (&tables[self.table as usize], self.index as usize);
        assert!(index < table.len);
        Row { table, index }
    }
}

#[derive(Default)]
pub(super) struct Shard {
    /// By hecs id, from the shard's first.
    pub slots: Vec<Option<Image>>,
    /// The rows that the current pass has to visit.
    pub sites: Vec<Site>,
    /// The entities that the last restore moved, or put on another team.
    pub moved: Vec<Entity>,
    /// The slots in which the last exchange replaced an entity.
    pub replaced: Vec<usize>,
    words: Vec<u64>,
}

impl Shard {
    pub fn make_room(&mut self, slot: usize) {
        if self.slots.len() <= slot {
            self.slots.resize_with(slot + 1, || None);
        }
    }

    #[inline(always)]
    fn look_ahead(&self, tables: &[Table], position: usize) {
        if let Some(site) = self.sites.get(position + 2 * STRIDE) {
            prefetch(self.slots.as_ptr().wrapping_add(site.slot.into()));
            prefetch(site.row(tables).spill());
        }
        let Some(site) = self.sites.get(position + STRIDE) else { return };
        let Some(Some(image)) = self.slots.get(usize::from(site.slot)) else { return };
        let row = site.row(tables);
        image.prefetch(site.lines);
        bits(site.lines & WHOLE).for_each(|line| prefetch(row.line_address(line)));
        row.prefetch(DEADLINE);
        row.prefetch(FLAGS);
        if site.lines & SPILL != 0 {
            row.with_spill(|words| prefetch(words.as_ptr()));
        }
    }

    /// Copies the sites into the mirror, and what that overwrites into `undo`.
    pub fn record(&mut self, tables: &[Table], undo: &mut Part) {
        for position in 0..self.sites.len() {
            self.look_ahead(tables, position);
            let site = self.sites[position];
            let (row, slot) = (site.row(tables), usize::from(site.slot));
            if site.lines & NEW == 0 {
                undo.update(slot, patched(&mut self.slots[slot]), row, site.lines);
            } else {
                self.make_room(slot);
                undo.keep_image(slot, self.slots[slot].replace(Image::of(row)));
            }
        }
        self.sites.clear();
    }

    /// Copies the mirror into the sites, none of which is new.
    ///
    /// # Safety
    /// The tables must be writable, and no other thread may touch the rows of this shard's ids.
    pub unsafe fn restore(&mut self, tables: &[Table]) {
        for position in 0..self.sites.len() {
            self.look_ahead(tables, position);
            let site = self.sites[position];
            let image = patched(&mut self.slots[usize::from(site.slot)]);
            if image.write_back(RowMut(site.row(tables), PhantomData), site.lines) {
                self.moved.push(image.entity);
            }
        }
        self.sites.clear();
    }

    /// Trades contents with `part`, and marks the rows that differ from the mirror because of that.
    ///
    /// # Safety
    /// As for [`restore`](Self::restore).
    pub unsafe fn exchange(&mut self, rows: &Rows<'_>, part: &mut Part) {
        let mark = |image: &Image, lines| {
            if let Some(row) = rows.get(image.entity) {
                RowMut(row, PhantomData).mark_changed(lines);
            }
        };
        for position in (0..part.changes.len()).rev() {
            let ahead = |strides| part.changes.get(position.wrapping_sub(strides * STRIDE));
            if let Some(change) = ahead(2) {
                prefetch(&self.slots[change.slot]);
            }
            if let Some(change) = ahead(1) {
                self.slots[change.slot].iter().for_each(|image| image.prefetch(change.lines));
            }
            let change = &mut part.changes[position];
            let slot = &mut self.slots[change.slot];
            slot.iter().for_each(|image| mark(image, change.lines));
            match &mut change.content {
                Content::Patch(patch) => {
                    patch.exchange(change.lines, &mut part.stock, patched(slot), &mut self.words);
                }
                Content::Replacement(other) => {
                    *other =
                        std::mem::replace(slot, other.take().map(|image| *image)).map(Box::new);
                    self.replaced.push(change.slot);
                }
            }
        }
        part.turn_round(&mut self.words);
    }
}

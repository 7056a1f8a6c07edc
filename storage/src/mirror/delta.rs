//! What turns one state of the mirror into another.

use std::mem::swap;
use std::ops::Range;

use super::image::Image;
use super::lines::{Line, SMALL, SPILL, Small, WHOLE, bits};
use super::shard::SLOTS;
use crate::Row;

/// The difference between two states of a [`Mirror`](super::Mirror). Its buffers can be used again.
#[derive(Default)]
pub struct Delta {
    /// By shard. Shards beyond the end are unchanged.
    pub(super) parts: Vec<Part>,
}

impl Delta {
    /// Empties it, and keeps its buffers.
    pub fn clear(&mut self) {
        self.parts.iter_mut().for_each(Part::clear);
    }

    /// Makes this do the work of `first` and then its own. However many it takes in, it holds each
    /// line of an entity once. Costs what `first` holds, and leaves that to be cleared.
    pub fn absorb(&mut self, first: &mut Self) {
        self.cover(first.parts.len());
        self.parts.iter_mut().zip(&mut first.parts).for_each(|(part, first)| part.absorb(first));
    }

    pub(super) fn cover(&mut self, shards: usize) {
        if self.parts.len() < shards {
            self.parts.resize_with(shards, Part::default);
        }
    }
}

/// One change to one slot of a shard.
pub(super) struct Change {
    pub slot: usize,
    /// All ones for a replacement.
    pub lines: u64,
    pub content: Content,
}

pub(super) enum Content {
    /// Some lines of the same entity.
    Patch(Patch),
    /// Another entity, or none.
    Replacement(Option<Box<Image>>),
}

/// Where a part keeps the lines of one change.
pub(super) struct Patch {
    first_line: usize,
    small: Small,
    spill: Range<usize>,
}

/// The lines and spills that patches point into.
#[derive(Default)]
pub(super) struct Stock {
    lines: Vec<Line>,
    words: Vec<u64>,
}

/// The changes to one shard.
#[derive(Default)]
pub(super) struct Part {
    /// They apply from last to first.
    pub changes: Vec<Change>,
    pub stock: Stock,
    /// The lines of each slot that the changes decide. Empty until it is needed for absorbing.
    decided: Vec<u64>,
}

impl Part {
    fn clear(&mut self) {
        self.changes.clear();
        self.stock.lines.clear();
        self.stock.words.clear();
        self.decided.clear();
    }

    /// Keeps what a slot held before it was replaced.
    pub fn keep_image(&mut self, slot: usize, image: Option<Image>) {
        let content = Content::Replacement(image.map(Box::new));
        self.changes.push(Change { slot, lines: u64::MAX, content });
    }

    /// Brings these lines of an image up to date with its row, and keeps what they held.
    #[inline]
    pub fn update(&mut self, slot: usize, image: &mut Image, row: Row<'_>, lines: u64) {
        let (first_line, first_word) = (self.stock.lines.len(), self.stock.words.len());
        for line in bits(lines & WHOLE) {
            self.stock.lines.push(std::mem::replace(image.line_mut(line), row.line(line)));
        }
        let small = image.small;
        if lines & SMALL != 0 {
            image.small = Small::of(row);
        }
        if lines & SPILL != 0 {
            self.stock.words.append(&mut image.spill.0);
            row.with_spill(|words| image.spill.0.extend_from_slice(words));
        }
        let patch = Patch { first_line, small, spill: first_word..self.stock.words.len() };
        self.changes.push(Change { slot, lines, content: Content::Patch(patch) });
    }

    /// Applies the changes to a copy of the shard's slots.
    pub fn apply(&self, slots: &mut [Option<Image>]) {
        for change in self.changes.iter().rev() {
            match (&change.content, &mut slots[change.slot]) {
                (Content::Replacement(image), slot) => *slot = image.as_deref().cloned(),
                (Content::Patch(patch), slot) => {
                    patch.apply(change.lines, &self.stock, patched(slot));
                }
            }
        }
    }

    /// Once every change has been exchanged, with `words` as the spills: makes this the way back.
    pub fn turn_round(&mut self, words: &mut Vec<u64>) {
        swap(&mut self.stock.words, words);
        words.clear();
        self.changes.reverse();
    }

    fn absorb(&mut self, first: &mut Self) {
        if self.decided.is_empty() && !first.changes.is_empty() {
            self.decided.resize(SLOTS, 0);
            self.changes.iter().for_each(|change| self.decided[change.slot] |= change.lines);
        }
        for Change { slot, lines, content } in first.changes.drain(..) {
            let needed = lines & !self.decided[slot];
            if needed == 0 {
                continue;
            }
            self.decided[slot] |= lines;
            self.changes.push(match content {
                Content::Patch(patch) => {
                    let kept = patch.copy_part(lines, needed, &first.stock, &mut self.stock);
                    Change { slot, lines: needed, content: Content::Patch(kept) }
                }
                replacement => Change { slot, lines, content: replacement },
            });
        }
    }
}

#[inline(always)]
pub(super) fn patched(slot: &mut Option<Image>) -> &mut Image {
    slot.as_mut().expect("a patch is for an entity that the mirror holds")
}

impl Patch {
    fn apply(&self, lines: u64, stock: &Stock, image: &mut Image) {
        for (line, kept) in bits(lines & WHOLE).zip(&stock.lines[self.first_line..]) {
            *image.line_mut(line) = *kept;
        }
        if lines & SMALL != 0 {
            image.small = self.small;
        }
        if lines & SPILL != 0 {
            stock.words[self.spill.clone()].clone_into(&mut image.spill.0);
        }
    }

    /// Trades contents with an image. The image's spill goes to `words`, since its length may differ.
    #[inline]
    pub fn exchange(
        &mut self,
        lines: u64,
        stock: &mut Stock,
        image: &mut Image,
        words: &mut Vec<u64>,
    ) {
        for (line, kept) in bits(lines & WHOLE).zip(&mut stock.lines[self.first_line..]) {
            swap(image.line_mut(line), kept);
        }
        if lines & SMALL != 0 {
            swap(&mut image.small, &mut self.small);
        }
        if lines & SPILL != 0 {
            let first_word = words.len();
            words.append(&mut image.spill.0);
            image.spill.0.extend_from_slice(&stock.words[self.spill.clone()]);
            self.spill = first_word..words.len();
        }
    }

    /// A patch in another stock, of those of this one's `lines` that are `needed`.
    fn copy_part(&self, lines: u64, needed: u64, from: &Stock, to: &mut Stock) -> Self {
        let (first_line, first_word) = (to.lines.len(), to.words.len());
        let held = bits(lines & WHOLE).zip(&from.lines[self.first_line..]);
        to.lines.extend(held.filter(|(line, _)| needed & 1 << line != 0).map(|(_, kept)| *kept));
        if needed & SPILL != 0 {
            to.words.extend_from_slice(&from.words[self.spill.clone()]);
        }
        Self { first_line, small: self.small, spill: first_word..to.words.len() }
    }
}

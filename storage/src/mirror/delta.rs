//! What turns one state of the mirror into another.

use std::ops::Range;

use super::image::{Image, spans};
use super::undo::Undo;
use crate::binding::row::Row;
use crate::layout::changes::{MIRROR, REST};
use crate::spatial::Place;
use crate::threads::grain;

/// Slots in a shard.
pub(super) const SLOTS: usize = grain(4096);

/// The difference between two states of a [`Mirror`](super::Mirror). Its buffers can be used again.
#[derive(Default)]
pub struct Delta {
    /// By shard. Shards beyond the end are unchanged.
    pub(super) parts: Vec<Part>,
    pub(super) places: Undo<Place>,
}

impl Delta {
    /// Empties it, and keeps its buffers.
    pub fn clear(&mut self) {
        self.parts.iter_mut().for_each(Part::clear);
        self.places.clear();
    }

    /// Makes this do the work of `first` and then its own. However many it takes in, it holds each
    /// line of an entity once. Costs what `first` holds, and leaves that to be cleared.
    pub fn absorb(&mut self, first: &mut Self) {
        self.places.absorb(&mut first.places);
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
    pub slot: u16,
    /// All of them for a replacement.
    pub lines: u32,
    pub content: Content,
}

pub(super) enum Content {
    /// Some lines of the same entity, among the part's words.
    Patch(Range<usize>),
    /// Another entity, or none.
    Replacement(Option<Box<Image>>),
}

/// The changes to one shard.
#[derive(Default)]
pub(super) struct Part {
    /// They apply from last to first.
    pub changes: Vec<Change>,
    pub words: Vec<u64>,
    /// The lines of each slot that the changes decide. Empty until it is needed for absorbing.
    decided: Vec<u32>,
}

impl Part {
    fn clear(&mut self) {
        self.changes.clear();
        self.words.clear();
        self.decided.clear();
    }

    /// Keeps what a slot held before it was replaced.
    pub fn keep_image(&mut self, slot: usize, image: Option<Image>) {
        let content = Content::Replacement(image.map(Box::new));
        self.changes.push(Change { slot: slot as u16, lines: MIRROR, content });
    }

    /// Brings these lines of an image up to date with its row, and keeps what they held.
    #[inline]
    pub fn update(&mut self, slot: u16, image: &mut Image, row: Row<'_>, lines: u32) {
        let start = self.words.len();
        image.save(lines, &mut self.words);
        image.copy_from(row, lines);
        self.changes.push(Change { slot, lines, content: Content::Patch(start..self.words.len()) });
    }

    /// Applies the changes to a copy of the shard's slots.
    pub fn apply(&self, slots: &mut [Option<Image>]) {
        for change in self.changes.iter().rev() {
            match (&change.content, &mut slots[usize::from(change.slot)]) {
                (Content::Replacement(image), slot) => *slot = image.as_deref().cloned(),
                (Content::Patch(words), slot) => {
                    patched(slot).load(change.lines, &self.words[words.clone()]);
                }
            }
        }
    }

    fn absorb(&mut self, first: &mut Self) {
        if self.decided.is_empty() && !first.changes.is_empty() {
            self.decided.resize(SLOTS, 0);
            self.changes.iter().for_each(|it| self.decided[usize::from(it.slot)] |= it.lines);
        }
        for Change { slot, lines, content } in first.changes.drain(..) {
            let decided = &mut self.decided[usize::from(slot)];
            let needed = lines & !*decided;
            if needed == 0 {
                continue;
            }
            *decided |= lines;
            let change = match content {
                Content::Patch(words) => {
                    let words = self.keep_lines(&first.words[words], lines, needed);
                    Change { slot, lines: needed, content: Content::Patch(words) }
                }
                replacement => Change { slot, lines, content: replacement },
            };
            self.changes.push(change);
        }
    }

    /// Copies those of a patch's `lines` that are `needed`.
    fn keep_lines(&mut self, mut patch: &[u64], lines: u32, needed: u32) -> Range<usize> {
        let start = self.words.len();
        for (line, _, words) in spans(lines) {
            if needed & 1 << line != 0 {
                self.words.extend_from_slice(&patch[..words.len()]);
            }
            patch = &patch[words.len()..];
        }
        if needed & REST != 0 {
            self.words.extend_from_slice(patch);
        }
        start..self.words.len()
    }
}

#[inline(always)]
pub(super) fn patched(slot: &mut Option<Image>) -> &mut Image {
    slot.as_mut().expect("a patch is for an entity that the mirror holds")
}

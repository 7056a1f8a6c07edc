//! The undo log, and the only way to write that can be refused.

use std::marker::PhantomData;

use bytemuck::Pod;

use crate::field::{FLAGS, Field};
use crate::fragments::{Flags, Fragment, SPILL_LINE, Spill};
use crate::row::RowMut;

/// An aligned word of a fragment, and what it held.
struct OldWord {
    address: *mut u64,
    value: u64,
}

/// A range of a spill that was replaced. What it held ends `Journal::spilled`.
struct OldRange {
    spill: *mut Spill,
    start: usize,
    old_len: usize,
    new_len: usize,
}

/// The undo log's buffers, kept between transactions so that they allocate nothing.
#[derive(Default)]
pub struct Journal {
    words: Vec<OldWord>,
    ranges: Vec<OldRange>,
    spilled: Vec<u64>,
}

// SAFETY: the pointers are followed only by the `Writer` that recorded them, which stays on its thread.
unsafe impl Send for Journal {}
// SAFETY: a shared `Journal` offers nothing.
unsafe impl Sync for Journal {}

/// A point in a transaction to which it can return.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    words: usize,
    ranges: usize,
}

/// Writes to rows. Whatever has not been committed is undone when this is dropped.
pub struct Writer<'s, const UNDOABLE: bool = true> {
    journal: &'s mut Journal,
    /// Invariant, so that no row can be written that does not outlive the writer.
    rows: PhantomData<*mut RowMut<'s>>,
}

impl<'s> Writer<'s> {
    #[inline(always)]
    pub fn new(journal: &'s mut Journal) -> Self {
        // A forgotten writer may have left pointers behind.
        let mut writer = Self { journal, rows: PhantomData };
        writer.commit();
        writer
    }
}

impl<'s> Writer<'s, false> {
    /// A writer with no way back, for a change that has been checked in full.
    #[inline(always)]
    pub fn for_good(journal: &'s mut Journal) -> Self {
        Self { journal, rows: PhantomData }
    }
}

impl<'s, const UNDOABLE: bool> Writer<'s, UNDOABLE> {
    #[inline(always)]
    pub fn set<F: Fragment, T: Pod>(&mut self, row: RowMut<'s>, field: Field<F, T>, value: T) {
        let address = row.address(field);
        assert!(row.has::<F>(), "the entity lacks the fragment");
        let skew = if align_of::<T>() >= 8 { 0 } else { field.offset % 8 };
        let words =
            if size_of::<T>() <= align_of::<T>() { 1 } else { (skew + size_of::<T>()).div_ceil(8) };
        // SAFETY: fragments are whole aligned words, so the words around a field are within its row.
        unsafe { self.remember(address.byte_sub(skew).cast(), words) };
        row.set_for_good(field, value);
    }

    /// # Safety
    /// The words must belong to a row that is writable for `'s`.
    #[inline(always)]
    pub(crate) unsafe fn remember(&mut self, first: *mut u64, words: usize) {
        if !UNDOABLE {
            return;
        }
        self.journal.words.extend((0..words).map(|word| {
            // SAFETY: as the caller promised.
            unsafe { OldWord { address: first.add(word), value: first.add(word).read() } }
        }));
    }

    /// Sets or clears flags.
    #[inline]
    pub fn flag(&mut self, row: RowMut<'s>, flags: Flags, on: bool) {
        self.replace_flags(row, flags, if on { flags } else { Flags::empty() });
    }

    /// Makes the flags within `mask` those of `flags`.
    #[inline]
    pub fn replace_flags(&mut self, row: RowMut<'s>, mask: Flags, flags: Flags) {
        let old = row.get(FLAGS);
        let new = old.difference(mask) | flags;
        if new != old {
            self.set(row, FLAGS, new);
        }
    }

    /// Replaces `old_len` words of the spill, from `start`, with `head` and then `tail`.
    pub(crate) fn splice(
        &mut self,
        row: RowMut<'s>,
        start: usize,
        old_len: usize,
        [head, tail]: [&[u64]; 2],
    ) {
        let spill = row.spill();
        assert!(!spill.is_null(), "the entity has no spill");
        row.mark_changed(1 << SPILL_LINE);
        // SAFETY: this thread has the row to itself, and no other reference to its spill exists.
        let words = unsafe { &mut (*spill).0 };
        let removed = words.splice(start..start + old_len, head.iter().chain(tail).copied());
        if !UNDOABLE {
            return;
        }
        self.journal.spilled.extend(removed);
        let new_len = head.len() + tail.len();
        self.journal.ranges.push(OldRange { spill, start, old_len, new_len });
    }

    #[inline(always)]
    pub fn mark(&self) -> Mark {
        Mark { words: self.journal.words.len(), ranges: self.journal.ranges.len() }
    }

    /// Undoes every write since `mark`.
    #[cold]
    pub fn undo_to(&mut self, mark: Mark) {
        assert!(UNDOABLE);
        let Journal { words, ranges, spilled } = self.journal;
        for old in words.drain(mark.words..).rev() {
            // SAFETY: it was recorded from a row that is writable for `'s`.
            unsafe { old.address.write(old.value) }
        }
        for old in ranges.drain(mark.ranges..).rev() {
            let removed = spilled.drain(spilled.len() - old.old_len..);
            // SAFETY: as above.
            unsafe { (*old.spill).0.splice(old.start..old.start + old.new_len, removed) };
        }
    }

    /// Makes everything written so far final.
    #[inline(always)]
    pub fn commit(&mut self) {
        self.journal.words.clear();
        self.journal.ranges.clear();
        self.journal.spilled.clear();
    }
}

impl<const UNDOABLE: bool> Drop for Writer<'_, UNDOABLE> {
    #[inline(always)]
    fn drop(&mut self) {
        if UNDOABLE && !(self.journal.words.is_empty() && self.journal.ranges.is_empty()) {
            self.undo_to(Mark::default());
        }
    }
}

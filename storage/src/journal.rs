//! The undo log, and the only way to write that can be refused.

use std::marker::PhantomData;

use bytemuck::Pod;

use crate::binding::row::RowMut;
use crate::layout::block::{Block, Overflow};
use crate::layout::field::{FLAGS, Field, Home};
use crate::layout::fragments::Flags;

/// An aligned word of a fragment, and what it held.
struct OldWord {
    address: *mut u64,
    value: u64,
}

/// A word of a block, and what it held. A list moves as it grows, so this is no address.
struct OldBlockWord {
    block: *mut Block,
    list: Overflow,
    index: usize,
    value: u64,
}

/// The undo log's buffers, kept between transactions so that they allocate nothing.
#[derive(Default)]
pub struct Journal {
    words: Vec<OldWord>,
    block_words: Vec<OldBlockWord>,
}

// SAFETY: the pointers are followed only by the `Writer` that recorded them, which stays on its thread.
unsafe impl Send for Journal {}
// SAFETY: a shared `Journal` offers nothing.
unsafe impl Sync for Journal {}

/// A list of notes on rows, which keeps its buffer from one scope to the next.
pub struct RowNotes<N>(Vec<(RowMut<'static>, N)>);

// SAFETY: its rows are out of reach, except while `open` has lent them out on one thread.
unsafe impl<N: Send> Send for RowNotes<N> {}
// SAFETY: a shared list offers nothing.
unsafe impl<N> Sync for RowNotes<N> {}

impl<N> Default for RowNotes<N> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<N: Copy> RowNotes<N> {
    /// The list, empty.
    #[inline(always)]
    pub fn open<'s>(&'s mut self) -> &'s mut Vec<(RowMut<'s>, N)> {
        self.0.clear();
        // SAFETY: only a lifetime differs, and what is put in now is never read after `'s`.
        unsafe { &mut *std::ptr::from_mut(&mut self.0).cast() }
    }
}

/// A point in a transaction to which it can return.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    words: usize,
    block_words: usize,
}

/// Writes to rows. Whatever has not been committed is undone when this is dropped.
pub struct Writer<'s> {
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

    #[inline(always)]
    pub fn set<T: Pod>(&mut self, row: RowMut<'s>, field: Field<T>, value: T) {
        const {
            let (size, align) = (size_of::<T>(), align_of::<T>());
            // A word is aligned to only 4 bytes on some platforms.
            assert!(size <= align || size % 8 == 0 && align >= align_of::<u64>());
        }
        row.mark_written(field);
        match field.home {
            Home::Fragment(column) => {
                let address = row.address_for_writing(column, field.offset);
                // SAFETY: the field is aligned within the row, which is whole aligned words.
                unsafe { self.replace(address, field.offset % 8, value) }
            }
            Home::Block(list) => {
                self.set_in_block(row, list, field.offset, bytemuck::bytes_of(&value))
            }
        }
    }

    /// # Safety
    /// `address` must be `skew` bytes into a word of a row that is writable for `'s`. The value must
    /// lie within that word, or be whole words of that row.
    #[inline(always)]
    unsafe fn replace<T: Pod>(&mut self, address: *mut u8, skew: usize, value: T) {
        let (size, words) = (size_of::<T>(), &mut self.journal.words);
        // SAFETY: as the caller promised.
        unsafe {
            if size >= 8 {
                let addresses = (0..size / 8).map(|word| address.cast::<u64>().add(word));
                words.extend(addresses.map(|address| OldWord { address, value: address.read() }));
                address.cast::<T>().write(value);
            } else {
                // The whole word is stored, or the next read of it would wait for this write.
                let address = address.sub(skew).cast::<u64>();
                let mut word = address.read();
                words.push(OldWord { address, value: word });
                bytemuck::bytes_of_mut(&mut word)[skew..][..size]
                    .copy_from_slice(bytemuck::bytes_of(&value));
                address.write(word);
            }
        }
    }

    #[cold]
    fn set_in_block(&mut self, row: RowMut<'s>, list: Overflow, offset: usize, bytes: &[u8]) {
        let block = row.block();
        // SAFETY: this thread has the row to itself, and no other reference to its block exists.
        let old = unsafe { (*block).words_mut(list, offset, bytes.len()) };
        let entry = |(&value, index)| OldBlockWord { block, list, index, value };
        self.journal.block_words.extend(old.iter().zip(offset / 8..).map(entry));
        row.set_in_block(list, offset, bytes);
    }

    /// Sets or clears flags.
    #[inline(always)]
    pub fn flag(&mut self, row: RowMut<'s>, flags: Flags, on: bool) {
        self.replace_flags(row, flags, if on { flags } else { Flags::empty() });
    }

    /// Makes the flags within `mask` those of `flags`.
    #[inline(always)]
    pub fn replace_flags(&mut self, row: RowMut<'s>, mask: Flags, flags: Flags) {
        let old = row.get(FLAGS);
        let new = old.difference(mask) | flags;
        if new != old {
            self.set(row, FLAGS, new);
        }
    }

    #[inline(always)]
    pub fn mark(&self) -> Mark {
        Mark { words: self.journal.words.len(), block_words: self.journal.block_words.len() }
    }

    /// Undoes every write since `mark`.
    #[cold]
    pub fn undo_to(&mut self, mark: Mark) {
        for old in self.journal.words.drain(mark.words..).rev() {
            // SAFETY: it was recorded from a row that is writable for `'s`.
            unsafe { old.address.write(old.value) }
        }
        for old in self.journal.block_words.drain(mark.block_words..).rev() {
            // SAFETY: as above.
            unsafe { (*old.block).words_mut(old.list, 8 * old.index, 8)[0] = old.value }
        }
    }

    /// Makes everything written so far final.
    #[inline(always)]
    pub fn commit(&mut self) {
        self.journal.words.clear();
        self.journal.block_words.clear();
    }
}

impl Drop for Writer<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        if !(self.journal.words.is_empty() && self.journal.block_words.is_empty()) {
            self.undo_to(Mark::default());
        }
    }
}

//! Where the words of an instance's context are.
//!
//! A short context is in its instance's line. A longer one keeps its first words there, and the last
//! word of the line says where in the block it goes on.

use crate::audit::{Flaw, ensure};
use crate::binding::row::{Row, RowMut};
use crate::journal::Writer;
use crate::layout::block::Overflow;
use crate::layout::field::{CONTEXT, Field, MARKS, in_block};
use crate::layout::fragments::{INLINE_CONTEXT, Marks};
use crate::scratch::Scratch;

/// The words that a long context keeps in its line.
pub(super) const KEPT: usize = INLINE_CONTEXT - 1;
/// How many words have been handed out, and how many of those are still owned.
const USED: Field<u64> = in_block(Overflow::Contexts, 0);
const OWNED: Field<u64> = in_block(Overflow::Contexts, 1);

/// The rest of a long context.
#[derive(Clone, Copy, Default)]
pub(super) struct Rest {
    start: u64,
    len: u64,
}

impl Rest {
    fn to_word(self) -> u64 {
        self.start << 32 | self.len
    }

    #[inline(always)]
    fn field(self, index: usize) -> Field<u64> {
        assert!((index as u64) < self.len);
        in_block(Overflow::Contexts, 2 + self.start as usize + index)
    }
}

impl Row<'_> {
    #[inline(always)]
    pub(super) fn rest(self, slot: usize) -> Option<Rest> {
        self.get(MARKS.at(slot)).contains(Marks::SPILLS).then(|| {
            let word = self.get(CONTEXT.at(slot).at(KEPT));
            Rest { start: word >> 32, len: word & u64::from(u32::MAX) }
        })
    }

    #[inline(always)]
    fn context_field(self, slot: usize, index: usize) -> Field<u64> {
        match (index >= KEPT).then(|| self.rest(slot)).flatten() {
            Some(rest) => rest.field(index - KEPT),
            None => CONTEXT.at(slot).at(index),
        }
    }

    /// One word of an instance's context.
    #[inline(always)]
    pub fn context_word(self, slot: usize, index: usize) -> u64 {
        self.get(self.context_field(slot, index))
    }

    /// Whether an instance's context has room for just this many words.
    pub fn context_fits(self, slot: usize, words: usize) -> bool {
        self.rest(slot).map(|rest| KEPT + rest.len as usize)
            == (words > INLINE_CONTEXT).then_some(words)
    }

    pub(crate) fn audit_contexts(self) -> Result<(), Flaw> {
        let mut rests: Vec<_> = self.slots().filter_map(|slot| self.rest(slot)).collect();
        let owned: u64 = rests.iter().map(|rest| rest.len).sum();
        ensure(owned == self.get(OWNED), "spilled context has no owner")?;
        rests.sort_unstable_by_key(|rest| rest.start);
        rests.push(Rest { start: self.get(USED), len: 0 });
        let are_apart = rests.windows(2).all(|it| it[0].start + it[0].len <= it[1].start);
        ensure(are_apart, "spilled contexts overlap")
    }
}

impl<'s> Writer<'s> {
    pub fn set_context_word(&mut self, row: RowMut<'s>, slot: usize, index: usize, word: u64) {
        self.recount(row, slot, |it| it.set(row, row.context_field(slot, index), word));
    }

    /// Stores what does not fit in a line, in place of `old`, and returns the words for the line.
    #[inline(always)]
    pub(super) fn store_context(
        &mut self,
        row: RowMut<'s>,
        old: Option<Rest>,
        context: &[u64],
    ) -> [u64; INLINE_CONTEXT] {
        let mut line = std::array::from_fn(|at| context.get(at).map_or(0, |it| *it));
        if context.len() > INLINE_CONTEXT {
            line[KEPT] = self.store_rest(row, old.unwrap_or_default(), &context[KEPT..]).to_word();
        } else if let Some(old) = old {
            self.release_rest(row, old);
        }
        line
    }

    #[inline(never)]
    fn store_rest(&mut self, row: RowMut<'s>, mut rest: Rest, words: &[u64]) -> Rest {
        let len = words.len() as u64;
        if rest.len != len {
            self.set(row, OWNED, row.get(OWNED) + len - rest.len);
            rest = Rest { start: row.get(USED), len };
            self.set(row, USED, rest.start + len);
        }
        words.iter().enumerate().for_each(|(at, word)| self.set(row, rest.field(at), *word));
        rest
    }

    pub(super) fn release_rest(&mut self, row: RowMut<'s>, rest: Rest) {
        self.set(row, OWNED, row.get(OWNED) - rest.len);
    }

    /// Packs the long contexts together, once so much has been released that it is worth the work.
    #[inline(never)]
    pub(super) fn pack_contexts(&mut self, row: RowMut<'s>) {
        if row.get(USED) <= 2 * row.get(OWNED) + row.slot_count() as u64 {
            return;
        }
        let rests = row.slots().filter_map(|slot| Some((slot, row.rest(slot)?)));
        let mut rests: Scratch<_, 16> = rests.collect();
        // In this order nothing is overwritten before it has moved.
        rests.sort_unstable_by_key(|(_, rest)| rest.start);
        let mut start = 0;
        for &(slot, from) in rests.iter() {
            let to = Rest { start, ..from };
            for at in 0..from.len as usize {
                self.set(row, to.field(at), row.get(from.field(at)));
            }
            self.set(row, CONTEXT.at(slot).at(KEPT), to.to_word());
            start += from.len;
        }
        self.set(row, USED, start);
    }
}

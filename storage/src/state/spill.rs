//! Keyed segments of words in the block: a cast's aim, typed states, charges that vary and a summon's bond.
//!
//! Each starts with a word that holds its key and its length. A zero word ends them.

use crate::binding::row::{Row, RowMut};
use crate::journal::Writer;
use crate::layout::block::Overflow;
use crate::layout::field::spilled;

/// Whose a segment is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpillKey {
    Cast,
    /// The typed state at this position in the profile.
    State(u16),
    Charges,
    Bond,
}

impl SpillKey {
    /// A segment's first word, but for its length in the low 16 bits.
    fn header(self) -> u64 {
        let (kind, number) = match self {
            Self::Cast => (1, 0),
            Self::State(position) => (2, position),
            Self::Charges => (3, 0),
            Self::Bond => (4, 0),
        };
        (kind << 32 | u64::from(number)) << 16
    }
}

/// Where a segment's words lie. It holds until the spill is next written.
#[derive(Clone, Copy)]
pub struct Segment<'s> {
    row: Row<'s>,
    start: usize,
    len: usize,
}

impl Segment<'_> {
    pub fn len(self) -> usize {
        self.len
    }

    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn get(self, index: usize) -> u64 {
        assert!(index < self.len);
        self.row.get(spilled(self.start + index))
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = u64> {
        (0..self.len).map(move |index| self.get(index))
    }
}

impl<'s> Row<'s> {
    /// Where the first segment that is `wanted` has its header, and its length; or else the end, and 0.
    fn find_segment(self, wanted: impl Fn(u64) -> bool + Send) -> (usize, usize) {
        self.with_block(move |block| {
            let (words, mut at) = (block.words(Overflow::Spill), 0);
            while let Some(&header) = words.get(at).filter(|header| **header != 0) {
                let len = usize::from(header as u16);
                if wanted(header - len as u64) {
                    return (at, len);
                }
                at += 1 + len;
            }
            (at, 0)
        })
    }

    /// A segment; empty if there is none.
    pub fn segment(self, key: SpillKey) -> Segment<'s> {
        let (at, len) = self.find_segment(|header| header == key.header());
        Segment { row: self, start: at + 1, len }
    }

    /// How many words the segments take, with their headers.
    pub(crate) fn spilled_words(self) -> usize {
        self.find_segment(|_| false).0
    }
}

impl<'s> Writer<'s> {
    /// Replaces a segment. With no words, removes it.
    pub fn set_segment(&mut self, row: RowMut<'s>, key: SpillKey, words: &[u64]) {
        let Segment { mut start, len, .. } = row.segment(key);
        if len != words.len() {
            let mut end = row.spilled_words();
            if len > 0 {
                for to in start - 1..end {
                    self.set(row, spilled(to), row.get(spilled(to + len + 1)));
                }
                end -= len + 1;
            }
            if !words.is_empty() {
                let len = u16::try_from(words.len()).expect("contexts are bounded well below this");
                self.set(row, spilled(end), key.header() | u64::from(len));
            }
            start = end + 1;
        }
        words.iter().zip(start..).for_each(|(word, at)| self.set(row, spilled(at), *word));
    }
}

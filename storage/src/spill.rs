//! Keyed segments of words, for context that does not fit in a fragment.

use std::ptr::null_mut;

use crate::fragments::Spill;
use crate::{Row, RowMut, Writer};

/// Whose a segment is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpillKey {
    /// The instance with this serial.
    Instance(u32),
    Cast,
    /// The typed state at this position in the profile.
    State(u16),
}

impl SpillKey {
    const LEN_BITS: u32 = 16;

    /// A segment starts with a word that holds this above its length.
    fn header(self) -> u64 {
        let (kind, number) = match self {
            Self::Instance(serial) => (0, serial),
            Self::Cast => (1, 0),
            Self::State(position) => (2, position.into()),
        };
        (kind << 32 | u64::from(number)) << Self::LEN_BITS
    }
}

/// Where a segment lies. It holds until the spill is next written.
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
        self.row.with_spill(|words| words[self.start..][..self.len][index])
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = u64> {
        (0..self.len).map(move |index| self.get(index))
    }
}

impl<'s> Row<'s> {
    #[inline]
    pub(crate) fn spill(self) -> *mut Spill {
        let column = self.table.spills;
        // SAFETY: the row is within the column.
        if column.is_null() { null_mut() } else { unsafe { column.add(self.index) } }
    }

    /// `read` must not write to the spill.
    #[inline]
    pub(crate) fn with_spill<R>(self, read: impl FnOnce(&[u64]) -> R) -> R {
        // SAFETY: the reference ends with the call, and only this thread can be writing.
        read(unsafe { self.spill().as_ref() }.map_or(&[], |spill| &spill.0))
    }

    /// A segment; empty if there is none.
    pub fn segment(self, key: SpillKey) -> Segment<'s> {
        let (start, len) = self.with_spill(|words| {
            let mut start = 0;
            while let Some(&header) = words.get(start) {
                let len = usize::from(header as u16);
                if header - len as u64 == key.header() {
                    return (start + 1, len);
                }
                start += 1 + len;
            }
            (words.len(), 0)
        });
        Segment { row: self, start, len }
    }
}

impl<'s, const UNDOABLE: bool> Writer<'s, UNDOABLE> {
    /// Replaces a segment. With no words, removes it.
    pub fn set_segment(&mut self, row: RowMut<'s>, key: SpillKey, words: &[u64]) {
        let old = row.segment(key);
        let (start, old_len) =
            if old.is_empty() { (old.start, 0) } else { (old.start - 1, old.len + 1) };
        let len = u16::try_from(words.len()).expect("contexts are bounded well below this");
        if len > 0 {
            self.splice(row, start, old_len, [&[key.header() | u64::from(len)], words]);
        } else if old_len > 0 {
            self.splice(row, start, old_len, [&[], &[]]);
        }
    }

    pub(crate) fn set_segment_word(
        &mut self,
        row: RowMut<'s>,
        key: SpillKey,
        index: usize,
        word: u64,
    ) {
        let segment = row.segment(key);
        assert!(index < segment.len);
        self.splice(row, segment.start + index, 1, [&[word], &[]]);
    }
}

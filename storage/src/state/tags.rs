//! Loose tag counts.

use abilium_core::{Id, TagId};

use crate::binding::row::{Row, RowMut};
use crate::journal::Writer;
use crate::layout::field::{LOOSE_COUNT, LOOSE_TAG, LOOSE_TAGS, TAG_COUNT};
use crate::layout::fragments::LooseTag;

impl Row<'_> {
    /// The indexes of the tags with a loose count, in no particular order.
    #[inline]
    pub fn loose_tags(self) -> impl ExactSizeIterator<Item = u16> {
        (0..usize::from(self.get(TAG_COUNT))).map(move |slot| self.get(LOOSE_TAG.at(slot)))
    }

    pub fn loose_count(self, tag: TagId) -> u16 {
        self.tag_slot(tag).map_or(0, |slot| self.get(LOOSE_COUNT.at(slot)))
    }

    fn tag_slot(self, tag: TagId) -> Option<usize> {
        self.loose_tags().position(|held| usize::from(held) == tag.index())
    }
}

impl<'s> Writer<'s> {
    /// Sets a loose count. For a new tag, the caller has checked that there is room.
    pub fn set_loose_count(&mut self, row: RowMut<'s>, tag: TagId, count: u16) {
        let len = row.loose_tags().len();
        match row.tag_slot(tag) {
            None if count == 0 => {}
            None => {
                self.set(row, LOOSE_TAGS.at(len), LooseTag { tag: tag.index() as u16, count });
                self.set(row, TAG_COUNT, len as u16 + 1);
            }
            Some(slot) if count == 0 => {
                self.set(row, LOOSE_TAGS.at(slot), row.get(LOOSE_TAGS.at(len - 1)));
                self.set(row, TAG_COUNT, len as u16 - 1);
            }
            Some(slot) => self.set(row, LOOSE_COUNT.at(slot), count),
        }
    }
}

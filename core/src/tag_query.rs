use std::ops::RangeInclusive;

use crate::ids::{Id, TagId};

/// A tag and all the tags below it.
///
/// Tags are numbered depth first (sorted by their lower-cased segments), so that is one range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TagQuery {
    pub tag: TagId,
    /// The index of the last tag below `tag`, or `tag`'s own if it has none.
    pub last: u16,
}

impl TagQuery {
    /// The indexes of the tag and of those below it.
    #[inline]
    pub fn indexes(self) -> RangeInclusive<usize> {
        self.tag.index()..=usize::from(self.last)
    }

    /// Whether the tag with this index is the queried one or below it.
    #[inline]
    pub fn matches(self, index: usize) -> bool {
        self.indexes().contains(&index)
    }

    /// Whether any of `tags` matches.
    #[inline]
    pub fn matches_any(self, tags: &[TagId]) -> bool {
        tags.iter().any(|tag| self.matches(tag.index()))
    }
}

//! The attributes that are waiting to be recomputed.

use abilium_core::limits;

/// A set of attributes, by [rank](abilium_core::catalog::Attribute::rank). What it costs to add one, or
/// to take the lowest, does not depend on how many the pack has.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Ranks {
    /// One bit for each word that is not zero.
    used: u32,
    words: [u64; limits::ATTRIBUTES.div_ceil(64)],
}

impl Ranks {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.used == 0
    }

    #[inline(always)]
    pub fn take_lowest(&mut self) -> Option<u16> {
        let at = self.used.trailing_zeros();
        let word = self.words.get_mut(at as usize)?;
        let rank = 64 * at + word.trailing_zeros();
        *word &= *word - 1;
        self.used ^= u32::from(*word == 0) << at;
        Some(rank as u16)
    }
}

impl Extend<u16> for Ranks {
    #[inline(always)]
    fn extend<I: IntoIterator<Item = u16>>(&mut self, ranks: I) {
        for rank in ranks {
            self.words[usize::from(rank / 64)] |= 1 << (rank % 64);
            self.used |= 1 << (rank / 64);
        }
    }
}

impl FromIterator<u16> for Ranks {
    #[inline(always)]
    fn from_iter<I: IntoIterator<Item = u16>>(ranks: I) -> Self {
        let mut set = Self::default();
        set.extend(ranks);
        set
    }
}

//! What ties a summon to its owner.

use abilium_core::{StableId, Time};
use bytemuck::{Pod, Zeroable};

use super::deadline::Hint;
use super::spill::SpillKey;
use crate::binding::row::{Row, RowMut};
use crate::journal::Writer;
use crate::layout::fragments::Flags;
use crate::scratch::Scratch;

/// In the spill it is followed by the values that the summon last saw of its owner.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Bond {
    pub owner: StableId,
    /// If the owner is a summon too, the first of their line; otherwise [`StableId::NOBODY`].
    pub founder: StableId,
    /// [`Time::FOREVER`] if it has no duration, and [`Bond::OVER`] once it has been ended.
    pub ends: Time,
}

const WORDS: usize = size_of::<Bond>() / 8;

impl Bond {
    pub const OVER: Time = Time::from_ticks(i64::MAX - 1);

    pub fn is_over(self) -> bool {
        self.ends == Self::OVER
    }
}

impl Row<'_> {
    #[inline(always)]
    pub fn bond(self) -> Option<Bond> {
        self.is(Flags::SUMMONED).then(|| self.stored_bond())
    }

    #[cold]
    fn stored_bond(self) -> Bond {
        let words = self.segment(SpillKey::Bond);
        bytemuck::cast::<[u64; WORDS], _>(std::array::from_fn(|at| words.get(at)))
    }

    /// What a summon last saw of its owner.
    pub fn seen_of_owner(self) -> impl Iterator<Item = f64> {
        self.segment(SpillKey::Bond).iter().skip(WORDS).map(f64::from_bits)
    }
}

impl<'s> Writer<'s> {
    pub fn set_bond(&mut self, row: RowMut<'s>, bond: Bond, seen: impl Iterator<Item = f64>) {
        let own: [u64; WORDS] = bytemuck::cast(bond);
        let words: Scratch<u64, 16> = own.into_iter().chain(seen.map(f64::to_bits)).collect();
        if !row.segment(SpillKey::Bond).iter().eq(words.iter().copied()) {
            self.set_segment(row, SpillKey::Bond, &words);
            self.flag(row, Flags::SUMMONED, true);
            self.wake_by(row, bond.ends, Hint::REGEN);
        }
    }

    pub fn clear_bond(&mut self, row: RowMut<'s>) {
        self.set_segment(row, SpillKey::Bond, &[]);
        self.flag(row, Flags::SUMMONED, false);
    }
}

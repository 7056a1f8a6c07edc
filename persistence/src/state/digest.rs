//! A hash in which time is linear, so that it need not be worked out again as the clock moves.

use std::iter::Sum;
use std::ops::{AddAssign, SubAssign};

use abilium_core::{StableId, Time};

/// A hash that reads `fixed - now × rate`. Terms add up in any order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Term {
    fixed: u64,
    rate: u64,
}

impl Term {
    pub fn at(self, now: Time) -> u64 {
        self.fixed.wrapping_sub(self.rate.wrapping_mul(now.ticks() as u64))
    }
}

impl AddAssign for Term {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.fixed = self.fixed.wrapping_add(other.fixed);
        self.rate = self.rate.wrapping_add(other.rate);
    }
}

impl Sum for Term {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        let mut sum = Self::default();
        terms.for_each(|term| sum += term);
        sum
    }
}

impl SubAssign for Term {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        self.fixed = self.fixed.wrapping_sub(other.fixed);
        self.rate = self.rate.wrapping_sub(other.rate);
    }
}

/// A term in the making.
#[derive(Clone, Copy)]
pub struct Digest {
    state: u64,
    deadlines: Term,
    /// Whether [derived](super::Derived) values count.
    pub sees_derived: bool,
}

impl Digest {
    /// For something of the entity with this id.
    #[inline(always)]
    pub fn of(id: StableId) -> Self {
        let state = 0x243F_6A88_85A3_08D3;
        let mut digest = Self { state, deadlines: Term::default(), sees_derived: false };
        digest.word(id.to_bits());
        digest
    }

    /// Sets this apart from digests with another `mark`. It is quicker than a word, and for constants.
    #[inline(always)]
    pub fn mark(&mut self, mark: u64) {
        self.state = self.state.wrapping_add((mark + 1).wrapping_mul(0xD6E8_FEB8_6659_FD93));
    }

    #[inline(always)]
    pub fn word(&mut self, word: u64) {
        let product = u128::from(self.state ^ word) * 0x9E37_79B9_7F4A_7C15;
        self.state = product as u64 ^ (product >> 64) as u64;
    }

    /// Counts the time left until `deadline`, with a weight that follows from all before it.
    #[inline(always)]
    pub fn deadline(&mut self, deadline: Time) {
        self.word(0x4528_21E6_38D0_1377);
        let rate = self.state | 1;
        self.deadlines += Term { fixed: rate.wrapping_mul(deadline.ticks() as u64), rate };
    }

    #[inline(always)]
    pub fn finish(mut self) -> Term {
        self.word(0xBE54_66CF_34E9_0C6C);
        self.deadlines += Term { fixed: self.state, rate: 0 };
        self.deadlines
    }
}

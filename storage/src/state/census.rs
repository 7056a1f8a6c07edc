//! How much of each effect an entity holds, so that counting does not go through many instances.
//!
//! An entity that has an [index](super::index) keeps one entry for each effect, in no order.

use std::array::from_fn;
use std::collections::BTreeMap;

use abilium_core::catalog::Room;
use bytemuck::{Pod, Zeroable};

use super::contexts::KEPT;
use crate::audit::{Flaw, ensure};
use crate::binding::row::{Row, RowMut};
use crate::journal::Writer;
use crate::layout::block::Overflow;
use crate::layout::field::{EFFECT, Field, STACKS, in_block};

const LEN: Field<u64> = in_block(Overflow::Census, 0);
const ENTRY_WORDS: usize = size_of::<Entry>() / 8;

/// Some instances of one effect.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Tally {
    /// The effect's index.
    pub effect: u16,
    /// How many of them are not paused.
    pub active: u16,
    /// The stacks of them all.
    pub stacks: u32,
}

/// Each of the first words of an active instance's context, times its stacks, is a **term**.
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    /// Of the terms that are [round](is_round).
    sums: [f64; KEPT],
    /// How many are not.
    others: [u32; KEPT],
    /// Last, and never zero, so a checkpoint keeps the whole entry.
    tally: Tally,
}

/// Whether it is a small multiple of 2⁻¹⁶. As many of those as an entity can hold add up with no
/// rounding, and so to the same bits in any order.
fn is_round(term: f64) -> bool {
    const MOST_UNITS: u64 = (1 << f64::MANTISSA_DIGITS) / (KEPT * Room::MOST.instances) as u64;
    let units = term * 65_536.0;
    units.abs() < MOST_UNITS as f64 && units as i64 as f64 == units
}

impl Entry {
    /// With `other` added if `sign` is 1, or taken away if it is -1.
    fn with(self, sign: i16, other: Self) -> Self {
        let change = |count: u32, by: u32| count.wrapping_add_signed(i32::from(sign) * by as i32);
        let Tally { effect, active, stacks } = other.tally;
        let active = change(self.tally.active.into(), active.into()) as u16;
        Self {
            sums: from_fn(|at| self.sums[at] + f64::from(sign) * other.sums[at]),
            others: from_fn(|at| change(self.others[at], other.others[at])),
            tally: Tally { effect, active, stacks: change(self.tally.stacks, stacks) },
        }
    }
}

impl Row<'_> {
    #[inline(always)]
    fn tally_of(self, slot: usize) -> Tally {
        let (effect, stacks) = (self.get(EFFECT.at(slot)), self.get(STACKS.at(slot)).into());
        Tally { effect, active: (!self.is_paused(slot)).into(), stacks }
    }

    fn entry_of(self, slot: usize) -> Entry {
        let mut entry = Entry { tally: self.tally_of(slot), ..Entry::default() };
        for at in (0..KEPT).filter(|_| entry.tally.active > 0) {
            let term = f64::from_bits(self.context_word(slot, at)) * f64::from(entry.tally.stacks);
            if is_round(term) { entry.sums[at] = term } else { entry.others[at] = 1 }
        }
        entry
    }

    /// The sum of `worth` over tallies that between them cover each instance once.
    #[inline(always)]
    pub fn sum_tallies(self, worth: impl Fn(Tally) -> u32 + Send) -> u32 {
        if self.is_indexed() {
            std::hint::cold_path();
            return self.with_census(move |census| census.iter().map(|it| worth(it.tally)).sum());
        }
        (0..self.slot_count()).map(|slot| worth(self.tally_of(slot))).sum()
    }

    /// Folds over the effects that have active instances. `add` gets the effect's index, and the sum of
    /// each of its terms where the order of adding cannot matter. It is `None` if `add` gives up, or if
    /// there are too few instances of each effect for this to be quicker than going through them.
    #[inline(always)]
    pub fn fold_exact_sums<T: Send>(
        self,
        start: T,
        add: impl Fn(T, usize, &[Option<f64>]) -> Option<T> + Send,
    ) -> Option<T> {
        if !self.is_indexed() {
            return None;
        }
        std::hint::cold_path();
        let most = self.slot_count() / 4;
        self.with_census(move |census| {
            let mut active = (census.len() <= most).then(|| census.iter())?;
            active.try_fold(start, |total, Entry { sums, others, tally }| {
                let sums: [_; KEPT] = from_fn(|at| (others[at] == 0).then_some(sums[at]));
                if tally.active > 0 { add(total, tally.effect.into(), &sums) } else { Some(total) }
            })
        })
    }

    #[inline(never)]
    fn with_census<R>(self, read: impl FnOnce(&[Entry]) -> R + Send) -> R {
        self.with_block(|block| match block.words(Overflow::Census) {
            [len, words @ ..] => read(bytemuck::cast_slice(&words[..*len as usize * ENTRY_WORDS])),
            [] => read(&[]),
        })
    }

    pub(super) fn audit_census(self) -> Result<(), Flaw> {
        let mut counted = BTreeMap::<u16, Entry>::new();
        for one in self.slots().filter(|_| self.is_indexed()).map(|slot| self.entry_of(slot)) {
            let entry = counted.entry(one.tally.effect).or_default();
            *entry = entry.with(1, one);
        }
        let mut kept = self.with_census(<[Entry]>::to_vec);
        kept.sort_unstable_by_key(|it| it.tally.effect);
        ensure(counted.into_values().eq(kept), "the census disagrees with the instances")
    }
}

impl<'s> Writer<'s> {
    /// Makes a change to an instance's stacks, pause or context.
    #[inline(always)]
    pub(super) fn recount(&mut self, row: RowMut<'s>, slot: usize, change: impl FnOnce(&mut Self)) {
        let is_counted = row.is_indexed();
        if is_counted {
            self.count(row, slot, -1);
        }
        change(self);
        if is_counted {
            self.count(row, slot, 1);
        }
    }

    /// Adds an instance to the census if `sign` is 1, or takes it out if it is -1.
    #[cold]
    pub(super) fn count(&mut self, row: RowMut<'s>, slot: usize, sign: i16) {
        let one = row.entry_of(slot);
        let (position, entry, len) = row.with_census(|census| {
            let found = census.iter().position(|it| it.tally.effect == one.tally.effect);
            let Some(at) = found else {
                return (census.len(), Entry::default().with(sign, one), census.len() + 1);
            };
            match census[at].with(sign, one) {
                entry if entry.tally.stacks > 0 => (at, entry, census.len()),
                _ => (at, census[census.len() - 1], census.len() - 1),
            }
        });
        let words: [u64; ENTRY_WORDS] = bytemuck::cast(entry);
        let words = (1 + position * ENTRY_WORDS..).zip(words);
        let fields = words.map(|(at, word)| (in_block(Overflow::Census, at), word));
        for (field, word) in fields.chain([(LEN, len as u64)]) {
            if row.get(field) != word {
                self.set(row, field, word);
            }
        }
    }

    pub(super) fn clear_census(&mut self, row: RowMut<'s>) {
        self.set(row, LEN, 0);
    }
}

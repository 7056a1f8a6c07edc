//! Finding instances without going through them all.
//!
//! An entity with more slots than the default room has a tree over them, in its block. Each column of a
//! leaf says one thing of its slot, and each column of a node sums up the eight below it. A smaller
//! entity has no tree, and a search offers every one of its slots.

use std::ops::{BitOr, RangeInclusive};

use abilium_core::catalog::Room;
use abilium_core::{StableId, Time, limits};

use crate::audit::{Flaw, ensure};
use crate::binding::row::{Row, RowMut};
use crate::journal::Writer;
use crate::layout::block::{Block, Overflow};
use crate::layout::field::{EFFECT, Field, INSTANCE_DUE, SOURCE, in_block};
use crate::layout::fragments::Flags;

const FAN: usize = 8;
const LEVELS: u32 = 4;
const TOP: u32 = LEVELS - 1;
const _: () = assert!(2 * Room::MOST.instances <= FAN.pow(LEVELS));

/// How many slots are empty between those in use. The tree follows it.
pub(super) const GAPS: Field<u64> = in_block(Overflow::Index, 0);

#[derive(Clone, Copy, PartialEq)]
enum Column {
    /// A node has the greatest below it. In the other columns it has all their bits.
    Urgency,
    /// Three bits of its own, then flags, then effects.
    Kinds,
    Sources,
    Tags,
    GrantedTags,
    Modified,
}

impl Column {
    const ALL: [Self; 6] =
        [Self::Urgency, Self::Kinds, Self::Sources, Self::Tags, Self::GrantedTags, Self::Modified];

    /// Which word has a node. Siblings are together, before all that is below them, so that the tree
    /// grows with the slots.
    #[inline(always)]
    fn word(self, level: u32, node: usize) -> usize {
        let first_leaves = node / FAN * FAN.pow(level);
        let before: usize = (0..LEVELS).map(|level| first_leaves / FAN.pow(level)).sum();
        let group = before + (TOP - level) as usize;
        1 + (group * Self::ALL.len() + self as usize) * FAN + node % FAN
    }

    /// A node and its siblings.
    #[inline(always)]
    fn group(self, block: &Block, level: u32, node: usize) -> [u64; FAN] {
        let start = self.word(level, node / FAN * FAN);
        let words = block.words(Overflow::Index).get(start..).unwrap_or_default();
        (words.first_chunk().copied())
            .unwrap_or_else(|| std::array::from_fn(|at| words.get(at).map_or(0, |it| *it)))
    }

    /// What the parent of a node should hold.
    #[inline(always)]
    fn sum(self, row: Row<'_>, level: u32, node: usize) -> u64 {
        let group = row.with_block(|block| self.group(block, level, node)).into_iter();
        if self == Self::Urgency { group.fold(0, u64::max) } else { group.fold(0, u64::bitor) }
    }

    #[inline(never)]
    fn search(
        self,
        row: Row<'_>,
        from: usize,
        wanted: impl Fn(u64) -> bool + Send,
    ) -> Option<usize> {
        row.with_block(move |block| {
            let (mut level, mut node) = (if from == 0 { TOP } else { 0 }, from);
            while level < LEVELS {
                let group = self.group(block, level, node);
                let found = (node % FAN..FAN).find(|at| wanted(group[*at]));
                (level, node) = match found.map(|at| node / FAN * FAN + at) {
                    Some(slot) if level == 0 => return Some(slot),
                    Some(node) => (level - 1, node * FAN),
                    None => (level + 1, node / FAN + 1),
                };
            }
            None
        })
    }

    fn set(self, row: Row<'_>, slot: usize, mut word: u64, mut write: impl FnMut(Field<u64>, u64)) {
        for level in 0..LEVELS {
            let node = slot / FAN.pow(level);
            let field = in_block(Overflow::Index, self.word(level, node));
            if row.get(field) == word {
                return;
            }
            write(field, word);
            word = self.sum(row, level, node);
        }
    }
}

/// The sooner the greater, so that the zeroes of an empty slot mean never.
fn urgency(due: Time) -> u64 {
    Time::FOREVER.ticks().abs_diff(due.ticks())
}

/// What a search is for. Several things share each bit, so a search finds others too, and the caller
/// looks at each instance that it is offered.
#[derive(Clone, Copy)]
pub struct Key(Column, u64);

impl Key {
    pub const ANY: Self = Self(Column::Kinds, 1);
    pub const GRANTS_ABILITIES: Self = Self(Column::Kinds, 1 << 1);
    pub const HAS_LIVE_MODIFIERS: Self = Self(Column::Kinds, 1 << 2);

    /// Those that give their holder any of these flags.
    #[inline(always)]
    pub fn flags(flags: Flags) -> Self {
        Self(Column::Kinds, (flags & Flags::OF_INSTANCES).bits().into())
    }

    #[inline(always)]
    pub fn effect(index: usize) -> Self {
        Self(Column::Kinds, 1 << (32 + index % 32))
    }

    #[inline(always)]
    pub fn source(id: StableId) -> Self {
        let hash = id.to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self(Column::Sources, 1 << (hash >> 58) | 1 << (hash >> 52 & 63) | 1 << (hash >> 46 & 63))
    }

    /// Those whose effect has a tag in one of these ranges of indexes.
    pub fn tagged(ranges: impl Iterator<Item = RangeInclusive<usize>>) -> Self {
        Self(Column::Tags, ranges.map(bits_of).fold(0, u64::bitor))
    }

    /// Those that grant a tag with one of these indexes.
    #[inline(always)]
    pub fn granting(tags: RangeInclusive<usize>) -> Self {
        Self(Column::GrantedTags, bits_of(tags))
    }

    /// Those that modify the attribute with this rank.
    #[inline(always)]
    pub fn modifying(rank: u16) -> Self {
        Self(Column::Modified, 1 << (rank % 64))
    }

    /// There are many more sources than bits, so each has three, and a node must have them all.
    #[inline(always)]
    fn is_in(self, node: u64) -> bool {
        let Self(column, bits) = self;
        if column == Column::Sources { node & bits == bits } else { node & bits != 0 }
    }
}

#[inline(always)]
fn bits_of(range: RangeInclusive<usize>) -> u64 {
    (u64::MAX >> 63_usize.saturating_sub(range.end() - range.start()))
        .rotate_left(*range.start() as u32)
}

/// All the keys that find the instances of one effect.
#[derive(Clone, Copy, Default)]
pub struct Keys([u64; Column::ALL.len()]);

impl Extend<Key> for Keys {
    fn extend<I: IntoIterator<Item = Key>>(&mut self, keys: I) {
        keys.into_iter().for_each(|Key(column, bits)| self.0[column as usize] |= bits);
    }
}

impl Row<'_> {
    #[inline(always)]
    pub(super) fn is_indexed(self) -> bool {
        self.slot_count() > limits::INSTANCES
    }

    /// The first slot from this one on whose instance may have the key.
    #[inline(always)]
    pub fn next_slot(self, from: usize, key: Key) -> Option<usize> {
        if self.is_indexed() {
            std::hint::cold_path();
            return key.0.search(self, from, move |node| key.is_in(node));
        }
        (from < self.slot_count()).then_some(from)
    }

    /// The slots of the instances that may have the key, oldest first.
    #[inline(always)]
    pub fn slots_with(self, key: Key) -> impl Iterator<Item = usize> {
        let mut from = 0;
        std::iter::from_fn(move || self.next_slot(from, key).inspect(|slot| from = slot + 1))
    }

    /// The first slot from this one on whose instance is due by `time`, which is not for ever.
    #[inline(always)]
    pub fn next_due(self, from: usize, time: Time) -> Option<usize> {
        if self.is_indexed() {
            std::hint::cold_path();
            let least = urgency(time);
            return Column::Urgency.search(self, from, move |word| word >= least);
        }
        (from..self.slot_count()).find(|&slot| self.get(INSTANCE_DUE.at(slot)) <= time)
    }

    /// The slots from this one on whose instances are due by `time`, oldest first.
    #[inline(always)]
    pub fn slots_due(self, mut from: usize, time: Time) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || self.next_due(from, time).inspect(|slot| from = slot + 1))
    }

    #[inline(never)]
    pub(super) fn soonest_in_index(self) -> (Time, usize) {
        let most = Column::Urgency.sum(self, TOP, 0);
        let slot = Column::Urgency.search(self, 0, move |word| word == most).unwrap_or(0);
        (Time::from_ticks(Time::FOREVER.ticks().wrapping_sub_unsigned(most)), slot)
    }

    fn leaf(self, slot: usize, keys_of: impl Fn(usize) -> Keys) -> Keys {
        let effect = self.get(EFFECT.at(slot)).into();
        let due = Key(Column::Urgency, urgency(self.get(INSTANCE_DUE.at(slot))));
        let mut keys = keys_of(effect);
        keys.extend([Key::ANY, Key::effect(effect), Key::source(self.get(SOURCE.at(slot))), due]);
        keys
    }

    /// Passes a slot's new due time up the tree.
    #[inline(always)]
    pub(super) fn index_due(self, slot: usize, due: Time, write: impl FnMut(Field<u64>, u64)) {
        if self.is_indexed() {
            std::hint::cold_path();
            Column::Urgency.set(self, slot, urgency(due), write);
        }
    }

    /// Checks the tree against the slots. `keys_of` gives the keys of an effect, by its index.
    pub fn audit_index(self, keys_of: impl Fn(usize) -> Keys) -> Result<(), Flaw> {
        let slots = if self.is_indexed() { self.slot_count() } else { 0 };
        let (mut is_sound, mut gaps) = (true, 0);
        let node =
            |it: Column, level, node| self.get(in_block(Overflow::Index, it.word(level, node)));
        // One more, which must be empty.
        for slot in 0..=slots {
            let is_held = slot < slots && node(Column::Kinds, 0, slot) != 0;
            let leaf = if is_held { self.leaf(slot, &keys_of) } else { Keys::default() };
            gaps += u64::from(slot < slots && !is_held);
            for column in Column::ALL {
                is_sound &= node(column, 0, slot) == leaf.0[column as usize];
                for level in (0..TOP).filter(|level| slot % FAN.pow(level + 1) == 0) {
                    let at = slot / FAN.pow(level);
                    is_sound &= node(column, level + 1, at / FAN) == column.sum(self, level, at);
                }
            }
        }
        ensure(is_sound && gaps == self.get(GAPS), "the index disagrees with the instances")?;
        self.audit_census()
    }
}

impl<'s> Writer<'s> {
    /// Enters the instances that are in these slots.
    #[inline(never)]
    pub(super) fn index(
        &mut self,
        row: RowMut<'s>,
        slots: impl Iterator<Item = usize>,
        keys_of: impl Fn(usize) -> Keys,
    ) {
        slots.for_each(|slot| self.set_leaf(row, slot, row.leaf(slot, &keys_of)));
    }

    #[inline(never)]
    pub(super) fn unindex(&mut self, row: RowMut<'s>, slots: impl Iterator<Item = usize>) {
        slots.for_each(|slot| self.set_leaf(row, slot, Keys::default()));
    }

    fn set_leaf(&mut self, row: RowMut<'s>, slot: usize, leaf: Keys) {
        for (column, word) in Column::ALL.into_iter().zip(leaf.0) {
            column.set(*row, slot, word, |field, word| self.set(row, field, word));
        }
    }
}

//! Attribute values, and the bases of those that carry contributions.

use abilium_core::catalog::Slot;

use crate::binding::row::{Row, RowMut};
use crate::journal::Writer;
use crate::layout::field::{BASE, BASES, MODIFIED, MODIFIED_COUNT, value_in};
use crate::layout::fragments::{Flags, Modified};

impl Row<'_> {
    /// An attribute's current value, or `None` if the entity lacks its domain.
    #[inline(always)]
    pub fn value(self, slot: Slot) -> Option<f64> {
        self.values().get(slot)
    }

    /// The base of an attribute that carries contributions.
    #[inline(always)]
    pub fn modified_base(self, slot: Slot) -> Option<f64> {
        self.modified_position(slot).map(|position| self.get(BASE.at(position)))
    }

    /// An attribute's base between transactions, or `None` if the entity lacks its domain.
    #[inline(always)]
    pub fn base(self, slot: Slot) -> Option<f64> {
        self.modified_base(slot).or_else(|| self.value(slot))
    }

    /// How many attributes carry contributions.
    #[inline(always)]
    pub fn modified_count(self) -> usize {
        self.get(MODIFIED_COUNT).into()
    }

    #[inline(always)]
    fn modified_position(self, slot: Slot) -> Option<usize> {
        if self.is(Flags::MODIFIED) { self.search_modified(slot) } else { None }
    }

    #[inline]
    fn search_modified(self, slot: Slot) -> Option<usize> {
        (0..self.modified_count()).find(|&position| self.get(MODIFIED.at(position)) == slot)
    }
}

impl<'s> Writer<'s> {
    /// Stores a current value. The entity must have the domain.
    #[inline(always)]
    pub fn set_value(&mut self, row: RowMut<'s>, slot: Slot, value: f64) {
        assert!(slot.index() < row.table.slots, "the entity lacks the attribute");
        // SAFETY: it has just been checked.
        self.set(row, unsafe { value_in(slot) }, value);
    }

    /// Starts storing an attribute's base apart from its current value. The caller has checked for room.
    #[inline]
    pub fn push_modified_base(&mut self, row: RowMut<'s>, slot: Slot, base: f64) {
        let count = row.modified_count();
        self.set(row, BASES.at(count), Modified { base, slot, padding: [0; 3] });
        self.set(row, MODIFIED_COUNT, count as u16 + 1);
        self.flag(row, Flags::MODIFIED, true);
    }

    /// Replaces the base of an attribute that carries contributions.
    pub fn set_modified_base(&mut self, row: RowMut<'s>, slot: Slot, base: f64) {
        if let Some(position) = row.modified_position(slot) {
            self.set(row, BASE.at(position), base);
        }
    }

    /// Stops storing an attribute's base apart from its current value.
    pub fn clear_modified_base(&mut self, row: RowMut<'s>, slot: Slot) {
        let Some(position) = row.modified_position(slot) else { return };
        let last = row.modified_count() - 1;
        if position != last {
            self.set(row, BASES.at(position), row.get(BASES.at(last)));
        }
        self.set(row, MODIFIED_COUNT, last as u16);
        self.flag(row, Flags::MODIFIED, last > 0);
    }
}

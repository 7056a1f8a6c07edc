//! Asking for an entity's lines ahead of the work that will wait for them.

use std::ops::{BitOr, BitOrAssign};

use abilium_core::catalog::Slot;

use super::row::Row;
use crate::layout::changes::Parts;
use crate::layout::field::{BODIES, DEADLINE, Field, HEADS, Home, LAST_INSTANCE};
use crate::layout::fragments::{Column, Header, INLINE_INSTANCES, LINE};
use crate::machine;

/// Some lines of an entity's values, beyond the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lines(u16);

impl Lines {
    /// The line that holds an attribute.
    pub fn of(slot: Slot) -> Self {
        let line = (size_of::<Header>() + 8 * slot.index()) / LINE;
        Self(1u16.checked_shl(line as u32).unwrap_or(0) & !1)
    }
}

impl BitOr for Lines {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Lines {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl Row<'_> {
    /// Starts loading the line that holds a field, unless that is in the block.
    #[inline(always)]
    pub fn prefetch<T>(self, field: Field<T>) {
        if let Home::Fragment(column) = field.home
            && self.has(column)
        {
            machine::prefetch(self.address(column).wrapping_add(field.offset));
        }
    }

    /// Starts loading the header, and these lines of the values.
    #[inline(always)]
    pub fn prefetch_values(self, Lines(mut lines): Lines) {
        let values = self.address(Column::Values);
        machine::prefetch(values);
        while lines != 0 {
            machine::prefetch(values.wrapping_add(LINE * lines.trailing_zeros() as usize));
            lines &= lines - 1;
        }
    }

    /// Starts loading what most entities have of these parts, and the header.
    #[inline(always)]
    pub fn prefetch_parts(self, parts: Parts) {
        let ask_for = |column: Column, lines: usize| {
            for offset in (0..self.table.bytes(column).min(lines * LINE)).step_by(LINE) {
                machine::prefetch(self.address(column).wrapping_add(offset));
            }
        };
        ask_for(Column::Values, if parts.contains(Parts::VALUES) { 4 } else { 1 });
        if parts.contains(Parts::DETAILS) {
            [Column::Details, Column::Regen].into_iter().for_each(|column| ask_for(column, 1));
        }
        if parts.contains(Parts::EFFECTS) {
            ask_for(Column::Effects, 4);
        } else if parts.contains(Parts::VALUES) {
            self.prefetch(LAST_INSTANCE);
        }
        if parts.contains(Parts::ABILITIES) {
            ask_for(Column::Abilities, 2);
        }
    }

    /// Starts loading the heads of the instances, which say what they are.
    #[inline(always)]
    pub fn prefetch_heads(self) {
        self.prefetch(HEADS.at(0));
    }

    /// Starts loading the heads and the oldest instance, which is where a template's passives are.
    #[inline(always)]
    pub fn prefetch_passives(self) {
        self.prefetch_heads();
        self.prefetch(BODIES.at(0));
    }

    /// Starts loading what an application may write: the inline instances, the bases and the deadline.
    #[inline(always)]
    pub fn prefetch_effects(self) {
        self.prefetch(DEADLINE);
        self.prefetch(HEADS.at(0));
        self.prefetch(LAST_INSTANCE);
        (0..INLINE_INSTANCES - 1).for_each(|slot| self.prefetch(BODIES.at(slot)));
    }
}

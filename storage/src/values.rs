//! Attribute values, and the bases of those that carry contributions.

use abilium_core::Id;
use abilium_core::catalog::{Attribute, Domain};
use abilium_core::limits::MODIFIED_ATTRIBUTES;

use crate::field::{
    BASE, COMBAT_VALUES, FAR_VITAL, FIRST_VITAL, MODIFIED, MODIFIED_COUNT, NEAR_VITAL,
    SUPPORT_VALUES,
};
use crate::fragments::{Combat, NEAR_VITALS, Support};
use crate::{Flags, Row, RowMut, Writer};

impl Row<'_> {
    /// An attribute's current value, or `None` if the entity lacks its domain.
    #[inline(always)]
    pub fn value(self, attribute: &Attribute) -> Option<f64> {
        let slot = attribute.slot.into();
        match attribute.domain {
            Domain::Vital => Some(self.vital(attribute.slot)),
            Domain::Combat => self.has::<Combat>().then(|| self.get(COMBAT_VALUES.at(slot))),
            _ => self.has::<Support>().then(|| self.get(SUPPORT_VALUES.at(slot))),
        }
    }

    /// The current value of the vital in a slot.
    #[inline(always)]
    pub fn vital(self, slot: u8) -> f64 {
        match usize::from(slot) {
            0 => self.get(FIRST_VITAL),
            slot @ ..=NEAR_VITALS => self.get(NEAR_VITAL.at(slot - 1)),
            slot => self.get(FAR_VITAL.at(slot - 1 - NEAR_VITALS)),
        }
    }

    /// The base of an attribute that carries contributions.
    #[inline(always)]
    pub fn modified_base(self, attribute: &Attribute) -> Option<f64> {
        self.modified_slot(attribute).map(|slot| self.get(BASE.at(slot)))
    }

    /// An attribute's base between transactions, or `None` if the entity lacks its domain.
    #[inline]
    pub fn base(self, attribute: &Attribute) -> Option<f64> {
        self.modified_base(attribute).or_else(|| self.value(attribute))
    }

    /// How many attributes carry contributions.
    pub fn modified_count(self) -> usize {
        self.get(MODIFIED_COUNT).into()
    }

    #[inline(always)]
    fn modified_slot(self, attribute: &Attribute) -> Option<usize> {
        if !attribute.modifiable || !self.is(Flags::MODIFIED) {
            return None;
        }
        let index = attribute.id.index();
        (0..self.modified_count()).find(|&slot| usize::from(self.get(MODIFIED.at(slot))) == index)
    }
}

impl RowMut<'_> {
    /// Stores the current value of the vital in a slot, with no way back.
    #[inline(always)]
    pub fn set_vital_for_good(self, slot: u8, value: f64) {
        match usize::from(slot) {
            0 => self.set_for_good(FIRST_VITAL, value),
            slot @ ..=NEAR_VITALS => self.set_for_good(NEAR_VITAL.at(slot - 1), value),
            slot => self.set_for_good(FAR_VITAL.at(slot - 1 - NEAR_VITALS), value),
        }
    }
}

impl<'s, const UNDOABLE: bool> Writer<'s, UNDOABLE> {
    /// Stores a current value. The entity must have the domain.
    #[inline(always)]
    pub fn set_value(&mut self, row: RowMut<'s>, attribute: &Attribute, value: f64) {
        let slot = attribute.slot.into();
        match attribute.domain {
            Domain::Vital if slot == 0 => self.set(row, FIRST_VITAL, value),
            Domain::Vital if slot <= NEAR_VITALS => self.set(row, NEAR_VITAL.at(slot - 1), value),
            Domain::Vital => self.set(row, FAR_VITAL.at(slot - 1 - NEAR_VITALS), value),
            Domain::Combat => self.set(row, COMBAT_VALUES.at(slot), value),
            _ => self.set(row, SUPPORT_VALUES.at(slot), value),
        }
    }

    /// Stores a base apart from the current value. Returns false if there is no room.
    #[must_use]
    #[inline]
    pub fn set_modified_base(&mut self, row: RowMut<'s>, attribute: &Attribute, base: f64) -> bool {
        let slot = match row.modified_slot(attribute) {
            Some(slot) => slot,
            None if row.modified_count() == MODIFIED_ATTRIBUTES => return false,
            None => {
                let slot = row.modified_count();
                self.set(row, MODIFIED.at(slot), attribute.id.index() as u8);
                self.set(row, MODIFIED_COUNT, slot as u8 + 1);
                self.flag(row, Flags::MODIFIED, true);
                slot
            }
        };
        self.set(row, BASE.at(slot), base);
        true
    }

    /// Stops storing an attribute's base apart from its current value.
    pub fn clear_modified_base(&mut self, row: RowMut<'s>, attribute: &Attribute) {
        let Some(slot) = row.modified_slot(attribute) else { return };
        let last = row.modified_count() - 1;
        if slot != last {
            self.set(row, MODIFIED.at(slot), row.get(MODIFIED.at(last)));
            self.set(row, BASE.at(slot), row.get(BASE.at(last)));
        }
        self.set(row, MODIFIED_COUNT, last as u8);
        self.flag(row, Flags::MODIFIED, last > 0);
    }
}

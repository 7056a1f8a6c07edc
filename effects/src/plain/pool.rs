//! Vitals that a plain change can write.

use abilium_core::Catalog;
use abilium_core::catalog::{Attribute, Bound, Domain};
use abilium_storage::field::FIRST_VITAL_VALUES;
use abilium_storage::{FIRST_VITALS, Row, RowMut};

use crate::attributes::Bounds;

/// A bound that is a number or another vital.
#[derive(Clone, Copy)]
enum PlainBound {
    Fixed(f64),
    Vital(u8),
}

impl PlainBound {
    fn of(catalog: &Catalog, bound: Bound) -> Option<Self> {
        match bound {
            Bound::Fixed(value) => Some(Self::Fixed(value)),
            Bound::Attribute(id) => {
                (catalog[id].domain == Domain::Vital).then_some(Self::Vital(catalog[id].slot))
            }
        }
    }

    #[inline(always)]
    fn value(self, row: Row<'_>) -> f64 {
        match self {
            Self::Fixed(value) => value,
            Self::Vital(slot) => row.vital(slot),
        }
    }
}

/// A vital that nothing reads or modifies, and whose bounds are at hand.
#[derive(Clone, Copy)]
pub struct Pool {
    slot: u8,
    min: PlainBound,
    max: PlainBound,
}

impl Pool {
    pub fn of(catalog: &Catalog, attribute: &Attribute) -> Option<Self> {
        let (min, max) =
            (PlainBound::of(catalog, attribute.min)?, PlainBound::of(catalog, attribute.max)?);
        let is_plain =
            attribute.domain == Domain::Vital && attribute.dependents == 0 && !attribute.modifiable;
        is_plain.then_some(Self { slot: attribute.slot, min, max })
    }

    pub(super) fn health(catalog: &Catalog) -> Option<Self> {
        Self::of(catalog, &catalog[catalog.death?.health])
    }

    #[inline(always)]
    pub fn value(&self, row: Row<'_>) -> f64 {
        row.vital(self.slot)
    }

    #[inline(always)]
    pub fn min(&self, row: Row<'_>) -> f64 {
        self.min.value(row)
    }

    #[inline(always)]
    pub(super) fn bounds(&self, row: Row<'_>) -> Bounds {
        Bounds { min: self.min.value(row), max: self.max.value(row) }
    }

    /// The value must be within the bounds.
    #[inline(always)]
    pub fn set(&self, row: RowMut<'_>, value: f64) {
        row.set_vital_for_good(self.slot, value);
    }

    /// What damage of zero or more would leave of this health, if the entity would live.
    #[inline(always)]
    pub(super) fn after_damage(&self, row: Row<'_>, damage: f64) -> Option<f64> {
        let left = self.value(row) - damage;
        (left > self.min(row)).then_some(left)
    }
}

/// A [`Pool`] that lies in an entity's first line with its maximum, and has a fixed minimum. Reading
/// it takes no branch.
#[derive(Clone, Copy)]
pub struct NearPool {
    slot: u8,
    pub min: f64,
    max: PlainBound,
}

impl NearPool {
    /// The first vital, whatever it is, with no bounds.
    pub const UNBOUNDED: Self =
        Self { slot: 0, min: f64::NEG_INFINITY, max: PlainBound::Fixed(f64::INFINITY) };

    pub fn of(pool: Pool) -> Option<Self> {
        let Pool { slot, min: PlainBound::Fixed(min), max } = pool else { return None };
        let is_near = |slot| usize::from(slot) < FIRST_VITALS;
        let is_max_near = !matches!(max, PlainBound::Vital(slot) if !is_near(slot));
        (is_near(slot) && is_max_near).then_some(Self { slot, min, max })
    }

    /// The same with a minimum of at least `floor`.
    pub fn above(self, floor: f64) -> Self {
        Self { min: self.min.max(floor), ..self }
    }

    #[inline(always)]
    pub fn value(&self, row: Row<'_>) -> f64 {
        row.get(FIRST_VITAL_VALUES.at(near(self.slot)))
    }

    /// The value must be within the bounds.
    #[inline(always)]
    pub fn set(&self, row: RowMut<'_>, value: f64) {
        row.set_for_good(FIRST_VITAL_VALUES.at(near(self.slot)), value);
    }

    #[inline(always)]
    pub(super) fn add(&self, vitals: &mut [f64; FIRST_VITALS], amount: f64) {
        let max = match self.max {
            PlainBound::Fixed(value) => value,
            PlainBound::Vital(slot) => vitals[near(slot)],
        };
        let value = &mut vitals[near(self.slot)];
        *value = Bounds { min: self.min, max }.clamp(*value + amount);
    }
}

/// The remainder changes nothing, and spares a bounds check.
#[inline(always)]
fn near(slot: u8) -> usize {
    usize::from(slot) % FIRST_VITALS
}

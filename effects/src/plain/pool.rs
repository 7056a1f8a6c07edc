//! Vitals that a plain change can write.

use abilium_core::Catalog;
use abilium_core::catalog::{Attribute, Bound, Domain};
use abilium_storage::field::NEAR_VITAL;
use abilium_storage::{NEAR_VITALS, Resting, Row, RowMut};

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

    fn fixed(self) -> Option<f64> {
        if let Self::Fixed(value) = self { Some(value) } else { None }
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

    /// Its minimum, if that is a number and this is the first vital.
    pub(super) fn fixed_min_of_first(&self) -> Option<f64> {
        self.min.fixed().filter(|_| self.slot == 0)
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

/// The place of one of the vitals that follow the first.
#[derive(Clone, Copy)]
struct Near(u8);

impl Near {
    fn of(slot: u8) -> Option<Self> {
        slot.checked_sub(1).filter(|index| usize::from(*index) < NEAR_VITALS).map(Self)
    }

    /// The remainder changes nothing, and spares a bounds check.
    #[inline(always)]
    fn index(self) -> usize {
        usize::from(self.0) % NEAR_VITALS
    }
}

/// A constant cost from a near [`Pool`] with a fixed minimum. Paying it takes no branch on where.
pub struct LeanCost {
    place: Near,
    amount: f64,
    floor: f64,
}

impl LeanCost {
    /// Taking nothing from any vital leaves its very bits.
    pub const NOTHING: Self = Self { place: Near(0), amount: 0.0, floor: f64::NEG_INFINITY };

    /// It may take the pool neither below its minimum nor below `floor`.
    pub fn of(pool: &Pool, amount: f64, floor: f64) -> Option<Self> {
        Some(Self { place: Near::of(pool.slot)?, amount, floor: pool.min.fixed()?.max(floor) })
    }

    /// What paying would leave, if the entity can afford it.
    #[inline(always)]
    pub fn left(&self, row: Row<'_>) -> Option<f64> {
        let left = row.get(NEAR_VITAL.at(self.place.index())) - self.amount;
        (left >= self.floor).then_some(left)
    }

    /// Writes what [`left`](Self::left) gave.
    #[inline(always)]
    pub fn leave(&self, row: RowMut<'_>, left: f64) {
        row.set_for_good(NEAR_VITAL.at(self.place.index()), left);
    }
}

/// A [`Pool`] that a [`Resting`] entity offers, along with its bounds.
#[derive(Clone, Copy)]
pub(super) struct RestingPool {
    /// `None` for the first vital.
    place: Option<Near>,
    min: f64,
    /// Where the maximum is, unless it is `fixed_max`.
    max: Option<Near>,
    fixed_max: f64,
}

impl RestingPool {
    pub fn of(pool: Pool) -> Option<Self> {
        let place = if pool.slot == 0 { None } else { Some(Near::of(pool.slot)?) };
        let (max, fixed_max) = match pool.max {
            PlainBound::Fixed(value) => (None, value),
            PlainBound::Vital(slot) => (Some(Near::of(slot)?), f64::INFINITY),
        };
        Some(Self { place, min: pool.min.fixed()?, max, fixed_max })
    }

    #[inline(always)]
    pub fn add(&self, entity: &mut Resting<'_>, amount: f64) {
        let max = self.max.map_or(self.fixed_max, |place| entity.near_vitals[place.index()]);
        let value = match self.place {
            Some(place) => &mut entity.near_vitals[place.index()],
            None => &mut *entity.first_vital,
        };
        *value = Bounds { min: self.min, max }.clamp(*value + amount);
    }
}

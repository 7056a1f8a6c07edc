//! Changes so plain that they need no transaction: they cannot be refused half way, and nothing
//! follows from them.
//!
//! Each one checks everything first, and then either does exactly what the general path would, or
//! declines having changed nothing. They exist because the work is bound by cache misses: the shorter
//! the path, the more of those misses the processor overlaps.

mod buff;
mod hit;
mod pulse;
mod regen;

use abilium_core::catalog::{Attribute, Bound, Domain, Instant};
use abilium_core::formula::Formula;
use abilium_core::{Catalog, limits};
use abilium_storage::field::VITAL_VALUES;
use abilium_storage::{Row, RowMut};
pub use buff::PlainBuff;
pub use hit::PlainHit;
pub(crate) use pulse::PlainPulse;
pub(crate) use regen::PlainRegen;

use crate::attributes::Bounds;
use crate::instant::finite_constant;
use crate::rules::is_damage_alone;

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
            Self::Vital(slot) => vital(row, slot),
        }
    }
}

#[inline(always)]
fn vital(row: Row<'_>, slot: u8) -> f64 {
    row.get(VITAL_VALUES.at(usize::from(slot) % limits::VITALS))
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

    fn health(catalog: &Catalog) -> Option<Self> {
        Self::of(catalog, &catalog[catalog.death?.health])
    }

    #[inline(always)]
    pub fn value(&self, row: Row<'_>) -> f64 {
        vital(row, self.slot)
    }

    #[inline(always)]
    pub fn min(&self, row: Row<'_>) -> f64 {
        self.min.value(row)
    }

    #[inline(always)]
    fn bounds(&self, row: Row<'_>) -> Bounds {
        Bounds { min: self.min.value(row), max: self.max.value(row) }
    }

    /// The value must be within the bounds.
    #[inline(always)]
    pub fn set(&self, row: RowMut<'_>, value: f64) {
        row.set_for_good(VITAL_VALUES.at(usize::from(self.slot) % limits::VITALS), value);
    }

    /// What damage would leave of this health, if it is sound and the entity would live.
    #[inline(always)]
    fn after_damage(&self, row: Row<'_>, damage: f64) -> Option<f64> {
        let left = self.value(row) - damage;
        // NaN fails this too.
        (damage >= 0.0 && left > self.min(row)).then_some(left)
    }
}

/// The damage of an effect that does nothing else, has no type and draws nothing.
#[derive(Clone)]
enum PlainDamage {
    Constant(f64),
    Formula(Box<Formula>),
}

impl PlainDamage {
    fn of(effect: &Instant) -> Option<Self> {
        let damage = effect.damage.as_ref()?;
        let mut draws = false;
        damage.walk(&mut |part| draws |= matches!(part, Formula::Random(_)));
        (is_damage_alone(effect)
            && effect.damage_type.is_none()
            && effect.lets.is_empty()
            && !draws)
            .then(|| {
                finite_constant(damage)
                    .map_or_else(|| Self::Formula(Box::new(damage.clone())), Self::Constant)
            })
    }
}

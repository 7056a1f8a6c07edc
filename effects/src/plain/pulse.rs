use abilium_core::Catalog;
use abilium_core::catalog::Persistent;
use abilium_core::formula::Formula;
use abilium_storage::{Flags, Row, RowMut};

use super::{PlainDamage, Pool, sound};
use crate::context::Context;
use crate::{Frozen, Inputs, Memory, Rules};

/// A period that only deals plain damage, fixed when the instance was applied.
pub(crate) struct PlainPulse {
    health: Pool,
    damage: PlainDamage,
}

impl PlainPulse {
    pub fn of(catalog: &Catalog, effect: &Persistent) -> Option<Self> {
        let pulse = Self {
            health: Pool::health(catalog)?,
            damage: PlainDamage::of(effect.pulse.as_ref()?)?,
        };
        (effect.aura.is_none() && effect.upkeep.is_empty() && !effect.live_pulse).then_some(pulse)
    }

    /// Deals the damage of the pulse that is due in `slot`, if the entity lives through it.
    #[inline(always)]
    pub fn strike(&self, rules: &Rules, row: RowMut<'_>, slot: usize, stacks: u16) -> bool {
        if row.is(Flags::DEAD | Flags::TRIGGERS | Flags::ABSORBS) || row.is_paused(slot) {
            return false;
        }
        let damage = match &self.damage {
            PlainDamage::Constant(damage) => Some(*damage),
            PlainDamage::Formula(formula) => sound(from_captures(rules, *row, slot, formula)),
        };
        let left = damage.and_then(|it| self.health.after_damage(*row, it * f64::from(stacks)));
        left.inspect(|left| self.health.set(row, *left)).is_some()
    }
}

/// NaN if the formula is refused.
#[inline(never)]
fn from_captures(rules: &Rules, row: Row<'_>, slot: usize, formula: &Formula) -> f64 {
    let memory = Memory::Instance { context: Context::of(rules, row, slot), gathered: &[] };
    Inputs { rules, source: None, target: None, memory, frozen: Frozen::Everything }
        .evaluate(formula)
        .unwrap_or(f64::NAN)
}

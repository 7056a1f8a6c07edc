use abilium_core::catalog::Effect;
use abilium_core::formula::Formula;
use abilium_core::{Catalog, EffectId, EventKind};
use abilium_storage::field::FIRST_VITAL;
use abilium_storage::{Flags, Row, RowMut};

use super::{PlainDamage, Pool, sound};
use crate::{Frozen, Inputs, Memory, Parameters, Rules, Subscriptions};

/// The flags of a target to which a hit may do more than take health.
const UNUSUAL: Flags = Flags::DEAD
    .union(Flags::BACKLOGGED)
    .union(Flags::IMMUNITY)
    .union(Flags::TRIGGERS)
    .union(Flags::ABSORBS);

/// An instant effect that only deals plain damage.
#[derive(Clone)]
pub struct PlainHit {
    pub(crate) effect: EffectId,
    health: Pool,
    damage: PlainDamage,
    /// The flags of a source that might react.
    wary_of: Flags,
}

impl PlainHit {
    /// The events that the general path would give.
    pub const EVENTS: Subscriptions =
        Subscriptions::of(&[EventKind::Applied, EventKind::Damaged, EventKind::AttributeChanged]);

    pub(crate) fn of(catalog: &Catalog, effect: &Effect, is_watched: bool) -> Option<Self> {
        let (health, damage) = (Pool::health(catalog)?, PlainDamage::of(effect.instant()?)?);
        let wary_of = if is_watched { Flags::TRIGGERS } else { Flags::empty() };
        effect.blocked_by.is_empty().then_some(Self { effect: effect.id, health, damage, wary_of })
    }

    /// The health that the hit would leave, if nothing else would come of it.
    #[inline(always)]
    pub fn health_left(
        &self,
        rules: &Rules,
        source: Row<'_>,
        target: Row<'_>,
        parameters: &Parameters,
    ) -> Option<f64> {
        if target.is(UNUSUAL) || source.is(self.wary_of) {
            return None;
        }
        let damage = match &self.damage {
            PlainDamage::Constant(damage) => *damage,
            PlainDamage::Formula(formula) => {
                sound(between(rules, source, target, parameters, formula))?
            }
        };
        self.health.after_damage(target, damage)
    }

    /// Writes what [`health_left`](Self::health_left) gave.
    #[inline(always)]
    pub fn leave(&self, target: RowMut<'_>, health: f64) {
        self.health.set(target, health);
    }
}

/// A [`PlainHit`] of constant damage to health that is the first vital, with a fixed minimum.
#[derive(Clone, Copy)]
pub struct LeanHit {
    pub(crate) effect: EffectId,
    min: f64,
    damage: f64,
}

impl LeanHit {
    pub fn of(hit: &PlainHit) -> Option<Self> {
        let PlainDamage::Constant(damage) = hit.damage else { return None };
        Some(Self { effect: hit.effect, min: hit.health.fixed_min_of_first()?, damage })
    }

    /// Deals the hit if nothing else would come of it. The source must have no triggers.
    #[inline(always)]
    pub fn deal(&self, target: RowMut<'_>) -> Option<()> {
        let left = target.get(FIRST_VITAL) - self.damage;
        if target.is(UNUSUAL) || left <= self.min {
            return None;
        }
        target.set_for_good(FIRST_VITAL, left);
        Some(())
    }
}

/// NaN if the formula is refused.
#[inline(never)]
fn between(
    rules: &Rules,
    source: Row<'_>,
    target: Row<'_>,
    parameters: &Parameters,
    formula: &Formula,
) -> f64 {
    let (source, target, memory) = (Some(source), Some(target), Memory::of(parameters));
    Inputs { rules, source, target, memory, frozen: Frozen::Nothing }
        .evaluate(formula)
        .unwrap_or(f64::NAN)
}

use abilium_core::catalog::Effect;
use abilium_core::formula::Formula;
use abilium_core::{Catalog, EventKind};
use abilium_storage::{Flags, Row, RowMut};

use super::{PlainDamage, Pool};
use crate::{Frozen, Inputs, Memory, Parameters, Rules, Subscriptions};

/// An instant effect that only deals plain damage.
#[derive(Clone)]
pub struct PlainHit {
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
        effect.blocked_by.is_empty().then_some(Self { health, damage, wary_of })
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
        let unusual =
            Flags::DEAD | Flags::BACKLOGGED | Flags::IMMUNITY | Flags::TRIGGERS | Flags::ABSORBS;
        if target.is(unusual) || source.is(self.wary_of) {
            return None;
        }
        let damage = match &self.damage {
            PlainDamage::Constant(damage) => *damage,
            PlainDamage::Formula(formula) => between(rules, source, target, parameters, formula),
        };
        self.health.after_damage(target, damage)
    }

    /// Writes what [`health_left`](Self::health_left) gave.
    #[inline(always)]
    pub fn leave(&self, target: RowMut<'_>, health: f64) {
        self.health.set(target, health);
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

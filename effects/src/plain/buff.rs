use abilium_core::catalog::{Effect, Operation};
use abilium_core::{AttributeId, Catalog, EffectId, EventKind, InstanceId, StableId, Time, limits};
use abilium_storage::{Flags, FragmentSet, Instance, Journal, NO_ABILITY, RowMut, Writer};
use bytemuck::Zeroable;

use crate::attributes::{Bounds, Contributions};
use crate::instant::finite_constant;
use crate::{Rules, Subscriptions, duration_from};

/// A persistent effect that only holds one constant modifier, for a constant time, on an attribute
/// that nothing else reads.
pub struct PlainBuff {
    effect: EffectId,
    attribute: AttributeId,
    operation: Operation,
    magnitude: f64,
    duration: Time,
}

impl PlainBuff {
    /// The events that the general path would give.
    pub const EVENTS: Subscriptions =
        Subscriptions::of(&[EventKind::Applied, EventKind::AttributeChanged]);

    /// `flags` are those that an instance of the effect gives its holder.
    pub(crate) fn of(catalog: &Catalog, effect: &Effect, flags: Flags) -> Option<Self> {
        let buff = effect.persistent()?;
        let [modifier] = buff.modifiers.as_slice() else { return None };
        let duration = match &buff.duration {
            Some(formula) => duration_from(finite_constant(formula)?).ok()?,
            None => Time::FOREVER,
        };
        let lists = effect.blocked_by.len()
            + buff.lets.len()
            + buff.cleanse.len()
            + buff.grant_abilities.len()
            + buff.captures.len();
        let is_plain =
            lists == 0 && flags.is_empty() && buff.period.is_none() && buff.stacking.is_none();
        let (attribute, magnitude) = (modifier.attribute, finite_constant(&modifier.magnitude)?);
        (is_plain
            && !modifier.live
            && catalog[attribute].dependents == 0
            && catalog[attribute].formula.is_none())
        .then_some(Self {
            effect: effect.id,
            attribute,
            operation: modifier.operation,
            magnitude,
            duration,
        })
    }

    /// Adds an instance, if nothing stands in its way.
    #[inline]
    pub fn apply(
        &self,
        rules: &Rules,
        journal: &mut Journal,
        now: Time,
        row: RowMut<'_>,
        source: StableId,
    ) -> Option<InstanceId> {
        let attribute = &rules[self.attribute];
        if row.is(Flags::DEAD | Flags::BACKLOGGED | Flags::IMMUNITY)
            || !row.carries(FragmentSet::EFFECTS)
            || row.instance_count() == limits::INSTANCES
        {
            return None;
        }
        let (base, mut contributions) = match row.modified_base(attribute) {
            Some(base) => (base, Contributions::of(rules, *row, attribute)),
            None => (row.value(attribute)?, Contributions::NONE),
        };
        contributions.count(self.operation, self.magnitude, 1);
        let value = Bounds::of(rules, *row, attribute).clamp(contributions.over(base));
        let mut write = Writer::for_good(journal);
        if !value.is_finite() || !write.set_modified_base(row, attribute, base) {
            return None;
        }
        write.set_value(row, attribute, value);
        let (expires, next_pulse, period) = (now + self.duration, Time::FOREVER, Time::FOREVER);
        let instance = Instance {
            expires,
            next_pulse,
            period,
            source,
            stacks: 1,
            ability: NO_ABILITY,
            ..Instance::zeroed()
        };
        let slot = write.push_instance(row, self.effect, instance, &[self.magnitude.to_bits()]);
        Some(row.instance(slot).id())
    }
}

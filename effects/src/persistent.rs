//! Applying a persistent effect: a new instance, or another stack.

use abilium_core::catalog::{Persistent, Renewal, Stacking};
use abilium_core::formula::Input;
use abilium_core::{
    Code, EventKind, Happening, Id, InstanceId, Lets, Refusal, Removal, Time, limits,
};
use abilium_storage::field::{EFFECT, FLAGS};
use abilium_storage::{Flags, Instance, NO_ABILITY, RowMut};

use crate::context::{Context, Tail, Words};
use crate::instant::LetValues;
use crate::{Cause, Transaction, attributes, tags};

/// A duration or period in seconds as a span, which must be positive.
#[inline(always)]
pub fn duration_from(seconds: f64) -> Result<Time, Refusal> {
    let time = Time::from_seconds(seconds);
    if time > Time::ZERO {
        Ok(time.min(Time::LONGEST))
    } else {
        Err(Refusal::from(Code::InvalidDuration).comparing(seconds, 0.0))
    }
}

impl<'s> Transaction<'s> {
    pub(crate) fn apply_persistent(
        &mut self,
        row: RowMut<'s>,
        effect: &'s Persistent,
        cause: &Cause<'_, 's>,
    ) -> Result<InstanceId, Refusal> {
        let (mut lets, mut words) = (LetValues::new(), Words::new());
        self.work_out_lets(row, &effect.lets, cause, &mut lets)?;
        let (instance, mut tail) = self.prepare(row, effect, cause, &lets, &mut words)?;
        self.cleanse(row, &effect.cleanse);
        let joined =
            effect.stacking.and_then(|rule| Some((rule, stack_for(row, effect, rule, cause)?)));
        let stacks_before = joined.map_or(0, |(_, slot)| row.instance(slot).stacks);
        let slot = match joined {
            Some((rule, slot)) => {
                let instance = self.restacked(row.instance(slot), instance, rule)?;
                tail.triggers_ready = Context::of(self.rules, *row, slot).triggers_ready();
                tail.pool = (tail.pool * f64::from(instance.stacks)).min(f64::MAX);
                tail.append_to(&mut words, self.rules, effect);
                self.write.replace_instance(row, slot, instance, &words);
                slot
            }
            None => {
                tail.append_to(&mut words, self.rules, effect);
                self.add_instance(row, effect, instance, &words)?
            }
        };
        let Instance { stacks, .. } = row.instance(slot);
        let id = row.instance(slot).id();
        self.emit(EventKind::Applied, *row, |tx| {
            let source = tx.entity(cause.source_id);
            Happening::applied(
                effect.id,
                source,
                cause.ability,
                Some(id),
                stacks.into(),
                Lets::new(&lets),
            )
        });
        self.follow_tags(row, self.rules.traits(effect.id).modifies);
        if effect.pulse_on_apply && joined.is_none() && !row.is_paused(slot) {
            self.pulse(row, slot, cause.source, &[])?;
        }
        // One that would be consumed is still there at its maximum only if it got there paused.
        if effect.on_max.is_some_and(|on_max| on_max.consume || stacks > stacks_before) {
            self.react_at_max(row, id);
        }
        if effect.absorb.is_some() && tail.pool == 0.0 {
            self.remove_spent_shields(row);
        }
        Ok(id)
    }

    /// Works out everything that an application fixes, before it changes anything.
    #[inline(always)]
    fn prepare<'a>(
        &mut self,
        row: RowMut<'s>,
        effect: &Persistent,
        cause: &Cause<'a, 's>,
        lets: &[f64],
        words: &mut Words,
    ) -> Result<(Instance, Tail<'a>), Refusal>
    where
        's: 'a,
    {
        let mut value = |formula| self.evaluate(formula, cause, Some(row), lets);
        let duration = effect.duration.as_ref().map(&mut value).transpose()?;
        let period = effect.period.as_ref().map(&mut value).transpose()?;
        for modifier in &effect.modifiers {
            words.push(if modifier.live { 0 } else { value(&modifier.magnitude)?.to_bits() });
        }
        let pool = effect.absorb.as_ref().map_or(Ok(0.0), |absorb| value(&absorb.amount))?;
        if !effect.captures.is_empty() || !effect.later_parameters.is_empty() {
            self.capture(row, effect, cause, lets, words)?;
        }
        let duration = duration.map_or(Ok(Time::FOREVER), duration_from)?;
        let period = period.map_or(Ok(Time::FOREVER), duration_from)?;
        let parameters = cause.parameters();
        if parameters.len() > limits::PARAMETERS {
            return Err(Code::ParameterCapacity.into());
        }
        let instance = Instance {
            expires: self.now + duration,
            next_pulse: self.now + period,
            period,
            source: cause.source_id,
            inline: [0; 2],
            serial: 0,
            periods: 0,
            stacks: 1,
            ability: cause.ability.map_or(NO_ABILITY, |ability| ability.index() as u16),
            words: 0,
            parameters: parameters.len() as u8,
            has_origin: cause.origin.is_some().into(),
        };
        let pool = if pool > 0.0 { pool } else { 0.0 };
        let triggers_ready = [Time::ZERO; limits::TRIGGERS];
        Ok((instance, Tail { pool, duration, triggers_ready, origin: cause.origin, parameters }))
    }

    fn capture(
        &self,
        row: RowMut<'s>,
        effect: &Persistent,
        cause: &Cause<'_, 's>,
        lets: &[f64],
        words: &mut Words,
    ) -> Result<(), Refusal> {
        let inputs = cause.inputs(self.rules, Some(row));
        for input in &effect.captures {
            let value = match *input {
                Input::OuterLet(position) => lets[usize::from(position)],
                other => inputs.read(other)?,
            };
            words.push(value.to_bits());
        }
        effect
            .later_parameters
            .iter()
            .try_for_each(|name| inputs.read(Input::Parameter(*name)).map(drop))
    }

    /// What an instance becomes when a newcomer joins it.
    fn restacked(&self, old: Instance, new: Instance, rule: Stacking) -> Result<Instance, Refusal> {
        if old.stacks >= rule.max && rule.refuses_at_max {
            return Err(
                Refusal::from(Code::StackLimit).comparing(old.stacks.into(), rule.max.into())
            );
        }
        let (remaining, duration) = (old.expires - self.now, new.expires - self.now);
        let renewed = match rule.renewal {
            _ if duration == Time::FOREVER => duration,
            Renewal::Reset => duration,
            Renewal::Keep => remaining,
            Renewal::Extend => (remaining + duration).min(Time::LONGEST),
            Renewal::Pandemic => {
                let carried = Time::from_ticks((duration.ticks() * 3 + 5) / 10);
                (duration + remaining.min(carried)).min(Time::LONGEST)
            }
        };
        Ok(Instance {
            expires: self.now + renewed,
            next_pulse: if rule.resets_period { new.next_pulse } else { old.next_pulse },
            stacks: old.stacks.saturating_add(1).min(rule.max),
            periods: old.periods,
            ..new
        })
    }

    /// Adds an instance as the newest, if everything that it brings fits, and returns its slot.
    /// The caller then calls [`follow_tags`](Self::follow_tags).
    #[inline(always)]
    pub fn add_instance(
        &mut self,
        row: RowMut<'s>,
        effect: &Persistent,
        instance: Instance,
        words: &[u64],
    ) -> Result<usize, Refusal> {
        let rules = self.rules;
        if row.instance_count() == limits::INSTANCES {
            return Err(Code::EffectCapacity.into());
        }
        for modifier in &effect.modifiers {
            let attribute = &rules[modifier.attribute];
            if row.modified_base(attribute).is_none()
                && !self.write.set_modified_base(row, attribute, self.base(row, attribute)?)
            {
                return Err(attributes::refusal(Code::ModifierCapacity, attribute));
            }
        }
        self.watch_gifts(row, effect);
        let slot = self.write.push_instance(row, effect.id, instance, words);
        let flags = row.get(FLAGS) & Flags::INSTANCE_TRAITS | rules.traits(effect.id).flags;
        self.write.replace_flags(row, Flags::INSTANCE_TRAITS, flags);
        if !effect.grant_tags.is_empty() {
            tags::check_capacity(rules, *row)?;
        }
        for ability in &effect.grant_abilities {
            self.make_grant_slot(row, *ability)?;
        }
        Ok(slot)
    }

    /// Sets off `on_max`, if the instance has just reached its most stacks.
    fn react_at_max(&mut self, row: RowMut<'s>, id: InstanceId) {
        let Some(slot) = row.slot_of(id) else { return };
        let effect = self.rules.effect_at(*row, slot);
        let Some((on_max, rule)) = effect.on_max.zip(effect.stacking) else { return };
        if row.instance(slot).stacks == rule.max && !row.is_paused(slot) {
            self.follow_up(row, slot, on_max.apply);
            if on_max.consume {
                self.remove_where(row, Removal::Consumed, |other, _| {
                    row.instance(other).id() == id
                });
            }
        }
    }
}

/// The slot of the instance that an application would join.
fn stack_for(
    row: RowMut<'_>,
    effect: &Persistent,
    rule: Stacking,
    cause: &Cause<'_, '_>,
) -> Option<usize> {
    (0..row.instance_count()).find(|&slot| {
        usize::from(row.get(EFFECT.at(slot))) == effect.id.index()
            && (!rule.by_source || row.instance(slot).source == cause.source_id)
    })
}

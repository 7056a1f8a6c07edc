//! Applying a persistent effect.

use abilium_core::catalog::Persistent;
use abilium_core::{Code, EventKind, Id, InstanceId, Refusal, Short, Time, limits};
use abilium_storage::field::FLAGS;
use abilium_storage::{Flags, Instance, Key, RowMut};

use crate::cause::Cause;
use crate::context::{Context, Tail, Words};
use crate::events::News;
use crate::fault::Fault;
use crate::pausing::{EVERY_SLOT, pauses_others};
use crate::programs::{Amount, PersistentProgram, Span, ToSpan, duration_from, period_from};
use crate::stacking::stack_for;
use crate::tags;
use crate::transaction::{Frame, Transaction};

impl<'s> Transaction<'s> {
    #[inline(never)]
    pub(crate) fn apply_persistent(
        &mut self,
        row: RowMut<'s>,
        program: &PersistentProgram,
        cause: &Cause<'_, 's>,
    ) -> Result<InstanceId, Fault> {
        let effect = self.rules[program.id].persistent().expect("it was lowered from one");
        let (frame, mut words) = (self.registers.push(program.code.registers), Words::new());
        let (mut instance, mut tail) = self.prepare(row, program, cause, frame, &mut words)?;
        if !effect.cleanse.is_empty() {
            self.cleanse(row, &effect.cleanse);
        }
        let joined = stack_for(*row, effect, cause.source_id);
        let (slot, stacks_before) = match joined {
            Some((slot, rule)) => {
                let old = row.instance(slot);
                instance = self.restacked(&old, &instance, rule)?;
                tail.triggers_ready = Context::of(self.rules, *row, slot).triggers_ready();
                tail.pool = (tail.pool * f64::from(instance.stacks)).min(f64::MAX);
                tail.append_to(&mut words, self.rules, effect.id);
                self.write.replace_instance(row, slot, &instance, &words, self.rules.keys());
                (slot, old.stacks)
            }
            None => {
                tail.append_to(&mut words, self.rules, effect.id);
                (self.add_instance(row, effect, &instance, &words)?, 0)
            }
        };
        let id = row.instance_id(slot);
        if self.wants(EventKind::Applied, *row) {
            let news = News::Applied {
                effect: instance.effect,
                source: self.source_of(cause),
                ability: cause.ability,
                instance: Some(id),
                stacks: instance.stacks,
                lets: self.keep_lets(frame, &program.lets),
            };
            self.report(row, news);
        }
        let rules = self.rules;
        let disturbed = || if pauses_others(rules, effect) { EVERY_SLOT } else { slot..slot + 1 };
        self.follow_instances(row, disturbed, &mut program.modifies().collect());
        if effect.pulse_on_apply && joined.is_none() && !row.is_paused(slot) {
            self.pulse_on_apply(row, slot, cause.source)?;
        }
        // One that would be consumed is still there at its maximum only if it got there paused.
        if effect.on_max.is_some_and(|on_max| on_max.consume || instance.stacks > stacks_before) {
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
        program: &PersistentProgram,
        cause: &Cause<'a, 's>,
        frame: Frame,
        words: &mut Words,
    ) -> Result<(Instance, Tail<'a>), Fault> {
        self.work_out(&program.code, frame, cause, Some(row))?;
        let (duration, period) = (
            self.span(frame, program.duration, duration_from)?,
            self.span(frame, program.period, period_from)?,
        );
        let parameters = cause.parameters;
        if parameters.len() > limits::PARAMETERS {
            return Err(Code::ParameterCapacity.into());
        }
        let registers = &*self.registers;
        program
            .modifiers
            .iter()
            .for_each(|it| words.push(registers.get(frame, it.fixed).to_bits()));
        registers.range(frame, &program.captures).iter().for_each(|it| words.push(it.to_bits()));
        let instance = Instance {
            effect: Short::of(program.id),
            ability: cause.ability,
            source: cause.source_id,
            stacks: 1,
            expires: self.now + duration,
            next_pulse: self.now + period,
            period,
            periods: 0,
            parameters: parameters.len() as u8,
            has_origin: cause.origin.is_some(),
        };
        let pool = registers.get(frame, program.pool);
        let (pool, triggers_ready) = (if pool > 0.0 { pool } else { 0.0 }, [Time::ZERO; _]);
        Ok((
            instance,
            Tail { pool, duration, triggers_ready, origin: cause.origin.copied(), parameters },
        ))
    }

    #[inline(always)]
    fn span(&self, frame: Frame, span: Span, to_span: ToSpan) -> Result<Time, Fault> {
        match span {
            Span::Fixed(time) => Ok(time),
            Span::Register(register) => {
                self.positive_span(self.registers.get(frame, Amount::Register(register)), to_span)
            }
        }
    }

    /// A duration or period in seconds as a span, which must be positive.
    #[inline]
    pub fn positive_span(&self, seconds: f64, to_span: ToSpan) -> Result<Time, Fault> {
        to_span(seconds).ok_or_else(|| {
            self.reasons().keep(Refusal::from(Code::InvalidDuration).comparing(seconds, 0.0))
        })
    }

    /// Adds an instance as the newest, if everything that it brings fits, and returns its slot.
    /// The caller then has pauses and attributes worked out.
    #[inline(always)]
    pub fn add_instance(
        &mut self,
        row: RowMut<'s>,
        effect: &Persistent,
        instance: &Instance,
        words: &[u64],
    ) -> Result<usize, Fault> {
        let (rules, room) = (self.rules, &self.rules.template_of(*row).room);
        if row.slots().len() >= room.instances {
            return Err(Code::EffectCapacity.into());
        }
        for attribute in effect.modifiers.iter().map(|it| rules.attribute(it.attribute)) {
            if row.modified_base(attribute.slot).is_none() {
                let base = self.base(row, attribute)?;
                if row.modified_count() >= room.modified {
                    return Err(Fault::about(Code::ModifierCapacity, attribute.id));
                }
                self.write.push_modified_base(row, attribute.slot, base);
            }
        }
        self.note_what_is_granted(row, effect);
        let slot = self.write.push_instance(row, instance, words, rules.keys());
        let flags = rules.program_at(*row, slot).flags;
        if !row.get(FLAGS).contains(flags) {
            self.write.replace_flags(row, Flags::empty(), flags);
            self.population.note_flags(*row);
        }
        let mut alike = rules.instances(*row, Key::effect(effect.id.index()));
        // An older instance has already found room for the same tags.
        if !effect.grant_tags.is_empty() && !alike.any(|(at, it)| at < slot && it.id == effect.id) {
            tags::check_capacity(rules, *row)?;
        }
        effect
            .grant_abilities
            .iter()
            .try_for_each(|it| self.abilities.keep_slot(self, row, *it))?;
        Ok(slot)
    }
}

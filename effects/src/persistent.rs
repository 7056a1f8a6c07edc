use abilium_core::catalog::{Clock, Occasion, Persistent, TriggerTime};
use abilium_core::{Code, EventKind, Id, InstanceId, Refusal, Short, Time, limits};
use abilium_storage::field::FLAGS;
use abilium_storage::{Flags, Instance, Key, RowMut, Scratch};

use crate::cause::Cause;
use crate::chains::{Deed, Incident, Measures, Telling, Topic};
use crate::context::{Context, Tail, Words};
use crate::events::News;
use crate::fault::Fault;
use crate::pausing::{EVERY_SLOT, pauses_others};
use crate::programs::{Amount, Kept, PersistentProgram, Span, ToSpan, duration_from, period_from};
use crate::registers::Frame;
use crate::separate::Stacks;
use crate::stacking::stack_for;
use crate::tags;
use crate::transaction::Transaction;

impl<'s> Transaction<'s> {
    #[inline(never)]
    pub(crate) fn apply_persistent(
        &mut self,
        row: RowMut<'s>,
        program: &PersistentProgram,
        cause: &Cause<'_, 's>,
        (frame, stacks): (Frame, u16),
    ) -> Result<InstanceId, Fault> {
        let (rules, now, mut words) = (self.rules, self.now, Words::new());
        let effect = rules[program.id].persistent().expect("it was lowered from one");
        self.mark_landing(row, abilium_core::Short::of(program.id), cause);
        let (mut instance, mut tail) = self.prepare(row, program, cause, frame, &mut words)?;
        let max = program.most_stacks_of(match program.most_stacks {
            Kept::Constant(max) => max,
            Kept::Capture(position) => self.registers.range(frame, &program.captures)[position],
        });
        instance.stacks = stacks.min(max);
        let (arriving, ends) = (instance.stacks, instance.expires);
        let deed = Deed { topic: Topic::Arrival(program.id), telling: Telling::Registers(frame) };
        if !effect.cleanse.is_empty() {
            self.cleanse(row, &effect.cleanse, (deed, cause.source_id));
        }
        if let Some(turn) = program.turn {
            words[program.modifiers.len() + turn] =
                self.displace_holders(row, (effect, turn), cause.source_id).to_bits();
        }
        let joined = stack_for(*row, effect, cause.source_id);
        let before = joined.map(|(slot, _)| Context::of(rules, *row, slot));
        let stacks_before = before.map_or(0, |it| it.stacks());
        if let Some((slot, rule)) = joined {
            instance =
                self.restacked(&row.instance(slot), &instance, (rule, max), program.clock)?;
        }
        if let Some(before) = before.filter(|it| it.kept_length().is_some()) {
            let last = if program.has_separate_stacks {
                ends.max(before.ends())
            } else {
                instance.expires
            };
            tail.length =
                if last == before.ends() { before.length() } else { last - program.clock.now(now) };
        }
        tail.pool = (tail.pool * f64::from(instance.stacks)).min(f64::MAX);
        tail.append_to(&mut words, rules, effect.id, |at| {
            // Others' earlier instants of this step reach it too, and must find it ready.
            let first = match effect.trigger_times[at] {
                TriggerTime::Ready(_) => now - Time::LONGEST,
                TriggerTime::Rolled(_) => now,
            };
            before.map_or(first, |it| it.trigger_time(at))
        });
        let with_stacks;
        let words: &[u64] = if program.has_separate_stacks {
            with_stacks = with_separate_stacks(
                (program, before),
                (&words, cause),
                (arriving, ends),
                &mut instance,
            );
            &with_stacks
        } else {
            &words
        };
        let slot = match joined {
            Some((slot, _)) => {
                self.write.replace_instance(row, slot, &instance, words, rules.keys());
                slot
            }
            None => self.add_instance(row, effect, &instance, words)?,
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
        if row.is(Flags::triggered_by(Occasion::Received)) {
            let incident = Incident::of(Occasion::Received, deed, cause.source_id);
            self.set_off_among(row, &incident, &|slot| {
                stacks_before > 0 || row.instance_id(slot) != id
            });
        }
        if !program.then.is_empty() {
            let lets: Scratch<f64, 8> =
                self.registers.range(frame, &program.lets).iter().copied().collect();
            self.apply_then(row, (program.id, program.then, &lets), cause, &Measures::INHERITED)?;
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
            self.span(frame, program.duration, (duration_from, program.clock))?,
            self.span(frame, program.period, (period_from, program.clock))?,
        );
        let parameters = cause.parameters;
        if parameters.len() > limits::PARAMETERS {
            return Err(Code::ParameterCapacity.into());
        }
        let (registers, now) = (&*self.registers, program.clock.now(self.now));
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
            expires: now + duration,
            next_pulse: now + period,
            period,
            periods: 0,
            parameters: parameters.len() as u8,
            has_origin: cause.origin.is_some(),
            is_reaction: cause.circumstances.is_reaction
                && cause
                    .ability
                    .get(self.rules.stamp)
                    .is_some_and(|it| !self.rules[it].tags.is_empty()),
        };
        let pool = registers.get(frame, program.pool);
        let pool = if pool > 0.0 { pool } else { 0.0 };
        Ok((
            instance,
            Tail { pool, duration, length: duration, origin: cause.origin.copied(), parameters },
        ))
    }

    #[inline(always)]
    fn span(
        &self,
        frame: Frame,
        span: Span,
        (to_span, clock): (ToSpan, Clock),
    ) -> Result<Time, Fault> {
        match span {
            Span::Fixed(time) => Ok(time),
            Span::Register(register) => self
                .positive_span(self.registers.get(frame, Amount::Register(register)), to_span)
                .map(|it| clock.whole(it)),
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
        if !(row.get(FLAGS) - Flags::IS_LIMITED).contains(flags) {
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

/// The whole context of an instance that so many stacks with this deadline join, or make. The first to
/// end give way to them.
#[inline(never)]
fn with_separate_stacks(
    (program, before): (&PersistentProgram, Option<Context<'_>>),
    (words, cause): (&[u64], &Cause<'_, '_>),
    (arriving, ends): (u16, Time),
    instance: &mut Instance,
) -> Scratch<u64, 64> {
    let mut stacks = before.map_or_else(|| Stacks::none(program), Stacks::of);
    stacks.resize((instance.stacks - arriving).into());
    let given =
        |name| cause.parameters.iter().find(|it| it.0 == name).map_or(0, |it| it.1.to_bits());
    let values = words[..program.layout.pool.into()].iter().copied();
    stacks.push(values.chain(program.later_parameters.iter().map(|name| given(*name))), ends);
    stacks.resize(instance.stacks.into());
    stacks.after(words.iter().copied(), instance)
}

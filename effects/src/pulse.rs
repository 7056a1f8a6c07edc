//! What an instance does each period: upkeep, aura and pulse.

use abilium_core::formula::Input;
use abilium_core::{Code, EventKind, Happening, InstanceId, Removal, Short, Subject, Time};
use abilium_storage::field::{EXPIRES, INSTANCE_ABILITY, SERIAL, SOURCE};
use abilium_storage::{Flags, Row, RowMut, Scratch};

use crate::cause::Cause;
use crate::chains::{Given, Measures, Pending, Reaction, Span};
use crate::context::Context;
use crate::damage::Blow;
use crate::events::News;
use crate::fault::Fault;
use crate::inputs::{Circumstances, Known, Surroundings};
use crate::instant::Dose;
use crate::programs::{Expression, InstantProgram, UpkeepProgram, period_from};
use crate::registers::Frame;
use crate::removal::Slots;
use crate::rules::Rules;
use crate::separate::add_older;
use crate::transaction::Transaction;

/// An instance's source as the step began: its captures, and what intercepts read.
pub(crate) type Gathering<'a> = Option<(&'a [f64], &'a Known)>;

/// Gives that by the instance's serial.
pub(crate) type Gather<'a> = &'a dyn Fn(u32) -> Gathering<'a>;

/// One instance at the end of a period.
struct Period<'a, 's> {
    row: RowMut<'s>,
    context: Context<'a>,
    cause: Cause<'a, 's>,
    /// Its captures with its source as the step began; or empty.
    gathered: &'a [f64],
}

/// Brings an instance's captures of its source up to date.
pub(crate) fn read_source<'r>(
    rules: &Rules,
    context: Context<'r>,
    (source, scene): (Row<'r>, Surroundings<'r>),
    captures: &mut [f64],
) {
    let inputs = context.inputs(Some(source), scene);
    for (input, value) in rules.effect_at(context.row, context.slot).captures.iter().zip(captures) {
        // Timed work cannot reach an owner, so that stays as the step began.
        let is_out_of_reach =
            matches!(input, Input::Owner(..)) && scene.rows.is_none() && source.bond().is_some();
        if input.subject() == Some(Subject::Source) && !is_out_of_reach {
            *value = inputs.value(rules, Some(context.row), *input).unwrap_or(*value);
        }
    }
}

impl<'a, 's: 'a> Period<'a, 's> {
    /// `source` is the source's row, if it is within reach.
    #[inline(always)]
    fn of(rules: &'a Rules, (row, slot): (RowMut<'s>, usize), source: Option<RowMut<'s>>) -> Self {
        let (source_id, ability) =
            (row.get(SOURCE.at(slot)), Short::from_bits(row.get(INSTANCE_ABILITY.at(slot))));
        let context = Context::of(rules, *row, slot);
        let circumstances = context.circumstances();
        let cause = Cause {
            source,
            source_id,
            ability,
            is_pulse: true,
            origin: None,
            parameters: &[],
            circumstances,
        };
        Self { row, context, cause, gathered: &[] }
    }
}

impl<'s> Transaction<'s> {
    /// Does something for an instance. `source` is its source's row, if that is within reach.
    #[inline(always)]
    fn with_period(
        &mut self,
        instance: (RowMut<'s>, usize),
        source: Option<RowMut<'s>>,
        gathered: Gathering<'_>,
        work: impl FnOnce(&mut Self, &Period<'_, 's>),
    ) {
        let mut period = Period::of(self.rules, instance, source);
        let with_attacker;
        if let Some((captures, known)) = gathered {
            let captured = source.is_none().then_some(Subject::Source);
            with_attacker = Circumstances { known, captured, ..*period.cause.circumstances };
            (period.gathered, period.cause.circumstances) = (captures, &with_attacker);
        }
        work(self, &period);
    }

    /// One period of an active instance.
    #[inline(always)]
    pub(crate) fn run_period(
        &mut self,
        (row, slot): (RowMut<'s>, usize),
        source: Option<RowMut<'s>>,
        gathered: Gathering<'_>,
    ) {
        self.with_period(
            (row, slot),
            source,
            gathered,
            #[inline(always)]
            |tx, period| {
                let program = period.context.program;
                if let Some(upkeep) = &program.upkeep
                    && tx.attempt(|tx| tx.pay_upkeep(period, upkeep)).is_err()
                {
                    return tx.remove_slots(row, &[slot as u16], Removal::Unpaid);
                }
                if program.aura.is_some() {
                    tx.radiate(row, slot);
                }
                match &program.live_period {
                    None => tx.try_pulse(period, 1.0),
                    Some(formula) => tx.pulse_and_renew(period, formula),
                }
            },
        );
    }

    /// A pulse that is refused changes nothing, and its instance goes on.
    #[inline(always)]
    fn try_pulse(&mut self, period: &Period<'_, 's>, share: f64) {
        let (row, effect) = (period.row, period.context.program.id);

        if let Err(fault) = self.attempt_with_draws_spent(
            [Some(row), None],
            #[inline(always)]
            |tx| tx.pulse(period, share),
        ) {
            self.emit(EventKind::PulseRefused, *row, |tx| {
                Happening::pulse_refused(effect, tx.refusal(fault))
            });
        }
    }

    #[inline(never)]
    fn try_pulse_in_part(&mut self, period: &Period<'_, 's>, share: f64) {
        self.try_pulse(period, share);
    }

    /// Pulses, and then works the period out again. One that is not positive leaves the last.
    #[inline(never)]
    fn pulse_and_renew(&mut self, period: &Period<'_, 's>, formula: &Expression) {
        let (row, instance) = (period.row, period.row.instance_id(period.context.slot));
        self.try_pulse_in_part(period, 1.0);
        let (Some(slot), Expression::Code(code, result)) = (row.slot_of(instance), formula) else {
            return;
        };
        let (context, frame) =
            (Context::of(self.rules, *row, slot), self.registers.push(code.registers));
        self.recall(&Period { context, ..*period }, frame, true);
        let seconds = self
            .work_out(code, frame, &period.cause, Some(row))
            .map(|()| self.registers.from(frame)[*result]);
        if let Some(span) = seconds.ok().and_then(period_from) {
            let clock = context.program.clock;
            self.write.set_rhythm(
                row,
                slot,
                clock.whole(span),
                clock.now(self.now) + clock.whole(span),
            );
        }
    }

    /// Gives the instances in these slots, which are due, their last pulse if they are about to end.
    /// Returns the slots of those that are still due.
    #[inline(never)]
    pub(crate) fn run_partial_pulses(
        &mut self,
        row: RowMut<'s>,
        slots: &[u16],
        gathered: Gather<'_>,
    ) -> Slots {
        let (rules, now, frame) = (self.rules, self.now, self.next_frame());
        let ids: Scratch<InstanceId, 8> =
            slots.iter().map(|slot| row.instance_id((*slot).into())).collect();
        let is_due = |slot: &usize| {
            row.get(EXPIRES.at(*slot)) <= rules.program_at(*row, *slot).clock.now(now)
        };
        if !std::mem::replace(&mut self.is_in_partial_pulse, true) {
            for &id in ids.iter() {
                let Some(slot) = row.slot_of(id).filter(is_due) else { continue };
                let Some(share) = last_share(Context::of(rules, *row, slot), now) else { continue };
                let (source, gathered) =
                    (self.find(row.get(SOURCE.at(slot))), gathered(row.get(SERIAL.at(slot))));
                self.with_period((row, slot), source, gathered, |tx, it| {
                    tx.try_pulse_in_part(it, share)
                });
                self.registers.pop_to(frame);
            }
            self.is_in_partial_pulse = false;
        }
        ids.iter()
            .filter_map(|id| row.slot_of(*id))
            .filter(is_due)
            .map(|slot| slot as u16)
            .collect()
    }

    /// The pulse of a new instance. `source` is the source's row, if it exists.
    #[inline(never)]
    pub(crate) fn pulse_on_apply(
        &mut self,
        row: RowMut<'s>,
        slot: usize,
        source: Option<RowMut<'s>>,
    ) -> Result<(), Fault> {
        self.pulse(&Period::of(self.rules, (row, slot), source), 1.0)
    }

    #[inline(always)]
    fn pulse(&mut self, period: &Period<'_, 's>, share: f64) -> Result<(), Fault> {
        let Period { row, context, ref cause, .. } = *period;
        let Some(pulse) = &context.program.pulse else { return Ok(()) };
        let frame = self.registers.push(pulse.registers);
        if !row.carries(pulse.needs) {
            return Err(Code::MissingFragment.into());
        }
        let (holds, stacks) = if context.program.has_separate_stacks {
            (self.sum_separate_stacks(period, pulse, frame)?, 1)
        } else {
            self.recall(period, frame, context.program.is_live);
            (self.work_out_instant(row, pulse, cause, frame)?, context.stacks())
        };
        if !holds {
            return Ok(());
        }
        if self.wants(EventKind::Pulsed, *row) {
            let news = News::Pulsed {
                effect: Short::of(pulse.id),
                instance: row.instance_id(context.slot),
                lets: self.keep_lets(frame, &pulse.lets),
            };
            self.report(row, news);
        }

        let blow = &Blow {
            row,
            cause,
            effect: Short::of(pulse.id),
            frame,
            lets: &pulse.lets,
            is_heard: pulse.is_heard,
        };
        let dose = Dose { stacks, weight: f64::from(stacks) * share };
        if pulse.then.is_empty() {
            self.execute(blow, pulse, dose).map(drop)
        } else {
            self.execute_with_then(blow, (context, pulse), dose)
        }
    }

    /// The pulse can end its own instance, so what its `then` needs of that is copied first.
    #[inline(never)]
    fn execute_with_then(
        &mut self,
        blow: &Blow<'_, 's>,
        (context, pulse): (Context<'_>, &InstantProgram),
        dose: Dose,
    ) -> Result<(), Fault> {
        let mark = self.reactions.mark();
        let mut reaction =
            self.reaction_in_sources_name(context, pulse.then, &Measures([Given::No; 4]));
        let done = self.execute(blow, pulse, dose)?;
        if self.keeps_trails() {
            reaction.link.trail = self.trail_of_landing(blow.row.id(), Some(blow.effect));
        }
        let queue = &mut *self.reactions;
        let (parameters, values) = (queue.parameters.len(), queue.values.len());
        queue.parameters.extend_from_within(reaction.parameters.range());
        done.measures().add_to(&self.rules.measured, &mut queue.parameters, parameters);
        queue.values.extend_from_slice(self.registers.range(blow.frame, blow.lets));
        let (parameters, values) =
            (Span::since(parameters, &queue.parameters), Span::since(values, &queue.values));
        queue.pending.extend(self.link.can_go_deeper().then_some(Pending::Reaction(Reaction {
            parameters,
            values,
            ..reaction
        })));
        queue.drop_unused(mark);
        Ok(())
    }

    /// Works the pulse out for each stack, and leaves their sum in the frame. Returns whether any counts.
    #[inline(never)]
    fn sum_separate_stacks(
        &mut self,
        period: &Period<'_, 's>,
        pulse: &InstantProgram,
        frame: Frame,
    ) -> Result<bool, Fault> {
        let (own, mut any) = (self.registers.push(pulse.registers), false);
        for stack in period.context.separate_stacks() {
            stack.recall(self.registers.from(own));
            if self.work_out_instant(period.row, pulse, &period.cause, own)? {
                if self.keeps_trails() {
                    self.registers.workings.gather((own, frame), pulse.registers, !any);
                }
                let (sum, own) = self.registers.from(frame).split_at_mut(pulse.registers);
                if std::mem::replace(&mut any, true) {
                    add_older(pulse, own, sum);
                }
                sum.copy_from_slice(&own[..pulse.registers]);
            }
        }
        Ok(any)
    }

    /// Puts the instance's memory in the frame's first registers.
    #[inline(always)]
    fn recall(&mut self, period: &Period<'_, 's>, frame: Frame, is_live: bool) {
        period.context.recall(self.registers.from(frame));
        if is_live {
            let (scene, memory) = (self.surroundings(), self.registers.from(frame));
            memory[..period.gathered.len()].copy_from_slice(period.gathered);
            if let Some(source) = period.cause.source {
                read_source(self.rules, period.context, (*source, scene), memory);
            }
        }
    }

    #[inline(never)]
    fn pay_upkeep(&mut self, period: &Period<'_, 's>, upkeep: &UpkeepProgram) -> Result<(), Fault> {
        let (row, frame) = (period.row, self.registers.push(upkeep.code.registers));
        self.recall(period, frame, period.context.program.is_live);
        self.work_out(&upkeep.code, frame, &period.cause, Some(row))?;
        for &(attribute, amount) in &upkeep.costs {
            let (attribute, amount) =
                (self.rules.attribute(attribute), self.registers.get(frame, amount));
            if !attribute.affords(*row, self.base(row, attribute)?, amount) {
                return Err(Code::CannotAfford.into());
            }
            self.add_to_base(row, attribute, -amount)?;
        }
        Ok(())
    }
}

/// The share of a period that has passed, if an instance that is due ends with a pulse for it.
fn last_share(context: Context<'_>, now: Time) -> Option<f64> {
    let Context { program, row, slot } = context;
    let (now, instance) = (program.clock.now(now), row.instance(slot));
    let goes_on = context.ends() > now || context.duration().is_some() && instance.stacks > 1;
    if !program.has_partial_pulse || goes_on || row.is_paused(slot) || row.is(Flags::DEAD) {
        return None;
    }
    let passed = instance.period - now.until(instance.next_pulse);
    share_of(passed, instance.period, instance.periods.into())
}

/// What a partial pulse is scaled by, if there is one after so many whole periods.
pub(crate) fn share_of(passed: Time, period: Time, periods: i64) -> Option<f64> {
    // Each period is rounded down, so a duration of whole periods can leave that much over.
    (passed.ticks() > periods + 1).then(|| passed.ticks() as f64 / period.ticks() as f64)
}

//! What an instance does each period: upkeep, aura and pulse.

use abilium_core::{Code, EventKind, Happening, Removal, Short, Subject, Time};
use abilium_storage::field::{INSTANCE_ABILITY, SOURCE};
use abilium_storage::{Row, RowMut};

use crate::cause::Cause;
use crate::chains::{Given, Measures, Pending, Reaction, Span};
use crate::context::Context;
use crate::damage::Blow;
use crate::events::News;
use crate::fault::Fault;
use crate::inputs::{Circumstances, Known};
use crate::programs::{InstantProgram, UpkeepProgram};
use crate::rules::Rules;
use crate::separate::add_older;
use crate::transaction::{Frame, Transaction};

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
    (source, now): (Row<'r>, Time),
    captures: &mut [f64],
) {
    let inputs = context.inputs(Some(source), now);
    for (input, value) in rules.effect_at(context.row, context.slot).captures.iter().zip(captures) {
        if input.subject() == Some(Subject::Source) {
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
    /// One period of an active instance, in timed work. `gathered` is its source as the step began: its
    /// captures, and what intercepts read.
    #[inline(always)]
    pub(crate) fn run_period(
        &mut self,
        row: RowMut<'s>,
        slot: usize,
        gathered: Option<(&[f64], &Known)>,
    ) {
        let source = (row.get(SOURCE.at(slot)) == row.id()).then_some(row);
        let mut period = Period::of(self.rules, (row, slot), source);
        let with_attacker;
        if let Some((captures, known)) = gathered {
            let captured = source.is_none().then_some(Subject::Source);
            with_attacker = Circumstances { known, captured, ..*period.cause.circumstances };
            (period.gathered, period.cause.circumstances) = (captures, &with_attacker);
        }
        let (period, program) = (&period, period.context.program);
        if let Some(upkeep) = &program.upkeep
            && self.attempt(|tx| tx.pay_upkeep(period, upkeep)).is_err()
        {
            return self.remove_slots(row, &[slot as u16], Removal::Unpaid);
        }
        if program.aura.is_some() {
            self.radiate(row, slot);
        }
        if let Err(fault) = self.attempt_with_draws_spent([Some(row), None], |tx| tx.pulse(period))
        {
            self.emit(EventKind::PulseRefused, *row, |tx| {
                Happening::pulse_refused(program.id, tx.refusal(fault))
            });
        }
    }

    /// The pulse of a new instance. `source` is the source's row, if it exists.
    #[inline(never)]
    pub(crate) fn pulse_on_apply(
        &mut self,
        row: RowMut<'s>,
        slot: usize,
        source: Option<RowMut<'s>>,
    ) -> Result<(), Fault> {
        self.pulse(&Period::of(self.rules, (row, slot), source))
    }

    #[inline(always)]
    fn pulse(&mut self, period: &Period<'_, 's>) -> Result<(), Fault> {
        let Period { row, context, ref cause, .. } = *period;
        let Some(pulse) = &context.program.pulse else { return Ok(()) };
        let frame = self.registers.push(pulse.registers);
        if !row.carries(pulse.needs) {
            return Err(Code::MissingFragment.into());
        }
        let (holds, stacks) = if context.program.has_separate_stacks {
            (self.sum_separate_stacks(period, pulse, frame)?, 1)
        } else {
            self.recall(period, frame);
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
        if pulse.then.is_empty() {
            self.execute(blow, pulse, stacks).map(drop)
        } else {
            self.execute_with_then(blow, (context, pulse), stacks)
        }
    }

    /// The pulse can end its own instance, so what its `then` needs of that is copied first.
    #[inline(never)]
    fn execute_with_then(
        &mut self,
        blow: &Blow<'_, 's>,
        (context, pulse): (Context<'_>, &InstantProgram),
        stacks: u16,
    ) -> Result<(), Fault> {
        let mark = self.reactions.mark();
        let reaction =
            self.reaction_in_sources_name(context, pulse.then, &Measures([Given::No; 4]));
        let done = self.execute(blow, pulse, stacks)?;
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
    fn recall(&mut self, period: &Period<'_, 's>, frame: Frame) {
        let memory = self.registers.from(frame);
        period.context.recall(memory);
        if period.context.program.is_live {
            match period.cause.source {
                Some(source) => {
                    read_source(self.rules, period.context, (*source, self.now), memory)
                }
                None => memory[..period.gathered.len()].copy_from_slice(period.gathered),
            }
        }
    }

    #[inline(never)]
    fn pay_upkeep(&mut self, period: &Period<'_, 's>, upkeep: &UpkeepProgram) -> Result<(), Fault> {
        let (row, frame) = (period.row, self.registers.push(upkeep.code.registers));
        self.recall(period, frame);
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

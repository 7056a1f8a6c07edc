//! What an instance does each period: upkeep, aura and pulse.

use abilium_core::{Code, EventKind, Happening, Removal, Short, Subject};
use abilium_storage::field::{INSTANCE_ABILITY, SOURCE, STACKS};
use abilium_storage::{Row, RowMut};

use crate::cause::Cause;
use crate::context::Context;
use crate::events::News;
use crate::fault::Fault;
use crate::inputs;
use crate::programs::{self, UpkeepProgram};
use crate::rules::Rules;
use crate::transaction::{Frame, Transaction};

/// One instance at the end of a period.
struct Period<'a, 's> {
    row: RowMut<'s>,
    slot: usize,
    context: Context<'a>,
    cause: Cause<'a, 's>,
    /// Its captures with its source as the step began; or empty.
    gathered: &'a [f64],
}

/// Brings an instance's captures of its source up to date.
pub(crate) fn read_source(
    rules: &Rules,
    (row, slot): (Row<'_>, usize),
    source: Row<'_>,
    captures: &mut [f64],
) {
    for (input, value) in rules.effect_at(row, slot).captures.iter().zip(captures) {
        if input.subject() == Some(Subject::Source) {
            *value = inputs::read(rules, source, *input).unwrap_or(*value);
        }
    }
}

impl<'a, 's: 'a> Period<'a, 's> {
    /// `source` is the source's row, if it is within reach.
    #[inline(always)]
    fn of(
        rules: &'a Rules,
        (row, slot): (RowMut<'s>, usize),
        source: Option<RowMut<'s>>,
        gathered: &'a [f64],
    ) -> Self {
        let (source_id, ability) =
            (row.get(SOURCE.at(slot)), Short::from_bits(row.get(INSTANCE_ABILITY.at(slot))));
        let cause = Cause {
            source,
            source_id,
            ability,
            is_pulse: true,
            origin: None,
            parameters: &[],
            captured: None,
        };
        Self { row, slot, context: Context::of(rules, *row, slot), cause, gathered }
    }
}

impl<'s> Transaction<'s> {
    /// One period of an active instance, in timed work. `gathered` is its source as the step began.
    #[inline(always)]
    pub(crate) fn run_period(&mut self, row: RowMut<'s>, slot: usize, gathered: &[f64]) {
        let source = (row.get(SOURCE.at(slot)) == row.id()).then_some(row);
        let period = &Period::of(self.rules, (row, slot), source, gathered);
        let program = period.context.program;
        if let Some(upkeep) = &program.upkeep
            && self.attempt(|tx| tx.pay_upkeep(period, upkeep)).is_err()
        {
            return self.remove_slots(row, &[slot as u16], Removal::Unpaid);
        }
        if let Some(aura) = program.aura {
            self.radiate(row, slot, aura);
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
        self.pulse(&Period::of(self.rules, (row, slot), source, &[]))
    }

    #[inline(always)]
    fn pulse(&mut self, period: &Period<'_, 's>) -> Result<(), Fault> {
        let Period { row, slot, context, ref cause, .. } = *period;
        let Some(pulse) = &context.program.pulse else { return Ok(()) };
        if !row.carries(pulse.needs) {
            return Err(Code::MissingFragment.into());
        }
        let frame = self.work_out_from_memory(period, &pulse.code, pulse.registers)?;
        if self.wants(EventKind::Pulsed, *row) {
            let news = News::Pulsed {
                effect: Short::of(pulse.id),
                instance: row.instance_id(slot),
                lets: self.keep_lets(frame, &pulse.lets),
            };
            self.report(row, news);
        }
        self.execute(row, pulse, cause, frame, row.get(STACKS.at(slot)))
    }

    #[inline(always)]
    fn work_out_from_memory(
        &mut self,
        period: &Period<'_, 's>,
        code: &programs::Code,
        registers: usize,
    ) -> Result<Frame, Fault> {
        let frame = self.registers.push(registers);
        let memory = self.registers.from(frame);
        period.context.recall(memory);
        if period.context.program.is_live {
            match period.cause.source {
                Some(source) => {
                    read_source(self.rules, (*period.row, period.slot), *source, memory)
                }
                None => memory[..period.gathered.len()].copy_from_slice(period.gathered),
            }
        }
        self.work_out(code, frame, &period.cause, Some(period.row)).map(|()| frame)
    }

    #[inline(never)]
    fn pay_upkeep(&mut self, period: &Period<'_, 's>, upkeep: &UpkeepProgram) -> Result<(), Fault> {
        let (row, frame) =
            (period.row, self.work_out_from_memory(period, &upkeep.code, upkeep.code.registers)?);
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

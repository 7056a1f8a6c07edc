//! Who applies an effect, and working its formulas out on their behalf.

use abilium_core::{AbilityId, Position, Short, StableId};
use abilium_storage::field::RANDOM;
use abilium_storage::{Numbers, Row, RowMut};
use hecs::Entity;

use crate::fault::Fault;
use crate::inputs::{Captured, Inputs, Parameters};
use crate::programs::{Code, Expression, Machine};
use crate::transaction::{Frame, Transaction};

/// Who applies an effect, and with what.
#[derive(Clone, Copy)]
pub struct Cause<'a, 's> {
    /// `None` if the source is gone, or is out of reach of timed work.
    pub source: Option<RowMut<'s>>,
    pub source_id: StableId,
    pub ability: Short<AbilityId>,
    /// A pulse draws from its holder's stream. Anything else draws from its source's, if that exists.
    pub is_pulse: bool,
    pub origin: Option<&'a Position>,
    pub parameters: &'a Parameters,
    /// What to read in place of the source.
    pub captured: Option<&'a Captured<'a>>,
}

impl<'a, 's: 'a> Cause<'a, 's> {
    /// A source that is read as it is.
    #[inline(always)]
    pub fn new(source: RowMut<'s>, parameters: &'a Parameters) -> Self {
        let (source_id, ability) = (source.id(), Short::NONE);
        Self {
            source: Some(source),
            source_id,
            ability,
            is_pulse: false,
            origin: None,
            parameters,
            captured: None,
        }
    }

    #[inline(always)]
    fn inputs(&self) -> Inputs<'a> {
        let source = self.source.filter(|_| self.captured.is_none()).map(|it| *it);
        Inputs { source, captured: self.captured, parameters: self.parameters, has_defaults: false }
    }
}

impl<'s> Transaction<'s> {
    /// The handle of the source, if it exists.
    #[inline(always)]
    pub(crate) fn source_of(&self, cause: &Cause<'_, 's>) -> Option<Entity> {
        match cause.source {
            Some(source) => Some(source.entity()),
            None => self.population.entity(cause.source_id),
        }
    }

    /// Runs code, which may draw, on the registers from `frame` on.
    #[inline(always)]
    pub(crate) fn work_out(
        &mut self,
        code: &Code,
        frame: Frame,
        cause: &Cause<'_, 's>,
        target: Option<RowMut<'s>>,
    ) -> Result<(), Fault> {
        if code.is_empty() { Ok(()) } else { self.run_code(code, frame, cause, target) }
    }

    #[inline(never)]
    fn run_code(
        &mut self,
        code: &Code,
        frame: Frame,
        cause: &Cause<'_, 's>,
        target: Option<RowMut<'s>>,
    ) -> Result<(), Fault> {
        let (rules, is_drawing) = (self.rules, code.draws && !self.previewing);
        let drawer = || cause.source.filter(|_| !cause.is_pulse).or(target);
        let target = target.map(|it| *it);
        let mut machine = Machine {
            source: cause.inputs().source.map_or(Numbers::NONE, Row::values),
            target: target.map_or(Numbers::NONE, Row::values),
            stream: if is_drawing { drawer().map(|row| row.get(RANDOM)) } else { None },
            supply: |input| cause.inputs().value(rules, target, input),
            missing: None,
        };
        let outcome = machine.run(code, self.registers.from(frame));
        // Even if it failed, since the caller may keep the draws spent.
        if let Some(stream) = machine.stream
            && let Some(row) = drawer()
        {
            self.write.set(row, RANDOM, stream);
        }
        outcome.map_err(|missing| cause.inputs().failure(target, missing))
    }

    /// The value of an expression, which may draw.
    #[inline]
    pub fn evaluate(
        &mut self,
        expression: &Expression,
        cause: &Cause<'_, 's>,
        target: Option<RowMut<'s>>,
    ) -> Result<f64, Fault> {
        match expression {
            Expression::Constant(value) => Ok(*value),
            Expression::Code(code, result) => {
                let frame = self.registers.push(code.registers);
                let outcome = self.work_out(code, frame, cause, target);
                self.registers.pop_to(frame);
                outcome.map(|()| self.registers.from(frame)[*result])
            }
        }
    }
}

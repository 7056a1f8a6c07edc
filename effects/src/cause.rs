//! Who applies an effect, and working its formulas out on their behalf.

use abilium_core::{AbilityId, Position, Short, StableId, Subject};
use abilium_storage::RowMut;
use abilium_storage::field::RANDOM;
use hecs::Entity;

use crate::fault::Fault;
use crate::inputs::{Circumstances, Inputs, Parameters, Surroundings, numbers};
use crate::programs::{Code, Expression, Guard, Machine};
use crate::registers::Frame;
use crate::transaction::Transaction;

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
    pub circumstances: &'a Circumstances<'a>,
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
            circumstances: &Circumstances::PLAIN,
        }
    }

    /// Where the source stands; or where it stood, if it is read as captured and that is known.
    pub(crate) fn source_position(&self) -> Option<Position> {
        let origin = self.origin.filter(|_| self.circumstances.captured == Some(Subject::Source));
        origin.copied().or(self.source.map(|it| it.position()))
    }

    #[inline(always)]
    pub(crate) fn inputs(&self, scene: Surroundings<'a>) -> Inputs<'a> {
        let Self { source, source_id, ability, origin, parameters, circumstances, is_pulse: _ } =
            *self;
        Inputs {
            source: source.map(|it| *it),
            source_id,
            ability,
            origin,
            parameters,
            circumstances,
            scene,
        }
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
        if code.reads_owner {
            cause.source.into_iter().for_each(|source| self.see_owner(source));
        }
        let (rules, is_drawing) = (self.rules, code.draws && !self.previewing);
        let (now, population, reach) = (self.now, self.population, self.reach);
        let scene = || reach.surroundings(now, population);
        let drawer = || cause.source.filter(|_| !cause.is_pulse).or(target);
        let stream = if is_drawing { drawer().map(|row| row.get(RANDOM)) } else { None };
        if self.explains_either(cause, target) {
            self.observe((code, frame), (cause.inputs(scene()), target.map(|it| *it)), stream);
        }
        let target = target.map(|it| *it);
        let [source, values] = numbers(cause.source.map(|it| *it), target, cause.circumstances);
        let mut machine = Machine {
            source,
            target: values,
            stream,
            supply: |input| cause.inputs(scene()).value(rules, target, input),
            missing: None,
        };
        let outcome = machine.run(code, self.registers.from(frame));
        // Even if it failed, since the caller may keep the draws spent.
        if let Some(stream) = machine.stream
            && let Some(row) = drawer()
        {
            self.write.set(row, RANDOM, stream);
        }
        outcome.map_err(|missing| cause.inputs(scene()).failure(target, missing))
    }

    /// Works out the `let` values and the `when`, and returns whether that holds.
    #[inline(never)]
    pub(crate) fn passes(
        &mut self,
        guard: &Guard,
        frame: Frame,
        cause: &Cause<'_, 's>,
        target: Option<RowMut<'s>>,
    ) -> Result<bool, Fault> {
        self.run_code(&guard.code, frame, cause, target)?;
        Ok(self.registers.from(frame)[guard.holds] != 0.0)
    }

    /// The value of an expression, which may draw.
    #[inline]
    pub fn evaluate(
        &mut self,
        expression: &Expression,
        cause: &Cause<'_, 's>,
        target: Option<RowMut<'s>>,
    ) -> Result<f64, Fault> {
        self.evaluate_after(&[], expression, cause, target)
    }

    /// The same, for one that starts with these `let` values in its registers.
    #[inline(always)]
    pub(crate) fn evaluate_after(
        &mut self,
        lets: &[f64],
        expression: &Expression,
        cause: &Cause<'_, 's>,
        target: Option<RowMut<'s>>,
    ) -> Result<f64, Fault> {
        match expression {
            Expression::Constant(value) => Ok(*value),
            Expression::Code(code, result) => {
                let frame = self.registers.push(code.registers);
                self.registers.from(frame).iter_mut().zip(lets).for_each(|(to, from)| *to = *from);
                let outcome = self.work_out(code, frame, cause, target);
                self.registers.pop_to(frame);
                outcome.map(|()| self.registers.from(frame)[*result])
            }
        }
    }
}

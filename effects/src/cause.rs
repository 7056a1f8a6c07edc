//! Who applies an effect, and working its formulas out on their behalf.

use abilium_core::{AbilityId, Position, Short, StableId};
use abilium_storage::RowMut;
use abilium_storage::field::RANDOM;
use hecs::Entity;

use crate::fault::Fault;
use crate::inputs::{Inputs, Parameters};
use crate::programs::{Code, Expression};
use crate::transaction::{Frame, Transaction};

/// Who applies an effect, and with what.
#[derive(Clone, Copy)]
pub struct Cause<'a, 's> {
    /// `None` if the source is gone, or is out of reach of timed work.
    pub source: Option<RowMut<'s>>,
    pub source_id: StableId,
    /// Whose stream the formulas draw from; `None` for the recipient's.
    pub drawer: Option<RowMut<'s>>,
    pub ability: Short<AbilityId>,
    pub origin: Option<Position>,
    pub inputs: Inputs<'a>,
}

impl<'a, 's: 'a> Cause<'a, 's> {
    /// A source that is read as it is.
    #[inline(always)]
    pub fn new(source: RowMut<'s>, parameters: &'a Parameters) -> Self {
        Self {
            source: Some(source),
            source_id: source.id(),
            drawer: Some(source),
            ability: Short::NONE,
            origin: None,
            inputs: Inputs::of(*source, parameters),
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
        if code.is_empty() {
            return Ok(());
        }
        let drawer = cause.drawer.or(target).filter(|_| code.draws && !self.previewing);
        let mut stream = drawer.map(|row| row.get(RANDOM));
        let (registers, target) = (self.registers.from(frame), target.as_deref().copied());
        cause.inputs.run(self.rules, code, target, registers, stream.as_mut())?;
        drawer
            .zip(stream)
            .into_iter()
            .for_each(|(row, stream)| self.write.set(row, RANDOM, stream));
        Ok(())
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

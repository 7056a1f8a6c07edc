//! `heal`: intercepts, then health. What does not fit is overheal.

use abilium_core::catalog::Occasion;
use abilium_core::{Code, EventKind, Short, rounding};
use abilium_storage::Flags;

use crate::damage::{Blow, Dealt};
use crate::events::News;
use crate::explain::{Explanation, StepKind};
use crate::fault::Fault;
use crate::programs::Amount;
use crate::transaction::Transaction;

impl<'s> Transaction<'s> {
    #[inline(never)]
    pub(crate) fn heal(
        &mut self,
        blow: &Blow<'_, 's>,
        magnitude: Amount,
        weight: f64,
    ) -> Result<Dealt, Fault> {
        let (row, health) = (blow.row, self.rules.health.as_ref().ok_or(Code::NoHealth)?);
        let given = self.registers.get(blow.frame, magnitude);
        let mut amount =
            Some((given * weight).max(0.0)).filter(|it| it.is_finite()).ok_or(Code::NotFinite)?;
        let mut explanation = self.explains_either(blow.cause, Some(row)).then(|| {
            let mut explanation = self.explain_heal(
                blow,
                (magnitude, &|it| it.heal.as_ref()),
                [given, given * weight],
            );
            explanation.add_change(StepKind::Floor, amount);
            explanation
        });
        if row.is(Flags::triggered_by(Occasion::IncomingHealing)) {
            let incoming = blow.incoming(Occasion::IncomingHealing, self.context_of(blow));
            amount =
                self.intercept_whole(&incoming, amount, Short::NONE, explanation.as_mut_slice())?;
        }
        let (old, overkill) = (self.base(row, health)?, self.overkill(row, health).max(0.0));
        // Not simply the maximum, since the minimum wins if they cross.
        let ceiling = self.bounds_for_write(row, health).clamp(f64::INFINITY);
        let overheal = (old + amount - overkill - ceiling).clamp(0.0, amount);
        let gained = self.write_base(row, health, old + amount)? - old;
        self.report_healed(blow, gained);
        explanation
            .into_iter()
            .for_each(|it| self.finish_explaining_heal(it, overkill, [old, gained]));
        let dealt = Dealt { amount, rest: overheal };
        self.set_off_both(blow, [Occasion::Healed, Occasion::DealtHealing], (dealt, 0));
        Ok(dealt)
    }

    /// `overkill` and `old` are what health was below its minimum, and at, before it `gained`.
    #[cold]
    pub(crate) fn finish_explaining_heal(
        &mut self,
        mut explanation: Explanation,
        overkill: f64,
        [old, gained]: [f64; 2],
    ) {
        explanation.add_change(StepKind::Overkill, (explanation.health() - overkill).max(0.0));
        let is_whole = rounding::are_alike(old + explanation.health(), old + gained);
        match explanation.steps.last_mut().filter(|_| is_whole) {
            // Adding to health has only rounded it.
            Some(last) => last.after = gained,
            None => explanation.add(StepKind::Overheal, gained, None),
        }
        self.events.push_explanation(explanation);
    }

    #[inline(always)]
    pub(crate) fn report_healed(
        &mut self,
        &Blow { row, cause, effect, .. }: &Blow<'_, 's>,
        amount: f64,
    ) {
        if amount > 0.0 && self.wants(EventKind::Healed, *row) {
            self.report(
                row,
                News::Healed {
                    source: self.source_of(cause),
                    effect,
                    ability: cause.ability,
                    amount,
                },
            );
        }
    }
}

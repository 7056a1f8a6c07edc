//! `heal`: intercepts, then health. What does not fit is overheal.

use abilium_core::catalog::Occasion;
use abilium_core::{Code, EventKind, Short};
use abilium_storage::Flags;

use crate::damage::{Blow, Dealt};
use crate::events::News;
use crate::fault::Fault;
use crate::transaction::Transaction;

impl<'s> Transaction<'s> {
    #[inline(never)]
    pub(crate) fn heal(&mut self, blow: &Blow<'_, 's>, amount: f64) -> Result<Dealt, Fault> {
        let (row, health) = (blow.row, self.rules.health.as_ref().ok_or(Code::NoHealth)?);
        let mut amount =
            Some(amount.max(0.0)).filter(|it| it.is_finite()).ok_or(Code::NotFinite)?;
        if row.is(Flags::triggered_by(Occasion::IncomingHealing)) {
            let incoming = blow.incoming(Occasion::IncomingHealing, self.context_of(blow));
            amount = self.intercept_whole(&incoming, amount, Short::NONE)?;
        }
        let (old, overkill) = (self.base(row, health)?, self.overkill(row, health).max(0.0));
        let overheal =
            (old + amount - overkill - self.bounds_for_write(row, health).max).clamp(0.0, amount);
        let gained = self.write_base(row, health, old + amount)? - old;
        self.report_healed(blow, gained);
        let dealt = Dealt { amount, rest: overheal };
        self.set_off_both(blow, [Occasion::Healed, Occasion::DealtHealing], (dealt, 0));
        Ok(dealt)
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

//! A template's rules for refilling attributes.

use abilium_core::Time;
use abilium_storage::field::REGEN_DUE;
use abilium_storage::{Flags, Hint, RowMut};

use crate::inputs::own_value;
use crate::programs::RegenProgram;
use crate::transaction::Transaction;

impl<'s> Transaction<'s> {
    /// Starts each rule's first interval.
    pub fn start_regeneration(&mut self, row: RowMut<'s>) {
        for (position, rule) in self.rules.regeneration(*row).iter().enumerate() {
            self.write.set(row, REGEN_DUE.at(position), self.now + rule.every);
            self.write.wake_by(row, self.now + rule.every, Hint::REGEN);
        }
    }

    #[inline(always)]
    fn payment(&self, row: RowMut<'s>, rule: &RegenProgram) -> Option<f64> {
        own_value(self.rules, *row, &rule.amount).filter(|_| !row.is(Flags::DEAD))
    }

    /// Whether paying the rule now would change its attribute.
    pub(crate) fn would_pay(&self, row: RowMut<'s>, rule: &RegenProgram) -> bool {
        let attribute = &rule.attribute;
        self.payment(row, rule).zip(self.base(row, attribute).ok()).is_some_and(|(amount, old)| {
            let new = attribute.bounds(*row).clamp(attribute.less(*row, old, -amount));
            new.is_finite() && new != old
        })
    }

    /// Pays the rules that are due, in timed work, and returns when the next one is.
    #[inline(always)]
    pub(crate) fn regenerate(&mut self, row: RowMut<'s>) -> Time {
        let (rules, now, mut soonest) = (self.rules.regeneration(*row), self.now, Time::FOREVER);
        if rules.is_empty() {
            return soonest;
        }
        for (rule, beat) in rules.iter().zip(row.beats()) {
            let mut due = beat.get();
            if due <= now {
                // Neither is over 100 years, so the sum fits.
                due = Time::from_ticks(now.ticks() + rule.every.ticks());
                beat.set(due);
                if let Some(amount) = self.payment(row, rule) {
                    // A sum too large to hold is refused before it is written, and pays nothing.
                    let _ = self.add_to_base(row, &rule.attribute, amount);
                }
            }
            soonest = soonest.min(due);
        }
        soonest
    }
}

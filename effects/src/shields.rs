//! What takes damage before health does: the pools of instances, and `absorbed_by` attributes.

use abilium_core::{DamageTypeId, Removal, Short, rounding};
use abilium_storage::field::EXPIRES;
use abilium_storage::{Flags, Key, RowMut, Scratch};

use crate::context::Context;
use crate::explain::{Explanation, StepKind};
use crate::fault::Fault;
use crate::programs::AttributeProgram;
use crate::transaction::Transaction;

impl<'s> Transaction<'s> {
    /// Drains the active shields that cover the type, soonest expiry first. Returns what is left of
    /// the damage, and whether one ran out.
    #[inline(never)]
    pub(crate) fn drain_shields(
        &mut self,
        row: RowMut<'s>,
        damage_type: Short<DamageTypeId>,
        mut rest: f64,
        mut explanation: Option<&mut Explanation>,
    ) -> (f64, bool) {
        let (rules, damage_type) = (self.rules, damage_type.get(self.rules.stamp));
        let covering = rules.active(*row, Key::flags(Flags::ABSORBS)).filter(|(_, effect)| {
            effect.absorb.as_ref().is_some_and(|absorb| {
                absorb.types.is_empty() || damage_type.is_some_and(|id| absorb.types.contains(&id))
            })
        });
        let mut shields: Scratch<_, 16> =
            covering.map(|(slot, _)| (row.get(EXPIRES.at(slot)), slot)).collect();
        shields.sort_unstable();
        let mut ran_out = false;
        for &(_, slot) in shields.iter() {
            if rest <= 0.0 {
                break;
            }
            let context = Context::of(rules, *row, slot);
            let pool = context.pool().unwrap_or(0.0);
            let left = rounding::drained(pool, rest, 0.0);
            rest = if left < 0.0 { -left } else { 0.0 };
            ran_out |= left <= 0.0;
            explanation
                .iter_mut()
                .for_each(|it| it.add_change(StepKind::Shield(context.program.id), rest));
            let word = context.program.layout.pool.into();
            self.write.set_context_word(
                row,
                slot,
                word,
                if left > 0.0 { left.to_bits() } else { 0 },
            );
        }
        (rest, ran_out)
    }

    pub(crate) fn remove_spent_shields(&mut self, row: RowMut<'s>) {
        let rules = self.rules;
        self.remove_where(row, Key::flags(Flags::ABSORBS), Removal::Depleted, |slot, _| {
            Context::of(rules, *row, slot).pool() == Some(0.0)
        });
    }

    /// Takes damage from an attribute, as far as its floor. Returns what is left of the damage.
    #[inline(never)]
    pub(crate) fn drain_attribute(
        &mut self,
        row: RowMut<'s>,
        attribute: &AttributeProgram,
        amount: f64,
    ) -> Result<f64, Fault> {
        let (base, floor) = (self.base(row, attribute)?, attribute.floor(*row));
        if amount <= 0.0 || base <= floor {
            return Ok(amount);
        }
        let left = attribute.less(*row, base, amount);
        self.write_base(row, attribute, if left < floor { floor } else { left })?;
        Ok(if left < floor { amount - (base - floor) } else { 0.0 })
    }
}

//! The rules of abilities that effects set in motion.

use abilium_core::catalog::{Clock, TimerChange, Timers};
use abilium_core::{AbilityId, Ending};
use abilium_effects::{AbilityRules, Fault, Rules, Transaction};
use abilium_storage::{Row, RowMut};

use crate::{casts, charges, cooldowns, grants, stances};

pub struct ForEffects;

impl AbilityRules for ForEffects {
    fn is_granted(&self, rules: &Rules, row: Row<'_>, ability: AbilityId) -> bool {
        grants::granted_slot(rules, row, ability).is_some()
    }

    fn keep_slot<'s>(
        &self,
        tx: &mut Transaction<'s>,
        row: RowMut<'s>,
        ability: AbilityId,
    ) -> Result<(), Fault> {
        grants::keep_slot(tx, row, ability).map(drop)
    }

    fn change_timer<'s>(
        &self,
        tx: &mut Transaction<'s>,
        row: RowMut<'s>,
        change: (&Timers, TimerChange),
        amount: f64,
    ) -> Result<(), Fault> {
        cooldowns::change_timer(tx, row, change, amount)
    }

    fn tick<'s>(&self, tx: &mut Transaction<'s>, row: RowMut<'s>, clock: Clock) {
        cooldowns::tick(tx, row, clock);
    }

    fn recount_charges<'s>(&self, tx: &mut Transaction<'s>, row: RowMut<'s>) {
        charges::recount(tx, row, tx.now);
    }

    fn end_lost_stance<'s>(
        &self,
        tx: &mut Transaction<'s>,
        row: RowMut<'s>,
        ability: AbilityId,
    ) -> bool {
        tx.rules[ability].toggle
            && !self.is_granted(tx.rules, *row, ability)
            && stances::turn_off(tx, row, ability)
    }

    fn check_cast<'s>(&self, tx: &mut Transaction<'s>, row: RowMut<'s>) {
        casts::hindrance(tx.rules, *row)
            .into_iter()
            .filter(|_| !row.is(abilium_storage::Flags::PROXY))
            .for_each(|ending| casts::end_cast(tx, row, ending));
    }

    fn interrupt<'s>(&self, tx: &mut Transaction<'s>, row: RowMut<'s>) {
        casts::end_cast(tx, row, Ending::Interrupted);
    }
}

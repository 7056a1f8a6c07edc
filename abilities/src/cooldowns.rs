//! An ability's own cooldown, and what effects do to timers. Nothing counts down: each is a deadline.

use abilium_core::Time;
use abilium_core::catalog::TimerChange;
use abilium_effects::{Fault, Transaction};
use abilium_storage::RowMut;
use abilium_storage::field::{READY, RECHARGED};

use crate::{charges, groups};

/// A cooldown or cast time in seconds as a span. Zero or less means none.
#[inline(always)]
pub fn span(seconds: f64) -> Time {
    Time::from_seconds(seconds).clamp(Time::ZERO, Time::LONGEST)
}

/// One entry of an effect's `cooldowns`. An ability that the entity does not have is left alone.
pub(crate) fn change_timer<'s>(
    tx: &mut Transaction<'s>,
    row: RowMut<'s>,
    change: TimerChange,
    amount: f64,
) -> Result<(), Fault> {
    let now = tx.now;
    let shift = Time::from_seconds(amount).clamp(Time::ZERO - Time::LONGEST, Time::LONGEST);
    let moved = |left: Time, most: Time| {
        if left > Time::ZERO { (left + shift).clamp(Time::ZERO, most) } else { left }
    };
    let ability = match change {
        TimerChange::SetGroup(group) => return groups::start(tx, row, group, span(amount)),
        TimerChange::AddToGroup(group) => {
            return groups::start(
                tx,
                row,
                group,
                moved(groups::left(*row, group, now), Time::LONGEST),
            );
        }
        TimerChange::AddToAbility(id)
        | TimerChange::SetAbility(id)
        | TimerChange::AddCharges(id) => &tx.rules[id],
    };
    let Some(slot) = row.grant_slot(ability.id) else { return Ok(()) };
    let (ready, recharged) = (READY.at(slot), RECHARGED.at(slot));
    match change {
        TimerChange::SetAbility(_) => tx.write.set(row, ready, now + span(amount)),
        TimerChange::AddToAbility(_) => {
            tx.write.set(row, ready, now + moved(now.until(row.get(ready)), Time::LONGEST));
        }
        _ => {}
    }
    let Some(rule) = ability.charges else { return Ok(()) };
    let (held, next) = charges::in_hand(rule, row.get(recharged), now);
    match change {
        TimerChange::AddToAbility(_) => {
            // A delay never takes back a charge that is in hand.
            let most = rule.recovery.times((rule.max - held).into());
            tx.write.set(row, recharged, now + moved(now.until(row.get(recharged)), most));
        }
        TimerChange::AddCharges(_) => {
            let next = if next > Time::ZERO { next } else { rule.recovery };
            let held = (f64::from(held) + amount.round()) as u8;
            tx.write.set(row, recharged, charges::all_back_at(rule, held, next, now));
        }
        _ => {}
    }
    Ok(())
}

//! An ability's own cooldown, and what effects do to timers. Nothing counts down: each is a deadline.

use abilium_core::catalog::{TimerChange, Timers};
use abilium_core::{AbilityId, Time};
use abilium_effects::{Fault, Transaction};
use abilium_storage::RowMut;
use abilium_storage::field::{GRANT, READY, RECHARGED};

use crate::charges::{self, Rule};
use crate::groups;

/// A cooldown or cast time in seconds as a span. Zero or less means none.
#[inline(always)]
pub fn span(seconds: f64) -> Time {
    Time::from_seconds(seconds).clamp(Time::ZERO, Time::LONGEST)
}

/// What is left of a timer once so many seconds are added. One that is not running stays so.
fn moved(left: Time, seconds: f64, most: Time) -> Time {
    let shift = Time::from_seconds(seconds).clamp(Time::ZERO - Time::LONGEST, Time::LONGEST);
    if left > Time::ZERO { (left + shift).clamp(Time::ZERO, most) } else { left }
}

/// One entry of an effect's `cooldowns`. An ability that the entity does not have is left alone.
pub(crate) fn change_timer<'s>(
    tx: &mut Transaction<'s>,
    row: RowMut<'s>,
    (timers, change): (&Timers, TimerChange),
    amount: f64,
) -> Result<(), Fault> {
    let rules = tx.rules;
    match timers {
        &Timers::Group(group) if change == TimerChange::Set => {
            return groups::start(tx, row, group, span(amount));
        }
        &Timers::Group(group) => {
            return groups::start(
                tx,
                row,
                group,
                moved(groups::left(*row, group, tx.now), amount, Time::LONGEST),
            );
        }
        Timers::Ability(id) => row
            .grant_slot(*id)
            .into_iter()
            .for_each(|slot| change_grant(tx, (row, slot), change, amount)),
        Timers::Tagged(queries) => {
            let tags = |slot| &rules[rules.id::<AbilityId>(row.get(GRANT.at(slot)))].tags;
            let slots = (0..row.grant_count())
                .filter(|slot| queries.iter().any(|it| it.matches_any(tags(*slot))));
            slots.for_each(|slot| change_grant(tx, (row, slot), change, amount));
        }
    }
    Ok(())
}

fn change_grant<'s>(
    tx: &mut Transaction<'s>,
    (row, slot): (RowMut<'s>, usize),
    change: TimerChange,
    amount: f64,
) {
    let (now, ready, recharged) = (tx.now, READY.at(slot), RECHARGED.at(slot));
    match change {
        TimerChange::Set => return tx.write.set(row, ready, now + span(amount)),
        TimerChange::Add => {
            tx.write.set(row, ready, now + moved(now.until(row.get(ready)), amount, Time::LONGEST))
        }
        TimerChange::Charges => {}
    }
    let Some(rule) = Rule::on(tx.rules, *row, tx.rules.id(row.get(GRANT.at(slot)))) else { return };
    let ((held, next), owed) =
        (rule.in_hand(row.get(recharged), now), now.until(row.get(recharged)));
    if change == TimerChange::Add {
        // A delay never takes back a charge that is in hand.
        let most = rule.recovery.times((rule.max - held).into()).max(owed);
        tx.write.set(row, recharged, now + moved(owed, amount, most));
    } else {
        charges::set(
            tx,
            (row, slot),
            rule,
            (((f64::from(held) + amount.round()) as u8, next), now),
        );
    }
}

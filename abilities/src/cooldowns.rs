//! An ability's own cooldown, and what effects do to timers. Nothing counts down: each is a deadline.

use abilium_core::catalog::{Ability, Clock, TimerChange, Timers};
use abilium_core::{AbilityId, Time};
use abilium_effects::{Fault, Rules, Transaction};

use abilium_storage::field::{GRANT, READY, RECHARGED};
use abilium_storage::{Row, RowMut};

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

/// What is left of a cooldown after a change, and its whole length. Both are 0 if it is not running.
fn changed(
    (left, length): (Time, Time),
    (change, seconds): (TimerChange, f64),
    clock: Clock,
) -> (Time, Time) {
    let left = clock.whole(if change == TimerChange::Set {
        span(seconds)
    } else {
        moved(left, seconds, Time::LONGEST)
    });
    (left, length.max(left))
}

/// The whole length of the cooldown in a slot, which is running.
pub fn length(rules: &Rules, row: Row<'_>, slot: usize) -> Time {
    let ability = &rules[rules.id::<AbilityId>(row.get(GRANT.at(slot)))];
    row.cooldown_length(slot).or_else(|| fixed_length(ability)).unwrap_or_default()
}

pub fn fixed_length(ability: &Ability) -> Option<Time> {
    Some(ability.clock.whole(span(ability.cooldown.as_ref()?.constant()?)))
}

/// Moves the cooldowns and recoveries that are on a clock on by one tick.
pub(crate) fn tick<'s>(tx: &mut Transaction<'s>, row: RowMut<'s>, clock: Clock) {
    let rules = tx.rules;
    let is_on_it =
        |slot: &usize| rules[rules.id::<AbilityId>(row.get(GRANT.at(*slot)))].clock == clock;
    let timers = (0..row.grant_count())
        .filter(is_on_it)
        .flat_map(|slot| [READY.at(slot), RECHARGED.at(slot)]);
    for timer in timers.filter(|timer| row.get(*timer) > Clock::NOW) {
        tx.write.set(row, timer, Clock::ticked(row.get(timer)));
    }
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
        &Timers::Group(group) => {
            return groups::run(tx, row, group, |timer| {
                changed(timer, (change, amount), Clock::Seconds)
            });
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
    let clock = tx.rules[tx.rules.id::<AbilityId>(row.get(GRANT.at(slot)))].clock;
    let (now, ready, recharged) = (clock.now(tx.now), READY.at(slot), RECHARGED.at(slot));
    if change != TimerChange::Charges {
        let running =
            (row.get(ready) > now).then(|| (row.get(ready) - now, length(tx.rules, *row, slot)));
        let (left, length) = changed(running.unwrap_or_default(), (change, amount), clock);
        tx.write.set(row, ready, now + left);
        tx.write.set_cooldown_length(row, slot, Some(length));
    }
    if change == TimerChange::Set {
        return;
    }
    let Some(rule) = Rule::on(tx.rules, *row, tx.rules.id(row.get(GRANT.at(slot)))) else { return };
    let ((held, next), owed) =
        (rule.in_hand(row.get(recharged), now), now.until(row.get(recharged)));
    if change == TimerChange::Add {
        // A delay never takes back a charge that is in hand.
        let most = rule.recovery.times((rule.max - held).into()).max(owed);
        tx.write.set(row, recharged, now + clock.whole(moved(owed, amount, most)));
    } else {
        charges::set(
            tx,
            (row, slot),
            rule,
            (((f64::from(held) + amount.round()) as u8, next), now),
        );
    }
}

//! Cooldowns, groups and charges. Nothing counts down: each is worked out from a deadline.

use abilium_core::catalog::{Charges, TimerChange};
use abilium_core::{About, Code, GroupId, Refusal, Time};
use abilium_storage::field::{READY, RECHARGED};
use abilium_storage::{Row, RowMut};

use crate::Transaction;

/// The time left until a deadline, or zero.
#[inline(always)]
pub fn left(deadline: Time, now: Time) -> Time {
    (deadline - now).max(Time::ZERO)
}

/// A cooldown or cast time in seconds as a span. Zero or less means none.
#[inline(always)]
pub fn span(seconds: f64) -> Time {
    Time::from_seconds(seconds).clamp(Time::ZERO, Time::LONGEST)
}

/// The time left on a group.
pub fn group_left(row: Row<'_>, group: GroupId, now: Time) -> Time {
    row.group_slot(group, now).map_or(Time::ZERO, |(_, ready)| left(ready, now))
}

/// The charges in hand, and the time until the next one; zero when full.
pub fn charges(rule: Charges, recharged: Time, now: Time) -> (u8, Time) {
    let (owed, recovery) = (left(recharged, now).ticks(), rule.recovery.ticks());
    let missing = (owed + recovery - 1) / recovery;
    let next = if missing == 0 { 0 } else { owed - (missing - 1) * recovery };
    ((i64::from(rule.max) - missing).max(0) as u8, Time::from_ticks(next))
}

/// When all charges are back, if `held` are in hand and the next takes `next`.
pub fn recharged_at(rule: Charges, held: u8, next: Time, now: Time) -> Time {
    match rule.max.saturating_sub(held) {
        0 => now,
        missing => now + next + rule.recovery.times(i64::from(missing) - 1),
    }
}

impl<'s> Transaction<'s> {
    /// Gives a group this much time from now.
    #[inline]
    pub fn start_group(
        &mut self,
        row: RowMut<'s>,
        group: GroupId,
        time: Time,
    ) -> Result<(), Refusal> {
        match row.group_slot(group, self.now) {
            Some((slot, _)) => self.write.set_group(row, slot, group, self.now + time),
            None if time == Time::ZERO => {}
            None => return Err(Refusal::from(Code::GroupCapacity).about(About::Group(group))),
        }
        Ok(())
    }

    /// One entry of an effect's `cooldowns`. An ability that the entity does not have is left alone.
    pub(crate) fn change_timer(
        &mut self,
        row: RowMut<'s>,
        change: TimerChange,
        amount: f64,
    ) -> Result<(), Refusal> {
        let now = self.now;
        let shift = Time::from_seconds(amount).clamp(Time::ZERO - Time::LONGEST, Time::LONGEST);
        let moved = |left: Time, most: Time| {
            if left > Time::ZERO { (left + shift).clamp(Time::ZERO, most) } else { left }
        };
        let ability = match change {
            TimerChange::SetGroup(group) => return self.start_group(row, group, span(amount)),
            TimerChange::AddToGroup(group) => {
                return self.start_group(
                    row,
                    group,
                    moved(group_left(*row, group, now), Time::LONGEST),
                );
            }
            TimerChange::AddToAbility(id)
            | TimerChange::SetAbility(id)
            | TimerChange::AddCharges(id) => &self.rules[id],
        };
        let Some(slot) = row.grant_slot(ability.id) else { return Ok(()) };
        let (ready, recharged) = (READY.at(slot), RECHARGED.at(slot));
        match change {
            TimerChange::SetAbility(_) => self.write.set(row, ready, now + span(amount)),
            TimerChange::AddToAbility(_) => {
                self.write.set(row, ready, now + moved(left(row.get(ready), now), Time::LONGEST));
            }
            _ => {}
        }
        let Some(rule) = ability.charges else { return Ok(()) };
        let (held, next) = charges(rule, row.get(recharged), now);
        match change {
            TimerChange::AddToAbility(_) => {
                // A delay never takes back a charge that is in hand.
                let most = rule.recovery.times((rule.max - held).into());
                self.write.set(row, recharged, now + moved(left(row.get(recharged), now), most));
            }
            TimerChange::AddCharges(_) => {
                let next = if next > Time::ZERO { next } else { rule.recovery };
                let held = (f64::from(held) + amount.round()) as u8;
                self.write.set(row, recharged, recharged_at(rule, held, next, now));
            }
            _ => {}
        }
        Ok(())
    }
}

//! Passing over timed work: that which would change nothing, and a backlog that the host gives up.

use abilium_core::{Removal, Time};
use abilium_storage::field::{EXPIRES, NEXT_PULSE, PERIOD, REGEN_BEAT, REGEN_DUE};
use abilium_storage::{Flags, RowMut};

use crate::transaction::Transaction;

/// How many beats from `next` on fall before `horizon`.
fn beats_before(horizon: Time, next: Time, every: Time) -> i64 {
    if next < horizon { ((horizon - next).ticks() - 1) / every.ticks() + 1 } else { 0 }
}

impl<'s> Transaction<'s> {
    /// Passes over what is due by `until` and before the first thing that could change the entity.
    #[inline(never)]
    pub(super) fn skip_idle_work(&mut self, row: RowMut<'s>, until: Time) {
        let mut horizon = until + Time::from_ticks(1);
        for slot in 0..row.instance_count() {
            let is_idle = row.is_paused(slot) || row.is(Flags::DEAD);
            let pulse = if is_idle { Time::FOREVER } else { row.get(NEXT_PULSE.at(slot)) };
            horizon = horizon.min(pulse).min(row.get(EXPIRES.at(slot)));
        }
        for (position, rule) in self.rules.regeneration(*row).iter().enumerate() {
            let due = row.get(REGEN_DUE.at(position));
            if due < horizon && self.would_pay(row, rule) {
                horizon = due;
            }
        }
        self.skip_to(row, horizon);
        self.write.commit();
    }

    /// Gives up all the timed work that the entity owes. The instances whose time has run out end.
    pub fn drop_backlog(&mut self, row: RowMut<'s>) {
        let now = self.now;
        self.is_refusable = false;
        self.remove_where(row, Removal::Expired, |slot, _| row.get(EXPIRES.at(slot)) <= now);
        self.skip_to(row, now + Time::from_ticks(1));
        self.reschedule(row);
    }

    fn skip_to(&mut self, row: RowMut<'s>, horizon: Time) {
        for (position, rule) in self.rules.regeneration(*row).iter().enumerate() {
            let due = row.get(REGEN_DUE.at(position));
            if let beats @ 1.. = beats_before(horizon, due, rule.every) {
                self.write.set(row, REGEN_BEAT.at(position), due + rule.every.times(beats));
            }
        }
        for slot in 0..row.instance_count() {
            let (next, period) = (row.get(NEXT_PULSE.at(slot)), row.get(PERIOD.at(slot)));
            if let beats @ 1.. = beats_before(horizon, next, period) {
                self.write.skip_periods(row, slot, beats);
            }
        }
    }
}

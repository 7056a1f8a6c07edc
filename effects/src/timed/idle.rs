//! Passing over timed work: that which would change nothing, and a backlog that the host gives up.

use abilium_core::{Removal, Time};
use abilium_storage::field::{EXPIRES, INSTANCE_DUE, NEXT_PULSE, PERIOD, REGEN_BEAT, REGEN_DUE};
use abilium_storage::{Flags, Key, RowMut, Scratch};

use crate::context::Context;
use crate::transaction::Transaction;

const TICK: Time = Time::from_ticks(1);

/// How many beats from `next` on fall before `horizon`.
fn beats_before(horizon: Time, next: Time, every: Time) -> i64 {
    if next < horizon { ((horizon - next).ticks() - 1) / every.ticks() + 1 } else { 0 }
}

impl<'s> Transaction<'s> {
    /// Passes over what is due by `until` and before the first thing that could change the entity.
    /// `soonest` is what [`Row::soonest_instance`](abilium_storage::Row::soonest_instance) gives.
    #[inline(never)]
    pub(super) fn skip_idle_work(&mut self, row: RowMut<'s>, soonest: (Time, usize), until: Time) {
        let next_change = |slot| {
            let is_idle = row.is_paused(slot) || row.is(Flags::DEAD);
            row.get(if is_idle { EXPIRES } else { INSTANCE_DUE }.at(slot))
        };
        // The soonest is seldom idle, and then no other has to be looked at.
        let (mut horizon, mut from) =
            (row.bond().map_or(Time::FOREVER, |bond| bond.ends).min(until + TICK), 0);
        if soonest.0 <= until {
            horizon = horizon.min(next_change(soonest.1));
        }
        while let Some(slot) = row.next_due(from, horizon - TICK) {
            (horizon, from) = (horizon.min(next_change(slot)), slot + 1);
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
        let rules = self.rules;
        self.remove_where(row, Key::ANY, Removal::Expired, |slot, _| {
            Context::of(rules, *row, slot).ends() <= now
        });
        let thinned: Scratch<_, 16> = row
            .slots()
            .filter(|slot| row.get(EXPIRES.at(*slot)) <= now)
            .map(|it| it as u16)
            .collect();
        self.expire_slots(row, &thinned, &|_| None);
        self.end_summon_if_due(row);
        self.skip_to(row, now + TICK);
        self.reschedule(row);
    }

    fn skip_to(&mut self, row: RowMut<'s>, horizon: Time) {
        for (position, rule) in self.rules.regeneration(*row).iter().enumerate() {
            let due = row.get(REGEN_DUE.at(position));
            if let beats @ 1.. = beats_before(horizon, due, rule.every) {
                self.write.set(row, REGEN_BEAT.at(position), due + rule.every.times(beats));
            }
        }
        for slot in row.slots_due(0, horizon - TICK) {
            let (next, period) = (row.get(NEXT_PULSE.at(slot)), row.get(PERIOD.at(slot)));
            if let beats @ 1.. = beats_before(horizon, next, period) {
                self.write.skip_periods(row, slot, beats);
            }
        }
    }
}

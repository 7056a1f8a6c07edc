//! The timed work that is plain enough to skip the transaction.

use abilium_core::{Event, EventKind, Happening, Lets, Time, limits};
use abilium_storage::field::{EFFECT, INSTANCE_DUE, TEMPLATE};
use abilium_storage::{Chunk, Flags, RowMut};

use super::entity::{Allowance, Catchup, sooner, soonest_instance, soonest_regen};
use crate::plain::PlainRegen;
use crate::{Rules, Stage};

/// The shortcuts that are open in one step.
pub(super) struct Shortcuts<'s> {
    rules: &'s Rules,
    now: Time,
    elapsed: Time,
    /// By template; empty if regeneration has to be reported or counted.
    regen: &'s [Option<PlainRegen>],
    /// False if damage has to be reported.
    takes_pulses: bool,
    reports_pulses: bool,
}

impl<'s> Shortcuts<'s> {
    pub fn new(stage: Stage<'s>, allowance: Allowance) -> Self {
        let (rules, wants) = (stage.rules, |kind| stage.subscriptions.wants(kind));
        let is_silent = !wants(EventKind::AttributeChanged);
        let is_within_budget = allowance.instants as usize >= limits::REGEN_RULES;
        Self {
            rules,
            now: stage.now,
            elapsed: allowance.elapsed,
            regen: if is_silent && is_within_budget { &rules.plain_regen } else { &[] },
            takes_pulses: is_silent && !wants(EventKind::Damaged),
            reports_pulses: wants(EventKind::Pulsed),
        }
    }

    /// Does an entity's work if that is only plain regeneration, or only one plain pulse. Returns
    /// whether none is left.
    #[inline(always)]
    pub fn finish(&self, row: RowMut<'_>, catchup: &mut Catchup<'_, '_>) -> bool {
        if row.is(Flags::OWES_INSTANTS | Flags::BUSY) {
            return false;
        }
        let (due, slot) = soonest_instance(*row);
        let next = if due > self.now {
            self.regen_of(row.get(TEMPLATE)).map(|regen| (regen.pay(row, self.now), (due, slot)))
        } else {
            self.lone_pulse(row, slot, catchup)
        };
        let Some((regen, instances)) = next else { return false };
        let (due, hint) = sooner(regen, instances);
        row.sleep_until(due, hint);
        due > self.now
    }

    /// Pays the chunk's entities that are due only to regenerate.
    #[inline(never)]
    pub fn regenerate_resting(&self, chunk: &mut Chunk<'_>) {
        let now = self.now;
        chunk.for_each_resting(now, |it| self.regen_of(it.template)?.pay_resting(it, now));
    }

    #[inline(always)]
    fn regen_of(&self, template: u16) -> Option<&'s PlainRegen> {
        let regen = self.regen.get(usize::from(template))?.as_ref();
        regen.filter(|regen| regen.ticks_once_in(self.elapsed))
    }

    /// Returns the next regeneration and the next instance.
    #[inline(always)]
    fn lone_pulse(
        &self,
        row: RowMut<'_>,
        slot: usize,
        catchup: &mut Catchup<'_, '_>,
    ) -> Option<(Time, (Time, usize))> {
        let (regen, instance) = (soonest_regen(self.rules, *row), row.instance(slot));
        let mut others = (Time::FOREVER, 0);
        for other in 0..row.instance_count() {
            let due = row.get(INSTANCE_DUE.at(other));
            others = std::hint::select_unpredictable(
                (due < others.0) & (other != slot),
                (due, other),
                others,
            );
        }
        if regen.min(others.0).min(instance.expires) <= self.now || instance.period < self.elapsed {
            return None;
        }
        let due = self.pulse(row, slot, catchup)?;
        Some((regen, std::hint::select_unpredictable(due < others.0, (due, slot), others)))
    }

    /// Runs the pulse that is due in `slot`, if it is plain. Returns the instance's new due time.
    #[inline(always)]
    pub fn pulse(
        &self,
        row: RowMut<'_>,
        slot: usize,
        catchup: &mut Catchup<'_, '_>,
    ) -> Option<Time> {
        let pulse = self.rules.traits_at(*row, slot).plain_pulse.as_ref()?;
        let instance = row.instance(slot);
        if !self.takes_pulses
            || instance.next_pulse > instance.expires
            || !pulse.strike(self.rules, row, slot, instance.stacks)
        {
            return None;
        }
        if self.reports_pulses {
            self.report_pulse(row, slot, catchup);
        }
        Some(row.complete_period_for_good(slot))
    }

    #[inline(never)]
    fn report_pulse(&self, row: RowMut<'_>, slot: usize, catchup: &mut Catchup<'_, '_>) {
        let instance = row.instance(slot);
        let what = Happening::pulsed(
            self.rules.id(row.get(EFFECT.at(slot))),
            instance.id(),
            Lets::default(),
        );
        catchup.tx.outbox.events.push(Event::new(instance.next_pulse, row.entity(), what));
        catchup.event_owners.push(row.id());
    }
}

//! One entity's timed work, instant by instant.

use abilium_core::{Refusal, StableId, Time};
use abilium_storage::field::{FLAGS, INSTANCE, INSTANCE_DUE, PERIODS, REGEN_DUE};
use abilium_storage::{Flags, Hint, Row, RowMut};
use hecs::Entity;

use super::gather::Gathered;
use super::shortcuts::Shortcuts;
use super::worker::Batch;
use crate::attributes::own_formula;
use crate::{Rules, Transaction};

/// How much one step may ask of an entity.
#[derive(Clone, Copy)]
pub struct Allowance {
    /// The most instants that it works through.
    pub instants: u32,
    /// The step's length.
    pub elapsed: Time,
}

/// The sooner of an entity's next regeneration and next instance, as a deadline.
#[inline(always)]
pub(super) fn sooner(regen: Time, (due, slot): (Time, usize)) -> (Time, Hint) {
    let for_regen = if due == Time::FOREVER { Hint::REGEN_ALONE } else { Hint::REGEN };
    if due <= regen { (due, Hint::instance(slot)) } else { (regen, for_regen) }
}

/// The soonest due time among the instances, and the oldest slot that has it.
#[inline(always)]
pub(super) fn soonest_instance(row: Row<'_>) -> (Time, usize) {
    let mut soonest = (Time::FOREVER, 0);
    for slot in 0..row.instance_count() {
        let due = row.get(INSTANCE_DUE.at(slot));
        soonest = std::hint::select_unpredictable(due < soonest.0, (due, slot), soonest);
    }
    soonest
}

#[inline(always)]
pub(super) fn soonest_regen(rules: &Rules, row: Row<'_>) -> Time {
    (0..rules.template_of(row).regen.len())
        .fold(Time::FOREVER, |soonest, rule| soonest.min(row.get(REGEN_DUE.at(rule))))
}

/// When the entity next has timed work or a cast to resolve.
pub fn next_deadline(rules: &Rules, row: Row<'_>) -> Time {
    let cast = row.cast().map_or(Time::FOREVER, |cast| cast.due());
    soonest_regen(rules, row).min(soonest_instance(row).0).min(cast)
}

/// Brings entities up to the present.
pub(super) struct Catchup<'s, 'o> {
    pub tx: Transaction<'s>,
    pub until: Time,
    pub budget: u32,
    pub gathered: &'o Gathered,
    pub event_owners: &'o mut Vec<StableId>,
    pub batches: &'o mut Vec<Batch>,
    pub casts: &'o mut Vec<Entity>,
}

impl<'s> Catchup<'s, '_> {
    #[inline(never)]
    pub fn entity(&mut self, row: RowMut<'s>, offset: u16, shortcuts: &Shortcuts<'_>) {
        let (mut regen, mut instances) =
            (soonest_regen(self.tx.rules, *row), soonest_instance(*row));
        let (mut instants, mut last) = (0, Time::FOREVER);
        while regen.min(instances.0) <= self.until {
            let at = regen.min(instances.0);
            instants += u32::from(at != last);
            if instants > self.budget {
                break;
            }
            last = at;
            if regen == at || shortcuts.pulse(row, instances.1, self).is_none() {
                self.instant(row, offset, at);
                self.event_owners.resize(self.tx.outbox.events.len(), row.id());
                regen = soonest_regen(self.tx.rules, *row);
            }
            instances = soonest_instance(*row);
        }
        let (due, hint) = sooner(regen, instances);
        let owes = due <= self.until;
        if owes != row.is(Flags::OWES_INSTANTS) {
            row.set_for_good(FLAGS, row.get(FLAGS) ^ Flags::OWES_INSTANTS);
        }
        let cast = row.cast().map_or(Time::FOREVER, |cast| cast.due());
        if cast <= self.until && !owes {
            self.casts.push(row.entity());
        }
        row.sleep_until(due.min(cast), if cast < due { Hint::CAST } else { hint });
    }

    /// Everything that is due at one moment: regeneration, pulses, expiries, then the death check.
    #[inline(never)]
    fn instant(&mut self, row: RowMut<'s>, offset: u16, at: Time) {
        let (gathered, first_reaction) = (self.gathered, self.tx.outbox.reactions.pending.len());
        self.tx.now = at;
        let outcome: Result<(), Refusal> = self.tx.run(|tx| {
            tx.regenerate(row);
            while let Some(slot) = next_period(*row, at) {
                tx.complete_period(row, slot, gathered.of(offset, row.instance(slot).serial));
            }
            tx.expire(row);
            Ok(())
        });
        outcome.expect("timed work is never refused as a whole");
        let reactions = first_reaction..self.tx.outbox.reactions.pending.len();
        if !reactions.is_empty() {
            self.batches.push(Batch { owner: row.id(), time: at, reactions });
        }
    }
}

/// The oldest instance with a period that ends at `at`. It is looked for afresh each time, because
/// a pulse can remove instances.
fn next_period(row: Row<'_>, at: Time) -> Option<usize> {
    (0..row.instance_count())
        .find(|&slot| row.get(INSTANCE_DUE.at(slot)) <= at && row.instance(slot).next_pulse <= at)
}

impl<'s> Transaction<'s> {
    fn regenerate(&mut self, row: RowMut<'s>) {
        let rules = self.rules;
        for (position, rule) in rules.template_of(*row).regen.iter().enumerate() {
            if row.get(REGEN_DUE.at(position)) > self.now {
                continue;
            }
            self.write.set(row, REGEN_DUE.at(position), self.now + rule.every);
            let (attribute, amount) =
                (&rules[rule.attribute], own_formula(rules, *row, &rule.amount));
            if amount.is_finite() && !row.is(Flags::DEAD) {
                // A sum too large to hold is refused before it is written, and pays nothing.
                let _ = self
                    .base(row, attribute)
                    .and_then(|base| self.write_base(row, attribute, base + amount));
            }
        }
    }

    fn complete_period(&mut self, row: RowMut<'s>, slot: usize, gathered: &[f64]) {
        let instance = row.instance(slot);
        self.write.postpone(row, slot, instance.next_pulse + instance.period, instance.expires);
        self.write.set(row, INSTANCE.at(slot).then(PERIODS), instance.periods.saturating_add(1));
        if !row.is_paused(slot) && !row.is(Flags::DEAD) {
            self.run_period(row, slot, gathered);
        }
    }
}

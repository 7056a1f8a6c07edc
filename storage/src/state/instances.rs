//! Instances of persistent effects, kept in slots from oldest to newest.

use std::hint::select_unpredictable;

use abilium_core::{AbilityId, EffectId, InstanceId, Short, StableId, Time};

use super::deadline::Hint;
use super::spill::SpillKey;
use crate::binding::row::{Row, RowMut};
use crate::journal::Writer;
use crate::layout::field::{
    BODIES, CONTEXT, EXPIRES, Field, HEADS, INSTANCE_COUNT, INSTANCE_DUE, LAST_INSTANCE, MARKS,
    NEXT_PULSE, PERIOD, PERIODS, SERIAL,
};
use crate::layout::fragments::{
    INLINE_CONTEXT, INLINE_INSTANCES, InstanceBody, InstanceHead, Marks,
};

/// One instance, apart from its id, its context and whether it is paused.
#[derive(Clone, Copy, Debug)]
pub struct Instance {
    pub effect: Short<EffectId>,
    /// The ability that applied it.
    pub ability: Short<AbilityId>,
    pub source: StableId,
    pub stacks: u16,
    pub expires: Time,
    /// [`Time::FOREVER`] without a period.
    pub next_pulse: Time,
    pub period: Time,
    /// Periods completed.
    pub periods: u32,
    /// How many the context holds.
    pub parameters: u8,
    /// Whether the context holds one.
    pub has_origin: bool,
}

impl Row<'_> {
    #[inline(always)]
    pub fn instance_count(self) -> usize {
        self.get(INSTANCE_COUNT).into()
    }

    #[inline]
    pub fn instance(self, slot: usize) -> Instance {
        let InstanceHead { effect, stacks, ability, parameters, marks, due: _ } =
            self.get(HEADS.at(slot));
        let InstanceBody { expires, next_pulse, period, source, periods, serial: _, context: _ } =
            self.get(BODIES.at(slot));
        let (effect, ability) = (Short::from_bits(effect), Short::from_bits(ability));
        let has_origin = marks.contains(Marks::HAS_ORIGIN);
        Instance {
            effect,
            ability,
            source,
            stacks,
            expires,
            next_pulse,
            period,
            periods,
            parameters,
            has_origin,
        }
    }

    #[inline(always)]
    pub fn instance_id(self, slot: usize) -> InstanceId {
        InstanceId::from_bits(self.get(SERIAL.at(slot)).into())
    }

    #[inline(always)]
    pub fn is_paused(self, slot: usize) -> bool {
        self.get(MARKS.at(slot)).contains(Marks::PAUSED)
    }

    /// The slot of the instance with this id.
    pub fn slot_of(self, id: InstanceId) -> Option<usize> {
        (0..self.instance_count()).find(|&slot| self.instance_id(slot) == id)
    }

    /// The soonest due time among the instances, and the oldest slot that has it.
    #[inline(always)]
    pub fn soonest_instance(self) -> (Time, usize) {
        let (count, mut soonest) = (self.instance_count(), (Time::FOREVER, 0));
        if count == 0 {
            return soonest;
        }
        // Which is soonest cannot be foreseen, and nor can how many there are.
        for slot in 0..INLINE_INSTANCES {
            let due = self.get(INSTANCE_DUE.at(slot));
            soonest =
                select_unpredictable((slot < count) & (due < soonest.0), (due, slot), soonest);
        }
        for slot in INLINE_INSTANCES..count {
            soonest = soonest.min((self.get(INSTANCE_DUE.at(slot)), slot));
        }
        soonest
    }

    #[inline(always)]
    fn context_field(self, slot: usize, index: usize) -> Field<u64> {
        match index.checked_sub(INLINE_CONTEXT) {
            None => CONTEXT.at(slot).at(index),
            Some(index) => self.segment(SpillKey::Instance(self.get(SERIAL.at(slot)))).field(index),
        }
    }

    /// One word of an instance's context.
    #[inline(always)]
    pub fn context_word(self, slot: usize, index: usize) -> u64 {
        self.get(self.context_field(slot, index))
    }

    /// Whether an instance's context has room for just this many words.
    pub fn context_fits(self, slot: usize, words: usize) -> bool {
        let spilled = self.segment(SpillKey::Instance(self.get(SERIAL.at(slot)))).len();
        spilled == words.saturating_sub(INLINE_CONTEXT)
            && self.get(MARKS.at(slot)).contains(Marks::SPILLS) == (spilled > 0)
    }
}

impl RowMut<'_> {
    /// Counts a period and moves on to the next. Timed work is never undone, so this is not logged.
    #[inline(always)]
    pub fn complete_period(self, slot: usize) {
        let next_pulse = self.get(NEXT_PULSE.at(slot)) + self.get(PERIOD.at(slot));
        self.set_unlogged(NEXT_PULSE.at(slot), next_pulse);
        self.set_unlogged(PERIODS.at(slot), self.get(PERIODS.at(slot)).saturating_add(1));
        self.set_unlogged(INSTANCE_DUE.at(slot), next_pulse.min(self.get(EXPIRES.at(slot))));
    }
}

impl<'s> Writer<'s> {
    /// Counts so many periods in which nothing happens.
    pub fn skip_periods(&mut self, row: RowMut<'s>, slot: usize, periods: i64) {
        let next_pulse = row.get(NEXT_PULSE.at(slot)) + row.get(PERIOD.at(slot)).times(periods);
        let count =
            row.get(PERIODS.at(slot)).saturating_add(periods.try_into().unwrap_or(u32::MAX));
        self.set(row, NEXT_PULSE.at(slot), next_pulse);
        self.set(row, PERIODS.at(slot), count);
        self.set(row, INSTANCE_DUE.at(slot), next_pulse.min(row.get(EXPIRES.at(slot))));
    }

    /// Adds an active instance under a new serial, and returns its slot. The caller has checked for room.
    #[inline(always)]
    pub fn push_instance(
        &mut self,
        row: RowMut<'s>,
        instance: &Instance,
        context: &[u64],
    ) -> usize {
        let (slot, serial) = (row.instance_count(), row.get(LAST_INSTANCE).wrapping_add(1));
        self.set(row, LAST_INSTANCE, serial);
        self.set(row, INSTANCE_COUNT, slot as u16 + 1);
        self.fill_slot(row, slot, (serial, Marks::empty()), instance, context);
        slot
    }

    /// Replaces an instance and its context. It keeps its serial, and stays paused if it is.
    pub fn replace_instance(
        &mut self,
        row: RowMut<'s>,
        slot: usize,
        instance: &Instance,
        context: &[u64],
    ) {
        let kept = (row.get(SERIAL.at(slot)), row.get(MARKS.at(slot)));
        self.fill_slot(row, slot, kept, instance, context);
    }

    #[inline(always)]
    fn fill_slot(
        &mut self,
        row: RowMut<'s>,
        slot: usize,
        (serial, mut marks): (u32, Marks),
        instance: &Instance,
        context: &[u64],
    ) {
        let spilled = context.get(INLINE_CONTEXT..).unwrap_or_default();
        if marks.contains(Marks::SPILLS) || !spilled.is_empty() {
            self.set_segment(row, SpillKey::Instance(serial), spilled);
        }
        marks.set(Marks::SPILLS, !spilled.is_empty());
        marks.set(Marks::HAS_ORIGIN, instance.has_origin);
        let Instance { source, stacks, expires, next_pulse, period, periods, parameters, .. } =
            *instance;
        let (effect, ability) = (instance.effect.to_bits(), instance.ability.to_bits());
        let (due, context) = (
            next_pulse.min(expires),
            std::array::from_fn(|at| context.get(at).map_or(0, |it| *it)),
        );
        self.set(
            row,
            HEADS.at(slot),
            InstanceHead { due, effect, stacks, ability, parameters, marks },
        );
        let body = InstanceBody { expires, next_pulse, period, source, serial, periods, context };
        self.set(row, BODIES.at(slot), body);
        self.wake_by(row, due, Hint::instance(slot));
    }

    /// Moves an instance's expiry to a later time.
    pub fn postpone_expiry(&mut self, row: RowMut<'s>, slot: usize, expires: Time) {
        self.set(row, EXPIRES.at(slot), expires);
        self.set(row, INSTANCE_DUE.at(slot), expires.min(row.get(NEXT_PULSE.at(slot))));
    }

    pub fn set_context_word(&mut self, row: RowMut<'s>, slot: usize, index: usize, word: u64) {
        self.set(row, row.context_field(slot, index), word);
    }

    pub fn set_paused(&mut self, row: RowMut<'s>, slot: usize, paused: bool) {
        let mut marks = row.get(MARKS.at(slot));
        marks.set(Marks::PAUSED, paused);
        self.set(row, MARKS.at(slot), marks);
    }

    /// Removes the instances in these slots, which rise. The newer ones move down.
    pub fn remove_instances(&mut self, row: RowMut<'s>, slots: &[u16]) {
        // Newest first, so that the least of the spill has to move.
        for slot in slots.iter().rev().map(|slot| usize::from(*slot)) {
            if row.get(MARKS.at(slot)).contains(Marks::SPILLS) {
                self.set_segment(row, SpillKey::Instance(row.get(SERIAL.at(slot))), &[]);
            }
        }
        let Some(mut to) = slots.first().map(|slot| usize::from(*slot)) else { return };
        for from in to + 1..row.instance_count() {
            if slots.binary_search(&(from as u16)).is_err() {
                self.set(row, HEADS.at(to), row.get(HEADS.at(from)));
                self.set(row, BODIES.at(to), row.get(BODIES.at(from)));
                to += 1;
            }
        }
        self.set(row, INSTANCE_COUNT, to as u16);
    }
}

//! Instances of persistent effects, kept in slots from oldest to newest.
//!
//! On an entity with few, removing one moves the newer ones down. Among many it leaves a gap, which
//! the [index](super::index) passes over, and the gaps are closed when they are a third of the slots.

use std::hint::select_unpredictable;

use abilium_core::{AbilityId, EffectId, InstanceId, Short, StableId, Time};

use super::contexts::Rest;
use super::deadline::Hint;
use super::index::{GAPS, Key, Keys};
use crate::binding::row::{Row, RowMut};
use crate::journal::Writer;
use crate::layout::field::{
    BODIES, EXPIRES, HEADS, INSTANCE_COUNT, INSTANCE_DUE, LAST_INSTANCE, MARKS, NEXT_PULSE, PERIOD,
    PERIODS, SERIAL, STACKS,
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
    /// Whether a reaction made it. This is false unless its ability has tags.
    pub is_reaction: bool,
}

impl Row<'_> {
    /// How many slots there are, gaps included. Instances move only when this falls.
    #[inline(always)]
    pub fn slot_count(self) -> usize {
        self.get(INSTANCE_COUNT).into()
    }

    /// The slots that hold an instance, oldest first.
    #[inline(always)]
    pub fn slots(self) -> impl ExactSizeIterator<Item = usize> {
        let gaps = if self.is_indexed() { self.get(GAPS) as usize } else { 0 };
        let mut slots = self.slots_with(Key::ANY);
        (gaps..self.slot_count()).map(move |_| slots.next().unwrap_or_default())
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
            is_reaction: marks.contains(Marks::IS_REACTION),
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
        // Serials wrap, but ages fall from slot to slot. A gap keeps the serial that it had.
        let age = |serial: u32| self.get(LAST_INSTANCE).wrapping_sub(serial);
        let (wanted, mut slot, mut end) =
            (age(id.to_bits().try_into().ok()?), 0, self.slot_count());
        while slot < end {
            let middle = slot.midpoint(end);
            if age(self.get(SERIAL.at(middle))) > wanted {
                slot = middle + 1;
            } else {
                end = middle;
            }
        }
        self.next_slot(slot, Key::ANY).filter(|slot| self.instance_id(*slot) == id)
    }

    /// The soonest due time among the instances, and the oldest slot that has it.
    #[inline(always)]
    pub fn soonest_instance(self) -> (Time, usize) {
        let (count, mut soonest) = (self.slot_count(), (Time::FOREVER, 0));
        if count == 0 {
            return soonest;
        }
        if self.is_indexed() {
            std::hint::cold_path();
            return self.soonest_in_index();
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
}

impl RowMut<'_> {
    /// Counts a period and moves on to the next. Timed work is never undone, so this is not logged.
    #[inline(always)]
    pub fn complete_period(self, slot: usize) {
        let next_pulse = self.get(NEXT_PULSE.at(slot)) + self.get(PERIOD.at(slot));
        self.set_unlogged(NEXT_PULSE.at(slot), next_pulse);
        self.set_unlogged(PERIODS.at(slot), self.get(PERIODS.at(slot)).saturating_add(1));
        let due = next_pulse.min(self.get(EXPIRES.at(slot)));
        self.set_unlogged(INSTANCE_DUE.at(slot), due);
        self.index_due(slot, due, |field, word| self.set_unlogged(field, word));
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
        self.set_due(row, slot, next_pulse.min(row.get(EXPIRES.at(slot))));
    }

    fn set_due(&mut self, row: RowMut<'s>, slot: usize, due: Time) {
        self.set(row, INSTANCE_DUE.at(slot), due);
        row.index_due(slot, due, |field, word| self.set(row, field, word));
    }

    /// Adds an active instance under a new serial, and returns its slot. The caller has checked for room.
    /// `keys_of` gives the keys of an effect, by its index.
    #[inline(always)]
    pub fn push_instance(
        &mut self,
        row: RowMut<'s>,
        instance: &Instance,
        context: &[u64],
        keys_of: impl Fn(usize) -> Keys,
    ) -> usize {
        let (slot, serial) = (row.slot_count(), row.get(LAST_INSTANCE).wrapping_add(1));
        let first_unindexed = if row.is_indexed() { slot } else { 0 };
        self.set(row, LAST_INSTANCE, serial);
        self.set(row, INSTANCE_COUNT, slot as u16 + 1);
        self.fill_slot(row, slot, (serial, Marks::empty(), None), instance, context);
        if row.is_indexed() {
            self.index(row, first_unindexed..slot + 1, keys_of);
            (first_unindexed..=slot).for_each(|slot| self.count(row, slot, 1));
        }
        slot
    }

    /// Replaces an instance and its context. It keeps its serial, and stays paused if it is.
    pub fn replace_instance(
        &mut self,
        row: RowMut<'s>,
        slot: usize,
        instance: &Instance,
        context: &[u64],
        keys_of: impl Fn(usize) -> Keys,
    ) {
        let (serial, marks, rest) =
            (row.get(SERIAL.at(slot)), row.get(MARKS.at(slot)), row.rest(slot));
        self.recount(row, slot, |it| {
            it.fill_slot(row, slot, (serial, marks, rest), instance, context)
        });
        if row.is_indexed() {
            self.index(row, slot..slot + 1, keys_of);
        }
        if rest.is_some() {
            self.pack_contexts(row);
        }
    }

    #[inline(always)]
    fn fill_slot(
        &mut self,
        row: RowMut<'s>,
        slot: usize,
        (serial, mut marks, rest): (u32, Marks, Option<Rest>),
        instance: &Instance,
        context: &[u64],
    ) {
        marks.set(Marks::SPILLS, context.len() > INLINE_CONTEXT);
        marks.set(Marks::HAS_ORIGIN, instance.has_origin);
        marks.set(Marks::IS_REACTION, instance.is_reaction);
        let Instance { source, stacks, expires, next_pulse, period, periods, parameters, .. } =
            *instance;
        let (effect, ability) = (instance.effect.to_bits(), instance.ability.to_bits());
        let (due, context) = (next_pulse.min(expires), self.store_context(row, rest, context));
        self.set(
            row,
            HEADS.at(slot),
            InstanceHead { due, effect, stacks, ability, parameters, marks },
        );
        let body = InstanceBody { expires, next_pulse, period, source, serial, periods, context };
        self.set(row, BODIES.at(slot), body);
        self.wake_by(row, due, Hint::instance(slot));
    }

    pub fn set_expiry(&mut self, row: RowMut<'s>, slot: usize, expires: Time) {
        self.wake_by(row, expires, Hint::instance(slot));
        self.set(row, EXPIRES.at(slot), expires);
        self.set_due(row, slot, expires.min(row.get(NEXT_PULSE.at(slot))));
    }

    /// Gives an instance a period, and a time for its next pulse.
    pub fn set_rhythm(&mut self, row: RowMut<'s>, slot: usize, period: Time, next_pulse: Time) {
        self.wake_by(row, next_pulse, Hint::instance(slot));
        self.set(row, PERIOD.at(slot), period);
        self.set(row, NEXT_PULSE.at(slot), next_pulse);
        self.set_due(row, slot, next_pulse.min(row.get(EXPIRES.at(slot))));
    }

    pub fn set_paused(&mut self, row: RowMut<'s>, slot: usize, paused: bool) {
        let mut marks = row.get(MARKS.at(slot));
        marks.set(Marks::PAUSED, paused);
        self.recount(row, slot, |it| it.set(row, MARKS.at(slot), marks));
    }

    /// `stacks` is not zero.
    pub fn set_stacks(&mut self, row: RowMut<'s>, slot: usize, stacks: u16) {
        self.recount(row, slot, |it| it.set(row, STACKS.at(slot), stacks));
    }

    /// Removes the instances in these slots, which rise. The others may move down.
    pub fn remove_instances(
        &mut self,
        row: RowMut<'s>,
        slots: &[u16],
        keys_of: impl Fn(usize) -> Keys,
    ) {
        let mut has_released = false;
        for rest in slots.iter().filter_map(|slot| row.rest(usize::from(*slot))) {
            self.release_rest(row, rest);
            has_released = true;
        }
        if row.is_indexed() {
            self.remove_among_many(row, slots, keys_of);
        } else {
            self.close_up(row, slots);
        }
        if has_released {
            self.pack_contexts(row);
        }
    }

    #[cold]
    fn remove_among_many(
        &mut self,
        row: RowMut<'s>,
        slots: &[u16],
        keys_of: impl Fn(usize) -> Keys,
    ) {
        let removed = || slots.iter().map(|slot| usize::from(*slot));
        removed().for_each(|slot| self.count(row, slot, -1));
        let (end, left) = (row.slot_count(), row.slots().len() - slots.len());
        if 2 * (end - left) <= left {
            self.set(row, GAPS, (end - left) as u64);
            return self.unindex(row, removed());
        }
        self.close_up(row, slots);
        self.set(row, GAPS, 0);
        if row.is_indexed() {
            self.index(row, 0..left, keys_of);
            self.unindex(row, left..end);
        } else {
            self.unindex(row, 0..end);
            self.clear_census(row);
        }
    }

    /// Moves the instances down over the gaps, and over those in these slots.
    fn close_up(&mut self, row: RowMut<'s>, removed: &[u16]) {
        let (mut to, mut removed) = (0, removed.iter().peekable());
        for from in row.slots_with(Key::ANY) {
            if removed.next_if_eq(&&(from as u16)).is_none() {
                if from != to {
                    self.set(row, HEADS.at(to), row.get(HEADS.at(from)));
                    self.set(row, BODIES.at(to), row.get(BODIES.at(from)));
                }
                to += 1;
            }
        }
        if to != row.slot_count() {
            self.set(row, INSTANCE_COUNT, to as u16);
        }
    }
}

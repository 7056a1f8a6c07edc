//! Instances of persistent effects, kept in slots from oldest to newest.

use abilium_core::limits::INSTANCES;
use abilium_core::{AbilityId, Catalog, EffectId, Id, InstanceId, Time};

use crate::field::{
    EFFECT, EXPIRES, INLINE, INSTANCE, INSTANCE_COUNT, INSTANCE_DUE, LAST_INSTANCE, NEXT_PULSE,
    PAUSED, PERIODS,
};
use crate::{Hint, Instance, NO_ABILITY, Row, RowMut, SpillKey, Writer};

const INLINE_WORDS: usize = 2;

impl Instance {
    pub fn id(&self) -> InstanceId {
        InstanceId::from_bits(self.serial.into())
    }

    /// The ability that applied it.
    #[inline(always)]
    pub fn ability(&self, catalog: &Catalog) -> Option<AbilityId> {
        (self.ability != NO_ABILITY).then(|| catalog.id(self.ability))
    }

    fn spills(&self) -> bool {
        usize::from(self.words) > INLINE_WORDS
    }
}

impl Row<'_> {
    #[inline(always)]
    pub fn instance_count(self) -> usize {
        // The bound lets the compiler drop its own checks.
        usize::from(self.get(INSTANCE_COUNT)).min(INSTANCES)
    }

    #[inline(always)]
    pub fn instance(self, slot: usize) -> Instance {
        self.get(INSTANCE.at(slot))
    }

    #[inline(always)]
    pub fn is_paused(self, slot: usize) -> bool {
        self.get(PAUSED) & (1 << slot) != 0
    }

    /// The slot of the instance with this id.
    pub fn slot_of(self, id: InstanceId) -> Option<usize> {
        (0..self.instance_count()).find(|&slot| self.instance(slot).id() == id)
    }

    /// One word of an instance's context.
    #[inline(always)]
    pub fn context_word(self, slot: usize, index: usize) -> u64 {
        match index.checked_sub(INLINE_WORDS) {
            None => self.get(INSTANCE.at(slot).then(INLINE).at(index)),
            Some(index) => self.segment(SpillKey::Instance(self.instance(slot).serial)).get(index),
        }
    }
}

impl<'s, const UNDOABLE: bool> Writer<'s, UNDOABLE> {
    /// Adds an active instance under a new serial, and returns its slot. The caller has checked for room.
    #[inline(always)]
    pub fn push_instance(
        &mut self,
        row: RowMut<'s>,
        effect: EffectId,
        instance: Instance,
        context: &[u64],
    ) -> usize {
        let slot = row.instance_count();
        let serial = row.get(LAST_INSTANCE).wrapping_add(1);
        self.set(row, LAST_INSTANCE, serial);
        self.set(row, INSTANCE_COUNT, slot as u8 + 1);
        self.set(row, EFFECT.at(slot), effect.index() as u16);
        self.fill_slot(row, slot, Instance { serial, words: 0, ..instance }, context);
        slot
    }

    /// Replaces an instance and its context. It keeps its serial.
    pub fn replace_instance(
        &mut self,
        row: RowMut<'s>,
        slot: usize,
        instance: Instance,
        context: &[u64],
    ) {
        let Instance { serial, words, .. } = row.instance(slot);
        self.fill_slot(row, slot, Instance { serial, words, ..instance }, context);
    }

    /// On entry, `instance.words` counts the context that is being replaced.
    #[inline(always)]
    fn fill_slot(&mut self, row: RowMut<'s>, slot: usize, mut instance: Instance, context: &[u64]) {
        let spilled = context.get(INLINE_WORDS..).unwrap_or_default();
        if instance.spills() || !spilled.is_empty() {
            self.set_segment(row, SpillKey::Instance(instance.serial), spilled);
        }
        instance.words = context.len() as u16;
        instance.inline = [0, 1].map(|index| context.get(index).copied().unwrap_or(0));
        self.set(row, INSTANCE.at(slot), instance);
        let due = instance.next_pulse.min(instance.expires);
        self.set(row, INSTANCE_DUE.at(slot), due);
        self.wake_by(row, due, Hint::instance(slot));
    }

    /// Moves an instance's next pulse and expiry to later times.
    #[inline]
    pub fn postpone(&mut self, row: RowMut<'s>, slot: usize, next_pulse: Time, expires: Time) {
        self.set(row, INSTANCE.at(slot).then(NEXT_PULSE), next_pulse);
        self.set(row, INSTANCE.at(slot).then(EXPIRES), expires);
        self.set(row, INSTANCE_DUE.at(slot), next_pulse.min(expires));
    }

    pub fn set_context_word(&mut self, row: RowMut<'s>, slot: usize, index: usize, word: u64) {
        match index.checked_sub(INLINE_WORDS) {
            None => self.set(row, INSTANCE.at(slot).then(INLINE).at(index), word),
            Some(index) => {
                let key = SpillKey::Instance(row.instance(slot).serial);
                self.set_segment_word(row, key, index, word);
            }
        }
    }

    pub fn set_paused(&mut self, row: RowMut<'s>, slot: usize, paused: bool) {
        self.set(row, PAUSED, row.get(PAUSED) & !(1 << slot) | u16::from(paused) << slot);
    }

    /// Removes an instance. The newer ones move down a slot.
    pub fn remove_instance(&mut self, row: RowMut<'s>, slot: usize) {
        let instance = row.instance(slot);
        if instance.spills() {
            self.set_segment(row, SpillKey::Instance(instance.serial), &[]);
        }
        let last = row.instance_count() - 1;
        for to in slot..last {
            self.set(row, EFFECT.at(to), row.get(EFFECT.at(to + 1)));
            self.set(row, INSTANCE_DUE.at(to), row.get(INSTANCE_DUE.at(to + 1)));
            self.set(row, INSTANCE.at(to), row.instance(to + 1));
        }
        let (paused, older) = (row.get(PAUSED), (1 << slot) - 1);
        if paused != 0 {
            self.set(row, PAUSED, paused & older | (paused >> 1) & !older);
        }
        self.set(row, INSTANCE_COUNT, last as u8);
    }
}

impl RowMut<'_> {
    /// Counts a period and moves on to the next, with no way back. Returns the instance's new due time.
    #[inline(always)]
    pub fn complete_period_for_good(self, slot: usize) -> Time {
        let instance = self.instance(slot);
        let next_pulse = Time::from_ticks(instance.next_pulse.ticks() + instance.period.ticks());
        let due = next_pulse.min(instance.expires);
        self.set_for_good(INSTANCE.at(slot).then(NEXT_PULSE), next_pulse);
        self.set_for_good(INSTANCE.at(slot).then(PERIODS), instance.periods.saturating_add(1));
        self.set_for_good(INSTANCE_DUE.at(slot), due);
        due
    }
}

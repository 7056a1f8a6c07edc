//! How instances end.

use abilium_core::catalog::{Occasion, Persistent, TagQuery};
use abilium_core::{EventKind, Happening, Removal, StableId};
use abilium_storage::{Flags, Key, RowMut, Scratch};

use crate::chains::{Deed, Incident};
use crate::context::Context;
use crate::pausing::{EVERY_SLOT, pauses_others};
use crate::pulse::Gather;
use crate::ranks::Ranks;
use crate::separate::Stacks;
use crate::transaction::{Note, Transaction};

/// Some slots, rising.
pub(crate) type Slots = Scratch<u16, 16>;

impl<'s> Transaction<'s> {
    #[inline(never)]
    pub(crate) fn cleanse(&mut self, row: RowMut<'s>, queries: &[TagQuery], by: (Deed, StableId)) {
        let instances =
            self.rules.instances(*row, Key::tagged(queries.iter().map(|query| query.indexes())));
        let matching =
            instances.filter(|(_, effect)| queries.iter().any(|it| it.matches_any(&effect.tags)));
        self.dispel(row, &matching.map(|(slot, _)| slot as u16).collect::<Slots>(), by);
    }

    /// Ends the instances in these slots, which rise, as the doing of this effect and source.
    pub(crate) fn dispel(
        &mut self,
        row: RowMut<'s>,
        slots: &[u16],
        (deed, source): (Deed, StableId),
    ) {
        if row.is(Flags::triggered_by(Occasion::Dispelled)) {
            let incident = Incident::of(Occasion::Dispelled, deed, source);
            self.set_off_among(row, &incident, &|slot| slots.binary_search(&(slot as u16)).is_ok());
        }
        self.remove_slots(row, slots, Removal::Cleansed);
        self.note(row, Note::Cleansed(slots.len()));
    }

    /// How many instances this transaction has cleansed.
    #[inline(always)]
    pub fn cleansed(&self) -> usize {
        let count =
            |(_, note): &(_, Note)| if let Note::Cleansed(count) = note { *count } else { 0 };
        if self.is_unsettled { self.notes.iter().map(count).sum() } else { 0 }
    }

    /// Ends the instances that `chosen` picks by slot and effect, oldest first. All that it could pick
    /// have the key. Returns how many.
    pub fn remove_where(
        &mut self,
        row: RowMut<'s>,
        key: Key,
        reason: Removal,
        chosen: impl Fn(usize, &Persistent) -> bool,
    ) -> usize {
        let slots = self.rules.instances(*row, key).filter(|(slot, effect)| chosen(*slot, effect));
        let slots: Slots = slots.map(|(slot, _)| slot as u16).collect();
        self.remove_slots(row, &slots, reason);
        slots.len()
    }

    /// Ends the instances in these slots, which rise.
    pub fn remove_slots(&mut self, row: RowMut<'s>, slots: &[u16], reason: Removal) {
        if slots.is_empty() {
            return;
        }
        let (rules, mut ranks) = (self.rules, Ranks::default());
        let (mut lost, mut disturbs) = (Flags::empty(), false);
        for slot in slots.iter().map(|slot| usize::from(*slot)) {
            let effect = rules.effect_at(*row, slot);
            self.emit(EventKind::Removed, *row, |_| {
                Happening::removed(effect.id, row.instance_id(slot), reason)
            });
            if !effect.on_end.is_empty() && reason != Removal::Died && !row.is_paused(slot) {
                self.follow_up(row, slot, effect.on_end);
            }
            self.note_what_is_granted(row, effect);
            let program = rules.program_at(*row, slot);
            ranks.extend(program.modifies());
            lost |= program.flags;
            disturbs |= pauses_others(rules, effect) && !row.is_paused(slot);
        }
        self.population.note_flags(*row);
        self.write.remove_instances(row, slots, rules.keys());

        let mut from = 0;
        while !lost.is_empty()
            && let Some(slot) = row.next_slot(from, Key::flags(lost))
        {
            (lost, from) = (lost - rules.program_at(*row, slot).flags, slot + 1);
        }
        self.write.flag(row, lost, false);
        let mut freed = ranks.clone();
        while let Some(rank) = freed.take_lowest() {
            let modifies = |slot| rules.program_at(*row, slot).modifies().any(|it| it == rank);
            let attribute = rules.ranked(rank);
            if !row.slots_with(Key::modifying(rank)).any(modifies)
                && let Some(base) = row.modified_base(attribute.slot)
            {
                self.write.clear_modified_base(row, attribute.slot);
                self.hide_base(row, attribute.id, base);
            }
        }
        self.follow_instances(row, || if disturbs { EVERY_SLOT } else { 0..0 }, &mut ranks);
    }

    /// Ends the instances whose time is up, or some of their stacks.
    #[inline(never)]
    pub(crate) fn expire(&mut self, row: RowMut<'s>, gathered: Gather<'_>) {
        self.expire_slots(
            row,
            &row.slots_due(0, self.now).map(|slot| slot as u16).collect::<Slots>(),
            gathered,
        );
    }

    /// The same for the instances in these slots, which rise.
    #[inline(always)]
    pub(crate) fn expire_slots(&mut self, row: RowMut<'s>, slots: &[u16], gathered: Gather<'_>) {
        let left =
            self.rules.has_partial_pulses.then(|| self.run_partial_pulses(row, slots, gathered));
        let (rules, slots) = (self.rules, left.as_deref().unwrap_or(slots));
        let (mut ended, mut thinned) = (Slots::new(), Ranks::default());
        for slot in slots.iter().map(|slot| usize::from(*slot)) {
            let context = Context::of(rules, *row, slot);
            let now = context.program.clock.now(self.now);
            if let Some(duration) = context.duration().filter(|_| context.stacks() > 1) {
                self.write.set_stacks(row, slot, context.stacks() - 1);
                self.write.set_expiry(row, slot, now + duration);
                self.set_length(row, context, duration);
            } else if context.program.has_separate_stacks && context.ends() > now {
                let mut stacks = Stacks::of(context);
                stacks.retain(|ends, _| ends > now);
                self.store_stacks(row, slot, &stacks);
            } else {
                if !row.is_paused(slot) {
                    self.follow_up(row, slot, rules.effect_at(*row, slot).on_expire);
                }
                ended.push(slot as u16);
                continue;
            }
            thinned.extend(context.program.modifies());
        }
        self.remove_slots(row, &ended, Removal::Expired);
        if ended.len() < slots.len() {
            self.follow_instances(row, || 0..0, &mut thinned);
        }
    }
}

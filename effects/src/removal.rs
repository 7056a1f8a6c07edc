//! How instances end.

use abilium_core::catalog::{Persistent, TagQuery};
use abilium_core::{EventKind, Happening, Removal};
use abilium_storage::field::STACKS;
use abilium_storage::{Flags, Key, RowMut, Scratch};

use crate::context::Context;
use crate::pausing::{EVERY_SLOT, pauses_others};
use crate::ranks::Ranks;
use crate::transaction::{Note, Transaction};

/// Some slots, rising.
type Slots = Scratch<u16, 16>;

impl<'s> Transaction<'s> {
    #[inline(never)]
    pub(crate) fn cleanse(&mut self, row: RowMut<'s>, queries: &[TagQuery]) {
        let key = Key::tagged(queries.iter().map(|query| query.indexes()));
        let count = self.remove_where(row, key, Removal::Cleansed, |_, effect| {
            queries.iter().any(|query| query.matches_any(&effect.tags))
        });
        self.note(row, Note::Cleansed(count));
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

    /// Ends the instances whose time is up, or one stack of each.
    #[inline(never)]
    pub(crate) fn expire(&mut self, row: RowMut<'s>) {
        let (rules, mut ended, mut thinned) = (self.rules, Slots::new(), Ranks::default());
        for slot in row.slots_due(0, self.now) {
            let (stacks, context) = (row.get(STACKS.at(slot)), Context::of(rules, *row, slot));
            if let Some(duration) = context.duration().filter(|_| stacks > 1) {
                self.write.set_stacks(row, slot, stacks - 1);
                self.write.postpone_expiry(row, slot, self.now + duration);
                thinned.extend(context.program.modifies());
                continue;
            }
            if let Some(apply) =
                rules.effect_at(*row, slot).on_expire.filter(|_| !row.is_paused(slot))
            {
                self.follow_up(row, slot, apply);
            }
            ended.push(slot as u16);
        }
        self.remove_slots(row, &ended, Removal::Expired);
        self.refresh(row, &mut thinned);
    }
}

//! How instances end.

use abilium_core::catalog::{Persistent, TagQuery};
use abilium_core::{EventKind, Happening, Removal};
use abilium_storage::field::{INSTANCE_DUE, STACKS};
use abilium_storage::{Flags, RowMut, Scratch};

use crate::context::Context;
use crate::transaction::{Note, Transaction};

/// Some slots, rising.
type Slots = Scratch<u16, 16>;

impl<'s> Transaction<'s> {
    #[inline(never)]
    pub(crate) fn cleanse(&mut self, row: RowMut<'s>, queries: &[TagQuery]) {
        let count = self.remove_where(row, Removal::Cleansed, |_, effect| {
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

    /// Ends the instances that `chosen` picks by slot and effect, oldest first. Returns how many.
    pub fn remove_where(
        &mut self,
        row: RowMut<'s>,
        reason: Removal,
        chosen: impl Fn(usize, &Persistent) -> bool,
    ) -> usize {
        let slots = self.rules.instances(*row).filter(|(slot, effect)| chosen(*slot, effect));
        let slots: Slots = slots.map(|(slot, _)| slot as u16).collect();
        self.remove_slots(row, &slots, reason);
        slots.len()
    }

    /// Ends the instances in these slots, which rise.
    pub(crate) fn remove_slots(&mut self, row: RowMut<'s>, slots: &[u16], reason: Removal) {
        if slots.is_empty() {
            return;
        }
        let (rules, mut ranks) = (self.rules, 0);
        for slot in slots.iter().map(|slot| usize::from(*slot)) {
            let effect = rules.effect_at(*row, slot);
            self.emit(EventKind::Removed, *row, |_| {
                Happening::removed(effect.id, row.instance_id(slot), reason)
            });
            self.note_what_is_granted(row, effect);
            ranks |= rules.program_at(*row, slot).modifies;
        }
        self.population.note_flags(*row);
        self.write.remove_instances(row, slots);

        let (mut flags, mut freed) = (Flags::empty(), ranks);
        for program in (0..row.instance_count()).map(|slot| rules.program_at(*row, slot)) {
            (flags, freed) = (flags | program.flags, freed & !program.modifies);
        }
        self.write.replace_flags(row, Flags::OF_INSTANCES, flags);
        while let Some(attribute) = rules.take_lowest(&mut freed) {
            if let Some(base) = row.modified_base(attribute.slot) {
                self.write.clear_modified_base(row, attribute.slot);
                self.hide_base(row, attribute.id, base);
            }
        }
        self.follow_tags(row, ranks);
    }

    /// Ends the instances whose time is up, or one stack of each.
    #[inline(never)]
    pub(crate) fn expire(&mut self, row: RowMut<'s>) {
        let (rules, mut ended, mut thinned) = (self.rules, Slots::new(), 0);
        for slot in 0..row.instance_count() {
            if row.get(INSTANCE_DUE.at(slot)) > self.now {
                continue;
            }
            let (stacks, context) = (row.get(STACKS.at(slot)), Context::of(rules, *row, slot));
            if let Some(duration) = context.duration().filter(|_| stacks > 1) {
                self.write.set(row, STACKS.at(slot), stacks - 1);
                self.write.postpone_expiry(row, slot, self.now + duration);
                thinned |= context.program.modifies;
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
        self.refresh(row, thinned);
    }
}

//! How instances end.

use abilium_core::catalog::{Persistent, TagQuery};
use abilium_core::{EventKind, Happening, Removal};
use abilium_storage::field::{INSTANCE, INSTANCE_DUE, STACKS};
use abilium_storage::{Flags, RowMut};

use crate::Transaction;
use crate::context::Context;
use crate::transaction::Note;

impl<'s> Transaction<'s> {
    #[inline(always)]
    pub(crate) fn cleanse(&mut self, row: RowMut<'s>, queries: &[TagQuery]) {
        if !queries.is_empty() {
            let count = self.remove_where(row, Removal::Cleansed, |_, effect| {
                queries.iter().any(|query| query.matches_any(&effect.tags))
            });
            self.note(row, Note::Cleansed(count));
        }
    }

    /// Ends the instances that `chosen` picks by slot and effect, oldest first. Returns how many.
    pub fn remove_where(
        &mut self,
        row: RowMut<'s>,
        reason: Removal,
        chosen: impl Fn(usize, &Persistent) -> bool,
    ) -> usize {
        let slots = self.rules.instances(*row).filter(|(slot, effect)| chosen(*slot, effect));
        self.remove_slots(row, slots.fold(0, |slots, (slot, _)| slots | 1 << slot), reason)
    }

    fn remove_slots(&mut self, row: RowMut<'s>, slots: u16, reason: Removal) -> usize {
        let rules = self.rules;
        let (mut removed, mut ranks) = (0, 0);
        for original in (0..row.instance_count()).filter(|slot| slots & 1 << slot != 0) {
            let slot = original - removed;
            let effect = rules.effect_at(*row, slot);
            self.emit(EventKind::Removed, *row, |_| {
                Happening::removed(effect.id, row.instance(slot).id(), reason)
            });
            self.watch_gifts(row, effect);
            self.write.remove_instance(row, slot);
            ranks |= rules.traits(effect.id).modifies;
            removed += 1;
        }
        if removed > 0 {
            self.follow_removal(row, ranks);
        }
        removed
    }

    /// `ranks` are those of the attributes that the removed instances modified.
    fn follow_removal(&mut self, row: RowMut<'s>, ranks: u128) {
        let rules = self.rules;
        let (mut flags, mut freed) = (Flags::empty(), ranks);
        for traits in (0..row.instance_count()).map(|slot| rules.traits_at(*row, slot)) {
            flags |= traits.flags;
            freed &= !traits.modifies;
        }
        self.write.replace_flags(row, Flags::INSTANCE_TRAITS, flags);
        while freed != 0 {
            let attribute = &rules[rules.attributes_by_rank[freed.trailing_zeros() as usize]];
            freed &= freed - 1;
            if let Some(base) = row.modified_base(attribute) {
                self.write.clear_modified_base(row, attribute);
                self.overhang_with(row, attribute, base);
            }
        }
        self.follow_tags(row, ranks);
    }

    /// Ends the instances whose time is up, or one stack of each.
    pub(crate) fn expire(&mut self, row: RowMut<'s>) {
        let rules = self.rules;
        let (mut ended, mut thinned) = (0, 0);
        for slot in 0..row.instance_count() {
            if row.get(INSTANCE_DUE.at(slot)) > self.now {
                continue;
            }
            let (instance, context) = (row.instance(slot), Context::of(rules, *row, slot));
            if let Some(duration) = context.duration().filter(|_| instance.stacks > 1) {
                self.write.set(row, INSTANCE.at(slot).then(STACKS), instance.stacks - 1);
                self.write.postpone(row, slot, instance.next_pulse, self.now + duration);
                thinned |= rules.traits_at(*row, slot).modifies;
                continue;
            }
            if let Some(apply) = context.effect.on_expire.filter(|_| !row.is_paused(slot)) {
                self.follow_up(row, slot, apply);
            }
            ended |= 1 << slot;
        }
        self.remove_slots(row, ended, Removal::Expired);
        self.refresh(row, thinned);
    }
}

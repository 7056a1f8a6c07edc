//! What a restore needs of the rules: replacing an entity's state without anything happening to it.

use abilium_core::{EffectId, Removal, Time};
use abilium_storage::field::{DEADLINE, INSTANCE_DUE, REGEN_DUE};
use abilium_storage::{Flags, FragmentSet, Row, RowMut};

use crate::{Rules, Transaction, next_deadline};

impl Rules {
    /// The fragments that a recipient of the effect needs.
    pub fn needs(&self, effect: EffectId) -> FragmentSet {
        self.traits(effect).needs
    }

    /// When the entity next has regeneration, a pulse or an expiry.
    pub fn next_instant(&self, row: Row<'_>) -> Time {
        let regen = (0..self.template_of(row).regen.len()).map(|rule| row.get(REGEN_DUE.at(rule)));
        let instances = (0..row.instance_count()).map(|slot| row.get(INSTANCE_DUE.at(slot)));
        regen.chain(instances).fold(Time::FOREVER, Time::min)
    }
}

impl<'s> Transaction<'s> {
    /// Makes a change that reports nothing, and leaves nothing to be settled as the transaction ends.
    pub fn quietly<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        let (subscriptions, notes) = (std::mem::take(&mut self.subscriptions), self.notes.len());
        let outcome = change(self);
        self.subscriptions = subscriptions;
        self.notes.truncate(notes);
        outcome
    }

    /// Takes away the cast, instances, tags, grants, groups, death and backlog. Attributes are left
    /// for the caller to overwrite.
    pub fn empty(&mut self, row: RowMut<'s>) {
        let (rules, write) = (self.rules, &mut self.write);
        write.end_cast(row);
        (0..row.instance_count()).rev().for_each(|slot| write.remove_instance(row, slot));
        if row.is(Flags::MODIFIED) {
            rules.attributes.iter().for_each(|attribute| write.clear_modified_base(row, attribute));
        }
        while let Some(tag) = row.loose_tags().last() {
            write.set_loose_count(row, rules.id(tag), 0);
        }
        (0..row.grant_count()).rev().for_each(|slot| write.remove_grant(row, slot));
        if row.carries(FragmentSet::ABILITIES) {
            write.clear_groups(row);
        }
        write.flag(row, Flags::INSTANCE_TRAITS | Flags::DEAD | Flags::BACKLOGGED, false);
    }

    /// Works out which instances are paused and every attribute, and pulls bases inside their bounds.
    pub fn recompute(&mut self, row: RowMut<'s>) {
        self.follow_tags(row, (1 << self.rules.attributes.len()) - 1);
        self.pull_bases_inside_bounds();
    }

    /// Whether the entity lives, but with its health at the minimum.
    pub fn should_be_dead(&self, row: RowMut<'s>) -> bool {
        self.is_dying(row)
    }

    /// Makes the entity dead without its dying: no killer, and no trigger reacts.
    pub fn lay_to_rest(&mut self, row: RowMut<'s>) {
        self.remove_where(row, Removal::Died, |_, effect| !effect.survives_death);
        self.write.flag(row, Flags::DEAD, true);
        self.recompute(row);
    }

    /// Makes the entity's deadline and backlog follow from its timers.
    pub fn reschedule(&mut self, row: RowMut<'s>) {
        self.write.flag(row, Flags::OWES_INSTANTS, self.rules.next_instant(*row) <= self.now);
        self.write.set(row, DEADLINE, next_deadline(self.rules, *row));
    }
}

//! What a restore needs of the rules: replacing an entity's state without anything happening to it.

use abilium_core::{Removal, StableId};
use abilium_storage::field::DEADLINE;
use abilium_storage::{Flags, Key, RowMut, Scratch};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::fault::Failure;
use crate::pausing::EVERY_SLOT;
use crate::transaction::{Reach, Stage, Transaction, Workspace};

impl<'s> Transaction<'s> {
    /// [`run`](Self::run)s a change that keeps to one entity, on any thread. Nothing reacts to it.
    #[inline(always)]
    pub fn run_alone<T, E: Failure>(
        stage: Stage<'s>,
        workspace: &'s mut Workspace,
        change: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        static NO_HEARERS: FxHashSet<StableId> = FxHashSet::with_hasher(FxBuildHasher);
        let mut tx = Self::reaching(stage, Reach::Nobody(&NO_HEARERS), workspace);
        tx.is_refusable = true;
        let start = tx.reactions.mark();
        let outcome = tx.run(change);
        tx.reactions.truncate(start);
        outcome
    }

    /// Makes a change that reports nothing.
    pub fn unreported<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        let recorded = std::mem::take(&mut self.recorded);
        let outcome = change(self);
        self.recorded = recorded;
        outcome
    }

    /// Makes a change that reports nothing, and leaves nothing to be settled as the transaction ends.
    pub fn quietly<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        let notes = self.notes.len();
        let outcome = self.unreported(change);
        self.notes.truncate(notes);
        outcome
    }

    /// Takes away the cast, instances, tags, grants, groups, bond, death and backlog. Attributes are left
    /// for the caller to overwrite.
    pub fn empty(&mut self, row: RowMut<'s>) {
        self.population.note_flags(*row);
        self.note_family(row);
        let (rules, write) = (self.rules, &mut self.write);
        write.end_cast(row);
        let slots: Scratch<_, 16> = row.slots().map(|slot| slot as u16).collect();
        write.remove_instances(row, &slots, rules.keys());
        if row.is(Flags::MODIFIED) {
            rules.attributes.iter().for_each(|it| write.clear_modified_base(row, it.slot));
        }
        while let Some(tag) = row.loose_tags().last() {
            write.set_loose_count(row, rules.id(tag), 0);
        }
        write.clear_abilities(row);
        write.clear_bond(row);
        write.flag(row, Flags::OF_INSTANCES | Flags::DEAD | Flags::BACKLOGGED, false);
    }

    /// Works out which instances are paused and every attribute, and pulls bases inside their bounds.
    pub fn recompute(&mut self, row: RowMut<'s>) {
        let ranks = &mut (0..self.rules.attributes.len() as u16).collect();
        self.follow_instances(row, || EVERY_SLOT, ranks);
        self.pull_bases_inside_bounds();
    }

    /// Makes the entity dead without its dying: no killer, and no trigger reacts.
    pub fn lay_to_rest(&mut self, row: RowMut<'s>) {
        self.remove_where(row, Key::ANY, Removal::Died, |_, effect| !effect.survives_death);
        self.write.flag(row, Flags::DEAD, true);
        self.recompute(row);
    }

    /// Makes the entity's deadline and backlog follow from its timers.
    pub fn reschedule(&mut self, row: RowMut<'s>) {
        let owes_instants = self.rules.next_instant(*row) <= self.clock;
        self.write.flag(row, Flags::OWES_INSTANTS, owes_instants);
        if !owes_instants && row.cast().is_some_and(|cast| cast.due() <= self.clock) {
            self.write.flag(row, Flags::OWES_CHANNEL, true);
        }
        self.write.set(row, DEADLINE, self.rules.next_deadline(*row));
    }
}

//! The phase of a step in which casts and channels resolve, by due time and then entity id.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use abilium_abilities::{Outcome, end_cast};
use abilium_core::{Code, Ending, Refusal, StableId, Time};
use abilium_storage::Flags;
use hecs::Entity;

use crate::{Edit, Forecast};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    due: Time,
    id: StableId,
    entity: Entity,
    /// How many turns the entity has had in this step.
    taken: u32,
}

/// The casts that the timed phase found due, and the buffers for resolving them.
#[derive(Default)]
pub(crate) struct DueCasts {
    pub entities: Vec<Entity>,
    turns: BinaryHeap<Reverse<Turn>>,
    over_budget: Vec<Entity>,
}

impl Edit<'_> {
    pub(crate) fn resolve_casts(&mut self) {
        if self.runtime.due_casts.entities.is_empty() {
            return;
        }
        let mut due = std::mem::take(&mut self.runtime.due_casts);
        due.entities.iter().for_each(|entity| self.prefetch_parties(*entity));
        for entity in due.entities.drain(..) {
            // What is owed is paid now. Until the phase ends, owing stops nobody's pulse.
            self.set_owes_channel(entity, false);
            due.turns.extend(self.next_turn(entity, 0).map(Reverse));
        }
        while let Some(Reverse(turn)) = due.turns.pop() {
            if turn.taken == self.runtime.budget && self.owes_pulse(turn.entity) {
                due.over_budget.push(turn.entity);
            } else if self.take_turn(turn.entity) {
                due.turns.extend(self.next_turn(turn.entity, turn.taken + 1).map(Reverse));
            }
        }
        for entity in due.over_budget.drain(..) {
            self.set_owes_channel(entity, self.owes_pulse(entity));
        }
        self.runtime.due_casts = due;
    }

    /// In a loop that does nothing else, the misses of many casts overlap.
    #[inline(always)]
    fn prefetch_parties(&self, caster: Entity) {
        let Some(row) = self.store.get(caster) else { return };
        let (Some(cast), runtime) = (row.cast(), &*self.runtime) else { return };
        let (ability, target) =
            (runtime.rules.id(cast.ability), runtime.population.entity(cast.target));
        self.prefetch_rows(Forecast::Activation(caster, ability, target));
    }

    fn next_turn(&self, entity: Entity, taken: u32) -> Option<Turn> {
        let row = self.store.get(entity)?;
        let due = row.cast().map(|cast| cast.due()).filter(|due| *due <= self.runtime.clock.now)?;
        Some(Turn { due, id: row.id(), entity, taken })
    }

    fn owes_pulse(&self, entity: Entity) -> bool {
        let cast = self.store.get(entity).and_then(|row| row.cast());
        cast.is_some_and(|cast| cast.next_pulse <= cast.ends.min(self.runtime.clock.now))
    }

    fn set_owes_channel(&mut self, entity: Entity, owes: bool) {
        if self.store.get(entity).is_some_and(|row| row.is(Flags::OWES_CHANNEL) != owes) {
            let _: Result<(), Refusal> = self.change(entity, |tx, row| {
                tx.write.flag(row, Flags::OWES_CHANNEL, owes);
                Ok(())
            });
        }
    }

    /// Returns false if an earlier turn has already ended the cast.
    fn take_turn(&mut self, entity: Entity) -> bool {
        let Some(cast) = self.store.get(entity).and_then(|row| row.cast()) else { return false };
        let resolved = self.transact(|tx, it| {
            it.resolve(
                tx,
                it.store.get(entity).ok_or(Code::InvalidEntity)?,
                cast,
                &mut Outcome::done(),
            )
        });
        if let Err(refusal) = resolved.map_err(|fault| self.refusal(fault)) {
            let _: Result<(), Refusal> = self.change(entity, |tx, row| {
                end_cast(tx, row, Ending::Failed(refusal));
                Ok(())
            });
        }
        true
    }
}

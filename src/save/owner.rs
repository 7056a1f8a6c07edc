//! What saving and loading may ask of the runtime.

use abilium_core::{Ending, Refusal};
use abilium_effects::Transaction;
use abilium_persistence::live::{Owner, Parts};
use abilium_storage::{Cast, RowMut, Store};
use hecs::Entity;

use crate::Runtime;
use crate::edit::row_of;

#[doc(hidden)]
impl Owner for Runtime {
    #[inline]
    fn parts(&mut self) -> Parts<'_> {
        let Self { rules, threads, saving, population, clock, streaming, imports, .. } = self;
        Parts { rules, threads, saving, population, clock, streaming, imports }
    }

    #[inline]
    fn reap(&mut self) {
        Self::reap(self);
    }

    fn change<T, E: From<Refusal>>(
        &mut self,
        store: &mut Store<'_>,
        entity: Entity,
        change: impl for<'s> FnOnce(&mut Transaction<'s>, RowMut<'s>) -> Result<T, E>,
    ) -> Result<T, E> {
        self.transact(store, |tx, it| change(tx, row_of(it.store, entity)?))
    }

    fn silently<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        let recorded = std::mem::take(&mut self.log.audience.of_anyone);
        let outcome = change(self);
        self.log.audience.of_anyone = recorded;
        // What a template summons would come on top of those that the save has.
        self.workspace.take_summonings().for_each(drop);
        outcome
    }

    fn forget_cast(&mut self, entity: Entity, cast: Cast) {
        self.queues.end_ticket(entity, cast.id(), Ending::Interrupted);
        if cast.due() <= self.clock.now {
            // This step's turn belonged to that cast.
            self.due_casts.entities.retain(|due| *due != entity);
        }
    }

    fn drop_pending_work(&mut self) {
        self.withdraw_commands();
        self.payloads.clear();
    }
}

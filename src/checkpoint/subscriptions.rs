//! Subscriptions to entities that are gone, which a rewind may bring back.

use abilium_core::StableId;
use abilium_effects::Subscriptions;
use abilium_storage::Departure;
use hecs::Entity;

use crate::Runtime;

pub(super) struct Lapsed {
    kinds: Subscriptions,
    /// How many checkpoints had been taken. Only those can hold the entity.
    taken: u64,
}

impl Runtime {
    /// Ends the subscriptions to an entity that has left, and keeps them aside if it could return.
    pub(crate) fn lapse_subscriptions(&mut self, departure: &Departure) {
        let (kinds, rollback) = (self.end_subscriptions(departure.entity), &mut self.rollback);
        if kinds == Subscriptions::default() {
            rollback.lapsed.remove(&departure.id);
        } else if rollback.history.is_in_use() {
            rollback.lapsed.insert(departure.id, Lapsed { kinds, taken: rollback.history.taken() });
        }
    }

    pub(super) fn renew_subscriptions(&mut self, id: StableId, entity: Entity) {
        if let Some(Lapsed { kinds, .. }) = self.rollback.lapsed.remove(&id) {
            self.add_subscriptions(entity, kinds);
        }
    }

    pub(super) fn forget_lapsed_subscriptions(&mut self) {
        // This looks at every checkpoint, so it waits until there is twice as much to forget.
        if self.rollback.lapsed.len() > 2 * self.rollback.lapsed_kept {
            let oldest = self.rollback.history.oldest_held().unwrap_or(u64::MAX);
            self.rollback.lapsed.retain(|_, lapsed| lapsed.taken > oldest);
            self.rollback.lapsed_kept = self.rollback.lapsed.len();
        }
    }
}

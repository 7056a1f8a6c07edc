//! What one client has been told of each entity that it sees.

use std::collections::VecDeque;

use abilium_core::StableId;
use hecs::Entity;
use rustc_hash::FxHashMap;

use crate::content::Sight;
use crate::state::image::Round;
use crate::wire::entry::Slot;

pub struct Pair {
    pub id: StableId,
    pub entity: Entity,
    pub sight: Sight,
    /// The round in which it was put in the stream whole, if it has been.
    pub entered: Option<Round>,
    /// The client has every field as of this round, or will when it has read of the entering.
    pub acknowledged: Round,
    /// The last round that had an entry for it.
    pub sent: Round,
    /// Where its last entry in the stream ends. Until the client has read that far, an entry in a
    /// packet may come to nothing.
    pub streamed: u64,
    /// The round of an entry that was too large for a packet, until the client has read it.
    pub bulk: Option<Round>,
    /// Since when it has had something to send.
    pub waiting: Option<Round>,
    /// Whether the client may have predicted a change to it, and so needs the truth with no delay.
    pub is_pressing: bool,
    pub last_look: u32,
}

#[derive(Default)]
pub struct Pairs {
    slots: Vec<Option<Pair>>,
    by_entity: FxHashMap<Entity, Slot>,
    /// Each with how far the client must have read before it can be used again.
    free: VecDeque<(u64, Slot)>,
    /// The slots that are waiting. Some may since have been emptied, or be here twice.
    pub waiting: Vec<Slot>,
    pub pressing: Vec<Slot>,
}

impl Pairs {
    #[inline]
    pub fn slot_of(&self, entity: Entity) -> Option<Slot> {
        self.by_entity.get(&entity).copied()
    }

    #[inline]
    pub fn get(&self, slot: Slot) -> Option<&Pair> {
        self.slots[slot as usize].as_ref()
    }

    #[inline]
    pub fn get_mut(&mut self, slot: Slot) -> Option<&mut Pair> {
        self.slots[slot as usize].as_mut()
    }

    #[inline]
    pub fn prefetch(&self, slot: Slot) {
        abilium_storage::prefetch_whole(&self.slots[slot as usize]);
    }

    pub fn iter(&self) -> impl Iterator<Item = (Slot, &Pair)> {
        (0..).zip(&self.slots).filter_map(|(slot, it)| Some((slot, it.as_ref()?)))
    }

    /// `read` is how far the client has read the stream.
    pub fn add(
        &mut self,
        (id, entity, sight): (StableId, Entity, Sight),
        last_look: u32,
        read: u64,
    ) -> Slot {
        let slot =
            self.free.pop_front_if(|it| it.0 <= read).map_or(self.slots.len() as Slot, |it| it.1);
        self.slots.resize_with(self.slots.len().max(slot as usize + 1), || None);
        let pair = Pair {
            id,
            entity,
            sight,
            entered: None,
            acknowledged: 0,
            sent: 0,
            streamed: 0,
            bulk: None,
            waiting: None,
            is_pressing: false,
            last_look,
        };
        self.slots[slot as usize] = Some(pair);
        self.by_entity.insert(entity, slot);
        slot
    }

    /// Stops finding a slot by its entity's handle, which may now be another's.
    pub fn unlist(&mut self, slot: Slot) {
        let entity =
            self.get(slot).map(|it| it.entity).filter(|it| self.slot_of(*it) == Some(slot));
        entity.into_iter().for_each(|it| _ = self.by_entity.remove(&it));
    }

    /// Follows an entity that a load or a rewind has given a new handle.
    pub fn rehome(&mut self, slot: Slot, entity: Entity) {
        self.unlist(slot);
        self.get_mut(slot).into_iter().for_each(|it| it.entity = entity);
        self.by_entity.insert(entity, slot);
    }

    /// `streamed` is where the stream says that it has left.
    pub fn remove(&mut self, slot: Slot, streamed: u64) {
        self.unlist(slot);
        self.slots[slot as usize] = None;
        self.free.push_back((streamed, slot));
    }

    /// Notes that a slot has something to send.
    #[inline]
    pub fn wake(&mut self, slot: Slot, round: Round) {
        if let Some(pair) = self.get_mut(slot).filter(|it| it.waiting.is_none()) {
            pair.waiting = Some(round);
            self.waiting.push(slot);
        }
    }

    pub fn press(&mut self, slot: Slot) {
        if self.get_mut(slot).is_some_and(|it| !std::mem::replace(&mut it.is_pressing, true)) {
            self.pressing.push(slot);
        }
    }
}

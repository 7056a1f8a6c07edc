//! What a runtime knows about saved entities apart from their fragments. Cloning it copies nothing.

use std::sync::Arc;

use abilium_core::{Position, Region, SaveFlags, StableId, TagId, Time};
use abilium_effects::Rules;
use abilium_storage::field::{REGION, SAVE_FLAGS};
use abilium_storage::{Row, RowMut};
use rustc_hash::FxHashMap;

use super::{
    Body, Character, CharacterList, Filed, RecordBatch, RecordHead, SharedMap, Slab, Timing,
    is_persistent_character,
};

/// One record of a batch.
#[derive(Clone, Debug)]
pub struct Kept {
    pub batch: Arc<RecordBatch>,
    pub index: usize,
    pub timing: Timing,
}

impl Kept {
    pub fn entry(&self) -> RecordHead {
        self.batch.entries()[self.index]
    }

    pub fn body(&self) -> Option<Body<'_>> {
        self.batch.body(self.index)
    }
}

/// The last that is known of an entity.
#[derive(Clone, Debug)]
pub enum Held {
    Record(Kept),
    /// The record of a placed entity that the host's levels no longer have.
    Orphan(Kept),
    Tombstone(SaveFlags),
}

impl Held {
    pub fn record(&self) -> Option<&Kept> {
        if let Self::Record(kept) | Self::Orphan(kept) = self { Some(kept) } else { None }
    }

    pub fn save_flags(&self) -> SaveFlags {
        match self {
            Self::Record(kept) | Self::Orphan(kept) => kept.entry().save_flags,
            Self::Tombstone(save_flags) => *save_flags,
        }
    }
}

#[derive(Clone, Default)]
pub struct Ledger {
    /// The entities that are in the world, apart from those in the global region.
    pub members: Filed<()>,
    /// An entity that is in the world supersedes its record, unless it is `stuck`.
    pub held: Filed<Held>,
    /// Entities in the world whose saved state could not be applied. That state is kept as it was.
    pub stuck: SharedMap<StableId, ()>,
    /// Kept in step with the live characters, because a despawn by the host gives no warning.
    pub characters: SharedMap<StableId, Arc<Character>>,
    /// Where the host spawned each placed entity that is in the world.
    pub homes: SharedMap<StableId, Position>,
    /// The typed states to which a save has given their values, of entities that are in the world.
    pub restored_states: SharedMap<StableId, Vec<TagId>>,
    /// The world's age less the runtime's clock.
    pub age_offset: Time,
}

impl Ledger {
    /// Whether there is saved state for an entity that registers under this id.
    #[inline]
    pub fn remembers(&self, id: StableId) -> bool {
        id.is_placed() && (self.held.get(id).is_some() || self.characters.contains_key(&id))
    }

    pub fn home(&self, id: StableId) -> Option<Position> {
        id.is_placed().then(|| self.homes.get(&id).copied())?
    }

    #[inline]
    pub fn character(&self, id: StableId) -> Option<&Arc<Character>> {
        id.is_placed().then(|| self.characters.get(&id))?
    }

    pub fn is_destroyed(&self, id: StableId) -> bool {
        matches!(self.held.get(id), Some((_, Held::Tombstone(_))))
    }

    /// Whether a save takes the entity's old record rather than its present state.
    #[inline]
    pub fn is_overruled(&self, id: StableId) -> bool {
        !self.stuck.is_empty() && self.stuck.contains_key(&id) && self.held.get(id).is_some()
    }

    /// Files an entity that has arrived or moved. What is held for it counts as changed, since it is
    /// saved only while the entity is away.
    #[inline]
    pub fn join(&mut self, id: StableId, region: Region) {
        if !self.held.is_empty() {
            self.held.touch(id);
        }
        if id.is_placed()
            && let Some(character) = self.characters.get(&id).cloned()
        {
            self.characters.insert_mut(id, character);
        }
        if region != Region::GLOBAL {
            self.members.insert(region, id, ());
        } else if !self.members.is_empty() {
            self.members.remove(id);
        }
    }

    #[inline]
    pub fn note_spawned(&mut self, id: StableId, region: Region, position: Position) {
        self.join(id, region);
        if id.is_placed() {
            self.homes.insert_mut(id, position);
        }
    }

    /// Moves an entity that is in the world into another region.
    pub fn move_to(&mut self, row: RowMut<'_>, region: Region) {
        if row.get(REGION) != region {
            row.set_unlogged(REGION, region);
            row.set_unlogged(SAVE_FLAGS, row.get(SAVE_FLAGS).moved(true));
            self.join(row.id(), region);
            if !row.id().is_placed() {
                // Or loading the region that it has left would bring back a second past.
                self.held.remove(row.id());
            }
        }
    }

    #[inline]
    pub fn depart(&mut self, id: StableId) {
        self.join(id, Region::GLOBAL);
        if !self.stuck.is_empty() {
            self.stuck.remove_mut(&id);
        }
        if id.is_placed() {
            self.homes.remove_mut(&id);
        }
        if !self.restored_states.is_empty() {
            self.restored_states.remove_mut(&id);
        }
    }

    /// Drops the record or tombstone and the dormant states. Returns whether there were any.
    pub fn forget(&mut self, id: StableId) -> bool {
        self.stuck.remove_mut(&id);
        self.held.remove(id).is_some() | self.characters.remove_mut(&id)
    }

    /// Notes which of an entity's typed states initialisation must leave alone.
    pub fn note_restored(&mut self, id: StableId, states: Vec<TagId>) {
        if states.is_empty() {
            self.restored_states.remove_mut(&id);
        } else {
            self.restored_states.insert_mut(id, states);
        }
    }

    /// Notes all the typed states of an entity, if they are to outlive it.
    pub fn note_states(&mut self, rules: &Rules, row: Row<'_>) {
        if !is_persistent_character(row) || self.stuck.contains_key(&row.id()) {
            return;
        }
        match Character::of(rules, row) {
            Some(character) => self.characters.insert_mut(row.id(), Arc::new(character)),
            None => drop(self.characters.remove_mut(&row.id())),
        }
    }

    /// As [`note_states`](Self::note_states), when only one has changed.
    pub fn note_state(&mut self, rules: &Rules, row: Row<'_>, position: usize) {
        if !is_persistent_character(row) || self.stuck.contains_key(&row.id()) {
            return;
        }
        match self.characters.get_mut(&row.id()) {
            Some(character) => Arc::make_mut(character).follow(rules, row, position),
            None => self.note_states(rules, row),
        }
    }

    pub fn character_list(&self) -> CharacterList {
        let mut character_list: Vec<_> =
            self.characters.iter().map(|(id, it)| (*id, it.clone())).collect();
        character_list.sort_unstable_by_key(|(id, _)| *id);
        CharacterList(character_list)
    }

    pub fn replace_characters(&mut self, character_list: &CharacterList) {
        self.characters = character_list.0.iter().cloned().collect();
    }

    /// Whatever is held for a region's entities that are away.
    pub fn export(&self, region: Region, is_live: impl Fn(StableId) -> bool) -> Slab {
        let mut slab = Slab { region, ..Slab::default() };
        let away = self.held.of(region).filter(|(id, _)| !is_live(*id) || self.is_overruled(*id));
        let records = away.filter_map(|(id, held)| {
            if let Held::Tombstone(save_flags) = held {
                slab.tombstones.push((id, *save_flags));
            }
            held.record()
        });
        for (Kept { batch, timing, .. }, indexes) in Self::by_batch(records) {
            let is_whole = indexes.len() == batch.entries().len();
            slab.batches
                .push((timing, if is_whole { batch } else { batch.select(indexes).into() }));
        }
        slab
    }

    /// Groups records that share a batch and a timing, each group under the first of them.
    pub fn by_batch<'k>(records: impl Iterator<Item = &'k Kept>) -> Vec<(Kept, Vec<usize>)> {
        let (mut groups, mut places) = (Vec::new(), FxHashMap::default());
        for kept in records {
            let place =
                *places.entry((Arc::as_ptr(&kept.batch), kept.timing)).or_insert_with(|| {
                    groups.push((kept.clone(), Vec::new()));
                    groups.len() - 1
                });
            groups[place].1.push(kept.index);
        }
        groups
    }
}

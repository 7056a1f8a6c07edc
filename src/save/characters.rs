//! The typed states of persistent characters, apart from the world.

use std::sync::Arc;

use abilium_core::{Code, Refusal, StableId};
use abilium_persistence::envelope::DecodeError;
use abilium_persistence::snapshot::RestoreError;
use abilium_persistence::world::{Character, CharacterList, is_persistent_character};
use hecs::{Entity, World};

use super::restore::wake;
use crate::{Edit, Runtime};

/// The typed states of every persistent character, live or dormant, by name. A persistent
/// character is an entity with an id from the host that is not resettable.
///
/// The default is an empty snapshot, which returns everyone to their defaults.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Characters(pub(super) CharacterList);

impl Characters {
    /// The snapshot with a header and a checksum.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// If the bytes are damaged, are something else, or are of a later format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, DecodeError> {
        CharacterList::from_bytes(bytes).map(Self)
    }

    /// The characters, in order. One whose states have never changed need not be among them.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = StableId> {
        self.0.0.iter().map(|(id, _)| *id)
    }

    /// The name of each of a character's states, with its value as text. This needs no content.
    pub fn describe(&self, id: StableId) -> impl Iterator<Item = (&str, String)> {
        self.0.get(id).into_iter().flat_map(|character| character.describe())
    }
}

impl Runtime {
    /// Takes the typed states of the persistent characters. World saves include them.
    pub fn capture_characters(&self) -> Characters {
        Characters(self.streaming.ledger.character_list())
    }

    /// Whether [`restore_characters`](Self::restore_characters) would succeed.
    ///
    /// # Errors
    /// The first profile or value that does not fit the content, or its character's template, or
    /// [`Fault::WrongWorld`](crate::Fault::WrongWorld) if `world` is not this runtime's.
    pub fn validate_characters(
        &self,
        world: &World,
        saved: &Characters,
    ) -> Result<(), RestoreError> {
        if !self.population.inhabits(world) {
            return Err(Refusal::from(Code::WrongWorld).into());
        }
        let (rules, rows) = (&*self.rules, self.population.rows(world));
        saved.0.0.iter().try_for_each(|(id, character)| {
            let bound = self.population.entity(*id).and_then(|entity| rows.bind(entity));
            let live =
                bound.as_ref().map(|it| it.row()).filter(|row| is_persistent_character(*row));
            let profile =
                live.map_or(character.profile(rules), |row| rules.template_of(row).profile);
            character.fit(rules, profile, false, |_, _| {}).map(drop)
        })
    }

    /// Replaces the typed states of all persistent characters, live and dormant, silently. Those
    /// that the snapshot omits return to their defaults.
    ///
    /// # Errors
    /// As [`validate_characters`](Self::validate_characters). Then nothing changes.
    pub fn restore_characters(
        &mut self,
        world: &mut World,
        saved: &Characters,
    ) -> Result<(), RestoreError> {
        self.expect_own(world)?;
        self.validate_characters(world, saved)?;
        self.streaming.ledger.replace_characters(&saved.0);
        let mut edit = Edit::new(self, world);
        let live =
            edit.store.shared().glances().filter(|it| is_persistent_character(it.bind().row()));
        for (id, entity) in live.map(|row| (row.id(), row.entity())).collect::<Vec<_>>() {
            let character = saved.0.get(id).map(|it| &**it);
            edit.change(entity, |tx, row| {
                tx.clear_states(row);
                wake(tx, row, character, false)
            })?;
            let ledger = &mut edit.runtime.streaming.ledger;
            if !ledger.is_overruled(id) {
                ledger.stuck.remove_mut(&id);
            }
            if character.is_some() {
                edit.note_states(entity);
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn character(&self, id: StableId) -> Option<Arc<Character>> {
        id.is_placed().then(|| self.streaming.ledger.characters.get(&id).cloned())?
    }
}

impl Edit<'_> {
    /// Keeps the dormant copy of a persistent character's states in step, after any may have changed.
    pub(crate) fn note_states(&mut self, entity: Entity) {
        if let Some(row) = self.store.get(entity) {
            self.runtime.streaming.ledger.note_states(&self.runtime.rules, row);
        }
    }

    /// Returns a persistent character's states to their defaults, and leaves the dormant copy.
    pub(super) fn clear_character(&mut self, entity: Entity) {
        let _: Result<(), Refusal> = self.change(entity, |tx, row| {
            if is_persistent_character(*row) {
                tx.clear_states(row);
            }
            Ok(())
        });
    }
}

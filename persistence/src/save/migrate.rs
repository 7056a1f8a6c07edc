//! Bringing a world save up to the game's version.

use std::collections::BTreeMap;
use std::sync::Arc;

use abilium_core::Region;

use super::{SaveError, SavedEntity, Saving};
use crate::world::{Kept, PartOfSlot, RecordBatch, Save, Slab};

impl Saving {
    /// The save as this game would have made it, with its batches dated.
    pub(crate) fn admit(&self, save: &Save) -> Result<Save, SaveError> {
        let (saved, version) = (&save.header.world, save.header.game_version);
        if *saved != self.world {
            return Err(SaveError::WrongWorld {
                saved: saved.clone(),
                expected: self.world.clone(),
            });
        }
        if version > self.game_version {
            return Err(SaveError::TooNew { version, of_game: true });
        }
        match (version..self.game_version).find(|from| !self.migrators.contains_key(from)) {
            Some(version) => Err(SaveError::TooOld { version, of_game: true }),
            None if version == self.game_version => Ok(save.dated()),
            None => self.migrate(&save.dated()),
        }
    }

    fn migrate(&self, save: &Save) -> Result<Save, SaveError> {
        let emptied = |slab: &Slab| (slab.region, Slab { batches: Vec::new(), ..slab.clone() });
        let mut slabs: BTreeMap<Region, Slab> =
            save.slabs.iter().map(|slab| emptied(slab)).collect();
        for slab in &save.slabs {
            for (timing, batch) in &slab.batches {
                let mut parts: BTreeMap<Region, RecordBatch> = BTreeMap::new();
                for index in 0..batch.entries().len() {
                    let kept = Kept { batch: batch.clone(), index, timing: *timing };
                    let mut entity = SavedEntity::new(slab.region, kept);
                    self.migrate_entity(&mut entity, save.header.game_version)?;
                    if !entity.is_discarded {
                        entity.write(
                            parts.entry(entity.region()).or_insert_with(|| batch.select([])),
                        );
                    }
                }
                for (region, part) in parts {
                    let slab = slabs.entry(region).or_insert(Slab { region, ..Slab::default() });
                    slab.batches.push((*timing, Arc::new(part)));
                }
            }
        }
        let (header, characters) = (save.header.clone(), save.characters.clone());
        Ok(Save { header, characters, slabs: slabs.into_values().map(PartOfSlot::new).collect() })
    }

    fn migrate_entity(&self, entity: &mut SavedEntity, version: u32) -> Result<(), SaveError> {
        for (from, migrate) in self.migrators.range(version..self.game_version) {
            if entity.is_discarded || entity.is_malformed() {
                break;
            }
            migrate(entity).map_err(|why| SaveError::Host {
                id: entity.id(),
                message: format!("the migrator from game version {from} failed: {why}"),
            })?;
        }
        Ok(())
    }
}

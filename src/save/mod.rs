//! World saves and streaming. The work is done in `abilium_persistence::live`.

mod lifecycle;
mod owner;
mod setup;

use abilium_core::{Refusal, Region};
use abilium_persistence::live::{self, Owner};
use hecs::World;

use crate::{
    Absence, Characters, ExportReport, ImportReport, LoadOptions, RestoreError, Runtime, SaveError,
    WorldSave,
};

impl Runtime {
    /// Captures the whole world: its entities, the regions that are unloaded, tombstones, dormant
    /// typed states, the seed and the counters. Queued commands are left out.
    ///
    /// The runtime keeps the records, and the next save captures again only the batches in which
    /// something has changed. Host sections are asked for every entity each time.
    ///
    /// # Errors
    /// If a host section fails, or `world` is not this runtime's.
    pub fn save(&mut self, world: &mut World) -> Result<WorldSave, SaveError> {
        self.expect_own(world)?;
        self.follow_strays(world);
        live::finish_late_restores(self, world);
        let (last, queued) = (std::mem::take(&mut self.last_save), self.queues.len());
        let save;
        (self.last_save, save) = last.next(&self.parts(), world, queued)?;
        Ok(save)
    }

    /// Makes the world what it was in a save, with [`LoadOptions::new`].
    ///
    /// Entities with ids from the runtime are created, restored where they stand, or despawned.
    /// Those that the host places get their records now or when it spawns them, and return to their
    /// templates if they have none. The clock keeps its reading, and no change is announced.
    /// Commands that have yet to run are withdrawn, and payloads that have not been drained are dropped.
    ///
    /// # Errors
    /// If the save is of another world or game version, or `world` is not this runtime's. A record
    /// that fails is no error: see [`ImportReport::failures`].
    pub fn load(&mut self, world: &mut World, save: &WorldSave) -> Result<ImportReport, SaveError> {
        self.load_with(world, save, &LoadOptions::new())
    }

    /// As [`load`](Self::load), with options.
    ///
    /// # Errors
    /// As [`load`](Self::load), and if it is all or nothing and a record would fail.
    pub fn load_with(
        &mut self,
        world: &mut World,
        save: &WorldSave,
        options: &LoadOptions,
    ) -> Result<ImportReport, SaveError> {
        self.expect_own(world)?;
        self.follow_strays(world);
        let report = live::load(self, world, save, options);
        self.spawn_summons(world);
        report
    }

    /// Streams a region out: captures its entities, holds their records, and despawns them. A cast
    /// ends with its event, and goes on under a new id when its caster returns.
    ///
    /// It costs what the region holds, whatever the size of the world.
    ///
    /// # Errors
    /// If a host section fails, the region is the global one, or `world` is not this runtime's.
    pub fn unload_region(
        &mut self,
        world: &mut World,
        region: Region,
        absence: Absence,
    ) -> Result<ExportReport, SaveError> {
        self.expect_own(world)?;
        live::unload_region(self, world, region, absence)
    }

    /// Streams a region in: creates its saved entities that have ids from the runtime.
    ///
    /// Spawn the region's placed entities first. Each gets its record as it is spawned, and this
    /// call then restores their host sections and reports on them too. For one that is spawned
    /// later, the next step does that, and [`take_import_report`](Self::take_import_report) has the
    /// report. Loading a region that is loaded does no harm.
    ///
    /// It costs what the region holds, whatever the size of the world.
    ///
    /// # Errors
    /// [`SaveError::Refused`] if `world` is not this runtime's.
    pub fn load_region(
        &mut self,
        world: &mut World,
        region: Region,
    ) -> Result<ImportReport, SaveError> {
        self.expect_own(world)?;
        Ok(live::load_region(self, world, region))
    }

    /// The regions that have entities in the world, apart from the global one, in order.
    pub fn loaded_regions(&self) -> Vec<Region> {
        self.streaming.ledger.members.regions()
    }

    /// Takes the reports on the records that have been applied, or have failed, outside a load: those
    /// of placed entities that were spawned after it. It finishes their restores first, as the next
    /// step would. Each id has its latest report alone, so they need not be taken.
    ///
    /// # Errors
    /// If `world` is not this runtime's.
    pub fn take_import_report(&mut self, world: &mut World) -> Result<ImportReport, Refusal> {
        self.expect_own(world)?;
        live::finish_late_restores(self, world);
        Ok(self.imports.take_late())
    }

    /// The report of the last load of a world or a region, or the last that was
    /// [taken](Self::take_import_report) and had records.
    pub fn last_import_report(&self) -> &ImportReport {
        &self.imports.last
    }

    /// Takes the typed states of the persistent characters. World saves include them.
    pub fn capture_characters(&self) -> Characters {
        live::capture_characters(&self.streaming.ledger)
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
        live::validate_characters(&self.rules, &self.population, world, saved)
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
        live::restore_characters(self, world, saved)
    }
}

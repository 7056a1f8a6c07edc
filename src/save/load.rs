//! Loading a world, and streaming a region in.

use abilium_core::{Region, StableId, TemplateId};
use abilium_persistence::world::{Glossary, Held, Kept, Ledger, Save, Slab, Timing, Trial};
use hecs::{Entity, World};
use rustc_hash::{FxHashMap, FxHashSet};

use super::RecordOutcome::{Applied, Deferred, Missing, Skipped};
use super::restore::{DueRecords, malformed, refused, saved_template, with_restorer};
use super::{ImportReport, LoadOptions, RecordReport, SaveError, WorldSave};
use crate::{Edit, Runtime};

/// An entity that was in the world when a load began.
#[derive(Clone, Copy)]
struct Resident {
    entity: Entity,
    template: TemplateId,
    region: Region,
}

type Residents = FxHashMap<StableId, Resident>;

fn orphaned(id: StableId) -> RecordReport {
    RecordReport::because(id, Missing, "no level places it any more")
}

impl Runtime {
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
        let versions = Some((save.inner.header.format, save.inner.header.game_version));
        let report = |records| ImportReport::of(records).with_versions(versions);
        let save = self.saving.admit(&save.inner)?;
        if options.is_all_or_nothing {
            let failures = self.rehearse(&save, &self.residents(world), options);
            if !failures.is_empty() {
                return Err(SaveError::Rejected(self.remembered(report(failures))));
            }
        }
        self.finish_late_restores(world);
        self.withdraw_commands();
        self.payloads.clear();
        let mut unsaved = self.residents(world);
        let placed = unsaved.iter().filter(|(id, _)| id.is_placed());
        let built: FxHashSet<Region> = placed.map(|(_, resident)| resident.region).collect();
        self.make_room(world, &save);
        self.begin_load(&save, options);
        for slab in &save.slabs {
            let is_built = slab.region != Region::GLOBAL && built.contains(&slab.region);
            self.load_tombstones(world, slab, &mut unsaved);
            self.load_records(world, slab, is_built, &mut unsaved, options);
        }
        self.clear_unsaved(world, unsaved, options);
        let report = report(self.finish_restores(world));
        Ok(self.remembered(report))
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
        let (mut waking, mut waiting) = (Vec::new(), Vec::new());
        let held = self.streaming.ledger.held.of(region);
        for (id, held) in held.filter(|(id, _)| self.population.entity(*id).is_none()) {
            match held {
                Held::Record(kept) if self.creates(id) => waking.push(kept),
                Held::Record(_) => waiting.push(RecordReport::new(id, Deferred)),
                Held::Orphan(_) => waiting.push(orphaned(id)),
                Held::Tombstone(_) => waiting.push(RecordReport::new(id, Skipped)),
            }
        }
        for (Kept { batch, timing, .. }, indexes) in Ledger::by_batch(waking.into_iter()) {
            self.restore_records(
                world,
                &DueRecords { region, timing, batch: &batch, indexes: &indexes },
            );
        }
        waiting.extend(self.finish_restores(world));
        Ok(self.remembered(ImportReport::of(waiting)))
    }

    /// Whether a load, rather than the host, makes this entity.
    fn creates(&self, id: StableId) -> bool {
        !id.is_placed() || self.saving.recreates_placed
    }

    fn residents(&self, world: &World) -> Residents {
        let view = self.view(world);
        let residents = view.iter().map(|it| {
            (
                it.id(),
                Resident { entity: it.entity(), template: it.template(), region: it.region() },
            )
        });
        residents.collect()
    }

    /// Saves hecs from copying its columns over and over as they grow.
    fn make_room(&self, world: &mut World, save: &Save) {
        let is_new = |id| self.creates(id) && self.population.entity(id).is_none();
        let batches = save.slabs.iter().flat_map(|slab| &slab.batches);
        let crowd = (batches.filter(|(timing, _)| *timing == Timing::Live))
            .flat_map(|(_, batch)| batch.census(is_new))
            .filter_map(|(name, count)| Some((self.rules.shape(self.rules.find(name)?), count)));
        // A real record is far longer than this, so a forged save cannot ask for much.
        abilium_storage::reserve(
            world,
            crowd,
            save.slabs.iter().map(Slab::size).sum::<usize>() / 48,
        );
    }

    fn begin_load(&mut self, save: &Save, options: &LoadOptions) {
        let (header, clock) = (&save.header, &mut self.clock);
        (clock.steps, clock.sequence) = (header.steps, 0);
        (clock.drawn_ids, clock.seed) = (header.drawn_ids, header.seed);
        let Ledger { members, homes, .. } = std::mem::take(&mut self.streaming.ledger);
        let age_offset = header.age - clock.now;
        self.streaming.ledger = Ledger { members, homes, age_offset, ..Ledger::default() };
        self.streaming.ledger.replace_characters(&save.characters);
        (self.streaming.reconciles, self.streaming.adopts) = (options.reconciles, options.adopts);
    }

    fn load_tombstones(&mut self, world: &mut World, slab: &Slab, unsaved: &mut Residents) {
        for &(id, save_flags) in &slab.tombstones {
            let resident = unsaved.remove(&id);
            self.despawn_all(world, resident.map(|resident| resident.entity));
            self.streaming.ledger.held.insert(slab.region, id, Held::Tombstone(save_flags));
            let outcome = if resident.is_some() { Applied } else { Skipped };
            self.streaming.arrivals().report(RecordReport::new(id, outcome));
        }
    }

    fn load_records(
        &mut self,
        world: &mut World,
        slab: &Slab,
        is_built: bool,
        unsaved: &mut Residents,
        options: &LoadOptions,
    ) {
        // A region that was away in the save comes back if the host has it built now.
        let returns = is_built && slab.batches.iter().all(|(timing, _)| *timing != Timing::Live);
        for (timing, batch) in &slab.batches {
            let (is_due, mut indexes) = (returns || *timing == Timing::Live, Vec::new());
            for (index, id) in batch.entries().iter().map(|entry| entry.id).enumerate() {
                let kept = || Kept { batch: batch.clone(), index, timing: *timing };
                let resident = unsaved.remove(&id);
                let stays = resident.is_some_and(|resident| {
                    let template = || self.rules.find(batch.body(index)?.template);
                    id.is_placed() || (is_due && template() == Some(resident.template))
                });
                if let Some(resident) = resident.filter(|_| !stays) {
                    self.despawn_all(world, [resident.entity]);
                }
                let (held, report) = match (stays, options.rules_out(id)) {
                    (false, true) => (Held::Orphan(kept()), orphaned(id)),
                    (false, false) if !(is_due && self.creates(id)) => {
                        (Held::Record(kept()), RecordReport::new(id, Deferred))
                    }
                    _ => {
                        indexes.push(index);
                        continue;
                    }
                };
                self.streaming.ledger.held.insert(slab.region, id, held);
                self.streaming.arrivals().report(report);
            }
            if !indexes.is_empty() {
                let (region, timing) = (slab.region, *timing);
                self.restore_records(
                    world,
                    &DueRecords { region, timing, batch, indexes: &indexes },
                );
            }
        }
    }

    /// Deals with the entities that the save has no record of.
    fn clear_unsaved(&mut self, world: &mut World, unsaved: Residents, options: &LoadOptions) {
        let mut unsaved: Vec<_> = unsaved.into_iter().map(|(id, it)| (id, it.entity)).collect();
        unsaved.sort_unstable();
        let (placed, spawned) = unsaved.split_at(unsaved.partition_point(|it| it.0.is_placed()));
        self.despawn_all(world, spawned.iter().map(|(_, entity)| *entity));
        self.silently(|runtime| {
            let mut edit = Edit::new(runtime, world);
            for &(id, entity) in placed {
                // A template that refuses its own effects leaves the entity as it is.
                if options.keeps_unsaved || edit.return_to_template(entity).is_err() {
                    edit.clear_character(entity);
                }
                edit.wake_character(entity, id);
            }
        });
    }

    /// The records and characters of a save that would fail.
    fn rehearse(
        &self,
        save: &Save,
        residents: &Residents,
        options: &LoadOptions,
    ) -> Vec<RecordReport> {
        let (rules, mut failures) = (&*self.rules, Vec::new());
        let placed =
            |id: StableId| residents.get(&id).filter(|_| id.is_placed()).map(|it| it.template);
        let is_wanted = |id| placed(id).is_some() || !options.rules_out(id);
        let mut trial = Trial::new(rules);
        let mut templates: FxHashMap<StableId, (TemplateId, bool)> = FxHashMap::default();
        for (_, batch) in save.slabs.iter().flat_map(|slab| &slab.batches) {
            let glossary = Glossary::of(rules, batch).ok();
            with_restorer(
                rules,
                glossary.as_ref(),
                (options.reconciles, options.adopts),
                |why_not, restorer| {
                    let mut attempt = |index, id: StableId| {
                        let restorer = restorer.ok_or_else(|| why_not(id))?;
                        let body = self.saving.vet(batch, index)?;
                        let template =
                            placed(id).map_or_else(|| saved_template(rules, id, &body), Ok)?;
                        let is_other = rules.find(body.template) != Some(template);
                        templates.extend(id.is_placed().then_some((id, (template, is_other))));
                        let record = body.record().map_err(|_| malformed(id))?;
                        trial
                            .restore(restorer, template, &record)
                            .map_err(|error| refused(id, &error))
                    };
                    let ids = batch.entries().iter().map(|entry| entry.id).enumerate();
                    let wanted = ids.filter(|(_, id)| is_wanted(*id));
                    failures.extend(wanted.filter_map(|(index, id)| attempt(index, id).err()));
                },
            );
        }
        for (id, character) in save.characters.0.iter().filter(|(id, _)| is_wanted(*id)) {
            let template = placed(*id).or(templates.get(id).map(|it| it.0));
            let reconciles = options.reconciles || templates.get(id).is_some_and(|it| it.1);
            let profile = template.map_or(character.profile(rules), |it| rules[it].profile);
            let misfit = character.fit(rules, profile, reconciles, |_, _| {}).err();
            failures.extend(misfit.map(|error| refused(*id, &error)));
        }
        failures
    }
}

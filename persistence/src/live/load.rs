//! Loading a world, and streaming a region in.

use abilium_core::{Region, StableId, TemplateId};
use abilium_storage::field::REGION;
use hecs::{Entity, World};
use rustc_hash::{FxHashMap, FxHashSet};

use super::arrive::{finish_late_restores, finish_restores};
use super::characters::{clear_character, wake_character};
use super::lifecycle::return_to_template;
use super::owner::despawn_all;
use super::recipient::{DueRecords, Terms};
use super::records::restore_records;
use super::{Owner, Parts};
use crate::save::RecordOutcome::{Applied, Deferred, Missing, Skipped};
use crate::save::{ImportReport, LoadOptions, RecordReport, SaveError, WorldSave};
use crate::snapshot::Record;
use crate::world::{Glossary, Held, Kept, Ledger, Save, Slab, Timing, Trial};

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

pub fn load(
    runtime: &mut impl Owner,
    world: &mut World,
    save: &WorldSave,
    options: &LoadOptions,
) -> Result<ImportReport, SaveError> {
    let parts = runtime.parts();
    let versions = Some((save.inner.header.format, save.inner.header.game_version));
    let report = |records| ImportReport::of(records).with_versions(versions);
    let save = parts.saving.admit(&save.inner)?;
    if options.is_all_or_nothing {
        let failures = parts.rehearse(&save, &parts.residents(world), options);
        if !failures.is_empty() {
            return Err(SaveError::Rejected(parts.imports.remembered(report(failures))));
        }
    }
    finish_late_restores(runtime, world);
    runtime.drop_pending_work();
    let mut parts = runtime.parts();
    let mut unsaved = parts.residents(world);
    let placed = unsaved.iter().filter(|(id, _)| id.is_placed());
    let built: FxHashSet<Region> = placed.map(|(_, resident)| resident.region).collect();
    parts.make_room(world, &save);
    parts.begin_load(&save, options);
    let mut dues = Vec::new();
    for slab in &save.slabs {
        let is_built = slab.region != Region::GLOBAL && built.contains(&slab.region);
        load_tombstones(runtime, world, slab, &mut unsaved);
        dues.extend(due_records(runtime, world, slab, is_built, &mut unsaved, options));
    }
    restore_records(runtime, world, &dues);
    clear_unsaved(runtime, world, unsaved, options);
    let report = report(finish_restores(runtime, world));
    Ok(runtime.parts().imports.remembered(report))
}

pub fn load_region(runtime: &mut impl Owner, world: &mut World, region: Region) -> ImportReport {
    let parts = runtime.parts();
    let (mut waking, mut waiting) = (Vec::new(), Vec::new());
    let held = parts.streaming.ledger.held.of(region);
    for (id, held) in held.filter(|(id, _)| parts.population.entity(*id).is_none()) {
        match held {
            Held::Record(kept) if parts.creates(id) => waking.push(kept),
            Held::Record(_) => waiting.push(RecordReport::new(id, Deferred)),
            Held::Orphan(_) => waiting.push(orphaned(id)),
            Held::Tombstone(_) => waiting.push(RecordReport::new(id, Skipped)),
        }
    }
    let due = |(Kept { batch, timing, .. }, indexes)| DueRecords { region, timing, batch, indexes };
    let dues: Vec<_> = Ledger::by_batch(waking.into_iter()).into_iter().map(due).collect();
    restore_records(runtime, world, &dues);
    waiting.extend(finish_restores(runtime, world));
    runtime.parts().imports.remembered(ImportReport::of(waiting))
}

fn load_tombstones(
    runtime: &mut impl Owner,
    world: &mut World,
    slab: &Slab,
    unsaved: &mut Residents,
) {
    for &(id, save_flags) in &slab.tombstones {
        let resident = unsaved.remove(&id);
        despawn_all(runtime, world, resident.map(|resident| resident.entity));
        let streaming = runtime.parts().streaming;
        streaming.ledger.held.insert(slab.region, id, Held::Tombstone(save_flags));
        let outcome = if resident.is_some() { Applied } else { Skipped };
        streaming.arrivals().report(RecordReport::new(id, outcome));
    }
}

/// Holds the records of a slab that have to wait, and returns the rest.
fn due_records(
    runtime: &mut impl Owner,
    world: &mut World,
    slab: &Slab,
    is_built: bool,
    unsaved: &mut Residents,
    options: &LoadOptions,
) -> Vec<DueRecords> {
    let mut dues = Vec::new();
    // A region that was away in the save comes back if the host has it built now.
    let returns = is_built && slab.batches.iter().all(|(timing, _)| *timing != Timing::Live);
    for (timing, batch) in &slab.batches {
        let (is_due, mut indexes) = (returns || *timing == Timing::Live, Vec::new());
        for (index, id) in batch.entries().iter().map(|entry| entry.id).enumerate() {
            let kept = || Kept { batch: batch.clone(), index, timing: *timing };
            let resident = unsaved.remove(&id);
            let stays = resident.is_some_and(|resident| {
                let mut template = || runtime.parts().rules.find(batch.body(index)?.template);
                id.is_placed() || (is_due && template() == Some(resident.template))
            });
            if let Some(resident) = resident.filter(|_| !stays) {
                despawn_all(runtime, world, [resident.entity]);
            }
            let (held, report) = match (stays, options.rules_out(id)) {
                (false, true) => (Held::Orphan(kept()), orphaned(id)),
                (false, false) if !(is_due && runtime.parts().creates(id)) => {
                    (Held::Record(kept()), RecordReport::new(id, Deferred))
                }
                _ => {
                    indexes.push(index);
                    continue;
                }
            };
            let streaming = runtime.parts().streaming;
            streaming.ledger.held.insert(slab.region, id, held);
            streaming.arrivals().report(report);
        }
        if !indexes.is_empty() {
            let (region, timing, batch) = (slab.region, *timing, batch.clone());
            dues.push(DueRecords { region, timing, batch, indexes });
        }
    }
    dues
}

/// Deals with the entities that the save has no record of.
fn clear_unsaved(
    runtime: &mut impl Owner,
    world: &mut World,
    unsaved: Residents,
    options: &LoadOptions,
) {
    let mut unsaved: Vec<_> = unsaved.into_iter().map(|(id, it)| (id, it.entity)).collect();
    unsaved.sort_unstable();
    let (placed, spawned) = unsaved.split_at(unsaved.partition_point(|it| it.0.is_placed()));
    despawn_all(runtime, world, spawned.iter().map(|(_, entity)| *entity));
    let store = &mut runtime.parts().population.store(world);
    runtime.silently(|runtime| {
        for &(id, entity) in placed {
            // A template that refuses its own effects leaves the entity as it is.
            if options.keeps_unsaved || return_to_template(runtime, store, entity).is_err() {
                clear_character(runtime, store, entity);
            }
            wake_character(runtime, store, entity, id);
        }
    });
}

impl Parts<'_> {
    /// Whether a load, rather than the host, makes this entity.
    fn creates(&self, id: StableId) -> bool {
        !id.is_placed() || self.saving.recreates_placed
    }

    fn residents(&self, world: &World) -> Residents {
        let residents = self.population.rows(world).glances().map(|it| {
            let (template, region) = (self.rules.id(it.template()), it.bind().row().get(REGION));
            (it.id(), Resident { entity: it.entity(), template, region })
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
        abilium_storage::reserve(world, crowd, save.size() / 48);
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

    /// The records and characters of a save that would fail.
    fn rehearse(
        &self,
        save: &Save,
        residents: &Residents,
        options: &LoadOptions,
    ) -> Vec<RecordReport> {
        let (rules, mut failures) = (&**self.rules, Vec::new());
        let placed =
            |id: StableId| residents.get(&id).filter(|_| id.is_placed()).map(|it| it.template);
        let is_wanted = |id| placed(id).is_some() || !options.rules_out(id);
        let (mut trial, mut record) = (Trial::new(rules), Record::default());
        let mut templates: FxHashMap<StableId, (TemplateId, bool)> = FxHashMap::default();
        for (_, batch) in save.slabs.iter().flat_map(|slab| &slab.batches) {
            let glossary = Glossary::of(rules, batch).ok();
            let terms = Terms::of(rules, glossary.as_ref(), (options.reconciles, options.adopts));
            let mut attempt = |index, id: StableId| {
                let terms = terms.as_ref().map_err(|why| why.about(id))?;
                let body = self.saving.vet(batch, index)?;
                let saved = terms.glossary.template(body.template);
                let gone = || RecordReport::without_template(id, body.template);
                let template = placed(id).or(saved).ok_or_else(gone)?;
                templates
                    .extend(id.is_placed().then_some((id, (template, saved != Some(template)))));
                batch.decode(&body, &mut record).map_err(|_| RecordReport::malformed(id))?;
                let outcome = trial.restore(&terms.restorer(), template, &record);
                outcome.map_err(|error| RecordReport::refused(id, &error))
            };
            let ids = batch.entries().iter().map(|entry| entry.id).enumerate();
            let wanted = ids.filter(|(_, id)| is_wanted(*id));
            failures.extend(wanted.filter_map(|(index, id)| attempt(index, id).err()));
        }
        for (id, character) in save.characters.0.iter().filter(|(id, _)| is_wanted(*id)) {
            let template = placed(*id).or(templates.get(id).map(|it| it.0));
            let reconciles = options.reconciles || templates.get(id).is_some_and(|it| it.1);
            let profile = template.map_or(character.profile(rules), |it| rules[it].profile);
            let misfit = character.fit(rules, profile, reconciles, |_, _| {}).err();
            failures.extend(misfit.map(|error| RecordReport::refused(*id, &error)));
        }
        failures
    }
}

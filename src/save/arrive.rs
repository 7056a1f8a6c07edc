//! The part of a restore that waits until all the entities exist, and placed entities that register.

use std::sync::Arc;

use abilium_core::{Refusal, StableId};
use abilium_persistence::world::{Held, Kept};
use hecs::{Entity, World};

use super::restore::{DueRecords, refused, wake};
use super::{ImportReport, Links, RecordOutcome, RecordReport, SectionData, Streaming, guarded};
use crate::{Edit, Runtime};

#[derive(Clone, Default)]
pub(super) struct Arrivals {
    reports: Vec<RecordReport>,
    /// Those that are owed their `after_restore`. These and the rest go by a position among the reports.
    hooked: Vec<(usize, Entity)>,
    sections: Vec<(usize, Entity, Kept)>,
    references: Vec<(usize, StableId)>,
}

impl Arrivals {
    pub fn add(&mut self, report: RecordReport, entity: Option<Entity>, sections: Option<Kept>) {
        let place = self.reports.len();
        self.reports.push(report);
        self.hooked.extend(entity.map(|entity| (place, entity)));
        self.sections.extend(entity.zip(sections).map(|(entity, kept)| (place, entity, kept)));
    }

    pub fn report(&mut self, report: RecordReport) {
        self.add(report, None, None);
    }

    /// Notes whom the last arrival refers to.
    pub fn refer(&mut self, ids: impl Iterator<Item = StableId>) {
        let place = self.reports.len() - 1;
        self.references.extend(ids.map(|id| (place, id)));
    }
}

impl Streaming {
    pub(super) fn arrivals(&mut self) -> &mut Arrivals {
        Arc::make_mut(self.arrivals.get_or_insert_default())
    }
}

impl Runtime {
    /// Takes the reports on the records that have been applied, or have failed, outside a load: those
    /// of placed entities that were spawned after it. It finishes their restores first, as the next
    /// step would. Each id has its latest report alone, so they need not be taken.
    ///
    /// # Errors
    /// If `world` is not this runtime's.
    pub fn take_import_report(&mut self, world: &mut World) -> Result<ImportReport, Refusal> {
        self.expect_own(world)?;
        self.finish_late_restores(world);
        let report =
            ImportReport::of(std::mem::take(&mut self.imports.late).into_values().collect());
        Ok(if report.records().is_empty() { report } else { self.remembered(report) })
    }

    /// The report of the last load of a world or a region, or the last that was
    /// [taken](Self::take_import_report) and had records.
    pub fn last_import_report(&self) -> &ImportReport {
        &self.imports.last
    }

    pub(super) fn remembered(&mut self, report: ImportReport) -> ImportReport {
        self.imports.last.clone_from(&report);
        report
    }

    /// [`finish_restores`](Self::finish_restores), where nobody waits for the reports.
    #[inline]
    pub(crate) fn finish_late_restores(&mut self, world: &mut World) {
        let reports = self.finish_restores(world);
        if reports.is_empty() {
            self.imports.glossaries.clear();
        }
        self.imports.late.extend(reports.into_iter().rev().map(|report| (report.id(), report)));
    }

    /// Restores host sections, checks references and calls the hooks, for everything restored since
    /// the last call.
    #[inline]
    pub(super) fn finish_restores(&mut self, world: &mut World) -> Vec<RecordReport> {
        let arrivals = self.streaming.arrivals.take();
        arrivals.map_or(Vec::new(), |it| self.finish(world, Arc::unwrap_or_clone(it)))
    }

    #[cold]
    fn finish(&mut self, world: &mut World, arrivals: Arrivals) -> Vec<RecordReport> {
        let Arrivals { mut reports, hooked, sections, references } = arrivals;
        self.reap();
        for (place, id) in references {
            if self.population.entity(id).is_none() {
                reports[place].note_unresolved(id);
            }
        }
        for (place, entity, kept) in sections {
            self.restore_sections(world, entity, &kept, &mut reports[place]);
        }
        if let Some(hook) = &self.saving.after_restore {
            for (place, entity) in hooked {
                if world.contains(entity) {
                    let mut links = Links::new(&self.population, entity, reports[place].id());
                    if let Err(why) = guarded(|| hook(world, entity, &mut links)) {
                        reports[place].note_mismatch(format_args!("`after_restore`: {why}"));
                    }
                    links.report_to(&mut reports[place]);
                }
            }
        }
        self.reap();
        reports
    }

    fn restore_sections(
        &self,
        world: &mut World,
        entity: Entity,
        kept: &Kept,
        report: &mut RecordReport,
    ) {
        let Some(body) = kept.body() else { return };
        let mut links = Links::new(&self.population, entity, report.id());
        for (name, section) in &self.saving.sections {
            let saved = body.sections.iter().find(|saved| saved.name.eq_ignore_ascii_case(name));
            if let Some(saved) = saved.filter(|_| world.contains(entity)) {
                let data = saved.bytes.map(|bytes| SectionData { version: saved.version, bytes });
                if let Err(why) = guarded(|| section.restore(world, entity, data, &mut links)) {
                    report.note_mismatch(format_args!("section `{name}`: {why}"));
                }
            }
        }
        links.report_to(report);
        for saved in body.sections.iter().filter(|saved| saved.bytes.is_some()) {
            if self.saving.section(saved.name).is_none() {
                report.note_mismatch(format_args!("section {:?} is not registered", saved.name));
            }
        }
    }

    /// Has `attach` give a placed entity its template, and then gives it what is held for its id.
    #[cold]
    pub(crate) fn register(
        &mut self,
        world: &mut World,
        (entity, id): (Entity, StableId),
        attach: impl FnOnce(&mut Self, &mut World) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let held = self.streaming.ledger.held.get(id);
        let record = |(region, held): (_, &Held)| Some((region, held.record()?.clone()));
        let Some((region, Kept { batch, index, timing })) = held.and_then(record) else {
            attach(self, world)?;
            Edit::new(self, world).wake_character(entity, id);
            return Ok(());
        };
        // What the template starts with is about to be replaced, so it is no news.
        self.silently(|runtime| attach(runtime, world))?;
        self.restore_records(
            world,
            &DueRecords { region, timing, batch: &batch, indexes: &[index] },
        );
        Ok(())
    }
}

impl Edit<'_> {
    /// Gives an entity that has no record its dormant states. If they do not fit, they are kept.
    pub(super) fn wake_character(&mut self, entity: Entity, id: StableId) {
        let (character, reconciles) =
            (self.runtime.character(id), self.runtime.streaming.reconciles);
        let Some(character) = character else { return };
        let woken = self.change(entity, |tx, row| wake(tx, row, Some(&character), reconciles));
        let report = match woken {
            Ok(adjustments) => {
                self.runtime
                    .streaming
                    .ledger
                    .note_restored(id, character.states(&self.runtime.rules));
                self.note_states(entity);
                let mut report = RecordReport::new(id, RecordOutcome::Applied);
                adjustments.iter().for_each(|adjustment| report.remark(adjustment));
                report
            }
            Err(error) => {
                self.runtime.streaming.ledger.stuck.insert_mut(id, ());
                refused(id, &error)
            }
        };
        self.runtime.streaming.arrivals().report(report);
    }
}

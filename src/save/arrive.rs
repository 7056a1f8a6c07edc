//! The part of a restore that waits until all the entities exist, and placed entities that register.

use std::sync::Arc;

use abilium_core::{Refusal, StableId};
use abilium_persistence::world::{Held, Kept};
use hecs::{Entity, World};

use super::restore::{DueRecords, refused, wake};
use super::{Links, RecordOutcome, RecordReport, SectionData, Streaming};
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
    /// Restores host sections, checks references and calls the hooks, for everything restored since
    /// the last call.
    #[inline]
    pub(crate) fn finish_restores(&mut self, world: &mut World) -> Vec<RecordReport> {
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
                    hook(world, entity, &mut links);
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
                section.restore(world, entity, data, &mut links);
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
        self.restore_wave(world, &DueRecords { region, timing, batch: &batch, indexes: &[index] });
        Ok(())
    }
}

impl Edit<'_> {
    /// Gives an entity that has no record its dormant states. If they do not fit, they are kept.
    pub(super) fn wake_character(&mut self, entity: Entity, id: StableId) {
        let (character, reconciles) =
            (self.runtime.character(id), self.runtime.streaming.reconciles);
        if character.is_none() {
            return;
        }
        let woken = self.change(entity, |tx, row| wake(tx, row, character.as_deref(), reconciles));
        let report = match woken {
            Ok(adjustments) => {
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

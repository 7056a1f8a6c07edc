//! Applying the records of one batch to entities, which are created if need be.

use std::sync::Arc;

use abilium_core::{Code, Ending, Id, Region, StableId, Standing, Team, TemplateId, Time};
use abilium_effects::{Rules, Transaction, states};
use abilium_persistence::snapshot::{Adjustment, Dictionary, Fault, RestoreError, Restorer};
use abilium_persistence::world::{
    Batch, Body, Character, Held, Kept, Timing, is_persistent_character,
};
use abilium_storage::field::{PLACE, REGION, STANDING};
use abilium_storage::{Newcomer, Place, RowMut};
use hecs::{Entity, World};

use super::RecordOutcome::{Applied, Failed, Missing, VersionMismatch};
use super::{Links, RecordReport, Saving, SectionData};
use crate::{Edit, Runtime};

/// Entities prepared before the store is opened: enough to pay for opening it, and few enough to
/// be still in the cache.
const RUN: usize = 128;

/// The records of one batch that are to be applied.
pub(super) struct Wave<'a> {
    pub region: Region,
    pub timing: Timing,
    pub batch: &'a Arc<Batch>,
    pub indexes: &'a [usize],
}

/// A record, and the entity that is to take it.
struct Seat<'a> {
    index: usize,
    id: StableId,
    standing: Standing,
    body: Body<'a>,
    entity: Entity,
    is_new: bool,
}

pub(super) fn malformed(id: StableId) -> RecordReport {
    RecordReport::because(id, Failed, "the record is malformed")
}

pub(super) fn refused(id: StableId, error: &RestoreError) -> RecordReport {
    let outcome = if error.fault == Fault::SchemaMismatch { VersionMismatch } else { Failed };
    RecordReport::because(id, outcome, error)
}

pub(super) fn saved_template(
    rules: &Rules,
    id: StableId,
    body: &Body<'_>,
) -> Result<TemplateId, RecordReport> {
    let gone = || format!("the content has no template {:?}", body.template);
    rules.find(body.template).ok_or_else(|| RecordReport::because(id, Missing, gone()))
}

/// Calls `work` with a restorer for a batch's records, or with the reason that none can be restored.
pub(super) fn with_restorer<T>(
    rules: &Rules,
    batch: &Batch,
    reconciles: bool,
    work: impl FnOnce(&dyn Fn(StableId) -> RecordReport, Option<&Restorer<'_>>) -> T,
) -> T {
    let Ok(table) = batch.name_table() else { return work(&malformed, None) };
    match Dictionary::new(rules, &table) {
        Ok(names) => work(&malformed, Some(&Restorer { reconciles, ..Restorer::of_world(&names) })),
        Err(error) => work(&|id| refused(id, &error), None),
    }
}

impl Saving {
    /// A record's body, once the host has accepted its sections.
    pub(super) fn vet<'b>(&self, batch: &'b Batch, index: usize) -> Result<Body<'b>, RecordReport> {
        let id = batch.entries()[index].id;
        let body = batch.body(index).ok_or_else(|| malformed(id))?;
        for saved in &body.sections {
            let Some((section, bytes)) = self.section(saved.name).zip(saved.bytes) else {
                continue;
            };
            section.check(SectionData { version: saved.version, bytes }).map_err(|why| {
                let is_current = saved.version == section.version();
                let outcome = if is_current { Failed } else { VersionMismatch };
                RecordReport::because(id, outcome, format!("section `{}`: {why}", saved.name))
            })?;
        }
        Ok(body)
    }
}

impl Runtime {
    /// Applies records, and leaves the rest of the work to `finish_restores`.
    pub(super) fn restore_wave(&mut self, world: &mut World, wave: &Wave<'_>) {
        let rules = self.rules.clone();
        with_restorer(&rules, wave.batch, self.streaming.reconciles, |why_not, restorer| {
            let Some(restorer) = restorer else {
                let reports =
                    wave.indexes.iter().map(|at| (*at, why_not(wave.batch.entries()[*at].id)));
                return reports
                    .for_each(|(at, report)| self.set_aside(world, wave, at, report, None));
            };
            wave.indexes.chunks(RUN).for_each(|run| self.restore_run(world, wave, run, restorer));
        });
    }

    fn restore_run(
        &mut self,
        world: &mut World,
        wave: &Wave<'_>,
        run: &[usize],
        restorer: &Restorer<'_>,
    ) {
        let (mut seats, mut failures) = (Vec::with_capacity(run.len()), Vec::new());
        for &index in run {
            match self.seat(world, wave, index) {
                Ok(seat) => seats.push(seat),
                Err(report) => failures.push((index, report, None)),
            }
        }
        let mut edit = Edit::new(self, world);
        for seat in &seats {
            if let Err(report) = edit.restore_seat(wave, seat, restorer) {
                failures.push((seat.index, report, Some(seat)));
            }
        }
        drop(edit);
        for (index, report, seat) in failures {
            if let Some(seat) = seat.filter(|seat| seat.is_new) {
                self.despawn_all(world, [seat.entity]);
            }
            self.set_aside(world, wave, index, report, seat.map(|seat| seat.entity));
        }
    }

    /// Finds or creates a record's entity.
    fn seat<'b>(
        &mut self,
        world: &mut World,
        wave: &Wave<'b>,
        index: usize,
    ) -> Result<Seat<'b>, RecordReport> {
        let (entry, body) = (wave.batch.entries()[index], self.saving.vet(wave.batch, index)?);
        let (id, position) = (entry.id, body.position);
        let present = self.population.entity(id);
        let template =
            present.is_none().then(|| saved_template(&self.rules, id, &body)).transpose()?;
        let entity = present.unwrap_or_else(|| world.spawn(()));
        if let Some(hook) = &self.saving.before_restore {
            hook(world, entity, &mut Links::new(&self.population, entity, id));
        }
        if let Some(template) = template.filter(|_| world.contains(entity)) {
            let shape = self.rules.shape(template);
            let (template, place) = (template.index() as u16, Place { position, team: Team::NONE });
            let newcomer = Newcomer { id, template, shape, place };
            abilium_storage::attach(world, &mut self.population, entity, &newcomer);
        }
        Ok(Seat { index, id, standing: entry.standing, body, entity, is_new: present.is_none() })
    }

    /// Keeps a record that has failed as it was. Its entity stays only if the host placed it.
    fn set_aside(
        &mut self,
        world: &mut World,
        wave: &Wave<'_>,
        index: usize,
        report: RecordReport,
        hooked: Option<Entity>,
    ) {
        let (id, kept) =
            (report.id(), Kept { batch: wave.batch.clone(), index, timing: wave.timing });
        self.streaming.ledger.held.insert(wave.region, id, Held::Record(kept));
        match self.find(world, id) {
            Some(entity) if id.is_placed() => {
                self.streaming.ledger.stuck.insert_mut(id, ());
                // A template that refuses its own effects leaves the entity as it is.
                let _ = self.silently(|it| Edit::new(it, world).return_to_template(entity));
            }
            present => self.despawn_all(world, present),
        }
        self.streaming.arrivals().add(report, hooked, None);
    }
}

impl Edit<'_> {
    fn restore_seat(
        &mut self,
        wave: &Wave<'_>,
        seat: &Seat<'_>,
        restorer: &Restorer<'_>,
    ) -> Result<(), RecordReport> {
        let (id, entity) = (seat.id, seat.entity);
        let record = seat.body.record().map_err(|_| malformed(id))?;
        let row = self.store.get(entity).ok_or_else(|| refused(id, &stale()))?;
        let (replaced, place, mut report) =
            (row.cast(), row.get(PLACE), RecordReport::new(id, Applied));
        let (region, standing) = if seat.is_new || !id.is_placed() {
            (wave.region, seat.standing)
        } else {
            self.compare_configuration(seat, &mut report);
            // The level says where a placed entity belongs, unless play has moved it.
            let (today, has_moved) = (row.get(STANDING), seat.standing.has_moved());
            let region = if has_moved || today.has_moved() { wave.region } else { row.get(REGION) };
            (region, today.moved(has_moved))
        };
        let (owed, character) = (self.time_owed(wave.timing), self.runtime.character(id));
        let adjustments = self.change(entity, |tx, row| {
            tx.write.set(row, PLACE, Place { position: seat.body.position, ..place });
            tx.write.set(row, REGION, region);
            tx.write.set(row, STANDING, standing);
            let now = tx.now;
            tx.now = now - owed;
            let restored = restorer.restore(tx, row, &record);
            tx.now = now;
            let mut adjustments = restored?;
            if owed > Time::ZERO {
                tx.reschedule(row);
            }
            adjustments.extend(wake(tx, row, character.as_deref(), restorer.reconciles)?);
            Ok(adjustments)
        });
        adjustments.map_err(|error| refused(id, &error))?.iter().for_each(|it| report.remark(it));
        if let Some(cast) = replaced {
            self.runtime.queues.end_ticket(entity, cast.id(), Ending::Interrupted);
        }
        self.follow_restore(entity, place);
        self.file_restored(wave, seat, region, report);
        self.runtime.streaming.arrivals().refer(record.references());
        Ok(())
    }

    fn time_owed(&self, timing: Timing) -> Time {
        let Timing::OwedSince(since) = timing else { return Time::ZERO };
        (self.runtime.age() - since).clamp(Time::ZERO, Time::LONGEST)
    }

    fn compare_configuration(&self, seat: &Seat<'_>, report: &mut RecordReport) {
        let (rules, Some(row)) = (&self.runtime.rules, self.store.get(seat.entity)) else { return };
        if rules.find(seat.body.template) != Some(rules.template_of(row).id) {
            report.note_mismatch(format_args!("its template was {:?}", seat.body.template));
        }
        if row.get(STANDING).moved(false) != seat.standing.moved(false) {
            report.note_mismatch("its mode, or whether it respawns, has changed");
        }
    }

    /// Brings the ledger up to date with a committed restore.
    fn file_restored(
        &mut self,
        wave: &Wave<'_>,
        seat: &Seat<'_>,
        region: Region,
        report: RecordReport,
    ) {
        let (runtime, Some(row)) = (&mut *self.runtime, self.store.get(seat.entity)) else {
            return;
        };
        let kept = || Kept { batch: wave.batch.clone(), index: seat.index, timing: Timing::Frozen };
        let (ledger, has_states) = (
            &mut runtime.streaming.ledger,
            seat.id.is_placed() && states::are_any_stored(&runtime.rules, row),
        );
        ledger.join(seat.id, region);
        // The record stands if the host despawns the entity. One that was never streamed or placed
        // has nothing to come back to, and a game without regions must not see its dead return.
        if row.get(STANDING).is_saved() && (seat.id.is_placed() || region != Region::GLOBAL) {
            ledger.held.insert(region, seat.id, Held::Record(kept()));
        } else if !ledger.held.is_empty() {
            ledger.held.remove(seat.id);
        }
        if seat.id.is_placed() {
            ledger.stuck.remove_mut(&seat.id);
            if ledger.characters.contains_key(&seat.id) || has_states {
                ledger.note_states(&runtime.rules, row);
            }
        }
        let sections = (!seat.body.sections.is_empty()).then(kept);
        runtime.streaming.arrivals().add(report, Some(seat.entity), sections);
    }
}

fn stale() -> RestoreError {
    abilium_core::Refusal::from(Code::InvalidEntity).into()
}

/// Gives a persistent character its dormant states, if it has any.
pub(super) fn wake<'s>(
    tx: &mut Transaction<'s>,
    row: RowMut<'s>,
    character: Option<&Character>,
    reconciles: bool,
) -> Result<Vec<Adjustment>, RestoreError> {
    let character = character.filter(|_| is_persistent_character(*row));
    character.map_or(Ok(Vec::new()), |character| character.apply(tx, row, reconciles))
}

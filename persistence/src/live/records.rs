//! Applying the records of one batch to entities, which are created if need be.

use std::sync::Arc;

use abilium_core::{Id, Position, Region, SaveFlags, StableId, Team, TemplateId, Time};
use abilium_effects::{Rules, states};
use abilium_storage::field::{PLACE, REGION, SAVE_FLAGS};
use abilium_storage::{Newcomer, Place, Row, Store};
use hecs::{Entity, World};

use super::characters::wake;
use super::lifecycle::return_to_template;
use super::owner::{despawn_all, row_of};
use super::{Owner, Parts};
use crate::save::RecordOutcome::{Applied, Failed, Missing};
use crate::save::{Links, RecordReport, guarded};
use crate::snapshot::Restorer;
use crate::world::{Body, Glossary, Held, Kept, RecordBatch, Timing};

/// Entities prepared before the store is opened: enough to pay for opening it, and few enough to
/// be still in the cache.
const RUN: usize = 128;

/// The records of one batch that are to be applied.
pub(super) struct DueRecords<'a> {
    pub region: Region,
    pub timing: Timing,
    pub batch: &'a Arc<RecordBatch>,
    pub indexes: &'a [usize],
}

/// A record, and the entity that is to take it.
struct Recipient<'a> {
    index: usize,
    id: StableId,
    save_flags: SaveFlags,
    body: Body<'a>,
    entity: Entity,
    is_new: bool,
    /// Where its level had put it.
    home: Option<Position>,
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
    glossary: Option<&Glossary>,
    (reconciles, adopts): (bool, bool),
    work: impl FnOnce(&dyn Fn(StableId) -> RecordReport, Option<&Restorer<'_>>) -> T,
) -> T {
    let Some(glossary) = glossary else { return work(&RecordReport::malformed, None) };
    let templates = &glossary.templates;
    match glossary.dictionary(rules) {
        Ok(names) => work(
            &RecordReport::malformed,
            Some(&Restorer { reconciles, adopts, templates, ..Restorer::of_world(&names) }),
        ),
        Err(error) => work(&|id| RecordReport::refused(id, &error), None),
    }
}

/// Applies records, and leaves the rest of the work to `finish_restores`.
pub(super) fn restore_records(runtime: &mut impl Owner, world: &mut World, due: &DueRecords<'_>) {
    let parts = runtime.parts();
    let rules = parts.rules.clone();
    let known = parts.imports.glossaries.entry(Arc::as_ptr(due.batch).addr());
    let look_up = || (due.batch.clone(), Glossary::of(&rules, due.batch).ok().map(Arc::new));
    let glossary = known.or_insert_with(look_up).1.clone();
    let terms = (parts.streaming.reconciles, parts.streaming.adopts);
    with_restorer(&rules, glossary.as_deref(), terms, |why_not, restorer| {
        let Some(terms) = restorer.zip(glossary.as_deref()) else {
            let reports = due.indexes.iter().map(|at| (*at, why_not(due.batch.entries()[*at].id)));
            return reports
                .for_each(|(at, report)| set_aside(runtime, world, due, at, report, None));
        };
        due.indexes.chunks(RUN).for_each(|run| restore_run(runtime, world, due, run, terms));
    });
}

fn restore_run(
    runtime: &mut impl Owner,
    world: &mut World,
    due: &DueRecords<'_>,
    run: &[usize],
    (restorer, glossary): (&Restorer<'_>, &Glossary),
) {
    let (mut recipients, mut failures) = (Vec::with_capacity(run.len()), Vec::new());
    for &index in run {
        match recipient(runtime, world, due, index, glossary) {
            Ok(recipient) => recipients.push(recipient),
            Err(report) => failures.push((index, report, None)),
        }
    }
    let mut store = runtime.parts().population.store(world);
    for recipient in &recipients {
        if let Err(report) = restore_recipient(runtime, &mut store, due, recipient, restorer) {
            failures.push((recipient.index, report, Some(recipient)));
        }
    }
    drop(store);
    for (index, report, recipient) in failures {
        if let Some(recipient) = recipient.filter(|recipient| recipient.is_new) {
            despawn_all(runtime, world, [recipient.entity]);
        }
        set_aside(runtime, world, due, index, report, recipient.map(|recipient| recipient.entity));
    }
}

/// Finds or creates a record's entity.
fn recipient<'b>(
    runtime: &mut impl Owner,
    world: &mut World,
    due: &DueRecords<'b>,
    index: usize,
    glossary: &Glossary,
) -> Result<Recipient<'b>, RecordReport> {
    let parts = runtime.parts();
    let (entry, body) = (due.batch.entries()[index], parts.saving.vet(due.batch, index)?);
    let (id, position) = (entry.id, body.position);
    let present = parts.population.entity(id);
    let template = present.is_none().then(|| saved_template(parts.rules, id, &body)).transpose()?;
    let entity = present.unwrap_or_else(|| world.spawn(()));
    if let Some(hook) = &parts.saving.before_restore {
        let outcome =
            guarded(|| hook(world, entity, &mut Links::new(parts.population, entity, id)));
        // It may have despawned others, whose records are still to come.
        despawn_all(runtime, world, Some(entity).filter(|_| outcome.is_err() && present.is_none()));
        outcome
            .map_err(|why| RecordReport::because(id, Failed, format!("`before_restore`: {why}")))?;
    }
    if let Some(template) = template.filter(|_| world.contains(entity)) {
        let parts = runtime.parts();
        let shape = parts.rules.shape(template);
        let (template, place) = (template.index() as u16, Place { position, team: Team::NONE });
        let newcomer = Newcomer { id, template, shape, place };
        abilium_storage::attach(world, parts.population, entity, &newcomer);
    }
    Ok(Recipient {
        index,
        id,
        save_flags: entry.save_flags,
        body,
        entity,
        is_new: present.is_none(),
        home: glossary.home(id),
    })
}

/// Keeps a record that has failed as it was. Its entity stays only if the host placed it.
fn set_aside(
    runtime: &mut impl Owner,
    world: &mut World,
    due: &DueRecords<'_>,
    index: usize,
    report: RecordReport,
    hooked: Option<Entity>,
) {
    let (id, kept) = (report.id(), Kept { batch: due.batch.clone(), index, timing: due.timing });
    let parts = runtime.parts();
    parts.streaming.ledger.held.insert(due.region, id, Held::Record(kept));
    match parts.population.entity_in(world, id) {
        Some(entity) if id.is_placed() => {
            parts.streaming.ledger.stuck.insert_mut(id, ());
            let store = &mut parts.population.store(world);
            // A template that refuses its own effects leaves the entity as it is.
            let _ = runtime.silently(|it| return_to_template(it, store, entity));
        }
        present => despawn_all(runtime, world, present),
    }
    runtime.parts().streaming.arrivals().add(report, hooked, None);
}

fn restore_recipient(
    runtime: &mut impl Owner,
    store: &mut Store<'_>,
    due: &DueRecords<'_>,
    recipient: &Recipient<'_>,
    restorer: &Restorer<'_>,
) -> Result<(), RecordReport> {
    let (id, entity) = (recipient.id, recipient.entity);
    let record = recipient.body.record().map_err(|_| RecordReport::malformed(id))?;
    let stale = |refusal: abilium_core::Refusal| RecordReport::refused(id, &refusal.into());
    let (row, mut parts) = (row_of(store, entity).map_err(stale)?, runtime.parts());
    let (replaced, place, mut report) =
        (row.cast(), row.get(PLACE), RecordReport::new(id, Applied));
    let (region, save_flags) = if recipient.is_new || !id.is_placed() {
        (due.region, recipient.save_flags)
    } else {
        parts.compare_configuration(row, recipient, &mut report);
        // The level says where a placed entity belongs, unless play has moved it.
        let (today, has_moved) = (row.get(SAVE_FLAGS), recipient.save_flags.has_moved());
        let region = if has_moved || today.has_moved() { due.region } else { row.get(REGION) };
        (region, today.moved(has_moved))
    };
    let (owed, character) =
        (parts.time_owed(due.timing), parts.streaming.ledger.character(id).cloned());
    let position = parts.position_for(recipient, restorer.adopts, &mut report);
    let findings = runtime.change(store, entity, |tx, row| {
        tx.write.set(row, PLACE, Place { position, ..place });
        tx.write.set(row, REGION, region);
        tx.write.set(row, SAVE_FLAGS, save_flags);
        let now = tx.now;
        tx.now = now - owed;
        let restored = restorer.restore(tx, row, &record);
        tx.now = now;
        let mut findings = restored?;
        if owed > Time::ZERO {
            tx.reschedule(row);
        }
        let is_other =
            tx.rules.find(recipient.body.template) != Some(tx.rules.template_of(*row).id);
        findings.adjustments.extend(wake(
            tx,
            row,
            character.as_deref(),
            restorer.reconciles || is_other,
        )?);
        let states = match &character {
            Some(character) => character.states(tx.rules),
            // Its states were all at their defaults.
            None if id.is_placed() => {
                states::declared(tx.rules, *row).iter().map(|it| it.tag).collect()
            }
            None => record.states.iter().filter_map(|it| restorer.names.find(it.0)).collect(),
        };
        Ok((findings, states))
    });
    let (findings, states) = findings.map_err(|error| RecordReport::refused(id, &error))?;
    findings.adjustments.iter().for_each(|it| report.remark(it));
    findings.notices.iter().for_each(|it| report.note_mismatch(it));
    replaced.into_iter().for_each(|cast| runtime.forget_cast(entity, cast));
    let (row, mut parts) = (row_of(store, entity).map_err(stale)?, runtime.parts());
    parts.streaming.ledger.note_restored(id, states);
    parts.population.follow(row, place);
    parts.file_restored(row, due, recipient, region, report);
    parts.streaming.arrivals().refer(record.references());
    Ok(())
}

impl Parts<'_> {
    /// Where it was saved, unless its level has moved it since and the host adopts that.
    fn position_for(
        &mut self,
        recipient: &Recipient<'_>,
        adopts: bool,
        report: &mut RecordReport,
    ) -> Position {
        let (ledger, saved) = (&mut self.streaming.ledger, recipient.body.position);
        match (recipient.home, ledger.home(recipient.id)) {
            (Some(home), None) => ledger.homes.insert_mut(recipient.id, home),
            // A save that does not say where it was placed cannot show that it has not moved.
            (None, Some(today)) if adopts => return today,
            (Some(home), Some(today)) if home != today => {
                let outcome = if adopts { "adopted" } else { "not adopted" };
                report.remark(format_args!("its level has moved it ({outcome})"));
                return if adopts { today } else { saved };
            }
            _ => {}
        }
        saved
    }

    fn time_owed(&self, timing: Timing) -> Time {
        let Timing::OwedSince(since) = timing else { return Time::ZERO };
        (self.age() - since).clamp(Time::ZERO, Time::LONGEST)
    }

    fn compare_configuration(
        &self,
        row: Row<'_>,
        recipient: &Recipient<'_>,
        report: &mut RecordReport,
    ) {
        let rules = self.rules;
        if rules.find(recipient.body.template) != Some(rules.template_of(row).id) {
            report.note_mismatch(format_args!("its template was {:?}", recipient.body.template));
        }
        if row.get(SAVE_FLAGS).moved(false) != recipient.save_flags.moved(false) {
            report.note_mismatch("its mode, or whether it respawns, has changed");
        }
    }

    /// Brings the ledger up to date with a committed restore.
    fn file_restored(
        &mut self,
        row: Row<'_>,
        due: &DueRecords<'_>,
        recipient: &Recipient<'_>,
        region: Region,
        report: RecordReport,
    ) {
        let kept =
            || Kept { batch: due.batch.clone(), index: recipient.index, timing: Timing::Frozen };
        let (ledger, has_states) = (
            &mut self.streaming.ledger,
            recipient.id.is_placed() && states::are_any_stored(self.rules, row),
        );
        ledger.join(recipient.id, region);
        // The record stands if the host despawns the entity. One that was never streamed or placed
        // has nothing to come back to, and a game without regions must not see its dead return.
        if row.get(SAVE_FLAGS).is_saved() && (recipient.id.is_placed() || region != Region::GLOBAL)
        {
            ledger.held.insert(region, recipient.id, Held::Record(kept()));
        } else if !ledger.held.is_empty() {
            ledger.held.remove(recipient.id);
        }
        if recipient.id.is_placed() {
            ledger.stuck.remove_mut(&recipient.id);
            if ledger.characters.contains_key(&recipient.id) || has_states {
                ledger.note_states(self.rules, row);
            }
        }
        let sections = (!recipient.body.sections.is_empty()).then(kept);
        self.streaming.arrivals().add(report, Some(recipient.entity), sections);
    }
}

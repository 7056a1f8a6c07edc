//! Applying records to entities, which are created if need be.
//!
//! This thread finds or creates a wave's entities while the others decode its records. Then all
//! threads restore the rows, and this one files the outcomes in order. So the host's code runs on this
//! thread, and the number of threads does not show.

use std::sync::Arc;

use abilium_abilities::ForEffects;
use abilium_core::{Code, Id, Refusal, Region, Team, Time};
use abilium_effects::{Audience, Stage, Transaction, Workspace, states};
use abilium_storage::field::{REGION, SAVE_FLAGS};
use abilium_storage::{Newcomer, Place, Row, Store};
use hecs::{Entity, World};

use super::lifecycle::return_to_template;
use super::owner::{Owner, Parts, despawn_all};
use super::recipient::{Decoded, DueRecords, Recipient, Restored, Terms};
use crate::save::RecordOutcome::Failed;
use crate::save::{Links, RecordReport, guarded};
use crate::world::{Glossary, Held, Timing};

/// Records in a wave: enough to pay for waking the threads, and few enough to stay in the cache.
const WAVE: usize = 2048;
/// Records that one thread decodes at a time.
const SHARE: usize = 64;

/// Applies records, and leaves the rest of the work to `finish_restores`.
pub(super) fn restore_records(runtime: &mut impl Owner, world: &mut World, dues: &[DueRecords]) {
    let (mut count, mut decoded) = (0, Vec::new());
    let ends_wave = |due: &DueRecords| {
        count = if count >= WAVE { 0 } else { count } + due.indexes.len();
        count >= WAVE
    };
    dues.split_inclusive(ends_wave)
        .for_each(|wave| restore_wave(runtime, world, wave, &mut decoded));
}

fn restore_wave(
    runtime: &mut impl Owner,
    world: &mut World,
    wave: &[DueRecords],
    decoded: &mut Vec<Decoded>,
) {
    let mut parts = runtime.parts();
    let (rules, options) =
        (parts.rules.clone(), (parts.streaming.reconciles, parts.streaming.adopts));
    let glossaries: Vec<_> = wave.iter().map(|due| parts.glossary(due)).collect();
    let terms: Vec<_> =
        glossaries.iter().map(|it| Terms::of(&rules, it.as_deref(), options)).collect();

    let records: Vec<_> = (wave.iter().zip(&terms))
        .flat_map(|(due, terms)| due.indexes.iter().map(move |index| (due, *index, terms)))
        .collect();

    let (mut recipients, mut failures) = (Vec::with_capacity(records.len()), Vec::new());
    let threads = parts.threads.for_rows(records.len()).clone();
    let find_entities = || {
        for (turn, &(due, index, terms)) in records.iter().enumerate() {
            let terms = terms.as_ref().map_err(|why| why.about(due.batch.entries()[index].id));
            match terms.and_then(|terms| recipient(runtime, world, (due, index, terms), turn)) {
                Ok(recipient) => recipients.push(recipient),
                Err(report) => failures.push((due, index, report, None, false)),
            }
        }
    };
    decoded.resize_with(decoded.len().max(records.len()), Decoded::default);
    let (mut shares, mut outputs): (Vec<_>, Vec<_>) =
        records.chunks(SHARE).zip(decoded.chunks_mut(SHARE)).unzip();
    threads.for_each_after(find_entities, (&mut shares, &mut outputs), |share, outputs| {
        for ((due, index, terms), decoded) in share.iter().zip(outputs.iter_mut()) {
            terms.iter().for_each(|terms| decoded.read(&due.batch, *index, terms));
        }
    });

    let mut store = runtime.parts().population.store(world);
    restore_rows(runtime, &mut store, &mut recipients, decoded);
    for recipient in &mut recipients {
        let Recipient { due, index, entity, is_new, .. } = *recipient;
        let report = match recipient.outcome.take().zip(store.get(entity)) {
            Some((Ok(restored), row)) => {
                restored.before.1.iter().for_each(|cast| runtime.forget_cast(entity, **cast));
                runtime.parts().file(row, recipient, restored);
                continue;
            }
            Some((Err(report), _)) => report,
            None => RecordReport::refused(
                recipient.head().id,
                &Refusal::from(Code::InvalidEntity).into(),
            ),
        };
        failures.push((due, index, report, Some(entity), is_new));
    }
    drop(store);
    for (due, index, report, entity, is_new) in failures {
        despawn_all(runtime, world, entity.filter(|_| is_new));
        set_aside(runtime, world, due, index, report, entity);
    }
}

/// Finds or creates a record's entity.
#[inline(always)]
fn recipient<'a>(
    runtime: &mut impl Owner,
    world: &mut World,
    (due, index, terms): (&'a DueRecords, usize, &'a Terms<'a>),
    turn: usize,
) -> Result<Recipient<'a>, RecordReport> {
    let parts = runtime.parts();
    let (id, body) = (due.batch.entries()[index].id, parts.saving.vet(&due.batch, index)?);
    let (present, template) = (parts.population.entity(id), terms.glossary.template(body.template));
    if present.is_none() && template.is_none() {
        return Err(RecordReport::without_template(id, body.template));
    }
    let (entity, is_new) = (present.unwrap_or_else(|| world.spawn(())), present.is_none());
    if let Some(hook) = &parts.saving.before_restore {
        let outcome =
            guarded(|| hook(world, entity, &mut Links::new(parts.population, entity, id)));
        // It may have despawned others, whose records are still to come.
        despawn_all(runtime, world, Some(entity).filter(|_| outcome.is_err() && is_new));
        outcome
            .map_err(|why| RecordReport::because(id, Failed, format!("`before_restore`: {why}")))?;
    }
    let parts = runtime.parts();
    if let Some(template) = template.filter(|_| is_new && world.contains(entity)) {
        let (shape, place) =
            (parts.rules.shape(template), Place { position: body.position, team: Team::NONE });
        let newcomer = Newcomer { id, template: template.index() as u16, shape, place };
        abilium_storage::attach(world, parts.population, entity, &newcomer);
    }
    let (owed, ledger) = (parts.time_owed(due.timing), &parts.streaming.ledger);
    let (home, character, outcome) = (ledger.home(id), ledger.character(id).cloned(), None);
    Ok(Recipient {
        due,
        terms,
        index,
        turn,
        body,
        template,
        entity,
        is_new,
        home,
        owed,
        character,
        outcome,
    })
}

fn restore_rows(
    runtime: &mut impl Owner,
    store: &mut Store<'_>,
    recipients: &mut [Recipient<'_>],
    decoded: &[Decoded],
) {
    let parts = runtime.parts();
    if parts.streaming.adopts {
        // An effect that a template has gained can set off reactions, which reach other entities.
        return recipients.iter_mut().for_each(|it| {
            it.attempt(decoded, |it, record| {
                runtime.change(store, it.entity, |tx, row| it.restore(tx, row, record))
            });
        });
    }
    let (rules, population, audience) = (&**parts.rules, &*parts.population, &Audience::default());
    let stage = Stage {
        rules,
        is_prediction: false,
        abilities: &ForEffects,
        population,
        audience,
        now: parts.clock.now,
    };
    store.share_out(
        parts.threads,
        recipients,
        |it| it.entity,
        |workspace: &mut Workspace, it, row| {
            it.attempt(decoded, |it, record| {
                Transaction::run_alone(stage, workspace, |tx| it.restore(tx, row, record))
            });
        },
    );
}

/// Keeps a record that has failed as it was. Its entity stays only if the host placed it.
fn set_aside(
    runtime: &mut impl Owner,
    world: &mut World,
    due: &DueRecords,
    index: usize,
    report: RecordReport,
    hooked: Option<Entity>,
) {
    let (id, parts) = (report.id(), runtime.parts());
    parts.streaming.ledger.held.insert(due.region, id, Held::Record(due.kept(index, due.timing)));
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

impl Parts<'_> {
    fn glossary(&mut self, DueRecords { batch, .. }: &DueRecords) -> Option<Arc<Glossary>> {
        let known = self.imports.glossaries.entry(Arc::as_ptr(batch).addr());
        let look_up = || (batch.clone(), Glossary::of(self.rules, batch).ok().map(Arc::new));
        known.or_insert_with(look_up).1.clone()
    }

    fn time_owed(&self, timing: Timing) -> Time {
        let Timing::OwedSince(since) = timing else { return Time::ZERO };
        (self.age() - since).clamp(Time::ZERO, Time::LONGEST)
    }

    /// Brings the indexes and the ledger up to date with a committed restore.
    fn file(&mut self, row: Row<'_>, recipient: &Recipient<'_>, restored: Restored) {
        let (id, region) = (row.id(), row.get(REGION));
        let kept = || recipient.due.kept(recipient.index, Timing::Frozen);
        let ledger = &mut self.streaming.ledger;
        self.population.follow(row, restored.before.0);
        ledger.note_restored(id, restored.states);
        ledger.join(id, region);
        // The record stands if the host despawns the entity. One that was never streamed or placed
        // has nothing to come back to, and a game without regions must not see its dead return.
        if row.get(SAVE_FLAGS).is_saved() && (id.is_placed() || region != Region::GLOBAL) {
            ledger.held.insert(region, id, Held::Record(kept()));
        } else if !ledger.held.is_empty() {
            ledger.held.remove(id);
        }
        if id.is_placed() {
            if let (None, Some(home)) = (recipient.home, recipient.terms.glossary.home(id)) {
                ledger.homes.insert_mut(id, home);
            }
            ledger.stuck.remove_mut(&id);
            if ledger.characters.contains_key(&id) || states::are_any_stored(self.rules, row) {
                ledger.note_states(self.rules, row);
            }
        }
        let (sections, arrivals) =
            ((!recipient.body.sections.is_empty()).then(kept), self.streaming.arrivals());
        arrivals.add(restored.report, Some(recipient.entity), sections);
        arrivals.refer(restored.references.into_iter());
    }
}

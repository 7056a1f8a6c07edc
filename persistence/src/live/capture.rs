//! Capturing entities into batches, and streaming a region out.

use std::sync::Arc;

use abilium_core::{Code, Refusal, Region, StableId, Time};
use abilium_storage::field::SAVE_FLAGS;
use abilium_storage::{self as storage, Binding, Row, Window};
use arrayvec::ArrayVec;
use hecs::World;

use super::arrive::finish_late_restores;
use super::owner::{Owner, Parts, despawn_all};
use crate::save::{Absence, ExportReport, Links, SaveError};
use crate::world::{BatchWriter, Held, Kept, Ledger, RecordBatch, SectionBody, Timing};

/// Rows that are fetched together.
const AHEAD: usize = 8;

/// Entities that share a batch.
pub(super) struct Run {
    /// In order. There is at least one.
    pub ids: Vec<StableId>,
    pub batch: Option<Arc<RecordBatch>>,
    /// When the batch is what capturing them again would give, apart from the host's sections.
    pub window: Window,
}

impl Run {
    /// Divides a region's ids. A run ends at an id that hashes low, so an arrival or a departure
    /// leaves the runs that are further on as they were.
    pub fn divide(ids: &[StableId]) -> impl Iterator<Item = Self> {
        let is_last = |id: &StableId| id.to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 54 == 1;
        let runs = ids.split_inclusive(is_last).flat_map(|ids| ids.chunks(RecordBatch::CAPACITY));
        runs.map(|ids| Self { ids: ids.to_vec(), batch: None, window: Window::NEVER })
    }
}

/// What the host's sections gave: for each entity of a run, each section's bytes.
type SectionBytes = Vec<Option<Vec<u8>>>;

/// Whether a save takes the present state of an entity that is in the world.
pub(super) fn is_captured(ledger: &Ledger, row: Row<'_>) -> bool {
    row.get(SAVE_FLAGS).is_saved() && !ledger.is_overruled(row.id())
}

pub fn unload_region(
    runtime: &mut impl Owner,
    world: &mut World,
    region: Region,
    absence: Absence,
) -> Result<ExportReport, SaveError> {
    if region == Region::GLOBAL {
        let refusal = Refusal::from(Code::OutOfBounds);
        return Err(refusal.because("the global region cannot be unloaded").into());
    }
    finish_late_restores(runtime, world);
    let parts = runtime.parts();
    let (members, rows) = (parts.members(world, region), parts.population.rows(world));
    let (mut ids, mut report) = (Vec::new(), ExportReport::default());
    for bound in members.iter().filter_map(|entity| rows.bind(*entity)) {
        let (ledger, id) = (&parts.streaming.ledger, bound.row().id());
        report.kept.extend(ledger.is_overruled(id).then_some(id));
        ids.extend(is_captured(ledger, bound.row()).then_some(id));
    }
    (report.exported, report.skipped) = (ids.len(), members.len() - ids.len());
    let mut runs: Vec<_> = Run::divide(&ids).collect();
    parts.capture(world, runs.iter_mut(), None)?;
    let timing = match absence {
        Absence::Frozen => Timing::Frozen,
        Absence::Paid => Timing::OwedSince(parts.age()),
    };
    for batch in runs.into_iter().filter_map(|run| run.batch) {
        report.bytes += batch.size();
        for (index, entry) in batch.entries().iter().enumerate() {
            let kept = Kept { batch: batch.clone(), index, timing };
            parts.streaming.ledger.held.insert(region, entry.id, Held::Record(kept));
        }
    }
    despawn_all(runtime, world, members);
    Ok(report)
}

impl Parts<'_> {
    /// Brings each run's batch up to date. Given the world's age, its times are ages.
    pub(super) fn capture<'r>(
        &self,
        world: &World,
        runs: impl Iterator<Item = &'r mut Run>,
        age: Option<Time>,
    ) -> Result<(), SaveError> {
        let (mut stale, mut data, now) = (Vec::new(), Vec::new(), self.clock.now);
        for run in runs {
            let sections = self.ask_host(world, &run.ids)?;
            let has_them = |batch: &RecordBatch| batch.has_sections(&sections);
            if !(run.window.holds(now) && run.batch.as_deref().is_some_and(has_them)) {
                stale.push(run);
                data.push(sections);
            }
        }
        let (rules, population, ledger) =
            (&**self.rules, &*self.population, &self.streaming.ledger);
        let (rows, sections) = (population.rows(world), &self.saving.sections);
        let threads = self.threads.for_rows(stale.iter().map(|run| run.ids.len()).sum());
        threads.for_each(&mut stale, &mut data, |run, data| {
            let (mut writer, mut data) = (BatchWriter::new(rules, now, age), data.iter());
            // The ids are in order and the rows are not, so several are fetched at once.
            for ids in run.ids.chunks(AHEAD) {
                let found = ids.iter().map(|id| rows.bind(population.entity(*id)?));
                let found = found.map(|it| it.expect("a run's entities are in the world"));
                let found = found.inspect(|it| it.row().prefetch_parts(storage::Parts::all()));
                for row in found.collect::<ArrayVec<_, AHEAD>>().iter().map(Binding::row) {
                    let bodies = sections.iter().zip(&mut data).map(|((name, section), bytes)| {
                        let (name, version) = (name.as_str(), section.version());
                        SectionBody { name, version, bytes: bytes.as_deref() }
                    });
                    writer.push(row, ledger.home(row.id()), bodies.collect());
                }
            }
            let batch;
            (batch, run.window) = writer.finish();
            if run.batch.as_deref() != Some(&batch) {
                run.batch = Some(Arc::new(batch));
            }
        });
        Ok(())
    }

    /// Nothing says when the host's components change, so its sections are asked every time.
    fn ask_host(&self, world: &World, ids: &[StableId]) -> Result<SectionBytes, SaveError> {
        let (sections, mut data) = (&self.saving.sections, Vec::new());
        for &id in if sections.is_empty() { &[] } else { ids } {
            let entity = self.population.entity(id).expect("a run's entities are in the world");
            let mut links = Links::new(self.population, entity, id);
            for (name, section) in sections {
                data.push(section.save(world, entity, &mut links).map_err(|why| {
                    let message = format!("section `{name}` cannot be saved: {why}");
                    SaveError::Host { id, message }
                })?);
            }
        }
        Ok(data)
    }
}

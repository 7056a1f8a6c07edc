//! Saving the world, and streaming a region out.

use std::collections::BTreeMap;
use std::sync::Arc;

use abilium_core::{Code, Refusal, Region, StableId};
use abilium_storage::Glance;
use abilium_storage::field::{REGION, SAVE_FLAGS};
use hecs::World;

use super::owner::despawn_all;
use super::{Owner, Parts, finish_late_restores};
use crate::save::{Absence, ExportReport, Links, SaveError, WorldSave};
use crate::world::{BatchWriter, Header, Held, Kept, RecordBatch, Save, SectionBody, Slab, Timing};

type Chosen<'r> = (Region, StableId, Glance<'r>);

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
    let (members, mut report) = (parts.members(world, region), ExportReport::default());
    let rows = parts.population.rows(world);
    let batches =
        parts.capture(world, members.iter().filter_map(|it| rows.glance(*it)), &mut report)?;
    let timing = match absence {
        Absence::Frozen => Timing::Frozen,
        Absence::Paid => Timing::OwedSince(parts.age()),
    };
    for (_, batch) in batches {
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
    /// Finish the late restores first.
    pub fn save(self, world: &World, queued_commands: usize) -> Result<WorldSave, SaveError> {
        let (rows, mut report) = (self.population.rows(world), ExportReport::default());
        let mut slabs: BTreeMap<Region, Slab> = BTreeMap::new();
        for (region, batch) in self.capture(world, rows.glances(), &mut report)? {
            let slab = slabs.entry(region).or_insert_with(|| Slab { region, ..Slab::default() });
            slab.batches.push((Timing::Live, batch));
        }
        let ledger = &self.streaming.ledger;
        ledger.export(&mut slabs, |id| self.population.entity(id).is_some());
        let batches = slabs.values().flat_map(|slab| &slab.batches);
        let records: usize = batches.map(|(_, batch)| batch.entries().len()).sum();
        report.carried = records - report.exported;
        report.tombstones = slabs.values().map(|slab| slab.tombstones.len()).sum();
        report.bytes = slabs.values().map(Slab::size).sum();
        report.commands_left_out = queued_commands;
        let slabs = slabs.into_values().collect();
        let inner = Save { header: self.header(), characters: ledger.character_list(), slabs };
        Ok(WorldSave { inner, report })
    }

    fn header(&self) -> Header {
        Header {
            format: WorldSave::FORMAT,
            world: self.saving.world.clone(),
            game_version: self.saving.game_version,
            age: self.age(),
            steps: self.clock.steps,
            drawn_ids: self.clock.drawn_ids,
            seed: self.clock.seed,
        }
    }

    /// Batches in the order of regions and ids, so that hecs' row order does not show in the bytes.
    fn capture<'r>(
        &self,
        world: &World,
        rows: impl Iterator<Item = Glance<'r>>,
        report: &mut ExportReport,
    ) -> Result<Vec<(Region, Arc<RecordBatch>)>, SaveError> {
        let mut chosen: Vec<Chosen<'r>> = Vec::new();
        for glance in rows {
            let bound = glance.bind();
            let row = bound.row();
            let is_overruled = self.streaming.ledger.is_overruled(row.id());
            report.kept.extend(is_overruled.then_some(row.id()));
            if row.get(SAVE_FLAGS).is_saved() && !is_overruled {
                chosen.push((row.get(REGION), row.id(), glance));
            } else {
                report.skipped += 1;
            }
        }
        report.exported = chosen.len();
        report.kept.sort_unstable();
        chosen.sort_by_key(|(region, id, _)| (*region, *id));
        let regions = chosen.chunk_by(|a, b| a.0 == b.0);
        let mut runs: Vec<_> =
            regions.flat_map(|region| region.chunks(RecordBatch::CAPACITY)).collect();
        let mut batches = vec![RecordBatch::default(); runs.len()];
        if self.saving.sections.is_empty() {
            let (rules, now) = (&**self.rules, self.clock.now);
            let ledger = &self.streaming.ledger;
            self.threads.for_rows(report.exported).for_each(
                &mut runs,
                &mut batches,
                |run, batch| {
                    let mut writer = BatchWriter::new(rules, now);
                    run.iter().for_each(|(_, id, it)| {
                        writer.push(it.bind().row(), ledger.home(*id), Vec::new())
                    });
                    *batch = writer.finish();
                },
            );
        } else {
            for (run, batch) in runs.iter().zip(&mut batches) {
                *batch = self.capture_with_sections(world, run)?;
            }
        }
        Ok(runs.iter().zip(batches).map(|(run, batch)| (run[0].0, Arc::new(batch))).collect())
    }

    fn capture_with_sections(
        &self,
        world: &World,
        run: &[Chosen<'_>],
    ) -> Result<RecordBatch, SaveError> {
        let (sections, mut data) = (&self.saving.sections, Vec::new());
        let mut writer = BatchWriter::new(self.rules, self.clock.now);
        for &(_, id, row) in run {
            data.clear();
            let mut links = Links::new(self.population, row.entity(), id);
            for (name, section) in sections {
                data.push(section.save(world, row.entity(), &mut links).map_err(|why| {
                    SaveError::Host {
                        id,
                        message: format!("section `{name}` cannot be saved: {why}"),
                    }
                })?);
            }
            let bodies = sections.iter().zip(&data).map(|((name, section), bytes)| SectionBody {
                name: name.as_str(),
                version: section.version(),
                bytes: bytes.as_deref(),
            });
            writer.push(row.bind().row(), self.streaming.ledger.home(id), bodies.collect());
        }
        Ok(writer.finish())
    }
}

//! Saving the world, by bringing the last save up to date.

use std::collections::BTreeMap;

use abilium_core::{Region, StableId, Time};
use abilium_storage::field::REGION;
use abilium_storage::{Interest, Reader, Row, Window};
use hecs::World;
use rustc_hash::FxHashMap;

use super::capture::{Run, is_captured};
use super::owner::Parts;
use crate::save::{ExportReport, SaveError, WorldSave};
use crate::world::{CharacterList, Header, Ledger, PartOfSlot, Save, Slab, Timing};

/// What a runtime keeps of its last save. The next has the same bytes as it would without this.
#[derive(Default)]
pub struct LastSave {
    reader: Option<Reader<Filing>>,
    premises: Premises,
    /// It shares whatever has not changed since.
    ledger: Ledger,
    regions: BTreeMap<Region, SavedRegion>,
    characters: PartOfSlot<CharacterList>,
}

/// What changes seldom, and with no write to an entity. Then everything is captured again.
#[derive(Default, PartialEq)]
struct Premises {
    age_offset: Time,
    overruled: Vec<StableId>,
}

/// Where an entity's present state is saved, if it is.
#[derive(Default)]
struct Filing(Option<(Region, StableId)>);

impl abilium_storage::Kept for Filing {
    /// A batch is captured whole, so it is the runs that have windows.
    fn window(&self) -> Window {
        Window::ALWAYS
    }
}

/// An entity that has been written to, has entered a region or has left it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Change {
    region: Region,
    id: StableId,
    has_left: bool,
}

#[derive(Default)]
struct SavedRegion {
    runs: Vec<Run>,
    /// What is held for the entities that are away.
    away: Slab,
    slab: PartOfSlot<Slab>,
}

impl SavedRegion {
    /// `changes` are in id order.
    fn regroup(&mut self, changes: &[Change]) {
        let has_changed = |id: &StableId| changes.binary_search_by_key(id, |it| it.id).is_ok();
        let mut ids: Vec<_> = self.runs.iter().flat_map(|run| &run.ids).copied().collect();
        ids.retain(|id| !has_changed(id));
        ids.extend(changes.iter().filter(|it| !it.has_left).map(|it| it.id));
        ids.sort();
        let mut old: FxHashMap<_, _> = self.runs.drain(..).map(|run| (run.ids[0], run)).collect();
        self.runs.extend(Run::divide(&ids).map(|new| match old.remove(&new.ids[0]) {
            Some(old) if old.ids == new.ids && !new.ids.iter().any(has_changed) => old,
            old => Run { batch: old.and_then(|old| old.batch), ..new },
        }));
    }

    /// The last one if that is the same, since it knows which files hold it.
    fn slab(&mut self, region: Region) -> PartOfSlot<Slab> {
        let live = self.runs.iter().filter_map(|run| Some((Timing::Live, run.batch.clone()?)));
        let batches = live.chain(self.away.batches.iter().cloned()).collect();
        self.slab.replace(Slab { region, tombstones: self.away.tombstones.clone(), batches });
        self.slab.clone()
    }
}

impl LastSave {
    /// Finish the late restores first. An error leaves nothing to keep.
    pub fn next(
        mut self,
        parts: &Parts<'_>,
        world: &World,
        queued_commands: usize,
    ) -> Result<(Self, WorldSave), SaveError> {
        let (ledger, header) = (&parts.streaming.ledger, parts.header());
        let is_live = |id| parts.population.entity(id).is_some();
        let mut overruled: Vec<_> = ledger.stuck.keys().copied().collect();
        overruled.retain(|id| is_live(*id) && ledger.is_overruled(*id));
        overruled.sort_unstable();
        let premises = Premises { age_offset: header.age - parts.clock.now, overruled };
        if self.premises != premises {
            self = Self { premises, ..Self::default() };
        }

        for changes in self.changes(parts, world).chunk_by(|a, b| a.region == b.region) {
            self.regions.entry(changes[0].region).or_default().regroup(changes);
        }
        for region in ledger.held.regions_unlike(&self.ledger.held) {
            self.regions.entry(region).or_default().away = ledger.export(region, is_live);
        }
        self.regions.retain(|_, it| !it.runs.is_empty() || it.away.ids().next().is_some());
        if !ledger.characters.ptr_eq(&self.ledger.characters) {
            self.characters.replace(ledger.character_list());
        }
        self.ledger.clone_from(ledger);
        let runs = self.regions.values_mut().flat_map(|region| &mut region.runs);
        parts.capture(world, runs, Some(header.age))?;

        let slabs = self.regions.iter_mut().map(|(region, it)| it.slab(*region)).collect();
        let inner = Save { header, characters: self.characters.clone(), slabs };
        let exported = self.regions.values().flat_map(|it| &it.runs).map(|it| it.ids.len()).sum();
        let away = self.regions.values().flat_map(|it| &it.away.batches);
        let report = ExportReport {
            exported,
            skipped: parts.population.len() - exported,
            carried: away.map(|(_, batch)| batch.entries().len()).sum(),
            tombstones: inner.slabs.iter().map(|slab| slab.tombstones.len()).sum(),
            kept: self.premises.overruled.clone(),
            commands_left_out: queued_commands,
            bytes: inner.size(),
        };
        Ok((self, WorldSave { inner, report }))
    }

    /// In order, and one for each entity and region.
    fn changes(&mut self, parts: &Parts<'_>, world: &World) -> Vec<Change> {
        let subscribe =
            || Reader::new(parts.population, Interest::Saves).expect("it is the only one");
        let (ledger, mut changes) = (&parts.streaming.ledger, Vec::new());
        let change = |has_left| move |(region, id)| Change { region, id, has_left };
        let written = self.reader.get_or_insert_with(subscribe).catch_up(
            (world, parts.population, parts.threads),
            parts.clock.now,
            |_, Filing(filing)| changes.extend(filing.map(change(true))),
            |row: Row<'_>, _, Filing(filing), changes: &mut Vec<Change>| {
                let today = is_captured(ledger, row).then(|| (row.get(REGION), row.id()));
                changes.extend(filing.filter(|it| Some(*it) != today).map(change(true)));
                changes.extend(today.map(change(false)));
                *filing = today;
            },
        );
        changes.extend(written.into_iter().flatten());
        // One that has left and come back is here, and that sorts first.
        changes.sort();
        changes.dedup_by_key(|it| (it.region, it.id));
        changes
    }
}

impl Parts<'_> {
    fn header(&self) -> Header {
        Header {
            format: WorldSave::FORMAT,
            world: self.saving.world.clone(),
            game_version: self.saving.game_version,
            age: self.age(),
            steps: self.clock.steps,
            drawn_ids: self.clock.drawn_ids,
            seed: self.clock.seed,
            host_data: Vec::new(),
        }
    }
}

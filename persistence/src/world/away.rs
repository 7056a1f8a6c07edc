//! The state hash's terms for what a ledger holds of entities that are not in the world.

use std::sync::Arc;

use abilium_core::{Region, StableId, Time};
use abilium_storage::Population;
use rustc_hash::FxHashMap;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::batch::RecordBatch;
use super::format::Timing;
use super::ledger::{Held, Ledger};
use crate::envelope::put;
use crate::state::{Digest, Term};

struct Hasher<'l> {
    ledger: &'l Ledger,
    tables: FxHashMap<*const RecordBatch, u64>,
    bytes: Vec<u8>,
}

impl<'l> Hasher<'l> {
    fn of(ledger: &'l Ledger) -> Self {
        Self { ledger, tables: FxHashMap::default(), bytes: Vec::new() }
    }

    fn digest(&mut self, id: StableId, value: &impl Serialize) -> Digest {
        self.bytes.clear();
        put(&mut self.bytes, value);
        let mut digest = Digest::of(id);
        digest.word(xxh3_64(&self.bytes));
        digest
    }

    /// `None` if a save would not carry it over.
    fn held(
        &mut self,
        id: StableId,
        (region, held): (Region, &Held),
        is_live: bool,
    ) -> Option<Term> {
        if is_live && !self.ledger.is_overruled(id) {
            return None;
        }
        let Some(kept) = held.record() else {
            return Some(self.digest(id, &(region, held.save_flags())).finish());
        };
        let table = self.tables.entry(Arc::as_ptr(&kept.batch));
        let table = *table.or_insert_with(|| xxh3_64(&kept.batch.names));
        let tables = (table, kept.batch.times);
        let mut digest = self.digest(id, &(region, held.save_flags(), tables, kept.body()));
        if let Timing::OwedSince(since) = kept.timing {
            digest.deadline(since - self.ledger.age_offset);
        }
        Some(digest.finish())
    }

    fn dormant(&mut self, id: StableId, is_live: bool) -> Option<Term> {
        let is_dormant = !is_live || self.ledger.stuck.contains_key(&id);
        let character = self.ledger.characters.get(&id).filter(|_| is_dormant)?;
        Some(self.digest(id, character).finish())
    }
}

impl Ledger {
    /// Each record, tombstone and dormant character that a save would carry over: its id, what it
    /// is, and its share of the hash. In no fixed order.
    pub fn digests(
        &self,
        now: Time,
        is_live: impl Fn(StableId) -> bool,
    ) -> Vec<(StableId, &'static str, u64)> {
        let (mut digests, mut hasher) = (Vec::new(), Hasher::of(self));
        for region in self.held.regions() {
            for (id, held) in self.held.of(region) {
                let what = if held.record().is_some() { "record" } else { "tombstone" };
                let term = hasher.held(id, (region, held), is_live(id));
                digests.extend(term.map(|term| (id, what, term.at(now))));
            }
        }
        for &id in self.characters.keys() {
            let term = hasher.dormant(id, is_live(id));
            digests.extend(term.map(|term| (id, "dormant states", term.at(now))));
        }
        digests
    }
}

/// The sum of [`Ledger::digests`], kept region by region from one call to the next.
#[derive(Default)]
pub struct AwayHash {
    /// What the terms were worked out from. It shares whatever has not changed since.
    seen: Ledger,
    regions: FxHashMap<Region, Term>,
    dormant: Term,
}

impl AwayHash {
    pub fn catch_up(&mut self, ledger: &Ledger, population: &Population, now: Time) -> u64 {
        let (mut hasher, is_live) = (Hasher::of(ledger), |id| population.entity(id).is_some());
        if !ledger.stuck.ptr_eq(&self.seen.stuck) || ledger.age_offset != self.seen.age_offset {
            *self = Self::default();
        }
        for region in ledger.held.regions_unlike(&self.seen.held) {
            let held = ledger.held.of(region);
            let sum = held.filter_map(|(id, it)| hasher.held(id, (region, it), is_live(id))).sum();
            self.regions.insert(region, sum);
            if sum == Term::default() {
                self.regions.remove(&region);
            }
        }
        if !ledger.characters.ptr_eq(&self.seen.characters) {
            let ids = ledger.characters.keys();
            self.dormant = ids.filter_map(|id| hasher.dormant(*id, is_live(*id))).sum();
        }
        self.seen.clone_from(ledger);
        let mut sum: Term = self.regions.values().copied().chain([self.dormant]).sum();
        // The ledger has yet to hear that these have gone.
        for id in population.unreaped_ids() {
            let [live, gone] = [true, false].map(|is_live| {
                let held = ledger.held.get(id).and_then(|it| hasher.held(id, it, is_live));
                held.into_iter().chain(hasher.dormant(id, is_live)).sum::<Term>()
            });
            sum -= live;
            sum += gone;
        }
        sum.at(now)
    }
}

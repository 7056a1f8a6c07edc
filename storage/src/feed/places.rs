//! A sum over everybody's place. A whole crowd may move on every frame, so it is kept by runs of rows.

use abilium_core::StableId;
use hecs::World;

use super::Subscription;
use crate::binding::chunk::Chunk;
use crate::id_set::IdSet;
use crate::layout::changes::Parts;
use crate::layout::fragments::Column;
use crate::population::Population;
use crate::spatial::Place;
use crate::threads::{Threads, grain};

/// One who moves costs a pass over so many places.
const RUN: usize = grain(2048);

#[derive(Default)]
struct Run {
    /// Each row's hecs id, and its stable id, which is otherwise a line away for each.
    keys: Vec<u32>,
    ids: Vec<StableId>,
    sum: u64,
}

pub struct PlaceSum {
    subscription: Subscription,
    runs: Vec<Run>,
}

impl PlaceSum {
    /// `None` if the population has one already.
    pub fn new(population: &Population) -> Option<Self> {
        let subscription = population.feed.subscribe([Parts::PLACE.bits()])?;
        Some(Self { subscription, runs: Vec::new() })
    }

    /// The wrapping sum of each entity's `term`. The population must be the one that it was made for.
    pub fn catch_up(
        &mut self,
        (world, population, threads): (&World, &Population, &Threads),
        term: impl Fn(StableId, Place) -> u64 + Sync,
    ) -> u64 {
        let turn = population.feed.turn(&self.subscription, &population.mailbox);
        let mut turn = turn.expect("the sum is the population's");
        let (mut chunks, vacated) = (population.tracked_rows(world).chunks(RUN), turn.vacated());
        self.runs.resize_with(chunks.len(), Run::default);
        threads.for_rows(population.len()).for_each(&mut chunks, &mut self.runs, |chunk, run| {
            run.catch_up(chunk, vacated, &term);
        });
        vacated.clear();
        self.runs.iter().fold(0, |sum, run| sum.wrapping_add(run.sum))
    }
}

impl Run {
    fn catch_up(
        &mut self,
        chunk: &mut Chunk<'_, false>,
        vacated: &IdSet,
        term: impl Fn(StableId, Place) -> u64,
    ) {
        let (keys, chunk) = (chunk.keys(), chunk.bind());
        let (table, rows) = chunk.table();
        // SAFETY: chunks do not overlap, nothing writes to a shared world, and it is the sum's turn.
        let (words, places) = unsafe {
            let first = table.address(Column::Place, rows.start).cast::<Place>();
            (
                std::slice::from_raw_parts_mut(table.changes.add(rows.start), rows.len()),
                std::slice::from_raw_parts(first, rows.len()),
            )
        };
        let moved = Parts::PLACE.bits();
        if words.iter().fold(0, |any, word| any | word) & moved == 0 && self.keys == keys {
            return;
        }
        words.iter_mut().for_each(|word| *word &= !moved);
        self.keys.resize(keys.len(), u32::MAX);
        self.ids.resize(keys.len(), StableId::NOBODY);
        self.sum = 0;
        let known = self.keys.iter_mut().zip(&mut self.ids);
        for (((known, id), (&key, &place)), offset) in known.zip(keys.iter().zip(places)).zip(0..) {
            if *known != key || vacated.contains(key) {
                std::hint::cold_path();
                (*known, *id) = (key, chunk.row(offset).id());
            }
            self.sum = self.sum.wrapping_add(term(*id, place));
        }
    }
}

//! One chunk's timed work.

use abilium_core::{StableId, limits};
use abilium_storage::{BoundChunk, Chunk, Flags, SharedRows, clear_and_trim, grain};
use rustc_hash::FxHashSet;

use super::entity::{Catchup, Leftovers};
use super::gather::Gathered;
use crate::transaction::{Reach, Stage, Transaction, Workspace};

/// Rows in a chunk: enough to outweigh handing it to a thread, and few enough to share out evenly.
pub(super) const CHUNK: usize = grain(2048);

/// What all workers of one step share.
#[derive(Clone, Copy)]
pub(super) struct Job<'s> {
    pub stage: Stage<'s>,
    pub budget: u32,
    pub pulse_hearers: &'s FxHashSet<StableId>,
}

#[derive(Default)]
#[repr(align(128))]
pub(super) struct Worker {
    pub workspace: Workspace,
    pub leftovers: Leftovers,
    gathered: Gathered,
}

impl Worker {
    pub fn clear(&mut self) {
        self.workspace.events.clear();
        self.workspace.reactions.clear();
        clear_and_trim(&mut self.leftovers.events);
        clear_and_trim(&mut self.leftovers.reactions);
        self.gathered.clear();
    }

    pub fn gather(&mut self, stage: Stage<'_>, rows: SharedRows<'_>, chunk: &mut Chunk<'_, false>) {
        let mut due = [0; CHUNK];
        let count = chunk.collect_due(stage.now, &mut due);
        let chunk = &chunk.bind();
        for_each_prefetched(stage, chunk, &due[..count], |offset| {
            if chunk.row(offset).is(Flags::READS_SOURCE) {
                self.gathered.read_sources(stage, rows, chunk.row(offset), offset);
            }
        });
    }

    /// Does the chunk's work, unless more than `most` rows are due. Returns whether it did.
    pub fn run_if_at_most(
        &mut self,
        most: usize,
        job: Job<'_>,
        chunk: &mut Chunk<'_, true>,
    ) -> bool {
        let mut due = [0; CHUNK];
        let count = chunk.collect_due(job.stage.now, &mut due);
        if (1..=most).contains(&count) {
            let chunk = &chunk.bind();
            let catchup = &mut Catchup {
                tx: Transaction::reaching(
                    job.stage,
                    Reach::Nobody(job.pulse_hearers),
                    &mut self.workspace,
                ),
                until: job.stage.now,
                budget: job.budget,
                most_reactions: limits::reactions_in_timed_work(job.stage.population.len()),
                gathered: &self.gathered,
                leftovers: &mut self.leftovers,
            };
            for_each_prefetched(job.stage, chunk, &due[..count], |it| {
                catchup.entity(chunk.row_mut(it), it)
            });
        }
        count <= most
    }
}

/// Visits each due row, having asked for its lines in good time, since the work is bound by cache misses.
#[inline(always)]
fn for_each_prefetched<const WRITABLE: bool>(
    stage: Stage<'_>,
    chunk: &BoundChunk<'_, WRITABLE>,
    due: &[u16],
    mut visit: impl FnMut(u16),
) {
    const AHEAD: usize = 8;

    let prefetch = |offset: &u16| chunk.row(*offset).prefetch_timed_work(stage.rules.timed_lines);
    // The processor follows rows that come one after another by itself.
    let ahead = if 2 * due.len() > CHUNK { &[] } else { due };
    ahead.iter().take(AHEAD).for_each(prefetch);
    for (position, offset) in due.iter().enumerate() {
        ahead.get(position + AHEAD).into_iter().for_each(prefetch);
        if let Some(source) = due.get(position + 2).and_then(|it| chunk.row(*it).hinted_source()) {
            stage.population.prefetch_entity(source);
        }
        visit(*offset);
    }
}

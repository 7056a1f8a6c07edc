//! One chunk's timed work.

use std::ops::Range;

use abilium_core::{StableId, Time};
use abilium_storage::field::REGEN_DUE;
use abilium_storage::{Chunk, Row};
use hecs::Entity;

use super::CHUNK;
use super::entity::{Allowance, Catchup};
use super::gather::Gathered;
use super::shortcuts::Shortcuts;
use crate::{Stage, Transaction, Workspace};

/// The reactions that one instant of one entity set off.
pub(super) struct Batch {
    pub owner: StableId,
    pub time: Time,
    pub reactions: Range<usize>,
}

#[derive(Default)]
#[repr(align(128))]
pub(super) struct Worker {
    pub workspace: Workspace,
    /// The id of each event's entity.
    pub event_owners: Vec<StableId>,
    pub batches: Vec<Batch>,
    pub casts: Vec<Entity>,
    pub gathered: Gathered,
}

impl Worker {
    pub fn clear(&mut self) {
        self.workspace.outbox.events.clear();
        self.workspace.outbox.reactions.clear();
        self.event_owners.clear();
        self.batches.clear();
        self.gathered.clear();
    }

    /// Does the chunk's work, unless more than `most` rows are due. Returns whether it did.
    pub fn run_if_at_most(
        &mut self,
        most: usize,
        stage: Stage<'_>,
        chunk: &mut Chunk<'_>,
        allowance: Allowance,
    ) -> bool {
        let mut due = [0; CHUNK];
        let mut count = chunk.collect_due(stage.now, &mut due);
        if count > most {
            return false;
        }
        let shortcuts = Shortcuts::new(stage, allowance);
        if chunk.is_mostly(count) {
            shortcuts.regenerate_resting(chunk);
            count = chunk.collect_due(stage.now, &mut due);
        }
        let (due, row_at) = (&due[..count], chunk.writable());
        let catchup = &mut Catchup {
            tx: Transaction::new(stage, None, &mut self.workspace),
            until: stage.now,
            budget: allowance.instants,
            gathered: &self.gathered,
            event_owners: &mut self.event_owners,
            batches: &mut self.batches,
            casts: &mut self.casts,
        };
        for_each_prefetched(
            due,
            |offset| *row_at(offset),
            |offset| {
                let row = row_at(offset);
                if !shortcuts.finish(row, catchup) {
                    catchup.entity(row, offset, &shortcuts);
                }
            },
        );
        true
    }
}

/// Visits each due row, having asked for its lines in good time, since the work is bound by cache misses.
#[inline(always)]
pub(super) fn for_each_prefetched<'s>(
    due: &[u16],
    row_at: impl Fn(u16) -> Row<'s>,
    mut visit: impl FnMut(u16),
) {
    const AHEAD: usize = 16;

    due.iter().take(AHEAD).for_each(|offset| row_at(*offset).prefetch_timed_work());
    due.iter().take(AHEAD / 2).for_each(|offset| row_at(*offset).prefetch(REGEN_DUE));
    for (position, offset) in due.iter().enumerate() {
        if let Some(later) = due.get(position + AHEAD) {
            row_at(*later).prefetch_timed_work();
        }
        if let Some(later) = due.get(position + AHEAD / 2) {
            row_at(*later).prefetch(REGEN_DUE);
        }
        visit(*offset);
    }
}

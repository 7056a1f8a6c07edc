//! One chunk's timed work.

use std::ops::Range;

use abilium_core::{StableId, Time};
use abilium_storage::field::{EFFECT, FLAGS, INSTANCE, INSTANCE_DUE, REGEN_DUE};
use abilium_storage::{Chunk, Row};
use hecs::Entity;

use super::CHUNK;
use super::entity::Catchup;
use super::gather::Gathered;
use super::quick::Quick;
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
        budget: u32,
    ) -> bool {
        let mut due = [0; CHUNK + 1];
        let count = chunk.collect_due(stage.now, &mut due);
        if count > most {
            return false;
        }
        let (due, row_at) = (&due[..count], chunk.writable());
        let mut catchup = Catchup {
            tx: Transaction::new(stage, None, &mut self.workspace),
            quick: Quick::new(stage, budget),
            until: stage.now,
            budget,
            gathered: &self.gathered,
            event_owners: &mut self.event_owners,
            batches: &mut self.batches,
            casts: &mut self.casts,
        };
        for_each_prefetched(
            due,
            stage.now,
            |offset| *row_at(offset),
            |offset| catchup.entity(row_at(offset), offset),
        );
        true
    }
}

/// Visits each due row, having asked for its lines in good time. The work is bound by cache misses,
/// and each line says which is needed next, so the requests run in three waves.
#[inline(always)]
pub(super) fn for_each_prefetched<'s>(
    due: &[u16],
    now: Time,
    row_at: impl Fn(u16) -> Row<'s>,
    mut visit: impl FnMut(u16),
) {
    const WAVE: usize = 8;

    let at = |position: usize, lag: usize| due.get(position.wrapping_sub(lag)).copied();
    for position in 0..due.len() + 3 * WAVE {
        if let Some(row) = at(position, 0).map(&row_at) {
            row.prefetch(FLAGS);
            row.prefetch(REGEN_DUE);
        }
        if let Some(row) = at(position, WAVE).map(&row_at).filter(|row| row.instance_count() > 0) {
            row.prefetch(EFFECT);
            row.prefetch(INSTANCE_DUE.at(row.instance_count() - 1));
        }
        if let Some(row) =
            at(position, 2 * WAVE).map(&row_at).filter(|row| row.instance_count() > 0)
        {
            let (due, slot) = super::entity::soonest_instance(row);
            if due <= now {
                row.prefetch(INSTANCE.at(slot));
            }
        }
        if let Some(offset) = at(position, 3 * WAVE) {
            visit(offset);
        }
    }
}

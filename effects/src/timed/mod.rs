//! The timed phase: regeneration, pulses and expiries, over chunks of the deadline column.
//!
//! Each chunk has a worker with its own journal and outbox, and touches no other chunk's entities.
//! What the workers leave behind is merged by time and stable id, so neither the number of threads
//! nor hecs' row order can show.

mod entity;
mod gather;
mod shortcuts;
mod worker;

use abilium_core::Time;
use abilium_storage::Store;
pub use entity::{Allowance, next_deadline};
use hecs::Entity;
use worker::Worker;

use crate::reactions::Pending;
use crate::{Stage, Threads, Transaction, Workspace};

/// Rows in a chunk: enough to outweigh handing it to a thread, and few enough to share out evenly.
const CHUNK: usize = 2048;

/// The workers, kept between steps so that a steady frame allocates nothing for them.
#[derive(Default)]
pub struct TimedPhase {
    workers: Vec<Worker>,
    /// Sort keys, each with a worker and a position in its output.
    order: Vec<((i64, u64), u32, u32)>,
}

impl TimedPhase {
    /// Does all timed work up to `stage.now`, as far as the allowance goes, and then
    /// the reactions that it sets off. Appends the entities whose cast is due to `casts`.
    pub fn run(
        &mut self,
        stage: Stage<'_>,
        store: &mut Store<'_>,
        workspace: &mut Workspace,
        (threads, allowance): (&Threads, Allowance),
        casts: &mut Vec<Entity>,
    ) {
        let used = self.work(stage, store, threads, allowance);
        self.merge_events(used, workspace);
        let step = (stage.now - allowance.elapsed, stage.now);
        self.merge_reactions(used, &mut Transaction::new(stage, Some(store), workspace), step);
        for worker in &mut self.workers[..used] {
            casts.append(&mut worker.casts);
            worker.clear();
        }
    }

    /// Returns how many workers took part.
    fn work(
        &mut self,
        stage: Stage<'_>,
        store: &mut Store<'_>,
        threads: &Threads,
        allowance: Allowance,
    ) -> usize {
        /// Fewer due rows than this in a chunk are done sooner than a thread wakes.
        const FEW: usize = 8;

        if stage.rules.reads_sources {
            let (rows, mut chunks) = (&**store, store.chunks_to_read(CHUNK));
            let workers = self.workers_for(chunks.len());
            threads
                .for_each(&mut chunks, workers, |chunk, worker| worker.gather(stage, rows, chunk));
        }
        let mut chunks = store.chunks(CHUNK);
        let workers = self.workers_for(chunks.len());
        let quiet = (chunks.iter_mut().zip(&mut *workers))
            .position(|(chunk, worker)| !worker.run_if_at_most(FEW, stage, chunk, allowance))
            .unwrap_or(chunks.len());
        threads.for_each(&mut chunks[quiet..], &mut workers[quiet..], |chunk, worker| {
            worker.run_if_at_most(CHUNK, stage, chunk, allowance);
        });
        chunks.len()
    }

    fn workers_for(&mut self, chunks: usize) -> &mut [Worker] {
        if self.workers.len() < chunks {
            self.workers.resize_with(chunks, Worker::default);
        }
        &mut self.workers[..chunks]
    }

    /// Events go by time, then entity id.
    fn merge_events(&mut self, used: usize, workspace: &mut Workspace) {
        self.order.clear();
        for (worker, number) in self.workers[..used].iter().zip(0..) {
            let events = worker.workspace.outbox.events.iter().zip(&worker.event_owners).zip(0..);
            self.order.extend(events.map(|((event, id), position)| {
                ((event.time.ticks(), id.to_bits()), number, position)
            }));
        }
        self.order.sort_unstable();
        let event = |&(_, worker, position): &(_, u32, u32)| {
            self.workers[worker as usize].workspace.outbox.events[position as usize]
        };
        workspace.outbox.events.extend(self.order.iter().map(event));
    }

    /// Reactions go by entity id, then time. Each instant starts a chain.
    fn merge_reactions(
        &mut self,
        used: usize,
        tx: &mut Transaction<'_>,
        (began, now): (Time, Time),
    ) {
        self.order.clear();
        for (worker, number) in self.workers[..used].iter().zip(0..) {
            self.order.extend(
                worker
                    .batches
                    .iter()
                    .zip(0..)
                    .map(|(batch, position)| ((0, batch.owner.to_bits()), number, position)),
            );
        }
        self.order.sort_unstable();
        for (&(_, worker, position), chain) in self.order.iter().zip(0..) {
            let worker = &self.workers[worker as usize];
            let (batch, queue) =
                (&worker.batches[position as usize], &worker.workspace.outbox.reactions);
            // Backlog reaches others no earlier than this step: saves and the hash forget just when
            // a trigger's cooldown ended.
            (tx.now, tx.link.chain) = (batch.time.max(began), chain);
            for pending in &queue.pending[batch.reactions.clone()] {
                match *pending {
                    Pending::Reaction(reaction) => {
                        tx.outbox.reactions.adopt(queue, reaction, chain)
                    }
                    Pending::Incident(id, incident) => {
                        if let Some(row) = tx.find(id) {
                            tx.set_off(row, incident);
                            tx.write.commit();
                        }
                    }
                }
            }
        }
        tx.now = now;
        tx.run_reactions();
    }
}

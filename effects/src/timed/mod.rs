//! The timed phase: regeneration, pulses and expiries, over chunks of the deadline column.
//!
//! Each chunk has a worker with its own journal, events and reactions, and touches no other chunk's
//! entities. What the workers leave behind is merged by time and stable id, so neither the number of
//! threads nor hecs' row order can show.

mod entity;
mod gather;
mod idle;
mod order;
mod worker;

use abilium_core::Time;
use abilium_storage::{Store, Threads};
use entity::{Leftovers, Yield};
use hecs::Entity;
use order::{Order, Turn};
use worker::{CHUNK, Job, Worker};

use crate::chains::Pending;
use crate::decisions::Spent;
use crate::explain::trail::Trail;
use crate::transaction::{Stage, Transaction, Workspace};

/// How much one step may ask of an entity.
#[derive(Clone, Copy)]
pub struct Allowance {
    /// The most instants that it works through.
    pub instants: u32,
    /// The step's length.
    pub elapsed: Time,
}

/// The workers, kept between steps so that a steady frame allocates nothing for them.
#[derive(Default)]
pub struct TimedPhase {
    workers: Vec<Worker>,
    order: Order,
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
        let used = self.work(stage, store, threads, allowance.instants);
        stage.population.review(store);
        workspace.events.trim();
        self.merge_events(used, workspace);
        let tx = &mut Transaction::new(stage, store.access(), workspace);
        self.merge_reactions(used, tx, stage.now - allowance.elapsed);
        self.order.trim();
        tx.now = stage.now;
        tx.run_reactions();
        for worker in &mut self.workers[..used] {
            casts.append(&mut worker.leftovers.casts);
            worker.clear();
        }
    }

    /// Returns how many workers took part.
    fn work(
        &mut self,
        stage: Stage<'_>,
        store: &mut Store<'_>,
        threads: &Threads,
        budget: u32,
    ) -> usize {
        /// Fewer due rows than this in a chunk are done sooner than a thread wakes.
        const FEW: usize = CHUNK / 256;

        stage.population.review(store);
        if stage.population.may_have_source_readers() {
            let (rows, mut chunks) = (store.shared(), store.shared().chunks(CHUNK));
            let workers = self.workers_for(chunks.len());
            threads.for_rows(stage.population.len()).for_each(
                &mut chunks,
                workers,
                |chunk, worker| worker.gather(stage, rows, chunk),
            );
        }
        let (mut chunks, pulse_hearers) = (store.chunks(CHUNK), stage.population.pulse_hearers());
        let (job, workers) =
            (Job { stage, budget, pulse_hearers: &pulse_hearers }, self.workers_for(chunks.len()));
        let quiet = (chunks.iter_mut().zip(&mut *workers))
            .position(|(chunk, worker)| !worker.run_if_at_most(FEW, job, chunk))
            .unwrap_or(chunks.len());
        threads.for_rows(stage.population.len()).for_each(
            &mut chunks[quiet..],
            &mut workers[quiet..],
            |chunk, worker| {
                worker.run_if_at_most(CHUNK, job, chunk);
            },
        );
        chunks.len()
    }

    fn workers_for(&mut self, chunks: usize) -> &mut [Worker] {
        self.workers.resize_with(self.workers.len().max(chunks), Worker::default);
        &mut self.workers[..chunks]
    }

    /// One list of every worker's yields, in the order of their keys.
    fn merged(
        &mut self,
        used: usize,
        list: impl Fn(&Leftovers) -> &[Yield] + Copy,
        key: impl Fn(u64, u64) -> [u64; 2],
    ) -> impl Iterator<Item = (&Workspace, &Yield)> + Clone {
        let workers = &self.workers[..used];
        let turns = self.order.sort(|turns| {
            for (from, worker) in workers.iter().zip(0..) {
                turns.extend(list(&from.leftovers).iter().zip(0..).map(|(it, position)| {
                    // A backlog can reach back before the clock's zero.
                    let key = key(it.time.ticks() as u64 ^ 1 << 63, it.owner.to_bits());
                    Turn { key, worker, position }
                }));
            }
        });
        turns.iter().map(move |turn| {
            let worker = &workers[turn.worker as usize];
            (&worker.workspace, &list(&worker.leftovers)[turn.position as usize])
        })
    }

    /// Events go by time, then entity id.
    fn merge_events(&mut self, used: usize, workspace: &mut Workspace) {
        /// Another core wrote many of them, so each is asked for this many turns before its own.
        const AHEAD: usize = 16;

        let yields = self.merged(used, |it| &it.events, |time, id| [time, id]);
        let mut later = yields.clone().skip(AHEAD);
        for (from, Yield { positions, .. }) in yields {
            if let Some((from, it)) = later.next() {
                from.events.prefetch(it.positions.start as usize);
            }
            workspace.events.adopt(&from.events, positions.start as usize..positions.end as usize);
        }
    }

    /// Reactions go by entity id, then time. Each instant starts a chain.
    fn merge_reactions(&mut self, used: usize, tx: &mut Transaction<'_>, began: Time) {
        let (mut owner, mut spent) = (None, Spent::new());
        tx.is_refusable = false;
        for ((from, it), chain) in
            self.merged(used, |it| &it.reactions, |time, id| [id, time]).zip(0..)
        {
            // Backlog reaches others no earlier than this step: saves and the hash forget just when
            // a trigger's cooldown ended.
            (tx.now, tx.link.chain) = (it.time.max(began), chain);
            if owner.replace(it.owner) != Some(it.owner) {
                spent.clear();
            }
            let mut undecided = None;
            for pending in
                &from.reactions.pending[it.positions.start as usize..it.positions.end as usize]
            {
                let (mark, first) = (tx.reactions.mark(), tx.reactions.pending.len());
                match tx.reactions.adopt(&from.reactions, *pending, chain) {
                    Pending::Incident(id, incident, trail) => {
                        tx.link.trail = trail;
                        tx.find(id)
                            .into_iter()
                            .for_each(|row| tx.set_off(row, incident.on, || incident));
                        tx.link.trail = Trail::NONE;
                        tx.reactions.drop_unused(mark);
                    }
                    other => {
                        undecided =
                            undecided.or(matches!(other, Pending::Candidate(..)).then_some(first));
                        tx.reactions.pending.push(other);
                    }
                }
            }
            undecided.into_iter().for_each(|first| tx.decide(first, &mut spent));
            tx.settle().expect("timed work is never refused as a whole");
            tx.close();
        }
        tx.is_refusable = true;
    }
}

//! The bounded table of tickets.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use abilium_core::{CastId, Code, Ending, Refusal, RequestId};
use hecs::Entity;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Outcome;

/// How a request made with [`Commands::request`](crate::Commands::request) stands.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Ticket {
    /// It is waiting in its queue.
    Pending,
    /// Its cast or channel is running.
    Active(CastId),
    /// It committed, and any channel ran to its end.
    Succeeded,
    /// It was refused: at the start, at the end of its cast, or at a pulse.
    Failed(Refusal),
    /// It was cancelled or withdrawn, or its ability was revoked.
    Cancelled,
    /// Its cast or channel was interrupted.
    Interrupted,
}

impl Ticket {
    /// Whether it will change no more.
    pub fn is_finished(&self) -> bool {
        !matches!(self, Self::Pending | Self::Active(_))
    }
}

type Entry = (Entity, Ticket);
type Bucket = FxHashMap<RequestId, (Entry, Option<Outcome>)>;

/// The tickets as a checkpoint holds them. Checkpoints share the buckets in which they agree.
#[derive(Clone, Default)]
pub(super) struct SavedTickets {
    buckets: Arc<Vec<Arc<Bucket>>>,
    running: Option<RequestId>,
}

const BUCKETS: usize = 256;

/// Tickets that change together were mostly opened together.
fn bucket_of(request: RequestId) -> usize {
    (request.to_bits() / 64) as usize % BUCKETS
}

#[derive(Default)]
pub(super) struct Tickets {
    all: FxHashMap<RequestId, Entry>,
    /// How many of them are not finished.
    live: usize,
    /// Oldest first, among some that are no longer there or no longer finished. Unlike a tree, a heap
    /// allocates nothing once it has grown.
    finished: BinaryHeap<Reverse<RequestId>>,
    /// A cast is followed by its activation's ticket, and perhaps by its release's.
    active: FxHashMap<(Entity, CastId), SmallVec<[RequestId; 2]>>,
    pub outcomes: FxHashMap<RequestId, Outcome>,
    /// The request that a step is running at this moment, which is too late to withdraw.
    pub running: Option<RequestId>,
    /// Once there has been a checkpoint: the tickets as they then were, and those that have changed.
    saved: Option<(SavedTickets, Vec<RequestId>)>,
}

impl Tickets {
    pub fn has_room(&self, capacity: usize) -> bool {
        self.live < capacity
    }

    pub fn open(&mut self, request: RequestId, entity: Entity, capacity: usize) {
        while self.all.len() >= capacity
            && let Some(Reverse(oldest)) = self.finished.pop()
        {
            let _stale = self.forget(oldest);
        }
        self.put(request, Some((entity, Ticket::Pending)));
    }

    pub fn get(&self, request: RequestId) -> Option<Entry> {
        self.all.get(&request).copied()
    }

    /// Marks a request as running. Returns false if it has been withdrawn.
    pub fn claim(&mut self, request: RequestId) -> bool {
        self.running = matches!(self.get(request), Some((_, Ticket::Pending))).then_some(request);
        self.running.is_some()
    }

    pub fn set(&mut self, request: RequestId, ticket: Ticket) {
        if let Some((entity, _)) = self.get(request) {
            self.put(request, Some((entity, ticket)));
        }
    }

    /// Finishes the tickets that follow a cast.
    pub fn end(&mut self, entity: Entity, cast: CastId, ending: Ending) {
        for request in self.active.remove(&(entity, cast)).unwrap_or_default() {
            self.set(request, ticket_after(ending));
        }
    }

    pub fn forget(&mut self, request: RequestId) -> Result<(), Refusal> {
        if !self.get(request).ok_or(Code::UnknownTicket)?.1.is_finished() {
            return Err(Code::Busy.into());
        }
        self.put(request, None);
        Ok(())
    }

    pub fn rename(&mut self, rename: &dyn Fn(&mut Entity)) {
        self.outcomes.values_mut().flat_map(Outcome::holders_mut).for_each(rename);
        for (request, (mut entity, ticket)) in self.all.clone() {
            rename(&mut entity);
            self.put(request, Some((entity, ticket)));
        }
    }

    /// The one way to change a ticket. Its outcome may be changed straight before or after.
    fn put(&mut self, request: RequestId, entry: Option<Entry>) {
        // First, so that this one is still noted when its outcome follows.
        if self.saved.as_ref().is_some_and(|(_, changed)| changed.len() > self.all.len() + 1024) {
            self.save();
        }
        self.saved.iter_mut().for_each(|(_, changed)| changed.push(request));
        let old = match entry {
            Some(entry) => self.all.insert(request, entry),
            None => self.all.remove(&request).inspect(|_| drop(self.outcomes.remove(&request))),
        };
        let is_live =
            |entry: Option<Entry>| usize::from(entry.is_some_and(|it| !it.1.is_finished()));
        self.live = self.live + is_live(entry) - is_live(old);
        if let Some((entity, Ticket::Active(cast))) = old
            && let Some(followers) = self.active.get_mut(&(entity, cast))
        {
            followers.retain(|it| *it != request);
            if followers.is_empty() {
                self.active.remove(&(entity, cast));
            }
        }
        match entry {
            Some((entity, Ticket::Active(cast))) => {
                self.active.entry((entity, cast)).or_default().push(request)
            }
            Some((_, Ticket::Pending)) | None => {}
            Some(_) => self.finished.push(Reverse(request)),
        }
        if self.finished.len() > 2 * self.all.len() {
            let mut finished = std::mem::take(&mut self.finished).into_sorted_vec();
            finished.dedup();
            finished.retain(|Reverse(request)| self.all.contains_key(request));
            self.finished = finished.into();
        }
    }

    /// It costs the tickets that have changed since the last call.
    pub fn save(&mut self) -> SavedTickets {
        let first = || (SavedTickets::default(), self.all.keys().copied().collect());
        let (saved, changed) = self.saved.get_or_insert_with(first);
        for request in changed.drain(..) {
            let buckets = Arc::make_mut(&mut saved.buckets);
            if buckets.is_empty() {
                buckets.resize(BUCKETS, Arc::default());
            }
            let bucket = Arc::make_mut(&mut buckets[bucket_of(request)]);
            match self.all.get(&request) {
                Some(entry) => {
                    bucket.insert(request, (*entry, self.outcomes.get(&request).cloned()))
                }
                None => bucket.remove(&request),
            };
        }
        SavedTickets { running: self.running, ..saved.clone() }
    }

    /// It costs the buckets that differ.
    pub fn restore(&mut self, target: &SavedTickets) {
        let (present, none) = (self.save(), Bucket::default());
        let (_, changed) = self.saved.take().expect("it has just been saved");
        for number in 0..BUCKETS {
            let [ours, theirs] =
                [&present, target].map(|it| it.buckets.get(number).map_or(&none, |it| it));
            if std::ptr::eq(ours, theirs) {
                continue;
            }
            ours.keys().filter(|it| !theirs.contains_key(it)).for_each(|it| self.put(*it, None));
            for (&request, (entry, outcome)) in theirs {
                self.put(request, Some(*entry));
                self.outcomes.remove(&request);
                self.outcomes.extend(outcome.clone().map(|outcome| (request, outcome)));
            }
        }
        (self.running, self.saved) = (target.running, Some((target.clone(), changed)));
    }
}

fn ticket_after(ending: Ending) -> Ticket {
    match ending {
        Ending::Completed => Ticket::Succeeded,
        Ending::Cancelled => Ticket::Cancelled,
        Ending::Failed(refusal) => Ticket::Failed(refusal),
        _ => Ticket::Interrupted,
    }
}

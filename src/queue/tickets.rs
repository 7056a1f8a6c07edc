//! The bounded table of tickets.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use abilium_core::{CastId, Code, Ending, Refusal, RequestId};
use hecs::Entity;
use rustc_hash::FxHashMap;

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

#[derive(Clone, Default)]
pub(super) struct Tickets {
    all: FxHashMap<RequestId, (Entity, Ticket)>,
    /// Oldest first. Unlike a tree, a heap allocates nothing once it has grown.
    finished: BinaryHeap<Reverse<RequestId>>,
    /// How many of `finished` have been forgotten, and are only waiting to be swept out.
    forgotten: usize,
    active: FxHashMap<(Entity, CastId), RequestId>,
    pub outcomes: FxHashMap<RequestId, Outcome>,
    /// The request that a step is running at this moment, which is too late to withdraw.
    pub running: Option<RequestId>,
}

impl Tickets {
    pub fn has_room(&self, capacity: usize) -> bool {
        self.all.len() < capacity || self.finished.len() > self.forgotten
    }

    pub fn open(&mut self, request: RequestId, entity: Entity, capacity: usize) {
        while self.all.len() >= capacity
            && let Some(Reverse(oldest)) = self.finished.pop()
        {
            self.forgotten -= usize::from(self.all.remove(&oldest).is_none());
            self.outcomes.remove(&oldest);
        }
        self.all.insert(request, (entity, Ticket::Pending));
    }

    pub fn get(&self, request: RequestId) -> Option<(Entity, Ticket)> {
        self.all.get(&request).copied()
    }

    /// Marks a request as running. Returns false if it has been withdrawn.
    pub fn claim(&mut self, request: RequestId) -> bool {
        self.running = matches!(self.get(request), Some((_, Ticket::Pending))).then_some(request);
        self.running.is_some()
    }

    pub fn set(&mut self, request: RequestId, ticket: Ticket) {
        let Some((entity, held)) = self.all.get_mut(&request) else { return };
        *held = ticket;
        if let Ticket::Active(cast) = ticket {
            self.active.insert((*entity, cast), request);
        } else if ticket.is_finished() {
            self.finished.push(Reverse(request));
        }
    }

    /// Finishes the ticket that follows a cast, if one does.
    pub fn end(&mut self, entity: Entity, cast: CastId, ending: Ending) {
        if let Some(request) = self.active.remove(&(entity, cast)) {
            self.set(request, ticket_after(ending));
        }
    }

    /// A clone that keeps this one's buffers.
    pub fn copy(&mut self, other: &Self) {
        let Self { all, finished, forgotten, active, outcomes, running } = other;
        self.outcomes.clone_from(outcomes);
        self.all.clone_from(all);
        self.finished.clone_from(finished);
        self.active.clone_from(active);
        (self.forgotten, self.running) = (*forgotten, *running);
    }

    pub fn rename(&mut self, rename: &dyn Fn(&mut Entity)) {
        self.all.values_mut().for_each(|(entity, _)| rename(entity));
        self.outcomes.values_mut().flat_map(Outcome::holders_mut).for_each(rename);
        let renamed = |((mut entity, cast), request)| {
            rename(&mut entity);
            ((entity, cast), request)
        };
        self.active = self.active.drain().map(renamed).collect();
    }

    pub fn forget(&mut self, request: RequestId) -> Result<(), Refusal> {
        if !self.get(request).ok_or(Code::UnknownTicket)?.1.is_finished() {
            return Err(Code::Busy.into());
        }
        self.all.remove(&request);
        self.outcomes.remove(&request);
        self.forgotten += 1;
        if self.forgotten > self.finished.len() / 2 {
            self.finished.retain(|Reverse(request)| self.all.contains_key(request));
            self.forgotten = 0;
        }
        Ok(())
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

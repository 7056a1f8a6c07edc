//! The side of the queues that the host's threads hold.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use abilium_core::{Code, Refusal, RequestId};
use abilium_effects::Rules;
use hecs::Entity;
use rustc_hash::FxHashMap;

use super::command::Change;
use super::tickets::Tickets;
use super::{Command, Limits, Line, PerQueue, Queued, Ticket};
use crate::Outcome;

/// What has been accepted and not yet admitted to a step, and the tickets.
#[derive(Default)]
pub(super) struct Inbox {
    pub arrivals: PerQueue<Line>,
    /// How many commands each queue holds, admitted or not.
    pub held: PerQueue<usize>,
    pub last_request: u64,
    pub tickets: Tickets,
    /// The handles of entities that left while commands waited, each with the last request by then.
    pub retired: FxHashMap<Entity, u64>,
}

pub(super) struct Shared {
    pub rules: std::sync::RwLock<Arc<Rules>>,
    pub limits: Limits,
    pub inbox: Mutex<Inbox>,
    /// The runtime is gone, so nothing could be completed any more.
    pub is_closed: AtomicBool,
}

impl Shared {
    pub fn open(&self) -> MutexGuard<'_, Inbox> {
        self.inbox.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    fn queue_of(&self, command: &Command) -> usize {
        let is_persistent = |effect: abilium_core::EffectId| {
            let rules = self.rules.read().unwrap_or_else(PoisonError::into_inner);
            let effect = rules.current(effect);
            rules.owns(effect) && rules[effect].persistent().is_some()
        };
        command.queue(is_persistent) as usize
    }

    #[inline]
    fn has_room(&self, inbox: &Inbox, queue: usize) -> bool {
        inbox.held[queue] < self.limits.capacity[queue] && !self.is_closed.load(Ordering::Relaxed)
    }

    #[inline]
    fn accept(
        &self,
        inbox: &mut Inbox,
        command: Command,
        has_ticket: bool,
    ) -> Result<RequestId, Refusal> {
        let queue = self.queue_of(&command);
        if !self.has_room(inbox, queue) {
            return Err(Code::QueueFull.into());
        }
        inbox.held[queue] += 1;
        inbox.last_request += 1;
        let request = RequestId::from_bits(inbox.last_request);
        inbox.arrivals[queue].push(Queued { request, has_ticket, command });
        Ok(request)
    }
}

/// Queues commands for the next step, from any thread. Made by [`Runtime::commands`](crate::Runtime::commands).
///
/// Queueing checks only for room. A command that is accepted gets an id and exactly one
/// [`Completed`](crate::Happening::Completed) event.
///
/// With [`Command::ordered_by`], what commands do does not depend on thread timing. Which ids they
/// get, and which are turned away by a full queue, does. Where those matter too, collect the commands
/// in a fixed order and hand them to [`push_all`](Self::push_all).
///
/// ```
/// use abilium::{Catalog, Command, Runtime, Ticket, Time, hecs::World};
///
/// let catalog = Catalog::from_toml(r#"
///     abilities.Howl.cast = 1
///     templates.Wolf.abilities = ["Howl"]
/// "#)?;
/// let (mut runtime, mut world) = (Runtime::new(catalog.clone())?, World::new());
/// let wolf = runtime.spawn(&mut world, catalog.template("Wolf")?)?;
/// let commands = runtime.commands();
///
/// let howl = commands.request(Command::activate(wolf, catalog.ability("Howl")?))?;
/// assert_eq!(commands.ticket(howl), Some(Ticket::Pending));
/// runtime.step(&mut world, Time::frame(60))?;
/// assert!(matches!(commands.ticket(howl), Some(Ticket::Active(_))));
/// runtime.step(&mut world, Time::from_seconds(1.0))?;
/// assert_eq!(commands.ticket(howl), Some(Ticket::Succeeded));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Commands {
    pub(super) shared: Arc<Shared>,
}

impl Commands {
    /// Queues one command.
    ///
    /// # Errors
    /// [`Code::QueueFull`], which promises nothing. Once the runtime is dropped, every queue is full.
    pub fn push(&self, command: Command) -> Result<RequestId, Refusal> {
        self.shared.accept(&mut self.shared.open(), command, false)
    }

    /// Queues the commands in order under one lock, with consecutive ids, and leaves in the list
    /// only those that found their queue full. Returns the id of the first that was accepted.
    pub fn push_all(&self, commands: &mut Vec<Command>) -> Option<RequestId> {
        let (shared, mut inbox) = (&*self.shared, self.shared.open());
        let (before, mut left) = (inbox.last_request, Vec::new());
        for command in commands.drain(..) {
            let queue = shared.queue_of(&command);
            if !shared.has_room(&inbox, queue) {
                left.push(command);
            } else {
                let _accepted = shared.accept(&mut inbox, command, false);
            }
        }
        commands.append(&mut left);
        (inbox.last_request > before).then(|| RequestId::from_bits(before + 1))
    }

    /// Queues a command with a ticket that an AI can poll. An activation's ticket follows its cast or
    /// channel to the end.
    ///
    /// # Errors
    /// [`Code::QueueFull`] if the queue is full, or every ticket is live. Otherwise the oldest
    /// finished ticket makes room.
    pub fn request(&self, command: Command) -> Result<RequestId, Refusal> {
        let (capacity, mut inbox) = (self.shared.limits.tickets, self.shared.open());
        if !inbox.tickets.has_room(capacity) {
            return Err(Refusal::from(Code::QueueFull).because("every ticket is live"));
        }
        let entity = command.entity;
        let request = self.shared.accept(&mut inbox, command, true)?;
        inbox.tickets.open(request, entity, capacity);
        Ok(request)
    }

    /// How a request stands; `None` if its ticket has been evicted or forgotten.
    pub fn ticket(&self, request: RequestId) -> Option<Ticket> {
        self.shared.open().tickets.get(request).map(|(_, ticket)| ticket)
    }

    /// What a requested activation or landing did when it ran, as the direct call would have said.
    /// It is kept for as long as the ticket.
    pub fn outcome(&self, request: RequestId) -> Option<Outcome> {
        self.shared.open().tickets.outcomes.get(&request).cloned()
    }

    /// Cancels a request. A pending one is cancelled at once, and completes with
    /// [`Code::Withdrawn`]. For an active one, a cancel of its cast is queued.
    ///
    /// # Errors
    /// If there is no such ticket, it has finished, a step is running it at this moment, or the
    /// queue has no room for the cancel.
    pub fn cancel_ticket(&self, request: RequestId) -> Result<(), Refusal> {
        let mut inbox = self.shared.open();
        match inbox.tickets.get(request).ok_or(Code::UnknownTicket)? {
            (_, Ticket::Pending) if inbox.tickets.running == Some(request) => {
                return Err(Code::Busy.into());
            }
            (_, Ticket::Pending) => inbox.tickets.set(request, Ticket::Cancelled),
            (entity, Ticket::Active(cast)) => {
                self.shared.accept(
                    &mut inbox,
                    Command::new(entity, Change::Cancel(Some(cast))),
                    false,
                )?;
            }
            _ => return Err(Code::NotBusy.into()),
        }
        Ok(())
    }

    /// Drops a finished ticket.
    ///
    /// # Errors
    /// If there is no such ticket, or it is still live.
    pub fn forget_ticket(&self, request: RequestId) -> Result<(), Refusal> {
        self.shared.open().tickets.forget(request)
    }
}

impl fmt::Debug for Commands {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Commands").finish_non_exhaustive()
    }
}

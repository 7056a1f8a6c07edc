//! Queued commands and AI tickets.

mod command;
mod handle;
mod line;
mod rewind;
mod run;
mod tickets;
mod withdraw;

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use abilium_core::{CastId, Ending};
use abilium_effects::Rules;
pub use command::Command;
pub use handle::Commands;
use handle::{Inbox, Shared};
use hecs::Entity;
use line::{Line, Queued};
pub(crate) use rewind::SavedQueues;
pub use tickets::Ticket;

/// One of the queues of commands, in the order in which a step runs them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Queue {
    /// Restores and resets of whole entities.
    Restores,
    /// Restores of attributes alone.
    AttributeRestores,
    /// Raw changes to attributes, tags, typed states, positions, teams and regions.
    Changes,
    /// Instant effects and payloads.
    InstantEffects,
    /// Persistent effects and their removal.
    PersistentEffects,
    /// Raw damage.
    Damage,
    /// Kills and revivals.
    Life,
    /// Activations, grants, revocations, cancels and interrupts. They run after casts and channels.
    Abilities,
}

impl Queue {
    /// Every queue, in the order in which they run.
    pub const ALL: &[Self] = &[
        Self::Restores,
        Self::AttributeRestores,
        Self::Changes,
        Self::InstantEffects,
        Self::PersistentEffects,
        Self::Damage,
        Self::Life,
        Self::Abilities,
    ];
}

type PerQueue<T> = [T; Queue::ALL.len()];

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub capacity: PerQueue<usize>,
    pub budget: PerQueue<usize>,
    pub tickets: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { capacity: [65_536; _], budget: [usize::MAX; _], tickets: 65_536 }
    }
}

/// The runtime's side of the queues.
pub(crate) struct Queues {
    shared: Arc<Shared>,
    /// The commands that a step has admitted, in the order in which they will run.
    waiting: PerQueue<Line>,
}

impl Drop for Queues {
    fn drop(&mut self) {
        self.shared.is_closed.store(true, Ordering::Relaxed);
    }
}

impl Queues {
    pub fn new(rules: Arc<Rules>, limits: Limits) -> Self {
        let shared = Arc::new(Shared {
            rules: rules.into(),
            limits,
            inbox: Mutex::new(Inbox::default()),
            is_closed: false.into(),
        });
        Self { shared, waiting: Default::default() }
    }

    /// How many commands have been accepted and have yet to run.
    pub fn len(&self) -> usize {
        self.shared.open().held.iter().sum()
    }

    /// Commands that are waiting stay in the queues that they are in.
    pub fn follow_patch(&self, rules: &Arc<Rules>) {
        *self.shared.rules.write().unwrap_or_else(std::sync::PoisonError::into_inner) =
            rules.clone();
    }

    pub fn handle(&self) -> Commands {
        Commands { shared: self.shared.clone() }
    }

    /// Takes in what has been queued since the last step. What is queued from now on waits for the next.
    pub fn admit(&mut self) {
        let mut inbox = self.shared.open();
        for (arrivals, waiting) in inbox.arrivals.iter_mut().zip(&mut self.waiting) {
            let arrivals = arrivals.all();
            if !arrivals.is_sorted_by_key(|queued| queued.command.order) {
                arrivals.sort_unstable_by_key(|queued| (queued.command.order, queued.request));
            }
            waiting.append(arrivals);
        }
    }

    pub fn end_ticket(&self, entity: Entity, cast: CastId, ending: Ending) {
        self.shared.open().tickets.end(entity, cast, ending);
    }
}

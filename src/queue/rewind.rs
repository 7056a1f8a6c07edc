//! The queues and tickets as a checkpoint holds them.

use std::collections::VecDeque;

use abilium_abilities::Impact;
use hecs::Entity;

use super::command::Change;
use super::handle::Inbox;
use super::{Command, PerQueue, Queued, Queues};

#[derive(Default)]
pub(crate) struct SavedQueues {
    inbox: Inbox,
    waiting: PerQueue<VecDeque<Queued>>,
}

impl SavedQueues {
    /// How many commands each queue holds.
    pub fn held(&self) -> &[usize] {
        &self.inbox.held
    }

    /// How many commands have ever been accepted.
    pub fn accepted(&self) -> u64 {
        self.inbox.last_request
    }
}

impl Inbox {
    /// A clone that keeps this one's buffers.
    fn copy(&mut self, other: &Self) {
        let Self { arrivals, held, last_request, tickets, retired } = other;
        self.retired.clone_from(retired);
        self.arrivals.clone_from(arrivals);
        self.tickets.copy(tickets);
        (self.held, self.last_request) = (*held, *last_request);
    }
}

impl Queues {
    pub fn save(&self, saved: &mut SavedQueues) {
        saved.inbox.copy(&self.shared.open());
        saved.waiting.clone_from(&self.waiting);
    }

    pub fn restore(&mut self, saved: &SavedQueues) {
        self.shared.open().copy(&saved.inbox);
        self.waiting.clone_from(&saved.waiting);
    }

    /// Follows entities that have come back under other handles.
    pub fn rename(&mut self, rename: &dyn Fn(&mut Entity)) {
        let mut inbox = self.shared.open();
        let commands = inbox.arrivals.iter_mut().flatten().chain(self.waiting.iter_mut().flatten());
        commands.for_each(|queued| queued.command.rename(rename));
        inbox.tickets.rename(rename);
    }
}

impl Command {
    pub(super) fn rename(&mut self, rename: &dyn Fn(&mut Entity)) {
        rename(&mut self.entity);
        let other = match &mut self.change {
            Change::Activate(activation) => return activation.targets_mut().for_each(rename),
            Change::Apply(application) => application.source.as_mut(),
            Change::Damage(damage) => damage.source.as_mut(),
            Change::Kill(other) | Change::State(_, other) => other.as_mut(),
            Change::Land(landing) => match &mut landing.1 {
                Impact::Entity(entity) => Some(entity),
                _ => None,
            },
            Change::Restore(restore) => return restore.bound_mut().for_each(rename),
            // Spelled out, so that a new variant with a handle in it cannot be missed.
            Change::RestoreAttributes(_)
            | Change::Reset
            | Change::SetBase(..)
            | Change::AddToBase(..)
            | Change::AddTag(_)
            | Change::RemoveTag(_)
            | Change::SetPosition(_)
            | Change::SetTeam(_)
            | Change::SetRegion(_)
            | Change::InitializeState(_)
            | Change::RemoveEffect(_)
            | Change::RemoveInstance(_)
            | Change::Revive(_)
            | Change::Grant(_)
            | Change::Revoke(_)
            | Change::Cancel(_)
            | Change::Interrupt(_) => None,
        };
        other.into_iter().for_each(rename);
    }
}

//! The queues and tickets as a checkpoint holds them.

use abilium_abilities::Impact;
use hecs::Entity;
use rustc_hash::FxHashMap;

use super::command::Change;
use super::handle::Inbox;
use super::tickets::SavedTickets;
use super::{Command, Line, PerQueue, Queues};

#[derive(Default)]
pub(crate) struct SavedQueues {
    /// How many commands each queue holds.
    pub held: PerQueue<usize>,
    /// How many commands have ever been accepted.
    pub last_request: u64,
    arrivals: PerQueue<Line>,
    waiting: PerQueue<Line>,
    tickets: SavedTickets,
    retired: FxHashMap<Entity, u64>,
}

impl Queues {
    pub fn save(&mut self, saved: &mut SavedQueues) {
        let Inbox { arrivals, held, last_request, tickets, retired } = &mut *self.shared.open();
        let copies = saved.arrivals.iter_mut().chain(&mut saved.waiting);
        let lines = arrivals.iter_mut().chain(&mut self.waiting);
        lines.zip(copies).for_each(|(line, copy)| line.share_with(copy));
        (saved.held, saved.last_request, saved.tickets) = (*held, *last_request, tickets.save());
        saved.retired.clone_from(retired);
    }

    pub fn restore(&mut self, saved: &SavedQueues) {
        let Inbox { arrivals, held, last_request, tickets, retired } = &mut *self.shared.open();
        let copies = saved.arrivals.iter().chain(&saved.waiting);
        let lines = arrivals.iter_mut().chain(&mut self.waiting);
        lines.zip(copies).for_each(|(line, copy)| line.return_to(copy));
        (*held, *last_request) = (saved.held, saved.last_request);
        tickets.restore(&saved.tickets);
        retired.clone_from(&saved.retired);
    }

    /// Follows entities that have come back under other handles.
    pub fn rename(&mut self, rename: &dyn Fn(&mut Entity)) {
        let mut inbox = self.shared.open();
        let commands = inbox.arrivals.iter_mut().chain(&mut self.waiting).flat_map(Line::all);
        commands.for_each(|queued| queued.command.rename(rename));
        inbox.tickets.rename(rename);
    }
}

impl Command {
    pub(super) fn rename(&mut self, rename: &dyn Fn(&mut Entity)) {
        rename(&mut self.entity);
        let other = match &mut self.change {
            Change::Activate(activation) | Change::Release(activation) => {
                return activation.targets_mut().for_each(rename);
            }
            Change::Signal(signal) => signal.other.as_mut(),
            Change::Apply(application) => application.source.as_mut(),
            Change::Damage(damage) => damage.source.as_mut(),
            Change::Kill(other) | Change::State(_, other) => other.as_mut(),
            Change::Land(landing) => match landing.1.impact_mut() {
                Impact::Entity(entity) => Some(entity),
                _ => None,
            },
            Change::Restore(restore) => {
                return abilium_persistence::snapshot::bound_entities(restore).for_each(rename);
            }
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

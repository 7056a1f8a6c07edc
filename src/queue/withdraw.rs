//! Withdrawing commands that would reach another entity than the one that they were meant for.

use std::cell::Cell;

use abilium_core::Code;
use hecs::{Entity, World};

use super::{Line, Queued, Queues, Ticket};
use crate::Runtime;

impl Queues {
    /// Notes that the commands so far mean the entities that had these handles until now.
    pub fn retire(&self, handles: impl Iterator<Item = Entity>) {
        let inbox = &mut *self.shared.open();
        if inbox.held.iter().any(|held| *held > 0) {
            inbox.retired.extend(handles.map(|handle| (handle, inbox.last_request)));
        }
    }

    /// Takes the chosen commands out, in the order in which they were accepted, and cancels their tickets.
    fn take_out(&mut self, is_chosen: impl Fn(&mut Queued) -> bool) -> Vec<Queued> {
        let (inbox, mut taken) = (&mut *self.shared.open(), Vec::new());
        for (queue, waiting) in self.waiting.iter_mut().enumerate() {
            let before = taken.len();
            taken.extend(waiting.all().extract_if(.., &is_chosen));
            taken.extend(inbox.arrivals[queue].all().extract_if(.., &is_chosen));
            inbox.held[queue] -= taken.len() - before;
        }
        taken.sort_unstable_by_key(|queued| queued.request);
        for queued in &taken {
            if matches!(inbox.tickets.get(queued.request), Some((_, Ticket::Pending))) {
                inbox.tickets.set(queued.request, Ticket::Cancelled);
            }
        }
        taken
    }
}

impl Runtime {
    /// Withdraws every command that has yet to run.
    pub(crate) fn withdraw_commands(&mut self) {
        self.withdraw(|_| true);
    }

    /// Withdraws the commands that name a handle which has since gone to another entity, as it can
    /// after `World::clear` or a detach. Call it once the queues have admitted the step's commands.
    pub(crate) fn withdraw_misdirected(&mut self, world: &World) {
        let mut inbox = self.queues.shared.open();
        if inbox.retired.is_empty() {
            return;
        }
        let oldest =
            self.queues.waiting.iter().flat_map(Line::iter).map(|it| it.request.to_bits()).min();
        inbox.retired.retain(|_, last| oldest.is_some_and(|oldest| oldest <= *last));
        let rows = self.population.rows(world);
        let reused: rustc_hash::FxHashMap<_, _> =
            inbox.retired.extract_if(|handle, _| rows.contains(*handle)).collect();
        drop(inbox);
        if !reused.is_empty() {
            self.withdraw(|Queued { request, command, .. }| {
                let last = Cell::new(0);
                command.rename(&|it| last.set(last.get().max(*reused.get(it).unwrap_or(&0))));
                request.to_bits() <= last.get()
            });
        }
    }

    fn withdraw(&mut self, is_chosen: impl Fn(&mut Queued) -> bool) {
        for queued in self.queues.take_out(is_chosen) {
            self.announce_completion(&queued, Some(Code::Withdrawn.into()));
        }
    }
}

//! Running the queues within a step.

use abilium_core::{Code, Ending, EventKind, Happening, Refusal, RequestId};
use abilium_persistence::live;
use abilium_persistence::snapshot::file_outcome;

use super::command::Change;
use super::{Command, Queue, Queued, Ticket};
use crate::{Edit, Forecast, Outcome, Runtime};

impl Runtime {
    #[inline]
    pub(super) fn announce_completion(&mut self, queued: &Queued, refusal: Option<Refusal>) {
        let (request, entity) = (queued.request, queued.command.entity);
        self.announce(EventKind::Completed, entity, || Happening::completed(request, refusal));
        if let Some(refusal) = refusal {
            self.announce(EventKind::Refused, entity, || Happening::refused(request, refusal));
        }
        self.release();
    }
}

impl Command {
    #[inline(always)]
    fn forecast(&self) -> Forecast {
        match &self.change {
            Change::Activate(it) => Forecast::Activation(self.entity, it.ability(), it.target()),
            Change::Apply(it) => Forecast::Application(self.entity, it.effect, it.source),
            _ => Forecast::Other(self.entity),
        }
    }
}

impl Edit<'_> {
    /// Runs a queue's admitted commands, up to its budget.
    pub(crate) fn run_queue(&mut self, queue: Queue) {
        let (queues, index) = (&mut self.runtime.queues, queue as usize);
        if queues.waiting[index].first_run().is_empty() {
            return;
        }
        let (budget, mut count) = (queues.shared.limits.budget[index], 0);
        let mut waiting = std::mem::take(&mut queues.waiting[index]);
        while let served @ 1.. = waiting.first_run().len().min(budget - count) {
            let run = &waiting.first_run()[..served];
            for (position, queued) in run.iter().enumerate() {
                self.look_ahead(|distance| {
                    run.get(position + distance).map(|it| it.command.forecast())
                });
                self.complete(queued);
            }
            waiting.serve(served);
            count += served;
        }
        self.runtime.queues.waiting[index] = waiting;
        self.runtime.queues.shared.open().held[index] -= count;
    }

    fn complete(&mut self, queued: &Queued) {
        let outcome = if queued.has_ticket {
            self.run_with_ticket(queued)
        } else {
            self.run_command(&queued.command, queued.request, &mut None)
        };
        self.runtime.announce_completion(queued, outcome.err());
    }

    fn run_with_ticket(&mut self, queued: &Queued) -> Result<(), Refusal> {
        let Queued { request, ref command, .. } = *queued;
        if !self.runtime.queues.shared.open().tickets.claim(request) {
            return Err(Code::Withdrawn.into());
        }
        self.runtime.log.follow_tickets();
        let mut done = None;
        let outcome = self.run_command(command, request, &mut done);
        let running =
            self.store.get(command.entity).and_then(|row| row.cast()).map(|cast| cast.id());
        let ticket = match outcome.map(|()| done.as_ref().and_then(Outcome::cast)) {
            Ok(None) => Ticket::Succeeded,
            Ok(cast) if cast == running => cast.map_or(Ticket::Succeeded, Ticket::Active),
            // Its own effects, or a reaction to them, have already stopped the channel.
            Ok(_) => Ticket::Interrupted,
            Err(refusal) => Ticket::Failed(refusal),
        };
        let tickets = &mut self.runtime.queues.shared.open().tickets;
        tickets.set(request, ticket);
        tickets.outcomes.extend(done.filter(|_| outcome.is_ok()).map(|done| (request, done)));
        outcome
    }

    /// `done` gets the outcome of an activation or a landing.
    fn run_command(
        &mut self,
        command: &Command,
        request: RequestId,
        done: &mut Option<Outcome>,
    ) -> Result<(), Refusal> {
        let entity = command.entity;
        match command.change {
            Change::Activate(ref activation) => self
                .run_activation(entity, activation, done.insert(Outcome::done()))
                .map_err(|it| self.refusal(it)),
            Change::Restore(ref restore) => {
                let result = live::restore_snapshot(self.runtime, &mut self.store, entity, restore);
                file_outcome(&mut self.runtime.restores, (request, entity), result)
            }
            Change::RestoreAttributes(ref restore) => {
                let result =
                    live::restore_attributes(self.runtime, &mut self.store, entity, restore);
                file_outcome(&mut self.runtime.restores, (request, entity), result)
            }
            Change::Reset => self.reset(entity),
            Change::SetBase(attribute, value) => self.set_base(entity, attribute, value),
            Change::AddToBase(attribute, amount) => self.add_to_base(entity, attribute, amount),
            Change::AddTag(tag) => self.add_tag(entity, tag),
            Change::RemoveTag(tag) => self.remove_tag(entity, tag),
            Change::SetPosition(position) => self.set_position(entity, position),
            Change::SetTeam(team) => self.set_team(entity, team),
            Change::SetRegion(region) => self.set_region(entity, region),
            Change::InitializeState(ref start) => self.initialize_state(entity, start.0, start.1),
            Change::State(ref change, source) => {
                self.change_state(entity, change, source, Some(request)).map(drop)
            }
            Change::Apply(ref application) => {
                self.run_application(entity, application).map(drop).map_err(|it| self.refusal(it))
            }
            Change::Land(ref landing) => {
                self.run_landing(&landing.0, &landing.1).map(|it| *done = Some(it))
            }
            Change::Signal(ref signal) => self.run_signal(entity, signal),
            Change::Release(ref activation) => {
                self.run_release(entity, activation).map(|it| *done = Some(it))
            }
            Change::RemoveEffect(effect) => self.remove_effect(entity, effect).map(drop),
            Change::RemoveInstance(instance) => self.remove_instance(entity, instance),
            Change::Damage(damage) => self.damage(entity, damage),
            Change::Kill(killer) => self.kill(entity, killer),
            Change::Revive(health) => self.revive(entity, health),
            Change::Grant(ability) => self.grant(entity, ability),
            Change::Revoke(ability) => self.revoke(entity, ability),
            Change::Cancel(cast) => {
                self.stop(entity, Ending::Cancelled, |running| cast == Some(running))
            }
            Change::Interrupt(cast) => {
                self.stop(entity, Ending::Interrupted, |running| cast == Some(running))
            }
        }
    }
}

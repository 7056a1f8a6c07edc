//! Subscribing to events, and releasing them once their changes have committed.

use abilium_core::{Event, EventKind, Happening};
use abilium_effects::Subscriptions;
use hecs::Entity;
use rustc_hash::FxHashSet;

use crate::Runtime;

/// What the host wants to hear of. The events themselves stay in the outbox.
#[derive(Default)]
pub(crate) struct EventLog {
    /// What transactions record: all that is wanted of anyone, and what tickets need.
    pub recorded: Subscriptions,
    of_everyone: Subscriptions,
    of_some: FxHashSet<(Entity, EventKind)>,
    /// How many entries of `of_some` have each kind.
    counts: [usize; EventKind::ALL.len()],
    follows_tickets: bool,
    /// How many of the outbox's events are numbered and ready for the host.
    pub released: usize,
}

impl EventLog {
    fn update(&mut self) {
        for kind in EventKind::ALL {
            let for_tickets = self.follows_tickets && *kind == EventKind::AbilityEnded;
            self.recorded.set(
                *kind,
                self.of_everyone.wants(*kind) || self.counts[*kind as usize] > 0 || for_tickets,
            );
        }
    }

    /// Has endings recorded from now on, whether or not the host wants them.
    pub fn follow_tickets(&mut self) {
        if !self.follows_tickets {
            self.follows_tickets = true;
            self.update();
        }
    }

    fn set_for(&mut self, entity: Entity, kind: EventKind, wanted: bool) {
        let count = &mut self.counts[kind as usize];
        if wanted {
            *count += usize::from(self.of_some.insert((entity, kind)));
        } else {
            *count -= usize::from(self.of_some.remove(&(entity, kind)));
        }
    }

    /// What is wanted of this entity in particular.
    pub fn kinds_of(&self, entity: Entity) -> Subscriptions {
        let mut kinds = Subscriptions::default();
        for kind in EventKind::ALL.iter().filter(|kind| self.counts[**kind as usize] > 0) {
            kinds.set(*kind, self.of_some.contains(&(entity, *kind)));
        }
        kinds
    }

    fn wants(&self, event: &Event) -> bool {
        let kind = event.what.kind();
        self.of_everyone.wants(kind) || self.of_some.contains(&(event.entity, kind))
    }
}

impl Runtime {
    /// Records these kinds of event for every entity. Kinds that nobody wants cost nothing.
    pub fn subscribe(&mut self, kinds: &[EventKind]) {
        kinds.iter().for_each(|kind| self.log.of_everyone.set(*kind, true));
        self.log.update();
    }

    /// Undoes [`subscribe`](Self::subscribe).
    pub fn unsubscribe(&mut self, kinds: &[EventKind]) {
        kinds.iter().for_each(|kind| self.log.of_everyone.set(*kind, false));
        self.log.update();
    }

    /// Records these kinds of event for one entity, such as the player, until it is despawned.
    pub fn subscribe_to(&mut self, entity: Entity, kinds: &[EventKind]) {
        kinds.iter().for_each(|kind| self.log.set_for(entity, *kind, true));
        self.log.update();
    }

    /// Undoes [`subscribe_to`](Self::subscribe_to).
    pub fn unsubscribe_from(&mut self, entity: Entity, kinds: &[EventKind]) {
        kinds.iter().for_each(|kind| self.log.set_for(entity, *kind, false));
        self.log.update();
    }

    /// Takes the events recorded so far, oldest first. They pile up until they are taken.
    ///
    /// Nothing is recorded before [`subscribe`](Self::subscribe). To change the world in answer to
    /// them, move them into a list first, as in the example on [`Runtime`].
    pub fn drain_events(&mut self) -> impl ExactSizeIterator<Item = Event> + '_ {
        self.log.released = 0;
        self.workspace.outbox.events.drain(..)
    }

    /// Records an event from outside any transaction.
    #[inline]
    pub(crate) fn announce(
        &mut self,
        kind: EventKind,
        entity: Entity,
        what: impl FnOnce() -> Happening,
    ) {
        if self.log.recorded.wants(kind) {
            self.workspace.outbox.events.push(Event::new(self.clock.now, entity, what()));
        }
    }

    /// Numbers the newly committed events, and drops those that the host did not ask for.
    #[inline(always)]
    pub(crate) fn release(&mut self) {
        if self.workspace.outbox.events.len() > self.log.released {
            self.release_new();
        }
    }

    fn release_new(&mut self) {
        let (events, log, clock) =
            (&mut self.workspace.outbox.events, &mut self.log, &mut self.clock);
        for position in log.released..events.len() {
            let event = &mut events[position];
            if let Happening::AbilityEnded { cast, ending, .. } = event.what
                && log.follows_tickets
            {
                self.queues.end_ticket(event.entity, cast, ending);
            }
            if log.wants(event) {
                (event.step, event.sequence) = (clock.steps, clock.sequence);
                clock.sequence = clock.sequence.wrapping_add(1);
                if position > log.released {
                    events.copy_within(position..=position, log.released);
                }
                log.released += 1;
            }
        }
        events.truncate(log.released);
    }
}

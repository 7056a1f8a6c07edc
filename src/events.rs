//! Subscribing to events, and releasing them once their changes have committed.

use abilium_core::{Event, EventKind, Happening};
use abilium_effects::{Audience, Subscriptions};
use hecs::Entity;

use crate::Runtime;

/// What the host wants to hear of. The events themselves stay in the workspace.
#[derive(Default)]
pub(crate) struct EventLog {
    /// What transactions record: all that the host wants, and what tickets need.
    pub audience: Audience,
    pub of_everyone: Subscriptions,
    /// How many entities each kind is wanted of in particular.
    counts: [usize; EventKind::ALL.len()],
    follows_tickets: bool,
    #[cfg(feature = "net")]
    pub tap: Option<Tap>,
    /// Where the events go that a client predicts, until it knows which are new.
    #[cfg(feature = "net")]
    pub aside: abilium_effects::EventQueue,
}

/// A server's copy of the events.
#[cfg(feature = "net")]
pub(crate) struct Tap {
    pub kinds: Subscriptions,
    pub events: Vec<Event>,
    /// The tap goes when its server does.
    pub server: std::sync::Weak<()>,
}

impl EventLog {
    pub fn update(&mut self) {
        for &kind in EventKind::ALL {
            let for_tickets = self.follows_tickets && kind == EventKind::AbilityEnded;
            let of_everyone = self.of_everyone.wants(kind) || for_tickets;
            #[cfg(feature = "net")]
            let of_everyone =
                of_everyone || self.tap.as_ref().is_some_and(|it| it.kinds.wants(kind));
            self.audience.of_everyone.set(kind, of_everyone);
            self.audience.of_anyone.set(kind, of_everyone || self.counts[kind as usize] > 0);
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
        let (mut kinds, count) = (self.kinds_of(entity), &mut self.counts[kind as usize]);
        *count = *count + usize::from(wanted) - usize::from(kinds.wants(kind));
        kinds.set(kind, wanted);
        self.set_kinds_of(entity, kinds);
    }

    pub fn set_kinds_of(&mut self, entity: Entity, kinds: Subscriptions) {
        if kinds == Subscriptions::default() {
            self.audience.of_some.remove(&entity);
        } else {
            self.audience.of_some.insert(entity, kinds);
        }
    }

    /// What is wanted of this entity in particular.
    pub fn kinds_of(&self, entity: Entity) -> Subscriptions {
        self.audience.of_some.get(&entity).copied().unwrap_or_default()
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
    /// Nothing is recorded for the others.
    pub fn subscribe_to(&mut self, entity: Entity, kinds: &[EventKind]) {
        kinds.iter().for_each(|kind| self.log.set_for(entity, *kind, true));
        self.log.update();
    }

    /// Undoes [`subscribe_to`](Self::subscribe_to).
    pub fn unsubscribe_from(&mut self, entity: Entity, kinds: &[EventKind]) {
        kinds.iter().for_each(|kind| self.log.set_for(entity, *kind, false));
        self.log.update();
    }

    /// Ends all that is wanted of one entity, explanations included, and returns what that was.
    pub(crate) fn end_subscriptions(&mut self, entity: Entity) -> Subscriptions {
        let kinds = self.log.kinds_of(entity);
        if kinds != Subscriptions::default() {
            self.unsubscribe_from(entity, EventKind::ALL);
            self.stop_explaining(entity);
        }
        kinds
    }

    pub(crate) fn add_subscriptions(&mut self, entity: Entity, kinds: Subscriptions) {
        for kind in EventKind::ALL.iter().filter(|kind| kinds.wants(**kind)) {
            self.subscribe_to(entity, &[*kind]);
        }
        if kinds.explains() {
            self.explain(entity);
        }
    }

    /// Takes the events recorded so far, oldest first. They pile up until they are taken.
    ///
    /// Nothing is recorded before [`subscribe`](Self::subscribe). To change the world in answer to
    /// them, move them into a list first, as in the example on [`Runtime`].
    #[inline]
    pub fn drain_events(&mut self) -> impl ExactSizeIterator<Item = Event> + '_ {
        self.workspace.events.drain(self.rules.stamp)
    }

    /// Records an event from outside any transaction.
    #[inline]
    pub(crate) fn announce(
        &mut self,
        kind: EventKind,
        entity: Entity,
        what: impl FnOnce() -> Happening,
    ) {
        if self.log.audience.wants(kind, || entity) {
            self.workspace.events.push_whole(self.clock.now, entity, what());
        }
    }

    /// Numbers the newly committed events, and drops those that only tickets wanted.
    #[inline(always)]
    pub(crate) fn release(&mut self) {
        if self.workspace.events.has_explanations() {
            self.keep_explanations();
        }
        #[cfg(feature = "net")]
        if self.log.tap.is_some() {
            self.tap_events();
        }

        if self.log.follows_tickets && self.workspace.events.has_unreleased_whole() {
            self.end_tickets();
        }
        self.workspace.events.release(self.clock.steps, &mut self.clock.sequence);
    }

    /// Copies what a server wants, and drops what only it does.
    #[cfg(feature = "net")]
    #[inline(never)]
    fn tap_events(&mut self) {
        let EventLog { audience, of_everyone, follows_tickets, tap: Some(tap), .. } = &mut self.log
        else {
            return;
        };
        self.workspace.events.retain(self.rules.stamp, |event| {
            let kind = event.what.kind();
            tap.events.extend(tap.kinds.wants(kind).then_some(*event));
            of_everyone.wants(kind)
                || *follows_tickets && kind == EventKind::AbilityEnded
                || !tap.kinds.wants(kind)
                || audience.wants_of(event.entity, kind)
        });
        if tap.server.strong_count() == 0 {
            self.log.tap = None;
            self.log.update();
        }
    }

    #[inline(never)]
    fn end_tickets(&mut self) {
        let (log, queues) = (&self.log, &mut self.queues);
        self.workspace.events.retain_whole(|entity, what| {
            let Happening::AbilityEnded { cast, ending, .. } = *what else { return true };
            queues.end_ticket(entity, cast, ending);
            log.of_everyone.wants(what.kind()) || log.audience.wants_of(entity, what.kind())
        });
    }
}

//! What a world and its units share: the session, and the signals that wait to be emitted.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::OnceLock;
use std::thread::{self, ThreadId};

use abilium::hecs::Entity;
use abilium::{Event, EventKind, Happening, Payload, Runtime};
use godot::classes::node::ProcessMode;
use godot::prelude::*;

use crate::alive;
use crate::event::AbiliumEvent;
use crate::payload::AbiliumPayload;
use crate::refusal::{AbiliumRefusal, Answer, Failure};
use crate::session::{Member, Session};
use crate::unit::{self, body};
use crate::world::scenes;

static MAIN_THREAD: OnceLock<ThreadId> = OnceLock::new();

pub fn note_main_thread() {
    MAIN_THREAD.get_or_init(|| thread::current().id());
}

pub fn on_main_thread() -> bool {
    MAIN_THREAD.get() == Some(&thread::current().id())
}

pub fn expect_main_thread() -> Answer<()> {
    let refusal = || AbiliumRefusal::mistake("wrong_thread", "call this from the main thread");
    on_main_thread().then_some(()).ok_or_else(refusal)
}

/// Runs `work` once the scripts of this frame have, when no node is busy or borrowed.
pub fn defer(mut work: impl FnMut() + 'static) {
    Callable::from_fn("abilium", move |_| work()).call_deferred(&[]);
}

/// Something for scripts to hear of.
pub enum Notice {
    Event(Event),
    Launched(Payload),
    Refreshed(InstanceId),
    Dismissed(Member),
    /// A signal of the world's, with its argument.
    World(&'static str, Variant),
}

pub struct Hub {
    /// The world's node.
    pub node: InstanceId,
    pub session: RefCell<Session>,
    notices: RefCell<VecDeque<Notice>>,
    /// The signal of each kind of event that has one.
    signals: Vec<(EventKind, StringName)>,
    is_emitting: Cell<bool>,
    is_flush_deferred: Cell<bool>,
}

impl Hub {
    pub fn new(world: &Gd<Node>, mut runtime: Runtime) -> Rc<Self> {
        let kinds = EventKind::ALL.iter().filter(|kind| world.has_signal(kind.name()));
        let kinds: Vec<_> = kinds.copied().collect();
        runtime.subscribe(&kinds);
        Rc::new(Self {
            node: world.instance_id(),
            session: RefCell::new(Session::new(runtime)),
            notices: RefCell::default(),
            signals: kinds.into_iter().map(|kind| (kind, kind.name().into())).collect(),
            is_emitting: Cell::new(false),
            is_flush_deferred: Cell::new(false),
        })
    }

    /// Uses the session, and emits nothing.
    pub fn ask<T>(&self, call: impl FnOnce(&mut Session) -> Result<T, Failure>) -> Answer<T> {
        let result = call(&mut self.session.borrow_mut());
        result.map_err(|failure| match failure {
            Failure::Refused(it) => AbiliumRefusal::of(&it, self.session.borrow().catalog()),
            Failure::Mistake(code, message) => AbiliumRefusal::mistake(code, &message),
        })
    }

    /// Uses the session, and then emits what that has caused. The caller must have no node bound.
    pub fn change<T>(
        self: &Rc<Self>,
        call: impl FnOnce(&mut Session) -> Result<T, Failure>,
    ) -> Answer<T> {
        let answer = self.ask(call);
        self.flush();
        answer
    }

    pub fn post(&self, notice: Notice) {
        self.notices.borrow_mut().push_back(notice);
    }

    /// Gives a node an entity from a save.
    pub fn rebind(&self, session: &mut Session, entity: Entity, member: Member) {
        session.bind(entity, member);
        session.misplaced.insert(member.unit);
        self.post(Notice::Refreshed(member.unit));
    }

    /// Tells a node that it has no entity, and keeps it from asking for another.
    pub fn dismiss(&self, member: Member) {
        alive::<Node>(member.unit).iter_mut().for_each(|it| it.remove_from_group(unit::GROUP));
        self.post(Notice::Dismissed(member));
    }

    /// Moves the parents of rebound units to their entities.
    pub fn place_bodies(&self) {
        while let Some(unit) = self.next_misplaced() {
            let position = {
                let session = self.session.borrow();
                session.entity(unit).and_then(|it| Some(session.view().get(it).ok()?.position()))
            };
            let parent = alive::<Node>(unit).and_then(|it| it.get_parent());
            if let Some((parent, position)) = parent.zip(position) {
                body::place(parent, position);
            }
        }
    }

    fn next_misplaced(&self) -> Option<InstanceId> {
        self.session.borrow_mut().misplaced.pop_first()
    }

    /// Drops what has been caused by a state that a load has replaced.
    pub fn drop_events(&self) {
        self.session.borrow_mut().runtime.drain_events().for_each(drop);
        self.notices
            .borrow_mut()
            .retain(|it| !matches!(it, Notice::Event(_) | Notice::Launched(_)));
    }

    /// For a caller that has a node bound, such as a setter or a notification.
    pub fn flush_later(self: &Rc<Self>) {
        if !self.is_flush_deferred.replace(true) {
            let weak = Rc::downgrade(self);
            defer(move || {
                if let Some(hub) = weak.upgrade() {
                    hub.is_flush_deferred.set(false);
                    hub.flush();
                }
            });
        }
    }

    /// Makes the nodes of new summons, and emits all that waits. Within a handler the emitting is left
    /// to the loop that is running, so every handler hears events in the order in which they happened.
    pub fn flush(self: &Rc<Self>) {
        self.holding_signals(|| {
            self.place_bodies();
            for summon in self.collect() {
                scenes::make(self, summon);
            }
        });
    }

    /// Runs `work`, which may run scripts, and emits nothing until it has ended.
    pub fn holding_signals<T>(self: &Rc<Self>, work: impl FnOnce() -> T) -> T {
        let was_emitting = self.is_emitting.replace(true);
        let result = work();
        if !was_emitting {
            while let Some(notice) = self.next_notice() {
                self.emit(notice);
            }
            self.is_emitting.set(false);
        }
        result
    }

    fn next_notice(&self) -> Option<Notice> {
        self.notices.borrow_mut().pop_front().filter(|_| self.node.lookup_validity())
    }

    /// Queues what the runtime has recorded, and returns the summons among it.
    fn collect(&self) -> Vec<Entity> {
        let (mut session, mut summons) = (self.session.borrow_mut(), Vec::new());
        for event in session.runtime.drain_events() {
            if let Happening::Summoned { .. } = event.what {
                summons.push(event.entity);
            }
            self.post(Notice::Event(event));
        }
        session.runtime.drain_payloads().for_each(|it| self.post(Notice::Launched(it)));
        summons
    }

    fn emit(self: &Rc<Self>, notice: Notice) {
        match notice {
            Notice::Event(event) => self.emit_event(&event),
            Notice::Launched(payload) => {
                let source = self.session.borrow().unit_with_id(payload.source());
                let arguments = [AbiliumPayload::new(self, payload).to_variant()];
                for node in source.map(|it| it.instance_id()).into_iter().chain([self.node]) {
                    emit(node, &"launched".into(), &arguments);
                }
            }
            Notice::Refreshed(unit) => {
                if self.session.borrow().entity(unit).is_some() {
                    emit(unit, &"refreshed".into(), &[]);
                }
            }
            Notice::Dismissed(member) => {
                emit(member.unit, &"dismissed".into(), &[]);
                if let Some(mut scene) = alive::<Node>(member.scene) {
                    scene.queue_free();
                    scene.set_process_mode(ProcessMode::DISABLED);
                }
            }
            Notice::World(signal, argument) => emit(self.node, &signal.into(), &[argument]),
        }
    }

    fn emit_event(&self, event: &Event) {
        let signal = self.signals.iter().find(|(kind, _)| *kind == event.what.kind());
        let unit = self.session.borrow().unit_of(event.entity);
        let (Some((_, signal)), Some(unit)) = (signal, unit) else { return };
        let listens = |id| alive::<Object>(id).is_some_and(|it| it.has_connections(signal));
        if listens(unit) || listens(self.node) {
            let arguments = [AbiliumEvent::new(event, &self.session.borrow()).to_variant()];
            emit(unit, signal, &arguments);
            if self.session.borrow().entity(unit).is_some() {
                emit(self.node, signal, &arguments);
            }
        }
    }
}

fn emit(object: InstanceId, signal: &StringName, arguments: &[Variant]) {
    if let Some(mut object) = alive::<Object>(object) {
        object.emit_signal(signal, arguments);
    }
}

//! The unit node, and how it joins and leaves a world.

mod actions;
pub mod body;
mod hud;
mod reads;

use std::rc::{Rc, Weak};

use abilium::hecs::Entity;
use abilium::{Catalog, Code, EntityView, StableId};
use godot::classes::notify::NodeNotification;
use godot::prelude::*;

use crate::alive;
use crate::event::with_event_signals;
use crate::hub::{Hub, Notice, expect_main_thread, on_main_thread};
use crate::refusal::{AbiliumRefusal, Answer, Failure};
use crate::session::{Member, Session};
use crate::world::{AbiliumWorld, nearest};

/// The units that are in a world or want to be.
pub const GROUP: &str = "_abilium_units";

/// Gives its parent attributes, tags, effects and abilities.
///
/// Add it as a child of a `Node2D` or `Node3D`, whose global position it follows. It joins its world as soon as it is in the tree and the world has content, and leaves when it is freed.
///
/// A method that can be refused returns an `AbiliumRefusal`, or `null` if it succeeded. Wherever one takes a unit, it also takes the unit's parent.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct AbiliumUnit {
    /// The template that it starts as. It cannot be changed once the unit has joined.
    #[export]
    #[var(set)]
    template: StringName,
    /// Its team. If this is empty when it joins, it takes the template's.
    #[export]
    #[var(get, set)]
    team: StringName,
    /// Its world. If this is empty, it joins the world that is nearest to it in the tree.
    #[export]
    #[var(get, set)]
    world: PhantomVar<Option<Gd<AbiliumWorld>>>,
    /// A name that is unique in the world, by which a load finds this node again. Give one to each unit that a level places.
    #[export]
    save_id: GString,
    /// Whether a unit with this `save_id` can join again after this one has been freed while dead.
    #[export]
    respawns: bool,
    chosen_world: Option<InstanceId>,
    hub: Weak<Hub>,
    base: Base<Node>,
}

#[godot_api]
impl INode for AbiliumUnit {
    // Unlike `_enter_tree`, notifications still arrive if a script extends the class.
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE => {
                self.base_mut().add_to_group(GROUP);
                self.join();
            }
            NodeNotification::PREDELETE => self.leave(),
            _ => {}
        }
    }
}

with_event_signals! {
    impl AbiliumUnit {
        /// Anything about the unit may have changed without an event, because it has joined, a save has been loaded or the content has changed.
        #[signal]
        fn refreshed();

        /// The unit is not in the world, because a loaded save lacks it or its `save_id` is dead. The world frees the scenes that it made. Free your own.
        #[signal]
        fn dismissed();

        #[func]
        fn set_template(&mut self, template: StringName) {
            if self.link().is_none() {
                self.template = template;
                self.join();
            } else if template != self.template {
                godot_error!("Abilium: a unit's template cannot change once it has joined a world");
            }
        }

        #[func]
        fn get_team(&self) -> StringName {
            self.live_team().unwrap_or_else(|| self.team.clone())
        }

        #[func]
        fn set_team(&mut self, team: StringName) {
            if let Some((hub, entity)) = self.link() {
                let mut session = hub.session.borrow_mut();
                let team = session.team(&team);
                // It refuses only a stale handle.
                _ = session.edit().set_team(entity, team);
            }
            self.team = team;
        }

        #[func]
        fn get_world(&self) -> Option<Gd<AbiliumWorld>> {
            alive(self.chosen_world)
        }

        #[func]
        fn set_world(&mut self, world: Option<Gd<AbiliumWorld>>) {
            self.chosen_world = world.map(|it| it.instance_id());
            self.join();
        }
    }
}

impl AbiliumUnit {
    fn id(&self) -> InstanceId {
        self.base().instance_id_unchecked()
    }

    fn link(&self) -> Option<(Rc<Hub>, Entity)> {
        let hub = on_main_thread().then(|| self.hub.upgrade())??;
        let entity = hub.session.borrow().entity(self.id())?;
        hub.node.lookup_validity().then_some((hub, entity))
    }

    fn live_team(&self) -> Option<StringName> {
        let (hub, entity) = self.link()?;
        let session = hub.session.borrow();
        Some(session.team_name(session.view().get(entity).ok()?))
    }

    fn expect_link(&self) -> Answer<(Rc<Hub>, Entity)> {
        expect_main_thread()?;
        self.link().ok_or_else(|| {
            if let Some(hub) = self.hub.upgrade() {
                // It was dismissed, and its scripts may run once more before it is freed.
                return AbiliumRefusal::of(
                    &Code::InvalidEntity.into(),
                    hub.session.borrow().catalog(),
                );
            }
            let message = format!(
                "the unit `{}` is in no world. It needs a template, a place in the tree, \
                 and an AbiliumWorld with content",
                self.base().get_name()
            );
            AbiliumRefusal::mistake("no_world", &message)
        })
    }

    fn ask<T>(&self, call: impl FnOnce(&mut Session, Entity) -> Result<T, Failure>) -> Answer<T> {
        let (hub, entity) = self.expect_link()?;
        hub.ask(|session| call(session, entity))
    }

    fn read<T>(
        &self,
        call: impl FnOnce(EntityView<'_>, &Catalog) -> Result<T, Failure>,
    ) -> Option<T> {
        self.ask(|session, entity| call(session.view().get(entity)?, session.catalog())).ok()
    }

    fn change<T>(
        this: &Gd<Self>,
        call: impl FnOnce(&mut Session, Entity) -> Result<T, Failure>,
    ) -> Option<Gd<AbiliumRefusal>> {
        let link = this.bind().expect_link();
        link.and_then(|(hub, entity)| hub.change(|session| call(session, entity))).err()
    }

    pub fn join_if_waiting(&mut self) {
        if self.link().is_none() {
            self.join();
        }
    }

    /// Joins the world in which it now belongs, if that is running and is not the one that it is in.
    fn join(&mut self) {
        let node = self.base().clone();
        if self.template.is_empty() || !node.is_inside_tree() {
            return;
        }
        let world = alive(self.chosen_world).or_else(|| nearest::world_for(&node));
        let Some(hub) = world.and_then(|world| world.bind().start()) else { return };
        if self.link().is_some_and(|(current, _)| Rc::ptr_eq(&current, &hub)) {
            return;
        }
        self.leave();
        self.hub = Rc::downgrade(&hub);
        // `ask` has logged why, if it fails.
        _ = hub.ask(|session| self.enter(&hub, session));
        hub.flush_later();
    }

    fn enter(&self, hub: &Hub, session: &mut Session) -> Result<(), Failure> {
        let member = Member { unit: self.id(), scene: None };
        let mut spawn = session.spawn_of(&self.template, &self.team)?;
        if let Some(position) = body::position(&self.base()) {
            spawn = spawn.at(position);
        }
        if !self.save_id.is_empty() {
            let id = StableId::from_path(&self.save_id.to_string());
            spawn = if self.respawns { spawn.id(id).respawns() } else { spawn.id(id) };
            let held = session.runtime.find(&session.world, id);
            match held.and_then(|entity| Some((entity, session.member(entity)?))) {
                // The level is being replaced within one frame.
                Some((_, holder)) if crate::is_doomed(holder.unit) => session.remove(holder.unit),
                // A load came before the level, and made a stand-in.
                Some((entity, holder)) if holder.scene.is_some() => {
                    session.unbind(entity);
                    hub.dismiss(holder);
                    hub.rebind(session, entity, member);
                    return Ok(());
                }
                _ => {}
            }
        }
        match session.runtime.spawn(&mut session.world, spawn) {
            Ok(entity) => {
                session.bind(entity, member);
                hub.post(Notice::Refreshed(member.unit));
            }
            Err(refusal) if refusal.code == Code::Destroyed => hub.dismiss(member),
            Err(refusal) => {
                let (path, why) = (self.base().get_path(), session.catalog().describe(&refusal));
                let message = format!("the unit `{path}` cannot join its world: {why}");
                return Err(Failure::Mistake(refusal.code.name(), message));
            }
        }
        Ok(())
    }

    fn leave(&mut self) {
        if let Some((hub, _)) = self.link() {
            hub.session.borrow_mut().remove(self.id());
        }
    }

    /// Becomes the node of an entity that exists already.
    pub fn stand_for(&mut self, hub: &Rc<Hub>, template: StringName) {
        (self.hub, self.chosen_world, self.template) =
            (Rc::downgrade(hub), Some(hub.node), template);
    }
}

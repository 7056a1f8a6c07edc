//! The world node: its properties, its steps and its content.

pub mod nearest;
mod saving;
pub mod scenes;

use std::cell::OnceCell;
use std::rc::Rc;

use abilium::{Runtime, Time};
use godot::classes::Os;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;

use crate::alive;
use crate::arguments::{Optional, required_point};
use crate::content::AbiliumContent;
use crate::event::with_event_signals;
use crate::hub::{Hub, Notice, defer, expect_main_thread, on_main_thread};
use crate::refusal::{AbiliumRefusal, Answer, Failure};
use crate::unit::{self, AbiliumUnit};

/// Runs the rules of its content on its units.
///
/// It steps at the end of each physics frame. It has every event signal that `AbiliumUnit` has, and emits each just after the unit has. A handler may call any method and free any other node.
#[derive(GodotClass)]
#[class(init, base = Node)]
pub struct AbiliumWorld {
    /// The rules, from a `.toml` file. When it is replaced or reloaded, the units go on with the new rules.
    #[export]
    #[var(set)]
    content: Option<Gd<AbiliumContent>>,
    /// Seeds every roll. Set it before the world is first used.
    #[export]
    #[var(set)]
    seed: i64,
    /// Whether it steps in each physics frame. Turn this off to call `step` yourself.
    #[export]
    #[init(val = true)]
    auto_step: bool,
    /// Whether it reloads its content when a file changes. This does nothing in a release build of the game.
    #[export]
    #[init(val = true)]
    watch_files: bool,
    /// The scene to make, by template, for summons, for `spawn`, and for loaded units that have no node. Its root needs an `AbiliumUnit` as a child. Any other template gets a bare unit.
    #[export]
    scenes: Dictionary<StringName, Option<Gd<PackedScene>>>,
    /// The node under which those scenes are added. If this is empty, it is the world.
    #[export]
    #[var(get, set)]
    spawn_parent: PhantomVar<Option<Gd<Node>>>,
    parent_id: Option<InstanceId>,
    hub: OnceCell<Rc<Hub>>,
    base: Base<Node>,
}

#[godot_api]
impl INode for AbiliumWorld {
    // Internal processing still runs if a script extends the class and has a `_physics_process`.
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::PARENTED => nearest::register(self.base().instance_id()),
            NodeNotification::ENTER_TREE => {
                self.base_mut().set_physics_process_internal(true);
                self.admit_waiting_units();
            }
            NodeNotification::INTERNAL_PHYSICS_PROCESS => {
                let (id, delta) =
                    (self.base().instance_id(), self.base().get_physics_process_delta_time());
                defer(move || Self::end_frame(id, delta));
            }
            _ => {}
        }
    }
}

with_event_signals! {
    impl AbiliumWorld {
        /// New content has taken effect. The `notes` say what had to be dropped or reset to fit it.
        #[signal]
        fn patched(notes: PackedStringArray);

        /// New content was sound but could not take effect, as when it lacks a template that is in use. The old content runs on.
        #[signal]
        fn patch_refused(message: GString);

        /// A save has been loaded, and every unit has its node. The `problems` name the saved units that could not be restored.
        #[signal]
        fn loaded(problems: PackedStringArray);

        #[func]
        fn set_content(&mut self, content: Option<Gd<AbiliumContent>>) {
            if content == self.content {
                return;
            }
            let on_change = self.to_gd().callable("_on_content_changed");
            self.content.iter_mut().for_each(|old| old.disconnect("changed", &on_change));
            self.content = content;
            self.content.iter_mut().for_each(|new| _ = new.connect("changed", &on_change));
            self.take_content();
        }

        #[func(gd_self)]
        fn _on_content_changed(mut this: Gd<Self>) {
            let hub = this.bind_mut().take_content();
            hub.iter().for_each(Hub::flush);
        }

        #[func]
        fn set_seed(&mut self, seed: i64) {
            if self.hub.get().is_none() {
                self.seed = seed;
            } else if seed != self.seed {
                godot_error!("Abilium: a world's seed cannot change once it has been used");
            }
        }

        #[func]
        fn get_spawn_parent(&self) -> Option<Gd<Node>> {
            alive(self.parent_id)
        }

        #[func]
        fn set_spawn_parent(&mut self, parent: Option<Gd<Node>>) {
            self.parent_id = parent.map(|it| it.instance_id());
        }
    }
}

#[godot_api(secondary)]
impl AbiliumWorld {
    /// Reads every unit's position, lets `seconds` pass, and emits what happened.
    #[func(gd_self)]
    fn step(this: Gd<Self>, seconds: f64) -> Option<Gd<AbiliumRefusal>> {
        Self::running(&this).and_then(|hub| step(&hub, seconds)).err()
    }

    /// Makes a unit of a template, with its scene from `scenes`, at a `Vector2` or `Vector3`. If that fails, it logs why and returns `null`.
    #[func(gd_self)]
    fn spawn(
        this: Gd<Self>,
        template: StringName,
        #[opt(default = Optional::none())] position: Optional,
        #[opt(default = "")] team: StringName,
    ) -> Option<Gd<AbiliumUnit>> {
        let hub = Self::running(&this).ok()?;
        let entity = hub.ask(|session| {
            let mut spawn = session.spawn_of(&template, &team)?;
            if !position.0.is_nil() {
                spawn = spawn.at(required_point(&position.0)?);
            }
            session.runtime.spawn(&mut session.world, spawn).map_err(|refusal| {
                let why = session.catalog().describe(&refusal);
                Failure::Mistake(refusal.code.name(), format!("cannot spawn `{template}`: {why}"))
            })
        });
        let entity = entity.ok()?;
        alive(hub.holding_signals(|| {
            let unit = scenes::make(&hub, entity);
            hub.flush();
            unit
        }))
    }

    /// Every unit, living or dead, in an order that a save keeps.
    #[func(gd_self)]
    fn get_units(this: Gd<Self>) -> Array<Gd<AbiliumUnit>> {
        let units = Self::running(&this).map(|hub| hub.session.borrow().units());
        units.unwrap_or_default().into_iter().filter_map(alive).collect()
    }

    /// Sixteen hex digits that are equal for equal states, on any platform and from any engine.
    #[func(gd_self)]
    fn get_state_hash(this: Gd<Self>) -> GString {
        let Ok(hub) = Self::running(&this) else { return GString::new() };
        let session = hub.session.borrow();
        format!("{:016x}", session.runtime.state_hash(&session.world)).as_str().into()
    }

    /// The state of every unit, with its position. If that fails, it logs why and returns no bytes.
    #[func(gd_self)]
    fn save_state(this: Gd<Self>) -> PackedByteArray {
        Self::running(&this).and_then(|hub| hub.ask(saving::save)).unwrap_or_default()
    }

    /// Makes the world what it was in a save. Nodes get their units' states and positions back, missing ones are made from `scenes`, and those that the save lacks are `dismissed`. Bytes that are no save change nothing.
    #[func(gd_self)]
    fn load_state(this: Gd<Self>, bytes: PackedByteArray) -> Option<Gd<AbiliumRefusal>> {
        Self::running(&this).and_then(|hub| saving::load(&hub, bytes.as_slice())).err()
    }
}

fn step(hub: &Rc<Hub>, seconds: f64) -> Answer<()> {
    hub.change(|session| {
        session.follow_all();
        Ok(session.runtime.step(&mut session.world, Time::from_seconds(seconds))?)
    })
}

impl AbiliumWorld {
    /// The hub. It is made when it is first needed, so that properties can be set in any order.
    pub fn start(&self) -> Option<Rc<Hub>> {
        if self.hub.get().is_none() {
            let catalog = self.content.as_ref()?.bind().catalog()?;
            let builder = Runtime::builder(catalog).seed(self.seed.cast_unsigned());
            let runtime = builder.recreate_placed().build();
            let runtime = runtime.inspect_err(|error| godot_error!("Abilium: {error}")).ok()?;
            _ = self.hub.set(Hub::new(&self.base(), runtime));
        }
        self.hub.get().cloned()
    }

    fn running(this: &Gd<Self>) -> Answer<Rc<Hub>> {
        expect_main_thread()?;
        let hub = this.bind().start();
        hub.ok_or_else(|| AbiliumRefusal::mistake("no_content", "the world has no usable content"))
    }

    fn end_frame(id: InstanceId, delta: f64) {
        let Some(this) = alive::<Self>(id) else { return };
        let (content, hub) = {
            let it = this.bind();
            let watches = it.watch_files && Os::singleton().is_debug_build();
            (it.content.clone().filter(|_| watches), it.hub.get().filter(|_| it.auto_step).cloned())
        };
        if let Some(Err(refusal)) = hub.map(|hub| step(&hub, delta)) {
            godot_error!("Abilium: cannot step: {refusal}");
        }
        content.into_iter().for_each(AbiliumContent::reload_if_edited);
    }

    /// Patches a running world with its content, and lets in the units that were waiting for that.
    fn take_content(&mut self) -> Option<Rc<Hub>> {
        if !on_main_thread() {
            // A scene is being built on another thread, and is not running yet.
            return None;
        }
        let catalog = self.content.as_ref()?.bind().catalog()?;
        let hub = self.hub.get().cloned();
        if let Some(hub) = &hub {
            let session = &mut *hub.session.borrow_mut();
            match session.runtime.patch(&mut session.world, catalog) {
                Ok(report) => {
                    let notes =
                        report.adjustments().iter().map(|it| GString::from(&it.to_string()));
                    session.units().into_iter().for_each(|unit| hub.post(Notice::Refreshed(unit)));
                    hub.post(Notice::World(
                        "patched",
                        notes.collect::<PackedStringArray>().to_variant(),
                    ));
                }
                Err(error) => {
                    godot_error!("Abilium: the old content runs on: {error}");
                    hub.post(Notice::World("patch_refused", error.to_string().to_variant()));
                }
            }
            hub.flush_later();
        }
        self.admit_waiting_units();
        hub
    }

    fn admit_waiting_units(&mut self) {
        // Each unit binds its world, which this guard allows.
        let base = self.base_mut();
        let Some(tree) = base.is_inside_tree().then(|| base.get_tree()) else { return };
        for node in tree.get_nodes_in_group(unit::GROUP).iter_shared() {
            if let Ok(mut unit) = node.try_cast::<AbiliumUnit>() {
                unit.bind_mut().join_if_waiting();
            }
        }
    }

    /// Like all names, a template's ignores ASCII case.
    fn scene_for(&self, template: &StringName) -> Option<Gd<PackedScene>> {
        let template = template.to_string();
        self.scenes
            .iter_shared()
            .find(|(name, _)| name.to_string().eq_ignore_ascii_case(&template))?
            .1
    }
}

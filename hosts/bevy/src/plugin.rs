//! The plugin, and the order of its systems.

use std::fmt;
use std::sync::Arc;

use abilium::{Catalog, RuntimeBuilder};
use bevy_app::prelude::*;
use bevy_asset::{AssetApp, AssetPath, AssetServer, AssetTrackingSystems};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_time::Time;

use crate::content::{self, Configure, follow_pack, report_unreadable};
use crate::events::{Launched, Routes, UnitEvent};
use crate::pack::PackLoader;
use crate::positions::{follow_orphan, read_transforms};
use crate::publish::{publish, publish_changes};
use crate::simulation::{Simulation, UnitWorld};
use crate::{AttachFailed, Content, ContentFailed, ContentLoaded, Pack};

/// The parts of a tick, in order. They are in `FixedUpdate`, unless [`AbiliumPlugin::in_schedule`] names another.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AbiliumSystems {
    /// Transforms flow in. Move things before it.
    Sync,
    /// For the game's own systems that act, such as input and AI.
    Act,
    /// Time passes, and events flow out. Read them after it.
    Step,
}

/// A run condition: whether content has loaded, so that there can be units.
pub fn content_is_ready(units: Option<crate::Units>) -> bool {
    units.is_some()
}

#[derive(Debug)]
enum Source {
    Asset(AssetPath<'static>),
    Catalog(Catalog),
}

/// Runs Abilium in an app. Add it after Bevy's `AssetPlugin` and `TimePlugin`, which `DefaultPlugins` has.
#[must_use]
pub struct AbiliumPlugin {
    source: Source,
    schedule: InternedScheduleLabel,
    configure: Configure,
}

impl AbiliumPlugin {
    /// Runs the pack at this asset path, and patches the running world whenever it reloads.
    pub fn load(path: impl Into<AssetPath<'static>>) -> Self {
        Self::of(Source::Asset(path.into()))
    }

    /// Runs content that the game has already, from the start. This needs no `AssetPlugin`.
    pub fn new(catalog: Catalog) -> Self {
        Self::of(Source::Catalog(catalog))
    }

    fn of(source: Source) -> Self {
        Self { source, schedule: FixedUpdate.intern(), configure: Configure(Arc::new(|it| it)) }
    }

    /// Puts the [`AbiliumSystems`] in another schedule. Each run of it steps by the `Time` resource's delta.
    pub fn in_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), ..self }
    }

    /// Chooses the runtime's options, such as its seed, extensions, migrators and threads. Calls add up.
    pub fn configure(
        self,
        configure: impl Fn(RuntimeBuilder) -> RuntimeBuilder + Send + Sync + 'static,
    ) -> Self {
        let earlier = self.configure.0;
        Self { configure: Configure(Arc::new(move |it| configure(earlier(it)))), ..self }
    }
}

impl fmt::Debug for AbiliumPlugin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("AbiliumPlugin");
        fields
            .field("source", &self.source)
            .field("schedule", &self.schedule)
            .finish_non_exhaustive()
    }
}

impl Plugin for AbiliumPlugin {
    fn build(&self, app: &mut App) {
        use AbiliumSystems::{Act, Step, Sync};
        app.init_resource::<Routes>()
            .insert_resource(self.configure.clone())
            .add_message::<AttachFailed>()
            .add_message::<ContentFailed>()
            .add_message::<ContentLoaded>()
            .add_message::<Launched>()
            .add_observer(follow_orphan)
            .configure_sets(self.schedule, (Sync, Act, Step).chain())
            .add_systems(self.schedule, read_transforms.in_set(Sync))
            .add_systems(self.schedule, (step, publish, publish_changes).chain().in_set(Step));
        let server = app.world().get_resource::<AssetServer>().cloned();
        if server.is_some() {
            app.init_asset::<Pack>().register_asset_loader(PackLoader).add_systems(
                PreUpdate,
                (report_unreadable, follow_pack).chain().after(AssetTrackingSystems),
            );
        }
        match (&self.source, server) {
            (Source::Catalog(catalog), _) => content::run(app.world_mut(), catalog.clone()),
            (Source::Asset(path), Some(server)) => {
                _ = app.insert_resource(Content(server.load(path)))
            }
            (Source::Asset(path), None) => {
                let message = format!("to load {path}, add `AssetPlugin` before `AbiliumPlugin`");
                content::fail(app.world_mut(), message, &[]);
            }
        }
    }
}

fn step(mut simulation: If<ResMut<Simulation>>, time: Res<Time>) -> Result {
    let UnitWorld { runtime, world, .. } = &mut simulation.units;
    Ok(runtime.step(world, time.delta().into())?)
}

/// Asks for kinds of [`events`](crate::events), before or after the plugin is added.
pub trait AbiliumApp {
    /// Has events of this kind written as messages, for a `MessageReader`.
    fn add_unit_message<E: UnitEvent>(&mut self) -> &mut Self;

    /// Has events of this kind triggered on their entities, for observers. They run in the order of
    /// the events, whatever their kinds. For a crowd's every blow, messages are much cheaper.
    fn add_unit_trigger<E: UnitEvent>(&mut self) -> &mut Self;
}

impl AbiliumApp for App {
    fn add_unit_message<E: UnitEvent>(&mut self) -> &mut Self {
        route(self.world_mut(), |routes| routes.messages.add(E::KIND));
        self.add_message::<E>()
    }

    fn add_unit_trigger<E: UnitEvent>(&mut self) -> &mut Self {
        route(self.world_mut(), |routes| routes.triggers.add(E::KIND));
        self
    }
}

fn route(world: &mut World, add: impl FnOnce(&mut Routes)) {
    add(&mut world.get_resource_or_init::<Routes>());
    let routes = *world.resource::<Routes>();
    if let Some(mut simulation) = world.get_resource_mut::<Simulation>() {
        routes.subscribe(&mut simulation.units.runtime);
    }
}

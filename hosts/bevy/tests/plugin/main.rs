//! The plugin, as a game uses it.

mod acting;
mod content;
mod events;
mod fight;
mod lifecycle;
mod positions;
mod saving;

use std::time::Duration;

use bevy_abilium::abilium::{Catalog, Id};
use bevy_abilium::{AbiliumPlugin, Actions, Unit, UnitWorld};
use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemState;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy, Virtual};
use bevy_transform::components::Transform;

/// An app in which each update is one tick, and whose first update, of no length, has run.
fn ticking(mut app: App, hertz: f64) -> App {
    app.add_plugins(TimePlugin)
        .insert_resource(Time::<Fixed>::from_hz(hertz))
        .insert_resource(Time::<Virtual>::from_max_delta(Duration::from_secs(1)))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.update();
    app
}

fn plugin() -> AbiliumPlugin {
    AbiliumPlugin::new(Catalog::from_toml(include_str!("pack.toml")).unwrap())
}

/// A game of `pack.toml`, at one tick a second.
fn game() -> App {
    let mut app = ticking(App::new(), 1.0);
    app.add_plugins(plugin());
    app
}

fn units(app: &App) -> &UnitWorld {
    UnitWorld::of(app.world()).expect("the content has loaded")
}

fn id<I: Id>(app: &App, name: &str) -> I {
    units(app).catalog().id(name).unwrap()
}

fn spawn(app: &mut App, template: &'static str, x: f32) -> Entity {
    app.world_mut().spawn((Unit::new(template), Transform::from_xyz(x, 0.0, 0.0))).id()
}

fn act<T>(app: &mut App, action: impl FnOnce(&mut Actions) -> T) -> T {
    let mut state = SystemState::<Actions>::new(app.world_mut());
    let answer = action(&mut state.get_mut(app.world_mut()).unwrap());
    state.apply(app.world_mut());
    answer
}

fn health(app: &App, entity: Entity) -> f64 {
    units(app).get(entity).unwrap().value(id(app, "Health")).unwrap()
}

fn place(app: &App, entity: Entity) -> [f32; 3] {
    units(app).get(entity).unwrap().position().to_array()
}

fn take<M: Message>(app: &mut App) -> Vec<M> {
    app.world_mut().resource_mut::<Messages<M>>().drain().collect()
}

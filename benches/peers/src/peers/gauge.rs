//! `bevy_gauge`: attributes in a dependency graph, here with health as the only node.

use std::time::Duration;

use bevy::prelude::*;
use bevy_gauge::instant::InstantOp;
use bevy_gauge::prelude::*;

use super::bevy_side::{BevySide, Population, populate};
use crate::common::side::Tally;
use crate::common::workloads::{HIT_DAMAGE, POOL_START, Scene, pool_change};

const HEALTH: &str = "Health";

/// A component that the crate copies into the attribute whenever it has changed.
#[derive(Component, AttributeComponent)]
struct HealthMirror {
    #[write("Health")]
    current: f32,
}

/// The hit workload through an instant, the crate's call for one-off changes. The instant is
/// evaluated ahead of time, which spares each hit the parsing and its allocations.
pub fn hit_instant(scene: &Scene) -> BevySide {
    let damage = [EvaluatedInstantEntry {
        attribute: HEALTH.to_owned(),
        op: InstantOp::Sub,
        value: HIT_DAMAGE,
        tag: None,
    }];
    let hit = move |population: Res<Population>, mut attributes: AttributesMut| {
        for &target in &population.targets {
            attributes.apply_evaluated_instant(&damage, target);
        }
    };
    let app = app_with_health(scene, || ());
    BevySide::per_call("gauge (instant)", app, hit, Duration::ZERO, read_tally)
}

/// The hit workload on a mirrored component, followed by the crate's pass that writes it back.
///
/// The attribute is stale until that pass, which visits each victim once, in memory order, however
/// often it was hit. The pass is timed.
pub fn hit_write_back(scene: &Scene) -> BevySide {
    let app = app_with_health(scene, || HealthMirror { current: POOL_START });
    let hit = |world: &mut World| {
        let outcome = world.run_system_cached(hit_mirrors);
        outcome.expect("the app has a population");
        world.run_schedule(PostUpdate);
    };
    BevySide::per_call("gauge (write-back)", app, hit, Duration::ZERO, read_tally)
}

fn hit_mirrors(population: Res<Population>, mut mirrors: Query<&mut HealthMirror>) {
    for &target in &population.targets {
        if let Ok(mut health) = mirrors.get_mut(target) {
            health.current -= HIT_DAMAGE;
        }
    }
}

fn app_with_health<B: Bundle>(scene: &Scene, extra: impl Fn() -> B) -> App {
    let mut app = App::new();
    app.add_plugins(AttributesPlugin);
    populate(&mut app, scene, || (Attributes::new(), extra()));
    let outcome = app.world_mut().run_system_cached(fill_health);
    outcome.expect("the app has a population and the plugin");
    app
}

fn fill_health(population: Res<Population>, mut attributes: AttributesMut) {
    for &entity in &population.entities {
        attributes.set_base(entity, HEALTH, POOL_START);
    }
}

fn read_tally(world: &World, entity: Entity) -> Tally {
    let attributes = world.get::<Attributes>(entity);
    Tally {
        health_change: attributes.map_or(0, |all| pool_change(all.value(HEALTH))),
        ..Tally::default()
    }
}

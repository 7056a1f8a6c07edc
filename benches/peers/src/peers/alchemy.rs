//! `bevy_alchemy`: every effect is an entity with timers, related to its target.
//!
//! The crate has no attributes. A buff is only recorded, and its bonus is added up when the tally
//! is read, outside the timed part.

use std::time::Duration;

use bevy::prelude::*;
use bevy_alchemy::{
    AlchemyPlugin, Delay, EffectCommandsExt, EffectTimer, EffectedBy, Effecting, Lifetime,
};

use super::bevy_side::{BevySide, Population, populate};
use crate::common::side::Tally;
use crate::common::workloads::{
    BUFF_DURATION, BUFF_SPEED, DOT_DAMAGE, DOT_PERIOD, FRAME, LONG_DURATION, POOL_START, Scene,
    pool_change, whole_frames, whole_points,
};

#[derive(Component)]
struct Health(f32);

#[derive(Component, Clone)]
struct PulseDamage(f32);

#[derive(Component, Clone)]
struct SpeedBonus(f32);

/// The dots workload.
pub fn dots(scene: &Scene) -> BevySide {
    let (mut app, entities) = app_with_health(scene);
    app.add_systems(Update, pay_pulses);
    for (&target, ages) in entities.iter().zip(&scene.dot_ages) {
        for &age in ages {
            app.world_mut().spawn((
                Effecting(target),
                aged::<Lifetime>(LONG_DURATION, FRAME * age),
                aged::<Delay>(DOT_PERIOD, FRAME * age),
                PulseDamage(DOT_DAMAGE),
            ));
        }
    }
    BevySide::per_frame("alchemy", app, read_tally)
}

/// The buff workload through `with_effect`, the crate's usual call.
pub fn buff_with_effect(scene: &Scene) -> BevySide {
    let (app, _) = app_with_health(scene);
    let apply = |population: Res<Population>, mut commands: Commands| {
        for &target in &population.entities {
            commands.entity(target).with_effect(buff(BUFF_DURATION));
        }
    };
    let name = "alchemy (with_effect)";
    BevySide::per_call(name, app, apply, BUFF_DURATION, read_tally)
}

/// The buff workload by spawning the effect entities in one batch. For an effect that stacks, this
/// has the result of `with_effect` without its search for the effect's mode.
pub fn buff_batched(scene: &Scene) -> BevySide {
    let (app, entities) = app_with_health(scene);
    let apply = move |world: &mut World| {
        let effect = |&target| (Effecting(target), buff(BUFF_DURATION));
        world.spawn_batch(entities.iter().map(effect));
        world.flush();
    };
    let name = "alchemy (spawn_batch)";
    BevySide::per_call(name, app, apply, BUFF_DURATION, read_tally)
}

/// Puts one speed buff on `target`.
pub fn spawn_buff(world: &mut World, target: Entity, duration: Duration) {
    world.spawn((Effecting(target), buff(duration)));
}

/// Reads an entity's effects, and its health if this file gave it any.
pub fn read_tally(world: &World, entity: Entity) -> Tally {
    let mut tally = Tally::default();
    if let Some(health) = world.get::<Health>(entity) {
        tally.health_change = pool_change(health.0);
    }
    for &effect in world.get::<EffectedBy>(entity).into_iter().flatten() {
        if let Some(lifetime) = world.get::<Lifetime>(effect) {
            tally.effect_frames_left += whole_frames(lifetime.timer.remaining());
        }
        if let Some(bonus) = world.get::<SpeedBonus>(effect) {
            tally.speed_bonus += whole_points(bonus.0);
        }
    }
    tally
}

fn app_with_health(scene: &Scene) -> (App, Vec<Entity>) {
    let mut app = App::new();
    app.add_plugins(AlchemyPlugin);
    let entities = populate(&mut app, scene, || Health(POOL_START));
    (app, entities)
}

fn buff(duration: Duration) -> (Lifetime, SpeedBonus) {
    (Lifetime::new(duration), SpeedBonus(BUFF_SPEED))
}

fn aged<T: EffectTimer>(duration: Duration, age: Duration) -> T {
    let mut timer = T::new(duration);
    timer.get_timer_mut().set_elapsed(age);
    timer
}

fn pay_pulses(dots: Query<(&Delay, &PulseDamage, &Effecting)>, mut victims: Query<&mut Health>) {
    dots.iter().for_each(|(delay, damage, victim)| {
        let pulses = delay.timer.times_finished_this_tick();
        if pulses > 0
            && let Ok(mut health) = victims.get_mut(victim.0)
        {
            health.0 = (health.0 - damage.0 * pulses as f32).max(0.0);
        }
    });
}

//! `leafwing_abilities`: cooldowns, costs and regenerating pools as components.
//!
//! Entities carry no input or charge state. No workload needs them, and they would slow the crate.

use std::time::Duration;

use bevy::prelude::*;
use bevy_alchemy::AlchemyPlugin;
use leafwing_abilities::prelude::*;
use leafwing_abilities::premade_pools::life::{Life, LifePool};
use leafwing_abilities::premade_pools::mana::{Mana, ManaPool};
use leafwing_abilities::systems::regenerate_resource_pool;
use leafwing_input_manager::Actionlike;

use super::alchemy;
use super::bevy_side::{BevySide, Population, populate};
use crate::common::side::Tally;
use crate::common::workloads::{
    ABILITY_COOLDOWN, ABILITY_COST, HEALTH_PER_SECOND, HIT_DAMAGE, IDLE_BUFFS, IDLE_COOLDOWNS,
    LONG_DURATION, MANA_PER_SECOND, POOL_MAX, POOL_START, Scene, pool_change, whole_frames,
};

#[derive(Actionlike, Abilitylike, Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
enum Ability {
    Strike,
    Dash,
    Guard,
    Shout,
}

const IDLE_ABILITIES: [Ability; IDLE_COOLDOWNS] =
    [Ability::Strike, Ability::Dash, Ability::Guard, Ability::Shout];

type Cooldowns = CooldownState<Ability>;
type Costs = AbilityCosts<Ability, ManaPool>;

/// The idle workload. The crate has no effects, so `bevy_alchemy` holds the buffs.
pub fn idle(scene: &Scene) -> BevySide {
    let mut app = App::new();
    app.add_plugins((AbilityPlugin::<Ability>::default(), AlchemyPlugin));
    let mut running = Cooldown::new(LONG_DURATION);
    running.set_elapsed(Duration::ZERO);
    let cooldowns = || Cooldowns::new(IDLE_ABILITIES.map(|ability| (ability, running.clone())));
    for entity in populate(&mut app, scene, cooldowns) {
        for _ in 0..IDLE_BUFFS {
            alchemy::spawn_buff(app.world_mut(), entity, LONG_DURATION);
        }
    }
    BevySide::per_frame("leafwing + alchemy", app, |world, entity| Tally {
        cooldown_frames_left: read_tally(world, entity).cooldown_frames_left,
        ..alchemy::read_tally(world, entity)
    })
}

/// The regen workload.
pub fn regen(scene: &Scene) -> BevySide {
    let mut app = App::new();
    app.add_systems(Update, regenerate_resource_pool::<LifePool>);
    app.add_systems(Update, regenerate_resource_pool::<ManaPool>);
    populate(&mut app, scene, pools);
    BevySide::per_frame("leafwing", app, read_tally)
}

/// The activate workload with a cost table on each entity, the crate's usual layout.
pub fn activate_own_costs(scene: &Scene) -> BevySide {
    let app = app_with_casters(scene, strike_costs);
    let name = "leafwing (own costs)";
    BevySide::per_call(name, app, strike_at_own_cost, ABILITY_COOLDOWN, read_tally)
}

/// The activate workload with one cost table for everyone, which stays in the cache.
pub fn activate_shared_costs(scene: &Scene) -> BevySide {
    let mut app = app_with_casters(scene, || ());
    app.world_mut().spawn(strike_costs());
    let name = "leafwing (shared costs)";
    BevySide::per_call(name, app, strike_at_shared_cost, ABILITY_COOLDOWN, read_tally)
}

/// Pools regenerate only in an app that adds the systems for it.
fn pools() -> (LifePool, ManaPool) {
    (
        LifePool::new(Life(POOL_START), Life(POOL_MAX), Life(HEALTH_PER_SECOND)),
        ManaPool::new(Mana(POOL_START), Mana(POOL_MAX), Mana(MANA_PER_SECOND)),
    )
}

fn strike_costs() -> Costs {
    Costs::new([(Ability::Strike, Mana(ABILITY_COST))])
}

fn app_with_casters<B: Bundle>(scene: &Scene, extra: impl Fn() -> B) -> App {
    let mut app = App::new();
    app.add_plugins(AbilityPlugin::<Ability>::default());
    populate(&mut app, scene, || {
        let cooldowns = Cooldowns::new([(Ability::Strike, Cooldown::new(ABILITY_COOLDOWN))]);
        (cooldowns, pools(), extra())
    });
    app
}

// Both systems walk the casters' table, which is in spawn order, to save a look-up for each source.

fn strike_at_own_cost(
    population: Res<Population>,
    mut casters: Query<(&mut Cooldowns, &mut ManaPool, &Costs)>,
    mut victims: Query<&mut LifePool>,
) {
    for ((mut cooldowns, mut mana, costs), &target) in casters.iter_mut().zip(&population.targets) {
        if let Ok(mut life) = victims.get_mut(target) {
            strike(&mut cooldowns, &mut mana, costs, &mut life);
        }
    }
}

fn strike_at_shared_cost(
    population: Res<Population>,
    costs: Single<&Costs>,
    mut casters: Query<(&mut Cooldowns, &mut ManaPool)>,
    mut victims: Query<&mut LifePool>,
) {
    for ((mut cooldowns, mut mana), &target) in casters.iter_mut().zip(&population.targets) {
        if let Ok(mut life) = victims.get_mut(target) {
            strike(&mut cooldowns, &mut mana, &costs, &mut life);
        }
    }
}

/// Hashes once for the cost and once for the cooldown. The cost is checked here because the crate's
/// own gate skips it for an ability that has a cooldown.
fn strike(cooldowns: &mut Cooldowns, mana: &mut ManaPool, costs: &Costs, target: &mut LifePool) {
    let cost = costs.get(&Ability::Strike).copied().unwrap_or_default();
    let cooldown = cooldowns.get_mut(&Ability::Strike);
    if mana.available(cost).is_ok()
        && leafwing_abilities::trigger_ability(None, cooldown, Some(mana), Some(cost)).is_ok()
    {
        *target -= Life(HIT_DAMAGE);
    }
}

fn read_tally(world: &World, entity: Entity) -> Tally {
    let life = world.get::<LifePool>(entity);
    let mana = world.get::<ManaPool>(entity);
    let cooldowns = world.get::<Cooldowns>(entity);
    Tally {
        health_change: life.map_or(0, |pool| pool_change(pool.current().0)),
        mana_change: mana.map_or(0, |pool| pool_change(pool.current().0)),
        cooldown_frames_left: (cooldowns.into_iter().flat_map(Cooldowns::iter))
            .map(|cooldown| whole_frames(cooldown.remaining()))
            .sum(),
        ..Tally::default()
    }
}

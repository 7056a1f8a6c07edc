//! A shaman and her wolf against two orcs, with no window: `cargo run --example skirmish`.

use bevy_abilium::abilium::Affects;
use bevy_abilium::events::{Damaged, Died};
use bevy_abilium::{
    AbiliumApp, AbiliumPlugin, AbiliumSystems, Actions, Activation, ContentFailed, Search, Unit,
    UnitWorld, Units,
};
use bevy_app::{ScheduleRunnerPlugin, prelude::*};
use bevy_asset::AssetPlugin;
use bevy_ecs::prelude::*;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;

const SPEED: f32 = 3.0;
const REACH: f32 = 1.5;

fn main() -> AppExit {
    App::new()
        // A game with a window has these four in `DefaultPlugins`.
        .add_plugins((TaskPoolPlugin::default(), ScheduleRunnerPlugin::default()))
        .add_plugins((TimePlugin, AssetPlugin::default()))
        // Nobody is watching, so each frame is one tick, however quick it is.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .add_plugins(AbiliumPlugin::load("skirmish.pack.toml").configure(|it| it.seed(7)))
        .add_unit_message::<Damaged>()
        .add_unit_trigger::<Died>()
        .add_observer(dress)
        .add_observer(|died: On<Died>, mut commands: Commands| {
            commands.entity(died.entity).despawn()
        })
        .add_systems(Startup, muster)
        .add_systems(FixedUpdate, chase.before(AbiliumSystems::Sync))
        .add_systems(FixedUpdate, fight.in_set(AbiliumSystems::Act))
        .add_systems(Update, (show_blows, declare_winner, give_up).chain())
        .run()
}

/// The content has not loaded yet. The units attach when it has.
fn muster(mut commands: Commands) {
    for (template, x) in [("Shaman", 0.0), ("Orc", 12.0), ("Orc", 15.0)] {
        commands.spawn((Unit::new(template), Transform::from_xyz(x, 0.0, 0.0)));
    }
}

/// This is the place to add a model, since it also sees summons and units from a save.
fn dress(added: On<Add<Unit>>, units: Query<&Unit>) -> Result {
    println!("{} enters as {}", added.entity, units.get(added.entity)?.template());
    Ok(())
}

fn nearest_foe(units: &UnitWorld, entity: Entity, transform: &Transform) -> Option<Entity> {
    let search = Search::radius(transform.translation, 100.0).seen_by(entity, Affects::Foes);
    units.search(search.limit(1)).ok()?.pop()
}

fn chase(
    units: Units,
    time: Res<Time>,
    mut movers: Query<(Entity, &mut Transform), With<Unit>>,
) -> Result {
    for (entity, mut transform) in &mut movers {
        let Some(foe) = nearest_foe(&units, entity, &transform) else { continue };
        let goal = units.get(foe)?.position().to_array().into();
        if transform.translation.distance(goal) > REACH {
            transform.translation =
                transform.translation.move_towards(goal, SPEED * time.delta_secs());
        }
    }
    Ok(())
}

fn fight(mut actions: Actions, fighters: Query<(Entity, &Transform), With<Unit>>) -> Result {
    for (entity, transform) in &fighters {
        let Some(foe) = nearest_foe(&actions, entity, transform) else { continue };
        let aimed = actions.get(entity)?.grants().map(|it| Activation::of(it.ability).on(foe));
        let ready = aimed.into_iter().find(|it| actions.can_activate(entity, it.clone()).is_ok());
        if let Some(activation) = ready {
            // An effect can still refuse it, and then nothing has changed.
            _ = actions.activate(entity, activation);
        }
    }
    Ok(())
}

fn show_blows(mut blows: MessageReader<Damaged>) {
    for blow in blows.read() {
        println!("{:5.2} s  {} takes {:.0}", blow.time.seconds(), blow.entity, blow.amount);
    }
}

fn declare_winner(
    units: Units,
    alive: Query<Entity, With<Unit>>,
    mut exit: MessageWriter<AppExit>,
) {
    let mut teams = alive.iter().filter_map(|entity| Some(units.get(entity).ok()?.team()));
    let first = teams.next();
    if teams.all(|team| Some(team) == first) {
        println!("{} wins", first.and_then(|it| units.catalog().team_name(it)).unwrap_or("Nobody"));
        exit.write(AppExit::Success);
    }
}

fn give_up(mut failures: MessageReader<ContentFailed>, mut exit: MessageWriter<AppExit>) {
    for failure in failures.read() {
        eprintln!("{}", failure.message);
        exit.write(AppExit::error());
    }
}

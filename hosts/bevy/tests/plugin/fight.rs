//! The fight that every binding plays. `check` gives its hash in `FIGHT_HASH`.

use bevy_abilium::abilium::{Catalog, StableId, Team, WorldSave};
use bevy_abilium::{AbiliumPlugin, AbiliumSystems, Actions, Activation, Unit};
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use crate::{act, ticking, units};

const UNITS: usize = 8;
const FRAMES: usize = 600;

#[derive(Resource, Default)]
struct Fight {
    frame: usize,
    units: Vec<Entity>,
}

fn place(unit: usize, frame: usize) -> Transform {
    Transform::from_xyz(unit as f32 * 2.0, (frame % 5) as f32 * 0.25, 0.0)
}

fn walk(fight: Res<Fight>, mut transforms: Query<&mut Transform>) {
    for (unit, entity) in fight.units.iter().enumerate() {
        *transforms.get_mut(*entity).unwrap() = place(unit, fight.frame);
    }
}

fn attack(mut fight: ResMut<Fight>, mut actions: Actions) {
    let Fight { frame, units } = &*fight;
    for unit in (0..UNITS).filter(|unit| (frame + 7 * unit) % 30 == 0) {
        let name = ["Strike", "Fireball", "Guard"][(frame / 30 + unit) % 3];
        let ability = actions.catalog().ability(name).unwrap();
        _ = actions.activate(units[unit], Activation::of(ability).on(units[(unit + 1) % UNITS]));
    }
    fight.frame += 1;
}

fn arena() -> App {
    let catalog = Catalog::from_toml(include_str!("../../../fight/pack.toml")).unwrap();
    let mut app = ticking(App::new(), 60.0);
    app.add_plugins(AbiliumPlugin::new(catalog).configure(|it| it.seed(7)))
        .add_systems(FixedUpdate, walk.before(AbiliumSystems::Sync))
        .add_systems(FixedUpdate, attack.in_set(AbiliumSystems::Act));
    app
}

fn begin() -> App {
    let mut app = arena();
    let spawn = |unit: usize| {
        let (template, team) = [("Knight", "Red"), ("Mage", "Blue")][unit % 2];
        app.world_mut().spawn((Unit::new(template).team(Team::named(team)), place(unit, 0))).id()
    };
    let units = (0..UNITS).map(spawn).collect();
    app.insert_resource(Fight { frame: 0, units });
    app
}

fn play_to(app: &mut App, frame: usize) -> String {
    (app.world().resource::<Fight>().frame..frame).for_each(|_| app.update());
    assert_eq!(app.world().resource::<Fight>().frame, frame);
    format!("{:016x}", units(app).state_hash())
}

#[test]
#[ignore = "it needs FIGHT_HASH, which `check` is given"]
fn the_fight_ends_as_in_rust() {
    assert_eq!(play_to(&mut begin(), FRAMES), std::env::var("FIGHT_HASH").unwrap());
}

#[test]
fn the_fight_ends_the_same_after_a_save_and_a_load() {
    let (mut first, frame) = (begin(), 313);
    let halfway = play_to(&mut first, frame);
    let bytes = act(&mut first, |it| it.save()).unwrap().to_bytes();
    let id = |entity: &Entity| units(&first).get(*entity).unwrap().id();
    let ids: Vec<StableId> = first.world().resource::<Fight>().units.iter().map(id).collect();

    let mut second = arena();
    act(&mut second, |it| it.load(&WorldSave::from_bytes(&bytes).unwrap())).unwrap();
    let units = ids.iter().map(|id| units(&second).find(*id).unwrap()).collect();
    second.insert_resource(Fight { frame, units });
    let end = play_to(&mut begin(), FRAMES);
    assert_ne!(end, halfway);
    assert_eq!(play_to(&mut second, FRAMES), end);
}

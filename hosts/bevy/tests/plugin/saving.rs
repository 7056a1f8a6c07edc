//! Entities following saves.

use bevy_abilium::abilium::{Code, SaveError, StableId, WorldSave};
use bevy_abilium::{AttachError, AttachFailed, Unit};
use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use crate::{act, game, health, place, plugin, spawn, take, ticking, units};

fn save(app: &mut App) -> WorldSave {
    act(app, |it| it.save()).unwrap()
}

fn load(app: &mut App, save: &WorldSave) {
    assert_eq!(act(app, |it| it.load(save)).unwrap().failures().count(), 0);
}

fn x(app: &App, entity: Entity) -> f32 {
    app.world().get::<Transform>(entity).unwrap().translation.x
}

fn move_to(app: &mut App, entity: Entity, x: f32) {
    app.world_mut().get_mut::<Transform>(entity).unwrap().translation.x = x;
    app.update();
}

fn guard(app: &mut App, path: &str) -> Entity {
    app.world_mut().spawn(Unit::new("Orc").id(StableId::from_path(path))).id()
}

#[test]
fn a_quick_load_keeps_moves_despawns_and_spawns_entities() {
    let mut app = game();
    let (kept, lost) = (spawn(&mut app, "Hero", 1.0), spawn(&mut app, "Orc", 2.0));
    let (lost_id, hash) = (units(&app).get(lost).unwrap().id(), units(&app).state_hash());
    let saved = save(&mut app);
    app.world_mut().despawn(lost);
    let late = spawn(&mut app, "Wolf", 3.0);
    act(&mut app, |it| it.damage(kept, 10.0)).unwrap();
    move_to(&mut app, kept, 50.0);

    load(&mut app, &saved);
    assert_eq!((health(&app, kept), x(&app, kept)), (100.0, 1.0));
    assert!(app.world().get_entity(late).is_err());
    let back = units(&app).find(lost_id).unwrap();
    assert_eq!((app.world().get::<Unit>(back).unwrap().template(), x(&app, back)), ("Orc", 2.0));
    app.update();
    assert_eq!(units(&app).state_hash(), hash);
    move_to(&mut app, back, 6.0);
    assert_eq!(place(&app, back)[0], 6.0);
}

#[test]
fn a_load_moves_a_rider_after_its_mount() {
    let mut app = game();
    let (rider, mount) = (spawn(&mut app, "Hero", 1.0), spawn(&mut app, "Wolf", 10.0));
    app.world_mut().get_mut::<Transform>(mount).unwrap().scale *= 2.0;
    app.world_mut().entity_mut(rider).insert(ChildOf(mount));
    app.update();
    let saved = save(&mut app);
    move_to(&mut app, mount, 40.0);
    move_to(&mut app, rider, 5.0);
    load(&mut app, &saved);
    assert_eq!((x(&app, mount), x(&app, rider), place(&app, rider)[0]), (10.0, 1.0, 12.0));
}

#[test]
fn a_placed_unit_gets_its_record_whether_spawned_before_or_after_the_load() {
    let mut first = game();
    for (path, x) in [("Early", 4.0), ("Late", 8.0)] {
        let entity = guard(&mut first, path);
        act(&mut first, |it| it.damage(entity, f64::from(x))).unwrap();
        move_to(&mut first, entity, x);
    }
    let mut second = game();
    let early = guard(&mut second, "Early");
    load(&mut second, &save(&mut first));
    let late = guard(&mut second, "Late");
    second.update();
    assert_eq!(
        [early, late].map(|it| (health(&second, it), x(&second, it))),
        [(96.0, 4.0), (92.0, 8.0)]
    );
    assert_eq!(units(&second).state_hash(), units(&first).state_hash());
}

#[test]
fn only_a_dead_or_destroyed_placed_unit_stays_away() {
    let (mut app, paths) = (game(), ["Left", "Slain", "Taken"]);
    let [left, slain, taken] = paths.map(|path| guard(&mut app, path));
    act(&mut app, |it| it.kill(slain, None).and(it.destroy(taken))).unwrap();
    assert!(app.world().get_entity(taken).is_err());
    app.world_mut().despawn(left);
    app.world_mut().despawn(slain);

    let again = paths.map(|path| guard(&mut app, path));
    assert_eq!(again.map(|it| units(&app).contains(it)), [true, false, false]);
    let is_destroyed = |it: &AttachFailed| matches!(it.error, AttachError::Refused(it) if it.code == Code::Destroyed);
    assert_eq!(take(&mut app).into_iter().filter(is_destroyed).count(), 2);
}

#[test]
fn a_save_of_another_world_changes_nothing() {
    let mut other = ticking(App::new(), 1.0);
    other.add_plugins(plugin().configure(|it| it.world_name("Elsewhere")));
    let (mut app, saved) = (game(), save(&mut other));
    let orc = spawn(&mut app, "Orc", 0.0);
    assert!(matches!(act(&mut app, |it| it.load(&saved)), Err(SaveError::WrongWorld { .. })));
    assert_eq!(health(&app, orc), 100.0);
}

#[test]
fn a_rider_outlives_a_mount_that_the_load_takes_away() {
    let mut app = game();
    let rider = spawn(&mut app, "Hero", 1.0);
    let (saved, hash) = (save(&mut app), units(&app).state_hash());
    let mount = spawn(&mut app, "Wolf", 10.0);
    let saddle = app.world_mut().spawn((Transform::IDENTITY, ChildOf(mount))).id();
    app.world_mut().entity_mut(rider).insert(ChildOf(saddle));
    app.update();
    load(&mut app, &saved);
    assert_eq!(units(&app).state_hash(), hash);
    assert!(app.world().get_entity(saddle).is_err());
    assert_eq!(x(&app, rider), 1.0);
}

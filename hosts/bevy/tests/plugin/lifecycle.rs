//! Units coming and going, and the passing of time.

use std::time::Duration;

use bevy_abilium::abilium::{self, AbilityId, Code, StableId};
use bevy_abilium::events::Summoned;
use bevy_abilium::{AbiliumApp, Activation, AttachError, AttachFailed, Unit, Units};
use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_time::TimeUpdateStrategy;
use bevy_transform::components::Transform;

use crate::{act, game, health, id, plugin, spawn, take, ticking, units};

#[test]
fn a_unit_spawned_by_commands_is_there_for_the_next_system() {
    #[derive(Resource)]
    struct Seen(bool);
    let mut app = game();
    let spawn = |mut commands: Commands| _ = commands.spawn(Unit::new("Orc"));
    let look = |orc: Single<Entity, With<Unit>>, units: Units, mut seen: ResMut<Seen>| {
        seen.0 = units.contains(*orc);
    };
    app.insert_resource(Seen(false)).add_systems(Update, (spawn, look).chain()).update();
    assert!(app.world().resource::<Seen>().0);
}

#[test]
fn despawning_or_removing_the_component_ends_the_unit() {
    let mut app = game();
    let empty = units(&app).state_hash();
    let (first, second) = (spawn(&mut app, "Orc", 0.0), spawn(&mut app, "Orc", 0.0));
    app.world_mut().despawn(first);
    app.world_mut().entity_mut(second).remove::<Unit>();
    assert_eq!(units(&app).state_hash(), empty);
    assert!(app.world().get::<Transform>(second).is_some());
    assert_eq!(units(&app).get(second).unwrap_err().code, Code::InvalidEntity);
}

#[test]
fn inserting_the_component_again_starts_a_new_unit() {
    let mut app = game();
    let orc = spawn(&mut app, "Orc", 0.0);
    let old = units(&app).get(orc).unwrap().id();
    act(&mut app, |it| it.damage(orc, 40.0)).unwrap();
    app.world_mut().entity_mut(orc).insert(Unit::new("Hero"));
    assert_eq!(units(&app).get(orc).unwrap().template(), id(&app, "Hero"));
    assert_eq!((health(&app, orc), units(&app).find(old)), (100.0, None));
}

#[test]
fn what_is_no_unit_is_refused() {
    let mut app = game();
    let (hero, strike) = (spawn(&mut app, "Hero", 0.0), id::<AbilityId>(&app, "Strike"));
    let gone = spawn(&mut app, "Orc", 0.0);
    app.world_mut().despawn(gone);
    // It takes over the runtime's slot.
    let heir = spawn(&mut app, "Orc", 0.0);
    let older =
        Entity::from_index_and_generation(heir.index(), heir.generation().after_versions(1));
    for stranger in [gone, older, app.world_mut().spawn_empty().id(), Entity::PLACEHOLDER] {
        let aimed = act(&mut app, |it| it.activate(hero, Activation::of(strike).on(stranger)));
        assert_eq!(aimed.unwrap_err().code, Code::InvalidTarget);
        assert_eq!(
            act(&mut app, |it| it.damage(stranger, 1.0)).unwrap_err().code,
            Code::InvalidEntity
        );
        assert_eq!(act(&mut app, |it| it.destroy(stranger)).unwrap_err().code, Code::InvalidEntity);
    }
    assert_eq!(health(&app, heir), 100.0);
}

#[test]
fn a_unit_that_cannot_attach_is_reported() {
    let mut app = game();
    let misspelt = spawn(&mut app, "Ork", 0.0);
    let placed = Unit::new("Orc").id(StableId::from_path("Gate/Guard"));
    let [first, twin] = [(); 2].map(|()| app.world_mut().spawn(placed.clone()).id());
    let [unknown, duplicate] = &take::<AttachFailed>(&mut app)[..] else { panic!("two must fail") };
    assert_eq!((unknown.entity, duplicate.entity), (misspelt, twin));
    assert!(unknown.error.to_string().contains("did you mean `Orc`?"));
    assert!(matches!(duplicate.error, AttachError::Refused(it) if it.code == Code::DuplicateId));

    app.world_mut().despawn(twin);
    app.update();
    assert!(units(&app).contains(first) && !units(&app).contains(misspelt));
    assert_eq!(app.world_mut().query::<&Unit>().iter(app.world()).count(), 2);
}

#[test]
fn a_summon_gets_an_entity_that_observers_can_read() {
    #[derive(Component)]
    struct Model(String);
    let mut app = game();
    let dress = |it: On<Add<Unit>>, all: Query<&Unit>, units: Units, mut commands: Commands| {
        if units.get(it.entity).is_ok_and(|unit| unit.owner().is_some()) {
            commands.entity(it.entity).insert(Model(all.get(it.entity).unwrap().template().into()));
        }
    };
    app.add_unit_message::<Summoned>().add_observer(dress);
    let (hero, howl) = (spawn(&mut app, "Hero", 7.0), id::<AbilityId>(&app, "Howl"));
    act(&mut app, |it| it.activate(hero, howl)).unwrap();

    let summoned = take::<Summoned>(&mut app);
    assert_eq!(summoned.len(), 2);
    for Summoned { entity, owner, .. } in summoned {
        assert_eq!(owner, Some(hero));
        assert_eq!(app.world().get::<Model>(entity).unwrap().0, "Wolf");
        assert_eq!(app.world().get::<Transform>(entity).unwrap().translation.x, 7.0);
        let id = units(&app).get(entity).unwrap().id();
        app.world_mut().despawn(entity);
        assert_eq!(units(&app).find(id), None);
    }
}

#[test]
fn time_passes_in_whole_ticks_whatever_the_frames() {
    let mut app = ticking(App::new(), 60.0);
    app.add_plugins(plugin());
    for millis in [3, 40, 7, 101, 1, 58] {
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(millis)))
            .update();
    }
    assert_eq!(units(&app).now(), abilium::Time::frame(60).times(12));
}

#[test]
fn another_schedule_steps_by_its_own_delta() {
    let mut app = ticking(App::new(), 60.0);
    app.add_plugins(plugin().in_schedule(Update));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(40))).update();
    assert_eq!(units(&app).now(), abilium::Time::from_millis(40));
}

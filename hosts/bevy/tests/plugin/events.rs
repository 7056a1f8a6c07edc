//! Events flowing out.

use bevy_abilium::abilium::{AbilityId, EffectId, Ending};
use bevy_abilium::events::{AbilityEnded, Applied, Damaged, Died, UnitChanged};
use bevy_abilium::{AbiliumApp, Actions, Application, Damage, Unit};
use bevy_app::App;
use bevy_ecs::prelude::*;

use crate::{act, game, health, id, plugin, spawn, take, ticking};

#[test]
fn a_step_writes_the_messages_that_were_asked_for_before_the_plugin() {
    let mut app = ticking(App::new(), 1.0);
    app.add_unit_message::<Damaged>().add_plugins(plugin());
    let (hero, orc) = (spawn(&mut app, "Hero", 0.0), spawn(&mut app, "Orc", 0.0));
    let burn: EffectId = id(&app, "Burn");
    act(&mut app, |it| it.apply(orc, Application::of(burn).by(hero))).unwrap();
    app.update();
    let [blow] = take::<Damaged>(&mut app)[..] else { panic!("one pulse is due") };
    assert_eq!((blow.entity, blow.source, blow.effect), (orc, Some(hero), Some(burn)));
    assert_eq!((blow.amount, blow.time.seconds()), (5.0, 1.0));
}

#[test]
fn events_name_units_that_have_gone_and_whose_slots_are_taken() {
    let mut app = game();
    app.add_unit_message::<AbilityEnded>().add_unit_message::<Died>();
    let (hero, orc) = (spawn(&mut app, "Hero", 0.0), spawn(&mut app, "Orc", 0.0));
    let pray: AbilityId = id(&app, "Pray");
    act(&mut app, |it| it.activate(hero, pray)).unwrap();
    let kill = move |mut commands: Commands, mut actions: Actions| {
        actions.kill(orc, Some(hero)).unwrap();
        // These are applied before the events are published.
        commands.entity(orc).despawn();
        commands.entity(hero).despawn();
        commands.spawn_batch([Unit::new("Orc"), Unit::new("Orc")]);
    };
    let kill = app.world_mut().register_system(kill);
    app.world_mut().run_system(kill).unwrap();

    let [died] = take::<Died>(&mut app)[..] else { panic!("one has died") };
    assert_eq!((died.entity, died.killer), (orc, Some(hero)));
    let [ended] = take::<AbilityEnded>(&mut app)[..] else { panic!("one cast has ended") };
    assert_eq!((ended.entity, ended.ending), (hero, Ending::Interrupted));
    assert!(died.order < ended.order);
}

#[test]
fn observers_run_in_the_order_of_events_and_may_act_and_despawn() {
    #[derive(Resource, Default)]
    struct Heard(Vec<(&'static str, Entity)>);
    let mut app = game();
    let (hero, orc) = (spawn(&mut app, "Hero", 0.0), spawn(&mut app, "Orc", 0.0));
    app.init_resource::<Heard>().add_unit_trigger::<Died>().add_unit_trigger::<Damaged>();
    app.add_observer(|it: On<Damaged>, mut heard: ResMut<Heard>| heard.0.push(("hurt", it.entity)));
    let burst =
        |it: On<Died>, mut heard: ResMut<Heard>, mut actions: Actions, mut commands: Commands| {
            heard.0.push(("died", it.entity));
            actions.damage(it.killer.unwrap(), 9.0).unwrap();
            commands.entity(it.entity).despawn();
        };
    app.world_mut().entity_mut(orc).observe(burst);
    act(&mut app, |it| it.damage(orc, Damage::of(500.0).by(hero))).unwrap();

    assert_eq!(app.world().resource::<Heard>().0, [("hurt", orc), ("died", orc), ("hurt", hero)]);
    assert_eq!(health(&app, hero), 91.0);
    assert!(app.world().get_entity(orc).is_err());
}

#[test]
fn the_events_of_an_arrival_name_its_entity() {
    let mut app = game();
    app.add_unit_message::<Applied>();
    let wolf = spawn(&mut app, "Wolf", 0.0);
    assert_eq!(take::<Applied>(&mut app).iter().map(|it| it.entity).collect::<Vec<_>>(), [wolf]);
}

#[test]
fn the_change_feed_lists_only_what_differs() {
    let mut app = game();
    app.add_message::<UnitChanged>();
    let [orc, _] = [0.0; 2].map(|x| spawn(&mut app, "Orc", x));
    app.update();
    assert_eq!(take::<UnitChanged>(&mut app).len(), 2);
    act(&mut app, |it| it.damage(orc, 1.0)).unwrap();
    app.update();
    let [change] = take::<UnitChanged>(&mut app)[..] else { panic!("one has changed") };
    assert_eq!((change.entity, change.values, change.effects), (orc, true, false));
}

//! Acting and reading, with Bevy's entities in every place.

use bevy_abilium::abilium::{AbilityId, Affects, Code, Progress, StateValue, TagId};
use bevy_abilium::events::Launched;
use bevy_abilium::{Activation, Landing, Search, Signal};
use bevy_math::Vec3;

use crate::{act, game, health, id, spawn, take, units};

#[test]
fn a_hud_can_read_a_button_and_a_cast_bar() {
    let mut app = game();
    let [hero, near, far] =
        [("Hero", 0.0), ("Orc", 4.0), ("Orc", 9.0)].map(|it| spawn(&mut app, it.0, it.1));
    let [strike, pray]: [AbilityId; 2] = ["Strike", "Pray"].map(|it| id(&app, it));
    let (at, life) = (|target| Activation::of(strike).on(target), id(&app, "Health"));
    assert_eq!(units(&app).can_activate(hero, at(far)).unwrap_err().code, Code::OutOfRange);
    assert_eq!(units(&app).terms(hero, strike).unwrap().costs(), [(id(&app, "Mana"), 20.0)]);
    assert_eq!(units(&app).tooltip(hero, at(near)).unwrap().damage().usual, 30.0);
    assert_eq!(act(&mut app, |it| it.preview(hero, at(near)).unwrap().change(near, life)), -30.0);

    assert_eq!(act(&mut app, |it| it.activate(hero, at(near))), Ok(Progress::Done));
    act(&mut app, |it| it.activate(hero, pray)).unwrap();
    app.update();
    let unit = units(&app).get(hero).unwrap();
    assert_eq!((unit.entity(), health(&app, near)), (hero, 70.0));
    assert_eq!(unit.grant(strike).unwrap().cooldown.seconds(), 3.0);
    assert_eq!(unit.casting().unwrap().remaining.seconds(), 2.0);
    act(&mut app, |it| it.cancel(hero)).unwrap();
    assert_eq!(units(&app).can_use(hero, strike).unwrap_err().code, Code::OnCooldown);
}

#[test]
fn a_batch_tries_each_activation_in_turn() {
    let mut app = game();
    let [hero, other, orc] =
        [("Hero", 0.0), ("Hero", 1.0), ("Orc", 4.0)].map(|it| spawn(&mut app, it.0, it.1));
    let (strike, no_unit) =
        (Activation::of(id(&app, "Strike")).on(orc), app.world_mut().spawn_empty().id());
    let sources = [hero; 10].into_iter().chain([no_unit, other]);
    let results =
        act(&mut app, |it| it.activate_batch(sources.map(|source| (source, strike.clone()))));
    let codes: Vec<_> =
        results.into_iter().map(|it| it.err().map(|refusal| refusal.code)).collect();
    assert_eq!(codes[1..10], [Some(Code::OnCooldown); 9]);
    assert_eq!([codes[0], codes[10], codes[11]], [None, Some(Code::InvalidEntity), None]);
    assert_eq!(health(&app, orc), 40.0);
}

#[test]
fn a_search_finds_entities_to_aim_at() {
    let mut app = game();
    let [hero, far, near, ally] = [("Hero", 0.0), ("Orc", 9.0), ("Orc", 3.0), ("Hero", 1.0)]
        .map(|it| spawn(&mut app, it.0, it.1));
    let foes = Search::radius(Vec3::ZERO, 10.0).seen_by(hero, Affects::Foes);
    assert_eq!(units(&app).search(foes.clone().limit(1)).unwrap(), [near]);
    let found = units(&app).search(foes).unwrap();
    assert_eq!(found, [near, far]);

    let sweep = Activation::of(id(&app, "Sweep"));
    act(&mut app, |it| it.activate(hero, sweep.clone().on(ally).on_nobody())).unwrap();
    act(&mut app, |it| it.activate(hero, sweep.on_each(found))).unwrap();
    assert_eq!([near, far, ally].map(|it| health(&app, it)), [70.0, 70.0, 100.0]);
}

#[test]
fn a_held_shot_is_released_and_landed() {
    let mut app = game();
    let (hero, orc) = (spawn(&mut app, "Hero", 0.0), spawn(&mut app, "Orc", 3.0));
    let (shot, force) = (Activation::of(id(&app, "Bow")).on(orc), id(&app, "Force"));
    assert!(matches!(
        act(&mut app, |it| it.activate(hero, shot.clone())),
        Ok(Progress::Casting(_))
    ));
    act(&mut app, |it| it.release(hero, shot)).unwrap();
    let [arrow] = &take::<Launched>(&mut app)[..] else { panic!("one was launched") };
    assert_eq!((arrow.source, arrow.target), (Some(hero), Some(orc)));
    act(&mut app, |it| it.land(&arrow.payload, Landing::on(orc).with(force, 4.0))).unwrap();
    assert_eq!(health(&app, orc), 60.0);
}

#[test]
fn signals_tags_and_states_reach_the_right_units() {
    let mut app = game();
    let (hero, orc) = (spawn(&mut app, "Hero", 0.0), spawn(&mut app, "Orc", 0.0));
    let [dodged, marked, gold]: [TagId; 3] = ["Dodged", "Marked", "Gold"].map(|it| id(&app, it));
    act(&mut app, |it| it.signal(hero, Signal::of(dodged).by(orc))).unwrap();
    act(&mut app, |it| it.add_tag(orc, marked)).unwrap();
    act(&mut app, |it| it.set_state(hero, gold, 12_i64, Some(orc))).unwrap();
    assert_eq!(health(&app, orc), 70.0);
    assert!(units(&app).get(orc).unwrap().has_tag(marked));
    assert_eq!(
        units(&app).get(hero).unwrap().state(gold).unwrap().value(),
        StateValue::from(12_i64)
    );
}

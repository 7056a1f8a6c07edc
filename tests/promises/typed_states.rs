//! Typed states keep to their profile, and speak only when gameplay changes them.

use abilium::hecs::Entity;
use abilium::{Code, Command, EventKind, Happening, StateName, StateValue, TagId};

use crate::arena::Arena;

const PACK: &str = r#"
tags = ["Mood.Calm", "Mood.Angry"]
[profiles.Person.states]
Awake = { type = "bool", default = true }
Gold = { type = "integer", min = 0 }
Hunger = { type = "float", default = 50, min = 0, max = 100, out_of_bounds = "clamp", thresholds = [75, 0, 25] }
Title = { type = "name", default = "Serf" }
Temper = { type = "tag", default = "Mood.Calm" }
Born = { type = "integer", default = 1200, immutable = true }
[templates]
Farmer = { profile = "Person" }
Rock = {}
"#;

fn farmer() -> (Arena, Entity) {
    let mut arena = Arena::new(PACK);
    arena.runtime.subscribe(&[EventKind::StateChanged, EventKind::ThresholdCrossed]);
    let farmer = arena.spawn("Farmer");
    (arena, farmer)
}

fn state(arena: &Arena, entity: Entity, name: &str) -> StateValue {
    let view = arena.runtime.view(&arena.world);
    view.get(entity).unwrap().state(arena.id(name)).unwrap().value()
}

fn set(arena: &mut Arena, entity: Entity, name: &str, value: StateValue) -> Result<bool, Code> {
    let tag = arena.id(name);
    arena.edit().set_state(entity, tag, value, None).map_err(|refusal| refusal.code)
}

fn name(text: &str) -> StateValue {
    StateName::new(text).unwrap().into()
}

fn crossings(arena: &mut Arena) -> Vec<(f64, bool)> {
    let crossing = |event: abilium::Event| match event.what {
        Happening::ThresholdCrossed { threshold, is_rising, .. } => Some((threshold, is_rising)),
        _ => None,
    };
    arena.runtime.drain_events().filter_map(crossing).collect()
}

#[test]
fn every_type_reads_back_and_returning_to_the_default_restores_the_hash() {
    let (mut arena, farmer) = farmer();
    let (start, angry) = (arena.hash(), arena.id::<TagId>("Mood.Angry"));
    let values = [
        ("Awake", false.into()),
        ("Gold", i64::MAX.into()),
        ("Hunger", 12.5.into()),
        ("Title", name("")),
        ("Title", name("Herzog von Österreich")),
        ("Title", name(&"x".repeat(255))),
        ("Temper", angry.into()),
        ("Temper", StateValue::Tag(None)),
    ];
    for (tag, value) in values {
        let default = state(&arena, farmer, tag);
        assert_eq!(set(&mut arena, farmer, tag, value), Ok(true));
        assert_eq!(state(&arena, farmer, tag), value);
        assert_ne!(arena.hash(), start, "{tag}");
        assert_eq!(set(&mut arena, farmer, tag, default), Ok(true));
        assert_eq!(arena.hash(), start, "{tag}");
    }
}

#[test]
fn refusals_and_writes_of_the_same_value_are_silent() {
    let (mut arena, farmer) = farmer();
    let rock = arena.spawn("Rock");
    let start = arena.hash();
    assert_eq!(set(&mut arena, farmer, "Gold", (-1).into()), Err(Code::OutOfBounds));
    assert_eq!(set(&mut arena, farmer, "Gold", 1.5.into()), Err(Code::WrongType));
    assert_eq!(set(&mut arena, farmer, "Awake", 1.into()), Err(Code::WrongType));
    assert_eq!(set(&mut arena, farmer, "Hunger", f64::NAN.into()), Err(Code::NotFinite));
    assert_eq!(set(&mut arena, farmer, "Born", 1.into()), Err(Code::ReadOnly));
    assert_eq!(set(&mut arena, farmer, "Mood.Calm", 1.into()), Err(Code::UnknownState));
    assert_eq!(set(&mut arena, rock, "Gold", 1.into()), Err(Code::UnknownState));
    assert_eq!(set(&mut arena, farmer, "Hunger", 50.into()), Ok(false));
    assert_eq!(StateName::new(&"x".repeat(256)).unwrap_err().code, Code::OutOfBounds);
    assert_eq!((arena.hash(), arena.runtime.drain_events().len()), (start, 0));
}

#[test]
fn a_source_that_is_gone_is_refused() {
    let (mut arena, farmer) = farmer();
    let (rock, gold) = (arena.spawn("Rock"), arena.id("Gold"));
    arena.world.despawn(rock).unwrap();
    let refusal = arena.edit().set_state(farmer, gold, 1, Some(rock)).unwrap_err();
    assert_eq!(refusal.code, Code::InvalidEntity);
}

#[test]
fn sums_clamp_or_are_refused() {
    let (mut arena, farmer) = farmer();
    let (gold, hunger) = (arena.id("Gold"), arena.id("Hunger"));
    let mut edit = arena.edit();
    assert_eq!(edit.add_to_state(farmer, gold, i64::MAX, None), Ok(true));
    assert_eq!(edit.add_to_state(farmer, gold, 1, None).unwrap_err().code, Code::OutOfBounds);
    assert_eq!(edit.get(farmer).unwrap().state(hunger).unwrap().normalized(), Some(0.5));
    assert_eq!(edit.add_to_state(farmer, hunger, 500, None), Ok(true));
    assert_eq!(edit.add_to_state(farmer, hunger, 0.5, None), Ok(false));
    let [gold, hunger] = [gold, hunger].map(|tag| edit.get(farmer).unwrap().state(tag).unwrap());
    assert!(hunger.is_at_max() && !hunger.is_at_min() && !gold.is_at_max());
    assert_eq!((hunger.normalized(), gold.normalized()), (Some(1.0), None));
}

#[test]
fn thresholds_are_reported_in_authored_order_on_arrival() {
    let (mut arena, farmer) = farmer();
    let mut move_to = |value: f64| {
        set(&mut arena, farmer, "Hunger", value.into()).unwrap();
        crossings(&mut arena)
    };
    assert_eq!(move_to(75.0), [(75.0, true)]);
    assert_eq!(move_to(80.0), []);
    assert_eq!(move_to(-5.0), [(75.0, false), (0.0, false), (25.0, false)]);
    assert_eq!(move_to(30.0), [(25.0, true)]);
}

#[test]
fn a_queued_change_names_its_request_and_source() {
    let (mut arena, farmer) = farmer();
    let (rock, hunger) = (arena.spawn("Rock"), arena.id("Hunger"));
    let command = Command::add_to_state(farmer, hunger, 30, Some(rock));
    let id = arena.runtime.commands().push(command).unwrap();
    arena.advance(0.0);
    let asker = |event: abilium::Event| match event.what {
        Happening::StateChanged { request, source, .. }
        | Happening::ThresholdCrossed { request, source, .. } => (request, source),
        other => panic!("{other:?}"),
    };
    let askers: Vec<_> = arena.runtime.drain_events().map(asker).collect();
    assert_eq!(askers, [(Some(id), Some(rock)); 2]);
}

#[test]
fn initialisation_is_silent_and_resets_spare_the_immutable() {
    let (mut arena, farmer) = farmer();
    let (born, gold) = (arena.id("Born"), arena.id("Gold"));
    arena.edit().initialize_state(farmer, born, 1066).unwrap();
    arena.edit().initialize_state(farmer, gold, 7).unwrap();
    assert_eq!(arena.runtime.drain_events().len(), 0);
    set(&mut arena, farmer, "Title", name("Reeve")).unwrap();

    assert_eq!(arena.edit().reset_state(farmer, born, None).unwrap_err().code, Code::ReadOnly);
    assert_eq!(arena.edit().reset_state(farmer, gold, None), Ok(true));
    assert_eq!(state(&arena, farmer, "Title"), name("Reeve"));
    assert_eq!(arena.edit().reset_states(farmer, None), Ok(true));
    assert_eq!(arena.edit().reset_states(farmer, None), Ok(false));
    let values = ["Gold", "Title", "Born"].map(|tag| state(&arena, farmer, tag));
    assert_eq!(values, [0.into(), name("Serf"), 1066.into()]);
    assert_eq!(arena.runtime.drain_events().len(), 3);
}

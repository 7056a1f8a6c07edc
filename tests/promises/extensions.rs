//! The host's policies, conditions and target providers, and what happens when one panics.

use std::sync::{Arc, Mutex};

use abilium::hecs::Entity;
use abilium::{
    About, Attempt, BuildError, Code, Command, Ending, Plan, Refusal, Runtime, Subject,
    TargetQuery, View,
};

use crate::arena::catalog;
use crate::rig::Rig;

const PACK: &str = r#"
templates.Unit.abilities = ["Beam"]
effects.Hit.damage = 1

[abilities.Beam]
parameters = { Level = 1, Rank = 2 }
policies = ["First", "Second"]
conditions = ["First", "Second"]
cast = 1
costs.Mana = 10
channel = { duration = 2, period = 1, target = ["Hit"] }
"#;

fn yes(_: &View<'_>, _: &Attempt<'_>) -> Result<(), &'static str> {
    Ok(())
}

fn no(_: &View<'_>, _: &Attempt<'_>) -> Result<(), &'static str> {
    Err("behind a wall")
}

/// The first policy and condition always agree.
fn with_second(policy: impl abilium::Condition, condition: impl abilium::Condition) -> Rig {
    Rig::with(PACK, |builder| {
        let builder = builder.policy("first", yes).condition("FIRST", yes);
        builder.policy("Second", policy).condition("Second", condition)
    })
}

#[test]
fn every_name_with_nothing_registered_is_an_error_when_building() {
    let catalog =
        catalog("abilities.A = { policies = ['X', 'Y'], conditions = ['X'], plan = 'Z' }");
    let error = Runtime::builder(catalog).policy("X", yes).build().unwrap_err();
    let missing = ["condition `X`", "plan `Z`", "policy `Y`"];
    assert_eq!(error, BuildError::MissingExtensions(missing.map(String::from).into()));
}

#[test]
fn a_refusal_gives_the_index_name_reason_and_distance() {
    let cases = [
        (with_second(no, yes), Code::PolicyRefused, Some((Subject::Target, 7.0))),
        (with_second(yes, no), Code::ConditionRefused, None),
    ];
    for (mut rig, code, distance) in cases {
        let (source, target) = (rig.spawn("Unit"), rig.spawn_at("Unit", 7.0));
        let refusal = rig.refused(code, |rig| rig.aim(source, "Beam", target));
        assert_eq!((refusal.index, refusal.reason), (Some(1), Some("behind a wall")));
        assert_eq!(refusal.about, Some(About::Extension(rig.id("Second"))));
        assert_eq!(refusal.subject.zip(refusal.observed), distance);
        let words = rig.runtime.catalog().describe(&refusal);
        assert!(words.contains("Second") && words.contains("behind a wall"), "{words}");
    }
}

#[test]
fn policies_are_asked_before_each_pulse_and_conditions_before_the_commit() {
    let log = Arc::new(Mutex::new(Vec::new()));
    let names = catalog(&format!("{}{PACK}", crate::rig::BASE));
    let [level, rank] = ["Level", "Rank"].map(|name| names.parameter(name).unwrap());
    let recording = |kind| {
        let log = log.clone();
        move |view: &View<'_>, attempt: &Attempt<'_>| {
            assert_eq!((attempt.parameter(level), attempt.parameter(rank)), (Some(5.0), Some(2.0)));
            assert_eq!(view.get(attempt.target.unwrap()).unwrap().position().to_array()[0], 7.0);
            log.lock().unwrap().push((kind, attempt.cast, attempt.pulse));
            if attempt.pulse == Some(2) { Err("too long") } else { Ok(()) }
        }
    };
    let mut rig = with_second(recording("policy"), recording("condition"));
    let (source, target) = (rig.spawn("Unit"), rig.spawn_at("Unit", 7.0));
    let beam = rig.activation("Beam").on(target).with(level, 5.0);
    let cast = rig.edit().activate(source, beam).unwrap().cast();
    for time in [1.0, 2.0] {
        rig.advance(time);
    }
    let expected = [
        ("policy", None, None),
        ("condition", None, None),
        ("policy", cast, None),
        ("condition", cast, None),
        ("policy", cast, Some(1)),
        ("policy", cast, Some(2)),
    ];
    assert_eq!(*log.lock().unwrap(), expected);
    let [(_, Ending::Failed(refusal))] = rig.endings()[..] else { panic!() };
    assert_eq!((refusal.reason, rig.value(target, "Health")), (Some("too long"), 99.0));
}

#[test]
fn a_panic_is_a_refusal_and_the_step_goes_on() {
    let pack = "effects.Hit.damage = 1\ntemplates.Unit.abilities = ['A', 'B', 'C', 'Late']\n[abilities]\n\
        A = { costs.Mana = 1, policies = ['Bad'] }\nB = { costs.Mana = 1, conditions = ['Bad'] }\n\
        C = { costs.Mana = 1, plan = 'Bad' }\nLate = { costs.Mana = 1, cast = 1, plan = 'Bad' }";
    let bad = |_: &View<'_>, _: &Attempt<'_>| panic!("a bug in the host");
    let bad_plan = |view: &View<'_>, attempt: &Attempt<'_>| {
        assert!(view.now() == abilium::Time::ZERO && attempt.target.is_none(), "a bug in the host");
        Ok(Plan::append())
    };
    let mut rig = Rig::with(pack, |builder| {
        builder.policy("Bad", bad).condition("Bad", bad).plan("Bad", bad_plan)
    });
    let (source, target) = rig.pair("Unit");
    rig.activate(source, "Late").unwrap();
    rig.advance(1.0);
    let [(_, Ending::Failed(Refusal { code, .. }))] = rig.endings()[..] else { panic!() };
    assert_eq!(code, Code::ExtensionPanicked);

    let mut expected = Vec::new();
    for ability in ["A", "B", "C"] {
        let refusal = rig.refused(Code::ExtensionPanicked, |rig| rig.aim(source, ability, target));
        assert_eq!(refusal.about, Some(About::Extension(rig.id("Bad"))));
        let queued = Command::activate(source, rig.activation(ability).on(target));
        expected.push((rig.push(queued), Some(Code::ExtensionPanicked)));
    }
    expected.push((rig.push(Command::revoke(source, rig.id("A"))), None));
    rig.advance(1.0);
    assert_eq!((rig.completions(), rig.value(source, "Mana")), (expected, 50.0));
}

#[test]
fn a_providers_output_is_cleaned_and_capped() {
    let offered = Arc::new(Mutex::new(Vec::new()));
    let list = offered.clone();
    let listed = move |_: &View<'_>, _: &TargetQuery, targets: &mut Vec<Entity>| {
        targets.extend(list.lock().unwrap().iter());
    };
    let broken = |_: &View<'_>, query: &TargetQuery, targets: &mut Vec<Entity>| {
        targets.push(query.source);
        panic!("a bug in the host");
    };
    let mut rig = Rig::with("templates.Unit = {}", |builder| {
        builder.target_provider("Listed", listed).target_provider("Broken", broken)
    });
    let [a, b, c, gone] = [(); 4].map(|()| rig.spawn("Unit"));
    let scenery = rig.world.spawn(("rock",));
    rig.world.despawn(gone).unwrap();
    *offered.lock().unwrap() = vec![gone, c, c, scenery, Entity::DANGLING, a, c, b];

    let view = rig.runtime.view(&rig.world);
    let provide = |name, source, limit| {
        let mut found = vec![scenery];
        let outcome = view.provide_targets(name, source, limit, &mut found);
        assert!(outcome.is_ok() || found.is_empty());
        outcome.map(|()| found).map_err(|refusal| refusal.code)
    };
    assert_eq!(provide("listed", a, 256), Ok(vec![c, a, b]));
    assert_eq!(provide("Listed", a, 2), Ok(vec![c, a]));
    assert_eq!(provide("Listed", a, 0), Ok(vec![]));
    assert_eq!(provide("Listed", a, 257), Err(Code::OutOfBounds));
    assert_eq!(provide("Listed", gone, 1), Err(Code::InvalidEntity));
    assert_eq!(provide("Other", a, 1), Err(Code::UnknownProvider));
    assert_eq!(provide("Broken", a, 1), Err(Code::ExtensionPanicked));
}

#[test]
fn a_provider_is_told_the_source_and_the_limit() {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let log = asked.clone();
    let curious = move |_: &View<'_>, query: &TargetQuery, _: &mut Vec<Entity>| {
        log.lock().unwrap().push((query.source, query.limit));
    };
    let mut rig = Rig::with("templates.Unit = {}", |it| it.target_provider("Curious", curious));
    let (_, source) = rig.pair("Unit");
    rig.runtime.view(&rig.world).provide_targets("Curious", source, 7, &mut Vec::new()).unwrap();
    assert_eq!(*asked.lock().unwrap(), [(source, 7)]);
}

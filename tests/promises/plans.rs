//! A plan adds to or replaces an ability's effects, is validated, and commits with the rest.

use std::sync::{Arc, Mutex};

use abilium::hecs::Entity;
use abilium::{
    About, Attempt, Catalog, Code, EffectId, Ending, Happening, Plan, Planner, Runtime, StaticPlan,
    Subject, View,
};

use crate::arena::catalog;
use crate::rig::{BASE, Rig};

const PACK: &str = r#"
templates.Unit.abilities = ["Strike", "Beam", "Alone"]

[effects]
Own = {}
Hit.damage = "param.Level"
Extra = {}
Buff.duration = 9
Fussy.blocked_by = ["State.Hidden"]

[abilities]
Strike = { plan = "Plan", parameters.Level = 1, costs.Mana = 10, self = ["Own"], target = ["Hit"] }
Beam = { plan = "Plan", parameters.Level = 1, cast = 1, channel = { duration = 2, period = 1, target = ["Hit"] } }
Alone = { plan = "Plan" }
"#;

fn names() -> Catalog {
    catalog(&format!("{BASE}{PACK}"))
}

fn effect(name: &str) -> EffectId {
    names().effect(name).unwrap()
}

fn duel(planner: impl Planner) -> (Rig, Entity, Entity) {
    let mut rig = Rig::of(Runtime::builder(names()).plan("Plan", planner));
    let (source, target) = rig.pair("Unit");
    (rig, source, target)
}

fn applied(rig: &mut Rig) -> Vec<String> {
    let catalog = rig.runtime.catalog().clone();
    rig.picked(|event| match event.what {
        Happening::Applied { effect, .. } => catalog.name(effect).map(String::from),
        _ => None,
    })
}

#[test]
fn a_plan_follows_the_authored_effects_or_takes_their_place() {
    let cases = [
        (Plan::append(), &["Own", "Hit", "Extra", "Buff"][..]),
        (Plan::replace(), &["Extra", "Buff"]),
    ];
    for (plan, expected) in cases {
        let plan = plan.on_self(effect("Buff")).on_target(effect("Extra"));
        let (mut rig, source, target) = duel(StaticPlan::new(plan));
        assert_eq!(rig.aim(source, "Strike", target).unwrap().instances().len(), 1);
        assert_eq!(applied(&mut rig), expected);
        assert_eq!(rig.value(source, "Mana"), 40.0);
    }
}

#[test]
fn a_static_plan_has_its_own_list_and_parameters_for_pulses() {
    let level = names().parameter("Level").unwrap();
    let pulse = Plan::append().on_self(effect("Extra")).with(level, 7.0);
    let (mut rig, source, target) =
        duel(StaticPlan::new(Plan::append().on_self(effect("Own"))).each_pulse(pulse));
    rig.aim(source, "Beam", target).unwrap();
    for time in [1.0, 2.0] {
        rig.advance(time);
    }
    assert_eq!(applied(&mut rig), ["Own", "Extra", "Hit", "Extra", "Hit"]);
    assert_eq!(rig.value(target, "Health"), 86.0);
}

#[test]
fn it_is_asked_by_can_activate_and_again_for_the_commit_and_each_pulse() {
    let (log, level) = (Arc::new(Mutex::new(Vec::new())), names().parameter("Level").unwrap());
    let asked = log.clone();
    let (mut rig, source, target) = duel(move |view: &View<'_>, attempt: &Attempt<'_>| {
        let Attempt { ability, source, target, cast, pulse, .. } = *attempt;
        asked.lock().unwrap().push((ability, source, target, cast, pulse));
        let level_now = attempt.parameter(level).unwrap() * view.now().seconds();
        Ok(Plan::append().with(level, level_now))
    });
    let beam = rig.activation("Beam").on(target);
    rig.untouched_by(|rig| rig.edit().view().can_activate(source, beam)).unwrap();
    let cast = rig.aim(source, "Beam", target).unwrap().cast();
    for time in [1.0; 3] {
        rig.advance(time);
    }
    let moments = [(None, None), (None, None), (cast, None), (cast, Some(1)), (cast, Some(2))];
    let expected = moments.map(|(cast, pulse)| (rig.id("Beam"), source, Some(target), cast, pulse));
    assert_eq!(*log.lock().unwrap(), expected);
    assert_eq!(rig.value(target, "Health"), 100.0 - 2.0 - 3.0);
}

#[test]
fn a_planned_effect_that_is_refused_undoes_everything() {
    let plan = Plan::append().on_self(effect("Buff")).on_target(effect("Fussy"));
    let (mut rig, source, target) = duel(StaticPlan::new(plan));
    rig.add_tag(target, "State.Hidden").unwrap();
    let refusal = rig.refused(Code::Immune, |rig| rig.aim(source, "Strike", target));
    assert_eq!((refusal.subject, refusal.index), (Some(Subject::Target), Some(1)));
    assert_eq!(refusal.about, rig.about_tag("State.Hidden"));
}

#[test]
fn a_list_may_come_to_thirty_two_with_the_authored_effects() {
    let extra = effect("Extra");
    let many = |count| (0..count).fold(Plan::append(), |plan, _| plan.on_target(extra));
    let (mut rig, source, target) = duel(StaticPlan::new(many(31)));
    rig.aim(source, "Strike", target).unwrap();
    assert_eq!(applied(&mut rig).len(), 1 + 32);

    let (mut rig, source, target) = duel(StaticPlan::new(many(32)));
    let refusal = rig.refused(Code::PlanFailed, |rig| rig.aim(source, "Strike", target));
    assert_eq!((refusal.observed, refusal.required), (Some(33.0), Some(32.0)));
}

#[test]
fn a_plan_that_is_not_valid_fails_the_gate_with_a_reason() {
    let other = catalog("parameters = ['Other']\neffects.Other = {}");
    let cases = [
        ("Alone", Ok(Plan::append().on_target(effect("Extra"))), "no target"),
        ("Strike", Ok(Plan::append().on_self(other.effect("Other").unwrap())), "another catalog"),
        ("Strike", Ok(Plan::append().with(other.parameter("Other").unwrap(), 1.0)), "parameters"),
        (
            "Strike",
            Ok(Plan::append().with(names().parameter("Level").unwrap(), f64::NAN)),
            "parameters",
        ),
        ("Strike", Err("out of ideas"), "out of ideas"),
    ];
    for (ability, plan, words) in cases {
        let (mut rig, source, target) = duel(move |_: &View<'_>, _: &Attempt<'_>| plan.clone());
        let aimed = rig.activation(ability).on(target);
        let asked =
            rig.refused(Code::PlanFailed, |rig| rig.edit().view().can_activate(source, aimed));
        assert_eq!(rig.refused(Code::PlanFailed, |rig| rig.aim(source, ability, target)), asked);
        assert!(asked.reason.unwrap().contains(words), "{asked}");
        assert_eq!(asked.about, Some(About::Extension(rig.id("Plan"))));
    }
}

#[test]
fn a_pulse_takes_instant_effects_only() {
    let pulse = Plan::append().on_target(effect("Buff"));
    let (mut rig, source, target) = duel(StaticPlan::default().each_pulse(pulse));
    rig.aim(source, "Beam", target).unwrap();
    for time in [1.0, 1.0] {
        rig.advance(time);
    }
    let [(_, Ending::Failed(refusal))] = rig.endings()[..] else { panic!() };
    assert_eq!((refusal.code, refusal.effect), (Code::PlanFailed, Some(effect("Buff"))));
    assert_eq!(rig.value(target, "Health"), 100.0);
}

//! Gates are read-only, are reported in order, and say what a UI needs to explain them.

use abilium::hecs::Entity;
use abilium::{About, Attempt, Code, Plan, Refusal, Runtime, Subject, Team, View};

use crate::arena::catalog;
use crate::rig::{BASE, Rig, repeated, seconds};

/// Refused alike by `can_activate`, `preview` and `activate`, none of which leaves a trace.
#[track_caller]
fn gate(rig: &mut Rig, code: Code, source: Entity, name: &str, target: Option<Entity>) -> Refusal {
    let bare = rig.activation(name);
    let aimed = target.map_or(bare.clone(), |target| bare.on(target));
    let asked =
        rig.refused(code, |rig| rig.runtime.view(&rig.world).can_activate(source, aimed.clone()));
    assert_eq!(rig.refused(code, |rig| rig.edit().preview(source, aimed.clone())), asked);
    assert_eq!(rig.refused(code, |rig| rig.edit().activate(source, aimed)), asked);
    asked
}

const GUARDED: &str = r#"
attributes.Allowed = { default = 3 }
templates.Unit = { abilities = ["Guarded", "Wait"], tags = ["State.Ready"] }
effects.Drain.cooldowns = [{ ability = "Guarded", charges = -1 }]
effects.Lock.cooldowns = [{ group = "Main", set = 5 }]
effects.Delay.cooldowns = [{ ability = "Guarded", set = 5 }]
abilities.Wait.cast = 9

[abilities.Guarded]
range = 10
affects = "foes"
policies = ["Policy"]
source_tags = { required = ["State.Ready"], blocked = ["State.Hidden"] }
target_tags = { required = ["State.Ready"], blocked = ["State.Hidden"] }
interrupted_by = ["State.Stunned"]
cooldown = 1
group = { name = "Main", cooldown = 1 }
charges = { max = 1, recovery = 100 }
requires = ["source.Power > 0"]
conditions = ["Condition"]
costs = { Mana = 10 }
plan = "Plan"
"#;

/// Each extension allows an attempt while the source's `Allowed` is at least its level.
fn guarded() -> Rig {
    let others = repeated("abilities.A#.group = { name = 'G#', cooldown = 1 }\n", 0..8);
    let catalog = catalog(&format!("{BASE}{others}{GUARDED}"));
    let allowed = catalog.attribute("Allowed").unwrap();
    let needs = move |level| {
        move |view: &View<'_>, attempt: &Attempt<'_>| {
            let value = view.get(attempt.source).unwrap().value(allowed).unwrap();
            if value >= level { Ok(()) } else { Err("not allowed") }
        }
    };
    let plan = move |view: &View<'_>, attempt: &Attempt<'_>| {
        needs(3.0)(view, attempt).map(|()| Plan::append())
    };
    let builder = Runtime::builder(catalog).plan("Plan", plan);
    Rig::of(builder.condition("Condition", needs(2.0)).policy("Policy", needs(1.0)))
}

#[test]
fn the_first_gate_to_fail_is_reported() {
    use {Code::*, Subject::*};
    type Sabotage = fn(&mut Rig, Entity, Entity);
    fn unready(rig: &mut Rig, entity: Entity) {
        let ready = rig.id("State.Ready");
        rig.edit().remove_tag(entity, ready).unwrap();
    }
    // From the last gate to the first, and none is undone: each must hide all those before it.
    let steps: [(Code, Option<Subject>, Sabotage); 22] = [
        (PlanFailed, None, |rig, source, _| rig.set(source, "Allowed", 2.0)),
        (CannotAfford, Some(Source), |rig, source, _| rig.set(source, "Mana", 9.0)),
        (ConditionRefused, None, |rig, source, _| rig.set(source, "Allowed", 1.0)),
        (RequirementNotMet, Some(Source), |rig, source, _| rig.set(source, "Power", 0.0)),
        (NoCharges, Some(Source), |rig, source, _| _ = rig.apply(source, "Drain").unwrap()),
        (GroupCapacity, Some(Source), |rig, source, _| {
            for name in (0..8).map(|number| format!("A{number}")) {
                rig.grant(source, &name).unwrap();
                rig.activate(source, &name).unwrap();
            }
        }),
        (OnGroupCooldown, Some(Source), |rig, source, _| {
            rig.advance(1.0);
            rig.apply(source, "Lock").unwrap();
        }),
        (OnCooldown, Some(Source), |rig, source, _| _ = rig.apply(source, "Delay").unwrap()),
        (BlockedByTag, Some(Target), |rig, _, target| rig.add_tag(target, "State.Hidden").unwrap()),
        (MissingTag, Some(Target), |rig, _, target| unready(rig, target)),
        (BlockedByTag, Some(Source), |rig, source, _| {
            rig.add_tag(source, "State.Stunned").unwrap()
        }),
        (BlockedByTag, Some(Source), |rig, source, _| rig.add_tag(source, "State.Hidden").unwrap()),
        (MissingTag, Some(Source), |rig, source, _| unready(rig, source)),
        (PolicyRefused, Some(Target), |rig, source, _| rig.set(source, "Allowed", 0.0)),
        (WrongTeam, Some(Target), |rig, source, target| {
            for party in [source, target] {
                rig.edit().set_team(party, Team::named("Red")).unwrap();
            }
        }),
        (OutOfRange, Some(Target), |rig, _, target| rig.move_to(target, 11.0)),
        (Dead, Some(Target), |rig, _, target| rig.edit().kill(target, None).unwrap()),
        (InvalidTarget, Some(Target), |rig, _, target| rig.world.despawn(target).unwrap()),
        (Busy, Some(Source), |rig, source, _| _ = rig.activate(source, "Wait").unwrap()),
        (NotGranted, Some(Source), |rig, source, _| {
            let guarded = rig.id("Guarded");
            rig.edit().revoke(source, guarded).unwrap();
        }),
        (Dead, Some(Source), |rig, source, _| rig.edit().kill(source, None).unwrap()),
        (InvalidEntity, Some(Source), |rig, source, _| rig.world.despawn(source).unwrap()),
    ];
    let mut rig = guarded();
    let (source, target) = rig.pair("Unit");
    let aimed = rig.activation("Guarded").on(target);
    rig.untouched_by(|rig| rig.runtime.view(&rig.world).can_activate(source, aimed)).unwrap();
    for (code, subject, sabotage) in steps {
        sabotage(&mut rig, source, target);
        assert_eq!(
            gate(&mut rig, code, source, "Guarded", Some(target)).subject,
            subject,
            "{code}"
        );
    }
}

#[test]
fn whatever_mentions_a_target_needs_one_that_is_not_the_source() {
    let mentions = [
        "requires_target = true",
        "target = ['Hit']",
        "target = ['Burn']",
        "channel = { duration = 1, period = 1, target = ['Hit'] }",
        "requires = ['target.Health > 0']",
        "target_tags.blocked = ['State.Hidden']",
        "range = 5",
    ];
    for keys in mentions {
        let mut rig = Rig::new(&format!(
            "effects = {{ Hit.damage = 1, Burn.duration = 1 }}\nabilities.Plain = {{}}\n\
             abilities.Aimed = {{ {keys} }}\nabilities.Free = {{ {keys}, allow_self = true }}\n\
             templates.Unit.abilities = ['Plain', 'Aimed', 'Free']"
        ));
        let ((source, target), gone) = (rig.pair("Unit"), rig.spawn("Unit"));
        rig.world.despawn(gone).unwrap();
        gate(&mut rig, Code::TargetRequired, source, "Aimed", None);
        gate(&mut rig, Code::InvalidTarget, source, "Aimed", Some(source));
        gate(&mut rig, Code::InvalidTarget, source, "Aimed", Some(gone));
        rig.aim(source, "Plain", gone).expect("a target that is not needed is ignored");
        rig.aim(source, "Aimed", target).unwrap();
        rig.aim(target, "Free", target).unwrap();
    }
}

#[test]
fn requirements_make_six_comparisons_and_report_both_sides() {
    let cases = [
        ("< 10", [true, false, false]),
        ("<= 10", [true, true, false]),
        ("> 10", [false, false, true]),
        (">= 10", [false, true, true]),
        ("== 10", [false, true, false]),
        ("!= 10", [true, false, true]),
        ("== 10 within 0.5", [true, true, false]),
        ("!= 10 within 0.5", [false, false, true]),
    ];
    for ((comparison, passes), side) in cases.iter().flat_map(|c| [(c, "source"), (c, "target")]) {
        let mut rig = Rig::new(&format!(
            "abilities.A.requires = ['source.Health > 0', '{side}.Power {comparison}']\n\
             templates.Unit.abilities = ['A']"
        ));
        let (source, target) = rig.pair("Unit");
        let (party, subject) =
            if side == "source" { (source, Subject::Source) } else { (target, Subject::Target) };
        for (power, passes) in [9.5, 10.0, 11.0].into_iter().zip(passes) {
            rig.set(party, "Power", power);
            if *passes {
                rig.aim(source, "A", target).unwrap();
                continue;
            }
            let refusal = gate(&mut rig, Code::RequirementNotMet, source, "A", Some(target));
            assert_eq!((refusal.index, refusal.subject), (Some(1), Some(subject)));
            assert_eq!(refusal.about, rig.about_attribute("Power"));
            assert_eq!((refusal.observed, refusal.required), (Some(power), Some(10.0)));
        }
    }
}

const DETAILED: &str = r#"
templates.Unit.abilities = ["Strong", "Tagged", "Dear", "Near", "Scaled"]
templates.Bare.without = ["combat", "tags", "abilities"]
effects.Rich = { duration = 9, modifiers = [{ attribute = "Mana", add = 50 }] }
effects.Scale.damage = "target.Power"

[abilities]
Strong.requires = ["source.Health > 0", "target.Power > 0"]
Tagged.target_tags = { required = ["Kind", "State.Ready"], blocked = ["State.Stunned"] }
Dear.costs = { Count = 0, Mana = 60 }
Near.range = 5
Scaled.target = ["Scale"]
"#;

#[test]
fn what_cannot_be_read_is_named_with_its_party_and_entry() {
    let mut rig = Rig::new(DETAILED);
    let (source, bare) = (rig.spawn("Unit"), rig.spawn("Bare"));
    let refusal = gate(&mut rig, Code::MissingFragment, source, "Strong", Some(bare));
    assert_eq!((refusal.index, refusal.subject), (Some(1), Some(Subject::Target)));
    assert_eq!(refusal.about, rig.about_attribute("Power"));

    let refusal = rig.refused(Code::MissingFragment, |rig| rig.aim(source, "Scaled", bare));
    assert_eq!((refusal.index, refusal.subject), (Some(0), Some(Subject::Target)));
    assert_eq!(refusal.about, rig.about_attribute("Power"));

    let refusal = gate(&mut rig, Code::MissingFragment, source, "Tagged", Some(bare));
    assert_eq!((refusal.subject, refusal.about), (Some(Subject::Target), rig.about_tag("Kind")));
    gate(&mut rig, Code::MissingFragment, bare, "Dear", None);
    rig.refused(Code::MissingFragment, |rig| rig.grant(bare, "Dear"));
}

#[test]
fn every_required_tag_must_match_and_a_child_matches_its_parent() {
    let mut rig = Rig::new(DETAILED);
    let (source, target) = rig.pair("Unit");
    rig.add_tag(target, "Kind.Curse").unwrap();
    rig.add_tag(target, "State").unwrap();
    let refusal = gate(&mut rig, Code::MissingTag, source, "Tagged", Some(target));
    assert_eq!((refusal.index, refusal.about), (Some(1), rig.about_tag("State.Ready")));

    rig.add_tag(target, "State.Ready.Very").unwrap();
    rig.aim(source, "Tagged", target).unwrap();
    rig.add_tag(target, "State.Stunned.Hard").unwrap();
    let refusal = gate(&mut rig, Code::BlockedByTag, source, "Tagged", Some(target));
    assert_eq!((refusal.index, refusal.about), (Some(0), rig.about_tag("State.Stunned")));
}

#[test]
fn a_cost_is_paid_from_the_base() {
    let mut rig = Rig::new(DETAILED);
    let source = rig.spawn("Unit");
    rig.apply(source, "Rich").unwrap();
    let refusal = gate(&mut rig, Code::CannotAfford, source, "Dear", None);
    assert_eq!((refusal.index, refusal.about), (Some(1), rig.about_attribute("Mana")));
    assert_eq!((refusal.observed, refusal.required), (Some(50.0), Some(60.0)));
    rig.set(source, "Mana", 60.0);
    rig.activate(source, "Dear").unwrap();
    assert_eq!(rig.value(source, "Mana"), 50.0);
}

#[test]
fn range_takes_in_its_edge_and_reports_the_distance() {
    let mut rig = Rig::new(DETAILED);
    let (source, target) = (rig.spawn("Unit"), rig.spawn_at("Unit", 5.0));
    rig.aim(source, "Near", target).unwrap();
    rig.move_to(target, -5.5);
    let refusal = gate(&mut rig, Code::OutOfRange, source, "Near", Some(target));
    assert_eq!((refusal.observed, refusal.required), (Some(5.5), Some(5.0)));
}

#[test]
fn busy_names_what_is_running() {
    let mut rig = guarded();
    let source = rig.spawn("Unit");
    rig.activate(source, "Wait").unwrap();
    rig.advance(2.0);
    let refusal = gate(&mut rig, Code::Busy, source, "Guarded", None);
    assert_eq!(refusal.about, Some(About::Ability(rig.id("Wait"))));
    assert_eq!(refusal.remaining, Some(seconds(7.0)));
}

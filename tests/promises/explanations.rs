//! Every hit, heal and silent trigger of an entity that the host asks about can be explained.

use abilium::explain::{Cause, Explained, Explanation, StepKind, Test, Working};
use abilium::hecs::Entity;
use abilium::{Application, Damage, EventKind};

use crate::arena::catalog;
use crate::rig::{BASE, Rig, seconds};

const PACK: &str = r#"
attributes.Armor = { default = 4 }
attributes.Ward = { default = 3, min = 0 }
damage_types.Physical = { taken = "amount - target.Armor", absorbed_by = ["Ward"] }
damage_types.Fire = {}
templates.Unit.abilities = ["Slash", "Ignite"]
abilities.Slash = { target = ["Cut"] }
abilities.Ignite = { target = ["Burn"] }

[effects]
Cut = { let = { Swing = "source.Power * random(2, 3)" }, damage = "if(Swing > 0, Swing + 100, source.Mana)", damage_type = "Physical" }
Burn = { duration = 10, period = 1, stacking = { max = 5 }, let = { Heat = "source.Power" }, pulse = { damage = "Heat / 2" } }
Slam.damage = [{ type = "Physical", amount = 2 }, { type = "Fire", amount = "source.Power" }]
Prick.damage = 1
Mend.heal = "source.Power * 15"
Salve.modifiers = [{ attribute = "Health", add = 30 }]
Block = { duration = inf, intercepts = [{ on = "damage", amount = "amount - target.Power" }] }
Bubble = { duration = inf, absorb = { amount = 5 } }
Thorns = { duration = inf, triggers = [{ on = "damaged", to = "other", apply = "Lash" }] }
Lash = { modifiers = [{ attribute = "Count", add = 1 }], then = ["Prick"] }
Leech = { duration = inf, triggers = [{ on = "dealt_damage", apply = "Mend" }] }
"#;

fn duel(more: &str) -> (Rig, Entity, Entity) {
    let mut rig = Rig::new(&format!("{PACK}{more}"));
    let (hero, foe) = rig.pair("Unit");
    (rig, hero, foe)
}

fn last(rig: &Rig) -> Explanation {
    rig.runtime.explanations().last().unwrap().clone()
}

fn steps(explanation: &Explanation) -> Vec<(StepKind, f64)> {
    explanation.steps.iter().map(|step| (step.kind, step.after)).collect()
}

fn readings(working: &Working) -> Vec<(&str, f64)> {
    working.readings.iter().map(|it| (it.name.as_str(), it.value)).collect()
}

#[test]
fn a_hit_goes_from_its_formula_through_every_defence_to_health() {
    let (mut rig, hero, foe) = duel("");
    rig.apply(foe, "Block").unwrap();
    rig.apply(foe, "Bubble").unwrap();
    rig.set(foe, "Health", 60.0);
    rig.runtime.explain(foe);
    rig.aim(hero, "Slash", foe).unwrap();

    let hit = last(&rig);
    let formula = hit.steps[0].working.as_ref().unwrap();
    let roll = formula.readings[0].value;
    assert!((2.0..3.0).contains(&roll) && formula.readings[0].is_roll);
    assert_eq!(formula.formula, "if(Swing > 0, Swing + 100, source.Mana)");
    assert_eq!(
        readings(formula),
        [("random(2, 3)", roll), ("source.Power", 10.0), ("Swing", 10.0 * roll)]
    );
    let raw = 10.0 * roll + 100.0;
    assert_eq!(
        steps(&hit),
        [
            (StepKind::Amount, raw),
            (StepKind::Taken, raw - 4.0),
            (StepKind::Intercept(rig.id("Block")), raw - 14.0),
            (StepKind::Shield(rig.id("Bubble")), raw - 19.0),
            (StepKind::Absorption(rig.id("Ward")), raw - 22.0),
            (StepKind::Overkill, 60.0),
        ]
    );
    let [taken, block] = [1, 2].map(|at| readings(hit.steps[at].working.as_ref().unwrap()));
    assert_eq!(taken, [("amount", raw), ("target.Armor", 4.0)]);
    assert_eq!(block, [("amount", raw - 4.0), ("target.Power", 10.0)]);
    assert_eq!(
        hit.causes,
        [Cause::Effect(rig.id("Cut"), Some(hero)), Cause::Ability(rig.id("Slash"), Some(hero))]
    );
    assert_eq!(rig.events().iter().filter(|event| hit.is_of(event)).count(), 1);
}

#[test]
fn a_pulse_shows_what_it_captured_and_its_stacks() {
    let (mut rig, hero, foe) = duel("");
    rig.runtime.explain(hero);
    (0..3).for_each(|_| _ = rig.aim(hero, "Ignite", foe).unwrap());
    rig.set(hero, "Power", 99.0);
    rig.advance(1.5);

    let pulse = last(&rig);
    assert_eq!((pulse.entity, pulse.time), (foe, seconds(1.0)));
    assert_eq!(steps(&pulse), [(StepKind::Amount, 5.0), (StepKind::Stacks, 15.0)]);
    assert_eq!(readings(pulse.steps[0].working.as_ref().unwrap()), [("Heat", 10.0)]);
    assert_eq!(
        pulse.causes,
        [Cause::Pulse(rig.id("Burn"), Some(hero)), Cause::Ability(rig.id("Ignite"), Some(hero))]
    );
}

#[test]
fn each_part_has_an_explanation_even_if_it_comes_to_nothing() {
    let (mut rig, hero, foe) = duel("");
    rig.runtime.explain(foe);
    let slam = Application::of(rig.id("Slam")).by(hero);
    rig.edit().apply(foe, slam).unwrap();
    let parts: Vec<_> = rig.runtime.explanations().map(steps).collect();
    let blocked = vec![(StepKind::Amount, 2.0), (StepKind::Taken, -2.0), (StepKind::Floor, 0.0)];
    assert_eq!(parts, [blocked, vec![(StepKind::Amount, 10.0)]]);
}

#[test]
fn heals_show_what_did_not_fit() {
    let (mut rig, hero, _) = duel("");
    rig.runtime.explain(hero);
    rig.apply(hero, "Salve").unwrap();
    rig.apply(hero, "Mend").unwrap();
    let heals: Vec<_> = rig.runtime.explanations().map(steps).collect();
    assert_eq!(
        heals,
        [
            vec![(StepKind::Amount, 30.0)],
            vec![(StepKind::Amount, 150.0), (StepKind::Overheal, 70.0)]
        ]
    );
}

#[test]
fn the_chain_of_causes_passes_through_entities_that_are_not_explained() {
    let (mut rig, hero, foe) = duel("");
    rig.apply(foe, "Thorns").unwrap();
    rig.runtime.explain(hero);
    rig.aim(hero, "Ignite", foe).unwrap();
    rig.advance(1.0);
    let origin =
        [Cause::Pulse(rig.id("Burn"), Some(hero)), Cause::Ability(rig.id("Ignite"), Some(hero))];
    let thorns = [
        Cause::Effect(rig.id("Prick"), Some(foe)),
        Cause::Effect(rig.id("Lash"), Some(foe)),
        Cause::Trigger(rig.id("Thorns"), foe),
    ];
    assert_eq!(last(&rig).causes, [&thorns[..], &origin].concat());

    // A pulse's source hears of it only once timed work is over.
    let thorns = rig.id("Thorns");
    rig.edit().remove_effect(foe, thorns).unwrap();
    rig.apply(hero, "Leech").unwrap();
    rig.advance(1.0);
    let leech = [Cause::Effect(rig.id("Mend"), Some(hero)), Cause::Trigger(rig.id("Leech"), hero)];
    assert_eq!(last(&rig).causes, [leech, origin].concat());
}

/// What stopped the last trigger or intercept of `Guard`, after two pricks.
fn test_that_stops(guard: &str) -> (&'static str, usize, Test) {
    let (mut rig, hero, _) = duel(&format!("Guard = {{ duration = inf, {guard} }}"));
    rig.apply(hero, "Guard").unwrap();
    rig.add_tag(hero, "State.Hidden").unwrap();
    rig.runtime.explain(hero);
    rig.apply(hero, "Prick").unwrap();
    rig.advance(1.0);
    rig.apply(hero, "Prick").unwrap();
    let silence = rig.runtime.explanations().rev().find_map(|it| match &it.what {
        Explained::Silence { list, position, test, .. } => Some((*list, *position, test.clone())),
        _ => None,
    });
    silence.unwrap_or_else(|| panic!("nothing stopped {guard}"))
}

#[test]
fn a_silent_trigger_names_the_test_that_stopped_it() {
    let trigger =
        |keys: &str| test_that_stops(&format!(r#"triggers = [{{ on = "damaged", {keys} }}]"#)).2;
    assert_eq!(trigger(r#"tags = ["Kind.Curse"], apply = "Salve""#), Test::Tags);
    assert_eq!(trigger(r#"cooldown = 3, apply = "Salve""#), Test::Cooldown(seconds(2.0)));
    assert_eq!(
        trigger(r#"cooldown = "source.Power", apply = "Salve""#),
        Test::Cooldown(seconds(9.0))
    );
    assert_eq!(trigger(r#"apply = "Prick""#), Test::OwnChain);
    let Test::Chance { chance, roll, .. } = trigger(r#"chance = 0.0001, apply = "Salve""#) else {
        panic!()
    };
    assert!(chance == 0.0001 && (chance..1.0).contains(&roll));
    let Test::When(when) = trigger(r#"when = "source.Health < param.amount", apply = "Salve""#)
    else {
        panic!()
    };
    assert_eq!(readings(&when), [("source.Health", 98.0), ("param.amount", 1.0)]);

    let paused =
        r#"paused_by = ["State.Hidden"], triggers = [{ on = "damaged", apply = "Salve" }]"#;
    assert_eq!(test_that_stops(paused), ("triggers", 0, Test::Paused));
    let both = r#"triggers = [{ on = "died", apply = "Salve" }],
        intercepts = [{ on = "healing", amount = 0 }, { on = "damage", types = ["Fire"], amount = 0 }]"#;
    assert_eq!(test_that_stops(&both.replace('\n', "")), ("intercepts", 1, Test::Types));
}

#[test]
fn nothing_is_kept_for_others_or_for_what_is_undone() {
    let (mut rig, hero, foe) = duel("");
    let bystander = rig.spawn("Unit");
    rig.runtime.explain(bystander);
    rig.aim(hero, "Ignite", foe).unwrap();
    rig.advance(1.0);
    rig.runtime.explain(foe);
    let slash = rig.activation("Slash").on(foe);
    rig.edit().preview(hero, slash).unwrap();
    assert_eq!(rig.runtime.explanations().len(), 0);

    rig.edit().damage(foe, Damage::of(1.0)).unwrap();
    let arena = &mut *rig;
    let checkpoint = arena.runtime.checkpoint(&mut arena.world).unwrap();
    arena.advance(2.0);
    arena.runtime.rewind(&mut arena.world, &checkpoint).unwrap();
    arena.advance(1.0);
    arena.runtime.stop_explaining(foe);
    arena.advance(1.0);
    let kept: Vec<_> = arena.runtime.explanations().map(|it| (it.number, it.causes[0])).collect();
    assert_eq!(
        kept,
        [(0, Cause::Damage(Some(foe))), (3, Cause::Pulse(arena.id("Burn"), Some(hero)))]
    );
}

#[test]
fn a_refused_activation_leaves_no_explanation() {
    let pack = r#"Hex = { duration = 1, blocked_by = ["State.Hidden"] }
        [abilities.Combo]
        target = ["Prick", "Hex"]"#;
    let (mut rig, hero, foe) = duel(pack);
    rig.grant(hero, "Combo").unwrap();
    rig.add_tag(foe, "State.Hidden").unwrap();
    rig.runtime.explain(foe);
    rig.aim(hero, "Combo", foe).unwrap_err();
    assert_eq!(rig.runtime.explanations().len(), 0);
}

#[test]
fn explaining_outlasts_a_patch_a_despawn_that_is_rewound_and_many_hits_and_renumbers_no_event() {
    let (mut rig, _, foe) = duel("");
    rig.runtime.explain(foe);
    let arena = &mut *rig;
    arena
        .runtime
        .patch(&mut arena.world, catalog(&format!("{BASE}{PACK}Added.damage = 2")))
        .unwrap();
    let checkpoint = arena.runtime.checkpoint(&mut arena.world).unwrap();
    arena.world.despawn(foe).unwrap();
    arena.advance(0.1);
    arena.runtime.rewind(&mut arena.world, &checkpoint).unwrap();

    rig.runtime.unsubscribe(EventKind::ALL);
    rig.runtime.subscribe(&[EventKind::Damaged]);
    (0..5000).for_each(|_| rig.edit().damage(foe, Damage::of(0.001)).unwrap());
    assert_eq!((rig.runtime.explanations().len(), last(&rig).number), (4096, 4999));
    assert!(rig.events().iter().map(|event| event.sequence).eq(0..5000));
}

#[test]
fn a_formula_lists_only_what_it_read_and_spells_its_logic() {
    let (mut rig, hero, _) = duel(
        r#"Jab.let = { Near = "(source.Power + 1) * (source.Armor + 1)", Far = "(source.Ward + 1) * (source.Mana + 1)" }
        Jab.damage = "if(Near > 1 and not has(source, State.Hidden) or Far < 0, Near, 0)""#,
    );
    rig.runtime.explain(hero);
    rig.apply(hero, "Jab").unwrap();
    let working = last(&rig).steps[0].working.clone().unwrap();
    assert_eq!(
        working.formula,
        "if((Near > 1 and (not has(source, State.Hidden))) or Far < 0, Near, 0)"
    );
    let read = [
        ("source.Power", 10.0),
        ("source.Armor", 4.0),
        ("Near", 55.0),
        ("has(source, State.Hidden)", 0.0),
    ];
    assert_eq!(readings(&working), read);
}

#[test]
fn a_heal_that_overflows_has_finite_steps() {
    let (mut rig, hero, _) =
        duel(r#"Swell.modifiers = [{ attribute = "Health", multiply = 1e308 }]"#);
    rig.runtime.explain(hero);
    rig.apply(hero, "Swell").unwrap();
    assert_eq!(steps(&last(&rig)), [(StepKind::Amount, f64::MAX), (StepKind::Overheal, 100.0)]);
}

#[test]
fn a_pulse_keeps_its_cause_when_it_sets_off_a_partial_pulse_of_the_same_effect() {
    let (mut rig, hero, foe) = duel(
        "Fade = { duration = 3, period = 2, partial_pulse = true, pulse = 'Snuff' }
         Snuff = { instances = [{ effect = 'Fade', set = 0 }], damage = 1 }",
    );
    let fade = rig.runtime.catalog().effect("Fade").unwrap();
    rig.edit().apply(foe, Application::of(fade).by(hero)).unwrap();
    rig.advance(1.0);
    rig.apply(foe, "Fade").unwrap();
    rig.runtime.explain(foe);
    rig.advance(1.0);
    let causes: Vec<_> = rig.runtime.explanations().map(|it| it.causes[0]).collect();
    assert_eq!(causes, [Cause::Pulse(fade, Some(foe)), Cause::Pulse(fade, Some(hero))]);
}

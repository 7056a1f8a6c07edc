//! `terms`, `can_use` and the facts of a definition.

use abilium::hecs::Entity;
use abilium::{AbilityId, AbilityTerms, Activation, Code, Time};

use crate::arena::catalog;
use crate::rig::{Rig, seconds};

const PACK: &str = r#"
templates.Unit.abilities = ["Bolt", "Bare", "Drain", "Finish", "Draw", "Rally", "Wild", "Stance"]

[effects]
Hit.damage = 1
Stun = { duration = 1, tags = ["Kind.Curse"], grant_tags = ["State.Stunned"], stacking.max = 4 }
Hex = { clock = "Turn", duration = 2, stacking.max = "source.Power" }
Guard.duration = inf

[abilities]
Bare = {}
Drain = { costs = { Health = "target.Power", Mana = 40 } }
Finish = { requires = ["target.Health < 20", "source.Mana >= 40"], target_tags.required = ["State.Hidden"] }
Draw = { hold = { min = 0.5 }, costs.Mana = "5 + 10 * param.held", area = { radius = 9, width = 2 }, target = ["Hit"] }
Rally = { clock = "Turn", cooldown = "0.25 * source.Power", area = { radius = 4, angle = 90 }, target = ["Hit"] }
Wild = { cooldown = "random(2, 4)" }
Stance = { toggle = true, costs.Mana = 50, self = ["Guard"] }

[abilities.Bolt]
parameters.Rank = 1
costs = { Mana = "2 * source.Power * param.Rank", Health = 5 }
cast = "15 / source.Power"
cooldown = "80 / source.Power"
group = { name = "Global", cooldown = 1 }
range = "3 * source.Power"
area = { radius = "source.Power / 2", max_targets = "0.35 * source.Power" }
affects = "foes"
source_tags.blocked = ["State.Stunned"]
target = ["Hit"]
"#;

fn pair() -> (Rig, Entity, Entity) {
    let mut rig = Rig::new(PACK);
    let (hero, foe) = rig.pair("Unit");
    (rig, hero, foe)
}

fn terms(rig: &mut Rig, source: Entity, activation: Activation) -> AbilityTerms {
    rig.untouched_by(|rig| rig.runtime.view(&rig.world).terms(source, activation)).unwrap()
}

fn usable(rig: &Rig, source: Entity, ability: &str) -> Result<(), Code> {
    rig.runtime.view(&rig.world).can_use(source, rig.activation(ability)).map_err(|it| it.code)
}

#[test]
fn terms_follow_attributes_and_parameters_and_are_what_is_charged() {
    let (mut rig, hero, foe) = pair();
    let (bolt, mana, health) = (rig.activation("Bolt"), rig.id("Mana"), rig.id("Health"));
    let it = terms(&mut rig, hero, bolt.clone());
    assert_eq!(it.costs(), [(mana, 20.0), (health, 5.0)]);
    assert_eq!([it.cast(), it.cooldown(), it.group_cooldown()], [1.5, 8.0, 1.0].map(seconds));
    assert_eq!((it.range(), it.area_radius(), it.max_targets()), (Some(30.0), Some(5.0), Some(3)));

    rig.aim(hero, "Bolt", foe).unwrap();
    rig.advance(1.5);
    assert_eq!(rig.value(hero, "Mana"), 30.0);
    assert_eq!(rig.read(hero, |it| it.grant(bolt.ability())).unwrap().cooldown, it.cooldown());

    rig.set(hero, "Power", 20.0);
    let ranked = bolt.with(rig.id("Rank"), 3.0);
    let it = terms(&mut rig, hero, ranked);
    assert_eq!((it.costs()[0].1, it.cooldown()), (120.0, seconds(4.0)), "no gate is asked");
}

#[test]
fn an_ability_with_no_keys_has_empty_terms() {
    let (mut rig, hero, _) = pair();
    let bare = rig.activation("Bare");
    let it = terms(&mut rig, hero, bare);
    assert_eq!((it.costs(), it.cast(), it.cooldown()), (&[][..], Time::ZERO, Time::ZERO));
    assert_eq!((it.range(), it.area_radius(), it.max_targets()), (None, None, None));
}

#[test]
fn terms_cover_targets_rolls_holds_and_clocks() {
    let (mut rig, hero, foe) = pair();
    rig.set(foe, "Power", 33.0);
    let [drain, wild, draw, rally] =
        ["Drain", "Wild", "Draw", "Rally"].map(|it| rig.activation(it));
    assert_eq!(terms(&mut rig, hero, drain.clone()).costs()[0].1, 10.0);
    assert_eq!(terms(&mut rig, hero, drain.on(foe)).costs()[0].1, 33.0);
    let wild = terms(&mut rig, hero, wild);
    assert_eq!(wild.cooldown(), seconds(3.0));
    let held = draw.clone().with(rig.id("held"), 2.0);
    let draw = terms(&mut rig, hero, draw);
    assert_eq!((draw.costs()[0].1, draw.cast()), (5.0, seconds(0.5)));
    assert_eq!(terms(&mut rig, hero, held).costs()[0].1, 25.0);
    assert_eq!(terms(&mut rig, hero, rally).cooldown(), seconds(3.0));
}

#[test]
fn a_button_says_why_it_is_grey() {
    let (mut rig, hero, foe) = pair();
    assert_eq!(usable(&rig, hero, "Bolt"), Ok(()));
    rig.aim(hero, "Bolt", foe).unwrap();
    assert_eq!(usable(&rig, hero, "Bare"), Err(Code::Busy));
    [1.5, 2.0].into_iter().for_each(|seconds| rig.advance(seconds));
    let why = rig.runtime.view(&rig.world).can_use(hero, rig.activation("Bolt")).unwrap_err();
    assert_eq!((why.code, why.remaining), (Code::OnCooldown, Some(seconds(6.0))));
    rig.advance(6.0);
    rig.set(hero, "Mana", 19.0);
    let why = rig.runtime.view(&rig.world).can_use(hero, rig.activation("Bolt")).unwrap_err();
    assert_eq!(
        (why.code, why.observed, why.required),
        (Code::CannotAfford, Some(19.0), Some(20.0))
    );
    rig.set(hero, "Mana", 50.0);
    rig.apply(hero, "Stun").unwrap();
    let why = rig.runtime.view(&rig.world).can_use(hero, rig.activation("Bolt")).unwrap_err();
    assert_eq!(why.about, rig.about_tag("State.Stunned"));
    rig.edit().kill(hero, None).unwrap();
    assert_eq!(usable(&rig, hero, "Bare"), Err(Code::Dead));
}

#[test]
fn only_what_reads_the_target_is_passed_over() {
    let (mut rig, hero, foe) = pair();
    assert_eq!(["Drain", "Finish", "Rally"].map(|it| usable(&rig, hero, it)), [Ok(()); 3]);
    rig.move_to(foe, 99.0);
    let (view, bolt) = (rig.runtime.view(&rig.world), rig.activation("Bolt").on(foe));
    assert_eq!(view.can_use(hero, bolt.clone()), Ok(()));
    assert_eq!(view.can_activate(hero, bolt).unwrap_err().code, Code::OutOfRange);
    assert_eq!(view.can_use(hero, rig.activation("Finish").on(foe)).unwrap_err().index, Some(0));

    rig.set(hero, "Mana", 39.0);
    assert_eq!(usable(&rig, hero, "Drain"), Err(Code::CannotAfford));
    let why = rig.runtime.view(&rig.world).can_use(hero, rig.activation("Finish")).unwrap_err();
    assert_eq!((why.index, why.observed), (Some(1), Some(39.0)));
}

#[test]
fn a_toggle_that_is_on_can_always_be_turned_off() {
    let (mut rig, hero, _) = pair();
    rig.activate(hero, "Stance").unwrap();
    assert_eq!((rig.value(hero, "Mana"), usable(&rig, hero, "Stance")), (0.0, Ok(())));
}

#[test]
fn every_query_refuses_bad_input() {
    let (mut rig, hero, gone) = pair();
    rig.world.despawn(gone).unwrap();
    let foreign: AbilityId = catalog("abilities.Other = {}").ability("Other").unwrap();
    let view = rig.runtime.view(&rig.world);
    for (source, activation, code) in [
        (gone, rig.activation("Bolt"), Code::InvalidEntity),
        (hero, Activation::of(foreign), Code::ForeignId),
        (hero, rig.activation("Bolt").with(rig.id("Rank"), f64::NAN), Code::NotFinite),
    ] {
        assert_eq!(view.can_use(source, activation.clone()).unwrap_err().code, code);
        assert_eq!(view.terms(source, activation.clone()).unwrap_err().code, code);
        assert_eq!(view.tooltip(source, activation).unwrap_err().code, code);
    }
}

#[test]
fn definitions_give_their_shapes_clocks_and_stacks() {
    let rig = Rig::new(PACK);
    let catalog = rig.runtime.catalog();
    let abilities = ["Draw", "Rally", "Bolt"].map(|it| catalog.ability_info(rig.id(it)).unwrap());
    assert_eq!(
        abilities.each_ref().map(|it| (
            it.has_hold(),
            it.clock(),
            it.area_angle(),
            it.area_width()
        )),
        [
            (true, None, None, Some(2.0)),
            (false, Some("Turn"), Some(90.0), None),
            (false, None, None, None)
        ]
    );
    let effects = ["Stun", "Hex", "Hit"].map(|it| catalog.effect_info(rig.id(it)).unwrap());
    assert_eq!(
        effects.map(|it| (it.is_persistent(), it.max_stacks(), it.clock())),
        [(true, Some(4), None), (true, None, Some("Turn")), (false, Some(1), None)]
    );
    assert_eq!(effects[0].tags(), [rig.id("Kind.Curse")]);
}

//! A tooltip's lines and totals.

use abilium::{Estimate, Quantity, Subject, Tooltip};

use crate::rig::Rig;

const PACK: &str = r#"
templates.Unit.abilities = ["Bolt"]
damage_types.Fire.taken = "amount * (1 - target.Power / 100)"

[effects]
Hit = { damage = "random(10, 20)", damage_type = "Fire" }
Die.damage = "floor(random(1, 7))"
Crit.damage = "if(random(0, 1) < 0.1, 20, 10)"
Burn = { duration = 7, period = 2, pulse.damage = 5 }
Plague = { duration = inf, period = 1, pulse.damage = 1 }
Mend.heal = "random(4, 8)"
Charged.damage = "3 + 10 * param.held"
Sized.damage = "param.Size"
Ward = { duration = 9, absorb.amount = "3 * source.Power", modifiers = [{ attribute = "Power", percent = 25 }] }

[abilities]
Bolt = { cooldown = 8, costs.Mana = 50, deliver = "host", self = ["Ward"], target = ["Hit", "Burn"] }
Roll.target = ["Die"]
Stab.target = ["Crit"]
Curse.target = ["Plague"]
Beam.channel = { duration = 3, period = 1, self = ["Mend"], target = ["Die"] }
Draw = { hold.max = 2, target = ["Charged"] }
Vague.target = ["Sized"]
Nova.self = [{ effect = "Hit", area.radius = 5, affects = "foes" }]
"#;

fn ends(it: Estimate) -> [f64; 3] {
    [it.least, it.usual, it.greatest]
}

fn unaimed(ability: &str) -> Tooltip {
    let mut rig = Rig::new(PACK);
    let hero = rig.spawn("Unit");
    rig.untouched_by(|rig| rig.runtime.view(&rig.world).tooltip(hero, rig.activation(ability)))
        .unwrap()
}

#[test]
fn each_number_has_a_line_even_on_cooldown() {
    let mut rig = Rig::new(PACK);
    let hero = rig.spawn("Unit");
    let read =
        |rig: &Rig| rig.runtime.view(&rig.world).tooltip(hero, rig.activation("Bolt")).unwrap();
    let tooltip = read(&rig);
    let lines = tooltip
        .lines()
        .iter()
        .map(|it| (it.effect, it.recipient, it.quantity, it.amount.usual, it.times.usual));
    let [ward, hit, burn] = ["Ward", "Hit", "Burn"].map(|it| rig.id(it));
    assert_eq!(
        lines.collect::<Vec<_>>(),
        [
            (ward, Subject::Source, Quantity::Duration, 9.0, 1.0),
            (ward, Subject::Source, Quantity::Percent(rig.id("Power")), 25.0, 1.0),
            (ward, Subject::Source, Quantity::Shield, 30.0, 1.0),
            (hit, Subject::Target, Quantity::Damage(Some(rig.id("Fire"))), 15.0, 1.0),
            (burn, Subject::Target, Quantity::Duration, 7.0, 1.0),
            (burn, Subject::Target, Quantity::Damage(None), 5.0, 3.0),
        ]
    );
    rig.activate(hero, "Bolt").unwrap();
    assert_eq!(ends(read(&rig).damage()), [25.0, 30.0, 35.0]);
}

#[test]
fn with_a_target_damage_is_after_taken() {
    let mut rig = Rig::new(PACK);
    let (hero, foe) = rig.pair("Unit");
    rig.set(foe, "Power", 50.0);
    let tooltip = rig.runtime.view(&rig.world).tooltip(hero, rig.activation("Bolt").on(foe));
    assert_eq!(ends(tooltip.unwrap().damage()), [20.0, 22.5, 25.0]);
}

#[test]
fn the_ends_of_dice_and_critical_hits_are_exact() {
    assert_eq!(ends(unaimed("Roll").damage()), [1.0, 4.0, 6.0]);
    assert_eq!(ends(unaimed("Stab").damage()), [10.0, 10.0, 20.0]);
}

#[test]
fn a_channel_counts_each_pulse_and_an_endless_effect_has_no_total() {
    let beam = unaimed("Beam");
    assert_eq!(
        (ends(beam.damage()), ends(beam.healing())),
        ([3.0, 12.0, 18.0], [12.0, 18.0, 24.0])
    );
    let curse = unaimed("Curse");
    assert_eq!((curse.lines().len(), ends(curse.damage())), (1, [f64::INFINITY; 3]));
}

#[test]
fn a_blast_around_the_source_is_damage_to_its_foes() {
    assert_eq!(ends(unaimed("Nova").damage()), [10.0, 15.0, 20.0]);
}

#[test]
fn parameters_come_from_the_activation() {
    let mut rig = Rig::new(PACK);
    let hero = rig.spawn("Unit");
    let view = rig.runtime.view(&rig.world);
    let usual = |activation| {
        view.tooltip(hero, activation).map(|it| it.damage().usual).map_err(|it| it.code)
    };
    assert_eq!(usual(rig.activation("Draw")), Ok(3.0));
    assert_eq!(usual(rig.activation("Draw").with(rig.id("held"), 2.0)), Ok(23.0));
    assert_eq!(usual(rig.activation("Vague")), Err(abilium::Code::MissingParameter));
    assert_eq!(usual(rig.activation("Vague").with(rig.id("Size"), 7.0)), Ok(7.0));
}

//! Definitions built in Rust play exactly like those from a file.

use abilium::definitions::{
    Ability, Attribute, Channel, Charges, Death, Definitions, Effect, Modifier, Occasion, Party,
    Regen, Stacking, Template, Trigger,
};
use abilium::{Catalog, Runtime};

use crate::arena::catalog;
use crate::rig::Rig;

const PACK: &str = r#"
death.health = "Health"
attributes = { Health = { default = 100, min = 0 }, Mana = { default = 50 }, Power = {} }
templates.Unit = { abilities = ["Beam"], effects = ["Thorns"], regen = [{ attribute = "Mana", amount = 1, every = 2 }] }

[effects]
Hit.damage = "random(5, 6) + source.Power"
Rage = { duration = 9, stacking.max = 2, modifiers = [{ attribute = "Power", add = 3 }] }
Thorns = { duration = inf, triggers = [{ on = "damaged", apply = "Hit", to = "other" }] }

[abilities.Beam]
costs.Mana = 10
charges = { max = 2, recovery = 30 }
self = ["Rage"]
channel = { duration = 2, period = 1, target = ["Hit"] }
"#;

fn definitions() -> Definitions {
    let rage = Effect::new().duration(9).stacking(Stacking::new().max(2));
    let thorns = Trigger::new(Occasion::Damaged, "Hit").to(Party::Other);
    let beam = Ability::new().cost("Mana", 10).charges(Charges::new(2, 30)).on_self(["Rage"]);
    let unit = Template::new().abilities(["Beam"]).effects(["Thorns"]);
    Definitions::new()
        .template("Unit", unit.regen([Regen::new("Mana", 1, 2)]))
        .ability("Beam", beam.channel(Channel::new(2, 1).on_target(["Hit"])))
        .effect("Thorns", Effect::new().duration(f64::INFINITY).triggers([thorns]))
        .effect("Rage", rage.modifiers([Modifier::new("Power").add(3)]))
        .effect("Hit", Effect::new().damage("random(5, 6) + source.Power"))
        .attribute("Power", Attribute::new())
        .attribute("Mana", Attribute::new().default(50))
        .attribute("Health", Attribute::new().default(100).min(0))
        .death(Death::new("Health"))
}

#[test]
fn a_fight_gives_the_same_events_and_hash() {
    let play = |catalog| {
        let mut rig = Rig::of(Runtime::builder(catalog));
        let (source, target) = rig.pair("Unit");
        for _ in 0..2 {
            rig.aim(source, "Beam", target).unwrap();
            rig.advance(2.0);
        }
        assert_eq!(rig.value(source, "Mana"), 31.0 + 1.0);
        assert!((58.0..=62.0).contains(&rig.value(target, "Health")));
        (rig.hash(), rig.events())
    };
    assert_eq!(play(Catalog::new(definitions()).unwrap()), play(catalog(PACK)));
}

#[test]
fn their_mistakes_are_all_reported_with_suggestions() {
    let flawed = definitions().ability("Bad", Ability::new().cost("Manna", 1).on_self(["Rag"]));
    let error = Catalog::new(flawed).unwrap_err();
    let mut suggestions: Vec<_> =
        error.diagnostics().iter().map(|found| found.suggestion()).collect();
    suggestions.sort_unstable();
    assert_eq!(suggestions, [Some("Mana"), Some("Rage")]);
}

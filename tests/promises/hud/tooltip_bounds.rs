//! What really lands lies within a tooltip's bounds, and is its usual amount when nothing is drawn.

use abilium::{Estimate, Runtime};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::arena::{Arena, catalog};

/// `@` stands for an amount.
const PACK: &str = r#"
death.health = "Health"
attributes = { Health = { default = 1e6, min = 0 }, Power = { default = 10 } }
damage_types.Fire.taken = "amount * 100 / (100 + target.Power)"
templates.Unit = {}

[effects]
Hit = { damage = "@", damage_type = "Fire" }
Mend.heal = "@"
Split.damage = [{ amount = "@", type = "Fire" }, { amount = "2 + @" }]
Leech = { damage = "@", then = [{ effect = "Share", to = "source" }] }
Share.heal = "0.5 * param.amount"
Echo = { let.Roll = "@", damage = "Roll", then = [{ effect = "Sized", with.Size = "2 * Roll" }] }
Sized.damage = "param.Size"
Maybe = { when = "@ > 6", damage = 7 }
Burn = { duration = "2 + @", period = 2, pulse = { damage = "@", damage_type = "Fire" } }
Sting = { duration = 5, period = 2, pulse_on_apply = true, pulse.damage = "@" }
Rot = { duration = 7, period = "1 + @ / 8", partial_pulse = true, pulse.damage = "@" }
Sap = { duration = 4, period = 1, pulse = "Leech" }
Bomb = { let.Roll = "@", duration = 3, on_expire = { effect = "Sized", with.Size = "Roll" }, on_end = "Hit" }
Bleed = { duration = 4, period = 1, stacking.max = 3, pulse.damage = "@" }
Fade = { duration = 4, period = 1, stacking = { max = 3, expiry = "one" }, pulse.damage = "@" }
Wane = { duration = 5, period = 2, stacking = { max = 3, expiry = "one" }, pulse.damage = "@" }
Barbs = { duration = 4, period = 1, stacking = { max = 3, expiry = "each" }, pulse.damage = "@" }
Long = { duration = 3, period = 2, stacking.duration = "extend", pulse.damage = "@" }
Blight = { duration = 10, period = 1, stacking.duration = "pandemic", pulse.damage = "@" }
Venom = { clock = "Turn", duration = 2.5, period = 1, pulse.damage = "@" }
Gash = { damage = "@", then = ["Bleed"] }
EndTurn.tick = ["Turn"]

[abilities]
Plain.target = ["Hit", "Mend"]
Parts.target = ["Split"]
Thens.target = ["Leech", "Echo", "Maybe"]
Flurry.target = [{ effect = "Hit", times = "@ / 3" }]
Dot.target = ["Burn", "Sting"]
Hasted.target = ["Rot"]
Sapping.target = ["Sap"]
Fuse.target = ["Bomb"]
Stacked.target = [{ effect = "Bleed", stacks = "@ / 3" }]
Fading.target = [{ effect = "Fade", stacks = 3 }]
Waning.target = [{ effect = "Wane", stacks = 3 }]
Barbed.target = [{ effect = "Barbs", stacks = 2 }]
Repeated.target = [{ effect = "Bleed", times = 5 }]
Extended.target = [{ effect = "Long", times = 2 }]
Renewed.target = [{ effect = "Blight", times = 3 }]
Followed.target = [{ effect = "Gash", times = 2 }]
Turns.target = ["Venom"]
Rending.channel = { duration = 6, period = 1.5, target = ["Gash"] }
Arrow = { deliver = "host", target = ["Hit", "Burn"] }
Beam = { cast = 1, target = ["Hit"], channel = { duration = "1 + @", period = 1.5, self = ["Mend"], target = ["Leech"] } }
"#;

/// Uses each ability on a fresh pair, and gives its name, its tooltip's totals and what landed.
fn outcomes(amount: &str, seed: u64) -> Vec<(String, Estimate, f64)> {
    let catalog = catalog(&PACK.replace('@', &format!("({amount})")));
    let mut arena = Arena::of(Runtime::builder(catalog.clone()).seed(seed).build().unwrap());
    let mut fights = Vec::new();
    for ability in catalog.ids::<abilium::AbilityId>() {
        let (hero, foe) = (arena.spawn("Unit"), arena.spawn("Unit"));
        let activation = abilium::Activation::of(ability).on(foe);
        let tooltip = arena.runtime.view(&arena.world).tooltip(hero, activation.clone()).unwrap();
        arena.edit().grant(hero, ability).unwrap();
        fights.push((ability, activation, hero, foe, tooltip));
    }
    arena.runtime.subscribe(&[abilium::EventKind::Damaged, abilium::EventKind::Healed]);
    for (_, activation, hero, foe, _) in &fights {
        arena.edit().activate(*hero, activation.clone()).unwrap();
        for payload in arena.runtime.drain_payloads().collect::<Vec<_>>() {
            arena.edit().land(&payload, *foe).unwrap();
        }
        for _ in 0..4 {
            arena.edit().apply(*foe, catalog.effect("EndTurn").unwrap()).unwrap();
        }
    }
    (0..60).for_each(|_| arena.advance(1.0));
    let events: Vec<_> = arena.runtime.drain_events().collect();
    let mut outcomes = Vec::new();
    for (ability, _, hero, foe, tooltip) in fights {
        let (mut damage, mut healing) = (0.0, 0.0);
        for event in events.iter().filter(|it| [hero, foe].contains(&it.entity)) {
            match event.what {
                abilium::Happening::Damaged { amount, .. } => damage += amount,
                abilium::Happening::Healed { amount, .. } => healing += amount,
                _ => {}
            }
        }
        let name = catalog.name(ability).unwrap();
        outcomes.push((format!("{name}'s damage"), tooltip.damage(), damage));
        outcomes.push((format!("{name}'s healing"), tooltip.healing(), healing));
    }
    outcomes
}

/// A tooltip's ends have nine figures.
const ROUNDING: f64 = 1e-5;

#[test]
fn with_no_draws_the_tooltip_is_what_lands() {
    for amount in ["source.Power", "4", "7.5"] {
        let mut wrong = outcomes(amount, 0);
        // Applications at different moments that join one instance have only bounds.
        wrong.retain(|(name, ..)| name != "Rending's damage");
        wrong.retain(|(_, told, landed)| {
            [told.least, told.usual, told.greatest].iter().any(|it| (it - landed).abs() > ROUNDING)
        });
        assert!(wrong.is_empty(), "with {amount}: {wrong:?}");
    }
}

/// Formulas from 0 to 15.
fn amounts() -> impl Strategy<Value = String> {
    let roll = (0..6, 1..10).prop_map(|(low, span)| format!("random({low}, {})", low + span));
    let shapes = [
        "A",
        "floor(A)",
        "(A + B) / 2",
        "abs(A - B)",
        "max(A, B)",
        "A * B / 15",
        "A / (1 + B)",
        "if(A > 5, B, 1)",
        "sqrt(A * B)",
        "pow(A - 5, 2) / 7",
        "clamp(A - B, 0, 9)",
    ];
    (proptest::sample::select(shapes.to_vec()), roll.clone(), roll)
        .prop_map(|(shape, a, b)| shape.replace('A', &a).replace('B', &b))
}

#[test]
fn what_lands_is_within_the_bounds() {
    let config =
        Config { cases: 48, max_shrink_iters: 0, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let checked = runner.run(&(amounts(), any::<u64>()), |(amount, seed)| {
        let mut wrong = outcomes(&amount, seed);
        wrong.retain(|(_, told, landed)| {
            let bounds = told.least - ROUNDING..=told.greatest + ROUNDING;
            !(bounds.contains(landed) && bounds.contains(&told.usual) && told.greatest.is_finite())
        });
        prop_assert!(wrong.is_empty(), "{wrong:?}");
        Ok(())
    });
    checked.unwrap();
}

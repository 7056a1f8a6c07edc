//! Changes that nobody listens to may take a shorter path. It gives the same answers and state.

use abilium::hecs::Entity;
use abilium::{Application, Code, Damage, EventKind, Runtime, Team};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::arena::{Arena, catalog};
use crate::rig::Rig;

/// Plain definitions, and for each one a near miss that must take the long way.
const PACK: &str = r#"
tags = ["Stunned", "Fire", "Dead"]
death = { health = "Health", tag = "Dead" }
damage_types = { Armored.taken = "amount - target.Armor", Warded.absorbed_by = ["Mana"] }

[attributes]
Health = { default = 40, min = 0, max = "MaxHealth" }
MaxHealth = { default = 50 }
Mana = { default = 20, min = 2, max = 30 }
Rage = { default = 9 }
Spirit = { default = 9, max = 12 }
Breath = { default = 9, min = 0, max = 20 }
Stamina = { default = 9, min = 1, max = "MaxHealth" }
Focus = { domain = "combat", default = 9, min = "Armor" }
Armor = { domain = "combat", default = 2 }
Power = { domain = "combat", default = 3, min = 0, max = 20 }
Speed = { domain = "support", default = 1 }

[effects]
Hit = { damage = 10, tags = ["Fire"] }
Graze.damage = -1
Scaled.damage = "source.Power / (target.Rage - 1)"
Tuned.damage = "param.Level"
Cut = { damage = 5, damage_type = "Armored" }
Zap = { damage = 5, damage_type = "Warded" }
Picky = { damage = 5, blocked_by = ["Stunned"] }
Might = { duration = 2, modifiers = [{ attribute = "Power", add = 7 }] }
Haste = { duration = inf, tags = ["Fire"], modifiers = [{ attribute = "Speed", multiply = 1e200 }] }
Clarity = { duration = 1.5, modifiers = [{ attribute = "Spirit", percent = 50 }] }
Calm = { duration = 1, modifiers = [{ attribute = "Focus", set = 0 }] }
Frail = { duration = 1, modifiers = [{ attribute = "MaxHealth", add = -30 }] }
Burn = { duration = 3, period = 0.5, pulse.damage = "source.Power" }
Singe = { duration = 2.2, period = 1, tags = ["Fire"], stacking.max = 2, pulse.damage = 3 }
Rot = { duration = 4, period = 1, stacking.max = 3, paused_by = ["Stunned"], pulse.damage = 2 }
Glare = { duration = 2, period = 0.5, pulse.damage = "source.Power", pulse_inputs = "live" }
Mend = { duration = 2, period = 1, stacking.max = 3, paused_by = ["Stunned"], pulse.modifiers = [{ attribute = "Health", add = 4 }] }
Stun = { duration = 1, grant_tags = ["Stunned"] }
Ward = { duration = 1, immunity = ["Fire"] }
Shield = { duration = 1, absorb.amount = 7 }
Thorns = { duration = 1, triggers = [{ on = "damaged", apply = "Cut", to = "other" }] }
Leech = { duration = 1, triggers = [{ on = "dealt_damage", apply = "Might", tags = ["Fire"] }, { on = "activated", apply = "Calm" }] }
Wand = { duration = 2, grant_abilities = ["Lent"] }

[abilities]
Jab = { cooldown = 1, costs.Mana = 6, target = ["Hit"] }
Roar = { costs.Rage = 4, group = { name = "Global", cooldown = 0.5 }, target = ["Scaled"] }
Aim = { range = 3, affects = "foes", target = ["Hit"] }
Pray = { costs.Spirit = 4, target = ["Hit"] }
Pact = { costs.Health = 20, allow_self = true, target = ["Hit"] }
Shot = { parameters.Level = 4, source_tags.blocked = ["Stunned"], group = { name = "Global", cooldown = 0 }, target = ["Tuned"] }
Poke = { interrupted_by = ["Stunned"], usable_while_busy = true, target = [{ effect = "Picky", optional = true }] }
Swing = { cooldown = 0.5, target = ["Hit"] }
Bash = { costs.Rage = 4, target = ["Hit"] }
Lunge = { costs.Stamina = 4, target = ["Hit"] }
Howl = { costs.Breath = 4, target = ["Hit"] }
Lent = { cooldown = 1, target = ["Hit"] }
Bolt = { cast = 0.5, target = ["Hit", "Burn"] }

[templates]
Unit = { abilities = ["Jab", "Roar", "Aim", "Pray", "Pact", "Shot", "Poke", "Bolt", "Swing", "Bash", "Lunge", "Howl"], regen = [{ attribute = "Mana", amount = 3, every = 0.5 }, { attribute = "Health", amount = 1, every = 1 }] }
Frail = { abilities = ["Jab", "Aim", "Shot"], without = ["combat", "support", "tags"], regen = [{ attribute = "Health", amount = -9, every = 1 }] }
Rock = { without = ["effects", "abilities"] }
Brute = { abilities = ["Bash"], regen = [{ attribute = "Mana", amount = -7, every = 0.25 }, { attribute = "Rage", amount = 1, every = 1 }] }
Runner = { abilities = ["Lunge"], regen = [{ attribute = "Stamina", amount = 30, every = 0.5 }] }
Sage = { abilities = ["Pray"], regen = [{ attribute = "Breath", amount = 2, every = 0.25 }] }
"#;

/// A kind of change, the entity and the other party, and a pick among the definitions or amounts.
type Move = (u8, Index, Index, Index);

/// Makes a move, and returns its answer in words.
fn play(rig: &mut Rig, units: &[Entity], (kind, who, other, pick): Move) -> String {
    let (catalog, unit, other) =
        (rig.runtime.catalog().clone(), *who.get(units), *other.get(units));
    let amount = *pick.get(&[0.0, 0.25, 0.5, 1.0, 4.0, 10.0, 40.0]);
    let mut edit = rig.edit();
    match kind {
        0..8 => {
            let effect = Application::of(*pick.get(&catalog.ids().collect::<Vec<_>>()));
            format!("{:?}", edit.apply(unit, effect.by(other)))
        }
        8..14 => {
            let ability = abilium::Activation::of(*pick.get(&catalog.ids().collect::<Vec<_>>()));
            format!("{:?}", edit.activate(unit, ability.on(other)))
        }
        14 => format!("{:?}", edit.damage(unit, Damage::of(amount).by(other))),
        15 => format!("{:?}", edit.set_position(unit, [amount as f32, 0.0, 0.0].into())),
        16 => format!("{:?}", edit.set_team(unit, Team::from_bits(pick.index(3) as u32))),
        17..20 => format!("{:?}", edit.revive(unit, 30.0)),
        _ => {
            drop(edit);
            rig.advance(amount.min(4.0));
            String::new()
        }
    }
}

#[test]
fn a_seeded_fight_is_the_same_heard_or_unheard() {
    let catalog = catalog(PACK);
    let config = Config { cases: 24, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let moves =
        prop::collection::vec((0..22u8, any::<Index>(), any::<Index>(), any::<Index>()), 0..300);
    let outcome = runner.run(&(moves, 0..EventKind::ALL.len()), |(moves, kind)| {
        let kind = EventKind::ALL[kind];
        let mut rigs = [EventKind::ALL, &[kind], &[]].map(|kinds| {
            let mut rig = Rig::of(Runtime::builder(catalog.clone()).instant_budget(8));
            rig.runtime.unsubscribe(EventKind::ALL);
            rig.runtime.subscribe(kinds);
            let units =
                ["Unit", "Unit", "Unit", "Frail", "Rock", "Runner"].map(|name| rig.spawn(name));
            (rig, units)
        });
        for next in moves {
            let [heard, partly, unheard] = rigs.each_mut().map(|(rig, units)| {
                let answer = (play(rig, units, next), rig.hash());
                let of_kind = |event: abilium::Event| {
                    (event.what.kind() == kind).then_some((event.time, event.entity, event.what))
                };
                (answer, rig.picked(of_kind))
            });
            prop_assert_eq!(&partly, &heard);
            prop_assert_eq!(unheard.0, heard.0);
        }
        Ok(())
    });
    outcome.unwrap();
}

/// Enough neighbours fall due at once for whole blocks of them to be paid together.
#[test]
fn a_crowd_regenerates_and_rewinds_the_same_heard_or_unheard() {
    let [heard, unheard] = [EventKind::ALL, &[]].map(|kinds| {
        let mut rig = Rig::of(Runtime::builder(catalog(PACK)));
        rig.runtime.unsubscribe(EventKind::ALL);
        rig.runtime.subscribe(kinds);
        let templates = ["Unit", "Unit", "Brute", "Runner", "Sage"];
        let units: Vec<_> = (0..150).map(|number| rig.spawn(templates[number % 5])).collect();
        rig.set(units[0], "Health", 49.5);
        rig.edit().kill(units[1], None).unwrap();
        rig.apply(units[2], "Singe").unwrap();
        rig.aim(units[5], "Bolt", units[8]).unwrap();
        let Arena { runtime, world, .. } = &mut *rig;
        let start = runtime.checkpoint(world).unwrap();
        let mut hashes = vec![rig.hash()];
        for _ in 0..12 {
            rig.advance(0.25);
            hashes.push(rig.hash());
        }
        let Arena { runtime, world, .. } = &mut *rig;
        runtime.rewind(world, &start).unwrap();
        for hash in &hashes {
            assert_eq!(rig.hash(), *hash);
            rig.advance(0.25);
        }
        hashes
    });
    assert_eq!(unheard, heard);
}

#[test]
fn an_unheard_cost_never_takes_a_pool_without_a_minimum_below_zero() {
    let mut rig = Rig::of(Runtime::builder(catalog(PACK)));
    rig.runtime.unsubscribe(EventKind::ALL);
    let (brute, foe) = rig.pair("Brute");
    let refusals = [(); 3].map(|()| rig.aim(brute, "Bash", foe).err().map(|refusal| refusal.code));
    assert_eq!(refusals, [None, None, Some(Code::CannotAfford)]);
}

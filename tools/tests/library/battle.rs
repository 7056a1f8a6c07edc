//! The battle as a library: the built-in pack's balance, determinism, and packs of any shape.

use std::collections::BTreeSet;

use abilium::{AbilityId, Catalog, EffectId, Event, EventKind, Happening, TemplateId};
use abilium_tools::battle::{Battle, HERTZ, Observer, Options, built_in_catalog};

fn options(entities: usize) -> Options {
    Options { entities, seed: 0, threads: Some(1) }
}

fn fight(battle: &mut Battle, seconds: u32) {
    (0..seconds * HERTZ).for_each(|_| battle.frame().unwrap());
}

fn fight_to_the_end(battle: &mut Battle, observer: &mut impl Observer) {
    while !battle.is_over() {
        assert!(battle.frames() < u64::from(120 * HERTZ), "a stalemate at {:?}", battle.alive());
        battle.observed_frame(observer).unwrap();
    }
}

/// A pack with health, a hit, and these abilities and templates.
fn small_battle(entities: usize, rest: &str) -> Battle {
    let text = format!(
        "death = {{ health = 'Health' }}
         attributes.Health = {{ default = 100, min = 0, max = 100 }}
         effects.Hit = {{ damage = 'random(15, 35)' }}
         {rest}"
    );
    Battle::new(Catalog::from_toml(&text).unwrap(), options(entities)).unwrap()
}

#[derive(Default)]
struct Seen {
    abilities: BTreeSet<AbilityId>,
    effects: BTreeSet<EffectId>,
    paused: BTreeSet<EffectId>,
    activations: Vec<AbilityId>,
    removals: usize,
}

impl Observer for Seen {
    fn saw(&mut self, event: &Event) {
        match event.what {
            Happening::Activated { ability, .. } => {
                self.abilities.insert(ability);
                self.activations.push(ability);
            }
            Happening::Applied { effect, .. } => _ = self.effects.insert(effect),
            Happening::PauseChanged { effect, .. } => _ = self.paused.insert(effect),
            Happening::Removed { .. } => self.removals += 1,
            _ => {}
        }
    }
}

#[test]
fn the_built_in_pack_is_large_and_clean() {
    let catalog = built_in_catalog();
    assert!(catalog.ids::<TemplateId>().len() >= 6 && catalog.ids::<AbilityId>().len() >= 20);
    assert!(catalog.warnings().is_empty(), "{:?}", catalog.warnings());
    assert!(catalog.outline().warnings().is_empty(), "{:?}", catalog.outline().warnings());
}

#[test]
fn units_act_about_once_a_second_and_most_outlive_ten_seconds() {
    let mut battle = Battle::new(built_in_catalog(), options(960)).unwrap();
    fight(&mut battle, 10);
    let counters = battle.counters();
    assert!((8_640..=9_600).contains(&counters.activations), "{}", counters.activations);
    assert!((0.8..1.0).contains(&battle.share_alive()), "{}", battle.share_alive());
    let refused: u64 = counters.refusals().iter().map(|(_, count)| count).sum();
    assert!(refused * 50 < counters.activations, "{:?}", counters.refusals());
}

#[test]
fn every_ability_and_effect_is_used_and_one_side_wins() {
    let catalog = built_in_catalog();
    let mut battle = Battle::new(catalog.clone(), options(1600)).unwrap();
    let mut seen = Seen::default();
    for unit in battle.runtime().view(battle.world()).iter() {
        seen.effects.extend(unit.effects().map(|held| held.effect));
    }
    battle.parts_mut().0.subscribe(&[EventKind::Applied, EventKind::PauseChanged]);
    fight_to_the_end(&mut battle, &mut seen);

    let unused = catalog.ids().filter(|id| !seen.abilities.contains(id)).map(|id| catalog.name(id));
    let unfelt = catalog.ids().filter(|id| !seen.effects.contains(id)).map(|id| catalog.name(id));
    assert_eq!(unused.chain(unfelt).collect::<Vec<_>>(), []);
    assert!(seen.paused.contains(&catalog.effect("Inspired").unwrap()));
    assert!(battle.winner().is_some());
    let view = battle.runtime().view(battle.world());
    let living = view.iter().filter(|unit| !unit.is_dead()).count();
    assert_eq!(battle.alive().iter().sum::<usize>(), living);
}

#[test]
fn the_hash_is_the_same_on_any_number_of_threads_and_differs_with_the_seed() {
    let hash = |threads, seed| {
        // Enough for a frame's bots and timed work to be split into several tasks.
        let options = Options { entities: 8400, seed, threads: Some(threads) };
        let mut battle = Battle::new(built_in_catalog(), options).unwrap();
        fight(&mut battle, 2);
        (battle.state_hash(), battle.counters().clone())
    };
    let alone = hash(1, 7);
    assert_eq!(hash(2, 7), alone);
    assert_eq!(hash(8, 7), alone);
    assert_ne!(hash(1, 8).0, alone.0);
}

#[test]
fn resuming_with_the_rows_in_another_order_changes_nothing() {
    let [mut unbroken, mut resumed] =
        [(); 2].map(|()| Battle::new(built_in_catalog(), options(200)).unwrap());
    fight(&mut unbroken, 30);
    for (round, seconds) in [7, 13, 10].into_iter().enumerate() {
        fight(&mut resumed, seconds);
        for entity in resumed.roster().to_vec().into_iter().rev().skip(round).step_by(3) {
            resumed.parts_mut().1.insert_one(entity, "the host's own").unwrap();
        }
        resumed.resume(resumed.frames());
    }
    assert_eq!((resumed.state_hash(), resumed.alive()), (unbroken.state_hash(), unbroken.alive()));
}

#[test]
fn a_battle_is_won_at_any_range_and_size() {
    for keys in ["", "range = 0", "range = 0.5", "range = 1e30", "area = { radius = 1 }"] {
        for entities in [2, 3, 50] {
            let pack = format!(
                "templates.Unit.abilities = ['Attack']\n[abilities.Attack]\ntarget = ['Hit']\n{keys}"
            );
            let mut battle = small_battle(entities, &pack);
            fight_to_the_end(&mut battle, &mut ());
            assert!(battle.counters().activations >= 3, "{keys}");
        }
    }
}

#[test]
fn the_living_move_in_every_frame_and_the_dead_lie_still() {
    let mut battle = Battle::new(built_in_catalog(), options(200)).unwrap();
    fight(&mut battle, 20);
    let places = |battle: &Battle| -> Vec<_> {
        let view = battle.runtime().view(battle.world());
        let units = battle.roster().iter().map(|unit| view.get(*unit).unwrap());
        units.map(|unit| (unit.position(), unit.is_dead())).collect()
    };
    let before = places(&battle);
    battle.frame().unwrap();
    for ((from, was_dead), (to, _)) in before.iter().zip(places(&battle)) {
        assert_eq!(*from == to, *was_dead);
    }
    assert!(battle.counters().deaths > 0 && battle.counters().blows > battle.counters().deaths);
}

#[test]
fn the_last_two_find_each_other_on_a_large_field() {
    let pack = "templates.Unit.abilities = ['Attack']\nabilities.Attack.target = ['Hit']";
    let mut battle = small_battle(2000, pack);
    let roster = battle.roster().to_vec();
    let (runtime, world) = battle.parts_mut();
    let mut edit = runtime.edit(world);
    roster[1..1998].iter().chain(&roster[1999..]).for_each(|unit| edit.kill(*unit, None).unwrap());
    drop(edit);
    battle.frame().unwrap();
    assert_eq!(battle.alive(), [1, 1]);
    fight(&mut battle, 20);
    assert!(battle.is_over());
}

#[test]
fn projectiles_land_and_extensions_have_stand_ins() {
    for keys in ["deliver = 'host'", "policies = ['Sight'], conditions = ['Arena'], plan = 'Combo'"]
    {
        let pack = format!(
            "templates.Unit.abilities = ['Attack']\nabilities.Attack = {{ target = ['Hit'], {keys} }}"
        );
        let mut battle = small_battle(32, &pack);
        fight_to_the_end(&mut battle, &mut ());
        assert_eq!(battle.parts_mut().0.drain_payloads().len(), 0);
    }
}

#[test]
fn a_toggle_is_turned_on_and_left_on() {
    let pack = "effects.Stance = { duration = inf }
                abilities.Stand = { self = ['Stance'], toggle = true }
                templates.Unit.abilities = ['Stand']";
    let (mut battle, mut seen) = (small_battle(20, pack), Seen::default());
    battle.parts_mut().0.subscribe(&[EventKind::Removed]);
    (0..4 * HERTZ).for_each(|_| battle.observed_frame(&mut seen).unwrap());
    assert_eq!((seen.activations.len(), seen.removals), (20, 0));
}

#[test]
fn a_cooldown_of_one_second_allows_an_activation_on_every_turn() {
    let pack = "abilities.Wave = { cooldown = 1 }\ntemplates.Unit.abilities = ['Wave']";
    let mut battle = small_battle(20, pack);
    fight(&mut battle, 5);
    assert_eq!((battle.counters().activations, battle.counters().refusals()), (100, vec![]));
}

#[test]
fn no_turn_is_lost_to_what_a_cast_that_ends_with_it_uses_up() {
    for keys in [
        "cooldown = 2",
        "charges = { max = 1, recovery = 2 }",
        "group = { name = 'Slow', cooldown = 3, starts = 'cast' }",
        "toggle = true, self = ['Stance']",
    ] {
        let pack = format!(
            "effects.Stance.duration = inf
             abilities = {{ Big = {{ cast = 1, meta.weight = 9, {keys} }}, Jab = {{}} }}
             templates.Unit.abilities = ['Big', 'Jab']"
        );
        let (mut battle, mut seen) = (small_battle(20, &pack), Seen::default());
        battle.parts_mut().0.subscribe(&[EventKind::Removed]);
        (0..10 * HERTZ).for_each(|_| battle.observed_frame(&mut seen).unwrap());
        assert_eq!((battle.counters().refusals(), seen.removals), (vec![], 0), "{keys}");
        // Each unit's last turn may have begun a cast that has yet to commit.
        assert!(seen.abilities.len() == 2 && seen.activations.len() >= 180, "{keys}");
    }
}

#[test]
fn a_cast_of_one_second_with_no_cooldown_follows_itself() {
    let pack = "abilities.Hum.cast = 1\ntemplates.Unit.abilities = ['Hum']";
    let mut battle = small_battle(20, pack);
    fight(&mut battle, 5);
    assert_eq!((battle.counters().activations, battle.counters().refusals()), (80, vec![]));
}

#[test]
fn a_weight_may_be_quoted_and_its_key_written_in_any_case() {
    for never in ["weight = '0'", "Weight = 0", "' WEIGHT ' = ' 0.0 '"] {
        let pack = format!(
            "abilities = {{ Never.meta = {{ {never} }}, Wave.meta.weight = 'heavy' }}
             templates.Unit.abilities = ['Never', 'Wave']
             templates.Ghost = {{ abilities = ['Wave'], meta = {{ {never} }} }}"
        );
        let (mut battle, mut seen) = (small_battle(40, &pack), Seen::default());
        (0..HERTZ).for_each(|_| battle.observed_frame(&mut seen).unwrap());
        let (catalog, view) = (battle.runtime().catalog(), battle.runtime().view(battle.world()));
        assert_eq!(seen.activations, [catalog.ability("Wave").unwrap(); 40], "{never}");
        assert!(view.iter().all(|unit| catalog.name(unit.template()) == Some("Unit")), "{never}");
    }
}

#[test]
fn weights_set_how_often_an_ability_is_drawn() {
    let pack = "abilities = { Often.meta.weight = 9, Seldom = {}, Never.meta.weight = 0 }
                templates.Unit.abilities = ['Never', 'Often', 'Seldom']";
    let (mut battle, mut seen) = (small_battle(1000, pack), Seen::default());
    (0..HERTZ).for_each(|_| battle.observed_frame(&mut seen).unwrap());
    let uses = |name| {
        let ability = battle.runtime().catalog().ability(name).unwrap();
        seen.activations.iter().filter(|used| **used == ability).count()
    };
    assert!((70..130).contains(&uses("Seldom")), "{}", uses("Seldom"));
    assert_eq!((uses("Never"), uses("Often") + uses("Seldom")), (0, 1000));
}

#[test]
fn two_teams_in_the_pack_are_the_sides() {
    let pack = "abilities.Wave = {}
                templates.Elf = { team = 'Wood', abilities = ['Wave'] }
                templates.Orc = { team = 'Horde', abilities = ['Wave'] }
                templates.Tree = { team = 'Scenery' }";
    let battle = small_battle(40, pack);
    let (catalog, view) = (battle.runtime().catalog(), battle.runtime().view(battle.world()));
    let ranks: BTreeSet<_> = view
        .iter()
        .map(|unit| (catalog.name(unit.template()), catalog.team_name(unit.team())))
        .collect();
    assert_eq!(ranks, [(Some("Elf"), Some("Wood")), (Some("Orc"), Some("Horde"))].into());
    assert_eq!(battle.strength(), [20, 20]);
}

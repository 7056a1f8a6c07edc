//! Battles with uneven sides, summons, shaped areas and holds.

use std::collections::BTreeMap;

use abilium::{AbilityId, Catalog, Event, Happening};
use abilium_tools::battle::{Battle, Error, HERTZ, Observer, Options};

const ALONE: Options = Options { entities: 0, seed: 0, threads: Some(1) };

fn sample(name: &str) -> Catalog {
    Catalog::load(format!("{}/../packs/{name}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn small(rest: &str) -> Catalog {
    let base = "death.health = 'Health'
        attributes.Health = { default = 100, min = 0 }
        effects.Hit.damage = 25
        abilities.Bite = { range = 3, affects = 'foes', target = ['Hit'] }
        abilities.Idle = {}
        templates.Post = { team = 'B', abilities = ['Idle'] }";
    Catalog::from_toml(&format!("{base}\n{rest}")).unwrap()
}

fn between(catalog: Catalog, sides: &str) -> Battle {
    Battle::between(catalog, &sides.parse().unwrap(), ALONE).unwrap()
}

#[derive(Default)]
struct Used(Vec<AbilityId>);

impl Observer for Used {
    fn saw(&mut self, event: &Event) {
        if let Happening::Activated { ability, .. } = event.what {
            self.0.push(ability);
        }
    }
}

fn fight(battle: &mut Battle, seconds: u32) -> Used {
    let mut used = Used::default();
    (0..seconds * HERTZ).for_each(|_| battle.observed_frame(&mut used).unwrap());
    used
}

#[test]
fn a_side_of_a_given_size_is_recruited_in_proportion() {
    let (battle, mut counts) = (between(sample("raid"), "1,20"), BTreeMap::new());
    for unit in battle.runtime().view(battle.world()).iter() {
        *counts.entry(battle.runtime().catalog().name(unit.template()).unwrap()).or_insert(0) += 1;
    }
    let raid = [("Drummer", 2), ("Quarryman", 7), ("Rimecaller", 5), ("Shieldbearer", 2)];
    let all = raid.into_iter().chain([("Wellkeeper", 4), ("KilnMother", 1)]);
    assert_eq!(counts, all.collect());
}

#[test]
fn bots_use_every_ability_of_the_arena() {
    let catalog = sample("arena");
    let mut battle = Battle::new(catalog.clone(), Options { entities: 48, ..ALONE }).unwrap();
    let used = fight(&mut battle, 20).0;
    let unused = catalog.ids().filter(|id| !used.contains(id)).filter_map(|id| catalog.name(id));
    // One is only started from, and the other comes with an item.
    assert_eq!(unused.collect::<Vec<_>>(), ["Skill", "Sniff"]);
}

#[test]
fn cones_lines_chains_and_endless_holds_win_a_fight() {
    for keys in [
        "area = { radius = 3, angle = 20 }",
        "range = 12, area = { radius = 1, width = 0.1 }",
        "area = { radius = 3, chain = 'once' }",
        "range = 3, hold = {}",
        "range = 3, hold = { min = 2.5, max = 9 }",
    ] {
        let pack = format!(
            "abilities.Try = {{ {keys}, affects = 'foes', target = ['Hit'] }}
             templates.Hero = {{ team = 'A', abilities = ['Try'] }}"
        );
        let mut battle = between(small(&pack), "1,2");
        fight(&mut battle, 45);
        assert_eq!((battle.alive(), battle.counters().refusals()), ([1, 0], vec![]), "{keys}");
    }
}

#[test]
fn a_hold_that_cannot_be_released_is_given_up() {
    let pack = "abilities.Try = { hold = {}, requires = ['param.held < 1'] }
        templates.Hero = { team = 'A', abilities = ['Try', 'Bite'] }";
    let mut battle = between(small(pack), "1,1");
    fight(&mut battle, 90);
    assert_eq!(battle.alive(), [1, 0]);
}

#[test]
fn a_crowd_finds_a_lone_foe() {
    let pack = "templates.Ant = { team = 'A', abilities = ['Bite'] }
        templates.Rock = { like = 'Post', attributes.Health = 1e9, meta.weight = 9 }";
    let mut battle = between(small(pack), "400,1");
    fight(&mut battle, 5);
    assert!(battle.counters().blows > 800, "{:?}", battle.counters());
}

const PACK_OF_WOLVES: &str = "effects.Call.summon = { template = 'Wolf', duration = 2.5 }
    abilities.Call.self = ['Call']
    templates.Wolf.abilities = ['Bite']";

#[test]
fn summons_fight_but_are_not_counted_and_their_dead_are_removed() {
    let pack =
        format!("{PACK_OF_WOLVES}\ntemplates.Hunter = {{ team = 'A', abilities = ['Call'] }}");
    let mut battle = between(small(&pack), "1,3");
    fight(&mut battle, 30);
    assert_eq!((battle.strength(), battle.alive()), ([1, 3], [1, 0]));
    assert_eq!((battle.counters().summons, battle.counters().deaths), (30, 3));
    assert!((6..=7).contains(&battle.world().len()), "{}", battle.world().len());
}

#[test]
fn a_pack_whose_only_fighters_are_summoned_says_so() {
    let pack = "effects.Call.summon.template = 'Wolf'
        abilities.Call.self = ['Call']
        templates.Wolf.abilities = ['Call']";
    let outcome = Battle::new(Catalog::from_toml(pack).unwrap(), Options { entities: 2, ..ALONE });
    assert!(matches!(outcome, Err(Error::OnlySummons)));
}

#[test]
fn a_rewind_brings_back_the_summons_of_its_time() {
    let mut battle = between(sample("arena"), "9,12");
    fight(&mut battle, 6);
    let (runtime, world) = battle.parts_mut();
    let (checkpoint, bookmark) = (runtime.checkpoint(world).unwrap(), battle.bookmark());
    fight(&mut battle, 12);
    let first = (battle.state_hash(), battle.counters().clone());
    let (runtime, world) = battle.parts_mut();
    runtime.rewind(world, &checkpoint).unwrap();
    battle.return_to(&bookmark);
    fight(&mut battle, 12);
    assert_eq!((battle.state_hash(), battle.counters().clone()), first);
}

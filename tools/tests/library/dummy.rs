//! The training dummy. Every fight lasts ten seconds, and a plain hit deals 10.

use abilium::Catalog;
use abilium_tools::battle::built_in_catalog;
use abilium_tools::dummy::{self, Outcome, Setup};

use crate::assert_has;

const PACK: &str = include_str!("dummy.toml");

fn setup(template: &str, priority: &str) -> Setup {
    let priority = priority.split_whitespace().map(str::to_owned).collect();
    Setup { template: template.into(), priority, seconds: 10.0, seeds: 1, ..Setup::default() }
}

fn attempt(setup: &Setup) -> Result<Outcome, String> {
    dummy::run(&Catalog::from_toml(PACK).unwrap(), setup).map_err(|it| it.to_string())
}

fn hero(priority: &str) -> Outcome {
    attempt(&setup("Hero", priority)).unwrap()
}

/// Each source's name, uses and damage.
fn ledger(outcome: &Outcome) -> Vec<(&str, f64, f64)> {
    let damage = |dps: f64| (dps * outcome.seconds * 1e6).round() / 1e6;
    outcome.sources.iter().map(|it| (&*it.name, it.uses, damage(it.dps.mean))).collect()
}

#[test]
fn each_kind_of_ability_is_used_as_soon_as_it_can_be() {
    for (ability, uses, damage) in [
        ("Jab", 5.0, 50.0),    // At 0, 2, 4, 6 and 8.
        ("Bolt", 13.0, 130.0), // 10 / 0.73, with no time lost between casts.
        ("Slow", 5.0, 50.0),   // The last lands as the fight ends.
        ("Free", 10.0, 100.0), // Once a second.
        ("Beam", 2.0, 60.0),   // Three pulses, from 0 and from 5.
        ("Dart", 5.0, 50.0),   // Three in hand, and one each at 4 and 8.
        ("Spend", 3.0, 30.0),  // At 0, 2 and 6.
        ("Missile", 2.0, 20.0),
        ("Nova", 2.0, 20.0),
        ("Cleave", 2.0, 20.0),
        ("Draw", 5.0, 100.0), // Held for its full 2 s.
        ("Aim", 9.0, 90.0),   // Held for 1 s; nothing is let go at the end.
        ("Burn", 1.0, 30.0),  // It stays on.
    ] {
        assert_eq!(ledger(&hero(ability)), [(ability, uses, damage)]);
    }
}

#[test]
fn the_priority_is_the_templates_own_and_a_buff_counts_for_what_it_boosts() {
    let outcome = attempt(&setup("BRAWLER", "")).unwrap();
    assert_eq!(
        (&*outcome.template, &outcome.priority),
        ("Brawler", &vec!["Rage".into(), "Jab".into()])
    );
    // The jabs at 0 and 2 are doubled.
    assert_eq!(ledger(&outcome), [("Jab", 5.0, 70.0), ("Rage", 1.0, 0.0)]);
    assert_eq!(outcome.dps.mean, 7.0);
}

#[test]
fn a_dot_is_left_to_run() {
    // Curses at 0 and 6 pulse at 2, 4, 6, 8 and 10. Pokes take the other eight turns.
    assert_eq!(ledger(&hero("Curse Poke")), [("Poke", 8.0, 80.0), ("Curse", 2.0, 25.0)]);
    // Those from 0 to 4 pulse three times, those at 5 and 6 twice, and those at 7 and 8 once.
    assert_eq!(ledger(&hero("curse:ALWAYS Poke")), [("Curse", 10.0, 105.0)]);
    // Stacks are added at 0, 1 and 2, and renewed at 5 and 8.
    assert_eq!(ledger(&hero("Sting")), [("Sting", 5.0, 27.0)]);
}

#[test]
fn a_strike_does_not_wait_for_its_small_dot_unless_it_is_told_to() {
    assert_eq!(ledger(&hero("Scorch")), [("Scorch", 10.0, 117.0)]);
    // It lands at 1, 4, 7 and 10.
    assert_eq!(ledger(&hero("Scorch:maintain")), [("Scorch", 4.0, 46.0)]);
}

#[test]
fn procs_and_summons_count_for_what_is_behind_them() {
    let passive = attempt(&setup("Sparky", "")).unwrap();
    assert_eq!(ledger(&passive), [("Jab", 5.0, 50.0), ("Zap", 0.0, 15.0)]);
    assert_eq!((&*passive.sources[1].kind, passive.dps.mean), ("effect", 6.5));
    // The jabs at 0, 2 and 4 are charged. The buff's own activation has nobody to zap.
    assert_eq!(ledger(&hero("Charge Jab")), [("Jab", 5.0, 50.0), ("Charge", 1.0, 9.0)]);
    // The wolf jabs at 0, 2 and 4. The totem has no cooldown, and is not planted again.
    let expected = [("Jab", 5.0, 50.0), ("Howl", 1.0, 30.0), ("Plant", 1.0, 30.0)];
    assert_eq!(ledger(&hero("Howl Plant Jab")), expected);
}

#[test]
fn the_dummy_has_its_templates_armor_and_is_always_whole() {
    let knight = Setup { target: Some("knight".into()), ..setup("Hero", "Jab") };
    assert_eq!(attempt(&knight).unwrap().dps.mean, 2.5);
    // A blow of fifty times its health leaves the dot on it.
    assert_eq!(ledger(&hero("Smash")), [("Smash", 1.0, 5015.0)]);
    assert_eq!(ledger(&hero("Execute")), [("Execute", 10.0, 600.0)]);
}

#[test]
fn the_dummy_lives_whatever_bounds_health() {
    for min in ["-2.5", "'1/4'", "'Last Stand'"] {
        let pack = format!(
            "death.health = 'Health'
             attributes = {{ Health = {{ default = 9, min = {min} }}, 'Last Stand'.default = 1 }}
             effects.Hit.damage = 50
             abilities.Jab = {{ target = ['Hit'], cooldown = 1 }}
             templates.Hero.abilities = ['Jab']"
        );
        let outcome = dummy::run(&Catalog::from_toml(&pack).unwrap(), &setup("Hero", ""));
        assert_eq!(outcome.unwrap().dps.mean, 50.0, "{min}");
    }
}

#[test]
fn the_caster_can_die() {
    let cactus = Setup { target: Some("Cactus".into()), seeds: 3, ..setup("Hero", "Jab") };
    let outcome = attempt(&cactus).unwrap();
    assert_eq!((outcome.deaths, ledger(&outcome)), (3, vec![("Jab", 1.0, 10.0)]));
}

#[test]
fn an_ability_that_is_never_used_says_why() {
    for (template, priority, reason) in [
        ("Hero", "Costly", "refused with cannot_afford"),
        ("Hero", "Slow Jab", "leave no time"),
        ("Hero", "Endless", "the fight ends before its cast does"),
        ("Hero", "Curse Hex", "Rot is already running"),
        ("Wolf", "Bolt", "not_granted"),
    ] {
        let unused = attempt(&setup(template, priority)).unwrap().unused;
        assert_eq!((unused.len(), priority.ends_with(&unused[0].name)), (1, true));
        assert_has(&unused[0].reason, &[reason]);
    }
}

#[test]
fn the_spread_is_that_of_the_seeds_taken_one_by_one() {
    let from = |seed, seeds| attempt(&Setup { seed, seeds, ..setup("Hero", "Gamble") }).unwrap();
    let (a, b, both) = (from(7, 1).dps.mean, from(8, 1).dps.mean, from(7, 2));
    assert_ne!(a, b);
    assert_eq!((both.dps.min, both.dps.max), (a.min(b), a.max(b)));
    assert!((both.dps.mean - (a + b) / 2.0).abs() < 1e-12);
    assert!((both.dps.deviation - (a - b).abs() / 2f64.sqrt()).abs() < 1e-12);
    assert_eq!(both, from(7, 2));
}

fn sweep(template: &str, target: Option<&str>, axis: &str) -> Result<Vec<(f64, f64)>, String> {
    let (sweep, target) = (Some(axis.parse()?), target.map(str::to_owned));
    let points = attempt(&Setup { sweep, target, ..setup(template, "Jab") })?.sweep.unwrap().points;
    Ok(points.iter().step_by(5).map(|it| (it.value, it.dps.mean)).collect())
}

#[test]
fn a_sweep_changes_one_base_of_one_party_before_it_spawns() {
    assert_eq!(sweep("Hero", None, "power").unwrap(), [(0.0, 0.0), (10.0, 5.0), (20.0, 10.0)]);
    let armor = sweep("Hero", Some("Hero"), "Target.armor=-50..150").unwrap();
    assert_eq!((armor[0], armor[2]), ((-50.0, 10.0), (150.0, 2.0)));
    assert_eq!(sweep("Hero", Some("Hero"), "Armor").unwrap()[2], (100.0, 5.0));
    // Training reads Vitality once, at the spawn.
    assert_eq!(sweep("Veteran", None, "Vitality=10..30").unwrap()[2], (30.0, 20.0));
}

#[test]
fn mistakes_are_named() {
    let plain = || setup("Hero", "");
    let axis = |text: &str| Some(text.parse().unwrap());
    for (setup, message) in [
        (setup("Hreo", ""), "did you mean `Hero`?"),
        (setup("Hero", "Jabb"), "did you mean `Jab`?"),
        (setup("Hero", "Jab jab"), "`Jab` is in the priority list twice"),
        (setup("Hero", "Jab:often"), "unknown rule `often`"),
        (Setup { target: Some("Night".into()), ..plain() }, "did you mean `Knight`?"),
        (Setup { sweep: axis("Powr"), ..plain() }, "did you mean `Power`?"),
        (Setup { sweep: axis("MaxHealth"), ..plain() }, "follows its formula"),
        (Setup { sweep: axis("Armor"), ..setup("Ghost", "") }, "the caster has no `Armor`"),
        (Setup { sweep: axis("Power=0..1e305"), ..setup("Wolf", "") }, "too great"),
        (Setup { seconds: f64::NAN, ..plain() }, "from 1 to 3600 seconds"),
        (Setup { seeds: 0, ..plain() }, "1 to 1000 seeds"),
        (Setup { seeds: 1000, seconds: 1001.0, ..plain() }, "more than 1,000,000 s"),
    ] {
        assert_has(&attempt(&setup).unwrap_err(), &[message]);
    }
    let peaceful = Catalog::from_toml("templates.Hero = {}").unwrap();
    assert_has(&dummy::run(&peaceful, &plain()).unwrap_err().to_string(), &["no [death]"]);
}

#[test]
fn the_sources_of_every_built_in_class_add_up() {
    let catalog = built_in_catalog();
    for template in catalog.ids::<abilium::TemplateId>() {
        let setup = Setup { seeds: 2, ..setup(catalog.name(template).unwrap(), "") };
        let outcome = dummy::run(&catalog, &setup).unwrap();
        let sum: f64 = outcome.sources.iter().map(|it| it.dps.mean).sum();
        assert!(sum > 0.0 && (sum - outcome.dps.mean).abs() < 1e-9, "{outcome}");
    }
}

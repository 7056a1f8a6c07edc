//! Battles with clients: they agree with the server, and the comparison notices when they do not.

use abilium::hecs::Entity;
use abilium::{Catalog, Edit, Position, Refusal, Spawn, Time};
use abilium_tools::battle::{Battle, HERTZ, NetOptions, NetSummary, Options, built_in_catalog};

use crate::assert_has;

const LOSSY: NetOptions = NetOptions { clients: 3, loss: 0.2, latency: 0.15 };

fn connected(catalog: Catalog, entities: usize, net: NetOptions) -> Battle {
    let mut battle = Battle::new(catalog, Options { entities, seed: 0, threads: Some(1) }).unwrap();
    battle.connect(net).unwrap();
    battle
}

fn fight(battle: &mut Battle, seconds: u32) -> NetSummary {
    (0..seconds * HERTZ).for_each(|_| battle.frame().unwrap());
    battle.settle().unwrap();
    battle.net_summary().unwrap()
}

#[track_caller]
fn assert_agree(net: &NetSummary) {
    assert_eq!((net.diverged, &net.differences[..]), (0, &[][..]));
}

fn pack(rest: &str) -> Catalog {
    let health = "death.health = 'Health'\nattributes.Health = { default = 100, min = 0 }";
    Catalog::from_toml(&format!("{health}\n{rest}")).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn the_seed_decides_everything_on_any_number_of_threads() {
    let outcome = |seed, threads| {
        let options = Options { entities: 32, seed, threads: Some(threads) };
        let mut battle = Battle::new(built_in_catalog(), options).unwrap();
        battle.connect(LOSSY).unwrap();
        let net = fight(&mut battle, 4);
        assert_agree(&net);
        assert!(net.predicted > 0 && net.corrected > 0 && net.largest_packet <= 1200, "{net:?}");
        (battle.state_hash(), battle.counters().clone(), format!("{net:?}"))
    };
    assert_eq!(outcome(1, 1), outcome(1, 2));
    assert_ne!(outcome(1, 1).0, outcome(2, 1).0);
}

#[test]
fn a_clients_unit_acts_only_through_its_client() {
    let wavers = || pack("abilities.Wave = {}\ntemplates.Friend.abilities = ['Wave']");
    let mut heard = connected(wavers(), 4, NetOptions { clients: 4, loss: 0.0, latency: 0.0 });
    let net = fight(&mut heard, 5);
    assert!((16..=20).contains(&heard.counters().activations), "{:?}", heard.counters());
    assert_eq!((net.predicted, net.corrected), (heard.counters().activations, 0));

    let mut late = connected(wavers(), 4, NetOptions { clients: 4, loss: 0.0, latency: 5.0 });
    let net = fight(&mut late, 4);
    assert_eq!((late.counters().activations, net.predicted), (0, 0));
    assert_agree(&net);
}

#[test]
fn settling_changes_nothing_on_the_server_and_outlasts_any_loss() {
    let mut battle = connected(built_in_catalog(), 16, NetOptions { loss: 0.99, ..LOSSY });
    (0..3 * HERTZ).for_each(|_| battle.frame().unwrap());
    let before = (battle.state_hash(), battle.counters().clone());
    assert_eq!(battle.net_summary().unwrap().diverged, 3);
    assert_agree(&fight(&mut battle, 0));
    assert_eq!((battle.state_hash(), battle.counters().clone()), before);
}

#[test]
fn clients_follow_deaths_revivals_and_a_rewind() {
    let catalog = pack(
        "effects = { Hit.damage = 60, Raise = { revives = true, heal = 100 } }
         abilities.Strike = { range = 5, target = ['Hit'] }
         abilities.Raise = { range = 9, target = ['Raise'] }
         templates.Monk.abilities = ['Strike', 'Raise']",
    );
    let mut battle = connected(catalog, 8, NetOptions { clients: 8, ..LOSSY });
    assert_agree(&fight(&mut battle, 1));
    let (bookmark, (runtime, world)) = (battle.bookmark(), battle.parts_mut());
    let checkpoint = runtime.checkpoint(world).unwrap();
    assert_agree(&fight(&mut battle, 6));
    assert!(battle.counters().deaths > 0 && battle.counters().revivals > 0);

    let (runtime, world) = battle.parts_mut();
    runtime.rewind(world, &checkpoint).unwrap();
    battle.return_to(&bookmark);
    let before = battle.counters().activations;
    assert_agree(&fight(&mut battle, 3));
    assert!(battle.counters().activations > before);
}

#[test]
fn a_client_with_no_foe_in_sight_is_moved_to_one() {
    let catalog = pack(
        "effects.Hit.damage = 50
         abilities.Strike = { range = 3, target = ['Hit'] }
         templates.Monk.abilities = ['Strike']",
    );
    let mut battle = connected(catalog, 2, NetOptions { clients: 2, ..LOSSY });
    let (far, (runtime, world)) = (battle.roster()[1], battle.parts_mut());
    runtime.edit(world).set_position(far, Position::new(500.0, 0.0, 0.0)).unwrap();
    battle.resume(0);
    assert_agree(&fight(&mut battle, 20));
    assert!(battle.is_over());
}

#[test]
fn a_client_is_sent_no_more_in_a_larger_battle() {
    let rate = |entities| {
        let net = NetOptions { clients: 1, loss: 0.0, latency: 0.0 };
        let net = fight(&mut connected(built_in_catalog(), entities, net), 1);
        assert_agree(&net);
        net.bytes_per_second
    };
    let (small, large) = (rate(400), rate(4000));
    assert!(small > 1000.0 && large < 1.3 * small, "{small}, and then {large}");
}

const SECRETS: &str = "
    tags = ['Mark', { name = 'Traitor', visible_to = 'nobody' }]
    attributes.Mana = { default = 50 }
    attributes.Morale = { default = 50, visible_to = 'team' }
    attributes.Luck = { default = 50, visible_to = 'nobody' }
    effects.Calm = { duration = 9 }
    effects.Spied = { duration = 9, visible_to = 'nobody' }
    abilities.Pray = { cast = 5 }
    abilities.Shout = { cooldown = 5 }
    abilities.Idle = { meta.weight = 0 }
    templates.Monk.abilities = ['Idle']";

type Change = fn(&mut Edit<'_>, &Catalog, Entity) -> Result<(), Refusal>;

/// What the one client is found to lack, after its own unit, a foe or an ally is changed behind its back.
fn differences(change: Change) -> [Option<String>; 3] {
    [0, 1, 2].map(|number| {
        let catalog = pack(SECRETS);
        let mut battle = connected(catalog.clone(), 4, NetOptions { clients: 1, ..LOSSY });
        assert_agree(&fight(&mut battle, 0));
        let (unit, (runtime, world)) = (battle.roster()[number], battle.parts_mut());
        change(&mut runtime.edit(world), &catalog, unit).unwrap();
        let mut net = battle.net_summary().unwrap();
        assert_eq!(net.diverged, net.differences.len());
        assert_agree(&fight(&mut battle, 0));
        net.differences.pop()
    })
}

fn set(edit: &mut Edit<'_>, catalog: &Catalog, unit: Entity, name: &str) -> Result<(), Refusal> {
    edit.set_base(unit, catalog.id(name).unwrap(), 49.0).map(drop)
}

fn use_new(
    edit: &mut Edit<'_>,
    catalog: &Catalog,
    unit: Entity,
    name: &str,
) -> Result<(), Refusal> {
    let ability = catalog.ability(name).unwrap();
    edit.grant(unit, ability)?;
    edit.activate(unit, ability).map(drop)
}

#[test]
fn a_difference_counts_wherever_the_client_may_see_it() {
    let (all, own, team, none) = ([true; 3], [true, false, false], [true, false, true], [false; 3]);
    let cases: [(&str, [bool; 3], Change); 12] = [
        ("Health: 100.0, and 49.0", all, |edit, pack, it| set(edit, pack, it, "Health")),
        ("Mana", own, |edit, pack, it| set(edit, pack, it, "Mana")),
        ("Morale", team, |edit, pack, it| set(edit, pack, it, "Morale")),
        ("Luck", none, |edit, pack, it| set(edit, pack, it, "Luck")),
        ("Mark", all, |edit, pack, it| edit.add_tag(it, pack.id("Mark").unwrap()).map(drop)),
        ("Traitor", none, |edit, pack, it| edit.add_tag(it, pack.id("Traitor").unwrap()).map(drop)),
        ("Calm", all, |edit, pack, it| edit.apply(it, pack.effect("Calm").unwrap()).map(drop)),
        ("Spied", none, |edit, pack, it| edit.apply(it, pack.effect("Spied").unwrap()).map(drop)),
        ("cast", all, |edit, pack, it| use_new(edit, pack, it, "Pray")),
        ("Shout", own, |edit, pack, it| use_new(edit, pack, it, "Shout")),
        ("position", all, |edit, _, it| edit.set_position(it, Position::new(1.0, 1.1, 0.0))),
        ("is dead", all, |edit, _, it| edit.kill(it, None).map(drop)),
    ];
    for (words, expected, change) in cases {
        let found = differences(change);
        assert_eq!(found.each_ref().map(Option::is_some), expected, "{words}: {found:?}");
        found.iter().flatten().for_each(|text| assert_has(text, &[words]));
    }
}

#[test]
fn so_does_an_entity_too_few_or_too_many_and_the_clock() {
    let catalog = pack(SECRETS);
    let mut battle = connected(catalog.clone(), 4, LOSSY);
    let expect = |battle: &mut Battle, words| {
        let net = battle.net_summary().unwrap();
        assert_eq!(net.diverged, 3);
        net.differences.iter().for_each(|text| assert_has(text, &[words]));
        assert_agree(&fight(battle, 0));
    };
    assert_agree(&fight(&mut battle, 0));
    let (runtime, world) = battle.parts_mut();
    let guest = runtime.spawn(world, Spawn::of(catalog.template("Monk").unwrap())).unwrap();
    expect(&mut battle, "in sight, and missing");
    let (runtime, world) = battle.parts_mut();
    runtime.edit(world).set_position(guest, Position::new(99.0, 0.0, 0.0)).unwrap();
    expect(&mut battle, "still shows");
    let (runtime, world) = battle.parts_mut();
    runtime.step(world, Time::from_millis(1)).unwrap();
    expect(&mut battle, "the clock");
}

#[test]
fn bad_options_are_errors() {
    let options = Options { entities: 4, seed: 0, threads: Some(1) };
    let mut battle = Battle::new(built_in_catalog(), options).unwrap();
    for (net, words) in [
        (NetOptions { clients: 0, ..LOSSY }, "from 1 to"),
        (NetOptions { clients: 5, ..LOSSY }, "5 clients, and 4 units"),
        (NetOptions { loss: 1.0, ..LOSSY }, "the loss"),
        (NetOptions { latency: f64::NAN, ..LOSSY }, "the latency"),
    ] {
        assert_has(&battle.connect(net).unwrap_err().to_string(), &[words]);
    }
    assert!(battle.net_summary().is_none());
}

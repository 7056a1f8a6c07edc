//! Neither the number of threads nor a save and load changes what a crowd does.

use std::collections::HashSet;

use abilium::hecs::Entity;
use abilium::rayon::ThreadPoolBuilder;
use abilium::{Command, Event, EventKind, Landing, Runtime, Signal, StableId, WorldSave};

use crate::arena::catalog;
use crate::rig::Rig;

const ABILITIES: [&str; 6] = ["Sweep", "Draw", "Arc", "Plant", "Triage", "Lance"];

fn empty(threads: usize) -> Rig {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    Rig::of(Runtime::builder(catalog(include_str!("pack.toml"))).thread_pool(pool.into()))
}

fn find(rig: &Rig, id: StableId) -> Entity {
    rig.runtime.view(&rig.world).find(id).unwrap().entity()
}

/// Enough to be shared out among threads. Only a few fight, but from one end to the other.
fn muster(rig: &mut Rig) -> Vec<StableId> {
    let spawn = |place: usize| {
        let fights = place % 128 < 4;
        let template = if fights { ["Red", "Blue"][place % 2] } else { "Bystander" };
        let unit = rig.spawn_at(template, place as f32);
        fights.then(|| rig.read(unit, |it| it.id()))
    };
    (0..6_400).filter_map(spawn).collect()
}

fn play(rig: &mut Rig, fighters: &[StableId], round: usize) {
    for (place, id) in fighters.iter().enumerate() {
        let (unit, foe) = (find(rig, *id), find(rig, fighters[place ^ 1]));
        let (turn, draw) = (place + round, rig.activation("Draw"));
        let ability = ABILITIES[turn % ABILITIES.len()];
        let activation = rig.activation(ability);
        // Many of these are refused, which is part of the fight.
        rig.push(match turn % 7 {
            0 => Command::activate(unit, activation.on_nobody()),
            _ if ability == "Triage" => Command::activate(unit, activation),
            _ => Command::activate(unit, activation.on(foe)),
        });
        rig.push(match turn % 4 {
            0 | 3 => Command::release(unit, draw.on(foe)),
            _ => Command::signal(unit, Signal::of(rig.id("Signal.Dodged")).by(foe)),
        });
    }
    rig.advance(0.55);
    for payload in rig.runtime.drain_payloads().collect::<Vec<_>>() {
        let Some(target) = payload.target() else { continue };
        let landing = Landing::on(find(rig, target)).with(rig.id("Spot"), 3.0);
        _ = rig.edit().land(&payload, landing.respecting_affects());
    }
}

fn reloaded(mut rig: Rig, threads: usize) -> Rig {
    let (old, mut new) = (&mut *rig, empty(threads));
    let save = WorldSave::from_bytes(&old.runtime.save(&mut old.world).unwrap().to_bytes());
    let arena = &mut *new;
    let report = arena.runtime.load(&mut arena.world, &save.unwrap()).unwrap();
    assert_eq!(report.failures().count(), 0, "{report}");
    new.events();
    new
}

#[derive(Default)]
struct Record {
    hashes: Vec<u64>,
    events: Vec<Event>,
    /// The events without their handles and times, which a load changes.
    story: Vec<(StableId, EventKind)>,
}

fn fight(threads: usize, reloads_after: &[usize]) -> Record {
    let (mut rig, mut record) = (empty(threads), Record::default());
    let fighters = muster(&mut rig);
    for round in 0..8 {
        play(&mut rig, &fighters, round);
        record.hashes.push(rig.hash());
        for event in rig.events() {
            record.story.push((rig.read(event.entity, |it| it.id()), event.what.kind()));
            record.events.push(event);
        }
        if reloads_after.contains(&round) {
            rig = reloaded(rig, threads);
        }
    }
    assert_eq!(rig.runtime.check_invariants(&rig.world), Ok(()));
    record
}

#[test]
fn threads_and_saves_change_neither_hashes_nor_events() {
    use EventKind::{AbilityEnded, Died, Healed, Pulsed, Removed, Summoned};
    let alone = fight(1, &[]);
    let seen: HashSet<_> = alone.story.iter().map(|it| it.1).collect();
    let wanted = [AbilityEnded, Died, Healed, Pulsed, Removed, Summoned];
    assert!(wanted.iter().all(|it| seen.contains(it)), "only {seen:?}");
    for threads in [2, 8] {
        let other = fight(threads, &[]);
        assert_eq!(other.hashes, alone.hashes, "on {threads} threads");
        assert!(other.events == alone.events, "the events differ on {threads} threads");
    }
    let broken = fight(2, &[1, 4, 5]);
    assert_eq!(broken.hashes, alone.hashes, "across saves");
    assert!(broken.story == alone.story, "the events differ across saves");
}

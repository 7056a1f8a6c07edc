//! The number of threads changes nothing, and neither does the length of a step.

use std::collections::HashSet;

use abilium::hecs::Entity;
use abilium::rayon::ThreadPoolBuilder;
use abilium::{Event, EventKind, Happening, Removal, Time};

use super::{builder, give};
use crate::rig::Rig;

const ON_THE_HOLDER: [&str; 9] =
    ["Venom", "Surge", "Regrow", "Fidget", "Aegis", "Aegis", "Brittle", "Brittle", "Quarry"];
const REACHING_OTHERS: [&str; 4] = ["Fuse", "Plague", "Guarded", "Zeal"];

fn spawn_line(rig: &mut Rig, count: usize) -> Vec<Entity> {
    (0..count).map(|it| rig.spawn_at(["Red", "Blue"][it % 2], it as f32)).collect()
}

fn assert_happened(events: &[Event], kinds: &[EventKind], removals: &[Removal]) {
    let seen: HashSet<_> = events.iter().map(|it| it.what.kind()).collect();
    assert!(kinds.iter().all(|it| seen.contains(it)), "only {seen:?}");
    for wanted in removals {
        let is_it =
            |it: &Event| matches!(it.what, Happening::Removed { reason, .. } if reason == *wanted);
        assert!(events.iter().any(is_it), "nothing was {wanted:?}");
    }
}

/// The hash after each step, and every event.
fn fight(threads: usize) -> (Vec<u64>, Vec<Event>) {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let mut rig = Rig::of(builder().thread_pool(pool.into()));
    // Enough to be shared out among threads. Only a few fight, but from one end to the other.
    let all = spawn_line(&mut rig, 6_400);
    let units: Vec<_> = all.chunks(128).flat_map(|it| &it[..4]).copied().collect();
    for (index, &unit) in units.iter().enumerate() {
        let far = units[(index + 77) % units.len()];
        let effects = ON_THE_HOLDER.iter().chain(&REACHING_OTHERS).zip(index..);
        for (effect, _) in effects.filter(|(_, turn)| turn % 5 != 0) {
            give(&mut rig, effect, (far, unit)).unwrap();
        }
    }
    let step = |round: usize| {
        for pair in units.chunks(2).skip(round % 3).step_by(3) {
            // The dead refuse, which is part of the fight.
            _ = rig.aim(pair[round % 2], "Reap", pair[1 - round % 2]);
        }
        rig.advance(0.65);
        rig.hash()
    };
    let hashes = (0..6).map(step).collect();
    assert_eq!(rig.runtime.check_invariants(&rig.world), Ok(()));
    (hashes, rig.events())
}

#[test]
fn any_number_of_threads_gives_the_same_hashes_and_events() {
    let (hashes, events) = fight(1);
    assert_happened(
        &events,
        &[EventKind::Activated, EventKind::Healed, EventKind::Resisted, EventKind::Died],
        &[Removal::Expired, Removal::Consumed, Removal::Displaced, Removal::Cleansed],
    );
    for threads in [2, 8] {
        let other = fight(threads);
        assert_eq!(other.0, hashes, "on {threads} threads");
        assert!(other.1 == events, "the events differ on {threads} threads");
    }
}

/// The hash after each of a few waits, and each entity's events in order.
fn linger(stride: Time) -> (Vec<u64>, Vec<Event>) {
    let mut rig = Rig::of(builder().single_threaded());
    let units = spawn_line(&mut rig, 24);
    let wait = |millis: i64| {
        for (index, &unit) in units.iter().enumerate() {
            let effects = ON_THE_HOLDER.iter().chain(&["Venom"; 3]).zip(index..);
            for (effect, _) in effects.filter(|(_, turn)| turn % 7 != 0) {
                give(&mut rig, effect, (units[index / 2], unit)).unwrap();
            }
            _ = rig.activate(unit, "Dash");
        }
        let (arena, mut left) = (&mut *rig, Time::from_millis(millis));
        while left > Time::ZERO {
            arena.runtime.step(&mut arena.world, left.min(stride)).unwrap();
            left -= stride;
        }
        assert_eq!(rig.runtime.check_invariants(&rig.world), Ok(()));
        rig.hash()
    };
    let hashes = [1_000, 2_350, 7_000].map(wait).into();
    let mut events = rig.events();
    events.sort_by_key(|it| it.entity);
    (hashes, events)
}

#[test]
fn one_long_step_gives_what_many_short_ones_do() {
    let story = |events: Vec<Event>| -> Vec<_> {
        events.into_iter().map(|it| (it.entity, it.time, it.what)).collect()
    };
    let (hashes, events) = linger(Time::LONGEST);
    assert_happened(
        &events,
        &[EventKind::Damaged, EventKind::Healed, EventKind::Resisted],
        &[Removal::Expired, Removal::Consumed, Removal::Depleted],
    );
    let whole = story(events);
    for stride in [Time::frame(60), Time::from_millis(150), Time::from_millis(777)] {
        let (cut_hashes, cut) = linger(stride);
        assert_eq!(cut_hashes, hashes, "in steps of {stride:?}");
        assert!(story(cut) == whole, "the events differ in steps of {stride:?}");
    }
}

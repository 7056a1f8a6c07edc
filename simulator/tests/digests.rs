//! Results, random draws and the order of events are what they were when `digests.txt` was written.

use std::thread;

use abilium_simulator::{Mechanic, Recording};

fn golden() -> impl Iterator<Item = (u64, &'static str)> {
    include_str!("digests.txt").lines().map(|line| {
        let (seed, digest) = line.split_once(' ').unwrap();
        (seed.parse().unwrap(), digest)
    })
}

/// The items that fail a check, which several threads share.
fn failing<T: Sync>(items: &[T], passes: impl Fn(&T) -> bool + Sync) -> Vec<&T> {
    let passes = &passes;
    thread::scope(|scope| {
        let workers: Vec<_> = (items.chunks(items.len().div_ceil(6)))
            .map(|share| scope.spawn(move || Vec::from_iter(share.iter().filter(|it| !passes(it)))))
            .collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    })
}

#[test]
fn every_seed_has_its_golden_digest() {
    let golden: Vec<_> = golden().collect();
    assert_eq!(golden.len(), 300);
    let differing = failing(&golden, |&(seed, digest)| Recording::of(seed).digest() == digest);
    let seeds: Vec<_> = differing.iter().map(|(seed, _)| seed).collect();
    assert!(
        seeds.is_empty(),
        "{} seeds go differently; compare `--transcript SEED` with an earlier build's: {seeds:?}",
        seeds.len()
    );
}

/// A mechanic is pinned only if some golden seed goes differently without it.
#[test]
fn every_mechanic_matters_to_some_seed() {
    let mechanics: Vec<_> = Mechanic::all().collect();
    let idle = failing(&mechanics, |mechanic| {
        golden().any(|(seed, digest)| {
            Recording::without(mechanic, seed).is_some_and(|it| it.digest() != digest)
        })
    });
    let names: Vec<_> = idle.iter().map(|mechanic| mechanic.name).collect();
    assert!(names.is_empty(), "no seed depends on {names:?}");
}

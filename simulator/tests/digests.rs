//! Results, random draws and the order of events are what they were when `digests.txt` was written.

use std::thread;

use abilium_simulator::Recording;

/// The seed of a line, if its digest is no longer that.
fn differing_seed(line: &str) -> Option<u64> {
    let (seed, digest) = line.split_once(' ').unwrap();
    seed.parse().map(|seed| (Recording::of(seed).digest() != digest).then_some(seed)).unwrap()
}

#[test]
fn every_seed_has_its_golden_digest() {
    let lines: Vec<_> = include_str!("digests.txt").lines().collect();
    assert_eq!(lines.len(), 300);
    let check =
        |lines: &[&str]| lines.iter().copied().filter_map(differing_seed).collect::<Vec<_>>();
    let differing: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = lines.chunks(50).map(|it| scope.spawn(move || check(it))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(
        differing.is_empty(),
        "{} seeds go differently; compare `--transcript SEED` with an earlier build's: {differing:?}",
        differing.len()
    );
}

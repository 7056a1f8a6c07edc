//! The built-in battle: its frames, rolling them back, and saving it.

use std::cell::LazyCell;
use std::time::{Duration, Instant};

use abilium::WorldSave;
use abilium_tools::battle::{Battle, built_in_catalog};
use criterion::{BatchSize, Bencher, Criterion, SamplingMode};

use crate::CROWD;
use crate::common::battle::{is_at_strength, under_way};

/// Sums the times that `round` gives, starting the battle again whenever too many have died.
fn rounds(
    bencher: &mut Bencher<'_>,
    battle: &mut Battle,
    mut round: impl FnMut(&mut Battle) -> Duration,
) {
    bencher.iter_custom(|iterations| {
        let times = (0..iterations).map(|_| {
            if !is_at_strength(battle) {
                *battle = under_way(CROWD);
            }
            round(battle)
        });
        times.sum()
    });
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    std::hint::black_box(work());
    start.elapsed()
}

pub fn frames(criterion: &mut Criterion) {
    let mut battle = LazyCell::new(|| under_way(CROWD));
    let mut group = criterion.benchmark_group("battle");
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("frame", |bencher| {
        rounds(bencher, &mut battle, |battle| timed(|| battle.frame().unwrap()))
    });
    group.bench_function("state_hash", |bencher| bencher.iter(|| battle.state_hash()));
}

pub fn rollback(criterion: &mut Criterion) {
    let mut battle = LazyCell::new(|| under_way(CROWD));
    let checkpoint = |battle: &mut Battle| {
        let (runtime, world) = battle.parts_mut();
        runtime.checkpoint(world).unwrap()
    };
    let mut group = criterion.benchmark_group("battle");
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("checkpoint", |bencher| {
        rounds(bencher, &mut battle, |battle| {
            let _previous = checkpoint(battle);
            battle.frame().unwrap();
            timed(|| checkpoint(battle))
        });
    });
    group.bench_function("rewind_one_frame", |bencher| {
        rounds(bencher, &mut battle, |battle| {
            battle.frame().unwrap();
            let (before, bookmark) = (checkpoint(battle), battle.bookmark());
            battle.frame().unwrap();
            battle.return_to(&bookmark);
            let (runtime, world) = battle.parts_mut();
            timed(|| runtime.rewind(world, &before).unwrap())
        });
    });
}

pub fn saves(criterion: &mut Criterion) {
    let mut battle = LazyCell::new(|| under_way(CROWD));
    let save = |battle: &mut Battle| {
        let (runtime, world) = battle.parts_mut();
        runtime.save(world).unwrap().to_bytes()
    };
    let mut group = criterion.benchmark_group("battle");
    group.sampling_mode(SamplingMode::Flat);
    group.bench_function("save", |bencher| {
        rounds(bencher, &mut battle, |battle| {
            // Or the last save would serve again.
            battle.frame().unwrap();
            timed(|| save(battle))
        })
    });
    group.bench_function("load", |bencher| {
        let (bytes, options) = (save(&mut battle), battle.options());
        let load = |empty: &mut Battle| {
            let (runtime, world) = empty.parts_mut();
            runtime.load(world, &WorldSave::from_bytes(&bytes).unwrap()).unwrap();
            assert_eq!(world.len() as usize, CROWD);
        };
        bencher.iter_batched_ref(
            || Battle::empty(built_in_catalog(), options).unwrap(),
            load,
            BatchSize::PerIteration,
        );
    });
}

//! The six workloads, with the countdown loop beside idle and dots.

use std::cell::LazyCell;
use std::time::{Duration, Instant};

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, SamplingMode, Throughput};

use crate::CROWD;
use crate::common::countdown::Countdown;
use crate::common::ours::{Ours, Variant};
use crate::common::side::Side;
use crate::common::workloads::{FRAMES_PER_SAMPLE, MAX_SAMPLES, Scene, Workload};

pub fn crowd(criterion: &mut Criterion) {
    let scene = Scene::new(CROWD);
    for workload in Workload::ALL {
        let mut group = criterion.benchmark_group(workload.name());
        for &variant in Variant::all_for(workload) {
            bench(&mut group, &format!("{variant:?}"), workload, &scene, || {
                Ours::new(workload, variant, &scene)
            });
        }
        match workload {
            Workload::Idle => {
                bench(&mut group, "CountdownLoop", workload, &scene, || Countdown::idle(&scene))
            }
            Workload::Dots => {
                bench(&mut group, "CountdownLoop", workload, &scene, || Countdown::dots(&scene))
            }
            _ => {}
        }
    }
}

/// A world this small should never wait for another thread.
pub fn small_world(criterion: &mut Criterion) {
    let (scene, mut group) = (Scene::new(100), criterion.benchmark_group("dots_100"));
    for variant in [Variant::Plain, Variant::OneThread] {
        bench(&mut group, &format!("{variant:?}"), Workload::Dots, &scene, || {
            Ours::new(Workload::Dots, variant, &scene)
        });
    }
}

/// Times samples of a side, starting afresh before the scene wears out, and checks their work.
fn bench<S: Side>(
    group: &mut BenchmarkGroup<'_, WallTime>,
    name: &str,
    workload: Workload,
    scene: &Scene,
    make: impl Fn() -> S,
) {
    let units =
        if workload.is_per_frame() { FRAMES_PER_SAMPLE.into() } else { scene.entities as u64 };
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(units));
    let (mut side, mut samples) = (LazyCell::new(&make), 0);
    let check = |side: &S, samples| {
        let found = (0..scene.entities).map(|entity| side.tally(entity));
        assert!(found.eq(scene.expected(workload, samples)), "{name} did the wrong work");
    };
    group.bench_function(name, |bencher| {
        bencher.iter_custom(|iterations| {
            let mut total = Duration::ZERO;
            for _ in 0..iterations {
                if samples == MAX_SAMPLES {
                    check(&side, samples);
                    (*side, samples) = (make(), 0);
                }
                side.reset();
                let start = Instant::now();
                side.run();
                (total, samples) = (total + start.elapsed(), samples + 1);
            }
            total
        });
    });
    if samples > 0 {
        check(&side, samples);
    }
}

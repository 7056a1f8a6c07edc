//! Activations that take the long way: through a rollback, or through the queue.

use std::cell::LazyCell;

use abilium::{AbilityId, Activation, Code, Command, EventKind, TagId, Time};
use criterion::{Criterion, SamplingMode, Throughput};

use crate::CROWD;
use crate::common::ours::{Ours, Variant};
use crate::common::workloads::{ABILITY_COOLDOWN, Scene, Workload};

fn fighters() -> Ours {
    Ours::new(Workload::Activate, Variant::Plain, &Scene::new(CROWD))
}

/// The cooldown, the cost, a buff and a hit all go through before the last effect is refused.
pub fn refused(criterion: &mut Criterion) {
    let mut ours = LazyCell::new(|| {
        let mut ours = fighters();
        let (hex, warded): (AbilityId, TagId) = (ours.id("Hex"), ours.id("Warded"));
        let mut edit = ours.runtime.edit(&mut ours.world);
        for &entity in &ours.entities {
            edit.grant(entity, hex).and_then(|()| edit.add_tag(entity, warded)).unwrap();
        }
        drop(edit);
        ours
    });
    let mut group = criterion.benchmark_group("activate");
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(CROWD as u64));
    group.bench_function("RefusedAndRolledBack", |bencher| {
        let (hex, Ours { runtime, world, entities, targets, .. }) = (ours.id("Hex"), &mut *ours);
        let before = runtime.state_hash(world);
        bencher.iter(|| {
            let mut edit = runtime.edit(world);
            for (&source, &target) in entities.iter().zip(&*targets) {
                let outcome = edit.activate(source, Activation::of(hex).on(target));
                assert!(outcome.is_err_and(|refusal| refusal.code == Code::Immune));
            }
        });
        assert_eq!(runtime.state_hash(world), before);
    });
}

/// Half of the crowd at a time, which is within the queue's default capacity.
pub fn queued(criterion: &mut Criterion) {
    const COMMANDS: usize = CROWD / 2;

    let mut ours = LazyCell::new(fighters);
    let mut group = criterion.benchmark_group("activate");
    group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(COMMANDS as u64));
    group.bench_function("Queued", |bencher| {
        let (strike, Ours { runtime, world, entities, targets, .. }) =
            (ours.id("Strike"), &mut *ours);
        let (queue, mut commands) = (runtime.commands(), Vec::new());
        runtime.subscribe(&[EventKind::Refused]);
        bencher.iter(|| {
            let pairs = entities.iter().zip(&*targets).take(COMMANDS);
            commands.extend(pairs.map(|(&source, &target)| {
                Command::activate(source, Activation::of(strike).on(target))
            }));
            queue.push_all(&mut commands);
            runtime.step(world, Time::from_seconds(ABILITY_COOLDOWN.as_secs_f64())).unwrap();
            assert!(commands.is_empty() && runtime.drain_events().len() == 0);
        });
    });
}

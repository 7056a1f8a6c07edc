//! Criterion benchmarks: `cargo bench -p abilium-benches --bench workloads [FILTER]`.

mod battle;
mod calls;
#[path = "../common/mod.rs"]
mod common;
mod searches;
mod six;

use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};

/// The population that the targets apply to.
const CROWD: usize = 100_000;

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    targets = six::crowd, six::small_world, calls::refused, calls::queued, searches::nearby, searches::areas,
        battle::frames, battle::rollback, battle::saves
}
criterion_main!(benches);

//! Memory, allocations, loading content, and rollback and saves beside a frame and a plain copy.
//!
//! `cargo bench -p abilium-benches --bench costs -- [memory|rollback|saves|regions|content|growth|room] [ENTITIES...]`

#[path = "../common/mod.rs"]
mod common;
mod content;
mod growth;
mod memory;
mod regions;
mod rollback;
mod room;
mod saves;

use std::alloc::System;

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn main() {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let mut sizes: Vec<usize> = words.iter().filter_map(|word| word.parse().ok()).collect();
    if sizes.is_empty() {
        sizes.push(100_000);
    }
    let parts: [(_, fn(_)); 4] = [
        ("memory", memory::report),
        ("rollback", rollback::report),
        ("saves", saves::report),
        ("regions", regions::report),
    ];
    let is_named = |name: &str| words.iter().any(|word| word == name);
    let wants_all = !is_named("content")
        && !is_named("growth")
        && !is_named("room")
        && !parts.iter().any(|(name, _)| is_named(name));
    for (name, report) in parts.into_iter().filter(|(name, _)| wants_all || is_named(name)) {
        for &entities in &sizes {
            println!("{name}, {entities} entities");
            report(entities);
        }
    }
    if wants_all || is_named("content") {
        println!("content");
        content::report();
    }
    if wants_all || is_named("growth") {
        growth::report();
    }
    if wants_all || is_named("room") {
        room::report();
    }
}

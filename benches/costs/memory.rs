//! Bytes for each entity and allocations for each frame, as the allocator sees them.

use abilium::hecs::World;
use abilium::{Catalog, Runtime};
use stats_alloc::Region;

use crate::ALLOCATOR;
use crate::common::battle::under_way;
use crate::common::ours::{Ours, Variant};
use crate::common::workloads::{Scene, Workload};

const FRAMES: usize = 120;

const CRITTER: &str = r#"
[attributes]
Health = { default = 50, min = 0, max = 100 }

[templates.Critter]
regen = [{ attribute = "Health", amount = 1, every = 1 }]
without = ["tags", "abilities", "effects", "combat", "support"]
"#;

pub fn report(entities: usize) {
    let mut battle = held("battle", entities, || under_way(entities));
    (0..2 * FRAMES).for_each(|_| battle.frame().unwrap());
    allocations("battle", || battle.frame().unwrap());
    held("its first hash", entities, || battle.state_hash());
    drop(battle);
    held("vitals and regeneration", entities, || critters(entities, entities));
    held("the same without reserving", entities, || critters(entities, 0));
    let mut dots = Ours::new(Workload::Dots, Variant::WithEvents, &Scene::new(entities));
    (0..FRAMES).for_each(|_| dots.frame());
    allocations("dots with events", || dots.frame());
}

fn critters(entities: usize, reserved: usize) -> (Runtime, World) {
    let catalog = Catalog::from_toml(CRITTER).unwrap();
    let template = catalog.template("Critter").unwrap();
    let (mut runtime, mut world) = (Runtime::new(catalog).unwrap(), World::new());
    runtime.reserve(&mut world, [(template, reserved)]).unwrap();
    for _ in 0..entities {
        runtime.spawn(&mut world, template).unwrap();
    }
    (runtime, world)
}

/// Reports all that `make` leaves allocated: fragments, indexes, buffers and spare capacity.
fn held<T>(name: &str, entities: usize, make: impl FnOnce() -> T) -> T {
    let region = Region::new(ALLOCATOR);
    let made = make();
    let change = region.change();
    println!(
        "  {name}: {} bytes an entity",
        (change.bytes_allocated - change.bytes_deallocated) / entities
    );
    made
}

fn allocations(name: &str, mut frame: impl FnMut()) {
    let region = Region::new(ALLOCATOR);
    (0..FRAMES).for_each(|_| frame());
    let change = region.change();
    println!(
        "  {name}: {:.1} allocations a frame",
        (change.allocations + change.reallocations) as f64 / FRAMES as f64
    );
}

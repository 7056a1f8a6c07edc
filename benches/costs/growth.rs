//! Work whose cost must grow no faster than the job. Each line gives a ratio of two sizes.

use std::time::Instant;

use abilium::hecs::World;
use abilium::{Absence, Catalog, EffectId, Region, Runtime, Spawn, StableId};

fn game(content: &str) -> (Runtime, World, Spawn) {
    let catalog = Catalog::from_toml(&format!("templates.Unit = {{}}\n{content}")).unwrap();
    let unit = Spawn::of(catalog.template("Unit").unwrap()).region(Region::named("Town"));
    (Runtime::new(catalog).unwrap(), World::new(), unit)
}

fn seconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

fn holding_checkpoints(count: usize) -> f64 {
    let (mut runtime, mut world, unit) = game("");
    runtime.spawn(&mut world, unit).unwrap();
    seconds(|| drop((0..count).map(|_| runtime.checkpoint(&mut world)).collect::<Vec<_>>()))
}

fn spawning_between_checkpoints(members: usize) -> f64 {
    let (mut runtime, mut world, unit) = game("");
    runtime.spawn_batch(&mut world, vec![unit; members]);
    let mut frame = |_| {
        let _held = runtime.checkpoint(&mut world).unwrap();
        seconds(|| _ = runtime.spawn(&mut world, unit).unwrap())
    };
    // The first may grow the columns.
    frame(0);
    (0..200).map(frame).sum()
}

fn streaming_in_placed_entities(kinds: usize) -> f64 {
    let content: String =
        (0..kinds).map(|kind| format!("effects.E{kind}.duration = 500\n")).collect();
    let ((mut runtime, mut world, unit), town) = (game(&content), Region::named("Town"));
    let effects: Vec<EffectId> = runtime.catalog().ids().collect();
    let level = || (0..4096).map(|number| unit.id(StableId::placed(number).unwrap()));
    let units = runtime.spawn_batch(&mut world, level());
    for (unit, effect) in units.iter().flat_map(|it| [it.unwrap(); 4]).zip(effects.iter().cycle()) {
        runtime.edit(&mut world).apply(unit, *effect).unwrap();
    }
    runtime.unload_region(&mut world, town, Absence::Frozen).unwrap();
    seconds(|| {
        runtime.spawn_batch(&mut world, level());
        runtime.load_region(&mut world, town).unwrap();
    })
}

pub fn report() {
    let line = |name: &str, work: fn(usize) -> f64, [few, many]: [usize; 2]| {
        println!("  {name}, {many} against {few}: {:.1} times as long", work(many) / work(few));
    };
    println!("growth");
    line("holding checkpoints", holding_checkpoints, [3600, 36_000]);
    line("spawning between checkpoints, by members", spawning_between_checkpoints, [1000, 100_000]);
    line("streaming in, by kinds of effect", streaming_in_placed_entities, [50, 5000]);
}

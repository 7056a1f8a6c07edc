//! Saving to a slot after some of the regions have seen play, and loading that slot.

use std::path::Path;

use abilium::hecs::{Entity, World};
use abilium::{Activation, Catalog, Region, Runtime, Spawn, Time, WorldSave};

use crate::common::timing::{median, time_ns};

const REGIONS: usize = 100;
const ROUNDS: usize = 7;

/// Everybody has a cooldown, a timed modifier and regeneration running throughout.
const PACK: &str = r#"
    attributes.Health = { default = 1000, min = 0 }
    attributes.Mana = { default = 100, min = 0, max = 100 }
    attributes.Armor = { default = 5 }
    death.health = "Health"
    effects.Blessing = { duration = 3600, modifiers = [{ attribute = "Armor", add = 10 }] }
    abilities.Pray = { cooldown = 1800, self = ["Blessing"] }
    templates.Villager = { abilities = ["Pray"], regen = [{ attribute = "Mana", amount = 1, every = 2 }] }
"#;

fn populate(runtime: &mut Runtime, world: &mut World, entities: usize) -> Vec<Vec<Entity>> {
    let catalog = runtime.catalog();
    let (villager, pray) =
        (catalog.template("Villager").unwrap(), catalog.ability("Pray").unwrap());
    let mut regions = vec![Vec::new(); REGIONS];
    for region in (0..entities).map(|number| number * REGIONS / entities) {
        let spawn = Spawn::of(villager).region(Region::from_bits(region as u64 + 1));
        let entity = runtime.spawn(world, spawn).unwrap();
        runtime.edit(world).activate(entity, Activation::of(pray)).unwrap();
        regions[region].push(entity);
    }
    regions
}

pub fn report(entities: usize) {
    let catalog = Catalog::from_toml(PACK).unwrap();
    let (mut runtime, mut world) = (Runtime::new(catalog.clone()).unwrap(), World::new());
    let regions = populate(&mut runtime, &mut world, entities);
    let slot = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("slot-{}", std::process::id()));
    // For each share of the regions, the times of `save` alone and with the flush; then the loads.
    let (mut times, mut loads) = ([const { [Vec::new(), Vec::new()] }; 2], Vec::new());
    let mut written = [0; 2];
    for round in 0..ROUNDS {
        for (case, played) in [&regions[..], &regions[round..=round]].into_iter().enumerate() {
            let mut edit = runtime.edit(&mut world);
            played.iter().flatten().for_each(|it| edit.damage(*it, 1.0).unwrap());
            drop(edit);
            runtime.step(&mut world, Time::from_millis(2_500)).unwrap();
            let (saving, save) = time_ns(|| runtime.save(&mut world).unwrap());
            let (flushing, flushed) = time_ns(|| save.flush(&slot).unwrap());
            times[case][0].push(saving);
            times[case][1].push(saving + flushing);
            written[case] = flushed.written;
        }
        let (mut loaded, mut there) = (Runtime::new(catalog.clone()).unwrap(), World::new());
        loads
            .push(time_ns(|| loaded.load(&mut there, &WorldSave::open(&slot).unwrap()).unwrap()).0);
        assert_eq!(loaded.state_hash(&there), runtime.state_hash(&world));
    }
    std::fs::remove_dir_all(slot).unwrap();
    let [all, one] = times.map(|it| it.map(|times| median(times) / 1e6));
    for ((name, [saving, total]), written) in [("all", all), ("1%", one)].into_iter().zip(written) {
        println!(
            "  {name} played: {total:.1} ms, of which `save` {saving:.1}; {written} slabs written"
        );
    }
    println!("  1% against all: {:.3}; `save` alone {:.3}", one[1] / all[1], one[0] / all[0]);
    println!("  open and load: {:.1} ms", median(loads) / 1e6);
}

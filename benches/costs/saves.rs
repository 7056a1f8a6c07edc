//! Saving and loading a battle, beside a plain copy of its fragments.

use abilium::WorldSave;
use abilium_tools::battle::{Battle, built_in_catalog};

use crate::common::battle::under_way;
use crate::common::timing::{median, time_ns};

const ROUNDS: usize = 7;

pub fn report(entities: usize) {
    let mut battle = under_way(entities);
    let view = battle.runtime().view(battle.world());
    let fragment_bytes = view.iter().map(|unit| unit.fragment_bytes().len()).sum();
    // Both are written to first, so that the copy pays for no page faults.
    let (from, mut to) = (vec![1u8; fragment_bytes], vec![2u8; fragment_bytes]);
    let (mut times, mut size) = ([const { Vec::new() }; 3], 0);
    for _ in 0..ROUNDS {
        times[0].push(time_ns(|| std::hint::black_box(&mut to).copy_from_slice(&from)).0);
        // A frame writes to somebody in every batch, so nothing is left of the last save.
        battle.frame().unwrap();
        let (runtime, world) = battle.parts_mut();
        let (time, bytes) = time_ns(|| runtime.save(world).unwrap().to_bytes());
        times[1].push(time);
        size = bytes.len();
        let mut loaded = Battle::empty(built_in_catalog(), battle.options()).unwrap();
        let (runtime, world) = loaded.parts_mut();
        times[2].push(
            time_ns(|| runtime.load(world, &WorldSave::from_bytes(&bytes).unwrap()).unwrap()).0,
        );
        assert_eq!(loaded.state_hash(), battle.state_hash());
    }
    let medians = times.map(median);
    for (name, time) in ["plain copy", "save", "load"].iter().zip(medians) {
        println!("  {name}: {:.1} ms, {:.1} copies", time / 1e6, time / medians[0]);
    }
    println!("  {} bytes an entity in the save", size / entities);
}

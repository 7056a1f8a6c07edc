//! A real snapshot from a played game, damaged field by field under a good checksum, is restored to
//! a busy entity under some version of the content.

#![no_main]

use abilium::{Snapshot, Time};
use abilium_fuzz::mutate::mutate;
use abilium_fuzz::packs::VERSIONS;
use abilium_fuzz::scene::Scene;
use abilium_persistence::snapshot::Contents;
use libfuzzer_sys::arbitrary::{Result, Unstructured};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    run(&mut Unstructured::new(bytes)).expect("no choice is from an empty list");
});

fn run(input: &mut Unstructured<'_>) -> Result<()> {
    let (catalog, reconciles) = (input.choose(&*VERSIONS)?, input.arbitrary::<bool>()?);
    let mut source = Scene::new(&VERSIONS[0], Time::from_millis(12_345)).unwrap();
    let hero = source.entities[2];
    for _ in 0..input.int_in_range(0..=24)? {
        source.play(hero, input)?;
    }
    let mut contents = Contents::from_bytes(&source.snapshot(hero).to_bytes()).unwrap();
    source.round_trip(hero);
    for _ in 0..input.int_in_range(0..=4)? {
        mutate(&mut contents, input)?;
    }
    let snapshot = Snapshot::from_bytes(&contents.to_bytes()).expect("it was just written");

    let mut scene = Scene::new(catalog, Time::ZERO).unwrap();
    let entity = scene.entities[*input.choose(&[2, 2, 3, 0, 4])?];
    for _ in 0..input.int_in_range(0..=4)? {
        scene.play(entity, input)?;
    }
    let strict = scene.bound(&snapshot);
    let restore = if reconciles { strict.reconciled() } else { strict };
    scene.attempt(entity, |edit| edit.restore(entity, restore));
    Ok(())
}

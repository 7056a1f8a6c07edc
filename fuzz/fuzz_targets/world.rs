//! A game that streams, destroys and resets is saved. The save, damaged under a good checksum, is
//! loaded into another running game under some version of the content, which then plays on.

#![no_main]

use abilium::{
    Absence, LoadOptions, Region, SaveMode, SaveSummary, Spawn, StableId, TagId, TemplateId, Time,
    WorldSave,
};
use abilium_fuzz::packs::VERSIONS;
use abilium_fuzz::scene::Scene;
use abilium_persistence::envelope::HEADER_BYTES;
use abilium_persistence::world::WORLD;
use libfuzzer_sys::arbitrary::{Result, Unstructured};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    assert!(WorldSave::from_bytes(bytes).is_err() || bytes.starts_with(&WORLD.magic));
    assert!(SaveSummary::from_bytes(bytes).is_err() || bytes.starts_with(&WORLD.magic));
    run(&mut Unstructured::new(bytes)).expect("no choice is from an empty list");
});

fn run(input: &mut Unstructured<'_>) -> Result<()> {
    let (catalog, options) = (input.choose(&*VERSIONS)?, options(input)?);
    let damage: Vec<(u16, u8, u8)> =
        (0..input.int_in_range(0..=4)?).map(|_| input.arbitrary()).collect::<Result<_>>()?;
    let mut source = Scene::new(&VERSIONS[0], Time::from_millis(12_345)).unwrap();
    play(&mut source, 24, input)?;
    let bytes = save(&mut source).to_bytes();
    let Ok(damaged) = WorldSave::from_bytes(&reseal(&bytes[HEADER_BYTES..], &damage)) else {
        assert!(!damage.is_empty(), "a sound save is refused");
        return Ok(());
    };
    damaged.entities().filter_map(|saved| saved.snapshot()).for_each(|it| drop(it.facts()));

    let mut scene = Scene::new(catalog, Time::ZERO).unwrap();
    play(&mut scene, 4, input)?;
    let before = save(&mut scene);
    match scene.runtime.load_with(&mut scene.world, &damaged, &options.0) {
        Ok(report) => assert!(!options.1 || report.failures().count() == 0, "{report}"),
        Err(error) => assert!(save(&mut scene) == before, "changed, though refused: {error}"),
    }
    scene.check();
    play(&mut scene, 8, input)?;
    scene.step(Time::from_millis(700));
    save(&mut scene);
    round_trip(&mut source);
    Ok(())
}

/// The options, and whether they are all or nothing.
fn options(input: &mut Unstructured<'_>) -> Result<(LoadOptions, bool)> {
    let [reconciles, keeps_unsaved, is_all_or_nothing]: [bool; 3] = input.arbitrary()?;
    let mut options = LoadOptions::new();
    options = if reconciles { options.reconciled() } else { options };
    options = if keeps_unsaved { options.keep_unsaved() } else { options };
    Ok((if is_all_or_nothing { options.all_or_nothing() } else { options }, is_all_or_nothing))
}

fn reseal(body: &[u8], damage: &[(u16, u8, u8)]) -> Vec<u8> {
    let (mut body, mut bytes) = (body.to_vec(), Vec::new());
    for &(at, how, byte) in damage {
        let at = usize::from(at) % body.len();
        match how % 8 {
            0 => body.insert(at, byte),
            1 => _ = body.remove(at),
            2..=4 => body[at] ^= 1 << (byte % 8),
            _ => body[at] = byte,
        }
    }
    WORLD.seal(WORLD.newest, &mut bytes, |out| out.extend(body));
    bytes
}

/// Whatever has happened, the world can be saved and the save can be read.
fn save(scene: &mut Scene) -> WorldSave {
    let save = scene.runtime.save(&mut scene.world).expect("there are no host sections");
    let read = WorldSave::from_bytes(&save.to_bytes()).expect("it was just written");
    assert!(read.to_bytes() == save.to_bytes());
    read
}

/// Loading its own save changes nothing in a world whose entities are all saved.
fn round_trip(scene: &mut Scene) {
    let view = scene.runtime.view(&scene.world);
    let unsaved = view.iter().filter(|it| it.mode() == SaveMode::Resettable);
    let unsaved: Vec<_> = unsaved.map(|it| it.entity()).collect();
    unsaved.into_iter().for_each(|entity| scene.world.despawn(entity).unwrap());
    let (own, hash) = (save(scene), scene.runtime.state_hash(&scene.world));
    let report = scene.runtime.load(&mut scene.world, &own).unwrap();
    assert_eq!(report.failures().count(), 0, "{report}");
    assert_eq!(scene.runtime.state_hash(&scene.world), hash);
    scene.check();
}

fn play(scene: &mut Scene, most: u8, input: &mut Unstructured<'_>) -> Result<()> {
    for _ in 0..input.int_in_range(0..=most)? {
        let entity = *input.choose(&scene.entities)?;
        let (verb, number) = (input.int_in_range(0..=15)?, input.arbitrary::<u8>()?);
        let region = Region::from_bits((number % 3).into());
        let Scene { runtime, world, .. } = scene;
        let _refused = match verb {
            0 | 1 => spawn(scene, region, input)?,
            2 => runtime.edit(world).set_region(entity, region).is_err(),
            3 => runtime.unload_region(world, region, Absence::Frozen).is_err(),
            4 => runtime.unload_region(world, region, Absence::Paid).is_err(),
            5 => runtime.load_region(world, region).is_err(),
            6 if number < 128 => runtime.destroy(world, entity).is_err(),
            6 => world.despawn(entity).is_err(),
            7 if number < 128 => runtime.edit(world).reset(entity).is_err(),
            7 => runtime.reset_region(world, region, SaveMode::Persistent).is_err(),
            8 => {
                let tags: Vec<TagId> = runtime.catalog().ids().collect();
                let (tag, value) = (*input.choose(&tags)?, i64::from(number % 8));
                runtime.edit(world).set_state(entity, tag, value, None).is_err()
            }
            _ => scene.play(entity, input).is_err(),
        };
        scene.check();
        let view = scene.runtime.view(&scene.world);
        let new: Vec<_> =
            view.iter().map(|it| it.entity()).filter(|it| !scene.entities.contains(it)).collect();
        scene.entities.extend(new);
    }
    Ok(())
}

fn spawn(scene: &mut Scene, region: Region, input: &mut Unstructured<'_>) -> Result<bool> {
    let templates: Vec<TemplateId> = scene.runtime.catalog().ids().collect();
    let modes = [SaveMode::Persistent, SaveMode::OneShot, SaveMode::Resettable];
    // An id keeps its template, as it does in one version of a game's levels.
    let number = input.choose_index(6)?;
    let mut spawn = Spawn::of(templates[number % templates.len()]).region(region);
    spawn = spawn.mode(*input.choose(&modes)?);
    spawn = if input.arbitrary()? { spawn.respawns() } else { spawn };
    spawn = if input.arbitrary()? { spawn } else { spawn.id(StableId::from_bits(number as u64)) };
    Ok(scene.runtime.spawn(&mut scene.world, spawn).is_err())
}

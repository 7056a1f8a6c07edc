//! Prints what must be the same on every platform. `.ci/platforms` runs it on each.
//!
//! It has no input at run time, since WebAssembly has none. The saves that it continues are built in from
//! the file that `PLATFORM_SAVES` names, which `platform --write-saves FILE` makes.

#[path = "../../tests/golden/skirmish.rs"]
mod skirmish;

use std::error::Error;
use std::fmt::Write;

use abilium::hecs::World;
use abilium::{AbilityId, Activation, Catalog, EventKind, Runtime, Time, WorldSave};
use abilium_simulator::{Recording, Transcript};

/// Those of `tests/digests.txt`.
const SEEDS: u64 = 300;
const SAVED_SEEDS: u64 = 60;
/// Summons that summon would otherwise keep an emulator busy for half an hour.
const MOST_ENTITIES: u32 = 200;
/// A pack and a save of its world for each seed.
#[cfg(has_platform_saves)]
const SAVES: &[u8] = include_bytes!(env!("PLATFORM_SAVES"));
#[cfg(not(has_platform_saves))]
const SAVES: &[u8] = &[];

type Saves = Vec<(String, Vec<u8>)>;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let saves = match &arguments[..] {
        [flag, file] if flag == "--write-saves" => {
            let saves: Saves =
                (0..SAVED_SEEDS).map(Recording::of).map(|it| (it.pack, it.save)).collect();
            let bytes = postcard::to_allocvec(&saves)?;
            std::fs::write(file, &bytes)?;
            bytes
        }
        [] => SAVES.to_vec(),
        _ => return Err("usage: platform [--write-saves FILE]".into()),
    };
    print!("{}", report(&saves)?);
    Ok(())
}

/// The report as a C string, for a WebAssembly host.
#[cfg(target_family = "wasm")]
#[expect(unsafe_code, reason = "no other symbol has this name")]
#[unsafe(no_mangle)]
extern "C" fn platform_report() -> *const u8 {
    (report(SAVES).unwrap_or_else(|error| error.to_string()) + "\0").leak().as_ptr()
}

fn report(saves: &[u8]) -> Result<String, Box<dyn Error>> {
    let mut text = String::new();
    for seed in 0..SEEDS {
        let recording = Recording::of(seed);
        writeln!(text, "{seed} {}", recording.digest())?;
        writeln!(text, "save {seed} {:016x}", xxhash_rust::xxh3::xxh3_64(&recording.save))?;
    }
    // Large enough to be shared among threads, where there are any.
    let mut skirmish = skirmish::Skirmish::new(skirmish::builder(), 6000);
    (0..30).for_each(|_| _ = skirmish.frame(0));
    writeln!(text, "skirmish {:016x}", skirmish.hash())?;
    for ((pack, save), seed) in postcard::from_bytes::<Saves>(saves)?.iter().zip(0..) {
        writeln!(text, "continued {seed} {}", continued(pack, save)?)?;
    }
    Ok(text)
}

/// The digest and the state hash of a saved world in which, for a while, the first few try every ability.
fn continued(pack: &str, save: &[u8]) -> Result<String, Box<dyn Error>> {
    let catalog = Catalog::from_toml(pack)?;
    let (mut runtime, mut world) = (Runtime::new(catalog.clone())?, World::new());
    if let Some(record) = runtime.load(&mut world, &WorldSave::from_bytes(save)?)?.failures().next()
    {
        return Err(record.to_string().into());
    }
    runtime.subscribe(EventKind::ALL);
    let mut transcript = Transcript::default();
    'play: for _ in 0..4 {
        let units: Vec<_> =
            runtime.view(&world).iter_in_order().map(|it| it.entity()).take(6).collect();
        for (pair, ability) in
            units.windows(2).flat_map(|pair| catalog.ids::<AbilityId>().map(move |it| (pair, it)))
        {
            if world.len() > MOST_ENTITIES {
                break 'play;
            }
            transcript.outcome(
                &runtime.edit(&mut world).activate(pair[0], Activation::of(ability).on(pair[1])),
            );
        }
        runtime.step(&mut world, Time::from_millis(700))?;
        runtime.drain_events().for_each(|event| transcript.event(&event));
    }
    transcript.state(&runtime, &world);
    Ok(format!("{} {:016x}", transcript.digest(), runtime.state_hash(&world)))
}

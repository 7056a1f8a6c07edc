//! The horde through the plugin, beside the same horde in plain Rust, in one run.
//!
//! `cargo bench --features parallel --bench horde -- [UNITS]`
//!
//! The plain side is the main benchmark's own code. All sides must end with one state hash.

// These are the main benchmark's files, of which this one needs a part.
#[expect(dead_code)]
#[path = "../../../../benches/horde/crowd.rs"]
mod crowd;
#[expect(dead_code)]
#[path = "../../../../benches/horde/measure.rs"]
mod measure;
#[path = "../../../../benches/horde/on_abilium/game.rs"]
mod plain;
#[path = "../../../../benches/horde/random.rs"]
mod random;

mod on_bevy;

use std::error::Error;

use abilium::Catalog;
use crowd::Crowd;
use measure::{FIRST_MOVE, TIMED_FRAMES, WARM_FRAMES, median, ms};
use plain::{Armies, Game, Setup};

const PACK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../benches/horde/horde.toml");
/// The sides take turns, so that a change in the machine's speed meets both. Only the first frame of a
/// turn finds the other side's data in the caches.
const TURN_FRAMES: usize = 20;

fn main() -> Result<(), Box<dyn Error>> {
    let word = std::env::args().skip(1).find(|word| word != "--bench");
    let units = word.map_or(Some(100_000), |it| it.parse().ok());
    let units = units.filter(|it| (200..=1_200_000).contains(it));
    let crowd = Crowd { units: units.ok_or("UNITS is from 200 to 1200000")?, archetypes: 6 };
    let catalog = Catalog::load(PACK)?;

    let mut game = Game::new(Setup { catalog: &catalog, crowd, has_listener: false });
    let mut armies = Armies::muster(&mut game);
    let mut apps = [true, false].map(|is_batched| on_bevy::muster(&catalog, crowd, is_batched));
    let mut in_rust = |frame| armies.play(&mut game, frame, frame >= FIRST_MOVE, &mut ());
    let [mut batched, mut one_by_one] =
        apps.each_mut().map(|app| move |frame| on_bevy::play(app, frame, frame >= FIRST_MOVE));
    let mut sides: [&mut dyn FnMut(usize) -> usize; 3] =
        [&mut in_rust, &mut batched, &mut one_by_one];
    let (mut times, mut blows) = ([const { Vec::new() }; 3], [0; 3]);
    for side in &mut sides {
        (0..WARM_FRAMES).for_each(|frame| _ = side(frame));
    }
    for first in (WARM_FRAMES..WARM_FRAMES + TIMED_FRAMES).step_by(TURN_FRAMES) {
        for ((side, times), blows) in sides.iter_mut().zip(&mut times).zip(&mut blows) {
            times.extend((first..first + TURN_FRAMES).map(|frame| ms(|| *blows += side(frame))));
        }
    }

    let hash = game.runtime.state_hash(&game.world);
    let differs = |app: &bevy_app::App| {
        bevy_abilium::UnitWorld::of(app.world()).map(|it| it.state_hash()) != Some(hash)
    };
    if apps.iter().any(differs) || blows != [blows[0]; 3] {
        return Err(format!("the sides played different games, of {blows:?} blows").into());
    }
    let [rust, batched, one_by_one] = times.map(median);
    for (way, bevy) in [("in a batch", batched), ("a call each", one_by_one)] {
        println!(
            "{way:12} {:.2}x  the Rust time: {bevy:.2} against {rust:.2} ms a frame",
            bevy / rust
        );
    }
    println!("{} units, {} blows and one state hash on every side", crowd.units, blows[0]);
    Ok(())
}

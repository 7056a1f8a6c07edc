//! A game that serves the studio's page for its own world.
//!
//! ```sh
//! cargo run -p abilium-tools --features studio --example studio
//! ```

use std::thread::sleep;
use std::time::Duration;

use abilium::hecs::World;
use abilium::{Activation, Catalog, EventKind, Position, Runtime, Spawn, Time};
use abilium_tools::Studio;

const PACK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/studio.toml");

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let catalog = Catalog::load(PACK)?;
    let (mut runtime, mut world) = (Runtime::new(catalog.clone())?, World::new());
    runtime.subscribe(&[EventKind::Activated, EventKind::Applied, EventKind::Removed]);
    let troll = runtime.spawn(&mut world, catalog.template("Troll")?)?;
    let mut mages = Vec::new();
    for (x, z) in [(-6.0, 0.0), (-2.0, 5.0), (4.0, 4.0), (3.0, -5.0)] {
        let mage = Spawn::of(catalog.template("Mage")?).at(Position::new(x, 0.0, z));
        mages.push(runtime.spawn(&mut world, mage)?);
    }
    let ignite = Activation::of(catalog.ability("Ignite")?).on(troll);

    let mut studio = Studio::new().watch(PACK);
    println!("http://{}", studio.listen(0)?);

    loop {
        for mage in &mages {
            // It is refused while it is on cooldown.
            _ = runtime.edit(&mut world).activate(*mage, ignite.clone());
        }
        runtime.step(&mut world, Time::frame(60))?;
        runtime.drain_events().for_each(|event| studio.log(&event));
        studio.update(&mut runtime, &mut world);
        sleep(Duration::from_millis(16));
    }
}

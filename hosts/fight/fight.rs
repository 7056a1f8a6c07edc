//! The fight that every binding plays, in Rust. It prints the state hash that they must all arrive at.
//!
//! `cargo run -p abilium-benches --example hosts_fight`

use std::error::Error;

use abilium::hecs::World;
use abilium::{Activation, Catalog, Position, Runtime, Spawn, Team, Time};

const SEED: u64 = 7;
const UNITS: usize = 8;
const FRAMES: usize = 600;

fn place(unit: usize, frame: usize) -> Position {
    Position::new(unit as f32 * 2.0, (frame % 5) as f32 * 0.25, 0.0)
}

fn main() -> Result<(), Box<dyn Error>> {
    let catalog = Catalog::from_toml(include_str!("pack.toml"))?;
    let (mut runtime, mut world) =
        (Runtime::builder(catalog.clone()).seed(SEED).build()?, World::new());
    let mut units = Vec::new();
    for unit in 0..UNITS {
        let (template, team) = [("Knight", "Red"), ("Mage", "Blue")][unit % 2];
        let spawn =
            Spawn::of(catalog.template(template)?).at(place(unit, 0)).team(Team::named(team));
        units.push(runtime.spawn(&mut world, spawn)?);
    }
    for frame in 0..FRAMES {
        let mut edit = runtime.edit(&mut world);
        for (unit, entity) in units.iter().enumerate() {
            edit.set_position(*entity, place(unit, frame))?;
        }
        for (unit, entity) in
            units.iter().enumerate().filter(|(unit, _)| (frame + 7 * unit) % 30 == 0)
        {
            let ability =
                catalog.ability(["Strike", "Fireball", "Guard"][(frame / 30 + unit) % 3])?;
            // A refusal, such as a cooldown, is part of the fight.
            _ = edit.activate(*entity, Activation::of(ability).on(units[(unit + 1) % UNITS]));
        }
        drop(edit);
        runtime.step(&mut world, Time::frame(60))?;
    }
    println!("{:016x}", runtime.state_hash(&world));
    Ok(())
}

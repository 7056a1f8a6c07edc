//! The script of `c/fight.c` through the Rust API. A CTest test compares what the two print.

use std::error::Error;

use abilium::hecs::World;
use abilium::{
    Activation, Affects, Attempt, Catalog, Command, EventKind, Happening, Plan, Position, Runtime,
    Search, Spawn, Team, Time, View,
};

const MAGES: usize = 48;
const ABILITIES: [&str; 5] = ["Strike", "Fireball", "Arrow", "Drain", "Smite"];

fn runtime_of(catalog: &Catalog) -> Result<Runtime, Box<dyn Error>> {
    let (mana, health) = (catalog.attribute("Mana")?, catalog.attribute("Health")?);
    let burn = catalog.effect("Burn")?;
    let sight = move |view: &View<'_>, attempt: &Attempt<'_>| {
        let is_tired = view.get(attempt.source).unwrap().value(mana).unwrap() < 50.0;
        if is_tired { Err("too tired to aim") } else { Ok(()) }
    };
    let finisher = move |view: &View<'_>, attempt: &Attempt<'_>| {
        let is_weak = view.get(attempt.target.unwrap()).unwrap().value(health).unwrap() < 70.0;
        Ok(if is_weak { Plan::append().on_target(burn) } else { Plan::append() })
    };
    Ok(Runtime::builder(catalog.clone())
        .seed(7)
        .policy("Sight", sight)
        .plan("Finisher", finisher)
        .build()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let catalog = Catalog::from_toml(include_str!("c/pack.toml"))?;
    let (mut runtime, mut world) = (runtime_of(&catalog)?, World::new());
    runtime.subscribe(EventKind::ALL);
    let mut mages = Vec::new();
    for team in ["Blue", "Red"].into_iter().cycle().take(MAGES) {
        mages.push(
            runtime
                .spawn(&mut world, Spawn::of(catalog.template("Mage")?).team(Team::named(team)))?,
        );
    }

    let (mut heard, mut deaths, mut damage, mut found) = (0, 0, 0.0, Vec::new());
    for frame in 0..120 {
        let place = |i: usize| Position::new((i * 2) as f32, ((i + frame) % 7) as f32, 0.0);
        let (commands, mut edit) = (runtime.commands(), runtime.edit(&mut world));
        (0..MAGES).try_for_each(|i| edit.set_position(mages[i], place(i)))?;
        for i in (frame % 4..MAGES).step_by(4) {
            let search = Search::radius(place(i), 8.0).seen_by(mages[i], Affects::Foes).limit(1);
            edit.view().search(&search, &mut found)?;
            if let [target] = found[..] {
                let attack =
                    Activation::of(catalog.ability(ABILITIES[(i + frame) % 5])?).on(target);
                commands
                    .push(Command::activate(mages[i], attack).ordered_by((MAGES - i) as u64))?;
            }
        }
        drop(edit);
        runtime.step(&mut world, Time::frame(8))?;
        for payload in runtime.drain_payloads().collect::<Vec<_>>() {
            let target = payload.target().and_then(|id| runtime.find(&world, id)).unwrap();
            // The target may have died first.
            _ = runtime.edit(&mut world).land(&payload, target);
        }
        for event in runtime.drain_events() {
            heard += 1;
            match event.what {
                Happening::Died { .. } => deaths += 1,
                Happening::Damaged { health_lost, .. } => damage += health_lost,
                _ => {}
            }
        }
    }
    let hash = runtime.state_hash(&world);
    println!("hash {hash:016x}, {heard} events, {deaths} deaths, {damage:.6} damage");
    Ok(())
}

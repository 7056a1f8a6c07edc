//! An engine that owns its `hecs::World`, its components and its rayon pool, with Abilium as one of
//! its systems. Run it with `cargo run --example engine`.

use std::error::Error;
use std::sync::Arc;

use abilium::hecs::{Entity, World};
use abilium::rayon::prelude::*;
use abilium::rayon::{ThreadPool, ThreadPoolBuilder};
use abilium::{
    AbilityId, Activation, Affects, AttributeId, Catalog, Command, EventKind, Payload, Position,
    Refusal, Runtime, Search, Spawn, Team, Time,
};

const PACK: &str = r#"
attributes.Health = { default = 40, min = 0 }
attributes.Speed = { default = 3 }
death.health = "Health"

[effects]
Pierce = { damage = "random(8, 16)" }
Limp = { duration = 2, modifiers = [{ attribute = "Speed", multiply = 0.5 }] }

[abilities]
Shoot = { cooldown = 1, range = 12, affects = "foes", deliver = "host", target = ["Pierce", "Limp"] }

[templates]
Archer = { abilities = ["Shoot"] }
"#;

const HERTZ: u32 = 30;

// The engine's own components.
struct Transform([f32; 3]);
struct Heading(f32);
struct Arrow {
    payload: Payload,
    frames_left: u32,
}

struct Engine {
    world: World,
    pool: Arc<ThreadPool>,
    runtime: Runtime,
}

type Fallible<T = ()> = Result<T, Box<dyn Error>>;

impl Engine {
    fn new(catalog: &Catalog, threads: usize) -> Fallible<Self> {
        let pool = Arc::new(ThreadPoolBuilder::new().num_threads(threads).build()?);
        let mut runtime = Runtime::builder(catalog.clone()).thread_pool(pool.clone()).build()?;
        runtime.subscribe(&[EventKind::Died]);

        let mut world = World::new();
        for rank in 0..100 {
            for (team, heading) in [("West", 1.0), ("East", -1.0)] {
                let transform = Transform([-12.0 * heading, rank as f32, 0.0]);
                let entity = world.spawn((transform, Heading(heading)));
                let archer = Spawn::of(catalog.template("Archer")?).team(Team::named(team));
                runtime.attach(&mut world, entity, archer)?;
            }
        }
        Ok(Self { world, pool, runtime })
    }

    /// A read of the runtime, inside one of the engine's own queries.
    fn walk(&mut self, speed: AttributeId) -> Fallible {
        let view = self.runtime.view(&self.world);
        for (entity, transform, heading) in
            self.world.query::<(Entity, &mut Transform, &Heading)>().iter()
        {
            let speed = view.get(entity)?.value(speed).unwrap_or(0.0) as f32;
            transform.0[0] += heading.0 * speed / HERTZ as f32;
        }
        Ok(self.runtime.sync_positions(&mut self.world, |it: &Transform| Position::from(it.0))?)
    }

    /// AI on every thread. Ordering by stable id keeps the result independent of their timing.
    fn think(&self, shoot: AbilityId) -> Fallible {
        let (view, commands) = (self.runtime.view(&self.world), self.runtime.commands());
        let archers: Vec<Entity> = view.iter().map(|archer| archer.entity()).collect();
        let decide = |found: &mut Vec<Entity>, &entity: &Entity| {
            let archer = view.get(entity)?;
            view.search(
                &Search::radius(archer.position(), 12.0).seen_by(entity, Affects::Foes).limit(1),
                found,
            )?;
            let Some(shot) = found.first().map(|foe| Activation::of(shoot).on(*foe)) else {
                return Ok(());
            };
            if view.can_activate(entity, shot.clone()).is_ok() {
                commands.push(Command::activate(entity, shot).ordered_by(archer.id().to_bits()))?;
            }
            Ok::<(), Refusal>(())
        };
        Ok(self.pool.install(|| archers.par_iter().try_for_each_init(Vec::new, decide))?)
    }

    /// Projectiles are the engine's entities, and carry the runtime's payloads.
    fn fly(&mut self) -> Fallible {
        for payload in self.runtime.drain_payloads() {
            self.world.spawn((Arrow { payload, frames_left: 10 },));
        }
        let mut arrived = Vec::new();
        for (entity, arrow) in self.world.query_mut::<(Entity, &mut Arrow)>() {
            arrow.frames_left -= 1;
            arrived.extend((arrow.frames_left == 0).then(|| (entity, arrow.payload.clone())));
        }
        arrived.sort_by_key(|(_, payload)| payload.source());
        for (arrow, payload) in arrived {
            self.world.despawn(arrow)?;
            if let Some(target) = payload.target().and_then(|id| self.runtime.find(&self.world, id))
            {
                // A refusal only means that the target is already dead.
                _ = self.runtime.edit(&mut self.world).land(&payload, target);
            }
        }
        Ok(())
    }

    /// The engine despawns its entities as it likes, and the runtime notices.
    fn bury(&mut self) -> Fallible {
        let dead: Vec<_> = self.runtime.drain_events().map(|died| died.entity).collect();
        Ok(dead.into_iter().try_for_each(|it| self.runtime.destroy(&mut self.world, it))?)
    }
}

fn battle(catalog: &Catalog, threads: usize) -> Fallible<u64> {
    let (speed, shoot) = (catalog.attribute("Speed")?, catalog.ability("Shoot")?);
    let mut engine = Engine::new(catalog, threads)?;
    for _ in 0..6 * HERTZ {
        engine.walk(speed)?;
        engine.think(shoot)?;
        engine.runtime.step(&mut engine.world, Time::frame(HERTZ))?;
        engine.fly()?;
        engine.bury()?;
    }
    let standing = engine.runtime.view(&engine.world).iter().count();
    let hash = engine.runtime.state_hash(&engine.world);
    println!("threads {threads}: {standing} of 200 archers stand, hash {hash:016x}");
    Ok(hash)
}

fn main() -> Fallible {
    let catalog = Catalog::from_toml(PACK)?;
    assert_eq!(battle(&catalog, 1)?, battle(&catalog, 4)?);
    Ok(())
}

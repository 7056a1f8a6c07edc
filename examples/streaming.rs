//! Streams regions in and out around a walking player. A boss stays dead, a door stays open and a
//! poison keeps ticking across a save.
//!
//! `cargo run --example streaming`

use std::collections::BTreeSet;
use std::error::Error;

use abilium::hecs::{Entity, World};
use abilium::{
    Absence, Application, Catalog, Code, Position, Region, Runtime, SaveMode, SavedComponent,
    Spawn, StableId, Time, WorldSave,
};
use serde::{Deserialize, Serialize};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const PACK: &str = r#"
death = { health = "Health" }
attributes.Health = { default = 100, min = 0 }
effects.Poison = { duration = 60, period = 1, pulse = { damage = 1 } }
templates = { Player = {}, Boss = {}, Wolf = {}, Door = { without = ["effects", "abilities"] } }
"#;

/// The width of a cell. The player's cell and the two next to it are loaded.
const CELL: f32 = 100.0;
/// What the level editor placed: a path, a template, where it stands, and its mode.
const LEVEL: &[(&str, &str, f32, SaveMode)] = &[
    ("Keep/Door", "Door", 20.0, SaveMode::Persistent),
    ("Keep/Boss", "Boss", 60.0, SaveMode::OneShot),
    ("Keep/Wolf", "Wolf", 90.0, SaveMode::Resettable),
    ("Moor/Wolf", "Wolf", 450.0, SaveMode::Resettable),
];

/// The game's own component.
#[derive(Serialize, Deserialize)]
struct Door {
    open: bool,
}

fn cell_of(x: f32) -> i32 {
    (x / CELL).floor() as i32
}

fn region(cell: i32) -> Region {
    Region::named(&format!("cell {cell}"))
}

struct Game {
    runtime: Runtime,
    world: World,
    player: Entity,
    loaded: BTreeSet<i32>,
}

impl Game {
    fn start(save: Option<&WorldSave>) -> Outcome<Self> {
        let catalog = Catalog::from_toml(PACK)?;
        let player = Spawn::of(catalog.template("Player")?).id(StableId::from_path("Player"));
        let doors = SavedComponent::<Door>::new(1);
        let mut runtime = Runtime::builder(catalog).section("Door", doors).build()?;
        let mut world = World::new();
        let player = runtime.spawn(&mut world, player)?;
        if let Some(save) = save {
            println!("loaded: {}", runtime.load(&mut world, save)?);
        }
        let mut game = Self { runtime, world, player, loaded: BTreeSet::new() };
        game.stream()?;
        Ok(game)
    }

    fn x(&self) -> Outcome<f32> {
        Ok(self.runtime.view(&self.world).get(self.player)?.position().to_array()[0])
    }

    /// Walks at 50 units a second.
    fn walk_to(&mut self, goal: f32) -> Outcome {
        while self.x()? != goal {
            let x = goal.clamp(self.x()? - 5.0, self.x()? + 5.0);
            self.runtime.edit(&mut self.world).set_position(self.player, [x, 0.0, 0.0].into())?;
            self.stream()?;
            self.runtime.step(&mut self.world, Time::frame(10))?;
        }
        Ok(())
    }

    fn stream(&mut self) -> Outcome {
        let here = cell_of(self.x()?);
        let wanted = BTreeSet::from([here - 1, here, here + 1]);
        let loaded = std::mem::replace(&mut self.loaded, wanted.clone());
        for cell in loaded.difference(&wanted) {
            self.runtime.unload_region(&mut self.world, region(*cell), Absence::Frozen)?;
        }
        for cell in wanted.difference(&loaded) {
            self.build(*cell)?;
            let report = self.runtime.load_region(&mut self.world, region(*cell))?;
            if !report.records().is_empty() {
                println!("cell {cell} streams in: {report}");
            }
        }
        Ok(())
    }

    /// Places a cell's entities as if there were no save. The runtime gives each its past.
    fn build(&mut self, cell: i32) -> Outcome {
        for &(path, template, x, mode) in LEVEL.iter().filter(|it| cell_of(it.2) == cell) {
            let spawn = Spawn::of(self.runtime.catalog().template(template)?)
                .id(StableId::from_path(path))
                .at(Position::new(x, 0.0, 0.0))
                .region(region(cell))
                .mode(mode);
            match self.runtime.spawn(&mut self.world, spawn) {
                Ok(door) if template == "Door" => {
                    self.world.insert_one(door, Door { open: false })?
                }
                Ok(_) => {}
                Err(refusal) if refusal.code == Code::Destroyed => {}
                Err(refusal) => return Err(refusal.into()),
            }
        }
        Ok(())
    }

    fn find(&self, path: &str) -> Outcome<Entity> {
        Ok(self.runtime.find(&self.world, StableId::from_path(path)).ok_or("it is not here")?)
    }

    fn health(&self, entity: Entity) -> Outcome<f64> {
        let health = self.runtime.catalog().attribute("Health")?;
        Ok(self.runtime.view(&self.world).get(entity)?.value(health).unwrap_or_default())
    }
}

fn raid_the_keep(game: &mut Game) -> Outcome {
    let (door, boss, wolf) =
        (game.find("Keep/Door")?, game.find("Keep/Boss")?, game.find("Keep/Wolf")?);
    game.world.get::<&mut Door>(door)?.open = true;
    let poison = Application::of(game.runtime.catalog().effect("Poison")?).by(boss);
    game.runtime.edit(&mut game.world).apply(game.player, poison)?;
    game.runtime.destroy(&mut game.world, boss)?;
    Ok(game.runtime.destroy(&mut game.world, wolf)?)
}

fn main() -> Outcome {
    let slot = tempfile::tempdir()?;

    let mut game = Game::start(None)?;
    raid_the_keep(&mut game)?;
    game.walk_to(500.0)?;
    assert!(game.find("Keep/Door").is_err(), "the keep has been streamed out");
    game.runtime.save(&mut game.world)?.flush(slot.path())?;
    println!("saved on the moor with {} health", game.health(game.player)?);

    let mut game = Game::start(Some(&WorldSave::open(slot.path())?))?;
    game.walk_to(0.0)?;
    let is_open = game.world.get::<&Door>(game.find("Keep/Door")?)?.open;
    let (has_boss, has_wolf) = (game.find("Keep/Boss").is_ok(), game.find("Keep/Wolf").is_ok());
    let health = game.health(game.player)?;
    println!("back with {health} health; door open: {is_open}, boss: {has_boss}, wolf: {has_wolf}");
    assert_eq!((health, is_open, has_boss, has_wolf), (80.0, true, false, true));
    Ok(())
}

#[test]
fn the_story_holds() -> Outcome {
    main()
}

//! Corners in which progress could be lost, or a number could be wrong.

mod hosts;
mod imports;
mod long_steps;
mod patches;
mod saves;

use abilium::hecs::{Entity, World};
use abilium::{
    Catalog, EntityView, ImportReport, LoadOptions, Position, Runtime, RuntimeBuilder, Search,
    Spawn, StableId, Time, WorldSave,
};

const HERO: StableId = StableId::from_bits(7);

/// A runtime whose pack has health, death and a template `Unit`.
struct Game {
    catalog: Catalog,
    runtime: Runtime,
    world: World,
}

impl Game {
    fn new(lines: &str) -> Self {
        Self::with(lines, |builder| builder)
    }

    fn with(lines: &str, options: impl FnOnce(RuntimeBuilder) -> RuntimeBuilder) -> Self {
        let head = "attributes.Health = { default = 1000, min = 0 }\ndeath.health = 'Health'";
        let unit = if lines.contains("templates.Unit") { "" } else { "templates.Unit = {}" };
        let catalog = Catalog::from_toml(&format!("{head}\n{unit}\n{lines}")).unwrap();
        let runtime = options(Runtime::builder(catalog.clone())).build().unwrap();
        Self { catalog, runtime, world: World::new() }
    }

    fn spawn(&mut self, how: impl FnOnce(Spawn) -> Spawn) -> Entity {
        let spawn = how(Spawn::of(self.catalog.template("Unit").unwrap()));
        self.runtime.spawn(&mut self.world, spawn).unwrap()
    }

    fn spawn_at(&mut self, x: f32) -> Entity {
        self.spawn(|it| it.at(Position::new(x, 0.0, 0.0)))
    }

    fn edit(&mut self) -> abilium::Edit<'_> {
        self.runtime.edit(&mut self.world)
    }

    fn read<T>(&self, entity: Entity, read: impl FnOnce(EntityView<'_>) -> T) -> T {
        read(self.runtime.view(&self.world).get(entity).unwrap())
    }

    fn value(&self, entity: Entity, name: &str) -> f64 {
        self.read(entity, |it| it.value(self.catalog.attribute(name).unwrap()).unwrap())
    }

    fn step(&mut self, seconds: f64) {
        self.runtime.step(&mut self.world, Time::from_seconds(seconds)).unwrap();
        self.runtime.check_invariants(&self.world).unwrap();
    }

    fn near(&self, x: f32) -> Vec<Entity> {
        let (search, mut found) = (Search::radius(Position::new(x, 0.0, 0.0), 1.0), Vec::new());
        self.runtime.view(&self.world).search(&search, &mut found).unwrap();
        found
    }

    fn hash(&self) -> u64 {
        self.runtime.state_hash(&self.world)
    }

    fn save(&mut self) -> WorldSave {
        WorldSave::from_bytes(&self.runtime.save(&mut self.world).unwrap().to_bytes()).unwrap()
    }

    fn load(&mut self, save: &WorldSave) -> ImportReport {
        self.load_with(save, &LoadOptions::new())
    }

    fn load_with(&mut self, save: &WorldSave, options: &LoadOptions) -> ImportReport {
        let report = self.runtime.load_with(&mut self.world, save, options).unwrap();
        self.runtime.check_invariants(&self.world).unwrap();
        report
    }
}

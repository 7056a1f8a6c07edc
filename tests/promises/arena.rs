//! A runtime with its world, addressed by names.

use abilium::hecs::{Entity, World};
use abilium::{Catalog, Edit, Id, Runtime, Time};

pub struct Arena {
    pub runtime: Runtime,
    pub world: World,
}

impl Arena {
    pub fn new(pack: &str) -> Self {
        Self::of(Runtime::new(catalog(pack)).unwrap())
    }

    pub fn of(runtime: Runtime) -> Self {
        Self { runtime, world: World::new() }
    }

    pub fn id<I: Id>(&self, name: &str) -> I {
        self.runtime.catalog().id(name).unwrap()
    }

    pub fn spawn(&mut self, template: &str) -> Entity {
        let template: abilium::TemplateId = self.id(template);
        self.runtime.spawn(&mut self.world, template).unwrap()
    }

    pub fn edit(&mut self) -> Edit<'_> {
        self.runtime.edit(&mut self.world)
    }

    pub fn advance(&mut self, seconds: f64) {
        self.runtime.step(&mut self.world, Time::from_seconds(seconds)).unwrap();
    }

    pub fn value(&self, entity: Entity, attribute: &str) -> f64 {
        self.runtime.view(&self.world).get(entity).unwrap().value(self.id(attribute)).unwrap()
    }

    pub fn hash(&self) -> u64 {
        self.runtime.state_hash(&self.world)
    }
}

pub fn catalog(pack: &str) -> Catalog {
    Catalog::from_toml(pack).unwrap_or_else(|error| panic!("{error}"))
}

//! A small world with a hero, wolves, a boss and doors.

use abilium::hecs::Entity;
use abilium::{
    Absence, Application, Code, EntityView, ImportReport, LoadOptions, RecordOutcome, Region,
    Runtime, RuntimeBuilder, SavedComponent, Spawn, StableId, Time, WorldSave,
};
use serde::{Deserialize, Serialize};

use crate::arena::{Arena, catalog};

pub const PACK: &str = include_str!("../../golden/slot.toml");
pub const KEEP: Region = Region::from_bits(1);
pub const WOOD: Region = Region::from_bits(2);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Door {
    pub open: bool,
}

pub fn placed(number: u64) -> StableId {
    StableId::placed(number).unwrap()
}

/// Its clock is not that of [`vale`].
pub fn builder(pack: &str) -> RuntimeBuilder {
    Runtime::builder(catalog(pack)).world_name("Vale").start_time(Time::from_millis(777))
}

pub fn built(builder: RuntimeBuilder) -> Arena {
    Arena::of(builder.build().unwrap())
}

pub fn later(pack: &str) -> Arena {
    built(builder(pack).section("Door", SavedComponent::<Door>::new(1)))
}

pub fn vale() -> Arena {
    let doors = SavedComponent::<Door>::new(1);
    built(builder(PACK).start_time(Time::ZERO).seed(9).section("Door", doors))
}

pub fn outcome(report: &ImportReport, id: StableId) -> RecordOutcome {
    report.record(id).unwrap_or_else(|| panic!("no report on {id}")).outcome()
}

/// What these tests do to a world.
pub trait Saving {
    fn arena(&mut self) -> &mut Arena;

    fn make(&mut self, template: &str, how: impl FnOnce(Spawn) -> Spawn) -> Result<Entity, Code> {
        let it = self.arena();
        let spawn = how(Spawn::of(it.id(template)));
        it.runtime.spawn(&mut it.world, spawn).map_err(|refusal| refusal.code)
    }

    fn place(&mut self, template: &str, number: u64, region: Region) -> Entity {
        self.make(template, |it| it.id(placed(number)).region(region)).unwrap()
    }

    fn roam(&mut self, template: &str, region: Region) -> (Entity, StableId) {
        let entity = self.make(template, |it| it.region(region)).unwrap();
        (entity, self.look(entity, |it| it.id()))
    }

    fn look<T>(&mut self, entity: Entity, at: impl FnOnce(EntityView<'_>) -> T) -> T {
        let it = self.arena();
        at(it.runtime.view(&it.world).get(entity).unwrap())
    }

    fn with_id(&mut self, id: StableId) -> Option<Entity> {
        let it = self.arena();
        it.runtime.find(&it.world, id)
    }

    fn health_of(&mut self, id: StableId) -> Option<f64> {
        self.with_id(id).map(|entity| self.arena().value(entity, "Health"))
    }

    fn wound(&mut self, entity: Entity, health: f64) {
        let attribute = self.arena().id("Health");
        self.arena().edit().set_base(entity, attribute, health).unwrap();
    }

    fn poison(&mut self, victim: Entity, source: Entity) {
        let poison = Application::of(self.arena().id("Poison")).by(source);
        self.arena().edit().apply(victim, poison).unwrap();
    }

    fn destroy(&mut self, entity: Entity) {
        let it = self.arena();
        it.runtime.destroy(&mut it.world, entity).unwrap();
    }

    /// It goes through bytes, so that whatever they lose is missed.
    fn save(&mut self) -> WorldSave {
        let it = self.arena();
        WorldSave::from_bytes(&it.runtime.save(&mut it.world).unwrap().to_bytes()).unwrap()
    }

    fn load(&mut self, save: &WorldSave) -> ImportReport {
        self.load_with(save, LoadOptions::new())
    }

    fn load_with(&mut self, save: &WorldSave, options: LoadOptions) -> ImportReport {
        let it = self.arena();
        let report = it.runtime.load_with(&mut it.world, save, &options).unwrap();
        it.runtime.check_invariants(&it.world).unwrap();
        report
    }

    fn stream_out(&mut self, region: Region, absence: Absence) {
        let it = self.arena();
        it.runtime.unload_region(&mut it.world, region, absence).unwrap();
        it.runtime.check_invariants(&it.world).unwrap();
    }

    fn stream_in(&mut self, region: Region) -> ImportReport {
        let it = self.arena();
        let report = it.runtime.load_region(&mut it.world, region).unwrap();
        it.runtime.check_invariants(&it.world).unwrap();
        report
    }

    /// A new session that has loaded this one's save.
    fn reopened(&mut self) -> Arena {
        let mut next = later(PACK);
        next.load(&self.save());
        next
    }
}

impl Saving for Arena {
    fn arena(&mut self) -> &mut Arena {
        self
    }
}

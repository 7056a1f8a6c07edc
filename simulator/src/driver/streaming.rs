//! Quick saves and loads, regions that stream out and in, and a host that acts through hecs.

use abilium::hecs::{Entity, World};
use abilium::{Absence, Code, Position, Refusal, Region, RuntimeBuilder, Time, WorldSave};

use super::{Driver, build};
use crate::operation::{Name, Ticks};

/// An entity of the host's own that follows one of the runtime's.
struct Pet(Entity);

/// Marks a pet. A rewind despawns newer pets and gives their handles to others, but leaves [`Pet`].
struct Tame;

/// Hooks that spawn, despawn and move entities between archetypes in the middle of a load.
pub(super) fn with_hooks(builder: RuntimeBuilder) -> RuntimeBuilder {
    let dismiss = |world: &mut World, owner| {
        // Pets are not rewound, so on another timeline the handle may be one of the runtime's.
        if let Ok(Pet(pet)) = world.remove_one(owner)
            && world.entity(pet).is_ok_and(|it| it.has::<Tame>() && it.len() == 1)
        {
            world.despawn(pet).expect("it has a component");
        }
    };
    builder.before_restore(move |world, owner, _| dismiss(world, owner)).after_restore(
        |world, owner, _| {
            let pet = Pet(world.spawn((Tame,)));
            world.insert_one(owner, pet).expect("the hook is only called for those that exist");
        },
    )
}

impl Driver {
    /// Whatever can be saved loads again, with no failure and the same hash.
    pub fn check_save(&mut self) -> Result<(), String> {
        let bytes = self.runtime.save(&mut self.world).map_err(|it| it.to_string())?.to_bytes();
        let save = WorldSave::from_bytes(&bytes).map_err(|it| it.to_string())?;
        let (mut other, mut world) =
            (build(self.runtime.catalog(), &self.options, Time::ZERO), World::new());
        let report = other.load(&mut world, &save).map_err(|it| it.to_string())?;
        if let Some(record) = report.records().iter().find(|it| !it.messages().is_empty()) {
            return Err(format!("a save does not load as it was: {record}"));
        }
        other.check_invariants(&world).map_err(|flaw| format!("after a load: {flaw}"))?;
        if other.state_hash(&world) == self.hash() {
            return Ok(());
        }
        let moments =
            self.runtime.checkpoint(&mut self.world).ok().zip(other.checkpoint(&mut world).ok());
        let difference = moments.and_then(|(saved, loaded)| saved.first_difference(&loaded));
        Err(format!("a load changes the hash: {difference:?}"))
    }

    pub(super) fn quick_save(&mut self) -> Result<(), Refusal> {
        let save = self.runtime.save(&mut self.world).expect("the save failed");
        self.quick_save = Some((save, self.roster.clone(), self.payloads.clone()));
        Ok(())
    }

    pub(super) fn quick_load(&mut self) -> Result<(), Refusal> {
        let save;
        (save, self.roster, self.payloads) = self.quick_save.clone().expect("it can be performed");
        self.load(&save);
        Ok(())
    }

    /// The entity is away for one step, and is owed that time when it returns.
    pub(super) fn stream(&mut self, name: Name, elapsed: Ticks) -> Result<(), Refusal> {
        let (region, (entity, id)) = (Region::named("Away"), self.roster[&name]);
        self.runtime.edit(&mut self.world).set_region(entity, region)?;
        self.runtime
            .unload_region(&mut self.world, region, Absence::Paid)
            .expect("it is not global");
        self.runtime.step(&mut self.world, Time::from_ticks(elapsed))?;
        assert_eq!(self.check_save(), Ok(()));
        let report =
            self.runtime.load_region(&mut self.world, region).expect("the world is its own");
        assert_eq!(report.failures().next(), None);
        let entity = self.runtime.find(&self.world, id).expect("it has been loaded");
        self.roster.insert(name, (entity, id));
        self.listen_to(name);
        self.runtime.edit(&mut self.world).set_region(entity, Region::GLOBAL)
    }

    /// Takes the entity out of the world and puts it back under another handle, behind the runtime's back.
    pub(super) fn relocate(&mut self, name: Name) -> Result<(), Refusal> {
        let ((entity, id), mut stash) = (self.roster[&name], World::new());
        let away = stash.spawn(self.world.take(entity).or(Err(Code::InvalidEntity))?);
        let back = self.world.spawn(stash.take(away).expect("it has just been spawned"));
        self.roster.insert(name, (back, id));
        self.runtime.sync_positions(&mut self.world, |at: &Position| *at)?;
        self.listen_to(name);
        Ok(())
    }
}

//! The component that attaches an entity.

use std::borrow::Cow;

use abilium::{Catalog, Position, Refusal, SaveMode, Spawn, StableId, Team, UnknownName};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_transform::components::Transform;

use crate::links::Link;
use crate::positions::{place_of, write_back};
use crate::publish::publish;
use crate::simulation::{Simulation, UnitWorld};

/// Makes an entity a unit of one of the content's templates.
///
/// It attaches as it is inserted, or else as the content loads, and always in the order of insertion.
/// Removing it, or despawning the entity, ends the unit. Inserting it again starts a new one.
///
/// It says what the unit started as. Read the present from [`Units`](crate::Units).
#[derive(Component, Clone, Debug, PartialEq)]
#[component(immutable, on_insert = inserted, on_discard = discarded)]
#[require(Transform)]
#[must_use]
pub struct Unit {
    template: Cow<'static, str>,
    team: Option<Team>,
    id: Option<StableId>,
    mode: SaveMode,
    respawns: bool,
}

impl Unit {
    /// A unit of the template with this name, on the template's team, with an id from the runtime.
    pub fn new(template: impl Into<Cow<'static, str>>) -> Self {
        let (template, mode) = (template.into(), SaveMode::default());
        Self { template, team: None, id: None, mode, respawns: false }
    }

    /// Puts it on another team than the template's.
    pub fn team(self, team: Team) -> Self {
        Self { team: Some(team), ..self }
    }

    /// Makes it a placed unit, with an id such as [`StableId::from_path`] gives. A load never spawns
    /// a placed unit: the game does, and the unit then gets its record.
    pub fn id(self, id: StableId) -> Self {
        Self { id: Some(id), ..self }
    }

    /// Says whether it is saved and can be reset.
    pub fn mode(self, mode: SaveMode) -> Self {
        Self { mode, ..self }
    }

    /// Has a placed unit leave no tombstone, so that its id can be spawned afresh.
    pub fn respawns(self) -> Self {
        Self { respawns: true, ..self }
    }

    /// The name of its template.
    pub fn template(&self) -> &str {
        &self.template
    }

    fn spawn(&self, catalog: &Catalog, at: Position) -> Result<Spawn, UnknownName> {
        let spawn = Spawn::of(catalog.template(&self.template)?).at(at).mode(self.mode);
        let spawn = self.team.map_or(spawn, |team| spawn.team(team));
        let spawn = self.id.map_or(spawn, |id| spawn.id(id));
        Ok(if self.respawns { spawn.respawns() } else { spawn })
    }
}

/// An entity has a [`Unit`], but did not become one. It is logged too.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AttachFailed {
    /// The entity, which is left as it is.
    pub entity: Entity,
    /// Why.
    pub error: AttachError,
}

/// Why an entity did not become a unit.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AttachError {
    /// The content has no such template. It is tried again whenever the content reloads.
    #[error(transparent)]
    UnknownTemplate(#[from] UnknownName),
    /// The runtime refused it, as it does an id that is taken or has a tombstone.
    #[error(transparent)]
    Refused(#[from] Refusal),
}

/// The entities that wait for content, oldest first.
#[derive(Resource, Default)]
pub(crate) struct Waiting(Vec<Entity>);

fn inserted(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    world.commands().queue(move |world: &mut World| attach(world, entity));
}

fn discarded(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(mut simulation) = world.get_resource_mut::<Simulation>() {
        simulation.release(entity);
    }
}

pub(crate) fn attach_waiting(world: &mut World) {
    for entity in std::mem::take(&mut world.get_resource_or_init::<Waiting>().0) {
        attach(world, entity);
    }
}

fn attach(world: &mut World, entity: Entity) {
    let Some(unit) = world.get::<Unit>(entity) else { return };
    let Some(Simulation { units, .. }) = world.get_resource() else {
        return world.get_resource_or_init::<Waiting>().0.push(entity);
    };
    // A summon, or a unit from a save, is linked before it gets the component.
    if units.links.find(entity).is_some() {
        return;
    }
    let (is_placed, spawn) =
        (unit.id.is_some(), unit.spawn(units.catalog(), place_of(world, entity)));
    let mut simulation = world.resource_mut::<Simulation>();
    match spawn.map_err(AttachError::from).and_then(|it| Ok(enter(&mut simulation, entity, it)?)) {
        Ok(()) => {
            // Its record may have put it somewhere else.
            if is_placed {
                write_back(world, entity);
            }
            publish(world);
        }
        Err(error) => {
            log::error!("{entity} cannot become a unit: {error}");
            if matches!(error, AttachError::UnknownTemplate(_)) {
                world.get_resource_or_init::<Waiting>().0.push(entity);
            }
            world.write_message(AttachFailed { entity, error });
        }
    }
}

fn enter(simulation: &mut Simulation, entity: Entity, spawn: Spawn) -> Result<(), Refusal> {
    let UnitWorld { runtime, world, .. } = &mut simulation.units;
    let handle = world.spawn((Link(entity.index_u32()),));
    runtime.attach(world, handle, spawn).inspect_err(|_| _ = world.despawn(handle))?;
    simulation.link(entity, handle);
    Ok(())
}

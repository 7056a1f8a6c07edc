//! The runtime and its own world, as a resource.

use std::fmt;

use abilium::{ChangeReader, Runtime, hecs};
use bevy_ecs::prelude::*;

use crate::events::Outbox;
use crate::links::{Handle, Link, Links};
use crate::positions::Positions;

/// All units, for reading. [`Units`](crate::Units) and [`Actions`](crate::Actions) dereference to it.
pub struct UnitWorld {
    pub(crate) runtime: Runtime,
    pub(crate) world: hecs::World,
    pub(crate) links: Links,
}

impl fmt::Debug for UnitWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UnitWorld").field("runtime", &self.runtime).finish_non_exhaustive()
    }
}

/// It exists from when the content first loads.
#[derive(Resource)]
pub(crate) struct Simulation {
    pub units: UnitWorld,
    pub positions: Positions,
    /// It is lent out while Bevy's messages are written.
    pub outbox: Option<Box<Outbox>>,
    /// Room for the events that are being translated.
    pub batch: Vec<abilium::Event>,
    pub changes: Option<ChangeReader>,
    /// Whether Bevy's entities have yet to catch up with a load.
    pub has_loaded: bool,
    /// Entities whose units have been destroyed, and which have yet to be despawned.
    pub doomed: Vec<Entity>,
}

impl Simulation {
    pub fn new(runtime: Runtime) -> Self {
        Self {
            units: UnitWorld { runtime, world: hecs::World::new(), links: Links::default() },
            positions: Positions::default(),
            outbox: None,
            batch: Vec::new(),
            changes: None,
            has_loaded: false,
            doomed: Vec::new(),
        }
    }

    /// Pairs a unit that the runtime made with its new entity.
    pub fn adopt(&mut self, entity: Entity, handle: Handle) {
        if self.units.world.insert_one(handle, Link(entity.index_u32())).is_ok() {
            self.link(entity, handle);
        }
    }

    /// The unit has its [`Link`] already.
    pub fn link(&mut self, entity: Entity, handle: Handle) {
        self.units.links.link(entity, handle);
        if let Ok(unit) = self.units.get(entity) {
            self.positions.remember(entity, unit.position());
        }
    }

    /// Lets go of a unit whose entity or component is going.
    pub fn release(&mut self, entity: Entity) {
        let UnitWorld { runtime, world, links } = &mut self.units;
        let Some(handle) = links.unlink(entity) else { return };
        // A load may have removed it first.
        let Ok(unit) = runtime.view(world).get(handle) else { return };
        // Leaving a level despawns its living units too, and they must not get tombstones.
        if unit.id().is_placed() && !unit.is_dead() {
            _ = world.despawn(handle);
            // Opening a scope has the runtime notice now, while the handle can be translated.
            drop(runtime.edit(world));
        } else {
            _ = runtime.destroy(world, handle);
        }
    }
}

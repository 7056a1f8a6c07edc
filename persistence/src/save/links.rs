//! Between handles and stable ids, while the runtime itself is busy saving or loading.

use std::fmt;

use abilium_core::StableId;
use abilium_storage::Population;
use hecs::{Entity, World};

use super::RecordReport;

/// Turns handles into stable ids and back, for a [`HostSection`](super::HostSection) or a restore hook.
pub struct Links<'a> {
    population: &'a Population,
    /// The entity that the call is for. One that a load creates is not yet in the population.
    subject: (Entity, StableId),
    unresolved: Vec<StableId>,
}

impl<'a> Links<'a> {
    pub(crate) fn new(population: &'a Population, entity: Entity, id: StableId) -> Self {
        Self { population, subject: (entity, id), unresolved: Vec::new() }
    }

    /// The stable id of an entity, if it has one.
    pub fn id(&self, world: &World, entity: Entity) -> Option<StableId> {
        let (subject, id) = self.subject;
        if entity == subject { Some(id) } else { self.population.id_in(world, entity) }
    }

    /// The entity with this id. If it is not in the world once a load has created all that it will,
    /// the import report says so.
    pub fn resolve(&mut self, id: StableId) -> Option<Entity> {
        let (subject, own_id) = self.subject;
        let entity = if id == own_id { Some(subject) } else { self.population.entity(id) };
        self.unresolved.extend(entity.is_none().then_some(id));
        entity
    }

    pub(crate) fn report_to(self, report: &mut RecordReport) {
        self.unresolved.into_iter().for_each(|id| report.note_unresolved(id));
    }
}

impl fmt::Debug for Links<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Links").field("unresolved", &self.unresolved).finish_non_exhaustive()
    }
}

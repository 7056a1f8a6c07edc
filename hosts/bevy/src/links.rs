//! Which Bevy entity each of the runtime's handles stands for, and the reverse.

use std::collections::HashMap;

pub(crate) use abilium::hecs::Entity as Handle;
use bevy_ecs::entity::Entity;

const VACANT: (Entity, Handle) = (Entity::PLACEHOLDER, Handle::DANGLING);

/// On the runtime's side of each linked unit: the index of its Bevy entity.
pub(crate) struct Link(pub u32);

/// Both ways are one read of an array, since every call and every event goes through here.
#[derive(Default)]
pub(crate) struct Links {
    by_entity: Vec<(Entity, Handle)>,
    /// An entry outlives its unit, for the events that still name it.
    by_handle: Vec<(Entity, Handle)>,
    /// Those whose entry has been given to another unit since events were last published.
    displaced: HashMap<Handle, Entity>,
}

impl Links {
    pub fn link(&mut self, entity: Entity, handle: Handle) {
        *slot(&mut self.by_entity, entity.index_u32()) = (entity, handle);
        let old = std::mem::replace(slot(&mut self.by_handle, handle.id()), (entity, handle));
        if old != VACANT {
            self.displaced.insert(old.1, old.0);
        }
    }

    pub fn unlink(&mut self, entity: Entity) -> Option<Handle> {
        let handle = self.find(entity)?;
        self.by_entity[entity.index_u32() as usize] = VACANT;
        Some(handle)
    }

    /// Call it once no event can name a unit that has gone.
    pub fn forget_displaced(&mut self) {
        self.displaced.clear();
    }

    #[inline]
    pub fn find(&self, entity: Entity) -> Option<Handle> {
        let (linked, handle) = *self.by_entity.get(entity.index_u32() as usize)?;
        (linked == entity).then_some(handle)
    }

    /// What is no unit gets a stale handle, so that the runtime gives its own refusal.
    #[inline]
    pub fn handle(&self, entity: Entity) -> Handle {
        self.find(entity).unwrap_or(Handle::DANGLING)
    }

    #[inline]
    pub fn entity(&self, handle: Handle) -> Option<Entity> {
        match self.by_handle.get(handle.id() as usize) {
            Some(&(entity, linked)) if linked == handle => Some(entity),
            _ => self.displaced.get(&handle).copied(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (Entity, Handle)> + '_ {
        self.by_entity.iter().copied().filter(|pair| *pair != VACANT)
    }
}

fn slot(table: &mut Vec<(Entity, Handle)>, index: u32) -> &mut (Entity, Handle) {
    let index = index as usize;
    if table.len() <= index {
        table.resize(index + 1, VACANT);
    }
    &mut table[index]
}

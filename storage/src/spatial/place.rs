//! What the index is an index of.

use abilium_core::{Position, Team};
use bytemuck::{Pod, Zeroable};
use hecs::Entity;

/// Where an entity stands, and on whose side. A hecs column of these is the truth.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(8))]
pub struct Place {
    pub position: Position,
    pub team: Team,
}

/// The entities as they are now.
pub trait Ground {
    /// Visits every entity, table by table: hecs ids and places, side by side.
    fn survey(&self, visit: &mut dyn FnMut(&[u32], &[Place]));
    /// The position of the entity with this hecs id is about to be asked for.
    fn expect(&self, _key: u32) {}
    /// `None` if the host has despawned it and the index has not been told yet.
    fn position(&self, entity: Entity) -> Option<Position>;
}

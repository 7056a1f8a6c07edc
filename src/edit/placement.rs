//! Positions and teams, which the spatial index follows.

use abilium_core::{Code, Position, Refusal, Team};
use abilium_storage::Store;
use abilium_storage::field::{POSITION, TEAM};
use hecs::{Component, Entity, World};

use super::{Edit, row_of};
use crate::Runtime;

impl Edit<'_> {
    /// Moves an entity, living or dead. Backlog does not stop it.
    ///
    /// # Errors
    /// If a coordinate is not finite.
    pub fn set_position(&mut self, entity: Entity, position: Position) -> Result<(), Refusal> {
        place(&self.store, self.runtime, entity, position)
    }

    /// Puts an entity on a team.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_team(&mut self, entity: Entity, team: Team) -> Result<(), Refusal> {
        let row = row_of(&self.store, entity)?;
        row.set_for_good(TEAM, team);
        self.runtime.population.reindex(*row);
        Ok(())
    }
}

#[inline]
fn place(
    store: &Store<'_>,
    runtime: &mut Runtime,
    entity: Entity,
    position: Position,
) -> Result<(), Refusal> {
    let row = row_of(store, entity)?;
    if !position.is_finite() {
        return Err(Code::NotFinite.into());
    }
    if row.position() != position {
        row.set_for_good(POSITION, position);
        runtime.population.reindex(*row);
    }
    Ok(())
}

impl Runtime {
    /// Takes every entity's position from the host's own component `C`, such as its transform.
    ///
    /// Call it after moving things and before the step. Entities without a `C` stay where they are.
    /// A host with no transform of its own can use [`Position`] as the component.
    ///
    /// # Errors
    /// If `world` is not this runtime's, or a position is not finite. In that case the entity stays
    /// where it was, and the others are moved.
    pub fn sync_positions<C: Component>(
        &mut self,
        world: &mut World,
        position_of: impl Fn(&C) -> Position,
    ) -> Result<(), Refusal> {
        self.expect_own(world)?;
        let (store, mut components) =
            Store::with_host_query::<(Entity, &C)>(world, &self.population);
        let mut outcome = Ok(());
        for (entity, component) in components.iter() {
            match place(&store, self, entity, position_of(component)) {
                Err(refusal) if refusal.code == Code::NotFinite => outcome = Err(refusal),
                _ => {}
            }
        }
        outcome
    }
}

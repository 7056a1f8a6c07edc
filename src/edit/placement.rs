//! Positions and teams, which the spatial index follows.

use abilium_core::{Code, Position, Refusal, Team};
use abilium_storage::Place;
use hecs::{Component, Entity, World};

use super::{Edit, row_of};
use crate::Runtime;

impl Edit<'_> {
    /// Moves an entity, living or dead. Backlog does not stop it.
    ///
    /// # Errors
    /// If a coordinate is not finite.
    #[inline]
    pub fn set_position(&mut self, entity: Entity, position: Position) -> Result<(), Refusal> {
        let row = row_of(self.store.access(), entity)?;
        if !position.is_finite() {
            return Err(Code::NotFinite.into());
        }
        self.runtime.population.place(row, Place { position, team: row.team() });
        Ok(())
    }

    /// [`set_position`](Self::set_position) for each, for the C API, whose world nothing else changes.
    #[doc(hidden)]
    #[inline]
    pub fn set_positions_unverified(
        &mut self,
        entities: impl Iterator<Item = Entity>,
        positions: impl Iterator<Item = Position>,
        report: impl FnMut(Result<(), Code>),
    ) {
        let (store, population) = (&mut self.store, &mut self.runtime.population);
        abilium_storage::set_positions_unverified(store, population, entities, positions, report);
    }

    /// Puts an entity on a team.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn set_team(&mut self, entity: Entity, team: Team) -> Result<(), Refusal> {
        let row = row_of(self.store.access(), entity)?;
        self.runtime.population.place(row, Place { position: row.position(), team });
        Ok(())
    }
}

impl Runtime {
    /// Takes every entity's position from the host's own component `C`, such as its transform.
    ///
    /// Call it after moving things and before the step. Entities without a `C` stay where they are.
    /// A host with no transform of its own can use [`Position`] as the component. It costs one pass over
    /// the two columns; the spatial index catches up when somebody searches.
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
        let are_finite = abilium_storage::sync_positions(world, &mut self.population, position_of);
        if are_finite { Ok(()) } else { Err(Code::NotFinite.into()) }
    }
}

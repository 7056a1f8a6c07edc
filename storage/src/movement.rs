//! Moving a whole crowd at once.

use abilium_core::{Code, Position};
use hecs::{Component, Entity, World};

use crate::binding::store::Store;
use crate::binding::table::Table;
use crate::layout::changes::{MOVED, PLACE_LINE};
use crate::layout::fragments::Column;
use crate::population::Population;
use crate::spatial::Place;

/// Moves an entity without reading its header, which would cost a cache miss. Only the header tells
/// when a host has moved fragments to another entity, so this is for a world that no host can reach.
#[inline(always)]
pub fn set_position_unverified(
    store: &mut Store<'_>,
    population: &mut Population,
    entity: Entity,
    position: Position,
) -> Result<(), Code> {
    let found = store.find(entity).filter(|(table, row)| *row < table.len);
    let (table, row) = found.ok_or(Code::InvalidEntity)?;
    if !position.is_finite() {
        return Err(Code::NotFinite);
    }
    // SAFETY: the row is within the column, and the store is borrowed uniquely.
    let place = unsafe { &mut *table.address(Column::Place, row).cast::<Place>() };
    let from = *place;
    if from.position != position {
        place.position = position;
        if !table.changes.is_null() {
            // SAFETY: as above.
            unsafe { *table.changes.add(row) |= PLACE_LINE | MOVED };
        }
        population.index.moved(entity.id(), from, Place { position, ..from });
    }
    Ok(())
}

/// Takes every entity's position from the host's component. One that is not finite is left out.
/// Returns whether there was none such.
pub fn sync_positions<C: Component>(
    world: &mut World,
    population: &mut Population,
    position_of: impl Fn(&C) -> Position,
) -> bool {
    let (identity, mut sweep, mut are_finite) =
        (population.writers_identity(), population.index.sweep(), true);
    for archetype in world.archetypes() {
        let Some(components) = archetype.get::<&C>() else { continue };
        let table = Table::of(archetype, identity);
        if table.len == 0 {
            continue;
        }
        // SAFETY: the column has `len` places. The world is borrowed uniquely, and the host's
        // component is of another type.
        let places = unsafe {
            std::slice::from_raw_parts_mut(table.address(Column::Place, 0).cast(), table.len)
        };
        let (ids, to) = (archetype.ids(), components.iter().map(&position_of));
        are_finite &= if table.changes.is_null() {
            sweep.table(ids, places, to, |_| {})
        } else {
            // SAFETY: as above.
            let changes = unsafe { std::slice::from_raw_parts_mut(table.changes, table.len) };
            sweep.table(ids, places, to, |row| changes[row] |= PLACE_LINE | MOVED)
        };
    }
    are_finite
}

//! Moving a whole crowd at once.

use abilium_core::Position;
use hecs::{Component, World};

use crate::binding::table::Table;
use crate::layout::changes::{MOVED, PLACE_LINE};
use crate::layout::fragments::Column;
use crate::population::Population;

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

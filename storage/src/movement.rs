//! Moving a whole crowd at once.

use std::ptr::null_mut;

use abilium_core::{Code, Position};
use hecs::{Component, Entity, World};

use crate::binding::store::Store;
use crate::binding::table::Table;
use crate::layout::changes::{MOVED, PLACE_LINE};
use crate::layout::fragments::Column;
use crate::machine::prefetch;
use crate::population::Population;
use crate::spatial::Place;

/// So many entities are looked up before any is moved, so that their cache misses overlap.
const AHEAD: usize = 64;

/// Moves each entity in turn, and reports how it went. It reads no header, which would be one more
/// miss. Only that tells when a host has moved fragments to another entity, so this is for a world
/// that no host can reach.
#[inline]
pub fn set_positions_unverified(
    store: &mut Store<'_>,
    population: &mut Population,
    mut entities: impl Iterator<Item = Entity>,
    mut positions: impl Iterator<Item = Position>,
    mut report: impl FnMut(Result<(), Code>),
) {
    const NOWHERE: (*mut Place, *mut u32, u32) = (null_mut(), null_mut(), 0);
    let (mut spots, mut count) = ([NOWHERE; AHEAD], AHEAD);
    while count == AHEAD {
        count = 0;
        for (spot, entity) in spots.iter_mut().zip(&mut entities) {
            let found = store.find(entity).filter(|(table, row)| *row < table.len);
            *spot = found.map_or(NOWHERE, |(table, row)| {
                let (place, first) = (table.address(Column::Place, row), table.changes);
                prefetch(place);
                let changes = if first.is_null() { first } else { first.wrapping_add(row) };
                (place.cast(), changes, entity.id())
            });
            count += 1;
        }
        for (&(place, changes, key), position) in spots[..count].iter().zip(&mut positions) {
            // SAFETY: each is null or a row's, and the store is borrowed uniquely.
            let (place, changes) = unsafe { (place.as_mut(), changes.as_mut()) };
            let Some(place) = place else {
                std::hint::cold_path();
                report(Err(Code::InvalidEntity));
                continue;
            };
            if !position.is_finite() {
                std::hint::cold_path();
                report(Err(Code::NotFinite));
                continue;
            }
            let from = *place;
            if from.position != position {
                place.position = position;
                changes.into_iter().for_each(|word| *word |= PLACE_LINE | MOVED);
                population.index.moved(key, from, Place { position, ..from });
            }
            report(Ok(()));
        }
    }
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

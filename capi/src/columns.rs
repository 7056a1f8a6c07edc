//! A column of positions or values in one crossing.

use abilium::Position;

use crate::batch::each;
use crate::engine::{borrow, change, read};
use crate::pointers::{OutColumn, items, strided};
use crate::read::no_attribute;
use crate::scope::Lent;
use crate::status::{ABILIUM_OK, AbiliumStatus};
use crate::types::*;

/// Moves each of `count` entities. The positions lie `stride` bytes apart, so they can be read out of
/// the host's own transforms. This is a batch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_set_positions(
    runtime: AbiliumRuntime,
    entities: *const AbiliumEntity,
    count: usize,
    positions: *const AbiliumPosition,
    stride: usize,
    statuses: *mut AbiliumStatus,
) -> AbiliumStatus {
    change(runtime, |state| {
        let entities = items(entities, count, "entities")?.map(entity_of);
        let positions = strided(positions, stride, count, "positions")?.map(Position::from);
        // Not `each`: a `Failure` for every entity would cost more than moving it.
        let (statuses, mut index, mut first) = (OutColumn::optional(statuses, count), 0, Ok(()));
        state.edit().set_positions_unverified(entities, positions, |outcome| {
            statuses.put(index, outcome.map_or_else(|code| code as AbiliumStatus, |()| ABILIUM_OK));
            index += 1;
            if outcome.is_err() && first.is_ok() {
                first = outcome;
            }
        });
        Ok(first?)
    })
}

/// Writes one attribute's base for each of `count` entities, from values `stride` bytes apart. This is a batch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_set_bases(
    runtime: AbiliumRuntime,
    entities: *const AbiliumEntity,
    count: usize,
    attribute: AbiliumId,
    values: *const f64,
    stride: usize,
    statuses: *mut AbiliumStatus,
) -> AbiliumStatus {
    change(runtime, |state| {
        let pairs =
            items(entities, count, "entities")?.zip(strided(values, stride, count, "values")?);
        let (attribute, mut edit) = (id_of(attribute)?, state.edit());
        each(
            statuses,
            pairs.map(|(entity, value)| Ok(edit.set_base(entity_of(entity), attribute, value)?)),
        )
    })
}

/// The positions of `count` entities, written `stride` bytes apart; NaN for one that fails. This is a batch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_positions(
    view: AbiliumView,
    entities: *const AbiliumEntity,
    count: usize,
    out: *mut AbiliumPosition,
    stride: usize,
    statuses: *mut AbiliumStatus,
) -> AbiliumStatus {
    read(view, |view| {
        let out = OutColumn::strided(out, stride, count, "out")?;
        let outcomes = items(entities, count, "entities")?.enumerate().map(|(index, entity)| {
            let position = view.get(entity_of(entity)).map(|it| it.position());
            out.put(index, position.unwrap_or(Position::from([f32::NAN; 3])).into());
            Ok(position.map(drop)?)
        });
        each(statuses, outcomes)
    })
}

/// One attribute's current value for `count` entities, written `stride` bytes apart; NaN for one that
/// fails. This is a batch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_values(
    view: AbiliumView,
    entities: *const AbiliumEntity,
    count: usize,
    attribute: AbiliumId,
    out: *mut f64,
    stride: usize,
    statuses: *mut AbiliumStatus,
) -> AbiliumStatus {
    borrow(view, |Lent { view, running, .. }| {
        let (out, attribute) =
            (OutColumn::strided(out, stride, count, "out")?, running.id(attribute)?);
        let outcomes = items(entities, count, "entities")?.enumerate().map(|(index, entity)| {
            let value = view.get(entity_of(entity)).map(|it| it.value(attribute));
            out.put(index, value.ok().flatten().unwrap_or(f64::NAN));
            value?.map(drop).ok_or_else(no_attribute)
        });
        each(statuses, outcomes)
    })
}

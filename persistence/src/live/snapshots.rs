//! Restoring one entity's snapshot.

use abilium_storage::Store;
use abilium_storage::field::PLACE;
use hecs::Entity;

use super::Owner;
use super::owner::row_of;
use crate::snapshot::{
    AttributeRestore, Dictionary, Links, Restore, RestoreError, RestoreReport, Restorer,
};

pub fn restore_snapshot(
    runtime: &mut impl Owner,
    store: &mut Store<'_>,
    entity: Entity,
    restore: &Restore,
) -> Result<RestoreReport, RestoreError> {
    let (saved, row) = (&*restore.snapshot.0, row_of(store, entity)?);
    let (replaced, place) = (row.cast(), row.get(PLACE));
    let (findings, states) = runtime.change(store, entity, |tx, row| {
        let names = &Dictionary::new(tx.rules, &saved.names)?;
        let restorer = Restorer {
            format: saved.format,
            links: Links::Keys(&restore.bindings),
            reconciles: restore.reconciles,
            announces: true,
            ..Restorer::of_world(names)
        };
        let states = saved.record.states.iter().filter_map(|it| names.find(it.0)).collect();
        restorer.restore(tx, row, &saved.record).map(|findings| (findings, states))
    })?;
    let (parts, row) = (runtime.parts(), row_of(store, entity)?);
    parts.population.follow(row, place);
    parts.streaming.ledger.note_restored(row.id(), states);
    parts.streaming.ledger.note_states(parts.rules, row);
    replaced.into_iter().for_each(|cast| runtime.forget_cast(entity, cast));
    Ok(RestoreReport { findings })
}

pub fn restore_attributes(
    runtime: &mut impl Owner,
    store: &mut Store<'_>,
    entity: Entity,
    restore: &AttributeRestore,
) -> Result<RestoreReport, RestoreError> {
    let saved = &*restore.snapshot.0;
    runtime.change(store, entity, |tx, row| {
        let names = Dictionary::new(tx.rules, &saved.names)?;
        let restorer = Restorer { reconciles: restore.reconciles, ..Restorer::of_world(&names) };
        let findings = restorer.restore_attributes(tx, row, &saved.record)?;
        Ok(RestoreReport { findings })
    })
}

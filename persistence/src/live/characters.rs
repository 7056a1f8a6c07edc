//! Giving persistent characters their typed states.

use abilium_core::{Code, Refusal, StableId};
use abilium_effects::{Rules, Transaction};
use abilium_storage::{Population, RowMut, Store};
use hecs::{Entity, World};

use super::Owner;
use super::owner::row_of;
use crate::save::{Characters, RecordOutcome, RecordReport};
use crate::snapshot::{Adjustment, RestoreError};
use crate::world::{Character, Ledger, is_persistent_character};

pub fn capture_characters(ledger: &Ledger) -> Characters {
    Characters(ledger.character_list())
}

pub fn validate_characters(
    rules: &Rules,
    population: &Population,
    world: &World,
    saved: &Characters,
) -> Result<(), RestoreError> {
    if !population.inhabits(world) {
        return Err(Refusal::from(Code::WrongWorld).into());
    }
    saved.0.0.iter().try_for_each(|(id, character)| {
        let bound = population.entity(*id).and_then(|entity| population.rows(world).bind(entity));
        let live = bound.as_ref().map(|it| it.row()).filter(|row| is_persistent_character(*row));
        let profile = live.map_or(character.profile(rules), |row| rules.template_of(row).profile);
        character.fit(rules, profile, false, |_, _| {}).map(drop)
    })
}

pub fn restore_characters(
    runtime: &mut impl Owner,
    world: &mut World,
    saved: &Characters,
) -> Result<(), RestoreError> {
    let parts = runtime.parts();
    validate_characters(parts.rules, parts.population, world, saved)?;
    parts.streaming.ledger.replace_characters(&saved.0);
    let store = &mut parts.population.store(world);
    let live = store.shared().glances().filter(|it| is_persistent_character(it.bind().row()));
    for (id, entity) in live.map(|row| (row.id(), row.entity())).collect::<Vec<_>>() {
        let character = saved.0.get(id).map(|it| &**it);
        runtime.change(store, entity, |tx, row| {
            tx.clear_states(row);
            wake(tx, row, character, false)
        })?;
        let parts = runtime.parts();
        let ledger = &mut parts.streaming.ledger;
        if !ledger.is_overruled(id) {
            ledger.stuck.remove_mut(&id);
        }
        if character.is_some() {
            ledger.note_states(parts.rules, row_of(store, entity)?);
        }
    }
    Ok(())
}

/// Gives an entity that has no record its dormant states. If they do not fit, they are kept.
pub(super) fn wake_character(
    runtime: &mut impl Owner,
    store: &mut Store<'_>,
    entity: Entity,
    id: StableId,
) {
    let streaming = runtime.parts().streaming;
    let Some(character) = streaming.ledger.character(id).cloned() else { return };
    let reconciles = streaming.reconciles;
    let woken =
        runtime.change(store, entity, |tx, row| wake(tx, row, Some(&character), reconciles));
    let parts = runtime.parts();
    let ledger = &mut parts.streaming.ledger;
    let report = match woken {
        Ok(adjustments) => {
            ledger.note_restored(id, character.states(parts.rules));
            store.get(entity).into_iter().for_each(|row| ledger.note_states(parts.rules, row));
            let mut report = RecordReport::new(id, RecordOutcome::Applied);
            adjustments.iter().for_each(|adjustment| report.remark(adjustment));
            report
        }
        Err(error) => {
            ledger.stuck.insert_mut(id, ());
            RecordReport::refused(id, &error)
        }
    };
    parts.streaming.arrivals().report(report);
}

/// Returns a persistent character's states to their defaults, and leaves the dormant copy.
pub(super) fn clear_character(runtime: &mut impl Owner, store: &mut Store<'_>, entity: Entity) {
    let _: Result<(), Refusal> = runtime.change(store, entity, |tx, row| {
        if is_persistent_character(*row) {
            tx.clear_states(row);
        }
        Ok(())
    });
}

/// Gives a persistent character its dormant states, if it has any.
pub(super) fn wake<'s>(
    tx: &mut Transaction<'s>,
    row: RowMut<'s>,
    character: Option<&Character>,
    reconciles: bool,
) -> Result<Vec<Adjustment>, RestoreError> {
    let character = character.filter(|_| is_persistent_character(*row));
    character.map_or(Ok(Vec::new()), |character| character.apply(tx, row, reconciles))
}

//! Toggles, and the instances that they turn on.

use abilium_core::{AbilityId, Removal, Short};
use abilium_effects::{Rules, Transaction};
use abilium_storage::{Key, Row, RowMut};

/// Whether the instance in `slot` is one that the entity's own toggle turned on.
fn is_stance(rules: &Rules, row: Row<'_>, toggle: AbilityId, slot: usize) -> bool {
    let instance = row.instance(slot);
    instance.ability == Short::of(toggle)
        && instance.source == row.id()
        && rules[toggle].effects.on_self.iter().any(|it| Short::of(it.effect) == instance.effect)
}

pub(crate) fn is_on(rules: &Rules, row: Row<'_>, toggle: AbilityId) -> bool {
    row.slots_with(Key::source(row.id())).any(|slot| is_stance(rules, row, toggle, slot))
}

/// Returns whether it was on.
pub(crate) fn turn_off<'s>(tx: &mut Transaction<'s>, row: RowMut<'s>, toggle: AbilityId) -> bool {
    let rules = tx.rules;
    tx.remove_where(row, Key::source(row.id()), Removal::Toggled, |slot, _| {
        is_stance(rules, *row, toggle, slot)
    }) > 0
}

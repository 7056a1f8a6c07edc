//! Who has which ability.
//!
//! A slot outlives a grant by an instance, so that taking equipment off and on keeps the cooldown.

use abilium_core::{AbilityId, Code};
use abilium_effects::{Fault, Rules, Transaction};
use abilium_storage::field::{GRANT, READY, RECHARGED};
use abilium_storage::{Flags, FragmentSet, Key, Row, RowMut};

use crate::charges;

/// The slot of an ability that the entity has now: directly, or through an active instance.
#[inline(always)]
pub fn granted_slot(rules: &Rules, row: Row<'_>, ability: AbilityId) -> Option<usize> {
    row.grant_slot(ability)
        .filter(|&slot| row.is_direct_grant(slot) || is_lent(rules, row, ability))
}

fn is_lent(rules: &Rules, row: Row<'_>, ability: AbilityId) -> bool {
    rules
        .active(row, Key::GRANTS_ABILITIES)
        .any(|(_, effect)| effect.grant_abilities.contains(&ability))
}

/// Whether any instance, paused or not, grants the ability.
fn is_reserved(rules: &Rules, row: Row<'_>, ability: AbilityId) -> bool {
    rules
        .instances(row, Key::GRANTS_ABILITIES)
        .any(|(_, effect)| effect.grant_abilities.contains(&ability))
}

/// Why an ability cannot be used or taken away, if the entity does not have it.
#[cold]
pub(crate) fn not_granted(row: Row<'_>, ability: AbilityId) -> Fault {
    let has_any = row.carries(FragmentSet::ABILITIES);
    Fault::about(if has_any { Code::NotGranted } else { Code::MissingFragment }, ability)
}

pub fn grant<'s>(
    tx: &mut Transaction<'s>,
    row: RowMut<'s>,
    ability: AbilityId,
) -> Result<(), Fault> {
    if !row.carries(FragmentSet::ABILITIES) {
        return Err(not_granted(*row, ability));
    }
    if row.grant_slot(ability).is_some_and(|slot| row.is_direct_grant(slot)) {
        return Err(Fault::about(Code::AlreadyGranted, ability));
    }
    tx.note_grant(row, ability);
    keep_slot(tx, row, ability).map(|slot| tx.write.set_direct_grant(row, slot, true))
}

pub fn revoke<'s>(
    tx: &mut Transaction<'s>,
    row: RowMut<'s>,
    ability: AbilityId,
) -> Result<(), Fault> {
    let slot = row.grant_slot(ability).filter(|&slot| row.is_direct_grant(slot));
    let slot = slot.ok_or_else(|| not_granted(*row, ability))?;
    tx.note_grant(row, ability);
    if is_reserved(tx.rules, *row, ability) {
        tx.write.set_direct_grant(row, slot, false);
    } else {
        tx.write.remove_grant(row, slot);
    }
    tx.check_cast_later(row);
    tx.recount_later(row);
    Ok(())
}

/// The ability's slot. When all are taken, the one that only keeps the soonest timers gives way.
pub(crate) fn keep_slot<'s>(
    tx: &mut Transaction<'s>,
    row: RowMut<'s>,
    ability: AbilityId,
) -> Result<usize, Fault> {
    if let Some(slot) = row.grant_slot(ability) {
        return Ok(slot);
    }
    if row.grant_count() >= tx.rules.template_of(*row).room.abilities {
        let held = |slot| tx.rules.id::<AbilityId>(row.get(GRANT.at(slot)));
        let ready = |slot| {
            tx.rules[held(slot)]
                .clock
                .now(tx.now)
                .until(row.get(READY.at(slot)).max(row.get(RECHARGED.at(slot))))
        };
        let spare = (0..row.grant_count())
            .filter(|&slot| !row.is_direct_grant(slot) && !is_reserved(tx.rules, *row, held(slot)))
            .min_by_key(|&slot| (ready(slot), held(slot)));
        tx.write
            .remove_grant(row, spare.ok_or_else(|| Fault::about(Code::GrantCapacity, ability))?);
        tx.recount_later(row);
    }
    if charges::vary(tx.rules, ability) {
        tx.write.flag(row, Flags::VARYING_CHARGES, true);
        tx.recount_later(row);
    }
    Ok(tx.write.push_grant(row, ability))
}

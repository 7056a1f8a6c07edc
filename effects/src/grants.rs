//! Who has which ability.
//!
//! A slot outlives a grant by an instance, so that taking equipment off and on keeps the cooldown.

use abilium_core::{AbilityId, About, Code, EventKind, Refusal, Removal, limits};
use abilium_storage::field::{GRANT, READY, RECHARGED};
use abilium_storage::{FragmentSet, Row, RowMut};

use crate::transaction::Note;
use crate::{Rules, Transaction};

/// The slot of an ability that the entity has now: directly, or through an active instance.
#[inline(always)]
pub fn granted_slot(rules: &Rules, row: Row<'_>, ability: AbilityId) -> Option<usize> {
    row.grant_slot(ability).filter(|&slot| row.is_loose_grant(slot) || is_lent(rules, row, ability))
}

fn is_lent(rules: &Rules, row: Row<'_>, ability: AbilityId) -> bool {
    rules.active(row).any(|(_, effect)| effect.grant_abilities.contains(&ability))
}

/// Whether any instance, paused or not, grants the ability.
pub fn is_reserved(rules: &Rules, row: Row<'_>, ability: AbilityId) -> bool {
    rules.instances(row).any(|(_, effect)| effect.grant_abilities.contains(&ability))
}

/// Whether the instance in `slot` is one that the entity's own toggle turned on.
pub fn is_stance(rules: &Rules, row: Row<'_>, toggle: AbilityId, slot: usize) -> bool {
    let (effect, instance) = (rules.effect_at(row, slot), row.instance(slot));
    rules.id::<AbilityId>(instance.ability) == toggle
        && instance.source == row.id()
        && rules[toggle].effects.on_self.iter().any(|listed| listed.effect == effect.id)
}

#[cold]
pub fn refusal(code: Code, ability: AbilityId) -> Refusal {
    Refusal::from(code).about(About::Ability(ability))
}

impl<'s> Transaction<'s> {
    pub fn grant(&mut self, row: RowMut<'s>, ability: AbilityId) -> Result<(), Refusal> {
        if !row.carries(FragmentSet::ABILITIES) {
            return Err(refusal(Code::MissingFragment, ability));
        }
        if row.grant_slot(ability).is_some_and(|slot| row.is_loose_grant(slot)) {
            return Err(refusal(Code::AlreadyGranted, ability));
        }
        self.watch_grant(row, ability);
        let slot = self.make_grant_slot(row, ability)?;
        self.write.set_loose_grant(row, slot, true);
        Ok(())
    }

    pub fn revoke(&mut self, row: RowMut<'s>, ability: AbilityId) -> Result<(), Refusal> {
        if !row.carries(FragmentSet::ABILITIES) {
            return Err(refusal(Code::MissingFragment, ability));
        }
        let slot = row.grant_slot(ability).filter(|&slot| row.is_loose_grant(slot));
        let slot = slot.ok_or_else(|| refusal(Code::NotGranted, ability))?;
        self.watch_grant(row, ability);
        if is_reserved(self.rules, *row, ability) {
            self.write.set_loose_grant(row, slot, false);
        } else {
            self.write.remove_grant(row, slot);
        }
        self.shake_cast(row);
        Ok(())
    }

    /// The ability's slot. When all are taken, the one that only keeps the soonest timers gives way.
    pub fn make_grant_slot(
        &mut self,
        row: RowMut<'s>,
        ability: AbilityId,
    ) -> Result<usize, Refusal> {
        if let Some(slot) = row.grant_slot(ability) {
            return Ok(slot);
        }
        if row.grant_count() == limits::GRANTS {
            let held = |slot| self.rules.id::<AbilityId>(row.get(GRANT.at(slot)));
            let ready =
                |slot| row.get(READY.at(slot)).max(row.get(RECHARGED.at(slot))).max(self.now);
            let spare = (0..limits::GRANTS)
                .filter(|&slot| {
                    !row.is_loose_grant(slot) && !is_reserved(self.rules, *row, held(slot))
                })
                .min_by_key(|&slot| (ready(slot), held(slot)));
            self.write
                .remove_grant(row, spare.ok_or_else(|| refusal(Code::GrantCapacity, ability))?);
        }
        Ok(self.write.push_grant(row, ability))
    }

    /// Turns off the toggles that have been lost, as nothing else could. Returns whether one was on.
    pub(crate) fn end_lost_stances(&mut self) -> bool {
        let (rules, mut ended, mut position) = (self.rules, 0, 0);
        // A stance may itself have granted a toggle, so the notes can grow.
        while let Some(&(row, note)) = self.notes.get(position) {
            position += 1;
            if let Note::WasGranted(ability, _) = note
                && rules[ability].toggle
                && granted_slot(rules, *row, ability).is_none()
            {
                let is_on = |slot, _: &_| is_stance(rules, *row, ability, slot);
                ended += self.remove_where(row, Removal::Toggled, is_on);
            }
        }
        ended > 0
    }

    /// Notes whether an ability is granted before that changes, if the host wants to hear of it or a
    /// stance could depend on it.
    pub(crate) fn watch_grant(&mut self, row: RowMut<'s>, ability: AbilityId) {
        if self.subscriptions.wants(EventKind::Granted)
            || self.subscriptions.wants(EventKind::Revoked)
            || self.rules[ability].toggle
        {
            self.note(
                row,
                Note::WasGranted(ability, granted_slot(self.rules, *row, ability).is_some()),
            );
        }
    }
}

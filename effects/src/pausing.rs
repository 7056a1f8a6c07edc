//! Which instances are active.

use abilium_core::catalog::{Persistent, Ranks};
use abilium_core::{AbilityId, EventKind, Happening};
use abilium_storage::{Flags, Row, RowMut, Scratch};

use crate::rules::Rules;
use crate::tags;
use crate::transaction::{Note, Transaction};

/// For each slot, whether it should be paused.
pub(crate) fn paused_slots(rules: &Rules, row: Row<'_>) -> Scratch<bool, 16> {
    let mut instances: Scratch<(usize, &Persistent), 16> = rules.instances(row).collect();
    instances.sort_unstable_by_key(|(slot, effect)| (effect.pause_depth, *slot));
    let mut paused: Scratch<bool, 16> = instances.iter().map(|_| false).collect();
    let mut active: Scratch<&Persistent, 16> = Scratch::new();
    for level in instances.chunk_by(|a, b| a.1.pause_depth == b.1.pause_depth) {
        let is_held = |query| {
            tags::holds_of_its_own(rules, row, query)
                || active.iter().any(|effect| query.matches_any(&effect.grant_tags))
        };
        level.iter().for_each(|(slot, effect)| {
            paused[*slot] = effect.paused_by.iter().copied().any(is_held)
        });
        let contenders: Scratch<_, 16> = level.iter().copied().filter(|it| !paused[it.0]).collect();
        for &contender in contenders.iter() {
            if contenders.iter().any(|&rival| outranks(rival, contender)) {
                paused[contender.0] = true;
            } else {
                active.push(contender.1);
            }
        }
    }
    paused
}

/// Whether `rival` is of the same exclusive group, and stronger or else newer.
fn outranks(
    (rival_slot, rival): (usize, &Persistent),
    (slot, effect): (usize, &Persistent),
) -> bool {
    rival.exclusive.zip(effect.exclusive).is_some_and(|(theirs, ours)| {
        theirs.group == ours.group && (theirs.strength, rival_slot) > (ours.strength, slot)
    })
}

impl<'s> Transaction<'s> {
    /// Follows a change to the entity's tags or instances: pauses and resumes instances, then
    /// recomputes the attributes that those modify, and those with `ranks`.
    #[inline]
    pub fn follow_tags(&mut self, row: RowMut<'s>, mut ranks: Ranks) {
        if row.is(Flags::PAUSABLE) {
            ranks |= self.settle_pauses(row);
        }
        self.check_cast_later(row);
        self.refresh(row, ranks);
    }

    #[inline(never)]
    fn settle_pauses(&mut self, row: RowMut<'s>) -> Ranks {
        let (rules, mut ranks) = (self.rules, 0);
        for (slot, &paused) in paused_slots(rules, *row).iter().enumerate() {
            if paused != row.is_paused(slot) {
                let effect = rules.effect_at(*row, slot);
                self.note_what_is_granted(row, effect);
                self.write.set_paused(row, slot, paused);
                self.emit(EventKind::PauseChanged, *row, |_| {
                    Happening::pause_changed(effect.id, row.instance_id(slot), paused)
                });
                ranks |= rules.program_at(*row, slot).modifies;
            }
        }
        ranks
    }

    /// Notes the tags and abilities that an effect grants, before an instance of it comes or goes.
    #[inline]
    pub(crate) fn note_what_is_granted(&mut self, row: RowMut<'s>, effect: &Persistent) {
        effect.grant_tags.iter().for_each(|tag| self.note_tag_count(row, *tag));
        effect.grant_abilities.iter().for_each(|ability| self.note_grant(row, *ability));
    }

    /// Notes whether an ability is granted before that changes, if the host wants to hear of it or a
    /// stance could depend on it.
    pub fn note_grant(&mut self, row: RowMut<'s>, ability: AbilityId) {
        if self.wants(EventKind::Granted, *row)
            || self.wants(EventKind::Revoked, *row)
            || self.rules[ability].toggle
        {
            let is_granted = self.abilities.is_granted(self.rules, *row, ability);
            self.note(row, Note::WasGranted(ability, is_granted));
        }
    }
}

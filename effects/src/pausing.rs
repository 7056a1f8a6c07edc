//! Which instances are active.

use abilium_core::catalog::Persistent;
use abilium_core::{EventKind, Happening, limits};
use abilium_storage::field::PAUSED;
use abilium_storage::{Flags, Row, RowMut};
use arrayvec::ArrayVec;

use crate::{Rules, Transaction, tags};

/// One bit for each slot that should be paused.
pub(crate) fn paused_slots(rules: &Rules, row: Row<'_>) -> u16 {
    let mut instances: ArrayVec<(usize, &Persistent), { limits::INSTANCES }> =
        rules.instances(row).collect();
    instances.sort_unstable_by_key(|(slot, effect)| (effect.pause_depth, *slot));
    let mut active: ArrayVec<&Persistent, { limits::INSTANCES }> = ArrayVec::new();
    let mut paused = 0;
    for level in instances.chunk_by(|a, b| a.1.pause_depth == b.1.pause_depth) {
        let is_held = |query| {
            tags::holds_of_its_own(rules, row, query)
                || active.iter().any(|effect| query.matches_any(&effect.grant_tags))
        };
        let by_tag =
            (level.iter().filter(|(_, effect)| effect.paused_by.iter().copied().any(is_held)))
                .fold(0u16, |slots, (slot, _)| slots | 1 << slot);
        let contenders = || level.iter().filter(|(slot, _)| by_tag & 1 << slot == 0);
        paused |= by_tag;
        for &(slot, effect) in contenders() {
            if contenders().any(|&rival| outranks(rival, (slot, effect))) {
                paused |= 1 << slot;
            } else {
                active.push(effect);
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
    pub fn follow_tags(&mut self, row: RowMut<'s>, mut ranks: u128) {
        if row.is(Flags::PAUSABLE) {
            ranks |= self.settle_pauses(row);
        }
        self.shake_cast(row);
        self.refresh(row, ranks);
    }

    fn settle_pauses(&mut self, row: RowMut<'s>) -> u128 {
        let rules = self.rules;
        let flipped = paused_slots(rules, *row) ^ row.get(PAUSED);
        let mut ranks = 0;
        for slot in (0..row.instance_count()).filter(|slot| flipped & 1 << slot != 0) {
            let (effect, paused) = (rules.effect_at(*row, slot), !row.is_paused(slot));
            self.watch_gifts(row, effect);
            self.write.set_paused(row, slot, paused);
            self.emit(EventKind::PauseChanged, *row, |_| {
                Happening::pause_changed(effect.id, row.instance(slot).id(), paused)
            });
            ranks |= rules.traits(effect.id).modifies;
        }
        ranks
    }

    /// Notes the tags and abilities that an effect grants, before an instance of it comes or goes.
    #[inline]
    pub(crate) fn watch_gifts(&mut self, row: RowMut<'s>, effect: &Persistent) {
        effect.grant_tags.iter().for_each(|tag| self.watch_tag(row, *tag));
        effect.grant_abilities.iter().for_each(|ability| self.watch_grant(row, *ability));
    }
}

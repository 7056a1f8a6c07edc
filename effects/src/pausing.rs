//! Which instances are active.

use std::ops::Range;

use abilium_core::catalog::{Persistent, TagQuery};
use abilium_core::{AbilityId, EventKind, Happening, Id};
use abilium_storage::{Flags, Key, Row, RowMut, Scratch};

use crate::context::Context;
use crate::modifiers::add_followers_of_all;
use crate::ranks::Ranks;
use crate::rules::Rules;
use crate::tags;
use crate::transaction::{Note, Transaction};

pub(crate) const EVERY_SLOT: Range<usize> = 0..usize::MAX;

/// Each instance in these slots that can be paused, oldest first, and whether it should be. The
/// instances in other slots must be as they should.
pub(crate) fn pauses(
    rules: &Rules,
    row: Row<'_>,
    slots: Range<usize>,
) -> Scratch<(usize, bool), 16> {
    let (mut pauses, mut order) = (Scratch::new(), Scratch::<_, 16>::new());
    let next = |from| row.next_slot(from, Key::flags(Flags::PAUSABLE)).filter(|it| *it < slots.end);
    for slot in std::iter::successors(next(slots.start), |slot| next(slot + 1)) {
        if rules.program_at(row, slot).flags.contains(Flags::PAUSABLE) {
            order.push((pauses.len(), rules.effect_at(row, slot)));
            pauses.push((slot, false));
        }
    }
    // Each comes after all that could pause it. Rivals are together: the strongest, then the newest.
    order.sort_unstable_by(|(a, of_a), (b, of_b)| {
        let place = |it: &Persistent| (it.pause_depth, it.exclusive.as_ref().map(|it| it.group));
        let strength = |position: &usize| {
            let context = Context::of(rules, row, pauses[*position].0);
            context.kept(context.program.strength) + 0.0
        };
        (place(of_a).cmp(&place(of_b)))
            .then_with(|| strength(b).total_cmp(&strength(a)))
            .then(b.cmp(a))
    });
    let mut won = None;
    for &(position, effect) in order.iter() {
        let is_paused = |slot| match pauses.binary_search_by_key(&slot, |it| it.0) {
            Ok(position) => pauses[position].1,
            Err(_) => row.is_paused(slot),
        };
        let is_held = |query: &TagQuery| {
            tags::holds_of_its_own(rules, row, *query)
                || (rules.instances(row, Key::granting(query.indexes())))
                    .any(|(slot, it)| query.matches_any(&it.grant_tags) && !is_paused(slot))
        };
        let group = effect.exclusive.as_ref().map(|it| it.group);
        if (group.is_some() && group == won) || effect.paused_by.iter().any(is_held) {
            pauses[position].1 = true;
        } else {
            won = group;
        }
    }
    pauses
}

/// Whether an instance of the effect can pause others by coming, or resume them by going.
pub(crate) fn pauses_others(rules: &Rules, effect: &Persistent) -> bool {
    effect.exclusive.is_some() || effect.grant_tags.iter().any(|tag| rules.is_pausing[tag.index()])
}

impl<'s> Transaction<'s> {
    /// Follows a change to the entity's tags.
    pub(crate) fn follow_tags(&mut self, row: RowMut<'s>) {
        self.follow_instances(row, || EVERY_SLOT, &mut Ranks::default());
    }

    /// Follows a change to the entity's tags or instances: pauses and resumes those in the slots that
    /// it may have `disturbed`, then recomputes the attributes that they modify, and those with `ranks`.
    #[inline(always)]
    pub(crate) fn follow_instances(
        &mut self,
        row: RowMut<'s>,
        disturbed: impl FnOnce() -> Range<usize>,
        ranks: &mut Ranks,
    ) {
        if row.is(Flags::PAUSABLE) {
            self.settle_pauses(row, disturbed(), ranks);
        }
        if row.is(Flags::FOLLOWS_ALL | Flags::VARYING_CHARGES | Flags::OWES_INSTANTS) {
            self.tell_followers(row, ranks);
        }
        self.check_cast_later(row);
        self.refresh(row, ranks);
    }

    #[cold]
    fn tell_followers(&mut self, row: RowMut<'s>, ranks: &mut Ranks) {
        add_followers_of_all(self.rules, *row, ranks);
        self.recount_later(row);
        // Another's doing can take an instance from one who is behind, and with it what was owed.
        if row.is(Flags::OWES_INSTANTS) && self.store().is_some() {
            self.reschedule(row);
        }
    }

    #[inline(never)]
    fn settle_pauses(&mut self, row: RowMut<'s>, slots: Range<usize>, ranks: &mut Ranks) {
        let rules = self.rules;
        for &(slot, paused) in pauses(rules, *row, slots).iter() {
            if paused != row.is_paused(slot) {
                let effect = rules.effect_at(*row, slot);
                self.note_what_is_granted(row, effect);
                self.write.set_paused(row, slot, paused);
                self.emit(EventKind::PauseChanged, *row, |_| {
                    Happening::pause_changed(effect.id, row.instance_id(slot), paused)
                });
                ranks.extend(rules.program_at(*row, slot).modifies());
            }
        }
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

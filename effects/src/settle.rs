//! What happens as a transaction or instant ends.

use abilium_core::catalog::Occasion;
use abilium_core::{AttributeId, Code, EventKind, Happening, Id, StableId, limits};
use abilium_storage::{Flags, RowMut, Scratch};

use crate::chains::{Deed, Incident, Topic};
use crate::decisions::Spent;
use crate::events::News;
use crate::fault::Fault;
use crate::tags;
use crate::transaction::{Note, Transaction};

impl<'s> Transaction<'s> {
    #[inline(always)]
    pub(crate) fn settle(&mut self) -> Result<(), Fault> {
        if self.is_unsettled { self.settle_notes() } else { Ok(()) }
    }

    #[inline(never)]
    fn settle_notes(&mut self) -> Result<(), Fault> {
        self.settle_lives();
        if self.has_waiting {
            self.settle_triggers();
        }
        let mut has_summons = false;
        for position in 0..self.notes.len() {
            let (row, note) = self.notes[position];
            match note {
                // Neither timed work nor a death can be refused, so the last finite value stands.
                Note::Unsound(attribute)
                    if self.is_refusable
                        && !row.is(Flags::DEAD)
                        && !self.is_sound(row, attribute) =>
                {
                    return Err(Fault::about(Code::NotFinite, attribute));
                }
                Note::Summoned(_) | Note::Family => has_summons = true,
                Note::CheckCast => self.abilities.check_cast(self, row),
                Note::Recount => self.abilities.recount_charges(self, row),
                Note::WasValue(..) | Note::WasCount(..) | Note::WasGranted(..) => {
                    self.report_change(position)
                }
                _ => {}
            }
        }
        if has_summons {
            self.commit_summons();
        }
        Ok(())
    }

    /// One death can bring another about, when a `killed` trigger consumes what kept the killer alive.
    #[inline(always)]
    fn settle_lives(&mut self) {
        loop {
            self.settle_bounds();
            if !self.settle_deaths() && !self.end_lost_stances() {
                return;
            }
        }
    }

    /// Sets off `changed`, and decides the triggers that have waited. The stacks that those consume
    /// can change more, for as many rounds as a chain is deep.
    #[cold]
    fn settle_triggers(&mut self) {
        let (mut round, mut spent) = (0, Spent::new());
        while std::mem::take(&mut self.has_waiting) {
            let mut changes = Scratch::<(RowMut<'s>, AttributeId, f64), 8>::new();
            let mut first = self.reactions.pending.len();
            self.notes.retain(|&(row, note)| {
                match note {
                    Note::Watched(id, _) if changes.iter().any(|it| (it.0, it.1) == (row, id)) => {}
                    Note::Watched(id, old) => changes.push((row, id, old)),
                    Note::Undecided(position) => first = first.min(position),
                    _ => return true,
                }
                false
            });
            round += 1;
            // Not in the order of recomputing, which content cannot see.
            changes.sort_unstable_by_key(|(row, id, _)| (row.id(), id.index()));
            changes.iter_mut().for_each(|(row, id, old)| {
                *old = row.value(self.rules[*id].slot).map_or(0.0, |new| new - *old)
            });
            for &(row, id, amount) in
                changes.iter().filter(|it| it.2 != 0.0 && round <= limits::CHAIN_DEPTH)
            {
                let incident = Incident::of(
                    Occasion::Changed,
                    Deed::about(Topic::Attribute(id)),
                    StableId::NOBODY,
                );
                self.set_off(row, Occasion::Changed, || Incident { amount, ..incident });
            }
            self.decide(first, &mut spent);
            self.settle_lives();
        }
    }

    /// Has the entity's charges follow their formulas as the transaction ends.
    #[inline]
    pub fn recount_later(&mut self, row: RowMut<'s>) {
        if row.is(Flags::VARYING_CHARGES) {
            self.note(row, Note::Recount);
        }
    }

    /// Has the entity's cast checked against its tags and grants as the transaction ends.
    #[inline]
    pub fn check_cast_later(&mut self, row: RowMut<'s>) {
        if row.is(Flags::BUSY) {
            self.note(row, Note::CheckCast);
        }
    }

    /// Turns off the toggles that have been lost, as nothing else could. Returns whether one was on.
    fn end_lost_stances(&mut self) -> bool {
        let (mut has_ended, mut position) = (false, 0);
        // A stance may itself have granted a toggle, so the notes can grow.
        while let Some(&(row, note)) = self.notes.get(position) {
            position += 1;
            if let Note::WasGranted(ability, _) = note {
                has_ended |= self.abilities.end_lost_stance(self, row, ability);
            }
        }
        has_ended
    }

    /// Reports the net change of what a note recorded, unless an earlier note already has.
    fn report_change(&mut self, position: usize) {
        let (rules, (row, note)) = (self.rules, self.notes[position]);
        let is_same = |&(other, earlier): &(RowMut<'s>, Note)| match (earlier, note) {
            (Note::WasValue(a, _), Note::WasValue(b, _)) => a == b && other == row,
            (Note::WasCount(a, _), Note::WasCount(b, _)) => a == b && other == row,
            (Note::WasGranted(a, _), Note::WasGranted(b, _)) => a == b && other == row,
            _ => false,
        };
        if self.notes[..position].iter().rev().any(is_same) {
            return;
        }
        match note {
            Note::WasValue(attribute, old) => {
                if let Some(new) = row.value(rules[attribute].slot).filter(|new| *new != old)
                    && self.wants(EventKind::AttributeChanged, *row)
                {
                    self.report(row, News::AttributeChanged { attribute, old, new });
                }
            }
            Note::WasCount(tag, old) => {
                let new = tags::count(rules, *row, tag);
                if new != old {
                    self.emit(EventKind::TagChanged, *row, |_| {
                        Happening::tag_changed(tag, old, new)
                    });
                }
            }
            Note::WasGranted(ability, was)
                if was != self.abilities.is_granted(rules, *row, ability) =>
            {
                let change =
                    if was { Happening::revoked(ability) } else { Happening::granted(ability) };
                self.emit(change.kind(), *row, |_| change);
            }
            _ => {}
        }
    }
}

//! What happens as a transaction or instant ends.

use abilium_core::{Code, EventKind, Happening};
use abilium_storage::{Flags, RowMut};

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
        self.pull_bases_inside_bounds();
        if self.settle_deaths() {
            self.pull_bases_inside_bounds();
        }
        while self.end_lost_stances() {
            self.pull_bases_inside_bounds();
            self.settle_deaths();
            self.pull_bases_inside_bounds();
        }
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
                Note::CheckCast => self.abilities.check_cast(self, row),
                Note::WasValue(..) | Note::WasCount(..) | Note::WasGranted(..) => {
                    self.report_change(position)
                }
                _ => {}
            }
        }
        Ok(())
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

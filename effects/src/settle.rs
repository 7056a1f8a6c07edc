//! What happens as a transaction or instant ends.

use abilium_core::{About, Code, Ending, EventKind, Happening, Refusal};
use abilium_storage::RowMut;

use crate::transaction::Note;
use crate::{Transaction, grants, tags};

impl<'s> Transaction<'s> {
    #[inline(always)]
    pub(crate) fn settle(&mut self) -> Result<(), Refusal> {
        match *self.notes.as_slice() {
            [] => Ok(()),
            // Nearly every hit: one entity was hurt, and lives.
            [(row, Note::Hurt { .. } | Note::HealthMoved)] if !self.is_dying(row) => Ok(()),
            _ => self.settle_notes(),
        }
    }

    fn settle_notes(&mut self) -> Result<(), Refusal> {
        self.pull_bases_inside_bounds();
        if self.settle_deaths() {
            self.pull_bases_inside_bounds();
        }
        while self.rules.has_toggles && self.end_lost_stances() {
            self.pull_bases_inside_bounds();
            self.settle_deaths();
            self.pull_bases_inside_bounds();
        }
        for position in 0..self.notes.len() {
            let (row, note) = self.notes[position];
            match note {
                // Timed work cannot be refused, so there the last finite value stands.
                Note::Unsound(attribute)
                    if self.store.is_some() && !self.is_sound(row, attribute) =>
                {
                    return Err(Refusal::from(Code::NotFinite).about(About::Attribute(attribute)));
                }
                Note::CastShaken => self.check_cast(row),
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
    pub fn shake_cast(&mut self, row: RowMut<'s>) {
        if row.is(abilium_storage::Flags::BUSY) {
            self.note(row, Note::CastShaken);
        }
    }

    fn check_cast(&mut self, row: RowMut<'s>) {
        let Some(cast) = row.cast() else { return };
        let ability = &self.rules.abilities[usize::from(cast.ability)];
        if tags::first_held(self.rules, *row, &ability.interrupted_by).is_some() {
            self.end_cast(row, Ending::Interrupted);
        } else if grants::granted_slot(self.rules, *row, ability.id).is_none() {
            self.end_cast(row, Ending::Cancelled);
        }
    }

    /// Ends the entity's cast or channel, if it has one.
    pub fn end_cast(&mut self, row: RowMut<'s>, ending: Ending) {
        if let Some(cast) = self.write.end_cast(row) {
            self.emit(EventKind::AbilityEnded, *row, |tx| {
                Happening::ability_ended(tx.rules.id(cast.ability), cast.id(), ending)
            });
        }
    }

    /// Reports the net change of what a note recorded, unless an earlier note already has.
    fn report_change(&mut self, position: usize) {
        let (row, note) = self.notes[position];
        let same_thing = |earlier: Note| match (earlier, note) {
            (Note::WasValue(a, _), Note::WasValue(b, _)) => a == b,
            (Note::WasCount(a, _), Note::WasCount(b, _)) => a == b,
            (Note::WasGranted(a, _), Note::WasGranted(b, _)) => a == b,
            _ => false,
        };
        if self.notes[..position]
            .iter()
            .any(|(other, earlier)| *other == row && same_thing(*earlier))
        {
            return;
        }
        let change = match note {
            Note::WasValue(attribute, old) => (row.value(&self.rules[attribute]))
                .filter(|new| *new != old)
                .map(|new| Happening::attribute_changed(attribute, old, new)),
            Note::WasCount(tag, old) => {
                let new = tags::count(self.rules, *row, tag);
                (new != old).then(|| Happening::tag_changed(tag, old, new))
            }
            Note::WasGranted(ability, was) => match grants::granted_slot(self.rules, *row, ability)
            {
                Some(_) if !was => Some(Happening::granted(ability)),
                None if was => Some(Happening::revoked(ability)),
                _ => None,
            },
            _ => None,
        };
        if let Some(change) = change {
            self.emit(change.kind(), *row, |_| change);
        }
    }
}

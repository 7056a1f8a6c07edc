//! Dying and coming back.

use abilium_core::catalog::Occasion;
use abilium_core::{Code, EffectId, EventKind, Happening, Removal, Short, StableId};
use abilium_storage::{Flags, Key, RowMut};

use crate::chains::Incident;
use crate::fault::Fault;
use crate::programs::AttributeProgram;
use crate::transaction::{Note, Transaction};

impl<'s> Transaction<'s> {
    /// Whether the entity lives, but with its health at the minimum.
    #[inline(always)]
    pub fn is_dying(&self, row: RowMut<'s>) -> bool {
        let Some(health) = &self.rules.health else { return false };
        row.value(health.slot).is_some_and(|value| value <= health.min(*row))
            && !row.is(Flags::DEAD)
    }

    /// How far past its minimum the entity's health has been taken in this transaction, if positive.
    #[inline(never)]
    pub(crate) fn overkill(&self, row: RowMut<'s>) -> f64 {
        let latest = self.notes.iter().rev().find_map(|note| match *note {
            (other, Note::Overkill(amount)) if other == row => Some(amount),
            _ => None,
        });
        latest.unwrap_or(0.0)
    }

    /// Before an attribute is set outright.
    pub(crate) fn clear_overkill(&mut self, row: RowMut<'s>, attribute: &AttributeProgram) {
        if attribute.is_health && self.has_overkill {
            self.note(row, Note::Overkill(0.0));
        }
    }

    /// Lets all who are dying die, in the order in which they were first hurt. Returns whether any did.
    pub(crate) fn settle_deaths(&mut self) -> bool {
        let mut any = false;
        for position in 0..self.notes.len() {
            if let (row, Note::Hurt { .. } | Note::HealthMoved) = self.notes[position]
                && self.is_dying(row)
            {
                let last_hurt = self.notes.iter().rev().find_map(|note| match *note {
                    (other, Note::Hurt { by, effect }) if other == row => Some((by, effect)),
                    _ => None,
                });
                let (killer, effect) = last_hurt.unwrap_or((StableId::NOBODY, Short::NONE));
                self.die(row, killer, effect);
                any = true;
            }
        }
        any
    }

    fn die(&mut self, row: RowMut<'s>, killer: StableId, effect: Short<EffectId>) {
        self.emit(EventKind::Died, *row, |tx| Happening::died(tx.population.entity(killer)));
        let incident = |on, other| Incident { on, other, effect, amount: 0.0, health_lost: 0.0 };
        self.set_off(row, Occasion::Died, || incident(Occasion::Died, killer));
        if killer != StableId::NOBODY && killer != row.id() {
            self.set_off_for((None, killer), Occasion::Killed, || {
                incident(Occasion::Killed, row.id())
            });
        }
        self.abilities.interrupt(self, row);
        self.remove_where(row, Key::ANY, Removal::Died, |_, effect| !effect.survives_death);
        self.set_dead(row, true);
    }

    /// Brings the entity back if it is dead, and returns whether it was. The caller gives it health.
    pub(crate) fn clear_death(&mut self, row: RowMut<'s>) -> bool {
        let is_dead = row.is(Flags::DEAD);
        if is_dead {
            self.emit(EventKind::Revived, *row, |_| Happening::revived());
            self.set_dead(row, false);
        }
        is_dead
    }

    fn set_dead(&mut self, row: RowMut<'s>, dead: bool) {
        if let Some(tag) = self.rules.death.and_then(|death| death.tag) {
            self.note_tag_count(row, tag);
        }
        self.write.flag(row, Flags::DEAD, dead);
        self.follow_tags(row);
    }

    /// Takes health to its minimum, past any shield. It is not damage.
    pub fn kill(&mut self, row: RowMut<'s>, killer: Option<StableId>) -> Result<(), Fault> {
        self.expect_alive(row)?;
        let health = self.rules.health.as_ref().ok_or(Code::NoHealth)?;
        let note = killer.map_or(Note::HealthMoved, |by| Note::Hurt { by, effect: Short::NONE });
        self.write_base_noting(row, health, health.min(*row), note).map(drop)
    }

    /// Brings the dead back with this much health.
    pub fn revive(&mut self, row: RowMut<'s>, health: f64) -> Result<(), Fault> {
        self.expect_up_to_date(row)?;
        let attribute = self.rules.health.as_ref().ok_or(Code::NoHealth)?;
        if !self.clear_death(row) {
            return Err(Code::NotDead.into());
        }
        self.set_base(row, attribute, health)?;
        if self.is_dying(row) { Err(Code::Dead.into()) } else { Ok(()) }
    }
}

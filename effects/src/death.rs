//! Dying and coming back.

use abilium_core::catalog::Occasion;
use abilium_core::formula::Input;
use abilium_core::{Code, EffectId, EventKind, Happening, Refusal, Removal, Short, StableId};
use abilium_storage::{Flags, Key, RowMut};

use crate::chains::{Deed, Incident, Span, Telling, Topic};
use crate::decisions::Spent;
use crate::fault::Fault;
use crate::inputs::{Circumstances, Inputs};
use crate::programs::{AttributeProgram, InstantProgram};
use crate::registers::Frame;
use crate::transaction::{Note, Transaction};

impl<'s> Transaction<'s> {
    /// Whether the entity lives, but with its health at the minimum.
    #[inline(always)]
    pub fn is_dying(&self, row: RowMut<'s>) -> bool {
        let Some(health) = &self.rules.health else { return false };
        row.value(health.slot).is_some_and(|value| value <= health.min(*row))
            && !row.is(Flags::DEAD | Flags::PROXY)
    }

    /// How far past its minimum the entity's health has been taken in this transaction, if positive.
    #[inline(never)]
    pub(crate) fn overkill(&self, row: RowMut<'s>, health: &AttributeProgram) -> f64 {
        // Among many recipients, this spares those who live a search of all the notes.
        if health.has_fixed_min() && row.value(health.slot) > Some(health.min(*row)) {
            return 0.0;
        }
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
                let last_hurt =
                    self.notes.iter().enumerate().rev().find_map(|(at, note)| match *note {
                        (other, Note::Hurt { by, effect, parts }) if other == row => {
                            Some((at, by, effect, parts))
                        }
                        _ => None,
                    });
                self.die(
                    row,
                    last_hurt.unwrap_or((self.notes.len(), StableId::NOBODY, Short::NONE, 0)),
                );
                any = true;
            }
        }
        any
    }

    /// Notes the `let` values that triggers read of an effect. Even one that its recipient survives
    /// is the killing blow if a cost or a bound takes the rest.
    #[cold]
    pub(crate) fn note_fatal_lets(
        &mut self,
        row: RowMut<'s>,
        effect: &InstantProgram,
        frame: Frame,
    ) {
        for &(name, register) in &effect.told {
            let value = self.registers.from(frame)[register];
            self.note(row, Note::Told(Short::of(effect.id), name, value));
        }
    }

    /// The killing blow is given with the position of its note.
    pub(crate) fn die(
        &mut self,
        row: RowMut<'s>,
        (noted, killer, effect, parts): (usize, StableId, Short<EffectId>, u8),
    ) {
        let killer = self.credited(killer);
        self.emit(EventKind::Died, *row, |tx| Happening::died(tx.population.entity(killer)));
        let (rules, mark, first) =
            (self.rules, self.reactions.mark(), self.reactions.pending.len());
        let (has_killer, is_timed) =
            (killer != StableId::NOBODY && killer != row.id(), self.store().is_none());
        let (scene, known) = (self.surroundings(), &mut self.reactions.known);
        let start = known.len();
        let notes = if rules.deaths_read_causes { &self.notes[noted..] } else { &[] };
        known.extend(notes.iter().filter_map(|note| match *note {
            (other, Note::Told(teller, name, value)) if other == row && teller == effect => {
                Some((Input::Cause(name), value))
            }
            _ => None,
        }));
        let inputs = Inputs {
            source_id: killer,
            circumstances: &Circumstances::REACTION,
            scene,
            ..Inputs::NONE
        };
        let of_victim = rules.victim_inputs.iter().take_while(|_| has_killer && is_timed);
        known.extend(
            of_victim.filter_map(|input| Some((*input, inputs.value(rules, Some(*row), *input)?))),
        );
        let deed = Deed {
            topic: Topic::Blow(effect, parts),
            telling: Telling::Queued(Span::since(start, known)),
        };
        self.set_off(row, Occasion::Died, || Incident::of(Occasion::Died, deed, killer));
        if has_killer {
            self.set_off_for((None, killer), Occasion::Killed, || {
                Incident::of(Occasion::Killed, deed, row.id())
            });
        }
        self.decide(first, &mut Spent::new());
        self.reactions.drop_unused(mark);
        self.abilities.interrupt(self, row);
        self.remove_where(row, Key::ANY, Removal::Died, |_, effect| !effect.survives_death);
        self.set_dead(row, true);
    }

    /// Brings the entity back if it is dead, and returns whether it was. The caller gives it health.
    pub(crate) fn clear_death(&mut self, row: RowMut<'s>) -> Result<bool, Fault> {
        let is_dead = row.is(Flags::DEAD);
        if row.bond().is_some_and(|bond| bond.is_over()) {
            return Err(self
                .reasons()
                .keep(Refusal::from(Code::Dead).because("the summon's time is over")));
        }
        if is_dead {
            self.emit(EventKind::Revived, *row, |_| Happening::revived());
            self.set_dead(row, false);
        }
        Ok(is_dead)
    }

    fn set_dead(&mut self, row: RowMut<'s>, dead: bool) {
        if let Some(tag) = self.rules.death.and_then(|death| death.tag) {
            self.note_tag_count(row, tag);
        }
        self.write.flag(row, Flags::DEAD, dead);
        self.note_family(row);
        self.follow_tags(row);
    }

    /// Takes health to its minimum, past any shield. It is not damage.
    pub fn kill(&mut self, row: RowMut<'s>, killer: Option<StableId>) -> Result<(), Fault> {
        self.expect_alive(row)?;
        let health = self.rules.health.as_ref().ok_or(Code::NoHealth)?;
        let note =
            killer.map_or(Note::HealthMoved, |by| Note::Hurt { by, effect: Short::NONE, parts: 0 });
        self.write_base_noting(row, health, health.min(*row), note).map(drop)
    }

    /// Brings the dead back with this much health.
    pub fn revive(&mut self, row: RowMut<'s>, health: f64) -> Result<(), Fault> {
        self.expect_up_to_date(row)?;
        let attribute = self.rules.health.as_ref().ok_or(Code::NoHealth)?;
        if !self.clear_death(row)? {
            return Err(Code::NotDead.into());
        }
        self.set_base(row, attribute, health)?;
        if self.is_dying(row) { Err(Code::Dead.into()) } else { Ok(()) }
    }
}

//! Admitting an effect, and applying an instant one.

use abilium_core::catalog::Operation;
use abilium_core::{Code, EffectId, EventKind, InstanceId, Short};
use abilium_storage::{Flags, Key, RowMut};

use crate::cause::Cause;
use crate::damage::Blow;
use crate::events::News;
use crate::fault::Fault;
use crate::modifiers::compounded;
use crate::programs::{AttributeProgram, EffectProgram, InstantProgram, ProgramKind, Step};
use crate::tags;
use crate::transaction::{Frame, Note, Transaction};

impl<'s> Transaction<'s> {
    /// Refuses a change to an entity that still owes timed work.
    #[inline(always)]
    pub fn expect_up_to_date(&self, row: RowMut<'s>) -> Result<(), Fault> {
        if row.is(Flags::BACKLOGGED) { Err(Code::Backlogged.into()) } else { Ok(()) }
    }

    /// Refuses a change to an entity that is behind or dead.
    #[inline(always)]
    pub fn expect_alive(&self, row: RowMut<'s>) -> Result<(), Fault> {
        self.expect_up_to_date(row)?;
        if row.is(Flags::DEAD) { Err(Code::Dead.into()) } else { Ok(()) }
    }

    /// Applies any effect. For a persistent one, returns the instance that it made or joined.
    #[inline(never)]
    pub fn apply(
        &mut self,
        row: RowMut<'s>,
        effect: &EffectProgram,
        cause: &Cause<'_, 's>,
    ) -> Result<Option<InstanceId>, Fault> {
        let frame = self.next_frame();
        let outcome = self.admit(row, effect).and_then(|()| match &effect.kind {
            ProgramKind::Instant(instant) => {
                self.sample(row, instant, cause)?;
                self.land(row, instant, cause, frame).map(|()| None)
            }
            ProgramKind::Persistent(persistent) => {
                self.apply_persistent(row, persistent, cause).map(Some)
            }
        });
        self.registers.pop_to(frame);
        outcome.map_err(|fault| fault.in_effect(effect.id))
    }

    /// Works out all of an instant effect's magnitudes from the present state, into the next frame.
    #[inline(always)]
    pub fn sample(
        &mut self,
        row: RowMut<'s>,
        effect: &InstantProgram,
        cause: &Cause<'_, 's>,
    ) -> Result<(), Fault> {
        let frame = self.registers.push(effect.registers);
        self.work_out(&effect.code, frame, cause, Some(row))
    }

    /// Applies an instant effect whose magnitudes were worked out earlier, and moves `next` past them.
    #[inline(always)]
    pub fn apply_sampled(
        &mut self,
        row: RowMut<'s>,
        (effect, instant): (&EffectProgram, &InstantProgram),
        cause: &Cause<'_, 's>,
        next: &mut Frame,
    ) -> Result<(), Fault> {
        let frame = std::mem::replace(next, next.after(instant.registers));
        let outcome = self.admit(row, effect).and_then(|()| self.land(row, instant, cause, frame));
        outcome.map_err(|fault| fault.in_effect(effect.id))
    }

    #[inline(always)]
    fn admit(&self, row: RowMut<'s>, effect: &EffectProgram) -> Result<(), Fault> {
        if row.is(Flags::BACKLOGGED | Flags::DEAD) {
            std::hint::cold_path();
            if self.rules[effect.id].revives() {
                self.expect_up_to_date(row)
            } else {
                self.expect_alive(row)
            }?;
        }
        if !row.carries(effect.needs) {
            return Err(Code::MissingFragment.into());
        }
        if effect.can_be_blocked || row.is(Flags::IMMUNITY) {
            self.check_immunity(row, effect.id)
        } else {
            Ok(())
        }
    }

    #[inline(never)]
    fn check_immunity(&self, row: RowMut<'s>, effect: EffectId) -> Result<(), Fault> {
        let effect = &self.rules[effect];
        let blocking = tags::first_held(self.rules, *row, &effect.blocked_by).map(|(_, tag)| tag);
        let immunity = || {
            let holders = self.rules.active(*row, Key::flags(Flags::IMMUNITY));
            let mut immunities = holders.flat_map(|(_, held)| &held.immunity);
            immunities.find(|query| query.matches_any(effect.tags())).map(|query| query.tag)
        };
        let tag = blocking.or_else(|| row.is(Flags::IMMUNITY).then(immunity).flatten());
        tag.map_or(Ok(()), |tag| Err(Fault::about(Code::Immune, tag)))
    }

    #[inline(always)]
    fn land(
        &mut self,
        row: RowMut<'s>,
        effect: &InstantProgram,
        cause: &Cause<'_, 's>,
        frame: Frame,
    ) -> Result<(), Fault> {
        if self.wants(EventKind::Applied, *row) {
            let news = News::Applied {
                effect: Short::of(effect.id),
                source: self.source_of(cause),
                ability: cause.ability,
                instance: None,
                stacks: 1,
                lets: self.keep_lets(frame, &effect.lets),
            };
            self.report(row, news);
        }
        self.execute(row, effect, cause, frame, 1)
    }

    /// Makes an instant effect's changes, `stacks` times over.
    #[inline(always)]
    pub(crate) fn execute(
        &mut self,
        row: RowMut<'s>,
        effect: &InstantProgram,
        cause: &Cause<'_, 's>,
        frame: Frame,
        stacks: u16,
    ) -> Result<(), Fault> {
        let mut has_revived = false;
        for step in &effect.steps {
            match step {
                Step::Damage(damage) => {
                    let amount = self.registers.get(frame, damage.amount) * f64::from(stacks);
                    let (effect, lets) = (Short::of(effect.id), &effect.lets);
                    self.strike(&Blow { row, cause, damage, effect, frame, lets }, amount)?;
                }
                Step::Modify(attribute, operation, amount) => {
                    let change = (
                        self.rules.attribute(*attribute),
                        *operation,
                        self.registers.get(frame, *amount),
                    );
                    self.modify_base(row, change, stacks, (effect.id, cause))?;
                }
                Step::Revive => has_revived = self.clear_death(row),
                Step::Cleanse(queries) => self.cleanse(row, queries),
                Step::RemoveTag(tag) => self.remove_tag(row, *tag)?,
                Step::AddTag(tag) => self.add_tag(row, *tag)?,
                Step::Timer(change, amount) => {
                    self.abilities.change_timer(
                        self,
                        row,
                        *change,
                        self.registers.get(frame, *amount),
                    )?;
                }
            }
        }
        if has_revived && self.is_dying(row) { Err(Code::Dead.into()) } else { Ok(()) }
    }

    #[inline(never)]
    fn modify_base(
        &mut self,
        row: RowMut<'s>,
        (attribute, operation, magnitude): (&AttributeProgram, Operation, f64),
        stacks: u16,
        (effect, cause): (EffectId, &Cause<'_, 's>),
    ) -> Result<(), Fault> {
        let old = self.base(row, attribute)?;
        let wanted = match operation {
            Operation::Add => attribute.less(*row, old, -magnitude * f64::from(stacks)),
            Operation::Percent => old * (1.0 + magnitude * f64::from(stacks) / 100.0),
            Operation::Multiply => old * compounded(magnitude, stacks),
            Operation::Set => {
                self.clear_overkill(row, attribute);
                magnitude
            }
        };
        let (by, effect, ability) = (cause.source_id, Short::of(effect), cause.ability);
        let note = if wanted < old { Note::Hurt { by, effect } } else { Note::HealthMoved };
        let amount = self.write_base_noting(row, attribute, wanted, note)? - old;
        if attribute.is_health && amount > 0.0 && self.wants(EventKind::Healed, *row) {
            self.report(
                row,
                News::Healed { source: self.source_of(cause), effect, ability, amount },
            );
        }
        Ok(())
    }
}

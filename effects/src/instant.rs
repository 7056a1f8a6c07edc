//! Admitting an effect, and applying an instant one.

use abilium_core::catalog::{Occasion, Operation};
use abilium_core::{Code, EffectId, EventKind, InstanceId, Short, Subject};
use abilium_storage::{Flags, Key, RowMut, Scratch};

use crate::cause::Cause;
use crate::chains::{Deed, Given, Incident, Measures, Topic};
use crate::damage::{Blow, Dealt};
use crate::events::News;
use crate::explain::FormulaOf;
use crate::fault::Fault;
use crate::intercepts::Incoming;
use crate::modifiers::compounded;
use crate::programs::{Amount, AttributeProgram, EffectProgram, InstantProgram, ProgramKind, Step};
use crate::registers::Frame;
use crate::tags;
use crate::transaction::{Note, Transaction};

/// How many times over an instant effect's changes are made.
#[derive(Clone, Copy)]
pub(crate) struct Dose {
    pub stacks: u16,
    /// The same for damage, healing and `add`, which a partial pulse scales.
    pub weight: f64,
}

/// What an instant effect's damage and healing came to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Done {
    damage: Option<Dealt>,
    healing: Option<Dealt>,
}

impl Done {
    /// The parameters of its `then`.
    pub fn measures(self) -> Measures {
        let Some(Dealt { amount, .. }) = self.damage.or(self.healing) else {
            return Measures::INHERITED;
        };
        let [health_lost, overheal] =
            [self.damage, self.healing].map(|it| Given::Value(it.unwrap_or_default().rest));
        Measures([Given::Value(amount), health_lost, overheal, Given::No])
    }
}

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
    #[inline(always)]
    pub fn apply(
        &mut self,
        row: RowMut<'s>,
        effect: &EffectProgram,
        cause: &Cause<'_, 's>,
    ) -> Result<Option<InstanceId>, Fault> {
        self.apply_stacks(row, effect, cause, 1)
    }

    /// As [`apply`](Self::apply), with so many stacks if it has `stacking`.
    #[inline(never)]
    pub(crate) fn apply_stacks(
        &mut self,
        row: RowMut<'s>,
        effect: &EffectProgram,
        cause: &Cause<'_, 's>,
        stacks: u16,
    ) -> Result<Option<InstanceId>, Fault> {
        let frame = self.registers.push(effect.registers);
        let holds = |tx: &mut Self| {
            effect.guard().map_or(Ok(true), |it| tx.passes(it, frame, cause, Some(row)))
        };
        let outcome =
            self.admit(row, effect, cause, holds).and_then(|is_admitted| match &effect.kind {
                _ if !is_admitted => Ok(None),
                ProgramKind::Instant(instant) => {
                    self.work_out(&instant.code, frame, cause, Some(row))?;
                    self.land(row, instant, cause, frame).map(|()| None)
                }
                ProgramKind::Persistent(persistent) => {
                    self.apply_persistent(row, persistent, cause, (frame, stacks)).map(Some)
                }
            });
        self.registers.pop_to(frame);
        outcome.map_err(|fault| fault.in_effect(effect.id))
    }

    /// Works out an instant effect's `when` and magnitudes from the present state, into the next frame.
    #[inline(always)]
    pub fn sample(
        &mut self,
        row: RowMut<'s>,
        effect: &InstantProgram,
        cause: &Cause<'_, 's>,
    ) -> Result<(), Fault> {
        let frame = self.registers.push(effect.registers);
        self.work_out_instant(row, effect, cause, frame).map(drop)
    }

    /// Returns whether its `when` holds.
    #[inline(always)]
    pub(crate) fn work_out_instant(
        &mut self,
        row: RowMut<'s>,
        effect: &InstantProgram,
        cause: &Cause<'_, 's>,
        frame: Frame,
    ) -> Result<bool, Fault> {
        if let Some(guard) = &effect.guard
            && !self.passes(guard, frame, cause, Some(row))?
        {
            return Ok(false);
        }
        self.work_out(&effect.code, frame, cause, Some(row)).map(|()| true)
    }

    /// Applies an instant effect whose magnitudes were worked out earlier, into this frame.
    #[inline(always)]
    pub fn apply_sampled(
        &mut self,
        row: RowMut<'s>,
        (effect, instant): (&EffectProgram, &InstantProgram),
        cause: &Cause<'_, 's>,
        frame: Frame,
    ) -> Result<(), Fault> {
        let holds = |tx: &mut Self| {
            Ok(effect.guard().is_none_or(|it| tx.registers.from(frame)[it.holds] != 0.0))
        };
        let outcome = match self.admit(row, effect, cause, holds) {
            Ok(true) => self.land(row, instant, cause, frame),
            other => other.map(drop),
        };
        outcome.map_err(|fault| fault.in_effect(effect.id))
    }

    /// Refuses an effect, or returns false if its `when` or an intercept has it passed over.
    #[inline(always)]
    fn admit(
        &mut self,
        row: RowMut<'s>,
        effect: &EffectProgram,
        cause: &Cause<'_, 's>,
        holds: impl FnOnce(&mut Self) -> Result<bool, Fault>,
    ) -> Result<bool, Fault> {
        if row.is(Flags::BACKLOGGED | Flags::DEAD) {
            std::hint::cold_path();
            // Timed work is what makes up a backlog, and its intercepts apply effects.
            if self.store().is_some() {
                self.expect_up_to_date(row)?;
            }
            let effect = &self.rules[effect.id];
            if row.is(Flags::DEAD) && !effect.revives() && !effect.only_summons() {
                return Err(Code::Dead.into());
            }
        }
        if effect.is_guarded && !holds(self)? {
            return Ok(false);
        }
        if !row.carries(effect.needs) {
            return Err(Code::MissingFragment.into());
        }
        if effect.can_be_blocked
            || row
                .is(const { Flags::IMMUNITY.union(Flags::triggered_by(Occasion::IncomingEffect)) })
        {
            return self.gets_past_defences(row, effect.id, cause);
        }
        Ok(true)
    }

    #[inline(never)]
    fn gets_past_defences(
        &mut self,
        row: RowMut<'s>,
        id: EffectId,
        cause: &Cause<'_, 's>,
    ) -> Result<bool, Fault> {
        self.check_immunity(row, id)?;
        let (on, effect) = (Occasion::IncomingEffect, &self.rules[id]);
        let incoming = Incoming {
            on,
            row,
            cause,
            deed: Deed::about(Topic::Arrival(id)),
            context: effect.context(),
        };
        let is_negated = row.is(Flags::triggered_by(on))
            && self.intercept_whole(&incoming, 1.0, Short::NONE, &mut [])? == 0.0;
        if is_negated {
            self.report_resisted(
                row,
                cause,
                Fault::from(Code::Immune).of(Subject::Target).in_effect(id),
            );
        }
        Ok(!is_negated)
    }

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
        let blow = &Blow {
            row,
            cause,
            effect: Short::of(effect.id),
            frame,
            lets: &effect.lets,
            is_heard: true,
        };
        let done = self.execute(blow, effect, Dose { stacks: 1, weight: 1.0 })?;
        self.set_off(row, Occasion::Received, || {
            Incident::of(Occasion::Received, blow.deed(0), cause.source_id)
        });
        if effect.then.is_empty() {
            return Ok(());
        }
        let lets: Scratch<f64, 8> =
            self.registers.range(frame, &effect.lets).iter().copied().collect();
        self.apply_then(row, (effect.id, effect.then, &lets), cause, &done.measures())
    }

    /// Makes an instant effect's changes.
    #[inline(always)]
    pub(crate) fn execute(
        &mut self,
        blow: &Blow<'_, 's>,
        effect: &InstantProgram,
        dose: Dose,
    ) -> Result<Done, Fault> {
        let (Blow { row, cause, frame, .. }, mut has_revived, mut done) =
            (*blow, false, Done::default());
        self.mark_landing(row, blow.effect, cause);
        for step in &effect.steps {
            match step {
                Step::Damage(damage) => {
                    let amount = self.registers.get(frame, damage.amount) * dose.weight;
                    done.damage = Some(self.strike(blow, damage, amount)?);
                }
                Step::Parts(parts) => {
                    done.damage = Some(self.strike_in_parts(blow, parts, dose.weight)?)
                }
                Step::Heal(amount) => {
                    done.healing = Some(self.heal(blow, *amount, dose.weight)?);
                }
                Step::Modify(attribute, operation, amount, position) => {
                    self.modify_base(
                        blow,
                        (self.rules.attribute(*attribute), *operation, *amount, *position),
                        dose,
                    )?;
                }
                Step::Revive => has_revived = self.clear_death(row)?,
                Step::Summon(summon) => self.summon(blow, summon)?,
                Step::Tick(clock) => self.tick(row, *clock, effect.id)?,
                Step::Cleanse(queries) => {
                    self.cleanse(row, queries, (blow.deed(0), cause.source_id))
                }
                Step::Instances(change) => self.change_instances(blow, change),
                Step::RemoveTag(tag) => self.remove_tag(row, *tag)?,
                Step::AddTag(tag) => self.add_tag(row, *tag)?,
                Step::Timer(timers, change, amount) => {
                    self.abilities.change_timer(
                        self,
                        row,
                        (timers, *change),
                        self.registers.get(frame, *amount),
                    )?;
                }
            }
        }
        if self.rules.deaths_read_causes {
            self.note_fatal_lets(row, effect, frame);
        }
        if has_revived && self.is_dying(row) { Err(Code::Dead.into()) } else { Ok(done) }
    }

    #[inline(never)]
    fn modify_base(
        &mut self,
        blow: &Blow<'_, 's>,
        (attribute, operation, amount, position): (&AttributeProgram, Operation, Amount, u8),
        Dose { stacks, weight }: Dose,
    ) -> Result<(), Fault> {
        let (row, old) = (blow.row, self.base(blow.row, attribute)?);
        let magnitude = self.registers.get(blow.frame, amount);
        let wanted = match operation {
            Operation::Add => attribute.less(*row, old, -magnitude * weight),
            Operation::Percent => old * (1.0 + magnitude * f64::from(stacks) / 100.0),
            Operation::Multiply => old * compounded(magnitude, stacks),
            Operation::Set => {
                self.clear_overkill(row, attribute);
                magnitude
            }
        };
        let explanation = (attribute.is_health && self.explains_either(blow.cause, Some(row)))
            .then(|| {
                let amounts = if operation == Operation::Add {
                    [magnitude, magnitude * weight]
                } else {
                    [wanted - old; 2]
                };
                let formula: FormulaOf<'_> =
                    &|it| Some(&it.modifiers.get(usize::from(position))?.magnitude);
                (
                    self.explain_heal(blow, (amount, formula), amounts),
                    self.overkill(row, attribute).max(0.0),
                )
            });
        let hurt = Note::Hurt { by: blow.cause.source_id, effect: blow.effect, parts: 0 };
        let new = self.write_base_noting(
            row,
            attribute,
            wanted,
            if wanted < old { hurt } else { Note::HealthMoved },
        )?;
        if attribute.is_health {
            self.report_healed(blow, new - old);
        }
        if let Some((explanation, overkill)) = explanation.filter(|_| wanted.max(new) > old) {
            self.finish_explaining_heal(explanation, overkill, [old, new - old]);
        }
        Ok(())
    }
}

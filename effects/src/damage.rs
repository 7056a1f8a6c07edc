//! Damage: its type's formula, then intercepts, then shields, then health.

use std::ops::Range;

use abilium_core::catalog::Occasion;
use abilium_core::formula::TagContext;
use abilium_core::{Code, DamageTypeId, EffectId, EventKind, Short, limits};
use abilium_storage::{Flags, RowMut};
use arrayvec::ArrayVec;

use crate::attributes::Taking;
use crate::cause::Cause;
use crate::chains::{Deed, Incident, Telling, Topic};
use crate::events::News;
use crate::explain::{Explanation, StepKind};
use crate::fault::Fault;
use crate::inputs::Circumstances;
use crate::intercepts::{Incoming, Part, parts_left};
use crate::programs::{self, Amount, DamageProgram, DamageTypeProgram};
use crate::registers::Frame;
use crate::transaction::{Note, Transaction};

/// Damage or healing on its way to an entity.
#[derive(Clone, Copy)]
pub(crate) struct Blow<'a, 's> {
    pub row: RowMut<'s>,
    pub cause: &'a Cause<'a, 's>,
    /// The effect or pulse that deals it, with its registers and which of those are its `let` values.
    pub effect: Short<EffectId>,
    pub frame: Frame,
    pub lets: &'a Range<usize>,
    /// Whether any trigger of its source's could react to it.
    pub is_heard: bool,
}

/// What a blow came to after `taken` and intercepts, and what of that came off health or was overheal.
#[derive(Clone, Copy, Default)]
pub(crate) struct Dealt {
    pub amount: f64,
    pub rest: f64,
}

impl<'a, 's> Blow<'a, 's> {
    /// `parts` has a bit for each that is above 0.
    #[inline(always)]
    pub fn deed(&self, parts: u8) -> Deed {
        Deed { topic: Topic::Blow(self.effect, parts), telling: Telling::Registers(self.frame) }
    }

    pub fn incoming(&self, on: Occasion, context: TagContext) -> Incoming<'a, 's> {
        Incoming { on, row: self.row, cause: self.cause, deed: self.deed(0), context }
    }
}

impl<'s> Transaction<'s> {
    /// Damage from the host, with no effect behind it.
    pub fn damage(
        &mut self,
        row: RowMut<'s>,
        amount: f64,
        damage_type: Option<DamageTypeId>,
        cause: &Cause<'_, 's>,
    ) -> Result<(), Fault> {
        self.expect_alive(row)?;
        if !amount.is_finite() {
            return Err(Code::NotFinite.into());
        }
        let damage = &DamageProgram {
            amount: Amount::Constant(amount),
            damage_type: damage_type.into(),
            taken: 0,
            context: TagContext::ABILITY,
        };
        self.mark_landing(row, Short::NONE, cause);
        let frame = self.next_frame();
        if let Some(program) = self.type_of(damage) {
            self.registers.push(program.registers());
            self.work_out(&program.source_values, frame, cause, Some(row))?;
        }
        self.strike(
            &Blow { row, cause, effect: Short::NONE, frame, lets: &(0..0), is_heard: true },
            damage,
            amount,
        )
        .map(drop)
    }

    #[inline(always)]
    fn type_of(&self, damage: &DamageProgram) -> Option<&'s DamageTypeProgram> {
        self.rules.damage_programs.get(usize::from(damage.damage_type.to_bits()))
    }

    #[inline(always)]
    pub(crate) fn strike(
        &mut self,
        blow: &Blow<'_, 's>,
        damage: &DamageProgram,
        amount: f64,
    ) -> Result<Dealt, Fault> {
        let (dealt, has_spent_shields) = if self.explains_either(blow.cause, Some(blow.row)) {
            self.deal_explained(blow, damage, amount)?
        } else {
            self.deal(blow, damage, amount, &mut [])?
        };
        Ok(self.conclude(blow, (dealt, 0), has_spent_shields))
    }

    /// Also returns whether a shield ran out. It adds its steps to the explanation, if there is one.
    #[inline(always)]
    fn deal(
        &mut self,
        blow: &Blow<'_, 's>,
        damage: &DamageProgram,
        amount: f64,
        explanation: &mut [Explanation],
    ) -> Result<(Dealt, bool), Fault> {
        let mut amount = self.mitigate(blow, damage, amount, explanation.first_mut())?;
        if blow.row.is(Flags::triggered_by(Occasion::IncomingDamage)) {
            std::hint::cold_path();
            let incoming = &blow.incoming(Occasion::IncomingDamage, damage.context);
            amount = self.intercept_whole(incoming, amount, damage.damage_type, explanation)?;
        }
        let (rest, has_spent_shields) =
            self.take_damage(blow, (damage, 0), amount, explanation.first_mut())?;
        Ok((Dealt { amount, rest }, has_spent_shields))
    }

    #[cold]
    fn deal_explained(
        &mut self,
        blow: &Blow<'_, 's>,
        damage: &DamageProgram,
        amount: f64,
    ) -> Result<(Dealt, bool), Fault> {
        let mut explanation = self.explain_hit(blow, (damage, 0), amount);
        let dealt = self.deal(blow, damage, amount, std::slice::from_mut(&mut explanation))?;
        self.events.push_explanation(explanation);
        Ok(dealt)
    }

    /// One hit of several parts, `weight` times over.
    #[inline(never)]
    pub(crate) fn strike_in_parts(
        &mut self,
        blow: &Blow<'_, 's>,
        programs: &[DamageProgram],
        weight: f64,
    ) -> Result<Dealt, Fault> {
        let mut parts = ArrayVec::<Part, { limits::ENTRIES }>::new();
        let (is_explained, mut explanations) =
            (self.explains_either(blow.cause, Some(blow.row)), Vec::new());
        for (at, damage) in programs.iter().enumerate() {
            let amount = self.registers.get(blow.frame, damage.amount) * weight;
            if is_explained {
                explanations.push(self.explain_hit(blow, (damage, at), amount));
            }
            let amount = self.mitigate(blow, damage, amount, explanations.get_mut(at))?;
            parts.push(Part { amount, damage_type: damage.damage_type });
        }
        if blow.row.is(Flags::triggered_by(Occasion::IncomingDamage)) {
            let incoming = &blow.incoming(Occasion::IncomingDamage, self.context_of(blow));
            self.intercept(incoming, &mut parts, &mut explanations)?;
        }
        let (left, mut sum, mut has_spent_shields) = (parts_left(&parts), Dealt::default(), false);
        let mut explanations = explanations.into_iter();
        for (damage, part) in programs.iter().zip(parts) {
            let mut explanation = explanations.next();
            if part.amount > 0.0 {
                let (health_lost, has_spent) =
                    self.take_damage(blow, (damage, left), part.amount, explanation.as_mut())?;
                (sum.amount, sum.rest) = (sum.amount + part.amount, sum.rest + health_lost);
                has_spent_shields |= has_spent;
            } else {
                explanation.iter_mut().for_each(Explanation::reach_shields);
            }
            explanation.into_iter().for_each(|it| self.events.push_explanation(it));
        }
        if sum.amount.is_finite() {
            Ok(self.conclude(blow, (sum, left), has_spent_shields))
        } else {
            Err(Code::NotFinite.into())
        }
    }

    pub(crate) fn context_of(&self, blow: &Blow<'_, 's>) -> TagContext {
        let effect =
            blow.effect.get(self.rules.stamp).and_then(|id| self.rules[id].instant_or_pulse());
        effect.map_or(TagContext::ABILITY, |it| it.context)
    }

    /// Takes one part from shields and then health. Returns the health lost, and whether a shield ran out.
    #[inline(always)]
    fn take_damage(
        &mut self,
        blow: &Blow<'_, 's>,
        (damage, parts): (&DamageProgram, u8),
        amount: f64,
        mut explanation: Option<&mut Explanation>,
    ) -> Result<(f64, bool), Fault> {
        let Blow { row, cause, effect, .. } = *blow;
        explanation.iter_mut().for_each(|it| it.reach_shields());
        let (mut through, has_spent_shields) = if row.is(Flags::ABSORBS) {
            self.drain_shields(row, damage.damage_type, amount, explanation.as_deref_mut())
        } else {
            (amount, false)
        };
        for attribute in self.type_of(damage).map_or(&[][..], |it| &it.absorbed_by) {
            through = self.drain_attribute(row, self.rules.attribute(*attribute), through)?;
            explanation
                .iter_mut()
                .for_each(|it| it.add_change(StepKind::Absorption(*attribute), through));
        }
        let health_lost = self.take_health(blow, parts, through)?;
        explanation.into_iter().for_each(|it| it.add_change(StepKind::Overkill, health_lost));
        if self.wants(EventKind::Damaged, *row) {
            let news = News::Damaged {
                source: self.source_of(cause),
                effect,
                ability: cause.ability,
                damage_type: damage.damage_type,
                amount,
                health_lost,
                lets: self.keep_lets(blow.frame, blow.lets),
            };
            self.report(row, news);
        }
        Ok((health_lost, has_spent_shields))
    }

    #[inline(always)]
    fn conclude(
        &mut self,
        blow: &Blow<'_, 's>,
        (dealt, parts): (Dealt, u8),
        has_spent_shields: bool,
    ) -> Dealt {
        self.set_off_both(blow, [Occasion::Damaged, Occasion::DealtDamage], (dealt, parts));
        // Only now, so that a shield reacts to the blow that breaks it.
        if has_spent_shields {
            self.remove_spent_shields(blow.row);
        }
        dealt
    }

    /// Sets off the recipient's triggers, and then the source's.
    #[inline(always)]
    pub(crate) fn set_off_both(
        &mut self,
        blow: &Blow<'_, 's>,
        [taken, dealt]: [Occasion; 2],
        (Dealt { amount, rest }, parts): (Dealt, u8),
    ) {
        let Blow { row, cause, .. } = *blow;
        let incident = |on, other| Incident { on, deed: blow.deed(parts), other, amount, rest };
        self.set_off(row, taken, || incident(taken, cause.source_id));
        if blow.is_heard {
            self.set_off_for((cause.source, cause.source_id), dealt, || incident(dealt, row.id()));
        }
    }

    #[cold]
    fn work_out_in_context(
        &mut self,
        blow: &Blow<'_, 's>,
        (taken, frame): (&programs::Code, Frame),
        incoming: TagContext,
    ) -> Result<(), Fault> {
        let circumstances = &Circumstances { incoming, ..*blow.cause.circumstances };
        self.work_out(taken, frame, &Cause { circumstances, ..*blow.cause }, Some(blow.row))
    }

    /// The amount after its type's `taken`, and no less than 0.
    #[inline(always)]
    fn mitigate(
        &mut self,
        blow: &Blow<'_, 's>,
        damage: &DamageProgram,
        mut amount: f64,
        mut explanation: Option<&mut Explanation>,
    ) -> Result<f64, Fault> {
        if self.rules.health.is_none() {
            return Err(Code::NoHealth.into());
        }
        if let Some(DamageTypeProgram { taken: Some(taken), amount: register, is_scoped, .. }) =
            self.type_of(damage)
        {
            let frame = blow.frame.after(damage.taken);
            self.registers.from(frame)[*register] = amount;
            if explanation.is_some() {
                self.registers.workings.forget(frame.after(*register));
            }
            if *is_scoped {
                self.work_out_in_context(blow, (taken, frame), damage.context)?;
            } else {
                self.work_out(taken, frame, blow.cause, Some(blow.row))?;
            }
            amount = self.registers.from(frame)[register + 1];
            explanation
                .iter_mut()
                .for_each(|it| self.explain_taken(it, (blow, damage), (register + 1, amount)));
        }
        if !amount.is_finite() {
            return Err(Code::NotFinite.into());
        }
        let amount = if amount > 0.0 { amount } else { 0.0 };
        explanation.into_iter().for_each(|it| it.add_change(StepKind::Floor, amount));
        Ok(amount)
    }

    /// Returns what came off health, without overkill.
    #[inline(always)]
    fn take_health(&mut self, blow: &Blow<'_, 's>, parts: u8, amount: f64) -> Result<f64, Fault> {
        let Some(health) = self.rules.health.as_ref().filter(|_| amount > 0.0) else {
            return Ok(0.0);
        };

        let hurt = Note::Hurt { by: blow.cause.source_id, effect: blow.effect, parts };
        let Taking { old, wanted, new } = self.take_from_base(blow.row, health, amount, hurt)?;
        // Not `old - new` unless the minimum stopped it: a bound may have moved the base too.
        Ok(if new > wanted { (old - new).max(0.0) } else { amount })
    }
}

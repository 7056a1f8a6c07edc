//! Damage: its type's formula, then shields, then health.

use std::ops::Range;

use abilium_core::catalog::Occasion;
use abilium_core::{Code, DamageTypeId, EffectId, EventKind, Short};
use abilium_storage::{Flags, RowMut};

use crate::cause::Cause;
use crate::chains::Incident;
use crate::events::News;
use crate::fault::Fault;
use crate::programs::{Amount, DamageProgram, DamageTypeProgram};
use crate::transaction::{Frame, Note, Transaction};

/// Damage on its way to an entity.
pub(crate) struct Blow<'a, 's> {
    pub row: RowMut<'s>,
    pub cause: &'a Cause<'a, 's>,
    pub damage: &'a DamageProgram,
    /// The effect or pulse that deals it, with its registers and which of those are its `let` values.
    pub effect: Short<EffectId>,
    pub frame: Frame,
    pub lets: &'a Range<usize>,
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
            is_heard: true,
        };
        let frame = self.next_frame();
        if let Some(program) = self.type_of(damage) {
            self.registers.push(program.registers());
            self.work_out(&program.source_values, frame, cause, Some(row))?;
        }
        self.strike(&Blow { row, cause, damage, effect: Short::NONE, frame, lets: &(0..0) }, amount)
    }

    #[inline(always)]
    fn type_of(&self, damage: &DamageProgram) -> Option<&'s DamageTypeProgram> {
        self.rules.damage_programs.get(usize::from(damage.damage_type.to_bits()))
    }

    #[inline(always)]
    pub(crate) fn strike(&mut self, blow: &Blow<'_, 's>, amount: f64) -> Result<(), Fault> {
        let Blow { row, cause, damage, effect, .. } = *blow;
        let amount = self.mitigate(blow, amount)?;
        let (mut through, has_spent_shields) = if row.is(Flags::ABSORBS) {
            self.drain_shields(row, damage.damage_type, amount)
        } else {
            (amount, false)
        };
        for attribute in self.type_of(damage).map_or(&[][..], |it| &it.absorbed_by) {
            through = self.drain_attribute(row, self.rules.attribute(*attribute), through)?;
        }
        let health_lost = self.take_health(blow, through)?;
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
        let incident = |on, other| Incident { on, other, effect, amount, health_lost };
        self.set_off(row, Occasion::Damaged, || incident(Occasion::Damaged, cause.source_id));
        if damage.is_heard {
            let (source, on) = ((cause.source, cause.source_id), Occasion::DealtDamage);
            self.set_off_for(source, on, || incident(on, row.id()));
        }
        // Only now, so that a shield reacts to the blow that breaks it.
        if has_spent_shields {
            self.remove_spent_shields(row);
        }
        Ok(())
    }

    /// The amount after its type's `taken`, and no less than 0.
    #[inline(always)]
    fn mitigate(&mut self, blow: &Blow<'_, 's>, mut amount: f64) -> Result<f64, Fault> {
        if self.rules.health.is_none() {
            return Err(Code::NoHealth.into());
        }
        if let Some(DamageTypeProgram { taken: Some(taken), amount: register, .. }) =
            self.type_of(blow.damage)
        {
            let frame = blow.frame.after(blow.damage.taken);
            self.registers.from(frame)[*register] = amount;
            self.work_out(taken, frame, blow.cause, Some(blow.row))?;
            amount = self.registers.from(frame)[register + 1];
        }
        if amount.is_finite() {
            Ok(if amount > 0.0 { amount } else { 0.0 })
        } else {
            Err(Code::NotFinite.into())
        }
    }

    /// Returns what came off health, without overkill.
    #[inline(always)]
    fn take_health(&mut self, blow: &Blow<'_, 's>, amount: f64) -> Result<f64, Fault> {
        let Some(health) = self.rules.health.as_ref().filter(|_| amount > 0.0) else {
            return Ok(0.0);
        };
        let old = self.base(blow.row, health)?;
        let hurt = Note::Hurt { by: blow.cause.source_id, effect: blow.effect };
        let wanted = health.less(*blow.row, old, amount);
        let new = self.write_base_noting(blow.row, health, wanted, hurt)?;
        // Not `old - new` unless the minimum stopped it: a bound may have moved the base too.
        Ok(if new > wanted { (old - new).max(0.0) } else { amount })
    }
}

//! Damage: its type's formula, then shields, then health.

use abilium_core::catalog::{DamageType, Instant, Occasion};
use abilium_core::{Code, DamageTypeId, EventKind, Happening, Refusal, Removal, limits};
use abilium_storage::{Flags, RowMut};
use arrayvec::ArrayVec;

use crate::attributes::floor;
use crate::context::Context;
use crate::transaction::Note;
use crate::triggers::Incident;
use crate::{Cause, Frozen, Inputs, Memory, Sampled, Transaction};

/// Damage on its way to an entity.
#[derive(Clone, Copy)]
pub(crate) struct Blow<'s> {
    pub amount: f64,
    pub damage_type: Option<DamageTypeId>,
    /// The effect or pulse that deals it, with its magnitudes.
    pub from: Option<(&'s Instant, Sampled)>,
    /// Where among the samples the damage type's reads of the source are.
    pub source_values: usize,
    /// Whether a `dealt_damage` trigger could react to it.
    pub is_watched: bool,
}

impl<'s> Transaction<'s> {
    /// Damage from the host, with no effect behind it.
    pub fn damage(
        &mut self,
        row: RowMut<'s>,
        amount: f64,
        damage_type: Option<DamageTypeId>,
        cause: &Cause<'_, 's>,
    ) -> Result<(), Refusal> {
        self.expect_alive(row)?;
        if !amount.is_finite() {
            return Err(Code::NotFinite.into());
        }
        let source_values = self.samples.len();
        for input in damage_type.iter().flat_map(|id| &self.rules[*id].source_inputs) {
            self.samples.push(cause.inputs(self.rules, Some(row)).read(*input)?);
        }
        self.strike(
            row,
            Blow { amount, damage_type, from: None, source_values, is_watched: true },
            cause,
        )
    }

    #[inline(always)]
    pub(crate) fn strike(
        &mut self,
        row: RowMut<'s>,
        blow: Blow<'s>,
        cause: &Cause<'_, 's>,
    ) -> Result<(), Refusal> {
        let rules = self.rules;
        let health = &rules[rules.health.ok_or(Code::NoHealth)?];
        let damage_type = blow.damage_type.map(|id| &rules[id]);
        let taken = match damage_type {
            Some(damage_type) => self.taken(row, damage_type, &blow, cause)?,
            None => blow.amount,
        };
        if !taken.is_finite() {
            return Err(Code::NotFinite.into());
        }
        let amount = if taken > 0.0 { taken } else { 0.0 };
        let effect = blow.from.map(|(effect, _)| effect.id);
        let mut rest = amount;
        let mut has_spent_shields = false;
        if row.is(Flags::ABSORBS) {
            has_spent_shields = self.drain_shields(row, blow.damage_type, &mut rest);
        }
        if let Some(damage_type) = damage_type {
            self.drain_attributes(row, damage_type, &mut rest)?;
        }
        let mut health_lost = 0.0;
        if rest > 0.0 {
            let old = self.base(row, health)?;
            let new = self.write_base_unnoted(row, health, old - rest)?;
            // Not `old - new` unless the minimum stopped it: a bound may have moved the base too.
            health_lost = if new > old - rest { (old - new).max(0.0) } else { rest };
            self.note(row, Note::Hurt { by: cause.source_id, effect });
        }
        self.emit(EventKind::Damaged, *row, |tx| {
            let lets =
                blow.from.map(|(effect, sampled)| tx.lets_of(effect, sampled)).unwrap_or_default();
            let source = tx.entity(cause.source_id);
            Happening::damaged(
                source,
                effect,
                cause.ability,
                blow.damage_type,
                amount,
                health_lost,
                lets,
            )
        });
        let incident = |on, other| Incident { on, other, effect, amount, health_lost };
        if row.is(Flags::TRIGGERS) {
            self.set_off(row, incident(Occasion::Damaged, cause.source_id));
        }
        if blow.is_watched {
            self.set_off_for(
                row,
                (cause.source, cause.source_id),
                incident(Occasion::DealtDamage, row.id()),
            );
        }
        // Only now, so that a shield reacts to the blow that breaks it.
        if has_spent_shields {
            self.remove_spent_shields(row);
        }
        Ok(())
    }

    fn taken(
        &mut self,
        row: RowMut<'s>,
        damage_type: &DamageType,
        blow: &Blow<'s>,
        cause: &Cause<'_, 's>,
    ) -> Result<f64, Refusal> {
        let Some(formula) = &damage_type.taken else { return Ok(blow.amount) };
        let inputs = &damage_type.source_inputs;
        let sampled = &self.samples[blow.source_values..][..inputs.len()];
        let values: smallvec::SmallVec<[f64; limits::CAPTURES]> =
            smallvec::SmallVec::from_slice(sampled);
        let memory = Memory::Given { parameters: &[], inputs, values: &values };
        let inputs = Inputs {
            rules: self.rules,
            source: None,
            target: Some(*row),
            memory,
            frozen: Frozen::Source,
        };
        self.evaluate_with(formula, &inputs, cause, Some(row), &[blow.amount])
    }

    /// Drains the active shields that cover the type, soonest expiry first. Returns whether one ran out.
    fn drain_shields(
        &mut self,
        row: RowMut<'s>,
        damage_type: Option<DamageTypeId>,
        rest: &mut f64,
    ) -> bool {
        let rules = self.rules;
        let covering = rules.active(*row).filter(|(_, effect)| {
            effect.absorb.as_ref().is_some_and(|absorb| {
                absorb.types.is_empty() || damage_type.is_some_and(|id| absorb.types.contains(&id))
            })
        });
        let mut slots: ArrayVec<usize, { limits::INSTANCES }> =
            covering.map(|(slot, _)| slot).collect();
        slots.sort_unstable_by_key(|&slot| (row.instance(slot).expires, slot));
        let mut ran_out = false;
        for slot in slots {
            if *rest <= 0.0 {
                break;
            }
            let pool = Context::of(rules, *row, slot).pool().unwrap_or(0.0);
            let drained = pool.min(*rest);
            *rest -= drained;
            ran_out |= drained == pool;
            let word = rules.traits_at(*row, slot).layout.pool.into();
            self.write.set_context_word(row, slot, word, (pool - drained).to_bits());
        }
        ran_out
    }

    pub(crate) fn remove_spent_shields(&mut self, row: RowMut<'s>) {
        let rules = self.rules;
        self.remove_where(row, Removal::Depleted, |slot, _| {
            Context::of(rules, *row, slot).pool() == Some(0.0)
        });
    }

    #[inline]
    fn drain_attributes(
        &mut self,
        row: RowMut<'s>,
        damage_type: &DamageType,
        rest: &mut f64,
    ) -> Result<(), Refusal> {
        for id in &damage_type.absorbed_by {
            let attribute = &self.rules[*id];
            let (base, floor) = (self.base(row, attribute)?, floor(self.rules, *row, attribute));
            if *rest > 0.0 && base > floor {
                let runs_out = *rest >= base - floor;
                self.write_base(row, attribute, if runs_out { floor } else { base - *rest })?;
                *rest = if runs_out { *rest - (base - floor) } else { 0.0 };
            }
        }
        Ok(())
    }
}

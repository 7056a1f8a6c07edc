//! Admitting an effect, and applying an instant one.

use abilium_core::catalog::{Effect, EffectKind, Instant, Let, Modifier, Operation};
use abilium_core::formula::Formula;
use abilium_core::{About, Code, EventKind, Happening, InstanceId, Lets, Refusal, limits};
use abilium_storage::{Flags, RowMut};
use arrayvec::ArrayVec;

use crate::attributes::compounded;
use crate::damage::Blow;
use crate::transaction::Note;
use crate::{Cause, Transaction, tags};

pub(crate) type LetValues = ArrayVec<f64, { limits::LETS }>;

/// Where an instant effect's magnitudes wait, between being worked out and being applied.
///
/// In order: the `let` values; those of the modifiers, cooldown changes and damage that are not
/// constant; what the damage type reads of the source.
#[derive(Clone, Copy)]
pub struct Sampled(usize);

impl<'s> Transaction<'s> {
    /// Refuses a change to an entity that still owes timed work.
    #[inline(always)]
    pub fn expect_up_to_date(&self, row: RowMut<'s>) -> Result<(), Refusal> {
        if row.is(Flags::BACKLOGGED) { Err(Code::Backlogged.into()) } else { Ok(()) }
    }

    /// Refuses a change to an entity that is behind or dead.
    #[inline(always)]
    pub fn expect_alive(&self, row: RowMut<'s>) -> Result<(), Refusal> {
        self.expect_up_to_date(row)?;
        if row.is(Flags::DEAD) { Err(Code::Dead.into()) } else { Ok(()) }
    }

    /// Applies any effect. For a persistent one, returns the instance that it made or joined.
    #[inline(always)]
    pub fn apply(
        &mut self,
        row: RowMut<'s>,
        effect: &'s Effect,
        cause: &Cause<'_, 's>,
    ) -> Result<Option<InstanceId>, Refusal> {
        let outcome = self.admit(row, effect).and_then(|()| match &effect.kind {
            EffectKind::Instant(instant) => {
                let sampled = self.sample(row, instant, cause)?;
                self.land(row, instant, cause, sampled).map(|()| None)
            }
            EffectKind::Persistent(persistent) => {
                self.apply_persistent(row, persistent, cause).map(Some)
            }
        });
        outcome.map_err(|refusal| refusal.in_effect(effect.id))
    }

    /// Where the magnitudes of the next effect to be sampled will be.
    #[inline(always)]
    pub fn next_sample(&self) -> Sampled {
        Sampled(self.samples.len())
    }

    /// Applies an instant effect whose magnitudes were worked out earlier, and moves `next` past them.
    #[inline(always)]
    pub fn apply_sampled(
        &mut self,
        row: RowMut<'s>,
        (effect, instant): (&'s Effect, &'s Instant),
        cause: &Cause<'_, 's>,
        next: &mut Sampled,
    ) -> Result<(), Refusal> {
        let sampled = *next;
        next.0 += self.rules.traits(effect.id).samples;
        let outcome =
            self.admit(row, effect).and_then(|()| self.land(row, instant, cause, sampled));
        outcome.map_err(|refusal| refusal.in_effect(effect.id))
    }

    #[inline(always)]
    fn admit(&self, row: RowMut<'s>, effect: &Effect) -> Result<(), Refusal> {
        let unusual = row.is(Flags::BACKLOGGED | Flags::DEAD | Flags::IMMUNITY)
            || !effect.blocked_by.is_empty()
            || !row.carries(self.rules.traits(effect.id).needs);
        if unusual { self.admit_with_care(row, effect) } else { Ok(()) }
    }

    fn admit_with_care(&self, row: RowMut<'s>, effect: &Effect) -> Result<(), Refusal> {
        if effect.revives() { self.expect_up_to_date(row) } else { self.expect_alive(row) }?;
        if !row.carries(self.rules.traits(effect.id).needs) {
            return Err(Code::MissingFragment.into());
        }
        let blocking = tags::first_held(self.rules, *row, &effect.blocked_by).map(|(_, tag)| tag);
        let immunity = || {
            let mut immunities = self.rules.active(*row).flat_map(|(_, held)| &held.immunity);
            immunities.find(|query| query.matches_any(effect.tags())).map(|query| query.tag)
        };
        match blocking.or_else(|| row.is(Flags::IMMUNITY).then(immunity).flatten()) {
            Some(tag) => Err(Refusal::from(Code::Immune).about(About::Tag(tag))),
            None => Ok(()),
        }
    }

    #[inline(always)]
    pub(crate) fn work_out_lets(
        &mut self,
        row: RowMut<'s>,
        lets: &[Let],
        cause: &Cause<'_, 's>,
        values: &mut LetValues,
    ) -> Result<(), Refusal> {
        for entry in lets {
            values.push(self.evaluate(&entry.formula, cause, Some(row), values)?);
        }
        Ok(())
    }

    /// Works out all of an instant effect's magnitudes from the present state.
    #[inline(always)]
    pub fn sample(
        &mut self,
        row: RowMut<'s>,
        effect: &Instant,
        cause: &Cause<'_, 's>,
    ) -> Result<Sampled, Refusal> {
        let start = self.next_sample();
        if self.rules.traits(effect.id).samples > 0 {
            self.sample_formulas(row, effect, cause)?;
        }
        Ok(start)
    }

    fn sample_formulas(
        &mut self,
        row: RowMut<'s>,
        effect: &Instant,
        cause: &Cause<'_, 's>,
    ) -> Result<(), Refusal> {
        let mut lets = LetValues::new();
        self.work_out_lets(row, &effect.lets, cause, &mut lets)?;
        self.samples.extend(lets.iter());
        let inputs = cause.inputs(self.rules, Some(row));
        for formula in magnitudes(effect).filter(|formula| finite_constant(formula).is_none()) {
            let value = self.evaluate_with(formula, &inputs, cause, Some(row), &lets)?;
            self.samples.push(value);
        }
        if let Some(damage_type) = effect.damage_type {
            for input in &self.rules[damage_type].source_inputs {
                self.samples.push(inputs.read(*input)?);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn land(
        &mut self,
        row: RowMut<'s>,
        effect: &'s Instant,
        cause: &Cause<'_, 's>,
        sampled: Sampled,
    ) -> Result<(), Refusal> {
        self.emit(EventKind::Applied, *row, |tx| {
            let lets = tx.lets_of(effect, sampled);
            Happening::applied(effect.id, tx.entity(cause.source_id), cause.ability, None, 1, lets)
        });
        self.execute(row, effect, cause, sampled, 1)
    }

    pub(crate) fn lets_of(&self, effect: &Instant, sampled: Sampled) -> Lets {
        Lets::new(&self.samples[sampled.0..][..effect.lets.len()])
    }

    /// Makes an instant effect's changes, `stacks` times over.
    #[inline(always)]
    pub(crate) fn execute(
        &mut self,
        row: RowMut<'s>,
        effect: &'s Instant,
        cause: &Cause<'_, 's>,
        sampled: Sampled,
        stacks: u16,
    ) -> Result<(), Refusal> {
        let mut cursor = sampled.0 + effect.lets.len();
        let traits = self.rules.traits(effect.id);
        let revived = effect.revives && row.is(Flags::DEAD);
        if !traits.is_damage_alone {
            self.execute_all_but_damage(row, effect, cause, &mut cursor, stacks)?;
        }
        if let Some(damage) = &effect.damage {
            let amount = self.next_magnitude(damage, &mut cursor) * f64::from(stacks);
            let (damage_type, is_watched) = (effect.damage_type, traits.damage_is_watched);
            let blow = Blow {
                amount,
                damage_type,
                from: Some((effect, sampled)),
                source_values: cursor,
                is_watched,
            };
            self.strike(row, blow, cause)?;
        }
        if revived && self.is_dying(row) { Err(Code::Dead.into()) } else { Ok(()) }
    }

    fn execute_all_but_damage(
        &mut self,
        row: RowMut<'s>,
        effect: &'s Instant,
        cause: &Cause<'_, 's>,
        cursor: &mut usize,
        stacks: u16,
    ) -> Result<(), Refusal> {
        if effect.revives && row.is(Flags::DEAD) {
            self.clear_death(row);
        }
        self.cleanse(row, &effect.cleanse);
        for modifier in &effect.modifiers {
            let magnitude = self.next_magnitude(&modifier.magnitude, cursor);
            self.modify_base(row, (effect, modifier), cause, magnitude, stacks)?;
        }
        effect.remove_tags.iter().try_for_each(|tag| self.remove_tag(row, *tag))?;
        effect.add_tags.iter().try_for_each(|tag| self.add_tag(row, *tag))?;
        for entry in &effect.cooldowns {
            let amount = self.next_magnitude(&entry.amount, cursor);
            self.change_timer(row, entry.change, amount)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn next_magnitude(&self, formula: &Formula, cursor: &mut usize) -> f64 {
        finite_constant(formula).unwrap_or_else(|| {
            *cursor += 1;
            self.samples[*cursor - 1]
        })
    }

    fn modify_base(
        &mut self,
        row: RowMut<'s>,
        (effect, modifier): (&Instant, &Modifier),
        cause: &Cause<'_, 's>,
        magnitude: f64,
        stacks: u16,
    ) -> Result<(), Refusal> {
        let attribute = &self.rules[modifier.attribute];
        let old = self.base(row, attribute)?;
        let wanted = match modifier.operation {
            Operation::Add => old + magnitude * f64::from(stacks),
            Operation::Percent => old * (1.0 + magnitude * f64::from(stacks) / 100.0),
            Operation::Multiply => old * compounded(magnitude, stacks),
            Operation::Set => magnitude,
        };
        let new = self.write_base_unnoted(row, attribute, wanted)?;
        if self.rules.is_health(attribute) {
            let hurt = Note::Hurt { by: cause.source_id, effect: Some(effect.id) };
            self.note(row, if wanted < old { hurt } else { Note::HealthMoved });
            if new > old {
                self.emit(EventKind::Healed, *row, |tx| {
                    Happening::healed(
                        tx.entity(cause.source_id),
                        effect.id,
                        cause.ability,
                        new - old,
                    )
                });
            }
        }
        Ok(())
    }
}

/// An instant effect's magnitudes, in the order in which they are applied.
pub(crate) fn magnitudes(effect: &Instant) -> impl Iterator<Item = &Formula> {
    let modifiers = effect.modifiers.iter().map(|modifier| &modifier.magnitude);
    modifiers.chain(effect.cooldowns.iter().map(|entry| &entry.amount)).chain(&effect.damage)
}

#[inline(always)]
pub(crate) fn finite_constant(formula: &Formula) -> Option<f64> {
    formula.constant().filter(|value| value.is_finite())
}

//! Applying an ability's lists of effects, for an activation, a channel's pulse or a payload.
//!
//! Every instant magnitude is worked out first. The caller can then pay before anything is applied.

use abilium_core::catalog::Listed;
use abilium_core::{Position, Subject};
use abilium_effects::{Cause, Circumstances, Fault, Frame, Hit, Transaction};
use abilium_storage::{RowMut, Scratch};

use crate::activation::Outcome;

/// One entity's effects. From `frame` on are the magnitudes of the instant ones, and all that is
/// worked out for the entries that are not plain.
#[derive(Clone, Copy)]
struct Share<'a, 's> {
    row: RowMut<'s>,
    effects: &'a [Listed],
    frame: Frame,
    subject: Subject,
    has_persistent: bool,
}

pub(crate) struct Delivery<'a, 's> {
    cause: &'a Cause<'a, 's>,
    /// If the source or a lone target refuses an effect, everything is undone.
    source: Option<Share<'a, 's>>,
    target: Option<Share<'a, 's>>,
    /// Each of these takes all of its effects or is skipped.
    many: Scratch<(Share<'a, 's>, Hit), 16>,
}

impl<'a, 's> Delivery<'a, 's> {
    #[inline(always)]
    pub fn new(cause: &'a Cause<'a, 's>) -> Self {
        Self { cause, source: None, target: None, many: Scratch::new() }
    }

    /// The formulas of its entries read the ability's target.
    #[inline(always)]
    pub fn sample_for_source(
        &mut self,
        tx: &mut Transaction<'s>,
        parties: (RowMut<'s>, Option<RowMut<'s>>),
        effects: &'a [Listed],
    ) -> Result<(), Fault> {
        if !effects.is_empty() {
            self.source = Some(Share::sample(tx, (parties, Subject::Source), effects, self.cause)?);
        }
        Ok(())
    }

    #[inline(always)]
    pub fn sample_for_target(
        &mut self,
        tx: &mut Transaction<'s>,
        row: RowMut<'s>,
        effects: &'a [Listed],
    ) -> Result<(), Fault> {
        Share::sample(tx, ((row, Some(row)), Subject::Target), effects, self.cause)
            .map(|share| self.target = Some(share))
    }

    #[inline(never)]
    pub fn sample_for_each(
        &mut self,
        tx: &mut Transaction<'s>,
        (rows, centre): (&[RowMut<'s>], Position),
        effects: &'a [Listed],
    ) {
        for effect in effects.iter().map(|listed| tx.rules.effect(listed.effect)) {
            rows.iter().for_each(|row| effect.prefetch_recipient(**row));
        }
        for (&row, index) in rows.iter().zip(0..) {
            let distance = if tx.rules.reads_hits { centre.distance(row.position()) } else { 0.0 };
            let hit = Hit { index, count: rows.len() as u16, distance };
            let parties = ((row, Some(row)), Subject::Target);
            let share = self
                .attempt_on(tx, (row, hit), |tx, cause| Share::sample(tx, parties, effects, cause));
            self.many.extend(share.map(|share| (share, hit)));
        }
    }

    /// Does something for one of many, who is skipped if that fails.
    #[inline(always)]
    fn attempt_on<T>(
        &self,
        tx: &mut Transaction<'s>,
        (row, hit): (RowMut<'s>, Hit),
        part: impl FnOnce(&mut Transaction<'s>, &Cause<'_, 's>) -> Result<T, Fault>,
    ) -> Option<T> {
        let cause = &Cause {
            circumstances: &Circumstances { hit, ..*self.cause.circumstances },
            ..*self.cause
        };
        let outcome = tx.attempt_with_draws_spent([cause.source, Some(row)], |tx| part(tx, cause));
        outcome.map_err(|fault| tx.report_resisted(row, cause, fault)).ok()
    }

    /// Applies the source's and the target's instant effects, then their persistent ones, and then
    /// the effects of each of many.
    #[inline(always)]
    pub fn apply(&self, tx: &mut Transaction<'s>, outcome: &mut Outcome) -> Result<(), Fault> {
        let cause = self.cause;
        self.source.as_ref().map_or(Ok(()), |share| share.apply_instant(tx, cause))?;
        self.target.as_ref().map_or(Ok(()), |share| share.apply_instant(tx, cause))?;
        self.source
            .as_ref()
            .filter(|it| it.has_persistent)
            .map_or(Ok(()), |it| it.apply_persistent(tx, cause, outcome))?;
        self.target
            .as_ref()
            .filter(|it| it.has_persistent)
            .map_or(Ok(()), |it| it.apply_persistent(tx, cause, outcome))?;
        if !self.many.is_empty() {
            self.apply_each(tx, outcome);
        }
        outcome.cleansed = tx.cleansed();
        Ok(())
    }

    #[inline(never)]
    fn apply_each(&self, tx: &mut Transaction<'s>, outcome: &mut Outcome) {
        for (share, hit) in self.many.iter() {
            let instances = outcome.instances.len();
            let taken = self.attempt_on(tx, (share.row, *hit), |tx, cause| {
                share
                    .apply_instant(tx, cause)
                    .and_then(|()| share.apply_persistent(tx, cause, outcome))
            });
            if taken.is_none() {
                outcome.instances.truncate(instances);
            }
        }
    }
}

impl<'a, 's> Share<'a, 's> {
    #[inline(always)]
    fn sample(
        tx: &mut Transaction<'s>,
        ((row, target), subject): ((RowMut<'s>, Option<RowMut<'s>>), Subject),
        effects: &'a [Listed],
        cause: &Cause<'_, 's>,
    ) -> Result<Self, Fault> {
        let (frame, mut has_persistent) = (tx.next_frame(), false);
        for (position, listed) in effects.iter().enumerate() {
            let instant = tx.rules.effect(listed.effect).instant();
            has_persistent |= instant.is_none();
            let sampled = match (listed.entry, instant) {
                (Some(entry), _) => tx.prepare_entry((row, target), tx.rules.entry(entry), cause),
                (None, Some(instant)) => tx.sample(row, instant, cause),
                (None, None) => Ok(()),
            };
            sampled
                .map_err(|fault| fault.in_effect(listed.effect).on_side(subject).at(position))?;
        }
        Ok(Self { row, effects, frame, subject, has_persistent })
    }

    /// Visits each of its effects with its position and its frame, until one is refused.
    #[inline(always)]
    fn for_each(
        &self,
        tx: &mut Transaction<'s>,
        mut visit: impl FnMut(&mut Transaction<'s>, (usize, &Listed), Frame) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let (rules, mut frame) = (tx.rules, self.frame);
        for (position, listed) in self.effects.iter().enumerate() {
            visit(tx, (position, listed), frame)
                .map_err(|fault| fault.on_side(self.subject).at(position))?;
            frame = match listed.entry {
                Some(entry) => tx.after_entry(rules.entry(entry), frame),
                None => frame
                    .after(rules.effect(listed.effect).instant().map_or(0, |it| it.registers())),
            };
        }
        Ok(())
    }

    #[inline(never)]
    fn apply_instant(&self, tx: &mut Transaction<'s>, cause: &Cause<'_, 's>) -> Result<(), Fault> {
        self.for_each(
            tx,
            #[inline(always)]
            |tx, (position, listed), frame| {
                let effect = tx.rules.effect(listed.effect);
                let Some(instant) = effect.instant() else { return Ok(()) };
                match listed.entry {
                    None if !listed.optional => {
                        tx.apply_sampled(self.row, (effect, instant), cause, frame)
                    }
                    None => self.optionally(tx, (position, cause), &mut |tx| {
                        tx.apply_sampled(self.row, (effect, instant), cause, frame)
                    }),
                    Some(entry) => {
                        tx.land_entry(tx.rules.entry(entry), frame, cause, &mut |_, _| {})
                    }
                }
            },
        )
    }

    #[inline(never)]
    fn apply_persistent(
        &self,
        tx: &mut Transaction<'s>,
        cause: &Cause<'_, 's>,
        outcome: &mut Outcome,
    ) -> Result<(), Fault> {
        self.for_each(tx, |tx, (position, listed), frame| {
            let (effect, made) = (tx.rules.effect(listed.effect), &mut outcome.instances);
            let mut apply = |tx: &mut Transaction<'s>| {
                tx.apply(self.row, effect, cause)
                    .map(|it| made.extend(it.map(|it| (self.row.entity(), it))))
            };
            match listed.entry {
                _ if effect.persistent().is_none() => Ok(()),
                None if !listed.optional => apply(tx),
                None => self.optionally(tx, (position, cause), &mut apply),
                Some(entry) => {
                    tx.land_entry(tx.rules.entry(entry), frame, cause, &mut |holder, it| {
                        made.push((holder, it))
                    })
                }
            }
        })
    }

    #[inline(never)]
    fn optionally(
        &self,
        tx: &mut Transaction<'s>,
        (position, cause): (usize, &Cause<'_, 's>),
        apply: &mut dyn FnMut(&mut Transaction<'s>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        match tx.attempt_with_draws_spent([cause.source, Some(self.row)], apply) {
            Err(fault) if fault.can_be_resisted() => {
                tx.report_resisted(self.row, cause, fault.on_side(self.subject).at(position));
                Ok(())
            }
            outcome => outcome,
        }
    }
}

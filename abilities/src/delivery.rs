//! Applying an ability's lists of effects, for an activation, a channel's pulse or a payload.
//!
//! Every instant magnitude is worked out first. The caller can then pay before anything is applied.

use abilium_core::catalog::Listed;
use abilium_core::{Code, EventKind, Happening, Subject};
use abilium_effects::{Cause, Fault, Frame, Transaction};
use abilium_storage::{RowMut, Scratch};

use crate::activation::Outcome;

/// One entity's effects, with the magnitudes of the instant ones from `frame` on.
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
    many: Scratch<Share<'a, 's>, 16>,
}

impl<'a, 's> Delivery<'a, 's> {
    #[inline(always)]
    pub fn new(cause: &'a Cause<'a, 's>) -> Self {
        Self { cause, source: None, target: None, many: Scratch::new() }
    }

    #[inline(always)]
    fn drawers(&self, recipient: RowMut<'s>) -> [Option<RowMut<'s>>; 2] {
        [self.cause.source, Some(recipient)]
    }

    #[inline(always)]
    pub fn sample_for_source(
        &mut self,
        tx: &mut Transaction<'s>,
        row: RowMut<'s>,
        effects: &'a [Listed],
    ) -> Result<(), Fault> {
        if !effects.is_empty() {
            self.source = Some(self.sample(tx, (row, Subject::Source), effects)?);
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
        self.sample(tx, (row, Subject::Target), effects).map(|share| self.target = Some(share))
    }

    #[inline(never)]
    pub fn sample_for_each(
        &mut self,
        tx: &mut Transaction<'s>,
        rows: &[RowMut<'s>],
        effects: &'a [Listed],
    ) {
        for effect in effects.iter().map(|listed| tx.rules.effect(listed.effect)) {
            rows.iter().for_each(|row| effect.prefetch_recipient(**row));
        }
        for &row in rows {
            match tx.attempt_with_draws_spent(self.drawers(row), |tx| {
                self.sample(tx, (row, Subject::Target), effects)
            }) {
                Ok(share) => self.many.push(share),
                Err(fault) => self.report_resisted(tx, row, fault),
            }
        }
    }

    #[inline(always)]
    fn sample(
        &self,
        tx: &mut Transaction<'s>,
        (row, subject): (RowMut<'s>, Subject),
        effects: &'a [Listed],
    ) -> Result<Share<'a, 's>, Fault> {
        let (frame, mut has_persistent) = (tx.next_frame(), false);
        for (position, listed) in effects.iter().enumerate() {
            match tx.rules.effect(listed.effect).instant() {
                Some(instant) => (tx.sample(row, instant, self.cause)).map_err(|fault| {
                    fault.in_effect(listed.effect).on_side(subject).at(position)
                })?,
                None => has_persistent = true,
            }
        }
        Ok(Share { row, effects, frame, subject, has_persistent })
    }

    /// Applies the source's and the target's instant effects, then their persistent ones, and then
    /// the effects of each of many.
    #[inline(always)]
    pub fn apply(&self, tx: &mut Transaction<'s>, outcome: &mut Outcome) -> Result<(), Fault> {
        self.source.as_ref().map_or(Ok(()), |share| self.apply_instant(tx, share))?;
        self.target.as_ref().map_or(Ok(()), |share| self.apply_instant(tx, share))?;
        self.source
            .as_ref()
            .filter(|it| it.has_persistent)
            .map_or(Ok(()), |it| self.apply_persistent(tx, it, outcome))?;
        self.target
            .as_ref()
            .filter(|it| it.has_persistent)
            .map_or(Ok(()), |it| self.apply_persistent(tx, it, outcome))?;
        if !self.many.is_empty() {
            self.apply_each(tx, outcome);
        }
        outcome.cleansed = tx.cleansed();
        Ok(())
    }

    #[inline(never)]
    fn apply_each(&self, tx: &mut Transaction<'s>, outcome: &mut Outcome) {
        for share in self.many.iter() {
            let instances = outcome.instances.len();
            let take = |tx: &mut _| {
                self.apply_instant(tx, share)
                    .and_then(|()| self.apply_persistent(tx, share, outcome))
            };
            if let Err(fault) = tx.attempt_with_draws_spent(self.drawers(share.row), take) {
                outcome.instances.truncate(instances);
                self.report_resisted(tx, share.row, fault);
            }
        }
    }

    #[inline(never)]
    fn apply_instant(&self, tx: &mut Transaction<'s>, share: &Share<'a, 's>) -> Result<(), Fault> {
        let mut next = share.frame;
        for (position, listed) in share.effects.iter().enumerate() {
            let effect = tx.rules.effect(listed.effect);
            // An instant effect can be resisted only before it has written anything.
            if let Some(instant) = effect.instant()
                && let Err(fault) =
                    tx.apply_sampled(share.row, (effect, instant), self.cause, &mut next)
            {
                self.resist_or_refuse(tx, share, position, fault)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn apply_persistent(
        &self,
        tx: &mut Transaction<'s>,
        share: &Share<'a, 's>,
        outcome: &mut Outcome,
    ) -> Result<(), Fault> {
        for (position, listed) in share.effects.iter().enumerate() {
            let effect = tx.rules.effect(listed.effect);
            if effect.persistent().is_some() {
                match tx.attempt_with_draws_spent(self.drawers(share.row), |tx| {
                    tx.apply(share.row, effect, self.cause)
                }) {
                    Ok(instance) => {
                        outcome.instances.extend(instance.map(|it| (share.row.entity(), it)))
                    }
                    Err(fault) => self.resist_or_refuse(tx, share, position, fault)?,
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn resist_or_refuse(
        &self,
        tx: &mut Transaction<'s>,
        share: &Share<'a, 's>,
        position: usize,
        fault: Fault,
    ) -> Result<(), Fault> {
        let fault = fault.on_side(share.subject).at(position);
        let can_be_resisted = matches!(
            fault.code,
            Code::Immune | Code::StackLimit | Code::EffectCapacity | Code::InvalidDuration
        );
        if !(share.effects[position].optional && can_be_resisted) {
            return Err(fault);
        }
        self.report_resisted(tx, share.row, fault);
        Ok(())
    }

    #[cold]
    fn report_resisted(&self, tx: &mut Transaction<'s>, row: RowMut<'s>, fault: Fault) {
        let ability = tx.rules.id(self.cause.ability.to_bits());
        tx.emit(EventKind::Resisted, *row, |tx| Happening::resisted(ability, tx.refusal(fault)));
    }
}

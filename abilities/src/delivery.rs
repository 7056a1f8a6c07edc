//! Applying an ability's lists of effects, for an activation, a channel's pulse or a payload.

use abilium_core::catalog::Listed;
use abilium_core::{AbilityId, Code, EventKind, Happening, Subject};
use abilium_effects::{Cause, Fault, Frame, Transaction};
use abilium_storage::{RowMut, Scratch};

use crate::activation::Outcome;

/// Who receives the target effects.
#[derive(Clone, Copy)]
pub(crate) enum Recipients<'a, 's> {
    Nobody,
    /// If it refuses an effect, everything is undone.
    One(RowMut<'s>),
    /// Each takes all of its effects or is skipped.
    Many(&'a [RowMut<'s>]),
}

pub(crate) struct Delivery<'a, 's> {
    pub ability: AbilityId,
    pub cause: &'a Cause<'a, 's>,
    /// The source, with its effects.
    pub own: Option<(RowMut<'s>, &'a [Listed])>,
    pub on_target: &'a [Listed],
    pub recipients: Recipients<'a, 's>,
}

/// One entity's share.
#[derive(Clone, Copy)]
struct Share<'a, 's> {
    row: RowMut<'s>,
    subject: Subject,
    effects: &'a [Listed],
}

/// Those of many recipients whose magnitudes could be worked out, and where those are.
type Sampled<'s> = Scratch<(RowMut<'s>, Frame), 32>;

impl<'a, 's> Delivery<'a, 's> {
    /// Works out every instant magnitude, lets `pay` make its changes, and applies the effects.
    #[inline(always)]
    pub fn deliver(
        &self,
        tx: &mut Transaction<'s>,
        outcome: &mut Outcome,
        pay: impl FnOnce(&mut Transaction<'s>) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let own = (self.own.filter(|(_, effects)| !effects.is_empty()))
            .map(|(row, effects)| Share { row, subject: Subject::Source, effects });
        let target = if let Recipients::One(row) = self.recipients {
            Some(self.share_of(row))
        } else {
            None
        };
        let (mut next, mut sampled) = (tx.next_frame(), Sampled::new());
        let mut has_persistent = false;
        for share in [&own, &target].into_iter().flatten() {
            has_persistent |= self.sample(tx, share)?;
        }
        if let Recipients::Many(rows) = self.recipients {
            self.sample_each(tx, rows, &mut sampled);
        }
        pay(tx)?;
        for share in [&own, &target].into_iter().flatten() {
            self.apply_instant(tx, share, &mut next)?;
        }
        if has_persistent {
            [&own, &target]
                .into_iter()
                .flatten()
                .try_for_each(|it| self.apply_persistent(tx, it, outcome))?;
        }
        if !sampled.is_empty() {
            self.apply_each(tx, &sampled, outcome);
        }
        outcome.cleansed = tx.cleansed();
        Ok(())
    }

    #[inline(always)]
    fn share_of(&self, row: RowMut<'s>) -> Share<'a, 's> {
        Share { row, subject: Subject::Target, effects: self.on_target }
    }

    #[inline(never)]
    fn sample_each(
        &self,
        tx: &mut Transaction<'s>,
        rows: &[RowMut<'s>],
        sampled: &mut Sampled<'s>,
    ) {
        for effect in self.on_target.iter().map(|listed| tx.rules.effect(listed.effect)) {
            rows.iter().for_each(|row| effect.prefetch_recipient(**row));
        }
        for &row in rows {
            let frame = tx.next_frame();
            match tx.attempt(|tx| self.sample(tx, &self.share_of(row))) {
                Ok(_) => sampled.push((row, frame)),
                Err(fault) => self.report_resisted(tx, row, fault),
            }
        }
    }

    #[inline(never)]
    fn apply_each(&self, tx: &mut Transaction<'s>, sampled: &Sampled<'s>, outcome: &mut Outcome) {
        for &(row, mut next) in sampled.iter() {
            let (share, instances) = (self.share_of(row), outcome.instances.len());
            let taken = tx.attempt(|tx| {
                self.apply_instant(tx, &share, &mut next)?;
                self.apply_persistent(tx, &share, outcome)
            });
            if let Err(fault) = taken {
                outcome.instances.truncate(instances);
                self.report_resisted(tx, row, fault);
            }
        }
    }

    /// Returns whether the share has persistent effects too.
    #[inline(always)]
    fn sample(&self, tx: &mut Transaction<'s>, share: &Share<'a, 's>) -> Result<bool, Fault> {
        let mut has_persistent = false;
        for (position, listed) in share.effects.iter().enumerate() {
            match tx.rules.effect(listed.effect).instant() {
                Some(instant) => tx.sample(share.row, instant, self.cause).map_err(|fault| {
                    fault.in_effect(listed.effect).of(share.subject).at(position)
                })?,
                None => has_persistent = true,
            }
        }
        Ok(has_persistent)
    }

    #[inline(always)]
    fn apply_instant(
        &self,
        tx: &mut Transaction<'s>,
        share: &Share<'a, 's>,
        next: &mut Frame,
    ) -> Result<(), Fault> {
        for (position, listed) in share.effects.iter().enumerate() {
            let effect = tx.rules.effect(listed.effect);
            // An instant effect can be resisted only before it has written anything.
            if let Some(instant) = effect.instant()
                && let Err(fault) = tx.apply_sampled(share.row, (effect, instant), self.cause, next)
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
                match tx.attempt(|tx| tx.apply(share.row, effect, self.cause)) {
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
        let fault = fault.of(share.subject).at(position);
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
        tx.emit(EventKind::Resisted, *row, |tx| {
            Happening::resisted(self.ability, tx.refusal(fault))
        });
    }
}

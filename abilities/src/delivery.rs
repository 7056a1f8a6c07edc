//! Applying an ability's lists of effects, for an activation, a channel's pulse or a payload.

use abilium_core::catalog::Listed;
use abilium_core::{AbilityId, Code, EventKind, Happening, Refusal, Subject};
use abilium_effects::{Cause, Sampled, Transaction};
use abilium_storage::{Found, RowMut, Scratch};

use crate::Outcome;

/// Who receives the target effects.
#[derive(Clone, Copy)]
pub(crate) enum Recipients<'a, 's> {
    Nobody,
    /// If it refuses an effect, everything is undone.
    One(RowMut<'s>),
    /// Each takes all of its effects or is skipped.
    Many(&'a [Found]),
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

impl<'a, 's> Delivery<'a, 's> {
    /// Works out every instant magnitude, lets `pay` make its changes, and applies the effects.
    #[inline(always)]
    pub fn deliver(
        &self,
        tx: &mut Transaction<'s>,
        outcome: &mut Outcome,
        pay: impl FnOnce(&mut Transaction<'s>) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let own = (self.own.filter(|(_, effects)| !effects.is_empty()))
            .map(|(row, effects)| Share { row, subject: Subject::Source, effects });
        let (target, many) = match self.recipients {
            Recipients::Nobody => (None, &[][..]),
            Recipients::One(row) => (Some(self.share_of(row)), &[][..]),
            Recipients::Many(found) => (None, found),
        };
        let mut next = tx.next_sample();
        for share in [own, target].iter().flatten() {
            self.sample(tx, share)?;
        }
        let mut sampled = Scratch::new();
        if !many.is_empty() {
            self.sample_each(tx, many, &mut sampled);
        }
        pay(tx)?;
        for share in [own, target].iter().flatten() {
            self.apply_instant(tx, share, &mut next)?;
        }
        for share in [own, target].iter().flatten() {
            self.apply_persistent(tx, share, outcome)?;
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

    fn sample_each(
        &self,
        tx: &mut Transaction<'s>,
        many: &[Found],
        sampled: &mut Scratch<(RowMut<'s>, Sampled), 32>,
    ) {
        let store = tx.store;
        for row in many.iter().filter_map(|found| store?.get_mut(found.entity)) {
            let start = tx.next_sample();
            match tx.attempt(|tx| self.sample(tx, &self.share_of(row))) {
                Ok(()) => sampled.push((row, start)),
                Err(refusal) => self.report_resisted(tx, row, refusal),
            }
        }
    }

    fn apply_each(
        &self,
        tx: &mut Transaction<'s>,
        sampled: &[(RowMut<'s>, Sampled)],
        outcome: &mut Outcome,
    ) {
        for &(row, mut next) in sampled {
            let (share, instances) = (self.share_of(row), outcome.instances.len());
            let taken = tx.attempt(|tx| {
                self.apply_instant(tx, &share, &mut next)?;
                self.apply_persistent(tx, &share, outcome)
            });
            if let Err(refusal) = taken {
                outcome.instances.truncate(instances);
                self.report_resisted(tx, row, refusal);
            }
        }
    }

    #[inline(always)]
    fn sample(&self, tx: &mut Transaction<'s>, share: &Share<'a, 's>) -> Result<(), Refusal> {
        for (position, listed) in share.effects.iter().enumerate() {
            if let Some(instant) = tx.rules[listed.effect].instant() {
                let sampled = tx.sample(share.row, instant, self.cause);
                sampled.map_err(|refusal| {
                    refusal.in_effect(listed.effect).of(share.subject).at(position)
                })?;
            }
        }
        Ok(())
    }

    #[inline]
    fn apply_instant(
        &self,
        tx: &mut Transaction<'s>,
        share: &Share<'a, 's>,
        next: &mut Sampled,
    ) -> Result<(), Refusal> {
        for (position, listed) in share.effects.iter().enumerate() {
            let effect = &tx.rules[listed.effect];
            if let Some(instant) = effect.instant() {
                // An instant effect can be resisted only before it has written anything.
                if let Err(refusal) =
                    tx.apply_sampled(share.row, (effect, instant), self.cause, next)
                {
                    self.resist_or_refuse(tx, share, position, refusal)?;
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn apply_persistent(
        &self,
        tx: &mut Transaction<'s>,
        share: &Share<'a, 's>,
        outcome: &mut Outcome,
    ) -> Result<(), Refusal> {
        for (position, listed) in share.effects.iter().enumerate() {
            let effect = &tx.rules[listed.effect];
            if effect.persistent().is_some() {
                match tx.attempt(|tx| tx.apply(share.row, effect, self.cause)) {
                    Ok(instance) => outcome
                        .instances
                        .extend(instance.map(|instance| (share.row.entity(), instance))),
                    Err(refusal) => self.resist_or_refuse(tx, share, position, refusal)?,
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
        refusal: Refusal,
    ) -> Result<(), Refusal> {
        let refusal = refusal.of(share.subject).at(position);
        let can_be_resisted = matches!(
            refusal.code,
            Code::Immune | Code::StackLimit | Code::EffectCapacity | Code::InvalidDuration
        );
        if !(share.effects[position].optional && can_be_resisted) {
            return Err(refusal);
        }
        self.report_resisted(tx, share.row, refusal);
        Ok(())
    }

    fn report_resisted(&self, tx: &mut Transaction<'s>, row: RowMut<'s>, refusal: Refusal) {
        tx.emit(EventKind::Resisted, *row, |_| Happening::resisted(self.ability, refusal));
    }
}

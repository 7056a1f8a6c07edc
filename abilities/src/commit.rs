//! Activating an ability: past the gates, then a cast, or the commit itself.

use abilium_core::catalog::{Channel, EffectLists};
use abilium_core::formula::Formula;
use abilium_core::{Ending, EventKind, Happening, Refusal, Removal, Time};
use abilium_effects::grants::is_stance;
use abilium_effects::recipients::Picked;
use abilium_effects::{Cause, Parameters, Transaction, cooldowns, duration_from};
use abilium_storage::field::{READY, RECHARGED};
use abilium_storage::{RowMut, Store};

use crate::aim::Listed;
use crate::delivery::{Delivery, Recipients};
use crate::gates::Amounts;
use crate::parameters::{Merged, merge};
use crate::{Aim, Gates, Moment, Outcome, Payload, Plan, Progress};

/// Carries out activations, casts and channels within transactions.
pub struct Activator<'a, 's> {
    pub gates: Gates<'s>,
    pub store: &'s Store<'s>,
    /// Where a commit leaves the payload for the host. It counts only if the transaction commits.
    pub payload: &'a mut Option<Payload>,
}

/// An activation that has passed its gates.
pub(crate) struct Cleared<'a, 's> {
    pub aim: &'a Aim<'a>,
    pub source: RowMut<'s>,
    pub target: Option<RowMut<'s>>,
    pub cause: Cause<'a, 's>,
    pub moment: Moment,
    pub plan: Option<&'a Plan>,
}

impl<'s> Activator<'_, 's> {
    /// Starts an ability. With `skips_cast` it commits at once, as a preview needs.
    #[inline(always)]
    pub fn activate(
        &mut self,
        tx: &mut Transaction<'s>,
        aim: &Aim<'_>,
        skips_cast: bool,
    ) -> Result<Outcome, Refusal> {
        let mut outcome = Outcome::done();
        let rows =
            (self.store.writable(aim.source), aim.target().map(|row| self.store.writable(row)));
        self.proceed(tx, aim, rows, Moment::Start, skips_cast, &mut outcome)?;
        Ok(outcome)
    }

    /// Passes the gates, and does what comes next at this moment.
    pub(crate) fn proceed(
        &mut self,
        tx: &mut Transaction<'s>,
        aim: &Aim<'_>,
        (source, target): (RowMut<'s>, Option<RowMut<'s>>),
        moment: Moment,
        skips_cast: bool,
        outcome: &mut Outcome,
    ) -> Result<(), Refusal> {
        let (gates, ability): (Gates<'_>, _) = (self.gates, aim.ability);
        let slot = gates.source_is_able(aim)?;
        if moment == Moment::Start && gates.is_toggled_on(aim) {
            tx.remove_where(source, Removal::Toggled, |slot, _| {
                is_stance(gates.rules, aim.source, ability.id, slot)
            });
            outcome.progress = Progress::ToggledOff;
            return Ok(());
        }
        let (mut merged, mut amounts) = (Merged::new(), Amounts::new());
        let parameters = merge(&ability.parameters, aim.overrides, &mut merged)?;
        gates.pass(aim, slot, parameters, moment, &mut amounts)?;
        let plan;
        let mut cleared = Cleared {
            aim,
            source,
            target,
            cause: cause_of(aim, source, parameters),
            moment,
            plan: None,
        };
        if ability.plan.is_some() {
            plan = gates.plan(aim, parameters, moment, &ability.effects)?;
            cleared.plan = plan.as_ref();
        }
        if let Some(formula) =
            ability.cast.as_ref().filter(|_| moment == Moment::Start && !skips_cast)
        {
            let time = cleared.span(tx, formula)?;
            if time > Time::ZERO {
                outcome.progress = Progress::Casting(self.begin_cast(tx, &cleared, time)?);
                return Ok(());
            }
        }
        self.commit(tx, &cleared, slot, &amounts, outcome)
    }

    /// Commits an ability that has passed its gates.
    #[inline(always)]
    fn commit(
        &mut self,
        tx: &mut Transaction<'s>,
        cleared: &Cleared<'_, 's>,
        slot: usize,
        amounts: &[f64],
        outcome: &mut Outcome,
    ) -> Result<(), Refusal> {
        let Cleared { aim: &Aim { ability, .. }, source, target, moment, .. } = *cleared;
        // Everything is worked out first, so that a cost cannot change a magnitude.
        let cooldown =
            ability.cooldown.as_ref().map(|formula| cleared.span(tx, formula)).transpose()?;
        let group = ability
            .group
            .as_ref()
            .filter(|group| moment == Moment::Start || !group.starts_with_cast);
        let group = group
            .map(|group| cleared.span(tx, &group.cooldown).map(|time| (group.id, time)))
            .transpose()?;
        let channel = ability
            .channel
            .as_ref()
            .map(|channel| cleared.channel_timing(tx, channel))
            .transpose()?;
        if let Some(inputs) = &ability.payload {
            *self.payload = Some(Payload::capture(tx.rules, cleared, inputs)?);
        }
        tx.emit(EventKind::Activated, *source, |_| {
            Happening::activated(ability.id, target.map(|row| row.entity()))
        });
        self.deliver(tx, cleared, &ability.effects, outcome, |tx| {
            tx.set_off_activated(source, target);
            if let Some(time) = cooldown {
                tx.write.set(source, READY.at(slot), tx.now + time);
            }
            if let Some((group, time)) = group {
                tx.start_group(source, group, time)?;
            }
            if let Some(charges) = ability.charges {
                let recharged = source.get(RECHARGED.at(slot)).max(tx.now) + charges.recovery;
                tx.write.set(source, RECHARGED.at(slot), recharged);
            }
            for (cost, amount) in ability.costs.iter().zip(amounts) {
                let attribute = &tx.rules[cost.attribute];
                tx.write_base(source, attribute, tx.base(source, attribute)? - amount)?;
            }
            Ok(())
        })?;
        match channel {
            Some(timing) => {
                outcome.progress = Progress::Channeling(self.begin_channel(tx, cleared, timing))
            }
            None if moment != Moment::Start => tx.end_cast(source, Ending::Completed),
            None => {}
        }
        Ok(())
    }

    /// Applies `own`, or the plan that was made from it, with `pay` between sampling and applying.
    #[inline(always)]
    pub(crate) fn deliver(
        &self,
        tx: &mut Transaction<'s>,
        cleared: &Cleared<'_, 's>,
        own: &EffectLists,
        outcome: &mut Outcome,
        pay: impl FnOnce(&mut Transaction<'s>) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let (aim, mut merged, planned_cause) = (cleared.aim, Merged::new(), &mut None);
        let (on_self, on_target, cause) = match cleared.plan {
            None => (&own.on_self[..], &own.on_target[..], &cleared.cause),
            Some(plan) => {
                let parameters = merge(
                    cleared.cause.parameters(),
                    plan.parameters.checked(tx.rules)?,
                    &mut merged,
                )?;
                (
                    &plan.on_self[..],
                    &plan.on_target[..],
                    &*planned_cause.insert(cause_of(aim, cleared.source, parameters)),
                )
            }
        };
        let mut picked = Picked::new();
        let host_delivers =
            aim.ability.payload.is_some() && !matches!(cleared.moment, Moment::Pulse(..));
        let recipients = if on_target.is_empty() || host_delivers {
            Recipients::Nobody
        } else if aim.ability.area.is_some() || !matches!(aim.listed, Listed::None) {
            let gates: Gates<'_> = self.gates;
            gates.pick(aim, on_target, &mut picked);
            Recipients::Many(&picked)
        } else {
            cleared.target.map_or(Recipients::Nobody, Recipients::One)
        };
        let own = Some((cleared.source, on_self));
        Delivery { ability: aim.ability.id, cause, own, on_target, recipients }
            .deliver(tx, outcome, pay)
    }
}

#[inline(always)]
pub(crate) fn cause_of<'a, 's: 'a>(
    aim: &Aim<'_>,
    source: RowMut<'s>,
    parameters: &'a Parameters,
) -> Cause<'a, 's> {
    Cause { ability: Some(aim.ability.id), origin: aim.point, ..Cause::new(source, parameters) }
}

impl<'s> Cleared<'_, 's> {
    /// A cooldown or a cast time.
    #[inline(always)]
    pub fn span(&self, tx: &mut Transaction<'s>, formula: &Formula) -> Result<Time, Refusal> {
        tx.evaluate(formula, &self.cause, self.target, &[]).map(cooldowns::span)
    }

    /// A channel's duration and period.
    fn channel_timing(
        &self,
        tx: &mut Transaction<'s>,
        channel: &Channel,
    ) -> Result<(Time, Time), Refusal> {
        let mut time =
            |formula| tx.evaluate(formula, &self.cause, self.target, &[]).and_then(duration_from);
        let is_endless = channel.duration.constant() == Some(f64::INFINITY);
        Ok((
            if is_endless { Time::FOREVER } else { time(&channel.duration)? },
            time(&channel.period)?,
        ))
    }
}

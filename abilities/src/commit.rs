//! Activating an ability: past the gates, then a cast, or the commit itself.

use abilium_core::catalog::EffectLists;
use abilium_core::{EventKind, Refusal, Short, Time};
use abilium_effects::recipients::Picked;
use abilium_effects::{Cause, Fault, Inputs, News, Parameters, Transaction};
use abilium_storage::field::{READY, RECHARGED};
use abilium_storage::{Access, RowMut};
use hecs::Entity;

use crate::activation::{Activation, Outcome, Progress};
use crate::aim::{Aim, Listed, parties};
use crate::cooldowns::span;
use crate::delivery::{Delivery, Recipients};
use crate::gates::{Amounts, Gates, Pass, Passage, able_slot};
use crate::parameters::{Merged, merge};
use crate::payload::Payload;
use crate::plan::Plan;
use crate::program::Timer;
use crate::{groups, stances, targets};

/// Carries out activations, casts and channels within transactions.
pub struct Activator<'a, 's> {
    pub gates: Gates<'s>,
    pub store: Access<'s>,
    /// Where a commit leaves a payload for the host. The caller takes it back if that is undone.
    pub payloads: &'a mut Vec<Payload>,
}

/// An activation that has passed its gates.
pub(crate) struct Cleared<'a, 's> {
    pub passage: &'a Passage<'a>,
    pub source: RowMut<'s>,
    pub target: Option<RowMut<'s>>,
    pub cause: Cause<'a, 's>,
    pub plan: Option<&'a Plan>,
}

impl<'a, 's: 'a> Cleared<'a, 's> {
    #[inline(always)]
    pub fn new(
        passage: &'a Passage<'a>,
        (source, target): (RowMut<'s>, Option<RowMut<'s>>),
    ) -> Self {
        let (ability, origin) = (Short::of(passage.aim.ability.id), passage.aim.point);
        let cause = Cause { ability, origin, ..Cause::new(source, passage.parameters) };
        Self { passage, source, target, cause, plan: None }
    }

    /// A cooldown or a cast time.
    #[inline(always)]
    pub fn time(&self, tx: &mut Transaction<'s>, timer: &Timer) -> Result<Time, Refusal> {
        match timer {
            Timer::Fixed(time) => Ok(*time),
            Timer::Seconds(it) => {
                tx.evaluate(it, &self.cause, self.target).map(span).map_err(|it| tx.refusal(it))
            }
        }
    }

    fn planned_parameters(&self, tx: &Transaction<'s>) -> Result<&'a Parameters, Refusal> {
        self.plan.map_or(Ok(&[]), |plan| plan.parameters.checked(tx.rules))
    }
}

impl<'s> Activator<'_, 's> {
    /// Starts an ability. With `skips_cast` it commits at once, as a preview needs.
    #[inline(always)]
    pub fn activate(
        &mut self,
        tx: &mut Transaction<'s>,
        (source, activation): (Entity, &Activation),
        skips_cast: bool,
    ) -> Result<Outcome, Refusal> {
        let (store, mut outcome) = (self.store, Outcome::done());
        let (ability, source, target) =
            parties(self.gates.scene.programs, source, activation, |it| store.get(it))?;
        let aim = Aim::new(tx.rules, activation, (ability, *source, target.map(|row| **row)))?;
        ability.prefetch(aim.source, aim.target());
        self.proceed(
            tx,
            &aim,
            (source, target.found().copied()),
            Pass::Start,
            skips_cast,
            &mut outcome,
        )?;
        Ok(outcome)
    }

    /// Passes the gates, and does what comes next.
    #[inline(always)]
    pub(crate) fn proceed(
        &mut self,
        tx: &mut Transaction<'s>,
        aim: &Aim<'_>,
        rows: (RowMut<'s>, Option<RowMut<'s>>),
        pass: Pass,
        skips_cast: bool,
        outcome: &mut Outcome,
    ) -> Result<(), Refusal> {
        let (ability, slot) = (aim.ability, able_slot(tx.rules, aim)?);
        if ability.is_toggle && pass == Pass::Start && stances::turn_off(tx, rows.0, ability.id) {
            outcome.progress = Progress::ToggledOff;
            return Ok(());
        }
        let (mut merged, mut amounts) = (Merged::new(), Amounts::new());
        let parameters = merge(&ability.parameters, aim.overrides, &mut merged)?;
        let passage = &Passage { aim, slot, parameters, pass };
        self.gates.pass(passage, &ability.gates, &mut amounts)?;
        let plan;
        let mut cleared = Cleared::new(passage, rows);
        if ability.plan.is_some() {
            plan = self.gates.plan(passage, &ability.effects)?;
            cleared.plan = plan.as_ref();
        }
        if let Some(timer) = ability.cast.as_ref().filter(|_| pass == Pass::Start && !skips_cast) {
            let time = cleared.time(tx, timer)?;
            if time > Time::ZERO {
                outcome.progress = Progress::Casting(self.begin_cast(tx, &cleared, time)?);
                return Ok(());
            }
        }
        self.commit(tx, &cleared, &amounts, outcome)
    }

    /// Commits an ability that has passed its gates.
    #[inline(always)]
    fn commit(
        &mut self,
        tx: &mut Transaction<'s>,
        cleared: &Cleared<'_, 's>,
        amounts: &[f64],
        outcome: &mut Outcome,
    ) -> Result<(), Refusal> {
        let Cleared { passage: &Passage { aim, slot, parameters, pass }, source, target, .. } =
            *cleared;
        let ability = aim.ability;

        // Everything is worked out first, so that a cost cannot change a magnitude.
        let cooldown = ability.cooldown.as_ref().map(|it| cleared.time(tx, it)).transpose()?;
        let group = ability.group.as_ref().filter(|it| pass == Pass::Start || !it.starts_with_cast);
        let group =
            group.map(|it| cleared.time(tx, &it.cooldown).map(|time| (it.id, time))).transpose()?;
        let channel =
            ability.channel.as_deref().map(|it| cleared.channel_timing(tx, it)).transpose()?;
        if ability.is_delivered_by_host {
            self.payloads.push(Payload::capture(
                tx.rules,
                aim,
                parameters,
                cleared.planned_parameters(tx)?,
            )?);
        }
        tx.report(EventKind::Activated, *source, |_| News::Activated {
            ability: ability.id,
            target: target.map(|it| it.entity()),
        });
        self.deliver(tx, cleared, &ability.effects, outcome, |tx| {
            tx.set_off_activated(source, target);
            if let Some(time) = cooldown {
                // Neither is over 100 years, so the sum fits.
                tx.write.set(
                    source,
                    READY.at(slot),
                    Time::from_ticks(tx.now.ticks() + time.ticks()),
                );
            }
            if let Some((group, time)) = group {
                groups::start(tx, source, group, time)?;
            }
            if let Some(charges) = ability.charges {
                let all_back = source.get(RECHARGED.at(slot)).max(tx.now) + charges.recovery;
                tx.write.set(source, RECHARGED.at(slot), all_back);
            }
            for ((attribute, _), amount) in ability.costs.iter().zip(amounts) {
                tx.add_to_base(source, attribute, -amount)?;
            }
            Ok(())
        })?;
        if channel.is_some() || pass != Pass::Start {
            outcome.progress = self.after_commit(tx, cleared, channel);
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
        pay: impl FnOnce(&mut Transaction<'s>) -> Result<(), Fault>,
    ) -> Result<(), Refusal> {
        let (Passage { aim, parameters, pass, .. }, mut merged) = (*cleared.passage, Merged::new());
        let planned;
        let (on_self, on_target, cause) = match cleared.plan {
            None => (&own.on_self[..], &own.on_target[..], &cleared.cause),
            Some(plan) => {
                let parameters = merge(parameters, cleared.planned_parameters(tx)?, &mut merged)?;
                planned =
                    Cause { inputs: Inputs::of(*cleared.source, parameters), ..cleared.cause };
                (&plan.on_self[..], &plan.on_target[..], &planned)
            }
        };
        let mut picked;
        let host_delivers = aim.ability.is_delivered_by_host && !matches!(pass, Pass::Pulse(..));
        let recipients = if on_target.is_empty() || host_delivers {
            Recipients::Nobody
        } else if aim.ability.area.is_some() || !matches!(aim.listed, Listed::None) {
            picked = Picked::new();
            targets::pick((tx, self.store), (aim, cleared.target), on_target, &mut picked);
            Recipients::Many(&picked)
        } else {
            cleared.target.map_or(Recipients::Nobody, Recipients::One)
        };
        let own = Some((cleared.source, on_self));
        let delivery = Delivery { ability: aim.ability.id, cause, own, on_target, recipients };
        delivery.deliver(tx, outcome, pay).map_err(|fault| tx.refusal(fault))
    }
}

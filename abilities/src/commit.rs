//! Activating an ability: past the gates, then a cast, or the commit itself.

use abilium_core::catalog::{EffectLists, Listed, Occasion};
use abilium_core::{EventKind, GroupId, Short, Time};
use abilium_effects::{Cause, Fault, News, Transaction};
use abilium_storage::field::READY;
use abilium_storage::{Access, Flags, RowMut};
use hecs::Entity;

use crate::activation::{Activation, Outcome, Progress};
use crate::aim::{Aim, Pass, parties};
use crate::cooldowns::span;
use crate::delivery::Delivery;
use crate::gates::{Amounts, Gates, able_slot};
use crate::parameters::Merged;
use crate::payload::Payload;
use crate::plan::Plan;
use crate::program::Timer;
use crate::{charges, groups, stances};

/// Carries out activations, casts and channels within transactions.
pub struct Activator<'s> {
    pub gates: Gates<'s>,
    pub store: Access<'s>,
    /// Where a commit leaves a payload for the host. The caller takes it back if that is undone.
    pub payloads: &'s mut Vec<Payload>,
}

/// An activation that has passed its gates.
pub(crate) struct Cleared<'a, 's> {
    pub aim: &'a Aim<'a, 's>,
    pub source: RowMut<'s>,
    pub target: Option<RowMut<'s>>,
    pub cause: Cause<'a, 's>,
    pub plan: Option<&'a Plan>,
}

impl<'s> Cleared<'_, 's> {
    /// A cooldown or a cast time.
    #[inline(always)]
    pub fn time(&self, tx: &mut Transaction<'s>, timer: &Timer) -> Result<Time, Fault> {
        match timer {
            Timer::Fixed(time) => Ok(*time),
            Timer::Seconds(seconds) => tx.evaluate(seconds, &self.cause, self.target).map(span),
        }
    }

    /// The ability's group and its time, unless that started with the cast.
    #[inline(always)]
    fn group_time(&self, tx: &mut Transaction<'s>) -> Result<Option<(GroupId, Time)>, Fault> {
        match &self.aim.ability.group {
            Some(group) if self.aim.pass == Pass::Start || !group.starts_with_cast => {
                Ok(Some((group.id, self.time(tx, &group.cooldown)?)))
            }
            _ => Ok(None),
        }
    }

    /// The effects on the source and on the target: the plan's, or else the ability's own.
    #[inline(always)]
    pub fn effects<'e>(&'e self, own: &'e EffectLists) -> [&'e [Listed]; 2] {
        self.plan.map_or([&own.on_self, &own.on_target], |plan| [&plan.on_self, &plan.on_target])
    }

    /// From now on, formulas read the plan's parameters too.
    #[inline(always)]
    pub fn take_planned_parameters(&mut self) {
        if let Some(plan) = self.plan {
            self.cause.parameters = &plan.parameters.0;
        }
    }
}

impl<'s> Activator<'s> {
    /// Starts an ability. With `skips_cast` it commits at once, as a preview needs.
    #[inline(always)]
    pub fn activate(
        &mut self,
        tx: &mut Transaction<'s>,
        (source, activation): (Entity, &Activation),
        skips_cast: bool,
        outcome: &mut Outcome,
    ) -> Result<(), Fault> {
        let (store, known) = (self.store, (self.gates.scene.programs, self.gates.reasons));
        let parties = parties(
            known,
            source,
            activation,
            #[inline(always)]
            |it, subject, touches| {
                store.get_prefetched(
                    it,
                    #[inline(always)]
                    |row| touches.prefetch(*row, subject),
                )
            },
        )?;
        if parties.1.is(Flags::triggered_by(Occasion::DealtDamage)) {
            parties.1.prefetch_passives();
        }
        let mut merged = Merged::new();
        let mut aim = Aim::new(activation, parties, Pass::Start);
        self.proceed(tx, (&mut aim, &mut merged), skips_cast, outcome)
    }

    #[inline(always)]
    pub(crate) fn clear<'a>(
        &self,
        aim: &'a Aim<'a, 's>,
        plan: Option<&'a Plan>,
    ) -> Cleared<'a, 's> {
        let (source, target) =
            (self.store.writable(aim.source), aim.target.map(|it| self.store.writable(it)));
        let (ability, origin) = (Short::of(aim.ability.id), aim.activation.point.as_ref());
        Cleared {
            aim,
            source,
            target,
            cause: Cause { ability, origin, ..Cause::new(source, aim.parameters) },
            plan,
        }
    }

    /// Passes the gates, and does what comes next.
    #[inline(never)]
    pub(crate) fn proceed<'a>(
        &mut self,
        tx: &mut Transaction<'s>,
        (aim, merged): (&mut Aim<'a, 's>, &'a mut Merged),
        skips_cast: bool,
        outcome: &mut Outcome,
    ) -> Result<(), Fault>
    where
        's: 'a,
    {
        let (ability, slot, mut amounts) = (aim.ability, able_slot(tx.rules, aim)?, Amounts::new());
        if ability.is_toggle
            && aim.pass == Pass::Start
            && stances::turn_off(tx, self.store.writable(aim.source), ability.id)
        {
            outcome.progress = Progress::ToggledOff;
            return Ok(());
        }
        aim.take_parameters(merged, self.gates.reasons)?;
        self.gates.pass(aim, slot, &ability.gates, &mut amounts)?;
        let plan;
        let mut cleared = self.clear(aim, None);
        tx.own_row = cleared.target;
        if let Some(id) = ability.plan {
            plan = self.gates.plan(aim, id, &ability.effects)?;
            cleared.plan = Some(&plan);
        }
        if let Some(timer) = ability.cast.as_ref().filter(|_| !skips_cast) {
            let time = cleared.time(tx, timer)?;
            if time > Time::ZERO {
                return self
                    .begin_cast(tx, &cleared, time)
                    .map(|id| outcome.progress = Progress::Casting(id));
            }
        }
        self.commit(tx, &mut cleared, (slot, &amounts), outcome)
    }

    /// Commits an ability that has passed its gates.
    #[inline(always)]
    fn commit(
        &mut self,
        tx: &mut Transaction<'s>,
        cleared: &mut Cleared<'_, 's>,
        (slot, amounts): (usize, &Amounts),
        outcome: &mut Outcome,
    ) -> Result<(), Fault> {
        let Cleared { aim: aim @ &Aim { ability, .. }, source, target, .. } = *cleared;

        // Everything is worked out first, so that a cost cannot change a magnitude.
        let cooldown =
            if let Some(it) = &ability.cooldown { Some(cleared.time(tx, it)?) } else { None };
        let group = cleared.group_time(tx)?;
        let channel = if let Some(it) = &ability.channel {
            Some(cleared.channel_timing(tx, it)?)
        } else {
            None
        };
        cleared.take_planned_parameters();
        tx.see_owner(source);
        if ability.is_delivered_by_host {
            self.payloads.push(Payload::capture(&self.gates, aim, cleared.cause.parameters)?);
        }
        if tx.wants(EventKind::Activated, *source) {
            tx.report(
                source,
                News::Activated { ability: ability.id, target: target.map(|it| it.entity()) },
            );
        }
        let mut delivery = Delivery::new(&cleared.cause);
        self.sample(tx, cleared, &ability.effects, &mut delivery)?;

        tx.set_off_activated(source, ability.id, target);
        if let Some(time) = cooldown.map(|time| ability.clock.whole(time)) {
            // Neither is over 200 years, so the sum fits.
            let ready = Time::from_ticks(ability.clock.now(tx.now).ticks() + time.ticks());
            tx.write.set(source, READY.at(slot), ready);
            tx.write.set_cooldown_length(
                source,
                slot,
                matches!(ability.cooldown, Some(Timer::Seconds(_))).then_some(time),
            );
        }
        if let Some((group, time)) = group {
            groups::start(tx, source, group, time)?;
        }
        if ability.has_charges {
            charges::spend(tx, (source, slot));
        }
        for (position, (attribute, _)) in ability.costs.iter().enumerate() {
            tx.add_to_base(source, attribute, -amounts[position])?;
        }
        delivery.apply(tx, outcome)?;
        if channel.is_some() || aim.pass != Pass::Start {
            outcome.progress = self.after_commit(tx, cleared, channel);
        }
        Ok(())
    }

    /// Finds who receives `own`, or the plan that was made from it, and works out their magnitudes.
    #[inline(always)]
    pub(crate) fn sample<'a>(
        &self,
        tx: &mut Transaction<'s>,
        cleared: &'a Cleared<'_, 's>,
        own: &'a EffectLists,
        delivery: &mut Delivery<'a, 's>,
    ) -> Result<(), Fault> {
        let ([on_self, on_target], aim) = (cleared.effects(own), cleared.aim);
        if aim.ability.aims_summons && (aim.target.is_some() || aim.activation.point.is_some()) {
            tx.note_aim(cleared.source, aim.centre());
        }
        delivery.sample_for_source(tx, (cleared.source, cleared.target), on_self)?;
        if on_target.is_empty()
            || (aim.ability.is_delivered_by_host && !matches!(aim.pass, Pass::Pulse(..)))
        {
            Ok(())
        } else if aim.ability.area.is_some() || aim.activation.listed.is_some() {
            let (picked, centre) = self.pick(tx, cleared, on_target)?;
            delivery.sample_for_each(tx, (&picked, centre), on_target);
            Ok(())
        } else {
            let Some(target) = cleared.target else { return Ok(()) };
            delivery.sample_for_target(tx, target, on_target)
        }
    }
}

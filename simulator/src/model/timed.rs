//! Regeneration, pulses and expiry, one instant at a time.

use std::collections::BTreeMap;

use abilium::Code;

use super::entity::Instance;
use super::evaluate::ticks;
use super::reactions::Pending;
use super::triggers::Spent;
use super::{Exhausted, Model};
use crate::content::Regeneration;
use crate::facts::Verdict;
use crate::operation::{Name, Ticks};

impl<'a> Model<'a> {
    pub(super) fn budget(&self) -> u32 {
        self.options.instant_budget.unwrap_or(4096)
    }

    /// Returns those whom it left behind.
    pub(super) fn run_timed_work(&mut self, began: Ticks) -> Vec<Name> {
        self.step_start = self.world.entities.clone();
        let mut chains = Vec::new();
        let most_reactions = (131_072 / self.world.entities.len().max(1)).max(64);
        for name in self.world.entities.keys().copied().collect::<Vec<_>>() {
            self.timed = Some(name);
            let (mut reactions, weighed_before) = (0, self.triggers_weighed);
            for _ in 0..self.budget() {
                let Some(instant) = self.next_instant(name) else { break };
                // The runtime may stop here. This is at least what it counts.
                if reactions + self.triggers_weighed - weighed_before >= most_reactions {
                    std::panic::resume_unwind(Box::new(Exhausted));
                }
                self.moment = instant;
                let set_off = self.run_instant_of_time(name);
                reactions += set_off.len();
                chains.push((name, instant, set_off));
                self.pass_idle_time(name);
            }
            let is_behind = self.next_instant(name).is_some();
            if self.get(name).owes_instants != is_behind {
                self.adjust(name).owes_instants = is_behind;
            }
        }
        self.timed = None;
        let behind =
            self.world.entities.iter().filter(|it| it.1.owes_instants).map(|it| *it.0).collect();
        let mut spent = BTreeMap::new();
        let chains = chains
            .into_iter()
            .map(|(name, instant, set_off)| {
                self.moment = instant.max(began);
                self.catch_up(set_off, spent.entry(name).or_default())
            })
            .collect();
        self.moment = self.world.now;
        self.run_reactions(chains);
        self.run_summonings();

        behind
    }

    /// Shows other entities what an instant did to them, and decides the triggers that read those.
    fn catch_up(&mut self, set_off: Vec<Pending<'a>>, spent: &mut Spent) -> Vec<Pending<'a>> {
        let mut first = None;
        for pending in set_off {
            if matches!(pending, Pending::Undecided(_)) {
                first.get_or_insert(self.progress.set_off.len());
            }
            match pending {
                Pending::Unseen(happening) => self.happen(*happening),
                other => self.progress.set_off.push(other),
            }
        }
        first.into_iter().for_each(|first| _ = self.decide_waiting(first, spent));
        self.settle_and_decide();
        self.settle_casts_and_charges();
        self.finish()
    }

    /// Regeneration and periods that would change nothing are no instants, once the entity has had one.
    fn pass_idle_time(&mut self, name: Name) {
        let (entity, rules) = (self.get(name), &self.pack.templates[self.get(name).template].regen);
        let pays = |rule: &Regeneration| {
            let sum =
                |amount: f64| entity.clamped(rule.attribute, entity.less(rule.attribute, -amount));
            let sum = entity.own_formula(&rule.amount).map(sum);
            !entity.is_dead
                && sum.is_ok_and(|sum| sum.is_finite() && sum != entity.bases[rule.attribute])
        };
        let paying =
            rules.iter().zip(&entity.next_regeneration).filter(|it| pays(it.0)).map(|it| *it.1);
        let is_timed = |it: &&Instance<'_>| entity.effect_of(it).clock.is_none();
        let pulsing =
            entity.active().filter(is_timed).filter(|_| !entity.is_dead).map(|it| it.next_pulse);
        let changes = paying
            .chain(pulsing)
            .chain(entity.instances.iter().filter(is_timed).map(Instance::next_expiry))
            .chain(entity.end_of_life());
        let first_change = changes.fold(self.world.now + 1, Ticks::min);
        let pass = |next: &mut Ticks, every: Ticks| {
            if *next < first_change {
                *next = first_change + (*next - first_change).rem_euclid(every);
            }
        };
        let (pack, entity) = (self.pack, self.adjust(name));
        rules
            .iter()
            .zip(&mut entity.next_regeneration)
            .for_each(|(rule, next)| pass(next, ticks(rule.every)));
        entity
            .instances
            .iter_mut()
            .filter(|it| pack.effects[it.effect].clock.is_none())
            .for_each(|it| pass(&mut it.next_pulse, it.period));
    }

    /// Leaves the entity out of a step. It returns owing what it has missed.
    pub(super) fn while_away(&mut self, name: Name, step: impl FnOnce(&mut Self)) -> Verdict {
        let entity = self.world.entities.remove(&name).ok_or(Code::InvalidEntity)?;
        step(self);
        self.world.entities.insert(name, entity);
        self.review_backlog(name);
        Ok(())
    }

    /// Works out what an entity owes, after an absence or once another's doing has changed its instances.
    pub(super) fn review_backlog(&mut self, name: Name) {
        let (owes, now) = (self.next_instant(name).is_some(), self.world.now);
        let entity = self.adjust(name);
        entity.owes_instants = owes;
        entity.owes_channel_pulses |=
            !owes && entity.cast.as_ref().is_some_and(|it| it.due() <= now);
    }

    fn next_instant(&self, name: Name) -> Option<Ticks> {
        let entity = self.get(name);
        let deadlines = entity
            .instances
            .iter()
            .filter(|it| entity.effect_of(it).clock.is_none())
            .flat_map(|held| [held.next_pulse, held.next_expiry()]);
        let next = deadlines
            .chain(entity.next_regeneration.iter().copied())
            .chain(entity.end_of_life())
            .min();
        next.filter(|instant| *instant <= self.world.now)
    }

    fn run_instant_of_time(&mut self, name: Name) -> Vec<Pending<'a>> {
        self.regenerate(name);
        self.pulse_and_expire(name, None);
        if self.get(name).end_of_life() == Some(self.moment) {
            self.dismiss(name);
        }
        self.settle().expect("timed work is never refused");
        self.finish()
    }

    pub(super) fn pulse_and_expire(&mut self, name: Name, clock: Option<usize>) {
        let pack = self.pack;
        let is_on_clock = |it: &Instance<'a>| pack.effects[it.effect].clock == clock;
        let ids: Vec<_> =
            self.get(name).instances.iter().filter(|it| is_on_clock(it)).map(|it| it.id).collect();
        ids.iter().for_each(|id| self.pulse_if_due(name, *id));
        self.expire(name, is_on_clock);
    }

    fn regenerate(&mut self, name: Name) {
        let (pack, instant) = (self.pack, self.moment);
        for (position, rule) in pack.templates[self.get(name).template].regen.iter().enumerate() {
            let entity = self.adjust(name);
            if entity.next_regeneration[position] != instant {
                continue;
            }
            entity.next_regeneration[position] += ticks(rule.every);
            if let (false, Ok(amount)) = (entity.is_dead, entity.own_formula(&rule.amount)) {
                // A sum that is not finite adds nothing.
                let sum = entity.less(rule.attribute, -amount);
                let _ = self.write(name, rule.attribute, sum);
            }
        }
    }

    pub(super) fn age_of(&self, name: Name, id: u64) -> Option<usize> {
        self.get(name).instances.iter().position(|instance| instance.id == id)
    }

    fn pulse_if_due(&mut self, name: Name, id: u64) {
        let Some(age) = self.age_of(name, id) else { return };
        let instance = self.get(name).instances[age].clone();
        let now = self.get(name).time_of(&instance, self.moment);
        if instance.next_pulse != now {
            return;
        }
        let entity = self.change(name);
        entity.instances[age].next_pulse += instance.period;
        entity.instances[age].periods += 1;
        if entity.is_dead || !entity.is_active(age) {
            return;
        }
        let effect = entity.effect_of(&instance);
        if let Some((payer, cost)) = effect.upkeep {
            let left = entity.less(payer, cost);
            let can_pay =
                entity.has_attribute(payer) && (cost <= 0.0 || left >= entity.floor(payer));
            if !can_pay || self.write(name, payer, left).is_err() {
                self.remove_instances(name, |it, _| it.id == id);
                return;
            }
        }
        effect.aura.iter().for_each(|aura| self.radiate(name, &instance, aura));
        self.try_pulse(name, &instance, None);
        self.follow_period(name, id, now);
    }
}

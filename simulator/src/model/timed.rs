//! Regeneration, pulses and expiry, one instant at a time.

use std::mem;

use abilium::EventKind;

use super::evaluate::ticks;
use super::triggers::Pending;
use super::{Entities, Model};
use crate::operation::{Name, Ticks};

impl Model<'_> {
    pub(super) fn budget(&self) -> u32 {
        self.options.instant_budget.unwrap_or(4096)
    }

    pub(super) fn run_timed_work(&mut self, began: Ticks) {
        let at_start = self.world.entities.clone();
        let mut chains = Vec::new();
        for name in at_start.keys().copied() {
            self.timed = Some(name);
            for _ in 0..self.budget() {
                let Some(instant) = self.next_instant(name) else { break };
                self.moment = instant;
                chains.push((instant, self.run_instant_of_time(name, &at_start)));
            }
            let is_behind = self.next_instant(name).is_some();
            if self.get(name).owes_instants != is_behind {
                self.adjust(name).owes_instants = is_behind;
            }
        }
        self.timed = None;
        let mut first = Vec::new();
        for (instant, pending) in chains {
            (self.moment, self.link.chain) = (instant.max(began), self.link.chain + 1);
            first.extend(self.resolve(pending));
        }
        self.moment = self.world.now;
        self.run_reactions(first);
    }

    fn next_instant(&self, name: Name) -> Option<Ticks> {
        let entity = self.get(name);
        let deadlines = entity.instances.iter().flat_map(|held| [held.next_pulse, held.expires]);
        let next = deadlines.chain(entity.next_regeneration.iter().copied()).min();
        next.filter(|instant| *instant <= self.world.now)
    }

    fn run_instant_of_time(&mut self, name: Name, at_start: &Entities<'_>) -> Vec<Pending> {
        self.regenerate(name);
        let ids: Vec<_> = self.get(name).instances.iter().map(|instance| instance.id).collect();
        ids.iter().for_each(|id| self.pulse_if_due(name, *id, at_start));
        self.expire(name);
        self.settle().expect("timed work is never refused");
        mem::take(&mut self.progress).set_off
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
                let sum = entity.bases[rule.attribute] + amount;
                let _ = self.write(name, rule.attribute, sum);
            }
        }
    }

    fn age_of(&self, name: Name, id: u64) -> Option<usize> {
        self.get(name).instances.iter().position(|instance| instance.id == id)
    }

    fn pulse_if_due(&mut self, name: Name, id: u64, at_start: &Entities<'_>) {
        let Some(age) = self.age_of(name, id) else { return };
        let instance = self.get(name).instances[age].clone();
        if instance.next_pulse != self.moment {
            return;
        }
        let entity = self.change(name);
        entity.instances[age].next_pulse += instance.terms.period;
        if !entity.is_dead
            && entity.is_active(age)
            && let Err(code) = self.attempt(|model| model.pulse(name, &instance, at_start))
        {
            self.note(name, EventKind::PulseRefused, Some(instance.effect)).code = Some(code);
        }
    }

    fn expire(&mut self, name: Name) {
        let (pack, instant, mut thinned) = (self.pack, self.moment, Vec::new());
        for instance in self.change(name).instances.iter_mut().filter(|it| it.expires == instant) {
            let effect = &pack.effects[instance.effect];
            if instance.stacks > 1 && effect.stacking.is_some_and(|rule| rule.expires_singly) {
                instance.stacks -= 1;
                instance.expires += instance.terms.duration;
                thinned.extend(effect.modified());
            }
        }
        self.remove_instances(name, |instance, _| instance.expires == instant);
        if !thinned.is_empty() {
            self.recompute(name, thinned);
        }
    }
}

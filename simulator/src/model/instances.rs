//! Persistent effects: application, stacking, pulses and removal.

use std::rc::Rc;

use abilium::{Code, EventKind};

use super::effects::{Blow, Cause, formulas_of, later_inputs};
use super::entity::{Instance, Terms, captured};
use super::evaluate::{self, LONGEST, positive};
use super::{Entities, Model};
use crate::content::{Effect, Formula, Leaf, Refresh, SHIELD, Stacking};
use crate::facts::Verdict;
use crate::operation::{FOREVER, Name, Ticks};

impl Model<'_> {
    pub(super) fn apply_persistent(
        &mut self,
        name: Name,
        index: usize,
        cause: Cause<'_>,
    ) -> Verdict {
        let effect = &self.pack.effects[index];
        let terms =
            Rc::new(self.drawing(self.drawer(name, cause), |it| it.terms(name, effect, cause))?);
        self.cleanse(name, effect);
        let now = self.moment;
        let joined = effect.stacking.and_then(|stacking| {
            let age = self.get(name).instances.iter().position(|held| {
                held.effect == index && (!stacking.by_source || held.terms.source == cause.source)
            });
            Some((stacking, age?))
        });
        if let Some((stacking, age)) = joined {
            let instance = &mut self.change(name).instances[age];
            let before = instance.stacks;
            restack(instance, stacking, terms, now)?;
            let (id, stacks) = (instance.id, instance.stacks);
            instance.pool = SHIELD * f64::from(stacks);
            self.recompute(name, effect.modified().collect());
            self.note(name, EventKind::Applied, Some(index)).numbers[0] = stacks.into();
            self.react_at_max(name, id, stacks > before);
            return Ok(());
        }
        let instance = Instance {
            id: self.new_id(),
            effect: index,
            stacks: 1,
            was_active: true,
            expires: now.saturating_add(terms.duration),
            next_pulse: now.saturating_add(terms.period),
            triggers_ready: [0; 4],
            pool: SHIELD,
            terms,
        };
        self.change(name).instances.push(instance.clone());
        self.get(name).check_capacity()?;
        if let Some(ability) = effect.lends {
            self.keep_slot(name, ability)?;
        }
        self.recompute(name, effect.modified().collect());
        let entity = self.get(name);
        let is_active = entity.is_active(entity.instances.len() - 1);
        self.note(name, EventKind::Applied, Some(index)).numbers[0] = 1.0;
        if is_active && effect.pulse.as_ref().is_some_and(|pulse| pulse.on_apply) {
            self.pulse(name, &instance, &self.world.entities.clone())?;
        }
        self.react_at_max(name, instance.id, true);
        Ok(())
    }

    fn react_at_max(&mut self, name: Name, id: u64, has_grown: bool) {
        let (entity, Some(age)) = (self.get(name), self.age_of(name, id)) else { return };
        let instance = entity.instances[age].clone();
        let effect = entity.effect_of(&instance);
        let Some(((next, consumes), rule)) = effect.on_max.zip(effect.stacking) else { return };
        if (consumes || has_grown) && instance.stacks == rule.max && entity.is_active(age) {
            self.follow_up(name, &instance, next);
            self.remove_instances(name, |it, _| consumes && it.id == id);
        }
    }

    fn terms(&self, name: Name, effect: &Effect, cause: Cause<'_>) -> Result<Terms, Code> {
        let read = |leaf| self.read(name, cause, leaf);
        let timing = [effect.duration.as_ref(), effect.pulse.as_ref().map(|pulse| &pulse.period)];
        let timing = timing.map(|it| it.filter(|it| **it != Formula::Number(f64::INFINITY)));
        let formulas = timing.into_iter().flatten().chain(formulas_of(self.pack, effect));
        let mut values = self.with_roll(effect, formulas, &read)?.into_iter();
        let mut next = |is_worked_out: bool, otherwise| {
            if is_worked_out { values.next().expect("each has a value") } else { otherwise }
        };
        let [duration, period] = timing.map(|it| next(it.is_some(), f64::INFINITY));
        let magnitudes = effect.modifiers.iter().map(|it| next(!it.live, 0.0)).collect();
        let mut inputs = later_inputs(self.pack, effect);
        inputs.sort_by_key(|leaf| matches!(leaf, Leaf::Parameter(_)));
        let captures = inputs.into_iter().map(|leaf| Ok((leaf, read(leaf)?)));
        let captures = captures.collect::<Result<_, Code>>()?;
        Ok(Terms {
            source: cause.source,
            ability: cause.ability,
            parameters: cause.parameters.clone(),
            captures,
            magnitudes,
            duration: positive(duration)?,
            period: evaluate::period(period)?,
        })
    }

    /// One pulse. If it is live, it finds a source other than its holder in `others`.
    pub(super) fn pulse(
        &mut self,
        name: Name,
        instance: &Instance,
        others: &Entities<'_>,
    ) -> Verdict {
        let Some(pulse) = &self.pack.effects[instance.effect].pulse else { return Ok(()) };
        let (effect, terms) = (&self.pack.effects[pulse.effect], &instance.terms);
        self.check_fragments(name, effect)?;
        let read = |model: &Self, leaf: Leaf| match others.get(&terms.source) {
            _ if pulse.live
                && (leaf.is_of_target() || leaf.is_of_source() && terms.source == name) =>
            {
                model.get(name).input(leaf)
            }
            Some(source) if pulse.live && leaf.is_of_source() => source.input(leaf),
            _ => captured(&terms.captures, leaf),
        };
        let magnitudes =
            self.drawing(name, |model| model.magnitudes(effect, &|leaf| read(model, leaf)))?;
        let blow =
            Blow { source: terms.source, effects: [Some(pulse.effect), Some(instance.effect)] };
        self.note(name, EventKind::Pulsed, Some(instance.effect));
        self.run_instant(name, effect, &magnitudes, instance.stacks, blow)
    }

    /// Returns how many went.
    pub(super) fn remove_instances(
        &mut self,
        name: Name,
        goes: impl Fn(&Instance, &Effect) -> bool,
    ) -> usize {
        let pack = self.pack;
        let instances = &mut self.change(name).instances;
        let gone: Vec<_> =
            instances.extract_if(.., |it| goes(it, &pack.effects[it.effect])).collect();
        for instance in &gone {
            self.note(name, EventKind::Removed, Some(instance.effect));
            self.progress
                .regranted
                .extend(pack.effects[instance.effect].lends.map(|it| (name, it)));
        }
        if !gone.is_empty() {
            let modified = gone.iter().flat_map(|it| pack.effects[it.effect].modified());
            self.recompute(name, modified.collect());
        }
        gone.len()
    }
}

fn restack(instance: &mut Instance, stacking: Stacking, terms: Rc<Terms>, now: Ticks) -> Verdict {
    if instance.stacks < stacking.max {
        instance.stacks += 1;
    } else if stacking.refuses_at_max {
        return Err(Code::StackLimit);
    }
    let (new, remaining) = (terms.duration, instance.expires - now);
    instance.expires = match stacking.duration {
        _ if new == FOREVER => FOREVER,
        Refresh::Reset => now + new,
        Refresh::Keep => instance.expires,
        Refresh::Extend => now + (remaining + new).min(LONGEST),
        Refresh::Pandemic => now + (new + remaining.min((3 * new + 5) / 10)).min(LONGEST),
    };
    if stacking.resets_period {
        instance.next_pulse = now.saturating_add(terms.period);
    }
    instance.terms = terms;
    Ok(())
}

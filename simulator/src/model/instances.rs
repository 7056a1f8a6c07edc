//! Persistent effects: application, stacking, pulses and removal.

use std::rc::Rc;

use abilium::{Code, EventKind};

use super::effects::{Cause, formulas_of};
use super::entity::{Instance, Terms};
use super::evaluate::{self, LONGEST, evaluate, positive};
use super::{Entities, Model};
use crate::content::{Effect, Formula, Leaf, Refresh, Stacking};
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
        let terms = Rc::new(self.terms(name, effect, cause)?);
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
            restack(instance, stacking, terms, now)?;
            let stacks = instance.stacks;
            self.recompute(name, effect.modified().collect());
            self.note(name, EventKind::Applied, Some(index)).numbers[0] = stacks.into();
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
            terms,
        };
        self.change(name).instances.push(instance.clone());
        self.recompute(name, effect.modified().collect());
        let entity = self.get(name);
        entity.check_capacity()?;
        let is_active = entity.is_active(entity.instances.len() - 1);
        self.note(name, EventKind::Applied, Some(index)).numbers[0] = 1.0;
        if is_active && effect.pulse.as_ref().is_some_and(|pulse| pulse.on_apply) {
            self.pulse(name, &instance, &self.world.entities.clone())?;
        }
        Ok(())
    }

    fn terms(&self, name: Name, effect: &Effect, cause: Cause<'_>) -> Result<Terms, Code> {
        let read = |leaf| self.read(name, cause, leaf);
        let seconds = |formula: Option<&Formula>| match formula {
            None | Some(Formula::Number(f64::INFINITY)) => Ok(f64::INFINITY),
            Some(formula) => evaluate(self.pack, formula, &read),
        };
        let pulse = effect.pulse.as_ref();
        let duration = seconds(effect.duration.as_ref())?;
        let period = seconds(pulse.map(|pulse| &pulse.period))?;
        let magnitudes = self.magnitudes(effect, &read)?;
        let inputs = pulse.into_iter().flat_map(|it| formulas_of(&self.pack.effects[it.effect]));
        let mut inputs: Vec<_> = inputs.flat_map(Formula::leaves).collect();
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
        let magnitudes =
            self.magnitudes(effect, &|leaf| match (leaf, others.get(&terms.source)) {
                (Leaf::Target(attribute), _) if pulse.live => self.get(name).read(attribute),
                (Leaf::Source(attribute), _) if pulse.live && terms.source == name => {
                    self.get(name).read(attribute)
                }
                (Leaf::Source(attribute), Some(source)) if pulse.live => source.read(attribute),
                _ => Ok(terms.captures.iter().find(|it| it.0 == leaf).expect("it was captured").1),
            })?;
        self.note(name, EventKind::Pulsed, Some(instance.effect));
        self.run_instant(name, effect, &magnitudes, instance.stacks, terms.source)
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

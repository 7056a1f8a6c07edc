//! Persistent effects: application, stacking and removal.

use abilium::{Code, EventKind};

use super::Model;
use super::clocks::rounded_up;
use super::damage::Blow;
use super::entity::{Application, Instance, Stack, Terms, Timer};
use super::evaluate::{self, LONGEST, positive, whole};
use super::scene::{Cause, Scene};
use crate::content::captures::{direct_inputs, live_inputs};
use crate::content::{Effect, Expiry, Formula, Refresh, SHIELD, Stacking};
use crate::facts::Verdict;
use crate::operation::{FOREVER, Name, Ticks};

impl<'a> Model<'a> {
    /// Returns the instance, if it is a new one.
    pub(super) fn apply_persistent(
        &mut self,
        name: Name,
        (index, stacks): (usize, u32),
        cause: &Cause<'a>,
        (scene, blow): (&Scene<'a>, &Blow),
    ) -> Result<Option<u64>, Code> {
        let (effect, now) =
            (&self.pack.effects[index], self.time(name, self.pack.effects[index].clock));
        let terms = self.terms(name, index, cause, scene)?;
        self.cleanse(name, effect, blow);
        let terms = Application::new(
            Terms { turn: self.displace(name, index, cause.source), ..terms },
            scene,
        );
        let joined = effect.stacking.as_ref().and_then(|stacking| {
            let age = self.get(name).instances.iter().position(|held| {
                held.effect == index && (!stacking.by_source || held.terms.source == cause.source)
            });
            Some((stacking, age?))
        });
        if let Some((stacking, age)) = joined {
            let instance = &mut self.change(name).instances[age];
            let before = instance.stacks;
            restack(instance, stacking, (terms, stacks), (effect.clock, now))?;
            let (id, stacks, max) = (instance.id, instance.stacks, instance.terms.max);
            instance.pool = SHIELD * f64::from(stacks);
            self.follow_instances(name, effect.modified().collect());
            self.note(name, EventKind::Applied, Some(index)).numbers[0] = stacks.into();

            self.react_at_max(name, id, before < max);
            return Ok(None);
        }
        let (stacks, expires) = (stacks.min(terms.max), now.saturating_add(terms.duration));
        let is_apart = effect.stacking.as_ref().is_some_and(|it| it.expiry == Expiry::Each);
        let instance = Instance {
            id: self.new_id(),
            effect: index,
            stacks,
            apart: vec![
                Stack { expires, terms: terms.clone() };
                if is_apart { stacks as usize } else { 0 }
            ],
            was_active: true,
            expires,
            next_pulse: now.saturating_add(terms.period),
            timers: [Timer { ready: Ticks::MIN, rolled: self.moment }; 8],
            period: terms.period,
            periods: 0,
            pool: SHIELD * f64::from(stacks),
            terms,
        };
        self.change(name).instances.push(instance.clone());
        self.get(name).check_capacity()?;
        if let Some(ability) = effect.lends {
            self.keep_slot(name, ability)?;
        }
        self.follow_instances(name, effect.modified().collect());
        let entity = self.get(name);
        let is_active = entity.is_active(entity.instances.len() - 1);
        self.note(name, EventKind::Applied, Some(index)).numbers[0] = stacks.into();

        if is_active && effect.pulse.as_ref().is_some_and(|pulse| pulse.on_apply) {
            self.pulse(name, &instance, &self.party_at_hand(cause.source), None)?;
        }
        self.react_at_max(name, instance.id, true);
        Ok(Some(instance.id))
    }

    /// Makes room for a newcomer among the `max_holders` of a source's effect, and returns its turn.
    fn displace(&mut self, newcomer: Name, index: usize, source: Name) -> u64 {
        let stacking = self.pack.effects[index].stacking.as_ref();
        let Some(most) = stacking.and_then(|it| it.max_holders) else { return 0 };
        let mut held = Vec::new();
        for (name, entity) in self.world.entities.iter().filter(|it| *it.0 != newcomer) {
            let alike = entity
                .instances
                .iter()
                .filter(|it| (it.effect, it.terms.source) == (index, source));
            held.extend(alike.map(|it| (it.terms.turn, *name, it.id)));
        }
        held.sort_unstable();
        while held.len() >= most {
            let (_, name, id) = held.remove(0);
            self.remove_instances(name, |it, _| it.id == id);
        }
        held.last().map_or(0, |newest| newest.0 + 1)
    }

    pub(super) fn react_at_max(&mut self, name: Name, id: u64, has_grown: bool) {
        let (entity, Some(age)) = (self.get(name), self.age_of(name, id)) else { return };
        let instance = entity.instances[age].clone();
        let Some((entries, consumes)) = &entity.effect_of(&instance).on_max else { return };
        if (*consumes || has_grown)
            && instance.stacks >= instance.terms.max
            && entity.is_active(age)
        {
            self.follow_up(name, &instance, entries);
            self.remove_instances(name, |it, _| *consumes && it.id == id);
        }
    }

    fn terms(
        &mut self,
        name: Name,
        index: usize,
        cause: &Cause<'a>,
        scene: &Scene<'a>,
    ) -> Result<Terms, Code> {
        let (effect, drawer) = (&self.pack.effects[index], self.drawer(cause.source, name));
        let mut value = |formula: Option<&Formula>, otherwise| match formula {
            Some(Formula::Number(number)) => Ok(*number),
            Some(formula) => self.work_out(formula, scene, drawer),
            None => Ok(otherwise),
        };
        let duration = value(effect.duration.as_ref(), f64::INFINITY)?;
        let period = value(effect.pulse.as_ref().map(|it| &it.period), f64::INFINITY)?;
        let fixed = effect.modifiers.iter().map(|it| Some(&it.magnitude).filter(|_| !it.is_live()));
        let magnitudes = fixed.map(|it| value(it, 0.0)).collect::<Result<_, _>>()?;
        let direct = direct_inputs(scene.pack, effect).into_iter().filter(|it| it.side().is_some());
        scene.check_readable(direct.collect())?;
        let strength = value(effect.exclusive.as_ref().map(|it| &it.1), 0.0)?;
        let max = whole(value(effect.stacking.as_ref().map(|it| &it.max), 1.0)?, 1, 65_535);
        scene.check_readable(self.later_inputs[index].clone())?;
        let plain = Scene { context: Vec::new(), ..scene.clone() };
        let captures = live_inputs(effect).into_iter().map(|leaf| Ok((leaf, plain.read(leaf)?)));
        Ok(Terms {
            turn: 0,
            source: cause.source,
            ability: cause.ability,
            roll: scene.roll(),
            captures: captures.collect::<Result<_, Code>>()?,
            magnitudes,
            strength,
            max,
            pulse_damage: self.foreseen_damage(effect, scene),
            duration: rounded_up(effect.clock, positive(duration)?),
            period: rounded_up(effect.clock, evaluate::period(period)?),
        })
    }

    /// Ends instances, and returns how many went.
    pub(super) fn remove_instances(
        &mut self,
        name: Name,
        goes: impl Fn(&Instance<'a>, &Effect) -> bool,
    ) -> usize {
        let (pack, entity) = (self.pack, self.get(name));
        let has_end = |it: &&Instance<'a>| {
            !entity.effect_of(it).on_end.is_empty() && goes(it, entity.effect_of(it))
        };
        for instance in entity.active().filter(has_end).cloned().collect::<Vec<_>>() {
            self.follow_up(name, &instance, &pack.effects[instance.effect].on_end);
        }
        self.drop_instances(name, goes)
    }

    /// The same, without `on_end`.
    pub(super) fn drop_instances(
        &mut self,
        name: Name,
        goes: impl Fn(&Instance<'a>, &Effect) -> bool,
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
            self.follow_instances(name, modified.collect());
        }
        gone.len()
    }
}

fn restack<'a>(
    instance: &mut Instance<'a>,
    stacking: &Stacking,
    (terms, more): (Application<'a>, u32),
    (clock, now): (Option<usize>, Ticks),
) -> Verdict {
    if instance.stacks >= terms.max && stacking.refuses_at_max {
        return Err(Code::StackLimit);
    }
    let (more, new, remaining) = (more.min(terms.max), terms.duration, instance.expires - now);
    instance.stacks = instance.stacks.max((instance.stacks + more).min(terms.max));
    instance.expires = match stacking.duration {
        _ if new == FOREVER => FOREVER,
        Refresh::Reset => now + new,
        Refresh::Keep => instance.expires,
        Refresh::Extend => now + remaining.saturating_add(new).min(LONGEST),
        Refresh::Pandemic => {
            now + (new + remaining.min(rounded_up(clock, (3 * new + 5) / 10))).min(LONGEST)
        }
    };
    if stacking.expiry == Expiry::Each {
        let newcomer = Stack { expires: instance.expires, terms: terms.clone() };
        instance.thin_to(instance.stacks - more);
        instance.apart.extend(vec![newcomer; more as usize]);
        instance.follow_its_stacks();
    }
    if stacking.resets_period {
        instance.next_pulse = now.saturating_add(terms.period);
    }
    instance.period = terms.period;
    instance.terms = terms;
    Ok(())
}

//! What effects do to the instances that an entity holds: `cleanse`, `instances` and lost stacks.

use super::Model;
use super::clocks::span;
use super::damage::Blow;
use super::entity::Instance;
use super::evaluate::{LONGEST, whole};
use super::triggers::Happening;
use crate::content::{Alteration, Effect, Expiry, InstanceChange, Occasion, Selection};
use crate::operation::{FOREVER, Name, Ticks};

impl<'a> Model<'a> {
    pub(super) fn cleanse(&mut self, name: Name, effect: &Effect, blow: &Blow) {
        let pack = self.pack;
        let goes =
            |it: &&Instance<'_>| pack.any_matches(&pack.effects[it.effect].tags, &effect.cleanse);
        let ids: Vec<_> = self.get(name).instances.iter().filter(goes).map(|it| it.id).collect();
        self.dispel(name, &ids, blow);
    }

    fn dispel(&mut self, name: Name, ids: &[u64], blow: &Blow) {
        let dispelled = Happening::of(name, Occasion::Dispelled, Some(blow.source), blow);
        self.happen(Happening { only: Some(ids.to_vec()), ..dispelled });
        self.remove_instances(name, |it, _| ids.contains(&it.id));
    }

    pub(super) fn change_instances(
        &mut self,
        name: Name,
        change: &InstanceChange,
        (count, by): (Option<f64>, Option<f64>),
        blow: &Blow,
    ) {
        let is_chosen = |it: &&Instance<'_>| {
            (!change.is_from_source || it.terms.source == blow.source)
                && match change.selection {
                    Selection::Effect(effect) => it.effect == effect,
                    Selection::Tag(tag) => {
                        self.pack.any_matches(&self.pack.effects[it.effect].tags, &[tag])
                    }
                }
        };
        let ids: Vec<_> =
            self.get(name).instances.iter().filter(is_chosen).map(|it| it.id).collect();
        let count = count.map_or(ids.len(), |it| whole(it, 0, 65_535) as usize);
        let ids = &ids[ids.len().saturating_sub(count)..];
        let Some(((alteration, _), by)) = change.alteration.as_ref().zip(by) else {
            return self.dispel(name, ids, blow);
        };
        match alteration {
            Alteration::Stacks => self.shift_stacks(name, ids, by.round(), blow),
            Alteration::Set => {
                self.move_deadlines(name, ids, |_, clock, now| now + span(clock, by).max(0))
            }
            Alteration::Add => self.move_deadlines(name, ids, |old, clock, now| match old {
                FOREVER => FOREVER,
                _ => now + (old - now + span(clock, by).max(-LONGEST)).clamp(0, LONGEST),
            }),
        }
    }

    fn shift_stacks(&mut self, name: Name, ids: &[u64], by: f64, blow: &Blow) {
        let (mut emptied, mut raised) = (Vec::new(), Vec::new());
        for instance in self.get(name).instances.clone().iter().filter(|it| ids.contains(&it.id)) {
            let (id, before) = (instance.id, instance.stacks);
            match whole(f64::from(before) + by, 0, instance.terms.max.max(before)) {
                0 => emptied.push(id),
                stacks if stacks == before => {}
                stacks => {
                    self.set_stacks(name, id, stacks);
                    raised.extend((stacks > before).then_some(id));
                }
            }
        }
        self.dispel(name, &emptied, blow);
        raised.into_iter().for_each(|id| self.react_at_max(name, id, true));
    }

    pub(super) fn set_stacks(&mut self, name: Name, id: u64, stacks: u32) {
        let Some(age) = self.age_of(name, id).filter(|_| stacks > 0) else {
            self.remove_instances(name, |it, _| it.id == id);
            return;
        };
        let (pack, instance) = (self.pack, &mut self.change(name).instances[age]);
        instance.stacks = stacks;
        if let Some(newest) = instance.apart.last().cloned() {
            instance.thin_to(stacks);
            instance.apart.resize(stacks as usize, newest);
            instance.follow_its_stacks();
        }
        let modified = pack.effects[instance.effect].modified().collect();
        self.follow_instances(name, modified);
    }

    fn move_deadlines(
        &mut self,
        name: Name,
        ids: &[u64],
        moved: impl Fn(Ticks, Option<usize>, Ticks) -> Ticks,
    ) {
        let (pack, moment, before) = (self.pack, self.moment, self.get(name).clone());
        for instance in self.change(name).instances.iter_mut().filter(|it| ids.contains(&it.id)) {
            let clock = pack.effects[instance.effect].clock;
            let moved = |old| moved(old, clock, before.time(clock, moment));
            instance.expires = moved(instance.expires);
            instance.apart.iter_mut().for_each(|stack| stack.expires = moved(stack.expires));
        }
        self.expire(name, |it| ids.contains(&it.id));
    }

    /// The last pulses of those among the chosen that are about to expire.
    fn pulse_partly(&mut self, name: Name, is_chosen: &impl Fn(&Instance<'a>) -> bool) {
        if self.is_pulsing_partly {
            return;
        }
        let ids: Vec<_> =
            self.get(name).instances.iter().filter(|it| is_chosen(it)).map(|it| it.id).collect();
        for id in ids {
            let Some(age) = self.age_of(name, id) else { continue };
            let (entity, instance) = (self.get(name), &self.get(name).instances[age]);
            let (effect, now) = (entity.effect_of(instance), entity.time_of(instance, self.moment));
            let has_more = instance.stacks > 1
                && effect.stacking.as_ref().is_some_and(|it| it.expiry == Expiry::One);
            if !effect.pulse.as_ref().is_some_and(|it| it.is_partial)
                || instance.expires > now
                || has_more
            {
                continue;
            }
            let share = instance.share_of_period(instance.next_pulse, now);
            if share > 0.0 && entity.is_active(age) && !entity.is_dead {
                let instance = instance.clone();
                self.is_pulsing_partly = true;
                self.try_pulse(name, &instance, Some(share));
                self.is_pulsing_partly = false;
            }
        }
    }

    /// Ends the stacks and instances, among those chosen, whose time is up.
    pub(super) fn expire(&mut self, name: Name, is_chosen: impl Fn(&Instance<'a>) -> bool) {
        self.pulse_partly(name, &is_chosen);
        let (pack, mut thinned) = (self.pack, None::<Vec<_>>);
        let times = [None, Some(0), Some(1)].map(|clock| self.time(name, clock));
        let now_of =
            |it: &Instance<'a>| times[pack.effects[it.effect].clock.map_or(0, |clock| clock + 1)];
        for instance in self.change(name).instances.iter_mut().filter(|it| is_chosen(it)) {
            let (effect, before) = (&pack.effects[instance.effect], instance.stacks);
            let now = now_of(instance);
            match effect.stacking.as_ref().map(|it| it.expiry) {
                Some(Expiry::One) if instance.expires <= now && before > 1 => {
                    instance.stacks -= 1;
                    instance.expires = now.saturating_add(instance.terms.duration);
                }
                Some(Expiry::Each) if instance.expires > now => {
                    instance.apart.retain(|stack| stack.expires > now);
                    instance.follow_its_stacks();
                }
                _ => {}
            }
            if instance.stacks < before {
                thinned.get_or_insert_default().extend(effect.modified());
            }
        }
        let is_over = |it: &Instance<'a>| is_chosen(it) && it.expires <= now_of(it);
        let ending: Vec<_> = self.get(name).active().filter(|it| is_over(it)).cloned().collect();
        for instance in &ending {
            self.follow_up(name, instance, &pack.effects[instance.effect].on_expire);
        }
        self.remove_instances(name, |instance, _| is_over(instance));
        if let Some(modified) = thinned {
            self.follow_instances(name, modified);
        }
    }
}

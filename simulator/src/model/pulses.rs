//! An instance's pulses.

use abilium::EventKind;

use super::Model;
use super::clocks::rounded_up;
use super::damage::Blow;
use super::effects::{Magnitudes, passed_on};
use super::entity::{Application, Instance};
use super::evaluate::period;
use super::reactions::Sequel;
use super::scene::{Party, Scene};
use crate::content::{Arithmetic, Effect, Formula, Leaf, Pulse};
use crate::facts::Verdict;
use crate::operation::{Name, Ticks};

impl<'a> Model<'a> {
    /// A pulse that falls due, or with a `share` the partial one. A refusal undoes it alone.
    pub(super) fn try_pulse(&mut self, name: Name, instance: &Instance<'a>, share: Option<f64>) {
        let is_unforeseen = self.is_unforeseen(name, instance.id);
        let outer = std::mem::replace(&mut self.is_pulse_unforeseen, is_unforeseen);
        let source = self.party_in_reach(instance.terms.source);
        if let Err(code) =
            self.attempt_with_draws_spent([name; 2], |it| it.pulse(name, instance, &source, share))
        {
            self.note(name, EventKind::PulseRefused, Some(instance.effect)).code = Some(code);
        }
        self.is_pulse_unforeseen = outer;
    }

    fn is_unforeseen(&self, name: Name, id: u64) -> bool {
        let is_due = |it: &Instance<'a>| {
            it.id == id && it.next_pulse.min(it.next_expiry()) <= self.world.now
        };
        self.timed.is_some() && !self.step_start[&name].instances.iter().any(is_due)
    }

    /// Works a live period out again, after the pulse at `now`.
    pub(super) fn follow_period(&mut self, name: Name, id: u64, now: Ticks) {
        let Some(age) = self.age_of(name, id) else { return };
        let instance = self.get(name).instances[age].clone();
        let effect = &self.pack.effects[instance.effect];
        let Some(pulse) = effect.pulse.as_ref().filter(|it| it.has_live_period) else { return };
        let source = if self.is_unforeseen(name, id) {
            self.party_at_hand(instance.terms.source)
        } else {
            self.party_in_reach(instance.terms.source)
        };
        let scene = self.made_live(name, instance.terms.scene().clone(), &source, [&pulse.period]);
        if let Ok(period) = self.work_out(&pulse.period, &scene, name).and_then(period) {
            let instance = &mut self.adjust(name).instances[age];
            instance.period = rounded_up(effect.clock, period);
            instance.next_pulse = now + instance.period;
        }
    }

    /// `source` is what a live pulse can see of another source.
    pub(super) fn pulse(
        &mut self,
        name: Name,
        instance: &Instance<'a>,
        source: &Party<'a>,
        share: Option<f64>,
    ) -> Verdict {
        let lasting = &self.pack.effects[instance.effect];
        let Some(pulse) = &lasting.pulse else { return Ok(()) };
        let effect = &self.pack.effects[pulse.effect];
        self.check_fragments(name, effect)?;
        let mut stacks: Vec<_> = instance.apart.iter().map(|it| (&it.terms, 1)).collect();
        if stacks.is_empty() {
            stacks.push((&instance.terms, instance.stacks));
        }
        // Separate stacks are summed first, and the share is taken of their sum.
        let share = share.unwrap_or(1.0);
        let (of_each, of_sum) = if instance.apart.is_empty() { (share, 1.0) } else { (1.0, share) };
        let mut sum: Option<(Scene<'a>, Magnitudes<'a>)> = None;
        for (terms, count) in stacks {
            let scene = self.scene_of_pulse(name, pulse, terms, source);
            let Some(scene) = self.open(effect, scene, name)? else { continue };

            let mut magnitudes =
                self.magnitudes(effect, &scene, name)?.times(effect, count, of_each);
            sum.iter().for_each(|older| add(&mut magnitudes, &older.1, effect));
            sum = Some((scene, magnitudes));
        }
        let Some((scene, magnitudes)) = sum else { return Ok(()) };
        let magnitudes = magnitudes.times(effect, 1, of_sum);

        let tags = [&effect.tags[..], &lasting.tags].concat();
        let (roll, context) = (scene.roll(), scene.context);
        let blow = Blow {
            tags: tags.clone(),
            context,
            roll,
            drawer: name,
            ..Blow::raw(instance.terms.source)
        };
        self.note(name, EventKind::Pulsed, Some(instance.effect));

        let measures = self.run_instant(name, effect, &magnitudes, &blow)?;
        self.tick(name, instance.effect, &effect.ticks);
        let mut sequel = self.sequel(name, instance, &effect.then);
        sequel.cause.parameters = passed_on(&sequel.cause.parameters, measures);
        self.queue_sequel(name, Sequel { roll, context: tags, is_then: true, ..sequel }, None);
        Ok(())
    }

    fn scene_of_pulse(
        &self,
        name: Name,
        pulse: &Pulse,
        terms: &Application<'a>,
        source: &Party<'a>,
    ) -> Scene<'a> {
        let effect = &self.pack.effects[pulse.effect];
        let scene = terms.scene().clone().within(&effect.tags);
        let formulas = effect.roll.iter().chain(&effect.when).chain(effect.magnitudes());
        if pulse.live { self.made_live(name, scene, source, formulas) } else { scene }
    }

    /// An application's scene, with its parties as they are now.
    fn made_live(
        &self,
        name: Name,
        mut scene: Scene<'a>,
        source: &Party<'a>,
        formulas: impl IntoIterator<Item = &'a Formula>,
    ) -> Scene<'a> {
        if source.entity.is_some() {
            (scene.source, scene.present_source) = (source.clone(), None);
        } else {
            // What depends on both parties stays as it was captured.
            for leaf in formulas.into_iter().flat_map(Formula::leaves).filter(|it| it.is_of_pair())
            {
                let value = scene.read(leaf).expect("it was read on application");
                scene = scene.with(leaf, value);
            }
        }
        Scene { target: self.party(name), ..scene }
    }

    /// What `pending` counts for one stack and one pulse. It is 0 for an effect that it cannot name.
    pub(super) fn foreseen_damage(&self, lasting: &Effect, scene: &Scene<'a>) -> f64 {
        let Some(effect) = lasting.pulse.as_ref().map(|it| &self.pack.effects[it.effect]) else {
            return 0.0;
        };
        let formulas = effect.roll.iter().chain(&effect.when).chain(effect.magnitudes());
        if formulas.flat_map(Formula::leaves).any(Leaf::is_random) {
            return 0.0;
        }
        let mut scene = scene.clone().within(&effect.tags);
        if let Some(roll) = &effect.roll {
            let Ok(roll) = scene.value(roll) else { return 0.0 };
            scene = scene.with(Leaf::Roll, roll);
        }
        if !effect.when.iter().all(|when| scene.value(when).is_ok_and(|it| it != 0.0)) {
            return 0.0;
        }
        let amounts =
            effect.damage.iter().map(|part| scene.clone().within(&part.tags).value(&part.amount));
        amounts.map(|amount| amount.map(|it| it.max(0.0))).sum::<Result<f64, _>>().unwrap_or(0.0)
    }
}

/// Adds what older stacks come to. What counts only once stays the newer's.
fn add(newer: &mut Magnitudes<'_>, older: &Magnitudes<'_>, effect: &Effect) {
    for ((newer, older), modifier) in
        newer.modifiers.iter_mut().zip(&older.modifiers).zip(&effect.modifiers)
    {
        match modifier.arithmetic {
            Arithmetic::Add | Arithmetic::Percent => *newer += older,
            Arithmetic::Multiply => *newer *= older,
            Arithmetic::Set => {}
        }
    }
    newer
        .damage
        .iter_mut()
        .zip(&older.damage)
        .for_each(|(newer, older)| newer.amount += older.amount);
    newer.heal = newer.heal.zip(older.heal).map(|(newer, older)| newer + older);
}

//! Adds clocks, ends, summons, shares and the host's part to a pack that has the composing keys.

use super::composing::words_of;
use super::words::{Words, call};
use super::{Author, Dice};
use crate::content::*;

/// Which of these a pack has. Each is drawn apart, so that one is met both alone and with the rest.
#[derive(Clone, Copy, Default)]
pub struct Topics {
    pub areas: bool,
    pub summons: bool,
    pub host: bool,
    clocks: bool,
    ends: bool,
    haste: bool,
    shares: bool,
}

impl Topics {
    pub fn draw(dice: &mut Dice) -> Self {
        let share = dice.pick(&[0.3, 0.6, 1.0]);
        let [areas, summons, host, clocks, ends, haste, shares] =
            std::array::from_fn(|_| dice.chance(share));
        Self { areas, summons, host, clocks, ends, haste, shares }
    }
}

impl Author<'_> {
    pub(super) fn add_topics(&mut self) {
        let Topics { summons, host, clocks, ends, haste, shares, .. } = self.topics;
        if clocks {
            self.add_clocks();
        }
        if ends {
            self.edit_effects(|it| it.duration.is_some(), Self::add_end);
        }
        if haste {
            self.edit_effects(|it| it.pulse.is_some(), Self::add_haste);
        }
        if shares {
            self.add_shares();
        }
        if summons {
            self.add_summons();
        }
        if host {
            self.add_holds();
            self.edit_effects(|it| it.duration.is_some(), Self::add_signal);
        }
    }

    fn clock(&mut self) -> Option<usize> {
        self.dice.chance(0.45).then(|| self.dice.below(names::CLOCKS))
    }

    fn add_clocks(&mut self) {
        self.edit_effects(|it| it.duration.is_some(), |author, it| it.clock = author.clock());
        self.edit_effects(
            |it| it.duration.is_none(),
            |author, it| {
                if author.dice.chance(0.4) {
                    it.ticks = author.dice.some_of((0..names::CLOCKS).collect(), 2);
                }
            },
        );
        for index in 0..self.pack.abilities.len() {
            self.pack.abilities[index].clock = self.clock();
        }
    }

    fn add_end(&mut self, effect: &mut Effect) {
        if self.dice.chance(0.4) {
            effect.on_end = vec![Entry::of(self.some_effect())];
            let words = Words { hit: false, ..words_of(effect) };
            self.enrich_all(&mut effect.on_end, words);
        }
    }

    fn add_haste(&mut self, effect: &mut Effect) {
        let is_apart = effect.stacking.as_ref().is_some_and(|it| it.expiry == Expiry::Each);
        let words = Words { hit: false, ..words_of(effect) };
        let pulse = effect.pulse.as_mut().expect("it was chosen for its pulse");
        pulse.is_partial = self.dice.chance(0.6);
        if !is_apart && self.dice.chance(0.5) {
            let haste = call(
                Function::Clamp,
                [self.quantity(words), Formula::Number(0.5), Formula::Number(3.0)],
            );
            let [none, usual] = [0.0, self.dice.seconds()].map(Formula::Number);
            let hasted = call(Function::Divide, [usual, haste]);
            pulse.period = if self.dice.chance(0.2) {
                call(Function::If, [self.test(words), hasted, none])
            } else {
                hasted
            };
            pulse.has_live_period = true;
        }
    }

    fn add_shares(&mut self) {
        for (index, attribute) in self.pack.attributes.iter_mut().enumerate().skip(1) {
            if attribute.formula.is_none() && self.dice.chance(0.5) {
                attribute.max = Some(Bound::Attribute(self.dice.below(index)));
                attribute.keeps_share = true;
            }
        }
    }

    fn add_summons(&mut self) {
        let pulses: Vec<_> =
            self.pack.effects.iter().flat_map(|it| &it.pulse).map(|it| it.effect).collect();
        for index in 0..self.pack.effects.len() {
            let effect = &self.pack.effects[index];
            if effect.duration.is_some() || pulses.contains(&index) || self.dice.chance(0.5) {
                continue;
            }
            let summon = Some(self.summon(words_of(effect)));
            let is_all = self.dice.chance(0.4);
            let effect = &mut self.pack.effects[index];
            if is_all {
                *effect = Effect {
                    tags: effect.tags.clone(),
                    roll: effect.roll.take(),
                    then: effect.then.clone(),
                    ..Effect::default()
                };
            }
            effect.summon = summon;
        }
        for template in &mut self.pack.templates[1..] {
            template.is_untargetable = self.dice.chance(0.25);
        }
        self.pack.templates.iter_mut().for_each(|it| it.credits_owner = self.dice.chance(0.5));
    }

    fn summon(&mut self, words: Words) -> Summon {
        let can_die = self.pack.death.is_some();
        Summon {
            template: self.dice.below(self.pack.templates.len()),
            count: self.dice.chance(0.3).then(|| self.among([-1.0, 1.0, 2.0], words)),
            duration: (can_die && self.dice.chance(0.6))
                .then(|| self.among([0.0, 1.0, 4.0], words)),
            max: (can_die && self.dice.chance(0.6)).then(|| self.among([0.0, 1.0, 2.0], words)),
            is_at_aim: self.dice.chance(0.4),
        }
    }

    fn add_holds(&mut self) {
        let words = Words::PARTIES;
        for index in 0..self.pack.abilities.len() {
            if !self.pack.abilities[index].usable_while_busy && self.dice.chance(0.4) {
                let min = self.dice.chance(0.6).then(|| self.among([-1.0, 0.5, 1.0], words));
                let max = self.dice.chance(0.7).then(|| self.among([0.0, 1.0, 3.0], words));
                let ability = &mut self.pack.abilities[index];
                (ability.cast, ability.hold) = (None, Some(Hold { min, max }));
            }
        }
    }

    fn add_signal(&mut self, effect: &mut Effect) {
        if effect.triggers.len() < 4 && self.dice.chance(0.5) {
            let mut response = Response { tag: Some(self.tag()), ..self.plain_response() };
            let words = Words { hit: false, ..words_of(effect).without_random() };
            self.enrich_response(&mut response, words, true);
            effect.triggers.push(Trigger { on: Occasion::Signal, response });
        }
    }
}

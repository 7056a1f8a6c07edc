//! Random effects.

use super::Author;
use super::formulas::Scope;
use crate::content::{
    Arithmetic, Effect, Entry, Expiry, Formula, Modifier, Occasion, Part, Pulse, Recipient,
    Refresh, Response, Stacking, Trigger,
};

impl Author<'_> {
    pub(super) fn write_effects(&mut self) {
        let (instant, persistent) = (self.dice.between(3, 7), self.size((3, 8), 12));
        // Every pack with health has one plain hit, for the quick paths.
        let damage = self.pack.death.map(|_| self.hit(None)).unwrap_or_default();
        self.pack.effects.push(Effect { damage, ..Effect::default() });
        for _ in 1..instant {
            let effect = self.instant();
            self.pack.effects.push(effect);
        }
        for _ in 0..persistent {
            let effect = self.persistent(instant, instant + persistent);
            self.pack.effects.push(effect);
        }
        self.break_pausing_cycles();
    }

    fn any_effect(&mut self) -> Effect {
        Effect {
            tags: self.tags(0.6),
            blocked_by: self.tags(0.12),
            cleanse: self.tags(0.15),
            ..Effect::default()
        }
    }

    fn hit(&mut self, damage_type: Option<usize>) -> Vec<Part> {
        vec![Part { amount: self.amount(Scope::Effect), damage_type, tags: Vec::new() }]
    }

    fn instant(&mut self) -> Effect {
        let health = self.pack.health();
        let is_hit = health.is_some() && self.dice.chance(0.55);
        let mut effect = Effect {
            add_tags: self.tags_to_give(0.2),
            remove_tags: self.tags_to_give(0.07),
            ..self.any_effect()
        };
        if !is_hit || self.often(0.3) {
            effect.modifiers = self.modifiers(self.writable(), 3);
        }
        if is_hit {
            let types = self.pack.damage_types.len();
            let damage_type = self.maybe(0.5, |author| author.dice.below(types));
            effect.damage = self.hit(damage_type);
        }
        if let Some(health) = health.filter(|_| self.dice.chance(0.13)) {
            let arithmetic = self.dice.pick(&[Arithmetic::Add, Arithmetic::Set]);
            let magnitude = self.number_or_formula(40.0, Scope::Effect);
            effect.modifiers.push(Modifier::new(health, arithmetic, magnitude));
            effect.revives = true;
        }
        effect
    }

    fn modifiers(&mut self, attributes: Vec<usize>, most: usize) -> Vec<Modifier> {
        use Arithmetic::*;
        let modifier = |author: &mut Self| {
            let arithmetic = author.dice.pick(&[Add, Add, Add, Percent, Percent, Multiply, Set]);
            let number = match arithmetic {
                Multiply => author.dice.pick(&[0.0, 0.5, 0.9, 1.1, 1.5, 2.0, -1.0]),
                _ => author.dice.signed(),
            };
            let magnitude = author.number_or_formula(number, Scope::Effect);
            Modifier::new(author.dice.pick(&attributes), arithmetic, magnitude)
        };
        (0..self.dice.between(1, most)).map(|_| modifier(self)).collect()
    }

    /// The first `instant` of the pack's `total` effects are instant.
    fn persistent(&mut self, instant: usize, total: usize) -> Effect {
        let is_endless = self.dice.chance(0.25);
        let mut effect = Effect {
            duration: Some(if is_endless {
                Formula::Number(f64::INFINITY)
            } else {
                self.time(Scope::Effect)
            }),
            pulse: self.dice.chance(0.5).then(|| self.pulse(instant)),
            grant_tags: self.tags_to_give(0.5),
            immunity: self.tags(0.12),
            paused_by: self.tags(0.35),
            exclusive: self.maybe(0.3, |it| {
                (it.dice.below(2), Formula::Number(it.dice.pick(&[-1.0, 0.0, 0.0, 1.0, 2.0])))
            }),
            stacking: self.dice.chance(0.5).then(|| self.stacking()),
            survives_death: self.often(0.25),
            ..self.any_effect()
        };
        if effect.pulse.is_none() || self.often(0.5) {
            let all = 0..self.pack.attributes.len();
            let attributes = all.filter(|index| Some(*index) != self.pack.health()).collect();
            effect.modifiers = self.modifiers(attributes, if self.is_crowded { 16 } else { 3 });
        }
        if self.dice.chance(self.trigger_chance) {
            let count = self.dice.pick(&[1, 1, 1, 2, 2, 4]);
            effect.triggers = (0..count).map(|_| self.trigger(total)).collect();
        }
        effect
    }

    fn pulse(&mut self, instant: usize) -> Pulse {
        Pulse {
            period: match self.time(Scope::Effect) {
                Formula::Number(seconds) if seconds > 1.0 => Formula::Number(seconds / 4.0),
                period => period,
            },
            effect: if self.dice.chance(0.3) { 0 } else { self.dice.below(instant) },
            inline: self.dice.chance(0.5),
            on_apply: self.often(0.3),
            live: self.often(0.4),
            has_live_period: false,
            is_partial: false,
        }
    }

    fn stacking(&mut self) -> Stacking {
        use Refresh::*;
        Stacking {
            by_source: self.dice.chance(0.4),
            max: Formula::Number(self.dice.pick(&[1.0, 2.0, 3.0, 3.0, 5.0])),
            duration: self.dice.pick(&[Reset, Keep, Extend, Pandemic]),
            resets_period: self.dice.chance(0.4),
            expiry: if self.dice.chance(0.4) { Expiry::One } else { Expiry::All },
            refuses_at_max: self.dice.chance(0.3),
            max_holders: None,
        }
    }

    fn trigger(&mut self, effects: usize) -> Trigger {
        use Occasion::*;
        Trigger {
            on: self.dice.pick(&[
                Damaged,
                Damaged,
                DealtDamage,
                DealtDamage,
                Killed,
                Died,
                Activated,
            ]),
            response: Response {
                apply: vec![Entry::of(self.dice.below(effects))],
                to: if self.dice.chance(0.5) { Recipient::Other } else { Recipient::Holder },
                cooldown: self.dice.chance(0.3).then(|| Formula::Number(self.dice.seconds())),
                ..Response::default()
            },
        }
    }

    /// Gives each effect a level, the same for rivals, and lets only lower levels pause it.
    fn break_pausing_cycles(&mut self) {
        let mut level = |effect: &Effect| match effect.exclusive {
            Some((group, _)) => 1 + 2 * group,
            None => self.dice.below(5),
        };
        let levels: Vec<_> = self.pack.effects.iter().map(&mut level).collect();
        let pack = self.pack.clone();
        for (effect, level) in self.pack.effects.iter_mut().zip(&levels) {
            let later = || pack.effects.iter().zip(&levels).filter(|(_, other)| *other >= level);
            let is_safe =
                |tag| !later().any(|(other, _)| pack.any_matches(&other.grant_tags, &[tag]));
            effect.paused_by.retain(|tag| is_safe(*tag));
        }
    }
}

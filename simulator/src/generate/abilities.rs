//! Random abilities.

use super::Author;
use super::formulas::Scope;
use crate::content::{Ability, Channel, Comparison, Entry, Formula, Requirement, TagGate, names};

impl Author<'_> {
    pub(super) fn write_abilities(&mut self) {
        for index in 0..self.size((2, 6), 22) {
            let ability = if self.is_crowded && index < 14 {
                let group =
                    Some((index % names::GROUPS, Formula::Number(4.0 * self.dice.seconds())));
                Ability { group, ..Ability::default() }
            } else {
                self.ability()
            };
            self.pack.abilities.push(ability);
        }
    }

    fn ability(&mut self) -> Ability {
        let cast = self.dice.chance(0.3).then(|| self.time_or_none());
        let channel = self.dice.chance(0.25).then(|| self.channel());
        let payers = self.dice.some_of(self.writable(), 2);
        let costs = payers.into_iter().map(|payer| (payer, self.amount(Scope::Ability))).collect();
        let given = (0..2).filter(|_| self.dice.chance(0.6)).collect::<Vec<_>>();
        let effects = || (0..self.pack.effects.len()).collect::<Vec<_>>();
        let (own, theirs) = (effects(), effects());
        Ability {
            parameters: given.into_iter().map(|name| (name, self.dice.number())).collect(),
            costs: if self.dice.chance(0.45) { costs } else { Vec::new() },
            cooldown: self.dice.chance(0.45).then(|| self.time_or_none()),
            group: self.maybe(0.3, |author| (author.dice.below(2), author.time_or_none())),
            charges: self.maybe(0.3, |it| {
                (
                    Formula::Number(it.dice.pick(&[1.0, 2.0, 3.0])),
                    Formula::Number(it.dice.seconds()),
                )
            }),
            usable_while_busy: cast.is_none() && channel.is_none() && self.dice.chance(0.3),
            cast,
            channel,
            on_self: self.effects(0.4, &own),
            on_target: self.effects(0.75, &theirs),
            requires: self.maybe(0.2, Self::requirement).into_iter().collect(),
            source_tags: self.gate(),
            target_tags: self.gate(),
            interrupted_by: self.tags(0.3),
            range: self.maybe(0.3, |author| Formula::Number(author.dice.pick(&[5.0, 10.0, 30.0]))),
            requires_target: self.often(0.15),
            allow_self: self.dice.chance(0.4),
            ..Ability::default()
        }
    }

    fn time_or_none(&mut self) -> Formula {
        if self.dice.chance(0.05) { Formula::Number(0.0) } else { self.time(Scope::Ability) }
    }

    fn effects(&mut self, chance: f64, choices: &[usize]) -> Vec<Entry> {
        let count = if self.dice.chance(chance) { self.dice.pick(&[1, 1, 1, 2, 2, 3]) } else { 0 };
        (0..count).map(|_| Entry::of(self.dice.pick(choices))).collect()
    }

    fn channel(&mut self) -> Channel {
        let effects = self.pack.effects.iter().enumerate();
        let instant: Vec<_> = effects.filter(|it| it.1.duration.is_none()).map(|it| it.0).collect();
        Channel {
            duration: self.time(Scope::Ability),
            period: match self.time(Scope::Ability) {
                Formula::Number(seconds) if seconds > 0.5 => Formula::Number(seconds / 4.0),
                period => period,
            },
            on_self: self.effects(0.4, &instant),
            on_target: self.effects(0.7, &instant),
        }
    }

    fn gate(&mut self) -> TagGate {
        TagGate { required: self.tags(0.06), blocked: self.tags(0.12) }
    }

    fn requirement(&mut self) -> Requirement {
        use Comparison::*;
        let tolerance = self.dice.pick(&[0.0, 0.5, 50.0]);
        let comparisons = [Less, AtMost, Greater, AtLeast, Equal(tolerance), Unequal(tolerance)];
        Requirement {
            left: self.formula(Scope::Ability),
            comparison: self.dice.pick(&comparisons),
            right: self.amount(Scope::Ability),
        }
    }
}

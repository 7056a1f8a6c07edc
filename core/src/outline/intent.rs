//! Guesses whom an ability is meant for.

use std::cmp::Ordering;

use crate::catalog::{
    Ability, Effect, Instant, Modifier, Occasion, Operation, Persistent, Recipient, TimerChange,
};
use crate::formula::{Formula, Input, Scope};
use crate::{Affects, Catalog, Id, TagId};

/// What an ability seems to do to its target: a guess for bots, not a rule.
///
/// `affects` decides it where it is set. Otherwise damage, lowered attributes and tags that block
/// abilities count as harm, and their opposites as help.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Intent {
    /// It is for friends.
    Helps,
    /// It is for foes.
    Harms,
    /// It has no target effects, or they do neither.
    Neutral,
}

/// Damage outweighs the side effects that come with it.
const DAMAGE: i64 = 4;

pub fn intents(catalog: &Catalog) -> Vec<Intent> {
    let judge = Judge { catalog, hindering: hindering_tags(catalog) };
    let own: Vec<i64> = catalog.effects.iter().map(|effect| judge.effect(effect)).collect();
    // A bomb or a chill is judged by what it turns into as well.
    let score = |effect: &Effect| {
        let follows = |it: &Persistent| {
            it.on_max.map(|it| it.apply).into_iter().chain([it.on_expire, it.on_end])
        };
        let lists = effect.persistent().into_iter().flat_map(follows).chain([effect.then()]);
        let entries = lists.flat_map(|list| &catalog[list]).filter(|it| it.to == Recipient::Target);
        let ids = entries.map(|it| it.effect).chain([effect.id]);
        ids.map(|id| own[id.index()]).sum::<i64>()
    };
    let intent = |ability: &Ability| {
        let channel = ability.channel.iter().flat_map(|channel| &channel.effects.on_target);
        let listed = ability.effects.on_target.iter().chain(channel);
        let listed =
            listed.filter(|it| it.entry.is_none_or(|id| catalog[id].to == Recipient::Target));
        let total: i64 = listed.map(|listed| score(&catalog[listed.effect])).sum();
        match (ability.affects, total.cmp(&0)) {
            (Affects::Allies, _) | (Affects::Any, Ordering::Greater) => Intent::Helps,
            (Affects::Foes, _) | (Affects::Any, Ordering::Less) => Intent::Harms,
            _ => Intent::Neutral,
        }
    };
    catalog.abilities.iter().map(intent).collect()
}

/// Whether holding each tag stops some ability.
fn hindering_tags(catalog: &Catalog) -> Vec<bool> {
    let mut hindering = vec![false; catalog.tags.len()];
    for ability in &catalog.abilities {
        for query in ability.source_tags.blocked.iter().chain(&ability.interrupted_by) {
            if !hindering[query.tag.index()] {
                hindering[query.tag.index()..=query.last.into()].fill(true);
            }
        }
    }
    hindering
}

struct Judge<'c> {
    catalog: &'c Catalog,
    hindering: Vec<bool>,
}

impl Judge<'_> {
    fn effect(&self, effect: &Effect) -> i64 {
        let instant = effect.instant().map_or(0, |it| self.instant(it));
        instant + effect.persistent().map_or(0, |it| self.persistent(it))
    }

    fn instant(&self, effect: &Instant) -> i64 {
        let timers = effect.cooldowns.iter().map(|it| match it.change {
            TimerChange::Charges => self.compare(&it.amount, 0.0),
            _ if self.compare(&it.amount, 0.0) > 0 => -1,
            _ => 1,
        });
        DAMAGE
            * (2 * i64::from(effect.revives) + i64::from(effect.heal.is_some())
                - i64::from(!effect.damage.is_empty()))
            + i64::from(!effect.cleanse.is_empty())
            + self.modifiers(&effect.modifiers)
            + self.hindrances(&effect.remove_tags)
            - self.hindrances(&effect.add_tags)
            + timers.sum::<i64>()
    }

    fn persistent(&self, effect: &Persistent) -> i64 {
        let boons = [
            effect.absorb.is_some(),
            !effect.immunity.is_empty(),
            effect
                .triggers
                .iter()
                .any(|it| matches!(it.on, Occasion::IncomingDamage | Occasion::IncomingEffect)),
            !effect.cleanse.is_empty(),
            !effect.grant_abilities.is_empty(),
        ];
        boons.into_iter().map(i64::from).sum::<i64>()
            + effect.pulse.as_ref().map_or(0, |pulse| self.instant(pulse))
            + self.modifiers(&effect.modifiers)
            - 2 * self.hindrances(&effect.grant_tags)
    }

    fn hindrances(&self, tags: &[TagId]) -> i64 {
        tags.iter().any(|tag| self.hindering[tag.index()]).into()
    }

    fn modifiers(&self, modifiers: &[Modifier]) -> i64 {
        let score = |modifier: &Modifier| {
            let unchanged = match modifier.operation {
                Operation::Add | Operation::Percent => 0.0,
                Operation::Multiply => 1.0,
                Operation::Set => self.catalog[modifier.attribute].default,
            };
            let is_health = self.catalog.death.is_some_and(|it| it.health == modifier.attribute);
            self.compare(&modifier.magnitude, unchanged) * if is_health { DAMAGE } else { 1 }
        };
        modifiers.iter().map(score).sum()
    }

    /// Whether a formula's typical value is above (1) or below (-1) `other`.
    fn compare(&self, formula: &Formula, other: f64) -> i64 {
        formula.evaluate(&mut Typical(self.catalog)).partial_cmp(&other).map_or(0, |it| it as i64)
    }
}

/// Gives attributes their defaults, but at least 1, and 1 for everything else.
struct Typical<'c>(&'c Catalog);

impl Scope for Typical<'_> {
    fn input(&mut self, input: Input) -> f64 {
        if let Input::Attribute(_, id) | Input::Owner(id, _) = input {
            self.0[id].default.max(1.0)
        } else {
            1.0
        }
    }

    fn local(&mut self, _: u8) -> f64 {
        1.0
    }

    fn random(&mut self) -> f64 {
        0.5
    }
}

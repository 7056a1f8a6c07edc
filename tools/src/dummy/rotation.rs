//! A priority list, and when an ability in it is worth using again.

use abilium::hecs::Entity;
use abilium::{
    AbilityId, Activation, ActiveEffect, Catalog, EffectId, EntityView, Quantity, Subject, Time,
    View,
};

use super::Error;
use crate::battle::{Mark, Tactic};

/// An effect that stacks is renewed this long before it ends, so that it keeps its stacks.
const MARGIN: Time = Time::from_millis(1000);

#[derive(Clone, Copy, PartialEq)]
enum Rule {
    Always,
    /// Only when what it leaves behind has ended.
    Maintain,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    tactic: Tactic,
    /// `None` goes by what the ability does.
    rule: Option<Rule>,
}

impl Entry {
    fn of(catalog: &Catalog, ability: AbilityId, rule: Option<Rule>) -> Option<Self> {
        Some(Self { tactic: Tactic::of(catalog, ability)?, rule })
    }

    pub fn ability(&self) -> AbilityId {
        self.tactic.ability
    }
}

pub(super) fn parse(catalog: &Catalog, words: &[String]) -> Result<Vec<Entry>, Error> {
    let mut entries: Vec<Entry> = Vec::new();
    for word in words.iter().map(|word| word.trim()) {
        // A name can have a colon in it too.
        let (name, rule) = match word.rsplit_once(':').filter(|_| catalog.ability(word).is_err()) {
            Some((name, rule)) => match &*rule.trim().to_ascii_lowercase() {
                "always" => (name, Some(Rule::Always)),
                "maintain" => (name, Some(Rule::Maintain)),
                _ => return Err(Error::UnknownRule(rule.to_owned())),
            },
            None => (word, None),
        };
        let ability = catalog.ability(name.trim())?;
        if entries.iter().any(|it| it.ability() == ability) {
            return Err(Error::Repeated(catalog.name(ability).unwrap_or(name).to_owned()));
        }
        entries.extend(Entry::of(catalog, ability, rule));
    }
    Ok(entries)
}

/// Its template's abilities as they were written, and then those that its effects lend it.
pub(super) fn of_unit(catalog: &Catalog, unit: EntityView<'_>) -> Vec<Entry> {
    let own = catalog.template_info(unit.template()).map_or(&[][..], |it| it.abilities());
    let lent = unit.grants().map(|grant| grant.ability).filter(|it| !own.contains(it));
    own.iter().copied().chain(lent).filter_map(|it| Entry::of(catalog, it, None)).collect()
}

/// One unit's use of one entry.
pub(super) struct Habit {
    pub tactic: Tactic,
    pub activation: Activation,
    /// Whether it waits for its effects to end, and whether for its summons to.
    keeps_effects: bool,
    pub keeps_summons: bool,
    /// Its lasting effects that damage the target.
    dots: Vec<EffectId>,
    pub not_before: Time,
}

impl Habit {
    pub fn new(
        catalog: &Catalog,
        view: &View<'_>,
        entry: Entry,
        [user, dummy]: [Entity; 2],
    ) -> Self {
        let Entry { tactic, rule } = entry;
        let is_for_foes = matches!(tactic.mark, Mark::Foe | Mark::Nobody);
        let activation = tactic.aimed_at(if is_for_foes { dummy } else { user });
        let (mut at_once, mut over_time, mut dots) = (0.0, 0.0, Vec::new());
        let tooltip = view.tooltip(user, activation.clone());
        for line in tooltip.iter().flat_map(|it| it.lines()) {
            if line.recipient != Subject::Target || !matches!(line.quantity, Quantity::Damage(_)) {
                continue;
            }
            // Nothing for ever is nothing, and `max` drops the NaN.
            let damage = (line.amount.usual * line.times.usual).max(0.0);
            if catalog.effect_info(line.effect).is_some_and(|it| it.is_persistent()) {
                over_time += damage;
                dots.push(line.effect);
            } else {
                at_once += damage;
            }
        }
        let is_strike = at_once > 0.0 && at_once >= over_time;
        let has_charges = catalog.ability_info(tactic.ability).and_then(|it| it.max_charges());
        let is_rationed = tactic.has_cooldown || has_charges.is_some();
        let keeps = |by_default: bool| rule.map_or(by_default, |it| it == Rule::Maintain);
        Self {
            tactic,
            activation,
            keeps_effects: tactic.is_toggle || keeps(!is_strike),
            keeps_summons: keeps(!is_strike && !is_rationed),
            dots,
            not_before: Time::ZERO,
        }
    }

    /// The effect that makes another use pointless for now, and how long that will be so.
    pub fn waits_for(
        &self,
        user: EntityView<'_>,
        dummy: EntityView<'_>,
    ) -> Option<(EffectId, Time)> {
        if !self.keeps_effects {
            return None;
        }
        let is_toggle = self.tactic.is_toggle;
        let is_its = |it: &ActiveEffect| {
            if self.dots.is_empty() || is_toggle {
                it.ability == Some(self.tactic.ability)
            } else {
                self.dots.contains(&it.effect)
            }
        };
        let wait = |it: ActiveEffect| match it.max_stacks {
            most if most == 1 || is_toggle => it.remaining,
            most if it.stacks < most => Time::ZERO,
            _ => it.remaining - MARGIN.min(Time::from_ticks(it.length.ticks() / 2)),
        };
        // A toggle is on for as long as its user holds its effect.
        let on_dummy = dummy.effects().filter(|_| !is_toggle);
        (user.effects().chain(on_dummy))
            .filter(|it| it.source == user.id() && is_its(it))
            .map(|it| (it.effect, wait(it)))
            .filter(|(_, wait)| *wait > Time::ZERO)
            .max_by_key(|(_, wait)| *wait)
    }
}

//! What compiled formulas read.

use std::collections::HashSet;

use crate::catalog::{Ability, Area, Entry, Instant, Persistent, Summon};
use crate::formula::{Formula, Input, TagContext};
use crate::{Catalog, Subject};

/// A formula, with the context in which it reads attributes.
pub type Placed<'f> = (&'f Formula, Option<TagContext>);

/// Distinct inputs, in the order in which they were first added.
#[derive(Default)]
pub struct Inputs {
    pub list: Vec<Input>,
    seen: HashSet<Input>,
}

impl Inputs {
    /// As the formulas spell them.
    pub fn of<'f>(formulas: impl IntoIterator<Item = &'f Formula>) -> Self {
        let mut inputs = Self::default();
        formulas.into_iter().for_each(|formula| inputs.add_formula(formula, |input| input));
        inputs
    }

    /// As they are read in their contexts.
    pub fn placed<'f>(catalog: &Catalog, formulas: impl IntoIterator<Item = Placed<'f>>) -> Self {
        let mut inputs = Self::default();
        for (formula, context) in formulas {
            inputs.add_formula(formula, |input| catalog.scoped(input, context));
        }
        inputs
    }

    fn add_formula(&mut self, formula: &Formula, scoped: impl Fn(Input) -> Input) {
        formula.walk(&mut |part| {
            if let Formula::Input(input) = part {
                self.add(scoped(*input));
            }
        });
    }

    /// Returns whether it is new.
    pub fn add(&mut self, input: Input) -> bool {
        let is_new = self.seen.insert(input);
        if is_new {
            self.list.push(input);
        }
        is_new
    }

    pub fn add_all(&mut self, inputs: impl IntoIterator<Item = Input>) {
        inputs.into_iter().for_each(|input| _ = self.add(input));
    }

    /// Those that read one party.
    pub fn reading(&self, subject: Subject) -> impl Iterator<Item = Input> {
        self.list.iter().copied().filter(move |input| input.subject() == Some(subject))
    }

    pub(super) fn of_source_alone(self) -> impl Iterator<Item = Input> {
        self.list.into_iter().filter(|input| input.is_of_source_alone())
    }
}

/// Without those of its `then`.
pub(super) fn instant_formulas(effect: &Instant) -> impl Iterator<Item = Placed<'_>> {
    let own = |formula| (formula, Some(effect.context));
    let before = (effect.lets.iter().map(|it| &it.formula))
        .chain(&effect.when)
        .chain(effect.modifiers.iter().map(|it| &it.magnitude));
    let after = (effect.cooldowns.iter().map(|it| &it.amount))
        .chain(&effect.heal)
        .chain(effect.summon.iter().flat_map(Summon::formulas))
        .chain(effect.instances.iter().flat_map(|it| it.count.iter().chain([&it.amount])));
    let damage = effect.damage.iter().map(|part| (&part.amount, Some(part.context)));
    before.map(own).chain(damage).chain(after.map(own))
}

/// The formulas that are worked out once, on application.
pub(super) fn application_formulas(effect: &Persistent) -> impl Iterator<Item = Placed<'_>> {
    (effect.lets.iter().map(|it| &it.formula))
        .chain(&effect.when)
        .chain(&effect.duration)
        .chain(&effect.period)
        .chain(effect.modifiers.iter().filter(|it| !it.live).map(|it| &it.magnitude))
        .chain(effect.absorb.iter().map(|it| &it.amount))
        .chain(effect.exclusive.iter().map(|it| &it.strength))
        .chain(effect.stacking.iter().map(|it| &it.max))
        .map(|formula| (formula, Some(effect.context)))
}

pub fn entry_formulas<'e>(
    entries: impl IntoIterator<Item = &'e Entry>,
) -> impl Iterator<Item = Placed<'e>> {
    entries.into_iter().flat_map(|entry| entry.formulas().map(|it| (it, Some(entry.context))))
}

/// Those with which their areas choose.
pub(super) fn entry_choices<'e>(
    entries: impl IntoIterator<Item = &'e Entry>,
) -> impl Iterator<Item = Placed<'e>> {
    entries
        .into_iter()
        .flat_map(|entry| entry.choices().map(|it| (it, Some(entry.choice_context()))))
}

/// Those of an instance's triggers, intercepts and aura, without those of their entries.
pub(super) fn reaction_formulas(effect: &Persistent) -> impl Iterator<Item = &Formula> {
    let areas =
        effect.triggers.iter().flat_map(|it| &it.area).chain(effect.aura.iter().map(|it| &it.area));
    effect
        .triggers
        .iter()
        .flat_map(|it| it.formulas())
        .chain(areas.flat_map(|it| it.formulas().into_iter().chain(it.choices())))
}

/// An ability's own formulas, without those of its effects and its target entries, or those that choose.
pub(super) fn ability_formulas<'a>(
    catalog: &'a Catalog,
    ability: &'a Ability,
) -> impl Iterator<Item = &'a Formula> {
    let lists = ability.channel.iter().map(|it| &it.effects).chain([&ability.effects]);
    let on_self = lists.flat_map(|it| &it.on_self).filter_map(|it| it.entry);
    (ability.costs.iter().map(|cost| &cost.amount))
        .chain(&ability.cooldown)
        .chain(&ability.cast)
        .chain(&ability.hold)
        .chain(ability.group.iter().map(|group| &group.cooldown))
        .chain(ability.channel.iter().flat_map(|it| [&it.duration, &it.period]))
        .chain(ability.requires.iter().flat_map(|it| [&it.observed, &it.required]))
        .chain(&ability.range)
        .chain(ability.area.iter().flat_map(Area::formulas))
        .chain(on_self.flat_map(|id| catalog[id].formulas()))
}

//! What compiled formulas read.

use std::collections::HashSet;

use crate::catalog::{Ability, Instant, Persistent};
use crate::formula::{Formula, Input};
use crate::{Id, Subject};

/// Distinct inputs, in the order in which they were first added.
#[derive(Default)]
pub(super) struct Inputs {
    pub list: Vec<Input>,
    seen: HashSet<(u8, Option<Subject>, usize)>,
}

impl Inputs {
    pub fn of<'f>(formulas: impl IntoIterator<Item = &'f Formula>) -> Self {
        let mut inputs = Self::default();
        for formula in formulas {
            formula.walk(&mut |part| {
                if let Formula::Input(input) = part {
                    inputs.add(*input);
                }
            });
        }
        inputs
    }

    /// Returns whether it is new.
    pub fn add(&mut self, input: Input) -> bool {
        let (sort, index) = match input {
            Input::Attribute(_, id) => (0, id.index()),
            Input::Has(_, query) => (1, query.tag.index()),
            Input::Stacks(_, id) => (2, id.index()),
            Input::Parameter(id) => (3, id.index()),
            Input::OuterLet(index) => (4, index.into()),
        };
        let is_new = self.seen.insert((sort, input.subject(), index));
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
}

pub(super) fn instant_formulas(effect: &Instant) -> impl Iterator<Item = &Formula> {
    (effect.lets.iter().map(|it| &it.formula))
        .chain(effect.modifiers.iter().map(|it| &it.magnitude))
        .chain(&effect.damage)
        .chain(effect.cooldowns.iter().map(|it| &it.amount))
}

/// The formulas that are worked out once, on application.
pub(super) fn application_formulas(effect: &Persistent) -> impl Iterator<Item = &Formula> {
    (effect.lets.iter().map(|it| &it.formula))
        .chain(&effect.duration)
        .chain(&effect.period)
        .chain(effect.modifiers.iter().filter(|it| !it.live).map(|it| &it.magnitude))
        .chain(effect.absorb.iter().map(|it| &it.amount))
}

/// An ability's own formulas, without those of its effects.
pub(super) fn ability_formulas(ability: &Ability) -> impl Iterator<Item = &Formula> {
    (ability.costs.iter().map(|cost| &cost.amount))
        .chain(&ability.cooldown)
        .chain(&ability.cast)
        .chain(ability.group.iter().map(|group| &group.cooldown))
        .chain(ability.channel.iter().flat_map(|it| [&it.duration, &it.period]))
        .chain(ability.requires.iter().flat_map(|it| [&it.observed, &it.required]))
}

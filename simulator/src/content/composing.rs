//! The keys that join effects into larger mechanics.

use std::mem::discriminant;

use super::{Affects, Area, Effect, Formula, Summon};

/// An effect, and how to apply it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    pub effect: usize,
    pub optional: bool,
    pub when: Option<Formula>,
    pub to: Destination,
    pub with: Option<(usize, Formula)>,
    pub stacks: Option<Formula>,
    pub times: Option<Formula>,
    pub area: Option<Area>,
    pub affects: Affects,
}

/// An entry's `to`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Destination {
    #[default]
    Target,
    Source,
    Owner,
}

impl Entry {
    pub fn of(effect: usize) -> Self {
        Self { effect, ..Self::default() }
    }

    /// Whether it has no more than `effect` and `optional`.
    pub fn is_plain(&self) -> bool {
        *self == Self { optional: self.optional, ..Self::of(self.effect) }
    }

    /// With those that its area reads of each candidate.
    pub fn all_formulas(&self) -> impl Iterator<Item = &Formula> {
        self.formulas().chain(self.area.iter().flat_map(Area::choices))
    }

    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        (self.when.iter().chain(&self.times).chain(&self.stacks))
            .chain(self.area.iter().flat_map(Area::formulas))
            .chain(self.with.iter().map(|it| &it.1))
    }
}

/// Damage of one type.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub amount: Formula,
    pub damage_type: Option<usize>,
    pub tags: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Occasion {
    Activated,
    Damaged,
    DealtDamage,
    Died,
    Killed,
    Healed,
    DealtHealing,
    Received,
    Dispelled,
    Changed(usize),
    Signal,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Recipient {
    #[default]
    Holder,
    Other,
    Source,
}

/// The keys that triggers and intercepts share.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Response {
    pub tag: Option<usize>,
    pub when: Option<Formula>,
    pub chance: Option<Formula>,
    pub cooldown: Option<Formula>,
    pub consumes: bool,
    pub apply: Vec<Entry>,
    pub to: Recipient,
    pub by_source: bool,
    /// Only a trigger has one.
    pub area: Option<Area>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Trigger {
    pub on: Occasion,
    pub response: Response,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Incoming {
    Damage,
    Healing,
    Effect,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Intercept {
    pub on: Incoming,
    pub amount: Option<Formula>,
    pub damage_type: Option<usize>,
    pub response: Response,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Selection {
    Effect(usize),
    Tag(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alteration {
    Stacks,
    Add,
    Set,
}

/// One entry of an effect's `instances`.
#[derive(Clone, Debug, PartialEq)]
pub struct InstanceChange {
    pub selection: Selection,
    pub is_from_source: bool,
    pub count: Option<Formula>,
    /// Without one, it removes them.
    pub alteration: Option<(Alteration, Formula)>,
}

impl InstanceChange {
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.count.iter().chain(self.alteration.iter().map(|it| &it.1))
    }
}

impl Effect {
    /// Those of its triggers, and then of its intercepts.
    pub fn responses(&self) -> impl Iterator<Item = &Response> {
        let intercepts = self.intercepts.iter().map(|it| &it.response);
        self.triggers.iter().map(|it| &it.response).chain(intercepts)
    }

    /// Those that decide its triggers on one occasion. `changed` is one, whatever the attribute.
    pub fn deciding_formulas(&self, occasion: Occasion) -> impl Iterator<Item = &Formula> {
        self.triggers
            .iter()
            .filter(move |it| discriminant(&it.on) == discriminant(&occasion))
            .flat_map(|Trigger { response: it, .. }| {
                (it.when.iter().chain(&it.chance).chain(&it.cooldown))
                    .chain(it.apply.iter().flat_map(Entry::formulas))
            })
    }

    /// The entries of `on_max`, `on_expire` and `on_end`.
    pub fn follow_ups(&self) -> impl Iterator<Item = &Entry> {
        self.on_max.iter().flat_map(|it| &it.0).chain(&self.on_expire).chain(&self.on_end)
    }

    /// Those that an application works out once its `when` holds, in order.
    pub fn magnitudes(&self) -> impl Iterator<Item = &Formula> {
        (self.duration.iter().chain(self.pulse.iter().map(|it| &it.period)))
            .chain(self.instance_changes.iter().flat_map(InstanceChange::formulas))
            .chain(self.modifiers.iter().filter(|it| !it.is_live()).map(|it| &it.magnitude))
            .chain(self.damage.iter().map(|part| &part.amount).chain(&self.heal))
            .chain(self.summon.iter().flat_map(Summon::formulas))
            .chain(self.exclusive.iter().map(|it| &it.1))
            .chain(self.stacking.iter().map(|it| &it.max))
    }
}

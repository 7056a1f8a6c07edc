//! Entries, and the rules of an instance that apply them.

use std::ops::Range;

use super::{Area, TagQuery};
use crate::formula::{Formula, TagContext};
use crate::{Affects, AttributeId, DamageTypeId, EffectId, ParameterId};

/// An effect in a list, with how it is applied.
#[derive(Clone, Debug)]
pub struct Entry {
    pub effect: EffectId,
    pub optional: bool,
    /// Whether a recipient who is dead is passed over. Otherwise it refuses the effect.
    pub skips_the_dead: bool,
    pub to: Recipient,
    pub when: Option<Formula>,
    /// No name twice.
    pub with: Vec<(ParameterId, Formula)>,
    /// The effect has `stacking`.
    pub stacks: Option<Formula>,
    pub times: Option<Formula>,
    pub area: Option<Area>,
    pub affects: Affects,
    /// That of whatever names it.
    pub context: TagContext,
    /// How many `let` values that has, which the formulas read as `Formula::Local`.
    pub lets: usize,
}

impl Entry {
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        (self.when.iter().chain(&self.times).chain(&self.stacks))
            .chain(self.area.iter().flat_map(Area::formulas))
            .chain(self.with.iter().map(|it| &it.1))
    }

    /// Those with which its area chooses.
    pub fn choices(&self) -> impl Iterator<Item = &Formula> + Clone {
        self.area.iter().flat_map(Area::choices)
    }

    /// The context of its [`choices`](Self::choices). An intercept's area picks when nothing is landing any more.
    pub fn choice_context(&self) -> TagContext {
        if self.context == TagContext::INCOMING {
            TagContext { set: 0, with_ability: false }
        } else {
            self.context
        }
    }

    /// Whether it is no more than an effect, which may be optional.
    pub fn is_plain(&self) -> bool {
        self.to == Recipient::Target && self.formulas().next().is_none()
    }
}

/// Who receives an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipient {
    Target,
    Source,
    /// The source's.
    Owner,
}

/// A position in `Catalog::entries`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EntryId(pub u32);

/// A list of entries, which are neighbours in `Catalog::entries`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EntryList {
    pub start: u32,
    pub len: u32,
}

impl EntryList {
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn indexes(self) -> Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

/// What a trigger reacts to, or what an intercept changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    Damaged,
    DealtDamage,
    Killed,
    Died,
    Activated,
    Healed,
    DealtHealing,
    Received,
    Dispelled,
    Changed,
    Signal,
    IncomingDamage,
    IncomingHealing,
    IncomingEffect,
}

impl Occasion {
    /// As the `on` of a trigger or an intercept spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Damaged => "damaged",
            Self::DealtDamage => "dealt_damage",
            Self::Killed => "killed",
            Self::Died => "died",
            Self::Activated => "activated",
            Self::Healed => "healed",
            Self::DealtHealing => "dealt_healing",
            Self::Received => "received",
            Self::Dispelled => "dispelled",
            Self::Changed => "changed",
            Self::Signal => "signal",
            Self::IncomingDamage => "damage",
            Self::IncomingHealing => "healing",
            Self::IncomingEffect => "effect",
        }
    }

    pub fn is_intercepted(self) -> bool {
        matches!(self, Self::IncomingDamage | Self::IncomingHealing | Self::IncomingEffect)
    }
}

/// Who receives a reaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Party {
    Holder,
    Other,
    /// The instance's.
    Source,
}

/// A trigger or an intercept.
#[derive(Debug)]
pub struct Trigger {
    pub on: Occasion,
    /// If not empty, one must match the tags of the cause.
    pub tags: Vec<TagQuery>,
    /// Present exactly for [`Occasion::Changed`].
    pub attribute: Option<AttributeId>,
    /// Only for [`Occasion::IncomingDamage`]. Empty for all damage.
    pub types: Vec<DamageTypeId>,
    /// This and the next two draw nothing.
    pub when: Option<Formula>,
    pub chance: Option<Formula>,
    pub cooldown: Option<Formula>,
    /// Only for an intercept.
    pub amount: Option<Formula>,
    pub consume: bool,
    pub apply: EntryList,
    pub to: Party,
    pub by_source: bool,
    /// Those around `to`, never the holder.
    pub area: Option<Area>,
    pub affects: Affects,
}

impl Trigger {
    /// Those that decide what it does, without those of its entries and its area.
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.when.iter().chain(&self.chance).chain(&self.cooldown).chain(&self.amount)
    }
}

/// A time that an instance keeps for the trigger at a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TriggerTime {
    Ready(usize),
    /// When it last rolled its `chance`.
    Rolled(usize),
}

#[derive(Debug)]
pub struct Aura {
    pub area: Area,
    pub affects: Affects,
    pub apply: EntryList,
}

/// Needs `stacking`.
#[derive(Clone, Copy, Debug)]
pub struct OnMax {
    pub apply: EntryList,
    pub consume: bool,
}

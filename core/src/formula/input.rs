//! The values that formulas read from outside themselves.

use crate::tag_query::TagQuery;
use crate::{AttributeId, EffectId, ParameterId, Subject, TemplateId};

/// A value that a formula reads from outside itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// An attribute's current value. A bare attribute name is [`Subject::Target`]'s.
    Attribute(Subject, AttributeId),
    /// The same, with the modifiers that are `for` these tags. No formula holds one:
    /// [`Catalog::scoped`](crate::Catalog::scoped) makes it for the place where the formula stands.
    Scoped(Subject, AttributeId, TagContext),
    Base(Subject, AttributeId),
    /// An attribute of the source's owner. It has a context as `Scoped` does.
    Owner(AttributeId, Option<TagContext>),
    /// How many living summons of a template the party owns.
    Summons(Subject, TemplateId),
    /// 1 if the party holds the tag or one below it, else 0.
    Has(Subject, TagQuery),
    /// The party's stacks of an effect, summed over its instances.
    Stacks(Subject, EffectId),
    /// Something of the party's instances of an effect, or of those that came from the other named.
    Held(Subject, Measure, EffectId, Option<Subject>),
    /// 1 while the party casts or channels an ability with the tag, else 0.
    Casting(Subject, TagQuery),
    /// A parameter of the application or activation.
    Parameter(ParameterId),
    /// A `let` of the persistent effect whose pulse, upkeep, live modifier or reaction this is.
    OuterLet(u8),
    /// The causing effect's `let` with the name at this position in `Catalog::cause_names`.
    Cause(u16),
    Fact(Fact),
}

/// What is read of some instances. The numbers are saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    Stacks = 0,
    Remaining = 1,
    Shield = 2,
    Pending = 3,
}

/// An input that names no definition. The numbers are saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    Distance = 0,
    HitIndex = 1,
    HitCount = 2,
    HitDistance = 3,
    /// `trigger.idle`.
    Idle = 4,
    /// An intercept's `amount`.
    Incoming = 5,
    /// The source's team. This and the rest are only ever captured, and no formula spells them.
    Team = 6,
    /// What an instance's `exclusive.strength` and `stacking.max` came to.
    Strength = 7,
    MostStacks = 8,
    /// Higher than that of each instance that the source gave out before it, under `max_holders`.
    Turn = 9,
    /// What the `radius` and `max_targets` of a payload's area came to.
    Radius = 10,
    MostTargets = 11,
}

/// The tags that decide which modifiers with `for` count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TagContext {
    /// A position in `Catalog::tag_sets`.
    pub set: u32,
    /// Whether the tags of the ability behind the effect count too.
    pub with_ability: bool,
}

impl TagContext {
    /// That of an ability's own formulas.
    pub const ABILITY: Self = Self { set: 0, with_ability: true };
    /// Stands for that of whatever is landing, in `taken` and in intercepts.
    pub const INCOMING: Self = Self { set: u32::MAX, with_ability: true };
}

impl Input {
    /// The [sorts](Self::sort) of a scoped input.
    pub const SCOPED_SORTS: [u8; 2] = [5, 6];
    /// Those of an owner's attribute: with no context, and as the scoped ones.
    pub const OWNER_SORTS: [u8; 3] = [8, 9, 10];

    /// The party whose state is read, if any.
    pub fn subject(self) -> Option<Subject> {
        match self {
            Self::Attribute(subject, _)
            | Self::Scoped(subject, ..)
            | Self::Base(subject, _)
            | Self::Has(subject, _)
            | Self::Stacks(subject, _)
            | Self::Held(subject, ..)
            | Self::Summons(subject, _)
            | Self::Casting(subject, _) => Some(subject),
            Self::Owner(..) | Self::Fact(Fact::Distance | Fact::Team) => Some(Subject::Source),
            Self::Parameter(_) | Self::OuterLet(_) | Self::Cause(_) | Self::Fact(_) => None,
        }
    }

    /// Whether it has no value without a target.
    pub fn needs_target(self) -> bool {
        matches!(self, Self::Held(.., Some(Subject::Target)) | Self::Fact(Fact::Distance))
            || self.subject() == Some(Subject::Target)
    }

    /// Whether it can be captured from a source before there is any recipient.
    pub fn is_of_source_alone(self) -> bool {
        self.subject() == Some(Subject::Source) && !self.needs_target()
    }

    /// The attribute that it reads of its party, if any.
    pub fn attribute(self) -> Option<AttributeId> {
        match self {
            Self::Attribute(_, id) | Self::Scoped(_, id, _) | Self::Base(_, id) => Some(id),
            _ => None,
        }
    }

    /// The same, as a reaction reads it.
    pub fn without_ability(self) -> Self {
        let without = |context| TagContext { with_ability: false, ..context };
        match self {
            Self::Scoped(subject, id, context) => Self::Scoped(subject, id, without(context)),
            Self::Owner(id, context) => Self::Owner(id, context.map(without)),
            _ => self,
        }
    }

    /// Tells apart the inputs of one party that name the same definition. Saves and payloads hold it.
    pub fn sort(self) -> u8 {
        match self {
            Self::Attribute(..) | Self::Parameter(_) | Self::OuterLet(_) | Self::Cause(_) => 0,
            Self::Has(..) => 1,
            Self::Stacks(..) => 2,
            Self::Base(..) => 3,
            Self::Casting(..) => 4,
            Self::Summons(..) => 7,
            Self::Owner(_, context) => {
                Self::OWNER_SORTS[context.map_or(0, |it| 1 + usize::from(it.with_ability))]
            }
            Self::Scoped(.., context) => Self::SCOPED_SORTS[usize::from(context.with_ability)],
            Self::Held(_, measure, _, from) => {
                16 + 4 * measure as u8 + from.map_or(0, |it| 1 + u8::from(it == Subject::Target))
            }
            Self::Fact(fact) => 64 + fact as u8,
        }
    }
}

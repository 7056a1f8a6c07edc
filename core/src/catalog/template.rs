use crate::formula::Formula;
use crate::{AbilityId, AttributeId, EffectId, ProfileId, TagId, Team, TemplateId, Time, limits};

#[derive(Debug)]
pub struct Template {
    pub id: TemplateId,
    /// Bases that replace the defaults; never of a derived attribute or of a domain left out.
    pub attributes: Vec<(AttributeId, f64)>,
    /// One loose count for each entry; never the death tag.
    pub tags: Vec<TagId>,
    /// Distinct.
    pub abilities: Vec<AbilityId>,
    pub effects: Vec<EffectId>,
    pub regen: Vec<RegenRule>,
    pub team: Team,
    pub profile: Option<ProfileId>,
    pub fragments: Fragments,
    pub room: Room,
    /// `credit = "owner"`.
    pub credits_owner: bool,
    pub is_targetable: bool,
}

/// How much of each kind one entity can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Room {
    pub instances: usize,
    pub abilities: usize,
    pub tags: usize,
    pub modified: usize,
    pub groups: usize,
}

impl Room {
    /// That of a template which asks for none.
    pub const LEAST: Self = Self {
        instances: limits::INSTANCES,
        abilities: limits::GRANTS,
        tags: limits::TAGS,
        modified: limits::MODIFIED_ATTRIBUTES,
        groups: limits::GROUPS,
    };
    pub const MOST: Self =
        Self { instances: 1024, abilities: 256, tags: 256, modified: 256, groups: 256 };
}

/// The optional fragments that a template has: all but those in its `without`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fragments {
    pub tags: bool,
    pub abilities: bool,
    pub effects: bool,
    pub combat: bool,
    pub support: bool,
}

#[derive(Debug)]
pub struct RegenRule {
    /// Underived, and in a domain that the template has.
    pub attribute: AttributeId,
    /// Reads only `Input::Attribute(Subject::Target, _)`, and draws nothing.
    pub amount: Formula,
    /// Positive, and at most [`Time::LONGEST`].
    pub every: Time,
}

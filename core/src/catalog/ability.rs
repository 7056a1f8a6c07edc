use super::{Area, Clock, EntryId, TagQuery};
use crate::formula::{Comparison, Formula, Input};
use crate::{
    AbilityId, Affects, AttributeId, EffectId, ExtensionId, GroupId, ParameterId, Subject, TagId,
};

#[derive(Debug)]
pub struct Ability {
    pub id: AbilityId,
    pub tags: Vec<TagId>,
    /// The defaults, sorted by id.
    pub parameters: Vec<(ParameterId, f64)>,
    /// In authored order, no attribute twice. They draw nothing.
    pub costs: Vec<Cost>,
    pub cooldown: Option<Formula>,
    pub group: Option<Group>,
    pub charges: Option<Charges>,
    /// Draws nothing. With a hold it is that's `max`, which may be infinite.
    pub cast: Option<Formula>,
    /// A hold's `min`. It draws nothing.
    pub hold: Option<Formula>,
    /// That of its cooldown and its charges.
    pub clock: Clock,
    /// Whether one of its effects, or of their `then`, summons at its aim.
    pub aims_summons: bool,
    pub channel: Option<Channel>,
    pub effects: EffectLists,
    /// They draw nothing.
    pub requires: Vec<Requirement>,
    pub source_tags: TagGate,
    /// With an area, this also chooses among those in it.
    pub target_tags: TagGate,
    pub interrupted_by: Vec<TagQuery>,
    /// Reads the source and the parameters, and draws nothing.
    pub range: Option<Formula>,
    pub affects: Affects,
    pub area: Option<Area>,
    /// `requires_target`, a policy, or an ability's formula or requirement that reads the target.
    /// A chain. Without an area, also `range` (unless it aims summons), `affects`, `target_tags` and any target effect (the channel's
    /// too), except that target effects which the host delivers need no target.
    pub needs_target: bool,
    pub allow_self: bool,
    /// Never with a cast or a channel.
    pub usable_while_busy: bool,
    /// The ability has a persistent self effect.
    pub toggle: bool,
    /// With `deliver = "host"`, the distinct `source_inputs` of the target effects, of which there is
    /// at least one. Such an ability's `area` applies where the payload lands.
    pub payload: Option<Vec<Input>>,
    pub save_version: u32,
    pub policies: Vec<ExtensionId>,
    pub conditions: Vec<ExtensionId>,
    pub plan: Option<ExtensionId>,
}

impl Ability {
    /// The effects in all its lists, the channel's included.
    pub fn listed(&self) -> impl Iterator<Item = &Listed> + Clone {
        let lists = self.channel.iter().map(|it| &it.effects).chain([&self.effects]);
        lists.flat_map(|it| it.on_self.iter().chain(&it.on_target))
    }
}

/// An amount taken from an underived attribute's base.
#[derive(Debug)]
pub struct Cost {
    pub attribute: AttributeId,
    pub amount: Formula,
}

#[derive(Debug)]
pub struct Group {
    pub id: GroupId,
    pub cooldown: Formula,
    /// `starts = "cast"`.
    pub starts_with_cast: bool,
}

/// They read the source's attributes, tags and stacks, and draw nothing.
#[derive(Debug)]
pub struct Charges {
    /// A constant is whole, and from 1 to 255.
    pub max: Formula,
    /// A constant is positive, and `max` of them fit in [`Time::LONGEST`](crate::Time::LONGEST).
    pub recovery: Formula,
}

#[derive(Debug)]
pub struct Channel {
    pub duration: Formula,
    pub period: Formula,
    /// Instant effects only.
    pub effects: EffectLists,
}

/// The `self` and `target` lists, in authored order.
#[derive(Clone, Debug, Default)]
pub struct EffectLists {
    pub on_self: Vec<Listed>,
    pub on_target: Vec<Listed>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Listed {
    pub effect: EffectId,
    pub optional: bool,
    /// Unless it is [plain](super::Entry::is_plain).
    pub entry: Option<EntryId>,
}

/// One of `requires`: two formulas and how they must compare.
#[derive(Debug)]
pub struct Requirement {
    pub observed: Formula,
    pub comparison: Comparison,
    pub required: Formula,
    pub tolerance: f64,
    /// The first party that the requirement reads, left to right.
    pub subject: Option<Subject>,
    /// The first attribute that it reads.
    pub attribute: Option<AttributeId>,
}

#[derive(Clone, Debug, Default)]
pub struct TagGate {
    pub required: Vec<TagQuery>,
    pub blocked: Vec<TagQuery>,
}

impl TagGate {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.required.is_empty() && self.blocked.is_empty()
    }
}

//! The simulator's own description of a content pack. Definitions refer to each other by position.

pub mod captures;
mod composing;
mod formula;
mod mechanics;
pub mod names;
mod parts;
mod text;

pub use composing::{
    Alteration, Destination, Entry, Incoming, InstanceChange, Intercept, Occasion, Part, Recipient,
    Response, Selection, Trigger,
};
pub use formula::{Comparison, Formula, Function, Leaf, Measure, Requirement, Side};
pub use mechanics::{
    Adjustment, Affects, Area, Aura, Figure, Hold, SHIELD, Summon, TimerChange, Timers,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pack {
    /// Each tag's parent.
    pub tags: Vec<Option<usize>>,
    /// An attribute's formula and bounds read only those before it.
    pub attributes: Vec<Attribute>,
    pub curves: Vec<Vec<(f64, f64)>>,
    pub death: Option<Death>,
    pub damage_types: Vec<DamageType>,
    pub effects: Vec<Effect>,
    pub abilities: Vec<Ability>,
    pub templates: Vec<Template>,
    /// What every template adds to each default capacity.
    pub extra_room: usize,
}

impl Pack {
    /// Whether `tag` is `query` or lies below it.
    pub fn matches(&self, tag: usize, query: usize) -> bool {
        tag == query || self.tags[tag].is_some_and(|parent| self.matches(parent, query))
    }

    pub fn any_matches(&self, tags: &[usize], queries: &[usize]) -> bool {
        tags.iter().any(|tag| queries.iter().any(|query| self.matches(*tag, *query)))
    }

    pub fn health(&self) -> Option<usize> {
        self.death.map(|death| death.health)
    }
}

/// A part of an entity. A template may leave out any but `Vital`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Fragment {
    #[default]
    Vital,
    Combat,
    Support,
    Tags,
    Abilities,
    Effects,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attribute {
    pub domain: Fragment,
    pub default: f64,
    pub min: Option<Bound>,
    pub max: Option<Bound>,
    pub formula: Option<Formula>,
    pub keeps_share: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    Number(f64),
    Attribute(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Death {
    pub health: usize,
    pub tag: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct DamageType {
    pub taken: Option<Formula>,
    pub absorbed_by: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arithmetic {
    Add,
    Percent,
    Multiply,
    Set,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Modifier {
    pub attribute: usize,
    pub arithmetic: Arithmetic,
    pub magnitude: Formula,
    pub follows: Follows,
    /// Its `for`.
    pub only_for: Vec<usize>,
}

impl Modifier {
    pub fn new(attribute: usize, arithmetic: Arithmetic, magnitude: Formula) -> Self {
        Self { attribute, arithmetic, magnitude, follows: Follows::Nothing, only_for: Vec::new() }
    }

    pub fn is_live(&self) -> bool {
        self.follows != Follows::Nothing
    }
}

/// What of its holder a modifier follows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Follows {
    Nothing,
    Attributes,
    All,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effect {
    pub tags: Vec<usize>,
    pub blocked_by: Vec<usize>,
    pub cleanse: Vec<usize>,
    pub modifiers: Vec<Modifier>,
    pub add_tags: Vec<usize>,
    pub remove_tags: Vec<usize>,
    pub damage: Vec<Part>,
    pub heal: Option<Formula>,
    pub instance_changes: Vec<InstanceChange>,
    pub when: Option<Formula>,
    pub then: Vec<Entry>,
    /// An effect from which it differs only in its tags.
    pub like: Option<usize>,
    pub revives: bool,
    pub summon: Option<Summon>,
    /// The clocks that it moves on.
    pub ticks: Vec<usize>,
    /// An effect with a duration is persistent, and only such a one has the fields below.
    pub duration: Option<Formula>,
    pub pulse: Option<Pulse>,
    pub grant_tags: Vec<usize>,
    pub immunity: Vec<usize>,
    pub paused_by: Vec<usize>,
    /// The group and the strength.
    pub exclusive: Option<(usize, Formula)>,
    pub stacking: Option<Stacking>,
    pub triggers: Vec<Trigger>,
    pub intercepts: Vec<Intercept>,
    pub survives_death: bool,
    /// Its one `let`.
    pub roll: Option<Formula>,
    pub timer_change: Option<TimerChange>,
    pub aura: Option<Aura>,
    /// The attribute and the amount.
    pub upkeep: Option<(usize, f64)>,
    /// With the only damage type that it takes, if any.
    pub absorb: Option<Option<usize>>,
    /// The ability that it grants.
    pub lends: Option<usize>,
    /// With whether the instance is consumed.
    pub on_max: Option<(Vec<Entry>, bool)>,
    pub on_expire: Vec<Entry>,
    pub on_end: Vec<Entry>,
    pub clock: Option<usize>,
}

impl Effect {
    /// Whether it does nothing to its recipient but summon.
    pub fn only_summons(&self) -> bool {
        let tags = self.cleanse.len() + self.add_tags.len() + self.remove_tags.len();
        let changes = self.modifiers.len()
            + self.damage.len()
            + self.instance_changes.len()
            + self.ticks.len();
        self.summon.is_some()
            && tags + changes == 0
            && self.heal.is_none()
            && self.timer_change.is_none()
    }

    pub fn modified(&self) -> impl Iterator<Item = usize> {
        self.modifiers.iter().map(|modifier| modifier.attribute)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pulse {
    pub period: Formula,
    pub effect: usize,
    /// Whether the text spells the effect out instead of naming it.
    pub inline: bool,
    pub on_apply: bool,
    pub live: bool,
    pub has_live_period: bool,
    pub is_partial: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refresh {
    Reset,
    Keep,
    Extend,
    Pandemic,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expiry {
    All,
    One,
    Each,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stacking {
    pub by_source: bool,
    pub max: Formula,
    pub duration: Refresh,
    pub resets_period: bool,
    pub expiry: Expiry,
    pub refuses_at_max: bool,
    pub max_holders: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TagGate {
    pub required: Vec<usize>,
    pub blocked: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    pub duration: Formula,
    pub period: Formula,
    pub on_self: Vec<Entry>,
    pub on_target: Vec<Entry>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ability {
    pub tags: Vec<usize>,
    pub parameters: Vec<(usize, f64)>,
    pub costs: Vec<(usize, Formula)>,
    pub cooldown: Option<Formula>,
    pub group: Option<(usize, Formula)>,
    /// The most that it holds, and the seconds for one to return.
    pub charges: Option<(Formula, Formula)>,
    pub cast: Option<Formula>,
    pub channel: Option<Channel>,
    pub on_self: Vec<Entry>,
    pub on_target: Vec<Entry>,
    pub requires: Vec<Requirement>,
    pub source_tags: TagGate,
    pub target_tags: TagGate,
    pub interrupted_by: Vec<usize>,
    pub range: Option<Formula>,
    pub requires_target: bool,
    pub allow_self: bool,
    pub usable_while_busy: bool,

    pub group_starts_with_cast: bool,
    pub affects: Affects,
    pub area: Option<Area>,
    pub is_delivered_by_host: bool,
    pub is_toggle: bool,
    pub hold: Option<Hold>,
    pub clock: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Regeneration {
    pub attribute: usize,
    pub amount: Formula,
    pub every: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template {
    pub attributes: Vec<(usize, f64)>,
    pub tags: Vec<usize>,
    pub abilities: Vec<usize>,
    pub effects: Vec<usize>,
    pub regen: Vec<Regeneration>,
    pub without: Vec<Fragment>,
    pub team: Option<&'static str>,
    pub credits_owner: bool,
    pub is_untargetable: bool,
}

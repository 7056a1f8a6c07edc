use super::{Area, Cost, TagQuery};
use crate::formula::{Formula, Input};
use crate::{
    AbilityId, Affects, AttributeId, DamageTypeId, EffectId, GroupId, ParameterId, TagId, Time,
};

#[derive(Debug)]
pub struct Effect {
    pub id: EffectId,
    pub blocked_by: Vec<TagQuery>,
    /// Everything of the source's that applying this reads: its own formulas, its damage type's
    /// `source_inputs`, and the source's side of [`Persistent::captures`]. Distinct.
    pub source_inputs: Vec<Input>,
    pub kind: EffectKind,
}

#[derive(Debug)]
pub enum EffectKind {
    Instant(Box<Instant>),
    Persistent(Box<Persistent>),
}

impl Effect {
    #[inline]
    pub fn instant(&self) -> Option<&Instant> {
        if let EffectKind::Instant(instant) = &self.kind { Some(instant) } else { None }
    }

    #[inline]
    pub fn persistent(&self) -> Option<&Persistent> {
        if let EffectKind::Persistent(persistent) = &self.kind { Some(persistent) } else { None }
    }

    /// What the effect is, for immunity, cleansing and triggers.
    #[inline]
    pub fn tags(&self) -> &[TagId] {
        match &self.kind {
            EffectKind::Instant(instant) => &instant.tags,
            EffectKind::Persistent(persistent) => &persistent.tags,
        }
    }

    #[inline]
    pub fn revives(&self) -> bool {
        self.instant().is_some_and(|instant| instant.revives)
    }
}

/// A named value that an effect works out once. Each reads only those before it in the list.
#[derive(Clone, Debug)]
pub struct Let {
    pub name: String,
    pub formula: Formula,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Add,
    Percent,
    Multiply,
    Set,
}

#[derive(Clone, Debug)]
pub struct Modifier {
    pub attribute: AttributeId,
    pub operation: Operation,
    pub magnitude: Formula,
    /// Only on a persistent effect. The magnitude follows the holder's attributes; whatever else it
    /// reads is captured (a `let` as `Input::OuterLet`). It draws nothing.
    pub live: bool,
}

/// An instant effect, or the pulse of a persistent one.
#[derive(Clone, Debug)]
pub struct Instant {
    /// For a pulse, the persistent effect's id.
    pub id: EffectId,
    /// For a pulse, the persistent effect's tags as well as its own.
    pub tags: Vec<TagId>,
    pub lets: Vec<Let>,
    pub cleanse: Vec<TagQuery>,
    /// A modifier on a derived attribute is a content error.
    pub modifiers: Vec<Modifier>,
    pub remove_tags: Vec<TagId>,
    pub add_tags: Vec<TagId>,
    /// Needs `[death]`.
    pub damage: Option<Formula>,
    pub damage_type: Option<DamageTypeId>,
    pub cooldowns: Vec<CooldownChange>,
    pub revives: bool,
}

/// One entry of an instant effect's `cooldowns`.
#[derive(Clone, Debug)]
pub struct CooldownChange {
    pub change: TimerChange,
    /// Seconds, or a number of charges.
    pub amount: Formula,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimerChange {
    /// `{ ability, add }`: moves a running cooldown and a charge recovery under way.
    AddToAbility(AbilityId),
    /// `{ ability, set }`: sets the time left on the ability's own cooldown.
    SetAbility(AbilityId),
    /// `{ ability, charges }`: gives or takes whole charges. The ability has charges.
    AddCharges(AbilityId),
    /// `{ group, add }`: moves a running group.
    AddToGroup(GroupId),
    /// `{ group, set }`: sets the time left on a group.
    SetGroup(GroupId),
}

#[derive(Debug)]
pub struct Persistent {
    pub id: EffectId,
    pub tags: Vec<TagId>,
    pub lets: Vec<Let>,
    pub cleanse: Vec<TagQuery>,
    /// `None` for `inf`.
    pub duration: Option<Formula>,
    /// Present exactly when there is a pulse, an aura or an upkeep.
    pub period: Option<Formula>,
    /// An inline pulse may read the effect's own `let` values, as `Input::OuterLet`.
    pub pulse: Option<Instant>,
    pub pulse_on_apply: bool,
    /// `pulse_inputs = "live"`.
    pub live_pulse: bool,
    pub modifiers: Vec<Modifier>,
    /// Distinct, and never the death tag.
    pub grant_tags: Vec<TagId>,
    /// Distinct.
    pub grant_abilities: Vec<AbilityId>,
    pub immunity: Vec<TagQuery>,
    pub paused_by: Vec<TagQuery>,
    pub exclusive: Option<Exclusive>,
    /// Lower than the depth of every effect that this one can pause by a granted tag. Rivals in an
    /// exclusive group share a depth. Settling instances by rising depth therefore takes one pass.
    pub pause_depth: u16,
    pub stacking: Option<Stacking>,
    pub triggers: Vec<Trigger>,
    pub survives_death: bool,
    pub aura: Option<Aura>,
    pub absorb: Option<Absorb>,
    /// Reads its inputs as the pulse does.
    pub upkeep: Vec<Cost>,
    pub on_max: Option<OnMax>,
    pub on_expire: Option<EffectId>,
    /// What an instance stores on application, distinct and never a parameter:
    /// - what the pulse and the upkeep read, with the pulse's damage type's `source_inputs`;
    /// - what live modifiers read, other than the holder's attributes;
    /// - the `source_inputs` of the `on_max` and `on_expire` effects.
    pub captures: Vec<Input>,
    /// The parameters that the pulse, the upkeep and live modifiers read. Distinct.
    pub later_parameters: Vec<ParameterId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Exclusive {
    /// The group's position among the sorted, lower-cased group names.
    pub group: u16,
    pub strength: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Stacking {
    pub by_source: bool,
    /// At least 1.
    pub max: u16,
    pub renewal: Renewal,
    /// `period = "reset"`.
    pub resets_period: bool,
    /// `expiry = "one"`.
    pub expires_one_by_one: bool,
    /// `at_max = "refuse"`.
    pub refuses_at_max: bool,
}

/// What a new stack does to the deadline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Renewal {
    Reset,
    Keep,
    Extend,
    Pandemic,
}

/// What a trigger reacts to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    Damaged,
    DealtDamage,
    Killed,
    Died,
    Activated,
}

/// Who receives a reaction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recipients {
    /// `to = "self"`.
    Holder,
    /// `to = "other"`.
    Other,
    /// `area = {…}` and `affects`, with `to = "self"`: those around the holder, never the holder.
    AroundHolder(Area, Affects),
    /// The same with `to = "other"`: the other party and those around it, never the holder.
    AroundOther(Area, Affects),
}

#[derive(Clone, Debug)]
pub struct Trigger {
    pub on: Occasion,
    pub apply: EffectId,
    pub to: Recipients,
    /// From 0 to 1.
    pub chance: f64,
    /// Zero for none.
    pub cooldown: Time,
    /// If not empty, one must match the causing effect's tags. An error with `activated`.
    pub tags: Vec<TagQuery>,
}

#[derive(Clone, Copy, Debug)]
pub struct Aura {
    pub area: Area,
    pub affects: Affects,
    pub apply: EffectId,
}

#[derive(Debug)]
pub struct Absorb {
    pub amount: Formula,
    /// Empty for all damage.
    pub types: Vec<DamageTypeId>,
}

/// Needs `stacking`.
#[derive(Clone, Copy, Debug)]
pub struct OnMax {
    pub apply: EffectId,
    pub consume: bool,
}

use super::{Aura, Clock, Cost, EntryList, OnMax, TagQuery, Trigger, TriggerTime};
use crate::formula::{Formula, Input, Measure, TagContext};
use crate::{
    AbilityId, AttributeId, DamageTypeId, EffectId, GroupId, ParameterId, Subject, TagId,
    TemplateId,
};

#[derive(Debug)]
pub struct Effect {
    pub id: EffectId,
    pub blocked_by: Vec<TagQuery>,
    /// Everything of the source's that applying this reads: its own formulas, its damage type's
    /// `source_inputs`, its `then`, and the source's side of [`Persistent::captures`]. Distinct.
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
    pub fn then(&self) -> EntryList {
        match &self.kind {
            EffectKind::Instant(instant) => instant.then,
            EffectKind::Persistent(persistent) => persistent.then,
        }
    }

    #[inline]
    pub fn context(&self) -> TagContext {
        match &self.kind {
            EffectKind::Instant(instant) => instant.context,
            EffectKind::Persistent(persistent) => persistent.context,
        }
    }

    /// The effect itself if it is instant, and otherwise its pulse.
    #[inline]
    pub fn instant_or_pulse(&self) -> Option<&Instant> {
        self.instant().or_else(|| self.persistent()?.pulse.as_ref())
    }

    pub fn summon(&self) -> Option<&Summon> {
        self.instant()?.summon.as_ref()
    }

    #[inline]
    pub fn revives(&self) -> bool {
        self.instant().is_some_and(|instant| instant.revives)
    }

    /// Whether it summons and changes nothing in its recipient, who is then only a place.
    pub fn only_summons(&self) -> bool {
        self.instant().is_some_and(|it| {
            it.summon.is_some()
                && (it.cleanse.is_empty() && it.modifiers.is_empty() && it.instances.is_empty())
                && (it.add_tags.is_empty() && it.remove_tags.is_empty())
                && (it.damage.is_empty() && it.heal.is_none())
                && (it.cooldowns.is_empty() && it.ticks.is_empty())
        })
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
    /// `live = "all"`.
    pub follows_all: bool,
    /// Only on a persistent effect. It counts only in a context that matches them all.
    pub for_tags: Vec<TagQuery>,
}

impl Modifier {
    /// Whether the magnitude changes with this input, if it is live.
    pub fn follows(&self, input: Input) -> bool {
        input.subject() == Some(Subject::Target)
            && match input {
                Input::Attribute(..) | Input::Base(..) => true,
                Input::Has(..) | Input::Stacks(..) | Input::Held(_, Measure::Stacks, ..) => {
                    self.follows_all
                }
                _ => false,
            }
    }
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
    /// This and `heal` need `[death]`.
    pub damage: Vec<DamagePart>,
    /// Whether `damage` was written as a list, whose parts have no event when they come to 0.
    pub is_in_parts: bool,
    pub heal: Option<Formula>,
    pub cooldowns: Vec<CooldownChange>,
    pub instances: Vec<InstanceChange>,
    pub revives: bool,
    /// Never in a pulse.
    pub summon: Option<Summon>,
    /// Distinct.
    pub ticks: Vec<Clock>,
    pub when: Option<Formula>,
    pub then: EntryList,
    pub context: TagContext,
}

#[derive(Clone, Debug)]
pub struct Summon {
    pub template: TemplateId,
    pub count: Formula,
    /// This and `max` need `[death]`.
    pub duration: Option<Formula>,
    pub max: Option<Formula>,
    pub at_aim: bool,
}

impl Summon {
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        [&self.count].into_iter().chain(&self.duration).chain(&self.max)
    }
}

#[derive(Clone, Debug)]
pub struct DamagePart {
    pub amount: Formula,
    pub damage_type: Option<DamageTypeId>,
    /// Beyond its effect's.
    pub tags: Vec<TagId>,
    pub context: TagContext,
}

/// One entry of an instant effect's `cooldowns`.
#[derive(Clone, Debug)]
pub struct CooldownChange {
    pub timers: Timers,
    pub change: TimerChange,
    /// Seconds, or a number of charges.
    pub amount: Formula,
}

/// Whose cooldowns change.
#[derive(Clone, Debug, PartialEq)]
pub enum Timers {
    Ability(AbilityId),
    /// Each ability that one of these matches.
    Tagged(Vec<TagQuery>),
    Group(GroupId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimerChange {
    /// Moves a running cooldown, and a charge recovery under way.
    Add,
    /// Sets the time left on a cooldown.
    Set,
    /// Gives or takes whole charges. Never for a group.
    Charges,
}

/// One entry of an instant effect's `instances`.
#[derive(Clone, Debug)]
pub struct InstanceChange {
    pub choice: InstanceChoice,
    pub count: Option<Formula>,
    pub action: InstanceAction,
    /// Stacks or seconds.
    pub amount: Formula,
}

/// It has an effect or some tags.
#[derive(Clone, Debug)]
pub struct InstanceChoice {
    pub effect: Option<EffectId>,
    pub tags: Vec<TagQuery>,
    pub only_from_source: bool,
}

impl InstanceChoice {
    pub fn covers(&self, effect: &Persistent) -> bool {
        self.effect == Some(effect.id) || self.tags.iter().any(|it| it.matches_any(&effect.tags))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstanceAction {
    Remove,
    Stacks,
    Add,
    Set,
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
    /// With `period_inputs = "live"`, the period again, reading `let` values as `Input::OuterLet`.
    pub live_period: Option<Formula>,
    pub partial_pulse: bool,
    /// That of its duration, its period and the cooldowns of its triggers.
    pub clock: Clock,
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
    /// The triggers and then the intercepts.
    pub triggers: Vec<Trigger>,
    pub trigger_times: Vec<TriggerTime>,
    pub survives_death: bool,
    pub aura: Option<Aura>,
    pub absorb: Option<Absorb>,
    /// Reads its inputs as the pulse does.
    pub upkeep: Vec<Cost>,
    pub on_max: Option<OnMax>,
    pub on_expire: EntryList,
    pub on_end: EntryList,
    pub when: Option<Formula>,
    pub then: EntryList,
    pub context: TagContext,
    /// Whether some effect's `instances` can set its time left, and so end one that was endless.
    pub can_be_timed: bool,
    /// Whether some effect's `instances` can move its deadline at all.
    pub can_be_moved: bool,
    /// What an instance stores on application, distinct and never a parameter:
    /// - what the pulse, the upkeep and a live period read, with the pulse's damage type's `source_inputs`;
    /// - what live modifiers read, other than the holder's attributes;
    /// - the `let` values that its reactions read, and what those in its source's name read of the source;
    /// - what its `exclusive.strength` and `stacking.max` came to, unless they are constants.
    pub captures: Vec<Input>,
    /// The parameters that the pulse, the upkeep and live modifiers read. Distinct.
    pub later_parameters: Vec<ParameterId>,
}

impl Persistent {
    /// `expiry = "each"`.
    #[inline]
    pub fn has_separate_stacks(&self) -> bool {
        self.stacking.as_ref().is_some_and(|rule| rule.expiry == Expiry::Each)
    }

    /// The most stacks that any of its instances can have.
    pub fn most_stacks(&self) -> u16 {
        let most =
            |rule: &Stacking| rule.max.constant().map_or(rule.expiry.most_stacks(), |it| it as u16);
        self.stacking.as_ref().map_or(1, most)
    }

    /// The lists that its instances apply to their holder in the name of their source.
    pub fn follow_ups(&self) -> impl Iterator<Item = EntryList> + Clone {
        (self.on_max.map(|it| it.apply).into_iter())
            .chain([self.on_expire, self.on_end])
            .chain(self.pulse.as_ref().map(|pulse| pulse.then))
    }

    /// Whether an instance has to keep how long it lasts, because the effect does not say.
    pub fn keeps_length(&self) -> bool {
        let varies = |rule: &Stacking| matches!(rule.renewal, Renewal::Extend | Renewal::Pandemic);
        self.can_be_moved
            || self.stacking.as_ref().is_some_and(varies)
            || self.duration.as_ref().is_some_and(|it| it.constant().is_none())
    }

    /// The lists that its instances apply later, each with whether it is in the name of their source.
    pub fn reactions(&self) -> impl Iterator<Item = (EntryList, bool)> + Clone {
        (self.follow_ups().map(|list| (list, true)))
            .chain(self.triggers.iter().map(|trigger| (trigger.apply, trigger.by_source)))
            .chain(self.aura.as_ref().map(|aura| (aura.apply, false)))
    }
}

#[derive(Debug)]
pub struct Exclusive {
    /// The group's position among the sorted, lower-cased group names.
    pub group: u16,
    pub strength: Formula,
}

#[derive(Debug)]
pub struct Stacking {
    pub by_source: bool,
    /// A constant is whole, and from 1 to [`Expiry::most_stacks`].
    pub max: Formula,
    pub renewal: Renewal,
    /// `period = "reset"`.
    pub resets_period: bool,
    pub expiry: Expiry,
    /// `at_max = "refuse"`.
    pub refuses_at_max: bool,
    /// Only with `by_source`.
    pub max_holders: Option<u16>,
}

/// What ends when time runs out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expiry {
    All,
    One,
    Each,
}

impl Expiry {
    pub fn most_stacks(self) -> u16 {
        if self == Self::Each { crate::limits::SEPARATE_STACKS } else { u16::MAX }
    }
}

/// What a new stack does to the deadline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Renewal {
    Reset,
    Keep,
    Extend,
    Pandemic,
}

#[derive(Debug)]
pub struct Absorb {
    pub amount: Formula,
    /// Empty for all damage.
    pub types: Vec<DamageTypeId>,
}

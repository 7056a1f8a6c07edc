//! Explanations: why a hit or a heal came to what it did, and why a trigger did not fire.
//!
//! The rules note what they do as they do it, so nothing here works a rule out a second time. A
//! finished explanation travels among the events, and so is rolled back and ordered with them.

mod blows;
mod silence;
pub(crate) mod trail;
pub(crate) mod workings;

use abilium_core::{AbilityId, AttributeId, DamageTypeId, EffectId, Event, Happening, TagId, Time};
use hecs::Entity;

pub(crate) use blows::FormulaOf;
pub(crate) use silence::Stop;

/// Why one hit or heal came to what it did, or why one trigger did not fire.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// It counts up from 0 in each runtime, and no number is given twice.
    pub number: u64,
    /// When it happened.
    pub time: Time,
    /// Who was hit or healed, or who holds the trigger.
    pub entity: Entity,
    /// What it explains.
    pub what: Explained,
    /// From 0 to the health lost or gained. Each starts where the last ended. A silence has none.
    pub steps: Vec<Step>,
    /// What led to it, nearest first.
    pub causes: Vec<Cause>,
}

/// What an [`Explanation`] explains.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Explained {
    /// Damage, or one part of damage in parts.
    #[non_exhaustive]
    Hit {
        /// Who dealt it, if that exists.
        source: Option<Entity>,
        /// The effect or the pulse; `None` for the host's own damage.
        effect: Option<EffectId>,
        /// Its type.
        damage_type: Option<DamageTypeId>,
        /// After `taken` and intercepts, and before shields.
        amount: f64,
    },
    /// A `heal`, or an instant modifier that raised health.
    #[non_exhaustive]
    Heal {
        /// Who gave it, if that exists.
        source: Option<Entity>,
        /// The effect or the pulse.
        effect: EffectId,
    },
    /// A trigger or an intercept whose occasion came, and that did not act.
    #[non_exhaustive]
    Silence {
        /// The effect that has it.
        effect: EffectId,
        /// `"triggers"` or `"intercepts"`.
        list: &'static str,
        /// Its position in that list, from 0.
        position: usize,
        /// Its `on`, as content spells it.
        on: &'static str,
        /// The first test that it failed.
        test: Test,
    },
}

/// What stopped a trigger or an intercept, in the order in which that is tested.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Test {
    /// Its instance is paused.
    Paused,
    /// Nothing was left to intercept, or nothing of its `types`.
    Types,
    /// The cause has none of its `tags`.
    Tags,
    /// The chain of reactions is as deep as one may be.
    ChainDepth,
    /// Its effect has already reacted in this chain.
    OwnChain,
    /// Its `cooldown` had this long to run.
    Cooldown(Time),
    /// Its instance has gone, and it had already acted.
    Spent,
    /// Its `when` came to 0.
    When(Working),
    /// The roll was not below its `chance`.
    #[non_exhaustive]
    Chance {
        /// From 0 to 1.
        chance: f64,
        /// From 0 to 1.
        roll: f64,
    },
}

/// One change to the amount of a hit or a heal.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// What changed it.
    pub kind: StepKind,
    /// The amount as it came.
    pub before: f64,
    /// The amount as it went on.
    pub after: f64,
    /// The formula behind the step, if it has one.
    pub working: Option<Working>,
}

/// What a [`Step`] is, in the order in which they come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StepKind {
    /// The amount that content or the host gave. It is always first.
    Amount,
    /// A pulse's stacks, and the share of a partial pulse.
    Stacks,
    /// The damage type's `taken`.
    Taken,
    /// An amount below 0 counts as 0.
    Floor,
    /// An intercept of this effect.
    Intercept(EffectId),
    /// The `absorb` of an instance of this effect.
    Shield(EffectId),
    /// An attribute in the damage type's `absorbed_by`.
    Absorption(AttributeId),
    /// Damage beyond health's minimum; or healing that made up for such damage of the same moment.
    Overkill,
    /// Healing beyond health's maximum.
    Overheal,
}

/// A formula, and what it read.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Working {
    /// For people: the formula with its constant parts worked out.
    pub formula: String,
    /// Its inputs, rolls and `let` values, in the order of reading. A branch that was not taken has none.
    pub readings: Vec<Reading>,
}

/// One value that a formula read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// For people: `source.Power`, `random(0.9, 1.1)` or the name of a `let`.
    pub name: String,
    /// What it was at that moment, or when it was captured.
    pub value: f64,
    /// Whether it was drawn at random.
    pub is_roll: bool,
}

/// One link in a chain of causes. An entity that no longer exists is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// This ability, and who used it. For a pulse, it is the one that applied the instance.
    Ability(AbilityId, Option<Entity>),
    /// An application of this effect, and its source.
    Effect(EffectId, Option<Entity>),
    /// A pulse of this effect, and its source.
    Pulse(EffectId, Option<Entity>),
    /// A trigger of this effect, and its holder.
    Trigger(EffectId, Entity),
    /// An intercept of this effect, and its holder.
    Intercept(EffectId, Entity),
    /// The `aura`, `on_max`, `on_expire` or `on_end` of this effect, and its holder.
    FollowUp(EffectId, Entity),
    /// The host's own damage, and its source.
    Damage(Option<Entity>),
    /// The host's signal.
    Signal(TagId),
}

impl Explanation {
    /// The health that a hit took or a heal gave; 0 for a silence.
    pub fn health(&self) -> f64 {
        self.steps.last().map_or(0.0, |step| step.after)
    }

    /// Whether this `damaged` or `healed` event tells of the same thing, at the same time.
    pub fn is_of(&self, event: &Event) -> bool {
        let is_same = match (&self.what, event.what) {
            (hit, Happening::Damaged { source, effect, damage_type, amount, health_lost, .. }) => {
                *hit == Explained::Hit { source, effect, damage_type, amount }
                    && self.health() == health_lost
            }
            (heal, Happening::Healed { source, effect, amount, .. }) => {
                *heal == Explained::Heal { source, effect } && self.health() == amount
            }
            _ => false,
        };
        is_same && (self.time, self.entity) == (event.time, event.entity)
    }

    pub(crate) fn add(&mut self, kind: StepKind, after: f64, working: Option<Working>) {
        // An amount can overflow on its way to a bound, and steps have to add up.
        let after = after.clamp(f64::MIN, f64::MAX);
        self.steps.push(Step { kind, before: self.health(), after, working });
    }

    /// Adds a step with no formula, unless it changed nothing.
    pub(crate) fn add_change(&mut self, kind: StepKind, after: f64) {
        if after.clamp(f64::MIN, f64::MAX) != self.health() {
            self.add(kind, after, None);
        }
    }
}

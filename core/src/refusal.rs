use std::fmt;

use crate::{AbilityId, AttributeId, EffectId, ExtensionId, GroupId, ParameterId, TagId, Time};

macro_rules! codes {
    ($($code:ident = $number:literal $name:literal $doc:literal,)*) => {
        /// Why an operation was refused. Names and numbers are stable.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        #[repr(u8)]
        pub enum Code {
            $(#[doc = $doc] $code = $number,)*
        }

        impl Code {
            /// Every code, in the order of their numbers.
            pub const ALL: &[Self] = &[$(Self::$code),*];

            /// The spelling used in scripts and reports, such as `on_cooldown`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$code => $name,)*
                }
            }
        }
    };
}

codes! {
    InvalidEntity = 1 "invalid_entity" "The handle is stale, or the runtime is not attached to it.",
    InvalidTarget = 2 "invalid_target" "The target is stale, or is the source without `allow_self`.",
    MissingFragment = 3 "missing_fragment" "The entity's template leaves out a fragment that is needed.",
    NotFinite = 4 "not_finite" "A number or a formula's result is NaN or infinite.",
    Backlogged = 5 "backlogged" "The entity still owes timed work from an earlier step.",
    QueueFull = 6 "queue_full" "The queue, or the table of tickets, has no room.",
    ReadOnly = 7 "read_only" "The attribute is derived, or the typed state is immutable.",
    ModifierCapacity = 8 "modifier_capacity" "Too many attributes would carry contributions.",
    TagCapacity = 9 "tag_capacity" "The entity would hold too many tags.",
    TagNotHeld = 10 "tag_not_held" "The entity has no loose count of the tag.",
    MissingParameter = 11 "missing_parameter" "A formula reads a parameter that was not given.",
    Immune = 12 "immune" "A tag or an immunity blocks the effect.",
    EffectCapacity = 13 "effect_capacity" "The entity has no room for another instance.",
    InvalidDuration = 14 "invalid_duration" "A duration, a period or a step's length is out of range.",
    StackLimit = 15 "stack_limit" "The instance is at its maximum and refuses more stacks.",
    NotActive = 16 "not_active" "There is no such instance to remove.",
    Dead = 17 "dead" "The entity is dead.",
    GrantCapacity = 18 "grant_capacity" "The entity has no room for another ability.",
    AlreadyGranted = 19 "already_granted" "The entity already has the ability.",
    NotGranted = 20 "not_granted" "The entity does not have the ability.",
    Busy = 21 "busy" "A cast or channel is running.",
    NotBusy = 22 "not_busy" "There is no such cast or channel to stop.",
    TargetRequired = 23 "target_required" "The ability needs a target.",
    OutOfRange = 24 "out_of_range" "The target is too far away.",
    WrongTeam = 25 "wrong_team" "The ability does not affect the target's side.",
    PolicyRefused = 26 "policy_refused" "One of the host's targeting policies said no.",
    MissingTag = 27 "missing_tag" "A required tag is not held.",
    BlockedByTag = 28 "blocked_by_tag" "A blocking tag is held.",
    OnCooldown = 29 "on_cooldown" "The ability's own cooldown is running.",
    OnGroupCooldown = 30 "on_group_cooldown" "The ability's cooldown group is running.",
    GroupCapacity = 31 "group_capacity" "Too many cooldown groups are running.",
    NoCharges = 32 "no_charges" "The ability has no charge left.",
    RequirementNotMet = 33 "requirement_not_met" "One of the ability's `requires` does not hold.",
    ConditionRefused = 34 "condition_refused" "One of the host's conditions said no.",
    CannotAfford = 35 "cannot_afford" "A cost cannot be paid.",
    PlanFailed = 36 "plan_failed" "The host's execution plan failed or is not valid.",
    ForeignId = 37 "foreign_id" "The id belongs to another catalog.",
    ParameterCapacity = 38 "parameter_capacity" "Too many parameters were given.",
    ChainLimit = 39 "chain_limit" "The chain of reactions has grown too long.",
    DuplicateId = 40 "duplicate_id" "Another entity has that stable id.",
    AlreadyAttached = 41 "already_attached" "The runtime is already attached to the entity.",
    WrongWorld = 42 "wrong_world" "The world is not the one that holds this runtime's entities.",
    NotDead = 43 "not_dead" "Only the dead can be revived.",
    NoHealth = 44 "no_health" "The content has no `[death]`, so there is no health to act on.",
    Withdrawn = 45 "withdrawn" "The command's ticket was cancelled before it ran.",
    UnknownState = 46 "unknown_state" "The entity's profile has no such typed state.",
    WrongType = 47 "wrong_type" "The value is not of the typed state's type.",
    OutOfBounds = 48 "out_of_bounds" "The value is outside the bounds that are allowed.",
    RestoreFailed = 49 "restore_failed" "The snapshot does not fit the entity or the content.",
    NotResettable = 50 "not_resettable" "The entity is one-shot, so it is never reset.",
    ExtensionPanicked = 51 "extension_panicked" "One of the host's extensions panicked.",
    UnknownProvider = 52 "unknown_provider" "No target provider is registered under that name.",
    UnknownTicket = 53 "unknown_ticket" "There is no such ticket, or it has been evicted or forgotten.",
    Destroyed = 54 "destroyed" "The placed entity has been destroyed, and does not come back.",
    ForeignCheckpoint = 55 "foreign_checkpoint" "The checkpoint belongs to another runtime.",
}

impl Code {
    /// The code with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name().eq_ignore_ascii_case(name))
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// One of the two parties to an effect or an ability.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Subject {
    /// The one who acts.
    Source,
    /// The one who is acted on.
    Target,
}

/// The definition that a refusal is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum About {
    /// An attribute that could not be read, written or paid from.
    Attribute(AttributeId),
    /// A tag that is missing, blocking or one too many, or that names a typed state.
    Tag(TagId),
    /// A cooldown group.
    Group(GroupId),
    /// A parameter that is missing or not finite.
    Parameter(ParameterId),
    /// An ability.
    Ability(AbilityId),
    /// The host's policy, condition or plan.
    Extension(ExtensionId),
}

/// Why an operation changed nothing, with what a UI or an AI needs to explain it.
///
/// Its `Display` gives definitions by number. `Catalog::describe` gives their names.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Refusal {
    /// The reason.
    pub code: Code,
    /// The party at fault.
    pub subject: Option<Subject>,
    /// The position of the failing entry in its authored list, from 0.
    pub index: Option<usize>,
    /// The effect that was refused.
    pub effect: Option<EffectId>,
    /// The attribute, tag or other definition involved.
    pub about: Option<About>,
    /// The value found, such as a distance or the mana in hand.
    pub observed: Option<f64>,
    /// The value needed, such as a range or a cost.
    pub required: Option<f64>,
    /// How long until the cooldown or the next charge is ready.
    pub remaining: Option<Time>,
    /// The host extension's own reason, or what is wrong with a plan.
    pub reason: Option<&'static str>,
}

impl From<Code> for Refusal {
    #[cold]
    fn from(code: Code) -> Self {
        Self {
            code,
            subject: None,
            index: None,
            effect: None,
            about: None,
            observed: None,
            required: None,
            remaining: None,
            reason: None,
        }
    }
}

#[doc(hidden)]
impl Refusal {
    pub fn of(self, subject: Subject) -> Self {
        Self { subject: Some(subject), ..self }
    }

    pub fn at(self, index: usize) -> Self {
        Self { index: Some(index), ..self }
    }

    pub fn in_effect(self, effect: EffectId) -> Self {
        Self { effect: Some(effect), ..self }
    }

    pub fn about(self, about: About) -> Self {
        Self { about: Some(about), ..self }
    }

    pub fn comparing(self, observed: f64, required: f64) -> Self {
        Self { observed: Some(observed), required: Some(required), ..self }
    }

    pub fn ready_in(self, remaining: Time) -> Self {
        Self { remaining: Some(remaining), ..self }
    }

    pub fn because(self, reason: &'static str) -> Self {
        Self { reason: Some(reason), ..self }
    }

    /// Writes the refusal, with `name` to spell out the definitions in it.
    pub fn describe(
        &self,
        out: &mut dyn fmt::Write,
        effect_name: impl Fn(EffectId) -> String,
        name: impl Fn(About) -> String,
    ) -> fmt::Result {
        let subject = self.subject.map(|subject| match subject {
            Subject::Source => "source".to_owned(),
            Subject::Target => "target".to_owned(),
        });
        let details = [
            subject,
            self.effect.map(effect_name),
            self.index.map(|index| format!("entry {index}")),
            self.about.map(name),
            self.observed.map(|value| format!("observed {value}")),
            self.required.map(|value| format!("required {value}")),
            self.remaining.map(|time| format!("ready in {time:.3}")),
            self.reason.map(str::to_owned),
        ];
        write!(out, "{}", self.code)?;
        for (position, detail) in details.into_iter().flatten().enumerate() {
            write!(out, "{} {detail}", if position == 0 { ':' } else { ',' })?;
        }
        Ok(())
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unnamed = |about| match about {
            About::Attribute(id) => format!("{id:?}"),
            About::Tag(id) => format!("{id:?}"),
            About::Group(id) => format!("{id:?}"),
            About::Parameter(id) => format!("{id:?}"),
            About::Ability(id) => format!("{id:?}"),
            About::Extension(id) => format!("{id:?}"),
        };
        self.describe(f, |effect| format!("{effect:?}"), unnamed)
    }
}

impl std::error::Error for Refusal {}

use std::fmt;

use hecs::Entity;

use crate::{
    AbilityId, AttributeId, CastId, DamageTypeId, EffectId, InstanceId, Refusal, RequestId, TagId,
    TemplateId, Time, limits,
};

/// Something that happened to one entity. Events are released only once their change has committed.
///
/// Only the kinds named to `Runtime::subscribe` are recorded. Take them with `Runtime::drain_events`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// How many steps had begun when it happened.
    pub step: u64,
    /// Its place among the events of that step. A replay after a rewind repeats both numbers.
    pub sequence: u32,
    /// The moment at which it happened.
    pub time: Time,
    /// Whom it happened to. The handle may be stale by now.
    pub entity: Entity,
    /// What happened.
    pub what: Happening,
}

impl Event {
    #[doc(hidden)]
    pub fn new(time: Time, entity: Entity, what: Happening) -> Self {
        Self { step: 0, sequence: 0, time, entity, what }
    }
}

/// The values that an effect's `let` entries took, in the order of the catalog's `let_names`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lets {
    values: [f64; limits::LETS],
    count: u8,
}

impl Lets {
    #[doc(hidden)]
    #[inline(always)]
    pub fn new(values: &[f64]) -> Self {
        // Most effects have none or one, for which a call to copy them would cost far more.
        let value = |position| values.get(position).copied().unwrap_or(0.0);
        Self { values: std::array::from_fn(value), count: values.len() as u8 }
    }

    /// The values.
    pub fn values(&self) -> &[f64] {
        &self.values[..self.count.into()]
    }
}

/// Why an instance ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Removal {
    /// Its time ran out.
    Expired,
    /// The host removed it.
    Removed,
    /// Another effect dispelled it, by `cleanse` or `instances`.
    Cleansed,
    /// Its holder died.
    Died,
    /// Its shield was used up.
    Depleted,
    /// The `consume` of its `on_max`, of a trigger or of an intercept used it up.
    Consumed,
    /// Its upkeep could not be paid.
    Unpaid,
    /// Its ability was toggled off, or lost.
    Toggled,
    /// Its source gave the effect to one more than `max_holders`.
    Displaced,
}

/// How a cast or channel ended.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Ending {
    /// It ran to its end.
    Completed,
    /// It was cancelled, or its ability was revoked.
    Cancelled,
    /// The host, a tag, death or a despawn interrupted it.
    Interrupted,
    /// Its commit or one of its pulses was refused.
    Failed(Refusal),
}

macro_rules! happenings {
    ($(
        #[doc = $doc:literal]
        $kind:ident $name:ident { $(#[doc = $about:literal] $field:ident: $type:ty,)* }
    )*) => {
        /// What an [`Event`] reports.
        #[derive(Clone, Copy, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Happening {
            $(#[doc = $doc] #[non_exhaustive] $kind { $(#[doc = $about] $field: $type,)* },)*
        }

        /// What a host subscribes to: one for each variant of [`Happening`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum EventKind {
            $(#[doc = $doc] $kind,)*
        }

        impl EventKind {
            /// Every kind.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// The spelling used in scripts, such as `ability_ended`.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => stringify!($name),)*
                }
            }
        }

        impl Happening {
            /// The kind to subscribe to for this.
            pub const fn kind(&self) -> EventKind {
                match self {
                    $(Self::$kind { .. } => EventKind::$kind,)*
                }
            }

            // Other crates cannot write out a non-exhaustive variant.
            $(
                #[doc(hidden)]
                pub const fn $name($($field: $type),*) -> Self {
                    Self::$kind { $($field),* }
                }
            )*
        }
    };
}

happenings! {
    /// An attribute's current value changed over a transaction or instant.
    AttributeChanged attribute_changed {
        /// Which attribute.
        attribute: AttributeId,
        /// The value before.
        old: f64,
        /// The value after.
        new: f64,
    }
    /// A tag's exact count changed over a transaction or instant.
    TagChanged tag_changed {
        /// Which tag.
        tag: TagId,
        /// The count before.
        old: u32,
        /// The count after.
        new: u32,
    }
    /// The entity received an effect.
    Applied applied {
        /// Which effect.
        effect: EffectId,
        /// Its source, if that still exists.
        source: Option<Entity>,
        /// The ability that it came from.
        ability: Option<AbilityId>,
        /// The instance that it made or joined; `None` for an instant effect.
        instance: Option<InstanceId>,
        /// The instance's stacks now; 1 for an instant effect.
        stacks: u32,
        /// The effect's `let` values.
        lets: Lets,
    }
    /// An instance ended.
    Removed removed {
        /// Its effect.
        effect: EffectId,
        /// Which instance.
        instance: InstanceId,
        /// Why.
        reason: Removal,
    }
    /// An instance was paused or became active again.
    PauseChanged pause_changed {
        /// Its effect.
        effect: EffectId,
        /// Which instance.
        instance: InstanceId,
        /// Whether it is paused now.
        is_paused: bool,
    }
    /// An instance's pulse ran.
    Pulsed pulsed {
        /// The persistent effect.
        effect: EffectId,
        /// Which instance.
        instance: InstanceId,
        /// The pulse's `let` values.
        lets: Lets,
    }
    /// An instance's pulse was refused. The instance goes on.
    PulseRefused pulse_refused {
        /// The persistent effect.
        effect: EffectId,
        /// Why.
        refusal: Refusal,
    }
    /// An effect did not take: it was optional or intercepted, or the entity was one of many recipients.
    Resisted resisted {
        /// The ability. If the effect came from none, this is an id that no catalog has.
        ability: AbilityId,
        /// Why, and which effect.
        refusal: Refusal,
    }
    /// A reaction of the entity's was refused.
    ReactionRefused reaction_refused {
        /// The effect that it would have applied.
        effect: EffectId,
        /// Why.
        refusal: Refusal,
    }
    /// The entity took damage.
    Damaged damaged {
        /// Who dealt it, if they still exist.
        source: Option<Entity>,
        /// The effect that dealt it; `None` for raw damage.
        effect: Option<EffectId>,
        /// The ability that it came from.
        ability: Option<AbilityId>,
        /// Its type.
        damage_type: Option<DamageTypeId>,
        /// The damage after the type's `taken` formula.
        amount: f64,
        /// What came off health, without overkill.
        health_lost: f64,
        /// The `let` values of the effect or pulse.
        lets: Lets,
    }
    /// An instant effect or a pulse raised the entity's health.
    Healed healed {
        /// The healer, if they still exist.
        source: Option<Entity>,
        /// The effect.
        effect: EffectId,
        /// The ability that it came from.
        ability: Option<AbilityId>,
        /// The health gained, without overhealing.
        amount: f64,
    }
    /// The entity died.
    Died died {
        /// Who killed it, if anyone did and they still exist.
        killer: Option<Entity>,
    }
    /// The entity came back to life.
    Revived revived {}
    /// The entity gained an ability.
    Granted granted {
        /// Which ability.
        ability: AbilityId,
    }
    /// The entity lost an ability.
    Revoked revoked {
        /// Which ability.
        ability: AbilityId,
    }
    /// A cast or channel began.
    AbilityStarted ability_started {
        /// Which ability.
        ability: AbilityId,
        /// The id that its ending carries.
        cast: CastId,
        /// Its target.
        target: Option<Entity>,
    }
    /// An activation committed.
    Activated activated {
        /// Which ability.
        ability: AbilityId,
        /// Its target.
        target: Option<Entity>,
    }
    /// A channel's pulse committed.
    ChannelPulsed channel_pulsed {
        /// Which ability.
        ability: AbilityId,
        /// Which channel.
        cast: CastId,
        /// The pulse's number, from 1.
        pulse: u32,
    }
    /// A cast or channel ended.
    AbilityEnded ability_ended {
        /// Which ability.
        ability: AbilityId,
        /// Which cast or channel.
        cast: CastId,
        /// How.
        ending: Ending,
    }
    /// A queued command ran or was refused.
    Completed completed {
        /// The id given when it was queued.
        request: RequestId,
        /// Why it changed nothing, if it was refused.
        refusal: Option<Refusal>,
    }
    /// A queued command was refused. It counts as completed too.
    Refused refused {
        /// The id given when it was queued.
        request: RequestId,
        /// Why.
        refusal: Refusal,
    }
    /// A typed state took a new value.
    StateChanged state_changed {
        /// The tag that names the state.
        state: TagId,
        /// The queued command that changed it.
        request: Option<RequestId>,
        /// Who changed it.
        source: Option<Entity>,
    }
    /// A numeric typed state crossed one of its thresholds.
    ThresholdCrossed threshold_crossed {
        /// The tag that names the state.
        state: TagId,
        /// The threshold.
        threshold: f64,
        /// Whether the value went up.
        is_rising: bool,
        /// The queued command that changed it.
        request: Option<RequestId>,
        /// Who changed it.
        source: Option<Entity>,
    }
    /// An effect has brought the entity into the world.
    Summoned summoned {
        /// What it was spawned from.
        template: TemplateId,
        /// Who owns it, if they still exist.
        owner: Option<Entity>,
        /// The effect.
        effect: EffectId,
    }
}

impl EventKind {
    /// The kind with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.name().eq_ignore_ascii_case(name))
    }
}

impl fmt::Display for EventKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

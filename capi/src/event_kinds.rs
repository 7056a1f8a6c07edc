//! The numbers of the kinds of event, and of the ways in which things end.

use abilium::{EventKind, Removal};

/// What an event reports: one of `ABILIUM_EVENT_*`. Each lists the fields that it sets.
pub type AbiliumEventKind = u32;
/// Every kind, when subscribing.
pub const ABILIUM_EVENT_ALL: AbiliumEventKind = u32::MAX;
/// An attribute's current value changed over a transaction or instant.
/// Sets `attribute`, `old_value`, `new_value`.
pub const ABILIUM_EVENT_ATTRIBUTE_CHANGED: AbiliumEventKind = 0;
/// A tag's exact count changed over a transaction or instant.
/// Sets `tag`, `old_value`, `new_value`.
pub const ABILIUM_EVENT_TAG_CHANGED: AbiliumEventKind = 1;
/// The entity received an effect.
/// Sets `effect`, `source`, `ability`, `instance`, `stacks`, `lets`.
pub const ABILIUM_EVENT_APPLIED: AbiliumEventKind = 2;
/// An instance ended.
/// Sets `effect`, `instance`, `removal`.
pub const ABILIUM_EVENT_REMOVED: AbiliumEventKind = 3;
/// An instance was paused or became active again.
/// Sets `effect`, `instance`, `is_paused`.
pub const ABILIUM_EVENT_PAUSE_CHANGED: AbiliumEventKind = 4;
/// An instance's pulse ran.
/// Sets `effect`, `instance`, `lets`.
pub const ABILIUM_EVENT_PULSED: AbiliumEventKind = 5;
/// An instance's pulse was refused. The instance goes on.
/// Sets `effect`, `refusal`.
pub const ABILIUM_EVENT_PULSE_REFUSED: AbiliumEventKind = 6;
/// An optional effect did not take, or the entity was skipped as one of many recipients.
/// Sets `ability`, `refusal`.
pub const ABILIUM_EVENT_RESISTED: AbiliumEventKind = 7;
/// A reaction of the entity's was refused.
/// Sets `effect`, `refusal`.
pub const ABILIUM_EVENT_REACTION_REFUSED: AbiliumEventKind = 8;
/// The entity took damage.
/// Sets `source`, `effect`, `ability`, `damage_type`, `amount`, `health_lost`, `lets`.
pub const ABILIUM_EVENT_DAMAGED: AbiliumEventKind = 9;
/// An instant effect or a pulse raised the entity's health.
/// Sets `source`, `effect`, `ability`, `amount`.
pub const ABILIUM_EVENT_HEALED: AbiliumEventKind = 10;
/// The entity died.
/// Sets `source`.
pub const ABILIUM_EVENT_DIED: AbiliumEventKind = 11;
/// The entity came back to life.
pub const ABILIUM_EVENT_REVIVED: AbiliumEventKind = 12;
/// The entity gained an ability.
/// Sets `ability`.
pub const ABILIUM_EVENT_GRANTED: AbiliumEventKind = 13;
/// The entity lost an ability.
/// Sets `ability`.
pub const ABILIUM_EVENT_REVOKED: AbiliumEventKind = 14;
/// A cast or channel began.
/// Sets `ability`, `cast`, `target`.
pub const ABILIUM_EVENT_ABILITY_STARTED: AbiliumEventKind = 15;
/// An activation committed.
/// Sets `ability`, `target`.
pub const ABILIUM_EVENT_ACTIVATED: AbiliumEventKind = 16;
/// A channel's pulse committed.
/// Sets `ability`, `cast`, `pulse`.
pub const ABILIUM_EVENT_CHANNEL_PULSED: AbiliumEventKind = 17;
/// A cast or channel ended.
/// Sets `ability`, `cast`, `ending`, `refusal`.
pub const ABILIUM_EVENT_ABILITY_ENDED: AbiliumEventKind = 18;
/// A queued command ran or was refused.
/// Sets `request`, `refusal`.
pub const ABILIUM_EVENT_COMPLETED: AbiliumEventKind = 19;
/// A queued command was refused. It counts as completed too.
/// Sets `request`, `refusal`.
pub const ABILIUM_EVENT_REFUSED: AbiliumEventKind = 20;
/// A typed state took a new value.
/// Sets `tag`, `request`, `source`.
pub const ABILIUM_EVENT_STATE_CHANGED: AbiliumEventKind = 21;
/// A numeric typed state crossed one of its thresholds.
/// Sets `tag`, `amount`, `is_rising`, `request`, `source`.
pub const ABILIUM_EVENT_THRESHOLD_CROSSED: AbiliumEventKind = 22;
/// An effect brought the entity into the world. `source` is its owner.
/// Sets `template_id`, `source`, `effect`.
pub const ABILIUM_EVENT_SUMMONED: AbiliumEventKind = 23;

pub(crate) const EVENT_KINDS: &[EventKind] = &[
    EventKind::AttributeChanged,
    EventKind::TagChanged,
    EventKind::Applied,
    EventKind::Removed,
    EventKind::PauseChanged,
    EventKind::Pulsed,
    EventKind::PulseRefused,
    EventKind::Resisted,
    EventKind::ReactionRefused,
    EventKind::Damaged,
    EventKind::Healed,
    EventKind::Died,
    EventKind::Revived,
    EventKind::Granted,
    EventKind::Revoked,
    EventKind::AbilityStarted,
    EventKind::Activated,
    EventKind::ChannelPulsed,
    EventKind::AbilityEnded,
    EventKind::Completed,
    EventKind::Refused,
    EventKind::StateChanged,
    EventKind::ThresholdCrossed,
    EventKind::Summoned,
];

/// Why an instance ended: one of `ABILIUM_REMOVAL_*`.
pub type AbiliumRemoval = u32;
/// Its time ran out.
pub const ABILIUM_REMOVAL_EXPIRED: AbiliumRemoval = 0;
/// The host removed it.
pub const ABILIUM_REMOVAL_REMOVED: AbiliumRemoval = 1;
/// Another effect cleansed it.
pub const ABILIUM_REMOVAL_CLEANSED: AbiliumRemoval = 2;
/// Its holder died.
pub const ABILIUM_REMOVAL_DIED: AbiliumRemoval = 3;
/// Its shield was used up.
pub const ABILIUM_REMOVAL_DEPLETED: AbiliumRemoval = 4;
/// It reached its maximum stacks and `on_max` consumed it.
pub const ABILIUM_REMOVAL_CONSUMED: AbiliumRemoval = 5;
/// Its upkeep could not be paid.
pub const ABILIUM_REMOVAL_UNPAID: AbiliumRemoval = 6;
/// Its ability was toggled off.
pub const ABILIUM_REMOVAL_TOGGLED: AbiliumRemoval = 7;
/// Its source gave the effect to one more than `max_holders`.
pub const ABILIUM_REMOVAL_DISPLACED: AbiliumRemoval = 8;

pub(crate) const REMOVALS: &[Removal] = &[
    Removal::Expired,
    Removal::Removed,
    Removal::Cleansed,
    Removal::Died,
    Removal::Depleted,
    Removal::Consumed,
    Removal::Unpaid,
    Removal::Toggled,
    Removal::Displaced,
];

/// How a cast or channel ended: one of `ABILIUM_ENDING_*`.
pub type AbiliumEnding = u32;
/// It ran to its end.
pub const ABILIUM_ENDING_COMPLETED: AbiliumEnding = 0;
/// It was cancelled, or its ability was revoked.
pub const ABILIUM_ENDING_CANCELLED: AbiliumEnding = 1;
/// The host, a tag, death or a despawn interrupted it.
pub const ABILIUM_ENDING_INTERRUPTED: AbiliumEnding = 2;
/// Its commit or one of its pulses was refused.
pub const ABILIUM_ENDING_FAILED: AbiliumEnding = 3;

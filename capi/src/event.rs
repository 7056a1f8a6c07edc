//! One event as a flat struct.

use std::ptr;

use abilium::{CastId, Ending, Event, Happening, Id, InstanceId, Refusal, RequestId};

use crate::event_kinds::*;
use crate::failure::Fallible;
use crate::pointers::OutList;
use crate::refusal::AbiliumRefusal;
use crate::types::*;

/// Something that happened to one entity. The fields that its kind does not set are zero.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct AbiliumEvent {
    /// What happened.
    pub kind: AbiliumEventKind,
    /// Its place among the events of its step. A replay after a rewind repeats this and `step`.
    pub sequence: u32,
    /// How many steps had begun.
    pub step: u64,
    /// The moment at which it happened.
    pub time: AbiliumTime,
    /// Whom it happened to. The handle may be stale by now.
    pub entity: AbiliumEntity,
    /// Who caused it, such as the killer, if they still exist.
    pub source: AbiliumEntity,
    /// The ability's target.
    pub target: AbiliumEntity,
    /// The ability, or the one that it came from.
    pub ability: AbiliumId,
    /// The effect.
    pub effect: AbiliumId,
    /// The attribute.
    pub attribute: AbiliumId,
    /// The tag, or the typed state.
    pub tag: AbiliumId,
    /// The type of the damage.
    pub damage_type: AbiliumId,
    /// The instance of a persistent effect.
    pub instance: AbiliumInstance,
    /// The cast or channel.
    pub cast: AbiliumCast,
    /// The queued command.
    pub request: AbiliumRequest,
    /// The value, or the count, before.
    pub old_value: f64,
    /// The value, or the count, after.
    pub new_value: f64,
    /// The damage after its type's `taken`, the health gained, or the threshold.
    pub amount: f64,
    /// What came off health, without overkill.
    pub health_lost: f64,
    /// Why it was refused or failed; null if it was not.
    pub refusal: *const AbiliumRefusal,
    /// The `let` values of the effect or pulse, in the order of `abilium_catalog_let_names`.
    pub lets: *const f64,
    /// How many there are.
    pub let_count: usize,
    /// The instance's stacks now; 1 for an instant effect.
    pub stacks: u32,
    /// The number of the channel's pulse, from 1.
    pub pulse: u32,
    /// Why the instance ended.
    pub removal: AbiliumRemoval,
    /// How the cast or channel ended.
    pub ending: AbiliumEnding,
    /// Whether the instance is paused now.
    pub is_paused: bool,
    /// Whether the value went up through the threshold.
    pub is_rising: bool,
    /// What a summon was spawned from.
    pub template_id: AbiliumId,
}

/// What one list of events points at.
#[derive(Default)]
pub(crate) struct EventDetails {
    refusals: Vec<AbiliumRefusal>,
    lets: Vec<f64>,
}

impl EventDetails {
    pub fn export(&mut self, events: &[Event], out: OutList<AbiliumEvent>) -> Fallible {
        out.give(self.flatten(events))
    }

    pub fn flatten(&mut self, events: &[Event]) -> impl ExactSizeIterator<Item = AbiliumEvent> {
        // Filled first, because pointers into a vector last only while it does not grow.
        self.refusals.clear();
        self.lets.clear();
        for event in events {
            self.refusals.extend(refusal_in(&event.what).copied().map(AbiliumRefusal::from));
            self.lets.extend(lets_in(&event.what));
        }
        let (mut refusals, mut all_lets) = (self.refusals.iter(), &self.lets[..]);
        events.iter().map(move |event| {
            let refusal = refusal_in(&event.what).and_then(|_| refusals.next());
            let lets = all_lets.split_off(..lets_in(&event.what).len()).unwrap_or_default();
            let mut flat = AbiliumEvent {
                kind: number_of(EVENT_KINDS, event.what.kind()),
                sequence: event.sequence,
                step: event.step,
                time: event.time.ticks(),
                entity: entity_bits(event.entity),
                refusal: refusal.map_or(ptr::null(), ptr::from_ref),
                lets: if lets.is_empty() { ptr::null() } else { lets.as_ptr() },
                let_count: lets.len(),
                ..AbiliumEvent::default()
            };
            flat.describe_effects(&event.what);
            flat.describe_abilities(&event.what);
            flat.describe_changes(&event.what);
            flat
        })
    }
}

fn refusal_in(what: &Happening) -> Option<&Refusal> {
    match what {
        Happening::PulseRefused { refusal, .. }
        | Happening::Resisted { refusal, .. }
        | Happening::ReactionRefused { refusal, .. }
        | Happening::AbilityEnded { ending: Ending::Failed(refusal), .. }
        | Happening::Refused { refusal, .. } => Some(refusal),
        Happening::Completed { refusal, .. } => refusal.as_ref(),
        _ => None,
    }
}

fn lets_in(what: &Happening) -> &[f64] {
    match what {
        Happening::Applied { lets, .. }
        | Happening::Pulsed { lets, .. }
        | Happening::Damaged { lets, .. } => lets.values(),
        _ => &[],
    }
}

impl AbiliumEvent {
    fn describe_effects(&mut self, what: &Happening) {
        match *what {
            Happening::Applied { effect, source, ability, instance, stacks, .. } => {
                (self.effect, self.ability) = (effect.to_bits(), id_bits(ability));
                (self.source, self.stacks) = (entity_bits(source), stacks);
                self.instance = instance.map_or(0, InstanceId::to_bits);
            }
            Happening::Removed { effect, instance, reason, .. } => {
                (self.effect, self.instance) = (effect.to_bits(), instance.to_bits());
                self.removal = number_of(REMOVALS, reason);
            }
            Happening::PauseChanged { effect, instance, is_paused, .. } => {
                (self.effect, self.instance) = (effect.to_bits(), instance.to_bits());
                self.is_paused = is_paused;
            }
            Happening::Pulsed { effect, instance, .. } => {
                (self.effect, self.instance) = (effect.to_bits(), instance.to_bits());
            }
            Happening::PulseRefused { effect, .. } | Happening::ReactionRefused { effect, .. } => {
                self.effect = effect.to_bits();
            }
            Happening::Damaged {
                source,
                effect,
                ability,
                damage_type,
                amount,
                health_lost,
                ..
            } => {
                (self.effect, self.ability) = (id_bits(effect), id_bits(ability));
                (self.source, self.damage_type) = (entity_bits(source), id_bits(damage_type));
                (self.amount, self.health_lost) = (amount, health_lost);
            }
            Happening::Summoned { template, owner, effect, .. } => {
                (self.effect, self.template_id) = (effect.to_bits(), template.to_bits());
                self.source = entity_bits(owner);
            }
            Happening::Healed { source, effect, ability, amount, .. } => {
                (self.effect, self.ability) = (effect.to_bits(), id_bits(ability));
                (self.source, self.amount) = (entity_bits(source), amount);
            }
            _ => {}
        }
    }

    fn describe_abilities(&mut self, what: &Happening) {
        let (ability, cast, target) = match *what {
            Happening::Resisted { ability, .. } if ability.index() == usize::from(u16::MAX) => {
                return;
            }
            Happening::Resisted { ability, .. }
            | Happening::Granted { ability, .. }
            | Happening::Revoked { ability, .. } => (ability, None, None),
            Happening::AbilityStarted { ability, cast, target, .. } => {
                (ability, Some(cast), target)
            }
            Happening::Activated { ability, target, .. } => (ability, None, target),
            Happening::ChannelPulsed { ability, cast, pulse, .. } => {
                self.pulse = pulse;
                (ability, Some(cast), None)
            }
            Happening::AbilityEnded { ability, cast, ending, .. } => {
                self.ending = match ending {
                    Ending::Completed => ABILIUM_ENDING_COMPLETED,
                    Ending::Cancelled => ABILIUM_ENDING_CANCELLED,
                    Ending::Failed(_) => ABILIUM_ENDING_FAILED,
                    _ => ABILIUM_ENDING_INTERRUPTED,
                };
                (ability, Some(cast), None)
            }
            _ => return,
        };
        (self.ability, self.target) = (ability.to_bits(), entity_bits(target));
        self.cast = cast.map_or(0, CastId::to_bits);
    }

    fn describe_changes(&mut self, what: &Happening) {
        match *what {
            Happening::AttributeChanged { attribute, old, new, .. } => {
                (self.attribute, self.old_value, self.new_value) = (attribute.to_bits(), old, new);
            }
            Happening::TagChanged { tag, old, new, .. } => {
                (self.tag, self.old_value, self.new_value) =
                    (tag.to_bits(), old.into(), new.into());
            }
            Happening::Died { killer, .. } => self.source = entity_bits(killer),
            Happening::Completed { request, .. } | Happening::Refused { request, .. } => {
                self.request = request.to_bits();
            }
            Happening::StateChanged { state, request, source, .. }
            | Happening::ThresholdCrossed { state, request, source, .. } => {
                (self.tag, self.source) = (state.to_bits(), entity_bits(source));
                self.request = request.map_or(0, RequestId::to_bits);
            }
            _ => {}
        }
        if let Happening::ThresholdCrossed { threshold, is_rising, .. } = *what {
            (self.amount, self.is_rising) = (threshold, is_rising);
        }
    }
}

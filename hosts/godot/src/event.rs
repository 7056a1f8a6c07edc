//! The argument of every event's signal, and the signals that worlds and units both have.

use abilium::{AbilityId, Catalog, DamageTypeId, EffectId, Ending, Event, Happening, Lets};
use godot::prelude::*;

use crate::alive;
use crate::refusal::{AbiliumRefusal, name_of};
use crate::session::Session;
use crate::unit::AbiliumUnit;

/// Declares a class's signals for events, beside its other items. Each is named after its `EventKind`.
macro_rules! with_event_signals {
    (impl $class:ident { $($items:tt)* }) => {
        crate::event::with_event_signals! { @ $class { $($items)* }
            /// The value of `attribute` went from `old_value` to `new_value`.
            attribute_changed
            /// The count of `tag` went from `old_value` to `new_value`.
            tag_changed
            /// The unit received `effect` from `other`, perhaps through `ability`. Also has `stacks` and `lets`.
            applied
            /// An instance of `effect` ended, for a `reason` such as `expired`, `cleansed` or `depleted`.
            removed
            /// An instance of `effect` was paused or resumed. The `reason` is `paused` or `resumed`.
            pause_changed
            /// An instance of `effect` pulsed. Also has `lets`.
            pulsed
            /// A pulse of `effect` met a `refusal`. The instance goes on.
            pulse_refused
            /// An `effect`, perhaps of `ability`, did not take. The `refusal` says why.
            resisted
            /// A reaction of the unit's would have applied `effect`, but met a `refusal`.
            reaction_refused
            /// The unit took `amount` damage from `other`. Also has `health_lost`, `damage_type`, `effect`, `ability` and `lets`.
            damaged
            /// The unit gained `amount` health from `other`. Also has `effect` and `ability`.
            healed
            /// The unit died, and `other` killed it. It stays in the world until it is freed.
            died
            /// The unit came back to life.
            revived
            /// The unit gained `ability`.
            granted
            /// The unit lost `ability`.
            revoked
            /// A cast or channel of `ability` began, aimed at `other`.
            ability_started
            /// An activation of `ability` committed, aimed at `other`.
            activated
            /// A channel of `ability` pulsed. The `amount` is the pulse's number, from 1.
            channel_pulsed
            /// A cast or channel of `ability` ended. The `reason` is `completed`, `cancelled`, `interrupted`, or `failed` with a `refusal`.
            ability_ended
            /// An `effect` brought the unit into the world, with `other` as its owner.
            summoned
        }
    };
    (@ $class:ident { $($items:tt)* } $(#[doc = $doc:tt] $signal:ident)*) => {
        #[godot_api(no_typed_signals)]
        impl $class {
            $(
                #[doc = $doc]
                #[signal]
                fn $signal(event: Gd<crate::event::AbiliumEvent>);
            )*

            /// An ability with `deliver = "host"` has committed. Land the payload when it arrives.
            #[signal]
            fn launched(payload: Gd<crate::payload::AbiliumPayload>);

            $($items)*
        }
    };
}
pub(crate) use with_event_signals;

/// Something that happened to a unit.
///
/// Each signal of `AbiliumUnit` says which of these properties it fills. The others are empty, 0 or `null`.
#[derive(GodotClass, Default)]
#[class(no_init)]
pub struct AbiliumEvent {
    /// The name of the signal.
    #[var(no_set)]
    kind: StringName,
    /// Whom it happened to.
    #[var(get, no_set)]
    unit: PhantomVar<Option<Gd<AbiliumUnit>>>,
    /// The source, killer, target or owner. It is `null` if there was none or it has gone.
    #[var(get, no_set)]
    other: PhantomVar<Option<Gd<AbiliumUnit>>>,
    /// The ability.
    #[var(no_set)]
    ability: StringName,
    /// The effect.
    #[var(no_set)]
    effect: StringName,
    /// The attribute that changed.
    #[var(no_set)]
    attribute: StringName,
    /// The tag whose count changed.
    #[var(no_set)]
    tag: StringName,
    /// The type of the damage.
    #[var(no_set)]
    damage_type: StringName,
    /// The damage after its type's `taken`, or the health gained.
    #[var(no_set)]
    amount: f64,
    /// What the damage took off health, after shields and without overkill.
    #[var(no_set)]
    health_lost: f64,
    /// The value or count before.
    #[var(no_set)]
    old_value: f64,
    /// The value or count after.
    #[var(no_set)]
    new_value: f64,
    /// The instance's stacks now.
    #[var(no_set)]
    stacks: i64,
    /// Why an instance or a cast ended.
    #[var(no_set)]
    reason: StringName,
    /// Why something was refused.
    #[var(no_set)]
    refusal: Option<Gd<AbiliumRefusal>>,
    /// The effect's `let` values by name, such as whether a hit was critical.
    #[var(no_set)]
    lets: VarDictionary,
    unit_id: Option<InstanceId>,
    other_id: Option<InstanceId>,
}

#[godot_api]
impl AbiliumEvent {
    #[func]
    fn get_unit(&self) -> Option<Gd<AbiliumUnit>> {
        alive(self.unit_id)
    }

    #[func]
    fn get_other(&self) -> Option<Gd<AbiliumUnit>> {
        alive(self.other_id)
    }
}

impl AbiliumEvent {
    pub fn new(event: &Event, session: &Session) -> Gd<Self> {
        let catalog = session.catalog();
        let mut it = Self { kind: event.what.kind().name().into(), ..Self::default() };
        let (mut its_ability, mut its_effect, mut other, mut its_refusal) =
            (None, None, None, None);
        match event.what {
            Happening::AttributeChanged { attribute, old, new, .. } => {
                (it.attribute, it.old_value, it.new_value) =
                    (name_of(catalog, attribute), old, new);
            }
            Happening::TagChanged { tag, old, new, .. } => {
                it.tag = name_of(catalog, tag);
                (it.old_value, it.new_value) = (old.into(), new.into());
            }
            Happening::Applied { effect, source, ability, stacks, lets, .. } => {
                (its_effect, other, its_ability) = (Some(effect), source, ability);
                (it.stacks, it.lets) = (stacks.into(), named(catalog.let_names(effect), &lets));
            }
            Happening::Removed { effect, reason, .. } => {
                its_effect = Some(effect);
                it.reason = format!("{reason:?}").to_lowercase().as_str().into();
            }
            Happening::PauseChanged { effect, is_paused, .. } => {
                its_effect = Some(effect);
                it.reason = if is_paused { "paused" } else { "resumed" }.into();
            }
            Happening::Pulsed { effect, lets, .. } => {
                (its_effect, it.lets) =
                    (Some(effect), named(catalog.pulse_let_names(effect), &lets));
            }
            Happening::PulseRefused { effect, refusal, .. }
            | Happening::ReactionRefused { effect, refusal, .. } => {
                (its_effect, its_refusal) = (Some(effect), Some(refusal));
            }
            Happening::Resisted { ability, refusal, .. } => {
                (its_ability, its_effect, its_refusal) =
                    (Some(ability), refusal.effect, Some(refusal));
            }
            Happening::Damaged {
                source,
                effect,
                ability,
                damage_type,
                amount,
                health_lost,
                lets,
                ..
            } => {
                (other, its_effect, its_ability) = (source, effect, ability);
                (it.amount, it.health_lost) = (amount, health_lost);
                it.damage_type = name_of::<DamageTypeId>(catalog, damage_type);
                it.lets = effect.map(|it| lets_of_hit(catalog, it, &lets)).unwrap_or_default();
            }
            Happening::Healed { source, effect, ability, amount, .. } => {
                (other, its_effect, its_ability, it.amount) =
                    (source, Some(effect), ability, amount);
            }
            Happening::Died { killer, .. } => other = killer,
            Happening::Granted { ability, .. } | Happening::Revoked { ability, .. } => {
                its_ability = Some(ability);
            }
            Happening::AbilityStarted { ability, target, .. }
            | Happening::Activated { ability, target, .. } => {
                (its_ability, other) = (Some(ability), target);
            }
            Happening::ChannelPulsed { ability, pulse, .. } => {
                (its_ability, it.amount) = (Some(ability), pulse.into());
            }
            Happening::AbilityEnded { ability, ending, .. } => {
                its_ability = Some(ability);
                it.reason = StringName::from(match ending {
                    Ending::Completed => "completed",
                    Ending::Cancelled => "cancelled",
                    Ending::Failed(refusal) => {
                        its_refusal = Some(refusal);
                        "failed"
                    }
                    _ => "interrupted",
                });
            }
            Happening::Summoned { owner, effect, .. } => {
                (other, its_effect) = (owner, Some(effect))
            }
            _ => {}
        }
        it.ability = name_of::<AbilityId>(catalog, its_ability);
        it.effect = name_of::<EffectId>(catalog, its_effect);
        it.refusal = its_refusal.map(|refusal| AbiliumRefusal::of(&refusal, catalog));
        (it.unit_id, it.other_id) = (session.unit_of(event.entity), session.unit_of(other));
        Gd::from_object(it)
    }
}

/// A persistent effect deals its damage through its pulse.
fn lets_of_hit(catalog: &Catalog, effect: EffectId, lets: &Lets) -> VarDictionary {
    if catalog.effect_info(effect).is_some_and(|it| it.is_persistent()) {
        named(catalog.pulse_let_names(effect), lets)
    } else {
        named(catalog.let_names(effect), lets)
    }
}

fn named<'a>(names: impl Iterator<Item = &'a str>, lets: &Lets) -> VarDictionary {
    names.zip(lets.values()).map(|(name, value)| (name.to_variant(), value.to_variant())).collect()
}

//! One type for each kind of event.

use abilium::{
    AbilityId, AttributeId, CastId, DamageTypeId, EffectId, Ending, EventKind, Happening,
    InstanceId, Lets, Refusal, Removal, TagId, TemplateId, Time,
};
use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;

use super::{Routes, Translate, UnitEvent, sealed};
use crate::links::Links;

macro_rules! events {
    ($(
        #[doc = $doc:literal]
        $kind:ident $name:ident { $(#[doc = $about:literal] $field:ident: $type:ty,)* }
    )*) => {
        $(
            #[doc = $doc]
            #[derive(Message, EntityEvent, Clone, Copy, Debug, PartialEq)]
            #[non_exhaustive]
            pub struct $kind {
                /// Whom it happened to. The entity may have been despawned since.
                pub entity: Entity,
                /// The moment at which it happened.
                pub time: Time,
                /// The step, and its place in the step. It orders events of different kinds.
                pub order: (u64, u32),
                $(#[doc = $about] pub $field: $type,)*
            }

            impl sealed::Sealed for $kind {}

            impl UnitEvent for $kind {
                const KIND: EventKind = EventKind::$kind;
            }
        )*

        /// Events by kind, so that each of Bevy's queues is looked up once.
        #[derive(Default)]
        pub(crate) struct Outbox {
            $($name: Vec<$kind>,)*
        }

        impl Outbox {
            #[inline]
            pub fn sort(
                &mut self,
                entity: Entity,
                event: &abilium::Event,
                links: &Links,
                routes: Routes,
                triggers: &mut CommandQueue,
            ) {
                let (time, order) = (event.time, (event.step, event.sequence));
                match event.what {
                    $(Happening::$kind { $($field,)* .. } => {
                        let it = $kind { entity, time, order, $($field: $field.translate(links),)* };
                        if routes.messages.has(EventKind::$kind) {
                            self.$name.push(it);
                        }
                        if routes.triggers.has(EventKind::$kind) {
                            triggers.push(move |world: &mut World| world.trigger(it));
                        }
                    })*
                    _ => {}
                }
            }

            pub fn write(&mut self, world: &mut World) {
                $(if !self.$name.is_empty() {
                    world.write_message_batch(self.$name.drain(..));
                })*
            }
        }
    };
}

events! {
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
    /// A typed state took a new value.
    StateChanged state_changed {
        /// The tag that names the state.
        state: TagId,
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

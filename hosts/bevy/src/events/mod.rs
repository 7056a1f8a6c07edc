//! What happens to units, as messages and as events for observers.
//!
//! A kind costs nothing until it is asked for through [`AbiliumApp`](crate::AbiliumApp).

mod kinds;

use abilium::{
    AbilityId, AttributeId, CastId, Change, DamageTypeId, EffectId, Ending, EventKind, InstanceId,
    Lets, Payload, Refusal, Removal, Runtime, TagId, TemplateId,
};
use bevy_ecs::prelude::*;
pub use kinds::*;

use crate::UnitWorld;
use crate::links::{Handle, Links};

mod sealed {
    pub trait Sealed {}
}

/// One of the runtime's kinds of event.
pub trait UnitEvent: Message + sealed::Sealed {
    /// The runtime's name for it.
    const KIND: EventKind;
}

/// An ability with `deliver = "host"` has committed. These messages are always written.
///
/// Keep the payload, on a projectile for example, and [`land`](crate::Actions::land) it when it arrives.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Launched {
    /// Who launched it, if they still exist.
    pub source: Option<Entity>,
    /// Whom it is aimed at, if they still exist.
    pub target: Option<Entity>,
    /// What is to land.
    pub payload: Payload,
}

impl Launched {
    pub(crate) fn new(units: &UnitWorld, payload: Payload) -> Self {
        let target = payload.target().and_then(|id| units.find(id));
        Self { source: units.find(payload.source()), target, payload }
    }
}

/// A unit is new, or differs from how the step before left it, whether by play, a reload or a load.
///
/// `app.add_message::<UnitChanged>()` turns these on. They are written after each step.
#[derive(Message, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnitChanged {
    /// The unit.
    pub entity: Entity,
    /// Whether its values differ.
    pub values: bool,
    /// Whether its tags differ.
    pub tags: bool,
    /// Whether its effects differ.
    pub effects: bool,
    /// Whether its abilities differ.
    pub abilities: bool,
    /// Whether its team differs.
    pub team: bool,
}

impl UnitChanged {
    pub(crate) fn new(entity: Entity, it: &Change) -> Self {
        let (values, tags, effects) = (it.values(), it.tags(), it.effects());
        Self { entity, values, tags, effects, abilities: it.abilities(), team: it.team() }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Kinds(u64);

const _: () = assert!(EventKind::ALL.len() <= u64::BITS as usize);

impl Kinds {
    pub fn add(&mut self, kind: EventKind) {
        self.0 |= 1 << kind as u32;
    }

    #[inline]
    fn has(self, kind: EventKind) -> bool {
        self.0 >> kind as u32 & 1 == 1
    }
}

/// What the game has asked for, which it may do before there is a runtime.
#[derive(Resource, Clone, Copy, Default)]
pub(crate) struct Routes {
    pub messages: Kinds,
    pub triggers: Kinds,
}

impl Routes {
    pub fn subscribe(self, runtime: &mut Runtime) {
        let is_wanted = |kind: &&EventKind| self.messages.has(**kind) || self.triggers.has(**kind);
        EventKind::ALL.iter().filter(is_wanted).for_each(|kind| runtime.subscribe(&[*kind]));
    }
}

/// Turns a field of the runtime's event into Bevy's.
trait Translate {
    type Into;
    fn translate(self, links: &Links) -> Self::Into;
}

impl Translate for Option<Handle> {
    type Into = Option<Entity>;

    #[inline]
    fn translate(self, links: &Links) -> Option<Entity> {
        links.entity(self?)
    }
}

macro_rules! unchanged {
    ($($type:ty),*) => {$(
        impl Translate for $type {
            type Into = Self;

            #[inline]
            fn translate(self, _: &Links) -> Self {
                self
            }
        }
    )*};
}

unchanged!(bool, u32, f64, Ending, Lets, Refusal, Removal);
unchanged!(AbilityId, AttributeId, CastId, EffectId, InstanceId, TagId, TemplateId);
unchanged!(Option<AbilityId>, Option<DamageTypeId>, Option<EffectId>, Option<InstanceId>);

//! The queued twin of each direct change.

use abilium_abilities::{Activation, Impact, Landing, Payload};
use abilium_core::{
    AbilityId, AttributeId, CastId, EffectId, InstanceId, Position, Region, TagId, Team,
};
use hecs::Entity;

use super::Queue;
use crate::edit::StateChange;
use crate::{Application, AttributeRestore, Damage, Restore, Signal, StateValue};

#[derive(Clone, Debug)]
pub(crate) enum Change {
    Restore(Box<Restore>),
    RestoreAttributes(AttributeRestore),
    Reset,
    SetBase(AttributeId, f64),
    AddToBase(AttributeId, f64),
    AddTag(TagId),
    RemoveTag(TagId),
    SetPosition(Position),
    SetTeam(Team),
    SetRegion(Region),
    InitializeState(Box<(TagId, StateValue)>),
    State(Box<StateChange>, Option<Entity>),
    Apply(Application),
    Land(Box<(Payload, Landing)>),
    Signal(Signal),
    RemoveEffect(EffectId),
    RemoveInstance(InstanceId),
    Damage(Damage),
    Kill(Option<Entity>),
    Revive(f64),
    Activate(Activation),
    Release(Activation),
    Grant(AbilityId),
    Revoke(AbilityId),
    Cancel(Option<CastId>),
    Interrupt(Option<CastId>),
}

/// A change to run in the next step; see [`Commands`](crate::Commands).
///
/// Each constructor is the twin of the [`Edit`](crate::Edit) method of the same name.
#[derive(Clone, Debug)]
#[must_use]
pub struct Command {
    pub(crate) entity: Entity,
    pub(crate) change: Change,
    pub(super) order: u64,
}

impl Command {
    #[inline]
    pub(crate) fn new(entity: Entity, change: Change) -> Self {
        Self { entity, change, order: 0 }
    }

    /// Fixes its place among the commands that reach the same queue before the same step: lower keys
    /// first, and equal keys as they were pushed. The default is 0.
    ///
    /// Give commands from different threads different keys, such as the acting entity's stable id,
    /// and the result does not depend on which thread got there first.
    #[inline]
    pub fn ordered_by(self, key: u64) -> Self {
        Self { order: key, ..self }
    }

    /// Restores a snapshot. [`Runtime::drain_restores`](crate::Runtime::drain_restores) gives the
    /// report or the error.
    pub fn restore(entity: Entity, restore: impl Into<Restore>) -> Self {
        Self::new(entity, Change::Restore(Box::new(restore.into())))
    }

    /// Restores bases alone. Its outcome is given as that of [`restore`](Self::restore) is.
    pub fn restore_attributes(entity: Entity, restore: impl Into<AttributeRestore>) -> Self {
        Self::new(entity, Change::RestoreAttributes(restore.into()))
    }

    /// Returns an entity to what its template makes it. It runs among the restores, so the step's
    /// other commands act on the fresh entity.
    pub fn reset(entity: Entity) -> Self {
        Self::new(entity, Change::Reset)
    }

    /// Writes an attribute's base.
    pub fn set_base(entity: Entity, attribute: AttributeId, value: f64) -> Self {
        Self::new(entity, Change::SetBase(attribute, value))
    }

    /// Adds to an attribute's base.
    pub fn add_to_base(entity: Entity, attribute: AttributeId, amount: f64) -> Self {
        Self::new(entity, Change::AddToBase(attribute, amount))
    }

    /// Adds one loose count of a tag.
    pub fn add_tag(entity: Entity, tag: TagId) -> Self {
        Self::new(entity, Change::AddTag(tag))
    }

    /// Takes one loose count of a tag.
    pub fn remove_tag(entity: Entity, tag: TagId) -> Self {
        Self::new(entity, Change::RemoveTag(tag))
    }

    /// Moves an entity.
    pub fn set_position(entity: Entity, position: Position) -> Self {
        Self::new(entity, Change::SetPosition(position))
    }

    /// Puts an entity on a team.
    pub fn set_team(entity: Entity, team: Team) -> Self {
        Self::new(entity, Change::SetTeam(team))
    }

    /// Moves an entity into another region.
    pub fn set_region(entity: Entity, region: Region) -> Self {
        Self::new(entity, Change::SetRegion(region))
    }

    /// Gives a typed state its starting value.
    pub fn initialize_state(entity: Entity, state: TagId, value: impl Into<StateValue>) -> Self {
        Self::new(entity, Change::InitializeState(Box::new((state, value.into()))))
    }

    /// Writes a typed state.
    pub fn set_state(
        entity: Entity,
        state: TagId,
        value: impl Into<StateValue>,
        source: Option<Entity>,
    ) -> Self {
        Self::new(entity, Change::State(StateChange::Set(state, value.into()).into(), source))
    }

    /// Adds to a numeric typed state.
    pub fn add_to_state(
        entity: Entity,
        state: TagId,
        amount: impl Into<StateValue>,
        source: Option<Entity>,
    ) -> Self {
        Self::new(entity, Change::State(StateChange::Add(state, amount.into()).into(), source))
    }

    /// Returns a typed state to its default.
    pub fn reset_state(entity: Entity, state: TagId, source: Option<Entity>) -> Self {
        Self::new(entity, Change::State(StateChange::Reset(state).into(), source))
    }

    /// Returns every typed state that is not immutable to its default.
    pub fn reset_states(entity: Entity, source: Option<Entity>) -> Self {
        Self::new(entity, Change::State(StateChange::ResetAll.into(), source))
    }

    /// Applies an effect.
    pub fn apply(recipient: Entity, application: impl Into<Application>) -> Self {
        Self::new(recipient, Change::Apply(application.into()))
    }

    /// Lands a payload. If it lands on a point, its completion names `Entity::DANGLING`.
    pub fn land(payload: Payload, landing: impl Into<Landing>) -> Self {
        let mut landing = landing.into();
        let entity = if let Impact::Entity(entity) = *landing.impact_mut() {
            entity
        } else {
            Entity::DANGLING
        };
        Self::new(entity, Change::Land(Box::new((payload, landing))))
    }

    /// Raises a signal.
    pub fn signal(entity: Entity, signal: impl Into<Signal>) -> Self {
        Self::new(entity, Change::Signal(signal.into()))
    }

    /// Removes every instance of an effect.
    pub fn remove_effect(entity: Entity, effect: EffectId) -> Self {
        Self::new(entity, Change::RemoveEffect(effect))
    }

    /// Removes one instance.
    pub fn remove_instance(entity: Entity, instance: InstanceId) -> Self {
        Self::new(entity, Change::RemoveInstance(instance))
    }

    /// Deals raw damage.
    pub fn damage(recipient: Entity, damage: impl Into<Damage>) -> Self {
        Self::new(recipient, Change::Damage(damage.into()))
    }

    /// Kills an entity.
    pub fn kill(entity: Entity, killer: Option<Entity>) -> Self {
        Self::new(entity, Change::Kill(killer))
    }

    /// Brings the dead back.
    pub fn revive(entity: Entity, health: f64) -> Self {
        Self::new(entity, Change::Revive(health))
    }

    /// Uses an ability.
    #[inline]
    pub fn activate(source: Entity, activation: impl Into<Activation>) -> Self {
        Self::new(source, Change::Activate(activation.into()))
    }

    /// Lets go of an ability with `hold`.
    pub fn release(source: Entity, activation: impl Into<Activation>) -> Self {
        Self::new(source, Change::Release(activation.into()))
    }

    /// Gives an entity an ability.
    pub fn grant(entity: Entity, ability: AbilityId) -> Self {
        Self::new(entity, Change::Grant(ability))
    }

    /// Takes an ability away.
    pub fn revoke(entity: Entity, ability: AbilityId) -> Self {
        Self::new(entity, Change::Revoke(ability))
    }

    /// Cancels `cast`: the one that [`EntityView::casting`](crate::EntityView::casting) gives now. If
    /// that is `None` or over by then, it is refused with `not_busy`, and so never stops a later one.
    pub fn cancel(entity: Entity, cast: Option<CastId>) -> Self {
        Self::new(entity, Change::Cancel(cast))
    }

    /// Interrupts `cast`, which is named as for [`cancel`](Self::cancel).
    pub fn interrupt(entity: Entity, cast: Option<CastId>) -> Self {
        Self::new(entity, Change::Interrupt(cast))
    }

    #[inline]
    pub(super) fn queue(&self, is_persistent: impl FnOnce(EffectId) -> bool) -> Queue {
        use Change::*;
        match &self.change {
            Restore(_) | Reset => Queue::Restores,
            RestoreAttributes(_) => Queue::AttributeRestores,
            SetBase(..) | AddToBase(..) | AddTag(_) | RemoveTag(_) | SetPosition(_)
            | SetTeam(_) | SetRegion(_) | InitializeState(_) | State(..) => Queue::Changes,
            Apply(Application { effect, .. }) => {
                if is_persistent(*effect) {
                    Queue::PersistentEffects
                } else {
                    Queue::InstantEffects
                }
            }
            Land(_) | Signal(_) => Queue::InstantEffects,
            RemoveEffect(_) | RemoveInstance(_) => Queue::PersistentEffects,
            Damage(_) => Queue::Damage,
            Kill(_) | Revive(_) => Queue::Life,
            Activate(_) | Release(_) | Grant(_) | Revoke(_) | Cancel(_) | Interrupt(_) => {
                Queue::Abilities
            }
        }
    }
}

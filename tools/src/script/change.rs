//! A change to the world, which a script makes at once or queues.

use abilium::hecs::Entity;
use abilium::{
    AbilityId, Activation, Application, AttributeId, Command, Damage, EffectId, InstanceId,
    Landing, Payload, Position, Refusal, Signal, StateValue, TagId, Team,
};

use super::Session;

pub(super) enum Change {
    Move(Entity, Position),
    Team(Entity, Team),
    Set(Entity, AttributeId, f64),
    Add(Entity, AttributeId, f64),
    Tag(Entity, TagId),
    Untag(Entity, TagId),
    SetState(Entity, TagId, Box<StateValue>, Option<Entity>),
    AddToState(Entity, TagId, Box<StateValue>, Option<Entity>),
    ResetState(Entity, Option<TagId>),
    Grant(Entity, AbilityId),
    Revoke(Entity, AbilityId),
    Apply(Entity, Application),
    Remove(Entity, EffectId),
    RemoveOne(Entity, InstanceId),
    Damage(Entity, Damage),
    Kill(Entity, Option<Entity>),
    Revive(Entity, f64),
    Activate(Entity, Activation),
    Release(Entity, Activation),
    Signal(Entity, Signal),
    Cancel(Entity),
    Interrupt(Entity),
    /// The payload is a copy of the oldest in flight, which stays there if this is refused.
    Land(Payload, Landing),
}

impl Change {
    pub fn make(self, session: &mut Session) -> Result<(), Refusal> {
        let mut edit = session.runtime.edit(&mut session.world);
        match self {
            Self::Move(entity, position) => edit.set_position(entity, position),
            Self::Team(entity, team) => edit.set_team(entity, team),
            Self::Set(entity, attribute, value) => edit.set_base(entity, attribute, value),
            Self::Add(entity, attribute, amount) => edit.add_to_base(entity, attribute, amount),
            Self::Tag(entity, tag) => edit.add_tag(entity, tag),
            Self::Untag(entity, tag) => edit.remove_tag(entity, tag),
            Self::SetState(entity, tag, value, by) => {
                edit.set_state(entity, tag, *value, by).map(drop)
            }
            Self::AddToState(entity, tag, amount, by) => {
                edit.add_to_state(entity, tag, *amount, by).map(drop)
            }
            Self::ResetState(entity, Some(tag)) => edit.reset_state(entity, tag, None).map(drop),
            Self::ResetState(entity, None) => edit.reset_states(entity, None).map(drop),
            Self::Grant(entity, ability) => edit.grant(entity, ability),
            Self::Revoke(entity, ability) => edit.revoke(entity, ability),
            Self::Apply(entity, application) => edit.apply(entity, application).map(drop),
            Self::Remove(entity, effect) => edit.remove_effect(entity, effect).map(drop),
            Self::RemoveOne(entity, instance) => edit.remove_instance(entity, instance),
            Self::Damage(entity, damage) => edit.damage(entity, damage),
            Self::Kill(entity, killer) => edit.kill(entity, killer),
            Self::Revive(entity, health) => edit.revive(entity, health),
            Self::Activate(entity, activation) => edit.activate(entity, activation).map(drop),
            Self::Cancel(entity) => edit.cancel(entity),
            Self::Interrupt(entity) => edit.interrupt(entity),
            Self::Release(entity, activation) => edit.release(entity, activation).map(drop),
            Self::Signal(entity, signal) => edit.signal(entity, signal),
            Self::Land(payload, landing) => {
                edit.land(&payload, landing).map(|_| drop(session.payloads.pop_front()))
            }
        }
    }

    pub fn queue(self, session: &mut Session) -> Result<(), Refusal> {
        let lands = matches!(self, Self::Land(..));
        if let Self::Activate(entity, activation) = &self {
            session.last_queued.insert(*entity, activation.ability());
        }
        session.runtime.commands().push(self.into_command(session))?;
        if lands {
            session.payloads.pop_front();
        }
        Ok(())
    }

    fn into_command(self, session: &Session) -> Command {
        let running = |entity| {
            let view = session.runtime.view(&session.world);
            view.get(entity).ok()?.casting().map(|cast| cast.id)
        };
        match self {
            Self::Move(entity, position) => Command::set_position(entity, position),
            Self::Team(entity, team) => Command::set_team(entity, team),
            Self::Set(entity, attribute, value) => Command::set_base(entity, attribute, value),
            Self::Add(entity, attribute, amount) => Command::add_to_base(entity, attribute, amount),
            Self::Tag(entity, tag) => Command::add_tag(entity, tag),
            Self::Untag(entity, tag) => Command::remove_tag(entity, tag),
            Self::SetState(entity, tag, value, by) => Command::set_state(entity, tag, *value, by),
            Self::AddToState(entity, tag, amount, by) => {
                Command::add_to_state(entity, tag, *amount, by)
            }
            Self::ResetState(entity, Some(tag)) => Command::reset_state(entity, tag, None),
            Self::ResetState(entity, None) => Command::reset_states(entity, None),
            Self::Grant(entity, ability) => Command::grant(entity, ability),
            Self::Revoke(entity, ability) => Command::revoke(entity, ability),
            Self::Apply(entity, application) => Command::apply(entity, application),
            Self::Remove(entity, effect) => Command::remove_effect(entity, effect),
            Self::RemoveOne(entity, instance) => Command::remove_instance(entity, instance),
            Self::Damage(entity, damage) => Command::damage(entity, damage),
            Self::Kill(entity, killer) => Command::kill(entity, killer),
            Self::Revive(entity, health) => Command::revive(entity, health),
            Self::Activate(entity, activation) => Command::activate(entity, activation),
            Self::Cancel(entity) => Command::cancel(entity, running(entity)),
            Self::Interrupt(entity) => Command::interrupt(entity, running(entity)),
            Self::Release(entity, activation) => Command::release(entity, activation),
            Self::Signal(entity, signal) => Command::signal(entity, signal),
            Self::Land(payload, landing) => Command::land(payload, landing),
        }
    }
}

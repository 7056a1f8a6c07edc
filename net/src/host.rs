//! What this crate needs of a runtime, beyond what saving does.

use std::sync::Arc;

use abilium_abilities::Activation;
use abilium_core::{Event, Refusal, Time};
use abilium_effects::Subscriptions;
use abilium_persistence::live::Owner;
use hecs::{Entity, World};

/// What a client can ask of an entity.
#[derive(Clone, Debug)]
pub enum Action {
    Activate(Activation),
    Release(Activation),
    Cancel,
}

impl Action {
    /// With today's ids for any from before a patch.
    pub(crate) fn current(&self, rules: &abilium_effects::Rules) -> Self {
        match self {
            Self::Activate(it) => Self::Activate(it.current(rules).into_owned()),
            Self::Release(it) => Self::Release(it.current(rules).into_owned()),
            Self::Cancel => Self::Cancel,
        }
    }
}

pub trait Host: Owner {
    /// Refuses a world that does not hold exactly this runtime's entities.
    fn check_world(&mut self, world: &mut World) -> Result<(), Refusal>;

    fn pass_time(&mut self, world: &mut World, elapsed: Time) -> Result<(), Refusal>;

    fn act(&mut self, world: &mut World, entity: Entity, action: &Action) -> Result<(), Refusal>;

    /// Gives a server the events that have been kept for it, and keeps these kinds from now on.
    fn tap(&mut self, server: &Arc<()>, kinds: Subscriptions, events: &mut Vec<Event>);

    /// Runs the rules as a prediction. Their events go to `events`, and not to the game. A replay
    /// also gives it no payloads, and leaves the count of steps alone.
    fn predict<T>(
        &mut self,
        is_replay: bool,
        events: &mut Vec<Event>,
        play: impl FnOnce(&mut Self) -> T,
    ) -> T;

    /// The kinds of event that the game wants of those who are `chosen`, and of the rest.
    fn wanted(&self, chosen: impl Fn(Entity) -> bool) -> [Subscriptions; 2];

    /// Gives the game an event, if it wants it.
    fn show(&mut self, event: &Event);
}

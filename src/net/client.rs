//! The client's public face.

use std::fmt;

use abilium_core::{Refusal, Time};
use abilium_net::Action;
use hecs::{Entity, World};

use super::{ClientId, NetError, Notice, Prediction};
use crate::{Activation, Runtime};

/// Keeps an ordinary [`Runtime`] filled with what a server shows it, and predicts its own entities.
///
/// A frame of the client is: [`receive`](Self::receive) each packet, [`step`](Self::step) in place of the
/// runtime's, act on input, send the [`packet`](Self::packet), and present the runtime's events and
/// the [notices](Self::drain_notices). Positions are the game's to set. Any other change that it makes
/// to the server's entities is soon overwritten.
pub struct Client(Box<abilium_net::client::Client>);

impl Client {
    /// A client whose packets greet the server until that answers.
    ///
    /// # Errors
    /// If the runtime has any entities, or eight change readers.
    pub fn new(runtime: &mut Runtime, id: ClientId) -> Result<Self, NetError> {
        abilium_net::client::Client::new(id, runtime).map(Box::new).map(Self)
    }

    /// Says how much it predicts, from the server's next packet on.
    pub fn set_prediction(&mut self, prediction: Prediction) {
        self.0.prediction = prediction;
    }

    /// Takes in one of the server's packets. The next step acts on it.
    ///
    /// # Errors
    /// A damaged packet is [`NetError::Malformed`], and changes nothing. If the server has refused the
    /// client, or has sent what makes no sense, this and [`step`](Self::step) fail from then on.
    pub fn receive(&mut self, packet: &[u8]) -> Result<(), NetError> {
        self.0.receive(packet)
    }

    /// Takes over what the server has said, replays the actions that it has yet to answer, and lets
    /// `elapsed` pass. Give it the length of the server's steps, or casts will need correcting.
    ///
    /// The runtime's clock is the server's, ahead by the time that an action takes to arrive. To stay
    /// there, one call may step twice or not at all.
    ///
    /// # Errors
    /// If the connection is over, `elapsed` is negative, or the runtime or the world is not this client's.
    pub fn step(
        &mut self,
        runtime: &mut Runtime,
        world: &mut World,
        elapsed: Time,
    ) -> Result<(), NetError> {
        self.0.step(runtime, world, elapsed)
    }

    /// The packet to send now. Send one in every frame, since it also says what has arrived.
    pub fn packet(&mut self) -> &[u8] {
        self.0.packet()
    }

    /// Activates an ability at once, and asks the server to do the same.
    ///
    /// # Errors
    /// As [`Edit::activate`](crate::Edit::activate), and then nothing is sent. Also if the client does
    /// not own the source, or the server has yet to answer 256 actions.
    pub fn activate(
        &mut self,
        runtime: &mut Runtime,
        world: &mut World,
        source: Entity,
        activation: impl Into<Activation>,
    ) -> Result<(), Refusal> {
        self.0.act(runtime, world, (source, &Action::Activate(activation.into())), true)
    }

    /// Asks the server for an activation without trying it first. Use it for an ability whose gates read
    /// a secret.
    ///
    /// # Errors
    /// If the client does not own the source, a handle or an id is not its own, or the server has yet to
    /// answer 256 actions.
    pub fn request(
        &mut self,
        runtime: &mut Runtime,
        world: &mut World,
        source: Entity,
        activation: impl Into<Activation>,
    ) -> Result<(), Refusal> {
        self.0.act(runtime, world, (source, &Action::Activate(activation.into())), false)
    }

    /// As [`activate`](Self::activate), for [`Edit::release`](crate::Edit::release).
    ///
    /// # Errors
    /// As those.
    pub fn release(
        &mut self,
        runtime: &mut Runtime,
        world: &mut World,
        source: Entity,
        activation: impl Into<Activation>,
    ) -> Result<(), Refusal> {
        self.0.act(runtime, world, (source, &Action::Release(activation.into())), true)
    }

    /// As [`activate`](Self::activate), for [`Edit::cancel`](crate::Edit::cancel).
    ///
    /// # Errors
    /// As those.
    pub fn cancel(
        &mut self,
        runtime: &mut Runtime,
        world: &mut World,
        source: Entity,
    ) -> Result<(), Refusal> {
        self.0.act(runtime, world, (source, &Action::Cancel), true)
    }

    /// Takes the notices so far, oldest first. They pile up until they are taken.
    pub fn drain_notices(&mut self) -> impl ExactSizeIterator<Item = Notice> + '_ {
        self.0.notices.drain(..)
    }

    /// The entities that it owns, in the order of their stable ids.
    pub fn owned(&self) -> impl ExactSizeIterator<Item = Entity> {
        self.0.owned()
    }

    /// The server's time in the last packet that a step has acted on; `None` before the first.
    pub fn server_time(&self) -> Option<Time> {
        self.0.server_time()
    }

    /// How many actions it has predicted.
    pub fn predictions(&self) -> u64 {
        self.0.predictions
    }

    /// How many times the server's word has changed what its own entities show now.
    pub fn corrections(&self) -> u64 {
        self.0.corrections
    }

    /// Despawns all of its entities, so that the runtime can serve a new client. Returns the last notices,
    /// in which each entity disappears and each event that was still a guess is cancelled.
    ///
    /// # Errors
    /// If the runtime or the world is not this client's.
    pub fn leave(self, runtime: &mut Runtime, world: &mut World) -> Result<Vec<Notice>, NetError> {
        self.0.leave(runtime, world)
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("id", &self.0.id()).finish_non_exhaustive()
    }
}

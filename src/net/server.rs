//! The server's public face.

use std::fmt;

use abilium_core::{Position, StableId};
use hecs::World;

use super::{ClientId, Interest, NetError, ServerOptions};
use crate::Runtime;

/// Tells each client what has changed near it, and carries out the actions that clients ask for.
///
/// A frame of the server is: [`receive`](Self::receive) each packet, [`run_actions`](Self::run_actions),
/// [`Runtime::step`], and as often as you like [`send`](Self::send). A runtime can have one server. It may
/// load a save or rewind at any time, and may be replaced by another with the same content.
pub struct Server(Box<abilium_net::server::Server>);

impl Server {
    /// A server with no clients, for which the runtime does no work.
    ///
    /// # Errors
    /// If an option is out of range.
    pub fn new(runtime: &Runtime, options: ServerOptions) -> Result<Self, NetError> {
        abilium_net::server::Server::new(&runtime.rules, options).map(Box::new).map(Self)
    }

    /// Starts a connection, in place of any with this id. It is sent nothing until it has greeted the server.
    pub fn connect(&mut self, client: ClientId) {
        self.0.connect(client);
    }

    /// Forgets a client, if it is connected. Its entities stay.
    pub fn disconnect(&mut self, client: ClientId) {
        self.0.disconnect(client);
    }

    /// The clients that are connected.
    pub fn clients(&self) -> impl Iterator<Item = ClientId> {
        self.0.clients()
    }

    /// Lets a client act through an entity, see from it, see all of it and predict it. The entity need
    /// not exist yet.
    ///
    /// # Errors
    /// If the client is not connected.
    pub fn own(&mut self, client: ClientId, entity: StableId) -> Result<(), NetError> {
        self.0.set_owned(client, entity, true)
    }

    /// Undoes [`own`](Self::own).
    ///
    /// # Errors
    /// If the client is not connected.
    pub fn disown(&mut self, client: ClientId, entity: StableId) -> Result<(), NetError> {
        self.0.set_owned(client, entity, false)
    }

    /// Replaces the points that a client sees from besides its own entities, each with its radius.
    ///
    /// # Errors
    /// If the client is not connected, there are more than 256, a point is not finite or a radius is negative.
    pub fn set_viewpoints(
        &mut self,
        client: ClientId,
        viewpoints: &[(Position, f64)],
    ) -> Result<(), NetError> {
        self.0.set_viewpoints(client, viewpoints)
    }

    /// Shows or hides an entity wherever it is, until this is called again with [`Interest::Near`].
    ///
    /// # Errors
    /// If the client is not connected.
    pub fn set_interest(
        &mut self,
        client: ClientId,
        entity: StableId,
        interest: Interest,
    ) -> Result<(), NetError> {
        self.0.set_interest(client, entity, interest)
    }

    /// Takes in one of a client's packets. It costs in proportion to the packet's length.
    ///
    /// # Errors
    /// [`NetError::Malformed`] changes nothing, and the connection can go on. After any other error,
    /// each `send` tells the client why it is refused, until it is disconnected.
    pub fn receive(&mut self, client: ClientId, packet: &[u8]) -> Result<(), NetError> {
        self.0.receive(client, packet)
    }

    /// Carries out the clients' actions whose time has come. Call it just before every step.
    ///
    /// # Errors
    /// If `world` is not the runtime's. An action that is refused is reported only to its client.
    pub fn run_actions(
        &mut self,
        runtime: &mut Runtime,
        world: &mut World,
    ) -> Result<(), NetError> {
        self.0.run_actions(runtime, world)
    }

    /// Hands `deliver` at least one packet for each client that has greeted the server. Call it between
    /// steps, at a steady rate such as 30 times a second, even while the game is paused.
    ///
    /// # Errors
    /// If `world` is not the runtime's, or that has eight change readers already.
    pub fn send(
        &mut self,
        runtime: &mut Runtime,
        world: &mut World,
        mut deliver: impl FnMut(ClientId, &[u8]),
    ) -> Result<(), NetError> {
        self.0.send(runtime, world, &mut deliver)
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("clients", &self.clients().count()).finish_non_exhaustive()
    }
}

//! The server: its clients, and the order of a round.

mod compose;
mod interest;
mod options;
mod orders;
mod pairs;
mod peer;
mod round;
mod watch;

use std::sync::Arc;

use abilium_core::{Event, Position, StableId};
use abilium_effects::Rules;
use abilium_persistence::snapshot::Namer;
use compose::Desk;
pub use interest::Interest;
pub use options::ServerOptions;
use peer::Peer;
use rustc_hash::FxHashMap;
use watch::Watch;

use crate::content::Content;
use crate::state::image::Round;
use crate::{ClientId, NetError};

/// The most viewpoints of one client, apart from its entities.
const VIEWPOINTS: usize = 256;

pub struct Server {
    content: Content,
    namer: Namer,
    options: ServerOptions,
    /// A peer keeps its position, by which watchers name it.
    peers: Vec<Option<Peer>>,
    desks: Vec<Desk>,
    positions: FxHashMap<ClientId, usize>,
    /// There while it has clients.
    watch: Option<Watch>,
    events: Vec<Event>,
    round: Round,
    /// How many times it has run orders.
    turn: usize,
    /// The runtime keeps events for it while this lives.
    token: Arc<()>,
}

impl Server {
    pub fn new(rules: &Arc<Rules>, mut options: ServerOptions) -> Result<Self, NetError> {
        options.follow_patch(rules);
        options.check(rules)?;
        let content = Content::of(rules);
        Ok(Self {
            namer: content.namer.clone(),
            content,
            options,
            peers: Vec::new(),
            desks: Vec::new(),
            positions: FxHashMap::default(),
            watch: None,
            events: Vec::new(),
            round: 0,
            turn: 0,
            token: Arc::new(()),
        })
    }

    pub fn clients(&self) -> impl Iterator<Item = ClientId> {
        self.peers.iter().flatten().map(|it| it.id)
    }

    pub fn connect(&mut self, id: ClientId) {
        self.disconnect(id);
        let position = self.peers.iter().position(Option::is_none).unwrap_or(self.peers.len());
        self.peers.resize_with(self.peers.len().max(position + 1), || None);
        self.desks.resize_with(self.peers.len(), Desk::default);
        self.peers[position] = Some(Peer::new(id));
        self.positions.insert(id, position);
    }

    pub fn disconnect(&mut self, id: ClientId) {
        let Some(position) = self.positions.remove(&id) else { return };
        self.unwatch_all(position);
        (self.peers[position], self.desks[position]) = (None, Desk::default());
        if self.positions.is_empty() {
            (self.watch, self.token) = (None, Arc::new(()));
        }
    }

    fn peer(&mut self, id: ClientId) -> Result<&mut Peer, NetError> {
        self.positions
            .get(&id)
            .and_then(|it| self.peers[*it].as_mut())
            .ok_or(NetError::UnknownClient)
    }

    pub fn set_owned(
        &mut self,
        client: ClientId,
        id: StableId,
        is_owned: bool,
    ) -> Result<(), NetError> {
        let outlook = &mut self.peer(client)?.outlook;
        outlook.is_stale |=
            if is_owned { outlook.owned.insert(id) } else { outlook.owned.remove(&id) };
        Ok(())
    }

    pub fn set_interest(
        &mut self,
        client: ClientId,
        id: StableId,
        interest: Interest,
    ) -> Result<(), NetError> {
        let outlook = &mut self.peer(client)?.outlook;
        let before = if interest == Interest::Near {
            outlook.exceptions.remove(&id)
        } else {
            outlook.exceptions.insert(id, interest)
        };
        outlook.is_stale |= before.unwrap_or_default() != interest;
        Ok(())
    }

    pub fn set_viewpoints(
        &mut self,
        client: ClientId,
        viewpoints: &[(Position, f64)],
    ) -> Result<(), NetError> {
        if viewpoints.len() > VIEWPOINTS
            || !viewpoints.iter().all(|it| it.0.is_finite() && it.1 >= 0.0)
        {
            return Err(NetError::InvalidOption(
                "a client has at most 256 viewpoints, each at a finite point and with no negative radius",
            ));
        }
        let outlook = &mut self.peer(client)?.outlook;
        outlook.is_stale |= outlook.viewpoints.len() != viewpoints.len();
        viewpoints.clone_into(&mut outlook.viewpoints);
        Ok(())
    }

    pub fn receive(&mut self, client: ClientId, packet: &[u8]) -> Result<(), NetError> {
        let peer = self.positions.get(&client).and_then(|it| self.peers[*it].as_mut());
        peer.ok_or(NetError::UnknownClient)?.receive(packet, &self.content)
    }
}

//! The client: its state, and the packets that it reads and writes.

mod inbox;
mod install;
mod pace;
mod predict;

use std::collections::{BTreeMap, VecDeque};

use abilium_core::{Code, Event, Refusal, StableId, Time};
use abilium_effects::Subscriptions;
use abilium_storage::{Interest, Kept, Reader, Window};
use hecs::{Entity, World};
use inbox::Inbox;
use pace::Pace;
use predict::Pending;
use rustc_hash::FxHashMap;

use crate::content::{Content, Sight};
use crate::wire::packet::{self, Input, Kind, PACKET_BYTES, Update};
use crate::wire::{expect, put};
use crate::{ClientId, Host, NetError, Notice, Place, Shown};

/// How much a client guesses of what its server will do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Prediction {
    /// Nothing. It shows what the server last said, at the server's time.
    Nothing,
    /// All that happens to its own entities.
    Own,
    /// That, and what they do to others, short of killing them.
    #[default]
    Hits,
}

/// What the reader of writes keeps of an entity.
#[derive(Default)]
struct Known(Option<StableId>);

impl Kept for Known {
    fn window(&self) -> Window {
        Window::ALWAYS
    }
}

pub struct Client {
    id: ClientId,
    content: Content,
    pub prediction: Prediction,
    /// Why the connection is over.
    failure: Option<NetError>,
    inbox: Inbox,
    pace: Pace,
    /// The length of the game's steps, which a replay repeats.
    stride: Time,
    /// The update that the world was last built from, and how much of the stream had been read.
    heard: Option<(Update, u64)>,
    last_reconciled: Time,
    writes: Reader<Known>,
    owned: BTreeMap<StableId, Entity>,
    sights: FxHashMap<Entity, Sight>,
    /// Those that have disappeared, and are yet to be despawned.
    husks: Vec<Entity>,
    /// How many orders the server had carried out as of `heard`, and those since.
    done: u64,
    pending: VecDeque<Pending>,
    /// How many have been given before the moment that is being guessed.
    orders_run: u64,
    shown: Shown,
    guessed: Vec<(Event, Place)>,
    spare_events: Vec<Event>,
    pub notices: Vec<Notice>,
    wanted: [Subscriptions; 2],
    packets: u64,
    packet: Vec<u8>,
    pub predictions: u64,
    pub corrections: u64,
}

impl Client {
    pub fn new(id: ClientId, host: &mut impl Host) -> Result<Self, NetError> {
        host.reap();
        let (wanted, parts) = (host.wanted(|_| false), host.parts());
        if !parts.population.is_empty() {
            return Err(NetError::InvalidOption("a client needs a runtime with no entities"));
        }
        let writes = Reader::new(parts.population, Interest::Host);
        Ok(Self {
            id,
            content: Content::of(parts.rules),
            prediction: Prediction::default(),
            failure: None,
            inbox: Inbox::default(),
            pace: Pace::default(),
            stride: Time::frame(60),
            heard: None,
            last_reconciled: Time::ZERO,
            writes: writes.ok_or(
                Refusal::from(Code::OutOfBounds)
                    .because("a client needs one of the runtime's eight change readers"),
            )?,
            owned: BTreeMap::new(),
            sights: FxHashMap::default(),
            husks: Vec::new(),
            done: 0,
            pending: VecDeque::new(),
            orders_run: 0,
            shown: Shown::default(),
            guessed: Vec::new(),
            spare_events: Vec::new(),
            notices: Vec::new(),
            wanted,
            packets: 0,
            packet: Vec::new(),
            predictions: 0,
            corrections: 0,
        })
    }

    pub fn id(&self) -> ClientId {
        self.id
    }

    pub fn owned(&self) -> impl ExactSizeIterator<Item = Entity> {
        self.owned.values().copied()
    }

    pub fn server_time(&self) -> Option<Time> {
        self.heard.map(|it| it.0.now)
    }

    fn packet_size(&self) -> usize {
        self.inbox.welcome.map_or(*PACKET_BYTES.start(), |it| it.0)
    }

    fn check_runtime(&self, host: &mut impl Host, world: &mut World) -> Result<(), Refusal> {
        host.check_world(world)?;
        let parts = host.parts();
        if self.writes.is_of(parts.population)
            && std::sync::Arc::ptr_eq(parts.rules, &self.content.rules)
        {
            return Ok(());
        }
        Err(Refusal::from(Code::WrongWorld)
            .because("the client was made for another runtime, or other content"))
    }

    pub fn receive(&mut self, packet: &[u8]) -> Result<(), NetError> {
        self.failure.map_or(Ok(()), Err)?;
        let (kind, mut bytes) = packet::open(packet, self.id)?;
        if kind == Kind::Refusal {
            return Err(*self.failure.insert(packet::take_refusal(&mut bytes)?));
        }
        expect(kind == Kind::Update)?;
        let opened = self.inbox.open(bytes)?;
        let Update { round, now, lead, done, waiting, .. } = opened.update;
        expect(done + u64::from(waiting) <= self.done + self.pending.len() as u64)?;
        if self.inbox.newest.is_none_or(|it| it.round < round) {
            self.inbox
                .newest
                .filter(|it| it.now > now)
                .into_iter()
                .for_each(|_| self.pace.forget());
            lead.into_iter().for_each(|it| self.pace.hear(it));
        }
        self.inbox.absorb(opened).map_err(|it| *self.failure.insert(it.into()))
    }

    /// It repeats every order that the server is not known to have, as far as they fit.
    pub fn packet(&mut self) -> &[u8] {
        let (size, out) = (self.packet_size(), &mut self.packet);
        out.clear();
        packet::begin(out, if self.inbox.newest.is_some() { Kind::Input } else { Kind::Greeting });
        if self.inbox.newest.is_none() {
            put(out, (packet::release(), self.content.fingerprint));
        }
        self.packets += 1;
        let earlier =
            self.inbox.newest.map_or(0, |it| it.done + u64::from(it.waiting)).max(self.done);
        let (arrived, read) = (self.inbox.arrived.clone(), self.inbox.stream.read());
        Input {
            number: self.packets,
            clock: self.pace.clock,
            wanted: self.wanted,
            arrived,
            read,
            earlier,
        }
        .put(out);
        for it in self.pending.iter().skip((earlier - self.done) as usize) {
            if out.len() + it.bytes.len() > size {
                break;
            }
            out.extend_from_slice(&it.bytes);
        }
        packet::seal(out, self.id);
        out
    }

    /// Despawns all of its entities, and cancels what it has predicted.
    pub fn leave(
        mut self,
        host: &mut impl Host,
        world: &mut World,
    ) -> Result<Vec<Notice>, NetError> {
        host.check_world(world)?;
        if !self.writes.is_of(host.parts().population) {
            return Err(Refusal::from(Code::WrongWorld).into());
        }
        self.shown.pass();
        self.shown.settle(|_, _| true, false, &mut self.notices);
        let mut ids: Vec<_> = self.inbox.replicas.keys().copied().collect();
        ids.sort_unstable();
        self.let_go(host, world, ids);
        self.husks.into_iter().for_each(|entity| _ = world.despawn(entity));
        Ok(self.notices)
    }
}

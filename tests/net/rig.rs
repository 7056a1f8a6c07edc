//! A server and its players, a frame at a time.

use std::collections::VecDeque;

use abilium::hecs::{Entity, World};
use abilium::net::{Client, ClientId, Notice, Server, ServerOptions};
use abilium::{
    Activation, Catalog, Edit, EffectId, EntityView, Event, EventKind, Id, Position, Refusal,
    Runtime, Spawn, StableId, Time,
};

pub const FRAME: Time = Time::frame(60);

pub fn catalog() -> Catalog {
    Catalog::from_toml(include_str!("pack.toml")).unwrap_or_else(|error| panic!("{error}"))
}

pub struct Player {
    pub id: ClientId,
    pub client: Client,
    pub runtime: Runtime,
    pub world: World,
    pub events: Vec<Event>,
    pub notices: Vec<Notice>,
    /// Every packet that the server has sent it.
    pub sent: Vec<Vec<u8>>,
    up: VecDeque<(u64, Vec<u8>)>,
    down: VecDeque<(u64, Vec<u8>)>,
}

impl Player {
    pub fn find(&self, id: StableId) -> Option<Entity> {
        self.runtime.find(&self.world, id)
    }

    pub fn read<T>(&self, id: StableId, read: impl FnOnce(EntityView<'_>) -> T) -> T {
        read(
            self.runtime.view(&self.world).get(self.find(id).expect("it is out of sight")).unwrap(),
        )
    }

    pub fn value(&self, id: StableId, attribute: &str) -> f64 {
        self.read(id, |it| it.value(self.runtime.catalog().id(attribute).unwrap()).unwrap())
    }

    pub fn aim(&self, ability: &str, target: Option<StableId>) -> Activation {
        let activation = Activation::of(self.runtime.catalog().id(ability).unwrap());
        target.into_iter().fold(activation, |it, id| it.on(self.find(id).unwrap()))
    }

    pub fn activate(&mut self, ability: &str, target: Option<StableId>) -> Result<(), Refusal> {
        let (source, aim) = (self.client.owned().next().unwrap(), self.aim(ability, target));
        self.client.activate(&mut self.runtime, &mut self.world, source, aim)
    }

    pub fn request(&mut self, aim: Activation) -> Result<(), Refusal> {
        let source = self.client.owned().next().unwrap();
        self.client.request(&mut self.runtime, &mut self.world, source, aim)
    }

    pub fn count(&self, kind: EventKind) -> usize {
        self.events.iter().filter(|it| it.what.kind() == kind).count()
    }

    pub fn cancelled(&self) -> Vec<EventKind> {
        self.notices
            .iter()
            .filter_map(|it| {
                if let Notice::Cancelled(event) = it { Some(event.what.kind()) } else { None }
            })
            .collect()
    }

    pub fn refusals(&self) -> Vec<abilium::Code> {
        self.notices
            .iter()
            .filter_map(|it| {
                if let Notice::Refused { refusal, .. } = it { Some(refusal.code) } else { None }
            })
            .collect()
    }
}

pub struct Rig {
    pub server: Server,
    pub runtime: Runtime,
    pub world: World,
    pub players: Vec<Player>,
    pub events: Vec<Event>,
    /// Frames, each way.
    pub delay: u64,
    /// Of every hundred packets.
    pub loss: u64,
    frame: u64,
    dice: u64,
}

impl Rig {
    pub fn new(options: ServerOptions) -> Self {
        Self::of(Runtime::new(catalog()).unwrap(), options)
    }

    pub fn of(mut runtime: Runtime, options: ServerOptions) -> Self {
        runtime.subscribe(EventKind::ALL);
        let server = Server::new(&runtime, options).unwrap();
        Self {
            server,
            runtime,
            world: World::new(),
            players: Vec::new(),
            events: Vec::new(),
            delay: 3,
            loss: 0,
            frame: 0,
            dice: 1,
        }
    }

    /// One player with a hero, who has had time to see a dummy.
    pub fn duel(options: ServerOptions, delay: u64) -> (Self, StableId, StableId) {
        let mut rig = Self { delay, ..Self::new(options) };
        let (hero, dummy) = (rig.spawn("Hero", 0.0), rig.spawn("Dummy", 1.0));
        rig.join(Some(hero), EventKind::ALL);
        rig.run(60);
        (rig, hero, dummy)
    }

    pub fn id<I: Id>(&self, name: &str) -> I {
        self.runtime.catalog().id(name).unwrap()
    }

    pub fn spawn(&mut self, template: &str, x: f32) -> StableId {
        let spawn = Spawn::of(self.id(template)).at(Position::new(x, 0.0, 0.0));
        let entity = self.runtime.spawn(&mut self.world, spawn).unwrap();
        self.runtime.view(&self.world).get(entity).unwrap().id()
    }

    pub fn edit<T>(
        &mut self,
        id: StableId,
        change: impl FnOnce(&mut Edit<'_>, Entity) -> Result<T, Refusal>,
    ) {
        let entity = self.runtime.find(&self.world, id).unwrap();
        change(&mut self.runtime.edit(&mut self.world), entity).unwrap();
    }

    pub fn apply(&mut self, id: StableId, effect: &str) {
        let effect: EffectId = self.id(effect);
        self.edit(id, |edit, it| edit.apply(it, effect));
    }

    pub fn set(&mut self, id: StableId, attribute: &str, value: f64) {
        let attribute = self.id(attribute);
        self.edit(id, |edit, it| edit.set_base(it, attribute, value));
    }

    pub fn place(&mut self, id: StableId, x: f32) {
        self.edit(id, |edit, it| edit.set_position(it, Position::new(x, 0.0, 0.0)));
    }

    pub fn read<T>(&self, id: StableId, read: impl FnOnce(EntityView<'_>) -> T) -> T {
        read(
            self.runtime
                .view(&self.world)
                .get(self.runtime.find(&self.world, id).unwrap())
                .unwrap(),
        )
    }

    pub fn value(&self, id: StableId, attribute: &str) -> f64 {
        self.read(id, |it| it.value(self.id(attribute)).unwrap())
    }

    pub fn count(&self, kind: EventKind) -> usize {
        self.events.iter().filter(|it| it.what.kind() == kind).count()
    }

    pub fn join(&mut self, owned: Option<StableId>, kinds: &[EventKind]) -> ClientId {
        let (id, mut runtime) = (
            ClientId::from_bits(100 + self.players.len() as u64),
            Runtime::new(self.runtime.catalog().clone()).unwrap(),
        );
        runtime.subscribe(kinds);
        self.server.connect(id);
        owned.into_iter().for_each(|it| self.server.own(id, it).unwrap());
        let client = Client::new(&mut runtime, id).unwrap();
        self.players.push(Player {
            id,
            client,
            runtime,
            world: World::new(),
            events: Vec::new(),
            notices: Vec::new(),
            sent: Vec::new(),
            up: VecDeque::new(),
            down: VecDeque::new(),
        });
        id
    }

    /// The server sends in every second frame.
    pub fn run(&mut self, frames: u64) {
        for _ in 0..frames {
            self.frame += 1;
            let (now, due, loss, dice) =
                (self.frame, self.frame + self.delay, self.loss, &mut self.dice);
            let mut post = |link: &mut VecDeque<_>, packet: &[u8]| {
                *dice = dice
                    .wrapping_mul(6_364_136_223_846_793_005)
                    .wrapping_add(1_442_695_040_888_963_407);
                link.extend(((*dice >> 33) % 100 >= loss).then(|| (due, packet.to_vec())));
            };
            for player in &mut self.players {
                post(&mut player.up, player.client.packet());
                while let Some((_, packet)) = player.up.pop_front_if(|it| it.0 <= now) {
                    self.server.receive(player.id, &packet).unwrap();
                }
            }
            self.server.run_actions(&mut self.runtime, &mut self.world).unwrap();
            self.runtime.step(&mut self.world, FRAME).unwrap();
            self.events.extend(self.runtime.drain_events());
            if now % 2 == 0 {
                let deliver = |id, packet: &[u8]| {
                    let Some(player) = self.players.iter_mut().find(|it| it.id == id) else {
                        return;
                    };
                    player.sent.push(packet.to_vec());
                    post(&mut player.down, packet);
                };
                self.server.send(&mut self.runtime, &mut self.world, deliver).unwrap();
            }
            for it in &mut self.players {
                while let Some((_, packet)) = it.down.pop_front_if(|it| it.0 <= now) {
                    it.client.receive(&packet).unwrap();
                }
                it.client.step(&mut it.runtime, &mut it.world, FRAME).unwrap();
                it.events.extend(it.runtime.drain_events());
                it.notices.extend(it.client.drain_notices());
            }
        }
    }

    /// The bytes that the first player is sent in so many frames.
    pub fn bytes_in(&mut self, frames: u64) -> usize {
        let before = self.players[0].sent.len();
        self.run(frames);
        self.players[0].sent[before..].iter().map(Vec::len).sum()
    }
}

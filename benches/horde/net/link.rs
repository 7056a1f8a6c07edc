//! A client, and the link between it and the server.

use std::collections::VecDeque;

use abilium::hecs::World;
use abilium::net::{Client, ClientId, Server};
use abilium::{AbilityId, Activation, Catalog, EventKind, Runtime, StableId, Time};

use crate::measure::ms;
use crate::random::Random;

#[derive(Clone, Copy)]
pub struct Quality {
    /// In frames, up and down.
    pub delay: [usize; 2],
    pub loss: f64,
}

pub struct Player {
    pub id: ClientId,
    pub client: Client,
    pub runtime: Runtime,
    pub world: World,
    pub bytes: usize,
    quality: Quality,
    random: Random,
    up: VecDeque<(usize, Vec<u8>)>,
    down: VecDeque<(usize, Vec<u8>)>,
}

impl Player {
    pub fn join(
        server: &mut Server,
        catalog: &Catalog,
        (number, owned): (usize, StableId),
        kinds: &[EventKind],
        quality: Quality,
    ) -> Self {
        let (id, mut runtime) =
            (ClientId::from_bits(number as u64), Runtime::new(catalog.clone()).unwrap());
        runtime.subscribe(kinds);
        server.connect(id);
        server.own(id, owned).unwrap();
        let (client, random) = (Client::new(&mut runtime, id).unwrap(), Random(number as u64 + 1));
        Self {
            id,
            client,
            runtime,
            world: World::new(),
            bytes: 0,
            quality,
            random,
            up: VecDeque::new(),
            down: VecDeque::new(),
        }
    }

    pub fn post(&mut self, frame: usize, packet: &[u8]) {
        self.bytes += packet.len();
        let arrives = self.random.unit() >= self.quality.loss;
        self.down.extend(arrives.then(|| (frame + self.quality.delay[1], packet.to_vec())));
    }

    pub fn deliver_to(&mut self, server: &mut Server, frame: usize) {
        while let Some((_, packet)) = self.up.pop_front_if(|it| it.0 <= frame) {
            server.receive(self.id, &packet).unwrap();
        }
    }

    /// A frame with the button held. If a packet came, returns how long it took to take that in and step.
    pub fn play(&mut self, frame: usize, button: Option<(AbilityId, StableId)>) -> Option<f64> {
        let has_news = self.down.front().is_some_and(|it| it.0 <= frame);
        let time = ms(|| {
            while let Some((_, packet)) = self.down.pop_front_if(|it| it.0 <= frame) {
                self.client.receive(&packet).unwrap();
            }
            self.client.step(&mut self.runtime, &mut self.world, Time::frame(60)).unwrap();
        });
        let aim = button.and_then(|(ability, id)| {
            Some(Activation::of(ability).on(self.runtime.find(&self.world, id)?))
        });
        let hero = self.client.owned().next();
        if let Some((hero, aim)) = hero.zip(aim) {
            _ = self.client.activate(&mut self.runtime, &mut self.world, hero, aim);
        }
        self.runtime.drain_events().for_each(drop);
        self.client.drain_notices().for_each(drop);
        let (packet, arrives) =
            (self.client.packet().to_vec(), self.random.unit() >= self.quality.loss);
        self.up.extend(arrives.then_some((frame + self.quality.delay[0], packet)));
        has_news.then_some(time)
    }
}

//! A battle's server and its clients, in one process.

mod audit;
mod fields;
mod link;
mod player;
mod summary;

use abilium::Runtime;
use abilium::hecs::{Entity, World};
use abilium::net::{ClientId, Prediction, Server, ServerOptions};
use abilium::rayon::prelude::*;
use audit::Audit;
use player::Player;
pub(super) use player::Turn;
pub use summary::NetSummary;

use super::{Counters, Error, HERTZ, field};

/// How far a client sees. That is about 450 units of a full field.
const SIGHT: f64 = 2.0 * field::SIGHT;
/// The server sends at 30 Hz.
const FRAMES_APART: u64 = 2;
/// How many seconds clients get to catch up, after the last packet of the battle has been answered.
const SETTLING: u32 = 10;

/// A battle's clients and their links.
#[derive(Clone, Copy, Debug)]
pub struct NetOptions {
    pub clients: usize,
    /// The share of packets that are lost, each way.
    pub loss: f64,
    /// The round trip, in seconds.
    pub latency: f64,
}

impl NetOptions {
    /// Each has a runtime and a world of its own.
    pub const MOST_CLIENTS: usize = 4096;

    pub fn check_loss(loss: f64) -> Result<f64, &'static str> {
        let rule = "the loss must be a fraction from 0 up to, but not including, 1";
        (0.0..1.0).contains(&loss).then_some(loss).ok_or(rule)
    }

    pub fn check_latency(latency: f64) -> Result<f64, &'static str> {
        let rule = "the latency must be a round trip of 0 to 5 seconds";
        (0.0..=5.0).contains(&latency).then_some(latency).ok_or(rule)
    }

    fn check(self, units: usize) -> Result<(), Error> {
        Self::check_loss(self.loss).and(Self::check_latency(self.latency)).map_err(Error::Link)?;
        match self.clients {
            clients if !(1..=Self::MOST_CLIENTS).contains(&clients) => Err(Error::Clients),
            clients if clients > units => Err(Error::TooFewUnits { clients, units }),
            _ => Ok(()),
        }
    }

    /// In frames.
    fn round_trip(self) -> u64 {
        (self.latency * f64::from(HERTZ)).round() as u64
    }
}

pub(super) struct Network {
    options: NetOptions,
    server: Server,
    /// A client's id is its position here.
    players: Vec<Player>,
    /// The numbers of their units, in order.
    numbers: Vec<usize>,
    /// Of the positions that are sent.
    precision: f64,
    /// The links' clock, in frames. It runs on through rewinds and while the battle stands still.
    now: u64,
    /// The frames of battle, and what the server sent in them.
    frames: u64,
    bytes: u64,
}

impl Network {
    /// Gives the clients units that are spread evenly through the roster.
    pub fn new(
        (runtime, world): (&Runtime, &World),
        roster: &[Entity],
        options: NetOptions,
        (seed, precision): (u64, f64),
    ) -> Result<Self, Error> {
        options.check(roster.len())?;
        let view = runtime.view(world);
        let mut server =
            Server::new(runtime, ServerOptions::new().sight(SIGHT).positions(precision))?;
        let (count, units) = (options.clients as u64, roster.len() as u64);
        let numbers: Vec<_> = (0..count).map(|at| (at * units / count) as usize).collect();
        let mut players = Vec::new();
        for (id, &number) in (0..).map(ClientId::from_bits).zip(&numbers) {
            let unit = view.get(roster[number])?.id();
            server.connect(id);
            server.own(id, unit)?;
            players.push(Player::new(runtime.catalog(), (id, unit, number), options, seed)?);
        }
        Ok(Self { options, server, players, numbers, precision, now: 0, frames: 0, bytes: 0 })
    }

    pub fn numbers(&self) -> &[usize] {
        &self.numbers
    }

    /// The numbers of the units whose requests to be moved have arrived.
    pub fn take_moves(&mut self) -> Vec<usize> {
        let arrived = |it: &mut Player| it.moves.take(self.now).is_some();
        let asking = self.players.iter_mut().map(arrived).zip(&self.numbers);
        asking.filter_map(|(has_asked, number)| has_asked.then_some(*number)).collect()
    }

    /// What comes just before the server's step.
    pub fn run_actions(&mut self, runtime: &mut Runtime, world: &mut World) -> Result<(), Error> {
        self.receive();
        Ok(self.server.run_actions(runtime, world)?)
    }

    /// What comes after it: the server sends, and each client has its frame.
    pub fn finish_frame(
        &mut self,
        (runtime, world): (&mut Runtime, &mut World),
        turn: Turn<'_>,
        in_parallel: bool,
        counters: &mut Counters,
    ) -> Result<(), Error> {
        self.bytes += self.exchange((runtime, world), Some(turn), in_parallel)?;
        self.frames += 1;
        let refusals = self.players.iter_mut().flat_map(|it| it.refusals.drain(..));
        refusals.for_each(|code| counters.refuse(code));
        Ok(())
    }

    fn receive(&mut self) {
        for it in &mut self.players {
            while let Some(packet) = it.up.take(self.now) {
                it.failure = it.failure.or(self.server.receive(it.id, &packet).err());
            }
        }
    }

    /// Returns the bytes that the server has sent.
    fn exchange(
        &mut self,
        (runtime, world): (&mut Runtime, &mut World),
        turn: Option<Turn<'_>>,
        in_parallel: bool,
    ) -> Result<u64, Error> {
        let (now, mut bytes) = (self.now, 0);
        if now.is_multiple_of(FRAMES_APART) {
            self.server.send(runtime, world, |id, packet| {
                let player = &mut self.players[id.to_bits() as usize];
                bytes += packet.len() as u64;
                player.largest_packet = player.largest_packet.max(packet.len());
                if player.failure.is_none() {
                    player.down.post(now, packet.to_vec());
                }
            })?;
        }
        if in_parallel {
            self.players.par_iter_mut().for_each(|it| it.frame(now, turn));
        } else {
            self.players.iter_mut().for_each(|it| it.frame(now, turn));
        }
        self.now += 1;
        Ok(bytes)
    }

    /// Lets the clients catch up with a server that stands still. They stop predicting, so that they
    /// show its very moment, and the links stop losing, so that no loss is too heavy to end.
    pub fn settle(
        &mut self,
        (runtime, world): (&mut Runtime, &mut World),
        in_parallel: bool,
    ) -> Result<(), Error> {
        self.set_conditions(Prediction::Nothing, 0.0);
        let mut frames = 2 * self.options.round_trip() + u64::from(HERTZ);
        for _ in 0..SETTLING {
            for _ in 0..std::mem::replace(&mut frames, HERTZ.into()) {
                self.receive();
                self.exchange((runtime, world), None, in_parallel)?;
            }
            if self.differences(runtime, world).is_empty() {
                break;
            }
        }
        self.set_conditions(Prediction::default(), self.options.loss);
        Ok(())
    }

    fn set_conditions(&mut self, prediction: Prediction, loss: f64) {
        for it in &mut self.players {
            it.client.set_prediction(prediction);
            (it.up.loss, it.down.loss) = (loss, loss);
        }
    }

    /// The first difference of each client that has one.
    fn differences(&self, runtime: &Runtime, world: &World) -> Vec<String> {
        let view = runtime.view(world);
        let audit = Audit::new(runtime.catalog(), &view, self.precision);
        let describe =
            |it: &Player| Some(format!("client {}: {}", it.id.to_bits(), audit.check(it).err()?));
        self.players.iter().filter_map(describe).collect()
    }

    pub fn summary(&self, runtime: &Runtime, world: &World) -> NetSummary {
        let (players, differences) = (self.players.iter(), self.differences(runtime, world));
        let client_frames = (self.frames * players.len() as u64).max(1);
        let rate = self.bytes as f64 * f64::from(HERTZ) / client_frames as f64;
        NetSummary {
            bytes_per_second: (rate * 10.0).round() / 10.0,
            largest_packet: players.clone().map(|it| it.largest_packet).max().unwrap_or(0),
            predicted: players.clone().map(|it| it.client.predictions()).sum(),
            corrected: players.map(|it| it.client.corrections()).sum(),
            diverged: differences.len(),
            options: self.options,
            differences,
        }
    }
}

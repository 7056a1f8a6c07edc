//! One client, and the bot that plays its unit from what the client shows.

use abilium::hecs::{Entity, World};
use abilium::net::{Client, ClientId, NetError, Notice};
use abilium::{Catalog, Code, Runtime, StableId, Team};

use super::NetOptions;
use super::link::Link;
use crate::battle::bot::{Decision, Situation};
use crate::battle::dice::Dice;
use crate::battle::tactics::Playbook;
use crate::battle::{Counters, Error, FRAME, Options, field, setup};

/// What the bots of all clients share in one frame.
#[derive(Clone, Copy)]
pub(in crate::battle) struct Turn<'a> {
    pub playbook: &'a Playbook,
    pub seed: u64,
    pub frame: u64,
}

pub(super) struct Player {
    pub id: ClientId,
    pub unit: StableId,
    /// Its unit's place in the server's roster.
    number: usize,
    pub client: Client,
    pub runtime: Runtime,
    pub world: World,
    pub up: Link<Vec<u8>>,
    pub down: Link<Vec<u8>>,
    /// The battle's own netcode for movement: requests to be moved beside a foe.
    pub moves: Link<()>,
    /// The reasons for which it or the server has refused its actions, until they are counted.
    pub refusals: Vec<Code>,
    pub largest_packet: usize,
    /// Why its connection is over.
    pub failure: Option<NetError>,
    found: Vec<Entity>,
}

impl Player {
    pub fn new(
        catalog: &Catalog,
        (id, unit, number): (ClientId, StableId, usize),
        options: NetOptions,
        seed: u64,
    ) -> Result<Self, Error> {
        // A client is not told the seed.
        let alone = Options { entities: 0, seed: 0, threads: Some(1) };
        let mut runtime = setup::runtime(catalog, alone, None)?;
        runtime.subscribe(Counters::KINDS);
        let dice = |link: u64| Dice::new(seed, u64::MAX - link, id.to_bits());
        let (round_trip, loss) = (options.round_trip(), options.loss);
        Ok(Self {
            id,
            unit,
            number,
            client: Client::new(&mut runtime, id)?,
            runtime,
            world: World::new(),
            up: Link::new(dice(1), round_trip / 2, loss),
            down: Link::new(dice(2), round_trip.div_ceil(2), loss),
            moves: Link::new(dice(3), round_trip / 2, loss),
            refusals: Vec::new(),
            largest_packet: 0,
            failure: None,
            found: Vec::new(),
        })
    }

    /// With no `turn` it only listens.
    pub fn frame(&mut self, now: u64, turn: Option<Turn<'_>>) {
        if self.failure.is_none() {
            self.failure = self.play(now, turn).err();
        }
    }

    fn play(&mut self, now: u64, turn: Option<Turn<'_>>) -> Result<(), NetError> {
        while let Some(packet) = self.down.take(now) {
            self.client.receive(&packet)?;
        }
        // As on the server, a step comes between a decision and its action.
        let decision = turn.and_then(|turn| self.decide(turn));
        let (client, runtime, world) = (&mut self.client, &mut self.runtime, &mut self.world);
        client.step(runtime, world, FRAME)?;
        let outcome = match decision {
            Some(Decision::Use(unit, how)) => client.activate(runtime, world, unit, how),
            Some(Decision::Release(unit, how)) => client.release(runtime, world, unit, how),
            Some(Decision::Cancel(unit, _)) => client.cancel(runtime, world, unit),
            Some(Decision::Advance(..) | Decision::Stranded) => {
                self.moves.post(now, ());
                Ok(())
            }
            None => Ok(()),
        };
        self.refusals.extend(outcome.err().map(|refusal| refusal.code));
        self.refusals.extend(client.drain_notices().filter_map(|notice| match notice {
            Notice::Refused { refusal, .. } => Some(refusal.code),
            _ => None,
        }));
        runtime.drain_events().for_each(drop);
        runtime.drain_payloads().for_each(drop);
        let packet = client.packet();
        self.largest_packet = self.largest_packet.max(packet.len());
        self.up.post(now, packet.to_vec());
        Ok(())
    }

    fn decide(&mut self, Turn { playbook, seed, frame }: Turn<'_>) -> Option<Decision> {
        let unit = self.client.owned().next().filter(|_| field::has_turn(frame, self.number))?;
        let situation = Situation {
            view: &self.runtime.view(&self.world),
            playbook,
            roster: &[],
            ranks: &[(Team::NONE, Vec::new()), (Team::NONE, Vec::new())],
            summons: &[],
            remote: &[],
            survivors: 0,
            seed,
            frame,
        };
        situation.decide_for(unit, None, &mut self.found)
    }
}

//! One connection: a client, its links, and the books that are kept on it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use abilium::hecs::{Entity, World};
use abilium::net::{Client, ClientId, Notice, Prediction};
use abilium::{AbilityId, Activation, EventKind, Inspection, Runtime, StableId, Time, View};
use fastrand::Rng;

use crate::compare::unnumbered;
use crate::content::Content;
use crate::ledger::{Fact, Ledger};
use crate::link::{Link, Weather};
use crate::outlook::Outlook;
use crate::{Checked, Tally, ensure, game};

/// A client with its game.
pub struct Machine {
    pub id: ClientId,
    pub client: Client,
    pub runtime: Runtime,
    pub world: World,
}

impl Machine {
    pub fn new(content: &Content, id: ClientId, kinds: &[EventKind]) -> Self {
        let mut runtime = game::runtime(&content.catalog, 0);
        runtime.subscribe(kinds);
        let client = Client::new(&mut runtime, id).expect("the runtime is new");
        Self { id, client, runtime, world: World::new() }
    }

    pub fn step(&mut self, elapsed: Time) -> Checked {
        let outcome = self.client.step(&mut self.runtime, &mut self.world, elapsed);
        outcome.map_err(|it| format!("client {} cannot step: {it}", self.id))
    }

    pub fn receive(&mut self, packet: &[u8]) -> Checked {
        self.client
            .receive(packet)
            .map_err(|it| format!("client {} refuses a packet: {it}", self.id))
    }

    pub fn ids(&self) -> BTreeSet<StableId> {
        self.runtime.view(&self.world).iter().map(|it| it.id()).collect()
    }

    pub fn any(&self, dice: &mut Rng) -> Option<Entity> {
        dice.choice(self.runtime.view(&self.world).iter_in_order()).map(|it| it.entity())
    }
}

pub struct Player {
    pub machine: Machine,
    pub prediction: Prediction,
    pub kinds: Vec<EventKind>,
    pub up: Link,
    pub down: Link,
    pub outlook: Outlook,
    pub ledger: Ledger,
    /// How many events it may have been sent in all.
    pub burden: usize,
    pub cancelled: u64,
    /// When the latest of its orders is due.
    pub last_order: Time,
    /// What it has predicted of its entity for each moment, if that has to come true.
    pub forecasts: BTreeMap<Time, Inspection>,
    /// As its notices tell it.
    present: BTreeSet<StableId>,
    by_handle: HashMap<Entity, StableId>,
}

impl Player {
    pub fn new(
        machine: Machine,
        kinds: Vec<EventKind>,
        [up, down]: [Weather; 2],
        dice: &mut Rng,
    ) -> Self {
        Self {
            machine,
            prediction: Prediction::default(),
            kinds,
            up: Link::new(up, dice.fork()),
            down: Link::new(down, dice.fork()),
            outlook: Outlook::default(),
            ledger: Ledger::default(),
            burden: 0,
            cancelled: 0,
            forecasts: BTreeMap::new(),
            last_order: Time::ZERO,
            present: BTreeSet::new(),
            by_handle: HashMap::new(),
        }
    }

    pub fn predict(&mut self, prediction: Prediction) {
        self.prediction = prediction;
        self.machine.client.set_prediction(prediction);
    }

    pub fn step(&mut self, content: &Content, elapsed: Time, tally: &mut Tally) -> Checked {
        self.down.arrivals().iter().try_for_each(|it| self.machine.receive(it))?;
        self.machine.step(elapsed)?;
        self.present(content, false, tally)?;
        let ids = self.machine.ids();
        ensure!(ids == self.present, "it has {ids:?}, and its notices say {:?}", self.present);
        Ok(())
    }

    /// Tries one action, with one of these abilities if there are any.
    pub fn act(&mut self, content: &Content, among: &[AbilityId], dice: &mut Rng) -> Option<()> {
        let (target, other) = (self.machine.any(dice)?, self.machine.any(dice)?);
        let Machine { client, runtime, world, .. } = &mut self.machine;
        let source = dice.choice(client.owned())?;
        let view = runtime.view(world);
        let own = view.get(source).ok()?;
        let held = own.casting().filter(|it| it.is_held).map(|it| it.ability);
        let granted: Vec<_> = own.grants().map(|it| it.ability).collect();
        let aim = Activation::of(*dice.choice(if among.is_empty() { &granted } else { among })?);
        let aim = match dice.u8(..10) {
            _ if !among.is_empty() => aim,
            0 | 1 => aim,
            2 => aim.at(game::point(dice)),
            3 => aim.on_each([target, other]),
            4 => aim.on(target).with(content.catalog.id("Power").ok()?, 2.0),
            _ => aim.on(target),
        };
        let outcome = match (dice.u8(..20), held) {
            (0, _) => client.cancel(runtime, world, source),
            (1, _) if among.is_empty() => client.request(runtime, world, source, aim),
            (2..10, Some(held)) => {
                client.release(runtime, world, source, Activation::of(held).on(target))
            }
            _ => client.activate(runtime, world, source, aim),
        };
        self.last_order = self.last_order.max(runtime.now());
        outcome.ok()
    }

    pub fn foretell(&mut self) {
        let Machine { client, runtime, world, .. } = &self.machine;
        let view = runtime.view(world);
        let own = client.owned().filter_map(|it| view.get(it).ok());
        self.forecasts.extend(
            own.filter(|_| self.prediction != Prediction::Nothing)
                .map(|it| (view.now(), unnumbered(it))),
        );
    }

    pub fn check_forecast(&mut self, truth: &View<'_>) -> Checked {
        let Some(forecast) = self.forecasts.remove(&truth.now()) else { return Ok(()) };
        let mut real = unnumbered(truth.find(forecast.id).ok_or("a hero has gone")?);
        real.position = forecast.position;
        ensure!(
            forecast == real,
            "client {} predicted\n{forecast:?}\nand not\n{real:?}",
            self.machine.id
        );
        Ok(())
    }

    /// Enters its events and notices in the books.
    pub fn present(&mut self, content: &Content, was_action: bool, tally: &mut Tally) -> Checked {
        let notices: Vec<_> = self.machine.client.drain_notices().collect();
        let heard = self.machine.client.server_time().unwrap_or_default();
        self.note(content, &notices, heard, tally)?;
        self.machine.runtime.drain_payloads().for_each(drop);
        for event in self.machine.runtime.drain_events() {
            let fact = Fact::of(event, |it| self.by_handle.get(&it).copied());
            let fact = fact.ok_or_else(|| format!("{event:?} is of one that never appeared"))?;
            ensure!(self.kinds.contains(&event.what.kind()), "it has not asked for {event:?}");
            self.ledger.show(content, fact, heard, was_action)?;
        }
        Ok(())
    }

    fn note(
        &mut self,
        content: &Content,
        notices: &[Notice],
        heard: Time,
        tally: &mut Tally,
    ) -> Checked {
        for notice in notices {
            let fact = |event| {
                Fact::of(event, |it| self.by_handle.get(&it).copied())
                    .ok_or_else(|| format!("{notice:?} is of one that never appeared"))
            };
            match *notice {
                Notice::Appeared { entity, id, .. } => {
                    ensure!(self.present.insert(id), "{id} appears twice");
                    self.by_handle.insert(entity, id);
                }
                Notice::Disappeared { id, .. } => {
                    ensure!(self.present.remove(&id), "{id} disappears twice");
                    tally.departures += 1;
                }
                Notice::Confirmed(event) => {
                    self.ledger.confirm(content, fact(event)?)?;
                    tally.confirmed += 1;
                }
                Notice::Cancelled(event) => {
                    self.ledger.cancel(content, fact(event)?, heard)?;
                    (self.cancelled, tally.cancelled) = (self.cancelled + 1, tally.cancelled + 1);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Ends the connection, and starts another with the same runtime and empty books.
    pub fn reconnect(&mut self, content: &Content, id: ClientId, tally: &mut Tally) -> Checked {
        // The runtime can have no new client until the old one has left.
        let old =
            std::mem::replace(&mut self.machine.client, Machine::new(content, id, &[]).client);
        tally.corrections += old.corrections();
        let Machine { runtime, world, .. } = &mut self.machine;
        let notices = old.leave(runtime, world).map_err(|it| it.to_string())?;
        ensure!(world.is_empty(), "a client has left entities behind");
        self.machine.client = Client::new(runtime, id).map_err(|it| it.to_string())?;
        self.note(content, &notices, Time::ZERO, tally)?;
        ensure!(self.present.is_empty(), "{:?} have not disappeared", self.present);
        std::mem::take(&mut self.ledger).balance(false)?;
        (self.machine.id, self.outlook) = (id, Outlook::default());
        self.down.forget();
        self.up.forget();
        self.predict(self.prediction);
        Ok(())
    }
}

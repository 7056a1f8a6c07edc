//! The battle itself, one frame at a time.

mod meddling;

use std::sync::Arc;

use abilium::hecs::{Entity, World};
use abilium::rayon::ThreadPool;
use abilium::{Catalog, Event, EventKind, Impact, Payload, Phase, Runtime, Team};

use super::bot::Situation;
use super::network::{Network, Turn};
use super::orders::Orders;
use super::summons::Summons;
use super::tactics::Playbook;
use super::walking::{Walker, walk};
use super::{Army, Counters, Error, FRAME, NetOptions, NetSummary, Options, Sides, setup};

/// A part of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The bots decide and queue their commands, and everyone moves.
    Bots,
    /// A phase of the runtime's step.
    Step(Phase),
    /// Projectiles land.
    Projectiles,
}

/// Watches a frame. `()` watches nothing.
pub trait Observer: Send {
    /// Called as each stage ends.
    fn ended(&mut self, _stage: Stage) {}

    /// Called after the last stage with each event of the kinds that are subscribed.
    fn saw(&mut self, _event: &Event) {}
}

impl Observer for () {}

/// All that changes in a battle outside its runtime and world, to keep beside a checkpoint.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bookmark {
    frames: u64,
    alive: [usize; 2],
    /// The frames up to the last that began with survivors on both sides.
    contested_frames: u64,
    counters: Counters,
    summons: Summons,
}

/// Two armies and the bots that play them.
///
/// Between frames the queues are empty and no projectile is in flight, and the bots remember
/// nothing. So the world, the seed and the count of frames decide everything that follows, unless it
/// has clients, whose packets and guesses count too.
pub struct Battle {
    runtime: Runtime,
    world: World,
    options: Options,
    pool: Option<Arc<ThreadPool>>,
    armies: [Army; 2],
    playbook: Playbook,
    /// Every unit but the summons, in the order of their stable ids.
    roster: Vec<Entity>,
    /// The roster by side, if the sides are not level.
    ranks: [(Team, Vec<Entity>); 2],
    strength: [usize; 2],
    state: Bookmark,
    orders: Orders,
    payloads: Vec<Payload>,
    /// Who died, came back or was summoned in this frame.
    turnover: Vec<(Entity, EventKind)>,
    network: Option<Network>,
}

impl Battle {
    /// Musters the armies.
    pub fn new(catalog: Catalog, options: Options) -> Result<Self, Error> {
        Self::empty(catalog, options)?.muster(None)
    }

    /// Musters armies of these sizes, in place of the options' `entities`.
    pub fn between(catalog: Catalog, sides: &Sides, options: Options) -> Result<Self, Error> {
        let battle = Self::empty(catalog, Options { entities: sides.total(), ..options })?;
        let sizes = sides.sizes(&battle.armies)?;
        battle.muster(Some(sizes))
    }

    fn muster(mut self, sizes: Option<[usize; 2]>) -> Result<Self, Error> {
        setup::muster(&mut self.runtime, &mut self.world, &self.armies, self.options, sizes)?;
        self.resume(0);
        Ok(self)
    }

    /// A battle with no units, to load a saved world into and then [`resume`](Self::resume).
    pub fn empty(catalog: Catalog, options: Options) -> Result<Self, Error> {
        let (armies, pool) = (Army::both(&catalog)?, setup::pool(options)?);
        Ok(Self {
            runtime: setup::runtime(&catalog, options, pool.clone())?,
            world: World::new(),
            playbook: setup::playbook(&catalog, &armies, &[])?,
            options,
            pool,
            ranks: armies.each_ref().map(|army| (army.team, Vec::new())),
            armies,
            roster: Vec::new(),
            strength: [0; 2],
            state: Bookmark::default(),
            orders: Orders::default(),
            payloads: Vec::new(),
            turnover: Vec::new(),
            network: None,
        })
    }

    /// Carries on with whoever is in the world now, as if `frames` had been fought. The counters
    /// start again. This reads every unit; after a rewind, [`return_to`](Self::return_to) is enough.
    pub fn resume(&mut self, frames: u64) {
        self.runtime.subscribe(Counters::KINDS);
        let view = self.runtime.view(&self.world);
        let recruits = || view.iter().filter(|unit| unit.owner().is_none());
        let mut units: Vec<_> = recruits().map(|unit| (unit.id(), unit.entity())).collect();
        units.sort_unstable();
        self.roster = units.into_iter().map(|(_, entity)| entity).collect();
        (self.strength, self.state) =
            ([0; 2], Bookmark { frames, contested_frames: frames, ..Bookmark::default() });
        let mut walkers = Vec::with_capacity(self.roster.len());
        for unit in recruits() {
            let side = self.side_of(unit.team());
            self.strength[side] += 1;
            self.state.alive[side] += usize::from(!unit.is_dead());
            walkers.push((unit.entity(), Walker::of(unit)));
        }
        let is_level = self.strength[0].abs_diff(self.strength[1]) <= 1;
        for (team, ranks) in &mut self.ranks {
            let is_theirs = |unit: &Entity| view.get(*unit).is_ok_and(|it| it.team() == *team);
            *ranks = if is_level {
                Vec::new()
            } else {
                self.roster.iter().copied().filter(is_theirs).collect()
            };
        }
        self.state.summons = Summons::in_view(&view);
        for (unit, walker) in walkers {
            self.world.insert_one(unit, walker).expect("the view has just listed it");
        }
    }

    /// Hands some of the units over to clients, which join in the next frame.
    pub fn connect(&mut self, options: NetOptions) -> Result<(), Error> {
        let (server, tuning) =
            ((&self.runtime, &self.world), (self.options.seed, self.playbook.precision()));
        self.network = Some(Network::new(server, &self.roster, options, tuning)?);
        Ok(())
    }

    /// Lets any clients catch up, while the battle stands still.
    pub fn settle(&mut self) -> Result<(), Error> {
        self.on_its_threads(|it| {
            let (in_parallel, server) = (it.is_parallel(), (&mut it.runtime, &mut it.world));
            it.network.as_mut().map_or(Ok(()), |network| network.settle(server, in_parallel))
        })
    }

    /// It compares each client with the server as they are now, so [`settle`](Self::settle) first.
    pub fn net_summary(&self) -> Option<NetSummary> {
        self.network.as_ref().map(|network| network.summary(&self.runtime, &self.world))
    }

    /// What to hand to [`return_to`](Self::return_to) after rewinding the runtime to this moment.
    pub fn bookmark(&self) -> Bookmark {
        self.state.clone()
    }

    pub fn return_to(&mut self, bookmark: &Bookmark) {
        self.state.clone_from(bookmark);
    }

    /// Fights for a sixtieth of a second.
    pub fn frame(&mut self) -> Result<(), Error> {
        self.observed_frame(&mut ())
    }

    pub fn observed_frame(&mut self, observer: &mut impl Observer) -> Result<(), Error> {
        self.on_its_threads(|battle| battle.fight(observer))
    }

    /// Runs `work` on one of the battle's own threads, if it has any. Put a timed loop of frames in
    /// here: a frame that is asked for from outside waits for a thread to wake at each end.
    pub fn on_its_threads<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> T {
        match self.pool.clone() {
            Some(pool) => pool.install(|| work(self)),
            None => work(self),
        }
    }

    fn fight(&mut self, observer: &mut impl Observer) -> Result<(), Error> {
        self.give_orders();
        self.move_units()?;
        if let Some(network) = &mut self.network {
            network.run_actions(&mut self.runtime, &mut self.world)?;
        }
        observer.ended(Stage::Bots);
        let ended = |phase| observer.ended(Stage::Step(phase));
        self.runtime.step_in_phases(&mut self.world, FRAME, ended)?;
        self.land_projectiles();
        observer.ended(Stage::Projectiles);
        self.state.frames += 1;
        if !self.is_over() {
            self.state.contested_frames = self.state.frames;
        }
        self.count_events(observer);
        self.state.summons.remove_the_dead(&mut self.runtime, &mut self.world)?;
        self.serve_clients()
    }

    fn serve_clients(&mut self) -> Result<(), Error> {
        let in_parallel = self.is_parallel();
        let Some(network) = &mut self.network else { return Ok(()) };
        let turn =
            Turn { playbook: &self.playbook, seed: self.options.seed, frame: self.state.frames };
        let server = (&mut self.runtime, &mut self.world);
        network.finish_frame(server, turn, in_parallel, &mut self.state.counters)
    }

    fn is_parallel(&self) -> bool {
        self.options.threads.is_none() || self.pool.is_some()
    }

    fn give_orders(&mut self) {
        let (frame, seed) = (self.state.frames, self.options.seed);
        let (view, roster) = (&self.runtime.view(&self.world), &self.roster);
        let (playbook, survivors) = (&self.playbook, self.alive().iter().sum());
        let (ranks, summons) = (&self.ranks, self.state.summons.living());
        let moves = self.network.as_mut().map(Network::take_moves).unwrap_or_default();
        let remote = self.network.as_ref().map(Network::numbers).unwrap_or_default();
        let situation =
            Situation { view, playbook, roster, ranks, summons, remote, survivors, seed, frame };
        let in_parallel = self.is_parallel();
        self.orders.give(&situation, &self.runtime.commands(), in_parallel);
        self.orders.move_remote(&situation, &moves);
    }

    fn move_units(&mut self) -> Result<(), Error> {
        for (unit, to) in self.orders.drain_advances() {
            match self.world.query_one_mut::<&mut Walker>(unit) {
                Ok(walker) => walker.at = to,
                // A summon does not walk, so that a totem stays where it was put.
                Err(_) => self.runtime.edit(&mut self.world).set_position(unit, to)?,
            }
        }
        walk(&mut self.world, self.state.frames, self.playbook.stride());
        Ok(self.runtime.sync_positions(&mut self.world, |walker: &Walker| walker.at)?)
    }

    /// Projectiles arrive in the frame that launches them, and never miss.
    fn land_projectiles(&mut self) {
        self.payloads.extend(self.runtime.drain_payloads());
        if self.payloads.is_empty() {
            return;
        }
        let mut edit = self.runtime.edit(&mut self.world);
        for payload in self.payloads.drain(..) {
            let target = payload.target().and_then(|id| Some(edit.view().find(id)?.entity()));
            let impact = target.map_or(Impact::Point(payload.origin()), Impact::Entity);
            if let Err(refusal) = edit.land(&payload, impact) {
                self.state.counters.refuse(refusal.code);
            }
        }
    }

    fn count_events(&mut self, observer: &mut impl Observer) {
        for event in self.runtime.drain_events() {
            self.state.counters.count(&event);
            if let kind @ (EventKind::Died | EventKind::Revived | EventKind::Summoned) =
                event.what.kind()
            {
                self.turnover.push((event.entity, kind));
            }
            observer.saw(&event);
        }
        let view = self.runtime.view(&self.world);
        for &(entity, kind) in &self.turnover {
            let Ok(unit) = view.get(entity) else { continue };
            let Ok(mut walker) = self.world.get::<&mut Walker>(entity) else {
                self.state.summons.follow(unit, kind);
                continue;
            };
            walker.is_dead = unit.is_dead();
            let (side, counters) = (self.side_of(unit.team()), &mut self.state.counters);
            let (count, change) = match kind {
                EventKind::Died => (&mut counters.deaths, -1),
                _ => (&mut counters.revivals, 1),
            };
            *count += 1;
            self.state.alive[side] = self.state.alive[side].saturating_add_signed(change);
        }
        self.turnover.clear();
    }

    /// The position of a team in [`armies`](Self::armies).
    pub fn side_of(&self, team: Team) -> usize {
        usize::from(team != self.armies[0].team)
    }

    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// For checkpoints, saves and subscriptions.
    pub fn parts_mut(&mut self) -> (&mut Runtime, &mut World) {
        (&mut self.runtime, &mut self.world)
    }

    pub fn options(&self) -> Options {
        self.options
    }

    pub fn armies(&self) -> &[Army; 2] {
        &self.armies
    }

    /// Every unit but the summons, living or dead, in the order of their stable ids.
    pub fn roster(&self) -> &[Entity] {
        &self.roster
    }

    /// How many frames have been fought.
    pub fn frames(&self) -> u64 {
        self.state.frames
    }

    /// How many frames it took until a side had nobody left. For one that was saved after that, it is
    /// the frame of the save.
    pub fn contested_frames(&self) -> u64 {
        self.state.contested_frames
    }

    pub fn counters(&self) -> &Counters {
        &self.state.counters
    }

    /// Each side's units, living or dead.
    pub fn strength(&self) -> [usize; 2] {
        self.strength
    }

    /// Each side's survivors.
    pub fn alive(&self) -> [usize; 2] {
        self.state.alive
    }

    /// From 0 to 1, over both sides.
    pub fn share_alive(&self) -> f64 {
        self.alive().iter().sum::<usize>() as f64 / self.roster.len().max(1) as f64
    }

    /// Whether a side has nobody left.
    pub fn is_over(&self) -> bool {
        self.alive().contains(&0)
    }

    /// The only side with survivors.
    pub fn winner(&self) -> Option<&Army> {
        let survivor = self.alive().iter().position(|alive| *alive > 0)?;
        self.is_over().then(|| &self.armies[survivor])
    }

    pub fn state_hash(&self) -> u64 {
        self.runtime.state_hash(&self.world)
    }
}

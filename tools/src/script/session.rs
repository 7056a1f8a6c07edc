//! The world that a script acts on, and what the script knows of it.

use std::collections::{HashMap, VecDeque};

use abilium::hecs::{Entity, World};
use abilium::{
    AbilityId, Activation, BuildError, Catalog, Event, EventKind, Id, Payload, Preview, Refusal,
    Runtime, Team, Time,
};

use super::builder::Setup;
use super::options::Allowance;
use super::record::Record;
use super::saved::{Homes, Saved};
use super::{Fault, Options, Roster, Words};

/// A runtime and a world, at first empty and at time 0, that script lines act on.
pub struct Session {
    pub(super) catalog: Catalog,
    pub(super) options: Options,
    pub(super) setup: Setup,
    pub(super) runtime: Runtime,
    pub(super) world: World,
    pub(super) roster: Roster,
    pub(super) teams: HashMap<Team, String>,
    /// Launched and not yet landed, oldest first.
    pub(super) payloads: VecDeque<Payload>,
    /// What each entity was last queued to activate, which a `release` may follow before it has begun.
    pub(super) last_queued: HashMap<Entity, AbilityId>,
    /// By lowercase name, which may be empty.
    pub(super) saved: HashMap<String, Saved>,
    pub(super) homes: Homes,
    pub(super) record: Record,
    pub(super) allowance: Allowance,
    pub(super) warnings: Vec<String>,
    pub(super) subscribed: Vec<EventKind>,
}

impl Session {
    /// An empty world.
    ///
    /// # Errors
    /// If the options have the game's extensions, and those do not make a runtime.
    pub fn new(catalog: &Catalog, options: &Options) -> Result<Self, BuildError> {
        Ok(Self {
            runtime: Setup::default().build(catalog, options, Time::ZERO)?,
            catalog: catalog.clone(),
            options: options.clone(),
            setup: Setup::default(),
            world: World::new(),
            roster: Roster::default(),
            teams: HashMap::new(),
            payloads: VecDeque::new(),
            last_queued: HashMap::new(),
            saved: HashMap::new(),
            homes: Homes::default(),
            record: Record::default(),
            allowance: Allowance::new(options),
            warnings: Vec::new(),
            subscribed: Vec::new(),
        })
    }

    /// The runtime.
    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The entities that have been named.
    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    /// Counts these kinds of event from now on.
    pub fn subscribe(&mut self, kinds: &[EventKind]) {
        self.subscribed.extend(kinds);
        self.subscribed.sort_unstable();
        self.subscribed.dedup();
        self.runtime.subscribe(kinds);
    }

    /// Takes the first thousand events since the last call. The first call starts keeping them.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.record.kept.replace(Vec::new()).unwrap_or_default()
    }

    /// How many events of the subscribed kinds there have been.
    pub fn event_count(&self) -> u64 {
        self.record.all()
    }

    /// How many payloads have been launched and not yet landed or dropped.
    pub fn payloads_in_flight(&self) -> usize {
        self.payloads.len()
    }

    /// Takes the warnings about the lines run so far.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// Starts the limits on steps and real time afresh, as the console does for each line.
    pub fn renew_limits(&mut self) {
        self.allowance = Allowance::new(&self.options);
    }

    /// What an activation and its reactions would do. Nothing changes.
    ///
    /// # Errors
    /// If a gate or an effect would refuse it.
    pub fn preview(&mut self, source: Entity, activation: &Activation) -> Result<Preview, Refusal> {
        self.runtime.edit(&mut self.world).preview_in_full(source, activation)
    }

    /// Has all that have been named so far explained.
    pub fn explain_all(&mut self) {
        let named = self.roster.names().filter_map(|name| self.roster.get(name));
        named.filter(|it| self.world.contains(*it)).for_each(|it| self.runtime.explain(it));
    }

    /// Takes what the runtime has released, so that nothing piles up.
    pub(super) fn collect(&mut self) {
        self.runtime.drain_events().for_each(|event| self.record.note(&self.catalog, event));
        self.payloads.extend(self.runtime.drain_payloads());
    }

    /// Reads the name of a definition.
    pub(super) fn read<I: Id>(&self, words: &mut Words<'_>) -> Result<I, Fault> {
        Ok(self.catalog.id(words.word(&format!("the {}", I::KIND))?)?)
    }

    /// A runtime with no entities, set up as this session's is, whose clock reads `now`.
    pub(super) fn fresh_runtime(&self, now: Time) -> Result<Runtime, Fault> {
        let mut runtime = self
            .setup
            .build(&self.catalog, &self.options, now)
            .map_err(|error| Fault::mistake(error.to_string()))?;
        runtime.subscribe(&self.subscribed);
        Ok(runtime)
    }

    /// Finds every named entity again by its stable id, after the runtime or its handles changed.
    pub(super) fn rebind(&mut self) {
        let moved = self.roster.rebind(|id| self.runtime.find(&self.world, id));
        self.record.rebind(&moved);
    }
}

//! The real runtime, behind the same operations and facts as the model.

mod changes;
mod explanations;
mod history;
mod ids;
mod observe;
mod streaming;
mod transcribe;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use abilium::hecs::{Entity, World};
use abilium::{
    Catalog, Code, Payload, Position, Queue, Refusal, Runtime, Spawn, StableId, Time, WorldSave,
};
use history::Saved;
use ids::Ids;

use crate::Transcript;
use crate::content::Pack;
use crate::facts::Verdict;
use crate::operation::{Landing, Name, Operation, Options, Spot, Use};

/// A despawned name keeps its stale handle.
type Roster = BTreeMap<Name, (Entity, StableId)>;

pub struct Driver {
    options: Options,
    ids: Ids,
    runtime: Runtime,
    world: World,
    roster: Roster,
    payloads: VecDeque<Payload>,
    saved: BTreeMap<usize, Saved>,
    /// With the host's own state at that moment.
    quick_save: Option<(WorldSave, Roster, VecDeque<Payload>)>,
    transcript: Option<Transcript>,
    watch: Option<explanations::Watch>,
    /// A rewind or a load frees an id, and whoever has it next may inherit being explained.
    explained: BTreeSet<StableId>,
}

fn build(catalog: &Catalog, options: &Options, start: Time) -> Runtime {
    let mut builder = streaming::with_hooks(Runtime::builder(catalog.clone()).start_time(start));
    if let Some(instants) = options.instant_budget {
        builder = builder.instant_budget(instants);
    }
    if let Some(commands) = options.queue_capacity {
        builder = Queue::ALL.iter().fold(builder, |it, queue| it.queue_capacity(*queue, commands));
    }
    builder = if options.is_parallel {
        crate::threads::configure(builder)
    } else {
        builder.single_threaded()
    };
    let mut runtime = builder.build().expect("the options are in range");
    runtime.subscribe(&options.subscriptions);
    runtime
}

fn on_ground([x, y]: Spot) -> Position {
    Position::new(x, y, 0.0)
}

impl Driver {
    pub fn new(pack: &Pack, catalog: &Catalog, options: Options) -> Self {
        Self {
            ids: Ids::new(pack, catalog),
            runtime: build(catalog, &options, Time::ZERO),
            options,
            world: World::new(),
            roster: BTreeMap::new(),
            payloads: VecDeque::new(),
            saved: BTreeMap::new(),
            quick_save: None,
            transcript: None,
            watch: None,
            explained: BTreeSet::new(),
        }
    }

    /// Whether a script could do this now. A shrunk case has operations that have lost their sense.
    pub fn can_perform(&self, operation: &Operation) -> bool {
        match operation {
            Operation::Rewind(slot) => self.saved.contains_key(slot),
            Operation::QuickLoad => self.quick_save.is_some(),
            Operation::Land(..) if self.payloads.is_empty() => false,
            _ => operation.names().iter().flatten().all(|name| self.roster.contains_key(name)),
        }
    }

    pub fn perform(&mut self, operation: &Operation) -> Verdict {
        self.watch_explanations(operation);
        let outcome = match operation {
            Operation::Spawn { name, template, at } => self.spawn(*name, *template, *at),
            Operation::Despawn(name) => {
                self.world.despawn(self.entity(*name)).or(Err(Code::InvalidEntity.into()))
            }
            Operation::Move(name, to) => {
                let entity = self.entity(*name);
                self.runtime.edit(&mut self.world).set_position(entity, on_ground(*to))
            }
            Operation::Direct(name, change) => self.make(*name, change),
            Operation::Queue(name, change) => {
                let request = self.runtime.commands().push(self.command(*name, change));
                request.map(|request| self.write_value(request))
            }
            Operation::Ask(name, usage) => self.ask(*name, usage),
            Operation::Land(name, landing) => self.land(*name, landing),
            Operation::Advance(ticks) => {
                self.runtime.step(&mut self.world, Time::from_ticks(*ticks))
            }
            Operation::Checkpoint(slot) => self.checkpoint(*slot),
            Operation::Rewind(slot) => self.rewind(*slot),
            Operation::Reload => self.reload(),
            Operation::QuickSave => self.quick_save(),
            Operation::QuickLoad => self.quick_load(),
            Operation::Stream(name, elapsed) => self.stream(*name, *elapsed),
            Operation::Relocate(name) => self.relocate(*name),
        };
        self.write("result", outcome);
        self.name_summons();
        for payload in self.runtime.drain_payloads() {
            self.transcript.iter_mut().for_each(|it| it.line("payload", &payload));
            self.payloads.push_back(payload);
        }
        outcome.map_err(|refusal| refusal.code)
    }

    pub fn population(&self) -> usize {
        self.runtime.view(&self.world).iter().count()
    }

    pub fn hash(&self) -> u64 {
        self.runtime.state_hash(&self.world)
    }

    pub fn check_invariants(&self) -> Result<(), String> {
        self.runtime.check_invariants(&self.world).map_err(|violation| violation.to_string())
    }

    fn entity(&self, name: Name) -> Entity {
        self.roster[&name].0
    }

    fn spawn(&mut self, name: Name, template: usize, at: Spot) -> Result<(), Refusal> {
        let spawn = Spawn::of(self.ids.templates[template]).at(on_ground(at));
        let entity = self.runtime.spawn(&mut self.world, spawn)?;
        self.roster.insert(name, (entity, self.runtime.view(&self.world).get(entity)?.id()));
        self.write_value(self.roster[&name]);
        self.listen_to(name);
        // A component of the host's own moves the entity to another archetype, and so shuffles rows.
        if name % 3 == 1 {
            self.world.insert_one(entity, name).expect("it has just been spawned");
        }
        Ok(())
    }

    fn name_summons(&mut self) {
        let view = self.runtime.view(&self.world);
        let newest = self.roster.values().next_back().map(|it| it.1);
        let mut summons: Vec<_> =
            view.iter().map(|it| (it.entity(), it.id())).filter(|it| Some(it.1) > newest).collect();
        summons.sort_unstable_by_key(|it| it.1);
        for summon in summons {
            let name = self.roster.keys().next_back().expect("somebody summoned it") + 1;
            self.roster.insert(name, summon);
            self.listen_to(name);
        }
    }

    fn listen_to(&mut self, name: Name) {
        let entity = self.entity(name);
        if name.is_multiple_of(3) && self.world.contains(entity) {
            self.runtime.subscribe_to(entity, &self.options.subscriptions_of_some);
        }
    }

    fn ask(&mut self, name: Name, usage: &Use) -> Result<(), Refusal> {
        let (entity, activation) = (self.entity(name), self.activation(usage));
        let mut edit = self.runtime.edit(&mut self.world);
        // It must change nothing, whatever its outcome.
        let preview = edit.preview(entity, activation.clone());
        _ = edit.preview_in_full(entity, &activation);
        let verdict = edit.view().can_activate(entity, activation);
        drop(edit);
        self.write("preview", preview.as_ref().map(|preview| preview.events()));
        verdict
    }

    fn land(&mut self, name: Name, how: &Landing) -> Result<(), Refusal> {
        let plain = abilium::Landing::on(self.entity(name));
        let landing = how
            .parameters
            .iter()
            .fold(plain, |it, (name, value)| it.with(self.ids.parameters[*name], *value));
        let landing = if how.respects_affects { landing.respecting_affects() } else { landing };
        let result = self.runtime.edit(&mut self.world).land(&self.payloads[0], landing);
        self.write_outcome(result)?;
        self.payloads.pop_front();
        Ok(())
    }
}

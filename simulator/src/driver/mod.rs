//! The real runtime, behind the same operations and facts as the model.

mod changes;
mod history;
mod ids;
mod observe;
mod streaming;
mod transcribe;

use std::collections::{BTreeMap, VecDeque};

use abilium::hecs::{Entity, World};
use abilium::{
    Catalog, Code, Payload, Position, Queue, Refusal, Runtime, Spawn, StableId, Time, WorldSave,
};
use history::Saved;
use ids::Ids;

use crate::Transcript;
use crate::content::Pack;
use crate::facts::Verdict;
use crate::operation::{Name, Operation, Options, Use};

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
}

fn build(catalog: &Catalog, options: &Options, start: Time) -> Runtime {
    let mut builder = streaming::with_hooks(Runtime::builder(catalog.clone()).start_time(start));
    if let Some(instants) = options.instant_budget {
        builder = builder.instant_budget(instants);
    }
    if let Some(commands) = options.queue_capacity {
        builder = Queue::ALL.iter().fold(builder, |it, queue| it.queue_capacity(*queue, commands));
    }
    if !options.is_parallel {
        builder = builder.single_threaded();
    }
    let mut runtime = builder.build().expect("the options are in range");
    runtime.subscribe(&options.subscriptions);
    runtime
}

fn on_axis(x: f32) -> Position {
    Position::new(x, 0.0, 0.0)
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
        }
    }

    /// Whether a script could do this now. A shrunk case has operations that have lost their sense.
    pub fn can_perform(&self, operation: &Operation) -> bool {
        match operation {
            Operation::Rewind(slot) => self.saved.contains_key(slot),
            Operation::QuickLoad => self.quick_save.is_some(),
            Operation::Land(_) if self.payloads.is_empty() => false,
            _ => operation.names().iter().flatten().all(|name| self.roster.contains_key(name)),
        }
    }

    pub fn perform(&mut self, operation: &Operation) -> Verdict {
        let outcome = match operation {
            Operation::Spawn { name, template, x } => self.spawn(*name, *template, *x),
            Operation::Despawn(name) => {
                self.world.despawn(self.entity(*name)).or(Err(Code::InvalidEntity.into()))
            }
            Operation::Move(name, x) => {
                let entity = self.entity(*name);
                self.runtime.edit(&mut self.world).set_position(entity, on_axis(*x))
            }
            Operation::Direct(name, change) => self.make(*name, change),
            Operation::Queue(name, change) => {
                let request = self.runtime.commands().push(self.command(*name, change));
                request.map(|request| self.write_value(request))
            }
            Operation::Ask(name, usage) => self.ask(*name, usage),
            Operation::Land(name) => self.land(*name),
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
        for payload in self.runtime.drain_payloads() {
            self.transcript.iter_mut().for_each(|it| it.line("payload", &payload));
            self.payloads.push_back(payload);
        }
        outcome.map_err(|refusal| refusal.code)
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

    fn spawn(&mut self, name: Name, template: usize, x: f32) -> Result<(), Refusal> {
        let spawn = Spawn::of(self.ids.templates[template]).at(on_axis(x));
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
        let verdict = edit.view().can_activate(entity, activation);
        drop(edit);
        self.write("preview", preview.as_ref().map(|preview| preview.events()));
        verdict
    }

    fn land(&mut self, name: Name) -> Result<(), Refusal> {
        let entity = self.entity(name);
        let result = self.runtime.edit(&mut self.world).land(&self.payloads[0], entity);
        self.write_outcome(result)?;
        self.payloads.pop_front();
        Ok(())
    }
}

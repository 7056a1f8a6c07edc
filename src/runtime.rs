//! The runtime's own state, and its simplest accessors.

use std::fmt;
use std::sync::Arc;

use abilium_abilities::{AbilityPrograms, Activator, ForEffects, Gates, Payload, Scene};
use abilium_core::{StableId, Time};
use abilium_effects::{Rules, Stage, TimedPhase, Transaction, Workspace};
pub(crate) use abilium_persistence::live::Clock;
use abilium_persistence::live::{Imports, LastSave, Streaming};
use abilium_persistence::save::Saving;
use abilium_storage::{Access, Departure, Population, Threads};
use hecs::{Entity, World};

use crate::casts::DueCasts;
use crate::changes::KeptHash;
use crate::checkpoint::Rollback;
use crate::events::EventLog;
use crate::extension::Extensions;
use crate::queue::Queues;
use crate::{BuildError, Catalog, Commands, Edit, RuntimeBuilder, View};

/// Runs one catalog's rules on the entities of one `hecs::World`.
///
/// The host owns the world, the threads and the clock. It changes entities through [`edit`](Self::edit)
/// or [`commands`](Self::commands), reads them through [`view`](Self::view), and lets time pass with
/// [`step`](Self::step). It may add its own components to any entity, or despawn it, at any time.
///
/// ```
/// use abilium::{Catalog, EventKind, Happening, Runtime, Time, hecs::World};
///
/// let catalog = Catalog::from_toml(r#"
///     attributes.Health = { default = 10, min = 0 }
///     death.health = "Health"
///     effects.Poison = { duration = 5, period = 1, pulse = { damage = 4 } }
///     templates.Rat.effects = ["Poison"]
/// "#)?;
/// let (mut runtime, mut world) = (Runtime::new(catalog.clone())?, World::new());
/// runtime.subscribe(&[EventKind::Died]);
/// runtime.spawn(&mut world, catalog.template("Rat")?)?;
///
/// let mut events = Vec::new();
/// while !world.is_empty() {
///     runtime.step(&mut world, Time::frame(60))?;
///     // Draining borrows the runtime, so move the events out before acting on them.
///     events.extend(runtime.drain_events());
///     for event in events.drain(..) {
///         if let Happening::Died { .. } = event.what {
///             runtime.destroy(&mut world, event.entity)?;
///         }
///     }
/// }
/// assert_eq!(runtime.now(), Time::from_seconds(3.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Runtime {
    pub(crate) catalog: Catalog,
    pub(crate) rules: Arc<Rules>,
    pub(crate) programs: AbilityPrograms,
    pub(crate) extensions: Extensions,
    pub(crate) threads: Threads,
    /// The most instants, or channel pulses, that one entity works through in a step.
    pub(crate) budget: u32,
    pub(crate) clock: Clock,
    /// True while a client runs it ahead of the server.
    pub(crate) is_predicting: bool,
    pub(crate) population: Population,
    pub(crate) queues: Queues,
    pub(crate) log: EventLog,
    pub(crate) explanations: crate::explain::Explanations,
    pub(crate) payloads: Vec<Payload>,
    pub(crate) restores: Vec<crate::RestoreOutcome>,
    pub(crate) workspace: Workspace,
    pub(crate) timed: TimedPhase,
    pub(crate) due_casts: DueCasts,
    pub(crate) departures: Vec<Departure>,
    pub(crate) rollback: Rollback,
    pub(crate) hash: KeptHash,
    pub(crate) saving: Saving,
    pub(crate) streaming: Streaming,
    pub(crate) imports: Imports,
    pub(crate) last_save: LastSave,
}

impl Runtime {
    /// A runtime with the default options.
    ///
    /// # Errors
    /// If the content names extensions; register them through [`builder`](Self::builder).
    pub fn new(catalog: Catalog) -> Result<Self, BuildError> {
        Self::builder(catalog).build()
    }

    /// Starts a runtime with options or extensions.
    pub fn builder(catalog: Catalog) -> RuntimeBuilder {
        RuntimeBuilder::new(catalog)
    }

    /// The content that this runtime runs.
    pub fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// The clock: the [`start_time`](RuntimeBuilder::start_time) plus all steps so far.
    pub fn now(&self) -> Time {
        self.clock.now
    }

    /// How many steps have run.
    pub fn steps(&self) -> u64 {
        self.clock.steps
    }

    /// Opens the world for direct changes.
    ///
    /// Opening costs the same whatever the world holds. A scope looks an archetype's columns up when
    /// it first touches one of its entities, so many changes in one scope share that.
    #[inline]
    pub fn edit<'a>(&'a mut self, world: &'a mut World) -> Edit<'a> {
        self.reap();
        Edit::new(self, world)
    }

    /// Opens the world for reading, from any number of threads and beside the host's own queries.
    ///
    /// Opening costs nothing, and the reads allocate nothing.
    #[inline]
    pub fn view<'a>(&'a self, world: &'a World) -> View<'a> {
        View::of(self, self.population.rows(world))
    }

    /// A handle that queues commands for the next step, from any thread.
    pub fn commands(&self) -> Commands {
        self.queues.handle()
    }

    /// The entity with this stable id, if it is in the world.
    ///
    /// A load makes new handles, so keep the [`id`](crate::EntityView::id) of an entity such as the
    /// player's and find it again with this.
    pub fn find(&self, world: &World, id: StableId) -> Option<Entity> {
        self.population.entity_in(world, id)
    }

    /// Takes the payloads of the abilities with `deliver = "host"` that have committed, oldest first.
    /// Land each with [`Edit::land`] when it arrives, or drop it for a miss.
    pub fn drain_payloads(&mut self) -> impl ExactSizeIterator<Item = Payload> + '_ {
        self.payloads.drain(..)
    }

    /// A transaction at the present moment, and what carries out activations within it.
    #[inline(always)]
    pub(crate) fn begin<'s>(&'s mut self, store: Access<'s>) -> (Transaction<'s>, Activator<'s>) {
        let (rules, population, now) = (&*self.rules, &self.population, self.clock.now);
        let stage = Stage {
            rules,
            is_prediction: self.is_predicting,
            abilities: &ForEffects,
            population,
            audience: &self.log.audience,
            now,
        };
        let scene = Scene { rules, programs: &self.programs, rows: store.rows(), population, now };
        let tx = Transaction::new(stage, store, &mut self.workspace);
        let gates = Gates { scene, hooks: &self.extensions, reasons: tx.reasons() };
        (tx, Activator { gates, store, payloads: &mut self.payloads })
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Runtime");
        fields
            .field("now", &self.clock.now)
            .field("entities", &self.population.len())
            .finish_non_exhaustive()
    }
}

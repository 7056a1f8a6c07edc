//! A runtime's options and extensions.

use std::fmt;
use std::sync::Arc;

use abilium_abilities::AbilityPrograms;
use abilium_core::{Time, limits};
use abilium_effects::Rules;
use abilium_persistence::checkpoint::HostComponents;
use abilium_persistence::save::Saving;
use abilium_storage::{Population, Threads};

use crate::checkpoint::Rollback;
use crate::extension::Registry;
use crate::queue::{Limits, Queues};
use crate::runtime::Clock;
use crate::{Catalog, Condition, Planner, Queue, Runtime, TargetProvider};

/// Why a runtime could not be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// The content names extensions that are not registered. Each entry reads like ``policy `LineOfSight` ``.
    #[error("the content names extensions that are not registered: {}", .0.join(", "))]
    MissingExtensions(Vec<String>),
    /// An option is out of range; the text says which, and what it must be.
    #[error("{0}")]
    InvalidOption(&'static str),
}

/// Chooses a runtime's options. Made by [`Runtime::builder`].
#[must_use]
pub struct RuntimeBuilder {
    catalog: Catalog,
    registry: Registry,
    threads: Threads,
    clock: Clock,
    budget: u32,
    cell_size: f64,
    limits: Limits,
    rewound: HostComponents,
    pub(crate) saving: Saving,
}

impl RuntimeBuilder {
    pub(crate) fn new(catalog: Catalog) -> Self {
        Self {
            catalog,
            registry: Registry::default(),
            threads: Threads::default(),
            clock: Clock::default(),
            budget: limits::INSTANTS,
            cell_size: 8.0,
            limits: Limits::default(),
            rewound: HostComponents::default(),
            saving: Saving::default(),
        }
    }

    /// Seeds every entity's random stream. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.clock.seed = seed;
        self
    }

    /// What the clock reads at the start. The default is zero.
    pub fn start_time(mut self, now: Time) -> Self {
        self.clock.now = now;
        self
    }

    /// How many instants, or channel pulses, one entity works through in a step. The rest is backlog.
    /// The default is 4,096.
    pub fn instant_budget(mut self, instants: u32) -> Self {
        self.budget = instants;
        self
    }

    /// Has no effect, because the spatial index adapts to the crowd. It must be from 1e-6 to 1e30.
    pub fn cell_size(mut self, size: f64) -> Self {
        self.cell_size = size;
        self
    }

    /// How many commands a queue holds. The default is 65,536.
    pub fn queue_capacity(mut self, queue: Queue, commands: usize) -> Self {
        self.limits.capacity[queue as usize] = commands;
        self
    }

    /// How many of a queue's commands run in a step. The default is all of them.
    pub fn queue_budget(mut self, queue: Queue, commands: usize) -> Self {
        self.limits.budget[queue as usize] = commands;
        self
    }

    /// How many tickets are kept. The default is 65,536.
    pub fn ticket_capacity(mut self, tickets: usize) -> Self {
        self.limits.tickets = tickets;
        self
    }

    /// Runs parallel work on the host's pool, instead of the rayon pool that is current at each step.
    #[cfg(feature = "parallel")]
    pub fn thread_pool(mut self, pool: Arc<rayon::ThreadPool>) -> Self {
        self.threads =
            if pool.current_num_threads() == 1 { Threads::One } else { Threads::Pool(pool) };
        self
    }

    /// Runs parallel work on `count` threads of the host's task system. `tasks` has up to the given number of
    /// other threads call its first function, calls the second itself, and waits for the others.
    /// It is for the C API, and no part of the public interface.
    #[cfg(feature = "parallel")]
    #[doc(hidden)]
    pub fn host_threads(
        mut self,
        count: usize,
        tasks: impl Fn(usize, &(dyn Fn() + Sync), &mut dyn FnMut()) + Send + Sync + 'static,
    ) -> Self {
        self.threads = if count > 1 { Threads::Host(count, Arc::new(tasks)) } else { Threads::One };
        self
    }

    /// Does all work on the calling thread.
    pub fn single_threaded(mut self) -> Self {
        self.threads = Threads::One;
        self
    }

    /// Has [`Runtime::rewind`] restore one of the host's own components, on every entity.
    ///
    /// Each checkpoint compares every `T` with its copy and keeps those that differ, so a change that
    /// `==` cannot see is not remembered. It may do so on any of the runtime's threads.
    pub fn rewind_component<T: hecs::Component + Clone + PartialEq>(mut self) -> Self {
        self.rewound.add::<T>();
        self
    }

    /// Registers a targeting policy, for the `policies` of abilities. It is asked after `range`, and
    /// again before each pulse of a channel.
    pub fn policy(mut self, name: &str, policy: impl Condition) -> Self {
        self.registry.policies.insert(name.to_ascii_lowercase(), Arc::new(policy));
        self
    }

    /// Registers a condition, for the `conditions` of abilities. It is asked after `requires`.
    pub fn condition(mut self, name: &str, condition: impl Condition) -> Self {
        self.registry.conditions.insert(name.to_ascii_lowercase(), Arc::new(condition));
        self
    }

    /// Registers an execution plan, for the `plan` of abilities.
    pub fn plan(mut self, name: &str, planner: impl Planner) -> Self {
        self.registry.planners.insert(name.to_ascii_lowercase(), Arc::new(planner));
        self
    }

    /// Registers a target provider, for [`View::provide_targets`](crate::View::provide_targets).
    pub fn target_provider(mut self, name: &str, provider: impl TargetProvider) -> Self {
        self.registry.providers.insert(name.to_ascii_lowercase(), Arc::new(provider));
        self
    }

    /// Builds the runtime.
    ///
    /// # Errors
    /// If an option is out of range, or the content names an extension that is not registered.
    pub fn build(self) -> Result<Runtime, BuildError> {
        self.check_options()?;
        self.saving.check().map_err(BuildError::InvalidOption)?;
        let rules = Arc::new(Rules::new(self.catalog.inner.clone()));
        Ok(Runtime {
            extensions: self.registry.bind(&rules)?,
            programs: AbilityPrograms::new(&rules),
            queues: Queues::new(rules.clone(), self.limits),
            catalog: self.catalog,
            rules,
            threads: self.threads,
            budget: self.budget,
            clock: self.clock,
            is_predicting: false,
            population: Population::default(),
            log: Default::default(),
            explanations: Default::default(),
            payloads: Vec::new(),
            restores: Vec::new(),
            workspace: Default::default(),
            timed: Default::default(),
            due_casts: Default::default(),
            departures: Vec::new(),
            rollback: Rollback::new(self.rewound),
            hash: Default::default(),
            saving: self.saving,
            streaming: Default::default(),
            imports: Default::default(),
            last_save: Default::default(),
        })
    }

    fn check_options(&self) -> Result<(), BuildError> {
        let rules = [
            (
                (Time::ZERO..=Time::LONGEST).contains(&self.clock.now),
                "the start time must be from 0 to 100 years",
            ),
            (self.budget > 0, "the instant budget must be at least 1"),
            ((1e-6..=1e30).contains(&self.cell_size), "the cell size must be from 1e-6 to 1e30"),
            (!self.limits.budget.contains(&0), "a queue's budget must be at least 1"),
        ];
        rules
            .iter()
            .find(|(holds, _)| !holds)
            .map_or(Ok(()), |(_, rule)| Err(BuildError::InvalidOption(rule)))
    }
}

impl fmt::Debug for RuntimeBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RuntimeBuilder").field("catalog", &self.catalog).finish_non_exhaustive()
    }
}

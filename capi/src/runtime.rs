//! Making a runtime, and letting time pass.

use std::ffi::c_void;
use std::sync::Arc;

use abilium::{BuildError, Phase, Runtime, RuntimeBuilder, Time};

use crate::catalog::CATALOGS;
use crate::content::Running;
use crate::engine::{ENGINES, Engine, State, change, share};
use crate::extensions::AbiliumExtension;
use crate::failure::{Failure, Fallible, call};
use crate::pointers::{Out, User, definition, definitions, null};
use crate::queue::{AbiliumQueueLimit, QUEUES};
use crate::scope::Loan;
use crate::sections::AbiliumSaving;
use crate::status::*;
use crate::tasks::{self, AbiliumEnqueueTaskFn, AbiliumFinishTaskFn};
use crate::threads::{self, Workers};
use crate::types::*;
use crate::{handles, holds, scope};

/// A part of a step: one of `ABILIUM_PHASE_*`, which run in this order.
pub type AbiliumPhase = u32;
/// Regeneration, pulses and expiries, and the reactions that they set off.
pub const ABILIUM_PHASE_TIMED: AbiliumPhase = 0;
/// Every queue but that of abilities.
pub const ABILIUM_PHASE_COMMANDS: AbiliumPhase = 1;
/// Casts and channels that are due.
pub const ABILIUM_PHASE_CASTS: AbiliumPhase = 2;
/// The queue of abilities.
pub const ABILIUM_PHASE_ABILITIES: AbiliumPhase = 3;

const PHASES: &[Phase] = &[Phase::Timed, Phase::Commands, Phase::Casts, Phase::Abilities];

/// Told that a phase of a step has ended. It may not use the runtime.
pub type AbiliumPhaseFn = Option<unsafe extern "C" fn(user: *mut c_void, phase: AbiliumPhase)>;

/// A runtime's options. Only `catalog` is needed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumRuntimeDef {
    /// The size of this struct.
    pub size: usize,
    /// The content to run.
    pub catalog: AbiliumCatalog,
    /// Seeds every entity's random stream.
    pub seed: u64,
    /// What the clock reads at the start.
    pub start_time: AbiliumTime,
    /// Threads for timed work, up to 1,024: 0 for one on each core, 1 for the calling thread alone.
    pub threads: u32,
    /// How many instants, or channel pulses, one entity works through in a step; 0 for 4,096.
    pub instant_budget: u32,
    /// Has no effect, because the spatial index adapts to the crowd. Leave it 0.
    pub cell_size: f64,
    /// How many tickets are kept; 0 for 65,536.
    pub ticket_capacity: usize,
    /// Limits for some of the queues.
    pub queue_limits: *const AbiliumQueueLimit,
    /// How many there are.
    pub queue_limit_count: usize,
    /// The host's callbacks. Each that the content names must be here.
    pub extensions: *const AbiliumExtension,
    /// How many there are.
    pub extension_count: usize,
    /// How the world is saved, or null for the defaults.
    pub saving: *const AbiliumSaving,
    /// The host's task system, or null. With one the runtime starts no thread, and `threads` says how many
    /// of the host's may work at once, the calling thread included.
    pub enqueue_task: AbiliumEnqueueTaskFn,
    /// It goes with `enqueue_task`. Neither of the two may use the runtime.
    pub finish_task: AbiliumFinishTaskFn,
    /// Handed to the two. It must outlive the runtime.
    pub task_user: *mut c_void,
}

/// Applies an option, unless it is zero.
fn unless_zero<T: Default + PartialEq>(
    builder: RuntimeBuilder,
    value: T,
    set: impl FnOnce(RuntimeBuilder, T) -> RuntimeBuilder,
) -> RuntimeBuilder {
    if value == T::default() { builder } else { set(builder, value) }
}

impl AbiliumRuntimeDef {
    unsafe fn options(&self, builder: RuntimeBuilder) -> Fallible<RuntimeBuilder> {
        let mut builder = builder.seed(self.seed).start_time(Time::from_ticks(self.start_time));
        builder = unless_zero(builder, self.instant_budget, RuntimeBuilder::instant_budget);
        builder = unless_zero(builder, self.cell_size, RuntimeBuilder::cell_size);
        builder = unless_zero(builder, self.ticket_capacity, RuntimeBuilder::ticket_capacity);
        for limit in definitions(self.queue_limits, self.queue_limit_count, "queue_limits")? {
            let limit = limit?;
            let queue = choose(QUEUES, limit.queue, "queue")?;
            builder =
                unless_zero(builder, limit.capacity, |it, most| it.queue_capacity(queue, most));
            builder = unless_zero(builder, limit.budget, |it, most| it.queue_budget(queue, most));
        }
        Ok(builder)
    }

    unsafe fn build(&self, handle: AbiliumRuntime) -> Fallible<Engine> {
        // Declared before the builder, so that on an error it is dropped after the pool.
        let mut workers = Workers::default();
        let content = CATALOGS.get(self.catalog)?;
        let mut builder = self.options(Runtime::builder(content.catalog.clone()))?;
        let running = Arc::new(Running::new(content));
        if !self.saving.is_null() {
            builder = definition(self.saving, "saving")?.register(builder, handle)?;
        }
        for extension in definitions(self.extensions, self.extension_count, "extensions")? {
            builder = extension?.register(builder, handle, &running)?;
        }
        let threads = threads::count(self.threads)?;
        let builder = match (self.enqueue_task, self.finish_task) {
            (None, None) => workers.start(builder, threads)?,
            (enqueue, finish) => {
                tasks::register(builder, handle, threads, (enqueue, finish, User(self.task_user)))?
            }
        };
        match builder.build() {
            Ok(runtime) => Ok(Engine::new(running, runtime, workers)),
            Err(error @ BuildError::InvalidOption(_)) => Err(Failure::invalid(error)),
            Err(error) => Err(Failure::new(ABILIUM_INVALID_CONTENT, error)),
        }
    }
}

/// Makes a runtime with an empty world, and starts its threads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_runtime_create(
    def: *const AbiliumRuntimeDef,
    out: *mut AbiliumRuntime,
) -> AbiliumStatus {
    call(|| {
        let (out, handle) = (Out::required(out, "out")?.cleared(), handles::fresh());
        out.give(ENGINES.add_as(handle, definition(def, "def")?.build(handle)?))
    })
}

/// Frees a runtime and its entities. It waits for other threads' calls on the runtime and for the
/// runtime's own threads, so no callback runs after it returns. No callback of any runtime may call it.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_runtime_destroy(runtime: AbiliumRuntime) -> AbiliumStatus {
    call(|| {
        // Even in another runtime's callback: the calls to wait for may be waiting for that runtime.
        if runtime != 0 && scope::depth() > 0 {
            return Err(Failure::new(ABILIUM_IN_CALLBACK, "a callback cannot destroy a runtime"));
        }
        if runtime != 0 && holds::any() {
            let message = "a thread must end its scopes before it destroys a runtime";
            return Err(Failure::new(ABILIUM_IN_CALLBACK, message));
        }
        ENGINES.destroy_when_idle(runtime)
    })
}

/// Lets `elapsed` pass: timed work, queued commands, casts and channels, then queued activations.
/// The result is the same on any number of threads.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_step(runtime: AbiliumRuntime, elapsed: AbiliumTime) -> AbiliumStatus {
    change(runtime, |state| Ok(state.runtime.step(&mut state.world, Time::from_ticks(elapsed))?))
}

/// As `abilium_step`, and calls `ended` as each phase ends, for the host's profiler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_step_in_phases(
    runtime: AbiliumRuntime,
    elapsed: AbiliumTime,
    ended: AbiliumPhaseFn,
    user: *mut c_void,
) -> AbiliumStatus {
    change(runtime, |state| {
        let ended = ended.ok_or_else(|| null("ended"))?;
        let tell =
            |phase| scope::run(runtime, Loan::Nothing, |_| ended(user, number_of(PHASES, phase)));
        Ok(state.runtime.step_in_phases(&mut state.world, Time::from_ticks(elapsed), tell)?)
    })
}

/// How many steps have run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_steps(runtime: AbiliumRuntime, out: *mut u64) -> AbiliumStatus {
    share(runtime, |state, _| Out::required(out, "out")?.give(state.runtime.steps()))
}

/// A hash of all gameplay state, for desync checks. For one release and one pack it is equal across
/// thread counts, platforms, rewinds and reloads. It reads every entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_state_hash(
    runtime: AbiliumRuntime,
    out: *mut u64,
) -> AbiliumStatus {
    share(runtime, |State { runtime, world, .. }, _| {
        Out::required(out, "out")?.give(runtime.state_hash(world))
    })
}

/// Checks all that is stored against what the rules would work out afresh. It is slow, and
/// `ABILIUM_INVALID_DATA` means a bug in the library.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_check_invariants(runtime: AbiliumRuntime) -> AbiliumStatus {
    share(runtime, |State { runtime, world, .. }, _| {
        runtime.check_invariants(world).map_err(|flaw| Failure::new(ABILIUM_INVALID_DATA, flaw))
    })
}

//! What a runtime's handle stands for, and the ways into it.

use std::collections::VecDeque;
use std::sync::{Arc, RwLock, RwLockReadGuard, RwLockWriteGuard};

use abilium::hecs::World;
use abilium::{Commands, Edit, EntityView, Event, Id, Payload, Runtime, View};

use crate::content::Running;
use crate::event::EventDetails;
use crate::failure::{Failure, Fallible, call};
use crate::handles::{Handles, Recent};
use crate::holds::{self, Hold};
use crate::scope::{self, Lent, Loan};
use crate::status::*;
use crate::threads::Workers;
use crate::types::{AbiliumEntity, AbiliumId, AbiliumRuntime, AbiliumView, entity_of};

pub(crate) static ENGINES: Handles<Engine> = Handles::new("runtime, or view on this thread");

thread_local! {
    static RECENT: Recent<Engine> = const { Recent::new() };
}

pub(crate) struct Engine {
    pub running: Arc<Running>,
    /// Outside the lock, so that queueing does not wait for a step.
    pub commands: Commands,
    state: RwLock<State>,
    /// After `state`, which owns their pool.
    _workers: Workers,
}

pub(crate) struct State {
    pub runtime: Runtime,
    pub world: World,
    pub running: Arc<Running>,
    pub events: EventBuffers,
    pub payloads: PayloadBuffers,
}

#[derive(Default)]
pub(crate) struct EventBuffers {
    /// Taken from the runtime; those from `given` on did not fit the last drain.
    pub taken: Vec<Event>,
    pub given: usize,
    pub drained: EventDetails,
}

#[derive(Default)]
pub(crate) struct PayloadBuffers {
    /// Those that did not fit the last drain.
    pub waiting: VecDeque<Payload>,
    pub encoded: Vec<Vec<u8>>,
}

impl State {
    pub fn edit(&mut self) -> Edit<'_> {
        self.runtime.edit(&mut self.world)
    }

    pub fn view(&self) -> View<'_> {
        self.runtime.view(&self.world)
    }
}

impl Engine {
    pub fn new(running: Arc<Running>, runtime: Runtime, workers: Workers) -> Self {
        let commands = runtime.commands();
        let (events, payloads) = Default::default();
        let state =
            State { runtime, world: World::new(), running: running.clone(), events, payloads };
        Self { running, commands, state: RwLock::new(state), _workers: workers }
    }

    pub fn read(&self) -> Fallible<RwLockReadGuard<'_, State>> {
        self.state.read().map_err(poisoned)
    }

    pub fn write(&self) -> Fallible<RwLockWriteGuard<'_, State>> {
        self.state.write().map_err(poisoned)
    }
}

fn poisoned<E>(_: E) -> Failure {
    Failure::new(ABILIUM_PANICKED, "an earlier call on this runtime panicked")
}

/// Runs a call with its runtime, and with this thread's scope of it if there is one.
#[inline]
fn reach(
    runtime: AbiliumRuntime,
    body: impl FnOnce(&Engine, Option<&Hold>) -> Fallible,
) -> AbiliumStatus {
    call(|| {
        scope::expect_outside(runtime)?;
        let (hold, mut found) = (holds::find(runtime), None);
        let engine = match &hold {
            Some(hold) => &hold.engine,
            None => {
                // C++ destructors may call in after this thread's variables have gone.
                let engine = RECENT.try_with(|recent| ENGINES.get_again(runtime, recent));
                found.insert(engine.unwrap_or_else(|_| ENGINES.get(runtime))?)
            }
        };
        body(engine, hold.as_deref()).map_err(|failure| failure.named_by(&engine.running))
    })
}

/// Runs a call that needs no lock on the state.
pub(crate) fn enter(
    runtime: AbiliumRuntime,
    body: impl FnOnce(&Engine) -> Fallible,
) -> AbiliumStatus {
    reach(runtime, |engine, _| body(engine))
}

/// Runs a call that has the runtime to itself.
pub(crate) fn change(
    runtime: AbiliumRuntime,
    body: impl FnOnce(&mut State) -> Fallible,
) -> AbiliumStatus {
    reach(runtime, |engine, hold| match hold {
        Some(hold) => hold.change(body),
        None => body(&mut *engine.write()?),
    })
}

/// Runs a call that shares the runtime with other readers.
pub(crate) fn share(
    runtime: AbiliumRuntime,
    body: impl FnOnce(&State, &Running) -> Fallible,
) -> AbiliumStatus {
    reach(runtime, |engine, hold| match hold {
        Some(hold) => hold.share(|state| body(state, &engine.running)),
        None => body(&*engine.read()?, &engine.running),
    })
}

/// Runs a read on a callback's view, or on a view of a runtime that is opened for it.
pub(crate) fn read(view: AbiliumView, body: impl FnOnce(&View<'_>) -> Fallible) -> AbiliumStatus {
    borrow(view, |lent| body(lent.view))
}

/// [`read`], with all that was lent.
pub(crate) fn borrow(view: AbiliumView, body: impl FnOnce(&Lent<'_>) -> Fallible) -> AbiliumStatus {
    scope::with_loan(view, |loan| match loan {
        Loan::View(lent) => call(|| body(lent).map_err(|failure| failure.named_by(lent.running))),
        _ => share(view, |state, running| body(&Lent::new(view, &state.view(), running))),
    })
}

/// [`read`] of one entity.
pub(crate) fn read_entity(
    view: AbiliumView,
    entity: AbiliumEntity,
    body: impl FnOnce(EntityView<'_>) -> Fallible,
) -> AbiliumStatus {
    read(view, |view| body(view.get(entity_of(entity))?))
}

/// [`read_entity`] about one definition.
pub(crate) fn read_about<I: Id>(
    view: AbiliumView,
    entity: AbiliumEntity,
    id: AbiliumId,
    body: impl FnOnce(EntityView<'_>, I) -> Fallible,
) -> AbiliumStatus {
    borrow(view, |lent| body(lent.view.get(entity_of(entity))?, lent.running.id(id)?))
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;
    use crate::content::Content;
    use crate::failure::abilium_last_error;
    use crate::runtime::{abilium_runtime_destroy, abilium_step};

    #[test]
    fn a_panic_becomes_a_status_and_retires_the_runtime() {
        panic_in(|_| {});
    }

    #[test]
    fn a_panic_in_a_scope_ends_the_scope_too() {
        panic_in(|handle| assert_eq!(holds::abilium_begin_changing(handle), ABILIUM_OK));
    }

    fn panic_in(begin: fn(AbiliumRuntime)) {
        let catalog = abilium::Catalog::from_toml("").unwrap();
        let runtime = Runtime::new(catalog.clone()).unwrap();
        let handle = ENGINES.add(Engine::new(
            Running::new(Content::new(catalog).into()).into(),
            runtime,
            Workers::default(),
        ));
        begin(handle);
        assert_eq!(abilium_step(handle, 1), ABILIUM_OK);

        assert_eq!(change(handle, |_| panic!("on purpose")), ABILIUM_PANICKED);
        // SAFETY: the message lives until this thread's next failure.
        let message = unsafe { CStr::from_ptr(abilium_last_error()) };
        assert_eq!(message, c"a bug in Abilium: on purpose");
        assert_eq!(abilium_step(handle, 1), ABILIUM_PANICKED);
        assert_eq!(abilium_runtime_destroy(handle), ABILIUM_OK);
    }
}

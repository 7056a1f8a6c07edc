//! Scopes that begin and end without a callback: a thread holds a runtime's lock between its calls.

use std::cell::{Cell, RefCell};
use std::mem::transmute;
use std::rc::Rc;
use std::sync::{Arc, RwLockReadGuard, RwLockWriteGuard};

use crate::engine::{ENGINES, Engine, State};
use crate::failure::{Failure, Fallible, call};
use crate::scope;
use crate::status::*;
use crate::types::AbiliumRuntime;

enum Guard<'e> {
    Reading(RwLockReadGuard<'e, State>),
    Changing(RefCell<RwLockWriteGuard<'e, State>>),
}

pub(crate) struct Hold {
    runtime: AbiliumRuntime,
    /// It borrows from `engine`, so it comes first and is dropped first.
    guard: Guard<'static>,
    pub engine: Arc<Engine>,
}

thread_local! {
    /// A thread that ends lets go of them.
    static HOLDS: RefCell<Vec<Rc<Hold>>> = const { RefCell::new(Vec::new()) };
    /// Spares other threads the list and its destructor.
    static HAS_ANY: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is in a scope of any runtime.
pub(crate) fn any() -> bool {
    HAS_ANY.get() && HOLDS.try_with(|_| ()).is_ok()
}

/// This thread's scope of a runtime.
#[inline]
pub(crate) fn find(runtime: AbiliumRuntime) -> Option<Rc<Hold>> {
    let find = |all: &RefCell<Vec<Rc<Hold>>>| {
        all.borrow().iter().find(|it| it.runtime == runtime).cloned()
    };
    HAS_ANY.get().then(|| HOLDS.try_with(find).ok().flatten())?
}

fn remove(runtime: AbiliumRuntime) {
    _ = HOLDS.try_with(|all| {
        all.borrow_mut().retain(|it| it.runtime != runtime);
        HAS_ANY.set(!all.borrow().is_empty());
    });
}

/// Ends a scope in which a change panics. Unlocking while it unwinds is what retires the runtime.
struct EndOnPanic(AbiliumRuntime);

impl Drop for EndOnPanic {
    fn drop(&mut self) {
        if std::thread::panicking() {
            remove(self.0);
        }
    }
}

fn in_a_call<E>(_: E) -> Failure {
    Failure::new(ABILIUM_IN_CALLBACK, "the runtime is in the middle of another call")
}

impl Hold {
    pub fn share(&self, body: impl FnOnce(&State) -> Fallible) -> Fallible {
        match &self.guard {
            Guard::Reading(state) => body(state),
            Guard::Changing(state) => body(&*state.try_borrow().map_err(in_a_call)?),
        }
    }

    pub fn change(&self, body: impl FnOnce(&mut State) -> Fallible) -> Fallible {
        let Guard::Changing(state) = &self.guard else {
            return Err(Failure::new(
                ABILIUM_IN_CALLBACK,
                "a scope for reading can change nothing",
            ));
        };
        let _end = EndOnPanic(self.runtime);
        body(&mut *state.try_borrow_mut().map_err(in_a_call)?)
    }
}

fn begin(runtime: AbiliumRuntime, lock: fn(&Engine) -> Fallible<Guard<'_>>) -> AbiliumStatus {
    call(|| {
        scope::expect_outside(runtime)?;
        if find(runtime).is_some() {
            return Err(Failure::invalid("this thread is already in a scope of that runtime"));
        }
        let engine = ENGINES.get(runtime)?;
        // SAFETY: the lock is behind `engine`, which does not move it, and which the hold keeps for longer.
        let guard = unsafe { transmute::<Guard<'_>, Guard<'static>>(lock(&engine)?) };
        let hold = Rc::new(Hold { runtime, guard, engine });
        let kept = HOLDS.try_with(|all| all.borrow_mut().push(hold));
        kept.map_err(|_| Failure::new(ABILIUM_SYSTEM_ERROR, "this thread is ending"))?;
        HAS_ANY.set(true);
        Ok(())
    })
}

/// Begins a scope in which this thread's reads of a runtime skip finding and locking it, and see one state.
/// Other threads may read too, and their changes wait for `abilium_end_scope`. This thread may queue
/// commands, but a change returns `ABILIUM_IN_CALLBACK`, as does destroying any runtime.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_begin_reading(runtime: AbiliumRuntime) -> AbiliumStatus {
    begin(runtime, |engine| engine.read().map(Guard::Reading))
}

/// As `abilium_begin_reading`, but this thread has the runtime to itself, and may change and step it.
/// Each call still commits on its own.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_begin_changing(runtime: AbiliumRuntime) -> AbiliumStatus {
    begin(runtime, |engine| Ok(Guard::Changing(engine.write()?.into())))
}

/// Ends this thread's scope of a runtime. A thread has at most one of each runtime.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_end_scope(runtime: AbiliumRuntime) -> AbiliumStatus {
    call(|| {
        scope::expect_outside(runtime)?;
        find(runtime)
            .ok_or_else(|| Failure::invalid("this thread is in no scope of that runtime"))?;
        remove(runtime);
        Ok(())
    })
}

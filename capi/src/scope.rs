//! The callbacks that are running on this thread, and what each has been lent.

use std::cell::{Cell, RefCell};
use std::{iter, ptr};

use abilium::hecs::Entity;
use abilium::{Attempt, Plan, StableId, View};

use crate::content::Running;
use crate::failure::{Failure, Fallible};
use crate::handles;
use crate::migrating::Migrant;
use crate::status::ABILIUM_IN_CALLBACK;
use crate::types::{AbiliumRuntime, AbiliumView};

/// What a callback can reach through its view.
#[derive(Clone, Copy)]
pub(crate) struct Lent<'a> {
    pub runtime: AbiliumRuntime,
    pub view: &'a View<'a>,
    pub running: &'a Running,
    pub attempt: Option<&'a Attempt<'a>>,
    pub plan: Option<&'a Cell<Plan>>,
    pub targets: Option<&'a RefCell<Vec<Entity>>>,
}

impl<'a> Lent<'a> {
    pub fn new(runtime: AbiliumRuntime, view: &'a View<'a>, running: &'a Running) -> Self {
        Self { runtime, view, running, attempt: None, plan: None, targets: None }
    }

    /// Runs a callback that may read through a view handle.
    pub fn lend<T>(self, callback: impl FnOnce(AbiliumView) -> T) -> T {
        run(self.runtime, Loan::View(self), callback)
    }
}

/// The runtime's links as a callback may use them.
pub(crate) trait Directory {
    fn id(&self, entity: Entity) -> Option<StableId>;
    fn resolve(&self, id: StableId) -> Option<Entity>;
}

/// What the handle that a callback is handed stands for.
pub(crate) enum Loan<'a> {
    Nothing,
    View(Lent<'a>),
    Links(AbiliumRuntime, &'a dyn Directory),
    Saved(&'a dyn Migrant),
}

/// One running callback. It lives on the stack of [`run`].
struct Frame<'a> {
    runtime: AbiliumRuntime,
    handle: u64,
    loan: Loan<'a>,
    outer: *const Frame<'static>,
}

thread_local! {
    static INNERMOST: Cell<*const Frame<'static>> = const { Cell::new(ptr::null()) };
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        INNERMOST.set(self.outer);
    }
}

/// Runs a callback of `runtime`, with a handle to `loan` that is valid until it returns.
pub(crate) fn run<T>(
    runtime: AbiliumRuntime,
    loan: Loan<'_>,
    callback: impl FnOnce(u64) -> T,
) -> T {
    let frame = Frame { runtime, handle: handles::fresh(), loan, outer: INNERMOST.get() };
    INNERMOST.set((&raw const frame).cast());
    callback(frame.handle)
}

fn with_frames<T>(body: impl for<'a> FnOnce(&mut dyn Iterator<Item = &'a Frame<'a>>) -> T) -> T {
    // SAFETY: a frame is linked only while `run` holds it further up this thread's stack, so it
    // outlives `body`, which cannot keep it.
    let follow = |frame: *const Frame<'static>| unsafe { frame.cast::<Frame<'_>>().as_ref() };
    body(&mut iter::successors(follow(INNERMOST.get()), |frame| follow(frame.outer)))
}

/// How many callbacks are running, one inside another.
pub(crate) fn depth() -> usize {
    with_frames(|frames| frames.count())
}

/// Hands `body` what a running callback was lent as `handle`.
pub(crate) fn with_loan<T>(handle: u64, body: impl FnOnce(&Loan<'_>) -> T) -> T {
    with_frames(|mut frames| {
        let frame = Iterator::find(&mut frames, |frame| frame.handle == handle);
        body(frame.map_or(&Loan::Nothing, |frame| &frame.loan))
    })
}

/// Refuses a runtime that is calling back on this thread, and a loan given in place of a runtime.
pub(crate) fn expect_outside(handle: u64) -> Fallible {
    let is_calling = |frame: &Frame<'_>| frame.runtime == handle || frame.handle == handle;
    if with_frames(|mut frames| Iterator::any(&mut frames, is_calling)) {
        let message = "a callback can only read, through the view or the links that it was handed";
        return Err(Failure::new(ABILIUM_IN_CALLBACK, message));
    }
    Ok(())
}

//! Running a runtime's parallel work on the host's task system.

use std::ffi::c_void;

use abilium::RuntimeBuilder;

use crate::failure::Fallible;
use crate::pointers::{User, null};
use crate::scope::{self, Loan};
use crate::types::AbiliumRuntime;

/// Does the items of a task from `start` up to, but not including, `end`. Any thread may call it.
pub type AbiliumTaskFn = Option<unsafe extern "C" fn(context: *mut c_void, start: u32, end: u32)>;
/// Has `task` called with `context` for the items from 0 up to `count`, in any ranges and any order.
/// Returns something to hand to the `AbiliumFinishTaskFn`, or null if every call has already returned.
pub type AbiliumEnqueueTaskFn = Option<
    unsafe extern "C" fn(
        user: *mut c_void,
        task: AbiliumTaskFn,
        context: *mut c_void,
        count: u32,
    ) -> *mut c_void,
>;
/// Returns, on the thread that called it, once no call of an enqueued task is running or still to come.
pub type AbiliumFinishTaskFn =
    Option<unsafe extern "C" fn(user: *mut c_void, enqueued: *mut c_void)>;

type Help<'h> = &'h (dyn Fn() + Sync);

/// An item is one more pair of hands, which takes work until none is left. So a range needs only one.
unsafe extern "C" fn run_task(context: *mut c_void, start: u32, end: u32) {
    if start < end {
        context.cast::<Help<'_>>().read()();
    }
}

/// Finishes a task even if this thread's own share panics, since the task borrows from its stack.
struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}

pub(crate) unsafe fn register(
    builder: RuntimeBuilder,
    runtime: AbiliumRuntime,
    threads: usize,
    (enqueue, finish, user): (AbiliumEnqueueTaskFn, AbiliumFinishTaskFn, User),
) -> Fallible<RuntimeBuilder> {
    let enqueue = enqueue.ok_or_else(|| null("enqueue_task"))?;
    let finish = finish.ok_or_else(|| null("finish_task"))?;
    Ok(builder.host_threads(threads, move |helpers, help, own| {
        let context = (&raw const help).cast_mut().cast();
        // A host that runs other jobs while it waits then gets an error from this runtime, not a deadlock.
        let enqueued = scope::run(runtime, Loan::Nothing, |_| {
            enqueue(user.pointer(), Some(run_task), context, helpers as u32)
        });
        let _finish = OnDrop(|| {
            if !enqueued.is_null() {
                scope::run(runtime, Loan::Nothing, |_| finish(user.pointer(), enqueued));
            }
        });
        own();
    }))
}

//! What results point at. Each thread has its own, so that another's call cannot free it.

use std::cell::Cell;
use std::mem;
use std::thread::LocalKey;

/// Has `fill` reuse this thread's buffer, whose heap memory then stays put until the next time.
pub(crate) fn refill<B: Default, T>(
    key: &'static LocalKey<Cell<B>>,
    fill: impl FnOnce(&mut B) -> T,
) -> T {
    let kept = key.try_with(Cell::take).ok();
    let (is_kept, mut buffer) = (kept.is_some(), kept.unwrap_or_default());
    let result = fill(&mut buffer);
    // A C++ destructor may call in after the thread's storage has gone. A leak beats dangling.
    if is_kept {
        key.set(buffer)
    } else {
        mem::forget(buffer)
    }
    result
}

//! Showing each event once in a game that rolls back.

use abilium::net::ShownEvents;

use crate::engine::{State, change};
use crate::net::Attached;
use crate::notices::{AbiliumNotice, Notices};
use crate::pointers::{Out, OutList};
use crate::status::AbiliumStatus;
use crate::types::AbiliumRuntime;

/// Remembers the events that a game with rollback has shown, by what they say, so that a replay does not
/// show them again. A client does this itself.
pub type AbiliumShownEvents = u64;

static SHOWN: Attached<(ShownEvents, Notices)> = Attached::new("record of shown events");

/// Makes one that has shown nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_shown_events_create(
    runtime: AbiliumRuntime,
    out: *mut AbiliumShownEvents,
) -> AbiliumStatus {
    let out = Out::required(out, "out").map(Out::cleared);
    change(runtime, |_| out?.give(SHOWN.add(runtime, Default::default())))
}

/// Frees it.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_shown_events_destroy(shown: AbiliumShownEvents) -> AbiliumStatus {
    SHOWN.destroy(shown)
}

/// Leaves for `abilium_drain_events` only the events that have not been shown before. Call it before each
/// frame's drain: after the last step of a replay, and before any rewind.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_shown_events_sift(
    runtime: AbiliumRuntime,
    shown: AbiliumShownEvents,
) -> AbiliumStatus {
    SHOWN.with(runtime, shown, |State { runtime, events, .. }, (shown, _)| {
        events.taken.extend(shown.drain_new(runtime));
        Ok(())
    })
}

/// Call this just after each `abilium_rewind`.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_shown_events_follow_rewind(
    runtime: AbiliumRuntime,
    shown: AbiliumShownEvents,
) -> AbiliumStatus {
    SHOWN.with(runtime, shown, |state, (shown, _)| {
        shown.follow_rewind(&state.runtime);
        Ok(())
    })
}

/// Confirms or cancels each event whose `step` is below `steps`, which no rewind will reach any more.
/// Events are remembered until then. It takes up to `capacity` notices, and the rest wait for the next
/// call. What they point at is valid until then too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_shown_events_settle(
    shown: AbiliumShownEvents,
    steps: u64,
    out: *mut AbiliumNotice,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::sized(out, size, capacity, count);
    SHOWN.alone(shown, |(shown, notices)| {
        let out = out?;
        notices.waiting.extend(shown.settle(steps));
        notices.export(out)
    })
}

//! Subscribing to events, and taking them.

use std::slice;

use abilium::EventKind;

use crate::engine::{State, change};
use crate::event::AbiliumEvent;
use crate::event_kinds::{ABILIUM_EVENT_ALL, AbiliumEventKind, EVENT_KINDS};
use crate::failure::{Failure, Fallible};
use crate::pointers::OutList;
use crate::status::AbiliumStatus;
use crate::types::{AbiliumEntity, AbiliumRuntime, optional_entity};

fn kinds_of(kind: AbiliumEventKind) -> Fallible<&'static [EventKind]> {
    match EVENT_KINDS.get(kind as usize) {
        Some(kind) => Ok(slice::from_ref(kind)),
        None if kind == ABILIUM_EVENT_ALL => Ok(EVENT_KINDS),
        None => Err(Failure::unknown("kind of event", kind)),
    }
}

/// Records a kind of event for one entity until it is despawned, or for everyone if `entity` is 0.
/// Kinds that nobody wants cost nothing.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_subscribe(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
    kind: AbiliumEventKind,
) -> AbiliumStatus {
    change(runtime, |state| {
        match optional_entity(entity) {
            Some(entity) => {
                state.view().get(entity)?;
                state.runtime.subscribe_to(entity, kinds_of(kind)?);
            }
            None => state.runtime.subscribe(kinds_of(kind)?),
        }
        Ok(())
    })
}

/// Undoes `abilium_subscribe`.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_unsubscribe(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
    kind: AbiliumEventKind,
) -> AbiliumStatus {
    change(runtime, |state| {
        match optional_entity(entity) {
            Some(entity) => state.runtime.unsubscribe_from(entity, kinds_of(kind)?),
            None => state.runtime.unsubscribe(kinds_of(kind)?),
        }
        Ok(())
    })
}

/// Takes up to `capacity` events, oldest first; the rest wait for the next call. They pile up until
/// they are taken. What they point at is valid until the runtime's next drain of events, so drain
/// a runtime from one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_drain_events(
    runtime: AbiliumRuntime,
    out: *mut AbiliumEvent,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::sized(out, size, capacity, count);
    change(runtime, |State { runtime, events, .. }| {
        let out = out?;
        if events.taken.len() - events.given < capacity {
            events.taken.drain(..std::mem::take(&mut events.given));
            events.taken.extend(runtime.drain_events());
        }
        let waiting = &events.taken[events.given..];
        let next = &waiting[..waiting.len().min(capacity)];
        events.given += next.len();
        events.drained.export(next, out)
    })
}

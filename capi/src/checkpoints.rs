//! Checkpoints and rewinds, for rollback netcode.

use std::collections::VecDeque;
use std::ffi::c_char;

use abilium::{Checkpoint, Payload};

use crate::engine::{State, change};
use crate::failure::{Failure, call};
use crate::handles::Handles;
use crate::pointers::{Out, OutList};
use crate::status::*;
use crate::types::{AbiliumRuntime, AbiliumTime};
use crate::users::UserTable;

/// A moment that its runtime can return to, any number of times, backwards or forwards.
pub type AbiliumCheckpoint = u64;

/// When a checkpoint was taken.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumCheckpointInfo {
    /// What the clock read.
    pub now: AbiliumTime,
    /// How many steps had run.
    pub steps: u64,
}

struct HeldCheckpoint {
    checkpoint: Checkpoint,
    /// The runtime has handed these over, but to C they are still undrained.
    payloads: VecDeque<Payload>,
    /// After a rewind the handles of the abandoned future are given out again.
    users: UserTable,
}

static CHECKPOINTS: Handles<HeldCheckpoint> = Handles::new("checkpoint");

/// Remembers everything that decides the future. The first checkpoint copies every entity, and each
/// later one costs what has changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_checkpoint_create(
    runtime: AbiliumRuntime,
    out: *mut AbiliumCheckpoint,
) -> AbiliumStatus {
    let out = Out::required(out, "out").map(Out::cleared);
    change(runtime, |State { runtime, world, payloads, running, .. }| {
        let out = out?;
        let checkpoint = runtime.checkpoint(world)?;
        let (payloads, users) = (payloads.waiting.clone(), running.users.table());
        out.give(CHECKPOINTS.add(HeldCheckpoint { checkpoint, payloads, users }))
    })
}

/// Frees a checkpoint, so that a later one can reuse its buffers.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_checkpoint_destroy(checkpoint: AbiliumCheckpoint) -> AbiliumStatus {
    call(|| CHECKPOINTS.destroy(checkpoint))
}

/// Returns to a checkpoint. Entities spawned since go, and those despawned since come back under
/// their old handles. It makes no events, and leaves alone those that have not been drained.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_rewind(
    runtime: AbiliumRuntime,
    checkpoint: AbiliumCheckpoint,
) -> AbiliumStatus {
    change(runtime, |State { runtime, world, payloads, running, .. }| {
        let moment = CHECKPOINTS.get(checkpoint)?;
        runtime.rewind(world, &moment.checkpoint)?;
        payloads.waiting.clone_from(&moment.payloads);
        running.users.rewind(&moment.users);
        Ok(())
    })
}

/// When a checkpoint was taken.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_checkpoint_info(
    checkpoint: AbiliumCheckpoint,
    out: *mut AbiliumCheckpointInfo,
    size: usize,
) -> AbiliumStatus {
    call(|| {
        let checkpoint = &CHECKPOINTS.get(checkpoint)?.checkpoint;
        let (now, steps) = (checkpoint.now().ticks(), checkpoint.steps());
        Out::sized(out, size, "out")?.give(AbiliumCheckpointInfo { now, steps })
    })
}

/// The first thing in which two checkpoints differ, such as "entity spawned:7, Health: 95 against 90",
/// or "". `count` includes the NUL. It copies both worlds, so it is for when a hash has already failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_checkpoint_difference(
    first: AbiliumCheckpoint,
    second: AbiliumCheckpoint,
    out: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    call(|| {
        let out = OutList::new(out, capacity, count)?;
        let difference = CHECKPOINTS
            .get(first)?
            .checkpoint
            .first_difference(&CHECKPOINTS.get(second)?.checkpoint);
        out.give_text(&difference.map_or(String::new(), |it| it.to_string()))
    })
}

/// All that `abilium_checkpoint_difference` compares, one field to a line, for peers on different
/// machines to compare with `diff`. `count` includes the NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_checkpoint_fields(
    checkpoint: AbiliumCheckpoint,
    out: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    call(|| {
        let (out, mut fields) = (OutList::new(out, capacity, count)?, Vec::new());
        let written = CHECKPOINTS.get(checkpoint)?.checkpoint.write_fields(&mut fields);
        written.map_err(|error| Failure::new(ABILIUM_SYSTEM_ERROR, error))?;
        out.give_text(&String::from_utf8_lossy(&fields))
    })
}

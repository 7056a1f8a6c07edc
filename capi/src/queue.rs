//! Running commands now or in the next step, and following them with tickets.

use abilium::{Queue, RequestId, Ticket};

use crate::abilities::{AbiliumOutcome, give_outcome};
use crate::batch::each;
use crate::command::AbiliumCommand;
use crate::engine::{change, enter};
use crate::failure::Failure;
use crate::pointers::{Out, OutColumn, definition, definitions};
use crate::refusal::AbiliumRefusal;
use crate::status::AbiliumStatus;
use crate::types::{AbiliumRequest, AbiliumRuntime};

/// A queue of commands: one of `ABILIUM_QUEUE_OF_*`, which a step runs in this order.
pub type AbiliumQueue = u32;
/// Restores of whole entities.
pub const ABILIUM_QUEUE_OF_RESTORES: AbiliumQueue = 0;
/// Restores of bases alone.
pub const ABILIUM_QUEUE_OF_BASE_RESTORES: AbiliumQueue = 1;
/// Raw changes to attributes, tags, typed states, positions and teams.
pub const ABILIUM_QUEUE_OF_CHANGES: AbiliumQueue = 2;
/// Instant effects, payloads and signals.
pub const ABILIUM_QUEUE_OF_INSTANT_EFFECTS: AbiliumQueue = 3;
/// Persistent effects and their removal.
pub const ABILIUM_QUEUE_OF_PERSISTENT_EFFECTS: AbiliumQueue = 4;
/// Raw damage.
pub const ABILIUM_QUEUE_OF_DAMAGE: AbiliumQueue = 5;
/// Kills and revivals.
pub const ABILIUM_QUEUE_OF_LIFE: AbiliumQueue = 6;
/// Activations, releases, grants, revocations, cancels and interrupts. They run after casts and channels.
pub const ABILIUM_QUEUE_OF_ABILITIES: AbiliumQueue = 7;

pub(crate) const QUEUES: &[Queue] = &[
    Queue::Restores,
    Queue::AttributeRestores,
    Queue::Changes,
    Queue::InstantEffects,
    Queue::PersistentEffects,
    Queue::Damage,
    Queue::Life,
    Queue::Abilities,
];

/// How a request stands: one of `ABILIUM_TICKET_*`.
pub type AbiliumTicket = u32;
/// It is waiting in its queue.
pub const ABILIUM_TICKET_PENDING: AbiliumTicket = 0;
/// Its cast or channel is running.
pub const ABILIUM_TICKET_ACTIVE: AbiliumTicket = 1;
/// It committed, and any channel ran to its end.
pub const ABILIUM_TICKET_SUCCEEDED: AbiliumTicket = 2;
/// It was refused: at the start, at the end of its cast, or at a pulse.
pub const ABILIUM_TICKET_FAILED: AbiliumTicket = 3;
/// It was cancelled, or its ability was revoked.
pub const ABILIUM_TICKET_CANCELLED: AbiliumTicket = 4;
/// Its cast or channel was interrupted.
pub const ABILIUM_TICKET_INTERRUPTED: AbiliumTicket = 5;

/// The limits of one queue.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumQueueLimit {
    /// The size of this struct.
    pub size: usize,
    /// The queue.
    pub queue: AbiliumQueue,
    /// How many commands it holds; 0 for 65,536.
    pub capacity: usize,
    /// How many of them run in a step; 0 for all.
    pub budget: usize,
}

/// Runs `count` commands now, in order, each as its own transaction. This is a batch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_run(
    runtime: AbiliumRuntime,
    commands: *const AbiliumCommand,
    count: usize,
    statuses: *mut AbiliumStatus,
) -> AbiliumStatus {
    change(runtime, |state| {
        let (all, mut edit) = (definitions(commands, count, "commands")?, state.edit());
        // `definitions` has checked that each lies so far from the last.
        let stride = if count > 0 { commands.cast::<usize>().read_unaligned() } else { 0 };
        let forecast = |index| {
            (index < count).then(|| AbiliumCommand::forecast(commands.byte_add(index * stride)))
        };
        let run = |(index, command): (usize, Result<AbiliumCommand, _>)| {
            edit.look_ahead(|distance| forecast(index + distance));
            command?.run(&mut edit)
        };
        each(statuses, all.enumerate().map(run))
    })
}

/// Queues `count` commands for the next step, from any thread and without waiting for a step. This is
/// a batch.
///
/// Each that is accepted gets exactly one `ABILIUM_EVENT_COMPLETED`. `requests` may be null; it gets
/// the id of each, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_push(
    runtime: AbiliumRuntime,
    commands: *const AbiliumCommand,
    count: usize,
    requests: *mut AbiliumRequest,
    statuses: *mut AbiliumStatus,
) -> AbiliumStatus {
    let requests = OutColumn::cleared(requests, count, "requests");
    enter(runtime, |engine| {
        let requests = requests?;
        let outcomes =
            definitions(commands, count, "commands")?.enumerate().map(|(index, command)| {
                requests.put(index, engine.commands.push(command?.queued()?)?.to_bits());
                Ok(())
            });
        each(statuses, outcomes)
    })
}

/// Queues a command with a ticket that an AI can poll. An activation's ticket follows its cast or
/// channel to the end. When the table is full, the oldest finished ticket makes room.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_request(
    runtime: AbiliumRuntime,
    command: *const AbiliumCommand,
    out: *mut AbiliumRequest,
) -> AbiliumStatus {
    let out = Out::required(out, "out").map(Out::cleared);
    enter(runtime, |engine| {
        let out = out?;
        out.give(engine.commands.request(definition(command, "command")?.queued()?)?.to_bits())
    })
}

/// How a request stands. `refusal` may be null; it is written only for `ABILIUM_TICKET_FAILED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_ticket(
    runtime: AbiliumRuntime,
    request: AbiliumRequest,
    out: *mut AbiliumTicket,
    refusal: *mut AbiliumRefusal,
    size: usize,
) -> AbiliumStatus {
    enter(runtime, |engine| {
        let (out, why) =
            (Out::required(out, "out")?, Out::optional_sized(refusal, size, "refusal")?);
        let ticket = engine.commands.ticket(RequestId::from_bits(request));
        out.give(match ticket.ok_or(abilium::Code::UnknownTicket)? {
            Ticket::Pending => ABILIUM_TICKET_PENDING,
            Ticket::Active(_) => ABILIUM_TICKET_ACTIVE,
            Ticket::Succeeded => ABILIUM_TICKET_SUCCEEDED,
            Ticket::Failed(refusal) => {
                why.put(refusal.into());
                ABILIUM_TICKET_FAILED
            }
            Ticket::Cancelled => ABILIUM_TICKET_CANCELLED,
            _ => ABILIUM_TICKET_INTERRUPTED,
        })
    })
}

/// What a requested activation, release or landing did; `ABILIUM_NOT_FOUND` until it has run, or if
/// it was refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_ticket_outcome(
    runtime: AbiliumRuntime,
    request: AbiliumRequest,
    out: *mut AbiliumOutcome,
    size: usize,
) -> AbiliumStatus {
    enter(runtime, |engine| {
        let out = Out::sized(out, size, "out")?;
        let outcome = engine.commands.outcome(RequestId::from_bits(request));
        give_outcome(&outcome.ok_or_else(|| Failure::not_found("the request has no outcome"))?, out)
    })
}

/// Cancels a request: a pending one at once, and an active one by queueing a cancel of its cast.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_cancel_ticket(
    runtime: AbiliumRuntime,
    request: AbiliumRequest,
) -> AbiliumStatus {
    enter(runtime, |engine| Ok(engine.commands.cancel_ticket(RequestId::from_bits(request))?))
}

/// Drops a finished ticket.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_forget_ticket(
    runtime: AbiliumRuntime,
    request: AbiliumRequest,
) -> AbiliumStatus {
    enter(runtime, |engine| Ok(engine.commands.forget_ticket(RequestId::from_bits(request))?))
}

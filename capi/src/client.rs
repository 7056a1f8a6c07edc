//! A client that predicts.

use std::ffi::c_void;

use abilium::hecs::{Entity, World};
use abilium::net::{Client, ClientId, Prediction};
use abilium::{Activation, Refusal, Runtime, Time};

use crate::abilities::AbiliumActivation;
use crate::engine::{State, change};
use crate::failure::{Failure, Fallible};
use crate::net::{AbiliumClientId, AbiliumPacketFn, Attached, courier};
use crate::notices::{AbiliumNotice, Notices};
use crate::pointers::{Out, OutList, bytes, definition};
use crate::status::AbiliumStatus;
use crate::types::*;

/// Keeps an ordinary runtime filled with what a server shows it, and predicts its own entities.
pub type AbiliumClient = u64;

/// How much a client guesses of what its server will do: one of `ABILIUM_PREDICTION_*`.
pub type AbiliumPrediction = u32;
/// Its own entities, and what they do to others, short of killing them. This is the default.
pub const ABILIUM_PREDICTION_HITS: AbiliumPrediction = 0;
/// Its own entities.
pub const ABILIUM_PREDICTION_OWN: AbiliumPrediction = 1;
/// Nothing. It shows what the server last said, at the server's time.
pub const ABILIUM_PREDICTION_NOTHING: AbiliumPrediction = 2;

const PREDICTIONS: &[Prediction] = &[Prediction::Hits, Prediction::Own, Prediction::Nothing];

/// How a client is doing.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumClientInfo {
    /// The server's time in the last packet that a step has acted on.
    pub server_time: AbiliumTime,
    /// How many actions it has predicted.
    pub predictions: u64,
    /// How many times the server's word has changed what its own entities show now.
    pub corrections: u64,
    /// Whether a step has acted on any packet.
    pub has_server_time: bool,
}

struct HeldClient {
    id: ClientId,
    /// `None` once it has left.
    client: Option<Client>,
    notices: Notices,
}

fn has_left() -> Failure {
    Failure::invalid("the client has left; it only has its last notices to give")
}

impl HeldClient {
    fn get(&mut self) -> Fallible<&mut Client> {
        self.client.as_mut().ok_or_else(has_left)
    }
}

static CLIENTS: Attached<HeldClient> = Attached::new("client");

/// Makes a client, whose packets greet the server until that answers. The runtime must have no entities,
/// and one of its eight change readers to spare.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_client_create(
    runtime: AbiliumRuntime,
    id: AbiliumClientId,
    out: *mut AbiliumClient,
) -> AbiliumStatus {
    let (out, id) = (Out::required(out, "out").map(Out::cleared), ClientId::from_bits(id));
    change(runtime, |state| {
        let (out, client) = (out?, Some(Client::new(&mut state.runtime, id)?));
        out.give(CLIENTS.add(runtime, HeldClient { id, client, notices: Notices::default() }))
    })
}

/// Frees a client. Its entities stay in the runtime, unless it has left.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_client_destroy(client: AbiliumClient) -> AbiliumStatus {
    CLIENTS.destroy(client)
}

/// Despawns all of its entities, so that the runtime can serve a new client. In its last notices each
/// entity disappears, and each event that was still a guess is cancelled. Drain those, and destroy it.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_client_leave(
    runtime: AbiliumRuntime,
    client: AbiliumClient,
) -> AbiliumStatus {
    CLIENTS.with(runtime, client, |State { runtime, world, .. }, held| {
        held.notices
            .waiting
            .extend(held.client.take().ok_or_else(has_left)?.leave(runtime, world)?);
        Ok(())
    })
}

/// Says how much it predicts, from the server's next packet on.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_client_set_prediction(
    client: AbiliumClient,
    prediction: AbiliumPrediction,
) -> AbiliumStatus {
    CLIENTS.alone(client, |held| {
        held.get()?.set_prediction(choose(PREDICTIONS, prediction, "kind of prediction")?);
        Ok(())
    })
}

/// Takes in one of the server's packets, for the next step to act on. A damaged one gives
/// `ABILIUM_INVALID_DATA` and changes nothing. If the server has refused the client, or has sent what
/// makes no sense, this and `abilium_client_step` fail from then on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_client_receive(
    client: AbiliumClient,
    data: *const c_void,
    size: usize,
) -> AbiliumStatus {
    CLIENTS.alone(client, |held| Ok(held.get()?.receive(bytes(data, size, "data")?)?))
}

/// In place of `abilium_step`: takes over what the server has said, replays the actions that it has yet
/// to answer, and lets `elapsed` pass. Give it the length of the server's steps.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_client_step(
    runtime: AbiliumRuntime,
    client: AbiliumClient,
    elapsed: AbiliumTime,
) -> AbiliumStatus {
    CLIENTS.with(runtime, client, |State { runtime, world, .. }, held| {
        Ok(held.get()?.step(runtime, world, Time::from_ticks(elapsed))?)
    })
}

/// Hands `deliver` the one packet to send now. Call it in every frame, since that also says what has arrived.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_client_send(
    client: AbiliumClient,
    deliver: AbiliumPacketFn,
    user: *mut c_void,
) -> AbiliumStatus {
    CLIENTS.alone(client, |held| {
        courier(deliver, user)?(held.id, held.get()?.packet());
        Ok(())
    })
}

type Act = fn(&mut Client, &mut Runtime, &mut World, Entity, Activation) -> Result<(), Refusal>;

unsafe fn act(
    (runtime, client): (AbiliumRuntime, AbiliumClient),
    source: AbiliumEntity,
    activation: *const AbiliumActivation,
    act: Act,
) -> AbiliumStatus {
    CLIENTS.with(runtime, client, |State { runtime, world, .. }, held| {
        let activation = definition(activation, "activation")?.decode()?;
        Ok(act(held.get()?, runtime, world, entity_of(source), activation)?)
    })
}

/// As `abilium_activate`, and asks the server to do the same. Nothing is sent after a refusal. The client
/// must own `source`, and can have 256 actions that await an answer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_client_activate(
    runtime: AbiliumRuntime,
    client: AbiliumClient,
    source: AbiliumEntity,
    activation: *const AbiliumActivation,
) -> AbiliumStatus {
    act((runtime, client), source, activation, Client::activate)
}

/// Asks the server for an activation without trying it first, for an ability whose gates read a secret.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_client_request(
    runtime: AbiliumRuntime,
    client: AbiliumClient,
    source: AbiliumEntity,
    activation: *const AbiliumActivation,
) -> AbiliumStatus {
    act((runtime, client), source, activation, Client::request)
}

/// As `abilium_client_activate`, for `abilium_release`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_client_release(
    runtime: AbiliumRuntime,
    client: AbiliumClient,
    source: AbiliumEntity,
    activation: *const AbiliumActivation,
) -> AbiliumStatus {
    act((runtime, client), source, activation, Client::release)
}

/// As `abilium_client_activate`, for `abilium_cancel`.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_client_cancel(
    runtime: AbiliumRuntime,
    client: AbiliumClient,
    source: AbiliumEntity,
) -> AbiliumStatus {
    CLIENTS.with(runtime, client, |State { runtime, world, .. }, held| {
        Ok(held.get()?.cancel(runtime, world, entity_of(source))?)
    })
}

/// Takes up to `capacity` notices, oldest first; the rest wait for the next call. They pile up until
/// they are taken. What they point at is valid until this client's next drain.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_client_drain_notices(
    client: AbiliumClient,
    out: *mut AbiliumNotice,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::sized(out, size, capacity, count);
    CLIENTS.alone(client, |HeldClient { client, notices, .. }| {
        notices.waiting.extend(client.iter_mut().flat_map(Client::drain_notices));
        notices.export(out?)
    })
}

/// The entities that it owns, in the order of their stable ids.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_client_owned(
    client: AbiliumClient,
    out: *mut AbiliumEntity,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::new(out, capacity, count);
    CLIENTS.alone(client, |held| out?.give(held.get()?.owned().map(entity_bits)))
}

/// How it is doing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_client_info(
    client: AbiliumClient,
    out: *mut AbiliumClientInfo,
    size: usize,
) -> AbiliumStatus {
    CLIENTS.alone(client, |held| {
        let client = held.get()?;
        Out::sized(out, size, "out")?.give(AbiliumClientInfo {
            server_time: client.server_time().map_or(0, Time::ticks),
            predictions: client.predictions(),
            corrections: client.corrections(),
            has_server_time: client.server_time().is_some(),
        })
    })
}

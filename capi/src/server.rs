//! The server of a multiplayer game.

use std::ffi::c_void;

use abilium::StableId;
use abilium::net::{ClientId, Interest, Server, ServerOptions};

use crate::engine::{State, change};
use crate::failure::Fallible;
use crate::flag::Flag;
use crate::net::{AbiliumClientId, AbiliumPacketFn, Attached, courier};
use crate::pointers::{Out, bytes, definition, items};
use crate::scope::{self, Loan};
use crate::status::AbiliumStatus;
use crate::types::*;

/// Tells each client what has changed near it, and carries out the actions that clients ask for.
pub type AbiliumServer = u64;

/// Whether a client sees an entity that it does not own: one of `ABILIUM_INTEREST_*`.
pub type AbiliumInterest = u32;
/// While it is near a viewpoint.
pub const ABILIUM_INTEREST_NEAR: AbiliumInterest = 0;
/// Wherever it is, as for a member of its party.
pub const ABILIUM_INTEREST_ALWAYS: AbiliumInterest = 1;
/// Not at all, as for one in stealth.
pub const ABILIUM_INTEREST_NEVER: AbiliumInterest = 2;

const INTERESTS: &[Interest] = &[Interest::Near, Interest::Always, Interest::Never];

/// A parameter that clients may give an ability, from `min` to `max`. This struct never grows.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct AbiliumAllowedParameter {
    pub ability: AbiliumId,
    pub parameter: AbiliumId,
    pub min: f64,
    pub max: f64,
}

/// A point that a client sees from. This struct never grows.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct AbiliumViewpoint {
    pub position: AbiliumPosition,
    pub radius: f32,
}

/// How a server treats all of its clients. Nothing is needed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumServerDef {
    /// The size of this struct.
    pub size: usize,
    /// The largest packet of either side, from 400 to 65,000 bytes; 0 for 1,200.
    pub packet_size: usize,
    /// About how much one send gives one client at most, from 400 to 4,194,304 bytes; 0 for 4,800.
    pub bytes_per_send: usize,
    /// How far a client sees from each entity that it owns; 0 for no limit.
    pub sight: f64,
    /// Has `sight` count even when it is 0, so that clients see only from their viewpoints.
    pub has_sight: Flag,
    /// Positions are sent rounded to multiples of this; 0 to send none.
    pub position_precision: f64,
    /// How many actions a client may ask for in a step, on average; 0 for 1. It may save up 32, or this many.
    pub actions_per_step: f64,
    /// The only parameters that clients may give.
    pub allowed_parameters: *const AbiliumAllowedParameter,
    /// How many there are.
    pub allowed_parameter_count: usize,
    /// The only abilities for which clients may give `targets` or `is_miss`.
    pub allowed_lists: *const AbiliumId,
    /// How many there are.
    pub allowed_list_count: usize,
}

impl AbiliumServerDef {
    unsafe fn decode(&self) -> Fallible<ServerOptions> {
        let mut options = ServerOptions::new();
        if self.packet_size != 0 {
            options = options.packet_size(self.packet_size);
        }
        if self.bytes_per_send != 0 {
            options = options.bytes_per_send(self.bytes_per_send);
        }
        if self.sight != 0.0 || self.has_sight.is_set() {
            options = options.sight(self.sight);
        }
        if self.position_precision != 0.0 {
            options = options.positions(self.position_precision);
        }
        if self.actions_per_step != 0.0 {
            options = options.actions_per_step(self.actions_per_step);
        }
        for it in
            items(self.allowed_parameters, self.allowed_parameter_count, "allowed_parameters")?
        {
            options =
                options.allow_parameter(id_of(it.ability)?, id_of(it.parameter)?, it.min..=it.max);
        }
        items(self.allowed_lists, self.allowed_list_count, "allowed_lists")?
            .try_fold(options, |options, ability| Ok(options.allow_lists(id_of(ability)?)))
    }
}

static SERVERS: Attached<Server> = Attached::new("server");

/// Makes a server with no clients. Give a runtime only one. It may load a save or rewind at any time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_server_create(
    runtime: AbiliumRuntime,
    def: *const AbiliumServerDef,
    out: *mut AbiliumServer,
) -> AbiliumStatus {
    let out = Out::required(out, "out").map(Out::cleared);
    change(runtime, |state| {
        let (out, options) = (out?, definition(def, "def")?.decode()?);
        out.give(SERVERS.add(runtime, Server::new(&state.runtime, options)?))
    })
}

/// Frees a server. Its runtime goes on without it.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_server_destroy(server: AbiliumServer) -> AbiliumStatus {
    SERVERS.destroy(server)
}

/// Starts a connection, in place of any with this id. The calls that take an id give `ABILIUM_NOT_FOUND`
/// without one.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_server_connect(
    server: AbiliumServer,
    id: AbiliumClientId,
) -> AbiliumStatus {
    SERVERS.alone(server, |server| {
        server.connect(ClientId::from_bits(id));
        Ok(())
    })
}

/// Forgets a client, if it is connected. Its entities stay.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_server_disconnect(
    server: AbiliumServer,
    id: AbiliumClientId,
) -> AbiliumStatus {
    SERVERS.alone(server, |server| {
        server.disconnect(ClientId::from_bits(id));
        Ok(())
    })
}

/// Says whether a client may act through an entity, see from it, see all of it and predict it. The
/// entity need not exist yet.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_server_set_owned(
    server: AbiliumServer,
    id: AbiliumClientId,
    entity: AbiliumStableId,
    is_owned: Flag,
) -> AbiliumStatus {
    let set = if is_owned.is_set() { Server::own } else { Server::disown };
    SERVERS.alone(server, |it| Ok(set(it, ClientId::from_bits(id), StableId::from_bits(entity))?))
}

/// Replaces the points that a client sees from besides its own entities. It can have 256.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_server_set_viewpoints(
    server: AbiliumServer,
    id: AbiliumClientId,
    viewpoints: *const AbiliumViewpoint,
    count: usize,
) -> AbiliumStatus {
    SERVERS.alone(server, |server| {
        // One too many is enough to be refused, and a wild count must not be allocated for.
        let given = items(viewpoints, count, "viewpoints")?.take(257);
        let given: Vec<_> = given.map(|it| (it.position.into(), it.radius.into())).collect();
        Ok(server.set_viewpoints(ClientId::from_bits(id), &given)?)
    })
}

/// Shows or hides an entity wherever it is, until this is called again with `ABILIUM_INTEREST_NEAR`.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_server_set_interest(
    server: AbiliumServer,
    id: AbiliumClientId,
    entity: AbiliumStableId,
    interest: AbiliumInterest,
) -> AbiliumStatus {
    SERVERS.alone(server, |server| {
        let interest = choose(INTERESTS, interest, "interest")?;
        Ok(server.set_interest(ClientId::from_bits(id), StableId::from_bits(entity), interest)?)
    })
}

/// Takes in one of a client's packets. `ABILIUM_INVALID_DATA` changes nothing, and the connection can go
/// on. A client of another release gives `ABILIUM_WRONG_VERSION`, and one with other content
/// `ABILIUM_INVALID_CONTENT`; each send then tells it why it is refused, until it is disconnected.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_server_receive(
    server: AbiliumServer,
    id: AbiliumClientId,
    data: *const c_void,
    size: usize,
) -> AbiliumStatus {
    SERVERS.alone(server, |it| Ok(it.receive(ClientId::from_bits(id), bytes(data, size, "data")?)?))
}

/// Carries out the clients' actions whose time has come. Call it just before every step. An action that
/// is refused is reported only to its client.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_server_run_actions(
    runtime: AbiliumRuntime,
    server: AbiliumServer,
) -> AbiliumStatus {
    SERVERS.with(runtime, server, |State { runtime, world, .. }, it| {
        Ok(it.run_actions(runtime, world)?)
    })
}

/// Hands `deliver` at least one packet for each client that has greeted the server. Call it between
/// steps, at a steady rate such as 30 times a second, even while the game is paused. A server with
/// clients takes one of the runtime's eight change readers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_server_send(
    runtime: AbiliumRuntime,
    server: AbiliumServer,
    deliver: AbiliumPacketFn,
    user: *mut c_void,
) -> AbiliumStatus {
    SERVERS.with(runtime, server, |state, server| {
        let deliver = courier(deliver, user)?;
        let send = |_| server.send(&mut state.runtime, &mut state.world, deliver);
        Ok(scope::run(runtime, Loan::Nothing, send)?)
    })
}

//! Target effects that the host carries and lands later. C holds them as bytes, which it can save.

use std::ffi::c_void;

use abilium::{Impact, Landing, Payload};

use crate::abilities::{AbiliumOutcome, give_outcome};
use crate::engine::{PayloadBuffers, State, change};
use crate::failure::{Failure, Fallible};
use crate::flag::Flag;
use crate::pointers::{Out, OutList, bytes, definition, optional};
use crate::status::*;
use crate::types::*;

/// The first byte of a payload. Hosts save these, so every format that has shipped must still load.
const FORMAT: u8 = 1;

/// The target effects of an ability with `deliver = "host"`: a projectile, a trap, a delayed strike.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumPayload {
    /// The ability that launched it.
    pub ability: AbiliumId,
    /// Who launched it.
    pub source: AbiliumStableId,
    /// The entity that it was aimed at, or `ABILIUM_NOBODY`.
    pub target: AbiliumStableId,
    /// Where the source stood.
    pub origin: AbiliumPosition,
    /// The point that it was aimed at, if `has_point`.
    pub point: AbiliumPosition,
    /// Whether it was aimed at a point.
    pub has_point: bool,
    /// The bytes to land it with. Copy them before the next drain; they can go in the host's saves.
    pub data: *const c_void,
    /// How many bytes there are.
    pub data_size: usize,
}

/// A payload, and where and how it lands.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumLanding {
    /// The size of this struct.
    pub size: usize,
    /// The bytes of the payload.
    pub data: *const c_void,
    /// How many there are.
    pub data_size: usize,
    /// The entity that it lands on, or 0.
    pub entity: AbiliumEntity,
    /// The point that it lands on, if `entity` is 0; or else null.
    pub point: *const AbiliumPosition,
    /// Parameters to override or add, such as a headshot's.
    pub parameters: *const AbiliumParameter,
    /// How many there are.
    pub parameter_count: usize,
    /// Refuses an entity whom the ability's `affects` and `allow_self` rule out.
    pub respects_affects: Flag,
}

impl AbiliumLanding {
    pub(crate) unsafe fn decode(&self) -> Fallible<(Payload, Landing)> {
        let payload = payload_of(self.data, self.data_size)?;
        let mut landing = Landing::on(impact_of(self.entity, self.point)?);
        if self.respects_affects.is_set() {
            landing = landing.respecting_affects();
        }
        let parameters = (self.parameters, self.parameter_count);
        Ok((payload, with_parameters(landing, parameters, Landing::with)?))
    }
}

pub(crate) unsafe fn payload_of(data: *const c_void, size: usize) -> Fallible<Payload> {
    match postcard::take_from_bytes::<(u8, Payload)>(bytes(data, size, "data")?) {
        Ok(((FORMAT, payload), [])) => Ok(payload),
        _ => Err(Failure::new(ABILIUM_INVALID_DATA, "the bytes are not a payload")),
    }
}

pub(crate) unsafe fn impact_of(
    entity: AbiliumEntity,
    point: *const AbiliumPosition,
) -> Fallible<Impact> {
    match (optional_entity(entity), optional(point)) {
        (Some(entity), None) => Ok(Impact::Entity(entity)),
        (None, Some(point)) => Ok(Impact::Point(point.into())),
        _ => Err(Failure::invalid("a payload lands on either an entity or a point")),
    }
}

/// Takes up to `capacity` payloads, oldest first; the rest wait for the next call. Land each when it
/// arrives, or forget it for a miss. Drain a runtime from one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_drain_payloads(
    runtime: AbiliumRuntime,
    out: *mut AbiliumPayload,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::sized(out, size, capacity, count);
    change(runtime, |State { runtime, payloads: PayloadBuffers { waiting, encoded }, .. }| {
        let out = out?;
        waiting.extend(runtime.drain_payloads());
        let taken = waiting.len().min(capacity);
        encoded.resize_with(taken.max(encoded.len()), Vec::new);
        out.give(waiting.drain(..taken).zip(encoded).map(|(payload, buffer)| {
            buffer.clear();
            *buffer = postcard::to_extend(&(FORMAT, &payload), std::mem::take(buffer))
                .expect("a payload is plain data");
            AbiliumPayload {
                ability: id_bits(runtime.catalog().ability_of(&payload)),
                source: payload.source().to_bits(),
                target: stable_bits(payload.target()),
                origin: payload.origin().into(),
                point: payload.point().unwrap_or_default().into(),
                has_point: payload.point().is_some(),
                data: buffer.as_ptr().cast(),
                data_size: buffer.len(),
            }
        }))
    })
}

/// Lands a payload on `entity`, or with an area around `entity` or `point`; give one of the two. No
/// gate is passed again, and the source need not exist. `out` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_land(
    runtime: AbiliumRuntime,
    data: *const c_void,
    data_size: usize,
    entity: AbiliumEntity,
    point: *const AbiliumPosition,
    out: *mut AbiliumOutcome,
    size: usize,
) -> AbiliumStatus {
    change(runtime, |state| {
        let out = Out::optional_sized(out, size, "out")?;
        let outcome =
            state.edit().land(&payload_of(data, data_size)?, impact_of(entity, point)?)?;
        give_outcome(&outcome, out)
    })
}

/// As `abilium_land`, but it can add parameters and respect the ability's `affects`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_land_with(
    runtime: AbiliumRuntime,
    landing: *const AbiliumLanding,
    out: *mut AbiliumOutcome,
    size: usize,
) -> AbiliumStatus {
    change(runtime, |state| {
        let out = Out::optional_sized(out, size, "out")?;
        let (payload, landing) = definition(landing, "landing")?.decode()?;
        give_outcome(&state.edit().land(&payload, landing)?, out)
    })
}

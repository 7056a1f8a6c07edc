//! What servers and clients share: their ids, the way out for packets, and the way into their handles.

use std::ffi::c_void;
use std::sync::Mutex;

use abilium::net::{ClientId, NetError};
use abilium::{Code, Refusal};

use crate::engine::{State, change};
use crate::failure::{Failure, Fallible, call};
use crate::handles::Handles;
use crate::pointers::null;
use crate::scope::{self, Loan};
use crate::status::*;
use crate::types::AbiliumRuntime;

/// Names one connection. The host chooses it, and both sides must use the same.
pub type AbiliumClientId = u64;

/// Handed a packet to carry to or from the client `id`. The bytes are valid until it returns. It may not
/// use the server or the client that is sending, nor a server's runtime.
pub type AbiliumPacketFn = Option<
    unsafe extern "C" fn(user: *mut c_void, id: AbiliumClientId, data: *const c_void, size: usize),
>;

pub(crate) unsafe fn courier(
    deliver: AbiliumPacketFn,
    user: *mut c_void,
) -> Fallible<impl Fn(ClientId, &[u8])> {
    let deliver = deliver.ok_or_else(|| null("deliver"))?;
    Ok(move |id: ClientId, packet: &[u8]| {
        deliver(user, id.to_bits(), packet.as_ptr().cast(), packet.len())
    })
}

impl From<NetError> for Failure {
    fn from(error: NetError) -> Self {
        let status = match error {
            NetError::Refused(refusal) => return refusal.into(),
            NetError::Malformed => ABILIUM_INVALID_DATA,
            NetError::OtherRelease => ABILIUM_WRONG_VERSION,
            NetError::OtherContent => ABILIUM_INVALID_CONTENT,
            NetError::FellBehind => ABILIUM_FELL_BEHIND,
            NetError::UnknownClient => ABILIUM_NOT_FOUND,
            _ => ABILIUM_INVALID_ARGUMENT,
        };
        Self::new(status, error)
    }
}

/// Objects that each belong to one runtime, and have a lock of their own. That is taken after the
/// runtime's, so that packets can come in while it steps.
pub(crate) struct Attached<T>(Handles<(AbiliumRuntime, Mutex<T>)>);

impl<T> Attached<T> {
    pub const fn new(noun: &'static str) -> Self {
        Self(Handles::new(noun))
    }

    pub fn add(&self, runtime: AbiliumRuntime, object: T) -> u64 {
        self.0.add((runtime, Mutex::new(object)))
    }

    pub fn destroy(&self, handle: u64) -> AbiliumStatus {
        call(|| scope::expect_outside(handle).and_then(|()| self.0.destroy(handle)))
    }

    /// Runs a call that needs no runtime.
    pub fn alone(&self, handle: u64, body: impl FnOnce(&mut T) -> Fallible) -> AbiliumStatus {
        call(|| self.lock(handle, None, body))
    }

    /// Runs a call that has the object and its runtime to itself.
    pub fn with(
        &self,
        runtime: AbiliumRuntime,
        handle: u64,
        body: impl FnOnce(&mut State, &mut T) -> Fallible,
    ) -> AbiliumStatus {
        change(runtime, |state| self.lock(handle, Some(runtime), |object| body(state, object)))
    }

    fn lock(
        &self,
        handle: u64,
        runtime: Option<AbiliumRuntime>,
        body: impl FnOnce(&mut T) -> Fallible,
    ) -> Fallible {
        scope::expect_outside(handle)?;
        let (own, object) = &*self.0.get(handle)?;
        if runtime.is_some_and(|it| it != *own) {
            return Err(Refusal::from(Code::WrongWorld).because(FOREIGN).into());
        }
        let poisoned =
            |_| Failure::new(ABILIUM_PANICKED, "an earlier call on this handle panicked");
        let mut object = object.lock().map_err(poisoned)?;
        // Any callback that came back to this handle would wait for the lock for ever.
        scope::run(handle, Loan::Nothing, |_| body(&mut object))
    }
}

const FOREIGN: &str = "the handle was made for another runtime";

//! What the game has decided, such as a dodge, for `signal` triggers.

use abilium::Signal;

use crate::engine::change;
use crate::failure::Fallible;
use crate::pointers::definition;
use crate::status::AbiliumStatus;
use crate::types::*;

/// Something that the game has decided, such as a dodge. Only `tag` is needed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumSignal {
    /// The size of this struct.
    pub size: usize,
    /// The tag that triggers match.
    pub tag: AbiliumId,
    /// The other party, or 0.
    pub other: AbiliumEntity,
    /// Parameters for the triggers and their effects.
    pub parameters: *const AbiliumParameter,
    /// How many there are.
    pub parameter_count: usize,
}

impl AbiliumSignal {
    pub(crate) unsafe fn decode(&self) -> Fallible<Signal> {
        let mut signal = Signal::of(id_of(self.tag)?);
        if let Some(other) = optional_entity(self.other) {
            signal = signal.by(other);
        }
        with_parameters(signal, (self.parameters, self.parameter_count), Signal::with)
    }
}

/// Sets off an entity's `signal` triggers. It is no error if it has none, but the dead refuse it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_signal(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
    signal: *const AbiliumSignal,
) -> AbiliumStatus {
    change(runtime, |state| {
        Ok(state.edit().signal(entity_of(entity), definition(signal, "signal")?.decode()?)?)
    })
}

//! Granting, using and stopping abilities.

use std::cell::Cell;

use abilium::{Activation, CastId, Outcome, Progress};

use crate::buffers::refill;
use crate::engine::{change, read};
use crate::event::{AbiliumEvent, EventDetails};
use crate::failure::{Failure, Fallible};
use crate::flag::Flag;
use crate::pointers::{Out, OutList, definition, items, optional};
use crate::status::AbiliumStatus;
use crate::types::*;

/// How far an activation has got: one of `ABILIUM_PROGRESS_*`.
pub type AbiliumProgress = u32;
/// It has committed and is over.
pub const ABILIUM_PROGRESS_DONE: AbiliumProgress = 0;
/// Its cast or hold has begun. Nothing has been paid yet.
pub const ABILIUM_PROGRESS_CASTING: AbiliumProgress = 1;
/// It has committed and its channel has begun.
pub const ABILIUM_PROGRESS_CHANNELING: AbiliumProgress = 2;
/// It was a toggle that was on, and is now off.
pub const ABILIUM_PROGRESS_TOGGLED_OFF: AbiliumProgress = 3;

/// An ability to use. Only `ability` is needed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumActivation {
    /// The size of this struct.
    pub size: usize,
    /// The ability.
    pub ability: AbiliumId,
    /// The entity that is aimed at, or 0.
    pub target: AbiliumEntity,
    /// The centre of an area that has no target, and the origin of the effects, or null.
    pub point: *const AbiliumPosition,
    /// The recipients of the target effects in place of the ability's area.
    pub targets: *const AbiliumEntity,
    /// How many there are.
    pub target_count: usize,
    /// Has `targets` count even when there are none, so that nobody is hit.
    pub has_targets: Flag,
    /// Parameters to override or add.
    pub parameters: *const AbiliumParameter,
    /// How many there are.
    pub parameter_count: usize,
    /// Uses it on nobody, as a swing that has missed: it needs no target, and costs as usual.
    pub is_miss: Flag,
}

/// An instance with its holder. This struct never grows.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct AbiliumHeld {
    pub holder: AbiliumEntity,
    pub instance: AbiliumInstance,
}

/// What an activation, or a payload, did.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumOutcome {
    /// How far it has got.
    pub progress: AbiliumProgress,
    /// The cast or channel that it began, or 0.
    pub cast: AbiliumCast,
    /// How many instances its effects cleansed.
    pub cleansed: usize,
    /// The instances that it made or joined. Valid until this thread's next outcome, from any runtime.
    pub instances: *const AbiliumHeld,
    /// How many there are.
    pub instance_count: usize,
}

impl AbiliumActivation {
    pub(crate) unsafe fn decode(&self) -> Fallible<Activation> {
        let mut activation = Activation::of(id_of(self.ability)?);
        if let Some(target) = optional_entity(self.target) {
            activation = activation.on(target);
        }
        if let Some(point) = optional(self.point) {
            activation = activation.at(point.into());
        }
        if self.has_targets.is_set() || self.target_count > 0 {
            activation = activation
                .on_each(items(self.targets, self.target_count, "targets")?.map(entity_of));
        }
        if self.is_miss.is_set() {
            if self.target != 0 || self.target_count > 0 {
                return Err(Failure::invalid("a miss has no `target` and no `targets`"));
            }
            activation = activation.on_nobody();
        }
        with_parameters(activation, (self.parameters, self.parameter_count), Activation::with)
    }
}

pub(crate) fn give_outcome(outcome: &Outcome, out: Out<AbiliumOutcome>) -> Fallible {
    thread_local!(static INSTANCES: Cell<Vec<AbiliumHeld>> = const { Cell::new(Vec::new()) });
    if !out.is_wanted() {
        return Ok(());
    }
    refill(&INSTANCES, |instances| {
        instances.clear();
        instances.extend(outcome.instances().iter().map(|(holder, instance)| AbiliumHeld {
            holder: entity_bits(*holder),
            instance: instance.to_bits(),
        }));
        out.give(AbiliumOutcome {
            progress: match outcome.progress() {
                Progress::Casting(_) => ABILIUM_PROGRESS_CASTING,
                Progress::Channeling(_) => ABILIUM_PROGRESS_CHANNELING,
                Progress::ToggledOff => ABILIUM_PROGRESS_TOGGLED_OFF,
                _ => ABILIUM_PROGRESS_DONE,
            },
            cast: outcome.cast().map_or(0, CastId::to_bits),
            cleansed: outcome.cleansed(),
            instances: instances.as_ptr(),
            instance_count: instances.len(),
        })
    })
}

/// Gives an entity an ability.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_grant(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
    ability: AbiliumId,
) -> AbiliumStatus {
    change(runtime, |state| Ok(state.edit().grant(entity_of(entity), id_of(ability)?)?))
}

/// Takes an ability away, with its cooldown and charges, and cancels its cast or channel.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_revoke(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
    ability: AbiliumId,
) -> AbiliumStatus {
    change(runtime, |state| Ok(state.edit().revoke(entity_of(entity), id_of(ability)?)?))
}

/// Uses an ability: commits it at once, or begins its cast. `out` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_activate(
    runtime: AbiliumRuntime,
    source: AbiliumEntity,
    activation: *const AbiliumActivation,
    out: *mut AbiliumOutcome,
    size: usize,
) -> AbiliumStatus {
    change(runtime, |state| {
        let out = Out::optional_sized(out, size, "out")?;
        let activation = definition(activation, "activation")?.decode()?;
        let outcome = state.edit().activate(entity_of(source), activation)?;
        give_outcome(&outcome, out)
    })
}

/// Lets go of an ability with `hold`, which commits now or as soon as its `min` is up. A target, a
/// point or a list replaces the aim, and parameters are added. `out` may be null.
///
/// It gives `ABILIUM_NOT_BUSY` if the ability is not held. After any other refusal the hold goes on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_release(
    runtime: AbiliumRuntime,
    source: AbiliumEntity,
    activation: *const AbiliumActivation,
    out: *mut AbiliumOutcome,
    size: usize,
) -> AbiliumStatus {
    change(runtime, |state| {
        let out = Out::optional_sized(out, size, "out")?;
        let activation = definition(activation, "activation")?.decode()?;
        let outcome = state.edit().release(entity_of(source), activation)?;
        give_outcome(&outcome, out)
    })
}

/// Whether an activation would pass its gates now: `ABILIUM_OK`, or the first that fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_can_activate(
    view: AbiliumView,
    source: AbiliumEntity,
    activation: *const AbiliumActivation,
) -> AbiliumStatus {
    read(view, |view| {
        Ok(view.can_activate(entity_of(source), definition(activation, "activation")?.decode()?)?)
    })
}

/// Runs an activation, lists the events of every kind that it would give, and rolls it back. What
/// they point at is valid until this thread's next preview, of any runtime.
///
/// A cast is taken as finished, and each `random` gives the middle of its range. Reactions, later
/// pulses and payloads are left out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_preview(
    runtime: AbiliumRuntime,
    source: AbiliumEntity,
    activation: *const AbiliumActivation,
    out: *mut AbiliumEvent,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    thread_local!(static DETAILS: Cell<EventDetails> = Cell::default());
    let out = OutList::sized(out, size, capacity, count);
    change(runtime, |state| {
        let out = out?;
        let activation = definition(activation, "activation")?.decode()?;
        let preview = state.edit().preview(entity_of(source), activation)?;
        refill(&DETAILS, |details| details.export(preview.events(), out))
    })
}

/// Stops an entity's cast or channel at its own wish.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_cancel(runtime: AbiliumRuntime, entity: AbiliumEntity) -> AbiliumStatus {
    change(runtime, |state| Ok(state.edit().cancel(entity_of(entity))?))
}

/// Stops an entity's cast or channel against its wish.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_interrupt(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
) -> AbiliumStatus {
    change(runtime, |state| Ok(state.edit().interrupt(entity_of(entity))?))
}

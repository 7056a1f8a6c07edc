//! Direct changes to attributes, tags, effects and life.

use abilium::{Application, Damage, InstanceId};

use crate::engine::change;
use crate::failure::Fallible;
use crate::pointers::{Out, definition, optional};
use crate::status::AbiliumStatus;
use crate::types::*;

/// An effect to apply. Only `effect` is needed.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumApplication {
    /// The size of this struct.
    pub size: usize,
    /// The effect.
    pub effect: AbiliumId,
    /// Its source, or 0 for the recipient.
    pub source: AbiliumEntity,
    /// Where it came from, or null. An instance keeps this for the host to read.
    pub origin: *const AbiliumPosition,
    /// Its parameters.
    pub parameters: *const AbiliumParameter,
    /// How many there are.
    pub parameter_count: usize,
}

impl AbiliumApplication {
    pub(crate) unsafe fn decode(&self) -> Fallible<Application> {
        let mut application = Application::of(id_of(self.effect)?);
        if let Some(source) = optional_entity(self.source) {
            application = application.by(source);
        }
        if let Some(origin) = optional(self.origin) {
            application = application.at(origin.into());
        }
        with_parameters(application, (self.parameters, self.parameter_count), Application::with)
    }
}

pub(crate) fn damage_of(
    amount: f64,
    damage_type: AbiliumId,
    source: AbiliumEntity,
) -> Fallible<Damage> {
    let damage = Damage::of(amount);
    let damage = optional_id(damage_type)?.map_or(damage, |it| damage.typed(it));
    Ok(optional_entity(source).map_or(damage, |it| damage.by(it)))
}

/// Writes an attribute's base, clamped to its bounds.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_set_base(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
    attribute: AbiliumId,
    value: f64,
) -> AbiliumStatus {
    change(runtime, |state| {
        Ok(state.edit().set_base(entity_of(entity), id_of(attribute)?, value)?)
    })
}

/// Adds to an attribute's base, clamped to its bounds.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_add_to_base(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
    attribute: AbiliumId,
    amount: f64,
) -> AbiliumStatus {
    change(runtime, |state| {
        Ok(state.edit().add_to_base(entity_of(entity), id_of(attribute)?, amount)?)
    })
}

/// Adds one loose count of a tag.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_add_tag(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
    tag: AbiliumId,
) -> AbiliumStatus {
    change(runtime, |state| Ok(state.edit().add_tag(entity_of(entity), id_of(tag)?)?))
}

/// Takes one loose count of a tag. Counts that instances grant cannot be taken.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_remove_tag(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
    tag: AbiliumId,
) -> AbiliumStatus {
    change(runtime, |state| Ok(state.edit().remove_tag(entity_of(entity), id_of(tag)?)?))
}

/// Applies an effect. `instance` may be null; it gets the instance that a persistent effect made or
/// joined, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_apply(
    runtime: AbiliumRuntime,
    recipient: AbiliumEntity,
    application: *const AbiliumApplication,
    instance: *mut AbiliumInstance,
) -> AbiliumStatus {
    let out = Out::optional(instance).cleared();
    change(runtime, |state| {
        let application = definition(application, "application")?.decode()?;
        out.give(
            state.edit().apply(entity_of(recipient), application)?.map_or(0, InstanceId::to_bits),
        )
    })
}

/// Removes every instance of an effect. `removed` may be null; it gets how many there were.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_remove_effect(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
    effect: AbiliumId,
    removed: *mut usize,
) -> AbiliumStatus {
    let out = Out::optional(removed).cleared();
    change(runtime, |state| {
        out.give(state.edit().remove_effect(entity_of(entity), id_of(effect)?)?)
    })
}

/// Removes one instance.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_remove_instance(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
    instance: AbiliumInstance,
) -> AbiliumStatus {
    change(runtime, |state| {
        Ok(state.edit().remove_instance(entity_of(entity), InstanceId::from_bits(instance))?)
    })
}

/// Deals damage with no effect behind it, through its type and shields. `damage_type` and `source` may be 0.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_damage(
    runtime: AbiliumRuntime,
    recipient: AbiliumEntity,
    amount: f64,
    damage_type: AbiliumId,
    source: AbiliumEntity,
) -> AbiliumStatus {
    change(runtime, |state| {
        Ok(state.edit().damage(entity_of(recipient), damage_of(amount, damage_type, source)?)?)
    })
}

/// Takes health to its minimum, past any shield. `killer` may be 0.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_kill(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
    killer: AbiliumEntity,
) -> AbiliumStatus {
    change(runtime, |state| Ok(state.edit().kill(entity_of(entity), optional_entity(killer))?))
}

/// Brings the dead back with this much health.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_revive(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
    health: f64,
) -> AbiliumStatus {
    change(runtime, |state| Ok(state.edit().revive(entity_of(entity), health)?))
}

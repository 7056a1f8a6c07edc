//! Typed states.

use std::ffi::c_char;

use abilium::{Code, EntityView, Id, StateName, StateValue, StateView, TagId};

use crate::engine::{change, read_about, read_entity};
use crate::facts::*;
use crate::failure::{Failure, Fallible};
use crate::pointers::{Out, OutList, definition, text};
use crate::status::AbiliumStatus;
use crate::types::*;

/// A value for a typed state. Set `type` and the one field that goes with it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumValue {
    /// The size of this struct.
    pub size: usize,
    /// Its type, which must be the state's.
    pub r#type: AbiliumType,
    /// An integer, or a bool as 0 or 1.
    pub integer: i64,
    /// A float.
    pub number: f64,
    /// A tag, or 0 for none.
    pub tag: AbiliumId,
    /// A text of up to 255 bytes.
    pub text: *const c_char,
}

/// One typed state of one entity. `abilium_state_text` reads a text.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct AbiliumState {
    /// The tag that names it.
    pub state: AbiliumId,
    /// Its type.
    pub r#type: AbiliumType,
    /// Whether only initialisation and restores may write it.
    pub is_immutable: bool,
    /// Whether it has the value that it starts with.
    pub is_default: bool,
    /// An integer, or a bool as 0 or 1.
    pub integer: i64,
    /// A float or an integer.
    pub number: f64,
    /// A tag, or 0 for none.
    pub tag: AbiliumId,
    /// Its lowest value, or minus infinity.
    pub min: f64,
    /// Its highest value, or infinity.
    pub max: f64,
    /// Where it lies from its minimum (0) to its maximum (1), or NaN without both.
    pub normalized: f64,
    /// The values whose crossing is an event. The runtime owns them.
    pub thresholds: *const f64,
    /// How many there are.
    pub threshold_count: usize,
}

pub(crate) unsafe fn value_of(value: *const AbiliumValue) -> Fallible<StateValue> {
    let value = definition(value, "value")?;
    Ok(match value.r#type {
        ABILIUM_TYPE_BOOL => StateValue::Bool(value.integer != 0),
        ABILIUM_TYPE_INTEGER => StateValue::Integer(value.integer),
        ABILIUM_TYPE_FLOAT => StateValue::Float(value.number),
        ABILIUM_TYPE_TEXT => StateValue::Name(StateName::new(text(value.text, "text")?)?),
        ABILIUM_TYPE_TAG => StateValue::Tag(optional_id(value.tag)?),
        other => return Err(Failure::unknown("type of a state", other)),
    })
}

impl From<StateView<'_>> for AbiliumState {
    fn from(view: StateView<'_>) -> Self {
        let bound = |bound: Option<StateValue>| bound.and_then(|it| it.as_f64());
        let (r#type, integer, tag) = match view.value() {
            StateValue::Bool(value) => (ABILIUM_TYPE_BOOL, value.into(), 0),
            StateValue::Integer(value) => (ABILIUM_TYPE_INTEGER, value, 0),
            StateValue::Float(_) => (ABILIUM_TYPE_FLOAT, 0, 0),
            StateValue::Tag(tag) => (ABILIUM_TYPE_TAG, 0, id_bits(tag)),
            _ => (ABILIUM_TYPE_TEXT, 0, 0),
        };
        Self {
            state: view.tag().to_bits(),
            r#type,
            is_immutable: view.is_immutable(),
            is_default: view.value() == view.default(),
            integer,
            number: view.value().as_f64().unwrap_or(0.0),
            tag,
            min: bound(view.min()).unwrap_or(f64::NEG_INFINITY),
            max: bound(view.max()).unwrap_or(f64::INFINITY),
            normalized: view.normalized().unwrap_or(f64::NAN),
            thresholds: view.thresholds().as_ptr(),
            threshold_count: view.thresholds().len(),
        }
    }
}

fn state_of(entity: EntityView<'_>, state: TagId) -> Fallible<StateView<'_>> {
    Ok(entity.state(state).ok_or(Code::UnknownState)?)
}

/// One typed state; `ABILIUM_UNKNOWN_STATE` if the entity's profile does not have it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_state(
    view: AbiliumView,
    entity: AbiliumEntity,
    state: AbiliumId,
    out: *mut AbiliumState,
    size: usize,
) -> AbiliumStatus {
    read_about(view, entity, state, |it, state| {
        Out::sized(out, size, "out")?.give(state_of(it, state)?.into())
    })
}

/// The text of a typed state, and its NUL, which `count` includes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_state_text(
    view: AbiliumView,
    entity: AbiliumEntity,
    state: AbiliumId,
    out: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::new(out, capacity, count);
    read_about(view, entity, state, |it, state| {
        let out = out?;
        match state_of(it, state)?.value() {
            StateValue::Name(name) => out.give_text(&name),
            _ => Err(Code::WrongType.into()),
        }
    })
}

/// An entity's typed states, in authored order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_states(
    view: AbiliumView,
    entity: AbiliumEntity,
    out: *mut AbiliumState,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::sized(out, size, capacity, count);
    read_entity(view, entity, |it| out?.give(it.states().map(Into::into)))
}

/// Writes a typed state. Its events name `source`, which may be 0. `changed` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_set_state(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
    state: AbiliumId,
    value: *const AbiliumValue,
    source: AbiliumEntity,
    changed: *mut bool,
) -> AbiliumStatus {
    let out = Out::optional(changed).cleared();
    change(runtime, |it| {
        let source = optional_entity(source);
        out.give(it.edit().set_state(entity_of(entity), id_of(state)?, value_of(value)?, source)?)
    })
}

/// Adds to an integer or float state. The rest is as for `abilium_set_state`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_add_to_state(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
    state: AbiliumId,
    value: *const AbiliumValue,
    source: AbiliumEntity,
    changed: *mut bool,
) -> AbiliumStatus {
    let out = Out::optional(changed).cleared();
    change(runtime, |it| {
        let source = optional_entity(source);
        out.give(it.edit().add_to_state(
            entity_of(entity),
            id_of(state)?,
            value_of(value)?,
            source,
        )?)
    })
}

/// Returns a typed state to its default; if `state` is 0, each that is not immutable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_reset_state(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
    state: AbiliumId,
    source: AbiliumEntity,
    changed: *mut bool,
) -> AbiliumStatus {
    let out = Out::optional(changed).cleared();
    change(runtime, |it| {
        let source = optional_entity(source);
        out.give(match optional_id(state)? {
            Some(state) => it.edit().reset_state(entity_of(entity), state, source)?,
            None => it.edit().reset_states(entity_of(entity), source)?,
        })
    })
}

/// Gives a typed state its starting value. This sends no event, and may write an immutable state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_initialize_state(
    runtime: AbiliumRuntime,
    entity: AbiliumEntity,
    state: AbiliumId,
    value: *const AbiliumValue,
) -> AbiliumStatus {
    change(runtime, |it| {
        Ok(it.edit().initialize_state(entity_of(entity), id_of(state)?, value_of(value)?)?)
    })
}

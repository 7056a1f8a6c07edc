//! Single reads of one entity.

use std::ffi::c_void;

use abilium::{Activity, Code, InstanceId, Time};

use crate::engine::{read, read_about, read_entity, share};
use crate::failure::Failure;
use crate::pointers::{Out, null};
use crate::regions::{AbiliumRegion, AbiliumSaveMode, MODES};
use crate::scope::Lent;
use crate::status::AbiliumStatus;
use crate::types::*;

/// What an entity is doing: one of `ABILIUM_ACTIVITY_*`.
pub type AbiliumActivity = u32;
/// Nothing that takes time.
pub const ABILIUM_ACTIVITY_IDLE: AbiliumActivity = 0;
/// Casting, with nothing paid yet.
pub const ABILIUM_ACTIVITY_CASTING: AbiliumActivity = 1;
/// Channeling.
pub const ABILIUM_ACTIVITY_CHANNELING: AbiliumActivity = 2;
/// It is dead.
pub const ABILIUM_ACTIVITY_DEAD: AbiliumActivity = 3;

const ACTIVITIES: &[Activity] =
    &[Activity::Idle, Activity::Casting, Activity::Channeling, Activity::Dead];

/// Reads through `view`, which is valid on this thread until it returns.
pub type AbiliumViewFn = Option<unsafe extern "C" fn(user: *mut c_void, view: AbiliumView)>;

/// Who and where an entity is.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumEntityInfo {
    /// Its stable id.
    pub id: AbiliumStableId,
    /// Its template.
    pub template_id: AbiliumId,
    /// Where it stands.
    pub position: AbiliumPosition,
    /// Its team, or 0.
    pub team: AbiliumTeam,
    /// What it is doing.
    pub activity: AbiliumActivity,
    /// Whether it is saved and can be reset.
    pub mode: AbiliumSaveMode,
    /// The region with which it is unloaded and loaded.
    pub region: AbiliumRegion,
    /// Whether it still owes timed work, so that reads show the state so far and changes are refused.
    pub is_backlogged: bool,
    /// Its owner, who may be gone; `ABILIUM_NOBODY` unless it is a summon.
    pub owner: AbiliumStableId,
    /// The time until it dies, if it is a summon whose `duration` is running; or `ABILIUM_FOREVER`.
    pub lifetime: AbiliumTime,
}

/// A running cast or channel.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumCasting {
    /// Its id, which the cast and the channel after it share.
    pub cast: AbiliumCast,
    /// The ability.
    pub ability: AbiliumId,
    /// Its target, or `ABILIUM_NOBODY`.
    pub target: AbiliumStableId,
    /// How long the cast, or the channel, has run.
    pub elapsed: AbiliumTime,
    /// How long it has to go. For a hold that is until its `max`, which may be `ABILIUM_FOREVER`.
    pub remaining: AbiliumTime,
    /// The channel's pulses so far.
    pub pulses: u32,
    /// Whether this is the channel, so that the ability has committed.
    pub is_channel: bool,
    /// 1 if this is a hold that has yet to be released; else 0.
    pub is_held: u64,
}

/// Opens a runtime once for many reads, and calls `reader` with the view. A read on the runtime's
/// own handle opens it each time, which costs more than most reads do.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_with_view(
    runtime: AbiliumRuntime,
    reader: AbiliumViewFn,
    user: *mut c_void,
) -> AbiliumStatus {
    share(runtime, |state, running| {
        let (reader, view) = (reader.ok_or_else(|| null("reader"))?, state.view());
        Lent::new(runtime, &view, running).lend(|view| reader(user, view));
        Ok(())
    })
}

/// What the clock reads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_now(view: AbiliumView, out: *mut AbiliumTime) -> AbiliumStatus {
    read(view, |view| Out::required(out, "out")?.give(view.now().ticks()))
}

/// Who and where an entity is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_entity_info(
    view: AbiliumView,
    entity: AbiliumEntity,
    out: *mut AbiliumEntityInfo,
    size: usize,
) -> AbiliumStatus {
    read_entity(view, entity, |it| {
        Out::sized(out, size, "out")?.give(AbiliumEntityInfo {
            id: it.id().to_bits(),
            template_id: id_bits(Some(it.template())),
            position: it.position().into(),
            team: it.team().to_bits(),
            activity: number_of(ACTIVITIES, it.activity()),
            mode: number_of(MODES, it.mode()),
            region: it.region().to_bits(),
            is_backlogged: it.is_backlogged(),
            owner: stable_bits(it.owner()),
            lifetime: it.lifetime().unwrap_or(Time::FOREVER).ticks(),
        })
    })
}

pub(crate) fn no_attribute() -> Failure {
    Failure::not_found("the entity does not have that attribute")
}

/// An attribute's current value; `ABILIUM_NOT_FOUND` if the entity does not have it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_value(
    view: AbiliumView,
    entity: AbiliumEntity,
    attribute: AbiliumId,
    out: *mut f64,
) -> AbiliumStatus {
    read_about(view, entity, attribute, |it, attribute| {
        Out::required(out, "out")?.give(it.value(attribute).ok_or_else(no_attribute)?)
    })
}

/// An attribute's base, without the contributions of effects.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_base(
    view: AbiliumView,
    entity: AbiliumEntity,
    attribute: AbiliumId,
    out: *mut f64,
) -> AbiliumStatus {
    read_about(view, entity, attribute, |it, attribute| {
        Out::required(out, "out")?.give(it.base(attribute).ok_or_else(no_attribute)?)
    })
}

/// An attribute's minimum and maximum now, which are infinite where it has none. Either may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_bounds(
    view: AbiliumView,
    entity: AbiliumEntity,
    attribute: AbiliumId,
    min: *mut f64,
    max: *mut f64,
) -> AbiliumStatus {
    read_about(view, entity, attribute, |it, attribute| {
        let (least, most) = it.min(attribute).zip(it.max(attribute)).ok_or_else(no_attribute)?;
        Out::optional(min).put(least);
        Out::optional(max).give(most)
    })
}

/// Whether an entity holds this tag or one below it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_has_tag(
    view: AbiliumView,
    entity: AbiliumEntity,
    tag: AbiliumId,
    out: *mut bool,
) -> AbiliumStatus {
    read_about(view, entity, tag, |it, tag| Out::required(out, "out")?.give(it.has_tag(tag)))
}

/// A tag's exact count, without the tags below it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_tag_count(
    view: AbiliumView,
    entity: AbiliumEntity,
    tag: AbiliumId,
    out: *mut u32,
) -> AbiliumStatus {
    read_about(view, entity, tag, |it, tag| Out::required(out, "out")?.give(it.tag_count(tag)))
}

/// An effect's stacks, summed over its instances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_stacks(
    view: AbiliumView,
    entity: AbiliumEntity,
    effect: AbiliumId,
    out: *mut u32,
) -> AbiliumStatus {
    read_about(view, entity, effect, |it, effect| {
        Out::required(out, "out")?.give(it.stacks(effect))
    })
}

/// The time left on the longest instance of an effect, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_remaining(
    view: AbiliumView,
    entity: AbiliumEntity,
    effect: AbiliumId,
    out: *mut AbiliumTime,
) -> AbiliumStatus {
    read_about(view, entity, effect, |it, effect| {
        Out::required(out, "out")?.give(it.remaining(effect).ticks())
    })
}

/// A parameter that an instance was applied with; `ABILIUM_NOT_FOUND` if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_instance_parameter(
    view: AbiliumView,
    entity: AbiliumEntity,
    instance: AbiliumInstance,
    parameter: AbiliumId,
    out: *mut f64,
) -> AbiliumStatus {
    read_about(view, entity, parameter, |it, parameter| {
        let value = it.parameter(InstanceId::from_bits(instance), parameter);
        let value =
            value.ok_or_else(|| Failure::not_found("no such instance has that parameter"))?;
        Out::required(out, "out")?.give(value)
    })
}

/// The time left on a cooldown group, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_group_cooldown(
    view: AbiliumView,
    entity: AbiliumEntity,
    group: AbiliumId,
    out: *mut AbiliumTime,
) -> AbiliumStatus {
    read_about(view, entity, group, |it, group| {
        Out::required(out, "out")?.give(it.group_cooldown(group).ticks())
    })
}

/// The whole length of a cooldown group's running cooldown, for a sweep; or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_group_cooldown_length(
    view: AbiliumView,
    entity: AbiliumEntity,
    group: AbiliumId,
    out: *mut AbiliumTime,
) -> AbiliumStatus {
    read_about(view, entity, group, |it, group| {
        Out::required(out, "out")?.give(it.group(group).map_or(0, |it| it.length.ticks()))
    })
}

/// The running cast or channel; `ABILIUM_NOT_BUSY` if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_casting(
    view: AbiliumView,
    entity: AbiliumEntity,
    out: *mut AbiliumCasting,
    size: usize,
) -> AbiliumStatus {
    read_entity(view, entity, |it| {
        let (out, casting) = (Out::sized(out, size, "out")?, it.casting().ok_or(Code::NotBusy)?);
        out.give(AbiliumCasting {
            cast: casting.id.to_bits(),
            ability: id_bits(Some(casting.ability)),
            target: stable_bits(casting.target),
            elapsed: casting.elapsed.ticks(),
            remaining: casting.remaining.ticks(),
            pulses: casting.pulses,
            is_channel: casting.is_channel,
            is_held: casting.is_held.into(),
        })
    })
}

//! The lists that make up an entity, for action bars, character sheets and debuggers.

use abilium::{ActiveEffect, AttributeId, Code, Grant, Id, Operation, Time};

use crate::engine::{read_about, read_entity};
use crate::pointers::{Out, OutList};
use crate::read::no_attribute;
use crate::status::AbiliumStatus;
use crate::types::*;

/// How a contribution counts: one of `ABILIUM_OPERATION_*`.
pub type AbiliumOperation = u32;
/// Added to the base.
pub const ABILIUM_OPERATION_ADD: AbiliumOperation = 0;
/// Added to the other percentages.
pub const ABILIUM_OPERATION_PERCENT: AbiliumOperation = 1;
/// Multiplied in.
pub const ABILIUM_OPERATION_MULTIPLY: AbiliumOperation = 2;
/// Replaces the value; the newest wins.
pub const ABILIUM_OPERATION_SET: AbiliumOperation = 3;

const OPERATIONS: &[Operation] =
    &[Operation::Add, Operation::Percent, Operation::Multiply, Operation::Set];

/// An ability that an entity has.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumGrant {
    /// The ability.
    pub ability: AbiliumId,
    /// The time left on its own cooldown.
    pub cooldown: AbiliumTime,
    /// The time until the next charge returns; 0 when full.
    pub recharge: AbiliumTime,
    /// The charges in hand.
    pub charges: u32,
    /// How many it can hold, or 0 if it does not use charges.
    pub max_charges: u32,
    /// Whether it was granted directly, and not only by an effect.
    pub is_direct: bool,
    /// The whole length of `cooldown`, for a sweep; 0 if that is not running.
    pub cooldown_length: AbiliumTime,
    /// The whole time that one charge takes to return, or 0 if it does not use charges.
    pub recovery: AbiliumTime,
}

/// One instance of a persistent effect.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumActiveEffect {
    /// Its id.
    pub instance: AbiliumInstance,
    /// Its effect.
    pub effect: AbiliumId,
    /// Its source, which may be gone.
    pub source: AbiliumStableId,
    /// The ability that applied it, or 0.
    pub ability: AbiliumId,
    /// The time until it expires, or `ABILIUM_FOREVER`.
    pub remaining: AbiliumTime,
    /// The time until its next period ends, or `ABILIUM_FOREVER`.
    pub next_pulse: AbiliumTime,
    /// What is left of its shield, or NaN.
    pub shield: f64,
    /// How many stacks it has.
    pub stacks: u32,
    /// How many periods have ended.
    pub periods: u32,
    /// Where it came from, if `has_origin`.
    pub origin: AbiliumPosition,
    /// Whether it was given an origin.
    pub has_origin: bool,
    /// Whether it is paused.
    pub is_paused: bool,
    /// The whole length of `remaining`, for a sweep.
    pub length: AbiliumTime,
    /// Its `stacking.max`. It may have more, from before that was lowered.
    pub max_stacks: u32,
}

/// One attribute of an entity.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumAttribute {
    /// The attribute.
    pub attribute: AbiliumId,
    /// Its base.
    pub base: f64,
    /// Its current value.
    pub value: f64,
    /// Its minimum now, or minus infinity.
    pub min: f64,
    /// Its maximum now, or infinity.
    pub max: f64,
}

/// One modifier of one instance.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumContribution {
    /// The instance's effect.
    pub effect: AbiliumId,
    /// The instance.
    pub instance: AbiliumInstance,
    /// The magnitude of one stack.
    pub magnitude: f64,
    /// How it counts.
    pub operation: AbiliumOperation,
    /// How many times it counts.
    pub stacks: u32,
    /// Whether the instance is paused, so that it does not count at all.
    pub is_paused: bool,
    /// 1 if the modifier has `for`, so that it counts only in some formulas and not in the value; else 0.
    pub is_conditional: u64,
}

impl From<Grant> for AbiliumGrant {
    fn from(grant: Grant) -> Self {
        Self {
            ability: grant.ability.to_bits(),
            cooldown: grant.cooldown.ticks(),
            recharge: grant.charges.map_or(0, |charges| charges.recharge.ticks()),
            charges: grant.charges.map_or(0, |charges| charges.held),
            max_charges: grant.charges.map_or(0, |charges| charges.max),
            is_direct: grant.is_direct,
            cooldown_length: grant.cooldown_length.ticks(),
            recovery: grant.charges.map_or(0, |charges| charges.recovery.ticks()),
        }
    }
}

impl From<ActiveEffect> for AbiliumActiveEffect {
    fn from(held: ActiveEffect) -> Self {
        Self {
            instance: held.instance.to_bits(),
            effect: held.effect.to_bits(),
            source: held.source.to_bits(),
            ability: id_bits(held.ability),
            remaining: held.remaining.ticks(),
            next_pulse: held.next_pulse.unwrap_or(Time::FOREVER).ticks(),
            shield: held.shield.unwrap_or(f64::NAN),
            stacks: held.stacks,
            periods: held.periods,
            origin: held.origin.unwrap_or_default().into(),
            has_origin: held.origin.is_some(),
            is_paused: held.is_paused,
            length: held.length.ticks(),
            max_stacks: held.max_stacks,
        }
    }
}

/// One ability's cooldown and charges; `ABILIUM_NOT_GRANTED` if the entity does not have it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_grant_info(
    view: AbiliumView,
    entity: AbiliumEntity,
    ability: AbiliumId,
    out: *mut AbiliumGrant,
    size: usize,
) -> AbiliumStatus {
    read_about(view, entity, ability, |it, ability| {
        Out::sized(out, size, "out")?.give(it.grant(ability).ok_or(Code::NotGranted)?.into())
    })
}

/// An entity's abilities, in name order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_grants(
    view: AbiliumView,
    entity: AbiliumEntity,
    out: *mut AbiliumGrant,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::sized(out, size, capacity, count);
    read_entity(view, entity, |it| {
        out?.give_counted(it.grants().count(), it.grants().map(Into::into))
    })
}

/// An entity's instances, oldest first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_effects(
    view: AbiliumView,
    entity: AbiliumEntity,
    out: *mut AbiliumActiveEffect,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::sized(out, size, capacity, count);
    read_entity(view, entity, |it| out?.give(it.effects().map(Into::into)))
}

/// An entity's attributes, in name order. This allocates, so in a frame's loop use `abilium_value`
/// and `abilium_bounds`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_attributes(
    view: AbiliumView,
    entity: AbiliumEntity,
    out: *mut AbiliumAttribute,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::sized(out, size, capacity, count);
    read_entity(view, entity, |it| {
        let reports = it.inspect().attributes.into_iter().map(|report| AbiliumAttribute {
            attribute: report.attribute.to_bits(),
            base: report.base,
            value: report.value,
            min: report.min,
            max: report.max,
        });
        out?.give(reports)
    })
}

/// How an attribute's value comes about, oldest instance first. This allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_contributions(
    view: AbiliumView,
    entity: AbiliumEntity,
    attribute: AbiliumId,
    out: *mut AbiliumContribution,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::sized(out, size, capacity, count);
    read_about(view, entity, attribute, |it, attribute: AttributeId| {
        let out = out?;
        let report =
            it.inspect().attributes.into_iter().find(|report| report.attribute == attribute);
        out.give(report.ok_or_else(no_attribute)?.contributions.iter().map(|part| {
            AbiliumContribution {
                effect: part.effect.to_bits(),
                instance: part.instance.to_bits(),
                magnitude: part.magnitude,
                operation: number_of(OPERATIONS, part.operation),
                stacks: part.stacks,
                is_paused: part.is_paused,
                is_conditional: part.is_conditional.into(),
            }
        }))
    })
}

/// The tags that an entity holds, without their parents, in name order. This allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_tags(
    view: AbiliumView,
    entity: AbiliumEntity,
    out: *mut AbiliumId,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::new(out, capacity, count);
    read_entity(view, entity, |it| {
        out?.give(it.inspect().tags.iter().map(|held| held.tag.to_bits()))
    })
}

/// An entity's running cooldown groups, in name order. This allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_groups(
    view: AbiliumView,
    entity: AbiliumEntity,
    out: *mut AbiliumId,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::new(out, capacity, count);
    read_entity(view, entity, |it| {
        out?.give(it.inspect().groups.iter().map(|running| running.group.to_bits()))
    })
}

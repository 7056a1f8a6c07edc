//! Any change as one struct, for batches and queues.

use std::ffi::c_void;

use abilium::{
    Activation, Application, CastId, Code, Command, Damage, Edit, Forecast, Id, InstanceId,
    Landing, Payload, Position, Region, Signal, Team,
};

use crate::abilities::AbiliumActivation;
use crate::edit::{AbiliumApplication, damage_of};
use crate::failure::{Failure, Fallible};
use crate::flag::Flag;
use crate::payloads::{AbiliumLanding, impact_of, payload_of};
use crate::pointers::{null, optional};
use crate::signals::AbiliumSignal;
use crate::snapshots::{AbiliumRestore, Restoring};
use crate::states::{AbiliumValue, value_of};
use crate::types::*;

/// What a command does: one of `ABILIUM_COMMAND_*`. Each names the fields that it reads.
pub type AbiliumCommandKind = u32;
/// Writes the base of the attribute `id` with `amount`.
pub const ABILIUM_COMMAND_SET_BASE: AbiliumCommandKind = 1;
/// Adds `amount` to the base of the attribute `id`.
pub const ABILIUM_COMMAND_ADD_TO_BASE: AbiliumCommandKind = 2;
/// Adds one loose count of the tag `id`.
pub const ABILIUM_COMMAND_ADD_TAG: AbiliumCommandKind = 3;
/// Takes one loose count of the tag `id`.
pub const ABILIUM_COMMAND_REMOVE_TAG: AbiliumCommandKind = 4;
/// Moves the entity to `point`.
pub const ABILIUM_COMMAND_SET_POSITION: AbiliumCommandKind = 5;
/// Puts the entity on `team`.
pub const ABILIUM_COMMAND_SET_TEAM: AbiliumCommandKind = 6;
/// Writes `value` to the typed state `id`, with `other` as the source.
pub const ABILIUM_COMMAND_SET_STATE: AbiliumCommandKind = 7;
/// Adds `value` to the typed state `id`, with `other` as the source.
pub const ABILIUM_COMMAND_ADD_TO_STATE: AbiliumCommandKind = 8;
/// Resets the typed state `id`, or each if that is 0, with `other` as the source.
pub const ABILIUM_COMMAND_RESET_STATE: AbiliumCommandKind = 9;
/// Applies the effect `id` from `other`, with `point` as its origin, and `parameters`.
pub const ABILIUM_COMMAND_APPLY: AbiliumCommandKind = 10;
/// Lands the payload in `data` on the entity, or on `point` if the entity is 0.
pub const ABILIUM_COMMAND_LAND: AbiliumCommandKind = 11;
/// Removes every instance of the effect `id`.
pub const ABILIUM_COMMAND_REMOVE_EFFECT: AbiliumCommandKind = 12;
/// Removes the instance `handle`.
pub const ABILIUM_COMMAND_REMOVE_INSTANCE: AbiliumCommandKind = 13;
/// Deals `amount` of damage of the type `id` from `other`.
pub const ABILIUM_COMMAND_DAMAGE: AbiliumCommandKind = 14;
/// Kills the entity, with `other` as the killer.
pub const ABILIUM_COMMAND_KILL: AbiliumCommandKind = 15;
/// Brings the entity back with `amount` of health.
pub const ABILIUM_COMMAND_REVIVE: AbiliumCommandKind = 16;
/// Uses the ability `id` on `other`, with `point`, `targets`, `parameters` and `is_miss`.
pub const ABILIUM_COMMAND_ACTIVATE: AbiliumCommandKind = 17;
/// Gives the entity the ability `id`.
pub const ABILIUM_COMMAND_GRANT: AbiliumCommandKind = 18;
/// Takes the ability `id` away.
pub const ABILIUM_COMMAND_REVOKE: AbiliumCommandKind = 19;
/// Cancels the cast `handle`, and never a later one.
pub const ABILIUM_COMMAND_CANCEL: AbiliumCommandKind = 20;
/// Interrupts the cast `handle`, and never a later one.
pub const ABILIUM_COMMAND_INTERRUPT: AbiliumCommandKind = 21;
/// Does `restore`.
pub const ABILIUM_COMMAND_RESTORE: AbiliumCommandKind = 22;
/// Returns the entity to its template.
pub const ABILIUM_COMMAND_RESET: AbiliumCommandKind = 23;
/// Moves the entity into the region `handle`.
pub const ABILIUM_COMMAND_SET_REGION: AbiliumCommandKind = 24;
/// Gives the typed state `id` its starting `value`, silently.
pub const ABILIUM_COMMAND_INITIALIZE_STATE: AbiliumCommandKind = 25;
/// Lets go of the held ability `id`. It reads what `ABILIUM_COMMAND_ACTIVATE` does.
pub const ABILIUM_COMMAND_RELEASE: AbiliumCommandKind = 26;
/// Raises the signal whose tag is `id`, with `other` as the other party, and `parameters`.
pub const ABILIUM_COMMAND_SIGNAL: AbiliumCommandKind = 27;
/// As `ABILIUM_COMMAND_LAND`, and it also reads `parameters` and `respects_affects`.
// A kind of its own, since a program may leave anything in the fields that its kind does not read.
pub const ABILIUM_COMMAND_LAND_WITH: AbiliumCommandKind = 28;

/// A change to one entity. All that it points at is copied during the call.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumCommand {
    /// The size of this struct.
    pub size: usize,
    /// What it does.
    pub kind: AbiliumCommandKind,
    /// A team.
    pub team: AbiliumTeam,
    /// The entity that changes, or that uses the ability.
    pub entity: AbiliumEntity,
    /// The source, the killer or the target, or 0.
    pub other: AbiliumEntity,
    /// The definition that it is about.
    pub id: AbiliumId,
    /// An instance, a cast or a region.
    pub handle: u64,
    /// A number.
    pub amount: f64,
    /// Its place in its queue: lower keys first, and equal keys as they were pushed. Give each thread's
    /// commands their own keys, and the result does not depend on which thread got there first.
    pub order: u64,
    /// A position, or null.
    pub point: *const AbiliumPosition,
    /// As in `AbiliumActivation`.
    pub targets: *const AbiliumEntity,
    /// How many there are.
    pub target_count: usize,
    /// Has `targets` count even when there are none.
    pub has_targets: Flag,
    /// Parameters.
    pub parameters: *const AbiliumParameter,
    /// How many there are.
    pub parameter_count: usize,
    /// A value for a typed state.
    pub value: *const AbiliumValue,
    /// A snapshot to restore.
    pub restore: *const AbiliumRestore,
    /// The bytes of a payload.
    pub data: *const c_void,
    /// How many there are.
    pub data_size: usize,
    /// As in `AbiliumActivation`.
    pub is_miss: Flag,
    /// As in `AbiliumLanding`.
    pub respects_affects: Flag,
}

impl AbiliumCommand {
    unsafe fn activation(&self) -> Fallible<Activation> {
        let Self { id: ability, other: target, point, targets, target_count, .. } = *self;
        let Self { has_targets, parameters, parameter_count, .. } = *self;
        AbiliumActivation {
            size: 0,
            ability,
            target,
            point,
            targets,
            target_count,
            has_targets,
            parameters,
            parameter_count,
            is_miss: self.is_miss,
        }
        .decode()
    }

    unsafe fn signal(&self) -> Fallible<Signal> {
        let Self { id: tag, other, parameters, parameter_count, .. } = *self;
        AbiliumSignal { size: 0, tag, other, parameters, parameter_count }.decode()
    }

    unsafe fn landing(&self) -> Fallible<(Payload, Landing)> {
        let Self { data, data_size, entity, point, .. } = *self;
        let Self { parameters, parameter_count, respects_affects, .. } = *self;
        AbiliumLanding {
            size: 0,
            data,
            data_size,
            entity,
            point,
            parameters,
            parameter_count,
            respects_affects,
        }
        .decode()
    }

    unsafe fn application(&self) -> Fallible<Application> {
        let Self { id: effect, other: source, point: origin, parameters, parameter_count, .. } =
            *self;
        AbiliumApplication { size: 0, effect, source, origin, parameters, parameter_count }.decode()
    }

    fn damage(&self) -> Fallible<Damage> {
        damage_of(self.amount, self.id, self.other)
    }

    unsafe fn position(&self) -> Fallible<Position> {
        Ok(optional(self.point).ok_or_else(|| null("point"))?.into())
    }

    /// It reads only fields that a command of every size has, and only those that its kind names.
    #[inline(always)]
    pub(crate) unsafe fn forecast(command: *const Self) -> Forecast {
        let entity = entity_of((&raw const (*command).entity).read_unaligned());
        let id = || (&raw const (*command).id).read_unaligned();
        let other = || optional_entity((&raw const (*command).other).read_unaligned());
        let known = match (&raw const (*command).kind).read_unaligned() {
            ABILIUM_COMMAND_ACTIVATE => {
                Id::from_bits(id()).map(|it| Forecast::Activation(entity, it, other()))
            }
            ABILIUM_COMMAND_APPLY => {
                Id::from_bits(id()).map(|it| Forecast::Application(entity, it, other()))
            }
            _ => None,
        };
        known.unwrap_or(Forecast::Other(entity))
    }

    pub(crate) unsafe fn queued(&self) -> Fallible<Command> {
        let (entity, other, id) = (entity_of(self.entity), optional_entity(self.other), self.id);
        let command = match self.kind {
            ABILIUM_COMMAND_SET_BASE => Command::set_base(entity, id_of(id)?, self.amount),
            ABILIUM_COMMAND_ADD_TO_BASE => Command::add_to_base(entity, id_of(id)?, self.amount),
            ABILIUM_COMMAND_ADD_TAG => Command::add_tag(entity, id_of(id)?),
            ABILIUM_COMMAND_REMOVE_TAG => Command::remove_tag(entity, id_of(id)?),
            ABILIUM_COMMAND_SET_POSITION => Command::set_position(entity, self.position()?),
            ABILIUM_COMMAND_SET_TEAM => Command::set_team(entity, Team::from_bits(self.team)),
            ABILIUM_COMMAND_SET_STATE => {
                Command::set_state(entity, id_of(id)?, value_of(self.value)?, other)
            }
            ABILIUM_COMMAND_ADD_TO_STATE => {
                Command::add_to_state(entity, id_of(id)?, value_of(self.value)?, other)
            }
            ABILIUM_COMMAND_RESET_STATE if id == 0 => Command::reset_states(entity, other),
            ABILIUM_COMMAND_RESET_STATE => Command::reset_state(entity, id_of(id)?, other),
            ABILIUM_COMMAND_APPLY => Command::apply(entity, self.application()?),
            ABILIUM_COMMAND_LAND => Command::land(
                payload_of(self.data, self.data_size)?,
                impact_of(self.entity, self.point)?,
            ),
            ABILIUM_COMMAND_REMOVE_EFFECT => Command::remove_effect(entity, id_of(id)?),
            ABILIUM_COMMAND_REMOVE_INSTANCE => {
                Command::remove_instance(entity, InstanceId::from_bits(self.handle))
            }
            ABILIUM_COMMAND_DAMAGE => Command::damage(entity, self.damage()?),
            ABILIUM_COMMAND_KILL => Command::kill(entity, other),
            ABILIUM_COMMAND_REVIVE => Command::revive(entity, self.amount),
            ABILIUM_COMMAND_ACTIVATE => Command::activate(entity, self.activation()?),
            ABILIUM_COMMAND_RELEASE => Command::release(entity, self.activation()?),
            ABILIUM_COMMAND_SIGNAL => Command::signal(entity, self.signal()?),
            ABILIUM_COMMAND_LAND_WITH => {
                let (payload, landing) = self.landing()?;
                Command::land(payload, landing)
            }
            ABILIUM_COMMAND_GRANT => Command::grant(entity, id_of(id)?),
            ABILIUM_COMMAND_REVOKE => Command::revoke(entity, id_of(id)?),
            ABILIUM_COMMAND_CANCEL => Command::cancel(entity, Some(CastId::from_bits(self.handle))),
            ABILIUM_COMMAND_INTERRUPT => {
                Command::interrupt(entity, Some(CastId::from_bits(self.handle)))
            }
            ABILIUM_COMMAND_RESTORE => Restoring::decode(self.restore)?.command(entity),
            ABILIUM_COMMAND_RESET => Command::reset(entity),
            ABILIUM_COMMAND_SET_REGION => {
                Command::set_region(entity, Region::from_bits(self.handle))
            }
            ABILIUM_COMMAND_INITIALIZE_STATE => {
                Command::initialize_state(entity, id_of(id)?, value_of(self.value)?)
            }
            kind => return Err(Failure::unknown("kind of command", kind)),
        };
        Ok(command.ordered_by(self.order))
    }

    pub(crate) unsafe fn run(&self, edit: &mut Edit<'_>) -> Fallible {
        let (entity, other, id) = (entity_of(self.entity), optional_entity(self.other), self.id);
        match self.kind {
            ABILIUM_COMMAND_SET_BASE => edit.set_base(entity, id_of(id)?, self.amount)?,
            ABILIUM_COMMAND_ADD_TO_BASE => edit.add_to_base(entity, id_of(id)?, self.amount)?,
            ABILIUM_COMMAND_ADD_TAG => edit.add_tag(entity, id_of(id)?)?,
            ABILIUM_COMMAND_REMOVE_TAG => edit.remove_tag(entity, id_of(id)?)?,
            ABILIUM_COMMAND_SET_POSITION => edit.set_position(entity, self.position()?)?,
            ABILIUM_COMMAND_SET_TEAM => edit.set_team(entity, Team::from_bits(self.team))?,
            ABILIUM_COMMAND_SET_STATE => {
                _ = edit.set_state(entity, id_of(id)?, value_of(self.value)?, other)?
            }
            ABILIUM_COMMAND_ADD_TO_STATE => {
                _ = edit.add_to_state(entity, id_of(id)?, value_of(self.value)?, other)?
            }
            ABILIUM_COMMAND_RESET_STATE if id == 0 => _ = edit.reset_states(entity, other)?,
            ABILIUM_COMMAND_RESET_STATE => _ = edit.reset_state(entity, id_of(id)?, other)?,
            ABILIUM_COMMAND_APPLY => _ = edit.apply(entity, self.application()?)?,
            ABILIUM_COMMAND_LAND => {
                _ = edit.land(
                    &payload_of(self.data, self.data_size)?,
                    impact_of(self.entity, self.point)?,
                )?
            }
            ABILIUM_COMMAND_REMOVE_EFFECT => _ = edit.remove_effect(entity, id_of(id)?)?,
            ABILIUM_COMMAND_REMOVE_INSTANCE => {
                edit.remove_instance(entity, InstanceId::from_bits(self.handle))?
            }
            ABILIUM_COMMAND_DAMAGE => edit.damage(entity, self.damage()?)?,
            ABILIUM_COMMAND_KILL => edit.kill(entity, other)?,
            ABILIUM_COMMAND_REVIVE => edit.revive(entity, self.amount)?,
            ABILIUM_COMMAND_ACTIVATE => _ = edit.activate(entity, self.activation()?)?,
            ABILIUM_COMMAND_RELEASE => _ = edit.release(entity, self.activation()?)?,
            ABILIUM_COMMAND_SIGNAL => edit.signal(entity, self.signal()?)?,
            ABILIUM_COMMAND_LAND_WITH => {
                let (payload, landing) = self.landing()?;
                edit.land(&payload, landing)?;
            }
            ABILIUM_COMMAND_GRANT => edit.grant(entity, id_of(id)?)?,
            ABILIUM_COMMAND_REVOKE => edit.revoke(entity, id_of(id)?)?,
            ABILIUM_COMMAND_CANCEL | ABILIUM_COMMAND_INTERRUPT
                if edit.get(entity)?.casting().is_none_or(|it| it.id.to_bits() != self.handle) =>
            {
                return Err(Code::NotBusy.into());
            }
            ABILIUM_COMMAND_CANCEL => edit.cancel(entity)?,
            ABILIUM_COMMAND_INTERRUPT => edit.interrupt(entity)?,
            ABILIUM_COMMAND_RESTORE => _ = Restoring::decode(self.restore)?.run(edit, entity)?,
            ABILIUM_COMMAND_RESET => edit.reset(entity)?,
            ABILIUM_COMMAND_SET_REGION => {
                edit.set_region(entity, Region::from_bits(self.handle))?
            }
            ABILIUM_COMMAND_INITIALIZE_STATE => {
                edit.initialize_state(entity, id_of(id)?, value_of(self.value)?)?
            }
            kind => return Err(Failure::unknown("kind of command", kind)),
        }
        Ok(())
    }
}

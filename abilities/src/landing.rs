//! Ending a payload's flight.

use abilium_core::{Code, Position, Refusal, Short};
use abilium_effects::recipients::{Chooser, Picked};
use abilium_effects::{Captured, Cause, Inputs, Transaction};
use abilium_storage::Access;
use hecs::Entity;

use crate::activation::Outcome;
use crate::delivery::{Delivery, Recipients};
use crate::payload::Payload;
use crate::targets::pick_in_area;

/// Where a payload lands. An entity or a position converts into one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Impact {
    /// On this entity; with an area, around it.
    Entity(Entity),
    /// Around this point. The ability needs an area.
    Point(Position),
}

impl From<Entity> for Impact {
    fn from(entity: Entity) -> Self {
        Self::Entity(entity)
    }
}

impl From<Position> for Impact {
    fn from(point: Position) -> Self {
        Self::Point(point)
    }
}

/// Applies a payload's effects.
pub fn land<'s>(
    tx: &mut Transaction<'s>,
    store: Access<'s>,
    payload: &Payload,
    impact: Impact,
) -> Result<Outcome, Refusal> {
    let rules = tx.rules;
    let ability = &rules[payload.ability_in(rules).ok_or(Code::ForeignId)?];
    let inputs = ability.payload.as_deref().ok_or(Code::ForeignId)?;
    let (target, centre) = match impact {
        Impact::Entity(entity) => {
            store.get(entity).map(|row| (Some(row), row.position())).ok_or(Code::InvalidTarget)?
        }
        Impact::Point(point) => (None, point),
    };
    if !centre.is_finite() || !payload.origin().is_finite() {
        return Err(Code::NotFinite.into());
    }
    let source = tx.find(payload.source());
    let values = payload.values(
        rules,
        &Inputs { source: source.as_deref().copied(), ..Inputs::NONE },
        inputs,
    )?;
    let (captured, parameters) =
        (Captured { inputs, values: &values }, payload.parameters(rules, ability));
    let cause = Cause {
        source,
        source_id: payload.source(),
        drawer: source,
        ability: Short::of(ability.id),
        origin: Some(payload.origin()),
        inputs: Inputs {
            source: None,
            captured: Some(&captured),
            parameters: parameters.checked(rules)?,
        },
    };

    let (on_target, mut picked) = (&ability.effects.on_target[..], Picked::new());
    let recipients = if ability.area.is_some() {
        let (affects, includes_self) = (ability.affects, ability.allow_self);
        let chooser = Chooser { id: payload.source(), team: payload.team, affects, includes_self };
        pick_in_area((tx, store), (ability, on_target), (chooser, centre, target), &mut picked);
        Recipients::Many(&picked)
    } else {
        Recipients::One(target.ok_or(Code::TargetRequired)?)
    };
    let (delivery, mut outcome) = (
        Delivery { ability: ability.id, cause: &cause, own: None, on_target, recipients },
        Outcome::done(),
    );
    delivery
        .deliver(tx, &mut outcome, |_| Ok(()))
        .map(|()| outcome)
        .map_err(|fault| tx.refusal(fault))
}

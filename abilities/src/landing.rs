//! Ending a payload's flight.

use abilium_core::{Code, Position, Short};
use abilium_effects::recipients::Chooser;
use abilium_effects::{Captured, Cause, Fault, Inputs, Transaction};
use hecs::Entity;

use crate::activation::Outcome;
use crate::commit::Activator;
use crate::delivery::Delivery;
use crate::payload::Payload;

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

impl<'s> Activator<'s> {
    /// Applies a payload's effects.
    pub fn land(
        &self,
        tx: &mut Transaction<'s>,
        payload: &Payload,
        impact: Impact,
    ) -> Result<Outcome, Fault> {
        let (rules, source_id, origin) = (tx.rules, payload.source(), payload.origin());
        let ability = &rules[payload.ability_in(rules).ok_or(Code::ForeignId)?];
        let inputs = ability.payload.as_deref().ok_or(Code::ForeignId)?;
        let (target, centre) = match impact {
            Impact::Entity(entity) => self
                .store
                .get(entity)
                .map(|row| (Some(row), row.position()))
                .ok_or(Code::InvalidTarget)?,
            Impact::Point(point) => (None, point),
        };
        if !centre.is_finite() || !origin.is_finite() {
            return Err(Code::NotFinite.into());
        }
        let source = tx.find(source_id);
        let values = payload.values(
            rules,
            &Inputs { source: source.map(|it| *it), ..Inputs::NONE },
            inputs,
        )?;
        let (captured, parameters) =
            (Captured { inputs, values: &values }, payload.parameters(rules, ability));
        let cause = Cause {
            source,
            source_id,
            ability: Short::of(ability.id),
            is_pulse: false,
            origin: Some(&origin),
            parameters: parameters.checked(tx.reasons())?,
            captured: Some(&captured),
        };

        let (effects, mut delivery, mut outcome) =
            (&ability.effects.on_target, Delivery::new(&cause), Outcome::done());
        if ability.area.is_some() {
            let (affects, includes_self) = (ability.affects, ability.allow_self);
            let chooser = Chooser { id: source_id, team: payload.team, affects, includes_self };
            delivery.sample_for_each(
                tx,
                &self.pick_in_area((ability, effects), (chooser, centre, target)),
                effects,
            );
        } else {
            delivery.sample_for_target(tx, target.ok_or(Code::TargetRequired)?, effects)?;
        }
        delivery.apply(tx, &mut outcome).map(|()| outcome)
    }
}

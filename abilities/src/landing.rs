//! Ending a payload's flight.

use abilium_core::formula::{Fact, Input};
use abilium_core::{Code, Id, Position, Short, Subject};
use abilium_effects::recipients::{Chooser, Extent};
use abilium_effects::{Cause, Circumstances, Fault, Inputs, Transaction};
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
        let live = Inputs {
            source: source.map(|it| *it),
            source_id,
            ability: Short::of(ability.id),
            now: tx.now,
            ..Inputs::NONE
        };
        let (known, parameters) =
            (payload.known(rules, &live, inputs)?, payload.parameters(rules, ability));
        let cause = Cause {
            source,
            source_id,
            ability: Short::of(ability.id),
            is_pulse: false,
            origin: Some(&origin),
            parameters: parameters.checked(tx.reasons())?,
            circumstances: &Circumstances {
                known: &known,
                captured: Some(Subject::Source),
                ..Circumstances::PLAIN
            },
        };

        let (effects, mut delivery, mut outcome) =
            (&ability.effects.on_target, Delivery::new(&cause), Outcome::done());
        if let Some(area) = &self.gates.scene.programs.at(ability.id.index() as u16).area {
            let mut value = |fact, formula| {
                let captured = known.iter().find(|it| it.0 == Input::Fact(fact));
                captured.map_or_else(|| tx.evaluate(formula, &cause, target), |it| Ok(it.1))
            };
            let area = Extent::of(
                value(Fact::Radius, &area.radius)?,
                value(Fact::MostTargets, &area.max_targets)?,
            );
            let (affects, includes_self) = (ability.affects, ability.allow_self);
            let chooser = Chooser { id: source_id, team: payload.team, affects, includes_self };
            delivery.sample_for_each(
                tx,
                (&self.pick_in_area((ability, effects), (chooser, area), (centre, target)), centre),
                effects,
            );
        } else {
            delivery.sample_for_target(tx, target.ok_or(Code::TargetRequired)?, effects)?;
        }
        delivery.apply(tx, &mut outcome).map(|()| outcome)
    }
}

//! Ending a payload's flight.

use abilium_core::formula::{Fact, Input};
use abilium_core::{Code, Id, ParameterId, Position, Short, Subject};
use abilium_effects::recipients::{Chooser, Extent, Site};
use abilium_effects::{Cause, Circumstances, Fault, Inputs, Transaction};
use hecs::Entity;

use crate::activation::Outcome;
use crate::commit::Activator;
use crate::delivery::Delivery;
use crate::parameters::ParameterList;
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

/// How a payload lands. An [`Impact`], an entity or a position converts into one.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Landing {
    impact: Impact,
    parameters: ParameterList,
    respects_affects: bool,
}

impl Landing {
    /// On an entity, or at a point.
    pub fn on(impact: impl Into<Impact>) -> Self {
        Self {
            impact: impact.into(),
            parameters: ParameterList::default(),
            respects_affects: false,
        }
    }

    /// Overrides or adds a parameter, such as a headshot's.
    pub fn with(mut self, parameter: ParameterId, value: f64) -> Self {
        self.parameters.set(parameter, value);
        self
    }

    /// Refuses an entity whom the ability's `affects` and `allow_self` rule out. An area always passes
    /// those by, wherever it lands.
    pub fn respecting_affects(self) -> Self {
        Self { respects_affects: true, ..self }
    }

    #[doc(hidden)]
    pub fn impact_mut(&mut self) -> &mut Impact {
        &mut self.impact
    }
}

impl<T: Into<Impact>> From<T> for Landing {
    fn from(impact: T) -> Self {
        Self::on(impact)
    }
}

impl<'s> Activator<'s> {
    /// Applies a payload's effects.
    pub fn land(
        &self,
        tx: &mut Transaction<'s>,
        payload: &Payload,
        landing: &Landing,
    ) -> Result<Outcome, Fault> {
        let (rules, source_id, origin) = (tx.rules, payload.source(), payload.origin());
        let ability = &rules[payload.ability_in(rules).ok_or(Code::ForeignId)?];
        let inputs = ability.payload.as_deref().ok_or(Code::ForeignId)?;
        let (target, centre) = match landing.impact {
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
            scene: tx.surroundings(),
            ..Inputs::NONE
        };
        let (known, mut parameters) =
            (payload.known(rules, &live, inputs)?, payload.parameters(rules, ability));
        landing
            .parameters
            .current(rules)
            .checked(tx.reasons())?
            .iter()
            .for_each(|&(name, value)| parameters.set(name, value));
        let chooser = Chooser {
            id: source_id,
            team: payload.team,
            affects: ability.affects,
            includes_self: ability.allow_self,
        };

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
            let extent = Extent::of(
                value(Fact::Radius, &area.radius)?,
                value(Fact::MostTargets, &area.max_targets)?,
            );
            let site = &Site {
                choice: &area.choice,
                extent,
                chooser,
                source: origin,
                aim: centre,
                target,
                cause: &cause,
                lets: &[],
            };
            let picked = tx.pick(site, &|row| self.is_eligible(ability, effects, row))?;
            picked.first().inspect(|row| tx.note_aim(**row, centre));
            delivery.sample_for_each(tx, (&picked, site.centre()), effects);
        } else {
            let target = target.ok_or(Code::TargetRequired)?;
            let is_itself = target.id() == source_id && !ability.allow_self;
            if !rules.template_of(*target).is_targetable || landing.respects_affects && is_itself {
                return Err(Fault::from(Code::InvalidTarget).of(Subject::Target));
            }
            if landing.respects_affects && !chooser.admits(target.id(), target.team()) {
                return Err(Fault::from(Code::WrongTeam).of(Subject::Target));
            }
            tx.note_aim(target, centre);
            delivery.sample_for_target(tx, target, effects)?;
        }
        delivery.apply(tx, &mut outcome).map(|()| outcome)
    }
}

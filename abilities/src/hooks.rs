//! How the gates reach the host's extensions.

use abilium_core::{AbilityId, CastId, ExtensionId, ParameterId, Position, Refusal, Time};
use abilium_effects::{Parameters, Rules, Surroundings};
use abilium_storage::{Population, Rows};
use hecs::Entity;

use crate::aim::{Aim, Pass};
use crate::plan::Plan;
use crate::program::AbilityPrograms;

/// What the gates can see.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub rules: &'a Rules,
    pub programs: &'a AbilityPrograms,
    pub rows: Rows<'a>,
    pub population: &'a Population,
    pub now: Time,
}

impl<'a> Scene<'a> {
    #[inline(always)]
    pub(crate) fn surroundings(&self) -> Surroundings<'a> {
        Surroundings { now: self.now, population: Some(self.population), rows: Some(self.rows) }
    }
}

/// The activation or channel pulse that an extension is asked about.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Attempt<'a> {
    /// The ability.
    pub ability: AbilityId,
    /// Who is using it.
    pub source: Entity,
    /// Its target, which exists.
    pub target: Option<Entity>,
    /// The point that it is aimed at.
    pub point: Option<Position>,
    /// The cast or channel, if that has already begun.
    pub cast: Option<CastId>,
    /// The number of the channel's pulse, from 1; `None` for the activation itself.
    pub pulse: Option<u32>,
    pub(crate) parameters: &'a Parameters,
    rules: &'a Rules,
}

impl<'a> Attempt<'a> {
    pub(crate) fn of(aim: &Aim<'a, '_>, rules: &'a Rules) -> Self {
        let (cast, pulse) = match aim.pass {
            Pass::Start => (None, None),
            Pass::CastEnd(cast) => (Some(cast), None),
            Pass::Pulse(cast, pulse) => (Some(cast), Some(pulse)),
        };
        let (source, target) = (aim.source.entity(), aim.target.map(|it| it.entity()));
        let (point, parameters) = (aim.activation.point, aim.parameters);
        Self { ability: aim.ability.id, source, target, point, cast, pulse, parameters, rules }
    }

    /// A parameter's value: the activation's, or else the ability's default.
    pub fn parameter(&self, name: ParameterId) -> Option<f64> {
        let name = self.rules.current(name);
        self.parameters.iter().find(|(other, _)| *other == name).map(|(_, value)| *value)
    }
}

/// Calls the host's extensions. None of them is called once a transaction has begun to write.
pub trait Hooks: Sync {
    fn policy(
        &self,
        id: ExtensionId,
        scene: &Scene<'_>,
        attempt: &Attempt<'_>,
    ) -> Result<(), Refusal>;
    fn condition(
        &self,
        id: ExtensionId,
        scene: &Scene<'_>,
        attempt: &Attempt<'_>,
    ) -> Result<(), Refusal>;
    fn plan(
        &self,
        id: ExtensionId,
        scene: &Scene<'_>,
        attempt: &Attempt<'_>,
    ) -> Result<Plan, Refusal>;
}

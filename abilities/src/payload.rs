//! Target effects that the host carries and lands later: projectiles, traps, delayed strikes.

use abilium_core::catalog::Ability;
use abilium_core::formula::{Fact, Input};
use abilium_core::{AbilityId, Catalog, Code, Id, ParameterId, Position, StableId, Team};
use abilium_effects::{Fault, Inputs, Parameters, Rules};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::aim::Aim;
use crate::gates::Gates;
use crate::parameters::ParameterList;

/// The target effects of an ability with `deliver = "host"`, with all that they need of the source.
///
/// It holds hashes of names and no handles, so it can go in the host's saves and outlive its caster.
///
/// Take it from `Runtime::drain_payloads`, ask `Catalog::ability_of` what it is, and end its flight
/// with `Edit::land`. With serde it carries a format number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Payload {
    format: Format,
    ability: u64,
    source: StableId,
    pub(crate) team: Team,
    origin: Position,
    target: Option<StableId>,
    point: Option<Position>,
    captures: SmallVec<[(u64, f64); 4]>,
    parameters: SmallVec<[(u64, f64); 2]>,
}

/// Comes first in a saved payload, so that a later release can tell how the rest is laid out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Format {
    V1,
}

fn key<I: Id>(catalog: &Catalog, id: I) -> u64 {
    catalog.names_of::<I>().key(id.index())
}

fn find<I: Id>(catalog: &Catalog, key: u64) -> Option<I> {
    catalog.names_of::<I>().find_key(key).map(|index| catalog.id(index))
}

/// Tells apart the inputs that share a name.
fn input_key(catalog: &Catalog, input: Input) -> u64 {
    let name = match input {
        Input::Attribute(_, id)
        | Input::Scoped(_, id, _)
        | Input::Base(_, id)
        | Input::Owner(id, _) => key(catalog, id),
        Input::Summons(_, template) => key(catalog, template),
        Input::Has(_, query) | Input::Casting(_, query) => key(catalog, query.tag),
        Input::Stacks(_, effect) | Input::Held(_, _, effect, _) => key(catalog, effect),
        Input::Parameter(_) | Input::OuterLet(_) | Input::Cause(_) | Input::Fact(_) => 0,
    };
    name.wrapping_add(input.sort().into()).wrapping_add(catalog.context_key(input).rotate_left(1))
}

impl Payload {
    /// Who launched it.
    pub fn source(&self) -> StableId {
        self.source
    }

    /// Where the source stood.
    pub fn origin(&self) -> Position {
        self.origin
    }

    /// The entity that it was aimed at.
    pub fn target(&self) -> Option<StableId> {
        self.target
    }

    /// The point that it was aimed at.
    pub fn point(&self) -> Option<Position> {
        self.point
    }

    #[doc(hidden)]
    pub fn ability_in(&self, catalog: &Catalog) -> Option<AbilityId> {
        find(catalog, self.ability)
    }

    pub(crate) fn capture(
        gates: &Gates<'_>,
        aim: &Aim<'_, '_>,
        parameters: &Parameters,
    ) -> Result<Self, Fault> {
        let (rules, source, area) =
            (gates.scene.rules, aim.source, gates.area(aim)?.unwrap_or_default());
        let (ability, inputs) = (
            &rules[aim.ability.id],
            Inputs::of(source, aim.ability.id, &[], gates.scene.surroundings()),
        );
        let capture = |input: &Input| {
            let value = match input {
                Input::Fact(Fact::Radius) => area[0],
                Input::Fact(Fact::MostTargets) => area[1],
                _ => inputs.read(rules, *input)?,
            };
            Ok((input_key(rules, *input), value))
        };
        Ok(Self {
            format: Format::V1,
            ability: key(rules, ability.id),
            source: source.id(),
            team: source.team(),
            origin: source.position(),
            target: aim.target.map(|row| row.id()),
            point: aim.activation.point,
            captures: ability
                .payload
                .iter()
                .flatten()
                .map(capture)
                .collect::<Result<_, Fault>>()?,
            parameters: parameters
                .iter()
                .map(|(name, value)| (key(rules, *name), *value))
                .collect(),
        })
    }

    /// The captured values of `inputs`. One that a patch has added since is read from the source as it is,
    /// or left out if it is about the area.
    pub(crate) fn known(
        &self,
        rules: &Rules,
        live: &Inputs<'_>,
        inputs: &[Input],
    ) -> Result<SmallVec<[(Input, f64); 8]>, Fault> {
        let value = |&input: &Input| match self
            .captures
            .iter()
            .find(|it| it.0 == input_key(rules, input))
        {
            Some((_, value)) if value.is_finite() => Some(Ok((input, *value))),
            Some(_) => Some(Err(Code::NotFinite.into())),
            None => input.subject().map(|_| live.read(rules, input).map(|value| (input, value))),
        };
        inputs.iter().filter_map(value).collect()
    }

    pub(crate) fn parameters(&self, catalog: &Catalog, ability: &Ability) -> ParameterList {
        let carried = self
            .parameters
            .iter()
            .filter_map(|(key, value)| Some((find::<ParameterId>(catalog, *key)?, *value)));
        ability.parameters.iter().copied().chain(carried).collect()
    }
}

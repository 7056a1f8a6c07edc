//! Target effects that the host carries and lands later: projectiles, traps, delayed strikes.

use abilium_core::catalog::Ability;
use abilium_core::formula::Input;
use abilium_core::{AbilityId, Catalog, Code, Id, ParameterId, Position, Refusal, StableId, Team};
use abilium_effects::recipients::{Chooser, Picked};
use abilium_effects::{Cause, Frozen, Inputs, Memory, Transaction};
use abilium_storage::Store;
use hecs::Entity;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::commit::Cleared;
use crate::delivery::{Delivery, Recipients};
use crate::targets::pick_in_area;
use crate::{Outcome, ParameterList};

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
    team: Team,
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

fn key<I: Id>(catalog: &Catalog, id: I) -> u64 {
    catalog.names_of::<I>().key(id.index())
}

fn find<I: Id>(catalog: &Catalog, key: u64) -> Option<I> {
    catalog.names_of::<I>().find_key(key).map(|index| catalog.id(index))
}

/// Tells apart an attribute, a tag and an effect that share a name.
fn input_key(catalog: &Catalog, input: Input) -> u64 {
    match input {
        Input::Attribute(_, attribute) => key(catalog, attribute),
        Input::Has(_, query) => key(catalog, query.tag).wrapping_add(1),
        Input::Stacks(_, effect) => key(catalog, effect).wrapping_add(2),
        Input::Parameter(_) | Input::OuterLet(_) => 0,
    }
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
        rules: &abilium_effects::Rules,
        cleared: &Cleared<'_, '_>,
        inputs: &[Input],
    ) -> Result<Self, Refusal> {
        let (source, reader) = (cleared.source, cleared.cause.inputs(rules, None));
        let captures =
            inputs.iter().map(|input| Ok((input_key(rules, *input), reader.read(*input)?)));
        let mut parameters: ParameterList = cleared.cause.parameters().iter().copied().collect();
        if let Some(plan) = cleared.plan {
            plan.parameters
                .checked(rules)?
                .iter()
                .for_each(|(name, value)| parameters.set(*name, *value));
        }
        Ok(Self {
            format: Format::V1,
            ability: key(rules, cleared.aim.ability.id),
            source: source.id(),
            team: source.team(),
            origin: source.position(),
            target: cleared.target.map(|row| row.id()),
            point: cleared.aim.point,
            captures: captures.collect::<Result<_, Refusal>>()?,
            parameters: parameters
                .checked(rules)?
                .iter()
                .map(|(name, value)| (key(rules, *name), *value))
                .collect(),
        })
    }

    /// The captured values of `inputs`. One that a patch has added since is read from the source as it is.
    fn values(&self, live: &Inputs<'_>, inputs: &[Input]) -> Result<SmallVec<[f64; 8]>, Refusal> {
        let value = |input: &Input| match self
            .captures
            .iter()
            .find(|(key, _)| *key == input_key(live.rules, *input))
        {
            Some((_, value)) if value.is_finite() => Ok(*value),
            Some(_) => Err(Code::NotFinite.into()),
            None => live.read(*input),
        };
        inputs.iter().map(value).collect()
    }

    fn parameters(&self, catalog: &Catalog, ability: &Ability) -> ParameterList {
        let carried = self
            .parameters
            .iter()
            .filter_map(|(key, value)| Some((find::<ParameterId>(catalog, *key)?, *value)));
        ability.parameters.iter().copied().chain(carried).collect()
    }
}

/// Applies a payload's effects.
pub fn land<'s>(
    tx: &mut Transaction<'s>,
    store: &'s Store<'s>,
    payload: &Payload,
    impact: Impact,
) -> Result<Outcome, Refusal> {
    let rules = tx.rules;
    let ability = &rules[payload.ability_in(rules).ok_or(Code::ForeignId)?];
    let inputs = ability.payload.as_deref().ok_or(Code::ForeignId)?;
    let (target, centre) = match impact {
        Impact::Entity(entity) => store
            .get_mut(entity)
            .map(|row| (Some(row), row.position()))
            .ok_or(Code::InvalidTarget)?,
        Impact::Point(point) => (None, point),
    };
    if !centre.is_finite() || !payload.origin.is_finite() {
        return Err(Code::NotFinite.into());
    }
    let source = tx.find(payload.source);
    let live = Inputs {
        rules,
        source: source.as_deref().copied(),
        target: None,
        memory: Memory::of(&[]),
        frozen: Frozen::Nothing,
    };
    let (values, parameters) = (payload.values(&live, inputs)?, payload.parameters(rules, ability));
    let cause = Cause {
        source,
        source_id: payload.source,
        ability: Some(ability.id),
        origin: Some(payload.origin),
        memory: Memory::Given { parameters: parameters.checked(rules)?, inputs, values: &values },
        frozen: Frozen::Source,
    };
    let (on_target, mut picked) = (&ability.effects.on_target[..], Picked::new());
    let recipients = if ability.area.is_some() {
        let chooser = Chooser {
            id: payload.source,
            team: payload.team,
            affects: ability.affects,
            includes_self: ability.allow_self,
        };
        pick_in_area(
            (rules, store, tx.population),
            (ability, on_target),
            (chooser, centre, target.map(|row| *row)),
            &mut picked,
        );
        Recipients::Many(&picked)
    } else {
        Recipients::One(target.ok_or(Code::TargetRequired)?)
    };
    let mut outcome = Outcome::done();
    Delivery { ability: ability.id, cause: &cause, own: None, on_target, recipients }.deliver(
        tx,
        &mut outcome,
        |_| Ok(()),
    )?;
    Ok(outcome)
}

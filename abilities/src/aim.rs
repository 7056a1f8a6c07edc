//! An activation with its handles looked up.

use abilium_core::{CastId, Code, Position, Subject};
use abilium_effects::{Fault, Parameters, Reasons};
use abilium_storage::Row;
use hecs::Entity;

use crate::activation::Activation;
use crate::parameters::Merged;
use crate::program::{AbilityProgram, AbilityPrograms, Touches};

/// Why the gates are being passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pass {
    Start,
    CastEnd(CastId),
    /// With the pulse's number, from 1.
    Pulse(CastId, u32),
}

/// Who uses which ability on whom.
pub(crate) struct Aim<'a, 's> {
    pub ability: &'s AbilityProgram,
    pub activation: &'a Activation,
    pub source: Row<'s>,
    pub target: Option<Row<'s>>,
    /// Whether it names a target that does not exist.
    pub is_target_gone: bool,
    /// With the ability's defaults.
    pub parameters: &'a Parameters,
    pub pass: Pass,
}

/// An ability, its source, and its target if it has one: `Some(None)` if that is gone.
type Parties<'p, R> = (&'p AbilityProgram, R, Option<Option<R>>);

/// Looks an activation's parties up. Refuses a stale source, and whatever in the activation is not
/// valid in itself.
#[inline(always)]
pub(crate) fn parties<'p, R>(
    (programs, reasons): (&'p AbilityPrograms, Reasons<'_>),
    source: Entity,
    activation: &Activation,
    find: impl Fn(Entity, Subject, Touches) -> Option<R>,
) -> Result<Parties<'p, R>, Fault> {
    let ability = programs.get(activation.ability);
    let touches = ability.map(|it| it.touches).unwrap_or_default();
    // The target first: it is the likelier to miss the cache, so its loads should start soonest.
    let target = activation.target.map(
        #[inline(always)]
        |it| find(it, Subject::Target, touches),
    );
    let source = find(source, Subject::Source, touches)
        .ok_or_else(|| Fault::from(Code::InvalidEntity).of(Subject::Source))?;
    let ability = ability.ok_or(Code::ForeignId)?;
    if activation.point.is_some_and(|point| !point.is_finite()) {
        return Err(Code::NotFinite.into());
    }
    activation.parameters.checked(reasons)?;
    let first_listed =
        || activation.listed.iter().flatten().find_map(|it| find(*it, Subject::Target, touches));
    let target = match target {
        None if ability.needs_target => first_listed().map(Some),
        _ => target.filter(|_| ability.takes_target),
    };
    Ok((ability, source, target))
}

impl<'a, 's: 'a> Aim<'a, 's> {
    #[inline(always)]
    pub fn new(
        activation: &'a Activation,
        (ability, source, target): Parties<'s, Row<'s>>,
        pass: Pass,
    ) -> Self {
        let (is_target_gone, parameters) = (matches!(target, Some(None)), &ability.parameters);
        Self {
            ability,
            activation,
            source,
            target: target.flatten(),
            is_target_gone,
            parameters,
            pass,
        }
    }

    /// Puts the activation's parameters on top of the ability's.
    #[inline(always)]
    pub fn take_parameters(
        &mut self,
        merged: &'a mut Merged,
        reasons: Reasons<'_>,
    ) -> Result<(), Fault> {
        self.activation
            .parameters
            .over(self.parameters, merged, reasons)
            .map(|it| self.parameters = it)
    }

    /// Where an area lies: around the target, the point, or else the source.
    #[inline(always)]
    pub fn centre(&self) -> Position {
        match self.target {
            Some(target) => target.position(),
            None => self.activation.point.unwrap_or_else(|| self.source.position()),
        }
    }
}

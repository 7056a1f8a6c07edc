//! What an ability's own formulas come to for one source.

use abilium_core::{AttributeId, Subject, Time};
use abilium_effects::programs::{AreaProgram, Expression};
use abilium_effects::recipients::Extent;
use abilium_effects::{Circumstances, Fault, Inputs};
use hecs::Entity;
use smallvec::SmallVec;

use crate::activation::Activation;
use crate::aim::Aim;
use crate::cooldowns::span;
use crate::gates::Gates;
use crate::program::Timer;

/// What an ability costs, takes and reaches for one source now. Given by `View::terms`.
#[derive(Clone, Debug, PartialEq)]
pub struct AbilityTerms {
    costs: SmallVec<[(AttributeId, f64); 4]>,
    cast: Time,
    cooldown: Time,
    group_cooldown: Time,
    range: Option<f64>,
    area: Option<(f64, u16)>,
}

impl AbilityTerms {
    /// Each attribute that it is paid from, with the amount, in authored order.
    pub fn costs(&self) -> &[(AttributeId, f64)] {
        &self.costs
    }

    /// Its cast time, or the `min` of its hold; zero if it has neither.
    pub fn cast(&self) -> Time {
        self.cast
    }

    /// The cooldown that it would start; zero if it has none.
    pub fn cooldown(&self) -> Time {
        self.cooldown
    }

    /// How long it would hold up its group; zero if it has none.
    pub fn group_cooldown(&self) -> Time {
        self.group_cooldown
    }

    /// The greatest distance to the target, if it has a `range`.
    pub fn range(&self) -> Option<f64> {
        self.range
    }

    /// The radius of its area, if it has one. A negative radius reaches nobody.
    pub fn area_radius(&self) -> Option<f64> {
        self.area.map(|(radius, _)| radius)
    }

    /// The most recipients of its area, if it has one.
    pub fn max_targets(&self) -> Option<usize> {
        self.area.map(|(_, most)| most.into())
    }
}

impl<'a> Gates<'a> {
    /// What formulas read when the target may not have been chosen yet.
    pub(crate) fn inputs_with_defaults<'w>(&self, aim: &Aim<'w, 'w>) -> Inputs<'w>
    where
        'a: 'w,
    {
        let circumstances =
            const { &Circumstances { defaulted: Some(Subject::Target), ..Circumstances::PLAIN } };
        Inputs {
            circumstances,
            ..Inputs::of(aim.source, aim.ability.id, aim.parameters, self.scene.surroundings())
        }
    }

    pub fn terms(&self, source: Entity, activation: &Activation) -> Result<AbilityTerms, Fault> {
        self.with_aim(source, activation, |mut aim, merged| {
            aim.take_parameters(merged, self.reasons)?;
            let (ability, inputs) = (aim.ability, self.inputs_with_defaults(&aim));
            let value =
                |formula: &Expression| inputs.evaluate(self.scene.rules, formula, aim.target);
            let time = |timer: Option<&Timer>| match timer {
                None => Ok(Time::ZERO),
                Some(Timer::Fixed(time)) => Ok(*time),
                Some(Timer::Seconds(seconds)) => value(seconds).map(span),
            };
            let costs =
                ability.costs.iter().map(|(attribute, amount)| Ok((attribute.id, value(amount)?)));
            let extent = |it: &AreaProgram| {
                Ok::<_, Fault>(Extent::of(value(&it.radius)?, value(&it.max_targets)?))
            };
            Ok(AbilityTerms {
                costs: costs.collect::<Result<_, Fault>>()?,
                cast: time(ability.hold.as_ref().or(ability.cast.as_ref()))?,
                cooldown: ability.clock.whole(time(ability.cooldown.as_ref())?),
                group_cooldown: time(ability.group.as_ref().map(|it| &it.cooldown))?,
                range: ability.range.as_ref().map(value).transpose()?,
                area: ability
                    .area
                    .as_deref()
                    .map(extent)
                    .transpose()?
                    .map(|it| (it.radius, it.max_targets)),
            })
        })
    }
}

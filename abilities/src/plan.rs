//! Effects that the host chooses at the moment of an activation or a channel's pulse.

use abilium_core::catalog::{EffectLists, Listed};
use abilium_core::{Code, EffectId, ParameterId, Refusal, Subject, limits};
use abilium_effects::Reasons;
use smallvec::SmallVec;

use crate::aim::{Aim, Pass};
use crate::parameters::{Merged, ParameterList};

type List = SmallVec<[Listed; 4]>;

/// Effects to add to an ability's own, or to use in their place.
///
/// Each list may come to 32 effects, the ability's own included. For a channel's pulse they must be
/// instant. Target effects need an ability that has a target or an area, and that the host does not deliver.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Plan {
    replaces: bool,
    pub(crate) on_self: List,
    pub(crate) on_target: List,
    pub(crate) parameters: ParameterList,
}

impl Plan {
    /// With today's ids for any from before a patch.
    #[doc(hidden)]
    pub fn current(mut self, rules: &abilium_effects::Rules) -> Self {
        if !rules.lineage.is_empty() {
            self.on_self
                .iter_mut()
                .chain(&mut self.on_target)
                .for_each(|it| it.effect = rules.current(it.effect));
            self.parameters = self.parameters.current(rules);
        }
        self
    }

    /// A plan whose effects follow the ability's own.
    pub fn append() -> Self {
        Self::default()
    }

    /// A plan whose effects are the only ones.
    pub fn replace() -> Self {
        Self { replaces: true, ..Self::default() }
    }

    /// Adds an effect on the source.
    pub fn on_self(mut self, effect: EffectId) -> Self {
        self.on_self.push(Listed { effect, optional: false, entry: None });
        self
    }

    /// Adds an effect on the target, or on each of those in the area.
    pub fn on_target(mut self, effect: EffectId) -> Self {
        self.on_target.push(Listed { effect, optional: false, entry: None });
        self
    }

    /// Overrides or adds a parameter, for all of the effects.
    pub fn with(mut self, parameter: ParameterId, value: f64) -> Self {
        self.parameters.set(parameter, value);
        self
    }

    /// Validates the plan, and makes its lists and its parameters the complete ones.
    pub(crate) fn complete(
        &mut self,
        reasons: Reasons<'_>,
        aim: &Aim<'_, '_>,
        own: &EffectLists,
    ) -> Result<(), Refusal> {
        let (rules, is_pulse) = (reasons.catalog, matches!(aim.pass, Pass::Pulse(..)));
        let fails = |reason| Refusal::from(Code::PlanFailed).because(reason);
        self.parameters.checked(reasons).map_err(|_| fails("its parameters are not valid"))?;
        let has_recipients =
            aim.target.is_some() || aim.ability.area.is_some() || aim.activation.listed.is_some();
        if !self.on_target.is_empty() && !has_recipients {
            return Err(fails("it has target effects, and the ability has no target"));
        }
        if !is_pulse
            && aim.ability.is_delivered_by_host
            && (self.replaces || !self.on_target.is_empty())
        {
            return Err(fails("it changes target effects that the host delivers"));
        }
        let lists = [
            (Subject::Source, &mut self.on_self, &own.on_self),
            (Subject::Target, &mut self.on_target, &own.on_target),
        ];
        for (subject, list, own) in lists {
            for (position, listed) in list.iter().enumerate() {
                if !rules.owns(listed.effect) {
                    return Err(fails("it names an effect of another catalog")
                        .of(subject)
                        .at(position));
                }
                if is_pulse && rules[listed.effect].instant().is_none() {
                    return Err(fails("a pulse takes instant effects only")
                        .of(subject)
                        .at(position)
                        .in_effect(listed.effect));
                }
            }
            if !self.replaces {
                list.insert_from_slice(0, own);
            }
            if list.len() > limits::LISTED_EFFECTS {
                let refusal = fails("it has too many effects").of(subject);
                return Err(refusal.comparing(list.len() as f64, limits::LISTED_EFFECTS as f64));
            }
        }
        let mut merged = Merged::new();
        let all = self.parameters.over(aim.parameters, &mut merged, reasons);
        self.parameters = all.map_err(|fault| reasons.refusal(fault))?.iter().copied().collect();
        Ok(())
    }
}

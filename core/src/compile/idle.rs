//! Warns of keys that other keys leave with nothing to do.

use super::Compiler;
use super::problem::At;
use crate::catalog::Domain;
use crate::formula::Formula;
use crate::{AbilityId, AttributeId, EffectId, Time};

impl<'d> Compiler<'d> {
    pub(super) fn warn_of_idle_keys(&mut self) {
        self.warn_of_idle_defaults();
        for id in self.catalog.ids::<EffectId>() {
            let Some(it) = self.catalog[id].persistent() else { continue };
            if !it.on_expire.is_empty() && it.duration.is_none() && !it.can_be_timed {
                let at = self.authored(id, &self.definitions.effect.0).1.key("on_expire");
                self.warn(at.name(), "`on_expire` never runs, because `duration` is `inf`");
                continue;
            }
            // New stacks can keep an instance going until its period ends.
            if it.stacking.is_none() && !it.pulse_on_apply && !it.partial_pulse && !it.can_be_moved
            {
                let spans = constants(it.period.as_ref(), it.duration.as_ref());
                self.warn_of_long_period(spans, self.authored(id, &self.definitions.effect.0).1);
            }
        }
        for id in self.catalog.ids::<AbilityId>() {
            let Some(it) = &self.catalog[id].channel else { continue };
            let spans = constants(Some(&it.period), Some(&it.duration));
            let at = self.authored(id, &self.definitions.ability.0).1;
            self.warn_of_long_period(spans, at.key("channel"));
        }
    }

    fn warn_of_idle_defaults(&mut self) {
        // An entity without the attribute's domain reads the default in place of the formula.
        let fragments = || self.catalog.templates.iter().map(|template| template.fragments);
        let (combat, support) = (fragments().all(|it| it.combat), fragments().all(|it| it.support));
        for id in self.catalog.ids::<AttributeId>() {
            let (it, at) = self.authored(id, &self.definitions.attribute.0);
            let everyone_has_it = match self.catalog[id].domain {
                Domain::Vital => true,
                Domain::Combat => combat,
                Domain::Support => support,
            };
            if it.default.is_some() && it.formula.is_some() && everyone_has_it {
                let message = "`default` does nothing, because `formula` gives the base";
                self.warn(at.key("default").name(), message);
            }
        }
    }

    fn warn_of_long_period(&mut self, spans: Option<(f64, f64)>, at: At<'d>) {
        if let Some((period, duration)) = spans
            && Time::from_seconds(period) > Time::from_seconds(duration)
        {
            let why = format!("{period} s is longer than the `duration` of {duration} s");
            self.warn(at.key("period"), format!("no `period` ever ends, because {why}"));
        }
    }
}

fn constants(period: Option<&Formula>, duration: Option<&Formula>) -> Option<(f64, f64)> {
    period?.constant().zip(duration?.constant())
}

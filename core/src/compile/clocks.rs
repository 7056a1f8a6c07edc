//! Clocks, which are declared by being mentioned.

use std::collections::{BTreeMap, HashSet};

use super::Compiler;
use super::lookup::{entries, items};
use super::problem::At;
use crate::catalog::Clock;
use crate::definitions::value::PulseForm;
use crate::{limits, name_key};

impl<'d> Compiler<'d> {
    pub(super) fn declare_clocks(&mut self) {
        let (mut counted, mut ticked) = (Vec::new(), Vec::new());
        for (_, effect, at) in entries(&self.definitions.effect.0, At::ROOT.key("effects")) {
            counted.extend(effect.clock.as_ref().map(|name| (name, at.key("clock"))));
            ticked.extend(items(&effect.tick, at.key("tick")));
            if let Some(PulseForm::Inline(pulse)) = effect.pulse.as_ref().map(|it| &it.0) {
                ticked.extend(items(&pulse.tick, at.key("pulse").key("tick")));
            }
        }
        for (_, ability, at) in entries(&self.definitions.ability.0, At::ROOT.key("abilities")) {
            counted.extend(ability.clock.as_ref().map(|name| (name, at.key("clock"))));
        }
        let mut sorted = BTreeMap::new();
        for &(name, at) in ticked.iter().chain(&counted) {
            let Some(name) = self.check_name("clock", name, at) else { continue };
            if sorted.len() == limits::DEFINITIONS {
                self.error(at, "one clock too many: the limit is 65,535");
                break;
            }
            sorted.entry(name.to_ascii_lowercase()).or_insert_with(|| name.to_owned());
        }
        self.catalog.clocks = sorted.into_values().collect();

        let names = || ticked.iter().map(|it| it.0.trim());
        let mut known: HashSet<_> = names().map(name_key).collect();
        for (name, at) in counted.into_iter().map(|(name, at)| (name.trim(), at)) {
            if self.catalog.clock_named(name).is_some() && known.insert(name_key(name)) {
                let meant = self.speller.nearest(name, names()).map(str::to_owned);
                let remedy = "name it in the `tick` of an instant effect";
                self.warn(at, format!("nothing ticks the clock `{name}`; {remedy}")).suggest(meant);
            }
        }
    }

    pub(super) fn clock(&self, name: Option<&String>) -> Clock {
        name.and_then(|name| self.catalog.clock_named(name)).unwrap_or(Clock::Seconds)
    }

    pub(super) fn ticks(&mut self, names: &'d [String], at: At<'d>) -> Vec<Clock> {
        self.at_most(names.len(), limits::ENTRIES, "clocks", at);
        let mut seen = HashSet::new();
        let clock = |(name, at): (&String, _)| {
            self.once(&mut seen, name, at)?;
            self.catalog.clock_named(name)
        };
        items(names, at).filter_map(clock).collect()
    }
}

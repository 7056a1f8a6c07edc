//! What an instance remembers, matched by name with what its effect needs today.

use abilium_core::catalog::{Modifier, Persistent};
use abilium_core::formula::{Formula, Input};
use abilium_core::{ParameterId, Subject, Time, limits};
use abilium_effects::context::{Tail, Words};
use abilium_effects::programs::duration_from;
use smallvec::SmallVec;

use super::{Job, Outcome};
use crate::snapshot::Name;
use crate::snapshot::record::{Capture, Contribution, Instance};

/// Why no context can be made.
type Lack = &'static str;

/// The first entry of `list` that is `wanted` and is not yet marked in `used`. It marks it.
fn claim<'l, T>(list: &'l [T], used: &mut u32, wanted: impl Fn(&T) -> bool) -> Option<&'l T> {
    let position = (0..list.len()).find(|&at| *used & 1 << at == 0 && wanted(&list[at]))?;
    *used |= 1 << position;
    Some(&list[position])
}

fn finite_constant(formula: &Formula) -> Option<f64> {
    formula.constant().filter(|value| value.is_finite())
}

impl Job<'_, '_> {
    /// Fills `words`, and returns how many parameters they hold.
    pub(super) fn context(
        &mut self,
        effect: &Persistent,
        saved: &Instance,
        words: &mut Words,
    ) -> Outcome<Result<u8, Lack>> {
        if !self.magnitudes(effect, saved, words)? {
            return Ok(Err("it has a new modifier, whose magnitude was never worked out"));
        }
        for input in &effect.captures {
            let found = saved.captures.iter().find(|it| self.is_capture(it.0, effect, *input));
            let Some((_, value)) = found else {
                return Ok(Err("it reads a value that was not captured"));
            };
            words.push(value.to_bits());
        }
        let parameters = self.parameters(&saved.parameters);
        if !effect.later_parameters.iter().all(|id| parameters.iter().any(|it| it.0 == *id)) {
            return Ok(Err("it reads a parameter that was not given"));
        }
        let Some(duration) = self.stack_duration(effect, saved)? else {
            return Ok(Err("its stacks now expire one by one, and their duration is not known"));
        };
        let (pool, origin) = (saved.shield.unwrap_or_default(), saved.origin);
        let triggers_ready = self.triggers_ready(effect, saved);
        let tail = Tail { pool, duration, triggers_ready, origin, parameters: &parameters };
        tail.append_to(words, self.rules, effect.id);
        Ok(Ok(parameters.len() as u8))
    }

    /// Returns false if one cannot be had.
    fn magnitudes(
        &mut self,
        effect: &Persistent,
        saved: &Instance,
        words: &mut Words,
    ) -> Outcome<bool> {
        let mut used = 0;
        for modifier in &effect.modifiers {
            let found = claim(&saved.contributions, &mut used, |it| self.is_of(it, modifier));
            let magnitude = match found {
                Some(contribution) => Some(contribution.magnitude.unwrap_or(0.0)),
                None if modifier.live => Some(0.0),
                None => finite_constant(&modifier.magnitude),
            };
            let Some(mut magnitude) = magnitude else { return Ok(false) };
            let today = finite_constant(&modifier.magnitude).filter(|_| !modifier.live);
            if let Some(today) = today.filter(|today| *today != magnitude) {
                let (name, adopts) = (self.rules.name(effect.id), self.options.adopts);
                let outcome = if adopts { "adopted" } else { "not adopted" };
                self.findings.notices.push(format!(
                    "effect `{name}` modified by {magnitude}, and now does by {today} ({outcome})"
                ));
                magnitude = if adopts { today } else { magnitude };
            }
            words.push(magnitude.to_bits());
        }
        let matched = used.count_ones() as usize;
        if matched < effect.modifiers.len().max(saved.contributions.len()) {
            self.reset(saved, "it has other modifiers now")?;
        }
        Ok(true)
    }

    fn is_of(&self, saved: &Contribution, modifier: &Modifier) -> bool {
        self.names.find(saved.attribute) == Some(modifier.attribute)
            && saved.operation == modifier.operation.into()
            && saved.magnitude.is_none() == modifier.live
    }

    fn is_capture(&self, saved: Capture, effect: &Persistent, input: Input) -> bool {
        let (subject, name) = match saved {
            Capture::Source(name) => (Some(Subject::Source), name),
            Capture::Target(name) => (Some(Subject::Target), name),
            Capture::Let(name) => (None, name),
        };
        subject == input.subject()
            && match input {
                Input::Attribute(_, attribute) => self.names.find(name) == Some(attribute),
                Input::Has(_, query) => self.names.find(name) == Some(query.tag),
                Input::Stacks(_, effect) => self.names.find(name) == Some(effect),
                Input::OuterLet(position) => {
                    let today = &effect.lets[usize::from(position)].name;
                    today.eq_ignore_ascii_case(self.names.text(name))
                }
                Input::Parameter(_) => false,
            }
    }

    /// In the order of their ids. One that the content no longer mentions has no reader, and goes.
    pub(super) fn parameters(&self, saved: &[(Name, f64)]) -> SmallVec<[(ParameterId, f64); 8]> {
        let known =
            saved.iter().filter_map(|(name, value)| Some((self.names.find(*name)?, *value)));
        let mut parameters: SmallVec<[(ParameterId, f64); 8]> = known.collect();
        parameters.sort_by_key(|(id, _)| *id);
        parameters.dedup_by_key(|(id, _)| *id);
        parameters
    }

    fn stack_duration(&mut self, effect: &Persistent, saved: &Instance) -> Outcome<Option<Time>> {
        if !effect.stacking.is_some_and(|rule| rule.expires_one_by_one) {
            return Ok(Some(Time::ZERO));
        }
        if saved.stack_duration.is_some() {
            return Ok(saved.stack_duration);
        }
        self.reset(saved, "its stacks now expire one by one")?;
        Ok(effect
            .duration
            .as_ref()
            .map_or(Some(Time::FOREVER), |duration| duration_from(finite_constant(duration)?)))
    }

    /// A trigger that is new starts ready.
    fn triggers_ready(&self, effect: &Persistent, saved: &Instance) -> [Time; limits::TRIGGERS] {
        let (mut ready, mut used) = ([self.reached; limits::TRIGGERS], 0);
        for (trigger, ready) in effect.triggers.iter().zip(&mut ready) {
            let is_it = |(name, _): &(Name, Time)| self.names.find(*name) == Some(trigger.apply);
            if trigger.cooldown > Time::ZERO
                && let Some((_, left)) = claim(&saved.triggers, &mut used, is_it)
            {
                *ready = self.tx.now + *left;
            }
        }
        ready
    }
}

//! What an instance remembers, matched by name with what its effect needs today.

use abilium_core::catalog::{Clock, Expiry, Modifier, Persistent, TriggerTime};
use abilium_core::formula::{Fact, Formula, Input};
use abilium_core::{ParameterId, Subject, Time};
use abilium_effects::context::{Tail, Words};
use abilium_effects::programs::duration_from;
use smallvec::SmallVec;

use super::{Job, Outcome};
use crate::snapshot::Name;
use crate::snapshot::capture::{is_told_by_name, known_by};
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
            let Some(value) = self.captured(effect, saved, *input) else {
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

        // Where the save does not say, the effect did, or else it starts from what is left.
        let constant = effect.duration.as_ref().and_then(finite_constant).and_then(duration_from);
        let left =
            saved.expires.unwrap_or(Time::FOREVER).max(constant.unwrap_or(Time::from_ticks(1)));
        let [duration, length] =
            [duration, saved.length.unwrap_or(left)].map(|it| effect.clock.whole(it));
        let tail = Tail { pool, duration, length, origin, parameters: &parameters };
        tail.append_to(words, self.rules, effect.id, self.trigger_times(effect, saved));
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

    fn captured(&self, effect: &Persistent, saved: &Instance, input: Input) -> Option<f64> {
        let find = |is_it: &dyn Fn(Capture) -> bool| {
            saved.captures.iter().find(|it| is_it(it.0)).map(|it| it.1)
        };
        let exact = find(&|capture| self.is_capture(capture, effect, input));
        exact.or_else(|| match input {
            // A patch has added modifiers with `for`, removed them, or changed the context.
            Input::Attribute(subject, id) | Input::Scoped(subject, id, _) => {
                find(&|capture| match capture {
                    Capture::Term { sort, of_source, name, .. } => {
                        Input::SCOPED_SORTS.contains(&sort)
                            && of_source == (subject == Subject::Source)
                            && name.and_then(|it| self.names.find(it)) == Some(id)
                    }
                    _ => self.is_capture(capture, effect, Input::Attribute(subject, id)),
                })
            }
            Input::Owner(id, _) => find(&|capture| {
    matches!(capture, Capture::Term { sort, name: Some(name), .. } if Input::OWNER_SORTS.contains(&sort) && self.names.find(name) == Some(id))
}),
// These were constants, or did not count.
            Input::Fact(Fact::MostStacks) => Some(saved.stacks.into()),
            Input::Fact(Fact::Turn) => Some(0.0),
            _ => None,
        })
    }

    fn is_capture(&self, saved: Capture, effect: &Persistent, input: Input) -> bool {
        let (subject, name) = match saved {
            Capture::Source(name) if is_told_by_name(input) => (Some(Subject::Source), name),
            Capture::Target(name) if is_told_by_name(input) => (Some(Subject::Target), name),
            Capture::Let(name) => (None, name),
            Capture::Term { sort, of_source, name, context }
                if (sort, context) == (input.sort(), self.rules.context_key(input)) =>
            {
                let Some(name) = name else { return matches!(input, Input::Fact(_)) };
                (Some(if of_source { Subject::Source } else { Subject::Target }), name)
            }
            _ => return false,
        };
        subject == input.subject()
            && match input {
                Input::Attribute(_, id)
                | Input::Scoped(_, id, _)
                | Input::Base(_, id)
                | Input::Owner(id, _) => self.names.find(name) == Some(id),
                Input::Summons(_, template) => self.names.find(name) == Some(template),
                Input::Has(_, query) | Input::Casting(_, query) => {
                    self.names.find(name) == Some(query.tag)
                }
                Input::Stacks(_, effect) | Input::Held(_, _, effect, _) => {
                    self.names.find(name) == Some(effect)
                }
                Input::OuterLet(position) => {
                    let today = &effect.lets[usize::from(position)].name;
                    today.eq_ignore_ascii_case(self.names.text(name))
                }
                Input::Parameter(_) | Input::Cause(_) | Input::Fact(_) => false,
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
        if !effect.stacking.as_ref().is_some_and(|rule| rule.expiry == Expiry::One) {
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

    /// Gives each of the effect's `trigger_times` in turn. A trigger that is new is ready, and has just rolled.
    fn trigger_times(&self, effect: &Persistent, saved: &Instance) -> impl FnMut(usize) -> Time {
        let mut used = [0; 2];
        move |position| {
            let (list, used, trigger, clock) = match effect.trigger_times[position] {
                TriggerTime::Ready(trigger) => {
                    (&saved.triggers[..], &mut used[0], trigger, effect.clock)
                }
                TriggerTime::Rolled(trigger) => {
                    (&saved.rolls[..], &mut used[1], trigger, Clock::Seconds)
                }
            };
            let is_it = |(name, _): &(Name, Time)| {
                self.names.find(*name) == Some(known_by(self.rules, effect, trigger))
            };
            claim(list, used, is_it).map_or(self.reached, |(_, left)| self.ready(clock, *left))
        }
    }

    /// Appends the words of the newest `count` stacks of an effect with `expiry = "each"`, and returns
    /// when the first ends. If they were not separate, each is as the instance was.
    pub(super) fn separate_stacks(
        &mut self,
        (effect, saved): (&Persistent, &Instance),
        count: usize,
        words: &mut Vec<u64>,
    ) -> Outcome<Result<Time, Lack>> {
        let (mut as_whole, mut first_end) =
            (Instance { separate_stacks: Vec::new(), ..saved.clone() }, Time::FOREVER);
        let said = (self.findings.adjustments.len(), self.findings.notices.len());
        for position in saved.stacks as usize - count..saved.stacks as usize {
            if let Some(stack) = saved.separate_stacks.get(position) {
                let magnitudes = as_whole.contributions.iter_mut().map(|it| it.magnitude.as_mut());
                let values =
                    magnitudes.chain(as_whole.captures.iter_mut().map(|it| Some(&mut it.1)));
                values
                    .zip(&stack.values)
                    .for_each(|(value, own)| value.into_iter().for_each(|it| *it = *own));
                let own = stack.parameters.iter().filter_map(|own| {
                    Some((saved.parameters.iter().position(|it| it.0 == own.0)?, own.1))
                });
                own.for_each(|(at, value)| as_whole.parameters[at].1 = value);
                as_whole.expires = stack.expires;
            }
            let mut own = Words::new();
            if let Err(lack) = self.context(effect, &as_whole, &mut own)? {
                return Ok(Err(lack));
            }
            let (parameters, ends) =
                (self.parameters(&as_whole.parameters), self.due(effect.clock, as_whole.expires));
            words.extend(&own[..effect.modifiers.len() + effect.captures.len()]);
            words.extend(
                effect
                    .later_parameters
                    .iter()
                    .flat_map(|id| parameters.iter().find(|it| it.0 == *id))
                    .map(|it| it.1.to_bits()),
            );
            words.push(ends.ticks() as u64);
            first_end = first_end.min(ends);
        }
        // The instance has said it all once.
        self.findings.adjustments.truncate(said.0);
        self.findings.notices.truncate(said.1);
        Ok(Ok(first_end))
    }
}

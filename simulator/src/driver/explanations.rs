//! Explanations, set against the events that they explain.

use abilium::explain::{Cause, Explained, Explanation, StepKind};
use abilium::hecs::Entity;
use abilium::{Event, EventKind, Happening};

use super::Driver;
use crate::operation::Operation;

/// Who has been explained all through an operation, and the last explanation before it.
pub struct Watch {
    entities: Vec<Entity>,
    last: Option<u64>,
}

impl Driver {
    pub(super) fn watch_explanations(&mut self, operation: &Operation) {
        let Some(every) = self.options.explains_every else { return };
        let chosen = self.roster.iter().filter(|(name, _)| name.is_multiple_of(every));
        self.explained.extend(chosen.map(|(_, it)| it.1));
        let chosen = self.roster.values().filter(|it| self.explained.contains(&it.1));
        let entities: Vec<_> =
            chosen.map(|it| it.0).filter(|it| self.world.contains(*it)).collect();
        entities.iter().for_each(|entity| self.runtime.explain(*entity));
        let keeps_handles = !matches!(
            operation,
            Operation::Rewind(_)
                | Operation::Reload
                | Operation::QuickLoad
                | Operation::Stream(..)
                | Operation::Relocate(_)
        );
        let last = self.runtime.explanations().last().map(|it| it.number);
        self.watch = keeps_handles.then_some(Watch { entities, last });
    }

    /// Checks those of the last operation, which gave `events`. Returns how many hits and heals they explained.
    pub fn check_explanations(&self, events: &[Event]) -> Result<u64, String> {
        let Some(Watch { entities, last }) = &self.watch else { return Ok(0) };
        let mut unmatched: Vec<_> =
            self.runtime.explanations().filter(|it| Some(it.number) > *last).collect();
        // More than the runtime keeps.
        if unmatched.len() == 4096 {
            return Ok(0);
        }
        let is_watched = |entity, source: Option<Entity>| {
            entities.iter().any(|it| *it == entity || Some(*it) == source)
        };
        for explanation in &unmatched {
            check_alone(explanation, &is_watched)
                .map_err(|why| format!("{why}: {explanation:#?}"))?;
        }
        let mut matched = 0;
        for event in events {
            let (source, sums) = match event.what {
                Happening::Damaged { source, amount, health_lost, .. } => {
                    (source, [Some(amount), Some(health_lost)])
                }
                Happening::Healed { source, amount, .. } => (source, [None, Some(amount)]),
                _ => continue,
            };
            if is_watched(event.entity, source) {
                let position = unmatched.iter().position(|it| it.is_of(event));
                let explanation =
                    unmatched
                        .remove(position.ok_or_else(|| {
                            format!("nothing explains {event:?}: {unmatched:#?}")
                        })?);
                if !adds_up(explanation, sums) {
                    return Err(format!("the steps do not add up to {event:?}: {explanation:#?}"));
                }
                matched += 1;
            }
        }
        let hears_of_hits = self.options.subscriptions.contains(&EventKind::Damaged);
        let is_owed = |it: &&Explanation| {
            hears_of_hits && matches!(it.what, Explained::Hit { amount, .. } if amount > 0.0)
        };
        unmatched
            .into_iter()
            .find(is_owed)
            .map_or(Ok(matched), |it| Err(format!("there is no event for {it:#?}")))
    }
}

fn check_alone(
    explanation: &Explanation,
    is_watched: &dyn Fn(Entity, Option<Entity>) -> bool,
) -> Result<(), &'static str> {
    let (source, effect) = match explanation.what {
        Explained::Hit { source, effect, .. } => (source, effect),
        Explained::Heal { source, effect, .. } => (source, Some(effect)),
        _ => {
            return if is_watched(explanation.entity, None) { Ok(()) } else { Err("nobody asked") };
        }
    };
    let starts_with_itself = match explanation.causes.first() {
        Some(Cause::Effect(id, by) | Cause::Pulse(id, by)) => (Some(*id), *by) == (effect, source),
        Some(Cause::Damage(by)) => (None, *by) == (effect, source),
        _ => false,
    };
    match () {
        () if !is_watched(explanation.entity, source) => Err("nobody asked"),
        () if !starts_with_itself => Err("its first cause is another's"),
        () if explanation.steps.windows(2).any(|pair| pair[0].after != pair[1].before) => {
            Err("its steps have a gap")
        }
        () => Ok(()),
    }
}

/// Whether the changes before shields, and then all of them, come to these.
fn adds_up(explanation: &Explanation, sums: [Option<f64>; 2]) -> bool {
    let steps = &explanation.steps;
    let is_late =
        |kind| matches!(kind, StepKind::Shield(_) | StepKind::Absorption(_) | StepKind::Overkill);
    let early = steps.iter().take_while(|it| !is_late(it.kind)).count();
    let largest = steps.iter().fold(0.0, |most, it| it.after.abs().max(most));
    sums.into_iter().zip([early, steps.len()]).all(|(wanted, count)| {
        // In halves, since the difference of two finite numbers need not be finite.
        let half: f64 = steps[..count].iter().map(|it| it.after / 2.0 - it.before / 2.0).sum();
        wanted.is_none_or(|wanted| 2.0 * (half - wanted / 2.0).abs() <= largest * 1e-12)
    })
}

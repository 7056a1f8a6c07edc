//! The `instances` key, and the formulas that read instances.

use std::ops::Range;

use super::Compiler;
use super::formulas::Context;
use super::inputs::instant_formulas;
use super::lookup::items;
use super::problem::At;
use crate::catalog::{
    Effect, EffectKind, InstanceAction, InstanceChange, InstanceChoice, Persistent,
};
use crate::definitions::{self, InstancesFrom};
use crate::formula::{Formula, Measure};
use crate::{EffectId, Id, limits};

/// That a formula reads something of an effect's instances.
pub(super) struct Measured<'d> {
    pub measure: Measure,
    pub effect: EffectId,
    pub at: At<'d>,
    pub bytes: Range<usize>,
}

/// What an effect needs, and lacks, to have the measure.
fn lack(measure: Measure, effect: Option<&Persistent>) -> Option<&'static str> {
    let Some(effect) = effect else { return Some("a `duration`") };
    let pulse = effect.pulse.as_ref().filter(|pulse| !pulse.damage.is_empty());
    let mut draws = false;
    for (formula, _) in pulse.into_iter().flat_map(instant_formulas) {
        formula.walk(&mut |part| draws |= matches!(part, Formula::Random(_)));
    }
    match measure {
        Measure::Shield if effect.absorb.is_none() => Some("`absorb`"),
        Measure::Pending if pulse.is_none() => Some("a `pulse` with `damage`"),
        Measure::Pending if effect.duration.is_none() => Some("a finite `duration`"),
        Measure::Pending if effect.live_pulse => Some("`pulse_inputs = \"snapshot\"`"),
        Measure::Pending if draws => {
            Some("no `random` in its pulse; draw it in the effect's `let`")
        }
        _ => None,
    }
}

impl<'d> Compiler<'d> {
    pub(super) fn instance_changes(
        &mut self,
        list: &'d [definitions::InstanceChange],
        context: Context,
        at: At<'d>,
    ) -> Vec<InstanceChange> {
        self.at_most(list.len(), limits::ENTRIES, "entries", at);
        items(list, at).filter_map(|(it, at)| self.instance_change(it, context, at)).collect()
    }

    fn instance_change(
        &mut self,
        it: &'d definitions::InstanceChange,
        context: Context,
        at: At<'d>,
    ) -> Option<InstanceChange> {
        let definitions::InstanceChange { effect, tags, from, count, remove, stacks, add, set } =
            it;
        self.one_of([("effect", effect.is_some(), ()), ("tags", !tags.is_empty(), ())], at);
        let effect = self.find_optional(effect, at.key("effect"));
        if let Some(id) = effect.filter(|id| !self.is_persistent(*id)) {
            let name = self.catalog.name(id);
            self.error(
                at.key("effect"),
                format!("`{name}` has no `duration`, so it has no instances"),
            );
        }
        let (tags, only_from_source) =
            (self.queries(tags, at.key("tags")), *from == Some(InstancesFrom::Source));
        let count = count.as_ref().map(|it| self.not_negative(it, context, at.key("count")));
        let actions = [
            ("remove", *remove == Some(true), (InstanceAction::Remove, &None)),
            ("stacks", stacks.is_some(), (InstanceAction::Stacks, stacks)),
            ("add", add.is_some(), (InstanceAction::Add, add)),
            ("set", set.is_some(), (InstanceAction::Set, set)),
        ];
        let ((action, amount), at) = self.one_of(actions, at)?;
        let is_sound = |it: f64| action != InstanceAction::Stacks || it.fract() == 0.0;
        let amount =
            amount.as_ref().map(|it| self.checked(it, context, ("a whole number", is_sound), at));
        let choice = InstanceChoice { effect, tags, only_from_source };
        Some(InstanceChange {
            choice,
            count,
            action,
            amount: amount.unwrap_or(Formula::Constant(0.0)),
        })
    }

    pub(super) fn check_instance_rules(&mut self) {
        for Measured { measure, effect, at, bytes } in std::mem::take(&mut self.measures) {
            if let Some(lack) = lack(measure, self.catalog[effect].persistent()) {
                let (name, function) =
                    (self.catalog.name(effect), format!("{measure:?}").to_lowercase());
                self.error(at, format!("for `{function}`, the effect `{name}` needs {lack}"))
                    .within(Some(bytes));
            }
        }
        let timed = self.chosen_by(&[InstanceAction::Set]);
        let moved = self.chosen_by(&[InstanceAction::Set, InstanceAction::Add]);
        for effect in &mut self.catalog.effects {
            if let EffectKind::Persistent(it) = &mut effect.kind {
                (it.can_be_timed, it.can_be_moved) = (timed[it.id.index()], moved[it.id.index()]);
            }
        }
    }

    /// For each effect, whether an entry of some `instances` can choose it for one of these actions.
    fn chosen_by(&self, actions: &[InstanceAction]) -> Vec<bool> {
        let all = &self.catalog.effects;
        let (mut effects, mut tags) =
            (vec![false; all.len()], vec![false; self.catalog.tags.len()]);
        let changes = all.iter().filter_map(Effect::instant_or_pulse).flat_map(|it| &it.instances);
        for InstanceChange { choice, .. } in changes.filter(|it| actions.contains(&it.action)) {
            choice.effect.into_iter().for_each(|id| effects[id.index()] = true);
            choice.tags.iter().for_each(|query| tags[query.indexes()].fill(true));
        }
        all.iter()
            .map(|it| effects[it.id.index()] || it.tags().iter().any(|tag| tags[tag.index()]))
            .collect()
    }
}

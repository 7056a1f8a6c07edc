//! What each effect reads of its source, and what its instances must keep for later.

use super::Compiler;
use super::inputs::{Inputs, application_formulas, instant_formulas};
use crate::catalog::{Effect, EffectKind, Instant, Persistent};
use crate::formula::Input;
use crate::{EffectId, Id, ParameterId, Subject, limits};

#[derive(Default)]
struct Reads {
    source: Inputs,
    captures: Inputs,
    later_parameters: Vec<ParameterId>,
}

impl Reads {
    /// Returns whether the effect now reads more of its source.
    fn capture(&mut self, input: Input) -> bool {
        self.captures.add(input)
            && input.subject() == Some(Subject::Source)
            && self.source.add(input)
    }
}

impl Compiler<'_> {
    pub(super) fn settle_captures(&mut self) {
        let mut reads: Vec<Reads> =
            self.catalog.effects.iter().map(|it| self.own_reads(it)).collect();
        self.pass_back_to_causes(&mut reads);
        for (id, reads) in self.catalog.ids::<EffectId>().zip(reads) {
            let at = self.authored(id, &self.definitions.effect.0).1;
            if reads.captures.list.len() > limits::CAPTURES {
                let limit = limits::CAPTURES;
                let rule = format!("an instance may capture at most {limit} values for later use");
                self.error(at.name(), format!("{rule}, and this effect needs more"));
            }
            self.at_most(
                reads.later_parameters.len(),
                limits::PARAMETERS,
                "parameters are kept",
                at,
            );
            let effect = &mut self.catalog.effects[id.index()];
            effect.source_inputs = reads.source.list;
            if let EffectKind::Persistent(effect) = &mut effect.kind {
                effect.captures = reads.captures.list;
                effect.later_parameters = reads.later_parameters;
            }
        }
    }

    fn own_reads(&self, effect: &Effect) -> Reads {
        let mut reads = Reads::default();
        match &effect.kind {
            EffectKind::Instant(effect) => {
                reads.source.add_all(self.instant_inputs(effect).reading(Subject::Source));
            }
            EffectKind::Persistent(effect) => {
                let at_once = Inputs::of(application_formulas(effect));
                reads.source.add_all(at_once.reading(Subject::Source));
                for input in self.later_inputs(effect).list {
                    match input {
                        Input::Parameter(parameter) => reads.later_parameters.push(parameter),
                        _ => _ = reads.capture(input),
                    }
                }
            }
        }
        reads
    }

    fn instant_inputs(&self, effect: &Instant) -> Inputs {
        let mut inputs = Inputs::of(instant_formulas(effect));
        if let Some(kind) = effect.damage_type {
            inputs.add_all(self.catalog[kind].source_inputs.iter().copied().take(limits::CAPTURES));
        }
        inputs
    }

    fn later_inputs(&self, effect: &Persistent) -> Inputs {
        let mut inputs =
            effect.pulse.as_ref().map(|it| self.instant_inputs(it)).unwrap_or_default();
        inputs.add_all(Inputs::of(effect.upkeep.iter().map(|cost| &cost.amount)).list);
        let live = Inputs::of(effect.modifiers.iter().filter(|it| it.live).map(|it| &it.magnitude));
        let is_followed = |input: &Input| matches!(input, Input::Attribute(Subject::Target, _));
        inputs.add_all(live.list.into_iter().filter(|input| !is_followed(input)));
        inputs
    }

    /// Makes each effect capture what its `on_max` and `on_expire` effects read of the source.
    ///
    /// Those may form cycles. The work is linear because an effect stops taking inputs as soon as
    /// it is over the limit.
    fn pass_back_to_causes(&self, reads: &mut [Reads]) {
        let mut causes = vec![Vec::new(); reads.len()];
        for effect in self.catalog.effects.iter().filter_map(Effect::persistent) {
            for next in effect.on_max.map(|it| it.apply).into_iter().chain(effect.on_expire) {
                causes[next.index()].push(effect.id.index());
            }
        }
        let mut news: Vec<(usize, Input)> = Vec::new();
        for (effect, reads) in reads.iter().enumerate().filter(|(it, _)| !causes[*it].is_empty()) {
            let enough = reads.source.list.iter().take(limits::CAPTURES + 1);
            news.extend(enough.rev().map(|input| (effect, *input)));
        }
        while let Some((effect, input)) = news.pop() {
            for &cause in &causes[effect] {
                let reads = &mut reads[cause];
                if reads.captures.list.len() <= limits::CAPTURES && reads.capture(input) {
                    news.push((cause, input));
                }
            }
        }
    }
}

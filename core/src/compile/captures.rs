//! What each effect reads of its source, and what its instances must keep for later.

use super::Compiler;
use super::inputs::{
    Inputs, application_formulas, entry_choices, entry_formulas, instant_formulas,
    reaction_formulas,
};
use crate::catalog::{Effect, EffectKind, Entry, Instant, Persistent};
use crate::formula::{Fact, Input};
use crate::{Affects, EffectId, Id, ParameterId, limits};

#[derive(Default)]
struct Reads {
    source: Inputs,
    captures: Inputs,
    later_parameters: Vec<ParameterId>,
}

impl Reads {
    /// Returns whether the effect now reads more of its source.
    fn capture(&mut self, input: Input) -> bool {
        self.captures.add(input) && input.is_of_source_alone() && self.source.add(input)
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
                reads.source.add_all(self.instant_inputs(effect).of_source_alone());
                reads.source.add_all(effect.summon.as_ref().map(|_| Input::Fact(Fact::Team)));
            }
            EffectKind::Persistent(effect) => {
                reads.source.add_all(
                    Inputs::placed(&self.catalog, application_formulas(effect)).of_source_alone(),
                );
                for input in self
                    .later_inputs(effect)
                    .list
                    .into_iter()
                    .chain(self.kept_for_reactions(effect))
                {
                    match input {
                        Input::Parameter(parameter) => reads.later_parameters.push(parameter),
                        _ => _ = reads.capture(input),
                    }
                }
            }
        }
        reads.source.add_all(self.read_of_source(&self.catalog[effect.then()]));
        reads
    }

    /// What entries read of the source, apart from what their effects do.
    pub(super) fn read_of_source(&self, entries: &[Entry]) -> impl Iterator<Item = Input> + use<> {
        let takes_sides = entries.iter().any(|entry| entry.affects != Affects::Any);
        let formulas = entry_formulas(entries).chain(entry_choices(entries));
        let inputs = Inputs::placed(&self.catalog, formulas).of_source_alone();
        inputs.chain(takes_sides.then_some(Input::Fact(Fact::Team)))
    }

    fn instant_inputs(&self, effect: &Instant) -> Inputs {
        let mut inputs = Inputs::placed(&self.catalog, instant_formulas(effect));
        for part in effect.damage.iter().take(limits::ENTRIES) {
            let taken = part.damage_type.iter().flat_map(|kind| &self.catalog[*kind].source_inputs);
            inputs.add_all(
                taken.take(limits::CAPTURES).map(|it| self.catalog.scoped(*it, Some(part.context))),
            );
        }
        inputs
    }

    fn later_inputs(&self, effect: &Persistent) -> Inputs {
        let mut inputs =
            effect.pulse.as_ref().map(|it| self.instant_inputs(it)).unwrap_or_default();
        let periodic = effect.upkeep.iter().map(|cost| &cost.amount).chain(&effect.live_period);
        inputs.add_all(
            Inputs::placed(&self.catalog, periodic.map(|it| (it, Some(effect.context)))).list,
        );
        for modifier in effect.modifiers.iter().filter(|it| it.live) {
            let read = Inputs::of([&modifier.magnitude]).list.into_iter();
            inputs.add_all(read.filter(|input| !modifier.follows(*input)));
        }
        inputs
    }

    fn kept_for_reactions(&self, effect: &Persistent) -> Vec<Input> {
        let (catalog, stacking) = (&self.catalog, effect.stacking.as_ref());
        let entries = effect.reactions().flat_map(|(list, _)| &catalog[list]);
        let mut kept = Inputs::of(
            reaction_formulas(effect)
                .chain(entries.flat_map(|it| it.formulas().chain(it.choices()))),
        )
        .list;
        kept.retain(|input| matches!(input, Input::OuterLet(_)));
        // A trigger's entries read the holder as their source, whoever's their effects are.
        let read = effect.follow_ups().flat_map(|list| self.read_of_source(&catalog[list]));
        let in_its_name =
            effect.triggers.iter().filter(|it| it.by_source).flat_map(|it| &catalog[it.apply]);
        let chosen_by = Inputs::placed(catalog, entry_choices(in_its_name)).of_source_alone();
        kept.extend(read.chain(chosen_by).map(Input::without_ability));
        let is_a_cause = |name| effect.pulse.is_some() && catalog.cause_named(name).is_some();
        let lets = effect.lets.iter().zip(0..=u8::MAX).filter(|(it, _)| is_a_cause(&it.name));
        kept.extend(lets.map(|(_, position)| Input::OuterLet(position)));
        let takes_sides = effect.triggers.iter().filter(|it| it.by_source).any(|trigger| {
            catalog[trigger.apply]
                .iter()
                .map(|it| it.affects)
                .chain([trigger.affects])
                .any(|it| it != Affects::Any)
        });
        let facts = [
            (Fact::Team, takes_sides),
            (
                Fact::Strength,
                effect.exclusive.as_ref().is_some_and(|it| it.strength.constant().is_none()),
            ),
            (Fact::MostStacks, stacking.is_some_and(|it| it.max.constant().is_none())),
            (Fact::Turn, stacking.is_some_and(|it| it.max_holders.is_some())),
        ];
        kept.extend(facts.into_iter().filter(|it| it.1).map(|it| Input::Fact(it.0)));
        kept
    }

    /// Makes each effect read what its `then` reads of the source, and capture what the reactions in
    /// its source's name do.
    ///
    /// Those may form cycles. The work is linear because an effect stops taking inputs as soon as
    /// it is over the limit.
    fn pass_back_to_causes(&self, reads: &mut [Reads]) {
        let mut causes = vec![Vec::new(); reads.len()];
        for effect in &self.catalog.effects {
            let later =
                effect.persistent().into_iter().flat_map(Persistent::reactions).filter(|it| it.1);
            for (list, is_later) in later.chain([(effect.then(), false)]) {
                for entry in self.catalog[list].iter().take(limits::ENTRIES) {
                    causes[entry.effect.index()].push((effect.id.index(), is_later));
                }
            }
        }
        let mut news: Vec<(usize, Input)> = Vec::new();
        for (effect, reads) in reads.iter().enumerate().filter(|(it, _)| !causes[*it].is_empty()) {
            let enough = reads.source.list.iter().take(limits::CAPTURES + 1);
            news.extend(enough.rev().map(|input| (effect, *input)));
        }
        while let Some((effect, input)) = news.pop() {
            for &(cause, is_later) in &causes[effect] {
                let (reads, input) =
                    (&mut reads[cause], if is_later { input.without_ability() } else { input });
                let is_news = match is_later {
                    true => reads.captures.list.len() <= limits::CAPTURES && reads.capture(input),
                    false => reads.source.list.len() <= limits::CAPTURES && reads.source.add(input),
                };
                news.extend(is_news.then_some((cause, input)));
            }
        }
    }
}

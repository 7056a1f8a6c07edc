//! Warns of a parameter that an ability and its effects seem to spell in two ways.
//!
//! Mentioning a parameter declares it, so a misspelling is no error. It shows as a default that
//! nothing reads, beside a read that has no default. Either alone is ordinary.

use std::collections::{BTreeMap, HashSet};

use super::Compiler;
use super::inputs::{
    Inputs, ability_formulas, application_formulas, instant_formulas, reaction_formulas,
};
use super::lookup::entries;
use crate::catalog::{Ability, Area, Effect, EffectKind, Persistent};
use crate::formula::Input;
use crate::{AbilityId, Catalog, EffectId, Id, ParameterId};

/// How many effects and reads are followed from one ability, so that a huge pack loads quickly.
const MOST_FOLLOWED: usize = 1024;

/// What one effect does with the parameters that it is given.
struct Usage {
    reads: Vec<ParameterId>,
    passes_to: Vec<EffectId>,
}

impl Usage {
    fn of(catalog: &Catalog, effect: &Effect) -> Self {
        let later = effect.persistent().into_iter().flat_map(Persistent::reactions).map(|it| it.0);
        let entries = || later.clone().chain([effect.then()]).flat_map(|list| &catalog[list]);
        let mut reads =
            parameters(Inputs::of(entries().flat_map(|it| it.formulas().chain(it.choices()))));
        match &effect.kind {
            EffectKind::Instant(it) => {
                reads.extend(parameters(Inputs::placed(catalog, instant_formulas(it))))
            }
            EffectKind::Persistent(it) => {
                reads.extend(parameters(Inputs::placed(catalog, application_formulas(it))));
                reads.extend(parameters(Inputs::of(reaction_formulas(it))));
                reads.extend(&it.later_parameters);
            }
        }
        Self { reads, passes_to: entries().map(|entry| entry.effect).collect() }
    }
}

fn parameters(inputs: Inputs) -> Vec<ParameterId> {
    let parameter = |input| if let Input::Parameter(id) = input { Some(id) } else { None };
    inputs.list.into_iter().filter_map(parameter).collect()
}

/// Each parameter that the ability leads to a read of, with the effect that reads it unless the
/// ability itself does. `None` if there is too much to follow.
fn reads(
    catalog: &Catalog,
    ability: &Ability,
    usages: &[Usage],
) -> Option<BTreeMap<ParameterId, Option<EffectId>>> {
    let entries = ability.listed().filter_map(|it| it.entry).map(|id| &catalog[id]);
    let others = entries
        .flat_map(|it| it.formulas().chain(it.choices()))
        .chain(ability.area.iter().flat_map(Area::choices));
    let own = parameters(Inputs::of(ability_formulas(catalog, ability).chain(others)));
    let mut reads: BTreeMap<_, _> = own.into_iter().map(|id| (id, None)).collect();
    let mut pending: Vec<EffectId> = ability.listed().map(|it| it.effect).collect();
    let (mut seen, mut budget) = (HashSet::new(), MOST_FOLLOWED);
    while let Some(effect) = pending.pop() {
        if seen.insert(effect) {
            let usage = &usages[effect.index()];
            budget = budget.checked_sub(usage.reads.len() + usage.passes_to.len())?;
            usage.reads.iter().for_each(|id| _ = reads.entry(*id).or_insert(Some(effect)));
            pending.extend(&usage.passes_to);
        }
    }
    Some(reads)
}

impl Compiler<'_> {
    pub(super) fn warn_of_misspelt_parameters(&mut self) {
        let usages: Vec<Usage> =
            self.catalog.effects.iter().map(|it| Usage::of(&self.catalog, it)).collect();
        let passed: HashSet<ParameterId> =
            self.catalog.entries.iter().flat_map(|it| &it.with).map(|it| it.0).collect();
        let for_the_host: HashSet<ParameterId> =
            self.definitions.parameters.iter().filter_map(|it| self.find_parameter(it)).collect();
        for id in self.catalog.ids::<AbilityId>() {
            let (catalog, it) = (&self.catalog, &self.catalog[id]);
            // An extension may read any parameter, and a plan may give them.
            let is_extended =
                it.plan.is_some() || !it.policies.is_empty() || !it.conditions.is_empty();
            if it.parameters.is_empty() || is_extended {
                continue;
            }
            let Some(reads) = reads(catalog, it, &usages) else { continue };
            let is_given = |read: ParameterId| {
                it.parameters.iter().any(|(given, _)| *given == read)
                    || catalog.measured.contains(read)
                    || passed.contains(&read)
                    || it.hold.is_some() && catalog.held == Some(read)
            };
            let Some((read, reader)) = reads.iter().find(|(read, _)| !is_given(**read)) else {
                continue;
            };
            let reader = reader
                .map_or("the ability".to_owned(), |it| format!("effect `{}`", catalog.name(it)));
            let doubt = format!("{reader} reads `param.{}`, which has none", catalog.name(*read));
            let (authored, at) = self.authored(id, &self.definitions.ability.0);
            for (name, _, at) in entries(&authored.parameter.0, at.key("parameters")) {
                let is_read = |id| reads.contains_key(&id) || for_the_host.contains(&id);
                if !self.find_parameter(name).is_some_and(is_read) {
                    let name = name.trim();
                    self.warn(
                        at.name(),
                        format!("nothing reads this default for `{name}`, but {doubt}"),
                    );
                }
            }
        }
    }

    fn find_parameter(&self, name: &str) -> Option<ParameterId> {
        self.catalog.find(name.trim())
    }
}

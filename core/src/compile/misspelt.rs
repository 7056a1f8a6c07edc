//! Warns of a parameter that an ability and its effects seem to spell in two ways.
//!
//! Mentioning a parameter declares it, so a misspelling is no error. It shows as a default that
//! nothing reads, beside a read that has no default. Either alone is ordinary.

use std::collections::{BTreeMap, HashSet};

use super::Compiler;
use super::inputs::{Inputs, ability_formulas, application_formulas, instant_formulas};
use super::lookup::entries;
use crate::catalog::{Ability, Effect, EffectKind};
use crate::formula::Input;
use crate::{AbilityId, EffectId, Id, ParameterId};

/// How many effects and reads are followed from one ability, so that a huge pack loads quickly.
const MOST_FOLLOWED: usize = 1024;

/// What one effect does with the parameters that it is given.
struct Usage {
    reads: Vec<ParameterId>,
    passes_to: Vec<EffectId>,
}

impl Usage {
    fn of(effect: &Effect) -> Self {
        match &effect.kind {
            EffectKind::Instant(it) => {
                Self { reads: parameters(Inputs::of(instant_formulas(it))), passes_to: Vec::new() }
            }
            EffectKind::Persistent(it) => {
                let mut reads = parameters(Inputs::of(application_formulas(it)));
                reads.extend(&it.later_parameters);
                let passes_to = (it.triggers.iter().map(|trigger| trigger.apply))
                    .chain(it.aura.map(|aura| aura.apply))
                    .chain(it.on_max.map(|on_max| on_max.apply))
                    .chain(it.on_expire);
                Self { reads, passes_to: passes_to.collect() }
            }
        }
    }
}

fn parameters(inputs: Inputs) -> Vec<ParameterId> {
    let parameter = |input| if let Input::Parameter(id) = input { Some(id) } else { None };
    inputs.list.into_iter().filter_map(parameter).collect()
}

/// Each parameter that the ability leads to a read of, with the effect that reads it unless the
/// ability itself does. `None` if there is too much to follow.
fn reads(ability: &Ability, usages: &[Usage]) -> Option<BTreeMap<ParameterId, Option<EffectId>>> {
    let own = parameters(Inputs::of(ability_formulas(ability)));
    let mut reads: BTreeMap<_, _> = own.into_iter().map(|id| (id, None)).collect();
    let lists = ability.channel.iter().map(|it| &it.effects).chain([&ability.effects]);
    let listed = lists.flat_map(|it| it.on_self.iter().chain(&it.on_target));
    let mut pending: Vec<EffectId> = listed.map(|it| it.effect).collect();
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
        let usages: Vec<Usage> = self.catalog.effects.iter().map(Usage::of).collect();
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
            let Some(reads) = reads(it, &usages) else { continue };
            let is_given = |read: ParameterId| {
                it.parameters.iter().any(|(given, _)| *given == read)
                    || [catalog.amount, catalog.health_lost].contains(&Some(read))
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

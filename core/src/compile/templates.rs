//! Templates, and whether an entity spawned from one has the fragments for all that it is given.

use std::collections::{HashMap, HashSet};

use super::Compiler;
use super::formulas::Context;
use super::inputs::{Inputs, application_formulas, instant_formulas};
use super::lookup::{distinct, entries, items};
use super::problem::At;
use crate::catalog::{Domain, Effect, EffectKind, Fragments, RegenRule, Template};
use crate::definitions::{self, Credit, Fragment};
use crate::formula::Input;
use crate::keys::Keyword;
use crate::{AttributeId, EffectId, Id, Team, TemplateId, limits};

/// What applying an effect asks of an entity that is its own source.
struct Needs {
    fragments: Vec<Fragment>,
    reads_parameter: bool,
}

fn fragment_of(domain: Domain) -> Option<Fragment> {
    match domain {
        Domain::Vital => None,
        Domain::Combat => Some(Fragment::Combat),
        Domain::Support => Some(Fragment::Support),
    }
}

/// The attributes that an effect's pulse and upkeep write.
fn written_later(effect: &Effect) -> impl Iterator<Item = AttributeId> {
    effect.persistent().into_iter().flat_map(|it| {
        let pulsed = it.pulse.iter().flat_map(|pulse| &pulse.modifiers).map(|it| it.attribute);
        pulsed.chain(it.upkeep.iter().map(|cost| cost.attribute))
    })
}

impl<'d> Compiler<'d> {
    pub(super) fn compile_templates(&mut self) {
        let mut needs = HashMap::new();
        let mut teams = HashMap::new();
        self.catalog.templates = self.each(&self.definitions.template.0, |compiler, id, it, at| {
            let team = compiler.team(&it.team, &mut teams, at.key("team"));
            let template = compiler.template(id, it, team, at);
            compiler.check_spawn_effects(it, &mut needs, at);
            compiler.check_capacities(&template, at);
            template
        });
        self.catalog.teams = teams.into_values().map(str::to_owned).collect();
        self.catalog.teams.sort_by_cached_key(|name| name.to_ascii_lowercase());
    }

    fn template(
        &mut self,
        id: TemplateId,
        it: &'d definitions::Template,
        team: Team,
        at: At<'d>,
    ) -> Template {
        let lists =
            [("tags", &it.tags, Fragment::Tags), ("abilities", &it.abilities, Fragment::Abilities)];
        for (key, _, fragment) in lists.into_iter().filter(|(_, list, _)| !list.is_empty()) {
            self.check_fragment(it, Some(fragment), key, at.key(key).name());
        }
        let has = |fragment| !it.without.contains(&fragment);
        Template {
            id,
            attributes: self.bases(it, at.key("attributes")),
            tags: self.counted_tags(&it.tags, at.key("tags")),
            abilities: distinct(self.find_all(&it.abilities, at.key("abilities"))),
            effects: self.find_all(&it.effects, at.key("effects")),
            regen: self.regen(it, at.key("regen")),
            team,
            profile: self.find_optional(&it.profile, at.key("profile")),
            room: self.rooms[id.index()],
            credits_owner: it.credit == Some(Credit::Owner),
            is_targetable: it.targetable != Some(false),
            fragments: Fragments {
                tags: has(Fragment::Tags),
                abilities: has(Fragment::Abilities),
                effects: has(Fragment::Effects),
                combat: has(Fragment::Combat),
                support: has(Fragment::Support),
            },
        }
    }

    fn team(
        &mut self,
        name: &'d Option<String>,
        teams: &mut HashMap<Team, &'d str>,
        at: At<'d>,
    ) -> Team {
        let Some(name) = name.as_ref().and_then(|name| self.check_name("team", name, at)) else {
            return Team::NONE;
        };
        let team = Team::named(name);
        let known = *teams.entry(team).or_insert(name);
        if !known.eq_ignore_ascii_case(name) {
            self.error(at, format!("the teams `{name}` and `{known}` hash alike; rename one"));
        }
        team
    }

    fn check_fragment(
        &mut self,
        it: &definitions::Template,
        needed: Option<Fragment>,
        user: &str,
        at: At<'d>,
    ) {
        let lacking = |(_, fragment): &&(&str, Fragment)| {
            Some(*fragment) == needed && it.without.contains(fragment)
        };
        if let Some((word, _)) = Fragment::WORDS.iter().find(lacking) {
            self.error(
                at,
                format!("`{user}` needs the `{word}` fragment, which `without` leaves out"),
            );
        }
    }

    /// An attribute that the template writes, at most once among those `seen`.
    fn own_attribute(
        &mut self,
        it: &definitions::Template,
        name: &str,
        seen: &mut HashSet<u64>,
        at: At<'d>,
    ) -> Option<AttributeId> {
        self.once(seen, name, at)?;
        let id = self.writable(name, at)?;
        self.check_fragment(it, fragment_of(self.catalog[id].domain), name, at);
        Some(id)
    }

    fn bases(&mut self, it: &'d definitions::Template, at: At<'d>) -> Vec<(AttributeId, f64)> {
        let mut seen = HashSet::new();
        entries(&it.attribute.0, at)
            .filter_map(|(name, value, at)| {
                self.own_attribute(it, name, &mut seen, at.name()).zip(self.constant(value, at))
            })
            .collect()
    }

    fn regen(&mut self, it: &'d definitions::Template, at: At<'d>) -> Vec<RegenRule> {
        self.at_most(it.regen.len(), limits::REGEN_RULES, "regeneration rules", at);
        let mut seen = HashSet::new();
        let rule = |(rule, at): (&'d definitions::Regen, At<'d>)| {
            let name = self.required(&rule.attribute, at.key("attribute"));
            let attribute = name.and_then(|(name, at)| self.own_attribute(it, name, &mut seen, at));
            let amount = self.required(&rule.amount, at.key("amount"));
            let amount = amount.map(|(amount, at)| self.formula(amount, Context::OWN, at));
            let every = self.interval(&rule.every, at.key("every"));
            Some(RegenRule { attribute: attribute?, amount: amount?, every: every? })
        };
        items(&it.regen, at).filter_map(rule).collect()
    }

    fn check_spawn_effects(
        &mut self,
        it: &'d definitions::Template,
        known: &mut HashMap<EffectId, Needs>,
        at: At<'d>,
    ) {
        for (name, at) in items(&it.effects, at.key("effects")) {
            let Some(id) = self.catalog.find(name.trim()) else { continue };
            let needs = known.entry(id).or_insert_with(|| self.needs(&self.catalog[id]));
            for &fragment in &needs.fragments {
                self.check_fragment(it, Some(fragment), name, at);
            }
            if needs.reads_parameter {
                self.error(at, format!("`{name}` reads a parameter, but a spawn gives it none"));
            }
        }
    }

    fn needs(&self, effect: &Effect) -> Needs {
        let (inputs, modifiers, used) = match &effect.kind {
            EffectKind::Instant(it) => {
                let changes_tags = !it.add_tags.is_empty() || !it.remove_tags.is_empty();
                (
                    Inputs::placed(&self.catalog, instant_formulas(it)),
                    &it.modifiers,
                    [changes_tags, false, false],
                )
            }
            EffectKind::Persistent(it) => {
                let mut inputs = Inputs::placed(&self.catalog, application_formulas(it));
                inputs.add_all(it.captures.iter().copied());
                inputs.add_all(it.later_parameters.iter().copied().map(Input::Parameter));
                (
                    inputs,
                    &it.modifiers,
                    [!it.grant_tags.is_empty(), !it.grant_abilities.is_empty(), true],
                )
            }
        };
        let read = inputs.list.iter().filter_map(|input| input.attribute());
        let attributes =
            read.chain(modifiers.iter().map(|it| it.attribute)).chain(written_later(effect));
        let parts = [Fragment::Tags, Fragment::Abilities, Fragment::Effects].into_iter().zip(used);
        let fragments = (parts.filter_map(|(fragment, is_used)| is_used.then_some(fragment)))
            .chain(attributes.filter_map(|id| fragment_of(self.catalog[id].domain)));
        let reads_parameter = inputs.list.iter().any(|input| matches!(input, Input::Parameter(_)));
        Needs { fragments: distinct(fragments.collect()), reads_parameter }
    }
}

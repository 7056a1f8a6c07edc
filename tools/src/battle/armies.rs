//! Who fights for which side.

use abilium::{Catalog, Team, TemplateId};

use super::Error;
use super::dice::{Dice, weight_or};
use super::summons::summoned_templates;

/// One side of a battle.
#[derive(Clone, Debug)]
pub struct Army {
    pub name: String,
    pub team: Team,
    templates: Vec<(TemplateId, u32)>,
}

impl Army {
    /// If the fighting templates name exactly two teams, those are the sides, and templates with no
    /// team serve both. Otherwise Red and Blue both draw on them all.
    pub(super) fn both(catalog: &Catalog) -> Result<[Self; 2], Error> {
        let summoned = summoned_templates(catalog);
        let weight_of = |id| weight_or(catalog, id, if summoned.contains(&id) { 0.0 } else { 1.0 });
        let fighters: Vec<(TemplateId, Team)> = catalog
            .ids()
            .filter_map(|id| Some((id, catalog.template_info(id)?)))
            .filter(|(id, info)| !info.abilities().is_empty() && weight_of(*id) > 0)
            .map(|(id, info)| (id, info.team()))
            .collect();
        if fighters.is_empty() {
            let could_fight = |id: &TemplateId| {
                catalog.template_info(*id).is_some_and(|info| !info.abilities().is_empty())
            };
            let has_summons = summoned.iter().any(could_fight);
            return Err(if has_summons { Error::OnlySummons } else { Error::NoFighters });
        }
        let mut teams: Vec<&str> =
            fighters.iter().filter_map(|(_, team)| catalog.team_name(*team)).collect();
        teams.sort_unstable();
        teams.dedup();
        let authored = <[&str; 2]>::try_from(teams).ok();
        Ok(authored.unwrap_or(["Red", "Blue"]).map(|name| {
            let team = Team::named(name);
            let templates = fighters
                .iter()
                .filter(|(_, own)| authored.is_none() || [team, Team::NONE].contains(own))
                .map(|(id, _)| (*id, weight_of(*id)));
            Self { name: name.to_owned(), team, templates: templates.collect() }
        }))
    }

    pub(super) fn templates(&self) -> impl Iterator<Item = TemplateId> {
        self.templates.iter().map(|(id, _)| *id)
    }

    /// Recruits without end, each template as near to its share as the count so far allows. A small side
    /// that was drawn at random could lack a whole role.
    pub(super) fn in_proportion(&self) -> impl Iterator<Item = TemplateId> {
        let mut counts = vec![0u64; self.templates.len()];
        std::iter::from_fn(move || {
            let claim =
                |at: &usize| f64::from(self.templates[*at].1) / (2 * counts[*at] + 1) as f64;
            let next = (0..counts.len()).min_by(|a, b| claim(b).total_cmp(&claim(a)))?;
            counts[next] += 1;
            Some(self.templates[next].0)
        })
    }

    pub(super) fn recruit(&self, dice: &mut Dice) -> TemplateId {
        let position = dice.weighted(self.templates.iter().map(|(_, weight)| *weight));
        self.templates[position.unwrap_or_default()].0
    }
}

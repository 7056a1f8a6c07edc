//! Who fights for which side.

use abilium::{Catalog, Team, TemplateId};

use super::Error;
use super::dice::{Dice, weight_of};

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
        let fighters: Vec<(TemplateId, Team)> = catalog
            .ids()
            .filter_map(|id| Some((id, catalog.template_info(id)?)))
            .filter(|(id, info)| !info.abilities().is_empty() && weight_of(catalog, *id) > 0)
            .map(|(id, info)| (id, info.team()))
            .collect();
        if fighters.is_empty() {
            return Err(Error::NoFighters);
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
                .map(|(id, _)| (*id, weight_of(catalog, *id)));
            Self { name: name.to_owned(), team, templates: templates.collect() }
        }))
    }

    pub(super) fn templates(&self) -> impl Iterator<Item = TemplateId> {
        self.templates.iter().map(|(id, _)| *id)
    }

    pub(super) fn recruit(&self, dice: &mut Dice) -> TemplateId {
        let position = dice.weighted(self.templates.iter().map(|(_, weight)| *weight));
        self.templates[position.unwrap_or_default()].0
    }
}

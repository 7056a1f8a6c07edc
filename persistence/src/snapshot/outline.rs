//! What a template gave when a record was made. Only that can tell a patch from what play has done.

use abilium_core::catalog::Template;
use abilium_core::{AbilityId, AttributeId, Catalog, EffectId, Id, TagId, TemplateId};
use serde::{Deserialize, Serialize};

use super::{Dictionary, Name, Namer};

/// The fields are part of the byte layout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedOutline {
    template: Name,
    bases: Vec<(Name, f64)>,
    tags: Vec<Name>,
    abilities: Vec<Name>,
    effects: Vec<Name>,
}

/// In today's ids, without what the content no longer has.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outline {
    /// Of the attributes that are not derived.
    pub bases: Vec<(AttributeId, f64)>,
    pub tags: Vec<TagId>,
    pub abilities: Vec<AbilityId>,
    /// The persistent ones. An instant one is over before any save.
    pub effects: Vec<EffectId>,
}

/// A template that some records had.
#[derive(Clone, Debug)]
pub struct FormerTemplate {
    pub name: Name,
    pub outline: Outline,
    /// Today's template of that name, if it still gives the same.
    pub same_as: Option<TemplateId>,
}

impl Outline {
    pub fn of(catalog: &Catalog, template: &Template) -> Self {
        let own = |id| template.attributes.iter().find(|it| it.0 == id).map(|it| it.1);
        let stored = catalog.attributes.iter().filter(|it| it.formula.is_none());
        let effects = template.effects.iter().filter(|it| catalog[**it].persistent().is_some());
        Self {
            bases: stored.map(|it| (it.id, own(it.id).unwrap_or(it.default))).collect(),
            tags: template.tags.clone(),
            abilities: template.abilities.clone(),
            effects: effects.copied().collect(),
        }
    }
}

impl Namer {
    pub fn outline(&mut self, catalog: &Catalog, template: TemplateId) -> SavedOutline {
        let Outline { bases, tags, abilities, effects } = Outline::of(catalog, &catalog[template]);
        SavedOutline {
            template: self.name(catalog, template),
            bases: bases.into_iter().map(|(id, base)| (self.name(catalog, id), base)).collect(),
            tags: tags.into_iter().map(|id| self.name(catalog, id)).collect(),
            abilities: abilities.into_iter().map(|id| self.name(catalog, id)).collect(),
            effects: effects.into_iter().map(|id| self.name(catalog, id)).collect(),
        }
    }
}

impl SavedOutline {
    pub fn look_up(&self, catalog: &Catalog, names: &Dictionary<'_>) -> FormerTemplate {
        fn known<I: Id>(names: &Dictionary<'_>, saved: &[Name]) -> Vec<I> {
            saved.iter().filter_map(|name| names.find(*name)).collect()
        }
        let bases = self.bases.iter().filter_map(|(name, base)| Some((names.find(*name)?, *base)));
        let outline = Outline {
            bases: bases.collect(),
            tags: known(names, &self.tags),
            abilities: known(names, &self.abilities),
            effects: known(names, &self.effects),
        };
        let is_same = |id: &TemplateId| Outline::of(catalog, &catalog[*id]) == outline;
        let same_as = names.find(self.template).filter(is_same);
        FormerTemplate { name: self.template, outline, same_as }
    }
}

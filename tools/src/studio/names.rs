//! What the page calls things.

use std::hash::{DefaultHasher, Hash, Hasher};

use abilium::hecs::Entity;
use abilium::{
    AbilityId, AttributeId, Catalog, EffectId, EntityView, Id, StableId, TemplateId, View,
};
use serde_json::{Value, json};

use crate::battle::Tactic;

#[derive(Clone, Copy)]
pub(super) struct Names<'a> {
    pub catalog: &'a Catalog,
    pub view: &'a View<'a>,
}

impl<'a> Names<'a> {
    pub fn of(self, id: impl Id) -> &'a str {
        self.catalog.name(id).unwrap_or("?")
    }

    /// As in `Knight 17`.
    pub fn unit(self, unit: EntityView<'_>) -> String {
        let id = unit.id().to_string();
        format!("{} {}", self.of(unit.template()), id.trim_start_matches("spawned:"))
    }

    pub fn entity(self, entity: Entity) -> String {
        self.view.get(entity).map_or_else(|_| "someone".to_owned(), |unit| self.unit(unit))
    }

    pub fn id(self, id: StableId) -> String {
        self.view.find(id).map_or_else(|| "someone".to_owned(), |unit| self.unit(unit))
    }

    fn all<I: Id>(self) -> Vec<&'a str> {
        self.catalog.ids::<I>().map(|id| self.of(id)).collect()
    }

    /// The names for the page's menus, unless it has them. A game can patch without the studio's
    /// knowing, so they are told apart by a digest.
    pub fn menus_unless(self, known: &str) -> Option<Value> {
        let catalog = self.catalog;
        let template = |id: TemplateId| {
            let abilities = catalog.template_info(id).map_or(&[][..], |info| info.abilities());
            let abilities: Vec<_> = abilities.iter().map(|id| self.of(*id)).collect();
            json!({ "name": self.of(id), "abilities": abilities })
        };
        let is_aimed = |id: &AbilityId| Tactic::of(catalog, *id).is_some_and(|it| it.is_aimed);
        let aimed: Vec<_> = catalog.ids().filter(is_aimed).map(|id| self.of(id)).collect();
        let mut menus = json!({
            "attributes": self.all::<AttributeId>(),
            "effects": self.all::<EffectId>(),
            "abilities": self.all::<AbilityId>(),
            "aimed_abilities": aimed,
            "templates": catalog.ids().map(template).collect::<Value>(),
        });
        let mut hasher = DefaultHasher::new();
        menus.hash(&mut hasher);
        let digest = format!("{:x}", hasher.finish());
        menus["digest"] = digest.as_str().into();
        (digest != known).then_some(menus)
    }
}

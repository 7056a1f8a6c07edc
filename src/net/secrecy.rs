//! Who may see each definition, for tools that check a client against its server.

use abilium_core::catalog::Bound;
use abilium_core::definitions::Visibility;
use abilium_core::{AttributeId, EffectId, Id, TagId};

use crate::Catalog;

/// Each `visible_to`, or else its default.
#[derive(Clone, Copy, Debug)]
pub struct Secrecy<'c>(&'c Catalog);

#[allow(missing_docs)]
impl<'c> Secrecy<'c> {
    pub fn of(catalog: &'c Catalog) -> Self {
        Self(catalog)
    }

    pub fn attribute(self, id: AttributeId) -> Visibility {
        let catalog = &*self.0.inner;
        let is_of_health = self.0.health().is_some_and(|health| {
            let bounds = [catalog[health].min, catalog[health].max];
            id == health || bounds.iter().any(|it| matches!(it, Bound::Attribute(it) if *it == id))
        });
        let default = if is_of_health { Visibility::Everyone } else { Visibility::Owner };
        catalog.secrets.attributes[id.index()].unwrap_or(default)
    }

    pub fn tag(self, id: TagId) -> Visibility {
        self.0.inner.secrets.tags[id.index()].unwrap_or(Visibility::Everyone)
    }

    pub fn state(self, id: TagId) -> Visibility {
        self.0.inner.secrets.tags[id.index()].unwrap_or(Visibility::Owner)
    }

    pub fn effect(self, id: EffectId) -> Visibility {
        self.0.inner.secrets.effects[id.index()].unwrap_or(Visibility::Everyone)
    }
}

//! The `visible_to` key.

use super::Compiler;
use super::lookup::items;
use super::problem::At;
use crate::catalog::Secrets;
use crate::definitions::Visibility;
use crate::{AttributeId, EffectId, Id, TagId};

impl Compiler<'_> {
    pub(super) fn compile_secrets(&mut self) {
        let all = self.definitions;
        self.catalog.secrets = Secrets {
            attributes: self.each(&all.attribute.0, |_, _: AttributeId, it, _| it.visible_to),
            effects: self.each(&all.effect.0, |_, _: EffectId, it, _| it.visible_to),
            tags: self.tag_visibilities(),
        };
    }

    fn tag_visibilities(&mut self) -> Vec<Option<Visibility>> {
        let mut said = vec![None; self.catalog.tags.len()];
        for (tag, at) in items(&self.definitions.tags, At::ROOT.key("tags")) {
            let id = tag.name.as_ref().and_then(|name| self.catalog.find::<TagId>(name.trim()));
            let Some((id, visibility)) = id.zip(tag.visible_to) else { continue };
            if said[id.index()].replace(visibility).is_some_and(|earlier| earlier != visibility) {
                let name = self.catalog.name(id);
                let message =
                    format!("the tag `{name}` already has another `visible_to`; keep one");
                self.error(at.key("visible_to"), message);
            }
        }
        // Tags are numbered depth first, so a child's own word comes after its parent's.
        let mut inherited = said.clone();
        for (query, visibility) in self.catalog.tags.iter().zip(said).filter(|it| it.1.is_some()) {
            inherited[query.tag.index()..=query.last.into()].fill(visibility);
        }
        inherited
    }
}

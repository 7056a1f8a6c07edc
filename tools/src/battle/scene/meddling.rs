//! Changing a battle from outside, between its frames.

use std::collections::BTreeSet;

use abilium::{Catalog, Edit, PatchReport, Refusal, TemplateId};

use super::{Battle, Bookmark, Observer};
use crate::battle::{Army, Error, setup};

impl Battle {
    /// Makes a change, and follows it up as a frame would: projectiles land, and deaths are counted.
    pub fn edit(
        &mut self,
        observer: &mut impl Observer,
        change: impl FnOnce(&mut Edit<'_>) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        change(&mut self.runtime.edit(&mut self.world))?;
        self.land_projectiles();
        self.count_events(observer);
        self.state.summons.remove_the_dead(&mut self.runtime, &mut self.world)
    }

    /// Gives the runtime and the bots new content, or changes nothing.
    pub fn patch(&mut self, catalog: Catalog) -> Result<PatchReport, Error> {
        if self.network.is_some() {
            return Err(Error::PatchWithClients);
        }
        let armies = Army::both(&catalog)?;
        if armies.iter().zip(&self.armies).any(|(new, old)| new.team != old.team) {
            let [first, second] = self.armies.each_ref().map(|army| army.name.clone());
            return Err(Error::NewSides(first, second));
        }
        let playbook = setup::playbook(&catalog, &armies, &self.templates_kept_in(&catalog))?;
        let report = (self.runtime.patch(&mut self.world, catalog))
            .map_err(|error| Error::Patch(Box::new(error)))?;
        (self.armies, self.playbook) = (armies, playbook);
        self.count_events(&mut ());
        let Bookmark { frames, contested_frames, counters, .. } = self.bookmark();
        self.resume(frames);
        (self.state.contested_frames, self.state.counters) = (contested_frames, counters);
        Ok(report)
    }

    /// The templates in the field, as another catalog numbers them.
    fn templates_kept_in(&self, catalog: &Catalog) -> Vec<TemplateId> {
        let view = self.runtime.view(&self.world);
        let in_use: BTreeSet<_> = view.iter().map(|unit| unit.template()).collect();
        let names = in_use.into_iter().filter_map(|id| self.runtime.catalog().name(id));
        names.filter_map(|name| catalog.template(name).ok()).collect()
    }
}

//! Giving a running world new content.

use std::sync::Arc;

use abilium_abilities::AbilityPrograms;
use abilium_core::{AbilityId, Ending, Event, EventKind, Happening};
use abilium_effects::Rules;
use abilium_persistence::live::{self, Owner};
use hecs::World;

use crate::{BuildError, Catalog, PatchError, PatchReport, Runtime};

impl Runtime {
    /// Gives the running world new content, whole or not at all, and reports what that adjusted.
    ///
    /// Entities keep their handles, the host's components, their instances and casts with their ids,
    /// their timers, queued commands and subscriptions. A template's new abilities, effects and
    /// untouched defaults reach its entities. An id from an earlier catalog goes on working while its
    /// name exists. Earlier checkpoints are refused from now on.
    ///
    /// ```
    /// use abilium::{Catalog, Runtime, hecs::World};
    ///
    /// let catalog = Catalog::from_toml("attributes.Speed.default = 5\n[templates.Runner]")?;
    /// let (mut runtime, mut world) = (Runtime::new(catalog.clone())?, World::new());
    /// let (runner, speed) = (runtime.spawn(&mut world, catalog.template("Runner")?)?, catalog.attribute("Speed")?);
    ///
    /// let faster = Catalog::from_toml("attributes = { Luck = {}, Speed.default = 7 }\n[templates.Runner]")?;
    /// runtime.patch(&mut world, faster)?;
    /// assert_eq!(runtime.view(&world).get(runner)?.value(speed), Some(7.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the content lacks a template that is in use or a migration, or names an extension that is not
    /// registered. Then nothing changes.
    pub fn patch(
        &mut self,
        world: &mut World,
        mut catalog: Catalog,
    ) -> Result<PatchReport, PatchError> {
        self.expect_own(world)?;
        self.follow_strays(world);
        live::finish_late_restores(self, world);
        self.reap();
        catalog.lineage = self.rules.lineage.extended(&self.rules, &catalog.inner);
        let mut rules = Rules::new(catalog.inner.clone());
        rules.lineage = catalog.lineage.clone();
        let extensions =
            self.extensions.registry.clone().bind(&rules).map_err(|error| match error {
                BuildError::MissingExtensions(names) => PatchError::MissingExtensions(names),
                other => PatchError::MissingExtensions(vec![other.to_string()]),
            })?;
        let mut dropped = Vec::new();
        let report = live::move_to_rules(self.parts(), world, &rules, &mut dropped)?;

        dropped.sort_unstable_by_key(|it| self.population.id_in(world, it.0));
        for (entity, cast) in dropped {
            let ability: AbilityId = self.rules.id(cast.ability);
            self.announce(EventKind::AbilityEnded, entity, || {
                Happening::ability_ended(rules.current(ability), cast.id(), Ending::Interrupted)
            });
        }
        self.release();
        self.spell_out_events();
        (self.programs, self.extensions) = (AbilityPrograms::new(&rules), extensions);
        (self.catalog, self.rules) = (catalog, Arc::new(rules));
        self.queues.follow_patch(&self.rules);
        self.rollback.restart();
        (self.last_save, self.hash) = Default::default();
        Ok(report)
    }

    /// Those that have yet to be drained name definitions by their places in the catalog that is going.
    fn spell_out_events(&mut self) {
        for Event { step, mut sequence, time, entity, what, .. } in
            self.drain_events().collect::<Vec<_>>()
        {
            self.workspace.events.push_whole(time, entity, what);
            self.workspace.events.release(step, &mut sequence);
        }
    }
}

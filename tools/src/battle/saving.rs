//! Saving a battle between frames, and carrying on with it.

use std::path::Path;

use abilium::{Catalog, EntityView, FlushReport, WorldSave};

use super::{Battle, Error, HERTZ, Options};

impl Battle {
    /// Writes the battle to a slot folder.
    pub fn save(&mut self, folder: &Path) -> Result<FlushReport, Error> {
        let (runtime, world) = self.parts_mut();
        Ok(runtime.save(world)?.flush(folder)?)
    }

    /// The battle in a slot folder. Its units and its seed are those that were saved.
    pub fn load(catalog: Catalog, folder: &Path, threads: Option<usize>) -> Result<Self, Error> {
        let save = WorldSave::open(folder)?;
        let mut battle = Self::empty(catalog, Options { entities: 0, seed: save.seed(), threads })?;
        let (runtime, world) = battle.parts_mut();
        let report = runtime.load(world, &save)?;
        if report.failures().next().is_some() {
            return Err(Error::OtherPack(report));
        }
        let [left, right] = battle.armies();
        let is_enlisted = |unit: EntityView<'_>| [left.team, right.team].contains(&unit.team());
        if !battle.runtime().view(battle.world()).iter().all(is_enlisted) {
            return Err(Error::OtherSides(left.name.clone(), right.name.clone()));
        }
        // Mustering takes the first second's steps.
        battle.resume(save.steps().saturating_sub(HERTZ.into()));
        Ok(battle)
    }
}

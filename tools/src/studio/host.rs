//! Whose world the page shows.

use abilium::hecs::World;
use abilium::{Catalog, PatchReport, Refusal, Runtime, Time};

use super::arena::Arena;
use super::edits::Change;
use super::log::Log;
use super::names::Names;

pub(super) enum Host<'a> {
    Game { runtime: &'a mut Runtime, world: &'a mut World, allows_edits: bool },
    Arena(&'a mut Arena),
}

impl Host<'_> {
    pub fn parts(&self) -> (&Runtime, &World) {
        match self {
            Self::Game { runtime, world, .. } => (runtime, world),
            Self::Arena(arena) => (arena.battle.runtime(), arena.battle.world()),
        }
    }

    pub fn read<T>(&self, read: impl FnOnce(Names<'_>) -> T) -> T {
        let (runtime, world) = self.parts();
        read(Names { catalog: runtime.catalog(), view: &runtime.view(world) })
    }

    /// The moment that the page counts time from.
    pub fn start(&self) -> Time {
        match self {
            Self::Game { .. } => Time::ZERO,
            Self::Arena(arena) => arena.start(),
        }
    }

    pub fn allows_edits(&self) -> bool {
        !matches!(self, Self::Game { allows_edits: false, .. })
    }

    /// Brings the log up to the present.
    pub fn update(&mut self, log: &mut Log) {
        match self {
            Self::Game { runtime, world, .. } => {
                // The game may have rewound, or loaded a save.
                let steps = runtime.steps();
                log.forget_from(steps + 1);
                log.catch_up(runtime, world, steps);
            }
            Self::Arena(arena) => {
                let frame = arena.battle.frames();
                log.catch_up_with(&mut arena.battle, frame);
            }
        }
    }

    pub fn change(&mut self, change: Change, log: &mut Log) -> Result<(), Refusal> {
        match self {
            Self::Game { runtime, world, .. } => change.make(&mut runtime.edit(world))?,
            Self::Arena(arena) => arena.change(change, log)?,
        }
        self.update(log);
        Ok(())
    }

    pub fn patch(&mut self, catalog: Catalog, log: &mut Log) -> Result<PatchReport, String> {
        // What is still to be put into words names the old content.
        self.update(log);
        let report = match self {
            Self::Game { runtime, world, .. } => {
                runtime.patch(world, catalog).map_err(|error| error.to_string())?
            }
            Self::Arena(arena) => arena.patch(catalog).map_err(|error| error.to_string())?,
        };
        log.note_patch(self.parts().0.now());
        Ok(report)
    }
}

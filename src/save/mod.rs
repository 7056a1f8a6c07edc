//! World saves and streaming.

mod arrive;
mod capture;
mod characters;
mod entity;
mod error;
mod file;
mod lifecycle;
mod links;
mod load;
mod migrate;
mod options;
mod report;
mod restore;
mod section;
mod setup;

use std::sync::Arc;

use abilium_core::Time;
use abilium_persistence::world::Ledger;
pub use capture::Absence;
pub use characters::Characters;
pub use entity::SavedEntity;
pub use error::SaveError;
pub use file::{Tombstone, WorldSave};
pub use links::Links;
pub use options::LoadOptions;
pub use report::{ExportReport, ImportReport, RecordOutcome, RecordReport};
pub use section::{HostSection, SavedComponent, SectionData};
pub(crate) use setup::Saving;

use crate::Runtime;

/// All that saving and streaming change in a runtime. Cloning it copies nothing.
#[derive(Clone, Default)]
pub(crate) struct Streaming {
    pub ledger: Ledger,
    /// The restores that wait for the other entities to exist.
    arrivals: Option<Arc<arrive::Arrivals>>,
    /// As the last load asked. Its deferred records are restored on the same terms.
    reconciles: bool,
}

impl Runtime {
    /// The time that has passed in this world, over all its sessions.
    fn age(&self) -> Time {
        self.clock.now + self.streaming.ledger.age_offset
    }

    /// Makes changes that record no event.
    fn silently<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        let recorded = std::mem::take(&mut self.log.audience.of_anyone);
        let outcome = change(self);
        self.log.audience.of_anyone = recorded;
        outcome
    }
}

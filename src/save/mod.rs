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

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use abilium_core::{StableId, Time};
use abilium_persistence::world::{Glossary, Ledger, RecordBatch, SharedMap};
pub use capture::Absence;
pub use characters::Characters;
pub use entity::SavedEntity;
pub use error::SaveError;
pub use file::{Tombstone, WorldSave};
use hecs::Entity;
pub use links::Links;
pub use options::LoadOptions;
pub use report::{ExportReport, ImportReport, RecordOutcome, RecordReport};
use rustc_hash::FxHashMap;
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
    adopts: bool,
    /// By hecs id, the last entity to be detached, with its counters.
    pub detached: SharedMap<u32, (Entity, [u32; 2])>,
}

/// What loads have left for the host, and for the records that are still to come. No rewind changes it.
#[derive(Default)]
pub(crate) struct Imports {
    last: ImportReport,
    /// The latest report on each record that was restored outside a load, until it is taken.
    late: BTreeMap<StableId, RecordReport>,
    /// By the batch's address. They are kept while entities keep arriving.
    glossaries: FxHashMap<usize, (Arc<RecordBatch>, Option<Arc<Glossary>>)>,
}

/// Runs the host's own code, whose panic must not leave a load half done.
fn guarded<T>(call: impl FnOnce() -> T) -> Result<T, &'static str> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|_| "the host's code panicked")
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

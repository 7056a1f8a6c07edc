//! What a runtime keeps for saving and loading.

use std::collections::BTreeMap;
use std::sync::Arc;

use abilium_core::StableId;
use hecs::Entity;
use rustc_hash::FxHashMap;

use crate::save::{ImportReport, RecordReport};
use crate::world::{Glossary, Kept, Ledger, RecordBatch, SharedMap};

/// All that saving and streaming change in a runtime. Cloning it copies nothing.
#[derive(Clone, Default)]
pub struct Streaming {
    pub ledger: Ledger,
    pub(super) arrivals: Option<Arc<Arrivals>>,
    /// As the last load asked. Its deferred records are restored on the same terms.
    pub(super) reconciles: bool,
    pub(super) adopts: bool,
    /// By hecs id, the last entity to be detached, with its counters.
    pub detached: SharedMap<u32, (Entity, [u32; 2])>,
}

impl Streaming {
    pub(super) fn arrivals(&mut self) -> &mut Arrivals {
        Arc::make_mut(self.arrivals.get_or_insert_default())
    }
}

/// The restores that wait for the other entities to exist.
#[derive(Clone, Default)]
pub(super) struct Arrivals {
    pub reports: Vec<RecordReport>,
    /// Those that are owed their `after_restore`. These and the rest go by a position among the reports.
    pub hooked: Vec<(usize, Entity)>,
    pub sections: Vec<(usize, Entity, Kept)>,
    pub references: Vec<(usize, StableId)>,
}

impl Arrivals {
    pub fn add(&mut self, report: RecordReport, entity: Option<Entity>, sections: Option<Kept>) {
        let place = self.reports.len();
        self.reports.push(report);
        self.hooked.extend(entity.map(|entity| (place, entity)));
        self.sections.extend(entity.zip(sections).map(|(entity, kept)| (place, entity, kept)));
    }

    pub fn report(&mut self, report: RecordReport) {
        self.add(report, None, None);
    }

    /// Notes whom the last arrival refers to.
    pub fn refer(&mut self, ids: impl Iterator<Item = StableId>) {
        let place = self.reports.len() - 1;
        self.references.extend(ids.map(|id| (place, id)));
    }
}

/// What loads have left for the host, and for the records that are still to come. No rewind changes it.
#[derive(Default)]
pub struct Imports {
    pub last: ImportReport,
    /// The latest report on each record that was restored outside a load, until it is taken.
    pub(super) late: BTreeMap<StableId, RecordReport>,
    /// By the batch's address. They are kept while entities keep arriving.
    pub(super) glossaries: FxHashMap<usize, (Arc<RecordBatch>, Option<Arc<Glossary>>)>,
}

impl Imports {
    /// The reports on the records that were restored outside a load.
    pub fn take_late(&mut self) -> ImportReport {
        let report = ImportReport::of(std::mem::take(&mut self.late).into_values().collect());
        if report.records().is_empty() { report } else { self.remembered(report) }
    }

    pub(super) fn remembered(&mut self, report: ImportReport) -> ImportReport {
        self.last.clone_from(&report);
        report
    }
}

//! One record and the entity that takes it: what can be done to its row alone, on any thread.

use std::sync::Arc;

use abilium_core::{Position, Region, StableId, TagId, TemplateId, Time};
use abilium_effects::{Rules, Transaction, states};
use abilium_storage::field::{PLACE, REGION, SAVE_FLAGS};
use abilium_storage::{Cast, Place, Row, RowMut};
use hecs::Entity;
use smallvec::SmallVec;

use super::characters::wake;
use crate::save::RecordOutcome::Applied;
use crate::save::RecordReport;
use crate::snapshot::{Dictionary, Record, RestoreError, Restorer};
use crate::world::{Body, Character, Glossary, Kept, RecordBatch, RecordHead, Timing};

/// The records of one batch that are to be applied.
pub(super) struct DueRecords {
    pub region: Region,
    pub timing: Timing,
    pub batch: Arc<RecordBatch>,
    pub indexes: Vec<usize>,
}

impl DueRecords {
    pub fn kept(&self, index: usize, timing: Timing) -> Kept {
        Kept { batch: self.batch.clone(), index, timing }
    }
}

/// How a batch's records are restored.
pub(super) struct Terms<'g> {
    pub glossary: &'g Glossary,
    names: Dictionary<'g>,
    reconciles: bool,
    adopts: bool,
}

impl<'g> Terms<'g> {
    /// If none of the records can be restored, the error is the report on each, but for its id.
    pub fn of(
        rules: &'g Rules,
        glossary: Option<&'g Glossary>,
        (reconciles, adopts): (bool, bool),
    ) -> Result<Self, RecordReport> {
        let glossary = glossary.ok_or_else(|| RecordReport::malformed(StableId::NOBODY))?;
        let names = glossary.dictionary(rules);
        let names = names.map_err(|error| RecordReport::refused(StableId::NOBODY, &error))?;
        Ok(Self { glossary, names, reconciles, adopts })
    }

    pub fn restorer(&self) -> Restorer<'_> {
        let Self { glossary, ref names, reconciles, adopts } = *self;
        let (format, templates) = (glossary.format, &glossary.templates);
        Restorer { format, reconciles, adopts, templates, ..Restorer::of_world(names) }
    }
}

/// A record that has been decoded and checked. Its buffers serve for the next.
#[derive(Default)]
pub(super) struct Decoded {
    record: Record,
    flaw: Option<RecordReport>,
}

impl Decoded {
    pub fn read(&mut self, batch: &RecordBatch, index: usize, terms: &Terms<'_>) {
        let (id, record) = (batch.entries()[index].id, &mut self.record);
        self.flaw = match batch.body(index).map(|body| batch.decode(&body, record)) {
            Some(Ok(())) => {
                terms.restorer().check(record).err().map(|it| RecordReport::refused(id, &it))
            }
            _ => Some(RecordReport::malformed(id)),
        };
    }
}

/// A record, and the entity that is to take it.
pub(super) struct Recipient<'a> {
    pub due: &'a DueRecords,
    pub terms: &'a Terms<'a>,
    pub index: usize,
    /// Its place among the wave's records.
    pub turn: usize,
    pub body: Body<'a>,
    /// The saved one, if the content still has it.
    pub template: Option<TemplateId>,
    pub entity: Entity,
    pub is_new: bool,
    /// Where its level puts it today.
    pub home: Option<Position>,
    pub owed: Time,
    pub character: Option<Arc<Character>>,
    /// `None` until it has been tried, which a stale entity never is.
    pub outcome: Option<Result<Restored, RecordReport>>,
}

/// What the runtime has to learn of a restore.
pub(super) struct Restored {
    pub report: RecordReport,
    /// Where the entity was, and the cast that it had.
    pub before: (Place, Option<Box<Cast>>),
    /// The typed states that have their values from the save.
    pub states: Vec<TagId>,
    pub references: SmallVec<[StableId; 4]>,
}

impl Recipient<'_> {
    pub fn head(&self) -> RecordHead {
        self.due.batch.entries()[self.index]
    }

    /// Has `transact` run [`restore`](Self::restore), unless its record is unsound.
    #[inline(always)]
    pub fn attempt(
        &mut self,
        wave: &[Decoded],
        transact: impl FnOnce(&Self, &Record) -> Result<Restored, RestoreError>,
    ) {
        let refused = |error| RecordReport::refused(self.head().id, &error);
        self.outcome = Some(match &wave[self.turn] {
            Decoded { record, flaw: None } => transact(self, record).map_err(refused),
            Decoded { flaw: Some(report), .. } => Err(report.clone()),
        });
    }

    #[inline(always)]
    pub fn restore<'s>(
        &self,
        tx: &mut Transaction<'s>,
        row: RowMut<'s>,
        record: &Record,
    ) -> Result<Restored, RestoreError> {
        let (RecordHead { id, save_flags, .. }, restorer) = (self.head(), self.terms.restorer());
        let (place, cast) = (row.get(PLACE), row.cast().map(Box::new));
        let is_other = self.template != Some(tx.rules.template_of(*row).id);
        let mut report = RecordReport::new(id, Applied);
        let (region, save_flags) = if self.is_new || !id.is_placed() {
            (self.due.region, save_flags)
        } else {
            self.compare_configuration(*row, is_other, &mut report);
            // The level says where a placed entity belongs, unless play has moved it.
            let (today, has_moved) = (row.get(SAVE_FLAGS), save_flags.has_moved());
            let region =
                if has_moved || today.has_moved() { self.due.region } else { row.get(REGION) };
            (region, today.moved(has_moved))
        };
        tx.write.set(row, PLACE, Place { position: self.position(&mut report), ..place });
        tx.write.set(row, REGION, region);
        tx.write.set(row, SAVE_FLAGS, save_flags);

        let now = tx.now;
        tx.now = now - self.owed;
        let findings = restorer.restore_checked(tx, row, record);
        tx.now = now;
        let findings = findings?;
        if self.owed > Time::ZERO {
            tx.reschedule(row);
        }
        let woken = wake(tx, row, self.character.as_deref(), restorer.reconciles || is_other)?;
        findings.adjustments.iter().chain(&woken).for_each(|it| report.remark(it));
        findings.notices.iter().for_each(|it| report.note_mismatch(it));
        let states = match &self.character {
            Some(character) => character.states(tx.rules),
            // Its states were all at their defaults.
            None if id.is_placed() => {
                states::declared(tx.rules, *row).iter().map(|it| it.tag).collect()
            }
            None => record.states.iter().filter_map(|it| restorer.names.find(it.0)).collect(),
        };
        let references = record.references().collect();
        Ok(Restored { report, before: (place, cast), states, references })
    }

    /// Where it was saved, unless its level has moved it since and the host adopts that.
    fn position(&self, report: &mut RecordReport) -> Position {
        let (saved, adopts) = (self.body.position, self.terms.adopts);
        match (self.terms.glossary.home(report.id()), self.home) {
            // A save that does not say where it was placed cannot show that it has not moved.
            (None, Some(today)) if adopts => today,
            (Some(home), Some(today)) if home != today => {
                let outcome = if adopts { "adopted" } else { "not adopted" };
                report.remark(format_args!("its level has moved it ({outcome})"));
                if adopts { today } else { saved }
            }
            _ => saved,
        }
    }

    fn compare_configuration(&self, row: Row<'_>, is_other: bool, report: &mut RecordReport) {
        if is_other {
            report.note_mismatch(format_args!("its template was {:?}", self.body.template));
        }
        if row.get(SAVE_FLAGS).moved(false) != self.head().save_flags.moved(false) {
            report.note_mismatch("its mode, or whether it respawns, has changed");
        }
    }
}

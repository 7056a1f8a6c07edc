//! From a record to a row, within a transaction.

mod attributes;
mod bond;
mod cast;
mod clocks;
mod context;
mod instances;
mod news;
mod patches;
mod states;
mod timers;

use abilium_abilities::charges;
use abilium_core::{Id, StableId, Time};
use abilium_effects::{Rules, Transaction};
use abilium_storage::field::{Field, LAST_CAST, LAST_INSTANCE, PLACE, RANDOM};
use abilium_storage::{Flags, FragmentSet, Place, RowMut};
use hecs::Entity;

use super::{
    Adjustment, Dictionary, FORMAT, Fault, FormerTemplate, Name, Record, Remedy, RestoreError,
    SnapshotPart, check,
};

/// How a record's other parties are found.
#[derive(Clone, Copy, Debug)]
pub enum Links<'a> {
    /// They are stable ids, and are kept as they are whether or not those entities exist yet.
    StableIds,
    /// They are looked up among these keys. A source that is not there is left unset.
    Keys(&'a [(String, Entity)]),
}

/// Restores records that share a table of names.
#[derive(Clone, Copy)]
pub struct Restorer<'a> {
    pub names: &'a Dictionary<'a>,
    /// The format in which the records were saved.
    pub format: u32,
    pub links: Links<'a>,
    /// Whether to drop or reset what no longer fits the content, rather than refuse.
    pub reconciles: bool,
    /// Whether to report what has changed. A blank row has no earlier state to compare with.
    pub announces: bool,
    /// The records' templates as they were, where the save says.
    pub templates: &'a [FormerTemplate],
    /// Whether to give an entity what a patch has changed in its template.
    pub adopts: bool,
    /// The ids that the record's instances and cast are to have, in place of new ones.
    pub serials: Option<Serials<'a>>,
}

#[derive(Clone, Copy)]
pub struct Serials<'a> {
    /// One for each of the record's instances.
    pub instances: &'a [u32],
    pub last_instance: u32,
    /// A running cast has this one.
    pub last_cast: u32,
}

/// Where a restore has departed from its record, or the record from today's content.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Findings {
    /// What did not fit.
    pub adjustments: Vec<Adjustment>,
    /// What a patch has changed that refuses nothing.
    pub notices: Vec<String>,
}

type Outcome<T = ()> = Result<T, RestoreError>;

impl<'a> Restorer<'a> {
    /// A strict and silent restorer for a world save of the current format.
    pub fn of_world(names: &'a Dictionary<'a>) -> Self {
        Self {
            names,
            format: FORMAT,
            links: Links::StableIds,
            reconciles: false,
            announces: false,
            templates: &[],
            adopts: false,
            serials: None,
        }
    }

    /// Replaces the state of a row, which may be blank. It keeps its id, position and template.
    ///
    /// On an error the caller rolls the transaction back. After the commit it has the spatial index
    /// follow the team, and ends the ticket of any cast that the row had.
    pub fn restore<'s>(
        &self,
        tx: &mut Transaction<'s>,
        row: RowMut<'s>,
        record: &Record,
    ) -> Outcome<Findings> {
        self.check(record).and_then(|()| self.restore_checked(tx, row, record))
    }

    /// Refuses a record that is unsound, whatever its destination.
    pub fn check(&self, record: &Record) -> Outcome {
        check::check(self.names.table, record)
    }

    /// As [`restore`](Self::restore), for a record that has passed [`check`](Self::check).
    pub fn restore_checked<'s>(
        &self,
        tx: &mut Transaction<'s>,
        row: RowMut<'s>,
        record: &Record,
    ) -> Outcome<Findings> {
        let before = self.announces.then(|| news::Before::of(tx, *row));
        let findings = tx.quietly(|tx| {
            let mut job = self.job(tx, row, record);
            job.replace_everything().map(|()| job.findings)
        })?;
        before.into_iter().for_each(|before| before.announce(tx, *row));
        Ok(findings)
    }

    /// Writes the saved bases as ordinary changes, and leaves the rest of the row alone.
    pub fn restore_attributes<'s>(
        &self,
        tx: &mut Transaction<'s>,
        row: RowMut<'s>,
        record: &Record,
    ) -> Outcome<Findings> {
        check::check_attributes(self.names.table, record)?;
        let mut job = self.job(tx, row, record);
        job.write_bases_alone()?;
        job.tx.forget_maxima();
        Ok(job.findings)
    }

    fn job<'j, 's>(
        &'j self,
        tx: &'j mut Transaction<'s>,
        row: RowMut<'s>,
        record: &'j Record,
    ) -> Job<'j, 's> {
        let (rules, reached) = (tx.rules, tx.now + check::first_owed(record).unwrap_or_default());
        let (options, names) = (self, self.names);
        Job { options, names, rules, tx, row, record, reached, findings: Findings::default() }
    }
}

/// One restore under way.
struct Job<'j, 's> {
    options: &'j Restorer<'j>,
    names: &'j Dictionary<'j>,
    rules: &'s Rules,
    tx: &'j mut Transaction<'s>,
    row: RowMut<'s>,
    record: &'j Record,
    /// The moment up to which the entity has done its timed work.
    reached: Time,
    findings: Findings,
}

impl Job<'_, '_> {
    fn replace_everything(&mut self) -> Outcome {
        let (row, record) = (self.row, self.record);
        self.expect_replaceable()?;
        self.tx.empty(row);
        let derived = self.bases()?;
        self.tags()?;
        let waiting = self.grants()?;
        self.groups()?;
        self.regeneration()?;
        self.saved_death()?;
        record.bond.iter().for_each(|bond| self.bond(bond));
        self.instances()?;
        self.count_from(FragmentSet::EFFECTS, LAST_INSTANCE, |it| it.last_instance);
        waiting.into_iter().try_for_each(|it| self.grant(it))?;
        self.current_values();
        self.tx.recompute(row);
        self.notice_lost_bases(&derived);
        self.follow_template();
        self.unsaved_death()?;
        if self.options.format >= 4 {
            self.tx.write.set(row, PLACE, Place { position: row.position(), team: record.team });
            self.tx.write.set(row, RANDOM, record.random);
            self.states()?;
            self.count_from(FragmentSet::ABILITIES, LAST_CAST, |it| it.last_cast.wrapping_sub(1));
            record.cast.iter().try_for_each(|cast| self.cast(cast))?;
            self.count_from(FragmentSet::ABILITIES, LAST_CAST, |it| it.last_cast);
        }
        charges::recount(self.tx, row, self.reached);
        self.tx.reschedule(row);
        Ok(())
    }

    /// Sets one of the counters behind ids, if those are given.
    #[inline]
    fn count_from(
        &mut self,
        fragment: FragmentSet,
        counter: Field<u32>,
        last: impl FnOnce(Serials<'_>) -> u32,
    ) {
        if let Some(serials) = self.options.serials.filter(|_| self.row.carries(fragment)) {
            self.tx.write.set(self.row, counter, last(serials));
        }
    }

    /// An old format never erases what it could not have described.
    fn expect_replaceable(&self) -> Outcome {
        let occupied =
            |section, reason| Err(RestoreError::new(section, Fault::Occupied, "", reason));
        match self.options.format {
            ..=2 if self.row.slot_count() > 0 => occupied(
                SnapshotPart::Effects,
                "formats 1 and 2 cannot replace the destination's effects",
            ),
            ..=3 if self.row.is(Flags::BUSY) => {
                occupied(SnapshotPart::Cast, "formats 1 to 3 cannot replace the destination's cast")
            }
            _ => Ok(()),
        }
    }

    fn saved_death(&mut self) -> Outcome {
        if self.record.dead && self.rules.death.is_none() {
            let cause = (SnapshotPart::Entity, Fault::Changed);
            return self.misfit(cause, "", Remedy::Reset, "it was dead, but nothing dies any more");
        }
        self.tx.write.flag(self.row, Flags::DEAD, self.record.dead);
        Ok(())
    }

    /// Before format 4, health at its minimum is all that says that an entity is dead.
    fn unsaved_death(&mut self) -> Outcome {
        if !self.tx.is_dying(self.row) {
            return Ok(());
        }
        if self.options.format >= 4 {
            let reason = "it was alive, but its health is at the minimum";
            self.misfit((SnapshotPart::Entity, Fault::Changed), "", Remedy::Reset, reason)?;
        }
        let rules = self.rules;
        for slot in self.row.slots() {
            let effect = rules.effect_at(*self.row, slot);
            if !effect.survives_death {
                self.drop_from_the_dead(rules.name(effect.id))?;
            }
        }
        self.tx.lay_to_rest(self.row);
        Ok(())
    }

    fn drop_from_the_dead(&mut self, effect: &str) -> Outcome {
        let reason = "its holder is dead, and it does not survive death";
        self.misfit((SnapshotPart::Effects, Fault::Changed), effect, Remedy::Dropped, reason)
    }

    /// Something does not fit today's content. If this returns, the caller applies the remedy.
    #[cold]
    fn misfit(
        &mut self,
        (section, fault): (SnapshotPart, Fault),
        name: &str,
        remedy: Remedy,
        reason: &'static str,
    ) -> Outcome {
        let cause = RestoreError::new(section, fault, name, reason);
        let is_the_templates = fault == Fault::MissingFragment
            || matches!(section, SnapshotPart::Regeneration | SnapshotPart::States);
        if !(self.options.reconciles || is_the_templates && self.has_another_template()) {
            return Err(cause);
        }
        self.findings.adjustments.push(Adjustment { cause, remedy });
        Ok(())
    }

    /// Whether a world's level, or its migrator, has given the entity another template.
    fn has_another_template(&self) -> bool {
        let today = Some(self.rules.template_of(*self.row).id);
        matches!(self.options.links, Links::StableIds)
            && self.record.template.is_some_and(|name| self.names.find(name) != today)
    }

    /// A [`misfit`](Self::misfit) for which the caller leaves out what is named.
    #[cold]
    fn discard(
        &mut self,
        cause: (SnapshotPart, Fault),
        name: Name,
        reason: &'static str,
    ) -> Outcome {
        self.misfit(cause, self.names.text(name), Remedy::Dropped, reason)
    }

    /// The definition of a name, or `None` if it is gone and the caller is to leave it out.
    #[inline]
    fn find<I: Id>(&mut self, section: SnapshotPart, name: Name) -> Outcome<Option<I>> {
        let found = self.names.find(name);
        if found.is_none() {
            self.discard((section, Fault::Unknown), name, UNKNOWN)?;
        }
        Ok(found)
    }

    /// Whether the destination has the fragment for a section that the record includes.
    fn has_room_for(&mut self, section: SnapshotPart, fragment: FragmentSet) -> Outcome<bool> {
        if !self.row.carries(fragment) {
            self.misfit((section, Fault::MissingFragment), "", Remedy::Dropped, LEFT_OUT)?;
        }
        Ok(self.row.carries(fragment))
    }

    /// A saved stable id, where those mean something.
    fn kept(&self, id: StableId) -> Option<StableId> {
        matches!(self.options.links, Links::StableIds).then_some(id)
    }
}

const UNKNOWN: &str = "the content has no such definition";
const LEFT_OUT: &str = "the destination's template leaves out a fragment that it needs";
const NO_ROOM: &str = "the destination's template has no `room` for it";
const MERGED: &str = "another saved name now stands for the same definition";

//! The unit of change: it commits whole, or leaves no trace.

use abilium_core::{
    AbilityId, AttributeId, EffectId, Event, EventKind, Happening, Refusal, StableId, TagId, Time,
};
use abilium_storage::{Journal, Mark, Population, Row, RowMut, Scratch, Store, Writer};
use hecs::Entity;

use crate::reactions::{Link, QueueMark};
use crate::{Outbox, Rules, Subscriptions};

/// What every transaction of one moment shares.
#[derive(Clone, Copy)]
pub struct Stage<'s> {
    pub rules: &'s Rules,
    pub population: &'s Population,
    pub now: Time,
    pub subscriptions: Subscriptions,
}

/// The buffers that one thread's transactions reuse.
#[derive(Default)]
pub struct Workspace {
    pub outbox: Outbox,
    pub journal: Journal,
    samples: Vec<f64>,
}

/// Something to look at again as the transaction ends.
#[derive(Clone, Copy)]
pub(crate) enum Note {
    /// Health or one of its bounds moved.
    HealthMoved,
    /// Damage or an instant modifier lowered health.
    Hurt {
        by: StableId,
        effect: Option<EffectId>,
    },
    /// The base is this, though the bounds of the moment may hide it.
    Overhang(AttributeId, f64),
    /// The attribute's formula or contributions gave no finite value.
    Unsound(AttributeId),
    /// The cast may have been interrupted, or have lost its grant.
    CastShaken,
    /// This many instances were cleansed.
    Cleansed(usize),
    /// What an attribute, a tag or a grant was before it changed.
    WasValue(AttributeId, f64),
    WasCount(TagId, u32),
    WasGranted(AbilityId, bool),
}

#[derive(Clone, Copy)]
struct Savepoint {
    journal: Mark,
    events: usize,
    reactions: QueueMark,
    notes: usize,
}

/// A change under way.
pub struct Transaction<'s> {
    pub rules: &'s Rules,
    pub population: &'s Population,
    pub now: Time,
    pub subscriptions: Subscriptions,
    pub write: Writer<'s>,
    /// The other entities; `None` in timed work, which keeps to one.
    pub store: Option<&'s Store<'s>>,
    /// In a preview, every draw is the middle of its range.
    pub previewing: bool,
    pub(crate) outbox: &'s mut Outbox,
    /// Magnitudes that have been worked out but not yet applied.
    pub(crate) samples: &'s mut Vec<f64>,
    pub(crate) notes: Scratch<(RowMut<'s>, Note), 24>,
    pub(crate) has_overhangs: bool,
    /// Where in a chain of reactions this is.
    pub(crate) link: Link,
}

impl<'s> Transaction<'s> {
    #[inline(always)]
    pub fn new(
        stage: Stage<'s>,
        store: Option<&'s Store<'s>>,
        workspace: &'s mut Workspace,
    ) -> Self {
        Self {
            rules: stage.rules,
            population: stage.population,
            now: stage.now,
            subscriptions: stage.subscriptions,
            write: Writer::new(&mut workspace.journal),
            store,
            previewing: false,
            outbox: &mut workspace.outbox,
            samples: &mut workspace.samples,
            notes: Scratch::new(),
            has_overhangs: false,
            link: Link::START,
        }
    }

    /// Makes a change, settles what follows from it, and commits; or undoes all of it.
    ///
    /// Afterwards this is ready for the next change.
    #[inline(always)]
    pub fn run<T, E: From<Refusal>>(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let outcome = self.attempt(|tx| {
            let value = change(tx)?;
            tx.settle()?;
            Ok(value)
        });
        self.close();
        outcome
    }

    /// Makes a change and settles it, shows its events to `look`, and undoes all of it.
    pub fn rehearse<T>(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<(), Refusal>,
        look: impl FnOnce(&[Event]) -> T,
    ) -> Result<T, Refusal> {
        let start = self.savepoint();
        let outcome = change(self).and_then(|()| self.settle());
        let seen = outcome.map(|()| look(&self.outbox.events[start.events..]));
        self.return_to(start);
        self.close();
        seen
    }

    /// Makes part of a change. If it is refused, that part alone is undone.
    #[inline(always)]
    pub fn attempt<T, E>(&mut self, part: impl FnOnce(&mut Self) -> Result<T, E>) -> Result<T, E> {
        let start = self.savepoint();
        let outcome = part(self);
        if outcome.is_err() {
            self.return_to(start);
        }
        outcome
    }

    #[inline(always)]
    fn savepoint(&self) -> Savepoint {
        Savepoint {
            journal: self.write.mark(),
            events: self.outbox.events.len(),
            reactions: self.outbox.reactions.mark(),
            notes: self.notes.len(),
        }
    }

    #[cold]
    fn return_to(&mut self, savepoint: Savepoint) {
        self.write.undo_to(savepoint.journal);
        self.outbox.events.truncate(savepoint.events);
        self.outbox.reactions.truncate(savepoint.reactions);
        self.notes.truncate(savepoint.notes);
    }

    #[inline(always)]
    fn close(&mut self) {
        self.write.commit();
        self.samples.clear();
        self.notes.clear();
        self.has_overhangs = false;
    }

    #[inline(always)]
    pub(crate) fn note(&mut self, row: RowMut<'s>, note: Note) {
        self.notes.push((row, note));
    }

    /// Records an event, if the host wants that kind.
    #[inline(always)]
    pub fn emit(&mut self, kind: EventKind, row: Row<'_>, what: impl FnOnce(&Self) -> Happening) {
        if self.subscriptions.wants(kind) {
            let what = what(self);
            debug_assert_eq!(what.kind(), kind);
            self.outbox.events.push(Event::new(self.now, row.entity(), what));
        }
    }

    /// How many instances this transaction has cleansed.
    #[inline]
    pub fn cleansed(&self) -> usize {
        self.notes
            .iter()
            .map(|(_, note)| if let Note::Cleansed(count) = note { *count } else { 0 })
            .sum()
    }

    /// Whether committed changes have set off reactions that have yet to run.
    #[inline(always)]
    pub fn has_reactions(&self) -> bool {
        !self.outbox.reactions.pending.is_empty()
    }

    /// The handle of the entity with this id, if it exists.
    pub fn entity(&self, id: StableId) -> Option<Entity> {
        self.population.entity(id)
    }

    /// The row of the entity with this id, if it exists and may be touched.
    pub fn find(&self, id: StableId) -> Option<RowMut<'s>> {
        self.store?.find_mut(self.population, id)
    }
}

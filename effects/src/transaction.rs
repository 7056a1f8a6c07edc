//! The unit of change: it commits whole, or leaves no trace.

use std::cell::Cell;
use std::ops::Range;

use abilium_core::catalog::{Clock, TimerChange, Timers};
use abilium_core::{
    AbilityId, AttributeId, Catalog, EffectId, Event, EventKind, Happening, Position, Refusal,
    Short, StableId, TagId, Time,
};
use abilium_storage::field::RANDOM;
use abilium_storage::{Access, Journal, Mark, Population, Row, RowMut, RowNotes, Writer};
use rustc_hash::FxHashSet;

use crate::cause::Cause;
use crate::chains::{Link, Queue, QueueMark};
use crate::events::{Audience, EventQueue, LetRange, News, Subscriptions};
use crate::explain::Explanation;
use crate::explain::trail::Trail;
use crate::fault::{Failure, Fault, Reasons};
use crate::inputs::Surroundings;
use crate::registers::{Frame, Registers};
use crate::rules::Rules;
use crate::summons::Summoning;

/// What effects do to abilities. Those rules are in the crate that is built on this one.
pub trait AbilityRules: Sync {
    /// Whether the entity has the ability now: directly, or through an active instance.
    fn is_granted(&self, rules: &Rules, row: Row<'_>, ability: AbilityId) -> bool;
    /// Makes sure of a slot for an ability that an instance grants.
    fn keep_slot<'s>(
        &self,
        tx: &mut Transaction<'s>,
        row: RowMut<'s>,
        ability: AbilityId,
    ) -> Result<(), Fault>;
    /// One entry of an effect's `cooldowns`.
    fn change_timer<'s>(
        &self,
        tx: &mut Transaction<'s>,
        row: RowMut<'s>,
        change: (&Timers, TimerChange),
        amount: f64,
    ) -> Result<(), Fault>;
    /// Moves the cooldowns and charges that are on a clock on by one tick.
    fn tick<'s>(&self, tx: &mut Transaction<'s>, row: RowMut<'s>, clock: Clock);

    /// Makes the entity's charges follow what their formulas now give.
    fn recount_charges<'s>(&self, tx: &mut Transaction<'s>, row: RowMut<'s>);
    /// Turns a toggle off if it has been lost. Returns whether it was on.
    fn end_lost_stance<'s>(
        &self,
        tx: &mut Transaction<'s>,
        row: RowMut<'s>,
        ability: AbilityId,
    ) -> bool;
    /// Ends the cast if a tag interrupts it, or its ability has been lost.
    fn check_cast<'s>(&self, tx: &mut Transaction<'s>, row: RowMut<'s>);
    /// Ends the cast of one who dies.
    fn interrupt<'s>(&self, tx: &mut Transaction<'s>, row: RowMut<'s>);
}

/// What every transaction of one moment shares.
#[derive(Clone, Copy)]
pub struct Stage<'s> {
    pub rules: &'s Rules,
    pub abilities: &'s dyn AbilityRules,
    pub population: &'s Population,
    pub audience: &'s Audience,
    pub now: Time,
    /// Whether a client is guessing what its server will do.
    pub is_prediction: bool,
}

/// The buffers that one thread's transactions reuse.
#[derive(Default)]
pub struct Workspace {
    pub events: EventQueue,
    pub(crate) reactions: Queue,
    journal: Journal,
    registers: Registers,
    notes: RowNotes<Note>,
    kept_refusal: Option<Refusal>,
}

impl Workspace {
    #[inline(always)]
    pub fn has_summonings(&self) -> bool {
        !self.reactions.summonings.is_empty()
    }

    /// How many reactions beyond depth 1 there have ever been, for measuring what some work sets off.
    pub fn deep_reactions(&self) -> u64 {
        self.reactions.total_length
    }

    /// Takes what committed transactions have summoned, oldest first.
    pub fn take_summonings(&mut self) -> impl Iterator<Item = Summoning> {
        self.reactions.summonings.drain(..).filter(|it| it.is_committed)
    }

    /// The refusal for the fault with which the last transaction failed.
    #[cold]
    pub fn refusal(&self, catalog: &Catalog, fault: Fault) -> Refusal {
        Reasons { catalog, kept: &Cell::new(self.kept_refusal) }.refusal(fault)
    }
}

/// Something to look at again as the transaction ends.
#[derive(Clone, Copy)]
pub(crate) enum Note {
    /// Health or one of its bounds moved.
    HealthMoved,
    /// Damage or an instant modifier lowered health.
    Hurt {
        by: StableId,
        effect: Short<EffectId>,
        parts: u8,
    },
    /// The effect of a blow that may have been fatal had this value for a name after `cause.`.
    Told(Short<EffectId>, u16, f64),
    /// What an attribute was before it changed, on an entity with a `changed` trigger.
    Watched(AttributeId, f64),
    /// From this position on, the queue of reactions has triggers that have yet to be decided.
    Undecided(usize),
    /// The formulas of its charges may give something else.
    Recount,
    /// Health is so far below its minimum, if this is positive. Healing must make that up first.
    Overkill(f64),
    /// The base is this, though the bounds of the moment may hide it.
    HiddenBase(AttributeId, f64),
    /// The attribute's formula or contributions gave no finite value.
    Unsound(AttributeId),
    /// The cast may have been interrupted, or have lost its grant.
    CheckCast,
    /// What an attribute was before it changed, if others keep their share of it.
    WasMaximum(AttributeId, f64),
    /// Where the ability is aimed.
    Aim(Position),
    /// The summoning at this position counts if the transaction commits.
    Summoned(usize),
    /// A summon has come, gone, died or been revived.
    Family,
    /// This many instances were cleansed.
    Cleansed(usize),
    /// This effect, or the host's damage, landed by this trail. Only explanations read it.
    Landing(Short<EffectId>, Trail),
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

/// Which other entities a transaction can touch.
#[derive(Clone, Copy)]
pub(crate) enum Reach<'s> {
    Everyone(Access<'s>),
    /// Timed work keeps to one entity. It knows only who may want to hear of the damage of their pulses.
    Nobody(&'s FxHashSet<StableId>),
}

impl<'s> Reach<'s> {
    #[inline(always)]
    pub fn surroundings(self, now: Time, population: &'s Population) -> Surroundings<'s> {
        let rows = if let Self::Everyone(store) = self { Some(store.rows()) } else { None };
        Surroundings { now, population: Some(population), rows }
    }
}

/// A change under way.
pub struct Transaction<'s> {
    pub rules: &'s Rules,
    pub population: &'s Population,
    pub now: Time,
    pub write: Writer<'s>,
    /// The end of the step. `now` is earlier for timed work, and for what that sets off.
    pub(crate) clock: Time,
    /// In a preview or a prediction, every draw is the middle of its range, and nothing is summoned.
    pub(crate) previewing: bool,
    pub(crate) abilities: &'s dyn AbilityRules,
    pub(crate) reach: Reach<'s>,
    /// In timed work, the one entity that it keeps to. Otherwise the target of an activation, which
    /// reactions are the likeliest to look for.
    pub own_row: Option<RowMut<'s>>,
    audience: &'s Audience,
    /// What is wanted of anyone, or nothing while a change is made quietly.
    pub(crate) recorded: Subscriptions,
    pub(crate) events: &'s mut EventQueue,
    pub(crate) reactions: &'s mut Queue,
    pub(crate) registers: &'s mut Registers,
    pub(crate) notes: &'s mut Vec<(RowMut<'s>, Note)>,
    /// False while the notes say only that some were hurt and live.
    pub(crate) is_unsettled: bool,
    pub(crate) has_hidden_bases: bool,
    pub(crate) has_overkill: bool,
    pub(crate) has_new_maxima: bool,
    /// Whether any note is for triggers that wait for it to settle.
    pub(crate) has_waiting: bool,
    /// What an intercept applies at once is not intercepted.
    pub(crate) is_intercepting: bool,
    /// Whether it is within a tick, and whether within a partial pulse. Neither can nest.
    pub(crate) is_ticking: bool,
    pub(crate) is_in_partial_pulse: bool,
    /// How many effects its entries have applied.
    pub(crate) applications: u32,
    /// If not, an attribute that is left with no finite value keeps its last.
    pub(crate) is_refusable: bool,
    /// Where in a chain of reactions this is.
    pub(crate) link: Link,
    kept_refusal: &'s Cell<Option<Refusal>>,
}

impl<'s> Transaction<'s> {
    #[inline(always)]
    pub fn new(stage: Stage<'s>, store: Access<'s>, workspace: &'s mut Workspace) -> Self {
        Self::reaching(stage, Reach::Everyone(store), workspace)
    }

    #[inline(always)]
    pub(crate) fn reaching(
        stage: Stage<'s>,
        reach: Reach<'s>,
        workspace: &'s mut Workspace,
    ) -> Self {
        let Workspace { events, reactions, journal, registers, notes, kept_refusal } = workspace;
        let Stage { rules, abilities, population, audience, now, is_prediction } = stage;
        Self {
            rules,
            population,
            now,
            write: Writer::new(journal),
            previewing: is_prediction,
            abilities,
            reach,
            audience,
            recorded: audience.of_anyone,
            events,
            reactions,
            registers,
            notes: notes.open(),
            is_unsettled: false,
            has_hidden_bases: false,
            has_overkill: false,
            has_waiting: false,
            is_intercepting: false,
            is_ticking: false,
            is_in_partial_pulse: false,
            has_new_maxima: false,
            applications: 0,
            own_row: None,
            clock: now,
            is_refusable: matches!(reach, Reach::Everyone(_)),
            link: Link::START,
            kept_refusal: Cell::from_mut(kept_refusal),
        }
    }

    /// Makes a change, settles what follows from it, and commits; or undoes all of it.
    ///
    /// Afterwards this is ready for the next change.
    #[inline(always)]
    pub fn run<T, E: Failure>(
        &mut self,
        change: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let start = self.savepoint();
        let mut outcome = change(self);
        if outcome.is_ok()
            && let Err(fault) = self.settle()
        {
            outcome = Err(E::of_fault(fault, self.reasons()));
        }
        if outcome.is_err() {
            self.return_to(start);
        }
        self.close();
        outcome
    }

    /// Makes a change and settles it, undoes all of it, and returns the events and explanations that it
    /// gave for `audience`. Every draw is the middle of its range. The transaction is good for nothing else.
    pub fn rehearse(
        &mut self,
        audience: &'s Audience,
        with_reactions: bool,
        change: impl FnOnce(&mut Self) -> Result<(), Fault>,
    ) -> Result<(Vec<Event>, Vec<Explanation>), Refusal> {
        (self.audience, self.recorded, self.previewing) = (audience, audience.of_anyone, true);
        let start = self.savepoint();
        let outcome =
            change(self).and_then(|()| self.settle()).map_err(|fault| self.refusal(fault));
        if outcome.is_ok() && with_reactions {
            self.start_afresh();
            self.run_pending(Self::start_afresh);
        }
        let told = outcome.map(|()| self.events.since(start.events, self.rules.stamp));
        self.return_to(start);
        self.close();
        told
    }

    /// Makes part of a change. If it fails, that part alone is undone.
    #[inline(always)]
    pub fn attempt<T>(
        &mut self,
        part: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let start = self.savepoint();
        let outcome = part(self);
        if outcome.is_err() {
            self.return_to(start);
        }
        outcome
    }

    /// As [`attempt`](Self::attempt), but what these entities have drawn stays spent. Otherwise a
    /// part that fails by a roll would fail by the same roll for ever.
    #[inline(always)]
    pub fn attempt_with_draws_spent<T>(
        &mut self,
        drawers: [Option<RowMut<'s>>; 2],
        part: impl FnOnce(&mut Self) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let start = self.savepoint();
        let outcome = part(self);
        if outcome.is_err() {
            self.return_with_draws_spent(start, drawers);
        }
        outcome
    }

    #[cold]
    fn return_with_draws_spent(&mut self, start: Savepoint, drawers: [Option<RowMut<'s>>; 2]) {
        let streams = drawers.map(|row| row.map(|row| (row, row.get(RANDOM))));
        self.return_to(start);
        streams.into_iter().flatten().for_each(|(row, stream)| self.write.set(row, RANDOM, stream));
    }

    #[inline(always)]
    fn savepoint(&self) -> Savepoint {
        Savepoint {
            journal: self.write.mark(),
            events: self.events.len(),
            reactions: self.reactions.mark(),
            notes: self.notes.len(),
        }
    }

    #[cold]
    fn return_to(&mut self, savepoint: Savepoint) {
        self.write.undo_to(savepoint.journal);
        self.events.truncate(savepoint.events);
        self.reactions.truncate(savepoint.reactions);
        self.notes.truncate(savepoint.notes);
    }

    #[inline(always)]
    pub(crate) fn close(&mut self) {
        self.write.commit();
        self.start_afresh();
    }

    /// Gets ready for the next change, while the last can still be undone.
    #[inline(always)]
    fn start_afresh(&mut self) {
        self.registers.clear();
        self.notes.clear();
        (self.is_unsettled, self.has_hidden_bases, self.has_overkill) = (false, false, false);
        (self.has_waiting, self.applications) = (false, 0);
    }

    #[inline(always)]
    pub fn reasons(&self) -> Reasons<'s> {
        Reasons { catalog: self.rules, kept: self.kept_refusal }
    }

    #[cold]
    pub fn refusal(&self, fault: Fault) -> Refusal {
        self.reasons().refusal(fault)
    }

    #[inline]
    pub(crate) fn note(&mut self, row: RowMut<'s>, note: Note) {
        self.is_unsettled = true;
        self.notes.push((row, note));
    }

    /// The frame of the next effect whose magnitudes are worked out.
    #[inline(always)]
    pub fn next_frame(&self) -> Frame {
        self.registers.next()
    }

    /// Whether the host wants this kind of event of this entity.
    #[inline(always)]
    pub fn wants(&self, kind: EventKind, row: Row<'_>) -> bool {
        let audience = self.audience;
        self.recorded.wants(kind)
            && (audience.of_everyone.wants(kind) || audience.wants_of(row.entity(), kind))
    }

    /// Whether the host has this entity explained.
    #[inline(always)]
    pub(crate) fn explains(&self, row: Row<'_>) -> bool {
        self.recorded.explains() && self.audience.explains(row.entity())
    }

    /// Whether the host has either party explained.
    #[inline(always)]
    pub(crate) fn explains_either(
        &self,
        cause: &Cause<'_, 's>,
        target: Option<RowMut<'s>>,
    ) -> bool {
        self.recorded.explains() && {
            std::hint::cold_path();
            target
                .map(|it| it.entity())
                .into_iter()
                .chain(self.source_of(cause))
                .any(|it| self.audience.explains(it))
        }
    }

    /// Records an event that has a compact form, and that the host [wants](Self::wants).
    #[inline(always)]
    pub fn report(&mut self, row: RowMut<'s>, news: News) {
        self.events.push(self.now, row.entity(), news);
    }

    /// Records any event, if the host wants it.
    #[inline(always)]
    pub fn emit(&mut self, kind: EventKind, row: Row<'_>, what: impl FnOnce(&Self) -> Happening) {
        if self.wants(kind, row) {
            let what = what(self);
            debug_assert_eq!(what.kind(), kind);
            self.events.push_whole(self.now, row.entity(), what);
        }
    }

    /// Keeps the `let` values in these registers for the event that is being reported.
    #[inline(always)]
    pub(crate) fn keep_lets(&mut self, frame: Frame, lets: &Range<usize>) -> LetRange {
        self.events.keep_lets(if lets.is_empty() { &[] } else { self.registers.range(frame, lets) })
    }

    #[inline(always)]
    pub fn surroundings(&self) -> Surroundings<'s> {
        self.reach.surroundings(self.now, self.population)
    }

    /// The other entities; `None` in timed work, which keeps to one.
    #[inline(always)]
    pub fn store(&self) -> Option<Access<'s>> {
        if let Reach::Everyone(store) = self.reach { Some(store) } else { None }
    }

    /// The row of the entity with this id, if it exists and may be touched.
    pub fn find(&self, id: StableId) -> Option<RowMut<'s>> {
        if let Some(row) = self.own_row.filter(|row| row.id() == id) {
            return Some(row);
        }
        self.store()?.get(self.population.entity(id)?)
    }
}

//! Runs operations on the runtime and on what it is checked against, and compares them after each.

use std::panic::{AssertUnwindSafe, catch_unwind};

use abilium::{Catalog, ContentError, EventKind};

use crate::driver::Driver;
use crate::facts::{Fact, Facts, Note, Verdict, first_difference};
use crate::model::{Exhausted, Model};
use crate::operation::{Case, Mode, Name, Operation};
use crate::twin::Twin;

const OPERATIONS_BETWEEN_SAVES: usize = 16;

/// Summons that summon can make thousands, and comparing them takes the square of that.
pub const MOST_ENTITIES: usize = 200;

#[derive(Clone, Debug)]
pub enum Disagreement {
    Verdict {
        expected: Verdict,
        actual: Verdict,
    },
    Fact {
        name: Name,
        fact: Fact,
        expected: f64,
        actual: f64,
    },
    Events {
        kind: EventKind,
        expected: Vec<Note>,
        actual: Vec<Note>,
    },
    /// A broken invariant or promise, or a panic.
    Other(String),
}

/// An operation that was performed, with what should have come of it.
pub type Line = (Operation, Verdict);

enum Oracle<'a> {
    Model(Box<Model<'a>>),
    Twin(Box<Twin<'a>>),
}

pub struct Trial<'a> {
    case: &'a Case,
    driver: Driver,
    oracle: Oracle<'a>,
    hash: u64,
    pub facts: Facts,
    pub lines: Vec<Line>,
    /// The kind of every event that should have been recorded.
    pub event_kinds: Vec<EventKind>,
    /// How many hits and heals have been set against their explanations.
    pub explained: u64,
    /// Whether it has grown too large to go on with. The operation that made it so is not among `lines`.
    pub is_cut_short: bool,
}

impl<'a> Trial<'a> {
    pub fn new(case: &'a Case) -> Result<Self, ContentError> {
        let Case { pack, options, .. } = case;
        let catalog = Catalog::from_toml(&pack.to_toml())?;
        let driver = Driver::new(pack, &catalog, options.clone());
        let oracle = match case.mode {
            Mode::Model | Mode::Mechanics | Mode::Composing | Mode::Everything => {
                Oracle::Model(Box::new(Model::new(pack, options)))
            }
            Mode::Twin => Oracle::Twin(Box::new(Twin::new(pack, catalog, options))),
        };
        let hash = driver.hash();
        Ok(Self {
            case,
            driver,
            oracle,
            hash,
            facts: vec![],
            lines: vec![],
            event_kinds: vec![],
            explained: 0,
            is_cut_short: false,
        })
    }

    /// Runs the case's own operations, up to the first disagreement.
    pub fn replay(&mut self) -> Result<(), Disagreement> {
        self.case.operations.iter().try_for_each(|operation| self.perform(operation))
    }

    pub fn perform(&mut self, operation: &Operation) -> Result<(), Disagreement> {
        if self.is_cut_short || !self.driver.can_perform(operation) {
            return Ok(());
        }
        self.lines.push((operation.clone(), Ok(())));
        catch_unwind(AssertUnwindSafe(|| self.compare(operation))).unwrap_or_else(|panic| {
            if panic.is::<Exhausted>() {
                return self.cut_short();
            }
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
            Err(Disagreement::Other(format!("panicked: {text}")))
        })
    }

    /// What needs no oracle is still checked.
    fn cut_short(&mut self) -> Result<(), Disagreement> {
        self.driver
            .check_invariants()
            .and_then(|()| self.driver.check_save())
            .map_err(Disagreement::Other)?;
        self.lines.pop();
        self.is_cut_short = true;
        Ok(())
    }

    fn compare(&mut self, operation: &Operation) -> Result<(), Disagreement> {
        let actual = self.driver.perform(operation);
        if self.driver.population() > MOST_ENTITIES {
            return self.cut_short();
        }
        let (expected, facts) = match &mut self.oracle {
            Oracle::Model(model) => (model.perform(operation), model.facts()),
            Oracle::Twin(twin) => (twin.follow(operation, actual), twin.driver.facts()),
        };
        self.lines.last_mut().expect("it was just added").1 = expected;
        if expected != actual {
            return Err(Disagreement::Verdict { expected, actual });
        }
        self.facts = self.driver.facts();
        if let Some((name, fact, expected, actual)) = first_difference(&facts, &self.facts) {
            return Err(Disagreement::Fact { name, fact, expected, actual });
        }
        self.driver.check_invariants().map_err(Disagreement::Other)?;
        let is_idle = actual.is_err()
            || matches!(
                operation,
                Operation::Ask(..)
                    | Operation::Queue(..)
                    | Operation::Checkpoint(_)
                    | Operation::Reload
                    | Operation::QuickSave
                    | Operation::Relocate(_)
            );
        self.compare_hashes(is_idle)?;
        if matches!(operation, Operation::Stream(..))
            || self.lines.len().is_multiple_of(OPERATIONS_BETWEEN_SAVES)
        {
            self.driver.check_save().map_err(Disagreement::Other)?;
        }
        self.compare_events(is_idle)
    }

    /// `is_idle` says that the operation should have changed nothing.
    fn compare_hashes(&mut self, is_idle: bool) -> Result<(), Disagreement> {
        let before = std::mem::replace(&mut self.hash, self.driver.hash());
        let complaint = match &self.oracle {
            _ if is_idle && before != self.hash => "the hash changed",
            Oracle::Twin(twin) if twin.driver.hash() != self.hash => "the twin's hash differs",
            _ => return Ok(()),
        };
        Err(Disagreement::Other(complaint.to_owned()))
    }

    fn compare_events(&mut self, is_idle: bool) -> Result<(), Disagreement> {
        let (events, mut actual) = self.driver.take_events();
        if is_idle && let Some(event) = events.first() {
            return Err(Disagreement::Other(format!("nothing happened, yet there is {event:?}")));
        }
        self.explained += self.driver.check_explanations(&events).map_err(Disagreement::Other)?;
        let Oracle::Model(model) = &mut self.oracle else { return Ok(()) };
        let mut expected = model.take_notes();
        expected.retain(|note| self.case.options.subscriptions.contains(&note.kind));
        self.event_kinds.extend(expected.iter().map(|note| note.kind));
        // The rules fix the order only among the events of one kind and entity.
        for notes in [&mut expected, &mut actual] {
            notes.sort_by_key(|note| (note.kind, note.entity));
        }
        if expected == actual {
            return Ok(());
        }
        let of =
            |notes: &[Note], kind| notes.iter().filter(|it| it.kind == kind).copied().collect();
        let differing = EventKind::ALL.iter().find_map(|&kind| {
            let (expected, actual): (Vec<_>, Vec<_>) = (of(&expected, kind), of(&actual, kind));
            (expected != actual).then_some(Disagreement::Events { kind, expected, actual })
        });
        differing.map_or(Ok(()), Err)
    }
}

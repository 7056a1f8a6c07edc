//! The terms in which two worlds are compared.

use abilium::{Code, EventKind};

use crate::operation::{Name, Ticks};

pub type Verdict = Result<(), Code>;

/// One number about an entity. Times are in ticks, and a fact that is not listed is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fact {
    Exists,
    /// A position in [`PHASES`].
    Phase,
    Base(usize),
    Value(usize),
    Tag(usize),
    Stacks(usize),
    Remaining(usize),
    Granted(usize),
    Cooldown(usize),
    Charges(usize),
    Recharge(usize),
    Group(usize),
    /// Along one axis.
    Position(usize),
    /// Of a summon; -1 if that is gone.
    Owner,
    Lifetime,
    Template,
    Backlogged,
    /// About an instance, counted from the oldest.
    Instance(usize, Detail),
    Cast(Detail),
}

pub const PHASES: [&str; 4] = ["idle", "casting", "channeling", "dead"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Detail {
    Effect,
    Ability,
    Stacks,
    Remaining,
    NextPulse,
    Paused,
    /// The source or target; -1 if there is none or it is gone.
    Party,
    Pulses,
    Held,
}

pub type Facts = Vec<(Name, Fact, f64)>;

/// An event, reduced to what the rules say about it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Note {
    /// `None` for the completion of a command, whose entity may be stale.
    pub entity: Option<Name>,
    pub kind: EventKind,
    /// Once the note is handed over, this counts from the present.
    pub time: Ticks,
    /// The effect, ability or killer.
    pub about: Option<usize>,
    pub code: Option<Code>,
    pub numbers: [f64; 2],
}

impl Note {
    pub fn new(entity: Option<Name>, kind: EventKind, time: Ticks) -> Self {
        Self { entity, kind, time, about: None, code: None, numbers: [0.0; 2] }
    }
}

/// The number in a note of how a cast ended.
#[derive(Clone, Copy)]
pub enum End {
    Completed,
    Cancelled,
    Interrupted,
    Failed,
}

pub fn optional(index: Option<usize>) -> f64 {
    index.map_or(-1.0, |index| index as f64)
}

/// The first fact on which they differ, with the expected and the actual value.
pub fn first_difference(expected: &Facts, actual: &Facts) -> Option<(Name, Fact, f64, f64)> {
    if expected == actual {
        return None;
    }
    let value = |facts: &Facts, key| {
        facts.iter().find(|(name, fact, _)| (*name, *fact) == key).map_or(0.0, |found| found.2)
    };
    let both = |(name, fact, _): &(Name, Fact, f64)| {
        (*name, *fact, value(expected, (*name, *fact)), value(actual, (*name, *fact)))
    };
    expected.iter().chain(actual).map(both).find(|(_, _, expected, actual)| expected != actual)
}

//! What transactions leave behind: events for the host, and reactions still to run.

use abilium_core::{Event, EventKind};

use crate::reactions::Queue;

/// The kinds of event that are recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Subscriptions(u64);

impl Subscriptions {
    pub const ALL: Self = Self(u64::MAX);

    pub const fn of(kinds: &[EventKind]) -> Self {
        match kinds {
            [] => Self(0),
            [kind, rest @ ..] => Self(Self::of(rest).0 | 1 << *kind as u32),
        }
    }

    #[inline(always)]
    pub fn wants_any(self, kinds: Self) -> bool {
        self.0 & kinds.0 != 0
    }

    pub fn set(&mut self, kind: EventKind, wanted: bool) {
        self.0 = self.0 & !(1 << kind as u32) | u64::from(wanted) << kind as u32;
    }

    #[inline(always)]
    pub fn wants(self, kind: EventKind) -> bool {
        self.0 & 1 << kind as u32 != 0
    }
}

/// Committed events and reactions, followed by those of the transaction under way.
#[derive(Default)]
pub struct Outbox {
    pub events: Vec<Event>,
    pub(crate) reactions: Queue,
}

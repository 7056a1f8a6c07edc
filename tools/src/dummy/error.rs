//! Why the dummy could not be fought.

use abilium::{Refusal, UnknownName};

use super::Setup;
use super::bout::MOST_SUMMONS;
use crate::battle;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The setup is wrong whatever the content.
    #[error("{0}")]
    Limit(String),
    #[error(transparent)]
    Name(#[from] UnknownName),
    #[error("nothing can deal damage: the pack has no [death]")]
    NoHealth,
    #[error("`{0}` is in the priority list twice")]
    Repeated(String),
    #[error("unknown rule `{0}` after an ability; it can be `always` or `maintain`")]
    UnknownRule(String),
    #[error("`{0}` follows its formula; sweep an attribute that the formula reads")]
    Derived(String),
    #[error("the {party} has no `{attribute}`: its template leaves that domain out")]
    Lacks { party: &'static str, attribute: String },
    #[error("the pack cannot be given a dummy: {0}")]
    Content(String),
    #[error("the {party} cannot be spawned: {reason}")]
    CannotSpawn { party: &'static str, reason: String },
    #[error("the damage is too great to count")]
    Overflow,
    #[error(
        "a fight has more than {MOST_SUMMONS} summons; shorten it, or give the summoning a cooldown"
    )]
    Crowd,
    #[error(transparent)]
    Runtime(#[from] battle::Error),
}

impl Error {
    pub(super) fn too_long() -> Self {
        Self::Limit(format!(
            "that is more than {} s of fighting in all; ask for fewer seconds or seeds",
            battle::grouped(Setup::MOST_IN_ALL as u64)
        ))
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Runtime(refusal.into())
    }
}

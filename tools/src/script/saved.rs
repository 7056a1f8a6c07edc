//! What a script keeps so that it can rewind.

use std::collections::{HashMap, VecDeque};

use abilium::hecs::World;
use abilium::{Checkpoint, Payload, Runtime};

use super::Roster;

/// A checkpoint, with what the script knew at the time.
pub(super) struct Saved {
    pub checkpoint: Checkpoint,
    pub roster: Roster,
    pub payloads: VecDeque<Payload>,
    pub home: u64,
}

/// A checkpoint belongs to one runtime, so those that a `reload` replaces are kept while one needs them.
#[derive(Default)]
pub(super) struct Homes {
    pub current: u64,
    pub latest: u64,
    pub retired: HashMap<u64, (Runtime, World)>,
}

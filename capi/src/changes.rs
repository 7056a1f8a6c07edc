//! The change feed.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use abilium::{Change, ChangeReader};

use crate::engine::{State, change};
use crate::failure::call;
use crate::handles::Handles;
use crate::pointers::{Out, OutList};
use crate::status::*;
use crate::types::{AbiliumEntity, AbiliumRuntime, AbiliumStableId};

/// One reader's place in a runtime's change feed.
pub type AbiliumChangeReader = u64;

/// The entity is new to the reader. All flags but `ABILIUM_CHANGE_WENT` come with this.
pub const ABILIUM_CHANGE_APPEARED: u32 = 1;
/// The entity has left the runtime. No other flag comes with this.
pub const ABILIUM_CHANGE_WENT: u32 = 2;
/// An attribute's value or base or a typed state differs, or it has died or revived.
pub const ABILIUM_CHANGE_VALUES: u32 = 4;
/// The count of a tag differs, be it loose or granted.
pub const ABILIUM_CHANGE_TAGS: u32 = 8;
/// An instance has come or gone, or differs in more than the time that has passed. A pulse counts.
pub const ABILIUM_CHANGE_EFFECTS: u32 = 16;
/// It has other abilities, or a cooldown, a recharge or a cast has started, moved or ended.
pub const ABILIUM_CHANGE_ABILITIES: u32 = 32;
/// It is on another team.
pub const ABILIUM_CHANGE_TEAM: u32 = 64;

/// How one entity differs from when a reader last asked.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AbiliumChange {
    /// If it has gone, this is the handle that it had.
    pub entity: AbiliumEntity,
    /// Its stable id.
    pub id: AbiliumStableId,
    /// `ABILIUM_CHANGE_` flags.
    pub flags: u32,
}

impl AbiliumChange {
    fn of(it: Change) -> Self {
        let flags = [
            (it.appeared(), ABILIUM_CHANGE_APPEARED),
            (it.went(), ABILIUM_CHANGE_WENT),
            (it.values(), ABILIUM_CHANGE_VALUES),
            (it.tags(), ABILIUM_CHANGE_TAGS),
            (it.effects(), ABILIUM_CHANGE_EFFECTS),
            (it.abilities(), ABILIUM_CHANGE_ABILITIES),
            (it.team(), ABILIUM_CHANGE_TEAM),
        ];
        let flags = flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).sum();
        Self { entity: it.entity().to_bits().get(), id: it.id().to_bits(), flags }
    }
}

/// Each with the changes that its last caller had no room for.
static READERS: Handles<Mutex<(ChangeReader, VecDeque<Change>)>> = Handles::new("change reader");

/// Starts a reader for `abilium_read_changes`. A runtime can have eight at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_change_reader_create(
    runtime: AbiliumRuntime,
    out: *mut AbiliumChangeReader,
) -> AbiliumStatus {
    let out = Out::required(out, "out").map(Out::cleared);
    change(runtime, |State { runtime, .. }| {
        out?.give(READERS.add(Mutex::new((runtime.change_reader()?, VecDeque::new()))))
    })
}

/// Ends a reader, which makes room for another.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_change_reader_destroy(reader: AbiliumChangeReader) -> AbiliumStatus {
    call(|| READERS.destroy(reader))
}

/// Takes up to `capacity` of the entities that differ from when this reader last asked, whatever the
/// cause. The rest wait, so call it until `count` is 0. The first time, every entity has appeared.
/// Those that have gone come first and then the rest, each in the order of their stable ids.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_read_changes(
    runtime: AbiliumRuntime,
    reader: AbiliumChangeReader,
    out: *mut AbiliumChange,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> AbiliumStatus {
    let out = OutList::sized(out, size, capacity, count);
    change(runtime, |State { runtime, world, .. }| {
        let (out, reader) = (out?, READERS.get(reader)?);
        let (reader, waiting) = &mut *reader.lock().unwrap_or_else(PoisonError::into_inner);
        if waiting.is_empty() {
            waiting.extend(runtime.read_changes(world, reader)?);
        }
        out.give(waiting.drain(..waiting.len().min(capacity)).map(AbiliumChange::of))
    })
}

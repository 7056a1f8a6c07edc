//! The change feed as a host reads it: what differs in each entity since it last asked.

use std::fmt;

use abilium_core::{StableId, Time};
use abilium_effects::{Rules, tags};
use abilium_storage::{Interest, Kept, Parts, Population, Reader, Row, Threads, Window};
use hecs::{Entity, World};

use super::digest::{Digest, Term};
use super::item::{Item, LooseTag};
use super::value::Aspect;
use super::walk::State;

const ASPECTS: usize = Aspect::Unreported as usize;
const APPEARED: u8 = 1 << ASPECTS;
const WENT: u8 = APPEARED << 1;

/// How one entity differs from when a reader last asked. Given by `Runtime::read_changes`.
///
/// For one that has appeared every aspect counts as changed, and for one that has gone none does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Change {
    id: StableId,
    entity: Entity,
    /// One for each aspect, and then [`APPEARED`] and [`WENT`].
    bits: u8,
}

impl Change {
    /// Its stable id.
    pub fn id(&self) -> StableId {
        self.id
    }

    /// Its handle. If it has gone, this is the one that it had.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// Whether it is new to the reader.
    pub fn appeared(&self) -> bool {
        self.bits & APPEARED != 0
    }

    /// Whether it has left the runtime.
    pub fn went(&self) -> bool {
        self.bits & WENT != 0
    }

    /// Whether an attribute's value or base or a typed state differs, or it has died or revived.
    pub fn values(&self) -> bool {
        self.has(Aspect::Values)
    }

    /// Whether the count of a tag differs, be it loose or granted.
    pub fn tags(&self) -> bool {
        self.has(Aspect::Tags)
    }

    /// Whether an instance has come or gone, or differs in more than the time that has passed. A
    /// pulse counts.
    pub fn effects(&self) -> bool {
        self.has(Aspect::Effects)
    }

    /// Whether it has other abilities, or a cooldown, a recharge or a cast has started, moved or ended.
    pub fn abilities(&self) -> bool {
        self.has(Aspect::Abilities)
    }

    /// Whether it is on another team.
    pub fn team(&self) -> bool {
        self.has(Aspect::Team)
    }

    fn has(&self, aspect: Aspect) -> bool {
        self.bits & 1 << aspect as u8 != 0
    }
}

impl fmt::Debug for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = ["values", "tags", "effects", "abilities", "team", "appeared", "went"];
        write!(f, "{}:", self.id)?;
        let set = names.iter().enumerate().filter(|(bit, _)| self.bits & 1 << bit != 0);
        set.into_iter().try_for_each(|(_, name)| write!(f, " {name}"))
    }
}

/// An entity as the reader last saw it: a digest of each aspect.
#[derive(Clone, Copy, Default)]
struct Seen {
    id: Option<StableId>,
    aspects: [u64; ASPECTS],
    window: Window,
}

impl Kept for Seen {
    fn window(&self) -> Window {
        self.window
    }
}

impl Seen {
    fn of(rules: &Rules, now: Time, row: Row<'_>) -> Self {
        let (state, mut digest) = (State::of(rules, row, now), Digest::of(row.id()));
        digest.sees_derived = true;
        let mut terms = [Term::default(); ASPECTS];
        state.walk(
            Parts::all(),
            #[inline(always)]
            |item| match item {
                Item::LooseTag(_) => {}
                Item::Grant(grant) if !grant.is_granted.0 => {}
                _ if item.aspect() == Aspect::Unreported => {}
                _ => terms[item.aspect() as usize] += item.term(digest),
            },
        );
        // A host does not care whether a count is loose or granted.
        for tag in tags::held(rules, row) {
            let count = tags::count(rules, row, tag) as u16;
            terms[Aspect::Tags as usize] += Item::LooseTag(LooseTag { tag, count }).term(digest);
        }
        // At one fixed time, so that what counts is when a timer ends and not what is left of it.
        Self {
            id: Some(row.id()),
            aspects: terms.map(|it| it.at(Time::ZERO)),
            window: state.window(),
        }
    }

    fn differences(&self, other: &Self) -> u8 {
        let differs = self.aspects.iter().zip(other.aspects).map(|(ours, theirs)| *ours != theirs);
        differs.rfold(0, |bits, differs| bits << 1 | u8::from(differs))
    }
}

/// One reader's place in a runtime's change feed. Made by `Runtime::change_reader`.
pub struct ChangeReader {
    reader: Reader<Seen>,
    changes: Vec<Change>,
}

impl fmt::Debug for ChangeReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChangeReader").finish_non_exhaustive()
    }
}

/// `None` if the population has all the readers that it can.
pub fn new_reader(population: &Population) -> Option<ChangeReader> {
    Some(ChangeReader { reader: Reader::new(population, Interest::Host)?, changes: Vec::new() })
}

/// Those that have gone and then the rest, each in id order. `None` if the reader is another
/// population's. The population must inhabit the world.
pub fn read_changes<'r>(
    ChangeReader { reader, changes }: &'r mut ChangeReader,
    rules: &Rules,
    now: Time,
    live: (&World, &Population, &Threads),
) -> Option<&'r [Change]> {
    if !reader.is_of(live.1) {
        return None;
    }
    let mut gone = rustc_hash::FxHashMap::default();
    let found = reader.catch_up(
        live,
        now,
        |entity, seen| _ = gone.entry((seen.id, entity)).or_insert(seen),
        |row, _, seen, found: &mut Vec<(Change, Seen)>| {
            let before = std::mem::replace(seen, Seen::of(rules, now, row));
            let bits = if before.id == seen.id { seen.differences(&before) } else { WENT - 1 };
            if bits != 0 {
                found.push((Change { id: row.id(), entity: row.entity(), bits }, *seen));
            }
        },
    );
    changes.clear();
    for (change, seen) in found.into_iter().flatten() {
        // A rewind may have brought it back.
        let before = change.appeared().then(|| gone.remove(&(seen.id, change.entity))).flatten();
        let bits = before.map_or(change.bits, |before| seen.differences(&before));
        changes.extend((bits != 0).then_some(Change { bits, ..change }));
    }
    changes.extend(
        gone.into_keys().filter_map(|(id, entity)| Some(Change { id: id?, entity, bits: WENT })),
    );
    changes.sort_unstable_by_key(|change| (!change.went(), change.id));
    Some(changes)
}

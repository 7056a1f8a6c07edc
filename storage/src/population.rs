//! The indexes over a runtime's entities, and how they learn of despawns by the host.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use abilium_core::{CastId, StableId};
use hecs::{Archetype, Entity, World};
use rustc_hash::FxHashMap;

use crate::grid::{Capsule, Found, Grid, Resident};
use crate::mirror::IdSet;
use crate::{Cast, Row, Scratch};

/// A running cast's serial and ability in one word; zero for none.
#[derive(Clone, Copy)]
pub(crate) struct RunningCast(pub u64);

impl RunningCast {
    pub const NONE: Self = Self(0);

    pub fn of(cast: &Cast) -> Self {
        Self(u64::from(cast.serial) << 16 | u64::from(cast.ability))
    }
}

/// An entity that has left the world.
#[derive(Clone, Copy, Debug)]
pub struct Departure {
    pub id: StableId,
    pub entity: Entity,
    /// The cast or channel that it had running, with its ability's index.
    pub cast: Option<(CastId, u16)>,
}

#[derive(Default)]
struct Mailbox(Mutex<Vec<Departure>>);

impl Mailbox {
    fn open(&self) -> MutexGuard<'_, Vec<Departure>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A component that posts its entity's departure when hecs drops it.
pub(crate) struct Watch {
    pub entity: Entity,
    pub cast: RunningCast,
    pub id: StableId,
    mailbox: Arc<Mailbox>,
}

impl Watch {
    /// One whose departure nobody hears of.
    pub fn unheard(entity: Entity, id: StableId) -> Self {
        Self { entity, cast: RunningCast::NONE, id, mailbox: Arc::default() }
    }
}

/// The entities that no runtime is attached to.
pub fn unattached(world: &mut World) -> impl Iterator<Item = Entity> {
    world.query_mut::<hecs::Without<Entity, &Watch>>().into_iter()
}

impl Drop for Watch {
    fn drop(&mut self) {
        let word = self.cast.0;
        let cast = (word != 0).then_some((CastId::from_bits(word >> 16), word as u16));
        self.mailbox.open().push(Departure { id: self.id, entity: self.entity, cast });
    }
}

/// Who a runtime's entities are and where they stand.
pub struct Population {
    pub(crate) by_id: FxHashMap<StableId, Entity>,
    pub(crate) grid: Grid,
    mailbox: Arc<Mailbox>,
    tracks_changes: bool,
    /// The hecs ids that an entity may have left since the mirror last caught up.
    pub(crate) vacated: IdSet,
}

impl Population {
    /// `cell_size` is the edge of a cell of the spatial index: positive and finite.
    pub fn new(cell_size: f64) -> Self {
        Self {
            by_id: FxHashMap::default(),
            grid: Grid::new(cell_size),
            mailbox: Arc::default(),
            tracks_changes: false,
            vacated: IdSet::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    pub fn is_empty(&self) -> bool {
        self.by_id.is_empty()
    }

    /// The handle last known for an id. It is stale if the host has despawned it since the last reaping.
    #[inline]
    pub fn entity(&self, id: StableId) -> Option<Entity> {
        self.by_id.get(&id).copied()
    }

    /// The entity with this id in `world`. A handle can come back after `World::clear`, so its
    /// existence alone proves nothing.
    pub fn entity_in(&self, world: &World, id: StableId) -> Option<Entity> {
        let entity = self.entity(id)?;
        (self.id_in(world, entity) == Some(id)).then_some(entity)
    }

    /// The id of one of these entities in `world`.
    pub fn id_in(&self, world: &World, entity: Entity) -> Option<StableId> {
        let watch = world.get::<&Watch>(entity).ok()?;
        Arc::ptr_eq(&watch.mailbox, &self.mailbox).then_some(watch.id)
    }

    /// Adds an entity to the indexes.
    pub fn admit(&mut self, resident: Resident) {
        self.by_id.insert(resident.id, resident.entity);
        self.grid.insert(resident);
    }

    /// Brings the spatial index up to date with a committed position or team.
    pub fn reindex(&mut self, row: Row<'_>) {
        self.grid.update(Resident::of(row));
    }

    /// What the spatial index holds for an entity.
    pub fn resident(&self, entity: Entity) -> Option<Resident> {
        self.grid.resident(entity)
    }

    /// Drops the entities that have left the world from the indexes, and appends them in id order.
    pub fn reap(&mut self, departures: &mut Vec<Departure>) {
        let start = departures.len();
        for departure in self.mailbox.open().drain(..) {
            if self.by_id.get(&departure.id) == Some(&departure.entity) {
                self.by_id.remove(&departure.id);
                self.grid.remove(departure.entity);
                self.vacated.insert(departure.entity.id() as usize);
                departures.push(departure);
            }
        }
        departures[start..].sort_unstable_by_key(|departure| departure.id);
    }

    /// How many entities have left the world, and are in the indexes until the next reaping.
    pub(crate) fn unreaped(&self) -> usize {
        let is_indexed = |gone: &&Departure| self.entity(gone.id) == Some(gone.entity);
        self.mailbox.open().iter().filter(is_indexed).count()
    }

    /// Tells the mirror of the departures that have yet to be reaped.
    pub(crate) fn note_unreaped(&mut self) {
        self.mailbox.open().iter().for_each(|gone| self.vacated.insert(gone.entity.id() as usize));
    }

    /// Whether `world` holds all of these entities and none of another runtime's. Reap first.
    pub fn inhabits(&self, world: &World) -> bool {
        self.count_in(world) == Some(self.len())
    }

    /// As [`inhabits`](Self::inhabits), without reaping first.
    pub fn inhabits_unreaped(&self, world: &World) -> bool {
        self.count_in(world) == Some(self.len() - self.unreaped())
    }

    /// How many attached entities `world` holds, unless some are another runtime's.
    fn count_in(&self, world: &World) -> Option<usize> {
        let mut count = 0;
        for archetype in world.archetypes().filter(|archetype| archetype.has::<Watch>()) {
            if !archetype.is_empty() && !self.lives_in(archetype) {
                return None;
            }
            count += archetype.len() as usize;
        }
        Some(count)
    }

    /// Fills `found` with up to `limit` of those inside `shape` that `accept` takes: nearest to its
    /// start first, ties by id.
    pub fn search<const N: usize>(
        &self,
        shape: Capsule,
        limit: usize,
        found: &mut Scratch<Found, N>,
        accept: impl FnMut(&Resident) -> bool,
    ) {
        self.grid.search(shape, limit, found, accept);
    }

    /// From now on, every write records which line of its entity it changed.
    pub fn track_changes(&mut self) {
        self.tracks_changes = true;
    }

    pub(crate) fn tracks_changes(&self) -> bool {
        self.tracks_changes
    }

    /// Whether the archetype holds entities of this runtime. A world holds one runtime's at most.
    pub(crate) fn lives_in(&self, archetype: &Archetype) -> bool {
        !archetype.is_empty()
            && archetype
                .get::<&Watch>()
                .is_some_and(|watches| Arc::ptr_eq(&watches[0].mailbox, &self.mailbox))
    }

    pub(crate) fn watch(&self, entity: Entity, id: StableId) -> Watch {
        Watch { entity, cast: RunningCast::NONE, id, mailbox: self.mailbox.clone() }
    }
}

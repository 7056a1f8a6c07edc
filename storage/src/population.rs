//! The indexes over a runtime's entities, and how they learn of despawns by the host.

use std::ops::Deref;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use abilium_core::StableId;
use hecs::{Entity, World};
use rustc_hash::FxHashSet;

use crate::binding::row::{Row, RowMut};
use crate::binding::rows::SharedRows;
use crate::binding::store::Store;
use crate::binding::table::Identity;
use crate::directory::Directory;
use crate::families::Families;
use crate::feed::Feed;
use crate::holders::Holders;
use crate::layout::anchor::{Anchor, Departure, Mailbox};
use crate::layout::field::{PLACE, POSITION};
use crate::layout::fragments::Flags;
use crate::machine::prefetch;
use crate::scratch::Scratch;
use crate::spatial::{Found, Ground, Index, Place, Query};

/// Who a runtime's entities are and where they stand.
pub struct Population {
    pub(crate) identity: Identity,
    pub(crate) by_id: Directory,
    pub(crate) index: Index,
    pub(crate) mailbox: Arc<Mailbox>,
    pub(crate) feed: Feed,
    pub holders: Holders,
    pub families: Families,
    /// Those that have [`Flags::HEARS_PULSES`]. Timed work cannot look at another entity's flags.
    pulse_hearers: RwLock<FxHashSet<StableId>>,
    /// Those that may have gained or lost it since they were last reviewed.
    unreviewed: Mutex<FxHashSet<StableId>>,
    /// Whether any entity has had [`Flags::READS_SOURCE`].
    has_source_readers: AtomicBool,
}

impl Default for Population {
    fn default() -> Self {
        static OWNERS: AtomicU32 = AtomicU32::new(0);
        let owner = OWNERS.fetch_add(1, Ordering::Relaxed);
        Self {
            identity: Identity { owner, value_sizes: 0, tracks_changes: false },
            by_id: Directory::default(),
            index: Index::default(),
            mailbox: Arc::default(),
            feed: Feed::default(),
            holders: Holders::default(),
            families: Families::default(),
            pulse_hearers: RwLock::default(),
            unreviewed: Mutex::default(),
            has_source_readers: AtomicBool::new(false),
        }
    }
}

impl Drop for Population {
    fn drop(&mut self) {
        self.mailbox.close();
    }
}

impl Population {
    /// Its entities in a world, for reading.
    #[inline(always)]
    pub fn rows<'w>(&self, world: &'w World) -> SharedRows<'w> {
        SharedRows::new(world, self.identity)
    }

    /// As [`rows`](Self::rows), with the words of the change feed.
    pub(crate) fn tracked_rows<'w>(&self, world: &'w World) -> SharedRows<'w> {
        SharedRows::new(world, self.writers_identity())
    }

    /// Its entities in a world, for reading and writing.
    #[inline(always)]
    pub fn store<'w>(&self, world: &'w mut World) -> Store<'w> {
        Store::new(world, self.writers_identity())
    }

    #[inline(always)]
    pub(crate) fn writers_identity(&self) -> Identity {
        Identity { tracks_changes: self.feed.is_read(), ..self.identity }
    }

    pub fn len(&self) -> usize {
        self.by_id.len
    }

    pub fn is_empty(&self) -> bool {
        self.by_id.len == 0
    }

    /// The handle last known for an id. It is stale if the host has despawned it since the last reaping.
    #[inline]
    pub fn entity(&self, id: StableId) -> Option<Entity> {
        *self.by_id.entry(id)?
    }

    /// Starts loading what [`entity`](Self::entity) will read.
    #[inline(always)]
    pub fn prefetch_entity(&self, id: StableId) {
        self.by_id.entry(id).into_iter().for_each(|entry| prefetch(entry));
    }

    /// The entity with this id in `world`. A handle can come back after `World::clear`, so its
    /// existence alone proves nothing.
    pub fn entity_in(&self, world: &World, id: StableId) -> Option<Entity> {
        self.entity(id).filter(|entity| self.id_in(world, *entity) == Some(id))
    }

    /// The id of one of these entities in `world`.
    pub fn id_in(&self, world: &World, entity: Entity) -> Option<StableId> {
        self.rows(world).glance(entity).map(|it| it.id())
    }

    /// Adds an entity to the indexes.
    pub fn admit(&mut self, entity: Entity, id: StableId, place: Place) {
        self.by_id.insert(id, entity);
        self.index.insert(entity, id, place);
    }

    /// Moves an entity or puts it on another team, past the journal.
    #[inline]
    pub fn place(&mut self, row: RowMut<'_>, place: Place) {
        let from = row.get(PLACE);
        if from.team != place.team {
            row.set_unlogged(PLACE, place);
        } else if from != place {
            row.set_unlogged(POSITION, place.position);
        } else {
            return;
        }
        self.index.moved(row.entity().id(), from, place);
    }

    /// Brings the indexes up to date with an entity that has been overwritten, and was at `from`.
    pub fn follow(&mut self, row: Row<'_>, from: Place) {
        if from != row.get(PLACE) {
            self.index.moved(row.entity().id(), from, row.get(PLACE));
        }
        self.note_flags(row);
        self.families.follow(row);
    }

    /// Learns what others must know of an entity's flags. Call it after they are gained, and
    /// before they are lost.
    #[inline]
    pub fn note_flags(&self, row: Row<'_>) {
        if row.is(Flags::READS_SOURCE) {
            self.has_source_readers.store(true, Ordering::Relaxed);
        }
        if row.is(Flags::IS_LIMITED) {
            self.holders.enter(row);
        }
        if row.is(Flags::HEARS_PULSES | Flags::IS_LIMITED) {
            self.review_later(row.id());
        }
    }

    pub(crate) fn is_unreviewed(&self, id: StableId) -> bool {
        self.unreviewed.lock().unwrap_or_else(PoisonError::into_inner).contains(&id)
    }

    /// Has the next [`review`](Self::review) look at the entity.
    pub fn review_later(&self, id: StableId) {
        self.unreviewed.lock().unwrap_or_else(PoisonError::into_inner).insert(id);
    }

    /// Makes [`pulse_hearers`](Self::pulse_hearers) exact, since it can decide who falls behind. It also
    /// drops former holders, and has the families follow timed work.
    pub fn review(&self, store: &Store<'_>) {
        let mut hearers = self.pulse_hearers.write().unwrap_or_else(PoisonError::into_inner);
        for id in self.unreviewed.lock().unwrap_or_else(PoisonError::into_inner).drain() {
            let row = self.entity(id).and_then(|entity| store.get(entity));
            self.holders.forget(id);
            row.inspect(|row| self.holders.enter(*row)).inspect(|row| self.families.follow(*row));
            match row.filter(|row| row.is(Flags::HEARS_PULSES)) {
                Some(_) => hearers.insert(id),
                None => hearers.remove(&id),
            };
        }
    }

    /// Those who had [`Flags::HEARS_PULSES`] at the last review.
    pub fn pulse_hearers(&self) -> impl Deref<Target = FxHashSet<StableId>> {
        self.pulse_hearers.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// False if nobody has [`Flags::READS_SOURCE`].
    pub fn may_have_source_readers(&self) -> bool {
        self.has_source_readers.load(Ordering::Relaxed)
    }

    /// Whether any entity has left the world since the last reaping.
    #[inline(always)]
    pub fn has_departures(&self) -> bool {
        self.mailbox.has_mail.load(Ordering::Relaxed)
    }

    /// Drops the entities that have left the world from the indexes, and appends them in id order.
    pub fn reap(&mut self, departures: &mut Vec<Departure>) {
        let (start, mut mail) = (departures.len(), self.mailbox.open());
        let hearers = self.pulse_hearers.get_mut().unwrap_or_else(PoisonError::into_inner);
        self.mailbox.has_mail.store(false, Ordering::Relaxed);
        for departure in mail.drain(..) {
            if self.by_id.entry(departure.id) == Some(&Some(departure.entity)) {
                self.by_id.remove(departure.id);
                self.index.remove(departure.entity);
                hearers.remove(&departure.id);
                self.holders.forget(departure.id);
                self.families.replace(departure.id, None);
                self.feed.vacate(departure.entity.id());
                departures.push(departure);
            }
        }
        departures[start..].sort_unstable_by_key(|departure| departure.id);
    }

    /// The entities that have left the world, and are in the indexes until the next reaping.
    pub fn unreaped_ids(&self) -> Vec<StableId> {
        let is_indexed = |gone: &&Departure| self.entity(gone.id) == Some(gone.entity);
        self.mailbox.open().iter().filter(is_indexed).map(|gone| gone.id).collect()
    }

    /// Whether `world` holds all of these entities and none of another runtime's. It looks at every
    /// archetype.
    pub fn inhabits(&self, world: &World) -> bool {
        let mut count = 0;
        for archetype in world.archetypes().filter(|it| !it.is_empty() && it.has::<Anchor>()) {
            if self.identity.values(archetype).is_none() {
                return false;
            }
            count += archetype.len() as usize;
        }
        count + self.unreaped_ids().len() == self.len()
    }

    /// Whether `world` is this population's, as far as one of its entities can tell. Reap first.
    pub fn is_at_home(&self, world: &World) -> bool {
        self.by_id.any().is_some_and(|witness| self.rows(world).contains(witness))
            || self.inhabits(world)
    }

    /// Fills `found` with those whom the query reaches and `accept` takes: nearest to the start of
    /// its shape first, ties by id.
    pub fn search<const N: usize>(
        &self,
        ground: impl Ground,
        query: Query,
        found: &mut Scratch<Found, N>,
        accept: impl FnMut(Entity) -> bool,
    ) {
        self.index.search(&ground, query, found, accept);
    }
}

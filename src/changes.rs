//! What follows the entities as they change: the state hash, and the host's readers.

use std::sync::{Mutex, MutexGuard, PoisonError};

use abilium_core::{Code, Refusal};
use abilium_persistence::state::{self, Change, ChangeReader, StateHash};
use abilium_persistence::world::AwayHash;
use hecs::World;

use crate::Runtime;

/// The state hash as it last was, once the host has asked for it.
#[derive(Default)]
pub(crate) struct KeptHash(Mutex<Option<(StateHash, AwayHash)>>);

impl KeptHash {
    fn open(&self) -> MutexGuard<'_, Option<(StateHash, AwayHash)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_in_use(&self) -> bool {
        self.open().is_some()
    }
}

impl Runtime {
    /// A hash of all gameplay state, for desync checks and tests.
    ///
    /// For one release and one pack it is equal across thread counts, platforms, rewinds and reloads.
    /// It covers unloaded records, tombstones and dormant states too. It leaves out handles, the
    /// clock's absolute reading, the seed and counters, queues and tickets.
    ///
    /// The first call reads every entity, and keeps about 170 bytes for each. A later one costs what
    /// has changed since the one before, plus a scan of a few bytes for each entity.
    pub fn state_hash(&self, world: &World) -> u64 {
        let (population, now) = (&self.population, self.clock.now);
        if !population.inhabits(world) {
            return self.full_hash(world);
        }
        let mut kept = self.hash.open();
        let (entities, away) =
            kept.get_or_insert_with(|| (StateHash::new(population), AwayHash::default()));
        let of_entities = entities.catch_up(&self.rules, now, (world, population, &self.threads));
        of_entities.wrapping_add(away.catch_up(&self.streaming.ledger, population, now))
    }

    /// The state hash, worked out afresh.
    pub(crate) fn full_hash(&self, world: &World) -> u64 {
        let now = self.clock.now;
        let away = self.streaming.ledger.digests(now, |id| self.find(world, id).is_some());
        let entities = state::full_hash(&self.rules, now, world, &self.population);
        away.iter().fold(entities, |sum, (_, _, digest)| sum.wrapping_add(*digest))
    }

    /// Starts a reader for [`read_changes`](Self::read_changes). Dropping it ends it.
    ///
    /// # Errors
    /// [`Code::OutOfBounds`] if the runtime has eight already.
    pub fn change_reader(&self) -> Result<ChangeReader, Refusal> {
        state::new_reader(&self.population).ok_or_else(|| {
            Refusal::from(Code::OutOfBounds).because("a runtime has at most eight change readers")
        })
    }

    /// The entities that differ from when this reader last asked, whatever the cause: play, a restore,
    /// a load or a rewind. The first time, every entity has appeared.
    ///
    /// Those that have gone come first and then the rest, each in the order of their stable ids.
    /// What has changed and changed back is not listed, and nor is movement. It costs what has
    /// changed, plus a scan of a few bytes for each entity.
    ///
    /// ```
    /// use abilium::{Catalog, Runtime, hecs::World};
    ///
    /// let catalog = Catalog::from_toml("attributes.Gold.default = 5\n[templates.Hero]")?;
    /// let (mut runtime, mut world) = (Runtime::new(catalog.clone())?, World::new());
    /// let mut reader = runtime.change_reader()?;
    /// let hero = runtime.spawn(&mut world, catalog.template("Hero")?)?;
    /// assert!(runtime.read_changes(&mut world, &mut reader)?[0].appeared());
    ///
    /// runtime.edit(&mut world).set_base(hero, catalog.attribute("Gold")?, 9.0)?;
    /// let change = runtime.read_changes(&mut world, &mut reader)?[0];
    /// assert!(change.entity() == hero && change.values() && !change.effects());
    /// assert!(runtime.read_changes(&mut world, &mut reader)?.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Code::WrongWorld`] if `world` is not this runtime's, and [`Code::ForeignId`] if the reader is not.
    pub fn read_changes<'r>(
        &mut self,
        world: &mut World,
        reader: &'r mut ChangeReader,
    ) -> Result<&'r [Change], Refusal> {
        self.expect_own(world)?;
        let live = (&*world, &self.population, &self.threads);
        state::read_changes(reader, &self.rules, self.clock.now, live).ok_or_else(|| {
            Refusal::from(Code::ForeignId).because("the reader is another runtime's")
        })
    }
}

//! Checkpoints and rewinds, for rollback netcode.

mod subscriptions;

use std::sync::Arc;
use std::{fmt, io};

use abilium_abilities::Payload;
use abilium_core::{Code, Refusal, StableId, Time};
use abilium_effects::Rules;
use abilium_persistence::checkpoint::{
    Bookmark, Difference, History, HostComponents, LiveWorld, Sheet,
};
use abilium_persistence::live::Streaming;
use abilium_storage::{WorldMark, is_attached};
use hecs::{Entity, World};
use rustc_hash::{FxHashMap, FxHashSet};
use subscriptions::Lapsed;

use crate::queue::SavedQueues;
use crate::runtime::Clock;
use crate::{Queue, Runtime};

/// What decides the future, apart from the entities.
#[derive(Default)]
struct RuntimeState {
    clock: Clock,
    queues: SavedQueues,
    payloads: Vec<Payload>,
    streaming: Streaming,
    world: WorldMark,
}

/// What a runtime keeps for its checkpoints.
pub(crate) struct Rollback {
    history: History<RuntimeState>,
    components: HostComponents,
    lapsed: FxHashMap<StableId, Lapsed>,
    /// How many of those were left when some were last forgotten.
    lapsed_kept: usize,
}

impl Rollback {
    pub fn new(components: HostComponents) -> Self {
        Self {
            history: History::new(&components),
            components,
            lapsed: FxHashMap::default(),
            lapsed_kept: 0,
        }
    }

    /// Gives up the checkpoints so far.
    pub fn restart(&mut self) {
        self.history.restart(&self.components);
        (self.lapsed, self.lapsed_kept) = Default::default();
    }
}

/// A moment that its runtime can return to, any number of times. Made by [`Runtime::checkpoint`].
///
/// It is a handle: cloning it costs nothing, and once the last clone is dropped a later checkpoint
/// reuses its buffers. It stays valid through any rewind, so it can also lead forwards again.
///
/// ```
/// use abilium::{Catalog, Runtime, Time, hecs::World};
///
/// let catalog = Catalog::from_toml(r#"
///     templates.Crate = {}
/// "#)?;
/// let (mut runtime, mut world) = (Runtime::new(catalog.clone())?, World::new());
/// let before = runtime.checkpoint(&mut world)?;
/// let spawned = runtime.spawn(&mut world, catalog.template("Crate")?)?;
/// runtime.step(&mut world, Time::frame(60))?;
/// let after = runtime.checkpoint(&mut world)?;
///
/// runtime.rewind(&mut world, &before)?;
/// assert!(!world.contains(spawned));
/// runtime.rewind(&mut world, &after)?;
/// assert!(world.contains(spawned));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Checkpoint {
    bookmark: Bookmark<RuntimeState>,
    rules: Arc<Rules>,
    /// How many explanations there had been.
    explanations: u64,
}

impl Checkpoint {
    /// What the clock read.
    pub fn now(&self) -> Time {
        self.bookmark.moment().clock.now
    }

    /// How many steps had run.
    pub fn steps(&self) -> u64 {
        self.bookmark.moment().clock.steps
    }

    /// The first entity, by stable id, and the first of its fields that differ from another
    /// checkpoint's. The two may come from different runtimes.
    ///
    /// It sees all that [`state_hash`](Runtime::state_hash) does, then the clock, the counters and the
    /// lengths of the queues, and last the host's components that both runtimes
    /// [rewind](crate::RuntimeBuilder::rewind_component). It copies both worlds, so it is for when a
    /// checksum has already failed.
    pub fn first_difference(&self, other: &Self) -> Option<Difference> {
        self.sheet().first_difference(&other.sheet())
    }

    /// Writes what [`first_difference`](Self::first_difference) compares, apart from the host's
    /// components, as text. It has one field to a line and the same order, so that peers on different
    /// machines can compare theirs with `diff`.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn write_fields(&self, out: impl io::Write) -> io::Result<()> {
        self.sheet().write(out)
    }

    fn sheet(&self) -> Sheet<'_> {
        let RuntimeState { clock, queues, payloads, streaming, world: _ } = self.bookmark.moment();
        let counters = [
            ("clock", clock.now.to_string()),
            ("steps", clock.steps.to_string()),
            ("seed", clock.seed.to_string()),
            ("ids drawn", clock.drawn_ids.to_string()),
            ("commands accepted", queues.last_request.to_string()),
            ("payloads", payloads.len().to_string()),
        ];
        let queued = Queue::ALL.iter().zip(queues.held);
        let queued = queued.map(|(queue, held)| (format!("queue {queue:?}"), held.to_string()));
        let counters = counters
            .map(|(name, value)| (name.to_owned(), value))
            .into_iter()
            .chain(queued)
            .collect();
        let (rules, world) = (&*self.rules, self.bookmark.copy());
        Sheet { rules, now: clock.now, world, ledger: &streaming.ledger, counters }
    }
}

impl fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Checkpoint");
        fields.field("now", &self.now()).field("steps", &self.steps()).finish_non_exhaustive()
    }
}

impl Runtime {
    /// Remembers everything that decides the future: the entities, the clock, the counters, the
    /// queues and tickets, and which handles the world has given out.
    ///
    /// The first checkpoint copies every entity. Each later one costs what has changed since the one
    /// before, plus a scan of four bytes for each entity and a comparison of the components named
    /// with [`RuntimeBuilder::rewind_component`](crate::RuntimeBuilder::rewind_component).
    ///
    /// ```
    /// # use abilium::{Catalog, Runtime, Time, hecs::World};
    /// # let catalog = Catalog::from_toml("[templates.Crate]")?;
    /// # let (mut runtime, mut world) = (Runtime::new(catalog.clone())?, World::new());
    /// let target = runtime.spawn(&mut world, catalog.template("Crate")?)?;
    /// let checkpoint = runtime.checkpoint(&mut world)?;
    ///
    /// runtime.step(&mut world, Time::frame(60))?;
    /// world.despawn(target)?;
    ///
    /// runtime.rewind(&mut world, &checkpoint)?;
    /// assert!(world.contains(target));
    /// assert_eq!(runtime.now(), Time::ZERO);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If `world` is not this runtime's.
    pub fn checkpoint(&mut self, world: &mut World) -> Result<Checkpoint, Refusal> {
        self.expect_own(world)?;
        self.forget_lapsed_subscriptions();
        let mark = WorldMark::of(world);
        let mut live =
            LiveWorld { world, population: &mut self.population, threads: &self.threads };
        let bookmark = self.rollback.history.record(&mut live, |moment| {
            (moment.clock, moment.world) = (self.clock, mark);
            self.queues.save(&mut moment.queues);
            moment.payloads.clone_from(&self.payloads);
            moment.streaming.clone_from(&self.streaming);
        });
        Ok(Checkpoint {
            bookmark,
            rules: self.rules.clone(),
            explanations: self.explanations.count,
        })
    }

    /// Returns the whole world to a checkpoint, so that the same input gives the same handles, events
    /// and hash again. It costs what differs between then and now.
    ///
    /// Entities spawned since go, the host's own included. Those despawned since come back under
    /// their old handles. Of the host's components, only those named with
    /// [`RuntimeBuilder::rewind_component`](crate::RuntimeBuilder::rewind_component) are restored.
    ///
    /// A rewind makes no events, and leaves alone those that have not been drained.
    ///
    /// # Errors
    /// [`Code::ForeignCheckpoint`] or [`Code::WrongWorld`]. Then nothing changes.
    pub fn rewind(&mut self, world: &mut World, checkpoint: &Checkpoint) -> Result<(), Refusal> {
        // With no entity to vouch for the world, a wrong one would lose all of its own.
        let is_vouched_for =
            world.is_empty() || self.population.rows(world).glances().next().is_some();
        if !is_vouched_for
            && self.rollback.history.owns(&checkpoint.bookmark)
            && WorldMark::of(world) != checkpoint.bookmark.moment().world
        {
            return Err(Code::WrongWorld.into());
        }
        self.aim(world, checkpoint)?;
        let mut live =
            LiveWorld { world, population: &mut self.population, threads: &self.threads };
        self.rollback.history.rewind_world(&mut live, &mut self.departures);
        self.resume(checkpoint);
        Ok(())
    }

    /// Returns only the runtime's own state to a checkpoint, for a host that has a rollback of its
    /// own and has already restored its entities. It spawns and despawns nothing.
    ///
    /// Entities attached since lose their fragments. For each stable id whose fragments have gone
    /// since, `locate` names the entity that should have them now. That may be a new handle; queued
    /// commands, tickets and subscriptions follow it.
    ///
    /// # Errors
    /// As [`rewind`](Self::rewind); [`Code::InvalidEntity`] if `locate` gives no live entity, and
    /// [`Code::AlreadyAttached`] if it gives one that belongs to another id. Then nothing changes.
    pub fn rewind_by_id(
        &mut self,
        world: &mut World,
        checkpoint: &Checkpoint,
        mut locate: impl FnMut(&World, StableId) -> Option<Entity>,
    ) -> Result<(), Refusal> {
        self.aim(world, checkpoint)?;
        let homes = self.homes(world, &mut locate)?;
        let mut live =
            LiveWorld { world, population: &mut self.population, threads: &self.threads };
        self.rollback.history.rewind_fragments(&mut live, &homes, &mut self.departures);
        self.resume(checkpoint);
        let returners = self.rollback.history.turnover().returners.iter().map(|(_, old)| *old);
        let renamed: FxHashMap<_, _> =
            returners.zip(homes).filter(|(old, new)| old != new).collect();
        if !renamed.is_empty() {
            self.queues.rename(&|entity| *entity = *renamed.get(entity).unwrap_or(entity));
        }
        Ok(())
    }

    /// It does not reap, because that would announce the end of casts that are about to come back.
    fn aim(&mut self, world: &mut World, checkpoint: &Checkpoint) -> Result<(), Refusal> {
        if !self.rollback.history.owns(&checkpoint.bookmark) {
            return Err(Code::ForeignCheckpoint.into());
        }
        if !self.population.inhabits(world) {
            return Err(Code::WrongWorld.into());
        }
        self.follow_recent_strays(world);
        let mut live =
            LiveWorld { world, population: &mut self.population, threads: &self.threads };
        self.rollback.history.aim(&mut live, &checkpoint.bookmark);
        Ok(())
    }

    /// The entity that the host has for each returner.
    fn homes(
        &self,
        world: &World,
        locate: &mut dyn FnMut(&World, StableId) -> Option<Entity>,
    ) -> Result<Vec<Entity>, Refusal> {
        let turnover = self.rollback.history.turnover();
        let leavers: FxHashSet<Entity> = turnover.leavers.iter().copied().collect();
        let mut taken = FxHashSet::default();
        let home = |(id, _): &(StableId, Entity)| {
            let entity = locate(world, *id).filter(|entity| world.contains(*entity)).ok_or(
                Refusal::from(Code::InvalidEntity).because("no entity was given for a stable id"),
            )?;
            let is_free = leavers.contains(&entity) || !is_attached(world, entity);
            if is_free && taken.insert(entity) {
                Ok(entity)
            } else {
                Err(Code::AlreadyAttached.into())
            }
        };
        turnover.returners.iter().map(home).collect()
    }

    /// Once the entities are back, restores the rest.
    fn resume(&mut self, checkpoint: &Checkpoint) {
        let RuntimeState { clock, queues, payloads, streaming, world: _ } =
            checkpoint.bookmark.moment();
        self.clock = *clock;
        self.explanations.return_to(checkpoint.explanations);
        self.queues.restore(queues);
        self.payloads.clone_from(payloads);
        self.streaming.clone_from(streaming);
        // They name handles that may now be others'.
        #[cfg(feature = "net")]
        self.log.tap.iter_mut().for_each(|it| it.events.clear());
        while let Some(departure) = self.departures.pop() {
            self.lapse_subscriptions(&departure);
        }
        if !self.rollback.lapsed.is_empty() {
            for (id, _) in self.rollback.history.turnover().returners.clone() {
                self.renew_subscriptions(id, self.population.entity(id).expect("it is back"));
            }
        }
    }
}

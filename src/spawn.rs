//! Bringing entities into the runtime, and letting them go.

use abilium_abilities::fill_from_template;
use abilium_core::{
    Code, Ending, EventKind, Happening, Id, Position, Refusal, Region, SaveFlags, SaveMode,
    StableId, Team, TemplateId,
};
use abilium_effects::{Summoning, Transaction};
use abilium_persistence::live::Owner;
use abilium_storage::field::{Field, LAST_CAST, LAST_INSTANCE, REGION, SAVE_FLAGS};
use abilium_storage::{FragmentSet, MOST_RESERVED, Newcomer, Place, RowMut};
use hecs::{Entity, World};
use rustc_hash::FxHashMap;

use crate::Runtime;

/// The counters behind instance and cast ids. They go on across a detach, so an old id stays stale.
const SERIALS: [Field<u32>; 2] = [LAST_INSTANCE, LAST_CAST];

/// What a new entity starts as. A [`TemplateId`] converts into one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Spawn {
    template: TemplateId,
    position: Position,
    team: Option<Team>,
    id: Option<StableId>,
    region: Region,
    save_flags: SaveFlags,
}

impl Spawn {
    /// An entity of this template, at the origin, on the template's team, with an id from the runtime.
    pub fn of(template: TemplateId) -> Self {
        let (region, save_flags) = (Region::GLOBAL, SaveFlags::default());
        Self { template, position: Position::ORIGIN, team: None, id: None, region, save_flags }
    }

    /// Places it.
    pub fn at(self, position: Position) -> Self {
        Self { position, ..self }
    }

    /// Puts it on another team than the template's.
    pub fn team(self, team: Team) -> Self {
        Self { team: Some(team), ..self }
    }

    /// Gives it the host's own id, from [`StableId::placed`] or [`StableId::from_path`].
    pub fn id(self, id: StableId) -> Self {
        Self { id: Some(id), ..self }
    }

    /// Has it unloaded and loaded with a region. The default is [`Region::GLOBAL`].
    pub fn region(self, region: Region) -> Self {
        Self { region, ..self }
    }

    /// Says whether it is saved and can be reset. The default is [`SaveMode::Persistent`].
    pub fn mode(self, mode: SaveMode) -> Self {
        Self { save_flags: self.save_flags.with_mode(mode), ..self }
    }

    /// Has [`Runtime::destroy`] leave no tombstone, so that its id can be spawned afresh.
    pub fn respawns(self) -> Self {
        Self { save_flags: self.save_flags.respawning(), ..self }
    }
}

impl From<TemplateId> for Spawn {
    fn from(template: TemplateId) -> Self {
        Self::of(template)
    }
}

impl Runtime {
    /// Spawns an entity with the fragments that its template needs. If a saved record or dormant
    /// typed states are held under its id, it gets those.
    ///
    /// # Errors
    /// If one of the template's effects is refused, or the id is taken or destroyed. Then nothing is spawned.
    pub fn spawn(&mut self, world: &mut World, spawn: impl Into<Spawn>) -> Result<Entity, Refusal> {
        let spawned = self.spawn_for(world, spawn.into(), None);
        self.spawn_summons(world);
        spawned
    }

    /// What the entity summons as it arrives is left to the caller.
    pub(crate) fn spawn_for(
        &mut self,
        world: &mut World,
        spawn: Spawn,
        summoning: Option<&Summoning>,
    ) -> Result<Entity, Refusal> {
        let newcomer = self.newcomer(world, spawn)?;
        let entity = world.spawn(());
        self.attach_from_template(world, entity, &newcomer, (spawn, summoning)).inspect_err(
            |_| {
                let _ = world.despawn(entity);
            },
        )?;
        Ok(entity)
    }

    /// Gives one of the host's own entities the fragments that a template needs.
    ///
    /// # Errors
    /// As [`spawn`](Self::spawn), and if the entity is stale or already attached. Then it is left as it was.
    pub fn attach(
        &mut self,
        world: &mut World,
        entity: Entity,
        spawn: impl Into<Spawn>,
    ) -> Result<(), Refusal> {
        if !world.contains(entity) {
            return Err(Code::InvalidEntity.into());
        }
        if abilium_storage::is_attached(world, entity) {
            return Err(Code::AlreadyAttached.into());
        }
        let spawn = spawn.into();
        let newcomer = self.newcomer(world, spawn)?;
        let attached = self.attach_from_template(world, entity, &newcomer, (spawn, None));
        self.spawn_summons(world);
        attached
    }

    /// Spawns many entities, in order, and gives the result of each. It first makes room for them, as
    /// [`reserve`](Self::reserve) does. One that is refused does not stop the others.
    pub fn spawn_batch(
        &mut self,
        world: &mut World,
        spawns: impl IntoIterator<Item = impl Into<Spawn>>,
    ) -> Vec<Result<Entity, Refusal>> {
        let spawns: Vec<Spawn> = spawns.into_iter().map(Into::into).collect();
        // It is only a hint, and each spawn reports its own fault.
        let _ = self.reserve(world, spawns.iter().map(|spawn| (spawn.template, 1)));
        spawns.into_iter().map(|spawn| self.spawn(world, spawn)).collect()
    }

    /// Attaches many of the host's entities, in order, and gives the result of each. One that is
    /// refused does not stop the others.
    pub fn attach_batch(
        &mut self,
        world: &mut World,
        entities: impl IntoIterator<Item = (Entity, impl Into<Spawn>)>,
    ) -> Vec<Result<(), Refusal>> {
        entities.into_iter().map(|(entity, spawn)| self.attach(world, entity, spawn)).collect()
    }

    /// Makes room for so many more entities of each template, so that spawning them copies nothing
    /// and leaves no spare capacity. On Linux it also asks for huge pages, which make a large crowd
    /// faster. Name the whole crowd in one call, since templates with the same fragments share room.
    ///
    /// It is a hint. It does nothing for entities with components of the host's.
    ///
    /// # Errors
    /// If a template is of another catalog, or the world would pass 16,777,216 entities.
    pub fn reserve(
        &mut self,
        world: &mut World,
        crowd: impl IntoIterator<Item = (TemplateId, usize)>,
    ) -> Result<(), Refusal> {
        let (mut shapes, mut total) = (Vec::new(), world.len() as usize);
        for (template, count) in crowd {
            let template = self.rules.current(template);
            if !self.rules.owns(template) {
                return Err(Code::ForeignId.into());
            }
            total = total.saturating_add(count);
            if total > MOST_RESERVED {
                return Err(
                    Refusal::from(Code::OutOfBounds).comparing(total as f64, MOST_RESERVED as f64)
                );
            }
            shapes.push((self.rules.shape(template), count));
        }
        abilium_storage::reserve(world, shapes, MOST_RESERVED);
        Ok(())
    }

    /// Takes the runtime's fragments off an entity and leaves the host's components. To the runtime
    /// this is the same as a despawn.
    ///
    /// # Errors
    /// If the entity is neither this runtime's, nor of one that has been dropped.
    pub fn detach(&mut self, world: &mut World, entity: Entity) -> Result<(), Refusal> {
        if !abilium_storage::is_orphaned(world, entity) {
            let serials = self.view(world).get(entity)?.read(|row| SERIALS.map(|it| row.get(it)));
            if serials != [0; 2] {
                self.streaming.detached.insert_mut(entity.id(), (entity, serials));
            }
        }
        abilium_storage::detach(world, entity);
        self.reap();
        Ok(())
    }

    /// Catches up with the host's despawns: cleans the indexes, and ends their casts in id order.
    #[inline]
    pub(crate) fn reap(&mut self) {
        if self.population.has_departures() {
            self.reap_departures();
        }
    }

    fn reap_departures(&mut self) {
        self.population.reap(&mut self.departures);
        let mut departures = std::mem::take(&mut self.departures);
        for departure in &departures {
            if let Some((cast, ability)) = departure.cast {
                let ended =
                    Happening::ability_ended(self.rules.id(ability), cast, Ending::Interrupted);
                self.announce(EventKind::AbilityEnded, departure.entity, || ended);
            }
        }
        self.release();
        self.queues.retire(departures.iter().map(|departure| departure.entity));
        for departure in departures.drain(..) {
            self.lapse_subscriptions(&departure);
            self.streaming.ledger.depart(departure.id);
        }
        self.departures = departures;
    }

    /// Refuses a world that does not hold exactly this runtime's entities.
    pub(crate) fn expect_own(&mut self, world: &mut World) -> Result<(), Refusal> {
        self.reap();
        if !self.population.inhabits(world) {
            return Err(Code::WrongWorld.into());
        }
        self.follow_recent_strays(world);
        Ok(())
    }

    pub(crate) fn follow_recent_strays(&mut self, world: &mut World) {
        if self.population.has_strays(world) {
            self.follow_strays(world);
        }
    }

    /// Follows the entities that the host has taken out of the world and put back under new handles.
    #[cold]
    pub(crate) fn follow_strays(&mut self, world: &mut World) {
        let renamed: FxHashMap<_, _> = self.population.adopt_strays(world).into_iter().collect();
        if !renamed.is_empty() {
            self.queues.rename(&|entity| *entity = *renamed.get(entity).unwrap_or(entity));
        }
        // All are ended first, since one's new handle can be another's old one.
        let moved: Vec<_> =
            renamed.into_iter().map(|(old, new)| (new, self.end_subscriptions(old))).collect();
        moved.into_iter().for_each(|(new, kinds)| self.add_subscriptions(new, kinds));
    }

    fn newcomer(&mut self, world: &World, spawn: Spawn) -> Result<Newcomer, Refusal> {
        self.reap();
        if !self.population.is_at_home(world) {
            return Err(Code::WrongWorld.into());
        }
        let template = self.rules.current(spawn.template);
        if !self.rules.owns(template) {
            return Err(Code::ForeignId.into());
        }
        if !spawn.position.is_finite() {
            return Err(Code::NotFinite.into());
        }
        if spawn.id.is_some_and(|id| !id.is_placed()) {
            return Err(
                Refusal::from(Code::OutOfBounds).because("the id is in the runtime's own range")
            );
        }
        if spawn.save_flags.respawns() && spawn.save_flags.mode() == SaveMode::OneShot {
            return Err(
                Refusal::from(Code::NotResettable).because("a one-shot entity cannot respawn")
            );
        }
        let id = spawn.id.unwrap_or(StableId::drawn(self.clock.drawn_ids));
        if self.population.entity(id).is_some() {
            return Err(Code::DuplicateId.into());
        }
        if id.is_placed() && self.is_destroyed(id) {
            return Err(Code::Destroyed.into());
        }
        let position = spawn.position;
        let team = spawn.team.unwrap_or(self.rules[template].team);
        let (shape, template) = (self.rules.shape(template), template.index() as u16);
        Ok(Newcomer { id, template, shape, place: Place { position, team } })
    }

    fn attach_from_template(
        &mut self,
        world: &mut World,
        entity: Entity,
        newcomer: &Newcomer,
        (Spawn { region, save_flags, .. }, summoning): (Spawn, Option<&Summoning>),
    ) -> Result<(), Refusal> {
        let (id, seed) = (newcomer.id, self.clock.seed);
        let detached = self.streaming.detached.get(&entity.id()).filter(|it| it.0 == entity);
        let serials = detached.map_or([0; 2], |it| it.1);
        let attach = |runtime: &mut Self, world: &mut World| {
            runtime.attach_with(world, entity, newcomer, |tx, row| {
                row.set_unlogged(REGION, region);
                row.set_unlogged(SAVE_FLAGS, save_flags);
                for ((field, fragment), serial) in SERIALS
                    .into_iter()
                    .zip([FragmentSet::EFFECTS, FragmentSet::ABILITIES])
                    .zip(serials)
                {
                    if serial != 0 && row.carries(fragment) {
                        row.set_unlogged(field, serial);
                    }
                }
                summoning.into_iter().for_each(|it| tx.bind_summon(row, it));
                fill_from_template(tx, row, seed)
            })?;
            runtime.clock.drawn_ids += u64::from(!id.is_placed());
            runtime.streaming.ledger.note_spawned(id, region, newcomer.place.position);
            Ok(())
        };
        if self.streaming.ledger.remembers(id) {
            return abilium_persistence::live::register(self, world, (entity, id), attach);
        }
        attach(self, world)
    }

    /// Attaches blank fragments and fills them in one transaction. If that fails, takes them off again.
    /// The entity exists and is not attached, and the id is free.
    pub(crate) fn attach_with<E: From<Refusal>>(
        &mut self,
        world: &mut World,
        entity: Entity,
        newcomer: &Newcomer,
        fill: impl for<'s> FnOnce(&mut Transaction<'s>, RowMut<'s>) -> Result<(), E>,
    ) -> Result<(), E> {
        abilium_storage::attach(world, &mut self.population, entity, newcomer);
        let filled = self.change(&mut self.population.store(world), entity, fill);
        if filled.is_err() {
            abilium_storage::detach(world, entity);
            self.reap();
        }
        filled
    }
}

//! The whole world as it was at one checkpoint: our fragments, and what the host has beside them.

use abilium_storage::{Delta, Image, Mirror, Population, Threads, Turnover, detach, unattached};
use hecs::{Entity, World};

use super::allocator::{Allocator, Turn, ids_used};
use super::per_entity::{AnyEntries, AnyPerEntity, Entries, HostComponents, PerEntity};

/// The world that a runtime's entities are in, with what it takes to work on them.
pub struct LiveWorld<'a> {
    pub world: &'a mut World,
    pub population: &'a mut Population,
    pub threads: &'a Threads,
}

/// What turns one state of a [`Replica`] into another.
pub(super) struct Changes {
    fragments: Delta,
    allocator: Turn,
    roster: Entries<()>,
    components: Vec<Box<dyn AnyEntries>>,
}

impl Changes {
    pub fn clear(&mut self) {
        self.fragments.clear();
        self.roster.clear();
        self.components.iter_mut().for_each(|entries| entries.clear());
    }

    /// Makes this do the work of `first` and then its own.
    pub fn absorb(&mut self, first: &mut Self) {
        self.fragments.absorb(&mut first.fragments);
        self.allocator.absorb(&first.allocator);
        self.roster.absorb(&mut first.roster);
        for (entries, first) in self.components.iter_mut().zip(&mut first.components) {
            entries.absorb(&mut **first);
        }
    }
}

/// The entities of one checkpoint.
pub struct WorldCopy {
    /// In the order of their stable ids.
    pub(super) images: Vec<Image>,
    pub(super) components: Vec<Box<dyn AnyPerEntity>>,
}

pub(super) struct Replica {
    pub mirror: Mirror,
    allocator: Allocator,
    /// The entities that have none of our fragments.
    roster: PerEntity<()>,
    components: Vec<Box<dyn AnyPerEntity>>,
    handles: Vec<Entity>,
}

impl Replica {
    pub fn new(components: &HostComponents) -> Self {
        let (mirror, allocator, roster, handles) = Default::default();
        Self { mirror, allocator, roster, components: components.copies(), handles }
    }

    pub fn new_changes(&self) -> Changes {
        let components = self.components.iter().map(|copy| copy.new_entries()).collect();
        let (fragments, allocator, roster) = Default::default();
        Changes { fragments, allocator, roster, components }
    }

    /// Makes this equal to the world, and the empty `undo` the way back.
    pub fn record(&mut self, live: &mut LiveWorld<'_>, undo: &mut Changes) {
        let LiveWorld { world, population, threads } = live;
        self.mirror.record(world, population, &mut undo.fragments, threads);
        self.allocator.record(world, &mut undo.allocator);
        self.handles.clear();
        self.handles.extend(unattached(world));

        let listed = self.handles.iter().map(|entity| (*entity, &()));
        self.roster.record(listed, &mut undo.roster);
        let world = &**world;
        threads.for_rows(world.len() as usize).for_each(
            &mut self.components,
            &mut undo.components,
            |copy, undo| copy.record(world, &mut **undo),
        );
    }

    /// Applies the changes, and makes them the way back. The entities stay as they are.
    pub fn exchange(&mut self, live: &mut LiveWorld<'_>, changes: &mut Changes) {
        let LiveWorld { world, population, threads } = live;
        self.mirror.exchange(world, population, &mut changes.fragments, threads);
        self.allocator.exchange(&mut changes.allocator);
        self.roster.exchange(&mut changes.roster);
        for (copy, entries) in self.components.iter_mut().zip(&mut changes.components) {
            copy.exchange(&mut **entries);
        }
    }

    /// Makes the live handles and the allocator what they were. Leavers that stay lose their fragments.
    pub fn restore_handles(&mut self, world: &mut World, turnover: &Turnover) {
        let used_now = ids_used(world);
        let existed = |entity| self.roster.get(entity).is_some() || self.mirror.holds(entity);
        self.handles.clear();
        self.handles.extend(unattached(world).chain(turnover.leavers.iter().copied()));
        let mut rostered = 0;
        for &entity in &self.handles {
            rostered += usize::from(self.roster.get(entity).is_some());
            if !existed(entity) {
                world.despawn(entity).expect("it has just been listed");
            }
        }
        for &leaver in turnover.leavers.iter().filter(|leaver| existed(**leaver)) {
            detach(world, leaver);
        }

        self.handles.clear();
        self.handles.extend(turnover.returners.iter().map(|(_, entity)| entity));
        if rostered < self.roster.len() {
            self.handles.extend(self.roster.iter().map(|(entity, ())| entity));
        }
        self.handles.retain(|entity| !world.contains(*entity));
        // `spawn_at` would search the free list for each.
        world.set_freelist(&self.handles);
        self.handles.iter().for_each(|_| _ = world.spawn(()));
        self.allocator.restore(world, used_now, &mut self.handles);
    }

    /// Restores our fragments, with each returner's on the entity beside it. The leavers must be gone,
    /// and reaped.
    pub fn restore_fragments(
        &mut self,
        live: &mut LiveWorld<'_>,
        homes: impl Iterator<Item = (Entity, Entity)>,
    ) {
        self.mirror.restore(live.world, live.population, live.threads);
        for (returner, entity) in homes {
            self.mirror.bring_back(live.world, live.population, returner, entity);
        }
    }

    /// A copy of what it would hold after these changes.
    pub fn copy_after(&self, changes: &[&Changes]) -> WorldCopy {
        let deltas: Vec<_> = changes.iter().map(|it| &it.fragments).collect();
        let components = self.components.iter().enumerate().map(|(position, present)| {
            present.copy_after(&mut changes.iter().map(|it| &*it.components[position]))
        });
        WorldCopy { images: self.mirror.images_after(&deltas), components: components.collect() }
    }

    pub fn restore_components(&self, world: &mut World) {
        self.components.iter().for_each(|copy| copy.restore(world));
    }
}

//! Mirrors of what the host keeps in the world. Nothing records the host's writes, so they compare.

use std::any::{Any, TypeId};

use abilium_storage::Undo;
use hecs::{Component, Entity, World};

type Slot<T> = Option<(Entity, T)>;

/// What some slots of a [`PerEntity`] held, or will hold.
pub(super) type Entries<T> = Undo<Slot<T>>;

/// One value for each of some entities, by hecs id.
#[derive(Clone)]
pub(super) struct PerEntity<T> {
    slots: Vec<Slot<T>>,
    len: usize,
    /// Which slots are filled, and which of those a recording has yet to meet. These are quicker to scan than the slots.
    is_held: Vec<bool>,
    is_missed: Vec<bool>,
}

impl<T> Default for PerEntity<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), len: 0, is_held: Vec::new(), is_missed: Vec::new() }
    }
}

impl<T: Clone + PartialEq> PerEntity<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn get(&self, entity: Entity) -> Option<&T> {
        let (holder, value) = self.slots.get(entity.id() as usize)?.as_ref()?;
        (*holder == entity).then_some(value)
    }

    pub fn iter(&self) -> impl Iterator<Item = &(Entity, T)> {
        self.slots.iter().flatten()
    }

    /// Makes it hold exactly `values`, and the empty `undo` the way back.
    pub fn record<'v>(
        &mut self,
        values: impl Iterator<Item = (Entity, &'v T)>,

        undo: &mut Entries<T>,
    ) where
        T: 'v,
    {
        self.is_missed.clone_from(&self.is_held);
        let mut count = 0;
        for (entity, value) in values {
            let id = entity.id() as usize;
            self.is_missed.get_mut(id).into_iter().for_each(|it| *it = false);
            count += 1;
            if self.get(entity) != Some(value) {
                undo.entries.push((id as u32, self.replace(id, Some((entity, value.clone())))));
            }
        }
        let mut id = 0;
        while self.len > count {
            id += self.is_missed[id..]
                .iter()
                .position(|it| *it)
                .expect("some are held and not listed");
            undo.entries.push((id as u32, self.replace(id, None)));
            id += 1;
        }
    }

    /// Applies the entries, and makes them the way back.
    pub fn exchange(&mut self, entries: &mut Entries<T>) {
        for (id, slot) in &mut entries.entries {
            *slot = self.replace(*id as usize, slot.take());
        }
    }

    #[inline]
    fn replace(&mut self, id: usize, slot: Slot<T>) -> Slot<T> {
        if self.slots.len() <= id {
            self.slots.resize_with(id + 1, || None);
            self.is_held.resize(id + 1, false);
        }
        self.len = self.len + usize::from(slot.is_some()) - usize::from(self.is_held[id]);
        self.is_held[id] = slot.is_some();
        std::mem::replace(&mut self.slots[id], slot)
    }
}

/// The [`Entries`] of some type of component.
pub(super) trait AnyEntries: Any + Send + Sync {
    fn clear(&mut self);
    fn absorb(&mut self, first: &mut dyn AnyEntries);
}

fn typed<T: Component>(entries: &mut dyn AnyEntries) -> &mut Entries<T> {
    (entries as &mut dyn Any).downcast_mut().expect("entries stay beside their own copy")
}

impl<T: Component> AnyEntries for Entries<T> {
    fn clear(&mut self) {
        Entries::clear(self);
    }

    fn absorb(&mut self, first: &mut dyn AnyEntries) {
        Entries::absorb(self, typed(first));
    }
}

/// The [`PerEntity`] of some type of component.
pub(super) trait AnyPerEntity: Any + Send + Sync {
    fn new_entries(&self) -> Box<dyn AnyEntries>;
    fn record(&mut self, world: &World, undo: &mut dyn AnyEntries);
    fn exchange(&mut self, entries: &mut dyn AnyEntries);
    /// Makes the world's components those of the copy. All of its entities must exist.
    fn restore(&self, world: &mut World);
    fn copy_after(
        &self,
        entries: &mut dyn Iterator<Item = &dyn AnyEntries>,
    ) -> Box<dyn AnyPerEntity>;
    /// The name of the type.
    fn name(&self) -> &'static str;
    fn holders(&self) -> Vec<Entity>;
    fn has(&self, entity: Entity) -> bool;
    /// Whether two entities have equal components, or neither has one. `other` is of the same type.
    fn agrees(&self, entity: Entity, other: &dyn AnyPerEntity, theirs: Entity) -> bool;
}

impl<T: Component + Clone + PartialEq> AnyPerEntity for PerEntity<T> {
    fn new_entries(&self) -> Box<dyn AnyEntries> {
        Box::<Entries<T>>::default()
    }

    fn record(&mut self, world: &World, undo: &mut dyn AnyEntries) {
        PerEntity::record(self, world.query::<(Entity, &T)>().iter(), typed(undo));
    }

    fn exchange(&mut self, entries: &mut dyn AnyEntries) {
        PerEntity::exchange(self, typed(entries));
    }

    fn copy_after(
        &self,
        entries: &mut dyn Iterator<Item = &dyn AnyEntries>,
    ) -> Box<dyn AnyPerEntity> {
        let mut copy = self.clone();
        let entries = entries.filter_map(|it| (it as &dyn Any).downcast_ref::<Entries<T>>());
        for (id, slot) in entries.flat_map(|it| &it.entries) {
            copy.replace(*id as usize, slot.clone());
        }
        Box::new(copy)
    }

    fn name(&self) -> &'static str {
        std::any::type_name::<T>()
    }

    fn holders(&self) -> Vec<Entity> {
        self.iter().map(|(entity, _)| *entity).collect()
    }

    fn has(&self, entity: Entity) -> bool {
        self.get(entity).is_some()
    }

    #[allow(clippy::eq_op, reason = "a component with a NaN in it equals nothing")]
    fn agrees(&self, entity: Entity, other: &dyn AnyPerEntity, theirs: Entity) -> bool {
        let other = (other as &dyn Any).downcast_ref::<Self>().expect("it is of the same type");
        let (ours, theirs) = (self.get(entity), other.get(theirs));
        ours == theirs || (ours != ours && theirs != theirs)
    }

    fn restore(&self, world: &mut World) {
        let (mut kept, mut gained) = (0, Vec::new());
        for (entity, value) in world.query_mut::<(Entity, &mut T)>() {
            let Some(old) = self.get(entity) else {
                gained.push(entity);
                continue;
            };
            if value != old {
                value.clone_from(old);
            }
            kept += 1;
        }
        gained.into_iter().for_each(|entity| drop(world.remove_one::<T>(entity)));
        if kept < self.len {
            let holders = world.view_mut::<&T>();
            let lost: Vec<_> =
                self.iter().filter(|(entity, _)| !holders.contains(*entity)).collect();
            for (entity, old) in lost {
                world.insert_one(*entity, old.clone()).expect("the entities are back already");
            }
        }
    }
}

/// The types of the host's components that a rewind restores.
#[derive(Clone, Default)]
pub struct HostComponents(Vec<(TypeId, NewLedger)>);

type NewLedger = fn() -> Box<dyn AnyPerEntity>;

impl HostComponents {
    pub fn add<T: Component + Clone + PartialEq>(&mut self) {
        if self.0.iter().all(|(known, _)| *known != TypeId::of::<T>()) {
            self.0.push((TypeId::of::<T>(), || Box::<PerEntity<T>>::default()));
        }
    }

    pub(super) fn copies(&self) -> Vec<Box<dyn AnyPerEntity>> {
        self.0.iter().map(|(_, new)| new()).collect()
    }
}

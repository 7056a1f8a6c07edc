//! Where hecs has an entity, and a column.
//!
//! hecs tells a query the archetype and the row, and nobody else. The traits for writing one are
//! those that its derive macro uses, and are hidden, so the manifest names one version of hecs.

use std::any::TypeId;
use std::ptr::null_mut;

use hecs::{Access, Archetype, Component, Entity, EntityMeta, Fetch, Query, World};

/// The position of the entity's archetype among the world's, and its row there. The row of an
/// entity that is only reserved is beyond any end.
#[inline(always)]
pub(crate) fn locate(world: &World, entity: Entity) -> Option<(usize, usize)> {
    let (address, row, _) = world.query_one::<Location>(entity).get().ok()?;
    let first = std::ptr::from_ref(world.archetypes().next()?).addr();
    Some(((address - first) / size_of::<Archetype>(), row))
}

/// The start of an archetype's column, or null if it has none. hecs' own way searches twice and counts a borrow,
/// which takes several times as long.
#[inline(always)]
pub(crate) fn column<T: Component>(archetype: &Archetype) -> *mut u8 {
    let position = archetype.component_types().position(|it| it == TypeId::of::<T>());
    position.map_or(null_mut(), |position| {
        let fetch = <&T as Query>::Fetch::execute(archetype, position);
        const { assert!(size_of::<<&T as Query>::Fetch>() == size_of::<*mut u8>()) };
        // SAFETY: in this version of hecs, a fetch's state is that position and the fetch is the column's address.
        unsafe { std::mem::transmute_copy(&fetch) }
    })
}

/// The start of hecs' records of where entities are, which it shows only beside one that exists.
pub(crate) fn records(world: &World, beside: Entity) -> *const EntityMeta {
    world.query_one::<Location>(beside).get().map_or(std::ptr::null(), |it| it.2)
}

/// The address of an archetype.
#[derive(Clone)]
struct Location(usize);

impl Query for Location {
    type Item<'q> = (usize, usize, *const EntityMeta);
    type Fetch = Self;

    #[inline(always)]
    unsafe fn get<'q>(records: &[EntityMeta], fetch: &Self, row: usize) -> Self::Item<'q> {
        (fetch.0, row, records.as_ptr())
    }
}

// SAFETY: it touches no component.
unsafe impl Fetch for Location {
    type State = ();

    fn dangling() -> Self {
        Self(0)
    }

    fn access(_: &Archetype) -> Option<Access> {
        Some(Access::Iterate)
    }

    #[inline(always)]
    fn prepare(_: &Archetype) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    fn execute(archetype: &Archetype, (): ()) -> Self {
        Self(std::ptr::from_ref(archetype).addr())
    }

    fn borrow(_: &Archetype, (): ()) {}
    fn release(_: &Archetype, (): ()) {}
    fn for_each_borrow(_: impl FnMut(TypeId, bool)) {}
}

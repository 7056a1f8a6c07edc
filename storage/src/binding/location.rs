//! Where hecs has an entity.
//!
//! hecs tells a query the archetype and the row, and nobody else. The traits for writing one are
//! those that its derive macro uses, and are hidden, so the manifest names one version of hecs.

use std::any::TypeId;

use hecs::{Access, Archetype, Entity, EntityMeta, Fetch, Query, World};

/// The position of the entity's archetype among the world's, and its row there. The row of an
/// entity that is only reserved is beyond any end.
#[inline(always)]
pub(crate) fn locate(world: &World, entity: Entity) -> Option<(usize, usize)> {
    let (address, row) = world.query_one::<Location>(entity).get().ok()?;
    let first = std::ptr::from_ref(world.archetypes().next()?).addr();
    Some(((address - first) / size_of::<Archetype>(), row))
}

/// The address of an archetype.
#[derive(Clone)]
struct Location(usize);

impl Query for Location {
    type Item<'q> = (usize, usize);
    type Fetch = Self;

    #[inline(always)]
    unsafe fn get<'q>(_: &[EntityMeta], fetch: &Self, row: usize) -> Self::Item<'q> {
        (fetch.0, row)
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

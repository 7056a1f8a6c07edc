//! Reading a population's entities in a borrowed world. Opening it costs nothing.

use std::marker::PhantomData;
use std::ops::Deref;

use abilium_core::catalog::Slot;
use abilium_core::{Position, StableId};
use hecs::{Entity, World};

use super::row::{Numbers, Row};
use super::table::{Identity, Located, Table};
use crate::layout::fragments::{Column, Flags, Header, slots_in};
use crate::spatial::{Ground, Place};

/// One population's entities, for reading on this thread.
#[derive(Clone, Copy)]
pub struct Rows<'w> {
    pub(crate) world: &'w World,
    pub(crate) identity: Identity,
    on_this_thread: PhantomData<*mut ()>,
}

/// [`Rows`] to which nothing is writing, so that any thread may read them.
#[derive(Clone, Copy)]
pub struct SharedRows<'w>(Rows<'w>);

/// A [`SharedRows`]' entity, of which only the header and the values have been looked up.
#[derive(Clone, Copy)]
pub struct Glance<'w> {
    world: &'w World,
    values: (*mut u8, usize),
}

/// An entity with all of its fragments looked up.
#[derive(Clone, Copy)]
pub struct Binding<'w>(Table, PhantomData<&'w World>);

/// A [`SharedRows`]' entity with all of its fragments looked up.
#[derive(Clone, Copy)]
pub struct SharedBinding<'w>(Binding<'w>);

macro_rules! shareable {
    ($($type:ident),*) => {$(
        // SAFETY: it only reads, and while it exists no `RowMut` of its world can be reached.
        unsafe impl Send for $type<'_> {}
        // SAFETY: as above.
        unsafe impl Sync for $type<'_> {}
    )*};
}
shareable!(SharedRows, Glance, SharedBinding);

impl<'w> Rows<'w> {
    #[inline(always)]
    pub(crate) fn new(world: &'w World, identity: Identity) -> Self {
        Self { world, identity, on_this_thread: PhantomData }
    }

    /// Lends the rows to code that may hand them to other threads. Being `Send`, it holds no `RowMut`.
    pub fn share<R>(self, reader: impl FnOnce(SharedRows<'_>) -> R + Send) -> R {
        reader(SharedRows(self))
    }

    #[inline(always)]
    fn glance_here(self, entity: Entity) -> Option<Glance<'w>> {
        let glance = Glance {
            world: self.world,
            values: self.identity.values(Located::of(self.world, entity)?)?,
        };
        (glance.entity() == entity).then_some(glance)
    }

    /// A live entity of the population. This looks each of its fragments up.
    pub fn bind(self, entity: Entity) -> Option<Binding<'w>> {
        self.glance_here(entity).map(|glance| glance.bind().0)
    }

    pub fn contains(self, entity: Entity) -> bool {
        self.glance_here(entity).is_some()
    }

    /// The hecs ids and the table of each archetype that holds any of the entities.
    pub(crate) fn each_table(self) -> impl Iterator<Item = (&'w [u32], Table)> {
        let tables =
            self.world.archetypes().map(move |it| (it.ids(), Table::of(it, self.identity)));
        tables.filter(|(_, table)| table.len > 0)
    }
}

impl Ground for Rows<'_> {
    fn survey(&self, visit: &mut dyn FnMut(&[u32], &[Place])) {
        for (ids, table) in self.each_table() {
            let places = table.address(Column::Place, 0).cast();
            // SAFETY: the column has `len` places, and the index writes to no row while it reads them.
            visit(ids, unsafe { std::slice::from_raw_parts(places, table.len) });
        }
    }

    #[inline]
    fn position(&self, entity: Entity) -> Option<Position> {
        let place = Located::of(self.world, entity)?.place();
        // SAFETY: it is null or the entity's, and only this thread can be writing to it.
        unsafe { place.as_ref() }.map(|place| place.position)
    }
}

impl<'w> Deref for SharedRows<'w> {
    type Target = Rows<'w>;

    #[inline(always)]
    fn deref(&self) -> &Rows<'w> {
        &self.0
    }
}

impl<'w> SharedRows<'w> {
    /// `world` must not be one that a store has borrowed, unless the store is borrowed too.
    #[inline(always)]
    pub(crate) fn new(world: &'w World, identity: Identity) -> Self {
        Self(Rows::new(world, identity))
    }

    /// A live entity of the population. This looks one fragment up.
    #[inline(always)]
    pub fn glance(self, entity: Entity) -> Option<Glance<'w>> {
        self.glance_here(entity)
    }

    /// Every entity, in no reproducible order.
    pub fn glances(self) -> impl Iterator<Item = Glance<'w>> + Send {
        let (world, identity) = (self.world, self.identity);
        // By position, because hecs' own iterator is not `Send`.
        (0..world.archetypes().len()).flat_map(move |position| {
            let archetype = world.archetypes().nth(position).filter(|it| !it.is_empty());
            let first =
                archetype.and_then(|it| identity.values(it)).map(|values| Glance { world, values });
            (0..archetype.map_or(0, |it| it.len() as usize))
                .map_while(move |row| Some(first?.later(row)))
        })
    }
}

impl<'w> Glance<'w> {
    /// The entity so many rows on, in a column that has that many more.
    fn later(self, rows: usize) -> Self {
        let (first, bytes) = self.values;
        Self { values: (first.wrapping_add(rows * bytes), bytes), ..self }
    }

    #[inline(always)]
    fn header(self) -> Header {
        // SAFETY: values start with a header, and nothing is writing to it.
        unsafe { self.values.0.cast::<Header>().read() }
    }

    #[inline(always)]
    pub fn entity(self) -> Entity {
        // SAFETY: it is a header's.
        unsafe { self.header().entity.entity() }
    }

    #[inline(always)]
    pub fn id(self) -> StableId {
        self.header().id
    }

    #[inline(always)]
    pub fn template(self) -> u16 {
        self.header().template
    }

    #[inline(always)]
    pub fn is(self, flags: Flags) -> bool {
        self.header().flags.intersects(flags)
    }

    /// As [`Row::value`].
    #[inline(always)]
    pub fn value(self, slot: Slot) -> Option<f64> {
        // SAFETY: these are an entity's values, and nothing is writing to them.
        unsafe { Numbers::new(self.values.0, slots_in(self.values.1)) }.get(slot)
    }

    /// This looks one more fragment up.
    #[inline]
    pub fn place(self) -> Place {
        let place = Located::of(self.world, self.entity()).map_or(std::ptr::null(), Located::place);
        // SAFETY: it is null or an entity's, and nothing is writing to it.
        unsafe { place.as_ref() }.copied().unwrap_or_else(bytemuck::Zeroable::zeroed)
    }

    pub fn bind(self) -> SharedBinding<'w> {
        let table = Located::of(self.world, self.entity())
            .map(|it| Table::around(self.values, it, 1, false));
        let table = table
            .filter(|it| !it.address(Column::Place, 0).is_null())
            .expect("the entity has another's handle");
        SharedBinding(Binding(table, PhantomData))
    }
}

impl Binding<'_> {
    #[inline(always)]
    pub fn row(&self) -> Row<'_> {
        Row::new(&self.0, 0).expect("a binding is a table of one row")
    }
}

impl SharedBinding<'_> {
    #[inline(always)]
    pub fn row(&self) -> Row<'_> {
        self.0.row()
    }
}

//! Finding rows in a borrowed world: by handle, or in chunks for parallel work.

use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::ptr::null_mut;

use abilium_core::StableId;
use hecs::{Archetype, Component, Entity, ViewBorrow, World};
use smallvec::SmallVec;

use crate::FragmentSet;
use crate::chunk::{Chunk, ReadOnly};
use crate::fragments::{COLUMNS, Fragment, for_each_fragment};
use crate::population::{Population, Watch};
use crate::row::{Row, RowMut, Table};

/// One runtime's entities in a world, for reading.
pub struct Rows<'w> {
    watches: ViewBorrow<'w, &'static Watch>,
    /// The largest, and then the others in the order of their addresses.
    tables: Vec<Table>,
}

// SAFETY: `Rows` only reads. Writing takes a `RowMut`, which cannot leave its thread, and the runtime
// never writes while it has lent the rows out.
unsafe impl Sync for Rows<'_> {}
// SAFETY: as above.
unsafe impl Send for Rows<'_> {}
// SAFETY: a table is only reached through `Rows` or a `Chunk`, which keep to the rule above.
unsafe impl Sync for Table {}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Write,
}

fn column<T: Component>(archetype: &Archetype, access: Access) -> *mut T {
    let first = match access {
        Access::Read => archetype.get::<&T>().map(|column| column.as_ptr().cast_mut()),
        Access::Write => archetype.get::<&mut T>().map(|mut column| column.as_mut_ptr()),
    };
    first.unwrap_or(null_mut())
}

/// The row whose watch is at this address, among tables in the order of their addresses.
#[inline(never)]
fn row_at(tables: &[Table], address: usize) -> Option<Row<'_>> {
    let after = tables.partition_point(|table| table.watches.addr() <= address);
    let table = tables.get(after.wrapping_sub(1))?;
    Some(Row { table, index: table.index_of(address)? })
}

impl<'w> Rows<'w> {
    /// Costs a few lookups for each archetype that holds entities.
    pub fn new(world: &'w World, population: &Population) -> Self {
        Self::with_access(world, population, Access::Read)
    }

    fn with_access(world: &'w World, population: &Population, access: Access) -> Self {
        let mut tables = Vec::new();
        for archetype in world.archetypes().filter(|archetype| population.lives_in(archetype)) {
            let mut columns = [null_mut(); COLUMNS];
            for_each_fragment!(F => { columns[F::COLUMN] = column::<F>(archetype, access).cast() });
            let tracked = access == Access::Write && population.tracks_changes();
            tables.push(Table {
                columns,
                present: FragmentSet::of_columns(&columns),
                watches: column(archetype, access),
                spills: column(archetype, access),
                changes: if tracked { column(archetype, access) } else { null_mut() },
                hecs_ids: archetype.ids().as_ptr(),
                len: archetype.len() as usize,
            });
        }
        let largest = tables.iter().max_by_key(|table| table.len).map(|table| table.watches);
        tables.sort_unstable_by_key(|table| (Some(table.watches) != largest, table.watches));
        Self { watches: world.view(), tables }
    }

    /// The row of a live entity of this runtime.
    #[inline(always)]
    pub fn get(&self, entity: Entity) -> Option<Row<'_>> {
        let (address, (table, others)) = (self.address_of(entity)?, self.tables.split_first()?);
        match table.index_of(address) {
            Some(index) => Some(Row { table, index }),
            None => row_at(others, address),
        }
    }

    /// hecs keeps locations to itself, but a component's address gives both table and index.
    #[inline(always)]
    fn address_of(&self, entity: Entity) -> Option<usize> {
        Some(std::ptr::from_ref(self.watches.get(entity)?).addr())
    }

    /// The row of the live entity with this stable id.
    #[inline]
    pub fn find(&self, population: &Population, id: StableId) -> Option<Row<'_>> {
        self.get(population.entity(id)?)
    }

    pub fn len(&self) -> usize {
        self.tables.iter().map(|table| table.len).sum()
    }

    pub(crate) fn tables(&self) -> &[Table] {
        &self.tables
    }

    pub fn is_empty(&self) -> bool {
        self.tables.is_empty()
    }

    /// Every row, in no reproducible order.
    pub fn iter(&self) -> impl Iterator<Item = Row<'_>> {
        self.tables.iter().flat_map(|table| (0..table.len).map(move |index| Row { table, index }))
    }

    /// Every row in runs of at most `size`, which threads can read side by side.
    pub fn runs(
        &self,
        size: usize,
    ) -> impl Iterator<Item = impl Iterator<Item = Row<'_>> + Clone + Send> {
        self.ranges(size).map(|(table, range)| range.map(move |index| Row { table, index }))
    }

    fn ranges(&self, size: usize) -> impl Iterator<Item = (&Table, Range<usize>)> {
        self.tables.iter().flat_map(move |table| {
            (0..table.len)
                .step_by(size)
                .map(move |start| (table, start..table.len.min(start + size)))
        })
    }
}

/// One runtime's entities in a world, for reading and writing.
pub struct Store<'w> {
    rows: Rows<'w>,
    exclusive: PhantomData<(&'w mut World, *mut ())>,
}

impl<'w> Deref for Store<'w> {
    type Target = Rows<'w>;

    fn deref(&self) -> &Rows<'w> {
        &self.rows
    }
}

impl<'w> Store<'w> {
    pub fn new(world: &'w mut World, population: &Population) -> Self {
        Self { rows: Rows::with_access(world, population, Access::Write), exclusive: PhantomData }
    }

    /// A store, and beside it a query of the host's own components, which cannot name a fragment.
    pub fn with_host_query<Q: hecs::Query>(
        world: &'w mut World,
        population: &Population,
    ) -> (Self, hecs::QueryBorrow<'w, Q>) {
        let rows = Rows::with_access(world, population, Access::Write);
        (Self { rows, exclusive: PhantomData }, world.query())
    }

    #[inline(always)]
    pub fn get_mut(&self, entity: Entity) -> Option<RowMut<'_>> {
        self.rows.get(entity).map(|row| RowMut(row, PhantomData))
    }

    /// The rows of the largest table, through a copy of it. No write can alias the copy, so code
    /// that calls nothing reads each column's address once.
    #[inline(always)]
    pub fn largest(&self) -> Option<Largest<'_>> {
        Some(Largest { rows: &self.rows, table: *self.tables.first()? })
    }

    /// Lets one of this store's rows be written.
    #[inline(always)]
    pub fn writable(&self, row: Row<'_>) -> RowMut<'_> {
        let offset = std::ptr::from_ref(row.table).addr().wrapping_sub(self.tables.as_ptr().addr());
        let table = &self.tables[offset / size_of::<Table>()];
        RowMut(Row { table, index: row.index }, PhantomData)
    }

    #[inline]
    pub fn find_mut(&self, population: &Population, id: StableId) -> Option<RowMut<'_>> {
        self.get_mut(population.entity(id)?)
    }

    /// Splits the rows into disjoint chunks of at most `size`, which threads can write side by side.
    pub fn chunks(&mut self, size: usize) -> SmallVec<[Chunk<'_>; 4]> {
        let mut chunks = SmallVec::with_capacity(self.len() / size + self.tables.len());
        chunks.extend(self.rows.ranges(size).map(|(table, range)| Chunk { table, range }));
        chunks
    }

    /// The same chunks for reading only, so that they may look across to other rows.
    pub fn chunks_to_read(&self, size: usize) -> Vec<impl Deref<Target = Chunk<'_>> + Send> {
        self.rows.ranges(size).map(|(table, range)| ReadOnly(Chunk { table, range })).collect()
    }
}

/// Made by [`Store::largest`]. Its rows are equal only to each other.
pub struct Largest<'s> {
    rows: &'s Rows<'s>,
    table: Table,
}

impl Largest<'_> {
    /// The row of a live entity, if it is in this table.
    #[inline(always)]
    pub fn get_mut(&self, entity: Entity) -> Option<RowMut<'_>> {
        let index = self.table.index_of(self.rows.address_of(entity)?)?;
        Some(RowMut(Row { table: &self.table, index }, PhantomData))
    }
}

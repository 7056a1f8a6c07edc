//! Writing to a population's entities. A table is bound when one of its rows is first wanted.

use std::cell::{Cell, UnsafeCell};
use std::marker::PhantomData;
use std::ptr::NonNull;

use abilium_core::Position;
use hecs::{Entity, EntityMeta, World};

use super::location::{locate, records};
use super::row::{Row, RowMut};
use super::rows::{Rows, SharedRows};
use super::table::{Identity, Table};
use crate::layout::field::{ENTITY, PLACE};
use crate::layout::fragments::Handle;
use crate::machine::{DefaultFloats, prefetch};
use crate::population::Population;
use crate::spatial::{Ground, Place};

/// A table, which counts only in the scope that bound it: hecs moves columns without a word.
struct Bound {
    scope: Cell<u64>,
    table: UnsafeCell<Table>,
}

/// The tables by archetype, with the number of the scope that is using them.
#[derive(Default)]
struct Cache {
    scope: u64,
    tables: Vec<Bound>,
    /// Where hecs had its records when a table was last bound. It is only ever prefetched from.
    records: Cell<usize>,
}

impl Cache {
    /// Begins a scope, in which no table is bound yet.
    #[inline(always)]
    fn open(&mut self, world: &World) {
        self.scope += 1;
        if self.tables.len() < world.archetypes().len() {
            let unbound = || Bound { scope: Cell::new(0), table: UnsafeCell::new(Table::EMPTY) };
            self.tables.resize_with(world.archetypes().len(), unbound);
        }
    }
}

thread_local! {
    static SPARE: Cell<Cache> = const { Cell::new(Cache { scope: 0, tables: Vec::new(), records: Cell::new(0) }) };
}

/// One population's entities in a world, for reading and writing. Opening it costs the same whatever
/// the world holds.
pub struct Store<'w> {
    rows: Rows<'w>,
    cache: Cache,
    /// What `rows` has its world from, if this store has all of that to itself.
    whole: Option<NonNull<World>>,
    exclusive: PhantomData<&'w mut World>,
    _floats: DefaultFloats,
}

impl Drop for Store<'_> {
    #[inline]
    fn drop(&mut self) {
        // If the thread is ending, it is freed.
        let _ = SPARE.try_with(|spare| spare.set(std::mem::take(&mut self.cache)));
    }
}

impl<'w> Store<'w> {
    #[inline]
    pub(crate) fn new(world: &'w mut World, identity: Identity) -> Self {
        let whole = NonNull::from(world);
        // SAFETY: the world is borrowed uniquely.
        let mut store = unsafe { Self::of(Rows::new(whole.as_ref(), identity)) };
        store.whole = Some(whole);
        store
    }

    /// Lets `change` spawn entities, and then opens the world afresh for the population that it gives.
    #[cold]
    pub fn lend_world<'p>(&mut self, change: impl FnOnce(&mut World) -> &'p Population) {
        /// Opens the world again even if `change` unwinds.
        struct Loan<'a, 'w>(&'a mut Store<'w>, NonNull<World>, Identity);

        impl Drop for Loan<'_, '_> {
            fn drop(&mut self) {
                // SAFETY: the store borrows the world uniquely, and the loan is over.
                self.0.rows = Rows::new(unsafe { self.1.as_ref() }, self.2);
                self.0.cache.open(self.0.rows.world);
            }
        }

        let (mut whole, identity) =
            (self.whole.expect("only a whole store is lent"), self.rows.identity);
        let mut loan = Loan(self, whole, identity);
        // SAFETY: the store is borrowed uniquely, so none of its rows can be reached.
        loan.2 = change(unsafe { whole.as_mut() }).writers_identity();
    }

    /// # Safety
    /// Nothing else may touch a row that this is asked for, while it exists.
    #[inline]
    pub(super) unsafe fn of(rows: Rows<'w>) -> Self {
        let mut cache = SPARE.try_with(Cell::take).unwrap_or_default();
        cache.open(rows.world);
        Self { rows, cache, whole: None, exclusive: PhantomData, _floats: DefaultFloats::set() }
    }

    /// The row of a live entity of the population.
    #[inline(always)]
    pub fn get(&self, entity: Entity) -> Option<Row<'_>> {
        self.get_prefetched(entity, |_| {})
    }

    #[inline(always)]
    fn get_prefetched(&self, entity: Entity, prefetch: impl Fn(&Row<'_>)) -> Option<Row<'_>> {
        self.probable_row(entity)
            .inspect(prefetch)
            .filter(|row| row.get(ENTITY) == Handle::of(entity))
    }

    /// Starts loading what says where the entity with this hecs id is.
    #[inline(always)]
    pub fn prefetch_location(&self, key: u32) {
        prefetch(
            std::ptr::without_provenance::<EntityMeta>(self.cache.records.get())
                .wrapping_add(key as usize),
        );
    }

    /// The row where hecs has an entity, without waiting for the header to confirm it. It is for prefetching.
    #[inline(always)]
    pub fn probable_row(&self, entity: Entity) -> Option<Row<'_>> {
        self.find(entity).and_then(|(table, index)| Row::new(table, index))
    }

    /// Where hecs has an entity. The row may be beyond the table's end.
    #[inline(always)]
    pub(crate) fn find(&self, entity: Entity) -> Option<(&Table, usize)> {
        let (archetype, index) = locate(self.rows.world, entity)?;
        let bound = self.cache.tables.get(archetype)?;
        if bound.scope.get() != self.cache.scope {
            self.bind(bound, archetype, entity);
        }
        // SAFETY: it is written once in a scope, before any reference to it is made.
        Some((unsafe { &*bound.table.get() }, index))
    }

    #[cold]
    fn bind(&self, bound: &Bound, archetype: usize, entity: Entity) {
        self.cache.records.set(records(self.rows.world, entity).addr());
        let archetype = self.rows.world.archetypes().nth(archetype);
        let table = archetype.map_or(Table::EMPTY, |it| Table::of(it, self.rows.identity));
        // SAFETY: it is not yet bound in this scope, so nothing refers to it.
        unsafe { bound.table.get().write(table) };
        bound.scope.set(self.cache.scope);
    }

    #[inline(always)]
    pub fn get_mut(&mut self, entity: Entity) -> Option<RowMut<'_>> {
        self.get(entity).map(RowMut)
    }

    /// The rows for any thread to read. Nothing can be written until they are let go.
    #[inline(always)]
    pub fn shared(&self) -> SharedRows<'_> {
        SharedRows::new(self.rows.world, self.rows.identity)
    }

    /// The rows for this thread to write, any number at once.
    #[inline(always)]
    pub fn access(&mut self) -> Access<'_> {
        Access(self)
    }
}

/// Made by [`Store::access`].
#[derive(Clone, Copy)]
pub struct Access<'s>(&'s Store<'s>);

impl<'s> Access<'s> {
    /// The row of a live entity of the population.
    #[inline(always)]
    pub fn get(self, entity: Entity) -> Option<RowMut<'s>> {
        self.0.get(entity).map(RowMut)
    }

    /// As [`get`](Self::get). `prefetch` runs before anything waits for the row, so the misses overlap.
    #[inline(always)]
    pub fn get_prefetched(self, entity: Entity, prefetch: impl Fn(&Row<'_>)) -> Option<Row<'s>> {
        self.0.get_prefetched(entity, prefetch)
    }

    /// Lets one of this store's rows be written.
    #[inline(always)]
    pub fn writable(self, row: Row<'s>) -> RowMut<'s> {
        let tables = self.0.cache.tables.as_ptr_range();
        assert!(
            tables.contains(&std::ptr::from_ref(row.table).cast()),
            "the row is another store's"
        );
        RowMut(row)
    }

    #[inline(always)]
    pub fn rows(self) -> Rows<'s> {
        self.0.rows
    }
}

/// Whoever is in reach is looked at next, so this asks for each header along with the place.
impl Ground for Access<'_> {
    fn survey(&self, visit: &mut dyn FnMut(&[u32], &[Place])) {
        self.rows().survey(visit);
    }

    #[inline(always)]
    fn expect(&self, key: u32) {
        self.0.prefetch_location(key);
    }

    #[inline(always)]
    fn position(&self, entity: Entity) -> Option<Position> {
        let row = self.0.probable_row(entity)?;
        row.prefetch(ENTITY);
        Some(row.get(PLACE).position)
    }
}

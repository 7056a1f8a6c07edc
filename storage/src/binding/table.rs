//! The addresses of one archetype's columns.

use std::ptr::null_mut;

use hecs::{Archetype, Component, Entity, World};

use super::location::{column, locate};
use crate::layout::anchor::Anchor;
use crate::layout::changes::Changes;
use crate::layout::fragments::{
    Abilities, Column, Deadline, Effects, Header, LINE, Regen, Stored, Values, slots_in,
};
use crate::layout::shape::with_lines;
use crate::spatial::Place;

/// What it takes to know a population's entities in a world.
#[derive(Clone, Copy)]
pub(crate) struct Identity {
    /// What their headers hold.
    pub owner: u32,
    /// One bit for each [size](crate::Shape) of values that any of them has had.
    pub value_sizes: u32,
    pub tracks_changes: bool,
}

/// Somewhere that has components: an archetype, or one entity.
pub(crate) trait Columns: Copy {
    /// Null if there is no such component.
    fn column<T: Component>(self) -> *mut u8;
}

impl Columns for &Archetype {
    #[inline(always)]
    fn column<T: Component>(self) -> *mut u8 {
        column::<T>(self)
    }
}

/// One entity, as a table of one row.
#[derive(Clone, Copy)]
pub(crate) struct Located<'w>(&'w Archetype, usize);

impl<'w> Located<'w> {
    #[inline(always)]
    pub fn of(world: &'w World, entity: Entity) -> Option<Self> {
        let (archetype, row) = locate(world, entity)?;
        Some(Self(world.archetypes().nth(archetype)?, row))
    }

    /// Null if it has none.
    #[inline(always)]
    pub fn place(self) -> *const Place {
        self.column::<Stored<Place>>().cast()
    }
}

impl Columns for Located<'_> {
    #[inline(always)]
    fn column<T: Component>(self) -> *mut u8 {
        let first = column::<T>(self.0);
        // An entity that is only reserved is in the archetype that has no columns.
        if first.is_null() { first } else { first.wrapping_add(self.1 * size_of::<T>()) }
    }
}

impl Identity {
    /// The first row's values and their size in bytes, if that row is one of the population's. The
    /// source must have a row.
    #[inline(always)]
    pub fn values(self, source: impl Columns) -> Option<(*mut u8, usize)> {
        let mut sizes = self.value_sizes;
        while sizes != 0 {
            let (values, bytes) = Self::values_of_size(source, sizes.trailing_zeros());
            if !values.is_null() {
                // SAFETY: values start with a header, whose owner no other thread is writing.
                let owner = unsafe { (*values.cast::<Header>()).owner };
                return (owner == self.owner).then_some((values, bytes));
            }
            sizes &= sizes - 1;
        }
        None
    }

    #[inline(always)]
    pub fn values_of_size(source: impl Columns, size: u32) -> (*mut u8, usize) {
        with_lines!(size, N => (source.column::<Stored<Values<N>>>(), N * LINE))
    }
}

/// Each pointer is valid for `len` rows for as long as the world stays borrowed. Only those of
/// optional columns, and `changes`, can be null in a table that has rows.
#[derive(Clone, Copy)]
pub(crate) struct Table {
    pub columns: [*mut u8; Column::ALL.len()],
    pub value_bytes: usize,
    /// How many slots the values have.
    pub slots: usize,
    /// 2^64 over `value_bytes`, rounded up, which turns the address of some values into their row.
    reciprocal: u64,
    /// Null unless changes are being tracked.
    pub changes: *mut u32,
    pub len: usize,
}

impl Table {
    pub const EMPTY: Self = Self::new([null_mut(); _], LINE, null_mut(), 0);

    #[inline(always)]
    pub const fn new(
        columns: [*mut u8; Column::ALL.len()],
        value_bytes: usize,
        changes: *mut u32,
        len: usize,
    ) -> Self {
        let (slots, reciprocal) = (slots_in(value_bytes), u64::MAX / value_bytes as u64 + 1);
        Self { columns, value_bytes, slots, reciprocal, changes, len }
    }

    /// Empty unless the archetype holds entities of this population. A world holds one's at most.
    pub fn of(archetype: &Archetype, identity: Identity) -> Self {
        let values = if archetype.is_empty() { None } else { identity.values(archetype) };
        values.map_or(Self::EMPTY, |values| {
            Self::around(values, archetype, archetype.len() as usize, identity.tracks_changes)
        })
    }

    /// Finds the other columns of a source that has `values`. An entity gets them all at once.
    pub fn around(
        (values, value_bytes): (*mut u8, usize),
        source: impl Columns,
        len: usize,
        tracks_changes: bool,
    ) -> Self {
        let columns = [
            source.column::<Stored<Place>>(),
            source.column::<Stored<Deadline>>(),
            source.column::<Anchor>(),
            source.column::<Stored<Regen>>(),
            source.column::<Stored<Effects>>(),
            source.column::<Stored<Abilities>>(),
            values,
        ];
        let changes = if tracks_changes { source.column::<Stored<Changes>>() } else { null_mut() };
        Self::new(columns, value_bytes, changes.cast(), len)
    }

    /// The bytes of state in each row of a column; 0 if the table lacks it.
    #[inline(always)]
    pub fn bytes(&self, column: Column) -> usize {
        match column {
            Column::Values => self.value_bytes,
            _ if column.is_optional() && self.columns[column as usize].is_null() => 0,
            _ => column.bytes(),
        }
    }

    /// The row whose values are at this address.
    #[inline(always)]
    pub fn index_of(&self, values: *mut u8) -> usize {
        let offset = values.addr() - self.columns[Column::Values as usize].addr();
        ((offset as u128 * u128::from(self.reciprocal)) >> 64) as usize
    }

    /// Where a row of a column would start.
    #[inline(always)]
    pub fn address(&self, column: Column, index: usize) -> *mut u8 {
        let stride = match column {
            Column::Values => self.value_bytes,
            Column::Details => size_of::<Anchor>(),
            _ => column.bytes(),
        };
        self.columns[column as usize].wrapping_add(index * stride)
    }
}

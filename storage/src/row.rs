//! One entity's fragments, read by value.

use std::marker::PhantomData;
use std::ops::Deref;

use abilium_core::{Position, StableId, Team};
use bytemuck::Pod;
use hecs::Entity;

use crate::field::{FLAGS, Field, ID, POSITION, TEAM};
use crate::fragments::{
    COLUMNS, Changes, Deadline, Details, Flags, Fragment, FragmentSet, LINE, Spill, Status, Vitals,
    for_each_fragment,
};
use crate::machine;
use crate::population::Watch;

/// The columns of one archetype. Each pointer is null, or valid for `len` elements for as long as
/// the world stays borrowed. `watches` and the columns that every entity has are never null.
#[derive(Clone, Copy)]
pub(crate) struct Table {
    pub columns: [*mut u8; COLUMNS],
    pub present: FragmentSet,
    pub watches: *mut Watch,
    pub spills: *mut Spill,
    /// Null unless changes are being tracked.
    pub changes: *mut Changes,
    pub hecs_ids: *const u32,
    pub len: usize,
}

impl Table {
    /// The index of the watch at this address, if it is one of this table's.
    #[inline(always)]
    pub fn index_of(&self, address: usize) -> Option<usize> {
        let index = address.wrapping_sub(self.watches.addr()) / size_of::<Watch>();
        (index < self.len).then_some(index)
    }
}

/// One entity, for reading.
#[derive(Clone, Copy)]
pub struct Row<'s> {
    pub(crate) table: &'s Table,
    /// Below `table.len`.
    pub(crate) index: usize,
}

/// One entity, for reading and for writing through a [`Writer`](crate::Writer). It stays on its thread.
#[derive(Clone, Copy, PartialEq)]
pub struct RowMut<'s>(pub(crate) Row<'s>, pub(crate) PhantomData<*mut ()>);

impl<'s> Deref for RowMut<'s> {
    type Target = Row<'s>;

    #[inline(always)]
    fn deref(&self) -> &Row<'s> {
        &self.0
    }
}

impl PartialEq for Row<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && std::ptr::eq(self.table, other.table)
    }
}

impl Row<'_> {
    /// Where a field would be. It is only there if the entity has the fragment.
    #[inline(always)]
    pub(crate) fn address<F: Fragment, T>(self, field: Field<F, T>) -> *mut T {
        self.table.columns[F::COLUMN]
            .wrapping_add(self.index * size_of::<F>() + field.offset)
            .cast()
    }

    /// A field's value. A fragment that the entity lacks reads as zeroes, and so as empty.
    #[inline(always)]
    pub fn get<F: Fragment, T: Pod>(self, field: Field<F, T>) -> T {
        // SAFETY: the row is within the column and the field within the row, aligned and initialised.
        // Only this thread can be writing to it.
        if self.has::<F>() { unsafe { self.address(field).read() } } else { T::zeroed() }
    }

    /// Starts loading the line that holds a field.
    #[inline(always)]
    pub fn prefetch<F: Fragment, T>(self, field: Field<F, T>) {
        if self.has::<F>() {
            machine::prefetch(self.address(field));
        }
    }

    #[inline(always)]
    pub(crate) fn has<F: Fragment>(self) -> bool {
        let always = matches!(
            F::COLUMN,
            Status::COLUMN | Vitals::COLUMN | Details::COLUMN | Deadline::COLUMN
        );
        always || !self.table.columns[F::COLUMN].is_null()
    }

    /// Whether the entity has all of these fragments.
    #[inline(always)]
    pub fn carries(self, fragments: FragmentSet) -> bool {
        self.table.present.contains(fragments)
    }

    #[inline(always)]
    pub(crate) fn watch(self) -> *mut Watch {
        // SAFETY: the row is within the column.
        unsafe { self.table.watches.add(self.index) }
    }

    #[inline]
    pub fn entity(self) -> Entity {
        // SAFETY: the watch is initialised, and its entity is never written.
        unsafe { (*self.watch()).entity }
    }

    #[inline(always)]
    pub fn id(self) -> StableId {
        self.get(ID)
    }

    #[inline(always)]
    pub fn team(self) -> Team {
        self.get(TEAM)
    }

    #[inline(always)]
    pub fn position(self) -> Position {
        self.get(POSITION)
    }

    /// Whether any of these flags is set.
    #[inline(always)]
    pub fn is(self, flags: Flags) -> bool {
        self.get(FLAGS).intersects(flags)
    }

    /// Every byte of the entity's state, unused slots included.
    pub fn bytes(self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for_each_fragment!(F => {
            if self.has::<F>() {
                bytes.extend_from_slice(bytemuck::bytes_of(&self.get(Field::<F, F>::WHOLE)));
            }
        });
        self.with_spill(|words| bytes.extend_from_slice(bytemuck::cast_slice(words)));
        bytes
    }
}

impl RowMut<'_> {
    /// Writes a field with no way back. Only for timed work that cannot be refused.
    #[inline(always)]
    pub fn set_for_good<F: Fragment, T: Pod>(self, field: Field<F, T>, value: T) {
        let address = self.address(field);
        assert!(self.has::<F>(), "the entity lacks the fragment");
        let first = field.offset / LINE;
        let last = if size_of::<T>() <= align_of::<T>() {
            first
        } else {
            (field.offset + size_of::<T>() - 1) / LINE
        };
        self.mark_changed(((2 << last) - (1 << first)) << F::FIRST_LINE);
        // SAFETY: this thread has the row to itself, and no reference to it exists.
        unsafe { address.write(value) }
    }

    #[inline(always)]
    pub(crate) fn mark_changed(self, lines: u64) {
        if !self.table.changes.is_null() {
            // SAFETY: the row is within the column, and this thread has it to itself.
            unsafe { (*self.table.changes.add(self.index)).0 |= lines }
        }
    }
}

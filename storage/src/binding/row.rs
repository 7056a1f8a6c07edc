//! One entity's fragments, read by value.

use std::marker::PhantomData;
use std::ops::Deref;

use abilium_core::catalog::Slot;
use abilium_core::{Position, StableId, Team};
use bytemuck::Pod;
use hecs::Entity;

use super::table::Table;
use crate::layout::anchor::Extras;
use crate::layout::block::{Block, Overflow};
use crate::layout::changes::{REST, REST_LINE};
use crate::layout::field::{
    DETAILS, ENTITY, FLAGS, FRAGMENTS, Field, HEADER, Home, ID, OWNER, PLACE,
};
use crate::layout::fragments::{Column, Details, Flags, FragmentSet, Header, LINE};

/// One entity, for reading. It stays on its thread.
#[derive(Clone, Copy)]
pub struct Row<'s> {
    pub(crate) table: &'s Table,
    /// Its row of the table's values, which most reads want. The other columns follow from it.
    values: *mut u8,
}

/// One entity, for reading and for writing through a [`Writer`](crate::Writer).
#[derive(Clone, Copy, PartialEq)]
pub struct RowMut<'s>(pub(crate) Row<'s>);

impl<'s> Deref for RowMut<'s> {
    type Target = Row<'s>;

    #[inline(always)]
    fn deref(&self) -> &Row<'s> {
        &self.0
    }
}

impl PartialEq for Row<'_> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values
    }
}

/// An entity's current values, or nobody's.
#[derive(Clone, Copy)]
pub struct Numbers<'s> {
    first: *const f64,
    len: usize,
    borrow: PhantomData<&'s ()>,
}

impl<'s> Numbers<'s> {
    pub const NONE: Self = Self { first: std::ptr::null(), len: 0, borrow: PhantomData };

    /// # Safety
    /// `values` must be a `Values` with so many slots, to which no other thread writes during `'s`.
    #[inline(always)]
    pub(crate) unsafe fn new(values: *const u8, len: usize) -> Self {
        Self { first: values.wrapping_add(size_of::<Header>()).cast(), len, borrow: PhantomData }
    }

    /// The value in a slot, or `None` if the entity lacks the attribute's domain.
    #[inline(always)]
    pub fn get(self, slot: Slot) -> Option<f64> {
        // SAFETY: it is within the values, and only this thread can be writing to it.
        let value =
            (slot.index() < self.len).then(|| unsafe { self.first.add(slot.index()).read() })?;
        if value.is_nan() {
            std::hint::cold_path();
            return None;
        }
        Some(value)
    }
}

impl<'s> Row<'s> {
    /// `None` beyond the table's end.
    #[inline(always)]
    pub(crate) fn new(table: &'s Table, index: usize) -> Option<Self> {
        (index < table.len).then(|| Self { table, values: table.address(Column::Values, index) })
    }

    #[inline(always)]
    pub(crate) fn address(self, column: Column) -> *mut u8 {
        match column {
            Column::Values => self.values,
            _ => self.table.address(column, self.table.index_of(self.values)),
        }
    }

    /// Its record of changes; null unless those are being tracked.
    #[inline(always)]
    pub(crate) fn changes(self) -> *mut u32 {
        let first = self.table.changes;
        if first.is_null() { first } else { first.wrapping_add(self.table.index_of(self.values)) }
    }

    #[inline(always)]
    pub(crate) fn has(self, column: Column) -> bool {
        !column.is_optional() || !self.table.columns[column as usize].is_null()
    }

    /// A field's value. A fragment that the entity lacks reads as zeroes, and so as empty.
    #[inline(always)]
    pub fn get<T: Pod>(self, field: Field<T>) -> T {
        match field.home {
            Home::Fragment(column) if !self.has(column) => T::zeroed(),
            // SAFETY: the row is within the column and the field within the row, aligned and
            // initialised. Only this thread can be writing to it.
            Home::Fragment(column) => unsafe {
                self.address(column).add(field.offset).cast::<T>().read()
            },
            Home::Block(list) => {
                std::hint::cold_path();
                self.get_from_block(list, field.offset)
            }
        }
    }

    #[inline(never)]
    fn get_from_block<T: Pod>(self, list: Overflow, offset: usize) -> T {
        self.with_block(|block| {
            let bytes = bytemuck::cast_slice(block.words(list)).get(offset..).unwrap_or_default();
            bytes.get(..size_of::<T>()).map(bytemuck::pod_read_unaligned).unwrap_or_else(|| {
                let mut value = T::zeroed();
                bytemuck::bytes_of_mut(&mut value)[..bytes.len()].copy_from_slice(bytes);
                value
            })
        })
    }

    #[inline(always)]
    pub(crate) fn block(self) -> *mut Block {
        // SAFETY: the column holds `Extras`, and the row is within it.
        unsafe { &raw mut (*self.address(Column::Details).cast::<Extras>()).block }
    }

    /// A `Send` closure can hold no row, so it cannot write to the block that it is reading.
    #[inline(always)]
    pub(crate) fn with_block<R>(self, read: impl FnOnce(&Block) -> R + Send) -> R {
        // SAFETY: the reference ends with the call, and no other thread is writing.
        read(unsafe { &*self.block() })
    }

    #[inline(always)]
    pub fn values(self) -> Numbers<'s> {
        // SAFETY: these are the row's, and only this thread can be writing to them.
        unsafe { Numbers::new(self.values, self.table.slots) }
    }

    #[inline(always)]
    pub fn header(self) -> Header {
        self.get(HEADER)
    }

    #[inline(always)]
    pub fn details(self) -> Details {
        self.get(DETAILS)
    }

    /// Whether the entity has all of these fragments.
    #[inline(always)]
    pub fn carries(self, fragments: FragmentSet) -> bool {
        self.get(FRAGMENTS).contains(fragments)
    }

    #[inline(always)]
    pub fn entity(self) -> Entity {
        // SAFETY: it is a header's.
        unsafe { self.get(ENTITY).entity() }
    }

    #[inline(always)]
    pub fn id(self) -> StableId {
        self.get(ID)
    }

    #[inline(always)]
    pub fn team(self) -> Team {
        self.get(PLACE).team
    }

    #[inline(always)]
    pub fn position(self) -> Position {
        self.get(PLACE).position
    }

    /// Whether any of these flags is set.
    #[inline(always)]
    pub fn is(self, flags: Flags) -> bool {
        self.get(FLAGS).intersects(flags)
    }

    /// Every byte of the entity's state, unused slots included.
    pub fn bytes(self) -> Vec<u8> {
        let mut words = Vec::new();
        for column in Column::ALL {
            // The handle and the owner say where the entity is, and are no part of its state.
            let skipped = if column == Column::Values { 1 + OWNER.offset / 8 } else { 0 };
            let first = self.address(column).cast::<u64>();
            // SAFETY: these words are the row's.
            words.extend(
                (skipped..self.table.bytes(column) / 8).map(|at| unsafe { *first.add(at) }),
            );
        }
        self.with_block(|block| block.save(&mut words));
        bytemuck::cast_slice(&words).to_vec()
    }
}

impl RowMut<'_> {
    /// Writes a field past the journal. Only for a change that nothing can refuse any more.
    #[inline(always)]
    pub fn set_unlogged<T: Pod>(self, field: Field<T>, value: T) {
        self.mark_written(field);
        match field.home {
            Home::Fragment(column) => {
                let address = self.address_for_writing(column, field.offset);
                // SAFETY: this thread has the row to itself, and no reference to it exists.
                unsafe { address.cast::<T>().write(value) }
            }
            Home::Block(list) => self.set_in_block(list, field.offset, bytemuck::bytes_of(&value)),
        }
    }

    #[cold]
    pub(crate) fn set_in_block(self, list: Overflow, offset: usize, bytes: &[u8]) {
        // SAFETY: this thread has the row to itself, and no other reference to its block exists.
        unsafe { (*self.block()).write(list, offset, bytes) }
    }

    /// The entity must have the fragment.
    #[inline(always)]
    pub(crate) fn address_for_writing(self, column: Column, offset: usize) -> *mut u8 {
        assert!(self.has(column), "the entity lacks the fragment");
        self.address(column).wrapping_add(offset)
    }

    /// Tells the change feed of a write.
    #[inline(always)]
    pub(crate) fn mark_written<T>(self, field: Field<T>) {
        if self.table.changes.is_null() {
            return;
        }
        let lines = match field.home {
            Home::Block(_) => REST,
            Home::Fragment(column) => {
                let line = |offset| (column.first_line() + (offset / LINE) as u32).min(REST_LINE);
                let (first, len) = (line(field.offset), size_of::<T>());
                let last = if len <= 8 { first } else { line(field.offset + len - 1) };
                (2 << last) - (1 << first)
            }
        };
        self.mark_changed(lines | field.readers);
    }

    #[inline(always)]
    pub(crate) fn mark_changed(self, bits: u32) {
        if !self.table.changes.is_null() {
            // SAFETY: the row is within the column, and this thread has it to itself.
            unsafe { *self.changes() |= bits }
        }
    }
}

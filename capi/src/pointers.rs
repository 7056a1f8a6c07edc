//! The only code that reads or writes the caller's memory.

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr;

use crate::failure::{Failure, Fallible};
use crate::sizes::{Grows, check_size};
use crate::status::*;

pub(crate) fn null(name: &str) -> Failure {
    Failure::new(ABILIUM_NULL_POINTER, format!("`{name}` is null"))
}

fn check_span(pointer: *const u8, count: usize, stride: usize, name: &str) -> Fallible {
    if pointer.is_null() && count > 0 {
        return Err(null(name));
    }
    match count.checked_mul(stride).map(isize::try_from) {
        Some(Ok(_)) => Ok(()),
        _ => Err(Failure::invalid(format!("`{name}` cannot have {count} items"))),
    }
}

pub(crate) unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Fallible<&'a str> {
    if pointer.is_null() {
        return Err(null(name));
    }
    utf8(CStr::from_ptr(pointer).to_bytes(), name)
}

pub(crate) fn utf8<'a>(bytes: &'a [u8], name: &str) -> Fallible<&'a str> {
    str::from_utf8(bytes).map_err(|error| {
        Failure::new(ABILIUM_INVALID_UTF8, format!("`{name}` is not UTF-8: {error}"))
    })
}

/// The caller's pointer for its callbacks.
#[derive(Clone, Copy)]
pub(crate) struct User(pub *mut c_void);

impl User {
    /// For a closure that must be `Send`, which it would not be if it captured the field alone.
    pub fn pointer(self) -> *mut c_void {
        self.0
    }
}

// SAFETY: it is only handed back, and the header says on which threads.
unsafe impl Send for User {}
// SAFETY: as above.
unsafe impl Sync for User {}

pub(crate) unsafe fn bytes<'a>(
    pointer: *const c_void,
    size: usize,
    name: &str,
) -> Fallible<&'a [u8]> {
    check_span(pointer.cast(), size, 1, name)?;
    Ok(if size == 0 { &[] } else { std::slice::from_raw_parts(pointer.cast(), size) })
}

pub(crate) unsafe fn optional<T: Copy>(pointer: *const T) -> Option<T> {
    (!pointer.is_null()).then(|| pointer.read_unaligned())
}

/// The items of an array whose type never grows.
pub(crate) unsafe fn items<T: Copy>(
    first: *const T,
    count: usize,
    name: &str,
) -> Fallible<impl ExactSizeIterator<Item = T> + use<T>> {
    strided(first, size_of::<T>(), count, name)
}

/// Items that lie `stride` bytes apart, among the caller's own data.
pub(crate) unsafe fn strided<T: Copy>(
    first: *const T,
    stride: usize,
    count: usize,
    name: &str,
) -> Fallible<impl ExactSizeIterator<Item = T> + use<T>> {
    check_stride::<T>(stride, name)?;
    check_span(first.cast(), count, stride, name)?;
    Ok((0..count).map(move |index| first.byte_add(index * stride).read_unaligned()))
}

fn check_stride<T>(stride: usize, name: &str) -> Fallible {
    if stride < size_of::<T>() {
        return Err(Failure::invalid(format!("the stride of `{name}` is less than one item")));
    }
    Ok(())
}

/// Reads a struct that begins with its size and for which all zeros are valid. What an older caller
/// lacks reads as zero, and what a newer one has added must be zero.
pub(crate) unsafe fn definition<T: Grows>(pointer: *const T, name: &str) -> Fallible<T> {
    let size = optional(pointer.cast::<usize>()).ok_or_else(|| null(name))?;
    if size == size_of::<T>() {
        return Ok(pointer.read_unaligned());
    }
    check_size::<T>(size, name)?;
    if (size_of::<T>()..size).any(|offset| pointer.cast::<u8>().add(offset).read() != 0) {
        return Err(Failure::invalid(format!(
            "`{name}` sets fields that this release does not have"
        )));
    }
    sized(pointer, size, name)
}

/// Reads the fields that both sides know of a struct for which all zeros are valid.
pub(crate) unsafe fn sized<T: Grows>(pointer: *const T, size: usize, name: &str) -> Fallible<T> {
    check_span(pointer.cast(), 1, size, name)?;
    check_size::<T>(size, name)?;
    let (mut value, known) = (MaybeUninit::<T>::zeroed(), size.min(size_of::<T>()));
    ptr::copy_nonoverlapping(pointer.cast::<u8>(), value.as_mut_ptr().cast(), known);
    Ok(value.assume_init())
}

/// An array of definitions, whose stride is the size of the first.
pub(crate) unsafe fn definitions<T: Grows>(
    first: *const T,
    count: usize,
    name: &'static str,
) -> Fallible<impl ExactSizeIterator<Item = Fallible<T>> + use<T>> {
    let mut stride = 0;
    if count > 0 {
        stride = optional(first.cast::<usize>()).ok_or_else(|| null(name))?;
        check_size::<T>(stride, name)?;
        check_span(first.cast(), count, stride, name)?;
    }
    Ok((0..count).map(move |index| {
        let item = first.byte_add(index * stride);
        if item.cast::<usize>().read_unaligned() != stride {
            return Err(Failure::invalid(format!("the items of `{name}` differ in size")));
        }
        definition(item, name)
    }))
}

/// A place for one result. It is checked before the work, so that a bad pointer changes nothing.
pub(crate) struct Out<T> {
    pointer: *mut T,
    size: usize,
}

impl<T: Copy> Out<T> {
    pub unsafe fn required(pointer: *mut T, name: &str) -> Fallible<Self> {
        if pointer.is_null() { Err(null(name)) } else { Ok(Self::optional(pointer)) }
    }

    pub unsafe fn optional(pointer: *mut T) -> Self {
        Self { pointer, size: size_of::<T>() }
    }

    /// A struct that may have grown since the caller was compiled, or the other way round.
    pub unsafe fn sized(pointer: *mut T, size: usize, name: &str) -> Fallible<Self>
    where
        T: Grows,
    {
        Self::required(pointer, name)?;
        Self::optional_sized(pointer, size, name)
    }

    pub unsafe fn optional_sized(pointer: *mut T, size: usize, name: &str) -> Fallible<Self>
    where
        T: Grows,
    {
        if !pointer.is_null() {
            check_size::<T>(size, name)?;
        }
        Ok(Self { pointer, size })
    }

    /// Sets the result to what it should read if the call fails. Do it before looking up a handle,
    /// which can fail too.
    pub fn cleared(self) -> Self
    where
        T: Default,
    {
        self.put(T::default());
        self
    }

    pub fn is_wanted(&self) -> bool {
        !self.pointer.is_null()
    }

    #[inline]
    pub fn put(&self, value: T) {
        if self.is_wanted() && self.size == size_of::<T>() {
            // SAFETY: the caller of the constructor vouched for `size` bytes.
            unsafe { self.pointer.write_unaligned(value) }
        } else if self.is_wanted() {
            std::hint::cold_path();
            let (target, known) = (self.pointer.cast::<u8>(), self.size.min(size_of::<T>()));
            // SAFETY: as above.
            unsafe {
                ptr::copy_nonoverlapping((&raw const value).cast(), target, known);
                target.add(known).write_bytes(0, self.size - known);
            }
        }
    }

    /// [`put`](Self::put), as the last act of a call.
    #[inline]
    pub fn give(self, value: T) -> Fallible {
        self.put(value);
        Ok(())
    }
}

/// A place for one result for each item of a batch.
pub(crate) struct OutColumn<T> {
    first: Out<T>,
    stride: usize,
    count: usize,
}

impl<T: Copy> OutColumn<T> {
    pub unsafe fn strided(
        first: *mut T,
        stride: usize,
        count: usize,
        name: &str,
    ) -> Fallible<Self> {
        check_stride::<T>(stride, name)?;
        check_span(first.cast(), count, stride, name)?;
        Ok(Self { first: Out::optional(first), stride, count })
    }

    pub unsafe fn optional(first: *mut T, count: usize) -> Self {
        let count = if first.is_null() { 0 } else { count };
        Self { first: Out::optional(first), stride: size_of::<T>(), count }
    }

    /// [`optional`](Self::optional), with each result set to what it should read if its item fails.
    pub unsafe fn cleared(first: *mut T, count: usize, name: &str) -> Fallible<Self>
    where
        T: Default,
    {
        let column = Self::optional(first, count);
        check_span(first.cast(), column.count, column.stride, name)?;
        (0..column.count).for_each(|index| column.put(index, T::default()));
        Ok(column)
    }

    #[inline]
    pub fn put(&self, index: usize, value: T) {
        if index < self.count {
            let pointer = self.first.pointer.wrapping_byte_add(index * self.stride);
            Out { pointer, size: self.first.size }.put(value);
        }
    }
}

/// A place for a list whose length the caller does not know. Making one clears the count, so do
/// that before looking up a handle.
pub(crate) struct OutList<T> {
    items: OutColumn<T>,
    count: Out<usize>,
}

impl<T: Copy> OutList<T> {
    pub unsafe fn new(first: *mut T, capacity: usize, count: *mut usize) -> Fallible<Self> {
        let count = Out::required(count, "count")?.cleared();
        Ok(Self { items: OutColumn::strided(first, size_of::<T>(), capacity, "out")?, count })
    }

    pub unsafe fn sized(
        first: *mut T,
        size: usize,
        capacity: usize,
        count: *mut usize,
    ) -> Fallible<Self>
    where
        T: Grows,
    {
        let count = Out::required(count, "count")?.cleared();
        let item = Out::optional_sized(first, size, "out")?;
        check_span(first.cast(), capacity, size, "out")?;
        Ok(Self { items: OutColumn { first: item, stride: size, count: capacity }, count })
    }

    pub fn capacity(&self) -> usize {
        self.items.count
    }

    /// Writes all of the items, or only how many there are.
    pub fn give(self, items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> Fallible {
        let items = items.into_iter();
        self.give_counted(items.len(), items)
    }

    pub fn give_counted(self, needed: usize, items: impl Iterator<Item = T>) -> Fallible {
        let capacity = self.capacity();
        self.count.put(needed);
        if needed > capacity {
            let message = format!("the buffer holds {capacity}, and {needed} are needed");
            return Err(Failure::new(ABILIUM_SHORT_BUFFER, message));
        }
        items.enumerate().for_each(|(index, item)| self.items.put(index, item));
        Ok(())
    }
}

impl OutList<u8> {
    pub fn give_bytes(self, bytes: &[u8]) -> Fallible {
        self.give(bytes.iter().copied())
    }
}

impl OutList<c_char> {
    /// Writes the text and a NUL, which counts.
    pub fn give_text(self, text: &str) -> Fallible {
        let byte = |index| text.as_bytes().get(index).map_or(0, |byte| *byte as c_char);
        self.give((0..text.len() + 1).map(byte))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[repr(C)]
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    struct Old {
        size: usize,
        kept: usize,
    }

    /// [`Old`] in a later release.
    #[repr(C)]
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Grown {
        size: usize,
        kept: usize,
        added: usize,
    }

    impl Grows for Grown {
        const FIRST_SIZE: usize = size_of::<Old>();
    }

    const OLD: usize = size_of::<Old>();

    #[test]
    fn what_an_older_caller_lacks_reads_as_zero() {
        let given = [Old { size: OLD, kept: 1 }, Old { size: OLD, kept: 2 }];
        // SAFETY: each item is as large as it says.
        let read = unsafe { definitions(given.as_ptr().cast::<Grown>(), 2, "given") };
        let read: Vec<_> = read.ok().unwrap().map(Result::ok).collect();
        assert_eq!(read, [1, 2].map(|kept| Some(Grown { size: OLD, kept, added: 0 })));
    }

    #[test]
    fn an_older_caller_gets_only_the_fields_that_it_has() {
        let (mut given, mut count) = ([Old::default(); 3], 0);
        // SAFETY: there is room for two items of that size.
        let out = unsafe { OutList::<Grown>::sized(given.as_mut_ptr().cast(), OLD, 2, &mut count) };
        let items = [1, 2].map(|kept| Grown { size: 9, kept, added: 7 });
        assert!(out.and_then(|out| out.give(items)).is_ok());
        assert_eq!(given, [Old { size: 9, kept: 1 }, Old { size: 9, kept: 2 }, Old::default()]);
        assert_eq!(count, 2);
    }
}

//! Short-lived lists that stay on the stack while they are small, and reuse their heap buffers.
//!
//! Their items borrow rows, so no long-lived struct could keep the buffers for them.

use std::alloc::{Layout, dealloc};
use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};

use arrayvec::ArrayVec;
use smallvec::SmallVec;

/// Gives back the room of a buffer that a burst has left far larger than what is `used` of it.
#[inline]
pub fn trim<T>(buffer: &mut Vec<T>, used: usize) {
    const KEPT_BYTES: usize = 8 << 20;

    if buffer.capacity() * size_of::<T>() > KEPT_BYTES && used < buffer.capacity() / 8 {
        buffer.shrink_to(2 * used);
    }
}

/// Empties a buffer, and [`trim`]s it to what it held.
#[inline]
pub fn clear_and_trim<T>(buffer: &mut Vec<T>) {
    trim(buffer, buffer.len());
    buffer.clear();
}

/// The buffer of an emptied `Vec`, for any item type with the same layout.
struct Spare {
    start: *mut u8,
    item: Layout,
    capacity: usize,
}

thread_local! {
    /// More than one transaction ever has in use at once.
    static SPARES: RefCell<ArrayVec<Spare, 16>> = const { RefCell::new(ArrayVec::new_const()) };
}

impl Spare {
    /// `list` has allocated.
    fn keep<T: Copy>(list: Vec<T>) {
        let mut list = ManuallyDrop::new(list);
        let (start, capacity) = (list.as_mut_ptr().cast(), list.capacity());
        let spare = Self { start, item: Layout::new::<T>(), capacity };
        // If there is no room, or the thread is ending, it is freed.
        let _ = SPARES.try_with(|spares| spares.borrow_mut().try_push(spare));
    }

    /// The largest buffer that suits `T`, or else an empty list.
    fn take<T>() -> Vec<T> {
        let found = SPARES.try_with(|spares| {
            let mut spares = spares.borrow_mut();
            let suitable = (0..spares.len()).filter(|&i| spares[i].item == Layout::new::<T>());
            let largest = suitable.max_by_key(|&i| spares[i].capacity)?;
            Some(ManuallyDrop::new(spares.swap_remove(largest)))
        });
        found.ok().flatten().map_or(Vec::new(), |spare| {
            // SAFETY: it came from a `Vec` of this capacity whose items had the size and alignment
            // of `T`, and nothing else owns it.
            unsafe { Vec::from_raw_parts(spare.start.cast(), 0, spare.capacity) }
        })
    }
}

impl Drop for Spare {
    fn drop(&mut self) {
        let (size, align) = (self.item.size() * self.capacity, self.item.align());
        // SAFETY: this is the layout with which its `Vec` allocated it.
        unsafe { dealloc(self.start, Layout::from_size_align_unchecked(size, align)) }
    }
}

/// A list of up to `N` items on the stack. Beyond that it borrows a buffer from its thread.
#[derive(Clone, Debug, PartialEq)]
pub struct Scratch<T: Copy, const N: usize>(SmallVec<[T; N]>);

impl<T: Copy, const N: usize> Scratch<T, N> {
    #[inline(always)]
    pub fn new() -> Self {
        const { assert!(size_of::<T>() > 0) };
        Self(SmallVec::new())
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) {
        self.make_room();
        self.0.push(item);
    }

    #[inline]
    pub fn insert(&mut self, position: usize, item: T) {
        self.make_room();
        self.0.insert(position, item);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        self.0.pop()
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        self.0.retain(|item| keep(item));
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    fn make_room(&mut self) {
        if self.0.len() == self.0.capacity() {
            self.leave_stack();
        }
    }

    #[cold]
    fn leave_stack(&mut self) {
        if !self.0.spilled() {
            let mut list = Spare::take();
            list.reserve(2 * N);
            list.extend_from_slice(&self.0);
            self.0 = SmallVec::from_vec(list);
        }
    }

    #[cold]
    fn give_back(&mut self) {
        Spare::keep(std::mem::take(&mut self.0).into_vec());
    }
}

impl<T: Copy, const N: usize> Default for Scratch<T, N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Copy, const N: usize> Extend<T> for Scratch<T, N> {
    #[inline]
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}

impl<T: Copy, const N: usize> Deref for Scratch<T, N> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: Copy, const N: usize> DerefMut for Scratch<T, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T: Copy, const N: usize> FromIterator<T> for Scratch<T, N> {
    #[inline]
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut list = Self::new();
        list.extend(items);
        list
    }
}

impl<T: Copy, const N: usize> Drop for Scratch<T, N> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.0.spilled() {
            self.give_back();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled<T: Copy>(item: impl Fn(u8) -> T) -> Scratch<T, 2> {
        let mut list = Scratch::new();
        list.extend((0..9).map(item));
        list
    }

    #[test]
    fn a_buffer_is_reused_only_by_items_of_the_same_layout() {
        let address = filled(u64::from).as_ptr().addr();
        let (bytes, floats) = (filled(|n| [n; 8]), filled(f64::from));
        assert_ne!(bytes.as_ptr().addr(), address);
        assert_eq!(floats.as_ptr().addr(), address);
        assert_eq!((bytes[8], &floats[..3]), ([8; 8], &[0.0, 1.0, 2.0][..]));
    }

    #[test]
    fn a_thread_keeps_only_so_many() {
        drop([(); 40].map(|()| filled(u64::from)));
        assert_eq!(SPARES.with(|spares| spares.borrow().len()), 16);
    }
}

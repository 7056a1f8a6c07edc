//! Where the library's memory comes from, and memory for a host that cannot reach its own.

use std::alloc::{self, GlobalAlloc, Layout, System};
use std::ffi::c_void;
use std::ptr;
use std::sync::OnceLock;

use crate::failure::{Failure, call};
use crate::pointers::{User, null};
use crate::status::AbiliumStatus;

/// Returns `size` bytes, never 0, at a multiple of `alignment`, a power of two. If it returns null, the
/// process aborts.
pub type AbiliumAllocFn =
    Option<unsafe extern "C" fn(user: *mut c_void, size: usize, alignment: usize) -> *mut c_void>;
/// Takes back what an `AbiliumAllocFn` returned, with the size and alignment that it was asked for.
pub type AbiliumFreeFn = Option<
    unsafe extern "C" fn(user: *mut c_void, memory: *mut c_void, size: usize, alignment: usize),
>;

#[derive(Clone, Copy)]
struct Hooks {
    allocate: unsafe extern "C" fn(*mut c_void, usize, usize) -> *mut c_void,
    release: unsafe extern "C" fn(*mut c_void, *mut c_void, usize, usize),
    user: User,
}

/// The first allocation settles it for good, so that memory always goes back to where it came from.
static HOOKS: OnceLock<Option<Hooks>> = OnceLock::new();

#[inline]
fn hooks() -> Option<&'static Hooks> {
    HOOKS.get_or_init(|| None).as_ref()
}

struct Heap;

#[global_allocator]
static HEAP: Heap = Heap;

// SAFETY: every call goes to the same allocator, and the header asks of the host's what this trait does.
unsafe impl GlobalAlloc for Heap {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match hooks() {
            None => System.alloc(layout),
            Some(it) => (it.allocate)(it.user.0, layout.size(), layout.align()).cast(),
        }
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        match hooks() {
            None => System.dealloc(memory, layout),
            Some(it) => (it.release)(it.user.0, memory.cast(), layout.size(), layout.align()),
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if hooks().is_none() {
            return System.alloc_zeroed(layout);
        }
        let memory = self.alloc(layout);
        if !memory.is_null() {
            memory.write_bytes(0, layout.size());
        }
        memory
    }

    #[inline]
    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        if hooks().is_none() {
            return System.realloc(old, layout, size);
        }
        let new = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
        if !new.is_null() {
            ptr::copy_nonoverlapping(old, new, size.min(layout.size()));
            self.dealloc(old, layout);
        }
        new
    }
}

/// Has all of the library's memory come from the host. Make it the process's first call of the library:
/// once that has allocated anything, this returns `ABILIUM_INVALID_ARGUMENT`.
///
/// Any thread may call the two, several at once, until every thread that has used the library has ended.
/// They may not call the library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_set_allocator(
    allocate: AbiliumAllocFn,
    release: AbiliumFreeFn,
    user: *mut c_void,
) -> AbiliumStatus {
    call(|| {
        let allocate = allocate.ok_or_else(|| null("allocate"))?;
        let release = release.ok_or_else(|| null("release"))?;
        HOOKS.set(Some(Hooks { allocate, release, user: User(user) })).map_err(|_| {
            Failure::invalid("the allocator can be set only once, and before any other call")
        })
    })
}

/// It suits every struct of the header.
const ALIGNMENT: usize = 16;

fn layout_of(size: usize) -> Option<Layout> {
    Layout::from_size_align(size, ALIGNMENT).ok().filter(|_| size > 0)
}

/// `size` zeroed bytes for arguments and results, or null if `size` is 0 or there is no room. It is for
/// a host with no `malloc` in the library's memory, such as JavaScript with WebAssembly.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_alloc(size: usize) -> *mut c_void {
    // SAFETY: the size is not 0.
    layout_of(size).map_or(ptr::null_mut(), |layout| unsafe { alloc::alloc_zeroed(layout) }.cast())
}

/// Frees what `abilium_alloc` returned for this `size`. Freeing null does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_free(memory: *mut c_void, size: usize) {
    if let Some(layout) = layout_of(size).filter(|_| !memory.is_null()) {
        alloc::dealloc(memory.cast(), layout);
    }
}

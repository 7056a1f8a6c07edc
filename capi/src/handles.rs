//! The objects that C holds by number. No number is used twice, so a stale one is always noticed.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, PoisonError, RwLock, Weak};
use std::thread;
use std::time::Duration;

use crate::failure::{Failure, Fallible};
use crate::status::ABILIUM_STALE_HANDLE;

/// A number that no handle of any kind has had.
pub(crate) fn fresh() -> u64 {
    // Far from small numbers, so that a count or an index is not taken for a handle.
    static NEXT: AtomicU64 = AtomicU64::new(0xAB11 << 48);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

pub(crate) struct Handles<T> {
    noun: &'static str,
    objects: RwLock<BTreeMap<u64, Arc<T>>>,
    removals: AtomicU64,
}

/// The object that a thread last asked for, with its handle and how many had been removed by then.
pub(crate) struct Recent<T>(RefCell<((u64, u64), Weak<T>)>);

impl<T> Recent<T> {
    pub const fn new() -> Self {
        Self(RefCell::new(((0, 0), Weak::new())))
    }
}

impl<T> Handles<T> {
    pub const fn new(noun: &'static str) -> Self {
        Self { noun, objects: RwLock::new(BTreeMap::new()), removals: AtomicU64::new(0) }
    }

    pub fn add(&self, object: T) -> u64 {
        self.add_as(fresh(), object)
    }

    pub fn add_as(&self, handle: u64, object: T) -> u64 {
        self.objects.write().unwrap_or_else(PoisonError::into_inner).insert(handle, object.into());
        handle
    }

    /// The object, which outlives a destroy on another thread for as long as the call needs it.
    pub fn get(&self, handle: u64) -> Fallible<Arc<T>> {
        let objects = self.objects.read().unwrap_or_else(PoisonError::into_inner);
        objects.get(&handle).cloned().ok_or_else(|| self.stale(handle))
    }

    /// As [`get`](Self::get), without the lock if it is the same object as last time.
    #[inline]
    pub fn get_again(&self, handle: u64, recent: &Recent<T>) -> Fallible<Arc<T>> {
        let key = (handle, self.removals.load(Ordering::Acquire));
        let mut recent = recent.0.borrow_mut();
        match (recent.0 == key).then(|| recent.1.upgrade()).flatten() {
            Some(object) => Ok(object),
            None => self.get(handle).inspect(|object| *recent = (key, Arc::downgrade(object))),
        }
    }

    /// Like `free`, this accepts 0.
    pub fn destroy(&self, handle: u64) -> Fallible {
        self.remove(handle).map(drop)
    }

    /// As [`destroy`](Self::destroy), but waits for the calls that hold the object, and drops it on
    /// this thread. None of them may be waiting for this thread.
    pub fn destroy_when_idle(&self, handle: u64) -> Fallible {
        let mut held = self.remove(handle)?;
        // Polling keeps the cost of a rare wait out of every other call.
        while let Some(shared) = held.and_then(|object| Arc::try_unwrap(object).err()) {
            thread::sleep(Duration::from_micros(200));
            held = Some(shared);
        }
        Ok(())
    }

    fn remove(&self, handle: u64) -> Fallible<Option<Arc<T>>> {
        let removed = self.objects.write().unwrap_or_else(PoisonError::into_inner).remove(&handle);
        self.removals.fetch_add(1, Ordering::Release);
        if removed.is_some() || handle == 0 { Ok(removed) } else { Err(self.stale(handle)) }
    }

    #[cold]
    fn stale(&self, handle: u64) -> Failure {
        Failure::new(ABILIUM_STALE_HANDLE, format!("{handle:#x} is not a live {}", self.noun))
    }
}

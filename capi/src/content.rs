//! What a catalog's handle stands for, and which content a runtime has.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use abilium::{Catalog, Code, Id};

use crate::failure::Fallible;
use crate::strings::Strings;
use crate::types::{AbiliumId, id_of};
use crate::users::Users;

/// A catalog, and the strings that have been handed out from it.
pub(crate) struct Content {
    pub catalog: Catalog,
    pub strings: Strings,
}

impl Content {
    pub fn new(catalog: Catalog) -> Self {
        Self { catalog, strings: Strings::default() }
    }
}

/// What callbacks and the queues need of a runtime, outside its lock: its content now, and the host's pointers.
pub(crate) struct Running {
    content: RwLock<Arc<Content>>,
    is_patched: AtomicBool,
    pub users: Users,
}

impl Running {
    pub fn new(content: Arc<Content>) -> Self {
        Self { content: content.into(), is_patched: false.into(), users: Users::default() }
    }

    pub fn content(&self) -> RwLockReadGuard<'_, Arc<Content>> {
        self.content.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn follow_patch(&self, catalog: Catalog) {
        *self.content.write().unwrap_or_else(PoisonError::into_inner) =
            Content::new(catalog).into();
        self.is_patched.store(true, Ordering::Release);
    }

    /// An id to read by. Before any patch, one of another catalog reads as nothing, as it always has.
    #[inline]
    pub fn id<I: Id>(&self, bits: AbiliumId) -> Fallible<I> {
        let id = id_of(bits)?;
        if !self.is_patched.load(Ordering::Acquire) {
            return Ok(id);
        }
        Ok(self.content().catalog.current(id).ok_or(Code::ForeignId)?)
    }
}

//! The one component that is not plain bytes. It owns the block, and reports a despawn by the host.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use abilium_core::{CastId, StableId};
use hecs::Entity;

use super::block::Block;
use super::fragments::{Details, Stored};

/// An entity that has left the world.
#[derive(Clone, Copy, Debug)]
pub struct Departure {
    pub id: StableId,
    pub entity: Entity,
    /// The cast or channel that it had running, with its ability's index.
    pub cast: Option<(CastId, u16)>,
}

#[derive(Default)]
pub(crate) struct Mailbox {
    departures: Mutex<Vec<Departure>>,
    /// Spares every scope the lock.
    pub has_mail: AtomicBool,
    /// Its population has been dropped.
    closed: AtomicBool,
}

impl Mailbox {
    pub fn close(&self) {
        self.closed.store(true, Ordering::Relaxed);
    }

    pub fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Relaxed)
    }

    pub fn open(&self) -> MutexGuard<'_, Vec<Departure>> {
        self.departures.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What rows see of an [`Anchor`].
#[repr(C)]
pub(crate) struct Extras {
    pub details: Details,
    pub block: Block,
}

/// Posts its entity's departure when hecs drops it.
#[repr(C)]
pub(crate) struct Anchor {
    pub extras: Stored<Extras>,
    pub entity: Entity,
    pub id: StableId,
    pub mailbox: Arc<Mailbox>,
}

const _: () = assert!(size_of::<Anchor>() <= 64);

impl Drop for Anchor {
    fn drop(&mut self) {
        let Details { cast_serial, cast_ability, .. } = self.extras.0.get_mut().details;
        let cast =
            (cast_serial != 0).then(|| (CastId::from_bits(cast_serial.into()), cast_ability));
        let mut departures = self.mailbox.open();
        departures.push(Departure { id: self.id, entity: self.entity, cast });
        self.mailbox.has_mail.store(true, Ordering::Relaxed);
    }
}

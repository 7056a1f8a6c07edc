//! Calls the host's save callbacks with links, which the runtime cannot lend while it saves or loads.
//!
//! For a save, the ids are listed beforehand. The calls of a restore wait, in their order, until the
//! runtime has finished, or is about to call something that may read the host's data. They cannot
//! read the runtime, so they cannot tell.

use std::collections::{BTreeMap, HashMap};
use std::mem;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use abilium::hecs::Entity;
use abilium::{StableId, View};

use crate::links::{AbiliumLinks, Directory, Links};
use crate::scope::{self, Loan};
use crate::types::AbiliumRuntime;

/// The ids that callbacks could not resolve, by the entity that they were called for.
pub(crate) type Unresolved = BTreeMap<StableId, Vec<StableId>>;

enum Waiting {
    /// A new record is being applied, so what the last one referred to is no longer news.
    Record,
    Call(Box<dyn FnOnce(AbiliumLinks) + Send>),
}

pub(crate) struct Relay {
    runtime: AbiliumRuntime,
    roll: Mutex<Roll>,
    waiting: Mutex<Vec<(Entity, Waiting)>>,
    unresolved: Mutex<Unresolved>,
}

/// Who was in the world when a save began.
#[derive(Default)]
pub(crate) struct Roll {
    by_index: Vec<Option<(StableId, Entity)>>,
    /// Made on demand, since a save seldom looks this way.
    by_id: OnceLock<HashMap<StableId, Entity>>,
}

impl Directory for Roll {
    fn id_of(&self, entity: Entity) -> Option<StableId> {
        let (id, listed) = (*self.by_index.get(entity.id() as usize)?)?;
        (listed == entity).then_some(id)
    }

    fn entity_of(&self, id: StableId) -> Option<Entity> {
        let by_id = self.by_id.get_or_init(|| self.by_index.iter().flatten().copied().collect());
        by_id.get(&id).copied()
    }
}

fn open<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Roll {
    pub fn of(view: &View<'_>) -> Self {
        let mut by_index = Vec::new();
        for it in view.iter() {
            let index = it.entity().id() as usize;
            by_index.resize(by_index.len().max(index + 1), None);
            by_index[index] = Some((it.id(), it.entity()));
        }
        Self { by_index, by_id: OnceLock::new() }
    }
}

impl Relay {
    pub fn new(runtime: AbiliumRuntime) -> Self {
        let (roll, waiting, unresolved) = Default::default();
        Self { runtime, roll, waiting, unresolved }
    }

    /// Runs a save or an unload.
    pub fn with_roll<T>(&self, roll: Roll, capture: impl FnOnce() -> T) -> T {
        *open(&self.roll) = roll;
        let captured = capture();
        self.deliver(&mem::take(&mut *open(&self.roll)));
        captured
    }

    /// Runs a callback of a save, after the restores that the save has finished first.
    pub fn now<T>(&self, callback: impl FnOnce(AbiliumLinks) -> T) -> T {
        let roll = open(&self.roll);
        self.deliver(&*roll);
        scope::run(self.runtime, Loan::Links(&Links::new(&*roll)), callback)
    }

    pub fn begin_record(&self, entity: Entity) {
        open(&self.waiting).push((entity, Waiting::Record));
    }

    /// Keeps a callback of a restore for [`deliver`](Self::deliver).
    pub fn later(&self, entity: Entity, callback: impl FnOnce(AbiliumLinks) + Send + 'static) {
        open(&self.waiting).push((entity, Waiting::Call(Box::new(callback))));
    }

    pub fn is_waiting(&self) -> bool {
        !open(&self.waiting).is_empty()
    }

    /// Runs the callbacks that are waiting, for the entities that still exist.
    pub fn deliver(&self, directory: &dyn Directory) {
        let waiting = mem::take(&mut *open(&self.waiting));
        for (entity, waiting) in waiting {
            let Some(id) = directory.id_of(entity) else { continue };
            let Waiting::Call(callback) = waiting else {
                open(&self.unresolved).remove(&id);
                continue;
            };
            let links = Links::new(directory);
            scope::run(self.runtime, Loan::Links(&links), callback);
            for missed in links.into_unresolved() {
                open(&self.unresolved).entry(id).or_default().push(missed);
            }
        }
    }

    pub fn take_unresolved(&self) -> Unresolved {
        mem::take(&mut open(&self.unresolved))
    }
}

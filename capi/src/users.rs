//! The host's pointer for each entity.

use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, PoisonError, RwLock};

use abilium::Code;
use abilium::hecs::Entity;

use crate::engine::{ENGINES, borrow};
use crate::failure::{Fallible, call};
use crate::pointers::{Out, User};
use crate::scope::{self, Loan};
use crate::status::AbiliumStatus;
use crate::types::{AbiliumEntity, AbiliumView, entity_of};

/// By index, with the handle that each was set for. Checkpoints share it until one is set.
pub(crate) type UserTable = Arc<Vec<Option<(Entity, User)>>>;

/// A component would move the entity to another archetype, and could not be reached from an extension.
#[derive(Default)]
pub(crate) struct Users(RwLock<UserTable>);

impl Users {
    fn get(&self, entity: Entity) -> *mut c_void {
        match self.0.read().unwrap_or_else(PoisonError::into_inner).get(entity.id() as usize) {
            Some(Some((owner, user))) if *owner == entity => user.0,
            _ => ptr::null_mut(),
        }
    }

    pub fn set(&self, entity: Entity, user: *mut c_void) {
        let mut table = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let (table, index) = (Arc::make_mut(&mut table), entity.id() as usize);
        if table.len() <= index {
            table.resize(index + 1, None);
        }
        table[index] = Some((entity, User(user)));
    }

    pub fn table(&self) -> UserTable {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn rewind(&self, table: &UserTable) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).clone_from(table);
    }
}

/// Runs `body` if the entity is in the world that a view or links are of.
fn with_users(
    handle: u64,
    entity: AbiliumEntity,
    body: impl FnOnce(&Users, Entity) -> Fallible,
) -> AbiliumStatus {
    let entity = entity_of(entity);
    scope::with_loan(handle, |loan| match loan {
        Loan::Links(runtime, links) => call(|| {
            links.id(entity).ok_or(Code::InvalidEntity)?;
            body(&ENGINES.get(*runtime)?.running.users, entity)
        }),
        _ => borrow(handle, |lent| {
            lent.view.get(entity)?;
            body(&lent.running.users, entity)
        }),
    })
}

/// Keeps a pointer of the host's with an entity. The library never follows it, hashes it or saves it, but a
/// rewind puts it back as it was. Any callback may set it, and `view` may be an `AbiliumLinks`.
#[unsafe(no_mangle)]
pub extern "C" fn abilium_set_user(
    view: AbiliumView,
    entity: AbiliumEntity,
    user: *mut c_void,
) -> AbiliumStatus {
    with_users(view, entity, |users, entity| {
        users.set(entity, user);
        Ok(())
    })
}

/// An entity's pointer, or null if it has none or the call fails. `view` may be an `AbiliumLinks`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_user(
    view: AbiliumView,
    entity: AbiliumEntity,
    out: *mut *mut c_void,
) -> AbiliumStatus {
    let out = Out::required(out, "out").map(Out::cleared);
    with_users(view, entity, |users, entity| out?.give(users.get(entity)))
}

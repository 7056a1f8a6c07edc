//! Turning entities into stable ids and back, in the callbacks of a save or a load.

use std::cell::RefCell;

use abilium::hecs::{Entity, World};
use abilium::{Code, Links, StableId};

use crate::failure::{Failure, Fallible, call};
use crate::pointers::Out;
use crate::scope::{self, Directory, Loan};
use crate::status::*;
use crate::types::*;

/// What a callback of a save or a load is handed, to turn entities into stable ids and back. It is
/// valid on that thread until the callback returns.
pub type AbiliumLinks = u64;

impl Directory for (&World, RefCell<&mut Links<'_>>) {
    fn id(&self, entity: Entity) -> Option<StableId> {
        self.1.borrow().id(self.0, entity)
    }

    fn resolve(&self, id: StableId) -> Option<Entity> {
        self.1.borrow_mut().resolve(id)
    }
}

/// Runs a callback of `runtime` with a handle to the links.
pub(crate) fn lend<T>(
    runtime: AbiliumRuntime,
    (world, links): (&World, &mut Links<'_>),
    callback: impl FnOnce(AbiliumLinks) -> T,
) -> T {
    scope::run(runtime, Loan::Links(runtime, &(world, RefCell::new(links))), callback)
}

fn follow(links: AbiliumLinks, body: impl FnOnce(&dyn Directory) -> Fallible) -> AbiliumStatus {
    call(|| {
        scope::with_loan(links, |loan| match loan {
            Loan::Links(_, links) => body(*links),
            _ => {
                let message = format!("{links:#x} is not the links of a callback on this thread");
                Err(Failure::new(ABILIUM_STALE_HANDLE, message))
            }
        })
    })
}

/// The stable id of any entity. If it is not in the world, this returns `ABILIUM_INVALID_ENTITY`, and
/// `out` gets `ABILIUM_NOBODY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_links_id(
    links: AbiliumLinks,
    entity: AbiliumEntity,
    out: *mut AbiliumStableId,
) -> AbiliumStatus {
    let out = Out::required(out, "out").inspect(|out| out.put(ABILIUM_NOBODY));
    follow(links, |links| {
        out?.give(links.id(entity_of(entity)).ok_or(Code::InvalidEntity)?.to_bits())
    })
}

/// The entity with this stable id. If it is not in the world, this returns `ABILIUM_INVALID_ENTITY`, and
/// a load lists the id, unless it is `ABILIUM_NOBODY`, in the `unresolved` of the callback's entity.
/// In `before_restore` others may not exist yet, and nothing is listed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_links_resolve(
    links: AbiliumLinks,
    id: AbiliumStableId,
    out: *mut AbiliumEntity,
) -> AbiliumStatus {
    let out = Out::required(out, "out").map(Out::cleared);
    follow(links, |links| {
        let (out, id) = (out?, (id != ABILIUM_NOBODY).then(|| StableId::from_bits(id)));
        let entity = id.and_then(|id| links.resolve(id));
        out.give(entity_bits(entity.ok_or(Code::InvalidEntity)?))
    })
}

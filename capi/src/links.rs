//! Turning entities into stable ids and back, in the callbacks of a save or a load.

use std::cell::RefCell;

use abilium::hecs::Entity;
use abilium::{Code, StableId, View};

use crate::failure::{Failure, Fallible, call};
use crate::pointers::Out;
use crate::scope::{self, Loan};
use crate::status::*;
use crate::types::*;

/// What a callback of a save or a load is handed, to turn entities into stable ids and back. It is
/// valid on that thread until the callback returns.
pub type AbiliumLinks = u64;

/// Who is in the world.
pub(crate) trait Directory {
    fn id_of(&self, entity: Entity) -> Option<StableId>;
    fn entity_of(&self, id: StableId) -> Option<Entity>;
}

impl Directory for View<'_> {
    fn id_of(&self, entity: Entity) -> Option<StableId> {
        self.get(entity).ok().map(|it| it.id())
    }

    fn entity_of(&self, id: StableId) -> Option<Entity> {
        self.find(id).map(|it| it.entity())
    }
}

pub(crate) struct Links<'a> {
    directory: &'a dyn Directory,
    unresolved: RefCell<Vec<StableId>>,
}

impl<'a> Links<'a> {
    pub fn new(directory: &'a dyn Directory) -> Self {
        Self { directory, unresolved: RefCell::default() }
    }

    /// The ids that were asked for in vain.
    pub fn into_unresolved(self) -> Vec<StableId> {
        self.unresolved.into_inner()
    }
}

fn follow(links: AbiliumLinks, body: impl FnOnce(&Links<'_>) -> Fallible) -> AbiliumStatus {
    call(|| {
        scope::with_loan(links, |loan| match loan {
            Loan::Links(links) => body(links),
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
        out?.give(links.directory.id_of(entity_of(entity)).ok_or(Code::InvalidEntity)?.to_bits())
    })
}

/// The entity with this stable id. If it is not in the world, this returns `ABILIUM_INVALID_ENTITY`, and
/// a load lists the id, unless it is `ABILIUM_NOBODY`, in the `unresolved` of the callback's entity.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn abilium_links_resolve(
    links: AbiliumLinks,
    id: AbiliumStableId,
    out: *mut AbiliumEntity,
) -> AbiliumStatus {
    let out = Out::required(out, "out").map(Out::cleared);
    follow(links, |links| {
        let (out, entity) = (out?, links.directory.entity_of(StableId::from_bits(id)));
        if entity.is_none() && id != ABILIUM_NOBODY {
            links.unresolved.borrow_mut().push(StableId::from_bits(id));
        }
        out.give(entity_bits(entity.ok_or(Code::InvalidEntity)?))
    })
}

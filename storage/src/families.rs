//! Who owns which summons.
//!
//! It follows from the summons' bonds, so it is neither saved nor rewound. It takes in a change once
//! that has settled, and what timed work has changed once all of that is over.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use abilium_core::{Id, StableId, TemplateId};
use rustc_hash::FxHashMap;

use crate::binding::row::Row;
use crate::layout::field::TEMPLATE;
use crate::layout::fragments::Flags;

/// One summon.
#[derive(Clone, Copy, PartialEq)]
pub struct Member {
    pub owner: StableId,
    /// The template's index.
    pub template: u16,
    founder: StableId,
    is_living: bool,
}

#[derive(Default)]
struct Tables {
    members: FxHashMap<StableId, Member>,
    /// By owner and template. Ids are given out in order, so the oldest is first.
    living: FxHashMap<(StableId, u16), BTreeSet<StableId>>,
    /// How many are living, by founder.
    descendants: FxHashMap<StableId, usize>,
}

#[derive(Default)]
pub struct Families {
    tables: RwLock<Tables>,
    /// Spares a world without summons the lock.
    is_used: AtomicBool,
}

fn member(row: Row<'_>) -> Option<Member> {
    let (bond, is_living) = (row.bond()?, !row.is(Flags::DEAD));
    Some(Member {
        owner: bond.owner,
        template: row.get(TEMPLATE),
        founder: bond.founder,
        is_living,
    })
}

impl Families {
    fn read(&self) -> Option<RwLockReadGuard<'_, Tables>> {
        let is_used = self.is_used.load(Ordering::Relaxed);
        is_used.then(|| self.tables.read().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn member(&self, id: StableId) -> Option<Member> {
        self.read()?.members.get(&id).copied()
    }

    /// How many of an owner's summons of a template are living, and the oldest of them.
    pub fn living(&self, owner: StableId, template: TemplateId) -> (usize, Option<StableId>) {
        let tables = self.read();
        let living =
            tables.as_ref().and_then(|it| it.living.get(&(owner, template.index() as u16)));
        living.map_or((0, None), |it| (it.len(), it.first().copied()))
    }

    /// Visits every living summon, in no order.
    pub fn for_each_living(&self, visit: impl FnMut(StableId)) {
        if let Some(tables) = self.read() {
            tables.living.values().flatten().copied().for_each(visit);
        }
    }

    /// How many living summons have this founder.
    pub fn descendants(&self, founder: StableId) -> usize {
        self.read().and_then(|it| it.descendants.get(&founder).copied()).unwrap_or(0)
    }

    /// Takes the entity in as it is now.
    #[inline]
    pub fn follow(&self, row: Row<'_>) {
        self.replace(row.id(), member(row));
    }

    pub(crate) fn replace(&self, id: StableId, new: Option<Member>) {
        if self.member(id) == new {
            return;
        }
        self.is_used.store(true, Ordering::Relaxed);
        let Tables { members, living, descendants } =
            &mut *self.tables.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(old) = members.remove(&id).filter(|it| it.is_living) {
            let key = (old.owner, old.template);
            if living.get_mut(&key).is_some_and(|ids| ids.remove(&id) && ids.is_empty()) {
                living.remove(&key);
            }
            let left = descendants.remove(&old.founder).map(|count| count - 1);
            descendants.extend(left.filter(|count| *count > 0).map(|count| (old.founder, count)));
        }
        members.extend(new.map(|it| (id, it)));
        if let Some(new) = new.filter(|it| it.is_living) {
            living.entry((new.owner, new.template)).or_default().insert(id);
            *descendants.entry(new.founder).or_default() += 1;
        }
    }

    pub(crate) fn knows(&self, row: Row<'_>) -> bool {
        self.member(row.id()) == member(row)
    }
}

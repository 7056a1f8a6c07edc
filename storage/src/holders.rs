//! Who holds an instance with `max_holders` from each source.
//!
//! It follows from the instances, so it is neither saved nor rewound. Between reviews it only grows,
//! so that no rollback can leave a holder out.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use abilium_core::StableId;

use crate::binding::row::Row;
use crate::layout::field::SOURCE;
use crate::layout::fragments::Flags;
use crate::scratch::Scratch;
use crate::state::index::Key;

/// Pairs of ids, as bits.
#[derive(Default)]
struct Pairs {
    by_source: BTreeSet<(u64, u64)>,
    by_holder: BTreeSet<(u64, u64)>,
}

#[derive(Default)]
pub struct Holders(Mutex<Pairs>);

fn partners(pairs: &BTreeSet<(u64, u64)>, id: StableId) -> Scratch<u64, 8> {
    pairs.range((id.to_bits(), 0)..=(id.to_bits(), u64::MAX)).map(|pair| pair.1).collect()
}

fn sources(row: Row<'_>) -> impl Iterator<Item = u64> {
    let slots =
        row.slots_with(Key::flags(Flags::IS_LIMITED)).filter(move |_| row.is(Flags::IS_LIMITED));
    slots.map(move |slot| row.get(SOURCE.at(slot)).to_bits())
}

impl Holders {
    fn open(&self) -> MutexGuard<'_, Pairs> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// At least all who hold such an instance from this source.
    pub fn of(&self, source: StableId) -> impl Iterator<Item = StableId> + use<> {
        let holders = partners(&self.open().by_source, source);
        (0..holders.len()).map(move |at| StableId::from_bits(holders[at]))
    }

    pub(crate) fn enter(&self, row: Row<'_>) {
        let (mut pairs, holder) = (self.open(), row.id().to_bits());
        for source in sources(row) {
            pairs.by_source.insert((source, holder));
            pairs.by_holder.insert((holder, source));
        }
    }

    pub(crate) fn forget(&self, holder: StableId) {
        let mut pairs = self.open();
        for &source in partners(&pairs.by_holder, holder).iter() {
            pairs.by_source.remove(&(source, holder.to_bits()));
            pairs.by_holder.remove(&(holder.to_bits(), source));
        }
    }

    /// Whether it has the entity under some source, if it should.
    pub(crate) fn knows(&self, row: Row<'_>) -> bool {
        !row.is(Flags::IS_LIMITED) || !partners(&self.open().by_holder, row.id()).is_empty()
    }
}

//! Digests of what a ledger holds for entities that are not in the world, for the state hash.

use std::sync::Arc;

use abilium_core::{StableId, Time};
use rustc_hash::FxHashMap;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::{Held, Ledger, Timing};
use crate::envelope::put;

impl Ledger {
    /// Each record, tombstone and dormant character that a save would carry over: its id, what it
    /// is, and a digest. In no fixed order.
    pub fn digests(
        &self,
        now: Time,
        is_live: impl Fn(StableId) -> bool,
    ) -> Vec<(StableId, &'static str, u64)> {
        let (mut digests, mut tables, bytes) = (Vec::new(), FxHashMap::default(), &mut Vec::new());
        for region in self.held.regions() {
            for (id, held) in self.held.of(region) {
                let place = (id, region, held.save_flags());
                match held {
                    _ if is_live(id) && !self.is_overruled(id) => {}
                    Held::Tombstone(_) => digests.push((id, "tombstone", digest(bytes, &place))),
                    Held::Record(kept) | Held::Orphan(kept) => {
                        let table = tables.entry(Arc::as_ptr(&kept.batch));
                        let table = *table.or_insert_with(|| xxh3_64(&kept.batch.names));
                        let owed = match kept.timing {
                            Timing::OwedSince(since) => Some(now + self.age_offset - since),
                            Timing::Live | Timing::Frozen => None,
                        };
                        digests.push((
                            id,
                            "record",
                            digest(bytes, &(place, owed, table, kept.body())),
                        ));
                    }
                }
            }
        }
        for (&id, character) in &self.characters {
            if !is_live(id) || self.stuck.contains_key(&id) {
                digests.push((id, "dormant states", digest(bytes, &(id, character))));
            }
        }
        digests
    }
}

fn digest(bytes: &mut Vec<u8>, value: &impl Serialize) -> u64 {
    bytes.clear();
    put(bytes, value);
    xxh3_64(bytes)
}

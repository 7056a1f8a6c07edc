//! Taking snapshots.

use std::sync::Arc;

use abilium_core::{Code, Refusal, StableId, Time, limits};
use abilium_effects::Rules;
use abilium_storage::Row;
use rustc_hash::FxHashMap;

use super::record::Party;
use super::{ATTRIBUTES, AttributeSnapshot, Contents, FORMAT, Namer, Record, Snapshot};

/// `key_of` gives `None` for an entity that is not in the world, and else the host's key, if any.
pub fn take_snapshot(
    rules: &Rules,
    row: Row<'_>,
    now: Time,
    mut key_of: impl FnMut(StableId) -> Option<Option<String>>,
) -> Result<Snapshot, Refusal> {
    let (mut namer, mut record) = (Namer::new(rules), Record::default());
    namer.capture(rules, row, now, &mut record);
    let (sources, mut holders) =
        (record.parties_mut().count() - record.targets().count(), FxHashMap::default());
    for (position, party) in record.parties_mut().enumerate() {
        let Party::Id(id) = *party else { continue };
        let key = key_of(id).map(checked);
        *party = match key {
            Some(Ok(key)) => {
                let name = namer.text(&key);
                holders
                    .entry(name.0)
                    .and_modify(|it: &mut Option<_>| *it = it.filter(|it| *it == id))
                    .or_insert(Some(id));
                Party::Key(name)
            }
            _ if position < sources => Party::Nobody,
            Some(Err(refusal)) => return Err(refusal),
            None => Party::Gone,
        };
    }
    // A key that several entities share does not say which was the source.
    for party in record.parties_mut().take(sources) {
        if matches!(party, Party::Key(key) if holders[&key.0].is_none()) {
            *party = Party::Nobody;
        }
    }
    Ok(Snapshot(Arc::new(Contents { format: FORMAT, names: namer.into_table(), record })))
}

pub fn take_attributes(rules: &Rules, row: Row<'_>) -> AttributeSnapshot {
    let (mut namer, mut record) = (Namer::new(rules), Record::default());
    namer.capture_attributes(rules, row, &mut record);
    let (format, names) = (ATTRIBUTES.newest, namer.into_table());
    AttributeSnapshot(Arc::new(Contents { format, names, record }))
}

fn checked(key: Option<String>) -> Result<String, Refusal> {
    key.filter(|key| (1..=limits::NAME_BYTES).contains(&key.len())).ok_or_else(|| {
        Refusal::from(Code::TargetRequired)
            .because("the cast's target needs a key of 1 to 255 bytes")
    })
}

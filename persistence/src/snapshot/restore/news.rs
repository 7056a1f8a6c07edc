//! The events of a restore: what differs afterwards, and nothing about how it came to.

use abilium_abilities::grants;
use abilium_core::{AbilityId, EventKind, Happening, TagId};
use abilium_effects::{Rules, Transaction, tags};
use abilium_storage::Row;
use abilium_storage::field::GRANT;

/// As much of an entity as the host wants to hear about. Each list is in id order, which is the
/// order of the names.
pub(super) struct Before {
    values: Vec<Option<f64>>,
    counts: Vec<(TagId, u32)>,
    granted: Vec<AbilityId>,
}

impl Before {
    pub fn of(tx: &Transaction<'_>, row: Row<'_>) -> Self {
        let (rules, wants) = (tx.rules, |kind| tx.wants(kind, row));
        let mut before = Self { values: Vec::new(), counts: Vec::new(), granted: Vec::new() };
        if wants(EventKind::AttributeChanged) {
            before
                .values
                .extend(rules.attributes.iter().map(|attribute| row.value(attribute.slot)));
        }
        if wants(EventKind::TagChanged) {
            let held = tags::held(rules, row).into_iter();
            before.counts.extend(held.map(|tag| (tag, tags::count(rules, row, tag))));
        }
        if wants(EventKind::Granted) || wants(EventKind::Revoked) {
            before.granted = granted(rules, row);
        }
        before
    }

    pub fn announce(&self, tx: &mut Transaction<'_>, row: Row<'_>) {
        let (rules, after) = (tx.rules, Self::of(tx, row));
        let mut emit = |what: Happening| tx.emit(what.kind(), row, |_| what);
        for ((old, new), attribute) in self.values.iter().zip(&after.values).zip(&rules.attributes)
        {
            if let Some((old, new)) = old.zip(*new).filter(|(old, new)| old != new) {
                emit(Happening::attribute_changed(attribute.id, old, new));
            }
        }
        let mut tags: Vec<TagId> = self.counts.iter().chain(&after.counts).map(|it| it.0).collect();
        tags.sort_unstable();
        tags.dedup();
        for tag in tags.into_iter().filter(|tag| self.count(*tag) != after.count(*tag)) {
            emit(Happening::tag_changed(tag, self.count(tag), after.count(tag)));
        }
        for ability in self.granted.iter().filter(|ability| !after.granted.contains(ability)) {
            emit(Happening::revoked(*ability));
        }
        for ability in after.granted.iter().filter(|ability| !self.granted.contains(ability)) {
            emit(Happening::granted(*ability));
        }
    }

    fn count(&self, tag: TagId) -> u32 {
        self.counts.iter().find(|(held, _)| *held == tag).map_or(0, |(_, count)| *count)
    }
}

fn granted(rules: &Rules, row: Row<'_>) -> Vec<AbilityId> {
    let slots = (0..row.grant_count()).map(|slot| rules.id(row.get(GRANT.at(slot))));
    let mut abilities: Vec<AbilityId> =
        slots.filter(|ability| grants::granted_slot(rules, row, *ability).is_some()).collect();
    abilities.sort_unstable();
    abilities
}

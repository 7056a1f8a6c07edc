//! What ties a summon to its owner.

use abilium_core::{AttributeId, Time};

use super::Job;
use crate::snapshot::record::Bond;

impl Job<'_, '_> {
    /// An attribute of the owner's that it has never seen is its default.
    pub(super) fn bond(&mut self, saved: &Bond) {
        let (rules, names) = (self.rules, self.names);
        let ends = match saved.is_over {
            true => abilium_storage::Bond::OVER,
            false => self.tx.now + saved.ends.unwrap_or(Time::FOREVER),
        };
        let [owner, founder] = [saved.owner, saved.founder].map(|party| self.source(party));
        let seen = |id: &AttributeId| {
            let seen = saved.seen.iter().find(|(name, _)| names.find(*name) == Some(*id));
            seen.map_or(rules[*id].default, |(_, value)| *value)
        };
        let bond = abilium_storage::Bond { owner, founder, ends };
        self.tx.write.set_bond(self.row, bond, rules.owner_attributes.iter().map(seen));
    }
}

//! The invariant checker.

#[cfg(all(test, feature = "content"))]
mod tests;

use abilium_core::StableId;
use abilium_storage::{Flaw, Row, SharedRows, ensure};
use hecs::{Entity, World};

use crate::Runtime;

/// Something stored that disagrees with something else. Its text says what.
///
/// It means a bug in the runtime, or that the world is not the runtime's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{flaw}", .culprit.map_or(String::new(), |(id, _)| format!("entity {id}: ")))]
pub struct Violation {
    culprit: Option<(StableId, Entity)>,
    flaw: Flaw,
}

impl Violation {
    /// The entity at fault, unless the fault is in the population as a whole.
    pub fn entity(&self) -> Option<Entity> {
        self.culprit.map(|(_, entity)| entity)
    }
}

impl Runtime {
    /// Checks everything that is stored against what the rules would work out afresh: counts and
    /// slots, current values and bounds, paused instances, due times, spilled context, the id
    /// and spatial indexes, and the state hash if that has been asked for.
    ///
    /// It reads every entity on the calling thread, so it is for tests and debug builds.
    ///
    /// # Errors
    /// The first violation of the faulty entity with the lowest id.
    pub fn check_invariants(&self, world: &World) -> Result<(), Violation> {
        let rows = self.population.rows(world);
        let violations = rows.glances().filter_map(|row| {
            let flaw = self.audit(rows, row.bind().row()).err()?;
            Some(Violation { culprit: Some((row.id(), row.entity())), flaw })
        });
        violations.min_by_key(|violation| violation.culprit).map_or(Ok(()), Err)?;
        let is_hash_right =
            || !self.hash.is_in_use() || self.state_hash(world) == self.full_hash(world);
        (self.population.audit_size(rows))
            .and_then(|()| ensure(is_hash_right(), "the state hash has missed a change"))
            .map_err(|flaw| Violation { culprit: None, flaw })
    }

    fn audit(&self, rows: SharedRows<'_>, row: Row<'_>) -> Result<(), Flaw> {
        self.population.audit_row(rows, row)?;
        let filed = self.streaming.ledger.members.get(row.id()).map(|(region, ())| region);
        if filed.unwrap_or_default() != row.get(abilium_storage::field::REGION) {
            return Err("it is filed under another region than its own".to_owned());
        }
        if row.is(abilium_storage::Flags::PROXY) {
            return Ok(());
        }
        abilium_effects::audit(&self.rules, row, self.clock.now)?;
        abilium_abilities::audit(&self.rules, row)
    }
}

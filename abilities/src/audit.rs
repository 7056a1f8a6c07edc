//! Checks that an entity's grants and cast are what the rules allow.

use abilium_core::{AbilityId, Ending};
use abilium_effects::Rules;
use abilium_storage::field::GRANT;
use abilium_storage::{Flags, Flaw, Key, Row, ensure};

use crate::casts::hindrance;
use crate::charges;

/// The first thing that is wrong with an entity whose effects have passed their own audit.
pub fn audit(rules: &Rules, row: Row<'_>) -> Result<(), Flaw> {
    let is_ability = |index: u16| rules.owns(rules.id::<AbilityId>(index));
    let mut grants = (0..row.grant_count()).map(|slot| row.get(GRANT.at(slot)));
    ensure(grants.all(is_ability), "a granted ability is unknown")?;
    let mut lent =
        rules.instances(row, Key::GRANTS_ABILITIES).flat_map(|(_, effect)| &effect.grant_abilities);
    ensure(lent.all(|it| row.grant_slot(*it).is_some()), "an instance's grant has no slot")?;
    ensure(charges::are_up_to_date(rules, row), "its charges do not follow their formulas")?;
    let Some(cast) = row.cast() else { return Ok(()) };
    ensure(is_ability(cast.ability), "its cast's ability is unknown")?;
    ensure(!row.is(Flags::DEAD), "it is dead and casting")?;
    ensure(hindrance(rules, row) != Some(Ending::Cancelled), "its cast has no grant")?;
    ensure(hindrance(rules, row).is_none(), "it holds a tag that interrupts its cast")
}

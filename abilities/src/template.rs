//! Filling blank fragments from a template.

use abilium_core::Refusal;
use abilium_effects::{Cause, Transaction, seed};
use abilium_storage::field::RANDOM;
use abilium_storage::{FragmentSet, RowMut};

use crate::grants::grant;

/// Gives an entity with no tags, grants or instances what its template says.
pub fn fill_from_template<'s>(
    tx: &mut Transaction<'s>,
    row: RowMut<'s>,
    world_seed: u64,
) -> Result<(), Refusal> {
    let (rules, template) = (tx.rules, tx.rules.template_of(*row));
    tx.write.set(row, RANDOM, seed(world_seed, row.id()));
    tx.start_regeneration(row);
    let held = rules.attributes.iter().filter(|it| row.carries(FragmentSet::of_domain(it.domain)));
    held.for_each(|attribute| tx.write.set_value(row, attribute.slot, attribute.default));
    template
        .attributes
        .iter()
        .for_each(|(id, base)| tx.write.set_value(row, rules[*id].slot, *base));

    // Starting values are not changes, so they are not reported.
    let started = tx.unreported(|tx| {
        tx.refresh_all(row);
        template.tags.iter().try_for_each(|tag| tx.add_tag(row, *tag))?;
        // A toggle's grant is noted whoever listens, and would be reported on settling.
        tx.quietly(|tx| template.abilities.iter().try_for_each(|it| grant(tx, row, *it)))
    });
    started.map_err(|fault| tx.refusal(fault))?;
    tx.recount_later(row);
    for (position, effect) in template.effects.iter().enumerate() {
        let applied = tx.apply(row, rules.effect(*effect), &Cause::new(row, &[]));
        applied.map_err(|fault| tx.refusal(fault).at(position))?;
    }
    Ok(())
}

//! Filling blank fragments from a template.

use abilium_core::Refusal;
use abilium_storage::field::{RANDOM, REGEN_DUE};
use abilium_storage::{Hint, RowMut};

use crate::{Cause, Transaction, random};

impl<'s> Transaction<'s> {
    /// Gives an entity with no tags, grants or instances what its template says.
    pub fn fill_from_template(&mut self, row: RowMut<'s>, world_seed: u64) -> Result<(), Refusal> {
        let (rules, template) = (self.rules, self.rules.template_of(*row));
        self.write.set(row, RANDOM, random::seed(world_seed, row.id()));
        for (position, rule) in template.regen.iter().enumerate() {
            self.write.set(row, REGEN_DUE.at(position), self.now + rule.every);
            self.write.wake_by(row, self.now + rule.every, Hint::REGEN);
        }
        for attribute in rules.attributes.iter().filter(|attribute| row.value(attribute).is_some())
        {
            let given = template.attributes.iter().find(|(id, _)| *id == attribute.id);
            self.write.set_value(
                row,
                attribute,
                given.map_or(attribute.default, |(_, base)| *base),
            );
        }
        // Starting values are not changes, so they are not reported.
        let subscriptions = std::mem::take(&mut self.subscriptions);
        self.refresh_all(row);
        let started =
            (template.tags.iter().try_for_each(|tag| self.add_tag(row, *tag))).and_then(|()| {
                // A toggle's grant is noted whoever listens, and would be reported on settling.
                self.quietly(|tx| template.abilities.iter().try_for_each(|it| tx.grant(row, *it)))
            });
        self.subscriptions = subscriptions;
        started?;
        for (position, effect) in template.effects.iter().enumerate() {
            self.apply(row, &rules[*effect], &Cause::new(row, &[]))
                .map_err(|refusal| refusal.at(position))?;
        }
        Ok(())
    }
}

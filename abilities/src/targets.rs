//! Who receives the target effects of an ability with an area or a list.

use abilium_core::catalog::{Ability, Figure, Listed};
use abilium_core::{Position, limits};
use abilium_effects::programs::Choice;
use abilium_effects::recipients::{Chooser, Extent, Picked, Site};
use abilium_effects::{Fault, Transaction};
use abilium_storage::{Flags, Row};

use crate::commit::{Activator, Cleared};

impl<'s> Activator<'s> {
    pub(crate) fn is_eligible(&self, ability: &Ability, effects: &[Listed], row: Row<'_>) -> bool {
        (!row.is(Flags::DEAD) || self.gates.scene.rules.reaches_the_dead(effects))
            && self.gates.admits(row, &ability.target_tags)
    }

    /// Those of the host's list, or else of the area, with its centre.
    #[inline(never)]
    pub(crate) fn pick(
        &self,
        tx: &mut Transaction<'s>,
        cleared: &Cleared<'_, 's>,
        effects: &[Listed],
    ) -> Result<(Picked<'s>, Position), Fault> {
        let Cleared { aim, target, ref cause, .. } = *cleared;
        let ability = &self.gates.scene.rules[aim.ability.id];
        let [radius, most] = self.gates.area(aim)?.unwrap_or([0.0, limits::RECIPIENTS as f64]);
        let site = &Site {
            choice: aim.ability.area.as_ref().map_or(&Choice::NONE, |it| &it.choice),
            extent: Extent::of(radius, most),
            chooser: Chooser::new(aim.source, ability.affects, ability.allow_self),
            source: aim.source.position(),
            aim: aim.centre(),
            target,
            cause,
            lets: &[],
        };
        let eligible = |row: Row<'_>| self.is_eligible(ability, effects, row);
        let Some(listed) = &aim.activation.listed else {
            return Ok((tx.pick(site, &eligible)?, site.centre()));
        };
        let range =
            aim.ability.range.as_ref().map_or(Ok(f64::INFINITY), |it| self.gates.value(aim, it))?;
        let leaps = if matches!(site.choice.figure, Figure::Chain { .. }) {
            site.extent.max_targets.into()
        } else {
            1.0
        };
        let rows = target.into_iter().chain(listed.iter().filter_map(|it| self.store.get(*it)));
        let rows = rows.filter(|row| {
            site.source.distance(row.position()) <= range + radius * leaps && eligible(**row)
        });
        Ok((tx.pick_among(site, rows)?, site.centre()))
    }
}

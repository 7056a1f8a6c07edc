//! Who receives the target effects of an ability with an area or a list.

use abilium_core::catalog::{Ability, Listed};
use abilium_core::{Position, limits};
use abilium_effects::Fault;
use abilium_effects::recipients::{self, Chooser, Extent, Picked};
use abilium_storage::{Flags, Row, RowMut};

use crate::commit::{Activator, Cleared};

impl<'s> Activator<'s> {
    fn is_eligible(&self, ability: &Ability, effects: &[Listed], row: Row<'_>) -> bool {
        (!row.is(Flags::DEAD) || self.gates.scene.rules.reaches_the_dead(effects))
            && self.gates.admits(row, &ability.target_tags)
    }

    /// Those in the ability's area around `centre`.
    pub(crate) fn pick_in_area(
        &self,
        (ability, effects): (&Ability, &[Listed]),
        (chooser, area): (Chooser, Extent),
        (centre, around): (Position, Option<RowMut<'s>>),
    ) -> Picked<'s> {
        let eligible = |row: Row<'_>| self.is_eligible(ability, effects, row);
        recipients::pick(
            (self.store, self.gates.scene.population),
            (centre, around, area),
            chooser,
            eligible,
        )
    }

    /// Those of the host's list, or else of the area.
    #[inline(never)]
    pub(crate) fn pick(
        &self,
        &Cleared { aim, target, .. }: &Cleared<'_, 's>,
        effects: &[Listed],
    ) -> Result<Picked<'s>, Fault> {
        let ability = &self.gates.scene.rules[aim.ability.id];
        let chooser = Chooser::new(aim.source, ability.affects, ability.allow_self);
        let [radius, most] = self.gates.area(aim)?.unwrap_or([0.0, limits::RECIPIENTS as f64]);
        let area = Extent::of(radius, most);
        let Some(listed) = &aim.activation.listed else {
            return Ok(self.pick_in_area(
                (ability, effects),
                (chooser, area),
                (aim.centre(), target),
            ));
        };
        let range =
            aim.ability.range.as_ref().map_or(Ok(f64::INFINITY), |it| self.gates.value(aim, it))?;
        let (most, reach, mut picked) =
            (if radius < 0.0 { 0 } else { area.max_targets.into() }, range + radius, Picked::new());
        for row in target.into_iter().chain(listed.iter().filter_map(|it| self.store.get(*it))) {
            if picked.len() < most
                && aim.source.position().distance(row.position()) <= reach
                && chooser.admits(row.id(), row.team())
                && self.is_eligible(ability, effects, *row)
                && !picked.contains(&row)
            {
                picked.push(row);
            }
        }
        Ok(picked)
    }
}

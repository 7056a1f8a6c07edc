//! Who receives the target effects of an ability with an area or a list.

use abilium_core::catalog::{Ability, Listed};
use abilium_core::{Position, limits};
use abilium_effects::recipients::{self, Chooser, Picked};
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
        (chooser, centre, around): (Chooser, Position, Option<RowMut<'s>>),
    ) -> Picked<'s> {
        let Some(area) = ability.area else { return Picked::new() };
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
    ) -> Picked<'s> {
        let ability = &self.gates.scene.rules[aim.ability.id];
        let chooser = Chooser::new(aim.source, ability.affects, ability.allow_self);
        let Some(listed) = &aim.activation.listed else {
            return self.pick_in_area((ability, effects), (chooser, aim.centre(), target));
        };
        let most = ability.area.map_or(limits::RECIPIENTS, |area| area.max_targets.into());
        let radius = ability.area.map_or(0.0, |area| area.radius);
        let (reach, mut picked) =
            (ability.range.map_or(f64::INFINITY, |it| it + radius), Picked::new());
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
        picked
    }
}

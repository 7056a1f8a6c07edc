//! Who receives the target effects of an ability with an area or a list.

use abilium_core::catalog::{Ability, Listed};
use abilium_core::{Position, limits};
use abilium_effects::Rules;
use abilium_effects::recipients::{self, Chooser, Picked};
use abilium_storage::{Flags, Found, Population, Row, Rows};

use crate::Gates;
use crate::aim::{self, Aim};
use crate::gates::tag_gate;

fn is_eligible(rules: &Rules, ability: &Ability, effects: &[Listed], row: Row<'_>) -> bool {
    (!row.is(Flags::DEAD) || rules.reaches_the_dead(effects))
        && tag_gate(rules, row, &ability.target_tags).is_ok()
}

/// Fills `picked` with those in the ability's area around `centre`.
pub(crate) fn pick_in_area(
    (rules, rows, population): (&Rules, &Rows<'_>, &Population),
    (ability, effects): (&Ability, &[Listed]),
    (chooser, centre, around): (Chooser, Position, Option<Row<'_>>),
    picked: &mut Picked,
) {
    if let Some(area) = ability.area {
        let eligible = |row: Row<'_>| is_eligible(rules, ability, effects, row);
        recipients::pick((rows, population), (centre, around, area), chooser, eligible, picked);
    }
}

impl<'a> Gates<'a> {
    /// Fills `picked` from the host's list, or else from the area.
    pub(crate) fn pick(&self, aim: &Aim<'a>, effects: &[Listed], picked: &mut Picked) {
        let chooser = Chooser::new(aim.source, aim.ability.affects, aim.ability.allow_self);
        match aim.listed {
            aim::Listed::None => {
                let scene = (self.rules, self.rows, self.population);
                pick_in_area(
                    scene,
                    (aim.ability, effects),
                    (chooser, aim.centre(), aim.target()),
                    picked,
                );
            }
            aim::Listed::Handles(handles) => {
                let rows = handles.iter().filter_map(|entity| self.rows.get(*entity));
                self.pick_from(rows, aim, effects, chooser, picked);
            }
            aim::Listed::Ids(ids) => {
                let rows = ids.iter().filter_map(|id| self.rows.find(self.population, *id));
                self.pick_from(rows, aim, effects, chooser, picked);
            }
        }
    }

    fn pick_from(
        &self,
        listed: impl Iterator<Item = Row<'a>>,
        aim: &Aim<'a>,
        effects: &[Listed],
        chooser: Chooser,
        picked: &mut Picked,
    ) {
        let ability = aim.ability;
        let most = ability.area.map_or(limits::RECIPIENTS, |area| area.max_targets.into());
        let reach = ability
            .range
            .map_or(f64::INFINITY, |range| range + ability.area.map_or(0.0, |area| area.radius));
        for row in aim.target().into_iter().chain(listed) {
            let distance = aim.source.position().distance(row.position());
            if picked.len() < most
                && distance <= reach
                && chooser.admits(row.id(), row.team())
                && is_eligible(self.rules, ability, effects, row)
                && picked.iter().all(|found| found.id != row.id())
            {
                picked.push(Found { distance, id: row.id(), entity: row.entity() });
            }
        }
    }
}

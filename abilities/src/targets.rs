//! Who receives the target effects of an ability with an area or a list.

use abilium_core::catalog::{Ability, Listed};
use abilium_core::{Position, limits};
use abilium_effects::recipients::{self, Chooser, Picked};
use abilium_effects::{Rules, Transaction};
use abilium_storage::{Access, Flags, Row, RowMut};

use crate::aim::{self, Aim};
use crate::gates::tag_gate;

fn is_eligible(rules: &Rules, ability: &Ability, effects: &[Listed], row: Row<'_>) -> bool {
    (!row.is(Flags::DEAD) || rules.reaches_the_dead(effects))
        && (ability.target_tags.is_empty() || tag_gate(rules, row, &ability.target_tags).is_ok())
}

/// Fills `picked` with those in the ability's area around `centre`.
pub(crate) fn pick_in_area<'s>(
    (tx, store): (&Transaction<'s>, Access<'s>),
    (ability, effects): (&Ability, &[Listed]),
    (chooser, centre, around): (Chooser, Position, Option<RowMut<'s>>),
    picked: &mut Picked<'s>,
) {
    if let Some(area) = ability.area {
        let eligible = |row: Row<'_>| is_eligible(tx.rules, ability, effects, row);
        recipients::pick((store, tx.population), (centre, around, area), chooser, eligible, picked);
    }
}

/// Fills `picked` from the host's list, or else from the area.
#[inline(never)]
pub(crate) fn pick<'s>(
    (tx, store): (&Transaction<'s>, Access<'s>),
    (aim, target): (&Aim<'_>, Option<RowMut<'s>>),
    effects: &[Listed],
    picked: &mut Picked<'s>,
) {
    let ability = &tx.rules[aim.ability.id];
    let chooser = Chooser::new(aim.source, ability.affects, ability.allow_self);
    let (handles, ids) = match aim.listed {
        aim::Listed::Handles(handles) => (handles, &[][..]),
        aim::Listed::Ids(ids) => (&[][..], ids),
        aim::Listed::None => {
            return pick_in_area(
                (tx, store),
                (ability, effects),
                (chooser, aim.centre(), target),
                picked,
            );
        }
    };
    let most = ability.area.map_or(limits::RECIPIENTS, |area| area.max_targets.into());
    let radius = ability.area.map_or(0.0, |area| area.radius);
    let reach = ability.range.map_or(f64::INFINITY, |range| range + radius);
    let listed = handles.iter().map(|it| store.get(*it)).chain(ids.iter().map(|it| tx.find(*it)));
    for row in target.into_iter().chain(listed.flatten()) {
        if picked.len() < most
            && aim.source.position().distance(row.position()) <= reach
            && chooser.admits(row.id(), row.team())
            && is_eligible(tx.rules, ability, effects, *row)
            && !picked.contains(&row)
        {
            picked.push(row);
        }
    }
}

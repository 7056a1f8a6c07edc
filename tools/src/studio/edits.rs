//! Turns what the designer wishes for a unit into a change with all its parties chosen.

use abilium::hecs::Entity;
use abilium::{Activation, Affects, Application, Edit, EffectId, EntityView, Refusal};

use super::names::Names;
use super::protocol::{Source, Wish};
use crate::battle::{Mark, Tactic};

/// How many of the nearest units are asked whether they can take part.
const MOST_ASKED: usize = 64;

/// The timeline keeps these, and makes them again when it passes their frames.
#[derive(Clone)]
pub(super) enum Change {
    Apply(Entity, Application),
    Remove(Entity, EffectId),
    Activate(Entity, Activation),
}

impl Change {
    pub fn make(&self, edit: &mut Edit<'_>) -> Result<(), Refusal> {
        match self.clone() {
            Self::Apply(entity, application) => edit.apply(entity, application).map(drop),
            Self::Remove(entity, effect) => edit.remove_effect(entity, effect).map(drop),
            Self::Activate(entity, activation) => edit.activate(entity, activation).map(drop),
        }
    }
}

/// The change, and what to say once it is made.
pub(super) fn plan(
    names: Names<'_>,
    unit: EntityView<'_>,
    wish: &Wish,
) -> Result<(Change, String), String> {
    let (catalog, name) = (names.catalog, names.unit(unit));
    let effect_called = |name| catalog.effect(name).map_err(|error| error.to_string());
    let tactic_for = |name: &str| {
        let ability = catalog.ability(name).map_err(|error| error.to_string())?;
        Tactic::of(catalog, ability).ok_or_else(|| format!("`{name}` cannot be used"))
    };
    match wish {
        Wish::Apply { effect, from } => {
            let source = source_for(names, unit, *from)?;
            let application = Application::of(effect_called(effect)?).by(source.entity());
            let done = format!("{name} receives {effect} from {}", names.unit(source));
            Ok((Change::Apply(unit.entity(), application), done))
        }
        Wish::Remove { effect } => {
            let change = Change::Remove(unit.entity(), effect_called(effect)?);
            Ok((change, format!("{name} is rid of {effect}")))
        }
        Wish::Use { ability } => {
            let tactic = tactic_for(ability)?;
            let others = names.view.iter().filter(|_| tactic.is_aimed);
            let pairs = others.map(|target| (unit, target));
            activation(names, &tactic, pairs).unwrap_or_else(|| attempt(names, &tactic, unit, unit))
        }
        Wish::Receive { ability } => {
            let tactic = tactic_for(ability)?;
            let able = names.view.iter().filter(|it| it.grant(tactic.ability).is_some());
            let pairs = able.filter(|it| !it.is_dead()).map(|source| (source, unit));
            activation(names, &tactic, pairs)
                .unwrap_or_else(|| Err(format!("no living unit has {ability}")))
        }
    }
}

fn are(affects: Affects, one: EntityView<'_>, other: EntityView<'_>) -> bool {
    affects.admits(one.team(), other.team(), one.entity() == other.entity())
}

/// Sorts as the distance does.
fn gap(one: EntityView<'_>, other: EntityView<'_>) -> u64 {
    one.position().distance(other.position()).to_bits()
}

fn source_for<'a>(
    names: Names<'a>,
    unit: EntityView<'a>,
    from: Source,
) -> Result<EntityView<'a>, String> {
    let (affects, word) = match from {
        Source::Itself => return Ok(unit),
        Source::Foe => (Affects::Foes, "foe"),
        Source::Ally => (Affects::Allies, "ally"),
    };
    let others = names.view.iter().filter(|it| it.id() != unit.id() && !it.is_dead());
    let nearest =
        others.filter(|it| are(affects, unit, *it)).min_by_key(|it| (gap(unit, *it), it.id()));
    nearest.ok_or_else(|| format!("{} has no living {word}", names.unit(unit)))
}

/// The nearest pair of a source and a target that passes the gates, or why the nearest does not. If
/// any pairs are on the sides that a bot would choose, only those count.
fn activation<'a>(
    names: Names<'_>,
    tactic: &Tactic,
    pairs: impl Iterator<Item = (EntityView<'a>, EntityView<'a>)>,
) -> Option<Result<(Change, String), String>> {
    let affects = if tactic.mark == Mark::Foe { Affects::Foes } else { Affects::Allies };
    let rank = |(source, target): (EntityView<'_>, EntityView<'_>)| {
        let is_apt = are(affects, source, target)
            && target.is_dead() == (tactic.mark == Mark::FallenAlly)
            && (tactic.allows_self || source.id() != target.id());
        (!is_apt, gap(source, target), source.id(), target.id())
    };
    let mut ranks: Vec<_> = pairs.map(rank).collect();
    ranks.sort_unstable();
    let is_odd = ranks.first()?.0;
    let nearest = ranks.iter().take(MOST_ASKED).take_while(|it| it.0 == is_odd);
    let mut attempts = nearest.filter_map(|&(_, _, source, target)| {
        Some(attempt(names, tactic, names.view.find(source)?, names.view.find(target)?))
    });
    let first = attempts.next()?;
    Some(first.or_else(|refusal| attempts.find(Result::is_ok).unwrap_or(Err(refusal))))
}

fn attempt(
    names: Names<'_>,
    tactic: &Tactic,
    source: EntityView<'_>,
    target: EntityView<'_>,
) -> Result<(Change, String), String> {
    let (who, activation) = (names.unit(source), tactic.aimed_at(target.entity()));
    let aim = if tactic.is_aimed { format!(" on {}", names.unit(target)) } else { String::new() };
    let what = format!("{}{aim}", names.of(tactic.ability));
    match names.view.can_activate(source.entity(), activation.clone()) {
        Ok(()) => Ok((Change::Activate(source.entity(), activation), format!("{who} uses {what}"))),
        Err(why) => Err(format!("{who} cannot use {what}: {}", names.catalog.describe(&why))),
    }
}

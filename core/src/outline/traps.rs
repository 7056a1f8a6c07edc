//! Finds content that loads and runs, but probably not as its author expects.

use crate::catalog::{Ability, Listed, Modifier, Occasion, Persistent, Trigger};
use crate::compile::Defined;
use crate::formula::{Fact, Input};
use crate::{AttributeId, Catalog, Id, Kind, Subject};

/// A message with a remedy for each trap.
pub fn traps(catalog: &Catalog) -> Vec<(Defined, String)> {
    let effects = || catalog.effects.iter().filter_map(|effect| effect.persistent());
    let costs = catalog
        .abilities
        .iter()
        .flat_map(|it| &it.costs)
        .chain(effects().flat_map(|it| &it.upkeep));
    let mut is_paid = vec![false; catalog.attributes.len()];
    costs.for_each(|cost| is_paid[cost.attribute.index()] = true);

    let mut found = Vec::new();
    for ability in &catalog.abilities {
        let lists = [Some(&ability.effects), ability.channel.as_ref().map(|it| &it.effects)];
        let lists = lists.into_iter().flatten().flat_map(|it| [&it.on_self, &it.on_target]);
        let traps = lists.filter_map(|list| late_instant(catalog, list));
        for trap in traps.chain(read_after_paying(catalog, ability)) {
            let message = format!("ability `{}` {trap}", catalog.name(ability.id));
            found.push(((Kind::Ability, ability.id.index() as u16), message));
        }
    }
    for effect in effects() {
        let traps = [
            frozen_live_input(effect),
            unspendable(catalog, effect, &is_paid),
            mistaken_amount(catalog, effect),
        ];
        for trap in traps.into_iter().flatten() {
            let message = format!("effect `{}` {trap}", catalog.name(effect.id));
            found.push(((Kind::Effect, effect.id.index() as u16), message));
        }
    }
    found
}

fn late_instant(catalog: &Catalog, list: &[Listed]) -> Option<String> {
    let mut effects = list.iter().map(|listed| &catalog[listed.effect]);
    let persistent = catalog.name(effects.find(|it| it.persistent().is_some())?.id);
    let instant = catalog.name(effects.find(|it| it.instant().is_some())?.id);
    Some(format!(
        "lists `{instant}` after `{persistent}`, but instant effects run first; list it first, or \
         put it in the `then` of `{persistent}`"
    ))
}

fn read_after_paying(catalog: &Catalog, ability: &Ability) -> Option<String> {
    let is_read = |listed: &Listed, is_on_self: bool, attribute: AttributeId| {
        let (effect, own) = (&catalog[listed.effect], Input::Attribute(Subject::Target, attribute));
        effect.persistent().is_some_and(|it| {
            let fixed = it.modifiers.iter().filter(|it| !it.live).map(|it| &it.magnitude);
            let mut formulas = (fixed.chain(&it.duration).chain(&it.period))
                .chain(it.lets.iter().map(|it| &it.formula))
                .chain(it.absorb.iter().map(|it| &it.amount));
            effect.source_inputs.contains(&Input::Attribute(Subject::Source, attribute))
                || is_on_self && formulas.any(|formula| formula.reads(|input| input == own))
        })
    };
    let on_target = ability.effects.on_target.iter().filter(|_| ability.payload.is_none());
    let entries = ability.effects.on_self.iter().map(|it| (it, true));
    entries.chain(on_target.map(|it| (it, false))).find_map(|(listed, is_on_self)| {
        let cost = ability.costs.iter().find(|it| is_read(listed, is_on_self, it.attribute))?;
        let (effect, attribute) = (catalog.name(listed.effect), catalog.name(cost.attribute));
        Some(format!(
            "pays `{attribute}` before the persistent effect `{effect}` reads it; pass the value \
             in the entry's `with`, which is read before the costs"
        ))
    })
}

fn frozen_live_input(effect: &Persistent) -> Option<String> {
    let is_frozen = |input| matches!(input, Input::Has(..) | Input::Stacks(..));
    let is_frozen = |it: &Modifier| it.live && !it.follows_all && it.magnitude.reads(is_frozen);
    effect.modifiers.iter().any(is_frozen).then(|| {
        "has a `live` modifier whose `has` or `stacks` is read once, on application; write \
         `live = \"all\"` to follow the holder's"
            .to_owned()
    })
}

/// A trigger is given `param.amount`, but an intercept is not.
fn mistaken_amount(catalog: &Catalog, effect: &Persistent) -> Option<String> {
    let parameter = Input::Parameter(catalog.measured.amount?);
    let is_mistaken = |it: &Trigger| {
        let formulas = [&it.when, &it.chance, &it.cooldown, &it.amount];
        let reads = |wanted| formulas.into_iter().flatten().any(|it| it.reads(|it| it == wanted));
        matches!(it.on, Occasion::IncomingDamage | Occasion::IncomingHealing)
            && reads(parameter)
            && !reads(Input::Fact(Fact::Incoming))
    };
    effect.triggers.iter().any(is_mistaken).then(|| {
        "has an intercept that reads `param.amount`, which is a parameter of its instance; write \
         `amount` for what is incoming"
            .to_owned()
    })
}

fn unspendable(catalog: &Catalog, effect: &Persistent, is_paid: &[bool]) -> Option<String> {
    let modifier = effect.modifiers.iter().find(|it| is_paid[it.attribute.index()])?;
    Some(format!(
        "modifies `{}`, but costs are paid from its base, so this changes nothing that can be paid; \
         modify its maximum, or change the base with an instant effect",
        catalog.name(modifier.attribute)
    ))
}

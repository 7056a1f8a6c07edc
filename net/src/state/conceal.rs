//! Taking out of a record what even its entity's owner may not see.

use abilium_core::definitions::Visibility;
use abilium_core::formula::Input;
use abilium_core::{AbilityId, AttributeId, EffectId, Id, Subject, TagId, Time};
use abilium_persistence::snapshot::record::{Instance, Party};
use abilium_persistence::snapshot::{Name, Record};
use abilium_storage::Row;

use super::outward::{neutral, unexplained_tags};
use crate::content::{Content, Sight};

/// The record is of this row. Whatever is secret gives way to a stand-in that does not depend on it.
pub fn conceal(content: &Content, row: Row<'_>, record: &mut Record) {
    let (rules, names) = (&*content.rules, content.dictionary());
    let shows = |effect| content.shows_effect(Sight::Owner, effect);
    let effect_of =
        |it: &Instance| names.find::<EffectId>(it.effect).expect("it has just been named");
    let stand_in = |name: Name| {
        let secret = names
            .find::<AttributeId>(name)
            .filter(|id| !content.shows_attribute(Sight::Owner, *id));
        secret.map(|id| content.stand_in(rules.template_of(row).id, id))
    };
    record.random = 0;

    for secret in record.instances.iter().filter(|it| !it.paused && !shows(effect_of(it))) {
        let gifts = rules[effect_of(secret)].persistent().map_or(&[][..], |it| &it.grant_abilities);
        let is_given = |name| names.find::<AbilityId>(name).is_some_and(|id| gifts.contains(&id));
        record.grants.iter_mut().for_each(|it| it.direct |= is_given(it.ability));
    }
    record.grants.retain(|it| it.direct || it.cooldown != Time::ZERO || it.charges.is_some());
    // Tags were named straight after attributes.
    let tags = unexplained_tags(content, row, Sight::Owner);
    record.tags = tags
        .iter()
        .map(|(tag, count)| {
            (Name((rules.attributes.len() + tag.index()) as u32), u32::from(*count))
        })
        .collect();
    record.states.retain(|it| {
        names.find::<TagId>(it.0).is_some_and(|id| content.shows_state(Sight::Owner, id))
    });

    record.instances.retain(|it| shows(effect_of(it)));
    record
        .instances
        .iter_mut()
        .for_each(|it| conceal_memory(content, effect_of(it), it, &stand_in));
    record.modified.retain_mut(|it| {
        let is_explained = record
            .instances
            .iter()
            .flat_map(|it| &it.contributions)
            .any(|part| part.attribute == it.attribute);
        record
            .attributes
            .iter_mut()
            .filter(|base| !is_explained && base.0 == it.attribute)
            .for_each(|base| base.1 = it.value);
        (it.value, it.plain) = (stand_in(it.attribute).unwrap_or(it.value), false);
        is_explained
    });
    record.attributes.iter_mut().for_each(|(name, base)| *base = stand_in(*name).unwrap_or(*base));
    for (id, seen) in
        rules.owner_attributes.iter().zip(record.bond.iter_mut().flat_map(|it| &mut it.seen))
    {
        seen.1 = unknown(content, Input::Owner(*id, None), false).unwrap_or(seen.1);
    }
}

fn conceal_memory(
    content: &Content,
    effect: EffectId,
    instance: &mut Instance,
    stand_in: &dyn Fn(Name) -> Option<f64>,
) {
    let Some(effect) = content.rules[effect].persistent() else { return };
    let magnitudes = effect.modifiers.iter().zip(&instance.contributions).map(|(modifier, it)| {
        let is_worked_out = !modifier.live && modifier.magnitude.constant().is_none();
        stand_in(it.attribute)
            .filter(|_| is_worked_out)
            .map(|value| neutral(modifier.operation, value))
    });
    let is_own = instance.source == Party::Itself;
    let captures = effect.captures.iter().map(|it| unknown(content, *it, is_own));
    let replacements: Vec<_> = magnitudes.chain(captures).collect();
    let own = instance.contributions.iter_mut().map(|it| it.magnitude.as_mut());
    let own = own.chain(instance.captures.iter_mut().map(|it| Some(&mut it.1))).zip(&replacements);
    let of_stacks = instance
        .separate_stacks
        .iter_mut()
        .flat_map(|it| it.values.iter_mut().map(Some).zip(&replacements));
    for (value, replacement) in own.chain(of_stacks).filter_map(|(value, it)| value.zip(*it)) {
        *value = replacement;
    }
}

/// What stands in for a captured value, if the content says that it is secret. One that does not say is
/// sent, since no pulse could be predicted without it.
fn unknown(content: &Content, input: Input, is_own: bool) -> Option<f64> {
    let (rules, secrets) = (&*content.rules, &content.rules.secrets);
    let (said, stand_in) = match input {
        Input::Attribute(_, id)
        | Input::Scoped(_, id, _)
        | Input::Base(_, id)
        | Input::Owner(id, _) => (secrets.attributes[id.index()], rules[id].default),
        Input::Has(_, query) => {
            let below = &secrets.tags[query.tag.index()..=query.last.into()];
            (below.iter().copied().max_by_key(|it| it.map(|it| it as u8)).flatten(), 0.0)
        }
        Input::Stacks(_, id) | Input::Held(_, _, id, _) => (secrets.effects[id.index()], 0.0),
        _ => return None,
    };
    let is_the_holders =
        !matches!(input, Input::Owner(..)) && (is_own || input.subject() == Some(Subject::Target));
    let sight = if is_the_holders { Sight::Owner } else { Sight::Public };
    (!sight.shows(said, Visibility::Everyone)).then_some(stand_in)
}

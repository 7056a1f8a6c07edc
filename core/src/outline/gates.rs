//! Finds abilities that can never pass their gates.

use crate::catalog::{Ability, Bound, Cost, Domain, Requirement, TagQuery, Template};
use crate::compile::Defined;
use crate::formula::{Comparison, Formula, Input};
use crate::{AttributeId, Catalog, Id, Kind};

/// A message for each such ability, and for each template that grants one that it cannot use.
pub fn hopeless(catalog: &Catalog) -> Vec<(Defined, String)> {
    let mut found = Vec::new();
    for ability in &catalog.abilities {
        if let Some(why) = obstacle(catalog, ability) {
            let message =
                format!("ability `{}` can never be used: {why}", catalog.name(ability.id));
            found.push(((Kind::Ability, ability.id.index() as u16), message));
        }
    }
    for template in &catalog.templates {
        for &id in &template.abilities {
            if let Some(fragment) = missing_fragment(catalog, template, &catalog[id]) {
                let (user, ability) = (catalog.name(template.id), catalog.name(id));
                let why = format!("it needs the `{fragment}` fragment");
                let message = format!("template `{user}` can never use ability `{ability}`: {why}");
                found.push(((Kind::Template, template.id.index() as u16), message));
            }
        }
    }
    found
}

fn obstacle(catalog: &Catalog, ability: &Ability) -> Option<String> {
    let (source, target) = (&ability.source_tags, &ability.target_tags);
    let death = catalog.death.and_then(|death| death.tag);
    let needs_dead = |required: &[TagQuery]| {
        required.iter().any(|it| Some(it.tag) == death && usize::from(it.last) == it.tag.index())
    };
    let revives = catalog.reaches_the_dead(&ability.effects.on_target);
    let blocked = [&source.blocked[..], &ability.interrupted_by].concat();
    if let Some(tag) = contradiction(&source.required, blocked) {
        Some(format!("the source both needs and is blocked by `{}`", catalog.name(tag.tag)))
    } else if let Some(tag) = contradiction(&target.required, target.blocked.clone()) {
        Some(format!("the target both needs and is blocked by `{}`", catalog.name(tag.tag)))
    } else if needs_dead(&source.required) {
        Some("the source must be dead, and the dead cannot act".to_owned())
    } else if needs_dead(&target.required) && !revives {
        Some("the target must be dead, but the first target effect does not revive".to_owned())
    } else if let Some(index) = ability.requires.iter().position(|it| !can_hold(catalog, it)) {
        Some(format!("`requires[{index}]` never holds"))
    } else {
        ability.costs.iter().find_map(|cost| unaffordable(catalog, cost))
    }
}

/// A required tag that is, or is below, a blocked one.
fn contradiction(required: &[TagQuery], mut blocked: Vec<TagQuery>) -> Option<TagQuery> {
    blocked.sort_by_key(|query| query.tag);
    blocked.dedup_by(|next, kept| kept.matches(next.tag.index()));
    required.iter().copied().find(|query| {
        let before = &blocked[..blocked.partition_point(|it| it.tag <= query.tag)];
        before.last().is_some_and(|it| it.matches(query.tag.index()))
    })
}

/// The least and the most that an attribute can ever be.
fn attribute_range(catalog: &Catalog, id: AttributeId) -> (f64, f64) {
    match (catalog[id].min, catalog[id].max) {
        (Bound::Fixed(min), Bound::Fixed(max)) => (min, max.max(min)),
        (Bound::Fixed(min), Bound::Attribute(max)) => {
            (min, attribute_range(catalog, max).1.max(min))
        }
        (Bound::Attribute(_), _) => (f64::NEG_INFINITY, f64::INFINITY),
    }
}

fn range(catalog: &Catalog, formula: &Formula) -> (f64, f64) {
    match formula {
        Formula::Constant(value) => (*value, *value),
        Formula::Input(Input::Attribute(_, id)) => attribute_range(catalog, *id),
        Formula::Input(Input::Has(..)) => (0.0, 1.0),
        Formula::Input(Input::Stacks(..)) => (0.0, f64::INFINITY),
        _ => (f64::NEG_INFINITY, f64::INFINITY),
    }
}

fn can_hold(catalog: &Catalog, it: &Requirement) -> bool {
    let (observed, required) = (range(catalog, &it.observed), range(catalog, &it.required));
    match it.comparison {
        Comparison::Equal => {
            observed.0 <= required.1 + it.tolerance && required.0 <= observed.1 + it.tolerance
        }
        other => {
            other.holds(observed.0, required.1, it.tolerance)
                || other.holds(observed.1, required.0, it.tolerance)
        }
    }
}

fn unaffordable(catalog: &Catalog, cost: &Cost) -> Option<String> {
    let (least, most) = attribute_range(catalog, cost.attribute);
    let spendable = most - if least.is_finite() { least } else { 0.0 };
    let amount = cost.amount.constant().filter(|amount| *amount > spendable.max(0.0))?;
    Some(format!(
        "it costs {amount} {}, but at most {spendable} can be spent",
        catalog.name(cost.attribute)
    ))
}

fn missing_fragment(
    catalog: &Catalog,
    template: &Template,
    ability: &Ability,
) -> Option<&'static str> {
    let costs = |domain| ability.costs.iter().any(|it| catalog[it.attribute].domain == domain);
    let lingers =
        ability.effects.on_self.iter().any(|it| catalog[it.effect].persistent().is_some());
    let has = template.fragments;
    let needs = [
        ("tags", !has.tags && !ability.source_tags.is_empty()),
        ("effects", !has.effects && lingers),
        ("combat", !has.combat && costs(Domain::Combat)),
        ("support", !has.support && costs(Domain::Support)),
    ];
    needs.into_iter().find_map(|(fragment, is_missing)| is_missing.then_some(fragment))
}

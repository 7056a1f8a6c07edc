//! Checks that what an entity stores is what the rules would work out afresh.

use abilium_core::catalog::{Attribute, Effect};
use abilium_core::{AbilityId, TagId, Time, limits};
use abilium_storage::field::{
    DEADLINE, EFFECT, FLAGS, GRANT, MODIFIED, PAUSED, REGEN_DUE, TEMPLATE,
};
use abilium_storage::{Flags, Flaw, NO_ABILITY, Row, ensure};

use crate::attributes::{Bounds, own_formula, with_contributions};
use crate::context::ORIGIN_WORDS;
use crate::pausing::paused_slots;
use crate::{Rules, grants, next_deadline, tags};

/// The first thing that is wrong with an entity, between transactions.
pub fn audit(rules: &Rules, row: Row<'_>, now: Time) -> Result<(), Flaw> {
    ensure(usize::from(row.get(TEMPLATE)) < rules.templates.len(), "its template is unknown")?;
    let states = rules.template_of(row).profile.map_or(0, |profile| rules[profile].states.len());
    row.audit(now, states)?;
    audit_names(rules, row)?;
    audit_instances(rules, row)?;
    audit_summaries(rules, row)?;
    rules.attributes.iter().try_for_each(|attribute| {
        audit_attribute(rules, row, attribute)
            .map_err(|flaw| format!("{}: {flaw}", rules.name(attribute.id)))
    })?;
    audit_life_and_cast(rules, row)?;
    audit_times(rules, row, now)
}

/// Every stored index names a definition.
fn audit_names(rules: &Rules, row: Row<'_>) -> Result<(), Flaw> {
    let is_ability = |index: u16| rules.owns(rules.id::<AbilityId>(index));
    let is_instance = |slot| {
        let (effect, ability) = (row.get(EFFECT.at(slot)), row.instance(slot).ability);
        rules.effects.get(usize::from(effect)).and_then(Effect::persistent).is_some()
            && (ability == NO_ABILITY || is_ability(ability))
    };
    let is_attribute = |slot| usize::from(row.get(MODIFIED.at(slot))) < rules.attributes.len();
    let mut grants = (0..row.grant_count()).map(|slot| row.get(GRANT.at(slot)));
    ensure(row.loose_tags().all(|tag| rules.owns(rules.id::<TagId>(tag))), "a tag is unknown")?;
    ensure(
        (0..row.instance_count()).all(is_instance),
        "an instance's effect or ability is unknown",
    )?;
    ensure((0..row.modified_count()).all(is_attribute), "a modified attribute is unknown")?;
    ensure(grants.all(is_ability), "a granted ability is unknown")?;
    ensure(row.cast().is_none_or(|cast| is_ability(cast.ability)), "its cast's ability is unknown")
}

fn audit_instances(rules: &Rules, row: Row<'_>) -> Result<(), Flaw> {
    rules.instances(row).try_for_each(|(slot, effect)| {
        let instance = row.instance(slot);
        let most = effect.stacking.map_or(1, |rule| rule.max);
        ensure((1..=most).contains(&instance.stacks), "an instance's stacks are out of range")?;
        let words = usize::from(rules.traits(effect.id).layout.origin)
            + usize::from(instance.has_origin) * ORIGIN_WORDS
            + usize::from(instance.parameters) * 2;
        let fits =
            usize::from(instance.parameters) <= limits::PARAMETERS && instance.has_origin < 2;
        ensure(
            fits && usize::from(instance.words) == words,
            "an instance's context does not fit its effect",
        )?;
        let has_slot = |ability: &AbilityId| row.grant_slot(*ability).is_some();
        ensure(effect.grant_abilities.iter().all(has_slot), "an instance's grant has no slot")
    })
}

/// What is stored only to save going through the instances.
fn audit_summaries(rules: &Rules, row: Row<'_>) -> Result<(), Flaw> {
    let traits = || (0..row.instance_count()).map(|slot| rules.traits_at(row, slot));
    let flags: Flags = traits().map(|traits| traits.flags).collect();
    ensure(
        row.get(FLAGS) & Flags::INSTANCE_TRAITS == flags,
        "the summary flags disagree with the instances",
    )?;
    ensure(row.get(PAUSED) == paused_slots(rules, row), "the wrong instances are paused")?;
    let rank = |slot| rules.attributes[usize::from(row.get(MODIFIED.at(slot)))].rank;
    let listed = (0..row.modified_count()).fold(0, |ranks, slot| ranks | 1 << rank(slot));
    let modified = traits().fold(0u128, |ranks, traits| ranks | traits.modifies);
    ensure(listed == modified, "the modified table disagrees with the instances")?;
    ensure(tags::check_capacity(rules, row).is_ok(), "loose and granted tags are too many")
}

fn audit_attribute(rules: &Rules, row: Row<'_>, attribute: &Attribute) -> Result<(), Flaw> {
    let Some((current, base)) = row.value(attribute).zip(row.base(attribute)) else {
        return Ok(());
    };
    let bounds = Bounds::of(rules, row, attribute);
    ensure(current.is_finite() && base.is_finite(), "it is not finite")?;
    if bounds.clamp(base) != base {
        return Err(format!("the base {base} is outside {} to {}", bounds.min, bounds.max));
    }
    // Where timed work meets a result that is not finite, the last finite one stands.
    let derived = attribute.formula.as_ref().map(|formula| own_formula(rules, row, formula));
    let derived =
        derived.filter(|value| value.is_finite()).map_or(base, |value| bounds.clamp(value));
    if derived != base {
        return Err(format!("the base is {base}, but its formula gives {derived}"));
    }
    let recomputed = bounds.clamp(with_contributions(rules, row, attribute, base));
    if recomputed.is_finite() && recomputed != current {
        return Err(format!("the current value is {current}, but recomputes to {recomputed}"));
    }
    Ok(())
}

fn audit_life_and_cast(rules: &Rules, row: Row<'_>) -> Result<(), Flaw> {
    let is_dead = row.is(Flags::DEAD);
    if let Some(health) = rules.health.map(|health| &rules[health]) {
        let has_some = row.value(health) > Some(Bounds::of(rules, row, health).min);
        ensure(is_dead || has_some, "it lives with its health at the minimum")?;
    }
    let Some(cast) = row.cast() else { return Ok(()) };
    let ability = &rules.abilities[usize::from(cast.ability)];
    ensure(!is_dead, "it is dead and casting")?;
    ensure(grants::granted_slot(rules, row, ability.id).is_some(), "its cast has no grant")?;
    let interruption = tags::first_held(rules, row, &ability.interrupted_by);
    ensure(interruption.is_none(), "it holds a tag that interrupts its cast")
}

fn audit_times(rules: &Rules, row: Row<'_>, now: Time) -> Result<(), Flaw> {
    ensure(row.get(DEADLINE) <= next_deadline(rules, row), "the deadline column is late")?;
    let regen = (0..rules.template_of(row).regen.len()).map(|rule| row.get(REGEN_DUE.at(rule)));
    let instances = (0..row.instance_count()).map(|slot| row.instance(slot));
    let mut work = regen.chain(instances.map(|instance| instance.next_pulse.min(instance.expires)));
    let owes = work.any(|due| due <= now);
    ensure(!owes || row.is(Flags::OWES_INSTANTS), "timed work is overdue without a backlog")?;
    ensure(owes || !row.is(Flags::OWES_INSTANTS), "it is backlogged with no timed work due")?;
    let is_overdue = row.cast().is_some_and(|cast| cast.due() <= now);
    ensure(!is_overdue || row.is(Flags::BACKLOGGED), "its cast is overdue without a backlog")
}

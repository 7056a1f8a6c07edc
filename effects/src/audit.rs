//! Checks that what an entity stores is what the rules would work out afresh.

use abilium_core::catalog::Effect;
use abilium_core::{TagId, Time, limits};
use abilium_storage::field::{DEADLINE, FLAGS, MODIFIED, TEMPLATE};
use abilium_storage::{Flags, Flaw, Row, ensure};

use crate::context::{Context, Stack};
use crate::inputs::own_value;
use crate::modifiers::with_contributions;
use crate::pausing::{EVERY_SLOT, pauses};
use crate::programs::AttributeProgram;
use crate::ranks::Ranks;
use crate::rules::Rules;
use crate::tags;

/// The first thing that is wrong with an entity, between transactions, apart from its abilities.
pub fn audit(rules: &Rules, row: Row<'_>, now: Time) -> Result<(), Flaw> {
    ensure(usize::from(row.get(TEMPLATE)) < rules.templates.len(), "its template is unknown")?;
    let template = rules.template_of(row);
    row.audit(template.room, template.profile.map_or(0, |profile| rules[profile].states.len()))?;
    ensure(row.loose_tags().all(|tag| rules.owns(rules.id::<TagId>(tag))), "a tag is unknown")?;
    row.slots().try_for_each(|slot| audit_instance(rules, row, slot))?;
    row.audit_index(rules.keys())?;
    audit_summaries(rules, row)?;
    rules.ids().try_for_each(|id| {
        audit_attribute(rules, row, rules.attribute(id))
            .map_err(|flaw| format!("{}: {flaw}", rules.name(id)))
    })?;
    let has_health = |it: &AttributeProgram| row.value(it.slot) > Some(it.min(row));
    let may_live = rules.health.as_ref().is_none_or(has_health);
    ensure(row.is(Flags::DEAD) || may_live, "it lives with its health at the minimum")?;
    audit_times(rules, row, now)
}

fn audit_instance(rules: &Rules, row: Row<'_>, slot: usize) -> Result<(), Flaw> {
    let instance = row.instance(slot);
    let effect =
        rules.effects.get(usize::from(instance.effect.to_bits())).and_then(Effect::persistent);
    let is_known = instance.ability.get(rules.stamp).is_none_or(|ability| rules.owns(ability));
    let effect = effect.filter(|_| is_known).ok_or("an instance's effect or ability is unknown")?;
    let most = effect.most_stacks();
    ensure((1..=most).contains(&instance.stacks), "an instance's stacks are out of range")?;
    let (context, parameters) = (Context::of(rules, row, slot), usize::from(instance.parameters));
    let words =
        context.own_words() + context.separate_stacks().len() * context.program.stack_words();
    let fits = parameters <= limits::PARAMETERS && row.context_fits(slot, words);
    ensure(fits, "an instance's context does not fit its effect")?;
    let first_end = context.separate_stacks().map(Stack::ends).min();
    ensure(
        first_end.is_none_or(|it| it == instance.expires),
        "an instance is not due when its first stack ends",
    )
}

/// What is stored only to save going through the instances.
fn audit_summaries(rules: &Rules, row: Row<'_>) -> Result<(), Flaw> {
    let programs = || row.slots().map(|slot| rules.program_at(row, slot));
    let flags: Flags = programs().map(|program| program.flags).collect();
    ensure(
        row.get(FLAGS) & Flags::OF_INSTANCES == flags,
        "the summary flags disagree with the instances",
    )?;
    let (paused, pauses) =
        (row.slots().filter(|slot| row.is_paused(*slot)), pauses(rules, row, EVERY_SLOT));
    ensure(
        paused.eq(pauses.iter().filter(|it| it.1).map(|it| it.0)),
        "the wrong instances are paused",
    )?;

    let attribute = |at| rules.attributes.iter().find(|it| it.slot == row.get(MODIFIED.at(at)));
    let listed: Option<Ranks> =
        (0..row.modified_count()).map(|at| Some(attribute(at)?.rank)).collect();
    let modified: Ranks = programs().flat_map(|program| program.modifies()).collect();
    let listed = listed.ok_or("a modified attribute is unknown")?;
    ensure(modified == listed, "the modified table disagrees with the instances")?;
    ensure(tags::check_capacity(rules, row).is_ok(), "loose and granted tags are too many")
}

fn audit_attribute(rules: &Rules, row: Row<'_>, attribute: &AttributeProgram) -> Result<(), Flaw> {
    let values = row.value(attribute.slot).zip(row.base(attribute.slot));
    let is_expected = values.is_some() == row.carries(attribute.domain);
    ensure(is_expected, "it has a value without its domain, or its domain without a value")?;
    let (Some((current, base)), bounds) = (values, attribute.bounds(row)) else { return Ok(()) };
    ensure(current.is_finite() && base.is_finite(), "it is not finite")?;
    if bounds.clamp(base) != base {
        return Err(format!("the base {base} is outside {} to {}", bounds.min, bounds.max));
    }
    // Where timed work meets a result that is not finite, the last finite one stands.
    let derived = attribute.formula.as_ref().and_then(|formula| own_value(rules, row, formula));
    let derived = derived.map_or(base, |value| bounds.clamp(value));
    if derived != base {
        return Err(format!("the base is {base}, but its formula gives {derived}"));
    }
    let recomputed = bounds.clamp(with_contributions(rules, row, attribute, base));
    if recomputed.is_finite() && recomputed != current {
        return Err(format!("the current value is {current}, but recomputes to {recomputed}"));
    }
    Ok(())
}

fn audit_times(rules: &Rules, row: Row<'_>, now: Time) -> Result<(), Flaw> {
    ensure(row.get(DEADLINE) <= rules.next_deadline(row), "the deadline column is late")?;
    let owes = rules.next_instant(row) <= now;
    ensure(!owes || row.is(Flags::OWES_INSTANTS), "timed work is overdue without a backlog")?;
    ensure(owes || !row.is(Flags::OWES_INSTANTS), "it is backlogged with no timed work due")?;
    let is_overdue = row.cast().is_some_and(|cast| cast.due() <= now);
    ensure(!is_overdue || row.is(Flags::BACKLOGGED), "its cast is overdue without a backlog")
}

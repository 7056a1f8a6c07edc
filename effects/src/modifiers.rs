//! What the modifiers of instances contribute to an attribute.

use abilium_core::TagId;
use abilium_core::catalog::{Operation, TagQuery};
use abilium_storage::{Flags, Key, Row};

use crate::context::Context;
use crate::inputs::Surroundings;

use crate::programs::{AttributeProgram, Expression, ModifierProgram};
use crate::ranks::Ranks;
use crate::rules::Rules;

/// The magnitude of one stack of an instance's modifier at `position`. It may be NaN.
#[inline(always)]
fn magnitude(rules: &Rules, context: Context<'_>, position: usize) -> f64 {
    match &context.program.modifiers[position].live {
        None => context.magnitude(position),
        Some(Expression::Constant(value)) => *value,
        Some(Expression::Code(code, result)) => {
            let recall = &|registers: &mut [f64]| context.recall(registers);
            context
                .inputs(None, Surroundings::NONE)
                .run(rules, (code, *result), Some(context.row), recall)
                .unwrap_or(f64::NAN)
        }
    }
}

/// Visits each magnitude of an instance's modifier at `position`, with how many stacks have it.
#[inline(always)]
pub fn for_each_magnitude(
    rules: &Rules,
    context: Context<'_>,
    position: usize,
    mut visit: impl FnMut(f64, u16),
) {
    if context.program.has_separate_stacks && context.program.modifiers[position].live.is_none() {
        std::hint::cold_path();
        return context.separate_stacks().for_each(|stack| visit(stack.value(position), 1));
    }
    visit(magnitude(rules, context, position), context.stacks());
}

/// `factor` to the power of `stacks`, the same on every platform.
#[inline]
pub(crate) fn compounded(factor: f64, stacks: u16) -> f64 {
    (1..stacks).fold(factor, |product, _| product * factor)
}

/// Adds the entity's attributes that may change when this one does. Effects that it does not hold add none.
#[inline(always)]
pub(crate) fn add_dependents(
    rules: &Rules,
    row: Row<'_>,
    attribute: &AttributeProgram,
    ranks: &mut Ranks,
) {
    ranks.extend(attribute.dependents.iter().copied());
    if attribute.has_live_dependents {
        add_live_dependents(rules, row, attribute, ranks);
    }
}

#[inline(never)]
fn add_live_dependents(
    rules: &Rules,
    row: Row<'_>,
    attribute: &AttributeProgram,
    ranks: &mut Ranks,
) {
    let follows = row
        .slots_with(Key::HAS_LIVE_MODIFIERS)
        .flat_map(|slot| &rules.program_at(row, slot).follows);
    ranks.extend(follows.filter(|(read, _)| *read == attribute.id).map(|(_, rank)| *rank));
}

/// The sums of `add` and of `percent` on an attribute, if the entity has them ready.
#[inline(always)]
fn ready_sums(rules: &Rules, row: Row<'_>, wanted: u16) -> Option<(f64, f64)> {
    row.fold_exact_sums((0.0, 0.0), move |(mut added, mut percent), effect, sums| {
        let program = rules.program_of(effect);
        for (position, modifier) in program.modifiers.iter().enumerate() {
            // With no `..`, so that a new kind of modifier cannot be summed by oversight.
            let ModifierProgram { rank, operation, fixed: _, live, follows_all: _, for_tags } =
                modifier;
            match operation {
                _ if *rank != wanted => {}
                _ if !for_tags.is_empty() || program.has_separate_stacks => return None,
                Operation::Add if live.is_none() => added += (*sums.get(position)?)?,
                Operation::Percent if live.is_none() => percent += (*sums.get(position)?)?,
                _ => return None,
            }
        }
        Some((added, percent))
    })
}

/// An attribute's value with the modifiers that are `for` these tags, if the entity has it.
pub(crate) fn value_in_context(
    rules: &Rules,
    row: Row<'_>,
    attribute: &AttributeProgram,
    tags: [&[TagId]; 2],
) -> Option<f64> {
    let Some(base) = row.modified_base(attribute.slot) else { return row.value(attribute.slot) };
    let is_met = |query: &TagQuery| tags.iter().any(|tags| query.matches_any(tags));
    let value = attribute.bounds(row).clamp(contributed(rules, row, (attribute, base), is_met));
    // As with no context, the last finite value stands.
    if value.is_finite() { Some(value) } else { row.value(attribute.slot) }
}

/// A base with the contributions of the active instances, oldest first, before clamping.
pub(crate) fn with_contributions(
    rules: &Rules,
    row: Row<'_>,
    attribute: &AttributeProgram,
    base: f64,
) -> f64 {
    contributed(rules, row, (attribute, base), |_| false)
}

#[inline(always)]
fn contributed(
    rules: &Rules,
    row: Row<'_>,
    (attribute, base): (&AttributeProgram, f64),
    is_met: impl Fn(&TagQuery) -> bool,
) -> f64 {
    let ready = ready_sums(rules, row, attribute.rank);
    let ((mut added, mut percent), mut factor, mut set) = (ready.unwrap_or_default(), 1.0, None);
    let slots = row.slots_with(Key::modifying(attribute.rank)).take_while(|_| ready.is_none());
    for slot in slots.filter(|it| !row.is_paused(*it)) {
        let context = Context::of(rules, row, slot);
        let counts =
            |it: &ModifierProgram| it.rank == attribute.rank && it.for_tags.iter().all(&is_met);
        for (position, modifier) in
            context.program.modifiers.iter().enumerate().filter(|it| counts(it.1))
        {
            for_each_magnitude(rules, context, position, |magnitude, stacks| {
                match modifier.operation {
                    Operation::Add => added += magnitude * f64::from(stacks),
                    Operation::Percent => percent += magnitude * f64::from(stacks),
                    Operation::Multiply => factor *= compounded(magnitude, stacks),
                    Operation::Set => set = Some(magnitude),
                }
            });
        }
    }
    set.unwrap_or((base + added) * (1.0 + percent / 100.0) * factor)
}

/// Adds the attributes that modifiers with `live = "all"` change.
pub(crate) fn add_followers_of_all(rules: &Rules, row: Row<'_>, ranks: &mut Ranks) {
    for program in
        row.slots_with(Key::flags(Flags::FOLLOWS_ALL)).map(|slot| rules.program_at(row, slot))
    {
        ranks.extend(program.modifiers.iter().filter(|it| it.follows_all).map(|it| it.rank));
    }
}

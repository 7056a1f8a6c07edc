//! What the modifiers of instances contribute to an attribute.

use abilium_core::catalog::Operation;
use abilium_storage::field::STACKS;
use abilium_storage::{Key, Row};

use crate::context::Context;
use crate::inputs::Inputs;
use crate::programs::{AttributeProgram, Expression, ModifierProgram};
use crate::ranks::Ranks;
use crate::rules::Rules;

/// The magnitude of one stack of an instance's modifier at `position`. It may be NaN.
#[inline(always)]
pub fn magnitude(rules: &Rules, context: Context<'_>, position: usize) -> f64 {
    match &context.program.modifiers[position].live {
        None => context.magnitude(position),
        Some(Expression::Constant(value)) => *value,
        Some(Expression::Code(code, result)) => {
            let recall = &|registers: &mut [f64]| context.recall(registers);
            Inputs::NONE.run(rules, (code, *result), Some(context.row), recall).unwrap_or(f64::NAN)
        }
    }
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
        for (position, modifier) in rules.program_of(effect).modifiers.iter().enumerate() {
            // With no `..`, so that a new kind of modifier cannot be summed by oversight.
            let ModifierProgram { rank, operation, fixed: _, live } = modifier;
            match operation {
                _ if *rank != wanted => {}
                Operation::Add if live.is_none() => added += (*sums.get(position)?)?,
                Operation::Percent if live.is_none() => percent += (*sums.get(position)?)?,
                _ => return None,
            }
        }
        Some((added, percent))
    })
}

/// A base with the contributions of the active instances, oldest first, before clamping.
pub(crate) fn with_contributions(
    rules: &Rules,
    row: Row<'_>,
    attribute: &AttributeProgram,
    base: f64,
) -> f64 {
    let ready = ready_sums(rules, row, attribute.rank);
    let ((mut added, mut percent), mut factor, mut set) = (ready.unwrap_or_default(), 1.0, None);
    let slots = row.slots_with(Key::modifying(attribute.rank)).take_while(|_| ready.is_none());
    for slot in slots.filter(|it| !row.is_paused(*it)) {
        let context = Context::of(rules, row, slot);
        let (modifiers, stacks) = (context.program.modifiers.iter(), row.get(STACKS.at(slot)));
        for (position, modifier) in modifiers.enumerate().filter(|it| it.1.rank == attribute.rank) {
            let magnitude = magnitude(rules, context, position);
            match modifier.operation {
                Operation::Add => added += magnitude * f64::from(stacks),
                Operation::Percent => percent += magnitude * f64::from(stacks),
                Operation::Multiply => factor *= compounded(magnitude, stacks),
                Operation::Set => set = Some(magnitude),
            }
        }
    }
    set.unwrap_or((base + added) * (1.0 + percent / 100.0) * factor)
}

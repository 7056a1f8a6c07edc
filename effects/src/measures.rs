//! What `stacks`, `remaining`, `shield` and `pending` read of some instances.

use abilium_core::formula::Measure;
use abilium_core::{EffectId, Id, StableId, Time};
use abilium_storage::field::{EFFECT, SOURCE};
use abilium_storage::{Key, Row};

use crate::context::Context;
use crate::inputs::{Inputs, with_registers};
use crate::programs::{Amount, InstantProgram, Step};
use crate::pulse::share_of;
use crate::rules::Rules;

/// Of the entity's instances of an effect, or of those of them that came from one source.
pub(crate) fn of_instances(
    rules: &Rules,
    row: Row<'_>,
    (measure, effect, from): (Measure, EffectId, Option<StableId>),
    now: Time,
) -> f64 {
    let is_chosen = |slot: &usize| {
        usize::from(row.get(EFFECT.at(*slot))) == effect.index()
            && from.is_none_or(|source| row.get(SOURCE.at(*slot)) == source)
    };
    let slots =
        row.slots_with(from.map_or(Key::effect(effect.index()), Key::source)).filter(is_chosen);
    slots.map(|slot| Context::of(rules, row, slot)).fold(0.0, |total: f64, it| match measure {
        Measure::Stacks => total + f64::from(it.stacks()),
        Measure::Remaining => {
            total.max(it.program.clock.now(now).until(it.ends()).min(Time::LONGEST).seconds())
        }
        Measure::Shield => total + it.pool().unwrap_or(0.0),
        Measure::Pending => total + pending(rules, it),
    })
}

/// The damage of an instance's pulses to come, before `taken`.
fn pending(rules: &Rules, context: Context<'_>) -> f64 {
    let (Some(pulse), instance) = (&context.program.pulse, context.row.instance(context.slot))
    else {
        return 0.0;
    };
    let pulses_by = |end: Time| match (end - instance.next_pulse).ticks() {
        ..0 => 0.0,
        span => (span / instance.period.ticks() + 1) as f64,
    };
    let part_at = |end: Time| {
        let (whole, period) = (pulses_by(end) as i64, instance.period);
        let passed = end - instance.next_pulse - Time::from_ticks(period.ticks() * (whole - 1));
        let share = || share_of(passed, period, i64::from(instance.periods) + whole);
        context.program.has_partial_pulse.then(share).flatten().unwrap_or(0.0)
    };
    if context.program.has_separate_stacks {
        // Only the stacks that last to the end have the partial pulse.
        let pulses = |end| pulses_by(end) + if end == context.ends() { part_at(end) } else { 0.0 };
        let stacks = context.separate_stacks();
        return stacks
            .map(|it| damage_of(rules, pulse, |to| it.recall(to)) * pulses(it.ends()))
            .sum();
    }
    let pulses = match context.duration() {
        Some(each) => {
            let end_of = |later: u16| instance.expires + each.times(later.into());
            let whole: f64 = (0..instance.stacks).map(|later| pulses_by(end_of(later))).sum();
            whole + part_at(end_of(instance.stacks.saturating_sub(1)))
        }
        None => {
            (pulses_by(instance.expires) + part_at(instance.expires)) * f64::from(instance.stacks)
        }
    };
    damage_of(rules, pulse, |to| context.recall(to)) * pulses
}

/// That of one stack in one pulse; 0 if the pulse would be skipped or refused.
fn damage_of(rules: &Rules, pulse: &InstantProgram, recall: impl Fn(&mut [f64])) -> f64 {
    with_registers(pulse.registers, |registers| {
        recall(registers);
        let run =
            |code, registers: &mut [f64]| Inputs::NONE.run_on(rules, code, None, registers).is_ok();
        let holds = pulse
            .guard
            .as_ref()
            .is_none_or(|it| run(&it.code, registers) && registers[it.holds] != 0.0);
        if !(holds && run(&pulse.code, registers)) {
            return 0.0;
        }
        let parts = pulse.steps.iter().flat_map(|step| match step {
            Step::Damage(whole) => std::slice::from_ref(whole),
            Step::Parts(parts) => parts,
            _ => &[],
        });
        parts.fold(0.0, |sum, part| match part.amount {
            Amount::Constant(amount) => sum + amount.max(0.0),
            Amount::Register(register) => sum + registers[register].max(0.0),
        })
    })
}

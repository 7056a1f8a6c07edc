//! Entries, triggers and intercepts.

use std::ops::Range;

use abilium_core::catalog::{Entry, Persistent, Trigger, TriggerTime};
use abilium_core::compile::{Inputs, entry_formulas};
use abilium_core::formula::{Formula, Input, TagContext};
use abilium_core::{Affects, Catalog, EffectId, ParameterId};

use super::assembler::{AreaProgram, Assembler, Expression, Guard};
use super::code::Code;

/// What an entry's formulas come to are its **terms**: these four, and then the values of `with`.
pub(crate) mod term {
    pub const TIMES: usize = 0;
    pub const STACKS: usize = 1;
    pub const RADIUS: usize = 2;
    pub const MAX_TARGETS: usize = 3;
    pub const WITH: usize = 4;
}

pub struct EntryProgram {
    pub(crate) effect: EffectId,
    pub(crate) optional: bool,
    pub(crate) skips_the_dead: bool,
    pub(crate) to_source: bool,
    /// Whom its area reaches, if it has one.
    pub(crate) area: Option<Affects>,
    /// Whether its effect has `max_holders`, and so can touch others than its recipient.
    pub(crate) displaces: bool,
    /// Whether it is no more than an effect on its recipient.
    pub(crate) is_plain: bool,
    /// This and the code start with the `let` values of whatever names it in their registers.
    pub(crate) guard: Option<Box<Guard>>,
    pub(crate) code: Code,
    pub(crate) terms: Range<usize>,
    pub(crate) with: Box<[ParameterId]>,
}

impl EntryProgram {
    pub(crate) fn of(catalog: &Catalog, entry: &Entry) -> Self {
        let Entry {
            effect,
            optional,
            skips_the_dead,
            to_source,
            ref when,
            ref with,
            ref stacks,
            ref times,
            ref area,
            affects,
            context,
            lets,
        } = *entry;
        let mut assembler = Assembler::new(catalog).within(context);
        (0..lets).for_each(|_| _ = assembler.reserve());
        let (guard, one) = (assembler.guard(when.as_ref()), &Formula::Constant(1.0));
        let counts = [times, stacks].map(|it| it.as_ref().unwrap_or(one));
        let extent = area.as_ref().map_or([one; 2], |area| area.formulas());
        let terms =
            assembler.outputs(counts.into_iter().chain(extent).chain(with.iter().map(|it| &it.1)));
        let stacking = catalog[effect].persistent().and_then(|it| it.stacking.as_ref());
        let displaces = stacking.is_some_and(|rule| rule.max_holders.is_some());
        Self {
            effect,
            optional,
            skips_the_dead,
            to_source,
            area: area.as_ref().map(|_| affects),
            displaces,
            is_plain: entry.is_plain() && !displaces,
            guard,
            code: assembler.finish(),
            terms,
            with: with.iter().map(|it| it.0).collect(),
        }
    }
}

pub(crate) struct TriggerProgram {
    pub when: Option<Expression>,
    pub chance: Option<Expression>,
    pub cooldown: Option<Expression>,
    pub amount: Option<Expression>,
    pub area: Option<AreaProgram>,
    /// Which of the instance's times says when it is ready, and which when it last rolled.
    pub ready: Option<usize>,
    pub rolled: Option<usize>,
    /// All that these formulas and those of its entries read, apart from its area.
    pub inputs: Box<[Input]>,
    /// Whether it is decided only as its cause settles. This and the next hold for all the effect's
    /// triggers on one occasion or for none, since they share the stack that they consume.
    pub waits: bool,
    pub reads_other: bool,
}

impl TriggerProgram {
    pub(super) fn all_of(catalog: &Catalog, effect: &Persistent) -> Box<[Self]> {
        let mut all: Box<[_]> =
            (0..effect.triggers.len()).map(|at| Self::of(catalog, effect, at)).collect();
        for (position, trigger) in effect.triggers.iter().enumerate() {
            let alike = || {
                all.iter().zip(&effect.triggers).filter(|it| it.1.on == trigger.on).map(|it| it.0)
            };
            let shared = (alike().any(|it| it.waits), alike().any(|it| it.reads_other));
            (all[position].waits, all[position].reads_other) = shared;
        }
        all
    }

    fn of(catalog: &Catalog, effect: &Persistent, position: usize) -> Self {
        let trigger = &effect.triggers[position];
        // The mechanics read these as they stand.
        let Trigger {
            tags: _,
            attribute: _,
            types: _,
            consume: _,
            to: _,
            by_source: _,
            affects: _,
            on,
            when,
            chance,
            cooldown,
            amount,
            apply,
            area,
        } = trigger;
        let context = if on.is_intercepted() { TagContext::INCOMING } else { effect.context };
        let [when, chance, cooldown, amount] = [when, chance, cooldown, amount]
            .map(|formula| formula.as_ref().map(|it| Expression::within(catalog, it, context)));
        let formulas = || {
            trigger.formulas().map(|it| (it, Some(context))).chain(entry_formulas(&catalog[*apply]))
        };
        let inputs: Box<[_]> = Inputs::placed(catalog, formulas()).list.into();
        let time = |wanted| effect.trigger_times.iter().position(|time| *time == wanted);
        Self {
            when,
            chance,
            cooldown,
            amount,
            area: area.as_ref().map(|area| AreaProgram::of(catalog, area, context)),
            ready: time(TriggerTime::Ready(position)),
            rolled: time(TriggerTime::Rolled(position)),
            waits: formulas().any(|(formula, _)| formula.constant().is_none()),
            reads_other: inputs.iter().any(|input| input.needs_target()),
            inputs,
        }
    }
}

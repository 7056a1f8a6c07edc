//! Entries, triggers and intercepts.

use std::ops::Range;

use abilium_core::catalog::{Entry, Persistent, Recipient, Trigger, TriggerTime};
use abilium_core::compile::{Inputs, entry_formulas};
use abilium_core::formula::{Formula, Input, TagContext};
use abilium_core::{Affects, Catalog, EffectId, ParameterId};

use super::area::{AreaProgram, Choice};
use super::assembler::{Assembler, Expression, Guard};
use super::code::Code;

/// What an entry's formulas come to are its **terms**: these four, then the values of `with`, and then
/// the `let` values if its area has to read them.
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
    pub(crate) to: Recipient,
    /// Whom its area reaches, if it has one.
    pub(crate) area: Option<(Affects, Choice)>,
    /// Whether its effect has `max_holders` or `summon`, and so touches others than its recipient.
    pub(crate) touches_others: bool,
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
            to,
            ref when,
            ref with,
            ref stacks,
            ref times,
            ref area,
            affects,
            context,
            lets,
        } = *entry;
        let mut assembler = Assembler::new(catalog).within(context).after_lets(lets);
        let (guard, one) = (assembler.guard(when.as_ref()), &Formula::Constant(1.0));
        let counts = [times, stacks].map(|it| it.as_ref().unwrap_or(one));
        let extent = area.as_ref().map_or([one; 2], |area| area.formulas());
        let kept: Vec<_> = (0..lets as u8)
            .map(Formula::Local)
            .filter(|_| entry.choices().next().is_some())
            .collect();
        let terms =
            counts.into_iter().chain(extent).chain(with.iter().map(|it| &it.1)).chain(&kept);
        let terms = assembler.outputs(terms);
        let stacking = catalog[effect].persistent().and_then(|it| it.stacking.as_ref());
        let touches_others = stacking.is_some_and(|rule| rule.max_holders.is_some())
            || catalog[effect].summon().is_some();
        Self {
            effect,
            optional,
            skips_the_dead,
            to,
            area: area
                .as_ref()
                .map(|it| (affects, Choice::of(catalog, it, (entry.choice_context(), lets)))),
            touches_others,
            is_plain: entry.is_plain() && !touches_others,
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
    /// Whether it is decided only as its cause settles. This and the next two hold for all the effect's
    /// triggers on one occasion or for none, since they share the stack that they consume.
    pub waits: bool,
    pub reads_other: bool,
    pub reads_owner: bool,
}

impl TriggerProgram {
    pub(super) fn all_of(catalog: &Catalog, effect: &Persistent) -> Box<[Self]> {
        let mut all: Box<[_]> =
            (0..effect.triggers.len()).map(|at| Self::of(catalog, effect, at)).collect();
        for (position, trigger) in effect.triggers.iter().enumerate() {
            let alike = || {
                all.iter().zip(&effect.triggers).filter(|it| it.1.on == trigger.on).map(|it| it.0)
            };
            let shared = (
                alike().any(|it| it.waits),
                alike().any(|it| it.reads_other),
                alike().any(|it| it.reads_owner),
            );
            let it = &mut all[position];
            (it.waits, it.reads_other, it.reads_owner) = shared;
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
            reads_owner: inputs.iter().any(|input| matches!(input, Input::Owner(..))),
            inputs,
        }
    }
}

//! Persistent effects: what an application works out, and what an instance does later.

use std::ops::Range;

use abilium_core::catalog::{
    Clock, Cost, EntryList, Expiry, Modifier, Operation, Persistent, TagQuery,
};
use abilium_core::formula::{Fact, Formula, Input};
use abilium_core::{AttributeId, EffectId, Id, ParameterId, Subject, TagId, Time};
use abilium_storage::{Flags, FragmentSet, Key, Keys};

use super::area::AreaProgram;
use super::assembler::{Amount, Assembler, Expression, Guard};
use super::attribute::followed_by;
use super::code::{Code, Reads};
use super::instant::{InstantProgram, Lowered, Told, told};
use super::reaction::TriggerProgram;

/// A duration in seconds as a span, if that is positive.
#[inline(always)]
pub fn duration_from(seconds: f64) -> Option<Time> {
    Some(Time::from_seconds(seconds).min(Time::LONGEST)).filter(|time| *time > Time::ZERO)
}

/// A period in seconds as a span, if that is positive. It is rounded down, so that a duration of so
/// many periods has room for them all.
#[inline(always)]
pub fn period_from(seconds: f64) -> Option<Time> {
    let (ticks, exact) = (duration_from(seconds)?.ticks(), seconds * Time::TICKS_PER_SECOND as f64);
    let is_over = ticks > 1 && ticks as f64 > exact * (1.0 + 1e-14);
    Some(Time::from_ticks(ticks - i64::from(is_over)))
}

/// How seconds become a span: [`duration_from`] or [`period_from`].
pub type ToSpan = fn(f64) -> Option<Time>;

/// A duration or a period.
#[derive(Clone, Copy)]
pub(crate) enum Span {
    Fixed(Time),
    /// In seconds.
    Register(usize),
}

impl Span {
    fn of(
        assembler: &mut Assembler<'_>,
        formula: Option<&Formula>,
        (to_span, clock): (ToSpan, Clock),
    ) -> Self {
        let Some(formula) = formula else { return Self::Fixed(Time::FOREVER) };
        let fixed = formula
            .constant()
            .filter(|it| it.is_finite())
            .and_then(to_span)
            .map(|it| clock.whole(it));
        fixed.map_or_else(|| Self::Register(assembler.outputs([formula]).start), Self::Fixed)
    }
}

/// Where each part of an instance's [context](crate::context) starts.
#[derive(Clone, Copy, Default)]
pub(crate) struct ContextLayout {
    pub captures: u8,
    pub pool: u8,
    pub duration: u8,
    pub length: u8,
    pub triggers: u8,
    pub origin: u8,
}

impl ContextLayout {
    fn of(effect: &Persistent) -> Self {
        let captures = effect.modifiers.len() as u8;
        let pool = captures + effect.captures.len() as u8;
        let duration = pool + u8::from(effect.absorb.is_some());
        let length = duration
            + u8::from(effect.stacking.as_ref().is_some_and(|rule| rule.expiry == Expiry::One));
        let triggers = length + u8::from(effect.keeps_length());
        let origin = triggers + effect.trigger_times.len() as u8;
        Self { captures, pool, duration, length, triggers, origin }
    }
}

pub(crate) struct ModifierProgram {
    /// That of its attribute.
    pub rank: u16,
    pub operation: Operation,
    /// What an instance stores; 0 for a live one.
    pub fixed: Amount,
    /// It starts with the instance's memory in its registers.
    pub live: Option<Expression>,
    pub follows_all: bool,
    pub for_tags: Box<[TagQuery]>,
}

/// A number that is the same for all of an effect's instances, or that each has among its captures.
#[derive(Clone, Copy)]
pub(crate) enum Kept {
    Constant(f64),
    Capture(usize),
}

impl Kept {
    fn of(effect: &Persistent, fact: Fact, formula: Option<&Formula>) -> Self {
        let position = effect.captures.iter().position(|input| *input == Input::Fact(fact));
        position.map_or(
            Self::Constant(formula.and_then(Formula::constant).unwrap_or(1.0)),
            Self::Capture,
        )
    }
}

/// It starts with the instance's memory in its registers.
pub(crate) struct UpkeepProgram {
    pub code: Code,
    pub costs: Box<[(AttributeId, Amount)]>,
}

pub struct PersistentProgram {
    pub(crate) id: EffectId,
    /// What an instance adds to its holder's flags.
    pub(crate) flags: Flags,
    pub(crate) layout: ContextLayout,
    pub(crate) is_live: bool,
    pub(crate) clock: Clock,
    pub(crate) has_partial_pulse: bool,
    /// It starts with the instance's memory in its registers.
    pub(crate) live_period: Option<Expression>,
    pub(crate) has_separate_stacks: bool,
    pub(crate) guard: Option<Box<Guard>>,
    /// Works out everything that an application fixes, and that the guard has not.
    pub(crate) code: Code,
    pub(crate) lets: Range<usize>,
    pub(crate) duration: Span,
    pub(crate) period: Span,
    pub(crate) modifiers: Box<[ModifierProgram]>,
    /// Each attribute that a live modifier reads, with the rank of the one that it modifies.
    pub(crate) follows: Box<[(AttributeId, u16)]>,
    pub(crate) pool: Amount,
    pub(crate) captures: Range<usize>,
    /// An instance's **memory** is its captures, and then its values of these.
    pub(crate) later_parameters: Box<[ParameterId]>,
    pub(crate) upkeep: Option<UpkeepProgram>,
    pub(crate) aura: Option<Box<AreaProgram>>,
    pub(crate) triggers: Box<[TriggerProgram]>,
    /// The captures that its reactions may read, each with its position.
    pub(crate) for_reactions: Box<[(Input, usize)]>,
    pub(crate) most_stacks: Kept,
    pub(crate) strength: Kept,
    /// Under `max_holders`, the position of the capture that orders a source's instances.
    pub(crate) turn: Option<usize>,
    pub(crate) then: EntryList,
    pub(crate) told: Told,
    /// It starts with the instance's memory in its registers.
    pub(crate) pulse: Option<InstantProgram>,
}

impl PersistentProgram {
    /// Also gives the fragments that a recipient needs, and what an application touches.
    pub(super) fn of(
        lowered: &Lowered<'_>,
        effect: &Persistent,
        is_heard: bool,
        hears_pulses: bool,
    ) -> (Self, FragmentSet, Reads) {
        // The mechanics read these as they stand.
        let Persistent {
            tags: _,
            cleanse: _,
            pulse_on_apply: _,
            pause_depth: _,
            survives_death: _,
            on_max: _,
            on_expire: _,
            on_end: _,
            trigger_times: _,
            can_be_timed: _,
            can_be_moved: _,
            live_period,
            partial_pulse,
            clock,
            stacking,
            when,
            then,
            context,
            id,
            lets,
            duration,
            period,
            pulse,
            live_pulse,
            modifiers,
            grant_tags,
            grant_abilities,
            immunity,
            paused_by,
            exclusive,
            triggers,
            aura,
            absorb,
            upkeep,
            captures,
            later_parameters,
        } = effect;
        let catalog = lowered.catalog;
        let mut needs = FragmentSet::EFFECTS;
        needs.set(FragmentSet::TAGS, !grant_tags.is_empty());
        needs.set(FragmentSet::ABILITIES, !grant_abilities.is_empty());

        let reads_source = captures.iter().any(|input| input.subject() == Some(Subject::Source));
        let mut flags: Flags = triggers.iter().map(|it| Flags::triggered_by(it.on)).collect();
        flags.set(Flags::HEARS_PULSES, hears_pulses);
        flags.set(Flags::GRANTS_TAGS, !grant_tags.is_empty());
        flags.set(Flags::ABSORBS, absorb.is_some());
        flags.set(Flags::IMMUNITY, !immunity.is_empty());
        flags.set(Flags::PAUSABLE, !paused_by.is_empty() || exclusive.is_some());
        flags.set(Flags::READS_SOURCE, (*live_pulse || live_period.is_some()) && reads_source);
        flags.set(Flags::FOLLOWS_ALL, modifiers.iter().any(|it| it.follows_all));
        let turn = captures.iter().position(|input| *input == Input::Fact(Fact::Turn));
        flags.set(Flags::IS_LIMITED, turn.is_some());

        let (mut assembler, mut reads) =
            (Assembler::new(catalog).within(*context), Reads::default());
        let registers = assembler.outputs(lets.iter().map(|it| &it.formula));
        let (own_told, lets) = (told(catalog, lets, registers.start), registers);
        let guard = assembler.guard(when.as_ref());
        let [duration, period] = [(duration, duration_from as ToSpan), (period, period_from)]
            .map(|(it, to_span)| Span::of(&mut assembler, it.as_ref(), (to_span, *clock)));
        let follows = (modifiers.iter().filter(|modifier| modifier.live))
            .flat_map(|modifier| {
                let rank = catalog[modifier.attribute].rank;
                followed_by(&modifier.magnitude).into_iter().map(move |read| (read, rank))
            })
            .collect();
        let modifiers = modifiers.iter().map(|modifier| {
            let Modifier { attribute, operation, ref magnitude, live, follows_all, ref for_tags } =
                *modifier;
            let modified = &lowered.attributes[attribute.index()];
            needs |= modified.domain;
            reads.target |= modified.lines;
            let is_followed = &|input| modifier.follows(input);
            let fixed = if live { Amount::Constant(0.0) } else { assembler.amount(magnitude) };
            let live =
                live.then(|| Assembler::later(catalog, effect, is_followed).expression(magnitude));
            ModifierProgram {
                rank: modified.rank,
                operation,
                fixed,
                live,
                follows_all,
                for_tags: for_tags[..].into(),
            }
        });
        let modifiers = modifiers.collect();
        let pool = absorb.as_ref().map_or(Amount::Constant(0.0), |it| assembler.amount(&it.amount));
        let (strength, most) =
            (exclusive.as_ref().map(|it| &it.strength), stacking.as_ref().map(|it| &it.max));
        let captured = lower_captures(&mut assembler, effect, [strength, most]);
        // Reading them now refuses an application that lacks one.
        assembler.copies(later_parameters.iter().map(|name| Input::Parameter(*name)));
        let code = assembler.finish();

        let is_live = &|input: Input| *live_pulse && input.subject() == Some(Subject::Target);
        let periodic = || Assembler::later(catalog, effect, is_live).within(*context);
        let upkeep = (!upkeep.is_empty()).then(|| {
            let mut assembler = periodic();
            let lower = |Cost { attribute, amount }: &Cost| (*attribute, assembler.amount(amount));
            let costs = upkeep.iter().map(lower).collect();
            UpkeepProgram { code: assembler.finish(), costs }
        });
        let pulse = pulse.as_ref().map(|pulse| {
            let mut assembler = periodic();
            assembler.stores_constants = effect.has_separate_stacks();
            let mut program = InstantProgram::of(lowered, assembler, pulse, is_heard);
            // Its own come first, and so hide these.
            let capture = |at| captures.iter().position(|it| *it == Input::OuterLet(at as u8));
            let outer =
                own_told.iter().filter_map(|&(name, register)| Some((name, capture(register)?)));
            program.told = program.told.iter().copied().chain(outer).collect();
            program
        });
        let reacts = !triggers.is_empty() || effect.reactions().any(|(list, _)| !list.is_empty());
        let is_for_reactions =
            |input: Input| input.is_of_source_alone() || matches!(input, Input::OuterLet(_));
        let for_reactions =
            captures.iter().copied().zip(0..).filter(|it| reacts && is_for_reactions(it.0));
        let reads = reads | code.reads;
        let program = Self {
            id: *id,
            flags,
            layout: ContextLayout::of(effect),
            is_live: *live_pulse,
            clock: *clock,
            has_partial_pulse: *partial_pulse,
            live_period: live_period.as_ref().map(|it| {
                Assembler::later(catalog, effect, &|it| it.subject() == Some(Subject::Target))
                    .within(*context)
                    .expression(it)
            }),
            code,
            lets,
            duration,
            period,
            modifiers,
            follows,
            pool,
            captures: captured,
            later_parameters: later_parameters.as_slice().into(),
            upkeep,
            aura: aura.as_ref().map(|it| Box::new(AreaProgram::of(catalog, &it.area, *context))),
            has_separate_stacks: effect.has_separate_stacks(),
            guard,
            triggers: TriggerProgram::all_of(catalog, effect),
            for_reactions: for_reactions.collect(),
            most_stacks: Kept::of(effect, Fact::MostStacks, most),
            strength: Kept::of(effect, Fact::Strength, strength),
            turn,
            then: *then,
            told: own_told,
            pulse,
        };
        (program, needs, reads)
    }

    /// The ranks of the attributes that it modifies. One may come more than once.
    #[inline(always)]
    pub(crate) fn modifies(&self) -> impl Iterator<Item = u16> {
        self.modifiers.iter().map(|modifier| modifier.rank)
    }

    /// What finds its instances among many.
    pub(crate) fn keys(&self, effect: &Persistent) -> Keys {
        let (mut keys, alone) = (Keys::default(), |tag: &TagId| tag.index()..=tag.index());
        keys.extend([Key::flags(self.flags), Key::tagged(effect.tags.iter().map(alone))]);
        keys.extend(effect.grant_tags.iter().map(alone).map(Key::granting));
        keys.extend(self.modifies().map(Key::modifying));
        keys.extend(effect.grant_abilities.first().map(|_| Key::GRANTS_ABILITIES));
        keys.extend(self.follows.first().map(|_| Key::HAS_LIVE_MODIFIERS));
        keys
    }
}

/// Works each of the effect's captures out into the next register.
fn lower_captures(
    assembler: &mut Assembler<'_>,
    effect: &Persistent,
    [strength, most]: [Option<&Formula>; 2],
) -> Range<usize> {
    let start = assembler.outputs([]).start;
    for &input in &effect.captures {
        let authored = match input {
            Input::Fact(Fact::Strength) => strength,
            Input::Fact(Fact::MostStacks) => most,
            _ => None,
        };
        let formula = match input {
            Input::OuterLet(position) => Formula::Local(position),
            Input::Fact(Fact::Turn) => Formula::Constant(0.0),
            _ => Formula::Input(input),
        };
        // A capture already has the context that will read it.
        assembler.context = authored.map(|_| effect.context);
        assembler.outputs([authored.unwrap_or(&formula)]);
    }
    start..start + effect.captures.len()
}

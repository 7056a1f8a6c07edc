//! Persistent effects: what an application works out, and what an instance does later.

use std::ops::Range;

use abilium_core::catalog::{Aura, Cost, Modifier, Operation, Persistent};
use abilium_core::formula::{Formula, Input};
use abilium_core::{AttributeId, EffectId, Id, ParameterId, Subject, TagId, Time};
use abilium_storage::{Flags, FragmentSet, Key, Keys};

use super::assembler::{Amount, Assembler, Expression};
use super::attribute::followed_by;
use super::code::{Code, Reads};
use super::instant::{InstantProgram, Lowered};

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
    fn of(assembler: &mut Assembler<'_>, formula: Option<&Formula>, to_span: ToSpan) -> Self {
        let Some(formula) = formula else { return Self::Fixed(Time::FOREVER) };
        let fixed = formula.constant().filter(|it| it.is_finite()).and_then(to_span);
        fixed.map_or_else(|| Self::Register(assembler.outputs([formula]).start), Self::Fixed)
    }
}

/// Where each part of an instance's [context](crate::context) starts.
#[derive(Clone, Copy, Default)]
pub(crate) struct ContextLayout {
    pub captures: u8,
    pub pool: u8,
    pub duration: u8,
    pub triggers: u8,
    pub origin: u8,
}

impl ContextLayout {
    fn of(effect: &Persistent) -> Self {
        let timed_triggers = effect.triggers.iter().any(|trigger| trigger.cooldown > Time::ZERO);
        let captures = effect.modifiers.len() as u8;
        let pool = captures + effect.captures.len() as u8;
        let duration = pool + u8::from(effect.absorb.is_some());
        let triggers =
            duration + u8::from(effect.stacking.is_some_and(|rule| rule.expires_one_by_one));
        let origin = triggers + if timed_triggers { effect.triggers.len() as u8 } else { 0 };
        Self { captures, pool, duration, triggers, origin }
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
    /// Works out everything that an application fixes.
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
    pub(crate) aura: Option<Aura>,
    /// It starts with the instance's memory in its registers.
    pub(crate) pulse: Option<InstantProgram>,
}

impl PersistentProgram {
    /// Also gives the fragments that a recipient needs, and what an application touches.
    pub(super) fn of(
        lowered: &Lowered<'_>,
        effect: &Persistent,
        is_heard: impl Fn(&[TagId]) -> bool,
        hears_pulses: bool,
    ) -> (Self, FragmentSet, Reads) {
        // The mechanics read these as they stand.
        let Persistent {
            tags: _,
            cleanse: _,
            pulse_on_apply: _,
            pause_depth: _,
            stacking: _,
            survives_death: _,
            on_max: _,
            on_expire: _,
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
        flags.set(Flags::READS_SOURCE, *live_pulse && reads_source);

        let (mut assembler, mut reads) = (Assembler::new(catalog), Reads::default());
        let lets = assembler.outputs(lets.iter().map(|it| &it.formula));
        let [duration, period] = [(duration, duration_from as ToSpan), (period, period_from)]
            .map(|(it, to_span)| Span::of(&mut assembler, it.as_ref(), to_span));
        let follows = (modifiers.iter().filter(|modifier| modifier.live))
            .flat_map(|modifier| {
                let rank = catalog[modifier.attribute].rank;
                followed_by(&modifier.magnitude).into_iter().map(move |read| (read, rank))
            })
            .collect();
        let modifiers = modifiers.iter().map(|modifier| {
            let Modifier { attribute, operation, ref magnitude, live } = *modifier;
            let modified = &lowered.attributes[attribute.index()];
            needs |= modified.domain;
            reads.target |= modified.lines;
            let is_followed = |input| matches!(input, Input::Attribute(Subject::Target, _));
            let fixed = if live { Amount::Constant(0.0) } else { assembler.amount(magnitude) };
            let live =
                live.then(|| Assembler::later(catalog, effect, is_followed).expression(magnitude));
            ModifierProgram { rank: modified.rank, operation, fixed, live }
        });
        let modifiers = modifiers.collect();
        let pool = absorb.as_ref().map_or(Amount::Constant(0.0), |it| assembler.amount(&it.amount));
        let captured = captures.iter().map(|input| match *input {
            Input::OuterLet(position) => Formula::Local(position),
            input => Formula::Input(input),
        });
        let captures = assembler.outputs(&captured.collect::<Vec<_>>());
        // Reading them now refuses an application that lacks one.
        assembler.copies(later_parameters.iter().map(|name| Input::Parameter(*name)));
        let code = assembler.finish();

        let is_live: fn(Input) -> bool =
            if *live_pulse { |input| input.subject() == Some(Subject::Target) } else { |_| false };
        let periodic = || Assembler::later(catalog, effect, is_live);
        let upkeep = (!upkeep.is_empty()).then(|| {
            let mut assembler = periodic();
            let lower = |Cost { attribute, amount }: &Cost| (*attribute, assembler.amount(amount));
            let costs = upkeep.iter().map(lower).collect();
            UpkeepProgram { code: assembler.finish(), costs }
        });
        let pulse = pulse
            .as_ref()
            .map(|it| InstantProgram::of(lowered, periodic(), it, is_heard(&it.tags)));

        let reads = reads | code.reads;
        let program = Self {
            id: *id,
            flags,
            layout: ContextLayout::of(effect),
            is_live: *live_pulse,
            code,
            lets,
            duration,
            period,
            modifiers,
            follows,
            pool,
            captures,
            later_parameters: later_parameters.as_slice().into(),
            upkeep,
            aura: *aura,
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

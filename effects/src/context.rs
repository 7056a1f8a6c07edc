//! What an instance remembers, as a run of words.
//!
//! In order: a magnitude for each modifier, the captures, the shield's pool, the duration (if stacks
//! expire one by one), its whole length (if that varies), the times of its triggers, the origin, the parameters, and its
//! [separate stacks](Stack). All but the last three have a size that the effect fixes.

use abilium_core::{EffectId, Id, ParameterId, Position, Short, Time, limits, rounding};
use abilium_storage::field::{EXPIRES, INSTANCE_ABILITY, MARKS, PARAMETER_COUNT, SOURCE, STACKS};
use abilium_storage::{Marks, Row};
use arrayvec::ArrayVec;

use crate::inputs::{Circumstances, Inputs, Parameters, Surroundings};
use crate::programs::{Kept, PersistentProgram, Span};
use crate::rules::Rules;

const ORIGIN_WORDS: usize = 2;
const MOST_WORDS: usize = limits::MODIFIERS
    + limits::CAPTURES
    + 3
    + 4 * limits::TRIGGERS
    + ORIGIN_WORDS
    + 2 * limits::PARAMETERS;

/// An instance's context without its separate stacks, as it is being put together.
pub type Words = ArrayVec<u64, MOST_WORDS>;

/// What follows the magnitudes and captures in a context.
pub struct Tail<'a> {
    pub pool: f64,
    pub duration: Time,
    pub length: Time,
    pub origin: Option<Position>,
    /// No more than [`limits::PARAMETERS`].
    pub parameters: &'a Parameters,
}

impl Tail<'_> {
    /// Completes `words`, which hold the effect's magnitudes and captures. `time` gives each of its
    /// `trigger_times`, by position.
    #[inline]
    pub fn append_to(
        &self,
        words: &mut Words,
        rules: &Rules,
        effect: EffectId,
        mut time: impl FnMut(usize) -> Time,
    ) {
        let layout = rules.effect(effect).persistent().map(|it| it.layout).unwrap_or_default();
        if layout.duration > layout.pool {
            words.push(self.pool.to_bits());
        }
        if layout.length > layout.duration {
            words.push(self.duration.ticks() as u64);
        }
        if layout.triggers > layout.length {
            words.push(self.length.ticks() as u64);
        }
        for position in 0..usize::from(layout.origin - layout.triggers) {
            words.push(time(position).ticks() as u64);
        }
        if let Some(origin) = self.origin {
            words.extend(position_words(origin));
        }
        for (name, value) in self.parameters {
            words.extend([name.index() as u64, value.to_bits()]);
        }
    }
}

pub fn position_words(position: Position) -> [u64; ORIGIN_WORDS] {
    let [x, y, z] = position.to_array().map(|coordinate| u64::from(coordinate.to_bits()));
    [x << 32 | y, z]
}

pub fn position_from([xy, z]: [u64; ORIGIN_WORDS]) -> Position {
    [xy >> 32, xy, z].map(|bits| f32::from_bits(bits as u32)).into()
}

/// Reads the context of the instance in a slot. It holds until the instances next change.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub(crate) program: &'a PersistentProgram,
    pub(crate) row: Row<'a>,
    pub(crate) slot: usize,
}

impl<'a> Context<'a> {
    #[inline(always)]
    pub fn of(rules: &'a Rules, row: Row<'a>, slot: usize) -> Self {
        Self { program: rules.program_at(row, slot), row, slot }
    }

    #[inline(always)]
    fn word(&self, start: u8, offset: usize) -> u64 {
        self.row.context_word(self.slot, usize::from(start) + offset)
    }

    /// Puts the instance's memory in the first registers: its captures, then the parameters that it reads.
    #[inline(always)]
    pub(crate) fn recall(&self, registers: &mut [f64]) {
        let (captures, parameters) = registers.split_at_mut(self.program.captures.len());
        captures.iter_mut().enumerate().for_each(|(at, value)| *value = self.capture(at));
        for (value, name) in parameters.iter_mut().zip(&self.program.later_parameters) {
            *value = self.parameter(*name).unwrap_or(f64::NAN);
        }
    }

    /// The fixed magnitude of the effect's modifier at `position`; 0 for a live one.
    #[inline(always)]
    pub fn magnitude(&self, position: usize) -> f64 {
        f64::from_bits(self.word(0, position))
    }

    /// The value of the effect's capture at `position`.
    #[inline(always)]
    pub fn capture(&self, position: usize) -> f64 {
        f64::from_bits(self.word(self.program.layout.captures, position))
    }

    /// What is left of the shield, if the effect has one.
    pub fn pool(&self) -> Option<f64> {
        (self.program.layout.duration > self.program.layout.pool)
            .then(|| f64::from_bits(self.word(self.program.layout.pool, 0)))
    }

    /// The duration that each stack lasts, if they expire one by one.
    pub fn duration(&self) -> Option<Time> {
        (self.program.layout.length > self.program.layout.duration)
            .then(|| Time::from_ticks(self.word(self.program.layout.duration, 0) as i64))
    }

    /// Its whole length, if it has to keep that.
    pub fn kept_length(&self) -> Option<Time> {
        (self.program.layout.triggers > self.program.layout.length)
            .then(|| Time::from_ticks(self.word(self.program.layout.length, 0) as i64))
    }

    /// How long it had to go when it was last started or renewed, or else the most since then.
    pub fn length(&self) -> Time {
        self.kept_length().unwrap_or(self.program.fixed_duration())
    }

    /// The one of the effect's `trigger_times` at this position.
    #[inline]
    pub fn trigger_time(&self, position: usize) -> Time {
        Time::from_ticks(self.word(self.program.layout.triggers, position) as i64)
    }

    #[inline(always)]
    pub(crate) fn kept(&self, number: Kept) -> f64 {
        match number {
            Kept::Constant(value) => value,
            Kept::Capture(position) => self.capture(position),
        }
    }

    #[inline(always)]
    pub fn stacks(&self) -> u16 {
        self.row.get(STACKS.at(self.slot))
    }

    /// Its `stacking.max`. It may have more, from before that was lowered.
    pub fn most_stacks(&self) -> u16 {
        self.program.most_stacks_of(self.kept(self.program.most_stacks))
    }

    /// When its time runs out; with separate stacks, that of the last to end.
    #[inline(always)]
    pub fn ends(&self) -> Time {
        if self.program.has_separate_stacks {
            std::hint::cold_path();
            return self.separate_stacks().map(Stack::ends).max().unwrap_or_default();
        }
        self.row.get(EXPIRES.at(self.slot))
    }

    #[inline(always)]
    pub(crate) fn circumstances(&self) -> &'static Circumstances<'static> {
        let is_reaction = self.row.get(MARKS.at(self.slot)).contains(Marks::IS_REACTION);
        if is_reaction { &Circumstances::REACTION } else { &Circumstances::PLAIN }
    }

    /// What its later formulas read, apart from its memory and its holder.
    #[inline(always)]
    pub(crate) fn inputs(&self, source: Option<Row<'a>>, scene: Surroundings<'a>) -> Inputs<'a> {
        let source_id = self.row.get(SOURCE.at(self.slot));
        let ability = Short::from_bits(self.row.get(INSTANCE_ABILITY.at(self.slot)));
        Inputs {
            source,
            source_id,
            ability,
            circumstances: self.circumstances(),
            scene,
            ..Inputs::NONE
        }
    }

    /// How many words it has before its separate stacks.
    pub(crate) fn own_words(&self) -> usize {
        usize::from(self.program.layout.origin)
            + usize::from(self.has_origin()) * ORIGIN_WORDS
            + 2 * self.parameters().len()
    }

    /// Oldest first. There are none unless the effect has `expiry = "each"`.
    pub fn separate_stacks(self) -> impl ExactSizeIterator<Item = Stack<'a>> + DoubleEndedIterator {
        let (first, count) =
            (self.own_words(), self.stacks() * u16::from(self.program.has_separate_stacks));
        (0..usize::from(count))
            .map(move |at| Stack { context: self, start: first + at * self.program.stack_words() })
    }

    #[inline]
    fn has_origin(&self) -> bool {
        self.row.get(MARKS.at(self.slot)).contains(Marks::HAS_ORIGIN)
    }

    #[inline]
    pub fn origin(&self) -> Option<Position> {
        let words = || [0, 1].map(|offset| self.word(self.program.layout.origin, offset));
        self.has_origin().then(|| position_from(words()))
    }

    /// The parameters, in the order of their ids.
    #[inline]
    pub fn parameters(self) -> impl ExactSizeIterator<Item = (ParameterId, f64)> + 'a {
        let start = self.program.layout.origin + u8::from(self.has_origin()) * ORIGIN_WORDS as u8;
        (0..usize::from(self.row.get(PARAMETER_COUNT.at(self.slot)))).map(move |position| {
            let (index, stamp) = (self.word(start, 2 * position) as u16, self.program.id.stamp());
            (
                ParameterId::from_parts(index, stamp),
                f64::from_bits(self.word(start, 2 * position + 1)),
            )
        })
    }

    pub fn parameter(self, wanted: ParameterId) -> Option<f64> {
        self.parameters().find(|(name, _)| *name == wanted).map(|(_, value)| value)
    }
}

impl PersistentProgram {
    /// Zero if its duration is a formula.
    pub fn fixed_duration(&self) -> Time {
        if let Span::Fixed(duration) = self.duration { duration } else { Time::ZERO }
    }

    /// What `stacking.max` comes to.
    #[inline(always)]
    pub(crate) fn most_stacks_of(&self, max: f64) -> u16 {
        match self.most_stacks {
            Kept::Constant(_) => max as u16,
            Kept::Capture(_) if self.has_separate_stacks => {
                rounding::count_within(max, 1, limits::SEPARATE_STACKS)
            }
            Kept::Capture(_) => rounding::count_within(max, 1, u16::MAX),
        }
    }

    pub(crate) fn stack_words(&self) -> usize {
        usize::from(self.layout.pool) + self.later_parameters.len() + 1
    }
}

/// One stack of an effect with `expiry = "each"`. Its words are its **values**, which are its
/// magnitudes, its captures and the effect's `later_parameters`, and then its deadline.
#[derive(Clone, Copy)]
pub struct Stack<'a> {
    context: Context<'a>,
    start: usize,
}

impl Stack<'_> {
    pub(crate) fn word(self, position: usize) -> u64 {
        self.context.word(0, self.start + position)
    }

    pub fn value(self, position: usize) -> f64 {
        f64::from_bits(self.word(position))
    }

    pub fn values(self) -> impl Iterator<Item = f64> {
        (0..self.context.program.stack_words() - 1).map(move |position| self.value(position))
    }

    pub fn ends(self) -> Time {
        Time::from_ticks(self.word(self.context.program.stack_words() - 1) as i64)
    }

    /// As [`Context::recall`].
    pub(crate) fn recall(self, registers: &mut [f64]) {
        let memory = self.values().skip(self.context.program.modifiers.len());
        registers.iter_mut().zip(memory).for_each(|(register, value)| *register = value);
    }
}

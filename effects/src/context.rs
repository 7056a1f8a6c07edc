//! What an instance remembers, as a run of words.
//!
//! In order: a magnitude for each modifier, the captures, the shield's pool, the duration (if stacks
//! expire one by one), a ready time for each trigger (if any has a cooldown), the origin, and the
//! parameters. All but the last two have a size that the effect fixes.

use abilium_core::{EffectId, Id, ParameterId, Position, Time, limits};
use abilium_storage::field::{MARKS, PARAMETER_COUNT};
use abilium_storage::{Marks, Row};
use arrayvec::ArrayVec;

use crate::inputs::Parameters;
use crate::programs::PersistentProgram;
use crate::rules::Rules;

pub(crate) const ORIGIN_WORDS: usize = 2;
const MOST_WORDS: usize = limits::MODIFIERS
    + limits::CAPTURES
    + 2
    + limits::TRIGGERS
    + ORIGIN_WORDS
    + 2 * limits::PARAMETERS;

/// An instance's context, as it is being put together.
pub type Words = ArrayVec<u64, MOST_WORDS>;

/// What follows the magnitudes and captures in a context.
pub struct Tail<'a> {
    pub pool: f64,
    pub duration: Time,
    pub triggers_ready: [Time; limits::TRIGGERS],
    pub origin: Option<Position>,
    /// No more than [`limits::PARAMETERS`].
    pub parameters: &'a Parameters,
}

impl Tail<'_> {
    /// Completes `words`, which hold the effect's magnitudes and captures.
    #[inline]
    pub fn append_to(&self, words: &mut Words, rules: &Rules, effect: EffectId) {
        let layout = rules.effect(effect).persistent().map(|it| it.layout).unwrap_or_default();
        if layout.duration > layout.pool {
            words.push(self.pool.to_bits());
        }
        if layout.triggers > layout.duration {
            words.push(self.duration.ticks() as u64);
        }
        for ready in &self.triggers_ready[..usize::from(layout.origin - layout.triggers)] {
            words.push(ready.ticks() as u64);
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
    slot: usize,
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
        (self.program.layout.triggers > self.program.layout.duration)
            .then(|| Time::from_ticks(self.word(self.program.layout.duration, 0) as i64))
    }

    /// When each trigger is next ready.
    pub fn triggers_ready(&self) -> [Time; limits::TRIGGERS] {
        let stored = usize::from(self.program.layout.origin - self.program.layout.triggers);
        std::array::from_fn(|position| {
            let ticks = if position < stored {
                self.word(self.program.layout.triggers, position)
            } else {
                0
            };
            Time::from_ticks(ticks as i64)
        })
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

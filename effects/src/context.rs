//! What an instance remembers, as a run of words.
//!
//! In order: a magnitude for each modifier, the captures, the shield's pool, the duration (if stacks
//! expire one by one), a ready time for each trigger (if any has a cooldown), the origin, and the
//! parameters. All but the last two have a size that the effect fixes.

use abilium_core::catalog::Persistent;
use abilium_core::{Id, ParameterId, Position, Time, limits};
use abilium_storage::Row;
use arrayvec::ArrayVec;

use crate::{Parameters, Rules};

pub(crate) const ORIGIN_WORDS: usize = 2;
const MOST_WORDS: usize = limits::MODIFIERS
    + limits::CAPTURES
    + 2
    + limits::TRIGGERS
    + ORIGIN_WORDS
    + 2 * limits::PARAMETERS;

/// An instance's context, as it is being put together.
pub type Words = ArrayVec<u64, MOST_WORDS>;

/// Where each part of an effect's context starts.
#[derive(Clone, Copy, Default)]
pub(crate) struct Layout {
    captures: u8,
    pub pool: u8,
    duration: u8,
    pub triggers: u8,
    pub origin: u8,
}

impl Layout {
    pub fn of(effect: &Persistent) -> Self {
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
    pub fn append_to(&self, words: &mut Words, rules: &Rules, effect: &Persistent) {
        let layout = rules.traits(effect.id).layout;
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
    pub effect: &'a Persistent,
    row: Row<'a>,
    slot: u8,
    layout: Layout,
}

impl<'a> Context<'a> {
    #[inline(always)]
    pub fn of(rules: &'a Rules, row: Row<'a>, slot: usize) -> Self {
        let layout = rules.traits_at(row, slot).layout;
        Self { effect: rules.effect_at(row, slot), row, slot: slot as u8, layout }
    }

    #[inline(always)]
    fn word(&self, start: u8, offset: usize) -> u64 {
        self.row.context_word(self.slot.into(), usize::from(start) + offset)
    }

    /// The fixed magnitude of the effect's modifier at `position`; 0 for a live one.
    #[inline(always)]
    pub fn magnitude(&self, position: usize) -> f64 {
        f64::from_bits(self.word(0, position))
    }

    /// The value of the effect's capture at `position`.
    #[inline(always)]
    pub fn capture(&self, position: usize) -> f64 {
        f64::from_bits(self.word(self.layout.captures, position))
    }

    /// What is left of the shield, if the effect has one.
    pub fn pool(&self) -> Option<f64> {
        (self.layout.duration > self.layout.pool)
            .then(|| f64::from_bits(self.word(self.layout.pool, 0)))
    }

    /// The duration that each stack lasts, if they expire one by one.
    pub fn duration(&self) -> Option<Time> {
        (self.layout.triggers > self.layout.duration)
            .then(|| Time::from_ticks(self.word(self.layout.duration, 0) as i64))
    }

    /// When each trigger is next ready.
    pub fn triggers_ready(&self) -> [Time; limits::TRIGGERS] {
        let stored = usize::from(self.layout.origin - self.layout.triggers);
        std::array::from_fn(|position| {
            let ticks =
                if position < stored { self.word(self.layout.triggers, position) } else { 0 };
            Time::from_ticks(ticks as i64)
        })
    }

    pub fn origin(&self) -> Option<Position> {
        (self.row.instance(self.slot.into()).has_origin != 0)
            .then(|| position_from([0, 1].map(|offset| self.word(self.layout.origin, offset))))
    }

    /// The parameters, in the order of their ids.
    pub fn parameters(self) -> impl ExactSizeIterator<Item = (ParameterId, f64)> + 'a {
        let instance = self.row.instance(self.slot.into());
        let start = self.layout.origin + instance.has_origin * ORIGIN_WORDS as u8;
        (0..usize::from(instance.parameters)).map(move |position| {
            let name = ParameterId::from_parts(
                self.word(start, 2 * position) as u16,
                self.effect.id.stamp(),
            );
            (name, f64::from_bits(self.word(start, 2 * position + 1)))
        })
    }
}

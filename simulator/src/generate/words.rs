//! Random formulas for the composing keys, with the words that those may use.

use super::Author;
use crate::content::{Comparison, Formula, Function, Leaf, Measure, Side, names};

/// What a formula may read beside its source.
#[derive(Clone, Copy, Default)]
pub struct Words {
    pub target: bool,
    pub parameters: bool,
    pub random: bool,
    pub roll: bool,
    pub hit: bool,
    pub cause: bool,
    pub amount: bool,
}

impl Words {
    pub const SOURCE: Self = Self {
        target: false,
        parameters: true,
        random: false,
        roll: false,
        hit: false,
        cause: false,
        amount: false,
    };
    pub const PARTIES: Self = Self { target: true, ..Self::SOURCE };
    pub const ENTRY: Self = Self { random: true, ..Self::PARTIES };

    pub fn without_random(self) -> Self {
        Self { random: false, ..self }
    }
}

pub fn call<const N: usize>(function: Function, arguments: [Formula; N]) -> Formula {
    Formula::Call(function, arguments.into())
}

impl Author<'_> {
    /// A condition that holds about as often as not.
    pub(super) fn test(&mut self, words: Words) -> Formula {
        match self.dice.below(8) {
            0 => call(Function::Not, [self.simple_test(words)]),
            1 => call(Function::And, [self.simple_test(words), self.test(words)]),
            2 => call(Function::Or, [self.simple_test(words), self.test(words)]),
            _ => self.simple_test(words),
        }
    }

    fn simple_test(&mut self, words: Words) -> Formula {
        use Comparison::*;
        let sign = self.dice.pick(&[Less, AtMost, Greater, AtLeast, Unequal(0.0)]);
        let limit = Formula::Number(self.dice.pick(&[0.0, 1.0, 1.0, 2.0, 10.0, 50.0]));
        let quantity = self.quantity(words);
        if self.dice.chance(0.15) {
            quantity
        } else {
            call(Function::Compare(sign), [quantity, limit])
        }
    }

    /// One of `numbers`, or a formula that gives one of them or something between.
    pub(super) fn among(&mut self, numbers: [f64; 3], words: Words) -> Formula {
        let [low, middle, high] = numbers.map(Formula::Number);
        match self.dice.below(8) {
            0 => call(Function::Clamp, [self.quantity(words), low, high]),
            1 => call(Function::Pick, [self.quantity(words), high, middle, low]),
            2 => call(Function::If, [self.test(words), middle, high]),
            _ => Formula::Number(self.dice.pick(&numbers[1..])),
        }
    }

    pub(super) fn quantity(&mut self, words: Words) -> Formula {
        let (word, number) = (self.word(words), self.dice.pick(&[0.5, 2.0, 3.0, -1.0, 0.1]));
        let number = Formula::Number(number);
        match self.dice.below(16) {
            0 => call(Function::Pow, [word, number]),
            1 => call(Function::Mod, [word, number]),
            2 => call(Function::Named, [word, number]),
            3 => call(Function::Pick, [word, number, self.word(words), Formula::Number(7.0)]),
            4 => call(Function::If, [word, self.word(words), number]),
            5 => call(Function::Add, [word, self.word(words)]),
            6 => call(Function::Multiply, [word, number]),
            _ => word,
        }
    }

    fn word(&mut self, words: Words) -> Formula {
        loop {
            if let Some(leaf) = self.try_word(words) {
                return Formula::term(leaf, &self.pack);
            }
        }
    }

    fn try_word(&mut self, words: Words) -> Option<Leaf> {
        let is_source = !words.target || self.dice.chance(0.45);
        let (attribute, tag, effect) = (self.attribute(), self.tag(), self.lasting_effect());
        let has_rolls = self.pack.effects.iter().any(|it| it.roll.is_some());
        if self.topics.summons && words.parameters && self.dice.chance(0.15) {
            let summons = Leaf::Summons(is_source, self.dice.below(self.pack.templates.len()));
            return Some(self.dice.pick(&[Leaf::Owner(attribute), summons]));
        }
        match self.dice.below(26) {
            0..4 if is_source => Some(Leaf::Source(attribute)),
            0..4 => Some(Leaf::Target(attribute)),
            4 => Some(Leaf::Has(is_source, tag)),
            5 => Some(Leaf::Stacks(is_source, effect)),
            6 => Some(Leaf::Base(is_source, attribute)),
            _ if !words.parameters => None,
            7 => Some(Leaf::Casting(is_source, tag)),
            8 | 9 => self.measure(is_source, effect, words),
            10 => words.target.then_some(Leaf::Distance),
            11 => Some(Leaf::Parameter(self.dice.below(names::HELD))),
            12 if self.topics.host => Some(Leaf::Parameter(names::HELD)),
            12 => Some(Leaf::Parameter(names::AMOUNT)),
            13 | 14 => words.random.then_some(Leaf::Spread),
            15..18 => words.roll.then_some(Leaf::Roll),
            18 | 19 => words.hit.then(|| self.dice.pick(&Leaf::HIT)),
            20 | 21 => (words.cause && has_rolls).then_some(Leaf::CauseRoll),
            _ => words.amount.then_some(Leaf::Amount),
        }
    }

    fn measure(&mut self, is_source: bool, effect: usize, words: Words) -> Option<Leaf> {
        let measure = self.dice.pick(&[
            Measure::Stacks,
            Measure::Remaining,
            Measure::Shield,
            Measure::Pending,
        ]);
        let from = self.dice.pick(&[None, Some(Side::Source), Some(Side::Target)]);
        let from = from.filter(|side| *side == Side::Source || words.target);
        let fits = match measure {
            Measure::Pending => self.foreseeable.contains(&effect),
            Measure::Shield => self.pack.effects[effect].absorb.is_some(),
            Measure::Stacks => from.is_some(),
            Measure::Remaining => true,
        };
        fits.then_some(Leaf::Measure(is_source, measure, effect, from))
    }

    pub(super) fn tag(&mut self) -> usize {
        self.dice.below(self.pack.tags.len())
    }

    pub(super) fn lasting_effect(&mut self) -> usize {
        let effects = self.pack.effects.iter().enumerate();
        let lasting: Vec<_> = effects.filter(|it| it.1.duration.is_some()).map(|it| it.0).collect();
        self.dice.pick(&lasting)
    }
}

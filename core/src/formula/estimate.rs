//! What a formula can come to, whatever it draws.

use super::{Binary, Comparison, Formula, Input, Unary};

/// A number that may depend on a draw.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// No draw gives less.
    pub least: f64,
    /// What it is if each `random` gives the middle of its range.
    pub usual: f64,
    /// No draw gives more.
    pub greatest: f64,
}

/// Supplies what a formula reads.
pub trait Estimates {
    fn input(&mut self, input: Input) -> Estimate;
    fn local(&mut self, index: u8) -> Estimate;
}

#[doc(hidden)]
impl Estimate {
    pub const fn exactly(value: f64) -> Self {
        Self { least: value, usual: value, greatest: value }
    }

    /// The usual value, with room for these others.
    pub fn around(usual: f64, others: impl IntoIterator<Item = f64>) -> Self {
        others.into_iter().fold(Self::exactly(usual), |it, other| Self {
            least: it.least.min(other),
            greatest: it.greatest.max(other),
            usual,
        })
    }

    /// Through a function that only rises or only falls.
    pub fn map(self, function: impl Fn(f64) -> f64) -> Self {
        Self::around(function(self.usual), self.ends().map(function))
    }

    pub fn with(self, operation: Binary, other: Self) -> Self {
        let usual = operation.apply(self.usual, other.usual);
        let corners = self.ends().map(|a| other.ends().map(|b| operation.apply(a, b)));
        let turns = match operation {
            _ if self.is_exact() && other.is_exact() => [usual; 2],
            Binary::Divide if other.spans(0.0) => [f64::NEG_INFINITY, f64::INFINITY],
            Binary::Pow if self.spans(0.0) => other.ends().map(|b| operation.apply(0.0, b)),
            Binary::Mod => [other.least.min(0.0), other.greatest.max(0.0)],
            Binary::Compare(Comparison::Equal | Comparison::Unequal)
                if self.least <= other.greatest && other.least <= self.greatest =>
            {
                [0.0, 1.0]
            }
            _ => [usual; 2],
        };
        Self::around(usual, corners.into_iter().flatten().chain(turns))
    }

    /// `yes` where this is not 0, and `no` where it is. One that cannot come up is not asked for.
    pub fn choose(self, mut branch: impl FnMut(bool) -> Self) -> Self {
        let usual = branch(self.usual != 0.0);
        let can_differ = !self.is_exact() && self.spans(0.0);
        let other = if can_differ { branch(self.usual == 0.0) } else { usual };
        Self::around(usual.usual, usual.ends().into_iter().chain(other.ends()))
    }

    /// With its ends to nine figures, which gives back what was left off the high end of each draw.
    pub fn tidied(self) -> Self {
        let tidy = |end: f64| {
            if end == self.usual { end } else { format!("{end:.8e}").parse().unwrap_or(end) }
        };
        Self::around(self.usual, self.ends().map(tidy))
    }

    fn ends(self) -> [f64; 2] {
        [self.least, self.greatest]
    }

    fn is_exact(self) -> bool {
        self.least == self.greatest
    }

    fn spans(self, value: f64) -> bool {
        (self.least..=self.greatest).contains(&value)
    }
}

impl Formula {
    /// Each use of a drawn value counts as a draw of its own, so the ends may be too wide.
    pub fn estimate(&self, scope: &mut impl Estimates) -> Estimate {
        self.estimate_within(scope, &mut Vec::new())
    }

    fn estimate_within(
        &self,
        scope: &mut impl Estimates,
        given: &mut Vec<(u32, Estimate)>,
    ) -> Estimate {
        let mut of = |part: &Self| part.estimate_within(scope, given);
        match self {
            Self::Constant(value) => Estimate::exactly(*value),
            Self::Input(input) => scope.input(*input),
            Self::Local(index) => scope.local(*index),
            Self::Chain(first, rest) => {
                let first = of(first);
                rest.iter().fold(first, |value, (operation, it)| value.with(*operation, of(it)))
            }
            Self::Unary(operation, x) => {
                let x = of(x);
                let turn =
                    (matches!(operation, Unary::Abs | Unary::Sqrt) && x.spans(0.0)).then_some(0.0);
                let others = x.ends().into_iter().chain(turn).map(|it| operation.apply(it));
                Estimate::around(operation.apply(x.usual), others)
            }
            Self::Curve(curve, x) => {
                let x = of(x);
                let turns = curve.points.iter().map(|point| point.0).filter(|it| x.spans(*it));
                Estimate::around(curve.at(x.usual), turns.chain(x.ends()).map(|it| curve.at(it)))
            }
            Self::Random(ends) => {
                let (low, high) = (of(&ends[0]), of(&ends[1]));
                // A draw never reaches its high end, so `floor(random(1, 7))` is a die.
                let below = |end: f64| end - (end - low.usual) * NEVER_DRAWN;
                let others = low.ends().into_iter().chain(high.ends().map(below));
                Estimate::around(low.usual + (high.usual - low.usual) * 0.5, others)
            }
            Self::If(parts) => match of(&parts[0]) {
                test if test.usual.is_nan() => test,
                test => test.choose(|holds| of(&parts[if holds { 1 } else { 2 }])),
            },
            Self::Call(call) => {
                let outer = given.len();
                for (number, argument) in &call.arguments {
                    let value = argument.estimate_within(scope, given);
                    given.push((*number, value));
                }
                let value = call.body.estimate_within(scope, given);
                given.truncate(outer);
                value
            }
            Self::Argument(number) => given
                .iter()
                .rfind(|it| it.0 == *number)
                .map_or(Estimate::exactly(f64::NAN), |it| it.1),
        }
    }
}

/// The share of a range that is left off its high end: more than comparisons forgive as rounding error.
const NEVER_DRAWN: f64 = 1e-10;

//! Compiled formulas and their evaluation.

mod curve;
mod estimate;
mod input;

use std::sync::Arc;

pub use curve::Curve;
pub use estimate::{Estimate, Estimates};
pub use input::{Fact, Input, Measure, TagContext};

use crate::rounding::{are_alike, is_error_in, whole_if_alike};

/// Supplies what a formula reads. It answers NaN to what it cannot supply, and remembers why.
pub trait Scope {
    /// The value of an input.
    fn input(&mut self, input: Input) -> f64;
    /// The value of a [`Formula::Local`].
    fn local(&mut self, index: u8) -> f64;
    /// A draw from 0 up to, but not including, 1.
    fn random(&mut self) -> f64;
}

/// An operation on two numbers. Comparisons give 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
    Pow,
    /// The remainder, with the sign of the divisor.
    Mod,
    Compare(Comparison),
}

/// One of the six ways to compare two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
}

/// An operation on one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    Abs,
    Floor,
    Ceil,
    Round,
    Sqrt,
}

/// A formula with its names resolved and its constant parts worked out.
#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    Constant(f64),
    Input(Input),
    /// One of the effect's own `let` values; `amount` (0) in `taken`; an old attribute in a migration.
    Local(u8),
    /// Operations applied left to right. It is flat so that a long sum does not recurse.
    /// `clamp(x, low, high)` is the chain `x`, `Min high`, `Max low`.
    Chain(Box<Formula>, Box<[(Binary, Formula)]>),
    Unary(Unary, Box<Formula>),
    Curve(Arc<Curve>, Box<Formula>),
    /// The low and the high end.
    Random(Box<[Formula; 2]>),
    /// The test, the value if it is not 0, and the value if it is. Only one branch is worked out.
    If(Box<[Formula; 3]>),
    Call(Box<Call>),
    /// The argument with this number, of a call that this is inside.
    Argument(u32),
}

/// A named formula or a `pick`, with the arguments that must be worked out only once.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub name: Arc<str>,
    /// Each with its number, which is unique within the whole formula.
    pub arguments: Vec<(u32, Formula)>,
    pub body: Formula,
}

impl Formula {
    /// The value, if it never varies.
    #[inline]
    pub fn constant(&self) -> Option<f64> {
        if let Self::Constant(value) = self { Some(*value) } else { None }
    }

    /// Works the formula out. The result may be NaN or infinite.
    pub fn evaluate(&self, scope: &mut impl Scope) -> f64 {
        self.evaluate_within(scope, &mut Vec::new())
    }

    fn evaluate_within(&self, scope: &mut impl Scope, given: &mut Vec<(u32, f64)>) -> f64 {
        let mut value_of = |part: &Self| part.evaluate_within(scope, given);
        match self {
            Self::Constant(value) => *value,
            Self::Input(input) => scope.input(*input),
            Self::Local(index) => scope.local(*index),
            Self::Chain(first, rest) => {
                let first = value_of(first);
                rest.iter()
                    .fold(first, |value, (operation, it)| operation.apply(value, value_of(it)))
            }
            Self::Unary(operation, operand) => operation.apply(value_of(operand)),
            Self::Curve(curve, x) => curve.at(value_of(x)),
            Self::Random(ends) => {
                let (low, high) = (value_of(&ends[0]), value_of(&ends[1]));
                low + (high - low) * scope.random()
            }
            Self::If(parts) => match value_of(&parts[0]) {
                test if test.is_nan() => test,
                0.0 => value_of(&parts[2]),
                _ => value_of(&parts[1]),
            },
            Self::Call(call) => {
                let outer = given.len();
                for (number, argument) in &call.arguments {
                    let value = argument.evaluate_within(scope, given);
                    given.push((*number, value));
                }
                let value = call.body.evaluate_within(scope, given);
                given.truncate(outer);
                value
            }
            Self::Argument(number) => {
                given.iter().rfind(|it| it.0 == *number).map_or(f64::NAN, |it| it.1)
            }
        }
    }

    /// Whether it reads an input that is `wanted`.
    pub fn reads(&self, wanted: impl Fn(Input) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |part| found |= matches!(part, Self::Input(input) if wanted(*input)));
        found
    }

    /// Calls `visit` with this formula and every formula inside it.
    pub fn walk(&self, visit: &mut impl FnMut(&Formula)) {
        visit(self);
        match self {
            Self::Constant(_) | Self::Input(_) | Self::Local(_) | Self::Argument(_) => {}
            Self::Call(call) => {
                call.arguments.iter().for_each(|(_, argument)| argument.walk(visit));
                call.body.walk(visit);
            }
            Self::Chain(first, rest) => {
                first.walk(visit);
                rest.iter().for_each(|(_, operand)| operand.walk(visit));
            }
            Self::Unary(_, operand) | Self::Curve(_, operand) => operand.walk(visit),
            Self::Random(parts) => parts.iter().for_each(|part| part.walk(visit)),
            Self::If(parts) => parts.iter().for_each(|part| part.walk(visit)),
        }
    }
}

impl Binary {
    /// Applies the operation. NaN in gives NaN out.
    #[inline(always)]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            // Adding 0 turns -0 into 0. Nothing else can tell them apart, and storage keeps either.
            Self::Divide => a / (b + 0.0),
            _ if a.is_nan() || b.is_nan() => f64::NAN,
            // Not `f64::min`, whose choice between 0 and -0 differs between platforms.
            Self::Min => [a, b][usize::from(b < a)],
            Self::Max => [a, b][usize::from(b > a)],
            Self::Pow => libm::pow(a + 0.0, b),
            Self::Mod => remainder(a, b),
            Self::Compare(comparison) => f64::from(comparison.holds(a, b, 0.0)),
        }
    }
}

/// A multiple of `b` leaves 0, even if rounding error has put it on either side of one.
fn remainder(a: f64, b: f64) -> f64 {
    let rest = libm::fmod(a, b);
    match () {
        () if is_error_in(rest.abs().min(b.abs() - rest.abs()), a) && !rest.is_nan() => 0.0,
        () if (rest < 0.0) != (b < 0.0) => rest + b,
        () => rest,
    }
}

impl Comparison {
    /// Compares `a` with `b`, forgiving rounding error. The tolerance widens equality and inequality alone.
    #[inline(always)]
    pub fn holds(self, a: f64, b: f64, tolerance: f64) -> bool {
        let alike = are_alike(a, b);
        let gap = (a - b).abs();
        let equal = alike || gap <= tolerance || are_alike(gap, tolerance);
        match self {
            Self::Less => (a < b) & !alike,
            Self::AtMost => (a < b) | alike,
            Self::Greater => (a > b) & !alike,
            Self::AtLeast => (a > b) | alike,
            Self::Equal => equal,
            Self::Unequal => !equal,
        }
    }
}

impl Unary {
    /// Applies the operation.
    pub fn apply(self, x: f64) -> f64 {
        match self {
            Self::Negate => -x,
            Self::Abs => x.abs(),
            Self::Floor => whole_if_alike(x).floor(),
            Self::Ceil => whole_if_alike(x).ceil(),
            Self::Round if are_alike(x, x.floor() + 0.5) && x.fract() != 0.0 => {
                (x.floor() + 0.5).round()
            }
            Self::Round => x.round(),
            Self::Sqrt => x.sqrt(),
        }
    }
}

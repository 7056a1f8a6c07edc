//! Compiled formulas and their evaluation.

mod curve;

use std::sync::Arc;

pub use curve::Curve;

use crate::rounding::{are_alike, whole_if_alike};
use crate::tag_query::TagQuery;
use crate::{AttributeId, EffectId, ParameterId, Subject};

/// A value that a formula reads from outside itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// An attribute's current value. A bare attribute name is [`Subject::Target`]'s.
    Attribute(Subject, AttributeId),
    /// 1 if the party holds the tag or one below it, else 0.
    Has(Subject, TagQuery),
    /// The party's stacks of an effect, summed over its instances.
    Stacks(Subject, EffectId),
    /// A parameter of the application or activation.
    Parameter(ParameterId),
    /// A `let` of the persistent effect whose pulse, upkeep or live modifier this is.
    OuterLet(u8),
}

impl Input {
    /// The party that is read, if any.
    pub fn subject(self) -> Option<Subject> {
        match self {
            Self::Attribute(subject, _) | Self::Has(subject, _) | Self::Stacks(subject, _) => {
                Some(subject)
            }
            Self::Parameter(_) | Self::OuterLet(_) => None,
        }
    }
}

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
}

impl Formula {
    /// The value, if it never varies.
    #[inline]
    pub fn constant(&self) -> Option<f64> {
        if let Self::Constant(value) = self { Some(*value) } else { None }
    }

    /// Works the formula out. The result may be NaN or infinite.
    #[inline(always)]
    pub fn evaluate(&self, scope: &mut impl Scope) -> f64 {
        match self {
            Self::Constant(value) => *value,
            Self::Input(input) => scope.input(*input),
            _ => self.evaluate_compound(scope),
        }
    }

    fn evaluate_compound(&self, scope: &mut impl Scope) -> f64 {
        match self {
            Self::Constant(_) | Self::Input(_) => self.evaluate(scope),
            Self::Local(index) => scope.local(*index),
            Self::Chain(first, rest) => {
                let mut value = first.evaluate(scope);
                for (operation, operand) in rest {
                    value = operation.apply(value, operand.evaluate(scope));
                }
                value
            }
            Self::Unary(operation, operand) => operation.apply(operand.evaluate(scope)),
            Self::Curve(curve, x) => curve.at(x.evaluate(scope)),
            Self::Random(ends) => {
                let (low, high) = (ends[0].evaluate(scope), ends[1].evaluate(scope));
                low + (high - low) * scope.random()
            }
            Self::If(parts) => match parts[0].evaluate(scope) {
                test if test.is_nan() => test,
                0.0 => parts[2].evaluate(scope),
                _ => parts[1].evaluate(scope),
            },
        }
    }

    /// Calls `visit` with this formula and every formula inside it.
    pub fn walk(&self, visit: &mut impl FnMut(&Formula)) {
        visit(self);
        match self {
            Self::Constant(_) | Self::Input(_) | Self::Local(_) => {}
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
            Self::Compare(comparison) => f64::from(comparison.holds(a, b, 0.0)),
        }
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

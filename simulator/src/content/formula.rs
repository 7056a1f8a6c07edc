//! Formulas as trees, and their text.

use std::fmt;

use super::names;

/// Something that a formula reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Leaf {
    Source(usize),
    Target(usize),
    Own(usize),
    Parameter(usize),
    Amount,
    /// Whether the source, or else the target, has this tag.
    Has(bool, usize),
    /// Likewise, its stacks of this effect.
    Stacks(bool, usize),
    Roll,
    /// A draw from 0.5 to 1.5.
    Spread,
    /// 2 in three draws of ten, and otherwise 1.
    Critical,
}

impl Leaf {
    pub fn is_of_source(self) -> bool {
        matches!(self, Self::Source(_) | Self::Has(true, _) | Self::Stacks(true, _))
    }

    pub fn is_of_target(self) -> bool {
        matches!(self, Self::Target(_) | Self::Has(false, _) | Self::Stacks(false, _))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Function {
    Add,
    Subtract,
    Multiply,
    Divide,
    Negate,
    Min,
    Max,
    Clamp,
    Abs,
    Floor,
    Ceil,
    Round,
    Sqrt,
    Curve(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    Number(f64),
    Read(Leaf),
    Call(Function, Vec<Formula>),
    /// A leaf of the mechanics, with its text.
    Term(Leaf, String),
}

impl Formula {
    /// What it reads, from left to right.
    pub fn leaves(&self) -> Vec<Leaf> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Read(leaf) | Self::Term(leaf, _) => vec![*leaf],
            Self::Call(_, arguments) => arguments.iter().flat_map(Self::leaves).collect(),
        }
    }

    pub fn to_toml(&self) -> String {
        match self {
            Self::Number(number) => format!("{number:?}"),
            _ => format!("\"{self}\""),
        }
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "{number}"),
            Self::Term(_, text) => f.write_str(text),
            Self::Read(Leaf::Source(index)) => write!(f, "source.{}", names::attribute(*index)),
            Self::Read(Leaf::Target(index)) => write!(f, "target.{}", names::attribute(*index)),
            Self::Read(Leaf::Own(index)) => f.write_str(&names::attribute(*index)),
            Self::Read(Leaf::Parameter(index)) => write!(f, "param.{}", names::PARAMETERS[*index]),
            Self::Read(Leaf::Amount) => f.write_str("amount"),
            Self::Read(leaf) => unreachable!("{leaf:?} comes with its text"),
            Self::Call(function, arguments) => {
                let joined = |between| {
                    arguments.iter().map(Self::to_string).collect::<Vec<_>>().join(between)
                };
                match function {
                    Function::Add => write!(f, "({})", joined(" + ")),
                    Function::Subtract => write!(f, "({})", joined(" - ")),
                    Function::Multiply => write!(f, "({})", joined(" * ")),
                    Function::Divide => write!(f, "({})", joined(" / ")),
                    Function::Negate => write!(f, "-({})", joined("")),
                    Function::Curve(at) => {
                        write!(f, "curve({}, {})", names::curve(*at), joined(""))
                    }
                    _ => write!(f, "{}({})", format!("{function:?}").to_lowercase(), joined(", ")),
                }
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Comparison {
    Less,
    AtMost,
    Greater,
    AtLeast,
    /// With a tolerance.
    Equal(f64),
    Unequal(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Requirement {
    pub left: Formula,
    pub comparison: Comparison,
    pub right: Formula,
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, tolerance) = match self.comparison {
            Comparison::Less => ("<", 0.0),
            Comparison::AtMost => ("<=", 0.0),
            Comparison::Greater => (">", 0.0),
            Comparison::AtLeast => (">=", 0.0),
            Comparison::Equal(tolerance) => ("==", tolerance),
            Comparison::Unequal(tolerance) => ("!=", tolerance),
        };
        write!(f, "{} {sign} {}", self.left, self.right)?;
        if tolerance > 0.0 { write!(f, " within {tolerance}") } else { Ok(()) }
    }
}

//! Formulas as trees, and their text.

use std::fmt;

use super::{Pack, names};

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
    /// Of the source, or else the target, like those below.
    Base(bool, usize),
    Casting(bool, usize),
    /// Of the instances of an effect, or of those that came from one party.
    Measure(bool, Measure, usize, Option<Side>),
    Distance,
    HitIndex,
    HitCount,
    HitDistance,
    CauseRoll,
    Idle,
    /// An attribute of the source's owner.
    Owner(usize),
    /// How many of this template the source, or else the target, owns.
    Summons(bool, usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Source,
    Target,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Stacks,
    Remaining,
    Shield,
    Pending,
}

impl Leaf {
    pub const HIT: [Self; 3] = [Self::HitIndex, Self::HitCount, Self::HitDistance];

    /// The party whose state it reads.
    pub fn side(self) -> Option<Side> {
        match self {
            Self::Source(_) | Self::Owner(_) => Some(Side::Source),
            Self::Target(_) | Self::Distance => Some(Side::Target),
            Self::Has(is_source, _)
            | Self::Stacks(is_source, _)
            | Self::Base(is_source, _)
            | Self::Casting(is_source, _)
            | Self::Summons(is_source, _)
            | Self::Measure(is_source, ..) => {
                Some(if is_source { Side::Source } else { Side::Target })
            }
            _ => None,
        }
    }

    pub fn is_of_source(self) -> bool {
        self.side() == Some(Side::Source)
    }

    pub fn is_of_target(self) -> bool {
        self.side() == Some(Side::Target)
    }

    /// Whether it reads the source in a way that depends on who the target is.
    pub fn is_of_pair(self) -> bool {
        matches!(self, Self::Distance | Self::Measure(true, .., Some(Side::Target)))
    }

    pub fn mentions_target(self) -> bool {
        self.is_of_target() || self.is_of_pair()
    }

    pub fn is_random(self) -> bool {
        matches!(self, Self::Spread | Self::Critical)
    }
}

/// Every pack's one named formula. It uses an argument twice, which must draw only once.
pub const NAMED: &str = "{ Scaled = { args = [\"x\", \"y\"], value = \"x + x * y\" } }";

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
    Pow,
    Mod,
    Pick,
    If,
    Not,
    And,
    Or,
    Compare(Comparison),
    /// A call of [`NAMED`].
    Named,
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
    pub fn term(leaf: Leaf, pack: &Pack) -> Self {
        let word = |word: &dyn fmt::Debug| format!("{word:?}").to_lowercase();
        let party = leaf.side().map(|side| word(&side)).unwrap_or_default();
        let text = match leaf {
            Leaf::Has(_, tag) => format!("has({party}, {})", names::tag(pack, tag)),
            Leaf::Casting(_, tag) => format!("casting({party}, {})", names::tag(pack, tag)),
            Leaf::Stacks(_, effect) => format!("stacks({party}, {})", names::effect(effect)),
            Leaf::Base(_, attribute) => format!("base({party}.{})", names::attribute(attribute)),
            Leaf::Measure(_, measure, effect, from) => {
                let from = from.map(|side| format!(", {}", word(&side))).unwrap_or_default();
                format!("{}({party}, {}{from})", word(&measure), names::effect(effect))
            }
            Leaf::Owner(attribute) => format!("owner.{}", names::attribute(attribute)),
            Leaf::Summons(_, template) => {
                format!("summons({party}, {})", names::template(template))
            }
            Leaf::Roll => "Roll".to_owned(),
            Leaf::Spread => "random(0.5, 1.5)".to_owned(),
            Leaf::Critical => "if(random(0, 1) < 0.3, 2, 1)".to_owned(),
            Leaf::Distance => "distance()".to_owned(),
            Leaf::HitIndex => "hit.index".to_owned(),
            Leaf::HitCount => "hit.count".to_owned(),
            Leaf::HitDistance => "hit.distance".to_owned(),
            Leaf::CauseRoll => "cause.Roll".to_owned(),
            Leaf::Idle => "trigger.idle".to_owned(),
            _ => return Self::Read(leaf),
        };
        Self::Term(leaf, text)
    }

    pub fn is_constant(&self) -> bool {
        matches!(self, Self::Number(_))
    }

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
                    Function::Not => write!(f, "(not {})", joined("")),
                    Function::And => write!(f, "({})", joined(" and ")),
                    Function::Or => write!(f, "({})", joined(" or ")),
                    Function::Compare(how) => write!(f, "({})", joined(how.sign())),
                    Function::Named => write!(f, "Scaled({})", joined(", ")),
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

impl Comparison {
    fn sign(self) -> &'static str {
        match self {
            Self::Less => " < ",
            Self::AtMost => " <= ",
            Self::Greater => " > ",
            Self::AtLeast => " >= ",
            Self::Equal(_) => " == ",
            Self::Unequal(_) => " != ",
        }
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.left, self.comparison.sign(), self.right)?;
        match self.comparison {
            Comparison::Equal(tolerance) | Comparison::Unequal(tolerance) if tolerance > 0.0 => {
                write!(f, " within {tolerance}")
            }
            _ => Ok(()),
        }
    }
}

//! What the parser asks of whoever knows the names.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::scanner::{Parsed, Word};
use crate::Subject;
use crate::formula::{Curve, Fact, Formula, Measure};

/// The functions that need no declaration.
pub(super) const FUNCTIONS: [&str; 26] = [
    "min",
    "max",
    "clamp",
    "abs",
    "floor",
    "ceil",
    "round",
    "sqrt",
    "curve",
    "random",
    "if",
    "has",
    "stacks",
    "pow",
    "mod",
    "pick",
    "base",
    "distance",
    "remaining",
    "shield",
    "pending",
    "casting",
    "summons",
    "not",
    "and",
    "or",
];

/// How a formula uses a name.
#[derive(Clone, Copy)]
pub(super) enum Usage {
    Bare,
    Attribute(Subject),
    Parameter,
    Has(Subject),
    Casting(Subject),
    Summons(Subject),
    Owner,
    Held(Subject, Measure, Option<Subject>),
    Fact(Fact),
}

/// An entry of `[formulas]`.
pub(super) struct Named {
    pub name: Arc<str>,
    pub arguments: Vec<String>,
    pub text: String,
}

/// Gives names their meaning, and reports those that have none.
pub(super) trait Vocabulary {
    fn read(&mut self, usage: Usage, name: Word) -> Option<Formula>;
    /// Whether a bare name means something.
    fn knows(&self, name: &str) -> bool;
    fn curve(&mut self, name: Word) -> Option<Arc<Curve>>;
    fn draw(&mut self, bytes: Range<usize>);
    /// `None` if it is not to be read, as when it has an error of its own.
    fn named(&mut self, name: Word) -> Parsed<Option<Rc<Named>>>;
}

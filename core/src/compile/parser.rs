//! The grammar of formulas. Constant parts are worked out as they are read.

use std::ops::Range;
use std::sync::Arc;

use super::problem::brief;
use super::scanner::{Parsed, Scanner, SyntaxError, Word, fail};
use crate::catalog::Names;
use crate::formula::{Binary, Comparison, Curve, Formula, Input, Unary};
use crate::{Subject, limits};

/// Stands in for a formula that has an error. It is not constant, so it causes no further errors.
pub(super) const INVALID: Formula = Formula::Local(u8::MAX);

/// How a formula uses a name.
#[derive(Clone, Copy)]
pub(super) enum Usage {
    Bare,
    Attribute(Subject),
    Parameter,
    Has(Subject),
    Stacks(Subject),
}

/// Gives names their meaning, and reports those that have none.
pub(super) trait Vocabulary {
    fn read(&mut self, usage: Usage, name: Word) -> Option<Formula>;
    fn curve(&mut self, name: Word) -> Option<Arc<Curve>>;
    fn draw(&mut self, bytes: Range<usize>);
}

/// The two sides of a requirement, how they compare, and the tolerance.
pub(super) type Test = (Formula, Comparison, Formula, f64);

const FUNCTIONS: [&str; 13] = [
    "min", "max", "clamp", "abs", "floor", "ceil", "round", "sqrt", "curve", "random", "if", "has",
    "stacks",
];

pub(super) struct Parser<'t, 'v> {
    scanner: Scanner<'t>,
    vocabulary: &'v mut dyn Vocabulary,
    depth: usize,
}

impl<'t, 'v> Parser<'t, 'v> {
    pub fn new(text: &'t str, vocabulary: &'v mut dyn Vocabulary) -> Self {
        Self { scanner: Scanner::new(text), vocabulary, depth: 0 }
    }

    pub fn formula(mut self) -> Parsed<Formula> {
        let formula = self.expression()?;
        self.end().map(|()| formula)
    }

    pub fn requirement(mut self) -> Parsed<Test> {
        let observed = self.sum()?;
        let Some(comparison) = self.scanner.comparison() else {
            if matches!(observed, Formula::Input(Input::Has(..))) || observed == INVALID {
                let holds = (observed, Comparison::Equal, Formula::Constant(1.0), 0.0);
                return self.end().map(|()| holds);
            }
            return self.scanner.unexpected("one of < <= > >= == !=");
        };
        let required = self.sum()?;
        let tolerance = self.tolerance(comparison)?;
        self.end().map(|()| (observed, comparison, required, tolerance))
    }

    fn tolerance(&mut self, comparison: Comparison) -> Parsed<f64> {
        let start = self.scanner.position();
        if !self.scanner.eat("within") {
            return Ok(0.0);
        }
        let tolerance = self.sum()?.constant().filter(|it| it.is_finite() && *it >= 0.0);
        let bytes = start..self.scanner.position();
        match (comparison, tolerance) {
            (Comparison::Equal | Comparison::Unequal, Some(tolerance)) => Ok(tolerance),
            (_, Some(_)) => fail(bytes, "`within` goes only with `==` and `!=`"),
            (_, None) => fail(bytes, "`within` needs a constant that is not negative"),
        }
    }

    fn end(&mut self) -> Parsed<()> {
        if self.scanner.peek().is_none() { Ok(()) } else { self.scanner.unexpected("an operator") }
    }

    fn expression(&mut self) -> Parsed<Formula> {
        let left = self.sum()?;
        let Some(comparison) = self.scanner.comparison() else { return Ok(left) };
        Ok(chain(left, vec![(Binary::Compare(comparison), self.sum()?)]))
    }

    fn sum(&mut self) -> Parsed<Formula> {
        let (first, mut rest) = (self.product()?, Vec::new());
        loop {
            if self.scanner.eat("+") {
                rest.push((Binary::Add, self.product()?));
            } else if self.scanner.eat_minus() {
                rest.push((Binary::Subtract, self.product()?));
            } else {
                return Ok(chain(first, rest));
            }
        }
    }

    fn product(&mut self) -> Parsed<Formula> {
        let (first, mut rest) = (self.factor()?, Vec::new());
        loop {
            if self.scanner.eat("*") {
                rest.push((Binary::Multiply, self.factor()?));
            } else if self.scanner.eat("/") {
                rest.push((Binary::Divide, self.factor()?));
            } else {
                return Ok(chain(first, rest));
            }
        }
    }

    fn factor(&mut self) -> Parsed<Formula> {
        self.scanner.eat("+");
        if self.scanner.eat_minus() {
            return Ok(unary(Unary::Negate, self.nested(Self::factor)?));
        }
        if self.scanner.eat("(") {
            let inner = self.nested(Self::expression)?;
            return self.scanner.expect(")").map(|()| inner);
        }
        if matches!(self.scanner.peek(), Some('0'..='9' | '.')) {
            return self.scanner.number().map(Formula::Constant);
        }
        self.named()
    }

    fn nested(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<Formula>) -> Parsed<Formula> {
        if self.depth == limits::NESTING {
            let here = self.scanner.position();
            let limit = limits::NESTING;
            return fail(here..here, format!("a formula may nest at most {limit} levels deep"));
        }
        self.depth += 1;
        let formula = inner(self);
        self.depth -= 1;
        formula
    }

    fn named(&mut self) -> Parsed<Formula> {
        let prefixes = [
            ("source.", Usage::Attribute(Subject::Source)),
            ("target.", Usage::Attribute(Subject::Target)),
            ("param.", Usage::Parameter),
        ];
        let prefix = prefixes.into_iter().find(|(prefix, _)| self.scanner.eat(prefix));
        let may_call = prefix.is_none() && !self.scanner.is_at_quote();
        let name = self.scanner.name()?;
        if may_call && self.scanner.eat("(") {
            let call = self.nested(|parser| parser.call(name))?;
            return self.scanner.expect(")").map(|()| call);
        }
        let usage = prefix.map_or(Usage::Bare, |(_, usage)| usage);
        Ok(self.vocabulary.read(usage, name).unwrap_or(INVALID))
    }

    fn call(&mut self, function: Word) -> Parsed<Formula> {
        let of_one = |operation, [x]: [Formula; 1]| unary(operation, x);
        Ok(match function.text.to_ascii_lowercase().as_str() {
            "abs" => of_one(Unary::Abs, self.exactly(&function)?),
            "floor" => of_one(Unary::Floor, self.exactly(&function)?),
            "ceil" => of_one(Unary::Ceil, self.exactly(&function)?),
            "round" => of_one(Unary::Round, self.exactly(&function)?),
            "sqrt" => of_one(Unary::Sqrt, self.exactly(&function)?),
            "min" => self.extreme(Binary::Min, function)?,
            "max" => self.extreme(Binary::Max, function)?,
            "clamp" => {
                let [x, low, high] = self.exactly(&function)?;
                chain(x, vec![(Binary::Min, high), (Binary::Max, low)])
            }
            "if" => choice(self.exactly(&function)?),
            "random" => {
                self.vocabulary.draw(function.bytes.clone());
                Formula::Random(Box::new(self.exactly(&function)?))
            }
            "curve" => self.curve()?,
            "has" => self.query(Usage::Has)?,
            "stacks" => self.query(Usage::Stacks)?,
            _ => return Err(unknown_function(function)),
        })
    }

    fn arguments(&mut self) -> Parsed<Vec<Formula>> {
        let mut arguments = vec![self.expression()?];
        while self.scanner.eat(",") {
            arguments.push(self.expression()?);
        }
        Ok(arguments)
    }

    fn exactly<const N: usize>(&mut self, function: &Word) -> Parsed<[Formula; N]> {
        self.arguments()?.try_into().or_else(|given: Vec<Formula>| {
            let noun = if N == 1 { "argument" } else { "arguments" };
            let message = format!("`{}` takes {N} {noun}, not {}", function.text, given.len());
            fail(function.bytes.clone(), message)
        })
    }

    fn extreme(&mut self, operation: Binary, function: Word) -> Parsed<Formula> {
        let mut arguments = self.arguments()?;
        if arguments.len() < 2 {
            return fail(function.bytes, format!("`{}` takes 2 or more arguments", function.text));
        }
        let first = arguments.remove(0);
        Ok(chain(first, arguments.into_iter().map(|operand| (operation, operand)).collect()))
    }

    fn curve(&mut self) -> Parsed<Formula> {
        let name = self.scanner.argument_name()?;
        self.scanner.expect(",")?;
        let curve = self.vocabulary.curve(name);
        Ok(match (curve, self.expression()?) {
            (Some(curve), Formula::Constant(x)) => Formula::Constant(curve.at(x)),
            (Some(curve), x) => Formula::Curve(curve, Box::new(x)),
            (None, _) => INVALID,
        })
    }

    fn query(&mut self, usage: fn(Subject) -> Usage) -> Parsed<Formula> {
        let party = self.scanner.name()?;
        let subject = match party.text.to_ascii_lowercase().as_str() {
            "source" => Subject::Source,
            "target" => Subject::Target,
            _ => return fail(party.bytes, "the first argument must be `source` or `target`"),
        };
        self.scanner.expect(",")?;
        let name = self.scanner.argument_name()?;
        Ok(self.vocabulary.read(usage(subject), name).unwrap_or(INVALID))
    }
}

fn unknown_function(function: Word) -> Box<SyntaxError> {
    Box::new(SyntaxError {
        message: format!("unknown function `{}`", brief(function.text)),
        suggestion: Names::nearest(function.text, FUNCTIONS.into_iter()).map(str::to_owned),
        bytes: function.bytes,
    })
}

/// Folds only from the left, because regrouping would change how the result is rounded.
fn chain(mut first: Formula, rest: Vec<(Binary, Formula)>) -> Formula {
    if rest.is_empty() {
        return first;
    }
    let mut steps = Vec::new();
    if let Formula::Chain(start, earlier) = first {
        (first, steps) = (*start, earlier.into_vec());
    }
    for (operation, operand) in rest {
        match (first.constant(), operand.constant()) {
            (Some(a), Some(b)) if steps.is_empty() => {
                first = Formula::Constant(operation.apply(a, b));
            }
            _ => steps.push((operation, operand)),
        }
    }
    if steps.is_empty() { first } else { Formula::Chain(Box::new(first), steps.into()) }
}

fn unary(operation: Unary, operand: Formula) -> Formula {
    match operand {
        Formula::Constant(x) => Formula::Constant(operation.apply(x)),
        _ => Formula::Unary(operation, Box::new(operand)),
    }
}

fn choice([test, then, otherwise]: [Formula; 3]) -> Formula {
    match test.constant() {
        Some(value) if value.is_nan() => test,
        Some(0.0) => otherwise,
        Some(_) => then,
        None => Formula::If(Box::new([test, then, otherwise])),
    }
}

//! The grammar of formulas.

use std::ops::Range;
use std::sync::Arc;

use super::problem::brief;
use super::scanner::{Parsed, Scanner, Word, fail};
use super::simplify::{INVALID, chain, choice, is_test, junction, nth, truth, unary};
use super::vocabulary::{Named, Usage, Vocabulary};
use crate::formula::{Binary, Call, Comparison, Fact, Formula, Input, Measure, Unary};
use crate::{Subject, limits};

/// The two sides of a requirement, how they compare, and the tolerance.
pub(super) type Test = (Formula, Comparison, Formula, f64);

pub(super) struct Parser<'t, 'v> {
    scanner: Scanner<'t>,
    vocabulary: &'v mut dyn Vocabulary,
    depth: usize,
    /// How many arguments of calls have been given numbers.
    numbered: u32,
    /// Inside a named formula: what its arguments stand for, and where the outermost call is.
    arguments: &'t [(&'t str, Formula)],
    call: Option<Range<usize>>,
}

impl<'t, 'v> Parser<'t, 'v> {
    pub fn new(text: &'t str, vocabulary: &'v mut dyn Vocabulary) -> Self {
        let scanner = Scanner::new(text);
        Self { scanner, vocabulary, depth: 0, numbered: 0, arguments: &[], call: None }
    }

    pub fn formula(mut self) -> Parsed<Formula> {
        let formula = self.expression()?;
        self.end().map(|()| formula)
    }

    /// One comparison keeps its two sides, for the refusal to show. Any other test must come to 1.
    pub fn requirement(mut self) -> Parsed<Test> {
        let holds = |test| (test, Comparison::Equal, Formula::Constant(1.0), 0.0);
        if self.is_at_not() {
            return self.formula().map(holds);
        }
        let mut first = self.sum()?;
        if let Some(comparison) = self.scanner.comparison() {
            let required = self.sum()?;
            if !self.is_at_junction() {
                let tolerance = self.tolerance(comparison)?;
                return self.end().map(|()| (first, comparison, required, tolerance));
            }
            first = chain(first, vec![(Binary::Compare(comparison), required)]);
        } else if !is_test(&first) && !self.is_at_junction() {
            return self.scanner.unexpected("one of < <= > >= == !=");
        }
        let test = self.disjunction(first)?;
        self.end().map(|()| holds(test))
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
        let first = self.negation()?;
        self.disjunction(first)
    }

    fn disjunction(&mut self, first: Formula) -> Parsed<Formula> {
        let mut tests = vec![self.conjunction(first)?];
        while self.scanner.eat_word("or") {
            let first = self.negation()?;
            tests.push(self.conjunction(first)?);
        }
        Ok(if tests.len() == 1 { tests.remove(0) } else { junction(tests, true) })
    }

    fn conjunction(&mut self, first: Formula) -> Parsed<Formula> {
        let mut tests = vec![first];
        while self.scanner.eat_word("and") {
            tests.push(self.negation()?);
        }
        Ok(if tests.len() == 1 { tests.remove(0) } else { junction(tests, false) })
    }

    fn is_at_junction(&mut self) -> bool {
        self.scanner.after_word("and").or(self.scanner.after_word("or")).is_some()
    }

    /// A `let` or an attribute that is called `not` keeps its name.
    fn is_at_not(&mut self) -> bool {
        self.scanner.after_word("not").is_some_and(|rest| {
            rest.starts_with('(')
                || !(self.vocabulary.knows("not") || self.argument("not").is_some())
        })
    }

    fn negation(&mut self) -> Parsed<Formula> {
        if self.is_at_not() && self.scanner.eat_word("not") {
            return Ok(truth(self.nested(Self::negation)?, false));
        }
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
        // Any other name after `owner.` could be part of an attribute's own.
        if may_call && name.text.eq_ignore_ascii_case("owner.") && self.scanner.is_at_quote() {
            return self.scanner.name().map(|name| self.read(Usage::Owner, name));
        }
        let usage = prefix.map_or(Usage::Bare, |(_, usage)| usage);
        let argument = self.argument(name.text).filter(|_| prefix.is_none()).cloned();
        Ok(argument.unwrap_or_else(|| self.read(usage, name)))
    }

    fn argument(&self, name: &str) -> Option<&Formula> {
        self.arguments.iter().find(|it| it.0.eq_ignore_ascii_case(name)).map(|it| &it.1)
    }

    /// Whatever is wrong inside a named formula is wrong with the call.
    fn placed<'w>(&self, word: Word<'w>) -> Word<'w> {
        Word { bytes: self.call.clone().unwrap_or(word.bytes), ..word }
    }

    fn read(&mut self, usage: Usage, name: Word) -> Formula {
        self.vocabulary.read(usage, self.placed(name)).unwrap_or(INVALID)
    }

    fn call(&mut self, function: Word) -> Parsed<Formula> {
        let of_one = |operation, [x]: [Formula; 1]| unary(operation, x);
        let of_two = |operation, [x, y]: [Formula; 2]| chain(x, vec![(operation, y)]);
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
                self.vocabulary.draw(self.placed(function.clone()).bytes);
                Formula::Random(Box::new(self.exactly(&function)?))
            }
            "curve" => self.curve()?,
            "has" => self.query(Usage::Has)?,
            "casting" => self.query(Usage::Casting)?,
            "summons" => self.query(Usage::Summons)?,
            "stacks" => self.held(Measure::Stacks)?,
            "remaining" => self.held(Measure::Remaining)?,
            "shield" => self.held(Measure::Shield)?,
            "pending" => self.held(Measure::Pending)?,
            "distance" if self.scanner.peek().is_some_and(|it| it != ')') => {
                let rule = "`distance()` takes no arguments: it is from the source to the target";
                return fail(function.bytes, rule);
            }
            "distance" => self.read(Usage::Fact(Fact::Distance), function),
            "pow" => of_two(Binary::Pow, self.exactly(&function)?),
            "mod" => of_two(Binary::Mod, self.exactly(&function)?),
            "pick" => self.pick(function)?,
            "base" => match self.exactly(&function)? {
                [Formula::Input(Input::Attribute(subject, id))] => {
                    Formula::Input(Input::Base(subject, id))
                }
                [other] if other == INVALID => other,
                _ => {
                    return fail(
                        function.bytes,
                        "`base` takes one attribute, as in `base(source.Might)`",
                    );
                }
            },
            _ => self.inline(function)?,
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
        let curve = self.vocabulary.curve(self.placed(name));
        Ok(match (curve, self.expression()?) {
            (Some(curve), Formula::Constant(x)) => Formula::Constant(curve.at(x)),
            (Some(curve), x) => Formula::Curve(curve, Box::new(x)),
            (None, _) => INVALID,
        })
    }

    fn party(&mut self, which: &str) -> Parsed<Subject> {
        let party = self.scanner.name()?;
        match party.text.to_ascii_lowercase().as_str() {
            "source" => Ok(Subject::Source),
            "target" => Ok(Subject::Target),
            _ => fail(party.bytes, format!("the {which} argument must be `source` or `target`")),
        }
    }

    fn party_and_name(&mut self) -> Parsed<(Subject, Word<'t>)> {
        let subject = self.party("first")?;
        self.scanner.expect(",")?;
        Ok((subject, self.scanner.argument_name()?))
    }

    fn query(&mut self, usage: fn(Subject) -> Usage) -> Parsed<Formula> {
        let (subject, name) = self.party_and_name()?;
        Ok(self.read(usage(subject), name))
    }

    fn held(&mut self, measure: Measure) -> Parsed<Formula> {
        let (subject, name) = self.party_and_name()?;
        let from = self.scanner.eat(",").then(|| self.party("third")).transpose()?;
        Ok(self.read(Usage::Held(subject, measure, from), name))
    }

    /// What stands for an argument: itself, if reading it again costs nothing and draws nothing.
    fn bind(&mut self, argument: Formula, bound: &mut Vec<(u32, Formula)>) -> Formula {
        use Formula::{Argument, Constant, Input, Local};
        if matches!(argument, Constant(_) | Input(_) | Local(_) | Argument(_)) {
            return argument;
        }
        self.numbered += 1;
        bound.push((self.numbered, argument));
        Argument(self.numbered)
    }

    fn pick(&mut self, function: Word) -> Parsed<Formula> {
        let (mut options, mut bound) = (self.arguments()?, Vec::new());
        if options.len() < 2 {
            return fail(
                function.bytes,
                "`pick` takes a number from 1, and then what to pick from",
            );
        }
        let n = self.bind(options.remove(0), &mut bound);
        Ok(with_arguments("pick".into(), bound, nth(&n, 1, options)))
    }

    fn inline(&mut self, function: Word) -> Parsed<Formula> {
        let named = self.vocabulary.named(self.placed(function.clone()))?;
        let given = if self.scanner.peek() == Some(')') { Vec::new() } else { self.arguments()? };
        let Some(Named { name, arguments, text }) = named.as_deref() else { return Ok(INVALID) };
        if given.len() != arguments.len() {
            let (wanted, given) = (arguments.join(", "), given.len());
            let message =
                format!("the call must be `{}({wanted})`, but it has {given}", brief(name));
            return fail(
                function.bytes,
                message + if given == 1 { " argument" } else { " arguments" },
            );
        }
        let (mut bound, call) = (Vec::new(), self.placed(function).bytes);
        let given = given.into_iter().map(|argument| self.bind(argument, &mut bound));
        let arguments: Vec<_> = arguments.iter().map(String::as_str).zip(given).collect();
        let mut inner = Parser {
            scanner: Scanner::new(text),
            vocabulary: &mut *self.vocabulary,
            depth: self.depth,
            numbered: self.numbered,
            arguments: &arguments,
            call: Some(call.clone()),
        };
        let body = inner.expression().map_err(|mut error| {
            error.bytes = call;
            error
        })?;
        self.numbered = inner.numbered;
        Ok(with_arguments(name.clone(), bound, body))
    }
}

fn with_arguments(name: Arc<str>, arguments: Vec<(u32, Formula)>, body: Formula) -> Formula {
    if arguments.is_empty() {
        body
    } else {
        Formula::Call(Box::new(Call { name, arguments, body }))
    }
}

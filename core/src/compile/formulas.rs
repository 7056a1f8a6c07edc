//! What a formula may read in each place, and what its names mean there.

use std::ops::Range;
use std::sync::Arc;

use super::Compiler;
use super::parser::{INVALID, Parser, Test, Usage, Vocabulary};
use super::problem::{At, brief};
use super::scanner::{Parsed, Word};
use crate::definitions::Value;
use crate::definitions::value::Literal;
use crate::formula::{Curve, Formula, Input};
use crate::{AttributeId, CurveId, Id, Kind, Subject, TagId};

/// After this many errors in one formula, the rest would only be noise.
const ERRORS_PER_FORMULA: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// Numbers alone.
    Nothing,
    /// The entity's own attributes, by bare name.
    Own,
    /// Both parties, but no parameters.
    Parties,
    /// Both parties and parameters.
    Everything,
    /// Everything, and the holder's attributes by bare name.
    Live,
    /// The attributes of an old save, by bare name.
    Saved,
}

/// What a formula may read.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub reach: Reach,
    pub may_draw: bool,
    /// The names of `Formula::Local`s.
    pub locals: &'a [&'a str],
    /// The names of `Input::OuterLet`s.
    pub outer: &'a [&'a str],
}

impl Context<'_> {
    pub const CONSTANT: Self = Self::of(Reach::Nothing, false);
    pub const OWN: Self = Self::of(Reach::Own, false);
    /// What is checked before an ability commits, and so must not draw.
    pub const GATE: Self = Self::of(Reach::Everything, false);
    pub const ACTION: Self = Self::of(Reach::Everything, true);

    pub const fn of(reach: Reach, may_draw: bool) -> Self {
        Self { reach, may_draw, locals: &[], outer: &[] }
    }
}

impl<'d> Compiler<'d> {
    /// Compiles a number or a formula. A constant must be finite.
    pub(super) fn formula(&mut self, value: &Value, context: Context, at: At<'d>) -> Formula {
        self.formula_reading(value, context, at).0
    }

    /// Also gives the saved attributes that a [`Reach::Saved`] formula reads.
    pub(super) fn formula_reading(
        &mut self,
        value: &Value,
        context: Context,
        at: At<'d>,
    ) -> (Formula, Vec<String>) {
        let (formula, saved) = match &value.0 {
            _ if value.is_infinity() => (Formula::Constant(f64::INFINITY), Vec::new()),
            Literal::Integer(number) => (Formula::Constant(*number as f64), Vec::new()),
            Literal::Float(number) => (Formula::Constant(*number), Vec::new()),
            Literal::Text(text) => self
                .parse(text, context, at, |parser| parser.formula())
                .unwrap_or((INVALID, Vec::new())),
            Literal::Bool(flag) => {
                self.error(at, format!("expected a number, found `{flag}`"));
                (INVALID, Vec::new())
            }
        };
        (self.finite(formula, at), saved)
    }

    pub(super) fn test(&mut self, text: &str, at: At<'d>) -> Option<Test> {
        let ((observed, comparison, required, tolerance), _) =
            self.parse(text, Context::GATE, at, |parser| parser.requirement())?;
        Some((self.finite(observed, at), comparison, self.finite(required, at), tolerance))
    }

    fn finite(&mut self, formula: Formula, at: At<'d>) -> Formula {
        let Some(number) = formula.constant().filter(|it| !it.is_finite()) else { return formula };
        self.error(at, format!("`{}` must be a finite number, not {number}", at.last_key()));
        INVALID
    }

    fn parse<T>(
        &mut self,
        text: &str,
        context: Context,
        at: At<'d>,
        grammar: impl FnOnce(Parser) -> Parsed<T>,
    ) -> Option<(T, Vec<String>)> {
        let mut reader = Reader { compiler: self, context, at, saved: Vec::new(), errors: 0 };
        let parsed = grammar(Parser::new(text, &mut reader));
        let Reader { saved, errors, .. } = reader;
        match parsed {
            Ok(parsed) => (errors == 0).then_some((parsed, saved)),
            Err(error) => {
                self.error(at, error.message).within(Some(error.bytes)).suggest(error.suggestion);
                None
            }
        }
    }
}

struct Reader<'c, 'd> {
    compiler: &'c mut Compiler<'d>,
    context: Context<'c>,
    at: At<'d>,
    saved: Vec<String>,
    errors: usize,
}

impl Reader<'_, '_> {
    fn refuse<T>(&mut self, name: &Word, message: String, meant: Option<String>) -> Option<T> {
        self.compiler.error(self.at, message).within(Some(name.bytes.clone())).suggest(meant);
        None
    }

    fn find<I: Id>(&mut self, name: &Word) -> Option<I> {
        self.compiler.find_within(name.text, self.at, Some(name.bytes.clone()))
    }

    fn prefixed(&mut self, usage: Usage, name: &Word) -> Option<Formula> {
        let objection = match (self.context.reach, usage) {
            (Reach::Nothing, _) => Some("must be a constant"),
            (Reach::Own, Usage::Attribute(Subject::Target)) => None,
            (Reach::Own, _) => Some("can read only the entity's own attributes, by bare name"),
            (Reach::Saved, _) => Some("can read only saved attributes, by bare name"),
            (Reach::Parties, Usage::Parameter) => Some("cannot read parameters"),
            _ => None,
        };
        if let Some(objection) = objection {
            return self.refuse(name, format!("`{}` {objection}", self.at.last_key()), None);
        }
        Some(Formula::Input(match usage {
            Usage::Bare => Input::Attribute(Subject::Target, self.find(name)?),
            Usage::Attribute(subject) => Input::Attribute(subject, self.find(name)?),
            Usage::Stacks(subject) => Input::Stacks(subject, self.find(name)?),
            Usage::Has(subject) => {
                let tag: TagId = self.find(name)?;
                Input::Has(subject, self.compiler.catalog[tag])
            }
            Usage::Parameter => Input::Parameter(self.compiler.parameter(name.text, self.at)?),
        }))
    }

    fn bare(&mut self, name: &Word) -> Option<Formula> {
        let Context { reach, locals, outer, .. } = self.context;
        let position = |names: &[&str]| {
            names.iter().position(|it| it.eq_ignore_ascii_case(name.text)).map(|it| it as u8)
        };
        if let Some(index) = position(locals) {
            return Some(Formula::Local(index));
        }
        let attribute = self.compiler.catalog.find::<AttributeId>(name.text);
        match (position(outer), reach) {
            (Some(_), Reach::Live) if attribute.is_some() => {
                let message = format!("`{}` is both a `let` and an attribute", name.text);
                self.refuse(name, message, None)
            }
            (Some(index), _) => Some(Formula::Input(Input::OuterLet(index))),
            (None, Reach::Saved) => self.saved(name),
            (None, Reach::Own | Reach::Live) => {
                self.prefixed(Usage::Attribute(Subject::Target), name)
            }
            (None, Reach::Nothing) => self.prefixed(Usage::Bare, name),
            (None, _) if attribute.is_some() => {
                let message =
                    format!("say whose attribute this is: `source.{0}` or `target.{0}`", name.text);
                self.refuse(name, message, None)
            }
            (None, _) => self.unknown(name),
        }
    }

    fn unknown(&mut self, name: &Word) -> Option<Formula> {
        let speller = &mut self.compiler.speller;
        let meant = match name.text.split_once('.') {
            Some((prefix, rest)) => speller
                .nearest(prefix, ["source", "target", "param"].into_iter())
                .map(|prefix| format!("{prefix}.{rest}")),
            None => {
                let lets = self.context.locals.iter().chain(self.context.outer).copied();
                speller.nearest(name.text, lets).map(str::to_owned)
            }
        };
        let known = "a formula reads `source.X`, `target.X`, `param.X` and `let` values";
        let known = match self.context.reach {
            Reach::Parties => "`taken` reads `amount`, `source.X` and `target.X`",
            _ => known,
        };
        self.refuse(name, format!("unknown name `{}`; {known}", brief(name.text)), meant)
    }

    fn saved(&mut self, name: &Word) -> Option<Formula> {
        self.compiler.check_name(Kind::Attribute, name.text, self.at)?;
        let known = self.saved.iter().position(|it| it.eq_ignore_ascii_case(name.text));
        let index = known.unwrap_or(self.saved.len());
        if index == usize::from(u8::MAX) {
            return self.refuse(name, "a conversion may read at most 255 attributes".into(), None);
        }
        if known.is_none() {
            self.saved.push(name.text.to_owned());
        }
        Some(Formula::Local(index as u8))
    }

    fn counted<T>(&mut self, attempt: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let result = if self.errors < ERRORS_PER_FORMULA { attempt(self) } else { None };
        self.errors += usize::from(result.is_none());
        result
    }
}

impl Vocabulary for Reader<'_, '_> {
    fn read(&mut self, usage: Usage, name: Word) -> Option<Formula> {
        self.counted(|reader| match usage {
            Usage::Bare => reader.bare(&name),
            _ => reader.prefixed(usage, &name),
        })
    }

    fn curve(&mut self, name: Word) -> Option<Arc<Curve>> {
        let id: CurveId = self.counted(|reader| reader.find(&name))?;
        self.compiler.catalog.curves.get(id.index()).cloned()
    }

    fn draw(&mut self, bytes: Range<usize>) {
        if !self.context.may_draw {
            let message = match self.context.reach {
                Reach::Live => "a live modifier cannot use `random`; draw it in a `let`".to_owned(),
                _ => format!("`{}` cannot use `random`", self.at.last_key()),
            };
            self.counted(|reader| reader.refuse::<()>(&Word { text: "", bytes }, message, None));
        }
    }
}

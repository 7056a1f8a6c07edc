//! What a formula may read in each place, and what its names mean there.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::Compiler;
use super::instances::Measured;
use super::parser::{Parser, Test};
use super::problem::{At, brief};
use super::scanner::{Parsed, Word};
use super::simplify::INVALID;
use super::vocabulary::{Named, Usage, Vocabulary};
use crate::definitions::value::{Literal, PulseForm};
use crate::definitions::{Definitions, Value};
use crate::formula::{Curve, Fact, Formula, Input, Measure};
use crate::{AttributeId, CurveId, Id, Kind, Subject, TagId, limits};

/// What the bare names that need no declaration read.
const HITS: [(&str, Fact); 3] = [
    ("hit.index", Fact::HitIndex),
    ("hit.count", Fact::HitCount),
    ("hit.distance", Fact::HitDistance),
];

/// After this many errors in one formula, the rest would only be noise.
const ERRORS_PER_FORMULA: usize = 16;
/// After this many problems, an unknown name is no longer tried with a prefix or brackets.
const MOST_COMPLETED: usize = 256;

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
    /// The source and the parameters.
    Source,
    /// What of the source's changes only in a transaction: its attributes, tags and stacks.
    Settled,
    /// A named formula by itself, which may read whatever its callers may.
    Unknown,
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
    /// The bare names that only this place has.
    pub facts: &'a [(&'a str, Fact)],
    /// Whether it may read `cause.X`.
    pub has_cause: bool,
}

impl Context<'_> {
    pub const CONSTANT: Self = Self::of(Reach::Nothing, false);
    pub const OWN: Self = Self::of(Reach::Own, false);
    /// What is checked before an ability commits, and so must not draw.
    pub const GATE: Self = Self::of(Reach::Everything, false);
    pub const ACTION: Self = Self::of(Reach::Everything, true);

    pub const fn of(reach: Reach, may_draw: bool) -> Self {
        Self { reach, may_draw, locals: &[], outer: &[], facts: &[], has_cause: false }
    }
}

impl<'d> Compiler<'d> {
    /// Compiles a number or a formula. A constant must be finite.
    pub(super) fn formula(&mut self, value: &Value, context: Context, at: At<'d>) -> Formula {
        self.formula_reading(value, context, at).0
    }

    /// A `when`, which may be `true` or `false` too.
    pub(super) fn condition(&mut self, value: &Value, context: Context, at: At<'d>) -> Formula {
        match value.0 {
            Literal::Bool(holds) => Formula::Constant(holds.into()),
            _ => self.formula(value, context, at),
        }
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
        let mut reader =
            Reader { compiler: self, context, at, saved: Vec::new(), errors: 0, called: 0 };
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

/// The name of each `let` of every effect and pulse.
fn all_lets(definitions: &Definitions) -> impl Iterator<Item = &str> + Clone {
    let effects = definitions.effect.0.iter().flat_map(|(_, effect)| {
        let pulse = effect
            .pulse
            .iter()
            .filter_map(|it| if let PulseForm::Inline(it) = &it.0 { Some(&**it) } else { None });
        pulse.chain([effect])
    });
    effects.flat_map(|effect| &effect.let_value.0).map(|(name, _)| name.trim())
}

struct Reader<'c, 'd> {
    compiler: &'c mut Compiler<'d>,
    context: Context<'c>,
    at: At<'d>,
    saved: Vec<String>,
    errors: usize,
    /// Bytes of the named formulas that it has called.
    called: usize,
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
        use Subject::{Source, Target};
        let objection = match (self.context.reach, usage) {
            (Reach::Nothing, _) => Some("must be a constant"),
            (Reach::Own, Usage::Attribute(Target)) => None,
            (Reach::Own, _) => Some("can read only the entity's own attributes, by bare name"),
            (Reach::Saved, _) => Some("can read only saved attributes, by bare name"),
            (Reach::Parties, Usage::Parameter) => Some("cannot read parameters"),
            (
                Reach::Settled,
                Usage::Attribute(Source)
                | Usage::Has(Source)
                | Usage::Held(Source, Measure::Stacks, None),
            ) => None,
            (Reach::Settled, _) => Some("can read only the source's attributes, tags and stacks"),
            _ => None,
        };
        if let Some(objection) = objection {
            return self.refuse(name, format!("`{}` {objection}", self.at.last_key()), None);
        }
        let input = self.input(usage, name)?;
        if self.context.reach == Reach::Source && input.needs_target() {
            let message =
                format!("`{}` cannot read the target; use `requires`", self.at.last_key());
            return self.refuse(name, message, None);
        }
        Some(Formula::Input(input))
    }

    fn input(&mut self, usage: Usage, name: &Word) -> Option<Input> {
        Some(match usage {
            Usage::Bare => Input::Attribute(Subject::Target, self.find(name)?),
            Usage::Attribute(subject) => Input::Attribute(subject, self.find(name)?),
            Usage::Held(subject, Measure::Stacks, None) => Input::Stacks(subject, self.find(name)?),
            Usage::Held(subject, measure, from) => {
                let (effect, at, bytes) = (self.find(name)?, self.at, name.bytes.clone());
                self.compiler.measures.push(Measured { measure, effect, at, bytes });
                Input::Held(subject, measure, effect, from)
            }
            Usage::Has(subject) | Usage::Casting(subject) => {
                let tag: TagId = self.find(name)?;
                let make = if matches!(usage, Usage::Has(_)) { Input::Has } else { Input::Casting };
                make(subject, self.compiler.catalog[tag])
            }
            Usage::Summons(subject) => Input::Summons(subject, self.find(name)?),
            Usage::Owner => {
                let (id, known) = (self.find(name)?, &mut self.compiler.catalog.owner_attributes);
                if !known.contains(&id) {
                    known.push(id);
                }
                Input::Owner(id, None)
            }
            Usage::Parameter => Input::Parameter(self.compiler.parameter(name.text, self.at)?),
            Usage::Fact(fact) => {
                self.compiler.catalog.reads_hits |= fact != Fact::Distance;
                Input::Fact(fact)
            }
        })
    }

    /// The `let` after `cause.`, which some effect or pulse must have.
    fn cause(&mut self, name: &Word, wanted: &str) -> Option<Formula> {
        if !self.context.has_cause {
            return self.refuse(
                name,
                "only a trigger, or an intercept of damage or healing, can read `cause`".into(),
                None,
            );
        }
        let compiler = &mut *self.compiler;
        if let Some(known) = compiler.catalog.cause_named(wanted) {
            return Some(Formula::Input(Input::Cause(known)));
        }
        let lets = all_lets(compiler.definitions);
        let names = &mut compiler.catalog.cause_names;
        if names.len() == limits::CAUSE_NAMES {
            let message =
                format!("a pack may read at most {} names after `cause.`", limits::CAUSE_NAMES);
            return self.refuse(name, message, None);
        }
        if !lets.clone().any(|it| it.eq_ignore_ascii_case(wanted)) {
            let meant = compiler.speller.nearest(wanted, lets).map(|it| format!("cause.{it}"));
            return self.refuse(
                name,
                format!("no effect has a `let` called `{}`", brief(wanted)),
                meant,
            );
        }
        names.push(wanted.to_owned());
        Some(Formula::Input(Input::Cause(names.len() as u16 - 1)))
    }

    fn bare(&mut self, name: &Word) -> Option<Formula> {
        let Context { reach, locals, outer, facts, .. } = self.context;
        let position = |names: &[&str]| {
            names.iter().position(|it| it.eq_ignore_ascii_case(name.text)).map(|it| it as u8)
        };
        if reach == Reach::Unknown {
            return Some(INVALID);
        }
        if let Some(index) = position(locals) {
            return Some(Formula::Local(index));
        }
        let fact = |facts: &[(&str, Fact)]| {
            facts.iter().find(|it| it.0.eq_ignore_ascii_case(name.text)).map(|it| it.1)
        };
        if let Some(fact) = fact(facts) {
            return Some(Formula::Input(Input::Fact(fact)));
        }
        let attribute = self.compiler.catalog.find::<AttributeId>(name.text);
        let cause = name.text.split_once('.').filter(|it| it.0.eq_ignore_ascii_case("cause"));
        match (position(outer), reach) {
            (Some(_), Reach::Live) if attribute.is_some() => {
                let message = format!("`{}` is both a `let` and an attribute", name.text);
                self.refuse(name, message, None)
            }
            (Some(index), _) => Some(Formula::Input(Input::OuterLet(index))),
            (None, Reach::Saved) => self.saved(name),
            (None, _)
                if attribute.is_none()
                    && let Some(fact) = fact(&HITS) =>
            {
                self.prefixed(Usage::Fact(fact), name)
            }
            (None, _)
                if attribute.is_none()
                    && let Some(owned) = name.after("owner.") =>
            {
                self.prefixed(Usage::Owner, &owned)
            }
            (None, Reach::Own | Reach::Live) => {
                self.prefixed(Usage::Attribute(Subject::Target), name)
            }
            (None, Reach::Nothing) => self.prefixed(Usage::Bare, name),
            (None, _) if let Some((_, wanted)) = cause => self.cause(name, wanted),
            (None, _) if attribute.is_some() => {
                let message =
                    format!("say whose attribute this is: `source.{0}` or `target.{0}`", name.text);
                self.refuse(name, message, None)
            }
            (None, _) => self.unknown(name),
        }
    }

    /// What a bare name would mean here with its prefix or its brackets.
    fn completed(&self, name: &str) -> Option<String> {
        let is_it = |other: &str| other.eq_ignore_ascii_case(name);
        let has_parameters = matches!(self.context.reach, Reach::Everything | Reach::Live);
        if has_parameters
            && ["amount", "health_lost", "overheal", "prevented", "held"].into_iter().any(is_it)
        {
            return Some(format!("param.{name}"));
        }
        if is_it("distance") {
            return Some("distance()".into());
        }
        self.compiler.named.usage(name).or_else(|| {
            let is_told = self.context.has_cause && all_lets(self.compiler.definitions).any(is_it);
            is_told.then(|| format!("cause.{name}"))
        })
    }

    fn unknown(&mut self, name: &Word) -> Option<Formula> {
        // Searching every effect for each of thousands of errors would take too long.
        let is_early = self.compiler.problems.len() < MOST_COMPLETED;
        let completed = is_early.then(|| self.completed(name.text)).flatten();
        let speller = &mut self.compiler.speller;
        let meant = match name.text.split_once('.') {
            _ if completed.is_some() => completed,
            Some(_) if name.text.eq_ignore_ascii_case("trigger.idle") => {
                return self.refuse(
                    name,
                    "only a trigger's or an intercept's `chance` can read `trigger.idle`".into(),
                    None,
                );
            }
            Some(_) if let Some(hit) = speller.nearest(name.text, HITS.iter().map(|it| it.0)) => {
                Some(hit.to_owned())
            }
            Some((prefix, rest)) => speller
                .nearest(prefix, ["source", "target", "param", "owner"].into_iter())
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

    fn knows(&self, name: &str) -> bool {
        let Context { reach, locals, outer, .. } = self.context;
        let is_attribute = self.compiler.catalog.find::<AttributeId>(name).is_some();
        locals.iter().chain(outer).any(|it| it.eq_ignore_ascii_case(name))
            || reach == Reach::Saved
            || is_attribute && matches!(reach, Reach::Own | Reach::Live)
    }

    fn named(&mut self, name: Word) -> Parsed<Option<Rc<Named>>> {
        self.compiler.call(name, self.context.reach, &mut self.called)
    }

    fn curve(&mut self, name: Word) -> Option<Arc<Curve>> {
        let id: CurveId = self.counted(|reader| reader.find(&name))?;
        self.compiler.catalog.curves.get(id.index()).cloned()
    }

    fn draw(&mut self, bytes: Range<usize>) {
        if !self.context.may_draw {
            let message = match self.context.reach {
                Reach::Live => "a live modifier cannot use `random`; draw it in a `let`".to_owned(),
                _ if self.at.last_key() == "when" => {
                    "this `when` cannot use `random`; give it a `chance`".to_owned()
                }
                _ => format!("`{}` cannot use `random`", self.at.last_key()),
            };
            self.counted(|reader| reader.refuse::<()>(&Word { text: "", bytes }, message, None));
        }
    }
}

//! Where formulas get their values.

use abilium_core::formula::{Formula, Input, Scope};
use abilium_core::{AbilityId, About, Code, ParameterId, Position, Refusal, StableId, Subject};
use abilium_storage::field::RANDOM;
use abilium_storage::{Row, RowMut};

use crate::context::Context;
use crate::{Rules, Transaction, random, tags};

/// Named numbers, in the order of their ids, no name twice.
pub type Parameters = [(ParameterId, f64)];

/// The parameters and captured values behind an application.
#[derive(Clone, Copy)]
pub enum Memory<'a> {
    /// `values` are those of `inputs`.
    Given { parameters: &'a Parameters, inputs: &'a [Input], values: &'a [f64] },
    /// An instance's own. `gathered`, unless it is empty, stands in for the captures.
    Instance { context: Context<'a>, gathered: &'a [f64] },
}

impl<'a> Memory<'a> {
    #[inline(always)]
    pub fn of(parameters: &'a Parameters) -> Self {
        Self::Given { parameters, inputs: &[], values: &[] }
    }

    #[inline]
    fn recall(&self, input: Input) -> Option<f64> {
        match (*self, input) {
            (Self::Given { parameters, .. }, Input::Parameter(wanted)) => {
                parameters.iter().find(|(name, _)| *name == wanted).map(|(_, value)| *value)
            }
            (Self::Given { inputs, values, .. }, _) => inputs
                .iter()
                .position(|captured| *captured == input)
                .map(|position| values[position]),
            (Self::Instance { context, .. }, Input::Parameter(wanted)) => {
                context.parameters().find(|(name, _)| *name == wanted).map(|(_, value)| value)
            }
            (Self::Instance { context, gathered }, _) => {
                let position =
                    context.effect.captures.iter().position(|captured| *captured == input)?;
                Some(gathered.get(position).copied().unwrap_or_else(|| context.capture(position)))
            }
        }
    }
}

/// Which reads come from memory rather than from the entities as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frozen {
    Nothing,
    Source,
    /// All but the target's attributes, as in a live modifier.
    AllButTargetAttributes,
    Everything,
}

/// Everything that a formula can read.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub rules: &'a Rules,
    pub source: Option<Row<'a>>,
    pub target: Option<Row<'a>>,
    pub memory: Memory<'a>,
    pub frozen: Frozen,
}

impl Inputs<'_> {
    #[inline(always)]
    fn value(&self, input: Input) -> Option<f64> {
        let party = match (input.subject(), self.frozen) {
            (Some(Subject::Source), Frozen::Nothing) => self.source?,
            (Some(Subject::Target), Frozen::Nothing | Frozen::Source) => self.target?,
            (Some(Subject::Target), Frozen::AllButTargetAttributes)
                if matches!(input, Input::Attribute(..)) =>
            {
                self.target?
            }
            _ => return self.memory.recall(input),
        };
        read(self.rules, party, input)
    }

    /// One input's value.
    pub fn read(&self, input: Input) -> Result<f64, Refusal> {
        self.value(input).ok_or_else(|| self.unreadable(input))
    }

    #[cold]
    fn unreadable(&self, input: Input) -> Refusal {
        let subject = input.subject().unwrap_or(Subject::Source);
        let party = if subject == Subject::Source { self.source } else { self.target };
        match input {
            Input::Parameter(name) => {
                Refusal::from(Code::MissingParameter).about(About::Parameter(name))
            }
            Input::Attribute(_, attribute) if party.is_some() => {
                Refusal::from(Code::MissingFragment).of(subject).about(About::Attribute(attribute))
            }
            _ if subject == Subject::Source => Refusal::from(Code::InvalidEntity).of(subject),
            _ => Refusal::from(Code::TargetRequired).of(subject),
        }
    }

    /// The value of a formula that draws nothing.
    #[inline(always)]
    pub fn evaluate(&self, formula: &Formula) -> Result<f64, Refusal> {
        match formula.constant() {
            Some(value) if value.is_finite() => Ok(value),
            _ => Evaluation::new(self, &[], None).of(formula),
        }
    }
}

/// Reads an input from the party that it names. `None` if that lacks the attribute's domain.
#[inline(always)]
pub(crate) fn read(rules: &Rules, party: Row<'_>, input: Input) -> Option<f64> {
    match input {
        Input::Attribute(_, attribute) => party.value(&rules[attribute]),
        Input::Has(_, query) => Some(tags::holds(rules, party, query).into()),
        Input::Stacks(_, effect) => Some(rules.stacks(party, effect).into()),
        Input::Parameter(_) | Input::OuterLet(_) => None,
    }
}

struct Evaluation<'e, 'a> {
    inputs: &'e Inputs<'a>,
    locals: &'e [f64],
    /// Whose stream is drawn from; `None` to take the middle of each range.
    drawer: Option<Row<'a>>,
    /// The stream's state, once something has been drawn.
    stream: Option<u64>,
    missing: Option<Input>,
}

impl<'e, 'a> Evaluation<'e, 'a> {
    #[inline(always)]
    fn new(inputs: &'e Inputs<'a>, locals: &'e [f64], drawer: Option<Row<'a>>) -> Self {
        Self { inputs, locals, drawer, stream: None, missing: None }
    }

    #[inline]
    fn of(&mut self, formula: &Formula) -> Result<f64, Refusal> {
        let value = formula.evaluate(self);
        match self.missing {
            Some(input) => Err(self.inputs.unreadable(input)),
            None if value.is_finite() => Ok(value),
            None => Err(Code::NotFinite.into()),
        }
    }
}

impl Scope for Evaluation<'_, '_> {
    #[inline]
    fn input(&mut self, input: Input) -> f64 {
        self.inputs.value(input).unwrap_or_else(|| {
            self.missing.get_or_insert(input);
            f64::NAN
        })
    }

    fn local(&mut self, index: u8) -> f64 {
        self.locals[usize::from(index)]
    }

    fn random(&mut self) -> f64 {
        self.drawer
            .map_or(0.5, |row| random::draw(self.stream.get_or_insert_with(|| row.get(RANDOM))))
    }
}

/// Who applies an effect, and with what.
#[derive(Clone, Copy)]
pub struct Cause<'a, 's> {
    /// `None` if the source is gone, or is out of reach of timed work.
    pub source: Option<RowMut<'s>>,
    pub source_id: StableId,
    pub ability: Option<AbilityId>,
    pub origin: Option<Position>,
    pub memory: Memory<'a>,
    pub frozen: Frozen,
}

impl<'a, 's: 'a> Cause<'a, 's> {
    /// A source that is read as it is.
    #[inline(always)]
    pub fn new(source: RowMut<'s>, parameters: &'a Parameters) -> Self {
        Self {
            source: Some(source),
            source_id: source.id(),
            ability: None,
            origin: None,
            memory: Memory::of(parameters),
            frozen: Frozen::Nothing,
        }
    }

    #[inline(always)]
    pub fn inputs(&self, rules: &'a Rules, target: Option<RowMut<'s>>) -> Inputs<'a> {
        let (source, target) = (self.source.as_deref().copied(), target.as_deref().copied());
        Inputs { rules, source, target, memory: self.memory, frozen: self.frozen }
    }

    /// The parameters that a new instance would keep.
    pub fn parameters(&self) -> &'a Parameters {
        if let Memory::Given { parameters, .. } = self.memory { parameters } else { &[] }
    }

    /// Whose stream the formulas draw from: the source's, but the recipient's in a pulse.
    fn drawer(&self, target: Option<RowMut<'s>>) -> Option<RowMut<'s>> {
        if matches!(self.memory, Memory::Instance { .. }) { target } else { self.source.or(target) }
    }
}

impl<'s> Transaction<'s> {
    /// The value of a formula, which may draw. `locals` are its `let` values.
    #[inline(always)]
    pub fn evaluate(
        &mut self,
        formula: &Formula,
        cause: &Cause<'_, 's>,
        target: Option<RowMut<'s>>,
        locals: &[f64],
    ) -> Result<f64, Refusal> {
        match formula.constant() {
            Some(value) if value.is_finite() => Ok(value),
            _ => self.evaluate_with(
                formula,
                &cause.inputs(self.rules, target),
                cause,
                target,
                locals,
            ),
        }
    }

    pub(crate) fn evaluate_with(
        &mut self,
        formula: &Formula,
        inputs: &Inputs<'_>,
        cause: &Cause<'_, 's>,
        target: Option<RowMut<'s>>,
        locals: &[f64],
    ) -> Result<f64, Refusal> {
        let drawer = cause.drawer(target).filter(|_| !self.previewing);
        let mut evaluation = Evaluation::new(inputs, locals, drawer.as_deref().copied());
        let value = evaluation.of(formula);
        if let (Some(row), Some(stream)) = (drawer, evaluation.stream) {
            self.write.set(row, RANDOM, stream);
        }
        value
    }
}

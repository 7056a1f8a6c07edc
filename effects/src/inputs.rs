//! Where formulas get their values.

use abilium_core::formula::Input;
use abilium_core::{Code, ParameterId, Subject};
use abilium_storage::{Numbers, Row};

use crate::fault::Fault;
use crate::programs::{self, Expression, Machine};
use crate::rules::Rules;
use crate::tags;

/// Named numbers, in the order of their ids, no name twice.
pub type Parameters = [(ParameterId, f64)];

/// What a source was like, for when it is not read as it is.
#[derive(Clone, Copy)]
pub struct Captured<'a> {
    pub inputs: &'a [Input],
    pub values: &'a [f64],
}

/// What a formula can read, apart from its target.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    /// The source, if it is read as it is.
    pub source: Option<Row<'a>>,
    pub captured: Option<&'a Captured<'a>>,
    pub parameters: &'a Parameters,
    /// Whether an attribute that a party lacks reads as its default.
    pub has_defaults: bool,
}

/// Reads an input from the party that it names. `None` if that lacks the attribute's domain.
pub(crate) fn read(rules: &Rules, party: Row<'_>, input: Input) -> Option<f64> {
    match input {
        Input::Attribute(_, attribute) => party.value(rules[attribute].slot),
        Input::Has(_, query) => Some(tags::holds(rules, party, query).into()),
        Input::Stacks(_, effect) => Some(rules.stacks(party, effect).into()),
        Input::Parameter(_) | Input::OuterLet(_) => None,
    }
}

impl<'a> Inputs<'a> {
    /// For code that has all but its target in its registers.
    pub const NONE: Self =
        Self { source: None, captured: None, parameters: &[], has_defaults: false };

    #[inline(always)]
    pub fn of(source: Row<'a>, parameters: &'a Parameters) -> Self {
        Self { source: Some(source), parameters, ..Self::NONE }
    }

    fn party<'r>(&'r self, target: Option<Row<'r>>, input: Input) -> Option<Row<'r>> {
        if input.subject()? == Subject::Source { self.source } else { target }
    }

    #[inline(never)]
    pub(crate) fn value(
        &self,
        rules: &Rules,
        target: Option<Row<'_>>,
        input: Input,
    ) -> Option<f64> {
        if let Input::Parameter(wanted) = input {
            return self.parameters.iter().find(|(name, _)| *name == wanted).map(|it| it.1);
        }
        if let Some(party) = self.party(target, input) {
            return read(rules, party, input).or_else(|| match input {
                Input::Attribute(_, id) if self.has_defaults => Some(rules[id].default),
                _ => None,
            });
        }
        let Captured { inputs, values } = self.captured?;
        inputs.iter().position(|captured| *captured == input).map(|position| values[position])
    }

    /// One input's value.
    pub fn read(&self, rules: &Rules, input: Input) -> Result<f64, Fault> {
        self.value(rules, None, input).ok_or_else(|| self.failure(None, Some(input)))
    }

    #[cold]
    pub(crate) fn failure(&self, target: Option<Row<'_>>, missing: Option<Input>) -> Fault {
        let Some(input) = missing else { return Code::NotFinite.into() };
        let subject = input.subject().unwrap_or(Subject::Source);
        match input {
            Input::Parameter(name) => Fault::about(Code::MissingParameter, name),
            Input::Attribute(_, attribute) if self.party(target, input).is_some() => {
                Fault::about(Code::MissingFragment, attribute).of(subject)
            }
            _ if subject == Subject::Source => Fault::from(Code::InvalidEntity).of(subject),
            _ => Fault::from(Code::TargetRequired).of(subject),
        }
    }

    /// The value of an expression that draws nothing.
    #[inline(always)]
    pub fn evaluate(
        &self,
        rules: &Rules,
        expression: &Expression,
        target: Option<Row<'_>>,
    ) -> Result<f64, Fault> {
        match expression {
            Expression::Constant(value) => Ok(*value),
            Expression::Code(code, result) => self.run(rules, (code, *result), target, &|_| {}),
        }
    }

    /// Runs code on registers of its own, which `prepare` is shown first, and gives one of them.
    #[inline(never)]
    pub(crate) fn run(
        &self,
        rules: &Rules,
        (code, result): (&programs::Code, usize),
        target: Option<Row<'_>>,
        prepare: &dyn Fn(&mut [f64]),
    ) -> Result<f64, Fault> {
        let (mut few, mut many) = ([0.0; 8], Vec::new());
        let registers = if code.registers <= few.len() {
            &mut few[..]
        } else {
            many.resize(code.registers, 0.0);
            &mut many
        };
        prepare(registers);
        let [source, values] =
            [self.source, target].map(|it| it.map_or(Numbers::NONE, Row::values));
        let supply = |input| self.value(rules, target, input);
        let outcome = Machine { source, target: values, stream: None, supply, missing: None }
            .run(code, registers);
        outcome.map(|()| registers[result]).map_err(|missing| self.failure(target, missing))
    }
}

/// The value of a derived attribute's formula or of a regeneration amount, if it is finite. An
/// attribute that the entity lacks reads as its default.
#[inline(always)]
pub(crate) fn own_value(rules: &Rules, row: Row<'_>, expression: &Expression) -> Option<f64> {
    const { &Inputs { has_defaults: true, ..Inputs::NONE } }
        .evaluate(rules, expression, Some(row))
        .ok()
}

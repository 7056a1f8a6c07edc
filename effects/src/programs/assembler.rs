//! Turning formulas into code. They keep their order, their lazy `if` and their draws.

use std::ops::Range;

use abilium_core::catalog::{Persistent, Slot};
use abilium_core::formula::{Binary, Call, Comparison, Formula, Input, TagContext};
use abilium_core::{Catalog, Subject};
use abilium_storage::Lines;

use super::code::{Action, Code, Function, Op, Operand, Reads};

/// For an operation that has no use for one.
const NO_OPERAND: Operand = Operand::Constant(0.0);

/// A number that is known already, or that code will leave in a register.
#[derive(Clone, Copy)]
pub(crate) enum Amount {
    Constant(f64),
    Register(usize),
}

/// One formula by itself.
#[derive(Clone)]
pub enum Expression {
    /// It is finite.
    Constant(f64),
    /// It leaves the value in this register.
    Code(Box<Code>, usize),
}

impl Expression {
    /// One that reads attributes with no context.
    pub fn of(catalog: &Catalog, formula: &Formula) -> Self {
        Assembler::new(catalog).expression(formula)
    }

    pub fn within(catalog: &Catalog, formula: &Formula, context: TagContext) -> Self {
        Assembler::new(catalog).within(context).expression(formula)
    }

    pub fn reads(&self) -> Reads {
        if let Self::Code(code, _) = self { code.reads } else { Reads::default() }
    }
}

/// The `let` values and the `when` of something that has one. The rest is worked out only if it holds.
pub(crate) struct Guard {
    pub code: Code,
    pub holds: usize,
}

pub(super) struct Assembler<'c> {
    catalog: &'c Catalog,
    code: Code,
    /// Which of the inputs that it is given to read from their party all the same.
    is_live: &'c dyn Fn(Input) -> bool,
    pub context: Option<TagContext>,
    /// Whether constant amounts go in registers too.
    pub stores_constants: bool,
    /// The numbers and the registers of the arguments of the calls that are being lowered.
    arguments: Vec<(u32, usize)>,

    next_register: usize,
    /// The last operation, if it is a store that could load the next value too.
    open_store: Option<(Action, usize)>,
}

impl<'c> Assembler<'c> {
    pub fn new(catalog: &'c Catalog) -> Self {
        Self::given(catalog, Vec::new(), &|_| true)
    }

    pub fn given(
        catalog: &'c Catalog,
        given: Vec<Input>,
        is_live: &'c dyn Fn(Input) -> bool,
    ) -> Self {
        let next_register = given.len();
        Self {
            catalog,
            code: Code { registers: next_register, given, ..Code::default() },
            is_live,
            next_register,
            open_store: None,
            context: None,
            stores_constants: false,
            arguments: Vec::new(),
        }
    }

    /// For what an instance works out later, from its captures and then its parameters.
    pub fn later(
        catalog: &'c Catalog,
        effect: &Persistent,
        is_live: &'c dyn Fn(Input) -> bool,
    ) -> Self {
        let parameters = effect.later_parameters.iter().map(|name| Input::Parameter(*name));
        Self::given(catalog, effect.captures.iter().copied().chain(parameters).collect(), is_live)
    }

    pub fn within(self, context: TagContext) -> Self {
        Self { context: Some(context), ..self }
    }

    /// For code that starts with so many `let` values in its registers.
    pub fn after_lets(mut self, lets: usize) -> Self {
        (0..lets).for_each(|_| _ = self.reserve());
        self
    }

    /// If there is a `when`, takes it and all the code so far apart from what follows.
    pub fn guard(&mut self, when: Option<&Formula>) -> Option<Box<Guard>> {
        let holds = self.outputs([when?]).start;
        let rest = Code {
            registers: self.code.registers,
            reads: self.code.reads,
            given: self.code.given.clone(),
            ..Code::default()
        };
        self.open_store = None;
        Some(Box::new(Guard { code: std::mem::replace(&mut self.code, rest), holds }))
    }

    pub fn finish(self) -> Code {
        self.code
    }

    pub fn expression(mut self, formula: &Formula) -> Expression {
        match self.amount(formula) {
            Amount::Constant(value) => Expression::Constant(value),
            Amount::Register(register) => Expression::Code(Box::new(self.code), register),
        }
    }

    /// The next register, for good.
    pub fn reserve(&mut self) -> usize {
        self.next_register += 1;
        self.code.registers = self.code.registers.max(self.next_register);
        self.next_register - 1
    }

    /// Works each formula out into the next register. The first such values are the `let`s.
    pub fn outputs<'f>(&mut self, formulas: impl IntoIterator<Item = &'f Formula>) -> Range<usize> {
        let start = self.next_register;
        for formula in formulas {
            self.lower(formula);
            let register = self.reserve();
            self.emit(Action::Output, NO_OPERAND, register);
        }
        start..self.next_register
    }

    /// Reads each input into the next register.
    pub fn copies(&mut self, inputs: impl IntoIterator<Item = Input>) -> Range<usize> {
        self.outputs(&inputs.into_iter().map(Formula::Input).collect::<Vec<_>>())
    }

    pub fn amount(&mut self, formula: &Formula) -> Amount {
        match formula.constant() {
            Some(value) if value.is_finite() && !self.stores_constants => Amount::Constant(value),
            _ => Amount::Register(self.outputs([formula]).start),
        }
    }

    fn emit(&mut self, action: Action, operand: Operand, argument: usize) -> usize {
        self.open_store =
            matches!(action, Action::Keep | Action::Output).then_some((action, argument));
        self.code.ops.push(Op::new(action, operand, argument));
        self.code.ops.len() - 1
    }

    /// Emits an operation on two constants.
    fn emit_fixed(&mut self, action: Action, (first, second): (f64, f64)) {
        let position = self.emit(action, Operand::Constant(first), 0);
        self.code.ops[position].constants[1] = second;
    }

    fn load(&mut self, operand: Operand) {
        let store = self.open_store.inspect(|_| _ = self.code.ops.pop());
        let (action, argument) = store.unwrap_or((Action::Load, 0));
        self.emit(action, operand, argument);
        self.open_store = None;
    }

    /// Where a formula's value is, if it takes no working out.
    fn operand(&mut self, formula: &Formula) -> Option<Operand> {
        match *formula {
            Formula::Constant(value) => Some(Operand::Constant(value)),
            Formula::Local(position) => {
                self.code.lets = self.code.lets.max(usize::from(position) + 1);
                Some(Operand::Register(self.code.given.len() + usize::from(position)))
            }
            Formula::Input(input) => Some(self.input(self.catalog.scoped(input, self.context))),
            Formula::Argument(number) => {
                self.arguments.iter().rfind(|it| it.0 == number).map(|it| Operand::Register(it.1))
            }
            _ => None,
        }
    }

    fn input(&mut self, input: Input) -> Operand {
        let given = self.code.given.iter().position(|given| *given == input);
        if let Some(register) = given.filter(|_| !(self.is_live)(input)) {
            return Operand::Register(register);
        }
        let position = self.code.inputs.len();
        self.code.inputs.push(input);
        self.code.reads_owner |= matches!(input, Input::Owner(..));
        let Input::Attribute(subject, id) = input else {
            return Operand::Source(Slot::NOWHERE, position);
        };
        let (slot, reads) = (self.catalog[id].slot, &mut self.code.reads);
        let is_source = subject == Subject::Source;
        *if is_source { &mut reads.source } else { &mut reads.target } |= Lines::of(slot);
        if is_source { Operand::Source(slot, position) } else { Operand::Target(slot, position) }
    }

    /// Leaves a formula's value in the accumulator.
    fn lower(&mut self, formula: &Formula) {
        match formula {
            Formula::Constant(_) | Formula::Local(_) | Formula::Input(_) | Formula::Argument(_) => {
                self.operand(formula).into_iter().for_each(|operand| self.load(operand));
            }
            Formula::Chain(first, rest) => {
                let mut left = self.operand_or_lower(first);
                for (operation, right) in rest {
                    match self.operand(right) {
                        Some(right) => {
                            left.take().into_iter().for_each(|left| self.load(left));
                            let (action, function) = self.action(*operation, false);
                            self.emit(action, right, function);
                        }
                        None => {
                            let action = self.action(*operation, true);
                            self.combine(left.take(), right, action)
                        }
                    }
                }
                left.into_iter().for_each(|only| self.load(only));
            }
            Formula::Unary(operation, x) => self.apply(Function::Unary(*operation), x),
            Formula::Curve(curve, x) => self.apply(Function::Curve(curve.clone()), x),
            Formula::Random(ends) => {
                self.code.draws = true;
                if let Some(ends) = ends[0].constant().zip(ends[1].constant()) {
                    return self.emit_fixed(Action::DrawFixed, ends);
                }
                let low = self.operand_or_lower(&ends[0]);
                self.combine(low, &ends[1], (Action::Draw, 0));
            }
            Formula::If(parts) => self.choose(parts),
            Formula::Call(call) => self.call(call),
        }
    }

    fn operand_or_lower(&mut self, formula: &Formula) -> Option<Operand> {
        self.operand(formula).or_else(|| {
            self.lower(formula);
            None
        })
    }

    /// Works `right` out, and then acts with `left`, or else the accumulator as it is now, as operand.
    fn combine(
        &mut self,
        left: Option<Operand>,
        right: &Formula,
        (action, argument): (Action, usize),
    ) {
        let free = self.next_register;
        let left = left.unwrap_or_else(|| {
            let kept = self.reserve();
            self.emit(Action::Keep, NO_OPERAND, kept);
            Operand::Register(kept)
        });
        self.lower(right);
        self.emit(action, left, argument);
        self.next_register = free;
    }

    fn call(&mut self, Call { name: _, arguments, body }: &Call) {
        let (free, outer) = (self.next_register, self.arguments.len());
        for (number, argument) in arguments {
            self.lower(argument);
            let register = self.reserve();
            self.emit(Action::Keep, NO_OPERAND, register);
            self.arguments.push((*number, register));
        }
        self.lower(body);
        self.arguments.truncate(outer);
        self.next_register = free;
    }

    /// The action for an operation, with its argument. It is reversed if the accumulator is on the right.
    fn action(&mut self, operation: Binary, is_reversed: bool) -> (Action, usize) {
        if let Some((plain, reversed)) = actions(operation) {
            return (if is_reversed { reversed } else { plain }, 0);
        }
        let function = if is_reversed { Function::Reversed } else { Function::Binary };
        self.code.functions.push(function(operation));
        (Action::Apply, self.code.functions.len() - 1)
    }

    fn apply(&mut self, function: Function, x: &Formula) {
        self.lower(x);
        self.emit(Action::Apply, NO_OPERAND, self.code.functions.len());
        self.code.functions.push(function);
    }

    fn choose(&mut self, [test, yes, no]: &[Formula; 3]) {
        self.lower(test);
        if let Some(values) = yes.constant().zip(no.constant()) {
            return self.emit_fixed(Action::Choose, values);
        }
        let branch = self.emit(Action::Branch, NO_OPERAND, 0);
        self.lower(yes);
        let jump = self.emit(Action::Jump, NO_OPERAND, 0);
        self.land(branch);
        self.lower(no);
        self.land(jump);
    }

    /// Makes a branch or a jump lead here.
    fn land(&mut self, from: usize) {
        self.code.ops[from].argument = self.code.ops.len() as u32;
    }
}

/// The action with the accumulator on the left, and the one with it on the right, if it has its own.
fn actions(operation: Binary) -> Option<(Action, Action)> {
    Some(match operation {
        Binary::Pow | Binary::Mod => return None,
        Binary::Add => (Action::Add, Action::Add),
        Binary::Multiply => (Action::Multiply, Action::Multiply),
        Binary::Subtract => (Action::Subtract, Action::SubtractFrom),
        Binary::Divide => (Action::Divide, Action::DivideInto),
        Binary::Min => (Action::Min, Action::MinOf),
        Binary::Max => (Action::Max, Action::MaxOf),
        Binary::Compare(Comparison::Less) => (Action::Less, Action::Greater),
        Binary::Compare(Comparison::AtMost) => (Action::AtMost, Action::AtLeast),
        Binary::Compare(Comparison::Greater) => (Action::Greater, Action::Less),
        Binary::Compare(Comparison::AtLeast) => (Action::AtLeast, Action::AtMost),
        Binary::Compare(Comparison::Equal) => (Action::Equal, Action::Equal),
        Binary::Compare(Comparison::Unequal) => (Action::Unequal, Action::Unequal),
    })
}

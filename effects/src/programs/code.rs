//! Formulas as flat code for a machine with one accumulator, and the loop that runs it.

use std::cell::Cell;
use std::hint::select_unpredictable;
use std::ops::BitOr;
use std::sync::Arc;

use abilium_core::formula::{Binary, Comparison, Curve, Input, Unary};
use abilium_storage::{Lines, Numbers};

use crate::random;

/// Where an operand is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bank {
    Constants,
    Registers,
    Source,
    Target,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Operand {
    pub bank: Bank,
    pub index: u32,
    /// Its position among the code's inputs, for when the bank does not have it; or beyond them.
    pub input: u32,
}

/// What an operation does with the accumulator `a` and its operand `x`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Action {
    Load,
    Add,
    Multiply,
    Subtract,
    Divide,
    Min,
    Max,
    /// The same four with `x` on the left.
    SubtractFrom,
    DivideInto,
    MinOf,
    MaxOf,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    /// Applies the function with the argument's position.
    Apply,
    /// Draws a number from `x` to `a`.
    Draw,
    /// `x` unless `a` is 0, and otherwise the constant with the argument's position.
    Choose,
    /// Goes to the argument if `a` is 0. NaN goes to the jump before that, and so past both branches.
    Branch,
    Jump,
    /// Puts `a` in the argument's register, and loads `x`.
    Keep,
    /// As `Keep`, but stops unless `a` is finite.
    Output,
}

#[derive(Clone, Copy)]
pub(super) struct Op {
    pub action: Action,
    pub operand: Operand,
    pub argument: u32,
}

#[derive(Clone)]
pub(super) enum Function {
    Unary(Unary),
    Curve(Arc<Curve>),
}

/// The lines of each party's values that something touches.
#[derive(Clone, Copy, Default)]
pub struct Reads {
    pub source: Lines,
    pub target: Lines,
}

impl BitOr for Reads {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { source: self.source | other.source, target: self.target | other.target }
    }
}

/// Some formulas, each of which leaves its value in a register.
#[derive(Clone, Default)]
pub struct Code {
    pub(super) ops: Vec<Op>,
    pub(super) constants: Vec<f64>,
    pub(super) functions: Vec<Function>,
    /// In authored order.
    pub(super) inputs: Vec<Input>,
    /// How many it needs.
    pub registers: usize,
    pub draws: bool,
    pub reads: Reads,
}

/// Supplies what no bank has. It remembers the first input in authored order that nobody has.
struct Supplier<'a> {
    inputs: &'a [Input],
    supply: &'a dyn Fn(Input) -> Option<f64>,
    /// The input's position, and the operation that wanted it.
    missing: Option<(u32, usize)>,
}

impl Supplier<'_> {
    #[cold]
    fn read(&mut self, input: u32, op: usize) -> f64 {
        let Some(wanted) = self.inputs.get(input as usize) else { return f64::NAN };
        (self.supply)(*wanted).unwrap_or_else(|| {
            self.missing = Some(self.missing.map_or((input, op), |first| first.min((input, op))));
            f64::NAN
        })
    }
}

impl Code {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.ops.is_empty()
    }

    /// Works the formulas out in order. With no `stream`, each draw is the middle of its range.
    ///
    /// It stops at the first that is not finite, with the input whose absence made it so, if any.
    #[inline(never)]
    pub fn run(
        &self,
        registers: &mut [f64],
        [source, target]: [Numbers<'_>; 2],
        mut stream: Option<&mut u64>,
        supply: &dyn Fn(Input) -> Option<f64>,
    ) -> Result<(), Option<Input>> {
        let registers = Cell::from_mut(registers).as_slice_of_cells();
        let banks = [Numbers::of(&self.constants), Numbers::of_cells(registers), source, target];
        let mut supplier = Supplier { inputs: &self.inputs, supply, missing: None };
        let compare = |comparison, a, x| Binary::Compare(comparison).apply(a, x);
        let (ops, mut a, mut next) = (self.ops.as_slice(), 0.0, 0);
        while let Some(op) = ops.get(next) {
            let argument = op.argument as usize;
            let mut x = banks[op.operand.bank as usize].get(op.operand.index as usize);
            if x.is_nan() {
                x = supplier.read(op.operand.input, next);
            }
            next += 1;
            a = match op.action {
                Action::Load => x,
                Action::Add => Binary::Add.apply(a, x),
                Action::Multiply => Binary::Multiply.apply(a, x),
                Action::Subtract => Binary::Subtract.apply(a, x),
                Action::Divide => Binary::Divide.apply(a, x),
                Action::Min => Binary::Min.apply(a, x),
                Action::Max => Binary::Max.apply(a, x),
                Action::SubtractFrom => Binary::Subtract.apply(x, a),
                Action::DivideInto => Binary::Divide.apply(x, a),
                Action::MinOf => Binary::Min.apply(x, a),
                Action::MaxOf => Binary::Max.apply(x, a),
                Action::Less => compare(Comparison::Less, a, x),
                Action::AtMost => compare(Comparison::AtMost, a, x),
                Action::Greater => compare(Comparison::Greater, a, x),
                Action::AtLeast => compare(Comparison::AtLeast, a, x),
                Action::Equal => compare(Comparison::Equal, a, x),
                Action::Unequal => compare(Comparison::Unequal, a, x),
                Action::Apply => self.functions[argument].at(a),
                Action::Draw => x + (a - x) * stream.as_deref_mut().map_or(0.5, random::draw),
                Action::Choose if a.is_nan() => a,
                Action::Choose => {
                    let [yes, no] = [x, self.constants[argument]].map(f64::to_bits);
                    f64::from_bits(select_unpredictable(a != 0.0, yes, no))
                }
                Action::Branch | Action::Jump => {
                    if op.action == Action::Jump || a == 0.0 {
                        next = argument;
                    } else if a.is_nan() {
                        next = argument - 1;
                    }
                    a
                }
                Action::Output if !a.is_finite() => {
                    // This operation's own operand belongs to the next formula.
                    let missing = supplier.missing.filter(|(_, op)| *op != next - 1);
                    return Err(missing.map(|(input, _)| self.inputs[input as usize]));
                }
                Action::Keep | Action::Output => {
                    registers[argument].set(a);
                    x
                }
            };
        }
        Ok(())
    }
}

impl Function {
    #[inline(never)]
    fn at(&self, x: f64) -> f64 {
        match self {
            Self::Unary(operation) => operation.apply(x),
            Self::Curve(curve) => curve.at(x),
        }
    }
}

//! Formulas as flat code for a machine with one accumulator, and the loop that runs it.

use std::hint::select_unpredictable;
use std::ops::BitOr;
use std::sync::Arc;

use abilium_core::catalog::Slot;
use abilium_core::formula::{Binary, Comparison, Curve, Input, Unary};
use abilium_storage::{Lines, Numbers};

use crate::random;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operand {
    Constant(f64),
    Register(usize),
    /// A slot of one party, and which of the code's inputs to ask for if there is nothing in it.
    Source(Slot, usize),
    Target(Slot, usize),
}

macro_rules! actions {
    ($($(#[$doc:meta])* $action:ident,)*) => {
        /// What an operation does with the accumulator `a` and its operand `x`.
        #[derive(Clone, Copy, PartialEq)]
        pub(super) enum Action { $($(#[$doc])* $action,)* }
        const ACTIONS: &[Action] = &[$(Action::$action,)*];
    };
}

actions! {
    Load, Add, Multiply, Subtract, Divide, Min, Max,
    /// This and the next three have `x` on the left.
    SubtractFrom, DivideInto, MinOf, MaxOf,
    Less, AtMost, Greater, AtLeast, Equal, Unequal,
    /// Draws a number from `x` to `a`.
    Draw,
    /// Draws a number from `x` to the other constant.
    DrawFixed,
    /// `x` unless `a` is 0, and otherwise the other constant.
    Choose,
    /// Applies the function with the argument's position to `a`, and to `x` if it takes two.
    Apply,
    /// Goes to the argument if `a` is 0. NaN goes to the jump before that, and so past both branches.
    Branch,
    Jump,
    /// Puts `a` in the argument's register, and then loads `x`.
    Keep,
    /// As `Keep`, but stops unless `a` is finite.
    Output,
}

#[derive(Clone, Copy)]
pub(super) struct Op {
    /// The action, and the kind of operand in the lowest two bits. Each pair has code of its own.
    opcode: u8,
    slot: Slot,
    /// The operand's register, or its position among the inputs.
    index: u32,
    pub argument: u32,
    /// The operand, and the other constant.
    pub constants: [f64; 2],
}

impl Op {
    pub fn new(action: Action, operand: Operand, argument: usize) -> Self {
        let (kind, slot, index, constant) = match operand {
            Operand::Constant(value) => (0, Slot::NOWHERE, 0, value),
            Operand::Register(register) => (1, Slot::NOWHERE, register, 0.0),
            Operand::Source(slot, input) => (2, slot, input, 0.0),
            Operand::Target(slot, input) => (3, slot, input, 0.0),
        };
        let (index, argument) = (index as u32, argument as u32);
        Self {
            opcode: (action as u8) << 2 | kind,
            slot,
            index,
            argument,
            constants: [constant, 0.0],
        }
    }
}

#[derive(Clone)]
pub(super) enum Function {
    Unary(Unary),
    Curve(Arc<Curve>),
    Binary(Binary),
    /// With `x` on the left.
    Reversed(Binary),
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
    pub(super) functions: Vec<Function>,
    /// In authored order.
    pub(super) inputs: Vec<Input>,
    /// What its first registers hold, and how many after them it reads as `let` values.
    pub(crate) given: Vec<Input>,
    pub(crate) lets: usize,
    /// How many it needs.
    pub registers: usize,
    pub draws: bool,
    pub(crate) reads_owner: bool,
    pub reads: Reads,
}

/// Gives running code the inputs that are in no slot. One that explains it also hears of the rest.
pub(crate) trait Supply {
    fn input(&mut self, input: Input) -> Option<f64>;
    #[inline(always)]
    fn note_register(&mut self, _register: usize, _value: f64) {}
    #[inline(always)]
    fn note_draw(&mut self, _ends: [f64; 2], _value: f64) {}
    #[inline(always)]
    fn note_keep(&mut self, _register: usize) {}
    #[inline(always)]
    fn note_output(&mut self, _register: usize) {}
}

impl<F: Fn(Input) -> Option<f64>> Supply for F {
    #[inline(always)]
    fn input(&mut self, input: Input) -> Option<f64> {
        self(input)
    }
}

/// What running code reads, apart from its registers.
pub(crate) struct Machine<'a, S> {
    pub source: Numbers<'a>,
    pub target: Numbers<'a>,
    /// With none, each draw is the middle of its range.
    pub stream: Option<u64>,
    pub supply: S,
    /// The first in authored order of the inputs that nobody could give.
    pub missing: Option<usize>,
}

impl<S: Supply> Machine<'_, S> {
    #[inline(always)]
    fn fetch(&mut self, kind: u8, op: &Op, code: &Code, registers: &[f64]) -> f64 {
        let value = match kind {
            0 => return op.constants[0],
            1 => {
                let value = registers[op.index as usize];
                self.supply.note_register(op.index as usize, value);
                return value;
            }
            2 => self.source.get(op.slot),
            _ => self.target.get(op.slot),
        };
        value.unwrap_or_else(|| self.ask(code, op.index as usize))
    }

    #[cold]
    fn ask(&mut self, code: &Code, input: usize) -> f64 {
        self.supply.input(code.inputs[input]).unwrap_or_else(|| {
            self.missing = Some(self.missing.map_or(input, |first| first.min(input)));
            f64::NAN
        })
    }

    #[inline(always)]
    fn draw(&mut self, low: f64, high: f64) -> f64 {
        let value = low + (high - low) * self.stream.as_mut().map_or(0.5, random::draw);
        self.supply.note_draw([low, high], value);
        value
    }

    /// Gives the accumulator after one operation; `None` to stop.
    #[inline(always)]
    fn step<'c, const OPCODE: u8>(
        &mut self,
        (op, code, rest): (&Op, &'c Code, &mut std::slice::Iter<'c, Op>),
        registers: &mut [f64],
        a: f64,
    ) -> Option<f64> {
        let (action, argument) = (*ACTIONS.get(usize::from(OPCODE >> 2))?, op.argument as usize);
        match action {
            Action::Output if !a.is_finite() => return None,
            Action::Keep => {
                registers[argument] = a;
                self.supply.note_keep(argument);
            }
            Action::Output => {
                registers[argument] = a;
                self.supply.note_output(argument);
            }
            _ => {}
        }
        let x = self.fetch(OPCODE & 3, op, code, registers);
        let compare = |comparison| Binary::Compare(comparison).apply(a, x);
        Some(match action {
            Action::Load | Action::Keep | Action::Output => x,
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
            Action::Less => compare(Comparison::Less),
            Action::AtMost => compare(Comparison::AtMost),
            Action::Greater => compare(Comparison::Greater),
            Action::AtLeast => compare(Comparison::AtLeast),
            Action::Equal => compare(Comparison::Equal),
            Action::Unequal => compare(Comparison::Unequal),
            Action::Draw => self.draw(x, a),
            Action::DrawFixed => self.draw(x, op.constants[1]),
            Action::Choose if a.is_nan() => a,
            Action::Choose => select_unpredictable(a != 0.0, x, op.constants[1]),
            Action::Apply => code.functions[argument].at(a, x),
            Action::Branch if a != 0.0 && !a.is_nan() => a,
            Action::Branch | Action::Jump => {
                *rest = code.ops[argument - usize::from(action == Action::Branch && a.is_nan())..]
                    .iter();
                a
            }
        })
    }

    /// Works the formulas out in order. It stops at the first that is not finite, with the input whose
    /// absence made it so, if any.
    #[inline(always)]
    pub fn run(&mut self, code: &Code, registers: &mut [f64]) -> Result<(), Option<Input>> {
        let (mut ops, mut a) = (code.ops.iter(), 0.0);
        while let Some(op) = ops.next() {
            macro_rules! dispatch {
                ($($opcode:literal)*) => {
                    match op.opcode {
                        $($opcode => self.step::<$opcode>((op, code, &mut ops), registers, a),)*
                        _ => None,
                    }
                };
            }
            const { assert!(4 * ACTIONS.len() == 100) };
            a = dispatch!(
                0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33
                34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64 65 66
                67 68 69 70 71 72 73 74 75 76 77 78 79 80 81 82 83 84 85 86 87 88 89 90 91 92 93 94 95 96 97 98 99
            )
            .ok_or_else(|| self.missing.map(|input| code.inputs[input]))?;
        }
        Ok(())
    }
}

impl Code {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.ops.is_empty()
    }
}

impl Function {
    #[inline(never)]
    fn at(&self, a: f64, x: f64) -> f64 {
        match self {
            Self::Unary(operation) => operation.apply(a),
            Self::Curve(curve) => curve.at(a),
            Self::Binary(operation) => operation.apply(a, x),
            Self::Reversed(operation) => operation.apply(x, a),
        }
    }
}

//! What formulas read. It is kept beside the registers, until the amount in one is used.

use abilium_core::catalog::Let;
use abilium_core::formula::{Formula, Input};
use abilium_core::outline::Summaries;
use abilium_storage::{Numbers, Row};

use super::{Reading, Working};
use crate::inputs::Inputs;
use crate::programs::{Amount, Code, Expression, Machine, Supply};
use crate::registers::Frame;
use crate::rules::Rules;
use crate::transaction::Transaction;

#[derive(Clone, Copy, PartialEq)]
enum Read {
    Input(Input),
    Let(usize),
    Roll([f64; 2]),
}

/// What was read for each register's value, by the register's place in the whole stack.
#[derive(Default)]
pub(crate) struct Workings(Vec<Vec<(Read, f64)>>);

impl Workings {
    fn at(&mut self, frame: Frame) -> &mut Vec<(Read, f64)> {
        self.0.resize_with(self.0.len().max(frame.position() + 1), Vec::new);
        &mut self.0[frame.position()]
    }

    /// For a register that code has not worked out.
    pub fn forget(&mut self, register: Frame) {
        self.at(register).clear();
    }

    /// Adds what was read for some registers to what was for others, or has it replace that.
    pub fn gather(&mut self, (from, to): (Frame, Frame), registers: usize, replaces: bool) {
        for register in 0..registers {
            let reads = self.at(from.after(register)).clone();
            let all = self.at(to.after(register));
            all.truncate(if replaces { 0 } else { all.len() });
            reads.into_iter().for_each(|read| keep(all, read));
        }
    }
}

fn keep(reads: &mut Vec<(Read, f64)>, read: (Read, f64)) {
    reads.extend((!reads.contains(&read)).then_some(read));
}

struct Observer<'a, S> {
    supply: S,
    code: &'a Code,
    frame: Frame,
    workings: &'a mut Workings,
    reads: Vec<(Read, f64)>,
    /// The registers that hold a part of the formula that is being worked out. A later `let` may have one.
    parts: Vec<usize>,
}

impl<S: Supply> Supply for Observer<'_, S> {
    fn input(&mut self, input: Input) -> Option<f64> {
        self.supply
            .input(input)
            .inspect(|value| keep(&mut self.reads, (Read::Input(input), *value)))
    }

    fn note_register(&mut self, register: usize, value: f64) {
        if let Some(input) = self.code.given.get(register) {
            keep(&mut self.reads, (Read::Input(*input), value));
        } else if let Some(position) = Some(register - self.code.given.len())
            .filter(|it| *it < self.code.lets && !self.parts.contains(&register))
        {
            for read in self.workings.at(self.frame.after(register)) {
                keep(&mut self.reads, *read);
            }
            keep(&mut self.reads, (Read::Let(position), value));
        }
    }

    fn note_draw(&mut self, ends: [f64; 2], value: f64) {
        self.reads.push((Read::Roll(ends), value));
    }

    fn note_keep(&mut self, register: usize) {
        self.parts.push(register);
    }

    fn note_output(&mut self, register: usize) {
        self.parts.clear();
        *self.workings.at(self.frame.after(register)) = std::mem::take(&mut self.reads);
    }
}

/// The names of a formula's own `let` values, and of those of the persistent effect around it.
pub(crate) type LetNames<'a> = [Vec<&'a str>; 2];

pub(crate) fn names(lets: &[Let]) -> Vec<&str> {
    lets.iter().map(|it| &*it.name).collect()
}

impl Transaction<'_> {
    /// Runs code that is about to run, on copies, so that watching it cannot change what it gives.
    #[cold]
    pub(crate) fn observe(
        &mut self,
        (code, frame): (&Code, Frame),
        (inputs, target): (Inputs<'_>, Option<Row<'_>>),
        stream: Option<u64>,
    ) {
        let (rules, mut registers) = (
            self.rules,
            self.registers.from(frame).iter().copied().take(code.registers).collect::<Vec<_>>(),
        );
        let supply = |input| inputs.value(rules, target, input);
        let supply = Observer {
            supply,
            code,
            frame,
            workings: &mut self.registers.workings,
            reads: Vec::new(),
            parts: Vec::new(),
        };
        let mut machine =
            Machine { source: Numbers::NONE, target: Numbers::NONE, stream, supply, missing: None };
        // The real run reports a failure.
        _ = machine.run(code, &mut registers);
    }

    /// The working of an amount that has been [observed](Self::observe) into this frame.
    pub(crate) fn working(
        &mut self,
        formula: &Formula,
        (frame, amount): (Frame, Amount),
        lets: LetNames<'_>,
    ) -> Working {
        let reads = match amount {
            Amount::Constant(_) => &[][..],
            Amount::Register(register) => self.registers.workings.at(frame.after(register)),
        };
        spell(self.rules, formula, reads, lets)
    }

    /// The working of the expression that was the last to be evaluated.
    pub(crate) fn working_of_last(
        &mut self,
        (formula, expression): (&Formula, &Expression),
        outer: &[Let],
    ) -> Working {
        let amount = match expression {
            Expression::Constant(value) => Amount::Constant(*value),
            Expression::Code(_, register) => Amount::Register(*register),
        };
        self.working(formula, (self.next_frame(), amount), [Vec::new(), names(outer)])
    }
}

fn spell(rules: &Rules, formula: &Formula, reads: &[(Read, f64)], lets: LetNames<'_>) -> Working {
    let speller = Summaries::new(rules).with_lets(lets);
    let reading = |&(read, value): &(Read, f64)| {
        let named = match read {
            Read::Input(input) => Formula::Input(input),
            Read::Let(position) => Formula::Local(position as u8),
            Read::Roll(ends) => Formula::Random(Box::new(ends.map(Formula::Constant))),
        };
        Reading { name: speller.text(&named), value, is_roll: matches!(read, Read::Roll(_)) }
    };
    Working { formula: speller.text(formula), readings: reads.iter().map(reading).collect() }
}

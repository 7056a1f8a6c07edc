//! Where programs keep their numbers.

use std::ops::Range;

use crate::explain::workings::Workings;
use crate::programs::Amount;

/// The first of one program's registers.
#[derive(Clone, Copy)]
pub struct Frame(usize);

impl Frame {
    /// The frame that starts so many registers on.
    #[inline(always)]
    pub fn after(self, registers: usize) -> Self {
        Self(self.0 + registers)
    }

    pub(crate) fn position(self) -> usize {
        self.0
    }
}

/// A stack of the numbers that have been worked out but not yet applied.
#[derive(Default)]
pub(crate) struct Registers {
    values: Vec<f64>,
    top: usize,
    pub workings: Workings,
}

impl Registers {
    #[inline(always)]
    pub fn push(&mut self, registers: usize) -> Frame {
        self.top += registers;
        if self.values.len() < self.top {
            std::hint::cold_path();
            self.values.resize(self.top, 0.0);
        }
        Frame(self.top - registers)
    }

    /// The frame that is pushed next.
    #[inline(always)]
    pub fn next(&self) -> Frame {
        Frame(self.top)
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.top = 0;
    }

    #[inline(always)]
    pub fn pop_to(&mut self, frame: Frame) {
        self.top = frame.0;
    }

    #[inline(always)]
    pub fn from(&mut self, frame: Frame) -> &mut [f64] {
        &mut self.values[frame.0..]
    }

    #[inline(always)]
    pub fn range(&self, frame: Frame, registers: &Range<usize>) -> &[f64] {
        &self.values[frame.0 + registers.start..frame.0 + registers.end]
    }

    #[inline(always)]
    pub fn get(&self, frame: Frame, amount: Amount) -> f64 {
        match amount {
            Amount::Constant(value) => value,
            Amount::Register(register) => self.values[frame.0 + register],
        }
    }
}

//! Random formulas. One that is not a plain number always reads something, so that it loads
//! whatever its value.

use super::Author;
use crate::content::{Formula, Function, Leaf, names};

/// What a formula may read.
#[derive(Clone, Copy)]
pub enum Scope {
    /// The entity's own attributes before this one.
    Own(usize),
    Taken,
    Ability,
    Effect,
}

impl Author<'_> {
    /// `number`, or sometimes a formula.
    pub(super) fn number_or_formula(&mut self, number: f64, scope: Scope) -> Formula {
        if self.dice.chance(self.formula_chance) {
            self.formula(scope)
        } else {
            Formula::Number(number)
        }
    }

    pub(super) fn amount(&mut self, scope: Scope) -> Formula {
        let number = if self.dice.chance(0.1) { self.dice.signed() } else { self.dice.number() };
        self.number_or_formula(number, scope)
    }

    pub(super) fn time(&mut self, scope: Scope) -> Formula {
        if !self.dice.chance(self.formula_chance * 0.5) {
            return Formula::Number(self.dice.seconds());
        }
        let formula = self.formula(scope);
        if self.dice.chance(0.15) {
            return formula;
        }
        let low = Formula::Number(self.dice.pick(&[0.25, 0.5, 0.5, 0.0, -1.0]));
        let scaled = Formula::Call(Function::Divide, vec![formula, Formula::Number(10.0)]);
        Formula::Call(Function::Clamp, vec![scaled, low, Formula::Number(3.0)])
    }

    pub(super) fn formula(&mut self, scope: Scope) -> Formula {
        let depth = self.dice.pick(&[0, 1, 1, 1, 2, 3]);
        self.tree(scope, depth)
    }

    fn tree(&mut self, scope: Scope, depth: u32) -> Formula {
        use Function::*;
        if depth == 0 {
            return Formula::Read(self.leaf(scope));
        }
        let curve = Curve(self.dice.below(self.pack.curves.len()));
        let function = match self.dice.below(10) {
            0..6 => self.dice.pick(&[Add, Add, Subtract, Multiply, Multiply, Divide]),
            6..8 => self.dice.pick(&[Min, Max, Clamp]),
            _ => self.dice.pick(&[Negate, Abs, Floor, Ceil, Round, Sqrt, curve]),
        };
        let count = match function {
            Clamp => 3,
            Add | Subtract | Multiply | Divide | Min | Max => 2,
            _ => 1,
        };
        let reader = self.dice.below(count);
        let arguments = (0..count).map(|position| {
            if position == reader || self.dice.chance(0.25) {
                self.tree(scope, depth - 1)
            } else {
                Formula::Number(self.dice.pick(&[0.1, 0.5, 0.5, 1.0, 2.0, 2.0, 3.0, 10.0, -2.5]))
            }
        });
        Formula::Call(function, arguments.collect())
    }

    fn leaf(&mut self, scope: Scope) -> Leaf {
        let attribute = self.attribute();
        match (scope, self.dice.below(20)) {
            (Scope::Own(limit), _) => Leaf::Own(self.dice.below(limit)),
            (Scope::Taken, 0..14) => Leaf::Amount,
            (Scope::Taken, _) | (_, 0..3) | (Scope::Effect, 3..7) => Leaf::Target(attribute),
            (Scope::Effect, 7) => {
                Leaf::Parameter(self.dice.pick(&[names::AMOUNT, names::HEALTH_LOST]))
            }
            (_, 8..12) => Leaf::Parameter(self.dice.below(2)),
            _ => Leaf::Source(attribute),
        }
    }

    pub(super) fn attribute(&mut self) -> usize {
        self.dice.below(self.pack.attributes.len())
    }
}

//! Putting formulas together. Constant parts are worked out as they are joined.

use crate::formula::{Binary, Comparison, Formula, Input, Unary};

/// Stands in for a formula that has an error. It is not constant, so it causes no further errors.
pub(super) const INVALID: Formula = Formula::Local(u8::MAX);

/// Folds only from the left, because regrouping would change how the result is rounded.
pub(super) fn chain(mut first: Formula, rest: Vec<(Binary, Formula)>) -> Formula {
    if rest.is_empty() {
        return first;
    }
    let mut steps = Vec::new();
    if let Formula::Chain(start, earlier) = first {
        (first, steps) = (*start, earlier.into_vec());
    }
    for (operation, operand) in rest {
        match (first.constant(), operand.constant()) {
            (Some(a), Some(b)) if steps.is_empty() => {
                first = Formula::Constant(operation.apply(a, b));
            }
            _ => steps.push((operation, operand)),
        }
    }
    if steps.is_empty() { first } else { Formula::Chain(Box::new(first), steps.into()) }
}

pub(super) fn unary(operation: Unary, operand: Formula) -> Formula {
    match operand {
        Formula::Constant(x) => Formula::Constant(operation.apply(x)),
        _ => Formula::Unary(operation, Box::new(operand)),
    }
}

pub(super) fn choice([test, then, otherwise]: [Formula; 3]) -> Formula {
    match test.constant() {
        Some(value) if value.is_nan() => test,
        Some(0.0) => otherwise,
        Some(_) => then,
        None => Formula::If(Box::new([test, then, otherwise])),
    }
}

/// `yes` or `no`, as a number that is 1 or 0.
pub(super) fn truth(test: Formula, yes: bool) -> Formula {
    choice([test, Formula::Constant(yes.into()), Formula::Constant((!yes).into())])
}

/// `or` if the first test to be `decisive` settles it by being true, and `and` if by being false.
/// It is split in halves, so that a long one does not nest deeply.
pub(super) fn junction(mut tests: Vec<Formula>, decisive: bool) -> Formula {
    if tests.len() == 1 {
        return truth(tests.remove(0), true);
    }
    let (rest, settled) = (tests.split_off(tests.len() / 2), Formula::Constant(decisive.into()));
    let first = if tests.len() == 1 { tests.remove(0) } else { junction(tests, decisive) };
    let rest = junction(rest, decisive);
    choice(if decisive { [first, settled, rest] } else { [first, rest, settled] })
}

/// The option whose number `n` rounds down to, where the first has the number `first`.
pub(super) fn nth(n: &Formula, first: usize, mut options: Vec<Formula>) -> Formula {
    if options.len() == 1 {
        return options.remove(0);
    }
    let rest = options.split_off(options.len() / 2);
    let middle = first + options.len();
    let is_before = (Binary::Compare(Comparison::Less), Formula::Constant(middle as f64));
    choice([chain(n.clone(), vec![is_before]), nth(n, first, options), nth(n, middle, rest)])
}

/// Whether it can only be 1 or 0.
pub(crate) fn is_test(formula: &Formula) -> bool {
    let is_truth = |it: &Formula| matches!(it.constant(), Some(0.0 | 1.0)) || is_test(it);
    match formula {
        Formula::Input(input) => matches!(input, Input::Has(..) | Input::Casting(..)),
        Formula::Chain(_, rest) => matches!(rest.last(), Some((Binary::Compare(_), _))),
        Formula::If(parts) => parts[1..].iter().all(is_truth),
        Formula::Call(call) => is_test(&call.body),
        _ => *formula == INVALID,
    }
}

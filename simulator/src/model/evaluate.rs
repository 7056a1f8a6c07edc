//! Working out formulas and times.

use abilium::Code;

use crate::content::{Comparison, Formula, Function, Leaf, Pack};
use crate::operation::{FOREVER, Spot, TICKS_PER_SECOND, Ticks};

pub type Reader<'a> = &'a dyn Fn(Leaf) -> Result<f64, Code>;

/// A formula's result, which must be finite.
pub fn evaluate(pack: &Pack, formula: &Formula, read: Reader<'_>) -> Result<f64, Code> {
    finite(term(pack, formula, read)?)
}

pub fn finite(value: f64) -> Result<f64, Code> {
    if value.is_finite() { Ok(value) } else { Err(Code::NotFinite) }
}

fn term(pack: &Pack, formula: &Formula, read: Reader<'_>) -> Result<f64, Code> {
    let (function, arguments) = match formula {
        Formula::Number(number) => return Ok(*number),
        Formula::Read(leaf) | Formula::Term(leaf, _) => return read(*leaf),
        Formula::Call(function, arguments) => (function, arguments),
    };
    let argument = |position: usize| term(pack, &arguments[position], read);
    let truth = |value: f64| if value.is_nan() { value } else { (value != 0.0).into() };
    // These work out only what they need, and a test that is NaN chooses nothing.
    if matches!(function, Function::If | Function::Pick | Function::And | Function::Or) {
        return match (function, argument(0)?) {
            (_, test) if test.is_nan() => Ok(test),
            (Function::If, test) => argument(if test != 0.0 { 1 } else { 2 }),
            (Function::Pick, n) => argument(whole(n, 1, arguments.len() as u32 - 1) as usize),
            (Function::And, 0.0) => Ok(0.0),
            (Function::Or, test) if test != 0.0 => Ok(1.0),
            _ => argument(1).map(truth),
        };
    }
    // Every argument is worked out, and so draws, even after one has failed.
    let results: Vec<_> = arguments.iter().map(|argument| term(pack, argument, read)).collect();
    let mut values = [0.0; 3];
    // The order decides only which of two failing reads is reported: in `clamp`, `high` before `low`.
    for position in [0, 2, 1].into_iter().filter(|position| *position < arguments.len()) {
        values[position] = results[position]?;
    }
    let [x, y, z] = values;
    Ok(match function {
        Function::Add => x + y,
        Function::Subtract => x - y,
        Function::Multiply => x * y,
        Function::Divide => x / if y == 0.0 { 0.0 } else { y },
        Function::Negate => -x,
        _ if values.iter().any(|v| v.is_nan()) => f64::NAN,
        Function::Min => clamp(x, f64::NEG_INFINITY, y),
        Function::Max => clamp(x, y, f64::INFINITY),
        Function::Clamp => clamp(x, y, z),
        Function::Abs => x.abs(),
        Function::Floor => floor(x),
        Function::Ceil => ceil(x),
        Function::Round => rounded(x),
        Function::Sqrt => x.sqrt(),
        Function::Curve(curve) => along(&pack.curves[*curve], x),
        Function::Pow => libm::pow(x + 0.0, y),
        Function::Mod => modulo(x, y),
        Function::Not => (x == 0.0).into(),
        Function::Compare(comparison) => compare(x, *comparison, y).into(),
        Function::Named => x + x * y,
        Function::If | Function::Pick | Function::And | Function::Or => {
            unreachable!("it has returned")
        }
    })
}

fn floor(x: f64) -> f64 {
    if is_near(x, x.ceil()) && x.ceil() - x < 0.5 { x.ceil() } else { x.floor() }
}

pub fn ceil(x: f64) -> f64 {
    if is_near(x, x.floor()) && x - x.floor() < 0.5 { x.floor() } else { x.ceil() }
}

fn rounded(x: f64) -> f64 {
    let is_half = is_near(x, x.trunc() + 0.5f64.copysign(x)) && x != x.trunc();
    if is_half { x.trunc() + x.signum() } else { x.round() }
}

/// A count: rounded down, and kept within its limits.
pub fn whole(x: f64, least: u32, most: u32) -> u32 {
    (floor(x) as u32).clamp(least, most)
}

/// With the sign of `y`, and 0 if only rounding error keeps `x` from being a multiple.
fn modulo(x: f64, y: f64) -> f64 {
    let rest = x % y;
    let is_multiple =
        [rest.abs(), y.abs() - rest.abs()].iter().any(|gap| *gap <= (1e-12 * x.abs()).min(1e-3));
    if is_multiple {
        0.0
    } else if rest * y < 0.0 {
        rest + y
    } else {
        rest
    }
}

/// `low` wins if the bounds cross.
pub fn clamp(value: f64, low: f64, high: f64) -> f64 {
    let capped = if value > high { high } else { value };
    if capped < low { low } else { capped }
}

fn along(points: &[(f64, f64)], x: f64) -> f64 {
    match points.iter().position(|point| x < point.0) {
        _ if x.is_nan() => x,
        Some(0) => points[0].1,
        None => points[points.len() - 1].1,
        Some(next) => {
            let ((x0, y0), (x1, y1)) = (points[next - 1], points[next]);
            y0 + (y1 - y0) * (x - x0) / (x1 - x0)
        }
    }
}

/// Whether only rounding error is between them.
fn is_near(a: f64, b: f64) -> bool {
    (a - b).abs() <= (1e-12 * a.abs().max(b.abs())).min(1e-3)
}

/// What is left of `pool` after `amount`, which is `floor` if only rounding error says otherwise.
pub fn take_from(pool: f64, amount: f64, floor: f64) -> f64 {
    let forgiven = (1e-12 * amount + 1e-9 * amount.min(1.0)).min(1e-3);
    if (pool - amount - floor).abs() <= forgiven { floor } else { pool - amount }
}

pub fn compare(left: f64, comparison: Comparison, right: f64) -> bool {
    let (gap, is_same) = ((left - right).abs(), is_near(left, right));
    let is_within = |tolerance| is_same || gap <= tolerance || is_near(gap, tolerance);
    match comparison {
        Comparison::Less => left < right && !is_same,
        Comparison::AtMost => left < right || is_same,
        Comparison::Greater => left > right && !is_same,
        Comparison::AtLeast => left > right || is_same,
        Comparison::Equal(tolerance) => is_within(tolerance),
        Comparison::Unequal(tolerance) => !is_within(tolerance),
    }
}

pub fn distance(a: Spot, b: Spot) -> f64 {
    let [x, y] = offset(a, b);
    (x * x + y * y).sqrt()
}

pub fn offset(from: Spot, to: Spot) -> [f64; 2] {
    [0, 1].map(|axis| f64::from(to[axis]) - f64::from(from[axis]))
}

/// The longest finite time: 100 years.
pub const LONGEST: Ticks = 100 * 31_557_600 * TICKS_PER_SECOND;

pub fn ticks(seconds: f64) -> Ticks {
    ((seconds * TICKS_PER_SECOND as f64).round() as Ticks).min(LONGEST)
}

pub fn seconds(ticks: Ticks) -> f64 {
    ticks as f64 / TICKS_PER_SECOND as f64
}

/// A period is rounded down, but not to nothing.
pub fn period(seconds: f64) -> Result<Ticks, Code> {
    let down = (seconds * TICKS_PER_SECOND as f64 * (1.0 + 1e-14)).floor() as Ticks;
    positive(seconds).map(|nearest| nearest.min(down.max(1)))
}

/// A duration.
pub fn positive(seconds: f64) -> Result<Ticks, Code> {
    match ticks(seconds) {
        _ if seconds == f64::INFINITY => Ok(FOREVER),
        ..=0 => Err(Code::InvalidDuration),
        span => Ok(span),
    }
}

pub fn left(deadline: Ticks, now: Ticks) -> Ticks {
    if deadline == FOREVER { FOREVER } else { (deadline - now).max(0) }
}

//! Working out formulas and times.

use abilium::Code;

use crate::content::{Comparison, Formula, Function, Leaf, Pack};
use crate::operation::{FOREVER, TICKS_PER_SECOND, Ticks};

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
        Formula::Read(leaf) => return read(*leaf),
        Formula::Text(text) => unreachable!("`{text}` is a mechanic"),
        Formula::Call(function, arguments) => (function, arguments),
    };
    let mut values = [0.0; 3];
    // The order decides only which of two failing reads is reported: in `clamp`, `high` before `low`.
    for position in [0, 2, 1].into_iter().filter(|position| *position < arguments.len()) {
        values[position] = term(pack, &arguments[position], read)?;
    }
    let [x, y, z] = values;
    Ok(match function {
        Function::Add => x + y,
        Function::Subtract => x - y,
        Function::Multiply => x * y,
        Function::Divide => x / if y == 0.0 { 0.0 } else { y },
        Function::Negate => -x,
        Function::Min | Function::Max | Function::Clamp if values.iter().any(|v| v.is_nan()) => {
            f64::NAN
        }
        Function::Min => clamp(x, f64::NEG_INFINITY, y),
        Function::Max => clamp(x, y, f64::INFINITY),
        Function::Clamp => clamp(x, y, z),
        Function::Abs => x.abs(),
        Function::Floor => x.floor(),
        Function::Ceil => x.ceil(),
        Function::Round => x.round(),
        Function::Sqrt => x.sqrt(),
        Function::Curve(curve) => along(&pack.curves[*curve], x),
    })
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

pub fn compare(left: f64, comparison: Comparison, right: f64) -> bool {
    match comparison {
        Comparison::Less => left < right,
        Comparison::AtMost => left <= right,
        Comparison::Greater => left > right,
        Comparison::AtLeast => left >= right,
        Comparison::Equal(tolerance) => (left - right).abs() <= tolerance,
        Comparison::Unequal(tolerance) => (left - right).abs() > tolerance,
    }
}

/// The longest finite time: 100 years.
pub const LONGEST: Ticks = 100 * 31_557_600 * TICKS_PER_SECOND;

pub fn ticks(seconds: f64) -> Ticks {
    ((seconds * TICKS_PER_SECOND as f64).round() as Ticks).min(LONGEST)
}

/// A duration or a period.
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
